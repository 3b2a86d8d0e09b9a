"""Users' text and file names, in a form that cannot steer a terminal or fail to encode."""

import re
from collections.abc import Iterable
from typing import IO, Any, cast

_UNPRINTABLE = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\ud800-\udfff]|\r(?!\n)")


def printable(text: str) -> str:
    r"""Spell out control characters as JSON does (`\u001b`), and a file name's bytes that are not UTF-8 (`\xe9`)."""
    return _UNPRINTABLE.sub(_spelled, text)


def _spelled(match: re.Match[str]) -> str:
    code = ord(match[0])
    return f"\\x{code - 0xDC00:02x}" if 0xDC80 <= code <= 0xDCFF else f"\\u{code:04x}"


class _Guarded:
    def __init__(self, stream: IO[str]) -> None:
        self._stream = stream

    def __getattr__(self, name: str) -> Any:
        return getattr(self._stream, name)

    def write(self, text: str) -> int:
        start = text.startswith("\r")  # A progress bar redraws its line.
        self._stream.write(text[:start] + printable(text[start:]))
        return len(text)

    def writelines(self, lines: Iterable[str]) -> None:
        for line in lines:
            self.write(line)


def for_people(stream: IO[str]) -> IO[str]:
    """The stream, with all that is written to it made `printable`."""
    return cast(IO[str], _Guarded(stream))


def for_results(stream: IO[str]) -> IO[str]:
    """The stream, exact unless it is a terminal."""
    return for_people(stream) if stream.isatty() else stream
