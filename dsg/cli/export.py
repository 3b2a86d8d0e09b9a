"""`dsg export`."""

import argparse


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "checkpoint", metavar="CHECKPOINT", nargs="+", help="a generator's checkpoint; several are averaged"
    )
    parser.add_argument("-o", "--output", metavar="MODEL", required=True, help="the model folder to write")
    parser.add_argument("--data", metavar="DIR", help="the prepared folder, if it has moved since training")
    parser.add_argument("--overwrite", action="store_true", help="replace a finished model")


def run(args: argparse.Namespace) -> None:
    from dsg.training.export import export

    export(args.checkpoint, args.output, data=args.data, overwrite=args.overwrite)
