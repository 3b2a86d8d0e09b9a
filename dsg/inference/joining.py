"""Joins texts that were written apart."""

from collections.abc import Sequence

from dsg.data import Example
from dsg.features.wording import Wording
from dsg.inference.realiser.facts import entities_of
from dsg.inference.realiser.referents import referent_of
from dsg.text.language import is_foreign
from dsg.text.words import SENTENCE, Words


def joined(example: Example, pieces: Sequence[tuple[Example, str]], wording: Wording) -> str:
    """One text for `example`. Where two pieces in a row open with one name, the second does not say it again."""
    entities, names = entities_of(example, wording), list(map(example.label, example.nodes()))
    texts: list[str] = []
    before: str | None = None
    for part, text in pieces:
        head, rest = _opening(part, text, wording) or (None, "")
        if head and head == before and head in entities and not is_foreign(text, names):
            referent, owns = referent_of(entities[head]), rest.startswith("'s ")
            if referent.pronoun and not referent.many:
                text = (referent.possessive if owns else referent.pronoun).capitalize() + rest[2 * owns :]
            elif not owns and texts[-1].endswith("."):  # A person's pronoun is not guessed.
                last = texts.pop()
                text = f"{last[:-1]}{',' * (' and ' in last or ',' in last)} and{rest}"
        # The subject of a piece of several sentences may have changed on the way, unless it has only one head.
        lone = Words(text).breaks.count(SENTENCE) == 2 or len({triple.head for triple in part.triples}) == 1
        before = head if lone else None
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
