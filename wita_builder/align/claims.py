"""Puts a triple to the entailment model as one plain sentence."""

from dsg.text.words import spaced

_PREPOSITIONS = ("about", "after", "as", "at", "by", "for", "from", "in", "into", "near", "of", "on", "to", "with")
_OWN_VERBS = ("is", "are", "was", "were", "has", "have", "had", "can")
_CLASSES = ("instance of", "type", "is a", "occupation")


def claim(head: str, relation: str, tail: str) -> str:
    """A sentence in the shape that the relation's name suggests."""
    words = spaced(relation).lower().split() or ["value"]
    name, subject = " ".join(words), head or "It"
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
