"""From what a user names to a verifier."""

import logging
import os
from functools import cache
from pathlib import Path
from typing import Any

from dsg.auditing.learned import LearnedFolder, LearnedVerifier
from dsg.auditing.verifier.adapter import WEIGHTS, Adapter
from dsg.auditing.verifier.seam import Verifier
from dsg.errors import DSGError

logger = logging.getLogger(__name__)

_MOST_THREADS = 1024


def open_verifier(
    source: Any = None, *, model_name: str | None = None, device: Any = "auto", threads: int | None = None
) -> Verifier:
    """Ours, a folder from `dsg learn`, a language model, an entailment model or a function."""
    _check_threads(threads)
    if source is None:
        return shipped_verifier(threads)
    if hasattr(source, "reads"):
        return source
    if isinstance(source, str | os.PathLike):
        from dsg.auditing.verifier.trained import TrainedVerifier

        name = f"DSG's verifier, as taught in {Path(source).resolve().name}"
        tuned = TrainedVerifier(Adapter.load(source), name, threads) if Path(source, WEIGHTS).is_file() else None
        if LearnedFolder.is_at(source):
            folder = LearnedFolder.load(source)
            inner = tuned or open_verifier(folder.model or None, model_name=model_name, device=device, threads=threads)
            return LearnedVerifier(inner, folder, inner.name if folder.model else name)
        if tuned:
            return tuned
    from dsg.auditing.verifier.outside import open_outside_verifier

    return open_outside_verifier(source, model_name=model_name, device=device, threads=threads)


def default_verifier(demanded: bool, threads: int | None = None) -> Verifier | None:
    """Ours. Where it cannot be had and was not `demanded`, a warning says so."""
    _check_threads(threads)
    try:
        return shipped_verifier(threads)
    except DSGError as error:
        if demanded:
            raise
        logger.warning("warning: only the values are checked, so no verdict is `pass`. %s", error)
        return None


def _check_threads(threads: int | None) -> None:
    if threads is not None and not 1 <= threads <= _MOST_THREADS:
        raise DSGError(f"--threads cannot be {threads}. It must be at least 1, and at most {_MOST_THREADS}.")


@cache
def shipped_verifier(threads: int | None) -> Verifier:
    """The one that comes with DSG, which a process loads once."""
    from dsg.auditing.verifier.trained import TrainedVerifier  # Auditing without it needs none of its libraries.

    return TrainedVerifier(Adapter.load(), "DSG's verifier", threads)
