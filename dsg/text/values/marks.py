"""The numbers that only mark a citation or an item of a list, and so state nothing."""

import re

from dsg.text.words import Words

_CITATION = re.compile(r"[\[【](?:(?:source|ref|doc|note)\.? ?)?\d{1,3}(?: ?[,;–-] ?\d{1,3}){0,9}[]】](?!\()", re.I)
_OPENS_A_LINE = re.compile(r"^[ \t>#*_-]*\(?(\d\d?)[*_]*[.)][*_]* ", re.MULTILINE)
# Inside a line, only numbers that count up from 1 are a list's.
_INLINE = re.compile(r"(?:(?<=\s)\(?|^\(?)(\d\d?)\) |(?:(?<=[:;.] )|^)(\d\d?)\. |\b[Ss]tep (\d\d?)\b")


def find_marks(words: Words) -> set[int]:
    """The words of `[2]`, and of the `2.` or `(2)` of a numbered list."""
    text = words.text
    spans = [match.span() for match in _CITATION.finditer(text)]
    spans += [match.span(1) for match in _OPENS_A_LINE.finditer(text) if "\n" in text or match[1] == "1"]
    listed: list[tuple[int, int]] = []
    for match in _INLINE.finditer(text):
        if int(match[match.lastindex or 0]) == len(listed) + 1:
            listed.append(match.span(match.lastindex or 0))
    spans += listed if len(listed) > 1 else []
    return {index for span in spans for index in range(*words.touching(*span))}
