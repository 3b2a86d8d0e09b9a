"""The files that timing.commands gives to the commands."""

from functools import cache
from pathlib import Path

from benchmarks.corpora import webnlg
from benchmarks.timing import readers
from dsg.data import Example, write_records
from dsg.data.example import pairs


def make(data: Path, path: Path, count: int) -> None:
    """By the suffix: pairs from all over WebNLG, their neighbours' texts as outputs, or a table of products."""
    if path.suffix not in (".jsonl", ".txt"):
        readers.make(path, count)
        return
    every = _pairs(data)
    places = range(0, len(every) - 1, max(1, (len(every) - 1) // count))[:count]
    if path.suffix == ".jsonl":
        write_records([every[at] for at in places], path)
    else:
        path.write_text("".join(" ".join(every[at + 1].texts[0].split()) + "\n" for at in places), encoding="utf-8")


@cache
def _pairs(data: Path) -> list[Example]:
    return pairs(webnlg(data)["train"])
