"""Words that state one field's value and no other's: `free` for a fee of 0, `cheap` for a low price."""

from dsg.support.facts.evidence import Evidence
from dsg.support.reading import NOVEL, RELATION, Mention, Reading
from dsg.text.thesaurus import QUALITIES, WORDINGS
from dsg.text.values import Quantity
from dsg.text.words import COLON, keys_of

_LEVELS = ("low", "high")
_CHARGES = keys_of(["charge", "fare", "toll", "rent", "admission", "entry", "shipping", "delivery", "postage"])
_PRICE_WORDS = frozenset(item.key for entry in WORDINGS["price"] for item in entry.pointers) | keys_of(
    ["fee", "charge"]
)
_REACH = 3


def back_free(reading: Reading) -> None:
    """Back `free` beside the name of a field that is 0, and anywhere if nothing has a price but 0."""
    if "free" not in reading.keys:
        return
    evidence, words = reading.evidence, reading.words
    amounts = {
        triple: value
        for triple, tail in enumerate(evidence.tails)
        for value in evidence.names[tail].values[:1]
        if isinstance(value, Quantity)
    }
    zeros = [triple for triple, value in amounts.items() if value.amount == 0]
    prices = [triple for triple, value in amounts.items() if _is_price(evidence, triple, value)]
    for index, item in enumerate(words.items if zeros else ()):
        if item.key == "free" and reading.roles[index] == NOVEL:
            near = {other.key for other in words.items[max(0, index - _REACH) : index + _REACH + 1]}
            named = [triple for triple in zeros if near & set(evidence.fields[triple].pointers) - _PRICE_WORDS]
            unnamed = [t for t in prices if t in zeros and (set(prices) <= set(zeros) or not _is_named(evidence, t))]
            for triple in named or unnamed:
                _state(reading, index, triple)


def _is_price(evidence: Evidence, triple: int, value: Quantity) -> bool:
    field = evidence.fields[triple]
    money = any(unit.dimension.startswith("money") for unit in value.units or field.units)
    return money or field.dimension == "money" or not _CHARGES.isdisjoint(field.keys)


def _is_named(evidence: Evidence, triple: int) -> bool:
    """Whether a price is that of something in particular, as a `delivery fee` is."""
    return not _PRICE_WORDS.issuperset(evidence.fields[triple].keys)


def check_qualities(reading: Reading) -> None:
    """`cheap` states a low price and denies a high one. It does not stand for the `low` of another field."""
    evidence, words = reading.evidence, reading.words
    if "low" not in evidence.naming and "high" not in evidence.naming:
        return
    levels = {t: label for t, tail in enumerate(evidence.tails) if (label := evidence.labels[tail].lower()) in _LEVELS}
    for index, item in enumerate(words.items):
        if reading.roles[index] not in (NOVEL, RELATION) or item.folded not in QUALITIES:
            continue
        names, level = QUALITIES[item.folded]
        own = [triple for triple, field in enumerate(evidence.fields) if not names.isdisjoint(field.keys)]
        if any(words.items[at].negator for at in range(max(0, index - _REACH), index) if words.breaks[at + 1] <= COLON):
            continue
        if stated := [triple for triple in own if levels.get(triple) == level]:
            _state(reading, index, stated[0])
        elif own and own[0] in levels:
            reading.fault(index, index + 1, "word", own[0])
        elif not own and reading.roles[index] == NOVEL and not reading.keys.issuperset(levels.values()):
            reading.fault(index, index + 1, "word")


def _state(reading: Reading, index: int, triple: int) -> None:
    reading.back(index, index + 1)
    reading.mentions.append(Mention(index, index + 1, reading.evidence.tails[triple], 1, 1 << triple, True))
    reading.mentions.sort(key=lambda mention: mention.first)
