"""`dsg audit`"""

import argparse
import sys

from dsg.analysis.audit import audit, check_share
from dsg.cli.columns import add_column_flags
from dsg.cli.keywords import keywords
from dsg.cli.verdicts import add_verdict_flags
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
    group = parser.add_argument_group("judging")
    group.add_argument("--strict", action="store_true", help="report every unbacked word, even a lone ordinary one")
    group.add_argument(
        "--no-learn", dest="learn", action="store_false", help="judge each row alone: learn no wordings from the data"
    )
    group.add_argument("--verify", action="store_true", help="add the verifier, which reads relations (295 MB, once)")
    add_verdict_flags(group)
    group.add_argument("--glossary", metavar="FILE", help="TOML: aliases, allowed and banned phrases, required fields")
    group.add_argument("--device", default="auto", help="for the verifier: auto (a GPU if there is one), cpu or cuda:N")
    group.add_argument("--threads", type=int, metavar="N", help="the verifier's CPU threads (default: one a core)")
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
    if not result.passed:
        print(result.failure, file=sys.stderr)
    return int(not result.passed)


def _share(text: str) -> float:
    try:
        return check_share(text)
    except DSGError:
        raise argparse.ArgumentTypeError(f"{text!r} is no share. Write 0 to 1, or 0% to 100%.") from None
