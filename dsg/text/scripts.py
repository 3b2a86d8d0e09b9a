"""What Python's regular expressions do not know of scripts."""

import unicodedata
from itertools import groupby


def _marks() -> str:
    """Those of living scripts, which end with Adlam. Marks that only choose an emoji's look are left out."""
    codes = (*range(0x300, 0x2E00), *range(0x3000, 0x3100), *range(0xA600, 0xAC00), *range(0x11000, 0x11200))
    found = [code for code in (*codes, *range(0x1E900, 0x1E960)) if unicodedata.category(chr(code)) in ("Mn", "Mc")]
    runs = ([code for _, code in run] for _, run in groupby(enumerate(found), lambda pair: pair[1] - pair[0]))
    return "".join(f"{chr(run[0])}-{chr(run[-1])}" for run in runs)


# For a character class: the combining marks, such as Hindi's vowels. They are parts of words, but `\\w` lacks them.
MARKS = _marks()
