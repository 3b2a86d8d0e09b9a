"""What a suite consists of."""

import argparse
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from benchmarks.systems import System
from dsg.data import Example

Splits = list[list[Example]]
"""Training, validation and test."""


@dataclass(frozen=True)
class Suite:
    splits: Callable[[argparse.Namespace], Splits]
    systems: Sequence[System]
    """Their searches were chosen on the validation split. One without `updates` has its preset's length."""
    protocol: str = "e2e"
    tokenizer: str | None = None
    columns: Callable[[Sequence[Example], Sequence[str]], Mapping[str, Any]] = field(default=lambda test, texts: {})
    """The suite's own figures for one system's texts."""
    baselines: Callable[[Sequence[Example], Sequence[Example]], Mapping[str, list[str]]] = field(
        default=lambda train, test: {}
    )
    """The texts of the suite's own untrained systems."""
