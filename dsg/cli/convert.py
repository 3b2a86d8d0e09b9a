"""`dsg convert`"""

import argparse
import logging

from dsg.cli.columns import add_column_flags, columns_from
from dsg.data import convert

logger = logging.getLogger(__name__)


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "input",
        metavar="INPUT",
        help="a table (CSV, TSV, xlsx, JSON, Parquet), records, WITA's X.src, WebNLG XML or a folder of it, "
        "AMR, ENT-DESC's X-triples.txt, or - for standard input",
    )
    parser.add_argument(
        "-o", "--output", metavar="FILE", default="-", help="a .jsonl, .csv, .tsv or .xlsx file (default: stdout)"
    )
    add_column_flags(parser)


def run(args: argparse.Namespace) -> None:
    count = convert(args.input, args.output, columns_from(args))
    logger.info("Wrote %s %s.", f"{count:,}", "example" if count == 1 else "examples")
