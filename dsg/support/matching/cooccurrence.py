"""Learns from a corpus which words a relation or a value licenses.

Co-occurrence alone would license a noisy corpus's favourite inventions. A wording differs from an invention in that it
stands in for something: it appears beside a value whose relation is otherwise unworded, or in place of a value that is
otherwise unsaid, and seldom anywhere else. Names, numbers and words that make a claim alone are never learned.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

from dsg.support.facts.index import members
from dsg.support.reading import NOVEL, RELATION, VALUE, Mention, Reading
from dsg.text.words import COMMA, key_of

# A wording is seen with so many different subjects, fills this share of its gaps, and has this share of its uses there.
MIN_SUBJECTS, MIN_FILL, MIN_SPECIFICITY = 3, 0.05, 0.5
MOST_TEXTS = 20_000
_REACH = 3


@dataclass
class Wordings:
    """Words by relation, by relation and value, and those that `frame` any sentence."""

    relations: dict[str, list[str]] = field(default_factory=dict)
    values: dict[str, dict[str, list[str]]] = field(default_factory=dict)

    frame: list[str] = field(default_factory=list)

    def of(self, relation: str, value: str) -> tuple[list[str], list[str]]:
        """The wordings of a triple's relation, and those of its value."""
        return self.relations.get(relation, []), self.values.get(relation, {}).get(value, [])

    def add(self, other: "Wordings") -> None:
        """Take in another corpus's wordings."""
        groups = [(self.values.setdefault(relation, {}), theirs) for relation, theirs in other.values.items()]
        for ours, theirs in [(self.relations, other.relations), *groups]:
            ours.update({name: sorted({*ours.get(name, ()), *words}) for name, words in theirs.items()})

    def apply(self, reading: Reading) -> None:
        """Back the unbacked words that are wordings of the reading's triples."""
        if NOVEL not in reading.roles or not (self.relations or self.values or self.frame):
            return
        data = reading.data
        licensed: dict[str, int | None] = dict.fromkeys(map(key_of, self.frame))
        for triple, relation in enumerate(data.relations):
            of_relation, of_value = self.of(relation, data.labels[data.tails[triple]])
            licensed.update(dict.fromkeys(map(key_of, of_relation)))
            if triple not in reading.stated:
                licensed.update(dict.fromkeys(map(key_of, of_value), triple))
        for index, item in enumerate(reading.words.items if licensed else ()):
            if reading.roles[index] == NOVEL and item.key in licensed:
                said = licensed[item.key]
                reading.back(index, index + 1, RELATION if said is None else VALUE)
                if said is not None:
                    reading.stated.add(said)
                    reading.answered.append(Mention(index, index + 1, data.tails[said], 1, 1 << said, True))


def sampled_places(texts: int) -> range:
    """Which of so many texts to learn from: all, or an even sample of a large corpus."""
    return range(0, texts, max(1, -(-texts // MOST_TEXTS)))


def learn_wordings(readings: Iterable[Reading]) -> Wordings:
    """Learn from readings whose single words have been checked."""
    uses: Counter[str] = Counter()
    gaps: Counter[tuple[str, ...]] = Counter()
    fills: Counter[tuple[tuple[str, ...], str]] = Counter()
    subjects: dict[tuple[tuple[str, ...], str], set[str]] = defaultdict(set)
    spelling: dict[str, str] = {}
    for reading in readings:
        items = reading.words.items
        novel = {i: items[i].key for i, role in enumerate(reading.roles) if role == NOVEL}
        uses.update(set(novel.values()))
        for index, key in novel.items():
            spelling.setdefault(key, items[index].text.lower())
        for gap, subject, keys in _gaps(reading, novel):
            gaps[gap] += 1
            for key in keys:
                fills[gap, key] += 1
                if len(subjects[gap, key]) < MIN_SUBJECTS:
                    subjects[gap, key].add(subject)

    learned = Wordings()
    for (gap, key), count in sorted(fills.items()):
        if len(subjects[gap, key]) >= MIN_SUBJECTS and count >= max(MIN_FILL * gaps[gap], MIN_SPECIFICITY * uses[key]):
            group = learned.relations if len(gap) == 1 else learned.values.setdefault(gap[0], {})
            group.setdefault(gap[-1], []).append(spelling[key])
    return learned


def _gaps(reading: Reading, novel: dict[int, str]) -> Iterator[tuple[tuple[str, ...], str, set[str]]]:
    """Each unworded relation and unsaid value, with its subject and the keys that could stand for it."""
    data, present = reading.data, reading.keys
    for mention in reading.main_mentions():
        for triple in members(mention.tails, 4):
            if data.fields[triple].pointers.isdisjoint(present) and not data.fields[triple].typing:
                yield (
                    (data.relations[triple],),
                    data.labels[data.heads[triple]],
                    _beside(reading, mention, novel),
                )
    omitted = [triple for triple in range(len(data.tails)) if triple not in reading.stated]
    # Where much is left out or much is added, nothing shows which word stands for which value.
    if len(omitted) <= 3 and len(novel) <= 4 and not reading.faults:
        for triple in omitted:
            if triple not in data.answers:
                gap = data.relations[triple], data.labels[data.tails[triple]]
                yield gap, data.labels[data.heads[triple]], set(novel.values())


def _beside(reading: Reading, mention: Mention, novel: dict[int, str]) -> set[str]:
    """The unbacked word that leads up to a value, or the one that follows a number."""
    words, found = reading.words, set()
    for index in range(mention.first - 1, max(-1, mention.first - 1 - _REACH), -1):
        if words.breaks[index + 1] >= COMMA or reading.roles[index] == VALUE:
            break
        # Straight before a noun stands an adjective, which adds a claim: `former footballer`.
        describes = index == mention.first - 1 and words.folded(index - 1) in ("a", "an")  # `an affordable $49`
        if (
            index in novel
            and not describes
            and (
                index < mention.first - 1
                or words.items[mention.first].capital
                or words.items[mention.first].digits
                or words.items[index].ideograph
            )
        ):
            found.add(novel[index])
    if mention.stop in novel and reading.data.names[mention.node].figure and words.breaks[mention.stop] < COMMA:
        found.add(novel[mention.stop])
    return found
