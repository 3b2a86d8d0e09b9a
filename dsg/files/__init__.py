"""Writes outputs atomically, never over an input, and harmlessly to a terminal."""

from dsg.files.atomic import (
    StrPath,
    atomic_folder,
    atomic_path,
    atomic_text,
    check_output_folder,
    refuse_overwrite,
    scratch_file,
)
from dsg.files.display import printable

__all__ = [
    "StrPath",
    "atomic_folder",
    "atomic_path",
    "atomic_text",
    "check_output_folder",
    "printable",
    "refuse_overwrite",
    "scratch_file",
]
