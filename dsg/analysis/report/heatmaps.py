"""A model's attention and supportiveness for the outputs that most need explaining."""

import unicodedata
from collections.abc import Sequence
from typing import Any, NamedTuple, Protocol

import numpy as np

from dsg.analysis.report.examples import Json
from dsg.auditing.pair import PairAudit
from dsg.data import Example

_TAGS = ("<entity>", "<relation>", "<end>")


class _Word(NamedTuple):
    """`places` are its pieces. `unit` is `entity` or `relation` in the data, and `opens` marks its first word."""

    text: str
    places: list[int]
    unit: str = ""
    opens: bool = False


class Explainer(Protocol):
    """What the report needs of a model."""

    def explain(self, example: Example, text: str) -> Any:
        """`source` and `target` pieces, and `attention` and `supportiveness` (or None) as [target][source]."""


def heat_maps(model: Explainer, audits: Sequence[PairAudit | None], count: int) -> dict[int, Json]:
    """Maps, by row, for the `count` outputs with most unsupported words. Values are whole percentages."""
    usable = [(row, audit) for row, audit in enumerate(audits) if audit and audit.words and audit.example.triples]
    maps = {}
    for row, audit in sorted(usable, key=lambda item: -item[1].unsupported_share)[:count]:
        maps[row] = _in_words(model.explain(audit.example, audit.text))
    return maps


def _in_words(explanation: Any) -> Json:
    """A data word has all its pieces' attention and their best support; a text's word, the mean over its pieces.

    The tags that part the data share a last column, so that each row of attention still sums to 1.
    """
    source, target = _words(explanation.source), _words(explanation.target)
    if tags := [place for place, piece in enumerate(explanation.source) if piece in _TAGS]:
        source.append(_Word("(separators)", tags, "tags", opens=True))

    def pooled(matrix: Sequence[Sequence[float]], pool: Any) -> list[list[int]]:
        values = np.array(matrix, dtype=float)
        columns = np.stack([pool(values[:, word.places], axis=1) for word in source], axis=1)
        return [np.rint(100 * columns[word.places].mean(axis=0)).astype(int).tolist() for word in target]

    return {
        "source": [(word.text, word.unit, word.opens) for word in source],
        "target": [word.text for word in target],
        "attention": pooled(explanation.attention, np.sum),
        "supportiveness": pooled(explanation.supportiveness, np.max) if explanation.supportiveness else None,
    }


def _words(pieces: Sequence[str]) -> list[_Word]:
    """A space or a tag starts a word. A piece that reads as nothing, such as half a character, joins the next."""
    words: list[_Word] = []
    waiting: list[int] = []
    unit, opens, spaced = "", False, True
    for place, piece in enumerate(pieces):
        if piece in _TAGS:
            unit, opens, spaced = piece.strip("<>"), True, True
            continue
        waiting.append(place)
        spaced = spaced or piece[:1].isspace()
        if text := piece.strip():
            joins = not (spaced or _stands_alone(pieces, words[-1].places[-1]) or _stands_alone(pieces, place))
            word = words.pop() if joins else _Word("", [], unit, opens)
            words.append(word._replace(text=word.text + text, places=word.places + waiting))
            waiting, opens, spaced = [], False, False
    return words


def _stands_alone(pieces: Sequence[str], place: int) -> bool:
    """Punctuation looks ahead to the next fact, and would blur its word's row. Chinese has no spaces to go by.

    A sign inside a word, as in 3.5 or O'Neil, stays there.
    """
    piece = pieces[place]
    if any(character.isalnum() for character in piece):
        return unicodedata.east_asian_width(piece[-1]) == "W"
    is_accent = unicodedata.category(piece[-1]).startswith("M")
    before, after = "".join(pieces[:place])[-1:], "".join(pieces[place + 1 :])[:1]
    is_inside = len(piece) == 1 and (before + after).isalnum() and len(before + after) == 2
    return not (is_accent or is_inside)
