"""A row, triples or nested JSON as one list of facts. After this step the audit does not know which it was."""

import re
from datetime import datetime, timezone
from typing import NamedTuple

from dsg.data.columns import fold
from dsg.data.example import Example, FieldPath
from dsg.data.nested.prose import is_prose
from dsg.data.tables.names import SUBJECT
from dsg.support.facts.labels import field_of, name_of
from dsg.text.words import spaced

# Seconds or milliseconds since 1970, from the year 2001 to 2039.
_TIMESTAMP = re.compile(r"((?:1\d|2[01])\d{8})(?:\d{3}|\.\d+)?")
_ISO_TIME = re.compile(r"^(\d{4}-\d\d-\d\d)T(\d\d:\d\d)(?::00(?:\.0+)?(?![\d.]))?")
_TIME_FIELD = re.compile(
    r"\b(?:\w*(?:time|date|stamp)|dt|ts|t|epoch|unix|utc|when|since|until|start|end|due|expir\w+|deadline|arrival"
    r"|departure|sun(?:rise|set)|login|seen|created|updated|modified|published|posted|sent|opened|closed)\b|\b(?:at|on)$"
)
_NULLS = ("null", "NULL", "NaN", "nan")


class Fact(NamedTuple):
    """`head` is the key of what the fact is about, and `subject` its wording. An unknown field has an empty `value`.

    `triple` is the fact's index among the example's triples, which hold no unknown field and no nested prose.
    """

    head: str
    subject: str
    relation: str
    value: str
    path: FieldPath | None = None
    triple: int | None = None
    prose: bool = False

    @property
    def field(self) -> str:
        """The relation in plain words."""
        return " ".join(spaced(self.relation).lower().split())

    @property
    def answer(self) -> bool | None:
        """The value of a yes/no field."""
        if self.value in ("0", "1") and field_of(self.relation).asks:
            return self.value == "1"
        return None if self.prose else name_of(self.value).answer

    @property
    def moment(self) -> str:
        """The value as a date and time in UTC, if it is a Unix timestamp. Only the field's name shows that."""
        if not (match := _TIMESTAMP.fullmatch(self.value)) or not _TIME_FIELD.search(self.field):
            return ""
        return f"{datetime.fromtimestamp(int(match[1]), timezone.utc):%Y-%m-%d %H:%M}"


def facts_of(example: Example) -> list[Fact]:
    """The triples at their own indexes, then the passages, the unknown fields, and the nodes that no triple has."""
    label, paths = example.label, example.paths
    facts = [
        Fact(head, label(head), relation, _known(label(tail)), paths[at] if paths else None, at, is_prose(label(tail)))
        for at, (head, relation, tail) in enumerate(example.triples)
    ]
    facts += [Fact(head, label(head), relation, text, path, prose=True) for head, relation, text, path in example.prose]
    facts += [Fact(head, label(head), relation, "", path or None) for head, relation, path in example.unknown]
    if facts and example.subject_field and (field := fold(spaced(example.subject_field))) not in SUBJECT:
        # A subject from a column such as `seller` is a guess that the other rows have a say in, and its role matters.
        own = Fact("", "", field, facts[0].subject)
        return [*(fact._replace(head="", subject="") for fact in facts), own]
    used = {fact.head for fact in facts} | {triple.tail for triple in example.triples}
    return facts + [Fact("", "", "name", wording) for key, wording in example.labels.items() if key not in used]


def _known(value: str) -> str:
    """Empty for a null. A date and its time are parted, so that each can be read."""
    return (
        "" if value in _NULLS else _ISO_TIME.sub(r"\1 \2", value.removesuffix("Z")) if _ISO_TIME.match(value) else value
    )
