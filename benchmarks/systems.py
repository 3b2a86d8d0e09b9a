"""Trains and decodes the systems of a quality benchmark. Models stay in a work folder, so a broken run goes on."""

import argparse
import logging
import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import dsg
from dsg.data import Example
from dsg.devices import use_threads


@dataclass(frozen=True)
class System:
    """Systems with the same `model` share its training and differ in their search."""

    model: str
    training: Mapping[str, Any]
    search: Mapping[str, Any] = field(default_factory=dict)
    seeds: int = 1
    int8: bool = False
    label: str = ""
    """Its name in a table, where that is not its model's."""

    @property
    def name(self) -> str:
        return self.label or self.model


class Runner:
    def __init__(self, args: argparse.Namespace, train: Sequence[Example], valid: Sequence[Example] | None) -> None:
        self.work, self.threads, self.device = args.work, args.threads, args.device
        self.train, self.valid = train, valid
        use_threads(args.threads)
        logging.basicConfig(format="%(message)s")
        logging.getLogger("dsg").setLevel(logging.INFO)

    @staticmethod
    def add_arguments(parser: argparse.ArgumentParser, work: str) -> None:
        parser.add_argument("--work", type=Path, default=Path("build", work), help="default: %(default)s")
        parser.add_argument("--threads", type=int, default=1)
        parser.add_argument("--device", default="cpu")

    def model(self, system: System, seed: int = 1) -> Path:
        """The folder of a system's model, which is trained if it is not there yet."""
        path = self.work / f"{system.model}-{seed}"
        if not path.exists():
            options = {"valid": self.valid, "seed": seed, "threads": self.threads, "device": self.device}
            started = sum(os.times()[:4])
            dsg.train(self.train, path, **options, **system.training)
            Path(f"{path}.minutes").write_text(f"{(sum(os.times()[:4]) - started) / 60:.1f}")
        return path

    def outputs(self, system: System, test: Sequence[Example]) -> list[list[str]]:
        """The texts of each seed's model."""
        models = (dsg.load(self.model(system, seed), self.device, system.int8) for seed in range(1, system.seeds + 1))
        return [model.generate(test, **system.search) for model in models]

    def keep(self, name: str, texts: Sequence[str]) -> None:
        """Leave texts in the work folder, to be read."""
        (self.work / f"{name}.txt").write_text("".join(f"{text}\n" for text in texts), encoding="utf-8")

    def cost(self, system: System) -> dict[str, str]:
        """The size of a trained system, and the CPU minutes that its training took since it was last resumed."""
        path = self.work / f"{system.model}-1"
        size = sum(parameter.numel() for parameter in dsg.load(path).network.parameters())
        return {"Parameters": f"{size / 1e6:.2f}M", "Minutes": Path(f"{path}.minutes").read_text()}
