"""Lines outputs up with rows of data, and rows with their references."""

import logging
import os
from collections.abc import Hashable, Iterable, Sequence
from typing import NamedTuple

from dsg.data import Example
from dsg.data.outputs import read_outputs_for
from dsg.errors import DSGError
from dsg.files import StrPath

logger = logging.getLogger(__name__)

Outputs = StrPath | Iterable[str]


class Input(NamedTuple):
    """One distinct input: the rows that hold it, and all of their texts."""

    rows: list[int]
    references: list[str]


class Corpus:
    """The rows that are scored. Rows with equal data share their references.

    `rows` is the first and last row to keep, counted from 1. With `distinct`, only the first row of each input is kept.
    """

    def __init__(
        self, examples: Sequence[Example], rows: tuple[int, int] | None = None, distinct: bool = False
    ) -> None:
        if not examples:
            raise DSGError("The data has no rows, so there is nothing to score.")
        first, last = rows or (1, len(examples))
        if not 1 <= first <= last <= len(examples):
            raise DSGError(f"Rows {first}-{last} were asked for, but the data has rows 1-{len(examples)}.")
        chosen = list(examples[first - 1 : last])
        self.inputs = _group(chosen)
        kept = [group.rows[0] for group in self.inputs] if distinct else range(len(chosen))
        self.examples = [chosen[row] for row in kept]
        if distinct:
            self.inputs = [Input([row], group.references) for row, group in enumerate(self.inputs)]
        # For each number of outputs that can be lined up, the place of each kept row among them.
        self._places: dict[int, Sequence[int]] = {
            len(examples): [first - 1 + row for row in kept],
            len(chosen): kept,
            len(kept): range(len(kept)),
        }
        self._covered = {len(each): each for each in (examples, chosen, self.examples)}

    def line_up(self, outputs: Outputs, name: str) -> list[str]:
        """One text for each row that is scored, from a file or a collection."""
        if isinstance(outputs, str | os.PathLike):
            name, texts = os.fspath(outputs), read_outputs_for(outputs, self._covered)
        else:
            texts = list(outputs)
        for number, text in enumerate(texts, 1):
            if not isinstance(text, str):
                raise DSGError(f"{name}: output {number} is {text!r}, not a string.")
        if len(texts) not in self._places:
            raise DSGError(
                f"{name} has {len(texts):,} outputs, but the data has {len(self.examples):,} rows. "
                + self._remedy(texts)
            )
        texts = [texts[place] for place in self._places[len(texts)]]
        if empty := sum(not text.strip() for text in texts):
            logger.warning("%s: %d of %d outputs are empty, and are scored as such.", name, empty, len(texts))
        return texts

    def own_references(self) -> list[str | None]:
        """The first text of each row, which stands for the references in scores that need none."""
        return [next(iter(_texts(example)), None) for example in self.examples]

    def _remedy(self, texts: Sequence[str]) -> str:
        count = len(texts)
        if (surplus := texts[len(self.examples) :]) and not "".join(surplus).strip():
            return f"The last {len(surplus):,} are blank lines, which count as outputs: remove them."
        if count == len(self.inputs):
            return f"Those hold {count:,} distinct inputs: if there is one output for each of them, pass --distinct."
        if 0 < count < len(self.examples):
            return f"Give one output for each row, or name the rows that they cover, as in --rows 1-{count}."
        return "Give one output for each row, in the same order."


def _texts(example: Example) -> list[str]:
    return [text for text in example.texts if text.strip()]


def _group(examples: Sequence[Example]) -> list[Input]:
    groups: dict[Hashable, Input] = {}
    for row, example in enumerate(examples):
        # Two rows that both lack data have nothing in common.
        key = example.data_key() if example.triples or example.labels else row
        group = groups.setdefault(key, Input([], []))
        group.rows.append(row)
        group.references.extend(_texts(example))
    return list(groups.values())
