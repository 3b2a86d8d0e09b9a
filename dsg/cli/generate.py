"""`dsg generate`."""

import argparse

from dsg.cli.columns import add_column_flags
from dsg.cli.keywords import keywords
from dsg.cli.verdicts import add_judging_flags
from dsg.settings import GenerationSettings


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("model", metavar="MODEL", help="a model folder; `template` for the realiser; or FILE.jinja")
    parser.add_argument("data", metavar="DATA", help="the inputs; texts in it are ignored")
    parser.add_argument(
        "-o", "--output", metavar="FILE", default="-", help=".txt, .jsonl, .csv or .xlsx (default: standard output)"
    )
    group = add_judging_flags(parser, None)
    group.add_argument(
        "--fallback",
        choices=["template", "none"],
        help="template replaces each text that does not pass, and marks it (default: only with --verify)",
    )
    group.add_argument("--fallback-on", choices=["any", "error"], help="error replaces only the texts that fail")
    parser.add_argument("--nbest", type=int, default=1, metavar="N", help="up to N different texts for each row")
    parser.add_argument("--batch-size", type=int, default=128, metavar="N", help="most inputs decoded together")
    parser.add_argument("--device", default="auto", help="auto (a GPU if there is one), cpu, cuda or cuda:N")
    parser.add_argument("--threads", type=int, metavar="N", help="CPU threads (default: one a core)")
    parser.add_argument("--int8", action="store_true", help="8-bit linear layers, on a CPU")
    add_column_flags(parser)
    GenerationSettings.add_flags(parser)


def run(args: argparse.Namespace) -> None:
    from dsg.generating.generation import generate

    generate(**keywords(args))
