"""From descriptions to clean sentences for a model to learn, and a `Plan` of what to give it."""

import logging
import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace

import numpy as np
from scipy.optimize import minimize
from scipy.sparse import csr_array
from scipy.special import expit, logit

from dsg.auditing.verifier import Verifier
from dsg.data import Example
from dsg.realise.frames import is_exclusive
from dsg.realise.wording import Wording
from dsg.support.plan import Plan, features, first_steps, routes, value_on
from dsg.training.cleaning import Cleaner
from dsg.training.corpus import Corpus
from dsg.training.descriptions import Description, read_descriptions
from dsg.training.pruning import parser
from dsg.training.sentences import is_opening, sentence_pairs

logger = logging.getLogger(__name__)

# A feature that fewer facts have would only be memorised, and would swell the model folder.
_FEWEST_FACTS, _PENALTY = 3, 0.5
# A model learns a relation's wording, in first sentences or in later ones, from so many. Relations go together in a
# first sentence if they do in two.
_FEWEST_SENTENCES, _FEWEST_TOGETHER = 8, 2
# The texts state a relation if they do so this often with a word for it. A value alone may be a coincidence: the sea
# that a country borders is also its lowest point.
_FEWEST_WORDED = 3
# What a smaller share of the texts would say is never said. A kind is judged by itself once so many graphs have it.
_SELDOM, _COMMON = 0.02, 20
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
    given, named, exclusive = Counter[str](), Counter[str](), Counter[str]()
    for pair, sentences, _ in descriptions:
        found, said = routes(pair), {each.triple for sentence in sentences for each in sentence.named}
        given.update(value_on(pair, route) for route in found.values() if route.is_kind)
        named.update(value_on(pair, found[index]) for index in said)
        for route in found.values():
            if route.name == pair.triples[route.triples[0]].relation:  # The wording depends on the value, so they vote.
                exclusive[route.name] += 1 if is_exclusive(route.name, pair.label(route.end)) else -1
        rows += features(pair, found)
        stated += [index in said for index in found]
        for name, count in Counter(found[index].name for index in said).items():
            lengths[name].append(count)
    most = {name: int(np.quantile(counts, _LIST_SHARE, method="lower")) for name, counts in sorted(lengths.items())}
    firsts = [first_steps(pair) for pair in cleaned if is_opening(pair)]
    usual = _often(firsts).keys()
    together = Counter(tuple(sorted(steps & usual)) for steps in firsts)
    openings = tuple(steps for steps, count in together.most_common() if count >= _FEWEST_TOGETHER)
    later = _often(first_steps(pair) for pair in cleaned if not is_opening(pair))
    worded = Counter(n.route for each in descriptions for s in each.sentences for n in s.named if n.worded)
    known = {name for name, count in worded.items() if count >= _FEWEST_WORDED}
    known.update(_often({route.name for route in routes(pair).values()} for pair in cleaned))
    shunned = tuple(sorted(value for value, n in given.items() if n >= _COMMON and named[value] < _SELDOM * n))
    lists = {name: count for name, count in most.items() if count > 1}
    plan = Plan(_weights(rows, stated), -math.inf, lists, openings, later, tuple(sorted(known)), shunned)
    plan = replace(plan, exclusive=tuple(name for name in plan.known if exclusive[name] > 0))
    # The limit at which the plan says as many facts, over all these graphs, as their texts name.
    scores = sorted((score for each in descriptions for score, _ in plan.ranked(each.pair)), reverse=True)
    limit = min(scores[: sum(each.values for each in descriptions)], default=0.0)
    return replace(plan, limit=max(limit, float(logit(_SELDOM))))


def _often(sentences: Iterable[set[str]]) -> dict[str, int]:
    counts = Counter(name for names in sentences for name in names)
    return {name: count for name, count in sorted(counts.items()) if count >= _FEWEST_SENTENCES}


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
