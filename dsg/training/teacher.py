"""A large model's verified texts, as pairs for a small one to learn from."""

import hashlib
import logging
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import msgspec

from dsg.auditing.verifier.seam import Verifier
from dsg.data import Example
from dsg.data.amr import is_amr
from dsg.files.progress import Progress
from dsg.files.stored import read_stored, write_stored
from dsg.generating.checks import Checks
from dsg.generating.model import Model
from dsg.training.amr_agreement import agrees
from dsg.training.cleaning import verified

logger = logging.getLogger(__name__)

_SAVED_TOGETHER, _VERSION = 256, 1


class _Saved(msgspec.Struct):
    texts: dict[str, str]
    """By the digest of their input. One that did not pass is empty."""


def taught_pairs(
    teacher: Model, inputs: Sequence[Example], verifier: Verifier | None, folder: Path, most: int = 0
) -> list[Example]:
    """A pair for each distinct input whose text passes, with only the triples that the teacher is given to say.

    An AMR graph that has a text gets no other, since its own is exact. Of more than `most` inputs, a sample is taken.
    The texts are saved in `folder` as they come, and serve any later run that has some of the same inputs.
    """
    exact = {each.data_key() for each in inputs if is_amr(each) and each.texts}
    spoken = map(teacher.assets.demands().spoken, (each for each in inputs if each.data_key() not in exact))
    distinct = {each.data_key(): replace(each, texts=()) for each in spoken if each.nodes()}.values()
    named = {_digest(each.triples, each.labels, each.root, each.prose): each for each in distinct}
    if 0 < most < len(named):
        message = "The teacher takes a sample of %s of the %s inputs. --most-pairs 0 takes them all."
        logger.warning(message, f"{most:,}", f"{len(named):,}")
        sample = set(sorted(named)[:most])  # The names are digests, so their order is chance.
        named = {name: each for name, each in named.items() if name in sample}
    saved = [read_stored(path, _Saved, _VERSION) for path in folder.glob("[0-9]*.json")]
    texts = {name: text for each in saved for name, text in each.texts.items()}
    waiting = [name for name in named if name not in texts]
    done = len(named) - len(waiting)
    with Progress("teacher", len(named), done=done) as bar:
        for first in range(0, len(waiting), _SAVED_TOGETHER):
            batch = waiting[first : first + _SAVED_TOGETHER]
            graphs, facts = ([name for name in batch if is_amr(named[name]) == amr] for amr in (True, False))
            new = dict(zip(graphs, _agreeing(teacher, [named[name] for name in graphs]), strict=True))
            new |= zip(facts, _passing(teacher, [named[name] for name in facts], verifier), strict=True)
            folder.mkdir(parents=True, exist_ok=True)
            write_stored(folder / f"{len(texts)}.json", _Saved(new), _VERSION)
            texts |= new
            bar.update(len(batch))
    pairs = [replace(each, texts=(texts[name],)) for name, each in named.items() if texts[name]]
    logger.info("The teacher wrote %s texts, of which %s pass.", f"{len(named):,}", f"{len(pairs):,}")
    return [pair if is_amr(pair) else verified(pair) for pair in pairs]


def _passing(teacher: Model, inputs: Sequence[Example], verifier: Verifier | None) -> list[str]:
    written = teacher.write(inputs, Checks(verifier=verifier), audited=True, verify=True) if inputs else ()
    return [each.text if each.audit and each.audit.verdict == "pass" else "" for each in written]


def _agreeing(teacher: Model, graphs: Sequence[Example]) -> list[str]:
    """For each graph, the best of the search's whole texts that agrees with it."""
    found = zip(graphs, teacher.candidates(graphs, teacher.search_settings), strict=True)
    return [next((text for text, cut in texts if not cut and agrees(graph, text)), "") for graph, texts in found]


def teacher_name(teacher: Model, verifier: object) -> str:
    """Tells one teacher from another, even at one path, by its settings and a few values of each of its weights."""
    values = [weight.flatten()[:8].tolist() for weight in teacher.network.parameters()]
    return _digest(values, teacher.search_settings, teacher.assets.tokenizer.digest, verifier)


def _digest(*parts: object) -> str:
    return hashlib.sha256(repr(parts).encode()).hexdigest()[:24]
