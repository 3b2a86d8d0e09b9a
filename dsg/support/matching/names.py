"""Finds the names of a text that the data lacks, or has otherwise."""

from dsg.support.facts.index import members
from dsg.support.reading import FRAMING, FUNCTION, NOVEL, VALUE, WRONG, Mention, Reading
from dsg.text.thesaurus import PLACES
from dsg.text.values.units import unit_after
from dsg.text.words import COLON, JOINED, SEMICOLON, SENTENCE, SPACE, WORD_LISTS, keys_of

_NO_NAME_ENDINGS = ("ing", "ed", "ly", "able", "ible", "ful", "ous", "ive", "less")
_COMMON = keys_of(WORD_LISTS["common"])
_TITLES = keys_of(WORD_LISTS["dispensable"])
_SUBJECT_VERBS = ("is", "was", "has", "s")


def check_names(reading: Reading) -> None:
    """Record the names that the data lacks, and those that are one word off a name that it has."""
    words, data, roles = reading.words, reading.data, reading.roles
    mentions = reading.main_mentions()
    for before, mention in zip([None, *mentions], mentions, strict=False):
        if not mention.whole:
            _check_partial(reading, mention, before)
    if NOVEL not in roles:
        return
    whole = {mention.node for mention in reading.mentions if mention.whole and not mention.nested}
    missing = any(name.proper and name.answer is None and node not in whole for node, name in enumerate(data.names))
    titles = words.titles()
    for index, item in enumerate(words.items):
        if roles[index] != NOVEL:
            continue
        if not reading.cased:
            is_name = item.key in PLACES
        elif index in titles and item.text.istitle() and item.key not in PLACES:
            opens = "\n" not in words.text[: words.starts[index]] and words.breaks[index + 1] not in (COLON, SEMICOLON)
            is_name = opens and missing and item.key not in _COMMON and not _names_a_subject(reading)
        elif words.breaks[index] in (SENTENCE, COLON) and item.capital and item.key not in PLACES:
            is_name = _opens_with_name(reading, index, missing)
        else:
            is_name = item.capital
        if is_name:
            reading.fault(index, index + 1, "name")
    # `Alan` is no mention of Alan Bean in `Alan Shepard`.
    for mention in mentions:
        left = mention.first > 0 and roles[mention.first - 1] == WRONG and words.breaks[mention.first] <= SPACE
        right = words.breaks[mention.stop] <= SPACE and roles[mention.stop] == WRONG
        # A word before a name's start is no part of it, as in `Hi Alan`, and neither is a title.
        left = left and not mention.bits & 1 and words.items[mention.first - 1].key not in _TITLES
        if not mention.whole and (left or right) and words.items[mention.first].capital:
            reading.fault(mention.first, mention.stop, "name", min(members(mention.tails), default=None))


def _opens_with_name(reading: Reading, index: int, missing: bool) -> bool:
    """Every sentence starts with a capital, so its first word needs other signs of being a name."""
    words = reading.words
    item, joined = words.items[index], words.breaks[index + 1] <= SPACE
    if not item.text[1:].islower() or (joined and words.items[index + 1].capital and reading.roles[index + 1] == NOVEL):
        return True
    is_subject = joined and words.folded(index + 1) in _SUBJECT_VERBS
    if item.folded.endswith(_NO_NAME_ENDINGS) or item.key in _COMMON or words.breaks[index + 1] == COLON:
        return is_subject and missing and not _names_a_subject(reading)
    return missing and (
        is_subject
        or not joined
        or not words.items[index + 1].function
        or words.items[index + 1].key in ("are", "can", "and", "de")
    )


def _names_a_subject(reading: Reading) -> bool:
    return any(mention.node == reading.data.heads[0] for mention in reading.mentions[:20] if reading.data.heads)


def _check_partial(reading: Reading, mention: Mention, before: Mention | None) -> None:
    """Look at the words that stand where the rest of a name should."""
    words, roles, name = reading.words, reading.roles, reading.data.names[mention.node]
    lacking = name.essential & ~mention.bits
    sides = []
    if lacking & (mention.bits & -mention.bits) - 1 and words.breaks[mention.first] <= SPACE:
        sides.append(mention.first - 1)
    if lacking > mention.bits and words.breaks[mention.stop] <= SPACE:
        sides.append(mention.stop)
    for index in sides:
        item = words.items[index]
        if index < mention.first and item.key in _TITLES:
            reading.back(index, index + 1, FRAMING)
        elif index == mention.stop and _is_other_model(reading, mention):
            reading.fault(index, index + 1, "name", min(members(mention.tails), default=None))
        elif roles[index] == VALUE:
            # Halves of two names: `Alan Borman`, from Alan Bean and Frank Borman.
            halves = (
                before
                and before.stop == mention.first == index + 1
                and not before.whole
                and before.node != mention.node
            )
            if (
                halves
                and before
                and _lacks_end(reading, before)
                and item.capital
                and words.items[mention.first].capital
            ):
                reading.fault(before.first, mention.stop, "name")
        elif name.proper and reading.cased and (item.capital or not words.items[mention.first].text.islower()):
            plain = roles[index] == FRAMING or (roles[index] == FUNCTION and len(item.text) == 1)
            if item.capital and (roles[index] == NOVEL or (plain and words.breaks[index] != SENTENCE)):
                reading.fault(index, index + 1, "name", min(members(mention.tails), default=None))
        elif (
            roles[index] == NOVEL and name.proper and not item.ideograph and not item.folded.endswith(_NO_NAME_ENDINGS)
        ):
            reading.fault(index, index + 1, "name", min(members(mention.tails), default=None))


def _is_other_model(reading: Reading, mention: Mention) -> bool:
    """`Aero 16` for the Aero 14, even where 16 is another of its figures. `Aero 16GB` only shortens the name."""
    words, name, index = reading.words, reading.data.names[mention.node], mention.stop
    following = name.keys[mention.bits.bit_length() :][:1]
    if not (following and following[0].isdecimal() and words.items[index].digits and reading.roles[index] == VALUE):
        return False
    named = words.items[index].key in name.index or not words.items[index - 1].capital
    return not named and words.breaks[index + 1] != JOINED and unit_after(words.text, words.ends[index])[0] == ()


def _lacks_end(reading: Reading, mention: Mention) -> bool:
    return reading.data.names[mention.node].essential & ~mention.bits > mention.bits
