"""Joins texts that were written apart."""

import re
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
    plural, merged = set[str | None](), False
    for part, text in pieces:
        head, rest = _opening(part, text, wording) or (None, "")
        verb, could_merge, merged = rest.partition(" ")[2].partition(" ")[0], not merged, False
        plural |= {head} if verb in ("are", "were", "have") else set()
        if head and head == before and head in entities and not is_foreign(text, names):
            referent, owns = referent_of(entities[head]), rest.startswith("'s ")
            if head in plural and (owns or not verb.endswith("s")):  # "The Bears are a team. They play ..."
                text = ("Their" if owns else "They") + rest[2 * owns :]
            elif referent.pronoun and not referent.many:
                text = (referent.possessive if owns else referent.pronoun).capitalize() + rest[2 * owns :]
            elif not owns and could_merge and texts[-1].endswith("."):  # A person's pronoun is not guessed.
                last, merged = texts.pop(), True
                text = f"{last[:-1]}{',' * (' and ' in last or ',' in last)} and{rest}"
        # The subject of a piece of several sentences may have changed on the way, unless it has only one head.
        lone = Words(text).breaks.count(SENTENCE) == 2 or len({triple.head for triple in part.triples}) == 1
        before = head if lone else None
        texts.append(text)
    return " ".join(filter(None, texts))


def with_owner_first(part: Example, text: str, wording: Wording) -> str:
    """Turns "The capital of Orra is" into "Orra's capital is", so that a pronoun can stand for the name."""
    name = re.escape(wording.node(part.label(part.triples[0].head)))
    found = re.match(rf"The ([a-z -]+) of ((?:the )?{name})(?= (?:is|are|was|were) )", text)
    return f"{found[2][0].upper()}{found[2][1:]}'s {found[1]}{text[found.end() :]}" if found else text


def _opening(part: Example, text: str, wording: Wording) -> tuple[str, str] | None:
    """The head that is a text's subject, and the rest of the text."""
    for head in dict.fromkeys(triple.head for triple in part.triples if triple.head):
        name = wording.node(part.label(head))
        for start in (name, name[:1].upper() + name[1:], f"The {name}"):
            rest = text.removeprefix(start)
            if rest != text and (rest.startswith("'s ") or (rest[:1] == " " and rest[1:2].islower())):
                return head, rest
    return None
