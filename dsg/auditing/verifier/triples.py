"""Asks whether a text states each triple, and the right way round."""

import re
from collections.abc import Sequence
from itertools import takewhile

from dsg.auditing.verifier.claims import is_worded, main_mention, other_questions, plain, question, with_stand_ins
from dsg.auditing.verifier.seam import Question, Verifier
from dsg.support.reading import NOVEL, RELATION, VALUE, WRONG, Mention, Reading
from dsg.text.words import SPACE, Span, Words, spaced

# Limits on the chance that a triple is stated. Below the first, other words beside its tail are a wrong relation.
CONTRADICTED, UNSTATED, PARAPHRASED = 0.05, 0.3, 0.9
# How much likelier than a triple its reverse must be.
REVERSED = 0.8
# The value of such a relation is someone or somewhere else, and never a kind of thing.
_OTHER_PARTY = re.compile(r"(?:\w{3}[eo]r|artist|company|organi[sz]ation|team|club|label|place|location|city|country)$")


def verify_triples(readings: Sequence[Reading], verifier: Verifier) -> None:
    """Revise each reading's stated triples, and fault wrong and reversed relations."""
    for reading in filter(_is_about_another, readings):
        reading.stated -= {t for t, head in enumerate(reading.evidence.heads) if head == reading.evidence.subject}
    asked = [(reading, triple) for reading in readings for triple in _open_triples(reading)]
    _ask([(reading, triple, question(reading, triple)) for reading, triple in asked], verifier)
    doubted = [(reading, t) for reading, t in asked if t in reading.stated and reading.chances.get(t, 1) < UNSTATED]
    _ask([(*each, other) for each in doubted for other in other_questions(*each)], verifier)
    _check_directions(asked, verifier)
    for reading in readings:
        _revise(reading)
        _check_identities(reading)


def _is_about_another(reading: Reading) -> bool:
    """Whether a text opens with another head and never names the subject, so that "it" cannot mean the subject."""
    evidence, mentions = reading.evidence, reading.main_mentions()
    if not (mentions and evidence.heads and evidence.names[evidence.subject].keys):
        return False
    opens = mentions[0].first < 2 and mentions[0].whole and bool(evidence.as_head[mentions[0].node])
    return (
        opens
        and evidence.names[mentions[0].node].proper
        and all(each.node != evidence.subject for each in reading.mentions)
    )


def _ask(asked: list[tuple[Reading, int, Question]], verifier: Verifier) -> None:
    for (reading, triple, _), chances in zip(asked, verifier([each[2] for each in asked]), strict=True):
        if chances:
            reading.chances[triple] = max(chances.stated, reading.chances.get(triple, 0))


def _open_triples(reading: Reading) -> list[int]:
    """Those that the values leave undecided. A figure is either there or not, and a wrong value stays wrong."""
    evidence = reading.evidence
    decided = {*evidence.answers, *(triple for *_, triple in reading.faults)}
    decided |= {mention.tails.bit_length() - 1 for mention in reading.answered}
    named = {mention.node for mention in reading.mentions if reading.roles[mention.first] != WRONG}
    named |= {evidence.subject} if evidence.heads and not _is_about_another(reading) else set()

    def is_open(triple: int) -> bool:
        head, tail = evidence.heads[triple], evidence.tails[triple]
        if triple in reading.stated:
            return head != tail
        # A name must be there to be stated. An ordinary value may have been put in other words.
        name = evidence.names[tail]
        exact = name.figure or name.proper or bool(name.values) or not name.keys
        return not exact and head in named and NOVEL in reading.roles

    return [triple for triple in range(len(evidence.tails)) if triple not in decided and is_open(triple)]


def _check_directions(asked: list[tuple[Reading, int]], verifier: Verifier) -> None:
    """The model overlooks which of two rare names is which, and does far better with two common ones."""
    both: list[tuple[Reading, int, Question, Question]] = []
    for reading, triple in asked:
        if triple in reading.stated and (questions := with_stand_ins(reading, triple)):
            both.append((reading, triple, *questions))
    forwards = verifier([each[2] for each in both])
    answered = [(each, found.stated) for each, found in zip(both, forwards, strict=True) if found]
    unlikely = [(each, forward) for each, forward in answered if forward < 1 - REVERSED]
    backwards = verifier([each[3] for each, _ in unlikely])
    for ((reading, triple, *_), forward), backward in zip(unlikely, backwards, strict=True):
        ends = [main_mention(reading, nodes[triple]) for nodes in (reading.evidence.heads, reading.evidence.tails)]
        if backward and backward.stated - forward > REVERSED and all(ends):
            first, second = sorted(filter(None, ends), key=lambda mention: mention.first)
            reading.stated.discard(triple)
            reading.refused.append(triple)
            reading.chances[triple] = forward
            # Only the words between the names are at fault, so other triples keep the names.
            reading.fault(first.stop, second.first, "relation", triple)


def _revise(reading: Reading) -> None:
    unstated = [triple for triple, chance in reading.chances.items() if chance < UNSTATED and triple in reading.stated]
    reading.stated -= set(unstated)
    reading.refused += unstated
    reading.stated |= {triple for triple, chance in reading.chances.items() if chance >= PARAPHRASED}
    for triple in unstated:
        mention = main_mention(reading, reading.evidence.tails[triple])
        denied = reading.chances[triple] < CONTRADICTED and not is_worded(reading, triple)
        if mention and denied and (wording := _other_wording(reading, mention)):
            reading.fault(*wording, "relation", triple)


def _check_identities(reading: Reading) -> None:
    """`Orra is a Halvane Pictures` makes a thing into its maker. The model reads on, and supplies `film`."""
    evidence, words = reading.evidence, reading.words
    for mention in reading.main_mentions():
        triple, first = mention.tails.bit_length() - 1, mention.first - 2
        if mention.tails.bit_count() != 1 or triple not in reading.stated or not mention.whole:
            continue
        field, name = evidence.fields[triple], evidence.names[mention.node]
        is_class = words.folded(first) in ("is", "was") and words.folded(first + 1) in ("a", "an")
        ends = words.breaks[mention.stop] > SPACE or words.items[mention.stop].function
        is_other = field.link in ("by", "in") or _OTHER_PARTY.search(spaced(evidence.relations[triple]).lower())
        is_spelt = plain(evidence.labels[mention.node]).endswith(words.items[mention.stop - 1].text)
        if is_class and ends and is_other and is_spelt and name.proper and "brand" not in field.concepts:
            reading.stated.discard(triple)
            reading.refused.append(triple)
            reading.fault(first, mention.first, "relation", triple)


def _other_wording(reading: Reading, mention: Mention) -> Span | None:
    """The words that lead up to a value, or else follow it, if they give it a relation that no triple of it has."""
    evidence, words, roles = reading.evidence, reading.words, reading.roles
    if any(mention.tails >> triple & 1 for triple in reading.stated):
        return None
    stated = sum(1 << triple for triple in reading.stated)

    def is_open(index: int, gap: int) -> bool:
        return words.breaks[gap] <= SPACE and roles[index] not in (VALUE, WRONG)

    def tells(index: int) -> bool:
        pointed = evidence.pointing.get(words.items[index].key, 0)
        return roles[index] == NOVEL or (roles[index] == RELATION and bool(pointed) and not pointed & stated)

    before = list(takewhile(lambda index: is_open(index, index + 1), range(mention.first - 1, -1, -1)))
    after = list(takewhile(lambda index: is_open(index, index), range(mention.stop, len(words))))
    # Straight before a value, or after one that opens no clause, a word may only describe it.
    if (first := next(filter(tells, before), None)) is not None and (
        first < mention.first - 1 or _is_verb(words, first)
    ):
        return first, mention.first
    if not before and (last := next(filter(tells, after), None)) is not None:
        return mention.stop, last + 1
    return None


def _is_verb(words: Words, index: int) -> bool:
    return words.items[index].text.islower() and words.folded(index).endswith(("ed", "ing", "s"))
