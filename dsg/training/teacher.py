"""A large model's verified texts, as pairs for a small one to learn from."""

import logging
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from tqdm import tqdm

from dsg.data import Example, read_examples, write_records
from dsg.inference.checks import Checks
from dsg.inference.model import Model
from dsg.support.verifier import Verifier
from dsg.training.cleaning import verified

logger = logging.getLogger(__name__)

_SAVED_TOGETHER = 256


def taught_pairs(teacher: Model, inputs: Sequence[Example], verifier: Verifier, folder: Path) -> list[Example]:
    """A pair for each distinct input whose text passes. They are saved in `folder` as they come, to resume from."""
    distinct = list({each.data_key(): replace(each, texts=(), extra={}) for each in inputs if each.nodes()}.values())
    folder.mkdir(exist_ok=True)
    pairs: list[Example] = []
    with tqdm(total=len(distinct), desc="teacher", unit=" texts", leave=False, disable=None) as bar:
        for first in range(0, len(distinct), _SAVED_TOGETHER):
            batch, path = distinct[first : first + _SAVED_TOGETHER], folder / f"{first}.jsonl"
            if not path.exists():
                written = teacher.write(batch, Checks(verifier=verifier), verify=True)
                passed = ((each, bool(each.audit and each.audit.verdict == "pass")) for each in written)
                write_records((replace(each.example, texts=(each.text,) * ok) for each, ok in passed), path)
            pairs += [verified(pair) for pair in read_examples(path) if pair.texts]
            bar.update(len(batch))
    logger.info("The teacher wrote %s texts, of which %s pass.", f"{len(distinct):,}", f"{len(pairs):,}")
    return pairs
