"""A large model's verified texts, as pairs for a small one to learn from."""

import hashlib
import logging
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import msgspec

from dsg.auditing.demands import Demands
from dsg.auditing.verifier.seam import Verifier
from dsg.data import Columns, Example
from dsg.data.amr import is_amr
from dsg.errors import DSGError
from dsg.files.journal import open_journal
from dsg.files.progress import Progress
from dsg.files.stored import read_stored, write_stored
from dsg.generating.asking.language_model import LanguageModel, refuse_amr, refuse_asking
from dsg.generating.checks import Checks
from dsg.generating.model import Model
from dsg.generating.planning.planner import ContentPlanner
from dsg.generating.untrained import Template
from dsg.generating.verdicts import Written
from dsg.generating.writer import open_writer
from dsg.training.amr_agreement import agrees
from dsg.training.cleaning import verified
from dsg.training.corpus import Corpus

logger = logging.getLogger(__name__)

_VERSION = 1

#: The text of each input, or an empty one if that does not pass.
_Write = Callable[[Sequence[Example]], list[str]]


class _Saved(msgspec.Struct):
    texts: dict[str, str]
    """By the digest of their input. One that did not pass is empty."""


class TrainedTeacher:
    """A model from `dsg train`. Its student reads the same columns, and leaves out what it does."""

    together = 256
    """The texts that are written, and saved, at a time."""

    def __init__(self, model: Model, columns: Columns) -> None:
        self._model, self.columns = model, columns.with_saved(model.assets.columns)
        self.planner: ContentPlanner | None = model.assets.planner

    def name(self, verifier: object) -> str:
        """Tells one teacher from another, even at one path, by its settings and a few values of each weight."""
        values = [weight.flatten()[:8].tolist() for weight in self._model.network.parameters()]
        return _digest(values, self._model.search_settings, self._model.assets.tokenizer.digest, verifier)

    def demands(self, corpus: Corpus) -> Demands:
        return self._model.assets.demands()

    @contextmanager
    def writing(self, corpus: Corpus, verifier: Verifier | None, folder: Path) -> Iterator[_Write]:
        yield partial(self._texts, verifier)

    def _texts(self, verifier: Verifier | None, inputs: Sequence[Example]) -> list[str]:
        graphs, facts = ([each for each in inputs if is_amr(each) == amr] for amr in (True, False))
        agreeing = iter(self._agreeing(graphs))
        written = self._model.write(facts, Checks(verifier=verifier), audited=True, verify=True) if facts else iter(())
        return [next(agreeing) if is_amr(each) else _if_passing(next(written)) for each in inputs]

    def _agreeing(self, graphs: Sequence[Example]) -> list[str]:
        """For each graph, the best of the search's whole texts that agrees with it."""
        found = zip(graphs, self._model.candidates(graphs, self._model.search_settings), strict=True)
        return [next((text for text, cut, _ in texts if not cut and agrees(graph, text)), "") for graph, texts in found]


class ChatTeacher:
    """A language model. Unless it is given examples, it takes the voice of the training pairs."""

    planner = None

    def __init__(self, model: LanguageModel, columns: Columns, threads: int | None) -> None:
        model.read_pairs(columns)
        self._model, self._threads, self.columns, self.together = model, threads, columns, model.chunk

    def name(self, verifier: object) -> str:
        return _digest(self._model.digest(), verifier)

    def demands(self, corpus: Corpus) -> Demands:
        """It is not given what the data's own texts leave out."""
        return Demands(unspoken=corpus.unspoken, strays=corpus.strays)

    @contextmanager
    def writing(self, corpus: Corpus, verifier: Verifier | None, folder: Path) -> Iterator[_Write]:
        rows, held = corpus.sources[0][1], {each.data_key() for each in corpus.held_out}
        for row in rows:
            refuse_amr(row)
        self._model.pairs = self._model.pairs or [_flat(row) for row in rows if row.data_key() not in held]
        # A text about nested data picks its fields. The realiser's would teach no voice.
        optional = ("*",) * any(row.data is not None for row in rows)
        job = self._model.job(Checks(verifier=verifier, optional=optional, fallback="none"), threads=self._threads)
        with open_journal(folder / "replies", "replies") as journal, self._model.keeping_replies(journal):
            yield lambda inputs: list(map(_if_passing, job(map(_flat, inputs))))


Teacher = TrainedTeacher | ChatTeacher


def open_teacher(
    source: Any, options: dict[str, Any], columns: Columns, device: Any, threads: int | None
) -> Teacher | None:
    """What a language model needs of `options` is taken out of it."""
    if source is None:
        refuse_asking(options)
        return None
    writer = open_writer(source, options, "auto" if isinstance(source, Model) else device, False, threads)
    if isinstance(writer, Template):
        raise DSGError("A template cannot be the --teacher. Write its texts with dsg generate, and train on those.")
    return (
        ChatTeacher(writer, columns, threads) if isinstance(writer, LanguageModel) else TrainedTeacher(writer, columns)
    )


def taught_pairs(
    teacher: Teacher, corpus: Corpus, inputs: Sequence[Example], verifier: Verifier | None, folder: Path, most: int = 0
) -> list[Example]:
    """A pair for each distinct input whose text passes, with only the triples that the teacher is given to say.

    An AMR graph that has a text gets no other, since its own is exact. Of more than `most` inputs, a sample is taken.
    The texts are saved in `folder` as they come, and serve any later run that has some of the same inputs.
    """
    exact = {each.data_key() for each in inputs if is_amr(each) and each.texts}
    spoken = map(teacher.demands(corpus).spoken, (each for each in inputs if each.data_key() not in exact))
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
    logger.info("The teacher has %s texts to write.", f"{len(waiting):,}")
    progress = Progress("teacher", len(named), done=len(named) - len(waiting))
    with teacher.writing(corpus, verifier, folder) as write, progress:
        for first in range(0, len(waiting), teacher.together):
            batch = waiting[first : first + teacher.together]
            new = dict(zip(batch, write([named[name] for name in batch]), strict=True))
            folder.mkdir(parents=True, exist_ok=True)
            write_stored(folder / f"{len(texts)}.json", _Saved(new), _VERSION)
            texts |= new
            progress.update(len(batch))
    pairs = [replace(each, texts=(texts[name],)) for name, each in named.items() if texts[name]]
    logger.info("The teacher wrote %s texts, of which %s pass.", f"{len(named):,}", f"{len(pairs):,}")
    return [pair if is_amr(pair) else verified(pair) for pair in pairs]


def _if_passing(written: Written) -> str:
    return written.text if written.audit and written.audit.verdict == "pass" else ""


def _flat(example: Example) -> Example:
    """Only the triples, since a student reads no passage of nested data."""
    return replace(example, data=None, prose=())


def _digest(*parts: object) -> str:
    return hashlib.sha256(repr(parts).encode()).hexdigest()[:24]
