"""The largest input that the readers take. docs/formats.md lists them."""

MAX_LINE = 16 * 2**20  # characters in a line, a CSV row or an AMR graph
MAX_DOCUMENT = 256 * 2**20  # characters in a JSON file that is one value, and so is read whole
MAX_UNPACKED = 2**30  # bytes in a workbook or Parquet file that has to be unpacked
MAX_DEPTH = 100  # levels of nesting in JSON and AMR
MAX_TRIPLES = 10_000  # in one example
MAX_VALUES = 200_000  # under one record's `data`, with those that are ignored
MAX_PATH = 2_000  # characters in the path of one of them
MAX_COLUMNS = 16_384  # in a table; a spreadsheet holds no more
MAX_LOOKAHEAD = 50_000  # rows held back for a value that shows a column's date order or decimal mark

# Attention needs memory in the square of these, so a generator takes less than the readers do.
MAX_FACTS = 1_000  # in one row
MAX_DATA_SUBWORDS = 8_192  # in one row's data, as the model's encoder lays it out
MAX_TEXT_SUBWORDS = 4_096  # in one text, given or generated
MAX_CHARACTERS = 100_000  # in one row's data, or in one text; checked first, since that needs no subwords
