"""Chinese words, from jieba."""

import logging
from functools import cache
from typing import Any

from dsg.errors import import_extra

HAN = "\u3400-\u9fff"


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
