"""Texts that say all of the triples and nothing else, with no training."""

import logging
from collections import defaultdict
from collections.abc import Callable, Sequence

from dsg.data import Example
from dsg.realise import realise
from dsg.realise.wording import Wording, article_before
from dsg.text.camel import relation_words
from dsg.text.language import is_foreign

logger = logging.getLogger(__name__)

SAMPLE = 100
_PREPOSITIONS = ("about", "after", "as", "at", "by", "for", "from", "in", "into", "of", "on", "to", "with")
_OWN_VERBS = ("is", "are", "was", "were", "has", "have", "had")
_CLASS_RELATIONS = ("instance of", "type", "is a")


def render(example: Example, wording: Wording | None = None) -> str:
    """The realiser's English text, on one line. `wording` says how to spell dates and underscores."""
    return realise(example, wording or Wording())


def renderer_for(first: Sequence[Example]) -> Callable[[Example], str]:
    """`render`, or `render_plain` if the words of the data are not English. `first` are its first `SAMPLE` rows."""
    triples = [triple for example in first for triple in example.labelled_triples()]
    words = {relation_words(relation) for _, relation, _ in triples} | {tail for *_, tail in triples if tail.islower()}
    if foreign := is_foreign(", ".join(sorted(words))):
        warn_of_language()
    return render_plain if foreign else render


def warn_of_language() -> None:
    """Say that the realiser stands aside."""
    logger.warning(
        "warning: the realiser writes only English, so it stands aside, and each fact gets a plain sentence. "
        "For texts in your language, write a Jinja template."
    )


def render_plain(example: Example, wording: Wording | None = None) -> str:
    """One sentence for each subject and relation. It inflects no word, so it suits data that is not in English."""
    wording = wording or Wording()
    facts: dict[tuple[str, str], dict[str, None]] = defaultdict(dict)
    for head, relation, tail in example.triples:
        facts[head, relation_words(relation)][wording.node(example.label(tail))] = None
    sentences = [
        _sentence(wording.node(example.label(head)), relation, list(filter(None, tails)))
        for (head, relation), tails in facts.items()
    ]
    sentences = sentences or [wording.node(example.label(key)) for key in example.nodes()]
    return " ".join(" ".join(sentence.split()).removesuffix(".") + "." for sentence in sentences)


def _sentence(head: str, relation: str, tails: list[str]) -> str:
    words, subject = relation.split() or ["value"], head or "It"
    if not tails:
        return f"{subject}: {relation}"
    if relation in _CLASS_RELATIONS:
        tails = [f"{article_before(tail) or 'a'} {tail}" for tail in tails]
    listed = " and ".join(filter(None, [", ".join(tails[:-1]), tails[-1]]))
    if relation in _CLASS_RELATIONS:
        return f"{subject} is {listed}"
    if words[0] in _OWN_VERBS:
        return f"{subject} {relation} {listed}"
    if words[-1] in _PREPOSITIONS or (words[0].endswith("ed") and words[1:2] and words[1] in _PREPOSITIONS):
        return f"{subject} is {relation} {listed}"
    return f"The {' '.join(words)}{f' of {head}' if head else ''} is {listed}"
