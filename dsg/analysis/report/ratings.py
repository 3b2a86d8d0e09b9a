"""A blinded sheet on which outputs are rated as publishable or not, and each system's share from a filled one."""

import hashlib
import logging
import os
import random
from collections import Counter
from statistics import NormalDist
from typing import NamedTuple

from dsg.data import Columns, Example
from dsg.data.cells import cell_text, excerpt
from dsg.data.columns import fold
from dsg.data.formats import Format, declared_format, open_table
from dsg.data.rows import is_table_path, write_table
from dsg.data.streams import open_stream
from dsg.data.tables.table import Style
from dsg.errors import DSGError
from dsg.files import StrPath
from dsg.metrics import Comparison

logger = logging.getLogger(__name__)

_QUESTION = "publishable (yes if it is grammatical and every relation that it states is right, else no)"
_ANSWERS = dict.fromkeys(("yes", "y", "true", "1"), True) | dict.fromkeys(("no", "n", "false", "0"), False)
_Z = NormalDist().inv_cdf(0.975)


class Rating(NamedTuple):
    """A system's rated outputs, with the 95% Wilson interval of the publishable share."""

    publishable: int
    rated: int
    share: float
    low: float
    high: float

    @classmethod
    def of(cls, publishable: int, rated: int) -> "Rating":
        centre = (publishable + _Z**2 / 2) / (rated + _Z**2)
        half = _Z / (rated + _Z**2) * (publishable * (rated - publishable) / rated + _Z**2 / 4) ** 0.5
        return cls(publishable, rated, publishable / rated, max(0.0, centre - half), min(1.0, centre + half))


def check_new_sheet(path: StrPath, size: int) -> None:
    """Refuse, before any work is done, a sheet that could not or should not be written."""
    if not is_table_path(path):
        raise DSGError(f"{path}: a rating sheet's name must end in .csv, .tsv or .xlsx.")
    if os.path.exists(path):
        raise DSGError(f"{path} exists, and may hold ratings. Read it with --ratings, or remove it for a new sheet.")
    if size < 1:
        raise DSGError(f"A rating sheet needs at least one example, not {size}.")


def write_rating_sheet(comparison: Comparison, path: StrPath, size: int = 100, seed: int = 0) -> int:
    """Write all systems' outputs for `size` random inputs, shuffled and unnamed, and return the number of items.

    An item's code comes from its data and text alone. So no key has to be kept, and equal outputs are rated once.
    """
    check_new_sheet(path, size)
    generator = random.Random(seed)
    inputs = list({example.data_key(): row for row, example in enumerate(comparison.examples)}.values())
    items = {}
    for row in generator.sample(inputs, min(size, len(inputs))):
        example = comparison.examples[row]
        facts = "\n".join(" | ".join(triple) for triple in example.labelled_triples())
        for scores in comparison.systems.values():
            text = scores.runs[0].texts[row] or ""
            items[_code(row, example, text)] = [facts, text]
    # Sorting first keeps the systems' order on the command line out of the shuffle.
    rows = [[code, *cells, ""] for code, cells in sorted(items.items())]
    generator.shuffle(rows)
    write_table(path, [["item", "data", "text", _QUESTION], *rows], Style(has_bom=True))
    logger.info("%s holds %d texts to rate. Fill in its last column, and pass it as --ratings.", path, len(rows))
    return len(rows)


def read_ratings(comparison: Comparison, path: StrPath) -> dict[str, Rating]:
    """Each system's rating, from a sheet that was written for the same data and outputs."""
    answers = _read_answers(path)
    sampled = {code.partition("-")[0] for code in answers}
    rows = [(row, example) for row, example in enumerate(comparison.examples) if _row_code(row) in sampled]
    ratings, claimed = {}, set()
    for name, scores in comparison.systems.items():
        codes = [_code(row, example, scores.runs[0].texts[row] or "") for row, example in rows]
        counts = Counter(answers[code] for code in codes if code in answers)
        claimed.update(codes)
        rated = counts[True] + counts[False]
        if counts.total() < len(sampled) or not rated:
            # What is left would be the outputs that it shares with other systems, which are no fair sample.
            logger.warning(
                "%s gets no rating: %s rates its output for %d of %d inputs.", name, path, rated, len(sampled)
            )
            continue
        if counts[None]:
            logger.warning("%s: %d of the %d outputs of %s are not rated yet.", path, counts[None], len(codes), name)
        ratings[name] = Rating.of(counts[True], rated)
    if not ratings:
        raise DSGError(f"{path} rates none of these systems. Give the data and outputs that it was made from.")
    if strays := len(answers.keys() - claimed):
        logger.warning("%s: %d items belong to none of these systems, and are left out.", path, strays)
    return ratings


def _row_code(row: int) -> str:
    return f"r{row + 1}"


def _code(row: int, example: Example, text: str) -> str:
    content = "\0".join([*(part for triple in example.labelled_triples() for part in triple), text])
    return f"{_row_code(row)}-{hashlib.sha256(content.encode()).hexdigest()[:8]}"


def _read_answers(path: StrPath) -> dict[str, bool | None]:
    answers: dict[str, bool | None] = {}
    with (
        open_stream(path) as stream,
        open_table(stream, declared_format(stream) or Format.DELIMITED, Columns(text="text", id="item")) as table,
    ):
        keys = {fold(key).partition(" ")[0]: key for key in reversed(table.header)}
        if not {"item", "publishable"} <= keys.keys():
            raise DSGError(f"{path} needs the columns `item` and `publishable`, as --rating-sheet writes them.")
        for place, row in table.rows:
            code, typed = (cell_text(row.get(keys[name])).strip().lower() for name in ("item", "publishable"))
            if typed and typed not in _ANSWERS:
                raise DSGError(f"{place}: {excerpt(typed)} is no rating. Write yes or no, or leave the cell empty.")
            if code in answers or not code:
                raise DSGError(f"{place}: the item {excerpt(code)} is missing or repeated. Each must stand once.")
            answers[code] = _ANSWERS.get(typed)
    if all(answer is None for answer in answers.values()):
        raise DSGError(f"{path} has no ratings yet. Write yes or no in its `publishable` column.")
    return answers
