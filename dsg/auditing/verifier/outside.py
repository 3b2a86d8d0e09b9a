"""Opens a verifier of the user's own: a server, a chat model, an entailment model or a function."""

from typing import Any

from dsg.auditing.verifier.seam import Verifier
from dsg.errors import DSGError


def open_outside_verifier(
    source: Any, *, model_name: str | None = None, device: Any = "auto", threads: int | None = None
) -> Verifier:
    """The verifier that `source` names."""
    raise DSGError(f"The verifier cannot be {source!r}.")
