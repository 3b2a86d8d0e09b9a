"""Cuts a text into phrases, clauses and sentences by its function words, and finds what a negation covers."""

from bisect import bisect_right
from itertools import pairwise

from dsg.text.lexicon import sections
from dsg.text.words import COLON, COMMA, SEMICOLON, SENTENCE, SPACE, Span, Words, keys_of

CUES = {name: frozenset(words) for name, words in sections("clauses.txt").items()}
_VERBS = keys_of(sorted(CUES["verb"]))
_STARTERS = CUES["turn"] | CUES["joint"]
# A list without end would make each look along a clause cost more.
_LONGEST = 120
_INSTEAD = (["rather", "than"], ["instead", "of"])


class Clauses:
    """Each level is a list of word ranges. A phrase ends at a comma or `and`, and a clause has one finite verb."""

    def __init__(self, words: Words) -> None:
        self.words = words
        self.folded = [item.folded for item in words.items]
        self._phrases: list[int] = []
        self._sentences: list[int] = []
        opened = 0
        for index, gap in enumerate(words.breaks[:-1]):
            if gap == SENTENCE or index - opened >= _LONGEST:
                self._sentences.append(opened := index)
            elif gap < COMMA and not (gap >= SPACE and self._starts_phrase(index)):
                continue
            self._phrases.append(index)
        self._phrases.append(len(words))
        self._sentences.append(len(words))
        self.phrases = list(pairwise(self._phrases))
        self.sentences = list(pairwise(self._sentences))
        self._clauses = [*self._find_clauses(), len(words)]
        self.clauses = list(pairwise(self._clauses))

    def _starts_phrase(self, index: int) -> bool:
        """The `and` of `between 2 and 5` starts no phrase, nor does the `with` of `comes with`."""
        folded = self.folded
        if folded[index] == "and":
            return "between" not in folded[max(0, index - 7) : index]
        if folded[index] == "with":
            return folded[index - 1] not in ("come", "comes", "equipped", "supplied", "along")
        if folded[index] in ("as", "so", "that"):
            return self.words.folded(index + 1) in CUES["subject"]
        return folded[index] in _STARTERS

    def _find_clauses(self) -> list[int]:
        starts, has_verb, opens = list[int](), False, set(self._sentences)
        for first, stop in self.phrases:
            verb, word = self.verb(first, stop) is not None, self.folded[first]
            aside = self.words.breaks[first] >= COMMA and (
                word == "with" or (word.endswith("ing") and self._is_participle(first, stop))
            )
            turns = first in opens or self.words.breaks[first] >= SEMICOLON or word in CUES["turn"]
            # `does not take A or have B` is one denial.
            goes_on = word in ("or", "nor") and self.verb(first, min(stop, first + 2)) is not None
            if turns or aside or (verb and has_verb and not goes_on):
                starts.append(first if turns or aside else self._subjects_start(first, stop, starts[-1]))
                has_verb = aside or word == "despite"
            has_verb = has_verb or verb
        return starts

    def _subjects_start(self, first: int, stop: int, earliest: int) -> int:
        """In `It has A, and B and C are not offered`, the second clause starts before B."""
        before, verb = self.phrase(first - 1)[0], self.verb(first, stop) or first
        is_joined = self.words.breaks[first] < COMMA and self.folded[verb] in ("are", "were") and verb > first + 1
        is_free = before > earliest and self.words.breaks[before] >= COMMA and self.verb(before, first) is None
        return before if is_joined and is_free and self.folded[before] == "and" else first

    def _is_participle(self, first: int, stop: int) -> bool:
        return self.folded[first] != "including" and stop - first > 2

    def verb(self, first: int, stop: int) -> int | None:
        """The first finite verb of some words."""
        folded, items = self.folded, self.words.items
        for at in range(first, stop):
            if folded[at] in CUES["auxiliary"] or (items[at].key in _VERBS and self._is_finite(at)):
                return at
        return None

    def _is_finite(self, at: int) -> bool:
        """`features` is a noun in `features such as`."""
        if self.words.folded(at + 1) in ("like", "such", "of"):
            return False
        return self.folded[at].endswith("s") or self.words.folded(at - 1) in CUES["subject"]

    def phrase(self, index: int) -> Span:
        return self.phrases[bisect_right(self._phrases, index) - 1]

    def clause(self, index: int) -> Span:
        return self.clauses[bisect_right(self._clauses, index) - 1]

    def sentence(self, index: int) -> Span:
        return self.sentences[bisect_right(self._sentences, index) - 1]

    def has(self, cue: str, first: int, stop: int) -> bool:
        """Whether some words hold one of a kind of cue."""
        return not CUES[cue].isdisjoint(self.folded[max(0, first) : stop])

    def text(self, first: int, stop: int) -> str:
        return self.words.text[slice(*self.words.span(first, stop))]

    def trimmed(self, first: int, stop: int) -> Span:
        """Without the conjunctions that open them."""
        while stop - first > 1 and self.words.items[first].opener:
            first += 1
        return first, stop

    def negator(self, first: int, stop: int) -> int | None:
        """The word that denies words `[first, stop)`: `no A, B or C`, `A and B are not offered`, `A: no`."""
        (start, end), items, folded = self.clause(first), self.words.items, self.folded
        for at in range(first - 1, start - 1, -1):
            if self._denies(at) or folded[at] in CUES["refusing"] or folded[at - 1 : at + 1] in _INSTEAD:
                # In `non-stick`, or `no fee` before a further phrase, it has done its work.
                bound = folded[at] == "non" or self._is_answer(at)
                if not bound or (at == first - 1 and self.words.breaks[first] <= SPACE):
                    return at
            if folded[at] in CUES["refused"] and (
                self.has("auxiliary", at + 1, at + 2) or self.words.breaks[at + 1] == COLON
            ):
                return at
            if folded[at] == "with" and at == self.phrase(at)[0]:
                break
        verb = self.verb(start, end)
        if stop < end and self._is_answer(stop):
            return stop
        for at in range(stop, end if verb is None or verb >= stop else self.phrase(first)[1]):
            follows_verb = folded[at] in CUES["auxiliary"] or self.has("auxiliary", max(stop, at - 2), at)
            if folded[at] in CUES["refused"] or (self._denies(at) and (follows_verb or at == stop)):
                return at if items[at].folded != "without" else None
        return None

    def _denies(self, at: int) -> bool:
        return self.words.items[at].negator and self.words.folded(at + 1) not in ("only", "just")

    def _is_answer(self, at: int) -> bool:
        """The `no` of `Parking: no`."""
        breaks = self.words.breaks
        return self.words.items[at].negator and COLON <= breaks[at] <= COMMA and breaks[at + 1] > SPACE
