"""Puts a triple to the verifier as one plain sentence."""

import re

from dsg.auditing.verifier.seam import Question
from dsg.support.facts.evidence import members
from dsg.support.reading import VALUE, Mention, Reading
from dsg.text.values import Date
from dsg.text.words import SENTENCE, Span, Words, spaced

_PREPOSITIONS = ("about", "after", "as", "at", "by", "for", "from", "in", "into", "near", "of", "on", "to", "with")
_OWN_VERBS = ("is", "are", "was", "were", "has", "have", "had", "can")
_CLASSES = ("instance of", "type", "is a", "occupation")
# A longer text is cut down to the sentences that bear on the claim.
_MOST_WORDS = 50
_MOST_FACTS = 8
_LONGEST_LINK = 6
_STAND_INS = ("John", "Mary")
_LIFE = re.compile(r"\(([\w ,]{0,20}\d{4}) ?(?:[–—-]|--) ?([\w ,]{0,20}\d{4}) ?\)")


def claim(head: str, relation: str, tail: str, answer: bool | None = None) -> str:
    """A sentence in the shape that the relation's name suggests. `answer` is the value of a yes/no field."""
    words = spaced(relation).lower().split() or ["value"]
    name, subject = " ".join(words), head or "It"
    if answer is not None:
        return _answer(subject, words, answer)
    if name in _CLASSES:
        return f"{subject} is {'an' if tail[:1].lower() in 'aeiou' else 'a'} {tail}."
    if words[0] in _OWN_VERBS or (len(words) <= 2 and words[0].endswith("s") and words[-1] in _PREPOSITIONS):
        return f"{subject} {name} {tail}."
    if words[0].endswith("ed") and words[1:2] and words[1] in _PREPOSITIONS:
        # "located in the administrative territorial entity" says no more than "located in".
        return f"{subject} is {' '.join(words[:2] if words[2:3] == ['the'] else words)} {tail}."
    if words[-1] in _PREPOSITIONS:
        return f"{subject} is {name} {tail}."
    return f"The {name}{f' of {head}' if head else ''} is {tail}."


def _answer(subject: str, words: list[str], answer: bool) -> str:
    verb = words.pop(0) if len(words) > 1 and words[0] in ("is", "has") else ""
    if verb == "is" or (not verb and words[-1].endswith(("able", "ible", "ed", "proof", "less", "free", "ly", "safe"))):
        return f"{subject} is {'' if answer else 'not '}{' '.join(words)}."
    return f"{subject} {'has' if answer else 'does not have'} {' '.join(words)}."


def plain(label: str) -> str:
    """A node's wording, as prose would have it."""
    return label.replace("_", " ").strip('" ')


def question(reading: Reading, triple: int) -> Question:
    """Whether the text states a triple."""
    evidence = reading.evidence
    head, tail = evidence.heads[triple], evidence.tails[triple]
    text = _passage(reading, head, tail)
    if evidence.labels[head] and not any(evidence.as_head[mention.node] for mention in reading.mentions):
        text = f"{plain(evidence.labels[head])}: {text}"  # The text says "it", or "this kettle".
    return Question(text, _claim_of(reading, triple))


def other_questions(reading: Reading, triple: int) -> list[Question]:
    """The same of the tail's sentence alone, since a text's other facts can distract a small model.

    Where the text has the relation's own word, a more lenient wording of the claim is tried too.
    """
    evidence, words = reading.evidence, reading.words
    head, tail = evidence.heads[triple], evidence.tails[triple]
    if not (mention := main_mention(reading, tail)):
        return []
    first, stop = _sentence_round(words, mention.first)
    text, subject = words.text[slice(*words.span(first, stop))] + ".", _as_said(reading, head)
    if subject and not any(first <= each.first < stop for each in reading.mentions if each.node == head):
        text = f"{subject}: {text}"
    relation, value = spaced(evidence.relations[triple]).lower(), _as_said(reading, tail)
    had = f"{subject or 'It'} has {value} {'as' if ' ' in value or evidence.names[tail].figure else ''} {relation}."
    claims = [_claim_of(reading, triple)] + [" ".join(had.split())] * is_worded(reading, triple)
    concepts = evidence.fields[triple].concepts
    # The model does not know these conventions: "an American poet", "a 1999 film" and "Ann (1901 – 1980)".
    said = words.text[slice(*words.span(mention.first, mention.stop))]
    if words.folded(mention.first - 1) in ("a", "an") or words.items[mention.first - 1].digits:
        claims += [f"{subject or 'It'} is {said}."] * bool(said != value and concepts & {"nationality", "country"})
        claims += [f"{subject or 'It'} is from {said}."] * (said.isdecimal() and "publication" in concepts)
    if concepts & {"birth", "death"} and evidence.names[tail].figure:
        text = _LIFE.sub(r"(born \1, died \2)", text)
    return [Question(text, each) for each in claims]


def is_worded(reading: Reading, triple: int) -> bool:
    """Whether the text has a word for a triple's relation."""
    return not reading.evidence.fields[triple].pointers.isdisjoint(reading.keys)


def with_stand_ins(reading: Reading, triple: int) -> tuple[Question, Question] | None:
    """The questions for a triple and for its reverse, about other names, if a few words link its two names."""
    evidence, words = reading.evidence, reading.words
    head, tail = (main_mention(reading, nodes[triple]) for nodes in (evidence.heads, evidence.tails))
    if not (head and tail) or not all(evidence.names[end.node].proper and end.whole for end in (head, tail)):
        return None
    between = range(min(head.stop, tail.stop), max(head.first, tail.first))
    linked = all(reading.roles[at] != VALUE and words.breaks[at + 1] < SENTENCE for at in between)
    if not (linked and 0 < len(between) <= _LONGEST_LINK) or evidence.as_head[tail.node] & head.tails:
        return None
    first, stop = _sentence_round(words, between[0] - 1)[0], _sentence_round(words, between[-1] + 1)[1]
    start, end = words.span(first, stop)
    text = words.text[start:end]
    for mention, name in sorted(zip((head, tail), _STAND_INS, strict=True), key=lambda each: -each[0].first):
        left, right = words.span(mention.first, mention.stop)
        text = text[: left - start] + name + text[right - start :]
    one, other = _STAND_INS
    relation = evidence.relations[triple]
    return Question(f"{text}.", claim(one, relation, other)), Question(f"{text}.", claim(other, relation, one))


def premise(reading: Reading, sentence: Span) -> str:
    """The data in sentences. Of a large record, only the facts that some words of the text touch."""
    evidence, triples = reading.evidence, list(range(len(reading.evidence.tails)))
    if len(triples) > _MOST_FACTS:
        touched = 0
        for mention in reading.mentions + reading.answered:
            touched |= mention.tails if sentence[0] <= mention.first < sentence[1] else 0
        for item in reading.words.items[slice(*sentence)]:
            touched |= evidence.pointing.get(item.key, 0)
        triples = members(touched, 2 * _MOST_FACTS) or triples[:_MOST_FACTS]
    return " ".join(_claim_of(reading, triple) for triple in triples)


def main_mention(reading: Reading, node: int) -> Mention | None:
    """The first of a node's mentions that is right and inside no other, or the first whole one."""
    mentions = [mention for mention in reading.main_mentions() if mention.node == node]
    return max(mentions, key=lambda mention: mention.whole, default=None)


def _claim_of(reading: Reading, triple: int) -> str:
    evidence = reading.evidence
    head, tail = (_as_said(reading, nodes[triple]) for nodes in (evidence.heads, evidence.tails))
    return claim(head, evidence.relations[triple], tail, evidence.answers.get(triple))


def _as_said(reading: Reading, node: int) -> str:
    """A node in the text's own spelling. The values are checked elsewhere, and to a model each slip is a denial."""
    name, words = reading.evidence.names[node], reading.words
    if (mention := main_mention(reading, node)) and mention.whole:
        said = words.items[mention.first : mention.stop]
        # "Swedish" names Sweden, but cannot stand in its place. Of figures, only a date's mention holds all of it.
        dated = len(name.values) == 1 and isinstance(name.values[0], Date)
        if dated if name.figure else len(said) > 1 or said[0].key in name.keys:
            return words.text[slice(*words.span(mention.first, mention.stop))]
    return plain(reading.evidence.labels[node])


def _passage(reading: Reading, head: int, tail: int) -> str:
    """A short text whole. Of a long one, the first sentence that names the head, and those that name the tail."""
    words = reading.words
    places = [[mention.first for mention in reading.mentions if mention.node == node] for node in (head, tail)]
    if len(words) <= _MOST_WORDS or not places[1]:
        return words.text
    sentences = sorted({_sentence_round(words, place) for place in places[0][:1] + places[1][:3]})
    return " ".join(words.text[slice(*words.span(*sentence))] + "." for sentence in sentences)


def _sentence_round(words: Words, place: int) -> Span:
    first = next(at for at in range(place, -1, -1) if words.breaks[at] == SENTENCE)
    return first, next(at for at in range(place + 1, len(words) + 1) if words.breaks[at] == SENTENCE)
