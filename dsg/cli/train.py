"""`dsg train`."""

import argparse

from dsg.cli.asking import add_asking_flags
from dsg.cli.columns import add_column_flags
from dsg.cli.keywords import keywords
from dsg.settings import GROUPS
from dsg.training.presets import DEFAULT, FEW_PAIRS, PRESETS


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("data", metavar="DATA", help="pairs of data and text")
    parser.add_argument("-o", "--output", metavar="MODEL", required=True, help="the model folder to write")
    parser.add_argument("--valid", metavar="DATA", help="validation pairs (default: 3%% of DATA is held out)")
    usual = f"{DEFAULT}, or pretrained for under {FEW_PAIRS:,} pairs if no flag sets the length or the network"
    parser.add_argument("--preset", choices=PRESETS, help=f"the defaults of the settings below (default: {usual})")
    parser.add_argument("--teacher", metavar="MODEL", help="also learn this model's or language model's verified texts")
    parser.add_argument("--verifier", metavar="MODEL", help="clean with another verifier, as dsg audit takes one")
    parser.add_argument("--model-name", metavar="NAME", help="the model to ask for, at a --teacher or --verifier URL")
    length = parser.add_mutually_exclusive_group()
    length.add_argument("--updates", type=int, metavar="N", help="train the generator for this many updates")
    length.add_argument("--minutes", type=float, metavar="N", help="fit the whole run into this time")
    parser.add_argument("--seed", type=int, default=1, metavar="N")
    parser.add_argument("--device", default="auto", help="auto (a GPU if there is one), cpu, cuda or cuda:N")
    parser.add_argument("--threads", type=int, metavar="N", help="CPU threads (default: one a core)")
    parser.add_argument("--overwrite", action="store_true", help="replace a finished model or another unfinished run")
    add_asking_flags(parser, "the pairs in DATA")
    add_column_flags(parser)
    for group in GROUPS.values():
        group.add_flags(parser)


def run(args: argparse.Namespace) -> None:
    from dsg.training.run import train

    train(**keywords(args))
