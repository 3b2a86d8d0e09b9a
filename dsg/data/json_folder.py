"""A folder of JSON files, read as one table."""

from dataclasses import replace
from itertools import chain, islice
from pathlib import Path

from dsg.data.columns import fold
from dsg.data.objects import Objects, read_objects
from dsg.data.streams import files_in, open_stream, plain_name, source_name
from dsg.data.tables.table import Table, table_of_objects
from dsg.files import printable

_SPLITS = frozenset({"train", "training", "dev", "val", "valid", "validation", "test"})


def json_files(folder: Path) -> list[Path]:
    """The files that `read_json_folder` reads, in its order. The splits of a corpus are never read as one."""
    files = files_in(folder, (".json", ".jsonl", ".ndjson"))
    stems = [fold(plain_name(path).stem) for path in files]
    splits = {word for stem in stems for word in stem.split() if word in _SPLITS}
    return [] if len(splits) > 1 or not _SPLITS.isdisjoint(stems) else files


def read_json_folder(folder: Path, encoding: str | None) -> Table:
    """The rows of all the files. A file's only row has the file's name for its default id."""
    ids: dict[str, str] = {}

    def objects() -> Objects:
        for path in json_files(folder):
            with open_stream(path, encoding) as stream:
                rows = read_objects(stream)
                first = list(islice(rows, 2))
                if len(first) == 1:
                    ids[first[0][0]] = printable(plain_name(path).stem)
                yield from chain(first, rows)

    return replace(table_of_objects(source_name(folder), objects()), default_ids=ids)
