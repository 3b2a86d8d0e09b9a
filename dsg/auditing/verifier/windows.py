"""Cuts a text and its record into inputs of a size that the encoder can take. No part of the text is left out."""

import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from itertools import accumulate
from typing import NamedTuple

import numpy as np
from tokenizers import Encoding, Tokenizer

from dsg.auditing.evidence import Evidence
from dsg.auditing.verifier.excerpts import excerpt
from dsg.auditing.verifier.prompts import hints_of, lines_of
from dsg.support.reading import NOVEL, WRONG
from dsg.text.words import Span, Words

# What a token is. The network learns a vector for each.
PLAIN, SHARED, BACKED, UNBACKED, HINT, CONTEXT = range(6)
TAGS = 6

# In tokens. A record of up to `_WHOLE` is shown whole, beside as much of the text as then fits.
_WINDOW, _WHOLE, _LONGEST_STRETCH = 1000, 780, 320
# Of a larger one, each shorter stretch gets the facts that could bear on it.
_EXCERPT, _STRETCH = 600, 120
_CONTEXT = 30
_SPECIAL = re.compile(r"[\[［﹇](\w{3,4})[\]］﹈]")


class Window(NamedTuple):
    """Four arrays with an entry for each token: its id, its tag, and the fact or the word that it is part of, or -1."""

    ids: np.ndarray
    tags: np.ndarray
    facts: np.ndarray
    words: np.ndarray


class _Token(NamedTuple):
    id: int
    tag: int
    fact: int = -1
    word: int = -1


class Windows:
    """Makes the windows of texts, with the encoder's tokenizer."""

    def __init__(self, tokenizer_file: str) -> None:
        self._tokenizer = Tokenizer.from_file(tokenizer_file)
        self._tokenizer.no_truncation()
        self._tokenizer.no_padding()
        self._tokenizer.encode_special_tokens = True
        self._start, self._end = (_Token(each, PLAIN) for each in self._tokenizer.encode("").ids)

    def __call__(self, evidence: Evidence) -> list[Window]:
        lines, by_word = lines_of(evidence), self._text_tokens(evidence)
        encoded = [self._encode(line.text) for line in lines]
        headings = {line.head: self._encode(f"{line.heading} —" if line.heading else "") for line in lines}
        size = sum(map(len, (*encoded, *headings.values())))
        is_whole = size <= _WHOLE
        sizes = list(map(len, encoded)), {head: len(heading) for head, heading in headings.items()}
        windows = []
        for first, stop in _stretches(
            evidence, by_word, min(_WINDOW - size, _LONGEST_STRETCH) if is_whole else _STRETCH
        ):
            chosen = range(len(lines)) if is_whole else excerpt(evidence, (first, stop), lines, *sizes, _EXCERPT)
            said = {item.key for item in evidence.words.items[first:stop] if not item.function}
            tokens, head = [self._start, *(() if is_whole else self._plain("Excerpt.", HINT))], None
            for at in chosen:
                if (line := lines[at]).head != head:
                    tokens += _tagged(headings[head := line.head], line.heading, said, -1)
                tokens += _tagged(encoded[at], line.text, said, line.fact)
            before = [token for own in by_word[max(0, first - _CONTEXT) : first] for token in own if token.tag != HINT]
            tokens += [self._end, *(_Token(token.id, CONTEXT) for token in before[-_CONTEXT:])]
            tokens += [*(token for own in by_word[first:stop] for token in own), self._end]
            windows.append(Window(*np.array(tokens, dtype=np.int32).T))
        return windows

    def _encode(self, text: str) -> Encoding:
        """`[SEP]` in a user's text is only text. The vocabulary holds it as a piece too, so it gets round brackets."""
        plain = _SPECIAL.sub(r"(\1)", text.encode(errors="replace").decode())
        return self._tokenizer.encode(plain, add_special_tokens=False)

    def _plain(self, text: str, tag: int) -> list[_Token]:
        return [_Token(each, tag) for each in self._encode(text).ids]

    def _text_tokens(self, evidence: Evidence) -> list[list[_Token]]:
        """For each word: its tokens, the punctuation after it, and the hint if it ends a figure."""
        words, roles, hints = evidence.words, evidence.reading.roles, hints_of(evidence)
        by_word: list[list[_Token]] = [[] for _ in words.items]
        encoding = self._encode(words.text.replace("\n", "|"))  # The tokenizer would drop the ends of lines.
        for token, (start, end) in zip(encoding.ids, encoding.offsets, strict=True) if by_word else ():
            first, stop = words.touching(start, end)
            if first < stop:
                is_backed = roles[first] not in (NOVEL, WRONG) or words.items[first].key in evidence.holders
                by_word[first].append(_Token(token, BACKED if is_backed else UNBACKED, word=first))
            else:
                by_word[max(0, first - 1)].append(_Token(token, BACKED))
        for at, own in enumerate(by_word):
            del own[_STRETCH:]  # A run of signs, or a string of letters that is no word.
            if at in hints:
                end = max((place + 1 for place, token in enumerate(own) if token.word >= 0), default=0)
                end += words.gaps[at + 1].startswith("%")
                own[end:end] = self._plain(hints[at], HINT)
        return by_word


def _tagged(encoding: Encoding, text: str, said: set[str], fact: int) -> list[_Token]:
    """The tokens of a line, with those marked whose word the stretch has too."""
    words = Words(text)
    spans = (words.touching(*span) for span in encoding.offsets[: 2 * _STRETCH])
    return [
        _Token(token, SHARED if first < stop and words.items[first].key in said else PLAIN, fact)
        for token, (first, stop) in zip(encoding.ids, spans, strict=False)
    ]


def _stretches(evidence: Evidence, by_word: Sequence[Sequence[_Token]], most: int) -> Iterator[Span]:
    """Ranges of words with at most so many tokens, in whole sentences where those are short enough."""
    totals, ends = [0, *accumulate(map(len, by_word))], [stop for _, stop in evidence.sentences]
    first = 0
    while first < len(by_word):
        stop = max(first + 1, bisect_right(totals, totals[first] + most) - 1)
        last = bisect_right(ends, stop) - 1
        if last >= 0 and ends[last] > first:
            stop = ends[last]
        elif totals[end := ends[last + 1]] - totals[first] <= 2 * _STRETCH:
            stop = end
        yield first, stop
        first = stop
