"""Lining outputs up with data, intervals, tests, seeds, tables and the command."""

import json
import statistics
import subprocess
import sys

import numpy as np
import pytest
import sacrebleu
import scipy.stats

from dsg.analysis.audit import audit
from dsg.cli import main
from dsg.data import Example, Triple, write_records
from dsg.errors import DSGError
from dsg.metrics import compare, evaluate, latex_table, markdown_table


def town(number, *texts):
    return Example(str(number), (Triple(f"Town {number}", "country", "Norway"),), texts)


TOWNS = [town(number, f"Town {number} is in Norway.") for number in range(12)]
RIGHT = [example.texts[0] for example in TOWNS]
WRONG = [f"Town {number} is in Peru." for number in range(12)]
SHARED = [town(1, "one two three four"), town(2, "a b c d e"), town(1, "five six seven eight")]


def words(counts):
    return [" ".join(["word"] * count) for count in counts]


@pytest.mark.parametrize("count", [0, 11, 13])
def test_counts_must_match(count):
    with pytest.raises(DSGError, match=f"has {count} outputs, but the data has 12 rows"):
        evaluate(["text"] * count, TOWNS)


def test_surplus_blank_lines_are_named_as_the_cause():
    with pytest.raises(DSGError, match="The last 2 are blank lines"):
        evaluate([*RIGHT, "", " "], TOWNS)


def test_rows_with_equal_data_share_references():
    outputs = ["five six seven eight", "a b c d x", "one two three four"]
    streams = [["one two three four", "a b c d e", "one two three four"], [outputs[0], None, outputs[0]]]
    assert evaluate(outputs, SHARED)["bleu"] == pytest.approx(sacrebleu.corpus_bleu(outputs, streams).score)


def test_rows_without_data_share_nothing():
    data = [Example("1", (), ("a b c d",)), Example("2", (), ("e f g h",))]
    assert evaluate(["e f g h", "a b c d"], data)["bleu"] == 0


def test_distinct_takes_an_output_for_each_row_or_each_input():
    outputs = ["five six seven eight", "a b c d x"]
    expected = sacrebleu.corpus_bleu(outputs, [["one two three four", "a b c d e"], [outputs[0], None]]).score
    assert evaluate(outputs, SHARED, distinct=True)["bleu"] == pytest.approx(expected)
    assert evaluate([*outputs, "unused"], SHARED, distinct=True)["bleu"] == pytest.approx(expected)
    with pytest.raises(DSGError, match="--distinct"):
        evaluate(outputs, SHARED)


def test_rows_take_outputs_for_the_range_or_for_all_the_data():
    assert evaluate(RIGHT[2:5], TOWNS, rows=(3, 5))["bleu"] == pytest.approx(100)
    assert evaluate(WRONG[:2] + RIGHT[2:5] + WRONG[5:], TOWNS, rows=(3, 5))["bleu"] == pytest.approx(100)


def test_scores_that_need_no_reference_are_given_without_one(caplog):
    data = [town(number) for number in range(2)]
    scores = evaluate(["Town 0 is in Norway.", "Town 1 is in Peru."], data)
    assert "bleu" not in scores and "no reference texts" in caplog.text
    assert scores["coverage"] == 0.5
    assert scores.per_example("unsupported_share")[0] == 0 < scores.per_example("unsupported_share")[1]
    with pytest.raises(DSGError, match="no reference texts"):
        evaluate(["a", "b"], data, metrics=["bleu"])


@pytest.mark.parametrize("judging", [{"verify": False}, {"verify": True}, {"verify": False, "learn": True}])
def test_faithfulness_agrees_with_the_audit(judging):
    larger = Example("x", (*TOWNS[0].triples, Triple("Town 0", "mayor", "Mira Voss")), ("Mira Voss is its mayor.",))
    data, outputs = [*TOWNS, larger], [*WRONG[:5], *RIGHT[5:], "Mira Voss. Mira Voss is the mayor of Town 0."]
    scores, summary = evaluate(outputs, data, **judging), audit(data, outputs, **judging).summary
    assert (scores["unsupported_share"], scores["coverage"]) == pytest.approx((summary.unsupported_share, 8 / 14))
    assert (summary.coverage, scores["repetition"]) == pytest.approx((8 / 14, 1 / 13))


def test_a_row_without_a_reference_is_counted_and_does_not_lower_scores(caplog):
    scores = evaluate([*RIGHT, "Other words."], [*TOWNS, town(99)])
    assert (scores["bleu"], scores["rouge_l"]) == pytest.approx((100, 1))
    assert "1 of 13 rows have no reference" in caplog.text


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"protocol": "wmt"}, "e2e, webnlg, entdesc, amr"),
        ({"metrics": ["blue"]}, "no metric 'blue'"),
        ({"tokenizer": "moses"}, "no tokeniser 'moses'"),
        ({"rows": (5, 13)}, "rows 1-12"),
        ({"baseline": "other"}, "not among the systems"),
        ({"parent_lambda": 2}, "between 0 and 1"),
        ({"resamples": -1}, "0 or more"),
    ],
)
def test_bad_settings_are_named(options, message):
    with pytest.raises(DSGError, match=message):
        evaluate(RIGHT, TOWNS, **options)


def test_intervals_and_tests_agree_with_normal_theory():
    generator = np.random.default_rng(3)
    first = generator.integers(5, 40, size=400)
    second = first + generator.integers(-3, 4, size=400) + (np.arange(400) < 60)
    data = [town(number) for number in range(400)]
    systems = compare(
        {"a": words(first), "b": words(second), "c": words(first)}, data, metrics=["length"], resamples=4000
    ).systems
    interval = scipy.stats.norm.interval(0.95, first.mean(), scipy.stats.sem(first))
    assert systems["a"].intervals["length"] == pytest.approx(interval, abs=0.08)
    expected = scipy.stats.ttest_rel(first, second).pvalue
    assert 0.01 < expected < 0.5
    assert systems["b"].p_values["length"] == pytest.approx(expected, abs=0.02)
    assert systems["c"].p_values["length"] == 1
    assert not systems["a"].p_values


def test_repeating_rows_does_not_narrow_the_interval():
    outputs = words(range(1, 13))
    once, often = evaluate(outputs, TOWNS), evaluate(outputs * 9, TOWNS * 9)
    assert often.intervals["length"] == pytest.approx(once.intervals["length"])


def test_seeds_give_a_mean_and_widen_the_interval():
    runs = [("a", words([length] * 12)) for length in (4, 6, 11)]
    scores = compare(runs, TOWNS, metrics=["length"]).systems["a"]
    assert (scores["length"], scores.deviations["length"]) == pytest.approx((7, statistics.stdev([4, 6, 11])))
    assert scores.intervals["length"] == (4, 11)


def test_tables_mark_the_best_and_escape_names():
    comparison = compare({"a|b": WRONG, "new_50%": RIGHT}, TOWNS, metrics=["rouge_l", "length"])
    header, _, rouge, length = (
        [cell.strip() for cell in line.split(" | ")] for line in markdown_table(comparison).splitlines()[:4]
    )
    assert header[1:3] == [r"a\|b", r"new\_50%"]
    assert rouge[1:3] == ["0.800 (0.800 to 0.800)", "**1.000**† (1.000 to 1.000)"]
    assert length[3].startswith("5.0")
    latex = latex_table(comparison)
    assert r"new\_50\% & \textbf{1.000}$^\dagger$ {\scriptsize [1.000, 1.000]} & 5.0" in latex
    assert "References & -- & 5.0" in latex


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_records(TOWNS, "data.jsonl")
    for name, texts in {"right.txt": RIGHT, "seed1.txt": WRONG, "seed2.txt": RIGHT}.items():
        (tmp_path / name).write_text("\n".join(texts) + "\n")
    return tmp_path


def evaluated(capsys, *arguments):
    assert main(["evaluate", *arguments, "--data", "data.jsonl", "--json"]) == 0
    return json.loads(capsys.readouterr().out)


def test_command_reads_lines_records_and_logs(folder, capsys):
    (folder / "out.jsonl").write_text(
        "".join(json.dumps({"id": str(n), "text": text}) + "\n" for n, text in enumerate(RIGHT))
    )
    log = [f"S-{n}\tsource\nH-{n}\t-0.5\tpie@@ ces\nD-{n}\t-0.5\t{text}\n" for n, text in enumerate(RIGHT)]
    (folder / "out.log").write_text("2026-01-01 | INFO | loading\n" + "".join(reversed(log)))
    result = evaluated(capsys, "right.txt")
    assert (result["bleu"], result["chrf++"], result["ter"], result["examples"]) == pytest.approx((100, 100, 0, 12))
    assert result["signature"].startswith("protocol:e2e|case:lower|tok:13a+ptb|rows:12|refs:1|")
    assert evaluated(capsys, "out.jsonl") == evaluated(capsys, "out.log") == result


def test_command_groups_seeds(folder, capsys):
    result = evaluated(capsys, "right.txt", "mixed=seed*.txt", "--baseline", "mixed")
    assert list(result["systems"]) == ["right", "mixed"]
    assert (result["systems"]["mixed"]["seeds"], result["systems"]["mixed"]["rouge_l"]) == pytest.approx((2, 0.9))
    assert "p_values" in result["systems"]["right"]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["absent.txt"], "absent.txt"),
        (["=right.txt"], "NAME=OUTPUTS"),
        (["right.txt", "-o", "right.txt"], "also an input"),
    ],
)
def test_command_refuses_mistakes(folder, capsys, arguments, message):
    assert main(["evaluate", *arguments, "--data", "data.jsonl"]) == 2
    assert message in capsys.readouterr().err


def test_scoring_and_reporting_import_no_torch(folder):
    program = (
        "import sys; from dsg.cli import main;"
        "assert not main(['evaluate', 'right.txt', '--data', 'data.jsonl']);"
        "assert not main(['report', 'data.jsonl', 'a=right.txt', '-o', 'page.html']);"
        "assert not {'torch', 'spacy', 'fairseq'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", program], check=True, capture_output=True)
