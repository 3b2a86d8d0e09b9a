"""The sentence that says what a head is: `Dusk is a 1950 French drama film directed by Ana Rey`."""

from dsg.realise import english
from dsg.realise.english import DEMONYMS, WORDS
from dsg.realise.facts import Entity
from dsg.realise.frames import GENDERS, Frame
from dsg.realise.mentions import Mentions
from dsg.realise.referents import Referent
from dsg.realise.values import kinds_of

_MOST_PARTICIPLES = 3


def kind_of(entity: Entity, referent: Referent) -> str:
    """The noun phrase for a head, or nothing if the data gives it no class."""
    nouns = entity.take("class")
    genres = entity.values("genre")
    named = [genre for genre in genres if english.head_noun(genre) in WORDS["work"]]
    if referent.work and len(nouns) == 1 and named and " " in nouns[0]:
        # `video game` and `war game` are a `war video game`.
        last = f" {nouns[0].rpartition(' ')[2]}"
        if all(genre.endswith(last) and not genre.endswith(nouns[0]) for genre in named):
            own = nouns[0].split()
            styles = [" ".join(word for word in genre.split() if word not in own) for genre in named]
            nouns, named = [f"{english.listed(list(filter(None, styles)))} {nouns[0]}".strip()], []
    # Only a work has such a genre, unless the head is one who makes works.
    if referent.work or not (nouns or referent.person or entity.agent):
        nouns += named
        nouns = nouns or [genre for genre in genres if english.head_noun(genre).split("-")[-1] in WORDS["genre"]]
    if not (nouns := nouns or _implied(entity, referent)):
        return ""
    nouns = _most_specific(nouns)
    before: list[str] = []
    if referent.work and len(dates := entity.values("dated")) == 1 and "year" in kinds_of(dates[0]):
        before += entity.take("dated")
    adjectives = {DEMONYMS.get(place, "") for place in entity.values("nation")}
    apt = len(adjectives) == 1 and all(adjectives) and adjectives.isdisjoint(entity.values("language"))
    if (referent.person or referent.work) and apt:
        entity.take("nation")
        before += adjectives.difference(nouns[0].split())
    if len(languages := entity.values("language")) == 1 and " " not in languages[0]:
        before += [f"{language}-language" for language in entity.take("language")]
    if len(entity.facts) == len(entity.marked("gender")) or referent.pronoun not in ("he", "she"):
        before += [GENDERS[value.lower()][0] for value in entity.take("gender")]
    before += _adjective(entity)
    said = set(" ".join(nouns).split())
    styles = [] if genres and not referent.work and (named or referent.person) else entity.take("genre")
    if english.head_noun(nouns[0]) in WORDS["sporting"] or said.issuperset(" ".join(entity.values("sport")).split()):
        styles += entity.take("sport")
    style = english.listed([style for style in styles if not said.issuperset(style.split())])
    # `association football` and `football club` share a word.
    noun = nouns[0].removeprefix(f"{style.rpartition(' ')[2]} ")
    first = " ".join(filter(None, [*before, style, noun]))
    if referent.person and referent.many and all(map(english.may_be_person, nouns)):
        return english.listed(list(map(english.plural, [first, *nouns[1:]])))
    return english.listed([english.kind(first), *nouns[1:]])


def _implied(entity: Entity, referent: Referent) -> list[str]:
    """A noun for a head that the data gives no class: `a work of science fiction`, `a rugby union competition`."""
    genres, languages, noun = entity.values("genre"), entity.values("language"), english.head_noun(entity.name)
    if referent.person:
        return []
    if referent.work and len(genres) == 1 and english.head_noun(genres[0]) in WORDS["writing"]:
        return [f"work of {entity.take('genre')[0]}"]
    if len(genres) == 1 and english.head_noun(genres[0]) == noun and not entity.agent:
        return entity.take("genre")
    if entity.marked("performed") and (entity.marked("dated") or entity.marked("label") or genres):
        has_year = any("year" in kinds_of(date) for date in entity.values("dated"))
        return ["release" if has_year and not entity.marked("label") else "work"]
    if entity.marked("sport") and noun in WORDS["sporting"]:
        return ["competition" if noun in ("cup", "championship") else noun]
    described = (len(languages) == 1 and " " not in languages[0]) or any(map(DEMONYMS.get, entity.values("nation")))
    produced = any(frame.attached.startswith("produced ") for frame in entity.facts)
    return ["work" if produced else "production"] if entity.marked("screen") and described else []


def _adjective(entity: Entity) -> list[str]:
    """A yes or no that can go before the noun: `a furnished flat`, `an unfurnished flat`."""
    for frame in entity.marked("answer"):
        verb, _, word = frame.pattern.partition("|")
        word = word if verb == "is" else f"un{word}" if verb == "is not" else ""
        if word in WORDS["attributive"] or (verb == "is" and word.isalpha() and word.endswith(("proof", "less"))):
            del entity.facts[frame]
            return [word]
    return []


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


def lifetime(entity: Entity, referent: Referent) -> str:
    """The dates that follow a person's name, unless places go with them."""
    born, died = entity.values("birth"), entity.values("death")
    dates = {*entity.marked("birth"), *entity.marked("death")}
    placed = any(frame.pattern.startswith(("was born|", "died|")) for frame in entity.facts if frame not in dates)
    if placed or len(born) != 1 or len(died) > 1 or (not died and referent.ended):
        return ""
    entity.take("birth")
    return f" ({born[0]} – {died[0]})" if entity.take("death") else f" (born {born[0]})"


def modifiers(entity: Entity, referent: Referent, mentions: Mentions) -> str:
    """What follows the noun: `by Ana Rey`, `in Leith, Scotland`, `written and directed by Bo Li`."""
    phrases: list[str] = []
    extras: list[str] = []
    participles: dict[tuple[str, ...], list[Frame]] = {}
    for frame in sorted((frame for frame in entity.facts if frame.attached), key=lambda frame: frame.rank):
        if frame not in entity.facts:
            continue
        if "place" in frame.marks:
            levels = [entity.facts.pop(place) for place in entity.marked("place")]
            link = "based in" if referent.person else "in" if referent.nouns.isdisjoint(WORDS["sorted"]) else "from"
            phrases.append(f"{link} {mentions.places(levels)}")
        elif frame.attached.startswith("with "):
            extras.append(mentions.fill(frame.attached.removeprefix("with "), entity.facts.pop(frame)))
        elif frame.attached.startswith("next to "):
            phrases.append(mentions.fill(frame.attached, entity.facts.pop(frame)))
        elif (preposition := frame.attached.split()[0]) in WORDS["preposition"]:
            if preposition == "in" or not any(phrase.startswith(f"{preposition} ") for phrase in phrases):
                phrases.append(mentions.fill(frame.attached, entity.facts.pop(frame)))
        else:
            shared = tuple(entity.facts[frame]) if frame.attached.endswith(" by {}") else (frame.attached,)
            if shared in participles or len(participles) < _MOST_PARTICIPLES:
                participles.setdefault(shared, []).append(frame)
    # `built by Bo Li` and `built in 1950` share their verb.
    clauses: dict[str, str] = {}
    for frames in participles.values():
        verbs = [frame.attached.removesuffix(" by {}") for frame in frames[:-1]]
        values = [entity.facts.pop(frame) for frame in frames][-1]
        verb, _, rest = mentions.fill(english.listed([*verbs, frames[-1].attached]), values).partition(" ")
        clauses[verb] = f"{clauses.get(verb, verb)} {rest}"
    said = "".join(f"{',' * (at > 0 and phrase.startswith('next '))} {phrase}" for at, phrase in enumerate(phrases))
    for part in filter(None, [english.listed(list(clauses.values())), f"with {english.listed(extras)}" * bool(extras)]):
        said += f"{',' * bool(said)} {part}"
    return said
