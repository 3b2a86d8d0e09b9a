"""The parts of the report that need no browser."""

import csv
import json
import re
from dataclasses import replace
from itertools import combinations
from pathlib import Path
from types import SimpleNamespace

import pytest
import scipy.stats
from hypothesis import given
from hypothesis import strategies as st

from dsg.analysis.report import page, write_report
from dsg.analysis.report.heatmaps import heat_maps
from dsg.analysis.report.lead import lead
from dsg.analysis.report.origins import trace_phrases
from dsg.analysis.report.plot import Axis, Plot
from dsg.analysis.report.ratings import Rating
from dsg.analysis.report.terms import KINDS
from dsg.auditing import finding
from dsg.auditing.concluding import audit_pair
from dsg.auditing.finding import Finding
from dsg.auditing.marks import parts
from dsg.auditing.reasons import REASONS
from dsg.cli import main
from dsg.data import Example, Triple, write_records
from dsg.errors import DSGError
from dsg.generating.model_folder import save
from dsg.metrics import compare, evaluate

TOWNS = [Example(str(n), (Triple(f"Town {n}", "country", "Norway"),), (f"Town {n} is in Norway.",)) for n in range(30)]
SYSTEMS = {
    "steady": [example.texts[0] for example in TOWNS],
    "shaky": [f"=Town {n} is in Peru." if n % 3 else example.texts[0] for n, example in enumerate(TOWNS)],
}


@st.composite
def audits(draw):
    text = draw(st.text("ab 🗿", max_size=20))
    cuts = st.lists(st.integers(0, len(text)), unique=True).map(sorted)
    unsupported, repeated, backed = ([*zip(cut[::2], cut[1::2], strict=False)] for cut in map(draw, [cuts] * 3))
    backing = [(*span, draw(st.integers(0, 2))) for span in backed]
    spans = st.tuples(*[st.integers(0, len(text))] * 2).map(sorted)
    kinds = st.sampled_from(["date", "phrase"])
    findings = draw(st.lists(st.builds(lambda span, kind: Finding(*span, kind), spans, kinds), max_size=4))
    return SimpleNamespace(text=text, unsupported=unsupported, repeated=repeated, backing=backing, findings=findings)


@given(audits())
def test_parts_give_back_the_text_and_its_marks(audit):
    pieces = parts(audit)
    assert "".join(part.text for part in pieces) == audit.text
    for place, part in enumerate(piece for piece in pieces for _ in piece.text):
        if audit.text[place] != " ":
            assert part.invented == any(start <= place < end for start, end in audit.unsupported)
            assert part.repeated == any(start <= place < end for start, end in audit.repeated)
            backing = tuple(triple for start, end, triple in audit.backing if start <= place < end)
            assert part.triples == (() if part.invented else backing)
            assert set(part.findings) == {n for n, one in enumerate(audit.findings) if one.start <= place < one.end}
            severities = [audit.findings[number].severity for number in part.findings]
            assert severities == sorted(severities, reverse=True)


@given(st.lists(st.floats(0, 1), min_size=1, max_size=5))
def test_an_axis_holds_its_values(values):
    axis = Axis(values, 0, 100)
    assert all(0 <= axis(value) <= 100 for value in values)
    assert 2 <= len({label for _, label in axis.ticks}) == len(axis.ticks) <= 8


@pytest.mark.parametrize("limit", ["MOST_ROWS", "MOST_MEGABYTES"])
def test_a_page_past_its_limits_is_refused(limit, tmp_path, monkeypatch):
    monkeypatch.setattr(page, limit, -1)
    with pytest.raises(DSGError, match="A page holds at most"):
        write_report(tmp_path / "page.html", TOWNS, SYSTEMS, resamples=0)
    assert not any(tmp_path.iterdir())


def test_a_phrase_is_traced_by_the_words_that_its_input_lacks():
    tower = Example("1", (Triple("South Tower", "height", "90"),))
    invented = replace(
        audit_pair(tower, "South Tower in Gubbio"), unsupported=[(0, 21)], findings=[Finding(0, 21, "phrase")]
    )
    texts = ["Orra lies south, far south of Peru.", "Orra has a South Tower.", "Orra lies near Gubbio."]
    training = [Example(str(n), (Triple("Orra", "type", "lake"),), (text,)) for n, text in enumerate(texts)]
    traced = trace_phrases([invented], training, None, 0)
    [(_, (run, sayers, _, _))] = traced["origins"]
    assert (run, sayers, [pair[0] for pair in traced["pairs"]]) == ("gubbio", 1, ["2"])


def test_heat_maps_come_from_a_model_folder(untrained, toy, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    save(untrained(support="learned"), "mine", {})
    write_records(toy[:3], "data.jsonl")
    Path("out.txt").write_text(
        "\n".join(f"{example.texts[0]} {'In Peru. ' * (example.id == '1')}" for example in toy[:3])
    )
    command = "report data.jsonl mine=out.txt other=out.txt --model mine --heat-maps 1 --resamples 0 -o page.html"
    assert main(command.split()) == 0
    data = json.loads(re.search('id="data">(.*?)</script>', Path("page.html").read_text("utf-8"))[1])
    assert (data["explained"], list(data["maps"])) == ("mine", ["1"])
    maps = data["maps"]["1"]
    assert maps["target"] == [*toy[1].texts[0][:-1].split(), ".", "In", "Peru", "."]
    for values in maps["attention"], maps["supportiveness"]:
        assert [len(row) for row in values] == [len(maps["source"])] * len(maps["target"])
    assert [sum(row) for row in maps["attention"]] == pytest.approx([100] * len(maps["target"]), abs=10)


def test_heat_maps_pool_pieces_into_words():
    found = SimpleNamespace(
        source=["<entity>", " Tol", "by", "<relation>", " born", " in", "<end>"],
        target=[" Tol", "by", " ", "", "é"],
        attention=[[0.1, 0.5, 0.3, 0, 0, 0, 0.1], [0, 0.2, 0.4, 0, 0.4, 0, 0], *[[0, 0, 0, 0, 0, 1, 0]] * 3],
        supportiveness=[[0, 0.9, 0.2, 0, 0, 0, 0], [0, 0.1, 0.7, 0, 0, 0, 0], *[[0] * 7] * 3],
    )
    [maps] = heat_maps(SimpleNamespace(explain=lambda *_: found), [audit_pair(TOWNS[0], "Tolby é")], 1).values()
    assert [word for word, *_ in maps["source"]] == ["Tolby", "born", "in", "(separators)"]
    assert maps["target"] == ["Tolby", "é"]
    assert maps["attention"] == [[70, 20, 0, 10], [0, 0, 100, 0]]
    assert maps["supportiveness"] == [[80, 0, 0, 0], [0, 0, 0, 0]]


def test_heat_maps_keep_punctuation_out_of_its_word():
    target = [" (", "Tol", "by", "),", " 3", ".", "5", " O", "'", "Neil", " 東", "京", "."]
    found = SimpleNamespace(
        source=[" Tolby", " Norway"],
        target=target,
        attention=[[0.6, 0.4] if piece.strip().isalnum() else [0, 1] for piece in target],
        supportiveness=None,
    )
    [maps] = heat_maps(SimpleNamespace(explain=lambda *_: found), [audit_pair(TOWNS[0], "Tolby")], 1).values()
    assert maps["target"] == ["(", "Tolby", "),", "3.5", "O'Neil", "東", "京", "."]
    assert maps["attention"][1:3] == [[60, 40], [0, 100]]


def test_every_kind_has_a_title_and_a_reason():
    assert set(finding.KINDS) == set(KINDS) == set(REASONS)


TERSE = [f"Town {n}." for n in range(30)]
SLIP = [SYSTEMS["shaky"][1] if n == 1 else text for n, text in enumerate(SYSTEMS["steady"])]
CHATTY = [f"Town {n} is in Norway, by Peru." for n in range(30)]


@pytest.mark.parametrize(
    ("systems", "claims"),
    [
        (SYSTEMS, ["steady invents less than shaky.", "It also leaves out less."]),
        (
            {"chatty": CHATTY, "terse": TERSE},
            ["terse invents less than chatty.", "The cost is that it leaves out more."],
        ),
        (
            {"chatty": CHATTY, "steady": SYSTEMS["steady"]},
            ["steady invents less than chatty.", "There is no clear cost in facts left out."],
        ),
        (
            {"steady": SYSTEMS["steady"], "slip": SLIP},
            ["Neither system clearly invents less.", "Neither clearly leaves out more."],
        ),
        (
            {"chatty": CHATTY, "terse": TERSE, "slip": SLIP},
            [
                "slip invents less than chatty.",
                "There is no clear cost in facts left out.",
                "terse invents least of all, but says fewer facts than slip.",
            ],
        ),
        (
            {"steady": SYSTEMS["steady"], "slip": SLIP, "chatty": CHATTY},
            [
                "Neither steady nor slip clearly invents less.",
                "Neither clearly leaves out more.",
                "chatty invents most of all.",
            ],
        ),
        ({"shaky": SYSTEMS["shaky"]}, ["shaky says more than its data in 20 of 30 texts."]),
    ],
)
def test_the_lead_says_who_invents_less_and_at_what_cost(systems, claims):
    comparison = compare(systems, TOWNS, metrics=["faithfulness", "length"], resamples=200)
    assert [point.claim for point in lead(comparison)] == claims


def test_the_report_judges_as_the_audit_does(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_records(TOWNS[:3], "data.jsonl")
    Path("out.txt").write_text("Town 0 is in lovely Norway.\nTown 1.\nTown 2 is in Norway.")
    Path("words.toml").write_text('banned = ["is in"]')
    seen = set()
    for flags in "--verify", "--no-verify --strict --learn", "--required country", "--glossary words.toml":
        main(f"audit data.jsonl --outputs out.txt -o audit.jsonl {flags}".split())
        verdicts = tuple(json.loads(line)["verdict"] for line in Path("audit.jsonl").read_text().splitlines())
        assert main(f"report data.jsonl out.txt --metrics bleu --resamples 0 -o page.html {flags}".split()) == 0
        data = json.loads(re.search('id="data">(.*?)</script>', Path("page.html").read_text("utf-8"))[1])
        assert tuple(data["verdicts"][texts[0][1]] for _, _, texts, *_ in data["examples"]) == verdicts
        seen.add(verdicts)
    assert len(seen) > 1
    assert main(["report", "data.jsonl", "out.txt", "--glossary", "words.toml", "-o", "words.toml"]) == 2


def test_heat_maps_keep_letters_that_the_model_spells_in_bytes(untrained):
    town = Example("1", (Triple("Łódź", "country", "Ελλάδα"),))
    [maps] = heat_maps(untrained(), [audit_pair(town, "Łódź is in Ελλάδα.")], 1).values()
    assert maps["target"] == ["Łódź", "is", "in", "Ελλάδα", "."]
    assert {word for word, *_ in maps["source"]} == {"Łódź", "country", "Ελλάδα", "(separators)"}


def test_labels_of_equal_points_do_not_overlap():
    scores = evaluate(SYSTEMS["steady"], TOWNS, metrics=["faithfulness"])
    boxes = [point.box for point in Plot([(f"system {n}", "c0", scores) for n in range(4)]).points]
    assert not any(first.overlap(second) for first, second in combinations(boxes, 2))


@pytest.mark.parametrize(("publishable", "rated"), [(0, 10), (65, 100), (7, 7)])
def test_rating_intervals_equal_scipys(publishable, rated):
    rating = Rating.of(publishable, rated)
    assert (rating.low, rating.high) == pytest.approx(
        scipy.stats.binomtest(publishable, rated).proportion_ci(method="wilson")
    )


@pytest.fixture
def sheet(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_report("page.html", TOWNS, SYSTEMS, rating_sheet="sheet.csv", resamples=0)
    with open("sheet.csv", newline="", encoding="utf-8-sig") as file:
        return list(csv.reader(file))


def filled(sheet):
    return [sheet[0], *([*row[:3], "No" if "Peru" in row[2] else " YES"] for row in sheet[1:])]


def read_back(rows, systems=SYSTEMS, delimiter=","):
    with open("filled.csv", "w", newline="") as file:
        csv.writer(file, delimiter=delimiter).writerows(rows)
    ratings = write_report("page.html", TOWNS, systems, ratings="filled.csv", resamples=0).ratings
    return {name: rating[:2] for name, rating in ratings.items()}


def test_the_sheet_is_blind_and_holds_no_formula(sheet):
    texts = [row[2] for row in sheet[1:]]
    assert sorted(text.removeprefix("'") for text in texts) == sorted({*SYSTEMS["steady"], *SYSTEMS["shaky"]})
    assert not any(cell.startswith("=") or "shaky" in cell or "steady" in cell for row in sheet for cell in row)
    assert 5 < sum("Peru" in text for text in texts[:25]) < 15
    write_report("page.html", TOWNS, dict(reversed(SYSTEMS.items())), rating_sheet="other.csv", resamples=0)
    with open("other.csv", newline="", encoding="utf-8-sig") as file:
        assert list(csv.reader(file)) == sheet


def test_a_sorted_and_resaved_sheet_is_read_back(sheet):
    header, *rows = filled(sheet)
    assert read_back([["My ratings"], header, [], *sorted(rows)], delimiter=";") == {
        "steady": (30, 30),
        "shaky": (10, 30),
    }


def test_unrated_items_are_counted(sheet, caplog):
    rows = filled(sheet)
    next(row for row in rows if row[3] == "No")[3] = ""
    assert read_back(rows) == {"steady": (30, 30), "shaky": (10, 29)}
    assert "1 of the 30 outputs of shaky are not rated" in caplog.text


def test_changed_outputs_get_no_rating(sheet, caplog):
    changed = SYSTEMS | {"shaky": [text.replace("Peru", "Chile") for text in SYSTEMS["shaky"]]}
    assert read_back(filled(sheet), changed) == {"steady": (30, 30)}
    assert "shaky gets no rating" in caplog.text


def test_faulty_sheets_are_refused(sheet):
    header, first, *rest = filled(sheet)
    for rows, message in [
        (sheet, "no ratings yet"),
        ([header, [*first[:3], "maybe"], *rest], "line 2: 'maybe' is no rating"),
        ([header, first, first], "repeated"),
        ([row[:3] for row in sheet], "needs the columns"),
        ([header, ["r1-0", *first[1:]]], "rates none of these systems"),
    ]:
        with pytest.raises(DSGError, match=message):
            read_back(rows)


def test_the_command_prints_ratings_and_overwrites_nothing(sheet, tmp_path, capsys):
    read_back(filled(sheet))
    write_records(TOWNS, "data.jsonl")
    (tmp_path / "out.txt").write_text("\n".join(SYSTEMS["shaky"]))
    command = ["report", "data.jsonl", "shaky=out.txt", "-o"]
    assert main([*command, "new.html", "--ratings", "filled.csv"]) == 0
    assert capsys.readouterr().out == "shaky: 33.3% publishable (19.2% to 51.2%), 10 of 30\n"
    assert "10 of 30" in (tmp_path / "new.html").read_text("utf-8")
    for arguments, message in [
        (["out.txt"], "also an input"),
        (["bad.html", "--rating-sheet", "filled.csv"], "may hold ratings"),
        (["bad.html", "--rating-sheet", "sheet.txt"], "must end in .csv"),
        (["bad.html", "--explain", "other"], "no system 'other'"),
    ]:
        assert main(command + arguments) == 2
        assert message in capsys.readouterr().err
    assert not (tmp_path / "bad.html").exists()
