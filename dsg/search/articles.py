"""English "a" and "an". A small model picks the article before it knows which word it will copy."""

from collections.abc import Sequence
from itertools import pairwise

from dsg.features.tokenizer import Tokenizer
from dsg.realise.wording import article_before

_ENOUGH_PIECES = 8


class Articles:
    """Mends finished texts. A penalty in the search cannot: the beam seldom holds the other article too."""

    def __init__(self, tokenizer: Tokenizer) -> None:
        self.tokenizer = tokenizer
        # Some vocabularies spell "a" as a space and a letter.
        self.ids = {article: tokenizer.encode(article).ids for article in ("a", "an")}
        self.firsts = {ids[0] for ids in self.ids.values()}

    def agreed(self, tokens: list[int], source: Sequence[int]) -> list[int]:
        """`tokens` with each article fitted to the next word, unless it was copied, as in "Frankfurt an der Oder"."""
        copied, mended = set(pairwise(source)), list(tokens)
        for at in reversed([at for at, token in enumerate(tokens) if token in self.firsts]):
            for article, ids in self.ids.items():
                end = at + len(ids)
                if tokens[at:end] == ids and copied.isdisjoint(pairwise(tokens[max(at - 1, 0) : end + 1])):
                    words = self.tokenizer.decode(tokens[at : end + _ENOUGH_PIECES]).split()
                    if words[1:] and words[0] == article and (right := article_before(words[1])):
                        mended[at:end] = self.ids[right]
        return mended
