"""WeatherGov's forecasts as examples, with and without records that their texts do not use."""

import ast
import random
from collections.abc import Sequence
from pathlib import Path

from corpora import unpacked

from dsg.data import Example, Triple

Record = dict[str, str]

# Hours that no real record has, which is all that gives a distractor away.
_OTHER_HOURS = "0-2", "1-3", "2-4", "3-5"


def weathergov(data: Path, distractors: int = 0) -> tuple[list[Example], list[Example]]:
    """The 3,528 forecasts of `test`, to train on, and the 1,000 of `valid`. Each gets so many records of others."""
    with unpacked(data, "numeric/weathergov", "numeric/weathergov.tar.xz") as folder:
        lines = {
            name: list(map(ast.literal_eval, (folder / name).read_text(encoding="utf-8").splitlines()))
            for name in ("test.src", "test.tgt", "valid.src", "valid.tgt")
        }
    train, test = (_examples(lines[f"{name}.src"], lines[f"{name}.tgt"], distractors) for name in ("test", "valid"))
    return train, test


def _examples(sources: Sequence[str], texts: Sequence[str], distractors: int) -> list[Example]:
    chance, forecasts, examples = random.Random(0), list(map(_records, sources)), []
    pool = [record for records in forecasts for record in records]
    for number, (records, text) in enumerate(zip(forecasts, texts, strict=True), 1):
        triples = [Triple("", "label", records[0]["label"])]
        for record in chance.sample(pool, distractors):
            records.insert(chance.randint(0, len(records)), record | {"time": chance.choice(_OTHER_HOURS)})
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
