"""The arguments that `dsg evaluate` and `dsg report` share."""

import argparse
import glob
import os
import re
from collections.abc import Sequence
from pathlib import Path

from dsg.cli.columns import add_column_flags
from dsg.errors import DSGError
from dsg.metrics.evaluation import DEFAULT_METRICS, METRICS
from dsg.metrics.protocols import PROTOCOLS
from dsg.metrics.tokens import TOKENIZERS

SYSTEMS_HELP = (
    "a system's outputs: plain lines, JSON lines or a fairseq-generate log. "
    "Files under one name, or a pattern such as 'dsg=seed*/out.txt', are its seeds"
)


def add_scoring_flags(parser: argparse.ArgumentParser) -> None:
    """Add the flags that are keywords of `dsg.metrics.compare`."""
    group = parser.add_argument_group("scoring")
    group.add_argument("--protocol", choices=PROTOCOLS, default="e2e", help="whose way to score (default: e2e)")
    group.add_argument(
        "--metrics",
        metavar="A,B",
        default=",".join(DEFAULT_METRICS),
        help=f"any of {', '.join(METRICS)} (default: all but meteor)",
    )
    group.add_argument("--meteor", action="store_true", help="add METEOR 1.5 (needs Java and the meteor extra)")
    group.add_argument("--rows", type=_row_range, metavar="FIRST-LAST", help="score only these rows, counted from 1")
    group.add_argument("--distinct", action="store_true", help="score rows with equal data once, as E2E's scorer does")
    group.add_argument("--tokenizer", choices=TOKENIZERS, help="replace the protocol's tokenisers (zh for Chinese)")
    group.add_argument(
        "--parent-lambda",
        type=_parent_lambda,
        default=0.5,
        metavar="X",
        help="the data's part in PARENT's recall, from 0 to 1, or 'heuristic' (default: 0.5)",
    )
    group.add_argument("--baseline", metavar="NAME", help="the system to test the others against (default: the first)")
    group.add_argument("--resamples", type=int, default=1000, metavar="N", help="of the bootstrap (default: 1000)")
    group.add_argument("--seed", type=int, default=0, metavar="N", help="of all random draws (default: 0)")
    add_column_flags(parser)


def named_outputs(arguments: Sequence[str]) -> list[tuple[str, str]]:
    """(name, path) for each `NAME=OUTPUTS`. A bare path is named by its stem, or whole if another has that stem."""
    bare = {argument for argument in arguments if "=" not in argument or os.path.exists(argument)}
    stems = [Path(argument).stem for argument in bare]
    named = []
    for argument in arguments:
        if argument in bare:
            name, path = Path(argument).stem if stems.count(Path(argument).stem) == 1 else argument, argument
        else:
            name, _, path = argument.partition("=")
        if not name or not path:
            raise DSGError(f"{argument!r} lacks a name or a file. Write it as NAME=OUTPUTS.")
        path = os.path.expanduser(path)
        matches = [] if os.path.exists(path) else sorted(glob.glob(path))
        named += [(name, match) for match in matches or [path]]
    return named


def _row_range(text: str) -> tuple[int, int]:
    if not (match := re.fullmatch(r"(\d+)-(\d+)", text)):
        raise argparse.ArgumentTypeError(f"{text!r} is not a range such as 1-971")
    return int(match[1]), int(match[2])


def _parent_lambda(text: str) -> float | str:
    try:
        return text if text == "heuristic" else float(text)
    except ValueError:
        raise argparse.ArgumentTypeError(f"{text!r} is neither a number nor 'heuristic'") from None
