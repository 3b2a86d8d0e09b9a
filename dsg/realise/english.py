"""English articles, plurals, lists, verb forms and adjectives of place."""

import re
from collections import defaultdict
from collections.abc import Sequence
from functools import cache
from importlib.resources import files
from typing import TYPE_CHECKING

from anyascii import anyascii

from dsg.realise.wording import article_before
from dsg.text.lexicon import rows
from dsg.text.values.date_forms import is_decade

if TYPE_CHECKING:
    import inflect


def table(name: str) -> list[list[str]]:
    """The fields of each line of one of this package's tables."""
    lines = files(__package__).joinpath(name).read_text(encoding="utf-8").splitlines()
    return [[field.strip() for field in line.split(":")] for line in lines if line and not line.startswith("#")]


def _word_lists() -> dict[str, set[str]]:
    found: dict[str, set[str]] = defaultdict(set)
    for name, words in table("words.txt"):
        found[name].update(words.split())
    return dict(found)


def _demonyms() -> dict[str, str]:
    found: dict[str, str] = {}
    for line in rows("places.txt"):
        names = line.partition(" > ")[0].split(", ")
        adjective = next((name for name in names[1:] if re.search("(an|sh|ese|i|ch|ic|ss|k|ine|iet)$", name)), None)
        if adjective:
            found |= dict.fromkeys(names, adjective)
    return found


WORDS = _word_lists()
DEMONYMS = _demonyms()
#: The names of countries, continents and large states.
LANDS = frozenset(re.split(", | > ", line)[0] for line in rows("places.txt"))
_PAST = {"is": "was", "are": "were", "has": "had", "does": "did", "can": "could", "include": "included"}
_PAST |= dict(pair.split(">") for pair in WORDS["past"])
_PERFECT = dict(pair.split(">") for pair in WORDS["perfect"])
SMALL_NUMBERS = dict(
    zip("0123456789", ["no", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine"], strict=True)
)
_ARTICLES = ("a ", "an ", "the ")
_ADJECTIVE = re.compile(r".{2,}(?:[ai]ble|proof|less|ous|ful)$")
_TRADE = re.compile(r".{2,}(?:[eo]r|ist|ian|man|ant|ess)$")
_NUMBERED = re.compile(
    r"(?:\d+(?:st|nd|rd|th)|(?:18|19|20)\d\d(?:[-–]\d\d+)?) [A-Z][A-Za-z]+ (?!Street|Avenue|Road)[A-Z]"
)
_OF_ONE = re.compile("of (?:the |[A-Z])")
_SPELLED = re.compile(r"[A-Z]{1,3}(?![A-Za-z])|[B-DF-HJ-NP-TV-Z]{2}|[a-z][A-Z]{2}")


@cache
def _inflector() -> "inflect.engine":
    import inflect  # It takes a second to import, and most texts need none of it.

    return inflect.engine()


def head_of(phrase: str) -> tuple[list[str], int]:
    """A noun phrase's words, and the position of its head: the last before any preposition or bracket."""
    words = phrase.split() or [""]
    ends = (at for at, word in enumerate(words) if at and (word in WORDS["preposition"] or word[0] == "("))
    return words, next(ends, len(words)) - 1


def head_noun(phrase: str) -> str:
    """The head of a noun phrase, in lower case."""
    words, at = head_of(phrase)
    return words[at].lower()


def is_plural(phrase: str) -> bool:
    """Whether a noun phrase is plural."""
    words, at = head_of(phrase)
    word = words[at].lower()
    regular = len(word) > 3 and words[at].endswith("s") and not word.endswith(("ss", "us", "is", "ics", "'s"))
    return word in WORDS["plural"] or (regular and word not in WORDS["singular"])


def is_uncountable(phrase: str) -> bool:
    """Whether a noun phrase names a stuff or an activity."""
    word = head_noun(phrase)
    return (
        word in WORDS["uncountable"]
        or word in WORDS["goods"]
        or (word.endswith(("ing", "ware", "wear")) and word not in WORDS["countable"])
    )


def is_participle(word: str) -> bool:
    """Whether a word is a past participle."""
    return word in WORDS["participle"] or (word.endswith("ed") and word not in WORDS["not participle"])


def is_adjective(word: str) -> bool:
    """Whether a word, or the last part of a hyphenated one, can follow `is` alone."""
    word = word.lower().rpartition("-")[2]
    shaped = bool(_ADJECTIVE.match(word)) and word not in WORDS["not adjective"]
    return shaped or word in WORDS["adjective"] or is_participle(word)


def may_be_person(phrase: str) -> bool:
    """Whether a noun phrase could name a kind of person."""
    word = head_noun(phrase)
    return word in WORDS["person"] or (bool(_TRADE.match(word)) and word not in WORDS["not person"])


def _with_s(word: str) -> str:
    if re.search("[^aeiou]y$", word):
        return f"{word[:-1]}ies"
    return word + ("es" if word.endswith(("s", "x", "z", "ch", "sh")) else "s")


#: The base of each known verb, by its `-s` form.
VERBS = {_with_s(verb): verb for verb in WORDS["verb"]}


def plural(phrase: str) -> str:
    """A noun phrase in the plural."""
    words, at = head_of(phrase)
    if words[at].isalpha() and not (is_plural(phrase) or is_uncountable(phrase) or words[at] in WORDS["singular"]):
        words[at] = f"{words[at]}s" if words[at].isupper() else _inflector().plural_noun(words[at])
    return " ".join(words)


def singular(phrase: str) -> str:
    """A noun phrase in the singular."""
    words, at = head_of(phrase)
    if words[at].isalpha() and is_plural(phrase):
        words[at] = _inflector().singular_noun(words[at]) or words[at]
    return " ".join(words)


def present_of(participle: str) -> str:
    """`allowed` as `allows`, for a known verb."""
    bases = (participle[:-1], participle[:-2], participle[:-3], f"{participle[:-3]}y")
    return _with_s(next(base for base in bases if base in WORDS["verb"]))


def past(phrase: str) -> str:
    """A verb phrase in the past tense."""
    verb, space, rest = phrase.partition(" ")
    second, _, after = rest.partition(" ")
    if verb == "has" and is_participle(second) and (after or second in ("received", "worked")):
        return rest
    if phrase.startswith("is not to be "):
        return phrase
    if verb in _PAST:
        return _PAST[verb] + space + rest
    if base := VERBS.get(verb):
        return re.sub("(?<=[^aeiou])y$", "i", base).removesuffix("e") + f"ed{space}{rest}"
    return phrase


def perfect(phrase: str) -> str:
    """A verb phrase in the present perfect, unless its verb has none or is not known."""
    verb, space, rest = past(phrase).partition(" ")
    known = verb in _PERFECT or is_participle(verb) or (verb in _PAST.values() and verb not in ("could", "did"))
    return f"has {_PERFECT.get(verb, verb)}{space}{rest}" if known else phrase


def for_many(phrase: str) -> str:
    """A verb phrase after a plural subject."""
    verb, space, rest = phrase.partition(" ")
    irregular = {"is": "are", "was": "were", "has": "have", "does": "do"}
    return (irregular.get(verb) or VERBS.get(verb) or re.sub("(?<!s)s$", "", verb)) + space + rest


def with_article(phrase: str) -> str:
    """A phrase after `a` or `an`."""
    if not phrase:
        return phrase
    if _SPELLED.match(phrase):
        return f"{'an' if phrase[0].upper() in 'AEFHILMNORSX' else 'a'} {phrase}"
    if re.match(r"1[18](?:\d\d|\d{3})?(?!\d)", phrase):
        return f"an {phrase}"
    word = anyascii(phrase).strip() or phrase
    if not (article := article_before(word)) and (letters := re.match("[A-Za-z][A-Za-z-]*", word)):
        article = _inflector().a(letters[0]).partition(" ")[0]
    return f"{article or 'a'} {phrase}"


def indefinite(phrase: str) -> str:
    """A noun phrase with the indefinite article, if it takes one."""
    determined = phrase.lower().startswith(_ARTICLES)
    return phrase if determined or is_plural(phrase) or is_uncountable(phrase) else with_article(phrase)


def kind(phrase: str) -> str:
    """The same for what a thing is. There, `etching` and `killing` count."""
    if is_plural(phrase) and phrase[0].isupper():
        return f"one of the {phrase.removeprefix('The ')}"
    if head_noun(phrase) in WORDS["pair"]:
        return f"a pair of {phrase}"
    counted = head_noun(phrase).endswith("ing") and head_noun(phrase) not in WORDS["uncountable"] | WORDS["goods"]
    counted |= head_noun(phrase) in {"power", "service", "space"} | WORDS["sorted"]
    return with_article(phrase) if counted and not phrase.lower().startswith(_ARTICLES) else indefinite(phrase)


def definite(name: str) -> str:
    """A name with `the`, if it takes one: `the Labour Party`, `the 1920 general election`."""
    words, at = head_of(name.partition(",")[0])
    first, head = words[0], words[at].lower()
    if first == "International" and head_noun(name) in WORDS["body"]:  # Its commas part a list, and no place.
        head = head_noun(name)
    if first.lower() in ("the", "a", "an") or (first.endswith(("'s", "’s")) and head != "republic"):
        return name
    if _NUMBERED.match(name) or is_decade(name):
        return f"the {name}"
    if first.islower():
        rest = name.partition(" ")[2]  # "the former Soviet Union"
        needed = (
            first == "list"
            or _OF_ONE.match(" ".join(words[at + 1 :]))
            or (rest[:1].isupper() and definite(rest) != rest)
        )
        return f"the {name}" if first.isalpha() and needed else name
    if len(words) == 1:
        return f"the {name}" if head in WORDS["definite name"] else name
    of = words[at + 1 : at + 2] in (["of"], ["for"], ["on"])
    described = (
        at > 0
        and words[at].islower()
        and any(head in WORDS[name] for name in ("event", "definite of", "area", "described"))
    )
    dated = re.match(r"(?:1[5-9]|20)\d\d(?:[-–]\d+)? [A-Z]", name) and words[at].islower() and at > 1
    described |= bool(dated) and head.removesuffix("s") not in WORDS["unit"]
    described |= first[:4].isdecimal() and head in WORDS["event"]
    described |= first in ("National", "Royal") and head in WORDS["site"]
    described &= words[at] not in ("province", "state")
    firm = head == "company" and at > 1 and "and" not in words and "&" not in words
    takes = described or firm or (head in WORDS["definite"] and (at > 0 or of)) or (of and head in WORDS["definite of"])
    takes |= words[at + 1 : at + 2] == ["of"] and head in WORDS["site"]
    return f"the {name}" if takes else name


def determined(name: str) -> str:
    """A name with the article that it takes, if any: `the Labour Party`, `a woman`."""
    noun = head_noun(name)
    counted = name.islower() and any(noun in WORDS[kinds] for kinds in ("person", "venue", "site", "settlement"))
    return indefinite(name) if counted and definite(name) == name else definite(name)


def listed(items: Sequence[str], conjunction: str = "and") -> str:
    """`a, b and c`. A comma comes before the conjunction where an item has either of its own."""
    if len(items) < 2:
        return "".join(items)
    nested = any(f" {conjunction} " in item for item in (items if len(items) > 2 else items[:1]))
    nested |= ", " in items[-2]
    return f"{', '.join(items[:-1])}{',' if nested else ''} {conjunction} {items[-1]}"


def series(values: Sequence[str]) -> str:
    """A list of values. Where they hold commas, semicolons part them: `Tolm, Ohio; Brell, Texas; and Oske, Maine`."""
    if len(values) < 2 or not any(", " in value for value in values):
        return listed(values)
    mark = ";" if len(values) > 2 else ","
    return f"{'; '.join(values[:-1])}{mark} and {values[-1]}"
