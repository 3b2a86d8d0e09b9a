"""What `dsg` and `wita` share: sub-commands, logging and exit codes."""

import argparse
import io
import logging
import os
import sys
from collections.abc import Mapping, Sequence
from importlib import import_module

from dsg import __version__
from dsg.errors import DSGError


def run_program(
    name: str, description: str, package: str, commands: Mapping[str, str], argv: Sequence[str] | None
) -> int:
    """Run one of `commands` (name to summary).

    Each is a module of `package` with `configure(parser)` and `run(args)`. Only the chosen one is imported.
    """
    argv = list(sys.argv[1:] if argv is None else argv)
    parser = argparse.ArgumentParser(prog=name, description=description)
    parser.add_argument("--version", action="version", version=__version__)
    subparsers = parser.add_subparsers(required=True, metavar="COMMAND")
    for command, summary in commands.items():
        subparser = subparsers.add_parser(command, help=summary, description=summary)
        if argv[:1] == [command]:
            module = import_module(f"{package}.{command.replace('-', '_')}")
            module.configure(subparser)
            subparser.set_defaults(run=module.run)
    args = parser.parse_args(argv)

    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8")
    logging.basicConfig(format="%(message)s")
    for logger in ("dsg", "wita_builder"):
        logging.getLogger(logger).setLevel(logging.INFO)
    try:
        return args.run(args) or 0
    except BrokenPipeError:
        # Python flushes standard output once more at exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 141
    except (DSGError, OSError) as error:
        print(f"{name}: error: {error}", file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        print(f"{name}: interrupted", file=sys.stderr)
        return 130
