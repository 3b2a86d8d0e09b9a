"""Joins texts that were written apart."""

from collections.abc import Sequence

from dsg.data import Example
from dsg.realise.facts import entities_of
from dsg.realise.referents import referent_of
from dsg.realise.wording import Wording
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
        if head and head == before and head in entities and not rest.startswith(" (") and not is_foreign(text, names):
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


def subject_of(part: Example, text: str, wording: Wording, head: str) -> str | None:
    """What follows the head's name, if the text opens with that as its subject."""
    name = wording.node(part.label(head))
    articles = ("The", "A", "An") if name[:1].islower() else ("The",)
    for start in (name, name[:1].upper() + name[1:], *(f"{article} {name}" for article in articles)):
        rest = text.removeprefix(start)
        if rest != text and (rest.startswith(("'s ", " (")) or (rest[:1] == " " and rest[1:2].islower())):
            return rest
    return None


def _opening(part: Example, text: str, wording: Wording) -> tuple[str, str] | None:
    """The head that is a text's subject, and the rest of the text."""
    for head in dict.fromkeys(triple.head for triple in part.triples if triple.head):
        if (rest := subject_of(part, text, wording, head)) is not None:
            return head, rest
    return None
