"""`dsg report`."""

import argparse
import logging

from dsg.analysis.report.lead import lead
from dsg.analysis.report.systems_page import Report, write_report
from dsg.cli.keywords import keywords
from dsg.cli.scoring import SYSTEMS_HELP, add_scoring_flags, named_outputs
from dsg.cli.verdicts import add_judging_flags

logger = logging.getLogger(__name__)


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("data", metavar="DATA", help="the inputs, and their references if there are any")
    parser.add_argument(
        "outputs", nargs="+", metavar="NAME=OUTPUTS", help=f"{SYSTEMS_HELP}. Names like dsg@0.5 make a sweep"
    )
    parser.add_argument("-o", "--output", required=True, metavar="PAGE", help="the HTML file to write")
    parser.add_argument("--title", help="the page's heading")
    group = parser.add_argument_group("explanations")
    group.add_argument("--train", metavar="DATA", help="trace invented phrases to these training pairs")
    group.add_argument("--model", metavar="FOLDER", help="add this model's attention and supportiveness heat maps")
    group.add_argument(
        "--explain", metavar="NAME", help="the model's system (default: the one named as its folder, or else the last)"
    )
    group.add_argument("--heat-maps", type=int, default=30, metavar="N", help="for how many outputs (default: 30)")
    group = parser.add_argument_group("blind rating")
    group.add_argument(
        "--rating-sheet", metavar="FILE", help="write outputs to rate, shuffled and unnamed: .csv, .xlsx"
    )
    group.add_argument("--rating-size", type=int, default=100, metavar="N", help="inputs on the sheet (default: 100)")
    group.add_argument("--ratings", metavar="FILE", help="read a filled sheet, and give each publishable share")
    add_judging_flags(parser, "let the verifier read each output (default: on; it downloads 750 MB, once)")
    add_scoring_flags(parser)


def write(args: argparse.Namespace) -> Report:
    """Write the page, and return its figures."""
    options = keywords(args)
    systems = named_outputs(options.pop("outputs"))
    return write_report(systems=systems, **options)


def run(args: argparse.Namespace) -> None:
    report = write(args)
    for point in lead(report.comparison):
        logger.info("%s %s", *point)
    for name, rating in report.ratings.items():
        summary = f"{rating.share:.1%} publishable ({rating.low:.1%} to {rating.high:.1%})"
        if args.output != "-":
            print(f"{name}: {summary}, {rating.publishable} of {rating.rated}")
    logger.info("Wrote %s", args.output)
