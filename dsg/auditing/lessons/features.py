"""What the tagger knows of each word: the audit's evidence, the record's words, and how such words were marked."""

from collections.abc import Iterable, Sequence
from functools import lru_cache
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from dsg.auditing.pair import PairAudit
from dsg.auditing.revision import covered
from dsg.data.nested.prose import column_of
from dsg.support.facts.labels import name_of
from dsg.support.reading import Finding
from dsg.text.clauses import Clauses
from dsg.text.words import COMMA, Span, Words, spaced

Array = NDArray[np.float32]

#: The tables of counts in which each word is looked up. The first counts whether the record has the word.
TABLES = ("usual", "word", "before", "after", "field", "finding")
_KIND_GROUPS = (("number", "unit", "date"), ("name",), ("polarity",), ("field", "relation"))
_LONGEST_NAME = 3
# A key that was never seen is marked at this rate, which weighs as much as so many sightings.
_PRIOR, _WEIGHT = 0.05, 3
WIDTH = 196

#: For each table and key: how often it was seen, and how often marked.
Counts = list[dict[str, tuple[int, int]]]


class Described:
    """A text's words, each with its `own` numbers, and with a key for each of the `TABLES`, or "" for none."""

    def __init__(self, pair: PairAudit) -> None:
        self.words = words = Words(pair.text)
        self.clauses = Clauses(words)
        items, example = words.items, pair.example
        keys = [item.key for item in items]
        values, value_pairs = _keys_of(tuple(map(example.label, example.nodes())))
        prose, prose_pairs = _keys_of(tuple(passage.text for passage in example.prose))
        fields = self._fields(pair)
        content = [not (item.function or item.framing) for item in items]
        held = [key in values or key in prose or bool(field) for key, field in zip(keys, fields, strict=True)]
        backed = covered(words, pair.backing)
        novel = [is_content and not (a or b) for is_content, a, b in zip(content, held, backed, strict=True)]
        denied = [bool(field) and self.clauses.negator(at, at + 1) is not None for at, field in enumerate(fields)]
        states = [f"{field[1]} {no}" if field else "" for field, no in zip(fields, denied, strict=True)]
        neighbours = list(pairwise(["", *keys]))
        findings = self._findings(pair)
        self.held = np.array([a or b for a, b in zip(held, backed, strict=True)])
        self.content = np.array(content)
        self.flagged = np.array(covered(words, pair.unsupported))
        #: These are also pooled over the words around.
        self.evidence = _columns(
            novel,
            backed,
            [is_content and key in prose for is_content, key in zip(content, keys, strict=True)],
            [each in prose_pairs or each in value_pairs for each in neighbours],
            [state in ("no False", "yes True") for state in states],
            [state.startswith("unknown") for state in states],
            covered(words, pair.errors),
            self.flagged,
            covered(words, pair.findings),
        )
        self.own = _columns(
            content,
            [item.function for item in items],
            [item.digits for item in items],
            [item.capital for item in items],
            [item.opener for item in items],
            [gap >= COMMA for gap in words.breaks[:-1]],
            [gap >= COMMA for gap in words.breaks[1:]],
            [at / len(items) for at in range(len(items))],
            *(covered(words, (f for f in pair.findings if f.kind in kinds)) for kinds in _KIND_GROUPS),
        )
        marks = ["+" if flag else "-" for flag in novel]
        self.keys = (
            [key if flag else "" for key, flag in zip(keys, content, strict=True)],
            [f"{mark}{key} {state}".strip() for key, mark, state in zip(keys, marks, states, strict=True)],
            [f"{before} {mark}{key}" for (before, key), mark in zip(neighbours, marks, strict=True)],
            [f"{mark}{key} {after}" for key, after, mark in zip(keys, [*keys[1:], ""], marks, strict=False)],
            [f"{field[0]} {state}" if field else "" for field, state in zip(fields, states, strict=True)],
            findings,
        )

    def _fields(self, pair: PairAudit) -> list[tuple[str, str] | None]:
        """The field that each word names, and whether that is yes, no, unknown or some other value."""
        example = pair.example
        states = {(each.relation, "unknown"): None for each in example.unknown}
        for _, relation, tail in example.triples:
            states[relation, {True: "yes", False: "no", None: "given"}[name_of(example.label(tail)).answer]] = None
        named: dict[str, tuple[str, str] | None] = {}
        for relation, state in states:
            for name in _names_of(relation):
                # A word that several fields share says nothing where they differ.
                other = named.setdefault(name, (relation, state))
                named[name] = other if other and other[1] == state else (name, "given")
        folded, keys = self.clauses.folded, [item.key for item in self.words.items]
        found: list[tuple[str, str] | None] = [None] * len(keys)
        for at, key in enumerate(keys):
            if at and (field := named.get(folded[at - 1] + key)):
                found[at - 1] = found[at] = field
            elif not self.words.items[at].function:
                found[at] = named.get(key)
        return found

    def _findings(self, pair: PairAudit) -> list[str]:
        found = [""] * len(self.words)
        for finding in sorted(pair.findings, key=lambda finding: finding.severity == "error"):
            first, stop = self.words.touching(finding.start, finding.end)
            found[first:stop] = [sort_of(pair, finding)] * (stop - first)
        return found

    def matrix(self, counts: Counts) -> Array:
        """A row of `WIDTH` numbers for each word. A change here needs a new format version of the folder."""
        found = [[table.get(key, (0, 0)) for key in keys] for table, keys in zip(counts, self.keys, strict=True)]
        seen, hits = np.array(found, dtype=np.float32).transpose(2, 1, 0)
        word, before, after, field, finding = np.sqrt((hits[:, 1:] + _PRIOR * _WEIGHT) / (seen[:, 1:] + _WEIGHT)).T
        # A dish that the record lacks is suspect, since texts seldom name one unless their record does. A verb is not.
        novel = self.evidence[:, 0]
        usual, rare = novel * (hits[:, 0] + 0.5) / (seen[:, 0] + 1), novel / np.sqrt(seen[:, 0] + 1)
        shared = np.column_stack([self.evidence, word, (before + after) / 2, field, finding, usual, rare])
        sizes = np.log1p(seen[:, 1]) / 5, np.full(len(novel), np.log(len(novel)) / 5)
        return np.column_stack([shared, self.own, before, after, *sizes, *self._pooled(shared)]).astype(np.float32)

    def _pooled(self, values: Array) -> list[Array]:
        """Each column's mean and highest over a word's phrase, clause and sentence; its mean further round."""
        clauses, count = self.clauses, len(values)
        found = []
        for parts in (clauses.phrases, clauses.clauses, clauses.sentences):
            found += _over(values, parts)
        found += _over(values, [(0, count)])[:1]
        sentence = np.repeat(np.arange(len(clauses.sentences)), [stop - first for first, stop in clauses.sentences])
        for side in (-1, 1):
            places = np.arange(count)[:, None] + side * np.arange(1, 5)
            is_there = (places >= 0) & (places < count) & (sentence[places.clip(0, count - 1)] == sentence[:, None])
            near = values[places.clip(0, count - 1)] * is_there[..., None]
            found += [near[:, 0], near.mean(1)]
        return found


def sort_of(pair: PairAudit, finding: Finding) -> str:
    """A finding's kind, severity and field."""
    field = pair.example.triples[finding.triple].relation if finding.triple is not None else ""
    return f"{finding.kind} {finding.severity} {column_of(finding.path) if finding.path else field}".strip()


def _over(values: Array, parts: Sequence[Span]) -> list[Array]:
    firsts, sizes = [first for first, _ in parts], np.array([stop - first for first, stop in parts])
    means, highest = np.add.reduceat(values, firsts) / sizes[:, None], np.maximum.reduceat(values, firsts)
    return [np.repeat(each, sizes, axis=0).astype(np.float32) for each in (means, highest)]


def _columns(*columns: Iterable[float]) -> Array:
    return np.array(columns, dtype=np.float32).T


@lru_cache(maxsize=32)
def _keys_of(texts: tuple[str, ...]) -> tuple[set[str], set[tuple[str, str]]]:
    """The keys of the words, and those of neighbours."""
    keys = [item.key for item in Words("\n".join(texts).replace("_", " ")).items]
    return set(keys), set(pairwise(keys))


@lru_cache(maxsize=1 << 12)
def _names_of(relation: str) -> list[str]:
    """The keys of a field's last words, alone and run together, as "takeout" is for `TakeOut`."""
    items = Words(spaced(relation)).items[-_LONGEST_NAME:]
    return [item.key for item in items if not item.function] + [one.folded + two.key for one, two in pairwise(items)]
