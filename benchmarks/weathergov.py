"""WeatherGov's forecasts as examples."""

import ast
from collections.abc import Sequence
from pathlib import Path

from corpora import unpacked

from dsg.data import Example, Triple

Record = dict[str, str]


def weathergov(data: Path) -> tuple[list[Example], list[Example]]:
    """The 3,528 forecasts of `test`, to train on, and the 1,000 of `valid`."""
    with unpacked(data, "numeric/weathergov", "numeric/weathergov.tar.xz") as folder:
        lines = {
            name: list(map(ast.literal_eval, (folder / name).read_text(encoding="utf-8").splitlines()))
            for name in ("test.src", "test.tgt", "valid.src", "valid.tgt")
        }
    train, test = (_examples(lines[f"{name}.src"], lines[f"{name}.tgt"]) for name in ("test", "valid"))
    return train, test


def _examples(sources: Sequence[str], texts: Sequence[str]) -> list[Example]:
    examples = []
    for number, (records, text) in enumerate(zip(map(_records, sources), texts, strict=True), 1):
        triples = [Triple("", "label", records[0]["label"])]
        for record in records:
            fields = [field for field in record if field not in ("type", "date", "label", "time")]
            triples += [Triple(record["time"], f"{record['type']} {field}", record[field]) for field in fields]
        examples.append(Example(str(number), tuple(triples), (text,)))
    return examples


def _records(source: str) -> list[Record]:
    records: list[Record] = []
    for cell in source.replace("[X_SEP]", "[SEP]").split("[SEP]"):
        field, _, value = map(str.strip, cell.partition("|"))
        if field == "type":
            records.append({})
        records[-1][field] = value
    return records
