"""Refuses a row that is too large for a generator, before any memory is spent on it."""

import os

from dsg.data import Example
from dsg.data.cells import excerpt
from dsg.data.limits import MAX_CHARACTERS, MAX_DATA_SUBWORDS, MAX_FACTS, MAX_TEXT_SUBWORDS
from dsg.data.streams import source_name
from dsg.errors import DSGError
from dsg.features.featuriser import Featuriser

# Not even a character that is spelt in bytes, with a tag and a space before it, takes more subwords than this.
_MOST_PER_CHARACTER = 8
_LESS_DATA = "Split the row, or leave out long values with --ignore-columns."
_LESS_TEXT = "Split the row, or shorten its text."


def row_place(source: object, number: int) -> str:
    """How a message names a row, counted from 1 and without any header."""
    return f"{source_name(source) if isinstance(source, str | os.PathLike) else 'the data'}: row {number:,}"


def check_size(example: Example, place: str, featuriser: Featuriser | None = None, *, texts: bool = True) -> None:
    """Check the data of the row at `place`, and its `texts`. Subwords are counted only if there is a `featuriser`."""

    def check(count: int, limit: int, what: str, remedy: str) -> None:
        if count > limit:
            raise DSGError(
                f"{place} (id {excerpt(example.id)}) has {count:,} {what}, "
                f"and a generator takes at most {limit:,}. {remedy}"
            )

    check(len(example.triples), MAX_FACTS, "facts", _LESS_DATA)
    check(len(example.nodes()), 2 * MAX_FACTS, "names and values", _LESS_DATA)
    relations = [triple.relation for triple in example.triples]
    check(sum(map(len, [*map(example.label, example.nodes()), *relations])), MAX_CHARACTERS, "characters", _LESS_DATA)
    parts = [*(part for triple in example.labelled_triples() for part in triple), *example.labels.values()]
    if featuriser and _MOST_PER_CHARACTER * sum(len(part) + 1 for part in parts) > MAX_DATA_SUBWORDS:
        check(_subwords(example, featuriser), MAX_DATA_SUBWORDS, "subwords of data", _LESS_DATA)
    for text in example.texts if texts else ():
        check(len(text), MAX_CHARACTERS, "characters in its text", _LESS_TEXT)
        if featuriser and _MOST_PER_CHARACTER * len(text) > MAX_TEXT_SUBWORDS:
            check(len(featuriser.target(example, text).ids), MAX_TEXT_SUBWORDS, "subwords in its text", _LESS_TEXT)


def _subwords(example: Example, featuriser: Featuriser) -> int:
    """The length of the data. Data whose words alone pass the limit is not laid out, as its graph might not fit."""
    names = [*(example.label(key) for key in example.nodes()), *{triple.relation for triple in example.triples}]
    spelt = sum(len(featuriser.tokenizer.encode(name).ids) for name in names)
    return spelt if spelt > MAX_DATA_SUBWORDS else len(featuriser(example)["tokens"])
