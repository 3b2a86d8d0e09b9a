"""Values of any type as the text that their author typed, and text that a spreadsheet cannot take for a formula."""

import json
import math
import re
import struct
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import date, datetime, time, timedelta
from decimal import Decimal
from typing import Any

from dsg.errors import DSGError

SPREADSHEET_ERRORS = frozenset({"#N/A", "#DIV/0!", "#VALUE!", "#REF!", "#NAME?", "#NUM!", "#NULL!", "#SPILL!"})
_FORMULA = re.compile(r"'*(?:[\t\r]|\s*[=+\-@])")
_SIGNED_NUMBER = re.compile(r" *[+-][\d., ]*(?:[eE][+-]?\d+)?%?")
_BARE_JSON = re.compile(r"null|true|false|-?(?:0|[1-9]\d*)(?:\.\d+)?(?:[eE][+-]?\d+)?")


class TypedFloat(float):
    """A JSON number that remembers its spelling, so that 19.90 does not become 19.9."""

    text: str

    def __new__(cls, text: Any) -> "TypedFloat":
        number = super().__new__(cls, text)
        number.text = str(text)
        return number


@dataclass(frozen=True)
class Formatted:
    """A workbook's number or date with its number format."""

    value: Any
    number_format: str


def is_hidden(cell: Any) -> bool:
    """Whether a cell has the format `;;;`, with which people hide one in a workbook."""
    return isinstance(cell, Formatted) and set(cell.number_format) == {";"}


def cell_text(value: Any) -> str:
    """A value as text; empty for a missing one."""
    if isinstance(value, str):
        return value
    if isinstance(value, Formatted):
        return "" if is_hidden(value) else _shown(value)
    if isinstance(value, TypedFloat):
        return value.text
    value = plain(value)
    if value is None:
        return ""
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, float):
        return _float_text(value)
    if isinstance(value, datetime):
        return value.date().isoformat() if value.time() == time() else value.isoformat(" ")
    if isinstance(value, date | time):
        return value.isoformat()
    if isinstance(value, timedelta):
        length = timedelta(value.days, value.seconds, value.microseconds)  # pandas words its own differently.
        return f"-{-length}" if length.days < 0 else str(length)
    if isinstance(value, Decimal) and abs(value.adjusted()) < 100:
        return f"{value:f}"
    if isinstance(value, list | dict):
        return json.dumps(value, ensure_ascii=False, default=cell_text)
    if isinstance(value, bytes):
        try:
            return value.decode()
        except UnicodeDecodeError as error:
            raise DSGError(f"{value[:20]!r} is not text. Leave its column out with --ignore-columns.") from error
    return str(value)


def value_text(value: Any) -> str:
    """A value as a fact's text. Empty where it is unknown: missing, blank, or an error such as `#N/A`."""
    text = cell_text(value).strip()
    return "" if text in SPREADSHEET_ERRORS else text


def json_text(value: Any) -> str:
    """JSON whose values read back as the same texts: 19.90 keeps its zero."""
    value = plain(value)
    if isinstance(value, dict):
        return "{" + ", ".join(f"{json_text(str(key))}: {json_text(item)}" for key, item in value.items()) + "}"
    if isinstance(value, list):
        return "[" + ", ".join(map(json_text, value)) + "]"
    text = "null" if value is None else cell_text(value)
    is_bare = not isinstance(value, str | bytes) and _BARE_JSON.fullmatch(text)
    return text if is_bare else json.dumps(text, ensure_ascii=False)


def plain(value: Any) -> Any:
    """The values of NumPy, pandas and Arrow as Python's own, with None for every kind of missing value."""
    if hasattr(value, "tolist"):
        value = _from_array(value)
    elif hasattr(value, "as_py"):
        value = value.as_py()
    elif hasattr(value, "to_pylist"):
        value = value.to_pylist()
    if type(value).__name__ in ("NAType", "NaTType") or (isinstance(value, float) and math.isnan(value)):
        return None
    if isinstance(value, Decimal) and value.is_nan():
        return None
    if isinstance(value, tuple):
        return list(value)
    return dict(value) if isinstance(value, Mapping) else value


def _from_array(value: Any) -> Any:
    """`tolist`, but for the types that it gets wrong: half and long floats, dates and durations."""
    if type(value).__module__ != "numpy" or value.dtype.char not in "egMm":
        return value.tolist()
    if value.ndim:
        return [plain(item) for item in value]
    if value.dtype.kind == "f":
        return float(str(value))
    if value.tolist() is None:
        return None
    if value.dtype.name.endswith(("Y]", "M]")):  # A month is not its first day, nor some number of days.
        return str(value)
    if value.dtype.name.endswith(("ns]", "ps]", "fs]", "as]")):
        value = value.astype(f"{value.dtype.char}8[us]")
    return str(value) if isinstance(item := value.tolist(), int) else item


def _float_text(number: float) -> str:
    if number.is_integer() and abs(number) < 1e18:
        return str(int(number))
    # Frames and Parquet files widen a 32-bit 19.99 to 19.989999771118164.
    if len(repr(number)) > 15 and abs(number) < 1e38 and _single(number) == number:
        return next(text for digits in range(1, 10) if _single(float(text := f"{number:.{digits}g}")) == number)
    return f"{number:.15g}"


def _single(number: float) -> float:
    return struct.unpack("f", struct.pack("f", number))[0]


def _shown(cell: Formatted) -> str:
    from dsg.data.number_formats import show  # Only workbooks need it.

    return show(cell.value, cell.number_format) or cell_text(cell.value)


def guard_formula(text: str) -> str:
    """Put an apostrophe before text that a spreadsheet would run when it opens a CSV file."""
    return f"'{text}" if _FORMULA.match(text) and not _SIGNED_NUMBER.fullmatch(text) else text


def unguard_formula(text: str) -> str:
    """Undo `guard_formula`."""
    return text[1:] if text.startswith("'") and guard_formula(text[1:]) == text else text


def excerpt(value: Any) -> str:
    """A value, short enough for a message."""
    text = repr(value)
    return text if len(text) <= 80 else f"{text[:77]}..."
