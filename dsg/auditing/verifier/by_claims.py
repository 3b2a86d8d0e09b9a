"""A verifier made of anything that says whether a text states a claim: an entailment model, or a user's function.

It is asked in both directions. Do the facts state this sentence? That finds what is unsupported. Does the text state
this fact? That finds what is said, and so which words of an unsupported sentence are not to blame.
"""

import logging
from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

from dsg.auditing.evidence import Evidence
from dsg.auditing.evidence.figures import content_keys
from dsg.auditing.facts import Fact
from dsg.auditing.verifier.prompts import Line, spelled, value_of
from dsg.auditing.verifier.questions import Answerer, Chances, Question, Questioner
from dsg.auditing.verifier.seam import Opinion
from dsg.auditing.verifier.sentences import Sentence, blank_opinion, guessed_tokens, mark, sentences_of, written
from dsg.support.facts.index import members
from dsg.text.words import Span

logger = logging.getLogger(__name__)

# A text of up to so many words is asked about whole, and a longer one sentence by sentence.
_SHORT_TEXT = 50
# Of a record with more facts, a sentence is asked about those that it touches most.
_MOST_FACTS = 12
# In characters. A passage counts as said if its opening is.
_LONGEST_VALUE = 300
_STATED, _DOUBT = 0.5, 0.6
# Tokens for the model's separators.
_SPARE = 16


class _Asked(NamedTuple):
    """`support` asks whether the facts state the sentence, and `said` whether it states each fact, by its index."""

    sentence: Sentence
    support: Question
    said: dict[int, Question]


class ClaimVerifier:
    """A question has about `limit` tokens at most, as `size` counts them.

    An answerer that `is_literal`, as entailment models are, finds even "Welcome!" unsupported. So its `absent` is only
    a doubt, unless the sentence gives the value of a fact and yet says no fact.
    """

    def __init__(
        self,
        answerer: Answerer,
        name: str,
        limit: int = 2000,
        size: Callable[[str], int] = guessed_tokens,
        is_literal: bool = False,
    ) -> None:
        self.name, self._ask, self._limit, self._size = name, Questioner(answerer), limit, size
        self._is_literal, self._warned = is_literal, False

    def reads(self, evidence: Evidence) -> bool:
        return True  # The user has chosen it for their language.

    def __call__(self, texts: Sequence[Evidence]) -> list[Opinion]:
        asked = list(map(self._questions, texts))
        questions = [question for own in asked for each in own for question in (each.support, *each.said.values())]
        answers = dict(zip(questions, self._ask(questions), strict=True))
        if None in answers.values() and not self._warned:
            self._warned = True
            logger.warning("warning: %s has no opinion on some sentences, so their texts cannot pass.", self.name)
        return [_opinion(evidence, own, answers, self._is_literal) for evidence, own in zip(texts, asked, strict=True)]

    def _questions(self, evidence: Evidence) -> list[_Asked]:
        def room(span: Span) -> int:
            return self._limit - _SPARE - self._size(" ".join([written(evidence, *span), *_computed(evidence, span)]))

        is_short = len(evidence.words) <= _SHORT_TEXT and self._size(evidence.text) <= self._limit // 2
        asked = []
        for sentence in sentences_of(evidence, lambda line: self._size(_statement(evidence, line)) + 1, room):
            span = sentence.first, sentence.stop
            premise = " ".join([*(_statement(evidence, line) for line in sentence.lines), *_computed(evidence, span)])
            passage = evidence.text if is_short else sentence.text
            said = {at: _whether_said(evidence.facts[at], passage) for at in _candidates(evidence, span)}
            asked.append(_Asked(sentence, Question(premise, sentence.text), said))
        return asked


def _claim(fact: Fact, subject: str, value: str) -> str:
    if fact.answer is not None:
        return f"{subject or 'It'} {'has' if fact.answer else 'does not have'} {fact.field}."
    return f"The {fact.field}{f' of {subject}' if subject else ''} is {value.rstrip('.')}."


def _statement(evidence: Evidence, line: Line) -> str:
    """A line of the record as a sentence, since that is what entailment models have been trained on."""
    fact, value = evidence.facts[line.fact], line.text.removesuffix(";")
    if line.is_summary:
        return f"{line.heading}, {value}."
    return _claim(fact, line.heading, value.split(": ", fact.field.count(": ") + 1)[-1])


def _computed(evidence: Evidence, span: Span) -> list[str]:
    """What code has found a sentence's figures to follow from, since the model cannot calculate."""
    return [
        f"The {each.formula.format(*(evidence.facts[at].field for at in each.facts))} is "
        f"{evidence.text[slice(*evidence.reading.characters(figure.first, figure.stop))]}."
        for figure in evidence.figures
        if span[0] <= figure.first < span[1]
        for each in figure.derived
    ]


def _values(evidence: Evidence, span: Span) -> list[tuple[Span, list[int]]]:
    """The names and figures of a sentence that agree with some facts, each with those facts."""
    found = [(each[:2], list(each.equal)) for each in evidence.figures if each.equal and not each.derived]
    found += [((each.first, each.stop), members(each.tails)) for each in evidence.reading.main_mentions() if each.whole]
    return [(own, facts) for own, facts in found if facts and span[0] <= own[0] < span[1]]


def _candidates(evidence: Evidence, span: Span) -> list[int]:
    """The facts that a sentence might say."""
    known = [at for at, fact in enumerate(evidence.facts) if fact.value]
    if len(known) <= _MOST_FACTS:
        return known
    near = evidence.nearness(*span)

    def nearest(facts: Sequence[int], most: int) -> list[int]:
        return sorted((at for at in facts if near[at]), key=lambda at: -near[at])[:most]

    named = (at for _, facts in _values(evidence, span) for at in nearest(facts, 3))
    return sorted({*nearest(known, _MOST_FACTS // 2), *named})


def _whether_said(fact: Fact, text: str) -> Question:
    subject = spelled(fact.subject)
    if subject and content_keys(subject).isdisjoint(content_keys(text)):
        text = f"{subject}: {text}"  # The text says "it", or "this kettle".
    return Question(text, _claim(fact, subject, value_of(fact)[:_LONGEST_VALUE]))


def _opinion(
    evidence: Evidence, asked: Sequence[_Asked], answers: Mapping[Question, Chances | None], is_literal: bool
) -> Opinion:
    opinion = blank_opinion(evidence)
    for sentence, question, questions in asked:
        span, support = (sentence.first, sentence.stop), answers[question]
        said = {at: chances for at, each in questions.items() if (chances := answers[each])}
        for at, chances in said.items():
            opinion.said[at] = max(opinion.said[at], chances.stated)
        if support is None or len(said) < len(questions):
            opinion.unread.append(span)
        if support is not None:
            _blame(opinion, evidence, span, support, said, is_literal)
    return opinion


def _blame(
    opinion: Opinion, evidence: Evidence, span: Span, support: Chances, said: Mapping[int, Chances], is_literal: bool
) -> None:
    """One answer covers a whole sentence, so it falls on the words that the facts which it says do not account for."""
    stated = {at for at, chances in said.items() if chances.stated >= _STATED}
    values = _values(evidence, span)
    # A right value whose fact is not said is in the wrong place: "financed by Ann", of a director.
    misplaced = [
        (own, max(asked, key=lambda at: said[at].stated))
        for own, facts in values
        if stated.isdisjoint(facts) and (asked := [at for at in facts if at in said])
    ]
    if support.stated >= _STATED:
        for own, at in misplaced:  # The two answers disagree, which is a doubt.
            for word in range(*own) if said[at].denied >= _STATED or not stated else ():
                mark(opinion, word, 0.0, _DOUBT, at)
        return
    content = [word for word in range(*span) if not evidence.words.items[word].function]
    meant = {word: at for own, at in misplaced for word in range(*own)}
    denied = max((at for at in said if said[at].denied >= _STATED), key=lambda at: said[at].denied, default=None)
    accounted = _accounted_for(evidence, span, stated)
    blamed = [word for word in content if word not in accounted or word in meant]
    is_denied = support.denied >= _STATED
    if not blamed and (is_denied or denied is not None or not stated):
        blamed = content or list(range(*span))
    absent = round(1 - support.stated - support.denied, 4)
    if is_literal and not is_denied and (stated or not misplaced):
        absent = min(absent, _DOUBT - support.denied)
    for word in blamed:
        fact = meant.get(word, denied if is_denied else None)
        mark(opinion, word, support.denied, max(absent, 0.0), fact)


def _accounted_for(evidence: Evidence, span: Span, stated: set[int]) -> set[int]:
    """The words that name a subject, or the field or the value of one of the `stated` facts."""
    reading, keys = evidence.reading, set[str]()
    for at in stated:
        keys |= content_keys(evidence.facts[at].field) | content_keys(value_of(evidence.facts[at]))
        keys |= reading.data.fields[at].pointers
    spans = [own for own, facts in _values(evidence, span) if not stated.isdisjoint(facts)]
    spans += [(each.first, each.stop) for each in reading.main_mentions() if reading.data.as_head[each.node]]
    named = {word for own in spans for word in range(*own)}
    return named | {word for word in range(*span) if evidence.words.items[word].key in keys}
