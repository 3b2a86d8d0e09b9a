"""`dsg learn`"""

import argparse

from dsg.cli.columns import add_column_flags
from dsg.cli.keywords import keywords


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "data", metavar="DATA", help="pairs, with or without `marked` spans, or an audit's workbook with your decisions"
    )
    parser.add_argument("-o", "--output", metavar="FOLDER", required=True, help="the folder to give to --verifier")
    parser.add_argument(
        "--review", metavar="FILE", action="append", help="a workbook from dsg audit, with its findings decided"
    )
    parser.add_argument("--outputs", metavar="FILE", help="learn from these texts, one for each row, as dsg audit does")
    parser.add_argument("--verifier", metavar="MODEL", help="an earlier folder to add to, or another model")
    parser.add_argument("--most-texts", type=int, metavar="N", help="tune on at most so many texts (default: 400)")
    parser.add_argument("--glossary", metavar="FILE", help="the glossary that you audit with")
    parser.add_argument("--overwrite", action="store_true", help="replace an earlier folder")
    parser.add_argument("--device", default="auto", help="auto (a GPU if there is one), cpu or cuda:N")
    parser.add_argument("--threads", type=int, metavar="N", help="the verifier's CPU threads (default: one a core)")
    add_column_flags(parser)


def run(args: argparse.Namespace) -> None:
    from dsg.learning.learn import learn

    print(learn(**keywords(args)))
