"""From a command's flags to the keywords of its function."""

import argparse
from typing import Any


def keywords(args: argparse.Namespace) -> dict[str, Any]:
    """Every flag and argument that has a value, under its own name."""
    return {name: value for name, value in vars(args).items() if value is not None and name != "run"}
