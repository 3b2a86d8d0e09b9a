"""`dsg user-dir`."""

import argparse

from dsg.training.fairseq_run import user_dir


def configure(parser: argparse.ArgumentParser) -> None:
    parser.epilog = 'Use it as: fairseq-train DIR --user-dir "$(dsg user-dir)" --task dsg ...'


def run(args: argparse.Namespace) -> None:
    print(user_dir())
