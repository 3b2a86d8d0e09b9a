"""A user's texts, with what their marks and decisions say of them."""

import json
from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

import msgspec

from dsg.auditing.decisions import Decision, text_digest
from dsg.auditing.facts import Fact, facts_of
from dsg.auditing.glossary.aliases import Aliases
from dsg.data import Example
from dsg.data.cells import excerpt, plain
from dsg.data.tables.names import MARKED
from dsg.errors import DSGError
from dsg.text.words import Span, overlap


class UserText(NamedTuple):
    """If a text `is_marked`, all but its `wrong` words are fine. Otherwise only the `accepted` ones are known to be."""

    facts: list[Fact]
    text: str
    wrong: list[Span]
    accepted: list[Span]
    is_marked: bool

    @property
    def is_labelled(self) -> bool:
        return bool(self.is_marked or self.wrong or self.accepted)


def user_texts(examples: Sequence[Example], decisions: Sequence[Decision], aliases: Aliases) -> list[UserText]:
    """Marks are of a row's first text. A decision overrules a mark."""
    decided: dict[str, dict[Span, bool]] = defaultdict(dict)
    for each in decisions:
        if each.start < each.end and each.kind != "banned":
            decided[each.text][each.start, each.end] = each.accepted
    found = []
    for example in examples:
        facts, marks = facts_of(example), _marks(example)
        for number, text in enumerate(example.texts):
            own, is_marked = decided.get(text_digest(text), {}), marks is not None and not number
            accepted, rejected = ([span for span in own if own[span] == choice] for choice in (True, False))
            wrong = [
                span for span in (marks or () if is_marked else ()) if not any(overlap(span, each) for each in accepted)
            ]
            if not (is_marked or own):  # The audit puts aliases into the data's words, which would move a label.
                text = aliases.reword(example, text).text
            found += [UserText(facts, text, wrong + rejected, accepted, is_marked)] * bool(facts and text.strip())
    return found


def _marks(example: Example) -> list[Span] | None:
    """None where nobody has marked the text; an empty list says that it is clean."""
    given = plain(example.extra.get(MARKED))
    if given is None or given == "" or not example.texts:
        return None
    length = len(example.texts[0])
    try:
        listed = json.loads(given) if isinstance(given, str) else given
        spans = [[each["start"], each["end"]] if isinstance(each, dict) else each for each in listed]
        found = msgspec.convert([[plain(at) for at in span] for span in spans], list[Span])
        if all(0 <= start <= end and start <= length for start, end in found):
            return [(start, min(end, length)) for start, end in found if start < min(end, length)]
    except (ValueError, TypeError, KeyError, msgspec.ValidationError):
        pass
    raise DSGError(
        f"Id {example.id}: `{MARKED}` is {excerpt(given)}. Give the wrong words as [start, end] offsets into the "
        f"text's {length} characters, such as [[4, 9]], or [] for a clean text."
    )
