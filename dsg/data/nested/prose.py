"""Tells passages of prose from values."""

import re

from dsg.data.nested.tree import Node
from dsg.data.tables.profile import count_words

_FEWEST_WORDS = 12
_STOP = re.compile(r"[.!?](?:\s|$)|[。！？।]")
#: What a list or a specification is full of.
_CLUTTER = re.compile(r"[,;|/、]|\d[\d.,:]*")


def column_of(path: str) -> str:
    """A path with `*` for each index, so that it names one field of all the members of a list."""
    return re.sub(r"\[\d+]", "[*]", path)


def prose_paths(tree: Node) -> set[str]:
    """The paths of the passages. Where one member of a list has prose, the others' field is prose too."""
    texts = [node for node in tree.walk() if isinstance(node.value, str)]
    columns = {column_of(node.path) for node in texts if is_prose(node.value)}
    return {node.path for node in texts if column_of(node.path) in columns} if columns else set()


def is_prose(text: str) -> bool:
    if len(text) < 2 * _FEWEST_WORDS:
        return False
    words = count_words(text := text[:500])
    caution = 1 if _STOP.search(text) else 2
    return words >= caution * _FEWEST_WORDS and words > caution * 3 * len(_CLUTTER.findall(text))
