"""The largest input that the readers take. docs/formats.md explains each figure."""

MAX_LINE = 16 * 2**20  # characters in a line, a CSV row or an AMR graph
MAX_DOCUMENT = 256 * 2**20  # characters in a JSON file that is one value, and so is read whole
MAX_UNPACKED = 2**30  # bytes in a workbook or Parquet file that has to be unpacked
MAX_DEPTH = 100  # levels of nesting in JSON and AMR
MAX_TRIPLES = 10_000  # in one example
MAX_COLUMNS = 16_384  # in a table; a spreadsheet holds no more
