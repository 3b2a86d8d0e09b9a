"""Examples, and the readers and writers of their formats."""

from dsg.data.example import Example, Triple
from dsg.data.records import write_records
from dsg.data.sources import Columns, Source, iter_examples, read_examples

__all__ = ["Columns", "Example", "Source", "Triple", "iter_examples", "read_examples", "write_records"]
