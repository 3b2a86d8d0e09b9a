"""Sets each number, date and time of a text beside the facts."""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cached_property, lru_cache
from itertools import groupby
from typing import NamedTuple

from dsg.auditing.evidence.amounts import Amount, amounts_of
from dsg.auditing.evidence.derived import Calculator, Derivation
from dsg.auditing.facts import Fact
from dsg.data.example import Example, Triple
from dsg.support.facts.index import members
from dsg.support.lexical import match
from dsg.support.reading import NOVEL, RELATION, Match
from dsg.text.language import has_english_words, is_foreign
from dsg.text.values import Quantity, Value, find_values
from dsg.text.values.addresses import PHONE, find_addresses
from dsg.text.values.clock import find_times
from dsg.text.values.eras import with_eras
from dsg.text.values.hedges import hedge_before
from dsg.text.words import SPACE, Span, Words, overlap, spaced

# So small a number often equals a field by chance, and may be a count or a difference all the same.
_SMALL = 31
_MOST_DERIVATIONS = 2


class Figure(NamedTuple):
    """Words `[first, stop)` are a number, date, time or address. `value` is None for the last two.

    `equal` are the facts that it agrees with. With none, `fault` is `number`, `unit` or `date`, and `near` is the
    fact that it gets wrong, if code can tell. A `certain` one has a fact's number with a wrong unit or bound, or is a
    phone number or a web or mail address that the data lacks. The `fault` of a web or mail address is `name`.
    """

    first: int
    stop: int
    value: Value | None
    equal: tuple[int, ...] = ()
    derived: tuple[Derivation, ...] = ()
    fault: str = ""
    near: int | None = None
    certain: bool = False


class Evidence:
    """One text and its facts. The triples of `reading` are the facts, in their order."""

    def __init__(self, facts: Sequence[Fact], text: str) -> None:
        self.facts, self.text = facts, text
        triples = tuple(Triple(fact.subject, fact.relation, _matched(fact)) for fact in facts)
        self.reading = match(Example("", triples), text)
        self.words = self.reading.words
        if in_prose := frozenset().union(*(content_keys(fact.value) for fact in facts if fact.prose)):
            self._back(in_prose)

    def _back(self, keys: frozenset[str]) -> None:
        """Prose backs the words and names that it has."""
        reading, items = self.reading, self.words.items
        known = [
            fault
            for fault in reading.faults
            if fault[2] == "name" and keys.issuperset(item.key for item in items[fault[0] : fault[1]])
        ]
        known = [fault for fault in known if fault[:2] not in reading.addresses]
        reading.faults = [fault for fault in reading.faults if fault not in known]
        for first, stop, *_ in known:
            reading.back(first, stop, RELATION)
        for at, item in enumerate(items):
            if reading.roles[at] == NOVEL and item.key in keys:
                reading.back(at, at + 1, RELATION)

    @cached_property
    def is_foreign(self) -> bool:
        """Whether the text is not in English. A short German one shows that only with its nouns, as its values do."""
        has_foreign_values = self.words.language != "en" and not has_english_words(self.text)
        return has_foreign_values or is_foreign(self.text, self.reading.data.labels)

    @cached_property
    def amounts(self) -> list[Amount]:
        return amounts_of(self.facts)

    @cached_property
    def holders(self) -> dict[str, list[int]]:
        """For the key of each content word of the record, the facts that have it."""
        found = defaultdict(list)
        for at, fact in enumerate(self.facts):
            for key in content_keys(fact.subject) | content_keys(fact.relation) | content_keys(fact.value):
                found[key].append(at)
        return dict(found)

    @cached_property
    def sentences(self) -> list[Span]:
        return self.words.sentences()

    @cached_property
    def figures(self) -> list[Figure]:
        """In the order of the text."""
        small = [each for each in self._matched_figures() if each.equal and _is_small(each.value)]
        others = [each for each in self._matched_figures() if each.equal and not _is_small(each.value)]
        return sorted([*self.unbacked, *self._with_derivations(small), *others], key=lambda figure: figure[:2])

    @cached_property
    def unbacked(self) -> list[Figure]:
        """The figures that equal no fact."""
        return list(self._with_derivations([each for each in self._matched_figures() if not each.equal]))

    @cached_property
    def wrong_names(self) -> list[tuple[int, int, int | None]]:
        """The words of each name that the data lacks, and the fact whose value it nearly is."""
        names: list[tuple[int, int, int | None]] = []
        for first, stop, kind, fact in sorted(self.reading.faults, key=lambda fault: fault[:2]):
            if (first, stop) in self.reading.addresses:
                continue
            if kind == "name" and names and first <= names[-1][1] and self.words.breaks[first] <= SPACE:
                names[-1] = names[-1][0], max(stop, names[-1][1]), fact if names[-1][2] is None else names[-1][2]
            elif kind == "name":
                names.append((first, stop, fact))
        return names

    def is_small_word(self, figure: Figure) -> bool:
        """Whether a figure is a small number in words, which is as often a part of some phrase as a value."""
        is_small = isinstance(figure.value, Quantity) and (figure.value.amount or 0) <= 12
        return is_small and not any(item.digits for item in self.words.items[figure.first : figure.stop])

    def drops_sign(self, figure: Figure) -> bool:
        """Whether a figure has no sign, and agrees only with negative values."""
        values = [self.facts[at].value.lstrip() for at in figure.equal]
        is_positive = isinstance(figure.value, Quantity) and (figure.value.amount or 0) > 0
        return is_positive and bool(values) and all(value.startswith(("-", "−")) for value in values)

    def sentence_of(self, word: int) -> Span:
        return self.sentences[bisect_right(self.sentences, (word, len(self.words))) - 1]

    @cached_property
    def _calculator(self) -> Calculator:
        return Calculator(self.facts, self.amounts)

    def _with_derivations(self, figures: list[Figure]) -> Iterator[Figure]:
        for sentence, own in groupby(
            sorted(figures, key=lambda each: each[:2]), lambda each: self.sentence_of(each.first)
        ):
            nearness = self.nearness(*sentence)
            for figure in own:
                found = self._calculator.derive(figure.value, nearness) if figure.value and not figure.certain else []
                if figure.equal:
                    found = [
                        each for each in found[:1] if each.rarity <= 0 and set(each.facts).isdisjoint(figure.equal)
                    ]
                yield figure._replace(derived=tuple(found[:_MOST_DERIVATIONS]))

    def nearness(self, first: int, stop: int) -> list[float]:
        """How far words `[first, stop)` speak of each fact: by its value, and by the rarer of its words."""
        scores = [0.0] * len(self.facts)
        for key in sorted({item.key for item in self.words.items[first:stop] if not item.function}):
            for at in (holders := self.holders.get(key, ())):
                scores[at] += len(holders) ** -0.5
        for each in self._matches[bisect_left(self._matches, (first,)) : bisect_left(self._matches, (stop,))]:
            for at in (tails := members(each.tails)):
                scores[at] += len(tails) ** -0.5
        return scores

    @cached_property
    def _matches(self) -> list[Match]:
        return sorted(self.reading.matches())

    def _matched_figures(self) -> Iterator[Figure]:
        reading = self.reading
        values = {at: value for value in reading.values for at in range(value.first, value.stop)}

        periods = {value.per_stop: value for value in reading.values if isinstance(value, Quantity)}
        addresses = set(reading.addresses)

        def value_at(first: int, stop: int) -> Value | None:
            value, is_time = values.get(stop - 1), ":" in "".join(self.words.gaps[first + 1 : stop])
            return value if value and first <= value.first and not is_time else None

        for first, stop, tails in reading.figures:
            if tails:
                yield Figure(first, stop, value_at(first, stop), tuple(members(tails)))
        for first, stop, kind, fact in reading.faults:
            if (first, stop) in addresses:
                yield Figure(first, stop, None, fault=kind, near=fact, certain=True)
            elif kind != "name":
                value = value_at(first, stop) or periods.get(stop)
                certain = fact is not None and isinstance(value, Quantity)
                yield Figure(first, stop, value, fault=kind, near=fact, certain=certain)


@lru_cache(maxsize=1 << 15)
def content_keys(text: str) -> frozenset[str]:
    """The keys of the words of a name, a field's name or a passage, without its function words."""
    return frozenset(item.key for each in {text, spaced(text)} for item in Words(each).items if not item.function)


def _is_small(value: Value | None) -> bool:
    return isinstance(value, Quantity) and value.step == 1 and (value.amount or 0) <= _SMALL


def _matched(fact: Fact) -> str:
    """What the text's values are matched with. Of prose that is only its figures, since it is no name."""
    if fact.prose:
        return _figures_in(fact.value)
    return f"{fact.moment}; {fact.value}" if fact.moment else fact.value


@lru_cache(maxsize=1 << 10)
def _figures_in(passage: str) -> str:
    words = Words(passage)
    addresses = [address[:2] for address in find_addresses(passage) if address.sure or address.kind != PHONE]
    spans = []
    for value in with_eras(words, find_values(words)):
        first, stop = value[:2]
        if isinstance(value, Quantity):  # With its hedge and its period.
            first, stop = first - hedge_before(words, first).words, max(stop, value.per_stop)
        spans.append((max(0, words.starts[first] - 1), words.ends[stop - 1] + 1))
    spans = [span for span in spans if not any(overlap(span, address) for address in addresses)] + addresses
    spans += [time[:2] for time in find_times(passage)]
    return "; ".join(passage[start:end].strip(" .,;(") for start, end in sorted(spans))
