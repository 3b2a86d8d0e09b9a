"""The public data that the benchmarks read."""

import argparse
import os
import tarfile
import tempfile
from pathlib import Path

from dsg.data import Example, read_examples

_SEEN = 971


def add_data_argument(parser: argparse.ArgumentParser) -> None:
    """The folder of public data, found as the tests find it if it is not given."""
    default = os.environ.get("DSG_DATA", Path(__file__).resolve().parents[2] / "shared" / "data")
    parser.add_argument("data", metavar="DATA", nargs="?", type=Path, default=default, help="default: $DSG_DATA")


def webnlg(data: Path) -> dict[str, list[Example]]:
    """The 2017 challenge's `train` and `dev` sets, and the `seen` and `unseen` parts of its test set."""
    with tempfile.TemporaryDirectory() as tmp, tarfile.open(data / "webnlg/webnlg_challenge_2017.tar.xz") as archive:
        archive.extractall(tmp, filter="data")
        folder = Path(tmp, "webnlg_challenge_2017")
        test = read_examples(folder / "test/testdata_with_lex.xml")
        splits = {name: read_examples(folder / name) for name in ("train", "dev")}
    return splits | {"seen": test[:_SEEN], "unseen": test[_SEEN:]}
