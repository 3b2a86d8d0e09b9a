"""Cuts a noisy pair down to what its two sides share.

A low weight stops a model from learning an unsupported phrase, but does not show it what to write instead. A trimmed
pair does. A phrase is cut only where English grammar survives the cut; the others stay, with their low weights.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import takewhile

from dsg.auditing.concluding import audit_pair
from dsg.data import Example
from dsg.data.parts import part_of
from dsg.realise.wording import article_before
from dsg.support.base import WeightedSpan, project
from dsg.support.lexical import LexicalSupport
from dsg.text.values.units import units_named
from dsg.text.words import FUNCTION_WORDS

_TOKEN = re.compile(r"(\s*)((?:[$€£¥₹](?=\d))?[^\W_]+(?:(?:[-–/'’&]|[.,](?=\d))[^\W_]+)*|\S)")
_PARTICIPLE = re.compile(r"(?:..ed|..ing|written|known|held|born|set)$")
_FINITE = re.compile(r"[a-z]+[^su]s$")
_YEAR = re.compile(r"[12]\d{3}$")
_ARTICLES = {"a", "an", "the"}
_PREPOSITIONS = {"about", "after", "as", "at", "between", "by", "during", "for", "from", "in", "near", "of", "on"}
_PREPOSITIONS |= {"since", "to", "under", "until", "with", "within"}
_JOINERS = {",", ";", "and", "or", "but", "that", "which", "who", "whose", "where"}
_VERBS = {"is", "are", "was", "were", "has", "have", "had"}


@dataclass
class _Token:
    space: str
    text: str
    backed: bool

    @property
    def content(self) -> bool:
        return self.text[-1].isalnum() and self.text.lower() not in FUNCTION_WORDS

    @property
    def participle(self) -> bool:
        return self.text.islower() and bool(_PARTICIPLE.search(self.text))


def trimmed(example: Example, text: str, lexical: LexicalSupport) -> tuple[Example, str] | None:
    """The pair without the phrases that can go and the triples that it never says, or None if nothing changes."""
    shorter = without_phrases(text, lexical.weigh(example, text))
    omitted = audit_pair(example, shorter, lexical).omitted
    said = [index for index in range(len(example.triples)) if index not in omitted]
    if not said or (shorter == text and not omitted):
        return None
    return part_of(example, said), shorter


def without_phrases(text: str, spans: Sequence[WeightedSpan]) -> str:
    """A text without those of its unbacked phrases that can go."""
    found = list(_TOKEN.finditer(text))
    weights = project(spans, [match.span(2) for match in found])
    tokens = [_Token(match[1], match[2], weight > 0.5) for match, weight in zip(found, weights, strict=True)]
    for start, end in reversed(_unbacked_runs(tokens)):
        # Where the whole run has to stay, its last modifiers may still go: "packs a [long-lasting] battery".
        inner = max((at + 1 for at in range(start, end) if tokens[at].text in _ARTICLES), default=start)
        if cut := _cut(tokens, start, end) or (inner > start and _cut(tokens, inner, end)):
            _delete(tokens, *cut)
    return "".join(token.space + token.text for token in tokens)


def _unbacked_runs(tokens: list[_Token]) -> list[tuple[int, int]]:
    """Ranges from one unbacked content word to the last before a backed one. None crosses a bracket, verb or stop."""
    runs: list[tuple[int, int]] = []
    is_open = False
    for at, token in enumerate(tokens):
        if token.content and not token.backed:
            runs.append((runs.pop()[0] if is_open else at, at + 1))
            is_open = True
        elif token.content or token.text in "()." or (token.text in _VERBS and tokens[at - 1].text not in _JOINERS):
            is_open = False
    return runs


def _cut(tokens: list[_Token], start: int, end: int) -> tuple[int, int] | None:
    """The range to delete for a run, or None if it has to stay."""
    if start == 0 or end >= len(tokens) or any(token.content and token.backed for token in tokens[start:end]):
        return None
    before, after = tokens[start - 1], tokens[end]
    opening = start
    while opening > 1 and not tokens[opening - 1].content and tokens[opening - 1].text not in '()."':
        opening -= 1

    if tokens[opening - 1].text == "(" and after.text == ")":
        return opening - 1, end + 1

    # A phrase that hangs on what precedes it: "a play [by a friend].", "a film [made in 1990] by ..."
    lead = tokens[opening]
    hangs = lead.text in _PREPOSITIONS | _JOINERS or (opening == start and lead.participle and end > start + 1)
    ends_a_list = any(token.text in ("and", "or") for token in tokens[opening:end]) and _is_listing(tokens, opening)
    if hangs and not tokens[opening - 1].participle and not ends_a_list:
        if (after.text in (".", ")") and tokens[end + 1 : end + 2] == []) or after.text == ")":
            return opening, end
        if (
            after.text in _PREPOSITIONS - {"of", "to", "as"}
            and lead.text not in _JOINERS
            and not tokens[end - 1].participle
        ):
            return opening, end

    # Words that only modify what follows: "a [1996 British] novel", "by [English dramatist] Jim Cartwright".
    if all(token.content or token.text in (",", "and") for token in tokens[start:end]):
        if after.text in (",", "and") and before.text in _ARTICLES | {"in"} and tokens[end + 1 : end + 2]:
            end, after = end + 1, tokens[end + 1]
            if before.text != "in" and not after.text.islower():
                return None
        is_finite = _FINITE.match(tokens[end - 1].text) and (before.content or after.text[0].isdigit())
        verb = is_finite or (before.content and tokens[end - 1].participle)
        name = after.text[0].isupper()
        if after.content and after.backed and not verb and not after.participle:
            middle_name = before.text.istitle() and end == start + 1 and tokens[start].text.istitle()
            if before.text.lower() in _ARTICLES | _PREPOSITIONS or (before.content and (middle_name or not name)):
                if before.text in ("a", "an") and _is_bare_figure(tokens, end):
                    return start - 1, end  # "for [an affordable] $49."
                return start - (name and before.text == "the" and tokens[end - 1].text.islower()), end
    return None


def _is_listing(tokens: list[_Token], at: int) -> bool:
    """Whether a list is still open here, so that a cut would leave "has a yard, a garage."."""
    marks = (token.text for token in reversed(tokens[:at]) if token.text in {",", ".", "and", "or"} | _VERBS)
    return next(marks, "") == ","


def _is_bare_figure(tokens: list[_Token], at: int) -> bool:
    """Whether a number starts here, with no noun after it or its unit."""
    if not tokens[at].text.lstrip("$€£¥₹")[0].isdigit():
        return False
    following = list(takewhile(lambda token: token.content, tokens[at + 1 :]))
    is_count = tokens[at].text.replace(".", "").isdigit() and not _YEAR.match(tokens[at].text)
    return len(following) <= is_count or bool(units_named(" ".join(token.text for token in following)))


def _delete(tokens: list[_Token], start: int, end: int) -> None:
    del tokens[start:end]
    if start > 1 and tokens[start - 1].text == "the" and tokens[start - 2].text in ("is", "was"):
        tokens[start - 1].text = "a"  # "is the [third] album"
    if start < len(tokens) and tokens[start - 1].text in ("a", "an"):
        tokens[start - 1].text = article_before(tokens[start].text) or "a"
