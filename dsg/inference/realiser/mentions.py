"""Words the values of a fact, with what little else the data says of each."""

from dsg.inference.realiser import english
from dsg.inference.realiser.english import DEMONYMS, WORDS
from dsg.inference.realiser.entities import Entity
from dsg.inference.realiser.frames import SLOT, Frame
from dsg.inference.realiser.values import kinds_of

_ADJECTIVES = frozenset(DEMONYMS.values())
_DEEPEST = 4


class Mentions:
    """`waiting` holds the heads that are not described yet. A fact that a mention says is taken from its head."""

    def __init__(self, waiting: dict[str, Entity]) -> None:
        self._waiting = waiting

    def fill(self, pattern: str, frame: Frame, values: dict[str, str]) -> str:
        """A pattern with its values."""
        if not (slot := SLOT.search(pattern)):
            return pattern
        before, after = pattern[: slot.start()], pattern[slot.end() :]
        if slot[1] == "when":
            said = [f"{'on' if 'day' in kinds_of(value) else 'in'} {value}" for value in values.values()]
        elif slot[1] == "a":
            said = list(map(english.indefinite, values.values()))
        elif slot[1] == "post":
            shared = [value.islower() or english.head_noun(value) == "member" for value in values.values()]
            said = [
                english.indefinite(post) if one else post for post, one in zip(values.values(), shared, strict=True)
            ]
        elif slot[1] == "many":
            said = [english.plural(value) if value.islower() else value for value in values.values()]
        elif "food" in frame.marks:
            said = [f"{value} food" if value in _ADJECTIVES else value for value in values.values()]
        elif slot[1]:
            said = list(values.values())
        elif before.endswith((" in ", "|in ")) and len(values) == 1:
            said = [self.places([values])]
        else:
            said = [self._described(key, value, before.endswith("by ")) for key, value in values.items()]
        return before + english.listed(list(dict.fromkeys(said))) + after

    def places(self, levels: list[dict[str, str]]) -> str:
        """Places from the smallest to the largest: `Leith, Edinburgh, Scotland`."""
        chains = [[self._chain(key, value, _DEEPEST) for key, value in level.items()] for level in levels]
        outer = {name for level in chains for chain in level for name in chain[1:]}
        outer |= {part for level in chains for chain in level for name in chain for part in name.split(", ")[1:]}
        kept = [[chain for chain in level if chain[0] not in outer or len(chain) > 1] for level in chains]
        kept = [level for level in kept if level] or chains
        if all(len(level) == 1 for level in kept):
            names = [name for level in kept for name in level[0]]
            first, *others = reversed(dict.fromkeys(reversed(names)))
            return ", ".join([english.definite(first), *others])
        return ", in ".join(
            english.listed([", ".join([english.definite(chain[0]), *chain[1:]]) for chain in level]) for level in kept
        )

    def _chain(self, key: str, value: str, depth: int) -> list[str]:
        """A place and those that it lies in."""
        entity = self._waiting.get(key)
        frames = entity.marked("place") if entity and depth else []
        if not entity or not frames or any(len(entity.facts[frame]) > 1 for frame in frames):
            return [value]
        levels = [entity.facts.pop(frame) for frame in frames]
        names = [name for level in levels for outer in level.items() for name in self._chain(*outer, depth - 1)]
        inner = set(value.split(", "))
        self._drop_if_said(key)
        return [value, *(name for name in reversed(dict.fromkeys(reversed(names))) if name not in inner)]

    def _described(self, key: str, value: str, agent: bool) -> str:
        """A name after its kind, if that is all there is to say of it: `the novel Dusk`."""
        entity = self._waiting.get(key)
        if entity and not value.islower() and all(frame.marks & {"class", "nation"} for frame in entity.facts):
            kinds, nations = entity.values("class"), entity.values("nation")
            adjectives = [DEMONYMS[nation] for nation in nations if nation in DEMONYMS]
            noun = english.head_noun(kinds[0]) if len(kinds) == 1 else ""
            apt = noun and kinds[0].endswith(noun) and noun != "human" and noun not in value.lower()
            if (
                apt
                and not (agent and noun in WORDS["work"])
                and len(adjectives) == len(nations) < 2
                and not english.is_plural(kinds[0])
            ):
                del self._waiting[key]
                return " ".join(["the", *adjectives, kinds[0], *(["of"] * (noun in WORDS["settlement"])), value])
        return english.definite(value)

    def _drop_if_said(self, key: str) -> None:
        if key in self._waiting and not self._waiting[key].facts:
            del self._waiting[key]
