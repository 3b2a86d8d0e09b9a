"""Finds where the sentences of a marked paragraph end."""

import re
from collections.abc import Iterator

from wita_builder.names import word_set
from wita_builder.wikipedia.marks import ANY_MARK, BOLD, LINK_END, LINK_START, MARKS, UNKNOWN

# These never end a sentence.
_TITLES = word_set(
    "mr mrs ms dr prof st ste mt ft gen col lt capt maj sgt adm cmdr brig rev fr hon rt gov sen rep pres messrs c "
    "ca fl b d r v vs cf e.g i.e viz lit approx abbr pl sing esp syn var subsp a.k.a aka op vol pp nos transl trans "
    "bzw z.b u.a sog geb gest hl lat gr engl dt frz"
)
# These, initials and dotted acronyms end one only before a word that usually opens a sentence.
_ABBREVIATIONS = word_set(
    "jr sr inc ltd co corp bros no etc al esq dept univ assn est ave rd pty pvt sp spp ph.d jan feb aug sept oct "
    "nov dec chr"
)
_OPENERS = word_set(
    "A After Although An As At Because Before Born By Despite During Each For Formed Founded From He Her His "
    "However In It Its Known Located Many Most On One Originally She Since Some The Their There These They This "
    "Though Today When While With"
)
_EVENT = re.compile(f"[()\\[\\]{LINK_START}{LINK_END}{BOLD}]|[.!?。।]")
_CLOSERS = re.compile(f"[\"'”’»{LINK_END}{BOLD}{UNKNOWN}]*")
_LAST_WORD = re.compile(r"(?<![\w.])[\w.]+$")
_DOTTED = re.compile(r"(?:[^\W\d]{1,2}\.)+[^\W\d]|[^\W\d]")
_NEXT_WORD = re.compile(f"\\s[\\s\"'“‘«„{MARKS}]*(\\w+\\.?)?")


def split_sentences(paragraph: str, language: str) -> Iterator[str]:
    """Yield each sentence; the last may lack a full stop. None ends inside brackets, a link or bold type."""
    start = depth = 0
    linked = bold = False
    bold_is_paired = paragraph.count(BOLD) % 2 == 0
    for event in _EVENT.finditer(paragraph):
        sign = event[0]
        if sign in "([":
            depth += 1
        elif sign in ")]":
            depth = max(depth - 1, 0)
        elif sign == BOLD:
            bold = bold_is_paired and not bold
        elif sign not in ".!?。।":
            linked = sign != LINK_END
        elif not depth and event.start() >= start:
            closers = _CLOSERS.match(paragraph, event.end())
            assert closers
            if (linked and LINK_END not in closers[0]) or (bold and BOLD not in closers[0]):
                continue
            if _ends_here(paragraph, event.start(), closers.end(), linked or bold, language):
                # An unknown template straight after the full stop is a footnote.
                yield paragraph[start : event.end()] + closers[0].replace(UNKNOWN, "")
                start = closers.end()
    if paragraph[start:].strip():
        yield paragraph[start:]


def _ends_here(paragraph: str, stop: int, end: int, in_name: bool, language: str) -> bool:
    if paragraph[stop] in "。।" or end == len(paragraph):
        return True
    following = _NEXT_WORD.match(paragraph, end)
    if not following:
        return False
    next_word = following[1] or ""
    if next_word[:1].islower() and next_word.islower():
        return False
    last = _LAST_WORD.search(ANY_MARK.sub("", paragraph[max(stop - 24, 0) : stop]))
    word = last[0] if last else ""
    if word in _TITLES or (len(word) > 1 and word.lower() in _TITLES and not word.isupper()):
        return False
    is_ordinal = language != "en" and word.isdecimal() and len(word) <= 2  # German "3. Oktober"
    doubtful = in_name or is_ordinal or paragraph[stop] != "." or word.lower() in _ABBREVIATIONS
    if doubtful or _DOTTED.fullmatch(word) or word.endswith("."):
        return next_word in _OPENERS
    return True
