"""`wita stats`: the table of the DSG paper, for any data that DSG reads."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from itertools import accumulate
from statistics import fmean

from dsg.data import Columns, Source
from dsg.errors import DSGError
from wita_builder.names import WORD
from wita_builder.splits import corpus_examples


@dataclass(frozen=True)
class Spread:
    """The summary of some whole numbers."""

    mean: float
    median: float
    min: int
    max: int

    @classmethod
    def of(cls, histogram: Counter[int]) -> "Spread":
        """From the number of times that each value occurs."""
        values, total = sorted(histogram), histogram.total()
        ranks = list(zip(values, accumulate(histogram[value] for value in values), strict=True))
        middle = [next(value for value, rank in ranks if rank > place) for place in ((total - 1) // 2, total // 2)]
        return cls(sum(value * histogram[value] for value in values) / total, fmean(middle), values[0], values[-1])

    def __str__(self) -> str:
        return f"{self.mean:.1f}, {self.median:g}, {self.min}, {self.max}"


@dataclass(frozen=True)
class CorpusStats:
    """Each text of an example is one pair. `entity_recall` is None for data that does not record it."""

    pairs: int
    relations: int
    entities: int
    text_length: Spread
    triples: Spread
    vocabulary: int
    entity_recall: float | None


def corpus_stats(source: Source, columns: Columns | None = None) -> CorpusStats:
    """The statistics of a file, or of all splits of a folder that `wita build` wrote."""
    relations: set[str] = set()
    entities: set[str] = set()
    vocabulary: set[str] = set()
    lengths, sizes, recalls = Counter[int](), Counter[int](), Counter[float]()
    for example in corpus_examples(source, columns):
        relations.update(triple.relation for triple in example.triples)
        entities.update(map(example.label, example.nodes()))
        for text in example.texts:
            lengths[len(text.split())] += 1
            sizes[len(example.triples)] += 1
            vocabulary.update(WORD.findall(text))
        if isinstance(recall := example.extra.get("entity_recall"), int | float):
            recalls[recall] += 1
    if not lengths:
        raise DSGError(f"{source} holds no texts, so it has no statistics.")
    mean_recall = sum(recall * count for recall, count in recalls.items()) / recalls.total() if recalls else None
    return CorpusStats(
        lengths.total(),
        len(relations),
        len(entities),
        Spread.of(lengths),
        Spread.of(sizes),
        len(vocabulary),
        mean_recall,
    )


def format_table(corpora: Mapping[str, CorpusStats]) -> str:
    """One column for each named corpus."""
    stats = corpora.values()
    rows = [
        ["", *corpora],
        ["Pairs", *(f"{each.pairs:,}" for each in stats)],
        ["Relation types", *(f"{each.relations:,}" for each in stats)],
        ["Distinct entities", *(f"{each.entities:,}" for each in stats)],
        ["Text length (mean, median, min, max)", *(str(each.text_length) for each in stats)],
        ["Triples per pair (mean, median, min, max)", *(str(each.triples) for each in stats)],
        ["Vocabulary", *(f"{each.vocabulary:,}" for each in stats)],
        ["Entity recall", *("-" if each.entity_recall is None else f"{each.entity_recall:.3f}" for each in stats)],
    ]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return "\n".join("  ".join(map(str.ljust, row, widths)).rstrip() for row in rows)
