"""From the pairs that were read to those that are trained on: cleaned, and joined by a teacher's."""

import logging
import random
from pathlib import Path
from typing import Any

from dsg.data import Example
from dsg.data.example import pairs
from dsg.errors import DSGError
from dsg.inference.model import Model
from dsg.settings import DataSettings
from dsg.support.verifier import Verifier
from dsg.training.cleaning import Cleaner
from dsg.training.corpus import Corpus
from dsg.training.teacher import taught_pairs

logger = logging.getLogger(__name__)

_FEWEST_PAIRS = 100


def cleaned(corpus: Corpus, settings: DataSettings, verifier: Verifier | None = None) -> Corpus:
    """The corpus with its training and validation pairs cleaned, if the settings ask for that."""
    train, valid = ([pair for pair in pairs(split) if pair.texts[0].strip()] for split in corpus.splits[:2])
    if not (settings.clean and train):
        return corpus
    if 0 < settings.most_pairs < len(train):
        message = "Taking a sample of %s of the %s training pairs. For a longer run, --most-pairs 0 takes them all."
        logger.warning(message, f"{settings.most_pairs:,}", f"{len(train):,}")
        train = [train[at] for at in sorted(random.Random(0).sample(range(len(train)), settings.most_pairs))]
    cleaner = Cleaner(train, verifier)
    if not cleaner.can_read:
        logger.warning("warning: the pairs are not cleaned, since their texts share too few words with their data.")
        return corpus
    keep = max(settings.keep_pairs, min(1, _FEWEST_PAIRS / len(train)))
    train = cleaner.clean(train, keep, "training")
    # Only a table has a fixed set of fields. Among open relations, one that goes unsaid may be wanted later.
    if unspoken := cleaner.unspoken() if corpus.roles else {}:
        names = ", ".join(name + ' (when "no")' * denied for name, denied in unspoken.items())
        logger.info("The texts hardly ever state these columns, so the model will leave them out: %s.", names)
    if not (strays := cleaner.says_strays):
        logger.info(
            "The texts seldom state a triple with no link to their subject, so the model will list it as omitted."
        )
    valid = cleaner.clean(valid, keep, "validation") if valid else valid
    return corpus._replace(splits=[train, valid, *corpus.splits[2:]], unspoken=unspoken, strays=strays)


def taught(corpus: Corpus, teacher: Model, verifier: Any, folder: Path) -> Corpus:
    """The corpus with the teacher's passing text for each input, beside its own pairs."""
    train, valid = corpus.splits[:2]
    held = {example.data_key() for example in corpus.held_out}
    lessons: list[list[Example]] = [[], []]
    for pair in taught_pairs(teacher, corpus.sources[0][1], verifier, folder):
        lessons[pair.data_key() in held].append(pair)
    splits = [[each for each in own if each.texts] + added for own, added in zip((train, valid), lessons, strict=True)]
    if not splits[0]:
        raise DSGError(
            "None of the teacher's texts passes, and the data has none of its own. Choose another --teacher."
        )
    return corpus._replace(splits=[splits[0], splits[1] or splits[0][-1:], *corpus.splits[2:]])
