"""Findings where no verifier reads a text: errors for values that are certainly wrong, and doubts for the rest."""

from collections.abc import Iterator
from itertools import pairwise

from dsg.auditing.evidence import Evidence, Figure
from dsg.auditing.evidence.amounts import Amount
from dsg.auditing.evidence.figures import content_keys
from dsg.auditing.finding import Finding, finding_about
from dsg.auditing.verifier.prompts import spelled
from dsg.support.facts.index import members
from dsg.support.reading import FUNCTION, NOVEL
from dsg.text.thesaurus import PLACES
from dsg.text.values import Quantity
from dsg.text.words import SENTENCE, Span, Words, runs

# In these languages every noun has a capital.
_CAPITALISED_NOUNS = ("de", "lb")
_WHICH_FIELD = "nothing has checked which field this is said of"


def unverified_findings(evidence: Evidence, flags: list[bool]) -> list[Finding]:
    """`flags` are the words that the word-by-word support holds unsupported. Derived figures are taken out of them."""
    findings = [*_of_figures(evidence, flags), *_of_names(evidence)]
    return [*findings, *unbacked_words(evidence, flags, findings), *_of_unknown_fields(evidence), *_unchecked(evidence)]


def attribute_figures(evidence: Evidence) -> None:
    """Tell the reading which fact each wrong figure gets wrong, so that the words round it are not held against it."""
    meant = {each[:2]: meant_fact(evidence, each) for each in evidence.unbacked if each.certain or not each.derived}
    evidence.reading.faults = [
        (first, stop, kind, meant.get((first, stop), fact)) for first, stop, kind, fact in evidence.reading.faults
    ]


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
            fact = meant_fact(evidence, figure)
            is_error = fact is not None or not evidence.is_small_word(figure)
            yield finding_about(evidence, figure[:2], figure.fault, fact, is_error)


def meant_fact(evidence: Evidence, figure: Figure) -> int | None:
    """The fact that a figure nearly is, or else the only value of its kind that the text does not give."""
    if figure.near is not None:
        return figure.near
    stated = evidence.reading.stated
    is_time = ":" in evidence.text[slice(*evidence.words.span(figure.first, figure.stop))]
    unstated = [
        each.fact for each in evidence.amounts if each.fact not in stated and _is_of_kind(each, figure, is_time)
    ]
    return unstated[0] if len(unstated) == 1 else None


def _is_of_kind(amount: Amount, figure: Figure, is_time: bool) -> bool:
    if figure.fault == "date":
        return amount.day is not None
    if is_time or not isinstance(figure.value, Quantity):
        return amount.minutes is not None
    units = set(figure.value.units)
    return not amount.is_moment and bool(units & set(amount.units) or not (units or amount.units))


def _of_names(evidence: Evidence) -> Iterator[Finding]:
    words = evidence.words
    for first, stop, fact in evidence.wrong_names:
        is_name = words.language not in _CAPITALISED_NOUNS or words.items[first].key in PLACES
        if fact is None and stop == first + 1:  # It may label a column, only open a sentence, or be a date's weekday.
            word = words.items[first]
            is_letter = len(word.text) == 1 and word.text.isalpha() and not word.ideograph
            opens = words.breaks[first] == SENTENCE and word.key not in PLACES and evidence.is_foreign
            is_name = is_name and not is_letter and not opens and not _is_weekday(evidence, word.folded)
        yield finding_about(evidence, (first, stop), "name" if is_name else "word", fact if is_name else None, is_name)


def exchangeable_names(evidence: Evidence) -> list[Finding]:
    """A doubt for each name where a text gives those of several fields, since they may have changed places."""
    data = evidence.reading.data
    names = [each for each in evidence.reading.main_mentions() if each.tails and not data.names[each.node].figure]
    names = [each for each in names if data.names[each.node].proper or not data.labels[each.node].isascii()]
    if len({data.relations[members(each.tails)[0]] for each in names}) < 2:
        return []
    return [finding_about(evidence, (each.first, each.stop), "field", None, False, _WHICH_FIELD) for each in names]


def _is_weekday(evidence: Evidence, word: str) -> bool:
    """Whether a date of the record falls on the day that a word names."""
    values = (value for fact in evidence.facts for value in (fact.moment or fact.value, fact.subject))
    return word.endswith("day") and any(spelled(value).lower().startswith(word) for value in values)


def _of_unknown_fields(evidence: Evidence) -> Iterator[Finding]:
    """A field without a value backs nothing, though the record has its name."""
    facts = evidence.facts
    if all(fact.value for fact in facts):
        return
    unknown = {key: own[0] for key, own in evidence.holders.items() if not any(facts[at].value for at in own)}
    for at, item in enumerate(evidence.words.items):
        if (fact := unknown.get(item.key)) is not None and item.key in content_keys(facts[fact].relation):
            yield finding_about(evidence, (at, at + 1), "polarity", fact, False)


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
                yield finding_about(evidence, (first, stop), "field", fact, False, _WHICH_FIELD)
            elif amount_said.size < 0 and not evidence.text[slice(*reading.characters(first, stop))].startswith(
                ("-", "−")
            ):
                yield finding_about(evidence, (first, stop), "number", fact, False, "nothing has checked its sign")
