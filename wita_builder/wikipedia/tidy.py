"""Closes the holes that pronunciations and unknown templates leave in a marked sentence."""

import re

from wita_builder.wikipedia.marks import ANY_MARK, BOLD, LINK_END, MARKS, UNKNOWN

_BRACKET = re.compile(r"([()\[\]])")
_PARTNERS = {")": "(", "]": "["}
_SEMICOLON = re.compile(r";(?![^()]{0,200}\))")
_COMMA = re.compile(r",(?![0-9]|[^()]{0,200}\))")
_SOUND = re.compile(r"\bpronounced\b|\bpronunciation\b|\bIPA\b|^\s*(?:listen|/[^/]+/)\s*$|[ˈˌː]", re.I)
_DANGLING = re.compile(
    r"(?:\b(?:or|and|from|also|as|in|of|via|named|locally|often|commonly|usually|sometimes|either|rarely|UK|US|lit\."
    r"|born|died|flourished)\s[\s-]*|:\s*)$"
)
# What WikiExtractor leaves of a template in italics or bold type
_EMPTY_QUOTES = re.compile(r"""(?<![^\s(])(?:""|')(?=[,;.)]|\s*$)|(?<![^\s(])""\s""")
_OPEN_RANGE = re.compile(r"\s*–\s.*[0-9]")
_LEADING_JOINT = re.compile(r"^\s+(?:or|and)\s")
_ASIDE_ON_SOUND = re.compile(r",\s(?:also\s)?pronounced\s+(?:or\s+)?,")
_GAP = re.compile(
    r"\b(?:of|at|to|from|and|or|is|an?|the|about|approximately|around|some|over|between|formula|symbol)\s+[,.;](?:\s|$)"
    # Two dates without their dash: "15 November 193019 April 2009"
    r"|[a-z,] [0-9]{4}(?:[0-9]{1,2} [A-Z][a-z]+ [0-9]|[A-Z][a-z]+ [0-9])"
)
_WIDE_GAP = re.compile(
    r"\b(?:of|is|an?|as|about|approximately|around|some|over|located|situated|lies|formula) {2,}|\bformula_[0-9]"
    r"|[0-9] – ,|\b(?:about|approximately) (?:off|across|wide|away)\b"
    r"|\b(?:of and|approximately (?:from|in|long|of|north|south|east|west))\b"
)
_SPACES = re.compile(f"\\s[\\s{MARKS}]*")
_EDGE_SPACE = re.compile(f"^([{MARKS}]*) | (?=[{MARKS}]*$)")
_LOOSE_SIGN = re.compile(f" (?=[{LINK_END}{BOLD}]*(?:[,)]|[.;](?!\\w)))|(?<=\\() |,(?= ?[,;])")


def tidy(sentence: str) -> str:
    """Remove what is empty or unknown in brackets, and spaces that have lost their purpose."""
    stack: list[str] = [""]
    for part in _BRACKET.split(sentence):
        if part in ("(", "[") and len(stack) < 10:
            stack.append(part)
        elif part in _PARTNERS and len(stack) > 1 and stack[-1][0] == _PARTNERS[part]:
            content = _clean(stack.pop()[1:])
            stack[-1] = f"{stack[-1]}{_PARTNERS[part]}{content}{part}" if content else stack[-1].rstrip()
        else:
            stack[-1] += part
    return _ASIDE_ON_SOUND.sub("", "".join(stack))


def has_gap(sentence: str) -> bool:
    """Whether words are missing, as in "a distance of ." where another tool has deleted a template."""
    is_plain = BOLD not in sentence
    return bool(_GAP.search(sentence) or (is_plain and (_WIDE_GAP.search(sentence) or _EMPTY_QUOTES.search(sentence))))


def squeeze(sentence: str) -> str:
    """Leave single spaces, none of them at an end, inside a link's edge or before a comma."""
    return _EDGE_SPACE.sub(r"\1", _LOOSE_SIGN.sub("", _SPACES.sub(_one_space, sentence)))


def _one_space(match: re.Match[str]) -> str:
    if len(match[0]) == 1:
        return " "
    *inner, last = re.split(r"\s", match[0])
    closing, _, rest = last.rpartition(LINK_END)
    return "".join(inner) + (closing + LINK_END if LINK_END in last else "") + " " + rest


def _clean(content: str) -> str:
    segments = []
    for segment in _SEMICOLON.split(content):
        parts = _kept_parts(segment)
        if parts and not any(UNKNOWN in part for part in parts) and not _OPEN_RANGE.match(segment):
            segments.append(",".join(part.rstrip() for part in parts))
    return ";".join(segments).strip()


def _kept_parts(segment: str) -> list[str]:
    kept: list[str] = []
    for part in _COMMA.split(segment):
        shown = ANY_MARK.sub("", part.replace(UNKNOWN, " "))
        if dangling := _DANGLING.search(shown):
            # "French: Paris or " keeps its first half; "from " and "French: " go.
            keeps_half = ":" in shown[: dangling.start()] and part.endswith(dangling[0])
            part = shown = part.removesuffix(dangling[0]) if keeps_half else ""
        is_hollow = not shown.strip(" \u00a0\"'–—-/:") or _EMPTY_QUOTES.search(shown)
        if not (is_hollow or _DANGLING.search(shown) or _SOUND.search(shown)):
            kept.append(part if kept else _LEADING_JOINT.sub(" ", part))
    return kept
