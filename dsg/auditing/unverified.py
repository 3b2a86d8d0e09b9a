"""Findings where no verifier reads a text: errors for values that are certainly wrong, and doubts for the rest."""

from collections.abc import Iterator
from itertools import pairwise

from dsg.auditing.evidence import Evidence, Figure
from dsg.auditing.finding import Finding, finding_about
from dsg.support.facts.evidence import members
from dsg.support.reading import FUNCTION, NOVEL
from dsg.text.thesaurus import PLACES
from dsg.text.values import Quantity
from dsg.text.words import SENTENCE, Span, Words, runs

# In these languages every noun has a capital.
_CAPITALISED_NOUNS = ("de", "lb")


def unverified_findings(evidence: Evidence, flags: list[bool]) -> list[Finding]:
    """`flags` are the words that the word-by-word support holds unsupported. Derived figures are taken out of them."""
    findings = [*_of_figures(evidence, flags), *_of_names(evidence)]
    return [*findings, *unbacked_words(evidence, flags, findings), *_unchecked(evidence)]


def unbacked_words(evidence: Evidence, flags: list[bool], findings: list[Finding]) -> Iterator[Finding]:
    """A doubt for each phrase or word that nothing backs, and that is not mostly in `findings` already."""
    words, roles, found = evidence.words, evidence.reading.roles, [False] * len(flags)
    for finding in findings:
        first, stop = words.touching(finding.start, finding.end)
        found[first:stop] = [True] * (stop - first)
    for first, stop in stretches(words, [flag or role == NOVEL for flag, role in zip(flags, roles, strict=True)]):
        if own := [
            at for at in range(first, stop) if not found[at] and (roles[at] == NOVEL or True not in found[first:stop])
        ]:
            if 2 * sum(found[first:stop]) >= stop - first:
                first, stop = own[0], own[-1] + 1
            yield finding_about(evidence, (first, stop), "word" if stop - first == 1 else "phrase", None, False)


def stretches(words: Words, flags: list[bool]) -> list[Span]:
    """The runs of flagged words, cut at the ends of sentences."""
    found: list[Span] = []
    for first, stop in runs(flags) if True in flags else ():
        found += pairwise([first, *(at for at in range(first + 1, stop) if words.breaks[at] == SENTENCE), stop])
    return found


def _of_figures(evidence: Evidence, flags: list[bool]) -> Iterator[Finding]:
    for figure in evidence.unbacked:
        if figure.derived and not figure.certain:
            flags[figure.first : figure.stop] = [False] * (figure.stop - figure.first)
            yield finding_about(evidence, figure[:2], figure.fault, None, False, "it may be computed from the data")
        else:
            fact = _only_unstated(evidence, figure) if figure.near is None else figure.near
            is_error = fact is not None or not evidence.is_small_word(figure)
            yield finding_about(evidence, figure[:2], figure.fault, fact, is_error)


def _only_unstated(evidence: Evidence, figure: Figure) -> int | None:
    """The one value of a figure's kind that the text does not give, if there is just one."""
    units = set(figure.value.units) if isinstance(figure.value, Quantity) else set()
    unstated = [
        amount.fact
        for amount in evidence.amounts
        if amount.fact not in evidence.reading.stated
        and (amount.day is not None if figure.fault == "date" else not amount.is_moment)
        and (units & set(amount.units) or not (units or amount.units))
    ]
    return unstated[0] if len(unstated) == 1 else None


def _of_names(evidence: Evidence) -> Iterator[Finding]:
    words = evidence.words
    for first, stop, fact in evidence.wrong_names:
        is_name = words.language not in _CAPITALISED_NOUNS or words.items[first].key in PLACES
        yield finding_about(evidence, (first, stop), "name" if is_name else "word", fact if is_name else None, is_name)


def _unchecked(evidence: Evidence) -> Iterator[Finding]:
    """The claims whose words are all the data's, and whose truth depends on how they are put together."""
    reading, facts = evidence.reading, evidence.facts
    answered = [each for each in reading.answered if facts[members(each.tails)[0]].answer is not None]
    for each in answered:
        reason = "nothing has checked whether this says yes or no"
        yield finding_about(evidence, (each.first, each.stop), "polarity", members(each.tails)[0], False, reason)
    for at, item in enumerate(evidence.words.items):
        if item.negator and reading.roles[at] == FUNCTION:
            yield finding_about(evidence, (at, at + 1), "polarity", None, False, "nothing has checked what this denies")
    amounts = {amount.fact: amount for amount in evidence.amounts} if reading.figures else {}
    kinds: dict[tuple[object, ...], set[float]] = {}
    for amount in amounts.values():
        kinds.setdefault((amount.units, amount.day is None, amount.is_moment), set()).add(amount.size)
    for first, stop, tails in reading.figures:
        if amount_said := amounts.get(fact := min(members(tails), default=-1)):
            if len(kinds[amount_said.units, amount_said.day is None, amount_said.is_moment]) > 1:
                reason = "nothing has checked which field this is said of"
                yield finding_about(evidence, (first, stop), "field", fact, False, reason)
            elif amount_said.size < 0 and not evidence.text[slice(*reading.characters(first, stop))].startswith(
                ("-", "−")
            ):
                yield finding_about(evidence, (first, stop), "number", fact, False, "nothing has checked its sign")
