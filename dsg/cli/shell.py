"""What `dsg` and `wita` share: sub-commands, logging and exit codes."""

import argparse
import io
import logging
import os
import signal
import sys
import threading
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, redirect_stderr, redirect_stdout
from importlib import import_module

from dsg import __version__
from dsg.errors import DSGError, NotInstalled, naming_the_install
from dsg.files.display import for_people, for_results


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
            try:
                with naming_the_install():
                    module = import_module(f"{package}.{command.replace('-', '_')}")
                    module.configure(subparser)
            except NotInstalled as error:
                print(f"{name}: error: {error}", file=sys.stderr)
                return 2
            subparser.set_defaults(run=module.run)

    if isinstance(sys.stdout, io.TextIOWrapper):
        # A path keeps its bytes. Windows would turn the \r\n of a CSV row into \r\r\n.
        sys.stdout.reconfigure(encoding="utf-8", errors="surrogateescape", newline="")
    with redirect_stdout(for_results(sys.stdout)), redirect_stderr(for_people(sys.stderr)):
        return _run(name, parser.parse_args(argv))


def _run(name: str, args: argparse.Namespace) -> int:
    logging.basicConfig(format="%(message)s")
    for logger in ("dsg", "wita_builder"):
        logging.getLogger(logger).setLevel(logging.INFO)
    try:
        with _unwinding_when_killed(), naming_the_install():
            return args.run(args) or 0
    except BrokenPipeError:
        _drop_output()
        return 141
    except (DSGError, OSError) as error:
        print(f"{name}: error: {error}", file=sys.stderr)
        try:
            sys.stdout.flush()
        except OSError:
            _drop_output()
        return 2
    except KeyboardInterrupt as stop:
        print(f"{name}: interrupted", file=sys.stderr)
        return 128 + (stop.args[0] if isinstance(stop, _Killed) else signal.SIGINT)


def _drop_output() -> None:
    """Python flushes standard output once more at exit."""
    os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())


class _Killed(KeyboardInterrupt):
    """Holds the signal's number."""


def _stopping_signals() -> list[signal.Signals]:
    """Windows has no SIGHUP, and only Windows has SIGBREAK, for Ctrl-Break and a closed console."""
    return [getattr(signal, name) for name in ("SIGTERM", "SIGHUP", "SIGBREAK") if hasattr(signal, name)]


@contextmanager
def _unwinding_when_killed() -> Iterator[None]:
    """`kill` and a closed terminal clean up as Ctrl-C does. What `nohup` or a calling program has set stays."""

    def stop(number: int, frame: object) -> None:
        raise _Killed(number)

    is_main = threading.current_thread() is threading.main_thread()
    numbers = [n for n in _stopping_signals() if is_main and signal.getsignal(n) is signal.SIG_DFL]
    for number in numbers:
        signal.signal(number, stop)
    try:
        yield
    finally:
        for number in numbers:
            signal.signal(number, signal.SIG_DFL)
