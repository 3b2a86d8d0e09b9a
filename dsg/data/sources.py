"""Reads examples from any source, and checks that a command gets what it needs."""

import logging
import os
from collections.abc import Iterable, Iterator
from itertools import chain
from pathlib import Path
from typing import Any

from dsg.data.amr import read_amr
from dsg.data.columns import Columns, fold
from dsg.data.entdesc import companion_files, read_entdesc
from dsg.data.example import Example
from dsg.data.formats import Format, detect_format, open_table
from dsg.data.json_folder import json_files, read_json_folder
from dsg.data.nested.reading import holds_nested, learned_as_a_column, nested_examples
from dsg.data.nested.record import saved_choice
from dsg.data.objects import as_object
from dsg.data.places import Oddities, at
from dsg.data.records import from_record, to_record
from dsg.data.screen import Screen
from dsg.data.streams import open_stream, source_name
from dsg.data.tables.facts import table_examples
from dsg.data.tables.folder import read_table_folder, table_files
from dsg.data.tables.frames import collection_rows
from dsg.data.tables.roles import choose_roles, list_names
from dsg.data.tables.table import Table, table_of_objects, visible_rows
from dsg.data.webnlg import read_webnlg, read_webnlg_folder, xml_files
from dsg.data.webnlg_entries import hub_entries, is_hub_layout, to_examples
from dsg.data.wita import read_wita, target_file
from dsg.errors import DSGError
from dsg.files import StrPath

logger = logging.getLogger(__name__)

#: A file, a folder (WebNLG's, of tables or of JSON), `-` for standard input, examples, dicts, a pandas frame or a
#: Hugging Face dataset.
Source = StrPath | Iterable[Any]

_READERS = {Format.WITA: read_wita, Format.AMR: read_amr, Format.ENTDESC: read_entdesc}
_COLLECTION = "the data"


def iter_examples(
    source: Source, columns: Columns | None = None, *, need_texts: bool = False, allow_empty: bool = False
) -> Iterator[Example]:
    """Stream one example for each row of a file or collection.

    A file without examples is an error unless `allow_empty` is set. With `need_texts`, so is any source in which no
    example has a text; single examples without one are kept, and counted in a warning.
    """
    columns = columns or Columns()
    if isinstance(source, str | os.PathLike):
        screen = Screen(source_name(source), columns)
        return _checked(screen.apply(_read_path(source, screen, need_texts)), screen.name, need_texts, allow_empty)
    screen = Screen(_COLLECTION, columns)
    items = collection_rows(source, _COLLECTION)
    first = next(items, None)
    if isinstance(first, Example) and first.data is not None and learned_as_a_column(columns):
        first, items = to_record(first), map(to_record, items)
    if isinstance(first, Example):
        examples = screen.apply(_without_ignored(example, columns) for example in chain([first], items))
        # Whoever read these has already warned of their gaps.
        return _checked(examples, _COLLECTION, need_texts, allow_empty, warn=False)
    rows = enumerate([] if first is None else chain([first], items), 1)
    table = table_of_objects(_COLLECTION, (as_object(row, f"{_COLLECTION}, row {number}") for number, row in rows))
    examples = screen.apply(_read_table(table, screen, need_texts, True))
    return _checked(examples, _COLLECTION, need_texts, allow_empty=not need_texts)


def read_examples(
    source: Source, columns: Columns | None = None, *, need_texts: bool = False, allow_empty: bool = False
) -> list[Example]:
    """All that `iter_examples` yields."""
    return list(iter_examples(source, columns, need_texts=need_texts, allow_empty=allow_empty))


def input_files(source: Source) -> list[Path]:
    """Every file that reading `source` may open, such as the X.tgt of X.src, for `refuse_overwrite`."""
    if not isinstance(source, str | os.PathLike):
        return []
    path = Path(source)
    if path.is_dir():
        return xml_files(path) or [file for files in table_files(path) for file in files] or json_files(path)
    return [file for file in (path, target_file(path), *companion_files(path)) if file]


def _without_ignored(example: Example, columns: Columns) -> Example:
    """Read a nested example again if it is to lose more fields than it has."""
    if example.data is None or set(columns.ignore) <= set(saved_choice(example).ignore):
        return example
    return from_record(to_record(example), example.id, Columns(ignore=columns.ignore))


def _read_path(path: StrPath, screen: Screen, need_texts: bool) -> Iterator[Example]:
    columns = screen.columns
    if os.path.isdir(path):
        yield from _read_folder(Path(path), screen, need_texts)
        return
    with open_stream(path, columns.encoding) as stream:
        kind = detect_format(stream)
        if kind is Format.WEBNLG:
            _expect_triples(screen, kind.value)
            yield from read_webnlg(stream, columns.language)
        elif kind in _READERS:
            _warn_no_language(columns, stream.name)
            _expect_triples(screen, kind.value)
            yield from _READERS[kind](stream)
        else:
            with open_table(stream, kind, columns) as table:
                yield from _read_table(visible_rows(table), screen, need_texts, kind in (Format.JSON, Format.PARQUET))


def _read_folder(folder: Path, screen: Screen, need_texts: bool) -> Iterator[Example]:
    has_xml = bool(xml_files(folder))
    if not has_xml and table_files(folder):
        _expect_triples(screen, "one table for each text")
        return read_table_folder(folder, screen.columns)
    if not has_xml and json_files(folder):
        return _read_table(read_json_folder(folder, screen.columns.encoding), screen, need_texts, True)
    _expect_triples(screen, Format.WEBNLG.value)
    return read_webnlg_folder(folder, screen.columns.language)


def _read_table(table: Table, screen: Screen, need_texts: bool, may_hold_records: bool) -> Iterator[Example]:
    columns = screen.columns
    if not table.sample:
        return
    if may_hold_records and is_hub_layout(table.header):
        _expect_triples(screen, "WebNLG's entries")
        yield from to_examples(hub_entries(table.rows), table.name, columns.language)
        return
    _warn_no_language(columns, table.name)
    if may_hold_records and holds_nested(table, columns):
        yield from nested_examples(table, columns, screen)
        return
    if may_hold_records and _holds_records(table):
        _expect_triples(screen, "records of triples", has_keys=True)
        for key in (columns.text, columns.id):
            if key and fold(key) not in map(fold, table.header):
                raise DSGError(f"{table.name} has no key {key!r}. Its keys are: {list_names(table.header)}.")
        for place, record, default_id in table.with_default_ids():
            with at(place):
                example = from_record(record, default_id, columns)
            yield example
        return
    roles = choose_roles(table, columns, need_texts)
    if need_texts and roles.text is None:
        raise DSGError(
            f"{table.name} has no text column. Name one with --text-column; "
            f"its columns are: {list_names(table.header)}."
        )
    if not roles.facts and not roles.subject:
        raise DSGError(
            f"{table.name} has no facts: its columns are only {list_names(table.header)}. "
            "Give a table with a column for each fact, or records with `triples`."
        )
    yield from table_examples(table, roles, screen)


def _holds_records(table: Table) -> bool:
    lone_nodes = all(isinstance(row.get("labels"), dict) and "root" in row for row in table.sample)
    return lone_nodes or any(fold(key) == "triples" for key in table.header)


def _expect_triples(screen: Screen, kind: str, has_keys: bool = False) -> None:
    """The data has no columns, so the lists of columns name its relations."""
    screen.chooses_relations = True
    columns = screen.columns
    if unused := list_names(
        filter(None, [columns.subject] if has_keys else [columns.text, columns.subject, columns.id])
    ):
        logger.warning(
            "warning: %s holds %s, not a table, so naming the column %s does nothing.", screen.name, kind, unused
        )


def _warn_no_language(columns: Columns, name: str) -> None:
    if columns.language:
        logger.warning("warning: %s is not WebNLG, whose texts alone --language chooses among. All are read.", name)


def _checked(
    examples: Iterable[Example], name: str, need_texts: bool, allow_empty: bool, warn: bool = True
) -> Iterator[Example]:
    oddities = Oddities()
    count = with_text = 0
    for example in examples:
        count += 1
        with_text += bool(example.texts)
        if not example.triples and not example.labels:
            oddities.add(f"{name}, id {example.id}", "the example has no triples.")
        if need_texts and not example.texts:
            oddities.add(f"{name}, id {example.id}", "the example has no text.")
        yield example
    if not count and not allow_empty:
        raise DSGError(f"There are no examples in {name}: it is empty, or has only a header. Check that it was saved.")
    if need_texts and count and not with_text:
        raise DSGError(
            f"There are no texts in {name}, and this command needs them. Records keep them in `text`, "
            "a table in the column that --text-column names, and X.src in X.tgt beside it."
        )
    if warn:
        oddities.warn()
