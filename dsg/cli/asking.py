"""The flags that say how a language model is asked for texts."""

import argparse


def add_asking_flags(parser: argparse.ArgumentParser, examples: str) -> None:
    """`examples` says what is shown without `--examples`."""
    group = parser.add_argument_group("a language model as the writer")
    group.add_argument(
        "--examples", metavar="PAIRS", help=f"pairs whose voice to take; a few are shown, cleaned (default: {examples})"
    )
    group.add_argument("--instructions", metavar="TEXT", help="what to write: its tone, length or readers")
    group.add_argument("--tries", type=int, metavar="N", help="most requests for a row, with feedback (default: 3)")
