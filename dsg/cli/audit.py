"""`dsg audit`"""

import argparse
import sys

from dsg.analysis.audit import audit, check_share
from dsg.cli.columns import add_column_flags
from dsg.cli.keywords import keywords
from dsg.cli.verdicts import add_judging_flags
from dsg.errors import DSGError


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("data", metavar="DATA", help="pairs or a table, in any format that dsg convert reads")
    parser.add_argument(
        "-o",
        "--output",
        metavar="FILE",
        default="-",
        help="JSON lines; .csv, .tsv or .xlsx gives your rows back with the findings added (default: stdout)",
    )
    parser.add_argument("--outputs", metavar="FILE", help="audit these texts, one for each row, in place of the data's")
    parser.add_argument("--html", metavar="PAGE", help="also write a page with the summary and every marked text")
    parser.add_argument("--summary", metavar="FILE", help="also write the corpus summary as JSON")
    add_judging_flags(parser, "let the verifier read each text (default: on; it downloads 750 MB, once)")
    group = parser.add_argument_group("release gate", "A share is written 0.05 or 5%. A failed gate exits with 1.")
    group.add_argument(
        "--fail-on",
        action="append",
        metavar="error|doubt|KIND,...",
        help="fail if any text has an error, also a doubt, or a finding of these kinds, such as number,banned",
    )
    group.add_argument("--fail-above", type=_share, metavar="SHARE", help="fail if more of the words are unsupported")
    group.add_argument("--per-row", action="store_true", help="apply --fail-above to each row, not to the corpus")
    group = parser.add_argument_group("exports for training")
    group.add_argument("--filtered", metavar="FILE", help="write the pairs that pass, without duplicates")
    group.add_argument("--max-unsupported", type=_share, metavar="SHARE", help="the most that passes (default: 0)")
    group.add_argument("--min-coverage", type=_share, metavar="SHARE", help="the least that passes (default: 0)")
    group.add_argument("--weights", metavar="FILE", help="write JSON lines with a weight for each word")
    add_column_flags(parser)


def run(args: argparse.Namespace) -> int:
    result = audit(**keywords(args))
    written = {args.output, args.html, args.summary, args.filtered, args.weights}
    print(result.summary, file=sys.stderr if {"-", "/dev/stdout"} & written else sys.stdout)
    if stopped := bool(args.fail_on or args.fail_above is not None) and not result.passed:
        print(result.failure, file=sys.stderr)
    return int(stopped)


def _share(text: str) -> float:
    try:
        return check_share(text)
    except DSGError:
        raise argparse.ArgumentTypeError(f"{text!r} is no share. Write 0 to 1, or 0% to 100%.") from None
