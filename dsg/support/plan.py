"""Which facts of a large graph are worth saying about its root, and which of them share a sentence."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from dsg.data.example import Example
from dsg.support.facts.labels import name_of


class Route(NamedTuple):
    """The shortest way from the root to the far end of a triple."""

    triples: tuple[int, ...]
    name: str
    """Its relations, with `^` before one that is followed backwards."""
    end: str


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
                found[index] = Route((*route.triples, index), f"{route.name}/{step}".removeprefix("/"), end)
                queue += [found[index]] * (end not in reached)
                reached.add(end)
    return dict(sorted(found.items()))


def features(example: Example, found: dict[int, Route]) -> Iterator[list[str]]:
    """What may tell, of each route, whether a text states its last triple."""
    counts, seen = Counter(route.name for route in found.values()), Counter[str]()
    for triples, name, end in found.values():
        seen[name] += 1
        label = example.label(end)
        yield [
            f"steps {len(triples)}, topic {end in example.topics}",
            f"one of {counts[name].bit_length()}",
            f"place {seen[name].bit_length()}",
            f"words {min(len(label.split()), 5)}",
            name,
            f"{name} = {label}",
            *(f"{name} ~ {key}" for key in dict.fromkeys(name_of(label).keys)),
        ]


@dataclass(frozen=True)
class Plan:
    """What a corpus of descriptions shows of these choices."""

    weights: dict[str, float]
    """A logistic regression over `features`."""
    limit: float
    """The score from which a fact is said. So a richer graph gives a longer text."""
    most: dict[str, int]
    """How many values of a route the texts list, where that is more than one."""
    opening: tuple[str, ...]
    """The routes that belong in the first sentence."""
    known: tuple[str, ...] = ()
    """If there are any, other relations are said only of a graph that has none of these."""

    def ranked(self, example: Example) -> list[tuple[float, Route]]:
        """The facts that could be said, best first, without those that repeat a better one or make a list too long."""
        found = routes(example)
        scores = [sum(self.weights.get(name, 0.0) for name in names) for names in features(example, found)]
        ranked, ends = list[tuple[float, Route]](), {root_of(example)}
        lists: dict[str, list[set[str]]] = defaultdict(list)
        for score, route in sorted(zip(scores, found.values(), strict=True), key=lambda each: -each[0]):
            words, listed = set(example.label(route.end).lower().split()), lists[route.name]
            repeats = route.end in ends or any(words <= other or other <= words for other in listed)
            if not repeats and len(listed) < self.most.get(route.name, 1):
                ranked.append((score, route))
                ends.add(route.end)
                listed.append(words)
        return ranked

    def chosen(self, example: Example, required: Sequence[int] = ()) -> set[int]:
        """The triples to say, with those that link them to the root. The best is said whatever its score."""
        ranked, found = self.ranked(example), routes(example) if required else {}
        known = [each for each in ranked if all(example.triples[at].relation in self.known for at in each[1].triples)]
        ranked = known or ranked
        said = [route for score, route in ranked if score >= self.limit] or [route for _, route in ranked[:1]]
        said += [found[index] for index in required if index in found]
        return {*required, *(index for route in said for index in route.triples)}

    def sentences(self, example: Example) -> list[list[int]]:
        """The triples in groups: the opening, then one for each other relation of the root, then the unlinked."""
        found, groups = routes(example), defaultdict[str, list[int]](list)
        for index in range(len(example.triples)):
            name = found[found[index].triples[0]].name if index in found else f"/{example.triples[index].head}"
            groups["" if name in self.opening else name].append(index)
        return [groups[name] for name in sorted(groups, key=lambda name: (bool(name), -self.weights.get(name, -99)))]
