"""From the pairs that were read to those that are trained on: cleaned, and joined by a teacher's."""

import logging
import random
from collections import Counter
from dataclasses import replace
from pathlib import Path

from dsg.auditing.demands import Demands
from dsg.auditing.verifier.seam import Verifier
from dsg.data import Example
from dsg.data.example import pairs
from dsg.data.parts import connected_parts
from dsg.errors import DSGError
from dsg.generating.planning.planner import first_steps
from dsg.settings import DataSettings
from dsg.training.cleaning import Cleaner, Verifying
from dsg.training.corpus import Corpus
from dsg.training.described import are_descriptions, planned
from dsg.training.exact_numbers import with_exact_numbers
from dsg.training.teacher import Teacher, taught_pairs

logger = logging.getLogger(__name__)

_FEWEST_PAIRS = 100


def cleaned(corpus: Corpus, settings: DataSettings, verifying: Verifying | None = None) -> Corpus:
    """The corpus with its training and validation pairs cleaned, if the settings ask for that."""
    train, valid = ([pair for pair in pairs(split) if pair.texts[0].strip()] for split in corpus.splits[:2])
    if settings.exact_numbers and train:
        train, valid = with_exact_numbers([train, valid])
        corpus = corpus._replace(splits=[train, valid, *corpus.splits[2:]])
    if not (settings.clean and train):
        return corpus
    given = len(train)
    if 0 < settings.most_pairs < given:
        train = [train[at] for at in sorted(random.Random(0).sample(range(len(train)), settings.most_pairs))]
    if are_descriptions(train) and (described := planned(corpus, train, valid, verifying)):
        _say_sample(len(train), given)
        return described
    cleaner = Cleaner(train, verifying)
    if cleaner.obstacle:
        logger.warning("warning: the pairs are not cleaned, since %s.", cleaner.obstacle)
        return corpus
    _say_sample(len(train), given)
    keep = max(settings.keep_pairs, min(1, _FEWEST_PAIRS / len(train)))
    train = cleaner.clean(train, keep, "training", settings.realised)
    # Only a table has a fixed set of fields. Among open relations, one that goes unsaid may be wanted later.
    unspoken, strays = cleaner.unspoken() if corpus.roles else {}, cleaner.says_strays
    if seldom := cleaner.seldom() if corpus.roles else {}:
        logger.info("Many of the texts leave out these columns, so the model's may too: %s.", _listed(seldom))
    valid = cleaner.clean(valid, keep, "validation") if valid else valid
    corpus = corpus._replace(splits=[train, valid, *corpus.splits[2:]], seldom=seldom)
    return _leaving_out(corpus, unspoken, strays, "The texts")


def _say_sample(taken: int, given: int) -> None:
    if taken < given:
        message = "Taking a sample of %s of the %s training pairs. For a longer run, --most-pairs 0 takes them all."
        logger.warning(message, f"{taken:,}", f"{given:,}")


def taught(corpus: Corpus, teacher: Teacher, verifier: Verifier | None, folder: Path, most: int) -> Corpus:
    """The corpus with the teacher's passing text for each input, or for `most` of them, beside its own pairs."""
    train, valid = ([each for each in split if each.texts] for split in corpus.splits[:2])
    demands, inputs, held_out = teacher.demands(corpus), corpus.sources[0][1], corpus.held_out
    if planner := corpus.planner or teacher.planner:  # The student is given one sentence's facts at a time.
        split = Demands(planner=planner).sentences
        inputs, held_out = ([part for each in rows for part in split(each)] for rows in (inputs, held_out))
        more = Counter(step for part in inputs if not planner.opens(part) for step in first_steps(part))
        planner = replace(planner, later=dict(more + Counter(planner.later)))
    held = {demands.spoken(example).data_key() for example in held_out}
    written: list[list[Example]] = [[], []]
    for pair in taught_pairs(teacher, corpus, inputs, verifier, folder, most):
        written[pair.data_key() in held].append(pair)
    if not (train or written[0]):
        raise DSGError(
            "None of the teacher's texts passes, and the data has none of its own. Choose another --teacher."
        )
    # What the teacher leaves out, the student can learn only from the data's own texts.
    unspoken = {
        name: denied
        for name, denied in demands.unspoken.items()
        if name not in corpus.unspoken and not any(map(Demands(unspoken={name: denied}).unsaid, train))
    }
    strays = demands.strays or any(connected_parts(each)[1:] for each in train)
    train, valid = train + written[0], valid + written[1]
    corpus = corpus._replace(splits=[train, valid or train[-1:], *corpus.splits[2:]], planner=planner)
    return _leaving_out(corpus, unspoken, strays, "The teacher's texts")


def _listed(columns: dict[str, bool]) -> str:
    return ", ".join(name + ' (when "no")' * denied for name, denied in columns.items())


def _leaving_out(corpus: Corpus, unspoken: dict[str, bool], strays: bool, whose: str) -> Corpus:
    """Add to what the model will leave out, and say so."""
    if unspoken:
        logger.info(
            "%s hardly ever state these columns, so the model will leave them out: %s.", whose, _listed(unspoken)
        )
    if corpus.strays and not strays:
        message = "%s seldom state a triple with no link to their subject, so the model will list it as omitted."
        logger.info(message, whose)
    return corpus._replace(unspoken={**corpus.unspoken, **unspoken}, strays=corpus.strays and strays)
