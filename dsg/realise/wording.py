"""Spells data the way that a corpus's texts spell it, so that it can be copied."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from dsg.data import Example
from dsg.text.locales import spell_day
from dsg.text.values.date_forms import iso_parts

DateStyle = Literal["iso", "day-first", "month-first"]

_ARTICLE = re.compile(r" (an?) (?:([aeio])|[bcdfgjklmnpqrstvwz])", re.IGNORECASE)
# Only beginnings whose sound is certain: not "unionised", "herb", "NATO" or "NHL".
_VOWEL_SOUND = re.compile(
    r"[ai]|e(?!u|we)|o(?!n[ce]|u)|out|u(?:[lmpr][^aeiouy]|n[^ai])|h(?:onou?r|onest|our|eir)|8|18\d\d\b"
)
_CONSONANT_SOUND = re.compile(
    r"[bcdgjkpqtvwyz2-79]|[flmnrs](?=[^\W\d_])|eu|h(?!onou?r|onest|our|eir|erb|omage)[aeiouy]|1[^18]|one\b|uni[otvq]|us[eu]"
)
_STRAY_SPACE = re.compile(r"(?<=\S)\s+(?=[,.)](?:[\s,.)]|$))|(?<=\()\s+")


def spell_date(value: str, style: DateStyle) -> str:
    """An ISO date in words, as precise as it is (`2005-00-00` is a year). Any other value stays as it is."""
    if style == "iso" or not (parts := iso_parts(value)):
        return value
    year, month, day = parts
    return spell_day(year, month, day, month_first=style == "month-first") if month else str(year)


def article_before(word: str) -> str | None:
    """The English indefinite article that a word takes, if its spelling tells."""
    start = word[0].lower() + (word[1:] if word[1:2].islower() or word[0].isdigit() else "")
    return "an" if _VOWEL_SOUND.match(start) else "a" if _CONSONANT_SOUND.match(start) else None


@dataclass(frozen=True)
class Wording:
    """How a corpus writes the things that data and text may spell differently."""

    dates: DateStyle = "day-first"
    keeps_underscores: bool = False
    tokenised: bool = False
    english_articles: bool = False

    @classmethod
    def learn(cls, pairs: Sequence[Example]) -> "Wording":
        """Choose the spellings that the texts use most."""
        dates: Counter[DateStyle] = Counter({"day-first": 0, "month-first": 0, "iso": 0})
        articles: Counter[tuple[str, bool]] = Counter()
        underscores = spaced = definite = 0
        for pair in pairs:
            text = pair.texts[0]
            spaced += bool(_STRAY_SPACE.search(text))
            definite += "the" in text.lower().split()
            articles.update((article.lower(), bool(vowel)) for article, vowel in _ARTICLE.findall(text))
            for label in map(pair.label, pair.nodes()):
                if iso_parts(label):
                    dates.update([style for style in dates if spell_date(label, style) in text])
                elif "_" in label:
                    underscores += (label in text) - (label.replace("_", " ") in text)
        misfits = articles["a", True] + articles["an", False]
        # A table's texts may have had no occasion for "an".
        english = articles["an", True] > 4 * misfits or (not misfits and min(articles["a", False], definite) >= 10)
        return cls(dates.most_common(1)[0][0], underscores > 0, 2 * spaced > len(pairs), english)

    def node(self, label: str) -> str:
        """The words of a name or value."""
        label = label.strip()
        if len(label) > 2 and label[0] == label[-1] == '"' and '"' not in label[1:-1]:
            label = label[1:-1]
        return spell_date(label if self.keeps_underscores else label.replace("_", " "), self.dates)

    def text(self, text: str) -> str:
        """A training text without stray spaces round its punctuation, unless the corpus is written that way."""
        return " ".join((text if self.tokenised else _STRAY_SPACE.sub("", text)).split())
