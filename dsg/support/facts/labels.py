"""What one label of the data says: a node's wording or a relation's name. Both recur, so both are cached."""

import re
from collections.abc import Sequence
from functools import lru_cache
from itertools import pairwise

from msgspec import Struct
from msgspec.structs import replace

from dsg.text import thesaurus
from dsg.text.language import language_of_date
from dsg.text.values import MONTHS, Date, Value, find_values
from dsg.text.values.addresses import Address, find_addresses
from dsg.text.values.clock import find_times
from dsg.text.values.eras import with_eras
from dsg.text.values.headings import read_heading
from dsg.text.values.numerals import NUMERAL_STARTS
from dsg.text.values.shares import find_shares
from dsg.text.values.units import Units, unit_in_name
from dsg.text.words import COMMA, FUNCTION_WORDS, WORD_LISTS, Word, Words, key_of, keys_of, overlap, spaced, word

_QUOTED = re.compile(r'(?<![\d])"([^"]*)"')
_QUESTION = re.compile(
    r"^(is|has|can|in|with|requires|includes) |(able|ible|proof|less|free|safe|friendly|(?<!e)(?<!\bb)ed|\?)$"
)
# A field with such a name holds a 0 or 1 that counts nothing.
_FLAG = re.compile(r"^(is|has|can|was|does|allows|accepts) |\b(flag|bool|boolean|yn|y/n|0/1|enabled)\)?$|\?$")
_PHONE = re.compile(r"phone|\b(tel|fax|mobile|cell|whatsapp|hotline|helpline|contact)\b|tel[eé]fon|телефон|电话|電話")
_ABLE = re.compile(r"(?!avail|suit|veget|port).{4,}[ai]ble")
_TIMED = re.compile(r"\d(?::\d|\s?[ap]\.?m\b)", re.IGNORECASE)
_ONLY_TIMES = re.compile(r"(?:[\d\W]|[ap]\.?m|to)+", re.IGNORECASE)
_SIZES = {"XS": "extra small", "S": "small", "M": "medium", "L": "large", "XL": "extra large"}
_CAPITALS = re.compile(r"[A-Z]{2,}")
_INITIALS = re.compile(r"\b[A-Z](?:\. ?[A-Z]\b)+")
_ANSWERS = {name.replace("_", " "): answer == "yes" for answer in ("yes", "no") for name in WORD_LISTS[answer]}
_DIMENSIONS = {
    **dict.fromkeys(("width", "height", "depth", "length", "thickness", "diameter", "elevation"), "length"),
    "weight": "mass",
    "price": "money",
}
_CHINESE_CONCEPTS = {"宽": "width", "高": "height", "深": "depth", "长": "length", "重": "weight", "价": "price"}
_TYPING = keys_of(["instance", "type", "occupation", "profession", "category", "genre", "kind"])
_ASKING = keys_of(WORD_LISTS["asking"])


# Other words for a name, each group with the bits that it states.
_Spellings = Sequence[tuple[int, list[Word]]]


class Name(Struct, frozen=True, gc=False):
    """A node's wording.

    Each content word has a bit. `index` gives the bits that a key states, and `essential` holds those without which the
    node is not named: not a bracketed qualifier, nor `County`. A `figure` is named by its values, not by its words.
    `abbreviated` holds the keys of the acronyms that the name itself has, such as `NASA` and `A.F.C.`.
    `times` has the readings of each of its times of day. The digits of its `addresses` are none of its `values`.
    """

    keys: tuple[str, ...]
    index: dict[str, int]
    essential: int
    values: tuple[Value, ...]
    figure: bool
    proper: bool
    answer: bool | None
    surface: tuple[Word, ...]
    abbreviated: tuple[str, ...] = ()
    times: tuple[tuple[int, ...], ...] = ()
    addresses: tuple[Address, ...] = ()


@lru_cache(maxsize=1 << 14)
def name_of(label: str) -> Name:
    """Read a node's wording."""
    plain = _QUOTED.sub(r"\1", label).replace("_", " ") if '"' in label or "_" in label else label
    answer = _ANSWERS.get(plain.strip().lower())
    # Most names are a few words with spaces between, which need no search for figures, qualifiers or initials.
    if plain.isascii() and plain.replace(" ", "").isalpha() and NUMERAL_STARTS.isdisjoint(plain.lower().split()):
        items = list(map(word, plain.split()))
        sizes = [(1, Words(_SIZES[plain]).items)] if plain in _SIZES else ()
        return _name(items, [item for item in items if not item.function] or items, answer, None, sizes)

    words = Words(plain, language_of_date(plain))
    name = _name_with_values(words, answer)
    if name.values:
        name = replace(name, values=tuple(with_eras(words, name.values)))
    if not (addresses := find_addresses(label)):
        return name
    # Quotes were dropped from `plain`, so its words are found by its own offsets.
    placed = addresses if len(plain) == len(label) else find_addresses(plain)
    spans = [words.touching(each.start, each.end) for each in placed if each.sure]
    values = tuple(value for value in name.values if not any(overlap(value[:2], span) for span in spans))
    return replace(name, values=values, addresses=tuple(addresses))


def _name_with_values(words: Words, answer: bool | None) -> Name:
    plain, values = words.text, _values(words)
    days = [day for value in values if isinstance(value, Date) for day in value.readings]
    months = [word(MONTHS[day.month - 1]) for day in days if day.month]
    times = tuple(time.readings for time in find_times(plain)) if values and _TIMED.search(plain) else ()
    if values and (_is_figure(words, values) or (times and _ONLY_TIMES.fullmatch(plain))):
        return Name((), {}, 0, values, True, False, answer, (*words.items, *months), times=times)
    places = [i for i, item in enumerate(words.items) if not item.function] or list(range(len(words)))
    cuts = [bit for bit, place in enumerate(places) if bit and words.breaks[place] == COMMA]
    is_list = len(cuts) > 1 and "(" not in plain
    content, dotted = [words.items[place] for place in places], _dotted(words, places) if "." in plain else []
    name = _name(words.items, content, answer, None if is_list or not cuts else cuts[0], dotted)
    return replace(name, values=values, surface=(*name.surface, *months), times=times) if values else name


def _values(words: Words) -> tuple[Value, ...]:
    """A label that is only a fraction, such as `three quarters`, is no count."""
    for quantity, certain in find_shares(words) if words.items and not words.items[0].digits else ():
        if certain and quantity.stop - quantity.first == len(words):
            return (quantity,)
    return tuple(find_values(words))


def _name(
    items: list[Word], content: list[Word], answer: bool | None, qualifier: int | None = None, dotted: _Spellings = ()
) -> Name:
    """Index a name's words. Those of `content` from `qualifier` on are not essential."""
    index = {item.key: 0 for item in items}
    keys: list[str] = []
    abbreviated = tuple(others[0].key for _, others in dotted) if dotted else ()
    essential, proper, initials, bit, before, joined = 0, False, "", 1, "", {}
    for item in content:
        index[item.key] |= bit
        keys.append(item.key)
        essential |= 0 if item.framing else bit
        proper = proper or item.capital
        initials += item.text[0]
        if item.text.isupper() and len(item.text) > 1:
            abbreviated += (item.key,)
        if before:
            joined[before + item.key] = bit | bit >> 1
        before, bit = item.folded, bit << 1
    surface = items
    for bits, others in (*_other_spellings(content, keys), *_acronyms(initials), *dotted):
        for other in others:
            # A function word inside another name only joins its words, but `she` alone states `female`.
            if other.key not in keys:
                index[other.key] = index.get(other.key, 0) | (0 if other.folded in ("of", "d") else bits)
        surface = surface + others
        # An opening that means the rest too, as `United States` does `of America`, is enough of the name.
        if bits & 3 == 3 and (rest := keys[bits.bit_length() :]) and set(rest) <= {other.key for other in others}:
            qualifier = min(bits.bit_length(), qualifier or len(keys))
    main = (bit if qualifier is None else 1 << qualifier) - 1
    return Name(
        tuple(keys), joined | index, essential & main or main, (), False, proper, answer, tuple(surface), abbreviated
    )


def _dotted(words: Words, places: list[int]) -> _Spellings:
    """Each run of initials as one word, then what that stands for, with the bits that they state."""
    found = []
    for match in _INITIALS.finditer(words.text):
        first, stop = words.touching(*match.span())
        joined = word(match[0].replace(".", "").replace(" ", ""))
        meanings = [item for *_, backed in thesaurus.equivalents([joined.key]) for item in backed]
        found.append((sum(1 << bit for bit, place in enumerate(places) if first <= place < stop), [joined, *meanings]))
    return found


def _is_figure(words: Words, values: tuple[Value, ...]) -> bool:
    inside = {index for value in values for index in range(value.first, value.stop)}
    outside = [(i, item) for i, item in enumerate(words.items) if i not in inside and not item.function]
    return not any(item.capital or item.ideograph or i < values[0].first or not words.gaps[i] for i, item in outside)


def _other_spellings(content: list[Word], keys: list[str]) -> _Spellings:
    """Synonyms, demonyms and the parts of camelCase."""
    found = [((1 << stop) - (1 << first), backed) for first, stop, backed in thesaurus.equivalents(keys)]
    for bit, item in enumerate(content):
        if not (item.text[1:].islower() or item.text.isupper()) and (parts := spaced(item.text)) != item.text:
            found.append((1 << bit, Words(parts).items))
    return found


@lru_cache(maxsize=1 << 12)
def _acronyms(initials: str) -> _Spellings:
    """Each run of capitals among a name's initials, also without its first or its last."""
    found = []
    for match in _CAPITALS.finditer(initials):
        start, end = match.span()
        for first, stop in ((start, end - 1), (start, end), (start + 1, end)):
            if stop - first > 1 and (acronym := initials[first:stop]).lower() not in FUNCTION_WORDS:
                found.append(((1 << stop) - (1 << first), [word(acronym)]))
    return found


class Field(Struct, frozen=True, gc=False):
    """A relation's name.

    `pointers` are the keys that point at its value and `allowed` all that it backs. `topic` is what a yes/no
    field asks about, and `asks` marks a name that reads as such a question.
    `link` is the last word of a name like `part of`. `units`, `per` and the scales are those of its `Heading`.
    A `flag`'s 0 or 1 and a `phone`'s digits are no amounts.
    """

    keys: tuple[str, ...]
    pointers: frozenset[str]
    allowed: frozenset[str]
    concepts: frozenset[str]
    topic: frozenset[str]
    asks: bool
    link: str
    typing: bool
    units: Units
    dimension: str
    scale: float
    values: tuple[Value, ...]
    surface: tuple[Word, ...]
    per: Units
    other_scale: float
    flag: bool
    phone: bool


@lru_cache(maxsize=1 << 14)
def field_of(relation: str) -> Field:
    """Read a relation's name."""
    words = Words(spaced(relation))
    units, heading, lower = unit_in_name(relation), read_heading(relation), words.text.lower()
    content = [item for item in words.items if not item.function] or words.items
    joined = [word(left.folded + right.folded) for left, right in pairwise(words.items)]
    named = [item for item in content if not (units and unit_in_name(f"x ({item.text})") == units)] or content
    wordings = [entry for item in named + joined for entry in thesaurus.WORDINGS.get(item.key, ())]
    if "度" in relation or "量" in relation or "价" in relation:
        concepts = [concept for mark, concept in _CHINESE_CONCEPTS.items() if mark in relation]
        wordings += [entry for concept in concepts[-1:] for entry in thesaurus.WORDINGS[key_of(concept)]]
    distinctive = [item for item in named if not item.framing and not item.digits] or named
    verbs = [word(item.folded[:-2] + "ed") for item in named if len(item.text) > 5 and item.folded[-2:] in ("er", "or")]
    verbs += [word(item.folded[:-4] + end) for item in named if _ABLE.fullmatch(item.folded) for end in ("ed", "ing")]
    pointers = [*distinctive, *verbs, *(item for entry in wordings for item in entry.pointers)]
    synonyms = [item for *_, backed in thesaurus.equivalents([item.key for item in content]) for item in backed]
    surface = (*content, *pointers, *synonyms, *(item for entry in wordings for item in entry.others))
    allowed = frozenset(item.key for item in (*surface, *joined))
    concepts = [entry.concept for entry in wordings]
    pointer_keys = frozenset(item.key for item in pointers)
    dimensions = {_DIMENSIONS[concept] for concept in concepts if concept in _DIMENSIONS}
    return Field(
        keys=tuple(item.key for item in content),
        pointers=pointer_keys,
        allowed=allowed,
        concepts=frozenset(concepts),
        topic=_topic(content),
        asks=bool(_QUESTION.search(lower) or _FLAG.search(lower)),
        link=words.folded(len(words) - 1) if words.items and words.items[-1].function else "",
        typing=not _TYPING.isdisjoint(item.key for item in content),
        units=heading.units,
        dimension=dimensions.pop() if len(dimensions) == 1 else "",
        scale=heading.scale,
        values=tuple(with_eras(words, find_values(words))),
        surface=surface,
        per=heading.per,
        other_scale=heading.other_scale,
        flag=bool(_FLAG.search(lower)),
        phone=bool(_PHONE.search(lower)),
    )


def _topic(content: list[Word]) -> frozenset[str]:
    asked = [item for item in content if item.key not in _ASKING] or content
    if not asked:
        return frozenset()
    wordings = thesaurus.WORDINGS.get(asked[0].key, ())
    verb = [key_of(asked[0].folded[:-4] + "ing")] if _ABLE.fullmatch(asked[0].folded) else []
    verb += [key_of("".join(item.folded for item in asked))]
    initials = "".join(item.folded[:1] for item in asked)
    verb += [key_of(initials)] if len(initials) > 1 and not word(initials).function else []
    return frozenset([asked[0].key, *verb, *(item.key for entry in wordings for item in entry.pointers)])
