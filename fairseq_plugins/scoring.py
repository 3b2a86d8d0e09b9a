"""Lets fairseq 0.10's `--scoring sacrebleu` run with sacrebleu 2, which has no table of tokenizers by name."""

from functools import cache, partial
from typing import Any

import sacrebleu.tokenizers


@cache
def _tokenizer(name: str) -> Any:
    return sacrebleu.BLEU(tokenize=name).tokenizer


vars(sacrebleu.tokenizers).setdefault(
    "TOKENIZERS", {name: partial(_tokenizer, name) for name in sacrebleu.BLEU.TOKENIZERS}
)
