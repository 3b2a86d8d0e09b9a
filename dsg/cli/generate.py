"""`dsg generate`."""

import argparse

from dsg.cli.asking import add_asking_flags
from dsg.cli.columns import add_column_flags
from dsg.cli.keywords import keywords
from dsg.cli.verdicts import add_judging_flags
from dsg.settings import GenerationSettings


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "model",
        metavar="MODEL",
        help="a model folder; a chat model or a server's URL; `template` for the realiser; or FILE.jinja",
    )
    parser.add_argument("data", metavar="DATA", help="the inputs; texts in it are ignored")
    parser.add_argument(
        "-o", "--output", metavar="FILE", default="-", help=".txt, .jsonl, .csv or .xlsx (default: standard output)"
    )
    parser.add_argument("--nbest", type=int, default=1, metavar="N", help="up to N different texts for each row")
    add_writer_flags(parser)


def add_writer_flags(parser: argparse.ArgumentParser) -> None:
    """Add the flags that are keywords of `dsg.Writer`."""
    add_asking_flags(parser, "none")
    group = add_judging_flags(parser, None)
    group.add_argument(
        "--fallback",
        choices=["template", "none"],
        help="template replaces and marks each text that does not pass (default: with --verify or a language model)",
    )
    group.add_argument("--fallback-on", choices=["any", "error"], help="error replaces only the texts that fail")
    parser.add_argument(
        "--batch-size", type=int, metavar="N", help="most inputs decoded together (default: 128; 32 for a chat model)"
    )
    parser.add_argument("--device", default="auto", help="auto (a GPU if there is one), cpu, cuda or cuda:N")
    parser.add_argument(
        "--threads", type=int, metavar="N", help="CPU threads (default: one a core), or requests at a time (default: 4)"
    )
    parser.add_argument("--int8", action="store_true", help="8-bit linear layers, on a CPU")
    add_column_flags(parser)
    GenerationSettings.add_flags(parser)


def run(args: argparse.Namespace) -> None:
    from dsg.generating.generation import generate

    generate(**keywords(args))
