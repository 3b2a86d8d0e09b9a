"""Examples, and the readers and writers of their formats."""

from dsg.data.columns import Columns
from dsg.data.conversion import convert
from dsg.data.example import Example, Triple
from dsg.data.outputs import outputs_for, read_outputs
from dsg.data.records import write_records
from dsg.data.rows import is_table_path, write_rows
from dsg.data.sources import Source, input_files, iter_examples, read_examples
from dsg.data.tables.facts import columns_of

__all__ = [
    "Columns",
    "Example",
    "Source",
    "Triple",
    "columns_of",
    "convert",
    "input_files",
    "is_table_path",
    "iter_examples",
    "outputs_for",
    "read_examples",
    "read_outputs",
    "write_records",
    "write_rows",
]
