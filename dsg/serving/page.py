"""The page for trying a record and a text. It is a plain form, with no script."""

import json
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined
from starlette.responses import HTMLResponse

from dsg.auditing.marks import highlight
from dsg.serving.reading import record_in
from dsg.serving.service import Service

SAMPLE = {"name": "Orra Kettle", "colour": "red", "price": "$49"}
SAMPLE_TEXT = "The red Orra Kettle costs $59 and was made in Sweden."

_TEMPLATES = Environment(loader=PackageLoader(__package__), autoescape=True, undefined=StrictUndefined)
_POLICY = "default-src 'none'; style-src 'unsafe-inline'; img-src data:; form-action 'self'; frame-ancestors 'none'"


def tried(service: Service, record: str, text: str, writes: bool) -> dict[str, Any]:
    """What the page shows once it has checked `text`, or written one."""
    given = record_in(record, "the record")
    written = service.generate(given) if writes else None
    pair = service.check({**given, service.text_key: written["text"] if written else text})
    reply = written or pair.to_record()
    shown = {"marked": highlight(pair.example, pair), "doubts": [f for f in pair.findings if f not in pair.errors]}
    return shown | {"text": pair.text, "pair": pair, "reply": reply, "json": json.dumps(reply, ensure_ascii=False)}


def page(service: Service, status: int = 200, **shown: Any) -> HTMLResponse:
    first = {"record": json.dumps(SAMPLE, indent=2), "text": SAMPLE_TEXT, "reply": None, "error": None}
    html = _TEMPLATES.get_template("page.html").render(first | shown, judged_by=service.judged_by)
    return HTMLResponse(html, status, {"Content-Security-Policy": _POLICY})
