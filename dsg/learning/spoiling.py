"""Labelled examples from aligned texts: the record or the text is spoiled, so that known words lose their support."""

import random
import re
from collections import defaultdict
from collections.abc import Callable, Sequence
from difflib import SequenceMatcher
from typing import NamedTuple

import numpy as np

from dsg.auditing.evidence.figures import content_keys
from dsg.auditing.facts import Fact
from dsg.learning.aligned import Aligned
from dsg.text.words import SPACE, Span, Words, overlap

# A character's label. `UNSUPPORTED` is either of the two before it, and `UNLABELLED` is left out of the loss.
UNLABELLED, SUPPORTED, CONTRADICTED, ABSENT, UNSUPPORTED = range(-1, 4)

_PIECE = re.compile(r"\w+|\s+|[^\w\s]")
_DIGITS = re.compile(r"\d+")


class Labelled(NamedTuple):
    """`labels` and `links` have an entry for each character. A link is an index into `meant`, or -1.

    `said` is 1 for a fact that the text states, 0 for one that it does not, and `UNLABELLED` where that is unclear.
    """

    facts: list[Fact]
    text: str
    labels: np.ndarray
    links: np.ndarray
    meant: list[list[int]]
    said: list[int]


def _shape(fact: Fact) -> str:
    """Equal for values that could be taken for each other."""
    if fact.prose or fact.answer is not None or not fact.value:
        return "prose" if fact.prose else ""
    if any(map(str.isdecimal, fact.value)):
        return re.sub(r"[^\W\d]{4,}", "a", re.sub(r"\d[\d.,]*", "0", fact.value))
    return f"{'A' if fact.value[0].isupper() else 'a'}{min(len(fact.value.split()), 3)}"


class Spoiler:
    """Wrong values and further facts come from the other records."""

    def __init__(self, texts: Sequence[Aligned]) -> None:
        self.texts = texts
        self.by_field: dict[tuple[str, str], list[Fact]] = defaultdict(list)
        self.by_shape: dict[str, list[Fact]] = defaultdict(list)
        self.triples: dict[str, list[Fact]] = defaultdict(list)
        for fact in (fact for text in texts for fact in text.facts):
            self.by_field[fact.field, _shape(fact)].append(fact)
            self.by_shape[_shape(fact)].append(fact)
            if fact.path is None:
                self.triples[_shape(fact)].append(fact)

    def spoiled(self, text: Aligned, chance: random.Random) -> Labelled:
        """The text with up to three faults, or a few more if it is long. One in six gets none."""
        draft = _Draft(text, self, chance)
        spoils: dict[Callable[[], bool], float] = {
            draft.write_fault: 44,
            draft.drop: 17,
            draft.flip: 14,
            draft.swap: 13,
            draft.change: 8,
            draft.bend: 5,
            draft.rename: 2,
            draft.drop_many: 3,
        }
        wanted = chance.choices(range(4), (18, 46, 26, 10))[0]
        wanted += chance.randrange(1 + len(text.text) // 200) if wanted else 0
        for spoil in chance.choices(list(spoils), list(spoils.values()), k=4 * wanted):
            wanted -= wanted > 0 and spoil()
        draft.vary()
        return draft.finished()

    def unspoiled(self, text: Aligned) -> Labelled:
        return _Draft(text, self, random.Random(0)).finished()


class _Draft:
    """One text while it is spoiled. Each way to do so returns whether it could."""

    def __init__(self, source: Aligned, spoiler: Spoiler, chance: random.Random) -> None:
        self.source, self.spoiler, self.chance = source, spoiler, chance
        self.facts, self.dropped, self.spoiled = list(source.facts), set[int](), set[int]()
        self.unclear: set[int] = set()
        # Until the end, all offsets are those of the source's text.
        self.labels, self.links = np.full(len(source.text), SUPPORTED), np.full(len(source.text), -1)
        self.edits: list[tuple[int, int, str, int]] = []
        self.kept: Span = 0, len(source.text)
        self.words = Words(source.text)
        self.links_of: dict[int, list[int]] = defaultdict(list)
        for number, (start, end, facts) in enumerate(source.links):
            self.links[start:end] = number
            for fact in facts:
                self.links_of[fact].append(number)
        for spans, label in ((source.unsure, UNLABELLED), (source.wrong, UNSUPPORTED)):
            for start, end in spans:
                self.labels[start:end] = label

    def write_fault(self) -> bool:
        """Put one of the text's own faults into it. Only the words that differ are surely wrong."""
        if not self.source.faults:
            return False
        right, wrong = self.chance.choice(self.source.faults)
        at, (old, new) = self.source.text.index(right), (_PIECE.findall(each) for each in (right, wrong))
        span = at, at + len(right)
        if any(overlap(span, edit[:2]) for edit in self.edits) or (self.labels[slice(*span)] != SUPPORTED).any():
            return False
        changes = [each for each in SequenceMatcher(None, old, new, False).get_opcodes() if each[0] != "equal"]
        (_, first, _, new_first, _), (_, _, stop, _, new_stop) = changes[0], changes[-1]
        if not any(map(str.isalnum, new[new_first:new_stop])):  # Words were only taken out.
            first, stop, new_first, new_stop = 0, len(old), 0, len(new)
        start, end = (at + len("".join(old[:each])) for each in (first, stop))
        only_adds = not any(map(str.isalnum, old[first:stop]))
        touched = [] if only_adds else [link for link in self.source.links if overlap(link[:2], (start, end))]
        for link in touched:
            self._mask(link.start, link.end)
            self.unclear.update(link.facts)
        self.edits.append((start, end, "".join(new[new_first:new_stop]), ABSENT if only_adds else UNSUPPORTED))
        return True

    def drop(self) -> bool:
        """Take a fact out, or make it unknown."""
        return any(map(self._drop, self._pick(lambda fact: bool(fact.value), twice_as_often=_is_answer)))

    def drop_many(self) -> bool:
        """Leave a text that is mostly invented. A sentence with nothing left to stand on is unsupported as a whole."""
        for at in list(self.links_of):
            if self.chance.random() < 0.5 and at not in self.spoiled and self.facts[at].value:
                self._drop(at)
        for start, end in (self.words.span(*sentence) for sentence in self.words.sentences()):
            linked = self.labels[start:end][self.links[start:end] >= 0]
            if len(linked) and (linked == ABSENT).all():
                self.labels[start:end] = ABSENT
        return True

    def flip(self) -> bool:
        for at in self._pick(_is_answer):
            self._set(at, "no" if self.facts[at].answer else "yes")
            return True
        return False

    def swap(self) -> bool:
        """Exchange two values of one shape, most often those of fields with like names."""
        for at in self._pick(lambda fact: _shape(fact) not in ("", "prose") and not self._is_head(fact)):
            one = self.facts[at]
            others = [
                other
                for other, fact in enumerate(self.facts)
                if _shape(fact) == _shape(one) and fact.value != one.value and other not in self.spoiled
                if not self._is_head(fact) and (fact.head, fact.relation) != (one.head, one.relation)
            ]
            if others:
                weights = [
                    1 + 4 * len(content_keys(one.relation) & content_keys(self.facts[o].relation)) for o in others
                ]
                [other] = self.chance.choices(others, weights)
                self._set(at, self.facts[other].value)
                self._set(other, one.value)
                return True
        return False

    def change(self) -> bool:
        """Give a fact another value."""
        for at in self._pick(lambda fact: bool(_shape(fact)) and not self._is_head(fact)):
            if (value := self._other_value(self.facts[at])) and not self._is_said_elsewhere(at):
                self._set(at, value)
                return True
        return False

    def bend(self) -> bool:
        """Give a triple another relation, so that its names are right and what the text says of them is not."""
        for at in self._pick(lambda fact: fact.path is None and _shape(fact) not in ("", "prose")):
            fact = self.facts[at]
            other = self.chance.choice(self.spoiler.triples[_shape(fact)])
            links = [self.source.links[number] for number in self.links_of[at]]
            said = content_keys(" ".join([fact.relation, *(self.source.text[start:end] for start, end, _ in links)]))
            # A bare value, as in "a Danish poet", has no words for its relation that could be wrong.
            if content_keys(other.relation).isdisjoint(said) and fact.value[:1].lower() != fact.value[:1]:
                self.facts[at] = fact._replace(relation=other.relation)
                self._lose(at, UNSUPPORTED, whole=True)
                return True
        return False

    def rename(self) -> bool:
        """Give another name to something that the facts are about."""
        name = self.chance.choice(self.facts).subject if self.facts else ""
        other = self.chance.choice(
            self.chance.choice(self.spoiler.texts).facts or self.facts or [Fact("", "", "", "")]
        ).subject
        if not (name[:1].isupper() and other[:1].isupper() and name in self.source.text and not self.spoiled):
            return False
        if " " in name and self.chance.random() < 0.5:
            other = f"{name.rpartition(' ')[0]} {other.split()[-1]}"
        facts = [
            each._replace(subject=each.subject.replace(name, other), value=each.value.replace(name, other))
            for each in self.facts
        ]
        if not (lost := content_keys(name) - content_keys(" ".join(f"{each.subject} {each.value}" for each in facts))):
            return False
        for number, fact in enumerate(self.facts):
            if name in (fact.subject, fact.value):
                self.unclear.add(number)
                self.spoiled.add(number)
        self.facts = facts
        for match in re.finditer(re.escape(name), self.source.text):
            self._mask(*match.span())
        for item, start, end in zip(self.words.items, self.words.starts, self.words.ends, strict=True):
            if item.key in lost and item.capital:
                self.labels[start:end] = UNSUPPORTED
        return True

    def vary(self) -> None:
        """Changes that spoil nothing: fewer sentences, fewer or more facts that the text does not state."""
        chance, sentences = self.chance, self.words.sentences()
        if len(sentences) > 1 and chance.random() < 0.25:
            first = chance.randrange(len(sentences)) if chance.random() < 0.4 else 0
            last = chance.randrange(first, len(sentences))
            self.kept = self.words.opening(sentences[first][0]), self.words.opening(sentences[last][1])
        if not self.facts:
            return
        head, subject, *_ = self.facts[0]
        if chance.random() < 0.15 and len(self.facts) < 20:
            spare = [at for at, fact in enumerate(self.facts) if at not in self.links_of and fact.head == head]
            self.dropped.update(at for at in spare if chance.random() < 0.6 and at not in self.source.spots)
        if chance.random() < 0.15:
            own = content_keys(" ".join([self.source.text, *(fact.relation for fact in self.facts)]))
            for text in chance.choices(self.spoiler.texts, k=chance.choice((1, 1, 2, 5))):
                for fact in text.facts[: chance.randint(1, 12)]:
                    if own.isdisjoint(content_keys(fact.relation) | content_keys(fact.value)):
                        self.facts.append(fact._replace(head=head, subject=subject))
        if chance.random() < 0.1 and (fact := chance.choice(self.facts)).path is None and fact.value[:1].isupper():
            # A value that the text has, in a relation that it does not state.
            other = chance.choice(self.spoiler.triples.get(_shape(fact)) or [fact])
            if not self.spoiled and content_keys(other.relation).isdisjoint(
                content_keys(f"{fact.relation} {self.source.text}")
            ):
                self.facts.append(fact._replace(relation=other.relation))

    def finished(self) -> Labelled:
        (start, end), source = self.kept, self.source
        text, labels, links = source.text[start:end], self.labels[start:end], self.links[start:end]
        for first, stop, words, label in sorted(self.edits, reverse=True):
            if start <= first and stop <= end:
                first, stop = first - start, stop - start
                link = max(links[first:stop], default=-1) if label != ABSENT else -1
                text = text[:first] + words + text[stop:]
                label = CONTRADICTED if link >= 0 else label
                labels = np.concatenate([labels[:first], np.full(len(words), label), labels[stop:]])
                links = np.concatenate([links[:first], np.full(len(words), link), links[stop:]])
        order = [at for at in range(len(self.facts)) if at not in self.dropped]
        if len({fact.relation for fact in self.facts}) == len(self.facts) and self.chance.random() < 0.4:
            self.chance.shuffle(order)
        places = {old: new for new, old in enumerate(order)}
        # Of the facts that a claim rests on, it should point at the one that no longer agrees with it.
        rested_on = [self.spoiled.intersection(link.facts) or link.facts for link in source.links]
        meant = [[places[at] for at in facts if at in places] for facts in rested_on]
        return Labelled([self.facts[at] for at in order], text, labels, links, meant, list(map(self._said, order)))

    def _said(self, at: int) -> int:
        links = [self.source.links[number] for number in self.links_of.get(at, ())]
        links = [link for link in links if overlap(link[:2], self.kept)]
        spots = [spot for spot in self.source.spots.get(at, ()) if overlap(spot, self.kept)]
        # A value that stands outside every link may be a name that its writer took for the subject's.
        is_unlinked = not self.source.links or (not links and any(self.links[start] < 0 for start, _ in spots))
        if at in self.unclear or is_unlinked:
            return UNLABELLED
        if not links or at in self.spoiled:
            return 0
        is_given = any(len(link.facts) == 1 or any(overlap(link[:2], spot) for spot in spots) for link in links)
        return 1 if is_given else UNLABELLED

    def _pick(self, fits: Callable[[Fact], bool], twice_as_often: Callable[[Fact], bool] | None = None) -> list[int]:
        """A fact that the text states, if one fits. Links are drawn first, so a claim about a long list counts once."""
        links = [
            own
            for link in self.source.links
            if (own := [at for at in link.facts if at not in self.spoiled and fits(self.facts[at])])
        ]
        weights = [1 + bool(twice_as_often and twice_as_often(self.facts[own[0]])) for own in links]
        return [self.chance.choice(self.chance.choices(links, weights)[0])] if links else []

    def _is_head(self, fact: Fact) -> bool:
        """Whether a value of nested data also names an object of it, and so would stay in sight."""
        return fact.path is not None and any(other.subject == fact.value for other in self.facts)

    def _is_said_elsewhere(self, at: int) -> bool:
        """Whether a passage or a longer value may back the same words."""
        fact = self.facts[at]
        keys = content_keys(fact.relation if fact.answer is not None else fact.value)
        others = (other for other in self.facts if other.value != fact.value)
        return bool(keys) and any(keys <= content_keys(other.value) for other in others)

    def _drop(self, at: int) -> bool:
        fact = self.facts[at]
        if self._is_head(fact) or self._is_said_elsewhere(at):
            return False
        self._lose(at, ABSENT, whole=True)
        if fact.path is not None and self.chance.random() < (0.7 if fact.answer is not None else 0.3):
            self.facts[at] = fact._replace(value="", prose=False)
        else:
            self.dropped.add(at)
        return True

    def _set(self, at: int, value: str) -> None:
        fact = self.facts[at]
        self._lose(at, UNSUPPORTED if fact.prose else CONTRADICTED, whole=fact.answer is not None or fact.prose)
        self.facts[at] = fact._replace(value=value)

    def _lose(self, at: int, label: int, whole: bool) -> None:
        """Label the words that rested on a fact: the `whole` claim, or else its value where the text gives that."""
        self.spoiled.add(at)
        fact = self.source.facts[at]
        for start, end, facts in (self.source.links[number] for number in self.links_of.get(at, ())):
            spots = [spot for spot in self.source.spots.get(at, ()) if overlap(spot, (start, end))]
            values = [self.source.facts[each].value for each in facts]
            if fact.answer is not None and len(facts) > 1:  # One of several in a list: "no lift, garden or garage".
                own = content_keys(fact.relation).difference(
                    *(content_keys(self.facts[o].relation) for o in facts if o != at)
                )
                spots = [
                    self.words.span(w, w + 1)
                    for w in range(*self.words.touching(start, end))
                    if self.words.items[w].key in own
                ]
            self._mask(*self._with_neighbours(start, end) if whole else (start, end))
            is_figure = any(map(str.isdecimal, fact.value)) and not fact.prose
            if len(facts) == 1:
                # "A low price" may be true of another price too.
                spans = [(start, end)] if whole or not (spots or is_figure) else spots
            elif len(set(values)) == 1 and fact.answer is None:
                spans = [(start, end)] if label == CONTRADICTED or len(facts) < 8 else []  # "From Monday to Friday".
                spans = spans if len({self.facts[each].relation for each in facts}) > 1 or label == CONTRADICTED else []
            else:
                spans = spots if fact.answer is not None or values.count(fact.value) == 1 else []
            for first, stop in spans:
                self.labels[first:stop] = label

    def _with_neighbours(self, start: int, end: int) -> Span:
        """A link with the unlinked words that lead up to it and follow it, which may be part of its claim."""
        words, (first, stop) = self.words, self.words.touching(start, end)
        for _ in range(4):
            first -= first > 0 and words.breaks[first] <= SPACE and self.links[words.starts[first - 1]] < 0
        for _ in range(2):
            stop += stop < len(words) and words.breaks[stop] <= SPACE and self.links[words.starts[stop]] < 0
        return words.span(first, stop) if first < stop else (start, end)

    def _mask(self, start: int, end: int) -> None:
        own = self.labels[start:end]
        own[own == SUPPORTED] = UNLABELLED

    def _other_value(self, fact: Fact) -> str:
        chance = self.chance
        if not fact.prose and (numbers := list(_DIGITS.finditer(fact.value))):
            number = chance.choice(
                numbers[-2:] if "-" in fact.value and ":" not in fact.value else numbers[:1] + numbers[2:3]
            )
            old = int(number[0][:15])
            step = chance.choice((1, 2, 3)) if old < 32 or 1000 < old < 2100 else round(old * chance.uniform(0.12, 0.5))
            new = old - step if old > step and (chance.random() < 0.5 or 9 < old < 32) else old + step
            return (
                fact.value[: number.start()]
                + str(new).zfill(len(number[0]) * number[0].startswith("0"))
                + fact.value[number.end() :]
            )
        pools = self.spoiler.by_field[fact.field, _shape(fact)], self.spoiler.by_shape[_shape(fact)]
        known = content_keys(f"{fact.value} {self.source.text}")
        others = (chance.choice(pool).value for pool in pools for _ in range(3) if pool)
        return next(
            (value for value in others if fact.prose != known.isdisjoint(content_keys(value)) and value != fact.value),
            "",
        )


def _is_answer(fact: Fact) -> bool:
    return fact.answer is not None
