"""`dsg evaluate`."""

import argparse
import json

from dsg.cli.scoring import SYSTEMS_HELP, add_scoring_flags, named_outputs, scoring_options
from dsg.data import input_files
from dsg.files import atomic_text, refuse_overwrite
from dsg.metrics import Comparison, compare, latex_table, markdown_table


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("outputs", nargs="+", metavar="[NAME=]OUTPUTS", help=SYSTEMS_HELP)
    parser.add_argument("--data", required=True, help="the inputs, and their references if there are any")
    parser.add_argument("-o", "--output", default="-", metavar="FILE", help="default: standard output")
    form = parser.add_mutually_exclusive_group()
    for flag, render, summary in (
        ("--markdown", markdown_table, "print a Markdown table (the default)"),
        ("--latex", latex_table, "print a LaTeX table"),
        ("--json", _json, "print one JSON object"),
    ):
        form.add_argument(flag, dest="render", action="store_const", const=render, help=summary)
    parser.set_defaults(render=markdown_table)
    add_scoring_flags(parser)


def run(args: argparse.Namespace) -> None:
    systems = named_outputs(args.outputs)
    refuse_overwrite(args.output, [*input_files(args.data), *(path for _, path in systems)])
    comparison = compare(systems, args.data, **scoring_options(args))
    with atomic_text(args.output) as file:
        print(args.render(comparison), file=file)


def _json(comparison: Comparison) -> str:
    return json.dumps(comparison.to_dict(), ensure_ascii=False)
