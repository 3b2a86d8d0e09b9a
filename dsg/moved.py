"""Keeps the import paths of released modules that now live elsewhere."""

import sys
from importlib import import_module
from importlib.machinery import ModuleSpec
from types import ModuleType

_VALUES = ("", ".agreement", ".clock", ".dates", ".numerals", ".quantities", ".units")
MOVED = {
    **{
        f"dsg.{name}": f"dsg.inference.{name}" for name in ("assets", "generation", "model", "model_folder", "template")
    },
    **{f"dsg.support.{name}": f"dsg.text.{name}" for name in ("inflection", "lexicon", "thesaurus", "words")},
    **{f"dsg.support.values{part}": f"dsg.text.values{part}" for part in _VALUES},
    **{f"dsg.support.{name}": f"dsg.support.facts.{name}" for name in ("evidence", "labels")},
    **{f"dsg.support.{name}": f"dsg.support.matching.{name}" for name in ("cooccurrence", "mentions", "respelling")},
    **{f"dsg.support.checks.{name}": f"dsg.support.matching.{name}" for name in ("figures", "times")},
    "dsg.analysis.pair": "dsg.support.pair",
    "dsg.analysis.repetition": "dsg.support.checks.repetition",
    "dsg.analysis.report.marks": "dsg.support.marks",
    "dsg.backbone": "dsg.features.backbone",
    "dsg.chinese": "dsg.text.chinese",
    "dsg.demo": "dsg.cli.demo_run",
    "dsg.doctor": "dsg.cli.doctor",
    "dsg.presets": "dsg.training.presets",
    "dsg.support.checks.facts": "dsg.support.facts.figures",
    "dsg.support.combined": "dsg.inference.steering",
    "dsg.support.learned": "dsg.models.learned_support",
    "dsg.support.phrases": "dsg.support.checks.phrases",
}


class MovedModules:
    """A finder and loader for `sys.meta_path`. An old path gives the very module that the new one does."""

    def find_spec(self, name: str, path: object = None, target: object = None) -> ModuleSpec | None:
        return ModuleSpec(name, self) if name in MOVED else None  # type: ignore[arg-type]

    def create_module(self, spec: ModuleSpec) -> None:
        return None

    def exec_module(self, module: ModuleType) -> None:
        sys.modules[module.__name__] = import_module(MOVED[module.__name__])
