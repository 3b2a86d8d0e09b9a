"""Reads the aligned records, whose format README.md describes."""

import json
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from dsg.auditing.facts import facts_of
from dsg.data import read_examples
from dsg.learning.aligned import Aligned, Link
from dsg.text.words import spaced

HERE = Path(__file__).parent
WRONG, UNSURE, PARTIAL = "!", "?", "-"
_LINK = re.compile(r"\[([^\[\]]+)\]\(@([^@]+)@\)")


def records_in(paths: Iterable[Path]) -> Iterator[dict[str, Any]]:
    for path in sorted(paths):
        yield from map(json.loads, path.read_text(encoding="utf-8").splitlines())


def without_links(marked: str) -> tuple[str, list[tuple[int, int, list[str]]]]:
    """The plain text, and the start, end and paths of each link."""
    text, links, at = "", [], 0
    for link in _LINK.finditer(marked):
        text += marked[at : link.start()]
        links.append((len(text), len(text) + len(link[1]), link[2].split("+")))
        text, at = text + link[1], link.end()
    return text + marked[at:], links


def aligned(record: dict[str, Any]) -> Aligned:
    """A record as the audit would read it. A link to the name of its subject has no fact."""
    text, links = without_links(record["text"])
    [example] = read_examples([{key: record[key] for key in ("data", "triples") if key in record} | {"text": text}])
    facts, places = facts_of(example), defaultdict(list)
    for at, fact in enumerate(facts):
        steps = fact.path.steps if fact.path is not None else (fact.triple,)
        places[".".join(map(str, steps))].append(at)
        if steps and isinstance(steps[-1], int) and fact.path is not None:  # A list of plain values has one path.
            places[".".join(map(str, steps[:-1]))].append(at)
    for key in record.get("data", ()):  # A subject that was only guessed is a fact too, the last.
        if facts and facts[-1].path is None and facts[-1].field == " ".join(spaced(key).lower().split()):
            places[key].append(len(facts) - 1)
    marks = {mark: [(start, end) for start, end, paths in links if mark in paths] for mark in (WRONG, UNSURE)}
    linked = [
        Link(start, end, tuple(dict.fromkeys(at for path in paths for at in places.get(path.strip(), ()))))
        for start, end, paths in links
        if WRONG not in paths and UNSURE not in paths
    ]
    faults = [(right, wrong) for right, wrong in record["faults"]]
    return Aligned(facts, text, linked, marks[WRONG], marks[UNSURE], faults)
