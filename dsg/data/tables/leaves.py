"""The single values in a table's cell, which in JSON or a frame may be a list or an object."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Any

from dsg.data.cells import plain, value_text
from dsg.data.columns import fold
from dsg.data.example import Triple
from dsg.data.private import may_be_private
from dsg.data.tables.names import SUBJECT


class Leaf:
    """A value, with its column's name and the keys that lead to it from there. An unknown one has no `text`.

    In a list of several objects, `member` names the one that it belongs to, as in `items 2`.
    """

    __slots__ = ("member", "names", "relation", "text", "value")

    def __init__(self, names: tuple[str, ...], value: Any, member: str = "") -> None:
        self.names, self.value, self.member = names, value, member
        self.relation, self.text = " ".join(filter(None, names)), value_text(value)


def leaves(names: tuple[str, ...], value: Any, member: str = "") -> Iterator[Leaf]:
    """A list gives a leaf for each item, and an object one for each key."""
    value = value if isinstance(value, str) else plain(value)
    if isinstance(value, list):
        for number, item in enumerate(value, 1):
            is_member = len(value) > 1 and isinstance(item, dict) and len(item) > 1
            yield from leaves(names, item, f"{member} {names[-1]} {number}".strip() if is_member else member)
    elif isinstance(value, dict):
        keys = {fold(str(key)): key for key in value}
        label = next((value[keys[key]] for key in ("name", "key", "label") if key in keys), None)
        # In `{"name": "Password", "value": "…"}`, only the name shows that the value is private.
        if "value" in keys and isinstance(label, str) and may_be_private(label):
            value = {label: value[keys["value"]]}
        for key, item in value.items():
            yield from leaves((*names, str(key).strip()), item, member)
    else:
        yield Leaf(names, value, member)


def heads_of(subject: str, found: Sequence[Leaf]) -> tuple[list[str], list[Triple]]:
    """What each leaf speaks of, and the triples that tie a member without a name of its own to the subject.

    A member's leaves speak of that member, or nothing would say which item has which price.
    """
    if not any(leaf.member for leaf in found):  # As in every row of a CSV file or a workbook.
        return [subject] * len(found), []
    # A member goes by its name or, failing that, by its first short value that has a capital.
    own = [leaf for leaf in reversed(found) if leaf.member and leaf.text]
    naming = {leaf.member: leaf for leaf in own if leaf.text.istitle() and len(leaf.text.split()) < 5}
    naming |= {leaf.member: leaf for leaf in own if fold(leaf.names[-1]) in SUBJECT}
    uses = Counter([subject, *(leaf.text for leaf in naming.values())])
    naming = {member: leaf for member, leaf in naming.items() if uses[leaf.text] == 1}
    links = {leaf.member: leaf.names[0] for leaf in found if leaf.member and leaf.member not in naming}
    heads = []
    for leaf in found:
        name = naming.get(leaf.member)
        heads.append(subject if name is leaf else name.text if name else leaf.member or subject)
    return heads, [Triple(subject, relation, member) for member, relation in links.items()]
