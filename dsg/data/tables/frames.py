"""Parquet files, and the tables of pandas, Polars, Arrow and Hugging Face datasets."""

import ast
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from dsg.data.cells import cell_text
from dsg.data.objects import Objects, rows_of
from dsg.data.streams import Stream
from dsg.data.tables.header import join_levels
from dsg.errors import DSGError, import_extra

_BLANK_LEVEL = re.compile(r"^Unnamed: \d+_level_\d+$")
_TUPLE = re.compile(r"\((?:'[^'\\]*', )+'[^'\\]*'\)")


def read_parquet(stream: Stream) -> Objects:
    """Stream the rows of a Parquet file."""
    arrow, parquet = import_extra("pyarrow", "parquet"), import_extra("pyarrow.parquet", "parquet")
    with stream.seekable() as file:
        try:
            batches = parquet.ParquetFile(file).iter_batches(batch_size=1024)
            for number, row in enumerate(_arrow_rows(batches), 1):
                yield f"{stream.name}, row {number}", row
        except (arrow.ArrowException, OSError, ValueError, OverflowError) as error:
            raise DSGError(f"{stream.name} is not a readable Parquet file ({error}). Copy or save it again.") from error


def _arrow_rows(batches: Iterable[Any]) -> Iterator[dict[str, Any]]:
    for batch in batches:
        rows, names = batch.to_pylist(), batch.schema.names
        if any(map(_TUPLE.fullmatch, names)):  # pandas stores a MultiIndex as the text of its tuples.
            flat = _flat_names(ast.literal_eval(name) if _TUPLE.fullmatch(name) else [name] for name in names)
            if len(set(flat)) == len(flat):
                rows = [dict(zip(flat, row.values(), strict=True)) for row in rows]
        yield from rows


def collection_rows(source: Any, name: str) -> Iterator[Any]:
    """The rows of a collection. Libraries are known by their methods, so that none has to be imported."""
    if hasattr(source, "itertuples"):
        return _pandas_rows(source)
    if hasattr(source, "iter_rows"):
        return source.iter_rows(named=True)
    if hasattr(source, "to_batches"):
        return _arrow_rows(source.to_batches(1024))
    if hasattr(source, "features"):
        return _dataset_rows(source)
    if isinstance(source, Mapping):
        if any(hasattr(split, "features") for split in source.values()):
            raise DSGError(f"The data holds several splits. Choose one, as in data[{next(iter(source))!r}].")
        return (row for _, row in rows_of(source, name))
    if not isinstance(source, Iterable):
        raise DSGError(f"A {type(source).__name__} is not data. Give a path, a list of dicts, a frame or a dataset.")
    return iter(source)


def _pandas_rows(frame: Any) -> Iterator[dict[str, Any]]:
    if any(name is not None and name not in frame.columns for name in frame.index.names):
        frame = frame.reset_index()
    names = _flat_names(frame.columns) if frame.columns.nlevels > 1 else list(frame.columns)
    if twice := [name for name, count in Counter(names).items() if count > 1]:
        raise DSGError(f"The frame has two columns named {twice[0]!r}. Rename one.")
    return (dict(zip(names, row, strict=True)) for row in frame.itertuples(index=False, name=None))


def _flat_names(columns: Iterable[Iterable[Any]]) -> list[str]:
    """The names of a MultiIndex. In one that pandas read from a file, blank cells have names of its own making."""
    return join_levels([[_BLANK_LEVEL.sub("", cell_text(part)).strip() for part in parts] for parts in columns])


def _dataset_rows(dataset: Any) -> Iterator[dict[str, Any]]:
    """A class label is stored as a number, with -1 for none; the fact is its name."""
    classes = {key: kind for key, kind in (dataset.features or {}).items() if hasattr(kind, "int2str")}
    for row in dataset.with_format(None):
        yield row | {key: None if row[key] in (None, -1) else kind.int2str(row[key]) for key, kind in classes.items()}
