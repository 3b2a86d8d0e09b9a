"""Finds where the sentences of a marked paragraph end."""

import re
from collections.abc import Iterator

from dsg.text.words import FUNCTION_WORDS
from wita_builder.names import word_set
from wita_builder.wikipedia.marks import ANY_MARK, BOLD, LINK_END, LINK_START, MARKS, UNKNOWN

# These never end a sentence.
_TITLES = word_set(
    "mr mrs ms dr prof st ste mt ft gen col lt capt maj sgt adm cmdr brig rev fr hon rt gov sen rep pres messrs c "
    "ca fl b d r v vs cf e.g i.e viz lit approx abbr pl sing esp syn var subsp a.k.a aka op vol pp nos transl trans "
    "bzw z.b u.a sog geb gest hl lat gr engl dt frz"
)
# These, initials and dotted acronyms end one only where another plainly begins.
_ABBREVIATIONS = word_set(
    "jr sr inc ltd co corp bros no etc al esq dept univ assn est ave rd pty pvt sp spp ph.d jan feb aug sept oct "
    "nov dec chr"
)
_OPENERS = word_set(
    "A About According After Afterwards All Almost Along Also Although Among An Another Around As At Because Before "
    "Between Born Both But By Currently Despite Due During Each Eventually Following For Formed Formerly Founded From "
    "He Her His However If In Initially It Its Known Later Like Located Many Most Much Of On Once One Only Originally "
    "Other Over Several She Since Some Such That The Their There Thereafter These They This Those Though Through "
    "Throughout Today Together Two Unlike Until Upon When While With Within"
)
# A letter after one of these is its label, and no initial.
_LETTERED = word_set(
    "Annex Appendix Area Band Battery Block Building Category Channel Class Company Concourse Conference Course "
    "Division Dock Exit Form Formula Gate Generation Grade Group Hall Hepatitis League Level Liga Line List Model Part "
    "Phase Pier Plan Platform Pool Reactor Ring Room Route Schedule Section Sector Serie Série Series Side Site Stage "
    "Station Studio Team Terminal Tier Tower Track Type Unit Version Vitamin Wing Zone grade hepatitis influenza "
    "platform type vitamin"
)
_AUXILIARY = r"(?:is|was|are|were|has|have|had)\b"
# A clause that has had its verb, and has not just begun another, of which a name could be the subject
_HAS_VERB = re.compile(rf"\b{_AUXILIARY}")
_AWAITS_VERB = re.compile(
    r"(?:\b(?:that|which|whom|when|where|while|because|whereas|although|if)|[,;] (?:and|but)|[;:])"
    r"(?: the| an?)?(?: [a-z]+)?(?: [A-Z][\w.]*){1,4}$"
)
# After a surname come a comma, a preposition or the like. After the first words of a sentence comes more of its clause.
_CLAUSE_GOES_ON = re.compile(rf"\s+(?:[A-Z][\w'’-]+ ){{1,3}}(?:(?P<verb>(?:also )?{_AUXILIARY})|(?P<word>[a-z]+))")
# "a novel by the writer J. Orl published in"
_PARTICIPLE = re.compile(r"\w+(?:ed|ing|en|wn|rn|lt)|set|made|held")
# "at Wharf B. Ferries leave" and "in Lot C. Construction began", but not "in Edgar R. Burroughs novels"
_OBJECT = re.compile(r"\b(?:as|at|for|from|in|into|near|of|on|to|with)(?: [A-Z]\w*){2,4}$")
_COMMON_SUBJECT = re.compile(rf"\s+[A-Z][a-z]+(?:s (?!(?:{_PARTICIPLE.pattern}|\w+s|\w+ly)\b)|[st]ions? |ity )")
_DEGREES = re.compile(r"\d ?[°′″] ?[A-Z]$")
_LAST_TWO = re.compile(r"(\S*)\s\w$")
_CONTEXT_CHARACTERS = 300
_EVENT = re.compile(f"[()\\[\\]{LINK_START}{LINK_END}{BOLD}]|[.!?。।]")
_CLOSERS = re.compile(f"[\"'”’»{LINK_END}{BOLD}{UNKNOWN}]*")
_LAST_WORD = re.compile(r"(?<![\w.])[\w.]+$")
_DOTTED = re.compile(r"(?:[^\W\d]{1,2}\.)+[^\W\d]|[^\W\d]")
_NEXT_WORD = re.compile(f"\\s[\\s\"'“‘«„{MARKS}]*(\\w+[.-]?)?")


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
            if _ends_here(paragraph, start, event.start(), closers.end(), linked or bold, language):
                # An unknown template straight after the full stop is a footnote.
                yield paragraph[start : event.end()] + closers[0].replace(UNKNOWN, "")
                start = closers.end()
    if paragraph[start:].strip():
        yield paragraph[start:]


def _ends_here(paragraph: str, start: int, stop: int, end: int, in_name: bool, language: str) -> bool:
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
    if word in ("b", "c", "d", "r") and next_word in _OPENERS:  # "chlorophyll b", and not "born"
        return True
    if word in _TITLES or (len(word) > 1 and word.lower() in _TITLES and not word.isupper()):
        return False
    is_ordinal = language != "en" and word.isdecimal() and len(word) <= 2  # German "3. Oktober"
    doubtful = in_name or is_ordinal or paragraph[stop] != "." or word.lower() in _ABBREVIATIONS
    if doubtful or _DOTTED.fullmatch(word) or word.endswith("."):
        if next_word in _OPENERS:
            return True
        before = paragraph[max(stop - _CONTEXT_CHARACTERS, start) : stop]
        is_plain_stop = paragraph[stop] == "." and not in_name and language == "en"
        return is_plain_stop and _ends_clause(before, ANY_MARK.sub("", paragraph[end : end + 80]))
    return True


def _ends_clause(marked: str, after: str) -> bool:
    """Whether an English sentence ends in a letter or an abbreviation: "Charles I. Fire took it", not "I. M. Pei"."""
    before = ANY_MARK.sub("", marked)
    letter = _LAST_TWO.search(before)
    previous = letter[1] if letter else ""
    if previous in _LETTERED and re.match(r"\s+[\"“]?\w(?!\.)", after):
        return True
    if not re.match(r"\s+[\"“]?[A-Z](?!\.)", after):
        return False
    if previous[-1:].isalnum() and (before[-1].islower() or re.search(f"\\s\\w[{LINK_END}{BOLD}]+$", marked)):
        return True  # An initial is a capital, and a link does not stop in the middle of a name.
    if _DEGREES.search(before):
        return True
    clause = _CLAUSE_GOES_ON.match(after)
    if not clause or not _HAS_VERB.search(before) or _AWAITS_VERB.search(before):
        return False
    if clause["verb"]:
        return True
    is_numeral = previous.istitle() and previous.isalpha() and before[-1] in "IVX"
    is_label = previous.isalnum() and not previous[0].isupper() and previous not in FUNCTION_WORDS  # "vitamin C"
    if (is_label or " by " in before[-40:]) and _PARTICIPLE.fullmatch(clause["word"]):
        return False
    is_object = bool(letter and _OBJECT.search(before) and _COMMON_SUBJECT.match(after))
    return (is_numeral or is_label or is_object) and (clause["word"] not in FUNCTION_WORDS or clause["word"] == "also")
