"""Words any relation by the grammatical shape of its name.

A pattern is a verb phrase whose subject is the head, as in `relations.txt`.
"""

import re

from dsg.realise import english
from dsg.realise.english import VERBS, WORDS, is_adjective, is_participle, is_plural, is_uncountable
from dsg.text.values.units import UNITS

ATTRIBUTE = "="
TO = "goes to {}"
_PREPOSITIONS = WORDS["preposition"]
_COUNTED = re.compile(r"(?:(?:total )?number of|num(?: of)?|no\.? of|n|#(?: of)?) (.+)|(.+) count")
_TYPE = re.compile(r"(.+) (?:type|kind)|(?:type|kind) of (.+)")
_LIKELY_ADJECTIVE = re.compile(r".{3,}(?:[ao]ry|ic|ive|al|ish)$")
_HOURS = ("full time", "part time")
_VERB = re.compile(r".{3,}(?:izes|ifies|[^d]ates)$")


def yes_or_no(name: str, yes: bool) -> str:
    """`has|NFC`, `is not|family friendly`, `does not allow pets`."""
    words = name.split()
    first, last, rest = words[0], words[-1], " ".join(words[1:])
    be, have = ("is|", "has|") if yes else ("is not|", "does not have|")
    if first in ("is", "are", "was") and rest:
        described = rest if _describes(words[1:]) else english.indefinite(rest)
        return be + described if first != "was" else f"was {'' if yes else 'not '}{described}"
    if first in ("has", "have", "with") and rest:
        perfect = (is_participle(words[1]) and (len(words) == 2 or words[2] in _PREPOSITIONS)) or words[1] == "been"
        return f"has {'' if yes else 'not '}{rest}" if perfect else have + _feature(rest)
    if first in WORDS["auxiliary"] and rest:
        return name if yes else f"{'cannot' if first == 'can' else first + ' not'} {rest}"
    if len(words) > 2 and last not in WORDS["permits"] and words[1] in VERBS and first not in VERBS:
        return yes_or_no(rest, yes)
    if first in ("accept", "allow", "include", "require") and rest:
        return yes_or_no(f"{english.present_of(first + 'ed')} {rest}", yes)
    if first in VERBS:
        rest = rest if not rest or words[1] in _PREPOSITIONS or words[-1] in WORDS["adjective"] else _feature(rest)
        return f"{first if yes else 'does not ' + VERBS[first]} {rest}".strip()
    if rest and last in WORDS["permits"]:
        return yes_or_no(" ".join([english.present_of(last), *words[:-1]]), yes)
    if rest and last == "available":
        return have + _feature(" ".join(words[:-1]))
    if first in WORDS["active"]:
        return f"has {'' if yes else 'not '}{name}" if first != "retired" else be + name
    if _describes(words):
        return be + name
    is_one = any(english.head_noun(name) in WORDS[kind] for kind in ("person", "status"))
    return be + english.indefinite(name) if is_one else have + _feature(name)


def done_to(name: str) -> str:
    """`deposit` for `deposit paid`, which is said of the deposit and not of its head."""
    *noun, last = name.split()
    if not noun or last not in WORDS["done"] or noun[-1] in WORDS["doer"] or re.search("[^bp]ly$", noun[-1]):
        return ""
    leads = WORDS["auxiliary"] | _PREPOSITIONS | {"first", "last", "not", "never", "ever", "already"}
    return " ".join(noun) if leads.isdisjoint(noun) and noun[0] not in VERBS and not _describes(noun) else ""


def _describes(words: list[str]) -> bool:
    """Whether words can follow `is`: `dishwasher safe`, `in stock`, `good for groups`."""
    if words[0].startswith("non") or (words[0] in WORDS["adjective"] and "".join(words[1:2]).isdecimal()):
        return True
    if (is_participle(words[0]) and words[1:] in (["out"], ["up"])) or " ".join(words).replace("-", " ") in _HOURS:
        return True
    head = english.head_noun(" ".join(words))
    likely = bool(_LIKELY_ADJECTIVE.match(head)) and head not in WORDS["not adjective"]
    return words[0] in _PREPOSITIONS or likely or is_adjective(head)


def _feature(phrase: str) -> str:
    words, at = english.head_of(phrase)
    return phrase if words[at].isupper() else english.indefinite(phrase)


def type_of(name: str) -> str:
    """`roof` for `roof type` or `type of roof`."""
    return "".join(match.groups("")) if (match := _TYPE.fullmatch(name)) else ""


def feature(name: str, value: str, kinds: frozenset[str]) -> str:
    """The pattern for a value that says what sort of something the head has: `has|garage parking`, `has|no garden`."""
    noun = type_of(name) or name
    words, head = noun.split(), english.head_noun(noun)
    if not _PREPOSITIONS.isdisjoint(words) or _is_verbal(words) or _describes(words) or head in WORDS["code"]:
        return ""
    if value.lower() == "none":
        return f"has|no {noun}"
    if value.istitle() and (is_adjective(value) or value.lower() in WORDS["common"]):
        value = value.lower()
    parts = value.split()
    if "text" not in kinds or not value.islower() or len(parts) > 3 or not re.fullmatch(r"[\w -]+", value):
        return ""
    if (
        parts[0] in _PREPOSITIONS
        or parts[0] in ("no", "not")
        or parts[-1] in WORDS["permits"]
        or value in WORDS["degree"]
    ):
        return ""
    if is_adjective(parts[-1]) and head in WORDS["equipment"]:
        return f"has|{english.indefinite(f'{value} {noun}')}"
    if head in WORDS["quality"] and name == noun and _describes(parts):
        return f"has|{english.indefinite(f'{value} {noun}')}"
    # A `ship class` of `cargo ship` says what the head is, and not what it has.
    owned = (head, words[0]) if words[0] in WORDS["equipment"] else (head,)
    if (parts[-1] in owned and len(parts) > 1) or head in WORDS["extra"]:
        return "" if is_adjective(parts[-1]) else f"has|{english.indefinite(value)}"
    return f"has|{english.indefinite(f'{value} {noun}')}" if head in WORDS["equipment"] else ""


def pattern_for(name: str, value: str, kinds: frozenset[str]) -> str:
    """The pattern for a fact that is no yes or no."""
    words = name.split()
    # In `this item is part of`, the name brings its own subject.
    if words[-1] in _PREPOSITIONS and "is" in words[1:-1]:
        words = words[words.index("is") :]
    if "unknown" in kinds and not _is_verbal(words) and words[-1] not in _PREPOSITIONS:
        return ATTRIBUTE
    if (
        ("count" in kinds or re.fullmatch(r"\d+\.\d", value))
        and (counted := _counted(name))
        and not ("year" in kinds and _is_verbal(words))
    ):
        noun, space, rest = counted.partition(" ") if is_participle(counted.split()[-1]) else (counted, "", "")
        if value == "1" and english.singular(noun) == noun:
            return ATTRIBUTE
        return f"has|{{count}} {english.singular(noun) if value == '1' else noun}{space}{rest}"
    pattern = _verbal(words, kinds) or _prepositional(words, kinds) or _nominal(name, value, kinds)
    # `the river Tay River` needs no noun.
    if words[-1] in value.lower().split() and not pattern.startswith("has"):
        return re.sub(rf" the (?:\S+ )*{re.escape(words[-1])} {{bare}}$", " {}", pattern)
    return pattern


def _counted(name: str) -> str:
    """What a whole number counts, if the name says."""
    if match := _COUNTED.fullmatch(name):
        counted = match[1] or english.plural(match[2])
        return counted if is_plural(counted) or is_plural(counted.split()[0]) else ""
    words = name.split()
    # `students enrolled`, `mites per hive`, `years of experience`
    qualified = is_participle(words[1]) if len(words) == 2 else words[1:2] == ["per"]
    qualified |= words[1:2] == ["of"] and words[0][:-1] in WORDS["unit"] and is_uncountable(" ".join(words[2:]))
    is_verb = words[0] in VERBS or words[0] in WORDS["auxiliary"]
    if qualified and is_plural(words[0]) and not is_verb:
        return name
    plain = _PREPOSITIONS.isdisjoint(words) and not is_verb
    uncounted = words[0] in ("max", "min", "maximum", "minimum", "average", "avg", "mean", "total")
    return name if plain and is_plural(name) and not uncounted and words[-1] not in ("sales", "earnings") else ""


def _is_verbal(words: list[str]) -> bool:
    return bool(_verbal(words, frozenset(["text"])))


def _object(words: list[str], kinds: frozenset[str]) -> str:
    """The value after a verb's other words. A noun among them says what the value is: `in the work {}`."""
    if not words or words[-1] in _PREPOSITIONS:
        if not words and "clock" in kinds:
            return "at {bare}"
        return " ".join([*words, "{}"])
    if len(words) > 2 and words[1] == "or" and words[0] in _PREPOSITIONS:
        last = next((at for at in (2, 3) if words[at : at + 1] and words[at] in _PREPOSITIONS), 0)
        return " ".join([*words[: last + 1], "{}"])
    start = 1 + max(
        (at for at, word in enumerate(words) if word in _PREPOSITIONS and (word != "of" or not at)), default=-1
    )
    noun = words[start + (words[start] in ("the", "a", "an") and start + 1 < len(words)) :]
    return " ".join([*words[:start], "the", *noun, "{bare}"])


def _verbal(words: list[str], kinds: frozenset[str]) -> str:
    """The pattern for a name that begins with a verb."""
    adverb = len(words) > 1 and (words[0] in ("first", "last", "also") or words[0].endswith("ly"))
    lead, verb, rest = " ".join(words[: 1 + adverb]), words[adverb], words[1 + adverb :]
    dated = not kinds.isdisjoint(("year", "month", "day"))
    if verb in WORDS["auxiliary"] and rest:
        if verb == "has" and rest[0] in _PREPOSITIONS:
            return f"has|{{}} {' '.join(rest)}"
        if verb in ("is", "was") and _PREPOSITIONS.isdisjoint(rest):
            return f"{lead} {' '.join(rest)} {{}}" if is_participle(rest[-1]) else ""
        if verb == "is" and rest[-1] in _PREPOSITIONS:
            return _prepositional(rest, kinds)
        kept = 0 if verb in ("has", "have", "had", "is", "was", "are", "were") else 1 + (rest[0] == "not")
        return " ".join([lead, *rest[:kept], _object(rest[kept:], kinds)])
    # No noun goes before these.
    if verb.endswith("s") and rest in (["into"], ["onto"], ["upon"]):
        return f"{lead} {rest[0]} {{}}"
    if verb in VERBS or (_VERB.match(verb) and verb not in ("coordinates", "candidates", "certificates")):
        if dated and not rest and "count" not in kinds and VERBS.get(verb) in WORDS["timed"]:
            return f"{lead} {{when}}"
        return f"{lead} {_object(rest, kinds)}" if not rest or "amount" not in kinds or rest[0] in _PREPOSITIONS else ""
    if verb in WORDS["verb"] and rest in (["in"], ["to"], ["with"]):
        return f"{english.present_of(verb + 'ed')} {rest[0]} {{}}"
    if not (is_participle(verb) or verb in WORDS["active"]):
        return ""
    if dated and rest in ([], ["date"], ["year"], ["on"], ["in"], ["at"]):
        be = "" if verb in WORDS["active"] else "was " if "past" in kinds else "is to be "
        return f"{be}{lead} {{when}}"
    if not rest:
        return f"is {lead} {{bare}}" if verb in WORDS["state"] else f"{lead} {{}}" if "text" in kinds else ""
    if rest[0] not in _PREPOSITIONS and (rest[-1] not in _PREPOSITIONS or rest[-1] == "of"):
        return ""
    be = "" if verb in WORDS["active"] else "is " if verb in WORDS["state"] else "was "
    if rest[-1] not in _PREPOSITIONS and "text" not in kinds:
        return f"{be}{lead} {' '.join(rest)} {{when}}" if "past" in kinds else ""
    return f"{be}{lead} {_object(rest, kinds)}"


def _prepositional(words: list[str], kinds: frozenset[str]) -> str:
    """The pattern for `capital of`, `similar to`, `lyrics by` and `in group`."""
    name = " ".join(words)
    if words[-1] not in _PREPOSITIONS:
        described = words[0] in WORDS["adjective"] and words[1:2] and words[1] in _PREPOSITIONS
        return f"is {_object(words, kinds)}" if (described or words[0] in _PREPOSITIONS) and "text" in kinds else ""
    noun = english.head_noun(name)
    if name == "to":
        return TO
    if name in ("subject of", "inverse of"):
        return f"is the {name} {{}}"
    if (
        words[0] in _PREPOSITIONS
        or words[0] in ("a", "an", "the", "part")
        or (is_adjective(words[0]) and noun == words[0])
    ):
        return f"is {name} {{}}"
    # `level below` names what is below the head.
    if words[-1] in WORDS["beside"]:
        return ATTRIBUTE
    if len(words) > 2 and words[-2] in WORDS["active"]:
        return f"{words[-2]} {words[-1]} {{}}"
    if len(words) > 2 and is_participle(words[-2]):
        thing = " ".join(words[:-2])
        verb = "is" if words[-1] == "by" and not is_plural(thing) else "has"
        return f"{verb} {english.indefinite(thing)} {words[-2]} {words[-1]} {{}}"
    if words[-1] in ("to", "with") and (words[0].endswith("ly") or _describes(words[:-1])):
        return f"is {name} {{}}"
    if is_plural(name) or words[-1] == "by":
        return ATTRIBUTE if "amount" in kinds else f"has {english.indefinite(name)} {{}}"
    # One has an `account at`, and is a `professor at`.
    is_one = english.may_be_person(name) or any(noun in WORDS[kind] for kind in ("settlement", "work", "event"))
    if words[-1] in ("at", "in", "on", "with") and not is_one:
        return f"has {english.indefinite(name)} {{}}"
    return f"is {f'the {name}' if noun in WORDS['unique'] or noun == 'same' else english.indefinite(name)} {{}}"


def _nominal(name: str, value: str, kinds: frozenset[str]) -> str:
    if value.lower() in WORDS["degree"] and not is_plural(name) and _PREPOSITIONS.isdisjoint(name.split()):
        return f"has|{english.indefinite(f'{value.lower()} {name}')}"
    if "bare" in kinds and name in UNITS and len(name) > 6:
        return f"has|{{bare}} {name}"
    noun = english.head_noun(name)
    label = (noun in WORDS["lettered"] and noun != "size") or noun in WORDS["label"] or name.split()[-1].isupper()
    if "amount" in kinds and _PREPOSITIONS.isdisjoint(name.split()) and not is_participle(noun):
        if "measure" in kinds and (is_uncountable(name) or noun in WORDS["content"]):
            return f"has|{{bare}} of {name}"
        if "measure" in kinds and name in WORDS["equipment"] and not (value.endswith("s") or is_plural(name)):
            return "has|{an} " + name
        if not (label or "year" in kinds):
            return f"has|{name if is_plural(name) else english.with_article(name)} of {{bare}}"
    return ATTRIBUTE
