"""What the audits of a corpus add up to."""

import heapq
from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from dsg.auditing.pair import VERDICTS, PairAudit

_LISTED, _PRINTED, _WIDTH = 20, 5, 116
_LIFT = 1.2


class Phrase(NamedTuple):
    """An unsupported phrase, how many texts have it, and the relations that it goes with most."""

    text: str
    count: int  # type: ignore[assignment]
    relations: list[str]


@dataclass
class Summary:
    """Shares are over all words or triples. `duplicates` holds the ids of pairs with the same data and text."""

    pairs: int
    words: int
    unsupported_share: float
    coverage: float
    repeated_share: float
    flagged_pairs: int
    kinds: dict[str, int]
    phrases: list[Phrase]
    unmentioned_relations: list[tuple[str, int]]
    duplicates: list[list[str]]
    worst: list[PairAudit]
    verdicts: dict[str, int] = field(default_factory=dict)
    judged_by: str = ""

    def headline(self) -> str:
        """The main figures, in a line."""
        return (
            f"{self.pairs:,} {'text' if self.pairs == 1 else 'texts'}: {self.unsupported_share:.1%} of the words "
            f"unsupported, {self.coverage:.1%} of the triples covered, "
            f"{self.words / max(1, self.pairs):.1f} words a text"
        )

    def __str__(self) -> str:
        """The start of each list, for a terminal."""
        lines = [
            f"{self.headline()}.",
            f"Texts with something unsupported: {self.flagged_pairs:,}. Repeated words: {self.repeated_share:.1%}. "
            f"Duplicates: {sum(len(ids) - 1 for ids in self.duplicates):,}.",
        ]
        if self.verdicts:
            lines.append(f"Verdicts: {', '.join(f'{verdict} {count:,}' for verdict, count in self.verdicts.items())}.")
        if self.judged_by:
            lines.append(_one_line(f"Judged by {self.judged_by}."))
        if self.kinds:
            lines.append(f"Findings: {', '.join(f'{kind} {count:,}' for kind, count in self.kinds.items())}.")
        sections = {
            "Commonest unsupported phrases": [
                f"{count:,} × {text}" + (f" (with {', '.join(relations)})" if relations else "")
                for text, count, relations in self.phrases
                if count > 1
            ],
            "Relations never mentioned": [f"{count:,} × {relation}" for relation, count in self.unmentioned_relations],
            "Worst pairs": [f"{p.id}: {p.unsupported_share:.0%}, {p.explain(*p.findings[:3])}" for p in self.worst],
        }
        for title, entries in sections.items():
            if entries:
                lines += ["", f"{title}:", *(f"  {_one_line(entry)}" for entry in entries[:_PRINTED])]
        return "\n".join(lines)

    def to_record(self) -> dict[str, Any]:
        """A JSON object."""
        return vars(self) | {
            "phrases": [phrase._asdict() for phrase in self.phrases],
            "worst": [pair.to_record() for pair in self.worst],
        }


def _one_line(entry: str) -> str:
    """A user's text cannot steer the terminal."""
    line = "".join(character if character.isprintable() else " " for character in entry[:_WIDTH])
    return line if len(entry) <= _WIDTH else f"{line[:-1]}…"


def pair_key(pair: PairAudit) -> tuple[Any, ...]:
    """Equal for pairs with the same data whose texts differ at most in case and spacing."""
    return pair.example.data_key(), " ".join(pair.text.casefold().split())


def summarise(rows: Iterable[PairAudit], judged_by: str = "") -> Summary:
    """Sum up every text of every row."""
    pairs = [pair for row in rows for pair in (row, *row.others)]
    words = sum(pair.words for pair in pairs)
    triples = sum(len(pair.example.triples) for pair in pairs)
    given: Counter[str] = Counter()
    stated: set[str] = set()
    same: dict[tuple[Any, ...], list[str]] = defaultdict(list)
    for pair in pairs:
        omitted = set(pair.omitted)
        given.update({triple.relation for triple in pair.example.triples})
        stated.update(triple.relation for index, triple in enumerate(pair.example.triples) if index not in omitted)
        same[pair_key(pair)].append(pair.id)
    flagged = [pair for pair in pairs if pair.unsupported]
    return Summary(
        pairs=len(pairs),
        words=words,
        unsupported_share=sum(pair.unsupported_words for pair in pairs) / max(1, words),
        coverage=1 - sum(len(pair.omitted) for pair in pairs) / max(1, triples),
        repeated_share=sum(pair.repeated_words for pair in pairs) / max(1, words),
        flagged_pairs=len(flagged),
        kinds=dict(Counter(finding.kind for pair in pairs for finding in pair.findings).most_common()),
        phrases=_commonest_phrases(flagged, given, len(pairs)),
        unmentioned_relations=sorted(
            ((r, n) for r, n in given.items() if r not in stated), key=lambda x: (-x[1], x[0])
        ),
        duplicates=[ids for ids in same.values() if len(ids) > 1],
        worst=heapq.nlargest(_LISTED, flagged, key=lambda pair: (pair.unsupported_share, pair.unsupported_words)),
        verdicts=dict.fromkeys(VERDICTS, 0) | Counter(pair.verdict for pair in pairs),
        judged_by=judged_by,
    )


def _commonest_phrases(flagged: list[PairAudit], given: Counter[str], total: int) -> list[Phrase]:
    holders: dict[str, list[PairAudit]] = defaultdict(list)
    for pair in flagged:
        for phrase in dict.fromkeys(" ".join(pair.text[start:end].split()) for start, end, _, _ in pair.findings):
            holders[phrase].append(pair)
    phrases = []
    for phrase in heapq.nlargest(_LISTED, holders, key=lambda phrase: len(holders[phrase])):
        count = len(holders[phrase])
        beside = Counter(r for pair in holders[phrase] for r in {triple.relation for triple in pair.example.triples})
        # A relation goes with a phrase by how much more often it stands beside it than it would by chance.
        chance = {relation: given[relation] * count / total for relation in beside}
        linked = [relation for relation in beside if beside[relation] >= _LIFT * chance[relation]]
        ranked = sorted(linked, key=lambda relation: (chance[relation] - beside[relation], relation))
        phrases.append(Phrase(phrase, count, ranked[:3]))
    return phrases
