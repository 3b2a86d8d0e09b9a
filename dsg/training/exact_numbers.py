"""Mends training texts, so that a model learns to give a number only as its data does."""

import logging
import re
from collections.abc import Sequence
from dataclasses import replace

from dsg.data import Example
from dsg.data.grid import Grid
from dsg.features.grid import tidy
from dsg.features.slots import EXACT_SHARE, NUMBER, backed_share, data_numbers, plain_number, unbacked_numbers
from dsg.search.grid_claims import SCALES, sentences
from dsg.text.values.moments import MONTH, YEAR

logger = logging.getLogger(__name__)

_FARTHEST = 0.03
_SAID = re.compile(rf"(?P<number>{NUMBER.pattern})(?: (?P<scale>{'|'.join(SCALES)})\b)?")
_DAY = re.compile(rf"\b(?:\d\d? )?(?P<month>{MONTH})(?: \d\d?)?(?: ?,| of)? (?={YEAR})")


def with_exact_numbers(splits: Sequence[Sequence[Example]]) -> list[list[Example]]:
    """The pairs of the training and validation splits, with their texts mended."""
    if (share := backed_share(splits[0])) < EXACT_SHARE:
        message = (
            "warning: only %.0f%% of the texts' numbers are in their data, so the model is free to make up its own."
        )
        logger.warning(message, 100 * share)
        return list(map(list, splits))
    mended = [[replace(pair, texts=(exact_text(pair),)) for pair in split] for split in splits]
    changed = [(old.texts[0], new.texts[0]) for old, new in zip(splits[0], mended[0], strict=True) if old != new]
    if changed:
        lost = sum(len(sentences(old)) - len(sentences(new)) for old, new in changed)
        message = "Mended the numbers of %d of %d training texts, and left out %d sentences that no cell backs."
        logger.info(message, len(changed), len(splits[0]), lost)
    return mended


def exact_text(pair: Example) -> str:
    """A rounded number becomes its cell, and a date loses a month that the data lacks.

    A sentence that still has a number from nowhere goes. The first stays, since the others lean on it.
    """
    text, known = pair.texts[0], data_numbers(pair)
    data = " ".join(part for triple in pair.labelled_triples() for part in triple)
    has_months = re.search(rf"{YEAR}-\d\d-", data)
    grid, kept = Grid(pair), list[str]()
    for sentence in sentences(text):
        sentence = _DAY.sub(lambda day: day[0] * bool(has_months or day["month"][:3] in data), sentence)
        sentence = _SAID.sub(
            lambda said: _cell(said, pair, grid) if unbacked_numbers(said[0], known) else said[0], sentence
        )
        if not (kept and unbacked_numbers(sentence, known)):
            kept.append(sentence)
    return "".join(kept).strip() or text


def _cell(said: re.Match[str], pair: Example, grid: Grid) -> str:
    """The cell that some words round, as the table scales it. One in a row that the sentence names comes first."""
    digits = plain_number(said["number"])
    if not re.fullmatch(r"\d+(?:\.\d+)?", digits) or re.fullmatch(YEAR, said["number"]):
        return said[0]
    whole, _, fraction = digits.partition(".")
    step = 10.0 ** (-len(fraction) or len(whole) - len(whole.rstrip("0")))
    reach, steps = min(step, _FARTHEST * float(digits)), ["", *SCALES]
    scale, found = steps.index(said["scale"] or ""), []
    for place, cell in grid.cells.items():
        name = pair.label(pair.triples[place].head).strip("* ")
        for lower in range(scale + 1):
            if (gap := abs(abs(cell.value) / 1000 ** (scale - lower) - float(digits))) < reach:
                number = NUMBER.findall(pair.label(pair.triples[place].tail))[0]
                number = tidy(number) if scale or "," in said[0] else number
                if number not in said.string:
                    found.append((name not in said.string, gap, f"{number} {steps[lower]}".strip()))
    return min(found)[2] if found else said[0]
