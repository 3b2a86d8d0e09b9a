"""An alias is put into the data's own words before the audit, so every check treats the two alike."""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import groupby
from typing import NamedTuple

from dsg.auditing.pair import PairAudit
from dsg.auditing.revision import covered
from dsg.data.example import Example
from dsg.text.phrases import Phrases
from dsg.text.words import Span, Words, spaced


class Reworded(NamedTuple):
    """A text without its aliases. `new` has the spans of the replacements, and `old` those of what they replace."""

    text: str
    original: str
    new: Sequence[Span] = ()
    old: Sequence[Span] = ()

    def restore(self, pair: PairAudit) -> PairAudit:
        """The audit of `text`, as one of the original."""
        if not self.new:
            return pair
        words = Words(self.original)
        unsupported, repeated = ([self._back(*span) for span in spans] for spans in (pair.unsupported, pair.repeated))
        places = [self._back(finding.start, finding.end) for finding in pair.findings]
        return replace(
            pair,
            text=self.original,
            words=len(words),
            unsupported=_joined(unsupported),
            unsupported_words=sum(covered(words, unsupported)),
            findings=[f._replace(start=start, end=end) for f, (start, end) in zip(pair.findings, places, strict=True)],
            repeated=_joined(repeated),
            repeated_words=sum(covered(words, repeated)),
            backing=sorted({(*self._back(start, end), triple) for start, end, triple in pair.backing}),
        )

    def _back(self, start: int, end: int) -> Span:
        """A span that touches a replacement takes in all of its alias."""
        if (at := bisect_right(self.new, start, key=lambda span: span[0]) - 1) >= 0:
            start = self.old[at][0] if start < self.new[at][1] else start - self.new[at][1] + self.old[at][1]
        if (at := bisect_left(self.new, end, key=lambda span: span[0]) - 1) >= 0:
            end = self.old[at][1] + max(0, end - self.new[at][1])
        return start, end


def _joined(spans: list[Span]) -> list[Span]:
    """Two spans may have grown into one alias."""
    joined: list[Span] = []
    for start, end in spans:
        if joined and start < joined[-1][1]:
            start = joined.pop()[0]
        joined.append((start, end))
    return joined


class Aliases:
    """Each entry is a value or a field's name, with other ways to say it. A record may use any of them."""

    def __init__(self, entries: Mapping[str, Sequence[str]]) -> None:
        self._groups: dict[str, list[Sequence[str]]] = defaultdict(list)
        for name, others in entries.items():
            group = (name, *others)
            for phrase in group:
                self._groups[phrase].append(group)
        self._phrases = Phrases(self._groups)

    def reword(self, example: Example, text: str) -> Reworded:
        """An alias of something that the record lacks becomes its entry's name, and so can be found wrong."""
        if not (matches := list(self._phrases.find_all(text))):
            return Reworded(text, text)
        held = self._held_by(example)
        parts, new, old, done, length = [], [], [], 0, 0
        for (start, end), same in groupby(matches, key=lambda match: match[:2]):
            if start < done:
                continue
            said = [match.phrase for match in same]
            group = [phrase for each in said for phrases in self._groups[each] for phrase in phrases]
            meant = next((phrase for phrase in (*said, *group) if phrase in held), group[0])
            wording = text[start:end] if meant in said else held.get(meant, meant)
            length += start - done
            if meant not in said:
                new.append((length, length + len(wording)))
                old.append((start, end))
            parts += [text[done:start], wording]
            done, length = end, length + len(wording)
        return Reworded("".join([*parts, text[done:]]), text, new, old)

    def _held_by(self, example: Example) -> dict[str, str]:
        """The phrases that a record's values or fields hold, each as a text would write it."""
        held: dict[str, str] = {}
        for name in dict.fromkeys(relation for _, relation, _ in (*example.triples, *example.unknown)):
            for match in (*self._phrases.find_all(name), *self._phrases.find_all(spaced(name))):
                held[match.phrase] = spaced(match.phrase).lower()
        for label in map(example.label, example.nodes()):
            held |= {phrase: label[start:end].replace("_", " ") for start, end, phrase in self._phrases.find_all(label)}
        return held
