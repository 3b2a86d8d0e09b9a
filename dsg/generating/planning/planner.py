"""The content planner: which facts of a large graph to say about its root, and which of them share a sentence."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from dsg.data.example import Example
from dsg.support.facts.labels import field_of, name_of
from dsg.text.words import key_of, keys_of, spaced

_KINDS = keys_of(["instance", "type", "kind", "class", "subclass", "category", "occupation", "profession"])
_AREAS = keys_of(["continent", "country", "state", "province", "region", "county", "district", "city", "town"])
_BESIDE = keys_of(["next", "near", "adjacent"])
_LANDFORMS = keys_of(["archipelago", "atoll", "continent", "desert", "island", "lake", "mountain", "river", "sea"])
_STEM = 5


class Route(NamedTuple):
    """The shortest way from the root to the far end of a triple."""

    triples: tuple[int, ...]
    name: str
    """Its relations, with `^` before one that is followed backwards."""
    end: str
    first: str = ""
    """The relation by which it leaves the root."""

    @property
    def is_kind(self) -> bool:
        """Whether its value is what the root is."""
        return len(self.triples) == 1 and says_kind(self.name)

    @property
    def is_place(self) -> bool:
        """Whether its value is where the root is."""
        if len(self.triples) > 1 or self.name.startswith("^"):
            return False
        relation = field_of(self.name)
        located = "location" in relation.concepts and _BESIDE.isdisjoint(map(key_of, spaced(self.name).split()))
        return located or _AREAS.issuperset(relation.keys)


def root_of(example: Example) -> str:
    """The node that is described: the root, or else the head of the most triples."""
    ends = {key for head, _, tail in example.triples for key in (head, tail)}
    heads = Counter(triple.head for triple in example.triples)
    return example.root if example.root and example.root in ends else max(heads, key=heads.__getitem__, default="")


def routes(example: Example) -> dict[int, Route]:
    """The route of each triple that has a link to the root."""
    edges: dict[str, list[tuple[int, str, str]]] = defaultdict(list)
    for index, (head, relation, tail) in enumerate(example.triples):
        edges[head].append((index, relation, tail))
        edges[tail].append((index, f"^{relation}", head))
    queue = [Route((), "", root_of(example))]
    found, reached = dict[int, Route](), {queue[0].end}
    for route in queue:
        for index, step, end in edges[route.end]:
            if index not in found:
                name = f"{route.name}/{step}".removeprefix("/")
                found[index] = Route((*route.triples, index), name, end, route.first or step)
                queue += [found[index]] * (end not in reached)
                reached.add(end)
    return dict(sorted(found.items()))


def features(example: Example, found: dict[int, Route]) -> Iterator[list[str]]:
    """What may tell, of each route, whether a text states its last triple."""
    counts, seen = Counter(route.name for route in found.values()), Counter[str]()
    for route in found.values():
        triples, name, end, _ = route
        seen[name] += 1
        label = example.label(end)
        yield [
            f"steps {len(triples)}, topic {end in example.topics}",
            f"one of {counts[name].bit_length()}",
            f"place {seen[name].bit_length()}",
            f"words {min(len(label.split()), 5)}",
            name,
            value_on(example, route),
            *(f"{name} ~ {key}" for key in dict.fromkeys(name_of(label).keys)),
        ]


@dataclass(frozen=True)
class ContentPlanner:
    """Selects and groups a graph's facts. Its fields are learned from a corpus, and stored in the model folder."""

    weights: dict[str, float]
    """A logistic regression over `features`."""
    limit: float
    """The score from which a fact is said. So a richer graph gives a longer text."""
    most: dict[str, int]
    """How many values of a route the texts list, where that is more than one."""
    openings: tuple[tuple[str, ...], ...] = ()
    """The routes that the texts' first sentences state together."""
    later: dict[str, int] = field(default_factory=dict)
    """The routes that they give a sentence of their own, and how often."""
    known: tuple[str, ...] = ()
    """The routes that they state at all. If there are any, others are said only of a graph that has none of these."""
    shunned: tuple[str, ...] = ()
    """Kinds that many graphs have and the texts pass over, such as that a person is a human."""
    unaided: bool = False
    """Whether to leave out the facts that would need another kind of sentence than those of `openings` and `later`."""
    exclusive: tuple[str, ...] = ()
    """Routes whose wording, such as "its capital is", leaves no room for another value."""

    def ranked(self, example: Example) -> list[tuple[float, Route]]:
        """The facts that could be said, best first, without those that repeat a better one or make a list too long."""
        found = routes(example)
        scores = [sum(self.weights.get(name, 0.0) for name in names) for names in features(example, found)]
        facts = sorted(zip(scores, found.values(), strict=True), key=lambda each: -each[0])
        facts = [each for each in facts if value_on(example, each[1]) not in self.shunned] or facts
        misleading = self._misleading(example, list(found.values()))
        facts = [each for each in facts if each[1].name not in misleading] or facts
        facts = [each for each in facts if each[1].name in self.known] or facts
        ranked, said = list[tuple[float, Route]](), {example.label(root_of(example))}
        lists: dict[str, list[str]] = defaultdict(list)
        for score, route in sorted(facts, key=lambda each: not each[1].is_kind):
            label, listed = example.label(route.end), lists[route.name]
            repeats = label in said or any(_overlap(label, other) for other in listed)
            # Of two ways to say what the root is, one mostly classes the word: "a physician is a profession". Of two
            # ways to say where it is, one mostly holds the other.
            others = [other for _, other in ranked if other.name != route.name]
            kinds = " ".join(example.label(other.end) for other in others if other.is_kind)
            repeats |= bool(kinds) and (route.is_kind or _echoes(label, kinds))
            repeats |= route.is_place and any(other.is_place for other in others)
            if not repeats and len(listed) < self.most.get(route.name, 1):
                ranked.append((score, route))
                said.add(label)
                listed.append(label)
        return sorted(ranked, key=lambda each: -each[0])

    def _misleading(self, example: Example, found: list[Route]) -> set[str]:
        """Routes that cannot be said truly: one of several capitals or countries, or the founding of an island.

        The graph does not tell which value holds now, or that a date is that of the island's government.
        """
        counts = Counter(route.name for route in found)
        single = {route.name for route in found if route.is_place}.union(self.exclusive)
        misleading = {name for name in single if counts[name] > self.most.get(name, 1)}
        if any(
            route.is_kind and _LANDFORMS.intersection(name_of(example.label(route.end)).keys[-1:]) for route in found
        ):
            misleading.update(name for name in counts if "inception" in field_of(name).concepts)
        return misleading

    def chosen(self, example: Example, required: Sequence[int] = ()) -> set[int]:
        """The triples to say, with those that link them to the root. The best is said whatever its score."""
        ranked = self.ranked(example)
        said = [route for score, route in ranked if score >= self.limit] or [route for _, route in ranked[:1]]
        if not any(route.is_kind for route in said):  # A paragraph begins with what its subject is.
            said += [route for _, route in ranked if route.is_kind][:1]
        name = _words(example.label(root_of(example)))
        if all(route.is_kind and _within(_words(example.label(route.end)), name) for route in said):
            said += [route for _, route in ranked if not route.is_kind][:1]  # "The Tay River is a river" says nothing.
        if self.unaided:
            learned = {*self._opening({route.first for route in said}), *self.later}
            said = [route for route in said if route.first in learned] or said[:1]
        begun = {route.name for route in said if route.is_place or route.name in self.exclusive}
        said += [route for _, route in ranked if route.name in begun]
        said += [route for index, route in routes(example).items() if index in required] if required else []
        return {*required, *(index for route in said for index in route.triples)}

    def sentences(self, example: Example) -> list[list[int]]:
        """The triples in groups: the opening, then one for each other relation of the root, then the unlinked."""
        found, groups = routes(example), defaultdict[str, list[int]](list)
        opening = self._opening(first_steps(example))
        # "A capital" and "the capital of Peru" are one statement.
        opening |= {f"{example.label(route.end)} of" for route in found.values() if route.is_kind and opening}
        for index, triple in enumerate(example.triples):
            name = found[index].first if index in found else f"/{triple.head}"
            groups["" if name in opening else name].append(index)
        return [groups[name] for name in sorted(groups, key=lambda name: (bool(name), -self.weights.get(name, -99)))]

    def opens(self, part: Example) -> bool:
        """Whether a group from `sentences` is an opening like the texts'."""
        return bool(steps := first_steps(part)) and steps == self._opening(steps)

    def follows(self, part: Example) -> bool:
        """Whether a group from `sentences` is one to which the texts give a later sentence of its own."""
        return bool(steps := first_steps(part)) and steps.issubset(self.later)

    def _opening(self, steps: set[str]) -> set[str]:
        """The most of these routes that first sentences state together, with one that says what the root is."""
        shares = (steps.intersection(opening) for opening in self.openings)
        return max((each for each in shares if sum(map(says_kind, each)) == 1), key=len, default=set())


def _words(label: str) -> set[str]:
    return set(re.findall(r"\w+", label.lower()))


def _within(words: set[str], others: set[str]) -> bool:
    """Whether each word is among the others, or ends a compound there, as "writer" does in "songwriter"."""
    return all(word in others or (len(word) > 4 and any(each.endswith(word) for each in others)) for word in words)


def _overlap(label: str, other: str) -> bool:
    """Whether one of two values says no more than the other: "actor" and "film actor", "author" and "writer"."""
    return any(
        _within(_words(one), _words(two)) or (bool(keys := name_of(one).keys) and name_of(two).index.keys() >= {*keys})
        for one, two in ((label, other), (other, label))
    )


def _echoes(label: str, kinds: str) -> bool:
    """Whether the root's kinds hold a value's words already, as "philosopher" does "philosophy".

    A value with a name in it is that name: "a state of the United States" is part of "the contiguous United States".
    """
    words, kind = _words(" ".join(filter(str.istitle, label.split())) or label), _words(kinds)
    stems = [each[:_STEM] for each in kind if len(each) > 3]
    return bool(words) and all(
        word in kind or (len(word) > 3 and any(word.startswith(stem) or stem.startswith(word) for stem in stems))
        for word in words
    )


def first_steps(example: Example) -> set[str]:
    """The relations by which the triples hang on the root."""
    return {route.first for route in routes(example).values()}


def value_on(example: Example, route: Route) -> str:
    """A route with its value, as `features` and `ContentPlanner.shunned` name it."""
    return f"{route.name} = {example.label(route.end)}"


def says_kind(name: str) -> bool:
    """Whether a relation's value is what its head is."""
    return not name.startswith("^") and not _KINDS.isdisjoint(name_of(spaced(name)).keys)
