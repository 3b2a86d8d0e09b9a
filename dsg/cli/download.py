"""`dsg download`"""

import argparse

from dsg.data.download import ORIGINS, download


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("name", choices=ORIGINS, help="the data set")
    parser.add_argument("-o", "--output", metavar="DIR", help="where to put it (default: a folder of that name)")
    parser.add_argument("--overwrite", action="store_true", help="replace files there that differ from the originals")


def run(args: argparse.Namespace) -> None:
    folder = args.output or args.name
    files = download(args.name, folder, overwrite=args.overwrite)
    print(f"{folder}: {len(files)} files, checksums verified")
