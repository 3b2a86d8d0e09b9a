import json

import dsg
from dsg.cli import main

SMALL = {"width": 32, "feed_forward": 32, "encoder_layers": 1, "decoder_layers": 1, "vocabulary_size": 400}


def test_every_command_takes_nested_records(toy, tmp_path):
    records = [
        {
            "data": {
                "name": example.triples[0].head,
                "details": [{"name": relation, "value": tail} for _, relation, tail in example.triples],
                "visits": [{"count": 1, "code": "x1"}, {"count": 2, "code": None}],
            },
            "text": example.texts[0],
        }
        for example in toy[:60]
    ]
    data, texts, page = (tmp_path / name for name in ("data.jsonl", "texts.jsonl", "page.html"))
    data.write_text("\n".join(map(json.dumps, records)))
    options = {"preset": "s2st", "updates": 2, "threads": 1, "trim": 0.5, "shuffle_triples": 0.5, "max_length": 8}
    model = dsg.train(data, tmp_path / "model", ignore_columns="*.code", **options, **SMALL)

    (output,) = model.stream(records[:1])
    assert output.example.triples[: len(toy[0].triples)] == toy[0].triples
    assert output.example.paths[-4:] == ("visits[0]", "visits[0].count", "visits[1]", "visits[1].count")
    assert model.describe(records[0]) == output.text
    for command in (
        ["generate", tmp_path / "model", data, "-o", texts],
        ["evaluate", texts, "--data", data],
        ["audit", data, "-o", tmp_path / "audit.xlsx"],
        ["report", data, f"mine={texts}", "--model", tmp_path / "model", "-o", page],
    ):
        assert not main(list(map(str, command)))
    assert len(texts.read_text().splitlines()) == len(records) and page.exists()
