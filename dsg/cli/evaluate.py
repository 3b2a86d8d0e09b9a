"""`dsg evaluate`."""

import argparse

from dsg.cli.keywords import keywords
from dsg.cli.scoring import SYSTEMS_HELP, add_scoring_flags, named_outputs
from dsg.cli.verdicts import add_judging_flags
from dsg.metrics import compare


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("outputs", nargs="+", metavar="[NAME=]OUTPUTS", help=SYSTEMS_HELP)
    parser.add_argument("--data", required=True, help="the inputs, and their references if there are any")
    parser.add_argument("-o", "--output", default="-", metavar="FILE", help="default: standard output")
    form = parser.add_mutually_exclusive_group()
    form.add_argument("--markdown", action="store_true", help="print a Markdown table (the default)")
    form.add_argument("--latex", action="store_true", help="print a LaTeX table")
    form.add_argument("--json", action="store_true", help="print one JSON object")
    add_judging_flags(parser, "score faithfulness by the verifier (default: off; it downloads 750 MB, once)")
    add_scoring_flags(parser)


def run(args: argparse.Namespace) -> None:
    options = keywords(args)
    compare(named_outputs(options.pop("outputs")), **options)
