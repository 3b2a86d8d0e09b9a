"""Lets fairseq's releases import on current Python, NumPy and torch.

`import fairseq` fails before any `--user-dir` is read, so `dsg_fairseq_hook.pth` calls `install` when Python starts.
That only adds a finder for the name `fairseq`; everything else here waits until a program imports that name.
"""

from __future__ import annotations

import sys

TYPE_CHECKING = False  # Importing `typing` would slow every Python start-up.
if TYPE_CHECKING:
    from importlib.machinery import ModuleSpec
    from types import ModuleType
    from typing import Any


class _Finder:
    def find_spec(self, name: str, path: Any = None, target: Any = None) -> ModuleSpec | None:
        if name != "fairseq":
            return None
        specs = (finder.find_spec(name, path, target) for finder in sys.meta_path if finder is not self)
        spec = next(filter(None, specs), None)
        if spec is not None and spec.loader is not None:
            execute = spec.loader.exec_module
            spec.loader.exec_module = lambda module: _import_mended(execute, module)  # type: ignore[method-assign]
        return spec


def install() -> None:
    """Watch for the import of fairseq."""
    if not any(isinstance(finder, _Finder) for finder in sys.meta_path):
        sys.meta_path.insert(0, _Finder())


def _import_mended(execute: Any, module: ModuleType) -> None:
    import argparse
    import dataclasses
    import inspect

    import numpy
    import torch

    # Checkpoints hold their flags as a Namespace, which `weights_only` loading refuses by default.
    torch.serialization.add_safe_globals([argparse.Namespace])
    vars(numpy).update(float=float, int=int)
    vars(inspect).setdefault("getargspec", inspect.getfullargspec)

    dataclass = dataclasses.dataclass

    def hashable_dataclass(cls: Any = None, /, **options: Any) -> Any:
        # fairseq uses instances of its dataclasses as defaults, and Python 3.11 refuses unhashable ones.
        if cls is None:
            return lambda cls: hashable_dataclass(cls, **options)
        if cls.__module__.startswith("fairseq."):
            for value in vars(cls).values():
                default = value.default if isinstance(value, dataclasses.Field) else value
                if type(default).__hash__ is None and type(default).__module__.startswith("fairseq."):
                    type(default).__hash__ = object.__hash__  # type: ignore[method-assign, assignment]
        return dataclass(cls, **options)

    dataclasses.dataclass = hashable_dataclass
    # fairseq 0.10 would spend seconds on importing transformers, for a GPT-2 wrapper that needs its version 3.
    modules: dict[str, Any] = sys.modules
    modules.setdefault("transformers", None)
    try:
        execute(module)
    finally:
        dataclasses.dataclass = dataclass
        if modules["transformers"] is None:
            del modules["transformers"]
    if module.__version__.startswith("0.10"):
        _unwrap_optional_types(sys.modules["fairseq.dataclass.utils"].FairseqDataclass)


def _unwrap_optional_types(config: Any) -> None:
    """fairseq 0.10 knows `Optional[X]` by a printed form that Python dropped, and so rejects --user-dir."""
    from typing import get_args

    declared_type = config._get_type

    def get_type(self: Any, name: str) -> Any:
        declared = declared_type(self, name)
        return get_args(declared)[0] if type(None) in get_args(declared) else declared

    config._get_type = get_type
