"""Characters that carry links, bold type and unknown templates through the steps that edit a lead's text."""

import re

import msgspec

LINK_END, BOLD, UNKNOWN = "\ufdd0", "\ufdd1", "\ufdd2"  # Unicode sets these aside for a program's own use
_FIRST_LINK = 0xF0000  # link number i opens with the i-th character of a private-use plane
LINK_START = "\U000f0000-\U000fffff"
MARKS = f"{LINK_START}{LINK_END}{BOLD}{UNKNOWN}"  # for character classes
ANY_MARK = re.compile(f"[{MARKS}]")

Span = tuple[int, int]


class Link(msgspec.Struct, frozen=True, gc=False):
    """The characters `[start, end)` link to the page `target`."""

    start: int
    end: int
    target: str


def mark_link(text: str, target: str, targets: list[str]) -> str:
    """Wrap `text` in the marks of a link, whose target joins `targets`."""
    targets.append(target)
    return f"{chr(_FIRST_LINK + len(targets) - 1)}{text}{LINK_END}"


def unmark(marked: str, targets: list[str]) -> tuple[str, list[Link], list[Span]]:
    """The plain text, its links and its bold spans. A mark whose partner was edited away is ignored."""
    text = ANY_MARK.sub("", marked)
    links: list[Link] = []
    bold: list[int] = []
    opened: tuple[int, str] | None = None
    for removed, match in enumerate(ANY_MARK.finditer(marked)):
        offset, mark = match.start() - removed, match[0]
        if mark == BOLD:
            bold.append(offset)
        elif mark == LINK_END:
            if opened and opened[0] < offset:
                links.append(Link(opened[0], offset, opened[1]))
            opened = None
        elif mark != UNKNOWN:
            opened = offset, targets[ord(mark) - _FIRST_LINK]
    return text, links, [(start, end) for start, end in zip(bold[::2], bold[1::2], strict=False) if start < end]
