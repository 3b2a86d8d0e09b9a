"""Words the values of a fact, with what little else the data says of each."""

import re

from dsg.realise import english
from dsg.realise.english import DEMONYMS, SMALL_NUMBERS, WORDS
from dsg.realise.facts import Entity
from dsg.realise.frames import SLOT
from dsg.realise.values import kinds_of

_DEEPEST = 4
_LONG_NUMBER = re.compile(r"[1-9][0-9]{3,14}")


class Mentions:
    """`waiting` holds the heads that are not described yet. A fact that a mention says is taken from its head."""

    def __init__(self, waiting: dict[str, Entity]) -> None:
        self._waiting = waiting

    def fill(self, pattern: str, values: dict[str, str]) -> str:
        """A pattern with its values."""
        if not (slot := SLOT.search(pattern)):
            return pattern
        before, after = pattern[: slot.start()], pattern[slot.end() :]
        if slot[1] == "when":
            said = list(map(_when, values.values()))
        elif slot[1] == "a":
            said = list(map(english.kind, values.values()))
        elif slot[1] == "an":
            said = list(map(english.with_article, values.values()))
        elif slot[1] == "count":
            said = [_count(value, bool(after) and len(values) == 1) for value in values.values()]
        elif slot[1] == "team":
            said = [f"the {name}" if _is_plural_name(name) else english.definite(name) for name in values.values()]
        elif slot[1] == "post":
            said = list(map(_post, values.values()))
            said[1:] = [f"as {each}" for each in said[1:]]
        elif slot[1] == "one":
            said = [value.removesuffix("s") for value in values.values()]
        elif slot[1] == "many":
            said = [english.plural(value) if value[0].islower() else value for value in values.values()]
        elif slot[1]:
            said = list(values.values())
        elif f" {before}".endswith(" in ") and len(values) == 1:
            said = [self.places([values])]
        else:
            said = [self._described(key, value, before) for key, value in values.items()]
        # A value may bring the pattern's own words: `The Dusk series`.
        if f" {before}".endswith(" the ") and not after:  # Each name has its own.
            before = before.removesuffix("the ")
            said = [each if each.lower().startswith("the ") else f"the {each}" for each in said]
        elif said[0].lower().startswith("the "):
            before = before.removesuffix("the ")
        if said[-1].lower().endswith(after):
            after = ""
        if said == ["1"]:
            after = after.replace(" years ", " year ")
        return before + english.series(list(dict.fromkeys(said))) + after

    def places(self, levels: list[dict[str, str]]) -> str:
        """Places from the smallest to the largest: `Leith, Edinburgh, Scotland`."""
        keys = {value: key for level in levels for key, value in level.items()}
        chains = [[self._chain(key, value, _DEEPEST) for key, value in level.items()] for level in levels]
        outer = {name for level in chains for chain in level for name in chain[1:]}
        outer |= {part for level in chains for chain in level for name in chain for part in name.split(", ")[1:]}
        kept = [[chain for chain in level if chain[0] not in outer or len(chain) > 1] for level in chains]
        kept = [level for level in kept if level] or chains
        kept = [part for level in kept for part in _nested(level)]
        if all(len(level) == 1 for level in kept):
            names = [name for level in kept for name in level[0]]
            first, *others = reversed(dict.fromkeys(reversed(names)))
            return ", ".join([self._described(keys.get(first, first), first), *others])
        return ", in ".join(
            english.series([", ".join([english.definite(chain[0]), *chain[1:]]) for chain in level]) for level in kept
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
        if not entity.facts:
            self._waiting.pop(key, None)
        return [value, *(name for name in reversed(dict.fromkeys(reversed(names))) if name not in inner)]

    def _described(self, key: str, value: str, verb: str = "") -> str:
        """A name after its kind, if that is all there is to say of it: `the novel Dusk`."""
        entity = self._waiting.get(key)
        if entity and not value[0].islower() and all(frame.marks & {"class", "nation"} for frame in entity.facts):
            kinds, nations = entity.values("class"), entity.values("nation")
            adjectives = [DEMONYMS[nation] for nation in nations if nation in DEMONYMS]
            noun = english.head_noun(kinds[0]) if len(kinds) == 1 else ""
            apt = noun and kinds[0].endswith(noun) and noun != "human" and noun not in value.lower()
            apt = apt and not (entity.agent and noun in WORDS["work"]) and not english.is_plural(kinds[0])
            if apt and len(adjectives) == len(nations) < 2 and english.definite(value) == value:
                del self._waiting[key]
                if not adjectives and len(noun) > 5 and f" {noun[:-2]}" in f" {verb}":  # A director has directed.
                    return value
                return " ".join(["the", *adjectives, kinds[0], *(["of"] * (noun in WORDS["settlement"])), value])
        return english.determined(value)


def _nested(level: list[list[str]]) -> list[list[list[str]]]:
    """One relation's places, parted into levels: a country holds the others, and a state holds a county."""
    large = [chain for chain in level if len(chain) == 1 and chain[0] in english.LANDS]
    small = [chain for chain in level if len(chain) > 1 or chain[0] not in english.LANDS]
    if len(large) == 1 and small:
        is_country = large[0][0] in DEMONYMS
        if is_country or all(english.head_noun(chain[0]) in WORDS["district"] for chain in small):
            return [small, large]
    return [level]


def _count(number: str, before_noun: bool) -> str:
    if before_noun and number in SMALL_NUMBERS:
        return SMALL_NUMBERS[number]
    return f"{int(number):,}" if _LONG_NUMBER.fullmatch(number) else number


def _when(date: str) -> str:
    kinds = kinds_of(date)
    return f"{'on' if 'day' in kinds else 'in the' if 'century' in kinds else 'in'} {date}"


def _is_plural_name(name: str) -> bool:
    """`Tolby Bears`, but not `FC Nantes` or `Olympiacos`."""
    words = name.split()
    worded = len(words) > 1 and name.istitle() and words[0] != "The"
    return worded and (english.is_plural(name) or name.endswith(" Sox"))


def _post(name: str) -> str:
    """An office, with an article if many hold it: `a bishop`, but `Mayor of Tolby`."""
    if english.head_noun(name) == "member":
        return english.indefinite(name[0].lower() + name[1:] if name.startswith("Member of the ") else name)
    shared = english.head_noun(name) in name.split() and " of " not in name
    return english.indefinite(name) if name.islower() or shared else name
