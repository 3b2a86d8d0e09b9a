"""Keeps a long run's memory from creeping up."""

import ctypes
import sys


def release_freed_memory() -> None:
    """Hand glibc's free pages back. Cached scraps get between the batches' large arrays, and keep it from doing so."""
    if sys.platform == "linux" and (trim := getattr(ctypes.CDLL(None), "malloc_trim", None)):
        trim(0)
