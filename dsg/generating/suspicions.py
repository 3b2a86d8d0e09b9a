"""Doubts about a model's own text that would be too eager for anyone's, and only make it look for a safer one.

They are the ways in which a generator most often puts right names into a wrong relation, and the verifier misses it.
"""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace

from dsg.auditing.pair import PairAudit
from dsg.auditing.verifier import Question, Verifier
from dsg.auditing.verifier.claims import is_worded, premise
from dsg.support.facts.evidence import members
from dsg.support.lexical import match
from dsg.support.reading import FUNCTION, VALUE, Finding, Mention, Reading
from dsg.text.language import is_foreign
from dsg.text.words import SENTENCE, Span, Words, spaced

_BORNE_OUT = 0.5
_COPULAS, _ARTICLES = ("is", "are", "was", "were"), ("a", "an", "the")


def with_suspicions(
    audits: Sequence[PairAudit], familiar: Collection[str], verifier: Verifier | None, readings: Sequence[Reading] = ()
) -> list[PairAudit]:
    """Add doubts to the texts that have no finding yet. `familiar` are the relations that the model was trained on.

    `readings` save matching the texts again.
    """
    found: list[list[Finding]] = [[] for _ in audits]
    asked: list[tuple[int, Span, Question]] = []
    for at, audit in enumerate(audits):
        if audit.findings or not audit.words:
            continue
        reading = readings[at] if readings else match(audit.example, audit.text)
        if is_foreign(audit.text, reading.evidence.labels):
            continue
        found[at] += _of_brackets(reading)
        found[at] += _of_links(reading, set(audit.omitted), familiar)
        if not found[at] and len({head for t, head in enumerate(reading.evidence.heads) if t not in audit.omitted}) > 1:
            for sentence in reading.words.sentences():
                span = reading.words.span(*sentence)
                asked.append((at, span, Question(premise(reading, sentence), audit.text[slice(*span)] + ".")))
    for (at, span, _), chances in zip(asked, verifier([each[2] for each in asked]) if verifier else (), strict=False):
        if chances and chances.stated < _BORNE_OUT:
            found[at].append(Finding(*span, "entailment"))
    return [replace(audit, findings=own) if own else audit for audit, own in zip(audits, found, strict=True)]


def _of_brackets(reading: Reading) -> Iterator[Finding]:
    text, data = reading.words.text, "".join(reading.evidence.labels)
    if text.count("(") != text.count(")") and data.count("(") == data.count(")"):
        at = max(text.rfind("("), text.rfind(")"))
        yield Finding(at, at + 1, "phrase", reason="a bracket lacks its partner")


def _of_links(reading: Reading, omitted: set[int], familiar: Collection[str]) -> Iterator[Finding]:
    evidence, mentions = reading.evidence, reading.main_mentions()
    for first, stop in reading.words.sentences():
        own = [mention for mention in mentions if first <= mention.first < stop]
        if called := _called_by_its_relation(reading, own, (first, stop)):
            yield called
        for mention in own:
            triples = [triple for triple in members(mention.tails) if triple not in omitted]
            opens = mention.first <= first + 1 and evidence.as_head[mention.node]
            if not triples or opens or not mention.whole:
                continue
            if all(_is_far_from_its_head(reading, mention, triple, own, first) for triple in triples):
                yield _doubt(reading, mention, "it may seem to be said of something else")
            elif not any(is_worded(reading, triple) or evidence.fields[triple].typing for triple in triples):
                unknown = not any(evidence.relations[triple] in familiar for triple in triples)
                if _is_equated(reading, mention) or (unknown and _is_barely_linked(reading, mention, own, first)):
                    yield _doubt(reading, mention, f"no word says that it is the {evidence.relations[triples[0]]}")


def _called_by_its_relation(reading: Reading, own: list[Mention], sentence: Span) -> Finding | None:
    """Finds "Orra is an Android platform", where Android is Orra's platform."""
    evidence, words = reading.evidence, reading.words
    verbs = (at for at in range(*sentence) if words.folded(at) in _COPULAS and words.folded(at + 1) in _ARTICLES)
    if (verb := next(verbs, None)) is None:
        return None
    noun = next((at for at in range(verb + 2, sentence[1]) if reading.roles[at] != VALUE), None)
    if noun is None:
        return None
    subjects = {each.node for each in own if each.stop <= verb} or {evidence.subject}
    for triple, field in enumerate(evidence.fields):
        name = Words(spaced(evidence.relations[triple]))
        start = [item.folded for item in name.items[:2]]
        end = noun + len(start)
        is_noun = not (field.link or field.typing or name.folded(0) in _COPULAS or triple in evidence.answers)
        is_own = evidence.heads[triple] in subjects and evidence.tails[triple] not in subjects
        if not (is_noun and is_own and list(map(words.folded, range(noun, end))) == start):
            continue
        # In "is a Thai food stall", the relation's word only describes another.
        ends = end >= sentence[1] or words.items[end].function or words.items[end - 1].function
        if ends or words.folded(end).endswith("ed"):
            reason = f"that word names its {evidence.relations[triple]}, and not what it is"
            return Finding(*words.span(noun, end), "relation", severity="doubt", reason=reason)
    return None


def _is_far_from_its_head(reading: Reading, mention: Mention, triple: int, own: list[Mention], first: int) -> bool:
    """Whether a value belongs to another head than its sentence's subject, and does not stand with that head."""
    evidence, breaks = reading.evidence, reading.words.breaks
    openers = [
        each.node
        for each in reading.main_mentions()
        if evidence.as_head[each.node] and each.first <= first + 1 and SENTENCE in breaks[max(0, each.first - 1) :][:2]
    ]
    head = evidence.heads[triple]
    if not openers or head == openers[-1] or not evidence.labels[head]:
        return False
    # "Leith, in Scotland" may say that Scotland contains Leith. A common noun must come straight before its head.
    return not any(
        evidence.names[mention.node].proper or FUNCTION not in reading.roles[mention.stop : each.first]
        for each in own
        if each.node == head
    )


def _is_equated(reading: Reading, mention: Mention) -> bool:
    """Whether the text has "is the" and then a name, and nothing more of that phrase."""
    words, first = reading.words, mention.first
    ends = mention.stop == len(words) or words.items[mention.stop].function or words.breaks[mention.stop] == SENTENCE
    equated = words.folded(first - 1) == "the" and words.folded(first - 2) in _COPULAS
    return equated and ends and reading.evidence.names[mention.node].proper


def _is_barely_linked(reading: Reading, mention: Mention, own: list[Mention], first: int) -> bool:
    """Whether only a preposition or the like joins a name to another value, in a sentence that says several things."""
    before = max((each.stop for each in own if each.stop <= mention.first), default=first)
    bare = all(role in (FUNCTION, VALUE) for role in reading.roles[max(first, before - 1) : mention.first])
    return bare and reading.evidence.names[mention.node].proper and len(reading.evidence.tails) > 1


def _doubt(reading: Reading, mention: Mention, reason: str) -> Finding:
    return Finding(*reading.words.span(mention.first, mention.stop), "relation", severity="doubt", reason=reason)
