"""Language models' descriptions of Wikidata items, with the spans that crowd workers marked (Kasner and Dušek 2024)."""

import json
from pathlib import Path

from benchmarks.corpora import find
from dsg.data import Example, Triple, read_examples

_MODELS = "gpt-3.5", "llama2", "mistral", "zephyr"
_INCORRECT, _NOT_CHECKABLE = 0, 1


def marked_texts(data: Path) -> list[Example]:
    """Each model's text for every second test item, from the Quintd repository or from records with `marked`."""
    if (path := find(data, "spans/quintd", "spans/quintd-wikidata.jsonl")).is_file():
        return read_examples(path)
    marks = _marks(find(data, "spans/quintd/data/quintd-1/annotations/human"))
    files = [find(data, f"spans/quintd/data/quintd-1/outputs/test/wikidata/default/{model}.json") for model in _MODELS]
    items = zip(*(json.loads(file.read_bytes())["generated"] for file in files), strict=True)
    return [
        Example(f"{item}-{model}", _triples(answer["in"]), (answer["out"],), extra={"marked": marks[item, model]})
        for item, answers in list(enumerate(items))[::2]
        for model, answer in zip(_MODELS, answers, strict=True)
    ]


def _marks(folder: Path) -> dict[tuple[int, str], list[list[int]]]:
    """Where several workers saw a text, the first file counts."""
    marks: dict[tuple[int, str], list[list[int]]] = {}
    for path in sorted(folder.glob("*.jsonl")):
        for record in map(json.loads, path.read_bytes().splitlines()):
            if (record["dataset"], record["split"]) == ("wikidata", "test"):
                errors = [mark for mark in record["annotations"] if mark["type"] in (_INCORRECT, _NOT_CHECKABLE)]
                spans = [[mark["start"], mark["start"] + len(mark["text"])] for mark in errors]
                marks.setdefault((record["table_idx"], record["model"]), spans)
    return marks


def _triples(prompt: str) -> tuple[Triple, ...]:
    """The prompt's code block holds the item's name, a rule, and lines of `- relation: value`."""
    head, _, *facts = prompt.split("```")[1].strip().splitlines()
    return tuple(Triple(head, *fact.removeprefix("- ").split(": ", 1)) for fact in facts)
