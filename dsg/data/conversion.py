"""Any data that DSG reads, written as records."""

import os
from itertools import tee

from dsg.data.columns import Columns
from dsg.data.records import with_ignored, write_records
from dsg.data.rows import is_table_path, write_rows
from dsg.data.sources import Source, input_files, iter_examples
from dsg.data.streams import plain_name
from dsg.data.tables.review import refuse_reviewed
from dsg.errors import DSGError
from dsg.files import StrPath, refuse_overwrite

_NOT_WRITTEN = (".xml", ".src", ".tgt", ".parquet", ".amr", ".xls", ".xlsx")


def convert(source: Source, output: StrPath, columns: Columns | None = None) -> int:
    """Write JSON-lines records, or rows if `output` ends in .csv, .tsv or .xlsx; return the number of examples."""
    refuse_overwrite(output, input_files(source))
    refuse_reviewed(output)
    examples = iter_examples(source, columns)
    if is_table_path(output):
        examples, copies = tee(examples)
        return write_rows(output, examples, ({} for _ in copies))
    if plain_name(output).suffix.lower() in _NOT_WRITTEN or os.path.isdir(output):
        raise DSGError(f"{output}: DSG writes records to a .jsonl file, or rows to .csv, .tsv or .xlsx. Name one.")
    return write_records(map(with_ignored, examples), output)
