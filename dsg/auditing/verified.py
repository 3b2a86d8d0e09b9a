"""Findings from the verifier's opinion and the evidence."""

from collections import Counter
from collections.abc import Iterator
from itertools import pairwise

from dsg.auditing.evidence import Evidence
from dsg.auditing.evidence.figures import content_keys
from dsg.auditing.finding import Finding, finding_about
from dsg.auditing.unverified import meant_fact
from dsg.auditing.verifier.seam import Opinion
from dsg.support.facts.index import members
from dsg.support.facts.labels import field_of, name_of
from dsg.text.words import Span, overlap, runs

# Chances of being unsupported, chosen on the development cases. By its likeliest word, a claim is an `ERROR`, is
# `LIKELY` enough to count as unsupported, or is a `DOUBT`. It takes in the words round it that reach `_PART`.
ERROR, LIKELY, DOUBT, _PART = 0.85, 0.4, 0.35, 0.15
# A figure that nothing equals or yields is an error from this chance on, and below it still a doubt.
_UNBACKED_ERROR = 0.4
UNREAD = "the verifier gave no answer on this"


class Verified:
    """What is wrong with one text. `flags` says of each word whether it is unsupported."""

    def __init__(self, evidence: Evidence, opinion: Opinion) -> None:
        self.evidence, self.opinion = evidence, opinion
        self.chances = [one + other for one, other in zip(opinion.contradicted, opinion.absent, strict=True)]
        self.flags = [False] * len(self.chances)
        self._exact = [*self._of_figures(), *self._of_names()]
        self.findings = self._exact.copy()
        self._settled = [False] * len(self.chances)
        for finding in self.findings:
            first, stop = evidence.words.touching(finding.start, finding.end)
            self._settled[first:stop] = [True] * (stop - first)
            self.flags[first:stop] = [finding.severity == "error"] * (stop - first)
        for first, stop in self._claims():
            if max(self.chances[first:stop]) >= LIKELY:
                self.flags[first:stop] = [True] * (stop - first)
            for start, end in runs([not settled for settled in self._settled[first:stop]]):
                self.findings += self._of_words(range(first + start, first + end), (first, stop))
        for first, stop in opinion.unread:
            unread = evidence.words.span(first, stop)
            self.findings.append(Finding(*unread, "phrase", reason=UNREAD))

    def _of_figures(self) -> Iterator[Finding]:
        """The verifier clears no figure that nothing equals or yields, but for a small number in words ("the two")."""
        for figure in self.evidence.unbacked:
            chance = max(self.chances[figure.first : figure.stop])
            is_open = not figure.certain and (bool(figure.derived) or self.evidence.is_small_word(figure))
            if is_open and chance < DOUBT:
                continue
            meant = None if is_open else meant_fact(self.evidence, figure)
            is_error = figure.certain or meant is not None or chance >= (ERROR if is_open else _UNBACKED_ERROR)
            fact = self._contradicted(figure.first, figure.stop) if figure.near is None else figure.near
            if fact is not None and meant is not None and not name_of(self.evidence.facts[fact].value).values:
                fact = meant  # The verifier has carried over the field of a fault beside the figure.
            if fact is None and self._is_denied(figure.stop - 1, figure.stop):
                fact = meant
            yield finding_about(self.evidence, figure[:2], figure.fault, fact, is_error)

    def _of_names(self) -> Iterator[Finding]:
        """Those that are a word off one of the data's. Any other capital may be a heading's, or a fair addition."""
        for first, stop, fact in self.evidence.wrong_names:
            if fact is not None and self.evidence.words.items[stop - 1].capital:
                yield finding_about(self.evidence, (first, stop), "name", fact, True)

    def _claims(self) -> Iterator[Span]:
        """The runs of doubtful words within a sentence. One word that is less so does not end a run."""
        for start, end in self.evidence.sentences:
            part = [chance >= _PART for chance in self.chances[start:end]]
            for (_, stop), (first, _) in pairwise(runs(part)):
                part[stop] = first == stop + 1 and self.evidence.words.items[start + stop].function
            for first, stop in runs(part):
                if max(self.chances[start + first : start + stop]) >= DOUBT:
                    yield start + first, start + stop

    def _of_words(self, own: range, claim: Span) -> Iterator[Finding]:
        """The likeliest words of a stretch of a claim. A few that fall with its figure need no finding of their own."""
        items, peak = self.evidence.words.items, max(self.chances[at] for at in own)
        core = [at for at in own if self.chances[at] >= max(DOUBT, peak / 2)]
        is_beside = (own.start, own.stop) != claim
        if not core or (peak < LIKELY and all(items[at].function and not items[at].negator for at in core)):
            return
        first, stop = core[0], core[-1] + 1
        errors = self._errors_in(claim) if is_beside else []
        fact = None if is_beside else self._contradicted(first, stop)
        if errors and peak >= ERROR:
            fact = self._other_fact(first, stop)
        is_name = any(overlap(name[:2], (first, stop)) for name in self.evidence.wrong_names)
        is_slight = not is_name and fact is None and sum(not items[at].function for at in core) < 3
        if is_slight and any(peak < ERROR or self._is_denied(*each) == self._is_denied(first, stop) for each in errors):
            return
        yield finding_about(self.evidence, (first, stop), self._kind(first, stop, fact), fact, peak >= ERROR)

    def _errors_in(self, claim: Span) -> list[Span]:
        """The words of the wrong figures and names in a claim."""
        errors = (
            self.evidence.words.touching(each.start, each.end) for each in self._exact if each.severity == "error"
        )
        return [error for error in errors if overlap(error, claim)]

    def _other_fact(self, first: int, stop: int) -> int | None:
        """The fact that words beside a wrong figure go against, if they are a second fault and not the figure's."""
        answers = [each for each in self.evidence.reading.answered if each.first < stop and first < each.stop]
        named = [at for each in answers for at in members(each.tails) if self.evidence.facts[at].answer is not None]
        blamed = {None, *(each.triple for each in self._exact)}
        return next((at for at in (self._contradicted(first, stop), *named) if at not in blamed), None)

    def _meant(self, first: int, stop: int) -> int | None:
        """The fact that most of some words speak of. A doubtful word counts for more."""
        votes = Counter[int | None]()
        for at in range(first, stop):
            votes[self.opinion.meant[at]] += 1 + int(10 * self.chances[at])
        return votes.most_common(1)[0][0]

    def _is_denied(self, first: int, stop: int) -> bool:
        """Whether the data is more likely to contradict some words than to lack them."""
        return sum(self.opinion.contradicted[first:stop]) >= sum(self.opinion.absent[first:stop])

    def _contradicted(self, first: int, stop: int) -> int | None:
        """The fact that some words speak of, if it denies them or is unknown."""
        if (fact := self._meant(first, stop)) is None:
            return None
        about, is_denied = self.evidence.facts[fact], self._is_denied(first, stop)
        if not about.value:
            # The verifier often points an invention at any unknown field, so the words must also name it.
            keys = {item.key for item in self.evidence.words.items[first:stop] if not item.function}
            return fact if keys & field_of(about.relation).allowed and not is_denied else None
        if not is_denied:
            return None
        figures = [each for each in self.evidence.figures if overlap(each[:2], (first, stop))]
        equal = set.intersection(*(set(each.equal) for each in figures)) if figures else set()
        return self._differing(fact, equal, first) if fact in equal else fact

    def _differing(self, agreeing: int, equal: set[int], word: int) -> int | None:
        """For a field that has the text's figures: another of its group that lacks them, as one day's hours may."""
        evidence, one = self.evidence, self.evidence.facts[agreeing]
        said = {item.key for item in evidence.words.items[slice(*evidence.sentence_of(word))]}
        group = [
            at
            for at, fact in enumerate(evidence.facts)
            if (fact.head, fact.field.split()[:1]) == (one.head, one.field.split()[:1]) and at not in equal
        ]
        named = [at for at in group if (content_keys(evidence.facts[at].relation) - content_keys(one.relation)) & said]
        return named[0] if named else group[0] if len(group) == 1 else None if group else agreeing

    def _kind(self, first: int, stop: int, fact: int | None) -> str:
        reading, facts = self.evidence.reading, self.evidence.facts
        if fact is not None and (facts[fact].answer is not None or not facts[fact].value):
            return "polarity"
        if any(
            overlap(name[:2], (first, stop)) and 2 * (name[1] - name[0]) >= stop - first
            for name in self.evidence.wrong_names
        ):
            return "name"
        if fact is not None:
            values = [each for each in reading.matches() if overlap(each[:2], (first, stop))]
            if any(each.tails and not each.tails >> fact & 1 for each in values):
                return "field"
            if any(item.negator for item in reading.words.items[first:stop]):
                return "polarity"
            if fact in reading.stated:
                return "relation"
        return "word" if sum(not item.function for item in reading.words.items[first:stop]) < 2 else "phrase"
