"""Parquet files, and the tables of pandas, Polars, Arrow and Hugging Face datasets."""

from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from dsg.data.objects import Objects, rows_of
from dsg.data.streams import Stream
from dsg.errors import DSGError, import_extra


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
    return (row for batch in batches for row in batch.to_pylist())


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
    if frame.columns.has_duplicates:
        raise DSGError(f"The frame has two columns named {frame.columns[frame.columns.duplicated()][0]!r}. Rename one.")
    return (dict(zip(frame.columns, row, strict=True)) for row in frame.itertuples(index=False, name=None))


def _dataset_rows(dataset: Any) -> Iterator[dict[str, Any]]:
    """A class label is stored as a number, with -1 for none; the fact is its name."""
    classes = {key: kind for key, kind in (dataset.features or {}).items() if hasattr(kind, "int2str")}
    for row in dataset.with_format(None):
        yield row | {key: None if row[key] in (None, -1) else kind.int2str(row[key]) for key, kind in classes.items()}
