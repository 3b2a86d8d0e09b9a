"""`dsg demo`."""

import argparse


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "-o", "--output", metavar="DIR", default="dsg-demo", help="where to work (default: %(default)s)"
    )
    parser.add_argument("--updates", type=int, default=400, metavar="N", help="for each model (default: %(default)s)")


def run(args: argparse.Namespace) -> None:
    import torch  # noqa: F401  # The slim install is refused here, before a wiki is written.

    from dsg.cli.demo_run import demo

    demo(args.output, args.updates)
