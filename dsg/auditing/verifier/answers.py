"""Asks about a flat record's yes/no fields, where a word that nothing explains may turn the answer round."""

from collections.abc import Iterator, Sequence

from dsg.auditing.verifier.claims import claim
from dsg.auditing.verifier.seam import Question, Verifier
from dsg.support.reading import NOVEL, RELATION, Mention, Reading
from dsg.text.clauses import Clauses
from dsg.text.words import Span

DENIED = 0.5


def verify_answers(readings: Sequence[Reading], verifier: Verifier) -> None:
    """`NFC was left out` denies a field, though it has no `not`."""
    asked = [(reading, *each) for reading in readings if NOVEL in reading.roles for each in _unclear(reading)]
    for (reading, triple, (first, stop), _), chances in zip(asked, verifier([each[3] for each in asked]), strict=True):
        if not chances or chances.denied < DENIED:
            continue
        if reading.evidence.answers[triple]:
            reading.stated.discard(triple)
            reading.fault(first, stop, "polarity", triple)
        else:
            reading.faults = [fault for fault in reading.faults if fault != (first, stop, "polarity", triple)]
            reading.back(first, stop, RELATION)
            reading.stated.add(triple)
            reading.answered.append(Mention(first, stop, reading.evidence.tails[triple], 1, 1 << triple, True))


def _unclear(reading: Reading) -> Iterator[tuple[int, Span, Question]]:
    """The fields that the text seems to say yes to, with the words that do so."""
    evidence, items = reading.evidence, reading.words.items
    said = [(each.tails.bit_length() - 1, each.first, each.stop) for each in reading.answered]
    said = [each for each in said if evidence.answers.get(each[0])]
    said += [
        (t, first, stop) for first, stop, _, t in reading.faults if t is not None and evidence.answers.get(t) is False
    ]
    clauses = Clauses(reading.words) if said else None
    for triple, first, stop in said:
        assert clauses
        start, end = clauses.phrase(first)
        is_plain = not (evidence.fields[triple].denies or any(item.negator for item in items[start:end]))
        if is_plain and NOVEL in reading.roles[start:end]:
            name = " ".join(item.text for item in items[first:stop] if not (item.function or item.framing))
            text = clauses.text(*clauses.trimmed(*clauses.clause(first))) + "."
            yield (
                triple,
                (first, stop),
                Question(text, claim("", (name or evidence.relations[triple]).lower(), "", True)),
            )
