"""Fits a `ContentPlanner` to the choices that a corpus of descriptions makes."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace

import numpy as np
from scipy.optimize import minimize
from scipy.sparse import csr_array
from scipy.special import expit, logit

from dsg.data import Example
from dsg.generating.planning.descriptions import Description
from dsg.generating.planning.planner import ContentPlanner, features, first_steps, routes, value_on
from dsg.generating.planning.sentence_pairs import is_opening
from dsg.realise.frames import is_exclusive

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


def learn_planner(descriptions: Sequence[Description], cleaned: Sequence[Example]) -> ContentPlanner:
    """The planner that chooses facts as these texts do. `cleaned` are the sentence pairs that the model learns from."""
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
    planner = ContentPlanner(_weights(rows, stated), -math.inf, lists, openings, later, tuple(sorted(known)), shunned)
    planner = replace(planner, exclusive=tuple(name for name in planner.known if exclusive[name] > 0))
    # The limit at which the planner says as many facts, over all these graphs, as their texts name.
    scores = sorted((score for each in descriptions for score, _ in planner.ranked(each.pair)), reverse=True)
    limit = min(scores[: sum(each.values for each in descriptions)], default=0.0)
    return replace(planner, limit=max(limit, float(logit(_SELDOM))))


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
