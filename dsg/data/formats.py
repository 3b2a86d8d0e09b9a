"""Tells an input's format from its name or, failing that, its first bytes."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from enum import Enum

from dsg.data.columns import Columns
from dsg.data.entdesc import TRIPLES_FILE
from dsg.data.objects import read_objects
from dsg.data.streams import Stream, plain_name
from dsg.data.tables.delimited import read_delimited
from dsg.data.tables.frames import read_parquet
from dsg.data.tables.table import Table, table_of_objects
from dsg.errors import DSGError


class Format(Enum):
    """The formats that DSG reads, by the names that messages use."""

    JSON = "JSON"
    DELIMITED = "CSV"
    WORKBOOK = "a workbook"
    PARQUET = "Parquet"
    WITA = "WITA"
    WEBNLG = "WebNLG XML"
    AMR = "AMR"
    ENTDESC = "ENT-DESC"


_SUFFIXES = {
    **dict.fromkeys((".jsonl", ".ndjson", ".json"), Format.JSON),
    **dict.fromkeys((".csv", ".tsv", ".tab"), Format.DELIMITED),
    **dict.fromkeys((".xlsx", ".xlsm"), Format.WORKBOOK),
    **dict.fromkeys((".parquet", ".pq"), Format.PARQUET),
    **dict.fromkeys((".amr", ".penman"), Format.AMR),
    ".xml": Format.WEBNLG,
}
_BINARY_STARTS = {b"PK\x03\x04": Format.WORKBOOK, b"PAR1": Format.PARQUET}
_TEXT_STARTS = (
    (re.compile(rb'\{\s*["}]|\[\s*[{\[\]]'), Format.JSON),
    (re.compile(rb"<[?!\w]"), Format.WEBNLG),
    (re.compile(rb"(?:#[^\r\n]*[\r\n]\s*)*(?:# ?::|\(\s*[^\s/()]+\s*/)"), Format.AMR),
    (re.compile(rb"(?:[^\r\n]*\s)?RELATION_\S"), Format.WITA),
    (re.compile(rb"[^\r\n]*RELATION_(?: *[a-z][^\s,;|]* |[^\r\n]*KBSEP)"), Format.WITA),
    (re.compile(rb"[^\r\n]*< ?TSP ?>"), Format.ENTDESC),
)


def declared_format(stream: Stream) -> Format | None:
    """The format that the suffix or a binary signature gives."""
    if stream.magic == b"\xd0\xcf\x11\xe0" or stream.suffix in (".ods", ".numbers", ".xlsb"):
        raise DSGError(f"{stream.name} is in a spreadsheet format that DSG cannot read. Save it as .xlsx or CSV.")
    return _BINARY_STARTS.get(stream.magic) or _SUFFIXES.get(stream.suffix)


def detect_format(stream: Stream) -> Format:
    """The format of an input that holds examples."""
    if declared := declared_format(stream):
        return declared
    if stream.suffix == ".tgt":
        raise DSGError(f"{stream.name} holds only texts. Name the .src file beside it, which finds them.")
    if TRIPLES_FILE.fullmatch(plain_name(stream.path).name) and b"|" in stream.head:
        return Format.ENTDESC
    kinds = [kind for start, kind in _TEXT_STARTS if start.match(stream.head)]
    if stream.suffix == ".src":
        return Format.ENTDESC if Format.ENTDESC in kinds else Format.WITA
    return kinds[0] if kinds else Format.DELIMITED


@contextmanager
def open_table(stream: Stream, kind: Format, columns: Columns) -> Iterator[Table]:
    """The rows of a file in one of the formats that hold tables."""
    if kind is Format.DELIMITED:
        yield read_delimited(stream, columns)
    elif kind is Format.WORKBOOK:
        from dsg.data.tables.workbook import open_workbook  # openpyxl is slow to import.

        with open_workbook(stream, columns) as table:
            yield table
    else:
        yield table_of_objects(stream.name, read_parquet(stream) if kind is Format.PARQUET else read_objects(stream))
