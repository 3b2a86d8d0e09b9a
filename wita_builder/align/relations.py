"""Decides which of the relations between two mentions their sentence states."""

import re
from collections.abc import Sequence
from functools import lru_cache

from dsg.text.stems import root
from wita_builder.align import cues
from wita_builder.align.sentence import Sentence
from wita_builder.names import WORD, fold, word_set
from wita_builder.store.base import Entity
from wita_builder.wikipedia.marks import Span

_NAME = r"(?!AD\b)[A-ZÀ-ÖØ-ÞĀ-ſ](?<![a-zā])[\w’-]*\.?"
_NAMES = re.compile(rf"(?<![\w-]){_NAME}(?: {_NAME})*")
_OPENING_VERB = re.compile(r"^(?:\w+(?:ed|ing)|Born|In|The|An?|Built|Set|Known)\b")
_SIGNS = str.maketrans("@§¤", "   ")
_DATE_SIGN = "\0"
_FUNCTION_WORDS = word_set("a an the of in on at to by for from with as is was has have had or and its this")
_WORDS_BEFORE, _WORDS_AFTER = 8, 3
# A link that is not the subject has only the words beside it to state its facts.
_MAX_WORDS_BETWEEN = 4
_COORDINATION = re.compile(r"\b(?:and|or|to|than|near|between)\b|[;–]|^['’]s")
# In "a novel by the writer X" and "Greek towns on X", the words before the preposition are not about X.
_PREPOSITION = re.compile(r"\b(?:by|in|on|at|for|from|with|around|about|across|along|over|under)\b|\w.* of ")


def _stems(text: str) -> list[str]:
    return [root(word) for word in WORD.findall(fold(text)) if word not in _FUNCTION_WORDS]


@lru_cache(maxsize=20_000)
def _name_stems(name: str) -> frozenset[str]:
    return frozenset(_stems(name.partition(" (")[0]))


class RelationCheck:
    """One ordered pair of mentions."""

    def __init__(self, sentence: Sentence, head: Span, tail: Span, head_is_subject: bool, language: str) -> None:
        text = sentence.text
        self._patterns = cues.ENGLISH if language == "en" else cues.ANY_LANGUAGE
        self._trusts_aliases = language != "en"
        start, end = 0, len(text)
        self._is_near = True
        if not head_is_subject:
            between = text[min(head[1], tail[1]) : max(head[0], tail[0])]
            self._is_near = len(between.split()) <= _MAX_WORDS_BETWEEN and not _COORDINATION.search(between)
            self._is_near &= head < tail or not _PREPOSITION.search(between)
            start, end = min(head[0], tail[0]), max(head[1], tail[1])
        marks = [(date.start, date.end, _DATE_SIGN) for date in sentence.dates]
        marks += [(*head, "@"), (*tail, "¤" if sentence.is_adjective(tail) else "§")]
        signs = list(text.translate(_SIGNS))
        for first, last, sign in marks:
            signs[first:last] = [sign, *[""] * (last - first - 1)]
        marked = "".join(signs[start:end])
        self._before, self._after = "".join(signs[start : tail[0]]), "".join(signs[tail[1] : end])
        if language == "en":
            marked = _NAMES.sub("N", _OPENING_VERB.sub(lambda word: word[0].lower(), marked))
        self._skeleton = marked.replace(_DATE_SIGN, "D")

    def best(self, relations: Sequence[Entity]) -> Entity | None:
        """The most specific of the stated `relations`. One that the sentence names beats one that it implies."""
        if not self._is_near:
            return None
        order = list(self._patterns)
        stated = [relation for relation in relations if self._states(relation)]
        return min(stated, key=lambda each: (order.index(each.id) if each.id in order else -1, each.id), default=None)

    def _states(self, relation: Entity) -> bool:
        pattern = self._patterns.get(relation.id)
        if pattern and pattern.search(self._skeleton):
            return True
        if pattern and not self._trusts_aliases:
            return False
        nearby = {*_stems(self._before)[-_WORDS_BEFORE:], *_stems(self._after)[:_WORDS_AFTER]}
        return any(stems and stems <= nearby for stems in map(_name_stems, relation.names()))
