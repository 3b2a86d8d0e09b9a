"""What a model's methods take as their input: rows of data, or the triples of one row."""

import os
from collections.abc import Iterator, Mapping
from itertools import chain, islice
from typing import Any

from dsg.data import Columns, Example, Source, Triple, iter_examples
from dsg.data.cells import plain
from dsg.data.tables.frames import collection_rows
from dsg.data.triples import PART_NAMES, to_triples
from dsg.errors import DSGError


def examples_in(data: Source | Example, columns: Columns) -> Iterator[Example]:
    """The rows of any source. A lone example or row is a source too."""
    return iter_examples(_as_source(data), columns)


def one_example(data: Source | Example, columns: Columns) -> Example:
    """The only row of `data`, or the example of the triples that it lists."""
    source: Source | Example = _as_source(data)
    if isinstance(source, str) and not os.path.exists(source) and ("|" in source or source.lstrip().startswith("[")):
        source = Example("1", to_triples(source))
    elif not isinstance(source, str | os.PathLike):
        items = collection_rows(source, "the data")
        head = list(islice(items, 1))
        source = chain(head, items)
        if all(map(_is_triple, head)):
            source = Example("1", _triples(list(source)))
    examples = list(islice(examples_in(source, columns), 2))
    if len(examples) != 1:
        raise DSGError("One input is needed here, and the data has several rows. Give one, or use `model.generate`.")
    return examples[0]


def _as_source(data: Any) -> Source:
    if isinstance(data, Example):
        return [data]
    if hasattr(data, "_asdict"):
        return [data._asdict()]
    # A frame's row is a series with names for its index. A frame's column has numbers there.
    is_row = getattr(data, "ndim", None) == 1 and hasattr(data, "keys") and all(isinstance(k, str) for k in data.index)
    return [dict(data)] if is_row else data


def _is_triple(item: Any) -> bool:
    if isinstance(item, Mapping):
        return any({str(key).lower() for key in item} >= set(names) for names in PART_NAMES)
    return not isinstance(item, Example)


def _triples(items: list[Any]) -> tuple[Triple, ...]:
    """Three bare values are one triple."""
    bare = not any(isinstance(plain(item), list | dict) or "|" in str(item) for item in items)
    return to_triples([items] if bare and len(items) == 3 else items)
