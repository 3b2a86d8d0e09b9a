"""Values of any type as the text that their author typed, and text that a spreadsheet cannot take for a formula."""

import json
import math
import re
import struct
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import date, datetime, time
from typing import Any

from dsg.errors import DSGError

_FORMULA = re.compile(r"'*(?:[\t\r]|\s*[=+\-@])")
_SIGNED_NUMBER = re.compile(r" *[+-][\d., ]*(?:[eE][+-]?\d+)?%?")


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


def cell_text(value: Any) -> str:
    """A value as text; empty for a missing one."""
    if isinstance(value, str):
        return value
    if isinstance(value, Formatted):
        return _shown(value)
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
    if isinstance(value, list | dict):
        return json.dumps(value, ensure_ascii=False, default=cell_text)
    if isinstance(value, bytes):
        try:
            return value.decode()
        except UnicodeDecodeError as error:
            raise DSGError(f"{value[:20]!r} is not text. Leave its column out with --ignore-columns.") from error
    return str(value)


def plain(value: Any) -> Any:
    """NumPy's and pandas' values as Python's own, with None for every kind of missing value."""
    if hasattr(value, "tolist"):
        value = value.tolist()
    if type(value).__name__ in ("NAType", "NaTType") or (isinstance(value, float) and math.isnan(value)):
        return None
    if isinstance(value, tuple):
        return list(value)
    return dict(value) if isinstance(value, Mapping) else value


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
    """Apply the number formats that change what a number says: leading zeros and per cent. Nothing is rounded."""
    if isinstance(cell.value, int | float):
        if re.fullmatch(r"0+", cell.number_format):
            return cell_text(cell.value).zfill(len(cell.number_format))
        if re.fullmatch(r"[#,0.]+ ?%", cell.number_format):
            return f"{cell.value * 100:.15g}%"
    return cell_text(cell.value)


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
