"""Words as the E2E scorer gives them to ROUGE-L, CIDEr and METEOR: Penn Treebank tokens without punctuation.

The scorer calls Stanford's tokeniser, which needs Java. These rules cover what data-to-text corpora hold;
`benchmarks/evaluation.py` measures how often the two agree.
"""

import re
from functools import lru_cache

from dsg.text.scripts import MARKS

_ABBREVIATIONS = (
    "mr|mrs|ms|dr|prof|sr|jr|st|ste|mt|ft|gen|col|lt|sgt|capt|adm|rev|hon|gov|sen|rep|pres|messrs|"
    "inc|ltd|co|corp|bros|plc|dept|univ|assn|ave|blvd|rd|sq|etc|vs|al|cf|est|ph|adv|assoc|seq|"
    "jan|feb|mar|apr|jun|jul|aug|sep|sept|oct|nov|dec|calif|fla|conn"
)
_WORD = rf"(?:[^\W_]|[{MARKS}]|(?<=[\w{MARKS}])[\u200c\u200d])+"
_TOKEN = re.compile(
    rf"""
      https?://[^\s"<>|()]*[^\s"<>|.!?(){{}},-]
    | [\w.+-]{{1,64}}@\w+(?:\.\w+)+
    | \d[a-z\d.,]{{0,30}}(?<![.,])(?:-[a-z\d]+)+(?![^\W_])     # 3,000-strong, 1.5-litre
    | [-+]?\d*(?:[.,:]\d+)+ | [-+]\d+
    | [^\W\d_][^\W_]*(?:\.[^\W\d_][^\W_]+)+                  # example.org
    | [a-z](?:\.[a-z])+(?:\.|(?![^\W_])) | ph\.d\.           # u.s.
    | (?:{_ABBREVIATIONS})\. | (?:no|nos|fig|ca|pp)\.(?=\s?\d) | [a-z]\.(?=\s)
    | {_WORD}(?=n't\b) | n't\b | can(?=not\b)
    | '(?:s|m|d|re|ve|ll|\d\ds)(?![^\W_])
    | (?:[dol]'(?=[^\W_]{{2}}))?{_WORD}(?:[-_/](?:[dol]'(?=[^\W_]{{2}}))?{_WORD})*
    | \.{{3,}} | -{{2,}} | [?!]+ | \S
    """,
    re.VERBOSE,
)
_JOINED_CAPITALS = re.compile(r"\b([A-Z]+)&(?=[A-Z])")
_PLAIN = str.maketrans(
    {"’": "'", "‘": "'", "“": '"', "”": '"', "«": '"', "»": '"', "–": " -- ", "—": " -- ", "…": " ... ", "\xad": None}
)
_RENAMED = {
    "(": "-lrb-", ")": "-rrb-", "[": "-lsb-", "]": "-rsb-", "{": "-lcb-", "}": "-rcb-", "£": "#", "€": "$",
}  # fmt: skip
_DROPPED = {"'", '"', "`", ".", "?", "!", ",", ":", ";", "-", "--", "..."}
# Stands in for the ampersand of "AT&T", which is part of a word only between capitals.
_AMPERSAND = "\ua7b5"


def ptb_words(text: str) -> list[str]:
    """The lower-cased tokens of a text, less quotes and sentence punctuation."""
    return _joined_words(text).split()


@lru_cache(maxsize=1 << 16)
def _joined_words(text: str) -> str:
    """Several metrics ask for each text. One string takes a tenth of the memory of its words."""
    text = _JOINED_CAPITALS.sub(rf"\1{_AMPERSAND}", text.replace("&amp;", "&")).translate(_PLAIN).lower()
    tokens = (token.replace(_AMPERSAND, "&") for token in _TOKEN.findall(text))
    return " ".join([_RENAMED.get(token, token) for token in tokens if token not in _DROPPED])
