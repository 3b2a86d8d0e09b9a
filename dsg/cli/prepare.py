"""`dsg prepare`."""

import argparse

from dsg.cli.columns import add_column_flags, columns_from
from dsg.settings import DataSettings


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("data", metavar="DATA", help="pairs of data and text")
    parser.add_argument("-o", "--output", metavar="DIR", required=True, help="the folder to write")
    parser.add_argument("--valid", metavar="DATA", help="validation pairs (default: 3%% of DATA is held out)")
    parser.add_argument("--test", metavar="DATA", help="inputs for fairseq-generate")
    parser.add_argument("--overwrite", action="store_true", help="replace a prepared folder")
    parser.add_argument("--verify", action="store_true", help="let the verifier help --clean")
    add_column_flags(parser)
    DataSettings.add_flags(parser)


def run(args: argparse.Namespace) -> None:
    from dsg.training.prepare import prepare

    options = {"valid": args.valid, "test": args.test, "overwrite": args.overwrite, "verify": args.verify}
    prepare(args.data, args.output, columns=columns_from(args), **options, **DataSettings.given(vars(args)))
