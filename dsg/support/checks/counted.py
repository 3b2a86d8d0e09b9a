"""Checks that a count is of what its field counts: 12 floors are not `12 restaurants`."""

from dsg.support.facts.evidence import Evidence, first_of, members
from dsg.support.reading import NOVEL, Reading
from dsg.text.values import Quantity
from dsg.text.words import SPACE, Word, keys_of

_COUNTING = keys_of(["number", "count", "total", "num", "no", "n"])


def check_counted(reading: Reading) -> None:
    """Record the counts whose noun is unknown to the data, where nothing else names their own field."""
    words, evidence, roles = reading.words, reading.evidence, reading.roles
    if NOVEL not in roles or words.language != "en":
        return
    counts: dict[tuple[int, int], int] = {}
    for mention in reading.main_mentions():
        for noun in (mention.stop, mention.stop + 1):  # One word may stand before the noun.
            if words.breaks[noun] != SPACE or roles[noun] != NOVEL:
                break
            if _is_plural(words.items[noun]):
                counts[mention.first, noun] = counts.get((mention.first, noun), 0) | mention.tails
                break
    if not counts:
        return
    # In `12 floors and 12 restaurants`, the first number has the field's name to itself.
    taken = {mention.stop for mention in reading.mentions if evidence.names[mention.node].figure}
    free = {item.key for index, item in enumerate(words.items) if index not in taken}
    for (first, noun), tails in counts.items():
        triples = members(tails)
        if triples and all(_is_count(evidence, t) and evidence.fields[t].pointers.isdisjoint(free) for t in triples):
            reading.fault(first, noun + 1, "field", first_of(tails))
            reading.stated.difference_update(t for t in triples if evidence.fields[t].pointers.isdisjoint(reading.keys))


def _is_plural(item: Word) -> bool:
    return item.text.islower() and item.folded.endswith("s") and not item.folded.endswith(("ss", "us", "is"))


def _is_count(evidence: Evidence, triple: int) -> bool:
    """A bare whole number, under a name such as `floors`, `numberOfRooms` or `floor count`."""
    name, field = evidence.names[evidence.tails[triple]], evidence.fields[triple]
    if not name.figure or len(name.values) != 1 or field.units or field.dimension:
        return False
    value = name.values[0]
    whole = isinstance(value, Quantity) and not value.units and value.step >= 1
    plural = evidence.relations[triple].lower().endswith("s")
    return whole and (plural or (len(field.keys) > 1 and not _COUNTING.isdisjoint(field.keys)))
