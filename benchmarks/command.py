"""How a benchmark ends when something that it needs is missing or wrong."""

import sys
from collections.abc import Callable
from importlib.util import find_spec

from dsg.errors import DSGError


def run(main: Callable[[], None]) -> None:
    """As in the `dsg` command, a user's mistake is one message and the exit code 2."""
    try:
        main()
    except DSGError as error:
        print(error, file=sys.stderr)
        sys.exit(2)


def need_packages(*names: str) -> None:
    """Refuse before any work is done, if a peer is not installed."""
    if missing := [name for name in names if not find_spec(name)]:
        raise DSGError(f'This benchmark needs {" and ".join(missing)}. Run: pip install -e ".[dev,benchmarks]"')
