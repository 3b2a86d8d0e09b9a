"""`dsg serve`"""

import argparse
import logging

from dsg.cli.generate import add_writer_flags
from dsg.cli.keywords import keywords
from dsg.serving.server import serve


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "model", metavar="MODEL", nargs="?", help="what /generate writes with, as in dsg generate (default: template)"
    )
    parser.add_argument("--host", metavar="H", help="the address to listen on (default: 127.0.0.1, this machine alone)")
    parser.add_argument("--port", type=int, metavar="P", help="0 takes any free one (default: 8000)")
    parser.add_argument("--allow-host", action="append", metavar="NAME", help="a name that a proxy calls the server by")
    group = parser.add_argument_group("limits", "Each holds for /check and for /generate.")
    group.add_argument("--max-bytes", type=int, metavar="N", help="in one request (default: 100000)")
    group.add_argument("--workers", type=int, metavar="N", help="requests that run at a time (default: 4)")
    group.add_argument("--queue", type=int, metavar="N", help="requests that may wait; more get 503 (default: 64)")
    add_writer_flags(parser)


def run(args: argparse.Namespace) -> None:
    logging.getLogger("dsg.data").setLevel(logging.WARNING)  # Or else each request would log its columns' roles.
    serve(**keywords(args))
