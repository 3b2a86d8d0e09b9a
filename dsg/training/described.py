"""Prepares a corpus of descriptions: paragraphs that state a few of the many triples around a root."""

import logging
from collections.abc import Sequence

import numpy as np

from dsg.data import Example
from dsg.generating.planning.descriptions import read_descriptions
from dsg.generating.planning.learning import learn_planner
from dsg.generating.planning.pruning import parser
from dsg.generating.planning.sentence_pairs import sentence_pairs
from dsg.realise.wording import Wording
from dsg.support.lexical import match
from dsg.training.cleaning import Cleaner, Verifying, obstacle
from dsg.training.corpus import Corpus

logger = logging.getLogger(__name__)


def are_descriptions(pairs: Sequence[Example]) -> bool:
    """Whether most pairs name a root, and their texts leave out most of its triples."""
    sample = pairs[:: 1 + len(pairs) // 200]
    if 2 * sum(bool(pair.root) and pair.data is None for pair in sample) <= len(sample) or obstacle(pairs, True):
        return False
    stated = [len(match(pair, pair.texts[0]).stated) for pair in sample]
    return 2 * sum(stated) < sum(len(pair.triples) for pair in sample) and 2 * sum(map(bool, stated)) > len(sample)


def planned(corpus: Corpus, train: list[Example], valid: list[Example], verifying: Verifying | None) -> Corpus | None:
    """The corpus as one pair for each clean sentence, with a content planner. None without a parser or any pair."""
    if not (parse := parser()):
        logger.warning(
            "warning: these texts say little of their graphs. To clean them sentence by sentence, and to learn which "
            "facts to say, install a parser (13 MB) with `python -m wita_builder.spacy_model`."
        )
        return None
    descriptions = read_descriptions([*train, *valid], Wording.learn(train))
    found, descriptions = sentence_pairs(descriptions, parse), descriptions[: len(train)]
    own, held = ([pair for each in split for pair in each] for split in (found[: len(train)], found[len(train) :]))
    logger.info(
        "Of the %s sentences of %s descriptions, %s can be cut down to facts of their graphs. Each is now a pair.",
        *(f"{count:,}" for count in (sum(len(each.sentences) for each in descriptions), len(train), len(own))),
    )
    if not own:
        return None
    cleaner = Cleaner(own, verifying)
    own = cleaner.clean(own, 0, "training")
    held = cleaner.clean(held, 0, "validation") if held else own[-1:]
    planner = learn_planner(descriptions, own)
    logger.info(
        "The model will choose its facts as the texts do: %.1f of a graph's %.1f, on average.",
        np.mean([len(planner.chosen(pair)) for pair in train]),
        np.mean([len(pair.triples) for pair in train]),
    )
    return corpus._replace(splits=[own, held, *corpus.splits[2:]], planner=planner)
