"""Chinese words, from jieba."""

import logging
import re
from collections.abc import Iterable
from functools import cache
from typing import Any

from dsg.errors import import_extra

HAN = "\u3400-\u9fff"
_CHARACTER = re.compile(f"[{HAN}]")


def is_chinese(texts: Iterable[str]) -> bool:
    """Whether most texts are written in Chinese, and do not just hold a Chinese name."""
    shares = [len(_CHARACTER.findall(text)) / max(len(text), 1) for text in texts]
    return 2 * sum(share > 0.2 for share in shares) > len(shares)


def chinese_words(text: str) -> list[str]:
    """The words and signs of a text, without its white space."""
    return [word for word in _jieba().cut(text) if not word.isspace()]


@cache
def _jieba() -> Any:
    jieba = import_extra("jieba", "chinese")
    jieba.setLogLevel(logging.WARNING)
    # Built here and not by `initialize`, which unmarshals a cache from the temporary folder that all users share.
    tokenizer = jieba.Tokenizer()
    tokenizer.FREQ, tokenizer.total = tokenizer.gen_pfdict(tokenizer.get_dict_file())
    tokenizer.initialized = True
    return tokenizer
