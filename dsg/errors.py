"""The one exception that stands for a user's mistake."""

from importlib import import_module
from types import ModuleType


class DSGError(Exception):
    """Bad input or settings. The message names the file, line and value where they are known, and the remedy."""


def import_extra(module: str, extra: str) -> ModuleType:
    """Import an optional dependency, or say which extra brings it."""
    try:
        return import_module(module)
    except ImportError as error:
        raise DSGError(
            f'{module} is not installed. Run `pip install ".[{extra}]"` in your clone of DSG. ({error})'
        ) from error
