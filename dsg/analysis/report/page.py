"""Fills the templates. Every value is escaped, and a page may run no script but its own nor load anything."""

import base64
import gzip
import hashlib
from collections.abc import Iterable
from importlib.resources import files
from itertools import islice
from typing import Any, TypeVar
from urllib.parse import urlencode

import msgspec
from jinja2 import ChoiceLoader, PackageLoader
from markupsafe import Markup

from dsg import __version__
from dsg.analysis.report.terms import MEANINGS
from dsg.auditing import marks
from dsg.errors import DSGError
from dsg.files import StrPath, atomic_text

T = TypeVar("T")

MOST_ROWS = 200_000
# A string in Chromium cannot pass 512 MiB, and parsing needs several times its size.
MOST_MEGABYTES = 300

# They make one module, in this order.
_SCRIPTS = (
    "data.js",
    "pointing.js",
    "facts.js",
    "differences.js",
    "cards.js",
    "heatmaps.js",
    "choice.js",
    "browser.js",
)

_TEMPLATES = marks.TEMPLATES.overlay(loader=ChoiceLoader([PackageLoader(__package__), PackageLoader("dsg.auditing")]))
_TEMPLATES.filters = _TEMPLATES.filters | {"count": "{:,}".format, "percent": "{:.1%}".format}
_TEMPLATES.globals = _TEMPLATES.globals | {
    "address": lambda **state: f"#{urlencode(state)}",
    "meanings": MEANINGS,
    "zipped": zip,
}


def render(template: str, **values: Any) -> str:
    """A filled template."""
    return _TEMPLATES.get_template(template).render(**values)


def read_rows(rows: Iterable[T]) -> list[T]:
    """The rows of a page. Reading stops at the first that no browser would open."""
    kept = list(islice(rows, MOST_ROWS + 1))
    if len(kept) > MOST_ROWS:
        raise DSGError(f"A page holds at most {MOST_ROWS:,} rows, and the data has more. Use part of the data.")
    return kept


def write_page(path: StrPath, template: str, data: dict[str, Any], **values: Any) -> None:
    """Write a page whose script reads `data`. What it holds under `packed` is compressed."""
    folder = files(__package__) / "templates"
    script = "\n".join((folder / name).read_text("utf-8") for name in _SCRIPTS)
    digest = base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()
    data = {"version": 3, **data}
    bulk = msgspec.json.encode(data.pop("packed")) if "packed" in data else b""
    # Without "<", nothing in the data can end its script element or open a comment in it.
    embedded = msgspec.json.encode(data).decode().replace("<", "\\u003c")
    if (megabytes := (len(embedded) + len(bulk)) // 10**6) > MOST_MEGABYTES:
        raise DSGError(f"A page holds at most {MOST_MEGABYTES} MB, and this one needs {megabytes}. Use fewer rows.")
    packed = base64.b64encode(gzip.compress(bulk, 6, mtime=0)).decode() if bulk else ""
    values |= {"script": Markup(script), "digest": digest, "data": Markup(embedded), "packed": packed}
    html = render(template, version=__version__, **values)
    with atomic_text(path) as file:
        file.write(html)
