"""Counts that need no reference and no audit: over-generated n-grams, and length."""

import re
from abc import abstractmethod
from collections.abc import Sequence

import numpy as np

from dsg.data import Example
from dsg.metrics.base import Array, Column, Metric
from dsg.metrics.tokens import ngrams_up_to
from dsg.text.camel import split_camel
from dsg.text.scripts import MARKS

_ORDER = 5
# Chinese and Japanese put no spaces between words, so each of their characters counts as one.
_HAN_AND_KANA = "\u3040-\u30ff\u3400-\u9fff"
_WORD = re.compile(rf"[{_HAN_AND_KANA}]|[^\W_{_HAN_AND_KANA}](?:[^\W_{_HAN_AND_KANA}]|[{MARKS}\u200c\u200d])*")

# This list defines the score, so it is kept apart from the audit's, which may be tuned.
_STOP_WORDS = frozenset(
    """a about above across after again against all along also although am among an and another any are around as at
    be because been before behind being below beside besides between beyond both but by can could did do does down
    during each either few for from had has have having he her here hers herself him himself his how however i if in
    into is it its itself just many may me might more most much must my neither no nor not of off on once only onto or
    other our out over own per s same several she should since so some such than that the their them themselves then
    there these they this those though through throughout to too toward towards under until up upon us very via was we
    well were what when where whereas which while who whom whose why will with within without would yet you
    your""".split()  # noqa: SIM905
)


class _RowMetric(Metric):
    """A metric that looks at each row's data and text alone."""

    @abstractmethod
    def measure(self, example: Example, text: str) -> Sequence[float]:
        """The statistics of one row."""

    def statistics(self, runs: Sequence[Sequence[str | None]]) -> Array:
        examples = self.setting.corpus.examples
        table = np.zeros((len(runs), len(examples), self.width))
        for run, outputs in enumerate(runs):
            for row, (example, text) in enumerate(zip(examples, outputs, strict=True)):
                if text is not None:
                    table[run, row] = self.measure(example, text)
        return table


class OverGeneration(_RowMetric):
    """The n-grams of the outputs that the triples, read in order, do not hold. Stop words are dropped from both."""

    columns = tuple(Column(f"overgenerated_{n}", f"{n}-grams", ",.0f", better=-1) for n in range(1, _ORDER + 1))
    width = _ORDER

    def measure(self, example: Example, text: str) -> Sequence[float]:
        parts = [f"{head} {split_camel(name)} {tail}" for head, name, tail in example.labelled_triples()]
        linked = {key for head, _, tail in example.triples for key in (head, tail)}
        parts += [label for key, label in example.labels.items() if key not in linked]
        source = ngrams_up_to(_content_words(" ".join(parts)), _ORDER)
        written = ngrams_up_to(_content_words(text), _ORDER)
        return [
            sum(count for gram, count in ours.items() if gram not in theirs)
            for ours, theirs in zip(written, source, strict=True)
        ]

    def scores(self, totals: Sequence[float]) -> Sequence[float]:
        return totals


class Length(_RowMetric):
    """The mean number of words, which are runs of letters, their marks and digits."""

    columns = (Column("length", "Length", ".1f", better=0),)
    width = 2

    def measure(self, example: Example, text: str) -> Sequence[float]:
        return len(_WORD.findall(text)), 1


def _content_words(text: str) -> list[str]:
    return [word for word in _WORD.findall(text.lower()) if word not in _STOP_WORDS]
