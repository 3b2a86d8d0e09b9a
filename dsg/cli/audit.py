"""`dsg audit`"""

import argparse
import json
import os
import sys

from dsg.analysis import exports
from dsg.analysis.audit import Audit, audit, check_share
from dsg.cli.columns import add_column_flags, columns_from
from dsg.data import input_files
from dsg.errors import DSGError
from dsg.files import atomic_text, refuse_overwrite

_FAILURES_LISTED = 10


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
    group.add_argument("--no-learn", action="store_true", help="judge each row alone: learn no wordings from the data")
    group.add_argument("--nli", metavar="MODEL", help="add an entailment model's opinion: facebook/bart-large-mnli")
    group = parser.add_argument_group("release gate", "A share is written 0.05 or 5%. A failed gate exits with 1.")
    group.add_argument("--fail-above", type=_share, metavar="SHARE", help="fail if more of the words are unsupported")
    group.add_argument("--per-row", action="store_true", help="apply --fail-above to each row, not to the corpus")
    group = parser.add_argument_group("exports for training")
    group.add_argument("--filtered", metavar="FILE", help="write the pairs that pass, without duplicates")
    group.add_argument("--max-unsupported", type=_share, metavar="SHARE", help="the most that passes (default: 0)")
    group.add_argument("--min-coverage", type=_share, metavar="SHARE", help="the least that passes (default: 0)")
    group.add_argument("--weights", metavar="FILE", help="write JSON lines with a weight for each word")
    add_column_flags(parser)


def run(args: argparse.Namespace) -> int:
    written = _checked_outputs(args)
    result = audit(
        args.data, args.outputs, columns=columns_from(args), learn=not args.no_learn, strict=args.strict, nli=args.nli
    )
    result.write(args.output)
    if args.summary:
        with atomic_text(args.summary) as file:
            print(json.dumps(result.summary.to_record(), ensure_ascii=False, indent=1), file=file)
    if args.filtered:
        limits = {"max_unsupported": args.max_unsupported or 0.0, "min_coverage": args.min_coverage or 0.0}
        result.write_filtered(args.filtered, **limits)
    if args.weights:
        result.write_weights(args.weights)
    if args.html:
        from dsg.analysis.report import write_audit_page

        write_audit_page(args.html, result)
    print(result.summary, file=sys.stderr if {"-", "/dev/stdout"} & set(written) else sys.stdout)
    if args.fail_above is not None and (failure := _failure(result, args.fail_above, args.per_row)):
        print(failure, file=sys.stderr)
        return 1
    return 0


def _share(text: str) -> float:
    try:
        return check_share(float(text[:-1]) / 100 if text.endswith("%") else float(text))
    except (ValueError, DSGError):
        raise argparse.ArgumentTypeError(f"{text!r} is no share. Write 0 to 1, or 0% to 100%.") from None


def _checked_outputs(args: argparse.Namespace) -> list[str]:
    """Find every mistake in the flags before the work starts, and return the paths to be written."""
    if args.per_row and args.fail_above is None:
        raise DSGError("--per-row needs --fail-above. `--fail-above 0 --per-row` fails on any unsupported word.")
    if not args.filtered and (args.max_unsupported, args.min_coverage) != (None, None):
        raise DSGError("--max-unsupported and --min-coverage choose what --filtered keeps. Add --filtered FILE.")
    for path, tables in ((args.output, True), (args.filtered, True), (args.weights, False), (args.summary, False)):
        if path:
            exports.check_path(path, tables)
    paths = [path for path in (args.output, args.html, args.summary, args.filtered, args.weights) if path]
    for number, path in enumerate(paths):
        refuse_overwrite(path, [*input_files(args.data), args.outputs])
        if os.path.realpath(path) in map(os.path.realpath, paths[:number]):
            raise DSGError(f"Two outputs would both go to {path}. Give each its own file; -o is `-` unless you set it.")
    return paths


def _failure(result: Audit, limit: float, per_row: bool) -> str:
    """Why the gate fails, or nothing."""
    share, allowed = result.summary.unsupported_share, f"{100 * limit:g}%"
    if not per_row and share <= limit:
        return ""
    rows = result.rows_above(limit)
    if per_row:
        lines = [f"Failed: {len(rows):,} of {result.summary.pairs:,} texts are more than {allowed} unsupported."]
    else:
        lines = [f"Failed: {100 * share:.3g}% of the words are unsupported, and the limit is {allowed}."]
    lines += [f"  {pair.id}: {pair.explain(*pair.findings[:3])}" for pair in rows[:_FAILURES_LISTED]]
    if len(rows) > _FAILURES_LISTED:
        lines.append(f"  and {len(rows) - _FAILURES_LISTED:,} more")
    return "\n".join(lines) if rows else ""
