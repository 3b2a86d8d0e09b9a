"""Changes the wordings that depend on what a head is, or on its other facts."""

from dsg.realise import english
from dsg.realise.english import SMALL_NUMBERS, WORDS
from dsg.realise.facts import Entity
from dsg.realise.frames import Frame, attribute, frame_named
from dsg.realise.referents import Referent, is_site
from dsg.realise.shapes import TO


def recast(entity: Entity, referent: Referent) -> None:
    """A film is directed, where a bank has a director."""
    _drop_what_goes_without_saying(entity, referent)
    _join_family(entity)
    _join_death(entity)
    _join_ends(entity)
    nouns = referent.nouns
    changes = _changes(entity, referent)
    genres = entity.values("genre")
    maker = (entity.agent or referent.person) and not referent.work
    if maker and genres and all(english.head_noun(one) in WORDS["work"] for one in genres):
        entity.facts[frame_named("genre of works")] = {genre: english.plural(genre) for genre in entity.take("genre")}
    # `the capital of Peru` is a capital.
    patterns = {frame.pattern: frame for frame in entity.facts if not frame.time}
    for frame in entity.marked("class"):
        roles = [patterns.get(f"is the {value} of {{}}") for value in entity.facts[frame].values()]
        if all(roles):
            del entity.facts[frame]
            for role in [each for each in entity.facts if each in roles]:
                entity.facts[role._replace(rank=frame.rank)] = entity.facts.pop(role)
    # A restaurant serves its cuisine, and a recipe belongs to one.
    if (
        nouns.isdisjoint(WORDS["venue"])
        and not entity.marked("sited")
        and entity.marked("place") == entity.marked("country")
    ):
        for frame in entity.marked("served"):
            entity.facts.setdefault(attribute(frame.noun), {}).update(entity.facts.pop(frame))
    for frame in [] if referent.person else entity.marked("personal"):
        entity.facts.setdefault(attribute(frame.noun), {}).update(entity.facts.pop(frame))
    for mark, new in changes.items():
        for frame in entity.marked(mark):
            entity.facts.setdefault(new, {}).update(entity.facts.pop(frame))


def _drop_what_goes_without_saying(entity: Entity, referent: Referent) -> None:
    """A judge is human, a tennis player's sport is tennis, and Tolby School is a school."""
    classes = " ".join(entity.values("class")).split()
    events = [entity.name, *entity.values("took")]
    has_verb = any(frame.marks & {"place", "part", "inception"} for frame in entity.facts)
    for frame, values in list(entity.facts.items()):
        for key, value in list(values.items()):
            human = "class" in frame.marks and value == "human"
            sport = "sport" in frame.marks and referent.person and set(value.split()).issubset(classes)
            sport |= "sport" in frame.marks and any(event.lower().startswith(f"{value} at ") for event in events)
            named = "class" in frame.marks and len(values) == 1 and _names_its_class(entity.name, value)
            named = named and has_verb and not (referent.person or referent.work)
            held = "rank" in frame.marks and value in entity.values("post")
            if (human or sport or named or held) and sum(map(len, entity.facts.values())) > 1:
                del values[key]
        if not values:
            del entity.facts[frame]


def _names_its_class(name: str, kind: str) -> bool:
    """As `Tolby School` and `Battle of Tolby` do."""
    name = name.lower()
    return name.endswith(f" {kind}") or name.startswith(f"{kind} of ")


def _join_death(entity: Entity) -> None:
    """`died of natural causes (cancer)`."""
    manners, causes = entity.marked("manner"), entity.values("cause")
    if manners and causes and len(entity.values("manner")) == 1:
        entity.take("cause")
        values = entity.facts[manners[0]]
        values.update({key: f"{manner} ({english.series(causes)})" for key, manner in values.items()})


def _join_ends(entity: Entity) -> None:
    """`goes from Leith to Tolby`."""
    frames = {frame.pattern: frame for frame, values in entity.facts.items() if len(values) == 1 and not frame.time}
    if (start := frames.get("is from {}")) and (end := frames.get(TO)):
        [(key, origin)], [goal] = entity.facts.pop(start).items(), entity.facts.pop(end).values()
        way = f"{english.determined(origin)} to {english.determined(goal)}"
        entity.facts[end._replace(rank=end.rank - 1, pattern="goes from {bare}")] = {key: way}


def _join_family(entity: Entity) -> None:
    """`is the child of A and B`, and `has three children, including C`."""
    if len(entity.marked("parent")) == 2 == len(entity.values("parent")):
        parents = {key: name for frame in entity.marked("parent") for key, name in entity.facts.pop(frame).items()}
        entity.facts[frame_named("parents")] = parents
    counts = [frame for frame in entity.facts if frame.pattern == "has|{count} children" and not frame.time]
    if counts and (children := entity.marked("child")):
        number = "".join(entity.facts[counts[0]].values())
        if len(entity.facts[counts[0]]) == 1 and number in SMALL_NUMBERS and int(number) >= len(entity.values("child")):
            some = "including " * (int(number) > len(entity.values("child")))
            pattern = f"has {SMALL_NUMBERS[number]} children, {some}{{bare}}"
            del entity.facts[counts[0]]
            entity.facts[children[0]._replace(pattern=pattern, marks=frozenset(["last"]))] = entity.facts.pop(
                children[0]
            )


def _changes(entity: Entity, referent: Referent) -> dict[str, Frame]:
    """The new wording for the facts with each mark."""
    changes: dict[str, Frame] = {}
    nouns, marks = referent.nouns, {mark for frame in entity.facts for mark in frame.marks}
    if referent.work or entity.marked("created"):
        changes["inception"] = frame_named("creation date")
    if not referent.work:
        changes["film"] = attribute("director") if nouns or is_site(entity.name) else frame_named("is directed by")
    if not nouns.isdisjoint(WORDS["artwork"]):
        changes["created"] = frame_named("artist")
    if entity.marked("released") or not nouns.isdisjoint(WORDS["released"]):
        changes["publication"] = frame_named("release date")
    if not nouns.isdisjoint(WORDS["music"]) and not entity.marked("lyrics"):
        changes["music"] = frame_named("composed by")
    if len(entity.marked("titled")) < 2 and (colours := entity.marked("colour")):
        changes["colour"] = attribute(colours[0].noun)
    if referent.person or (entity.agent and not referent.work):
        changes["genre"] = frame_named("genre of work" if len(entity.values("genre")) == 1 else "genres of work")
        if WORDS["writing"].issuperset(entity.values("genre")) and referent.person:
            changes["genre"] = frame_named("writes genre")
    if english.head_noun(entity.name) in WORDS["event"] - {"season"}:
        changes["season"] = frame_named("edition of")
    if entity.marked("cause"):
        changes["manner"] = attribute("manner of death")
    if referent.person:
        takes_part = entity.marked("took") or not nouns or not nouns.isdisjoint(WORDS["athlete"])
        changes["sport"] = frame_named("competes in" if takes_part else "active in")
    if entity.marked("written") and not nouns:
        changes["language"] = frame_named("written in")
    if referent.pronoun == "it":
        changes["gender"] = attribute("gender")
    else:
        changes["year"] = attribute("year")
    if len(entity.marked("place")) == 1 and not (entity.marked("sited") or entity.marked("container")):
        if referent.person or referent.work or entity.marked("dish"):
            changes["country"] = frame_named("nationality" if referent.person else "origin")
        elif "maybe" in marks or ("titled" in marks and not is_site(entity.name)):
            changes["country"] = frame_named("is from")
        elif not (nouns or _stands_somewhere(entity.name)):  # A ship or a prize has a country, and is not in it.
            changes["country"] = frame_named("associated with")
    return changes


def _stands_somewhere(name: str) -> bool:
    words = {english.head_noun(name), english.head_noun(name.partition(",")[0])}
    return is_site(name) or any(not words.isdisjoint(WORDS[kind]) for kind in ("event", "body", "settlement"))
