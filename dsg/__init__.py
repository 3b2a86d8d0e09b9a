"""Data-to-text generation from noisy pairs.

Each name is imported when it is first used, so auditing and scoring never load torch.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any, NoReturn

if TYPE_CHECKING:
    from dsg.analysis.audit import audit
    from dsg.auditing.auditor import Auditor
    from dsg.data import Columns, Example, Triple, read_examples
    from dsg.errors import DSGError
    from dsg.generating.generation import generate
    from dsg.generating.model_folder import load
    from dsg.generating.writer import Writer
    from dsg.learning.learn import learn
    from dsg.metrics import evaluate
    from dsg.serving.server import serve
    from dsg.training.export import export
    from dsg.training.prepare import prepare
    from dsg.training.run import train

__version__ = "0.1.0"
__all__ = [
    "Auditor",
    "Columns",
    "DSGError",
    "Example",
    "Triple",
    "Writer",
    "audit",
    "evaluate",
    "export",
    "generate",
    "learn",
    "load",
    "prepare",
    "read_examples",
    "serve",
    "train",
]

_MODULES = {
    **dict.fromkeys(["Columns", "Example", "Triple", "read_examples"], "dsg.data"),
    "Auditor": "dsg.auditing.auditor",
    "DSGError": "dsg.errors",
    "Writer": "dsg.generating.writer",
    "audit": "dsg.analysis.audit",
    "evaluate": "dsg.metrics",
    "export": "dsg.training.export",
    "generate": "dsg.generating.generation",
    "learn": "dsg.learning.learn",
    "load": "dsg.generating.model_folder",
    "prepare": "dsg.training.prepare",
    "serve": "dsg.serving.server",
    "train": "dsg.training.run",
}


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module 'dsg' has no attribute {name!r}")
    from dsg.errors import NotInstalled, naming_the_install

    try:
        with naming_the_install():
            return getattr(import_module(_MODULES[name]), name)
    except NotInstalled as error:
        message = f"dsg.{name}: {error}"

    # Only a call fails, so `help(dsg)` and `from dsg import *` work in the slim install.
    def unavailable(*args: Any, **kwargs: Any) -> NoReturn:
        raise NotInstalled(message)

    unavailable.__doc__ = message
    return unavailable
