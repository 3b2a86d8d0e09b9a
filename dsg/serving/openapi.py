"""The OpenAPI 3.1 description of the server. The tests hold real replies against it."""

from typing import Any

from dsg import __version__
from dsg.auditing.finding import KINDS
from dsg.auditing.pair import VERDICTS
from dsg.serving.page import SAMPLE, SAMPLE_TEXT

Json = dict[str, Any]


def _of(kind: str | list[str], description: str, **more: Any) -> Json:
    return {"type": kind, "description": description, **more}


def _object(always: Json, **sometimes: Json) -> Json:
    return {"type": "object", "required": list(always), "properties": always | sometimes}


def _named(name: str) -> Json:
    return {"$ref": f"#/components/schemas/{name}"}


def _content(name: str, **more: Any) -> Json:
    return {"content": {"application/json": {"schema": _named(name), **more}}}


def _integers(count: int) -> Json:
    return {"type": "array", "items": {"type": "integer"}, "minItems": count, "maxItems": count}


_JUDGED = {
    "id": _of("string", "The record's own id, or else 1."),
    "text": _of("string", "Offsets count its Unicode code points, and a span is [start, end)."),
    "verdict": _of("string", "fail for an error; review for a doubt, repeat or omission.", enum=list(VERDICTS)),
    "feedback": _of("string", "What makes the verdict fail, in plain sentences. Otherwise empty."),
    "findings": _of("array", "The words that are held against the text.", items=_named("Finding")),
    "unsupported": _of("array", "The spans that are likelier wrong than right.", items=_integers(2)),
    "unsupported_share": _of("number", "Their share of the words."),
    "omitted": _of("array", "The indexes of the triples that are left out.", items={"type": "integer"}),
    "coverage": _of("number", "The share of the triples that is stated."),
    "repeated": _of("array", "The spans that say something again.", items=_integers(2)),
}
_CORRECTED = _of("string", "The text with its wrong values replaced, where the right ones are certain.")
_SCHEMAS = {
    "Record": _of(
        "object",
        "One line of a JSON-lines file: a flat row, an object with `triples`, or one with nested `data`.",
        properties={"text": _of(["string", "null"], "The text to check. /generate ignores it.")},
        additionalProperties=True,
    ),
    "Finding": _object(
        {
            "start": _of("integer", "The offset of its first character."),
            "end": _of("integer", "The offset after its last."),
            "text": _of("string", "Its words."),
            "kind": _of("string", "What is wrong.", enum=list(KINDS)),
            "severity": _of("string", "Only an error makes the text fail.", enum=["error", "doubt"]),
            "triple": _of(["integer", "null"], "The index of the triple that it contradicts."),
        },
        path=_of(["string", "null"], "For nested data, the field at fault."),
        reason=_of("string", "What the data says, where no one triple shows it."),
    ),
    "Audit": _object(
        _JUDGED
        | {
            "backing": _of("array", "[start, end, triple]: which triple backs which words.", items=_integers(3)),
            "words": _of("integer", "The text's length."),
        },
        corrected=_CORRECTED,
        others=_of("array", "The audits of the record's further `texts`.", items=_named("Audit")),
    ),
    "Written": _object(
        _JUDGED,
        corrected=_CORRECTED,
        cut=_of("boolean", "The text stops at the length limit."),
        fallback=_of("boolean", "The realiser's text has replaced the model's."),
    ),
    "Health": _object(
        {
            "status": _of("string", "The models are loaded.", enum=["ok"]),
            "version": _of("string", "DSG's version."),
            "judged_by": _of("string", "What gives the verdicts."),
            "requests": _of("integer", "How many are running or waiting."),
        }
    ),
    "Error": _object({"error": _of("string", "What is wrong, and its remedy.")}),
}
_REFUSALS = {
    "400": "The body is not one JSON object in UTF-8.",
    "403": "A browser sent it from a page of another site.",
    "413": "The body is longer than --max-bytes.",
    "422": "The command would refuse this record too.",
    "502": "The language model's own server cannot be used.",
    "503": "The queue is full. Retry-After says when to try again.",
}


def _post(name: str, summary: str, example: Json, reply: str) -> Json:
    responses = {"200": {"description": "Done, whatever the verdict.", **_content(reply)}}
    responses |= {status: {"description": meaning, **_content("Error")} for status, meaning in _REFUSALS.items()}
    body = {"required": True, **_content("Record", example=example)}
    return {"post": {"operationId": name, "summary": summary, "requestBody": body, "responses": responses}}


_HEALTH = {"200": {"description": "It is up. This never waits in a queue.", **_content("Health")}}
DESCRIPTION = {
    "openapi": "3.1.0",
    "info": {"title": "DSG", "version": __version__, "summary": "Check a text against its record, or write one."},
    "paths": {
        "/check": _post("check", "Audit a record's text, as dsg audit does.", SAMPLE | {"text": SAMPLE_TEXT}, "Audit"),
        "/generate": _post("generate", "Write a record's text, as dsg generate does.", SAMPLE, "Written"),
        "/health": {"get": {"operationId": "health", "summary": "See that the server is up.", "responses": _HEALTH}},
    },
    "components": {"schemas": _SCHEMAS},
}
