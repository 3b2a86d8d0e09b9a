"""Trains the tagger, and tries it on records that it has not seen."""

import logging
import random
from collections import Counter
from collections.abc import Sequence
from itertools import accumulate
from typing import NamedTuple

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit

from dsg.auditing.lessons.features import TABLES, Array, Counts, Described, sort_of
from dsg.auditing.lessons.tagger import Tagger, scores
from dsg.auditing.pair import PairAudit
from dsg.auditing.revision import covered
from dsg.text.words import Span, overlap

logger = logging.getLogger(__name__)

MIN_RECORDS, MIN_MARKED, MOST_WORDS = 10, 20, 300_000
_FOLDS, _PENALTY, _UNMARKED_KEPT = 5, 0.05, 0.3
# The points of F1 that the tagger must gain, and the share of clean texts that its errors may bring the audit to stop.
_MIN_GAIN, _MOST_STOPPED = 1.0, 0.15
_MIN_DISPUTES, _MIN_CLEAN, _NEVER = 3, 10, 9.0


class Labelled(NamedTuple):
    """An audit, the spans of its text that are wrong, and those that nobody has judged. The rest is fine."""

    pair: PairAudit
    marked: Sequence[Span]
    unjudged: Sequence[Span] = ()


class Quality(NamedTuple):
    """Character F1, and the shares of faulty and of clean texts that have an error, all in percent."""

    f1: float
    faulty_stopped: float
    clean_stopped: float


class Trial(NamedTuple):
    """The audit without and with a tagger, by cross-validation. The `tagger` is None unless it did clearly better."""

    before: Quality
    after: Quality
    tagger: Tagger | None


class _Text:
    def __init__(self, labelled: Labelled, fold: int) -> None:
        self.labelled, self.fold, self.described = labelled, fold, Described(labelled.pair)
        words = self.described.words
        self.marked = np.array(covered(words, labelled.marked))
        self.judged = self.marked | ~np.array(covered(words, labelled.unjudged))
        self.sizes = (np.array(words.ends) - words.starts + 1) * self.judged


def fit_tagger(labelled: Sequence[Labelled]) -> Trial | None:
    """None where there are too few marks. All texts about one record fall in the same fold."""
    labelled = _sample([each for each in labelled if each.pair.words])
    records: dict[object, int] = {}
    folds = [records.setdefault(each.pair.example.data_key(), len(records)) % _FOLDS for each in labelled]
    marked_folds = {fold for each, fold in zip(labelled, folds, strict=True) if each.marked}
    if len(records) < MIN_RECORDS or sum(len(each.marked) for each in labelled) < MIN_MARKED or len(marked_folds) < 2:
        return None
    texts = [_Text(*each) for each in zip(labelled, folds, strict=True)]
    # A word's own mark must not be among the counts that describe it.
    counts = [_count([text for text in texts if text.fold != fold]) for fold in range(_FOLDS)]
    rows = [text.described.matrix(counts[text.fold]) for text in texts]
    models = [_regress(texts, rows, without=fold) for fold in range(_FOLDS)]
    scored = [
        scores(text.described, row @ models[text.fold][0] + models[text.fold][1])
        for text, row in zip(texts, rows, strict=True)
    ]
    weights, bias = _regress(texts, rows)
    tagger = Tagger(_count(texts), weights.tolist(), bias, _best_limit(texts, scored), _NEVER, _disputed(labelled))
    tagger.error = _error_limit(_tried(tagger, texts, scored), scored, tagger.unsupported)
    tried = _tried(tagger, texts, scored)
    before, after = quality(labelled), quality(tried)
    parts = [[at for at, each in enumerate(folds) if each == fold] for fold in range(_FOLDS)]
    losses = sum(quality([tried[at] for at in part]).f1 < quality([labelled[at] for at in part]).f1 for part in parts)
    return Trial(before, after, tagger if after.f1 >= before.f1 + _MIN_GAIN and losses <= 1 else None)


def quality(labelled: Sequence[Labelled]) -> Quality:
    both = total = 0
    stopped: dict[bool, list[bool]] = {True: [], False: []}
    for pair, *spans in labelled:
        marked, unjudged, flagged = (
            {at for span in each for at in range(*span)} for each in (*spans, pair.unsupported)
        )
        both, total = both + len(marked & flagged), total + len(marked) + len(flagged - (unjudged - marked))
        if marked or not unjudged:
            stopped[bool(marked)].append(bool(pair.errors))
    return Quality(200 * both / max(1, total), *(100 * sum(each) / max(1, len(each)) for each in stopped.values()))


def _sample(labelled: list[Labelled]) -> list[Labelled]:
    if sum(each.pair.words for each in labelled) <= MOST_WORDS:
        return labelled
    mixed = random.Random(0).sample(labelled, len(labelled))
    kept = sum(words <= MOST_WORDS for words in accumulate(each.pair.words for each in mixed))
    logger.info("The tagger learns from a sample of %s of the %s labelled texts.", f"{kept:,}", f"{len(mixed):,}")
    return mixed[:kept]


def _count(texts: Sequence[_Text]) -> Counts:
    """Keys that were seen once are left out."""
    counts = []
    for table in range(len(TABLES)):
        seen, hits = Counter[str](), Counter[str]()
        for text in texts:
            keys = np.array(text.described.keys[table], dtype=object)
            seen.update(keys[text.judged])
            hits.update(keys[text.marked if table else text.described.held & text.judged])
        counts.append({key: (count, hits[key]) for key, count in seen.items() if key and count > 1})
    return counts


def _regress(texts: Sequence[_Text], rows: Sequence[Array], without: int | None = None) -> tuple[Array, float]:
    """The weights and the bias of a logistic regression, on all marked words and a share of the others."""
    chance = np.random.default_rng(0)
    chosen = [
        (text, row, text.marked | (text.judged & (chance.random(len(row)) < _UNMARKED_KEPT)))
        for text, row in zip(texts, rows, strict=True)
        if text.fold != without
    ]
    inputs = np.concatenate([row[kept] for _, row, kept in chosen])
    targets = np.concatenate([text.marked[kept] for text, _, kept in chosen]).astype(np.float32)
    mean, spread = inputs.mean(0), inputs.std(0) + 0.02
    inputs = (inputs - mean) / spread

    def loss(point: Array) -> tuple[float, Array]:
        bias, weights = point[0], point[1:]
        logits = inputs @ weights.astype(np.float32) + np.float32(bias)
        errors = expit(logits) - targets
        value = (np.logaddexp(0, logits) - targets * logits).mean() + _PENALTY / 2 * weights @ weights
        return float(value), np.r_[errors.mean(), inputs.T @ errors / len(errors) + _PENALTY * weights]

    found = minimize(loss, np.zeros(inputs.shape[1] + 1), jac=True, method="L-BFGS-B", options={"maxiter": 60}).x
    return found[1:] / spread, float(found[0] - (found[1:] / spread) @ mean)


def _best_limit(texts: Sequence[_Text], scored: Sequence[Array]) -> float:
    """The score with the best F1, averaged with its neighbours', since a lone peak is luck."""
    score, sizes = np.concatenate(scored), np.concatenate([text.sizes for text in texts])
    marked = sizes * np.concatenate([text.marked for text in texts])
    limits = np.linspace(0.05, 1.05, 51)
    f1 = [marked[score >= limit].sum() / max(1, sizes[score >= limit].sum() + marked.sum()) for limit in limits]
    return float(limits[np.convolve(f1, np.ones(5), "same").argmax()])


def _disputed(labelled: Sequence[Labelled]) -> list[str]:
    unmarked = Counter(
        sort_of(pair, error)
        for pair, marked, unjudged in labelled
        for error in pair.errors
        if not any(overlap(error[:2], span) for span in (*marked, *unjudged))
    )
    return sorted(sort for sort, count in unmarked.items() if count >= _MIN_DISPUTES)


def _tried(tagger: Tagger, texts: Sequence[_Text], scored: Sequence[Array]) -> list[Labelled]:
    return [
        text.labelled._replace(pair=tagger.apply(text.labelled.pair, text.described, each))
        for text, each in zip(texts, scored, strict=True)
    ]


def _error_limit(tried: Sequence[Labelled], scored: Sequence[Array], lowest: float) -> float:
    """The score from which new errors stop the most faulty texts, less twice the clean ones, and few of those."""
    peaks = [np.inf if each.pair.errors else score.max() for each, score in zip(tried, scored, strict=True)]
    faulty = np.array([peak for peak, each in zip(peaks, tried, strict=True) if each.marked])
    clean = np.array([peak for peak, each in zip(peaks, tried, strict=True) if not (each.marked or each.unjudged)])
    if len(clean) < _MIN_CLEAN:
        return _NEVER
    most = max(_MOST_STOPPED, np.isinf(clean).mean())
    limits = [limit for limit in (_NEVER, *np.arange(1.1, lowest, -0.02)) if (clean >= limit).mean() <= most]
    return float(max(limits, key=lambda limit: (faulty >= limit).mean() - 2 * (clean >= limit).mean()))
