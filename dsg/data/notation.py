"""Settles each column's decimal mark and date order once, from the values of the file that can be read only one way."""

import logging
import re
from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import TypeVar

from dsg.data.columns import fold
from dsg.data.limits import MAX_LOOKAHEAD
from dsg.data.tables.table import SAMPLE_ROWS
from dsg.files import printable
from dsg.text.values.notation import COMMA, DAY_FIRST, POINT, Spelling, spelling_of

logger = logging.getLogger(__name__)

Item = TypeVar("Item")
Key = TypeVar("Key")

_DATE_NAME = re.compile(r"date|day|born|birth|died|release|launch|publish|found|open|creat|updat|expir|due|start|end")
_CODE_NAME = re.compile(r"\b(?:version|firmware|code|sku|id|isbn|ip|section|model|no|nr|ref|phone|telephone|tel|fax)$")
_REMEDY = "To be sure, write the column with decimal points and no thousands separators."


@dataclass
class _Column:
    """The numbers, or the dates, of one column."""

    name: str
    is_date: bool
    #: Each convention that some value needs, with the first such value.
    needed: dict[str, str] = field(default_factory=dict)
    #: The first value that means different things in different conventions.
    ambiguous: str = ""
    #: Whether some value shows that these are amounts or dates, and not lists or codes.
    is_plain: bool = False
    fitting: int = 0
    misfits: int = 0
    is_settled: bool = False
    is_rewritten: bool = False
    convention: str | None = None

    def add(self, text: str, spelling: Spelling) -> None:
        meanings = set(spelling.readings.values())
        self.misfits += not meanings
        self.fitting += bool(meanings)
        self.is_plain |= bool(meanings) and spelling.is_plain
        if len(spelling.readings) == 1:
            self.needed.setdefault(next(iter(spelling.readings)), text)
        elif len(meanings) > 1:
            self.ambiguous = self.ambiguous or text

    def read(self, text: str, spelling: Spelling) -> str:
        """A value in the column's convention, or in the only one that it fits. Otherwise it stays as typed."""
        meanings = set(spelling.readings.values())
        if not self.is_rewritten:
            return text
        return meanings.pop() if len(meanings) == 1 else spelling.readings.get(self.convention or "", text)

    @property
    def holds_values(self) -> bool:
        """False for lists such as `38,40` beside `38,40,42`, and for sizes such as `10/12/14`."""
        if self.is_plain:
            return self.fitting > self.misfits
        return not self.misfits and (not self.is_date or bool(_DATE_NAME.search(fold(self.name))))


class Notation:
    """The conventions of one file. `delimiter` is its separator, if it is CSV."""

    def __init__(self, name: str, delimiter: str = ",") -> None:
        self._name, self._delimiter = name, delimiter
        self._columns: dict[tuple[str, bool], _Column] = {}

    def settle(
        self, rows: Iterable[tuple[Item, Sequence[tuple[Key, str, str]]]]
    ) -> Iterator[tuple[Item, dict[Key, str]]]:
        """Take each row with the (key, column, text) of its values, and yield it with the new texts by their keys.

        Rows are held back while a later one may still show how to read them.
        """
        waiting: deque[tuple[Item, list[tuple[Key, _Column, str, Spelling]]]] = deque()
        for count, (row, values) in enumerate(rows, 1):
            waiting.append((row, [found for value in values if (found := self._observe(*value))]))
            is_open = any(map(self._is_open, self._columns.values()))
            has_unsettled = not all(column.is_settled for column in self._columns.values())
            if len(waiting) < MAX_LOOKAHEAD and (is_open or (has_unsettled and count < SAMPLE_ROWS)):
                continue
            yield from self._release(waiting)
        yield from self._release(waiting)
        for column in self._columns.values():
            if len(column.needed) > 1 and column.holds_values:
                mixed = " and ".join(f"{text!r} has {convention}" for convention, text in column.needed.items())
                self._warn(column, f"{mixed}. Write the whole column in one way, and check its ambiguous values.")

    def _observe(self, key: Key, name: str, text: str) -> tuple[Key, _Column, str, Spelling] | None:
        if not (spelling := spelling_of(text)) or _CODE_NAME.search(fold(name)):
            return None
        if not (column := self._columns.get((name, spelling.is_date))):
            column = self._columns[name, spelling.is_date] = _Column(name, spelling.is_date)
        column.add(text, spelling)
        return key, column, text, spelling

    def _is_open(self, column: _Column) -> bool:
        """Whether to read on for a value that decides. Between commas, `1,250` is too common to wait for."""
        is_in_doubt = column.is_date or self._delimiter != ","
        return not column.is_settled and not column.needed and bool(column.ambiguous) and is_in_doubt

    def _release(
        self, waiting: deque[tuple[Item, list[tuple[Key, _Column, str, Spelling]]]]
    ) -> Iterator[tuple[Item, dict[Key, str]]]:
        for column in self._columns.values():
            if not column.is_settled and (column.needed or column.ambiguous):
                self._settle(column)
        while waiting:
            row, values = waiting.popleft()
            texts = ((key, text, column.read(text, spelling)) for key, column, text, spelling in values)
            yield row, {key: new for key, text, new in texts if new != text}

    def _settle(self, column: _Column) -> None:
        """Take the column's own convention or, failing that, the rest of the file's."""
        column.is_settled = True
        # A column of `1,2` and `2,3` may hold lists, unless something speaks for decimal commas.
        is_doubtful = not (column.is_date or column.is_plain or column.ambiguous or self._delimiter == ";")
        if not column.holds_values or (is_doubtful and self._shared(column) != COMMA):
            return
        column.is_rewritten = True
        if len(column.needed) < 2:
            column.convention = next(iter(column.needed), None) or self._shared(column) or self._assumed(column)
        if column.convention not in (None, POINT):
            logger.info("%s: %s is read with %s", self._name, printable(column.name), column.convention)

    def _shared(self, column: _Column) -> str | None:
        """What all the other columns need. Those that surely hold amounts or dates count first."""
        others = [each for each in self._columns.values() if each.is_date == column.is_date and each.holds_values]
        needed = {convention for each in others if each.is_plain for convention in each.needed}
        if not needed and self._delimiter != ",":
            needed = {convention for each in others for convention in each.needed}
        return needed.pop() if len(needed) == 1 else None

    def _assumed(self, column: _Column) -> str | None:
        """Nothing in the file decides, so say how the column is read."""
        text = column.ambiguous
        if column.is_date and re.search(r"\d\.\d\d?\.\d", text):  # Dates with points have the day first everywhere.
            return DAY_FIRST
        if column.is_date:
            self._warn(column, f"{text!r} may have the day or the month first, so both pass. Write it as 2019-07-01.")
        elif self._delimiter == ";" and "," in text and not re.search("[$£]", text):
            self._warn(column, f"{text!r} is read with a decimal comma, as is usual between semicolons. {_REMEDY}")
            return COMMA
        elif self._delimiter == ";" or any(COMMA in each.needed for each in self._columns.values() if each.is_plain):
            self._warn(column, f"{text!r} is read with a decimal point, though it may have a decimal comma. {_REMEDY}")
        return None

    def _warn(self, column: _Column, problem: str) -> None:
        logger.warning("warning: %s, %s: %s", self._name, printable(column.name), printable(problem))
