"""Joins texts that were written apart."""

from collections.abc import Sequence

from dsg.data import Example
from dsg.features.wording import Wording
from dsg.inference.realiser.facts import entities_of
from dsg.inference.realiser.referents import referent_of
from dsg.text.language import is_foreign


def joined(example: Example, pieces: Sequence[tuple[Example, str]], wording: Wording) -> str:
    """One text for `example`. Where two pieces in a row open with one name, the second gets its pronoun, if known."""
    entities, names = entities_of(example, wording), list(map(example.label, example.nodes()))
    texts, before = [], None
    for part, text in pieces:
        opening = _opening(part, text, wording)
        if opening and opening[0] == before and before in entities and not is_foreign(text, names):
            referent, rest = referent_of(entities[before]), opening[1]
            if referent.pronoun and not referent.many:
                owns = rest.startswith("'s ")
                text = (referent.possessive if owns else referent.pronoun).capitalize() + rest[2 * owns :]
        before = opening and opening[0]
        texts.append(text)
    return " ".join(filter(None, texts))


def _opening(part: Example, text: str, wording: Wording) -> tuple[str, str] | None:
    """The head that is a text's subject, and the rest of the text."""
    for head in dict.fromkeys(triple.head for triple in part.triples if triple.head):
        name = wording.node(part.label(head))
        for start in (name, f"The {name}"):
            rest = text.removeprefix(start)
            if rest != text and (rest.startswith("'s ") or (rest[:1] == " " and rest[1:2].islower())):
                return head, rest
    return None
