"""The sentence that says what a head is: `Dusk is a 1950 French drama film directed by Ana Rey`."""

from dsg.inference.realiser import english
from dsg.inference.realiser.english import DEMONYMS, WORDS
from dsg.inference.realiser.entities import Entity, Referent
from dsg.inference.realiser.frames import GENDERS, Frame
from dsg.inference.realiser.mentions import Mentions
from dsg.inference.realiser.values import kinds_of

_MOST_PARTICIPLES = 3


def kind_of(entity: Entity, referent: Referent) -> str:
    """The noun phrase for a head, or nothing if the data gives it no class."""
    nouns = entity.take("class")
    genres = entity.values("genre")
    named = [genre for genre in genres if english.head_noun(genre) in WORDS["work"]]
    if named and not referent.person:
        nouns += named
    if not nouns:
        return ""
    nouns = _most_specific(nouns)
    before: list[str] = []
    if referent.work and len(dates := entity.values("dated")) == 1 and "year" in kinds_of(dates[0]):
        before += entity.take("dated")
    adjectives = {DEMONYMS.get(place, "") for place in entity.values("nation")}
    if (referent.person or referent.work) and len(adjectives) == 1 and all(adjectives):
        entity.take("nation")
        before += adjectives.difference(nouns[0].split())
    if len(languages := entity.values("language")) == 1 and " " not in languages[0]:
        before += [f"{language}-language" for language in entity.take("language")]
    if len(entity.facts) == len(entity.marked("gender")) or referent.pronoun not in ("he", "she"):
        before += [GENDERS[value.lower()][0] for value in entity.take("gender")]
    said = set(" ".join(nouns).split())
    styles = [] if named and referent.person else entity.take("genre")
    if english.head_noun(nouns[0]) in WORDS["sporting"] or said.issuperset(" ".join(entity.values("sport")).split()):
        styles += entity.take("sport")
    style = english.listed([style for style in styles if not said.issuperset(style.split())])
    # `association football` and `football club` share a word.
    noun = nouns[0].removeprefix(f"{style.rpartition(' ')[2]} ")
    first = " ".join(filter(None, [*before, style, noun]))
    return english.listed([english.indefinite(first), *nouns[1:]])


def _most_specific(nouns: list[str]) -> list[str]:
    """`film`, `comedy film` and `war film` as `comedy and war film`."""
    endings = {
        " ".join(words[at:]) for words in map(str.split, nouns) for at in range(max(1, len(words) - 3), len(words))
    }
    nouns = [noun for noun in dict.fromkeys(nouns) if noun not in endings]
    last = nouns[0].rpartition(" ")[2]
    if len(nouns) > 1 and last in WORDS["work"] and all(noun.endswith(f" {last}") for noun in nouns):
        return [f"{english.listed([noun.removesuffix(f' {last}') for noun in nouns])} {last}"]
    return nouns


def lifetime(entity: Entity) -> str:
    """The dates that follow a person's name, unless places go with them."""
    born, died = entity.values("birth"), entity.values("death")
    dates = {*entity.marked("birth"), *entity.marked("death")}
    placed = any(frame.pattern.startswith(("was born|", "died|")) for frame in entity.facts if frame not in dates)
    if placed or len(born) != 1 or len(died) > 1:
        return ""
    entity.take("birth")
    return f" ({born[0]} – {died[0]})" if entity.take("death") else f" (born {born[0]})"


def modifiers(entity: Entity, referent: Referent, kind: str, mentions: Mentions) -> str:
    """What follows the noun: `by Ana Rey`, `in Leith, Scotland`, `written and directed by Bo Li`."""
    phrases: list[str] = []
    participles: dict[tuple[str, ...], list[Frame]] = {}
    for frame in sorted((frame for frame in entity.facts if frame.attached), key=lambda frame: frame.rank):
        if frame not in entity.facts:
            continue
        if "place" in frame.marks:
            levels = [entity.facts.pop(place) for place in entity.marked("place")]
            # `a state of Peru` is in Peru.
            levels = [level for level in levels if not all(_ends_in(kind, value) for value in level.values())]
            if levels:
                phrases.append(f"{'based in' if referent.person else 'in'} {mentions.places(levels)}")
        elif (preposition := frame.attached.split()[0]) in WORDS["preposition"]:
            if not any(phrase.startswith(f"{preposition} ") for phrase in phrases):
                phrases.append(mentions.fill(frame.attached, frame, entity.facts.pop(frame)))
        else:
            shared = tuple(entity.facts[frame]) if frame.attached.endswith(" by {}") else (frame.attached,)
            if shared in participles or len(participles) < _MOST_PARTICIPLES:
                participles.setdefault(shared, []).append(frame)
    clauses: list[str] = []
    for frames in participles.values():
        verbs = [frame.attached.removesuffix(" by {}") for frame in frames[:-1]]
        values = [entity.facts.pop(frame) for frame in frames][-1]
        clauses.append(mentions.fill(english.listed([*verbs, frames[-1].attached]), frames[-1], values))
    return "".join(f" {phrase}" for phrase in phrases) + (
        f"{',' * bool(phrases)} {english.listed(clauses)}" * bool(clauses)
    )


def _ends_in(kind: str, place: str) -> bool:
    return kind.endswith((f" of {place}", f" in {place}", f" of the {place}", f" in the {place}"))
