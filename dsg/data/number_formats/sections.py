"""Splits a number format into its sections and their tokens."""

import re
from decimal import Decimal
from functools import lru_cache
from typing import NamedTuple

_LONGEST = 255  # As in Excel.
_TOKEN = re.compile(
    r"""
      "(?P<quoted>[^"]*)"? | \\(?P<escaped>.) | \[\$(?P<currency>[^]-]*)[^]]*] | (?P<space>[_*].)
    | \[(?P<comparison>[<>]=?|=|<>)\s*(?P<bound>-?\d*\.?\d+)]
    | (?P<t>\[(?:h+|m+|s+)] | AM/PM | A/P | y+ | m+ | d+ | h+ | s+) | \[[^]]*]
    | (?P<G>General) | (?P<E>E[+-]) | (?P<sign>[0-9#?.,%/@;]) | (?P<bare>.)
    """,
    re.VERBOSE | re.IGNORECASE | re.DOTALL,
)


class Token(NamedTuple):
    """`kind` is `_` for a literal, `0` for a digit's place, `9` for another digit, `t` for a part of a date or time,
    `G` for General, `E` for an exponent, or one of `.,%/@`."""

    kind: str
    text: str


class Section(NamedTuple):
    """`shape` has each token's kind, so that a pattern's offsets in it are those of `tokens`."""

    tokens: tuple[Token, ...]
    shape: str
    condition: tuple[str, Decimal] | None


@lru_cache(maxsize=1024)
def parse(code: str) -> tuple[Section, ...]:
    """The sections, without their colours and locales."""
    if len(code) > _LONGEST:
        return ()
    sections = []
    tokens: list[Token] = []
    condition = None
    for match in _TOKEN.finditer(f"{code};"):
        kind = match.lastgroup
        if match[0] == ";":
            sections.append(Section(tuple(tokens), "".join(token.kind for token in tokens), condition))
            tokens, condition = [], None
        elif kind == "bound":
            condition = match["comparison"], Decimal(match["bound"])
        elif kind == "sign":
            tokens.append(Token("0" if match[0] in "0#?" else "9" if match[0].isdigit() else match[0], match[0]))
        elif kind == "space":
            # Padding parts a word from its number, and leaves a currency's sign beside it.
            is_after_sign = tokens and tokens[-1].kind == "_" and not tokens[-1].text[-1:].isalpha()
            tokens.append(Token("_", "" if is_after_sign or not tokens else " "))
        elif kind:
            tokens.append(Token(kind if len(kind) == 1 else "_", match[kind]))
    return tuple(sections)
