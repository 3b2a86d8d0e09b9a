"""Words a head's facts as verb phrases, and parts those into sentences."""

import re
from collections.abc import Iterator, Sequence
from itertools import groupby, pairwise
from typing import TypeVar

from dsg.realise import english
from dsg.realise.english import DEMONYMS, WORDS, is_participle
from dsg.realise.facts import Entity
from dsg.realise.frames import Frame
from dsg.realise.mentions import Mentions
from dsg.realise.referents import Referent
from dsg.realise.values import has_lasted, is_over

_Item = TypeVar("_Item")
# The verbs whose complements make a list, and its conjunction. Those of any other verb follow each other.
_CONJUNCTIONS = dict.fromkeys(("is", "has", "records", "works", "has received", "has worked"), "and") | {
    "is not": "or",
    "does not have": "or",
}
_LONGEST_LIST = 5


def verb_phrases(entity: Entity, referent: Referent, mentions: Mentions) -> list[str]:
    """The verb phrases for a head's facts. Those that begin alike are one."""
    shared: dict[tuple[str, bool], list[str]] = {}
    dated = _dated(entity, referent, mentions)
    for frame in sorted(entity.facts, key=_order):
        if frame not in entity.facts:
            continue
        verb, bar, rest = frame.pattern.partition("|")
        if verb == "is located":
            verb = "took place" if entity.marked("happened") else _is_where(entity.name, referent)
        if not bar:
            verb, _, rest = verb.partition(" ")
        if "place" in frame.marks:
            places = mentions.places([entity.facts.pop(place) for place in entity.marked("place")])
            rest = rest.replace("{}", places)
        elif "nation" in frame.marks and all(DEMONYMS.get(value) == value for value in entity.facts[frame].values()):
            verb, rest = "is", english.listed(list(entity.facts[frame].values()))
        elif verb == "has received":  # One list, whatever their articles.
            prizes = [mentions.fill(rest, {key: value}) for key, value in entity.facts[frame].items()]
            shared.setdefault((verb, False), []).extend(prizes)
            continue
        else:
            rest = mentions.fill(rest, entity.facts[frame])
        shared.setdefault(
            (verb, verb != "has" and "answer" in frame.marks) if bar else (f"{verb} {rest}".strip(), False), []
        ).extend([rest] * len(bar))
    if 0 < len(shared.get(("is", True), ())) < 4 and 0 < len(shared.get(("is not", True), ())) < 4:
        both = f"{english.listed(shared['is', True])} but not {english.listed(shared.pop(('is not', True)), 'or')}"
        shared["is", True] = [both]
    phrases = []
    for (verb, _), parts in shared.items():
        if verb == "does not have" and len(parts) > 1:
            verb, parts = "has", [f"no {re.sub('^an? ', '', part)}" for part in parts]
        lead = referent.verb(verb)
        if verb in _CONJUNCTIONS:
            phrases += [f"{lead} {english.listed(run, _CONJUNCTIONS[verb])}" for run in evenly(parts, _LONGEST_LIST)]
        else:
            phrases.append(" ".join([lead, *parts]))
    # `died in Tolby and was buried there`
    for at, (before, phrase) in enumerate(pairwise(phrases), 1):
        if phrase.startswith("was buried in ") and before.endswith(phrase.removeprefix("was buried")):
            phrases[at] = "was buried there"
    return phrases + dated


def _dated(entity: Entity, referent: Referent, mentions: Mentions) -> list[str]:
    """The verb phrases for facts that have ended or are dated: `had a population of 90 in 1900 and 120 in 2021`."""
    shared: dict[str, dict[str, list[str]]] = {}
    for frame in sorted((frame for frame in entity.facts if frame.time), key=by_time):
        pattern = frame.pattern.replace("is located|", "is ").replace("|", " ")
        phrase = mentions.fill(pattern, entity.facts.pop(frame))
        said, time = _tensed(referent, phrase, frame.time)
        value = phrase.removeprefix(pattern.partition("{")[0].removesuffix("the ")) if "{" in pattern else ""
        lead = said.removesuffix(value) if time and said.endswith(f" {value}") else ""
        shared.setdefault(lead or said, {}).setdefault(value if lead else "", []).append(time)
    return [
        (lead + english.listed([f"{value} {english.listed(times)}" for value, times in values.items()])).strip()
        for lead, values in shared.items()
    ]


def by_time(frame: Frame) -> tuple[int, int]:
    """A key that sorts one wording's facts by their first year."""
    year = re.search(r"(\d{1,6})( BC)?", frame.time)
    return frame.rank, int(year[1]) * (-1 if year[2] else 1) if year else 0


def at_its_time(referent: Referent, phrase: str, time: str) -> str:
    """A verb phrase in the tense of its time, and with it."""
    return " ".join(_tensed(referent, phrase, time)).strip()


def _tensed(referent: Referent, phrase: str, time: str) -> tuple[str, str]:
    """A verb phrase in the tense of its time, and the words for the time that follow it."""
    if has_lasted(time):
        start = time.partition(" ")[2]
        if referent.ended:
            return referent.verb(phrase), f"from {start}"
        return referent.verb(english.perfect(phrase)), f"since {start}"
    phrase = referent.verb(english.past(phrase) if is_over(time) else phrase)
    if time != "formerly":
        return phrase, time
    verb, _, rest = phrase.partition(" ")
    return f"{verb} formerly {rest}" if verb in ("was", "were") else f"formerly {phrase}", ""


def _is_where(name: str, referent: Referent) -> str:
    noun = english.head_noun(name)
    if referent.person or noun in WORDS["body"]:
        return "is based"
    if noun in ("attack", "battle", "massacre", "siege", "war"):
        return "took place"
    return "is held" if noun in WORDS["event"] else "is located"


def _order(frame: Frame) -> tuple[bool, bool, float]:
    """Features come before amounts, since `a deposit of £5 and parking` can be misread."""
    feature = "answer" in frame.marks and frame.pattern.startswith("has|")
    return (
        "last" in frame.marks,
        "late" in frame.marks or ("answer" in frame.marks and not feature),
        frame.rank - 1.5 * feature,
    )


def sharing_was(phrases: list[str]) -> list[str]:
    """Neighbouring passives as one: `was written by Bo Li and published in 1950`."""
    joined = []
    for passive, run in groupby(phrases, _is_passive):
        if passive:
            runs = evenly(_sharing_verbs([phrase.removeprefix("was ") for phrase in run]), 3)
            joined += [f"was {english.listed(participles)}" for participles in runs]
        else:
            joined += run
    return joined


def _sharing_verbs(phrases: list[str]) -> list[str]:
    """`restored by Bo Li` and `restored in 1998` as `restored by Bo Li in 1998`."""
    joined: list[str] = []
    for phrase in phrases:
        verb, _, rest = phrase.partition(" ")
        preposition = rest.partition(" ")[0]
        follows = joined and joined[-1].startswith(f"{verb} ") and f" {preposition} " not in joined[-1]
        # A dated fact is another event.
        if follows and preposition in WORDS["preposition"] and not re.search(r"\d", joined[-1]):
            joined[-1] += f" {rest}"
        else:
            joined.append(phrase)
    return joined


def _is_passive(phrase: str) -> bool:
    return (
        phrase.startswith("was ")
        and is_participle(phrase.split()[1])
        and phrase.split()[1] not in ("married", "related", "known")
    )


def packed(phrases: list[str], longest: int, most: int) -> list[list[str]]:
    """Verb phrases in the fewest runs that each fit a sentence, alike in length."""
    tries = (_filled(phrases, words, most) for words in range(longest // 3, longest + 1, 2))
    fewest = _filled(phrases, longest, most)
    return next((groups for groups in tries if len(groups) == len(fewest)), fewest)


def _filled(phrases: list[str], longest: int, most: int) -> list[list[str]]:
    groups: list[list[str]] = []
    size = 0
    for phrase in phrases:
        words = phrase.count(" ") + 1
        full = not groups or len(groups[-1]) == most or size + words > longest
        listed_again = (
            bool(groups) and phrase.startswith("has ") and groups[-1][-1].startswith("has ") and " and " in phrase
        )
        if full or listed_again or (" and " in phrase and any(" and " in said for said in groups[-1]) and size > 8):
            groups.append([])
            size = 0
        groups[-1].append(phrase)
        size += words
    return groups


def evenly(items: Sequence[_Item], most: int) -> Iterator[Sequence[_Item]]:
    """The fewest runs of at most `most` items, alike in length."""
    runs = -(-len(items) // most)
    return (items[len(items) * run // runs : len(items) * (run + 1) // runs] for run in range(runs))
