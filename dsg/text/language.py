"""Whether a text is in English, and if not, in which language."""

import re
from collections.abc import Iterable
from functools import cache
from typing import Any

from dsg.text.locales import MONTHS
from dsg.text.values.dates import month_names
from dsg.text.words import Words

# How many times likelier than English another language must be. A few words show little, and then count as English.
_ODDS = 50
# To read a text's values in a second language as well loses little, so that takes less.
_READING_ODDS = 10
_ENGLISH = re.compile(
    r"\b(?:the|and|with|from|its?|has|are|were|which|that|this|born|(?:is|was) (?:an?|of|\w+ed|\w+ (?:of|by|to)))\b",
    re.IGNORECASE,
)
# Signs of another language in a text without accents: its commonest words, a decimal comma, a capitalised month.
_SMALL_WORDS = frozenset(
    """der die das den dem aus auf bei sind und ist hat ein eine im mit von vom bis wurde kostet
    le les du des une est et au avec el los las es en y
    tiene una del con il di ha della em com uma tem foi het een heeft met og er har och med w z ze jest je v na se ve
    ja oli yang dan""".split()  # noqa: SIM905
)
_FOREIGN_FIGURE = re.compile(r"\d,\d\d?(?!\d)|\d\.\d{3} [A-Z]|\d\. [A-Z][a-z]+\W*$|[a-z] [A-Z][a-z]+ \d{4}\W*$")
# The languages whose months are known without being named. Of two that fit a date alike, the first is taken.
_DATED = (
    "de fr es it pt nl ru pl uk cs sv da no fi tr hu ro el id bg sk hr sl sr lt lv et ca ar he hi bn fa ta te ur sw"
)
_NAME = r"([^\s\d.,;:()/-]{3,})"
_FULL_DATE = re.compile(rf"[0-9](?<![\d.,]\d)\d?(?:\.|er|º)? (?:de )?{_NAME}\.?,? (?:del? )?\d{{4}}(?!\d)")
_BESIDE_A_NUMBER = re.compile(
    rf"(?<![\d.,])\d\d?(?:\.|er|º)? (?:de )?{_NAME}|(?<!\w){_NAME} (?=(?:del? )?\d{{4}}|\d\d?\.)"
)
_ENGLISH_MONTHS = frozenset(name.lower()[:size] for name in MONTHS for size in (3, 4, 9))
# Two of these settle it, even in a text that quotes another language. So does one, among English function words.
_ONLY_ENGLISH = frozenset(["the", "and", "is", "with", "by", "from"])


def is_foreign(text: str, names: Iterable[str] = ()) -> bool:
    """Whether a text is clearly in another language. Capitalised words, and those of `names`, belong to none."""
    items = Words(text).items
    signs = len(_ONLY_ENGLISH.intersection(item.text for item in items))
    lower = [item for item in items if item.text.islower()]
    if signs > 1 or (signs and 2 * sum(item.function for item in lower) >= len(lower)):
        return False
    known = {item.folded for name in names for item in Words(name).items}
    words = [item.text for item in items if not (item.digits or item.capital) and item.folded not in known]
    small = _SMALL_WORDS.intersection(item.folded for item in (*items[:1], *lower)) - known
    if len(small) > 1 and not any(item.function and item.folded not in small for item in lower):
        return True  # Too few words for the identifier, as in "Die Wohnung hat 3 Zimmer".
    if not words:
        return False
    chances = dict(_identifier().rank(" ".join(words).lower()))
    return max(chances.values()) > _ODDS * chances["en"]


def has_english_words(text: str) -> bool:
    """Whether a text has words that hardly any other language does."""
    return bool(_ENGLISH.search(text))


def language_of_date(text: str) -> str:
    """A language that has the month of a full date in a text, such as `1. Dezember 1931`, or else English."""
    names = _FULL_DATE.findall(text)
    return next(iter(_with_month(names)), "en") if names else "en"


def language_of(text: str, telling: Iterable[str]) -> str:
    """The language in which to read a text's values. `telling` are the words that show it: no names."""
    if _ENGLISH.search(text) or not _may_be_foreign(text, sample := " ".join(telling)):
        return language_of_date(text)
    chances = dict(_identifier().rank(sample.lower()))
    best = max(chances, key=chances.__getitem__)
    if best == "en":
        return language_of_date(text)
    if dated := _with_month(before or after for before, after in _BESIDE_A_NUMBER.findall(text)):
        return max(dated, key=lambda language: chances.get(language, 0))
    return best if chances[best] > _READING_ODDS * chances["en"] else "en"


def _may_be_foreign(text: str, sample: str) -> bool:
    """The identifier takes a second and 115 MB to load, which an English corpus should seldom pay."""
    if not sample.isascii() or not _SMALL_WORDS.isdisjoint(sample.split()):
        return True
    return bool(sample and _FOREIGN_FIGURE.search(text)) and _ENGLISH_MONTHS.isdisjoint(sample.lower().split())


def _with_month(names: Iterable[str]) -> list[str]:
    """The languages that have one of these words as a month, where English does not."""
    foreign = {name.lower() for name in names} - _ENGLISH_MONTHS
    return [code for code in _DATED.split() if not foreign.isdisjoint(month_names(code))] if foreign else []


@cache
def _identifier() -> Any:
    from py3langid.langid import MODEL_FILE, LanguageIdentifier

    return LanguageIdentifier.from_model_file(MODEL_FILE, norm_probs=True)
