"""Plants one error of a given kind in a text. It shares no rule with the audit, whose recall it measures."""

import random
import re
from collections import defaultdict
from collections.abc import Callable, Iterable
from dataclasses import replace
from typing import NamedTuple

from dsg.data import Example, Triple
from dsg.text.locales import MONTHS

UNIT_SWAPS = {
    **{"metres": "feet", "meters": "feet", "feet": "metres", "kilometres": "miles", "kilometers": "miles"},
    **{"km": "miles", "minutes": "hours", "g": "kg", "grams": "ounces", "cm": "inches", "mm": "cm", "inches": "cm"},
    **{"kg": "lb", "lb": "kg", "£": "$", "$": "€", "€": "£", "pounds": "dollars"},
}
_UNIT = re.compile(rf"(?<=\d)\s?(?:square )?({'|'.join(u for u in UNIT_SWAPS if u.isalpha())})\b|([£$€])(?=\d)")
_NAMES_A_UNIT = re.compile(r"(?i)metre|feet|minute|\d ?(g|kg|cm|mm)\b|[£$€]|[_(](cm|mm|in|kg|lb|usd|eur)\b")
_ISO = re.compile(r"(\d{4})-\d\d-\d\d")
_NUMBER = re.compile(r"(?<![\w.,/-])\d+(?:,\d{3})*(?:\.\d+)?(?![\d/]|-\d|[.,]\d|st|nd|rd|th)")
_ANSWERS = {"yes": "no", "no": "yes", "true": "false", "false": "true"}


class Planted(NamedTuple):
    """A changed pair. An error is caught by a span that touches one of `places`."""

    example: Example
    places: list[tuple[int, int]]


def plain(label: str) -> str:
    """A value as a text would write it."""
    return re.sub(r"\s*\(.*\)$|\.0$", "", label.replace("_", " ").replace('"', "").strip()).removesuffix(".0")


class Planter:
    """Each method changes an example's one text, or returns None where the text offers no place for that error."""

    def __init__(self, corpus: Iterable[Example], seed: int = 0) -> None:
        self.random = random.Random(seed)
        names: dict[str, set[str]] = defaultdict(set)
        for example in corpus:
            for head, relation, tail in example.triples:
                names[f"head of {relation}"].add(plain(head))
                names[relation].add(plain(tail))
        self.names = {role: sorted(name for name in found if name[:1].isupper()) for role, found in names.items()}
        self.kinds: dict[str, Callable[[Example], Planted | None]] = {
            "name": self.name,
            "number": self.number,
            "date": self.date,
            "unit": self.unit,
            "swapped fields": self.swap,
            "flipped yes/no": self.flip,
        }

    def name(self, example: Example) -> Planted | None:
        """Put another name that the corpus has in the same role."""
        text, data = example.texts[0], plain(" ".join(part for triple in example.triples for part in triple) + ".")
        edits = []
        for head, relation, tail in example.triples:
            for label, role in ((head, f"head of {relation}"), (tail, relation)):
                others = [name for name in self.names[role] if name.lower() not in data.lower()]
                if plain(label)[:1].isupper() and others and (place := _find(plain(label), text)):
                    edits.append((*place, self.random.choice(others)))
        return self._one_of(example, edits)

    def number(self, example: Example) -> Planted | None:
        """Change one digit of a number that the data gives."""
        given = {plain(tail).split(" ")[0].lstrip("£$€") for _, _, tail in example.triples}
        given |= {number for _, _, tail in example.triples if "£" in tail for number in re.findall(r"\d+", tail)}
        edits = []
        for match in _NUMBER.finditer(example.texts[0]):
            if match[0].replace(",", "") in given:
                at = self.random.choice([i for i, character in enumerate(match[0]) if character.isdigit()])
                digit = self.random.choice([d for d in "123456789" if d != match[0][at]])
                edits.append((*match.span(), match[0][:at] + digit + match[0][at + 1 :]))
        return self._one_of(example, edits)

    def date(self, example: Example) -> Planted | None:
        """Move a date's year, month or day."""
        text, edits = example.texts[0], []
        for year in _ISO.findall(" ".join(tail for _, _, tail in example.triples)):
            if place := _find(year, text):
                edits.append((*place, str(int(year) + self.random.choice([-10, -2, -1, 1, 3]))))
                before = max(0, place[0] - 22)
                for match in re.compile("|".join(MONTHS)).finditer(text, before, place[0]):
                    edits.append((*match.span(), self.random.choice([m for m in MONTHS if m != match[0]])))
                for match in re.compile(r"\b\d\d?(?=(st|nd|rd|th)?\b)").finditer(text, before, place[0]):
                    edits.append((*match.span(), str(int(match[0]) % 28 + 1)))
        return self._one_of(example, edits)

    def unit(self, example: Example) -> Planted | None:
        """Change the unit of a number whose unit the data gives."""
        text = example.texts[0]
        given = [
            plain(tail) + " " + tail for _, relation, tail in example.triples if _NAMES_A_UNIT.search(relation + tail)
        ]
        edits = []
        for match in _UNIT.finditer(text):
            group = match.lastindex or 0
            near = re.findall(r"\d[\d,.]*\d|\d", text[: match.start()] if group == 1 else text[match.end() :])
            if any(near[-1 if group == 1 else 0].replace(",", "") in value for value in given):
                edits.append((*match.span(group), UNIT_SWAPS[match[group]]))
        return self._one_of(example, edits)

    def swap(self, example: Example) -> Planted | None:
        """Exchange the values of two fields of one subject: two names, or two numbers."""
        text, found = example.texts[0], []
        for head, relation, tail in example.triples:
            value = plain(tail)
            if (place := _find(value, text)) and text.count(value) == 1 and (value[0].isupper() or value[0].isdigit()):
                found.append((place, head, relation, value))
        pairs = [
            (a, b)
            for a in found
            for b in found
            if a[0][1] < b[0][0] and a[1] == b[1] and a[2] != b[2] and a[3][0].isdigit() == b[3][0].isdigit()
        ]
        if not pairs:
            return None
        a, b = self.random.choice(pairs)
        return edited(example, [(*a[0], b[3]), (*b[0], a[3])])

    def flip(self, example: Example) -> Planted | None:
        """Turn a yes/no field round in the data, so that the writer's own wording is now the wrong way."""
        text, triples = example.texts[0], list(example.triples)
        for index, (head, relation, tail) in enumerate(triples):
            topic = (
                "famil|kid|child|adult"
                if relation == "familyFriendly"
                else max(re.findall("[a-z]+", relation.lower()), key=len, default="")[:5]
            )
            if tail.lower() in _ANSWERS and (places := [m.span() for m in re.finditer(topic, text, re.IGNORECASE)]):
                triples[index] = Triple(head, relation, _ANSWERS[tail.lower()])
                return Planted(replace(example, triples=tuple(triples)), places)
        return None

    def _one_of(self, example: Example, edits: list[tuple[int, int, str]]) -> Planted | None:
        return edited(example, [self.random.choice(edits)]) if edits else None


def _find(value: str, text: str) -> tuple[int, int] | None:
    match = re.search(rf"(?<![\w.,-]){re.escape(value)}(?![\w-]|[.,]\d)", text) if value else None
    return match.span() if match else None


def edited(example: Example, edits: list[tuple[int, int, str]]) -> Planted:
    """Replace characters `[start, end)` for each edit, given in text order."""
    text, places, shift = example.texts[0], [], 0
    for start, end, new in edits:
        text = text[: start + shift] + new + text[end + shift :]
        places.append((start + shift, start + shift + len(new)))
        shift += len(new) - (end - start)
    return Planted(replace(example, texts=(text,)), places)
