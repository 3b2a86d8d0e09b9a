"""Ordinary calls of the public functions. Each gives what its plain form gives, or raises `DSGError`."""

import argparse
import copy
import json
import pickle
from importlib import import_module
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import torch

import dsg
from dsg import Columns, DSGError, Example, Triple
from dsg.analysis.report import write_audit_page, write_report
from dsg.cli import COMMANDS
from dsg.metrics import compare, latex_table, markdown_table

MODEL = Path(__file__).parent / "fixtures/v1/model"
TRIPLES = [("Orra Hall", "country", "Wales"), ("Orra Hall", "architect", "Ana Rey")]
ROWS = [
    {"triples": TRIPLES, "text": "Orra Hall is a hall in Wales by Ana Rey."},
    {"triples": [("Dusk", "author", "Bo Li")], "text": "Dusk is by Bo Li and was printed in Peru."},
]
TEXTS = ["Orra Hall is in Wales.", "Dusk is by Bo Li."]
TABLE = [{"sku": "k1", "title": "Orra Hall", "country": "Wales", "architect": "Ana Rey", "blurb": TEXTS[0]}]
ROLES = {"text_column": "blurb", "subject_column": "title", "id_column": "sku"}
NAMES = globals() | {"pickled": lambda value: pickle.loads(pickle.dumps(value)), "deepcopy": copy.deepcopy}
NAMES |= {"json": json, "np": np, "pd": pd, "torch": torch, "Columns": Columns, "Example": Example, "Triple": Triple}
NAMES |= {each.__name__: each for each in (compare, latex_table, markdown_table, write_audit_page, write_report)}

# A plain call, then the calls that must give the same.
SAME = """
model.generate([{"triples": TRIPLES}])[0]
    model.describe(TRIPLES)
    model.describe(triples=tuple(map(list, TRIPLES)))
    model.describe(iter(TRIPLES))
    model.describe([Triple(*triple) for triple in TRIPLES])
    model.describe(np.array(TRIPLES))
    model.describe(pd.Series(TRIPLES))
    model.describe([dict(zip(["subject", "predicate", "object"], triple)) for triple in TRIPLES])
    model.describe([dict(zip(["Tail", "Relation", "Head"], triple[::-1])) for triple in TRIPLES])
    model.describe(pd.DataFrame(TRIPLES, columns=["head", "relation", "tail"]))
    model.describe([" | ".join(triple) for triple in TRIPLES])
    model.describe("\\n".join(map("|".join, TRIPLES)))
    model.describe(json.dumps(TRIPLES))
    model.describe(ROWS[0])
    model.describe(ROWS[:1])
    model.describe(dsg.read_examples(ROWS)[0])
    model.describe(TABLE[0], **ROLES)
    model.describe(pd.DataFrame(TABLE), **ROLES)
    model.describe(pd.DataFrame(TABLE).iloc[0], **ROLES)
    model.describe(next(pd.DataFrame(TABLE).itertuples(index=False)), **ROLES)
    model.describe("table.csv", Columns(text="blurb", subject="title", id="sku"))
    model.describe(Path("table.csv"), columns=["country", "architect"], subject_column="title")
    model.generate(TABLE, Columns(subject="title", facts=["country", "architect"]))[0]
    model.generate(TABLE, columns={"subject": "title", "text": "blurb", "ignore": "sku"})[0]
    model.generate(dsg.read_examples(ROWS)[0])[0]
    next(model.stream(TABLE, **ROLES)).text
model.describe(TRIPLES[:1])
    model.describe(TRIPLES[0])
    model.describe(Triple(*TRIPLES[0]))
    model.describe(set(TRIPLES[:1]))
    model.describe("Orra Hall | country | Wales")
    model.describe({"head": "Orra Hall", "relation": "country", "tail": "Wales"})
    model.describe(TABLE, Columns(subject="title", facts="country"))
model.describe([("Dusk", "year", "1999")])
    model.describe([("Dusk", "year", np.int64(1999))])
""
    model.describe([])
model.generate(ROWS, beam=2)
    model.generate(ROWS, beam=np.int64(2), lenpen=None, batch_size=np.int32(1))
    model.generate(ROWS, beam=2.0, batch_size=None)
    model.generate(ROWS, beam="2")
    model.generate(ROWS, beam=torch.tensor(2), articles=np.bool_(model.search_settings.articles))
    model.generate(tuple(ROWS), beam=2)
    model.generate(iter(ROWS), beam=2)
    model.generate(pd.DataFrame(ROWS), beam=2)
    model.generate(pd.Series(ROWS), beam=2)
    model.generate(Path("rows.jsonl"), beam=2)
    [output.text for output in model.stream(ROWS, beam=2)]
    [output.text for output in model.stream("rows.jsonl", np.int64(1), beam=2)]
    [output.text for output in model.stream(data=pd.DataFrame(ROWS), beam=2)]
    pickled(model).generate(ROWS, beam=2)
    deepcopy(model).generate(ROWS, beam=2)
    dsg.load(MODEL, torch.device("cpu")).generate(ROWS, beam=2)
    dsg.load(str(MODEL), device=None, int8=0).generate(ROWS, beam=2)
    dsg.generate(model, iter(ROWS), Path("o.txt"), beam=np.int8(2)) and dsg.data.read_outputs("o.txt")
    dsg.generate(MODEL, ROWS, "o.csv", beam=2, device="cpu", threads=np.int64(1)) and dsg.data.read_outputs("o.csv")
dsg.load(MODEL, int8=True).describe(TRIPLES)
    pickled(dsg.load(MODEL, int8=True)).describe(TRIPLES)
model.explain(dsg.read_examples(ROWS)[0], TEXTS[0])
    model.explain(TRIPLES, TEXTS[0])
    model.explain(ROWS[0], np.str_(TEXTS[0]))
    model.explain("table.csv", text=TEXTS[0], **ROLES)
records(dsg.audit(ROWS))
    records(dsg.audit(data=iter(ROWS), strict=None))
    records(dsg.audit(data=pd.DataFrame(ROWS), learn=np.True_))
    records(dsg.audit(Path("rows.jsonl"), columns=None))
    records(pickled(dsg.audit(ROWS)))
    records(deepcopy(dsg.audit(ROWS)))
    records(dsg.audit(ROWS)[:2])
    records([dsg.audit(ROWS)[np.int64(0)], dsg.audit(ROWS)[-1]])
records(dsg.audit(ROWS, TEXTS))
    records(dsg.audit(ROWS, tuple(TEXTS)))
    records(dsg.audit(ROWS, iter(TEXTS)))
    records(dsg.audit(ROWS, np.array(TEXTS)))
    records(dsg.audit(ROWS, pd.Series(TEXTS)))
    records(dsg.audit(ROWS, Path("texts.txt")))
records(dsg.audit(TABLE, columns=Columns(text="blurb", subject="title", id="sku")))
    records(dsg.audit("table.csv", **ROLES, encoding="utf-8"))
    records(pickled(dsg.audit("table.csv", **ROLES)))
    records(deepcopy(dsg.audit(TABLE, **ROLES)))
True
    dsg.audit(ROWS[:1]).passed
    not dsg.audit(ROWS).passed
    dsg.audit(ROWS, fail_above=np.float32(0.9)).passed
    not dsg.audit(ROWS, fail_above=0).passed
    "Peru" in dsg.audit(ROWS, fail_above="5%", per_row=True).failure
    len(dsg.audit(ROWS).rows_above(np.float64(0.2))) == 1
    dsg.audit(ROWS).write_filtered(Path("kept.jsonl"), max_unsupported=1, min_coverage=None) == 1
    dsg.audit(ROWS, TEXTS).write_filtered(Path("kept.jsonl"), min_coverage=None) == 2
    dsg.audit(ROWS, output="a.csv", html=Path("a.html"), summary="a.json") and len(list(Path().glob("a.*"))) == 3
    "BLEU" in markdown_table(compare({"a": TEXTS}, ROWS, metrics="bleu"))
    "tabular" in latex_table(pickled(compare({"a": TEXTS}, ROWS, resamples=5)))
    dsg.evaluate(TEXTS, ROWS, metrics="bleu", output="s.json", json=True) and "bleu" in json.loads(read("s.json"))
    write_report(output="r", data=ROWS, systems={"a": TEXTS}, model=MODEL, heat_maps=1) and "(separ" in read("r")
    write_report("r.html", pd.DataFrame(ROWS), {"a": TEXTS}, train=pd.DataFrame(ROWS), metrics="bleu") is not None
dsg.evaluate(TEXTS, ROWS, metrics=["bleu", "ter"], resamples=9).to_dict()
    dsg.evaluate(TEXTS, ROWS, metrics="bleu,ter", resamples=np.int64(9), seed=np.uint8(0)).to_dict()
    dsg.evaluate(iter(TEXTS), iter(ROWS), metrics={"ter", "BLEU"}, resamples=9.0, protocol=None).to_dict()
    dsg.evaluate(pd.Series(TEXTS), pd.DataFrame(ROWS), metrics=iter(["bleu", "ter"]), resamples=9).to_dict()
    dsg.evaluate(np.array(TEXTS), ROWS, metrics=np.array(["bleu", "ter"]), resamples=9, rows=[1, 2]).to_dict()
    dsg.evaluate(Path("texts.txt"), "rows.jsonl", metrics=("bleu", "ter"), resamples=9, rows=np.arange(1, 3)).to_dict()
dsg.evaluate(TEXTS, ROWS, resamples=9, parent_lambda=None).per_example("parent")
    dsg.evaluate(TEXTS, ROWS, resamples=9, parent_lambda="heuristic").per_example("parent")
    pickled(dsg.evaluate(TEXTS, ROWS, resamples=9, parent_lambda=None)).per_example("parent")
    deepcopy(dsg.evaluate(TEXTS, ROWS, resamples=9, parent_lambda=None)).per_example("parent")
compare({"a": TEXTS, "b": TEXTS[::-1]}, ROWS, metrics=["bleu"], resamples=9).to_dict()
    compare(pd.DataFrame({"a": TEXTS, "b": TEXTS[::-1]}), ROWS, metrics="bleu", resamples=9).to_dict()
    compare(zip("ab", [TEXTS, TEXTS[::-1]]), ROWS, metrics="bleu", resamples=9).to_dict()
"""

# A call, and what its message says.
REFUSED = """
dsg.load(None) -> `path` cannot be None
dsg.load(3) -> a path
dsg.load() -> missing a required argument
dsg.load("nowhere") -> not a model folder
dsg.load(MODEL, device=1.5) -> `device` cannot be 1.5
dsg.load(MODEL, device=torch.device("meta")) -> --device cannot be
dsg.load(MODEL, device=99) -> cuda:99
dsg.load(MODEL, int8="maybe") -> True or False
dsg.load(MODEL, devise="cpu") -> Did you mean 'device'
model.describe(None) -> `triples` cannot be None
model.describe(7) -> `triples` cannot be 7
model.describe([("a", "b")]) -> not a triple
model.describe(["Orra Hall is in Wales"]) -> not a triple
model.describe("a | b") -> not a triple
model.describe(ROWS) -> several rows
model.generate(None) -> `data` cannot be None
model.generate(TRIPLES) -> not an object
model.generate(ROWS, beam="wide") -> --beam cannot be 'wide'
model.generate(ROWS, beam=2.5) -> a whole number
model.generate(ROWS, beam=[2]) -> a whole number
model.generate(ROWS, beam=10**6) -> from 1 to 100
model.generate(ROWS, min_length=10**9) -> at most 4096
model.generate(ROWS, lenpen=1000) -> from 0 to 50
model.generate(ROWS, coverage=np.inf) -> finite
model.generate(ROWS, coverage=np.nan) -> --coverage cannot be nan
model.generate(ROWS, batch_size="all") -> `batch_size` cannot be
model.generate(ROWS, beams=2) -> Did you mean 'beam'
model.generate(ROWS, columns=3) -> `columns` cannot be 3
model.generate(ROWS, columns={"txt": "a"}) -> no column role 'txt'
model.generate(TABLE, columns=Columns(text=3)) -> `text` cannot be 3
model.stream(ROWS, beam=0) -> --beam cannot be 0
model.stream(ROWS, batch_size=0) -> at least 1
model.explain(TRIPLES, None) -> `text` cannot be None
model.explain(TRIPLES, TEXTS) -> a string
model.explain(TRIPLES) -> missing a required argument: 'text'
dsg.generate(None, ROWS, "o.txt") -> a `Model` or
dsg.generate(model, ROWS, 3) -> `output` cannot be 3
dsg.generate(model, ROWS, "o.txt", fallback=True) -> `fallback` cannot be True
dsg.generate(model, ROWS, "o.txt", int8=True) -> dsg.load
dsg.generate(model, ROWS, "o.txt", threads=0) -> --threads cannot be 0
dsg.audit(None) -> `data` cannot be None
dsg.audit(ROWS, data=ROWS) -> multiple values
dsg.audit(source=ROWS) -> no setting 'source'
dsg.audit(ROWS, 3) -> `outputs` cannot be 3
dsg.audit(ROWS, {"1": TEXTS[0], "2": TEXTS[1]}) -> `outputs` cannot be
dsg.audit(ROWS, TEXTS, True) -> too many positional
dsg.audit(ROWS, support="lexical") -> a `Support`
dsg.audit(ROWS, fail_above=5) -> 5 is not a share
dsg.audit(ROWS, fail_above="some") -> 'some' is not a share
dsg.audit(ROWS, per_row=True) -> needs --fail-above
dsg.audit(ROWS, html=True) -> `html` cannot be True
dsg.audit("rows.jsonl", output="rows.jsonl") -> also an input
dsg.audit(ROWS, stric=True) -> Did you mean 'strict'
dsg.audit(ROWS).rows_above(None) -> `share` cannot be None
dsg.audit(ROWS).write(None) -> `path` cannot be None
dsg.audit(ROWS).write_weights(3) -> `path` cannot be 3
write_audit_page("a.html", ROWS) -> `Audit`
dsg.evaluate(None, ROWS) -> `outputs` cannot be None
dsg.evaluate([1, 2], ROWS) -> not a string
dsg.evaluate(TEXTS, ROWS, protocol=["e2e"]) -> `protocol` cannot be
dsg.evaluate(TEXTS, ROWS, metrics="blue") -> no metric 'blue'
dsg.evaluate(TEXTS, ROWS, metrics=[1]) -> `metrics` cannot be
dsg.evaluate(TEXTS, ROWS, metrics=[]) -> no metric
dsg.evaluate(TEXTS, ROWS, rows=2) -> `rows` cannot be 2
dsg.evaluate(TEXTS, ROWS, rows=(1, 2, 3)) -> `rows` cannot be
dsg.evaluate(TEXTS, ROWS, seed=0.5) -> a whole number
dsg.evaluate(TEXTS, ROWS, parent_lambda="half") -> a number
dsg.evaluate(TEXTS, ROWS, tokenizer=str.split) -> `tokenizer` cannot be
dsg.evaluate(TEXTS, ROWS, metric="bleu") -> Did you mean 'metrics'
dsg.evaluate(TEXTS, ROWS, latex=True, json=True) -> Choose one
dsg.evaluate(TEXTS, ROWS, metrics="bleu").per_example("ter") -> no score 'ter'
compare(TEXTS, ROWS) -> a name with its outputs
compare([TEXTS * 2], ROWS) -> a name with its outputs
compare({"a": None}, ROWS) -> a name with its outputs
markdown_table(dsg.evaluate(TEXTS, ROWS, metrics="bleu")) -> a `Comparison`
latex_table(None) -> a `Comparison`
write_report(None, ROWS, {"a": TEXTS}) -> `output` cannot be None
write_report("r.html", ROWS, {"a": TEXTS}, model=3) -> `model` cannot be 3
write_report("r.html", ROWS, {"a": TEXTS}, rating_size="few") -> a whole number
dsg.train(None, "m") -> `data` cannot be None
dsg.train(ROWS, None) -> `output` cannot be None
dsg.train(ROWS, "m", updates=1.5) -> a whole number
dsg.train(ROWS, "m", minutes="soon") -> a number
dsg.train(ROWS, "m", preset=["dsg"]) -> `preset` cannot be
dsg.train(ROWS, "m", views=[4, 3, 1]) -> --views cannot be
dsg.train(ROWS, "m", copy="never") -> --copy cannot be
dsg.train(ROWS, "m", valid=0.1) -> `valid` cannot be 0.1
dsg.prepare(ROWS, "p", vocabulary_size="big") -> --vocabulary-size cannot be
dsg.prepare(ROWS, "p", beam=2) -> no setting 'beam'
dsg.export(None, "m") -> `checkpoint` cannot be None
dsg.export("nothing.pt", "m") -> no file nothing.pt
"""


def pairs_of_calls():
    plain = ""
    for line in SAME.strip().splitlines():
        if line.startswith(" "):
            yield pytest.param(plain, line.strip(), id=line.strip())
        else:
            plain = line


@pytest.fixture(scope="module")
def call(tmp_path_factory):
    folder, model = tmp_path_factory.mktemp("api"), dsg.load(MODEL)
    dsg.data.convert(ROWS, folder / "rows.jsonl")
    pd.DataFrame(TABLE).to_csv(folder / "table.csv", index=False)
    (folder / "texts.txt").write_text("\n".join(TEXTS))
    names = NAMES | {"model": model, "read": lambda name: Path(name).read_text()}
    names["records"] = lambda pairs: [pair.to_record() for pair in pairs]
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(folder)
        yield lambda code: eval(code, names)


@pytest.mark.parametrize(("plain", "other"), list(pairs_of_calls()))
def test_a_call_gives_what_its_plain_form_gives(call, plain, other):
    assert call(other) == call(plain)


@pytest.mark.parametrize("line", REFUSED.strip().splitlines())
def test_a_wrong_call_is_refused_with_its_cause(call, line):
    code, message = line.split(" -> ")
    with pytest.raises(DSGError) as raised:
        call(code)
    assert message in str(raised.value)


def test_a_model_reads_a_row_by_the_columns_that_it_was_trained_on():
    model = dsg.load(MODEL)
    object.__setattr__(model.assets, "columns", Columns("blurb", "title", "sku", ("country", "architect")))
    row = TABLE[0] | {"stock": 3}
    assert list(next(model.stream([row])).example.triples) == TRIPLES
    assert model.describe(row) == model.describe(TRIPLES)
    assert model.explain(row, TEXTS[0]) == model.explain(TRIPLES, TEXTS[0])


FUNCTIONS = {
    "audit": "dsg.audit",
    "train": "dsg.train",
    "generate": "dsg.generate",
    "evaluate": "dsg.evaluate",
    "report": "write_report",
    "prepare": "dsg.prepare",
    "export": "dsg.export",
    "learn": "dsg.learn",
}
# `dsg.serve` needs no argument, so it would start. tests/serving has its flags.
WITHOUT_A_FUNCTION = {"serve", "user-dir", "demo", "doctor", "convert", "download"}


@pytest.mark.parametrize("command", sorted(COMMANDS.keys() - WITHOUT_A_FUNCTION))
def test_every_flag_is_a_keyword(call, command):
    parser = argparse.ArgumentParser(add_help=False)
    import_module(f"dsg.cli.{command}").configure(parser)
    flags = [action for action in parser._actions if action.option_strings and action.dest != "data"]
    for action in flags:
        assert action.option_strings[-1].replace("-", "_") in (f"__{action.dest}", f"__no_{action.dest}")
    keywords = dict.fromkeys(action.dest for action in flags)
    # Keywords are checked first, so only a function that knows them all gets as far as missing its data.
    with pytest.raises(DSGError, match="missing a required argument"):
        call(FUNCTIONS[command])(**keywords)
    with pytest.raises(DSGError, match="no setting 'other'"):
        call(FUNCTIONS[command])(**keywords, other=None)
