"""From descriptions to clean sentences for a model to learn, and a `Plan` of what to give it."""

import logging
import math
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from scipy.optimize import minimize
from scipy.sparse import csr_array
from scipy.special import expit

from dsg.data import Example
from dsg.features.wording import Wording
from dsg.support.plan import Plan, features, routes
from dsg.support.verifier import Verifier
from dsg.training.cleaning import Cleaner
from dsg.training.corpus import Corpus
from dsg.training.descriptions import Description, read_descriptions
from dsg.training.pruning import parser
from dsg.training.sentences import is_opening, sentence_pairs

logger = logging.getLogger(__name__)

# A feature that fewer facts have would only be memorised, and would swell the model folder.
_FEWEST_FACTS, _PENALTY = 3, 0.5
# A relation joins the first sentence only if a model has so many first sentences to learn its wording there from.
_FEWEST_OPENINGS = 8
# A list may be as long as this share of the texts' lists of its kind.
_LIST_SHARE = 0.8


def planned(corpus: Corpus, train: list[Example], valid: list[Example], verifier: Verifier | None) -> Corpus | None:
    """The corpus with a pair for each clean sentence of these descriptions, and a plan. None if that cannot be done."""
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
    cleaner = Cleaner(own, verifier)
    own = cleaner.clean(own, 0, "training")
    held = cleaner.clean(held, 0, "validation") if held else own[-1:]
    plan = learn_plan(descriptions, own)
    logger.info(
        "The model will choose its facts as the texts do: %.1f of a graph's %.1f, on average.",
        np.mean([len(plan.chosen(pair)) for pair in train]),
        np.mean([len(pair.triples) for pair in train]),
    )
    return corpus._replace(splits=[own, held, *corpus.splits[2:]], plan=plan)


def learn_plan(descriptions: Sequence[Description], cleaned: Sequence[Example]) -> Plan:
    """`cleaned` are the sentences that a model will learn from."""
    rows, stated, lengths = list[list[str]](), list[bool](), defaultdict[str, list[int]](list)
    for pair, sentences, _ in descriptions:
        found, said = routes(pair), {named.triple for sentence in sentences for named in sentence.named}
        rows += features(pair, found)
        stated += [index in said for index in found]
        for name, count in Counter(found[index].name for index in said).items():
            lengths[name].append(count)
    most = {name: int(np.quantile(counts, _LIST_SHARE, method="lower")) for name, counts in sorted(lengths.items())}
    first, later = Counter[str](), Counter[str]()
    for pair in cleaned:
        (first if is_opening(pair) else later).update({route.name for route in routes(pair).values()})
    opening = tuple(sorted(name for name, count in first.items() if count >= max(_FEWEST_OPENINGS, later[name])))
    plan = Plan(_weights(rows, stated), -math.inf, {name: n for name, n in most.items() if n > 1}, opening)
    # The limit at which the plan says as many facts, over all these graphs, as their texts name.
    scores = sorted((score for each in descriptions for score, _ in plan.ranked(each.pair)), reverse=True)
    return replace(plan, limit=min(scores[: sum(each.values for each in descriptions)], default=0.0))


def _weights(rows: list[list[str]], stated: list[bool]) -> dict[str, float]:
    counts = Counter(name for row in rows for name in row)
    columns = {name: at for at, name in enumerate(name for name, count in counts.items() if count >= _FEWEST_FACTS)}
    if not columns:
        return {}
    cells = np.array([(at, columns[name]) for at, row in enumerate(rows) for name in row if name in columns])
    inputs, wanted = csr_array((np.ones(len(cells)), cells.T), shape=(len(rows), len(columns))), np.array(stated, float)

    def loss(weights: np.ndarray) -> tuple[float, np.ndarray]:
        logits = inputs @ weights
        value = np.logaddexp(0, logits).sum() - wanted @ logits + _PENALTY * weights @ weights
        return float(value), inputs.T @ (expit(logits) - wanted) + 2 * _PENALTY * weights

    found = minimize(loss, np.zeros(len(columns)), jac=True, method="L-BFGS-B").x
    return dict(zip(columns, found.round(3).tolist(), strict=True))
