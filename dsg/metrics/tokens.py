"""The tokenisations that the protocols name, and counts over tokens."""

import re
from collections import Counter
from collections.abc import Callable, Sequence

from rapidfuzz.distance import LCSseq
from sacrebleu.tokenizers.tokenizer_13a import Tokenizer13a
from sacrebleu.tokenizers.tokenizer_intl import TokenizerV14International
from sacrebleu.tokenizers.tokenizer_zh import TokenizerZh

from dsg.text.chinese import chinese_words
from dsg.text.scripts import MARKS

Ngram = tuple[str, ...]

_13A, _INTL, _ZH = Tokenizer13a(), TokenizerV14International(), TokenizerZh()

TOKENIZERS: dict[str, Callable[[str], list[str]]] = {
    "13a": lambda text: _13A(text).split(),
    "intl": lambda text: _INTL(text).split(),
    "zh": lambda text: _ZH(text).split(),
    "jieba": chinese_words,
    "char": re.compile(r"\S").findall,
    "nonword": re.compile(rf"\w[\w{MARKS}\u200c\u200d]*|[^\w\s]").findall,
    "none": str.split,
}


def ngrams_up_to(tokens: Sequence[str], order: int) -> list[Counter[Ngram]]:
    """How often each run of tokens occurs, for each length from 1."""
    shifted = [tokens[shift:] for shift in range(order)]
    return [Counter(zip(*shifted[:n], strict=False)) for n in range(1, order + 1)]


def common_length(first: Sequence[str], second: Sequence[str]) -> int:
    """The length of the longest common subsequence."""
    return LCSseq.similarity(first, second)
