import csv
import json
import os
import signal
import subprocess
import sys
from pathlib import Path

import openpyxl
import pytest

from dsg.cli import main

TABLE = """sku,name,price,width_cm,description
007,Alder Desk,$249.00,120,The Alder Desk is 120 cm wide and costs $249.
008,Fjord Lamp,$49.00,20,=The Fjord Lamp is 20 cm wide and costs $94.
009,Gala Mirror,$15.00,60,The Gala Mirror costs $15.
"""


@pytest.fixture(autouse=True)
def products(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("products.csv").write_text(TABLE)


def run(*flags):
    return main(["audit", "products.csv", *flags])


def records(path):
    return [json.loads(line) for line in Path(path).read_text().splitlines()]


def rows(path):
    return list(csv.DictReader(Path(path).read_text().splitlines()))


def test_records_and_the_summary(capsys):
    assert run("-o", "out.jsonl", "--summary", "summary.json") == 0
    keys = ("id", "unsupported", "unsupported_share", "omitted", "coverage")
    assert [[record[key] for key in keys] for record in records("out.jsonl")] == [
        ["007", [], 0, [], 1],
        ["008", [[40, 43]], 0.1, [0], 0.5],
        ["009", [], 0, [1], 0.5],
    ]
    assert "3 texts: 4.0% of the words unsupported, 66.7% of the triples covered" in capsys.readouterr().out
    assert json.loads(Path("summary.json").read_text())["worst"][0]["id"] == "008"


def test_a_pipe_carries_only_records_and_loads_no_torch():
    code = "import sys; from dsg.cli import main; main(['audit', '-', '--no-verify'])"
    code += "; assert not {'torch', 'onnxruntime'} & set(sys.modules)"
    done = subprocess.run([sys.executable, "-c", code], input=TABLE, capture_output=True, text=True, check=True)
    assert [json.loads(line)["id"] for line in done.stdout.splitlines()] == ["007", "008", "009"]
    assert "3 texts" in done.stderr


def test_the_users_rows_come_back_with_our_columns():
    assert run("-o", "out.csv") == 0
    first, second, third = rows("out.csv")
    assert list(first.values())[:5] == TABLE.splitlines()[1].split(",")
    assert second["description"].startswith("'=The")
    assert (second["unsupported"], second["reasons"]) == ("$94", "$94 (wrong number; price is $49.00)")
    assert (third["omitted"], third["coverage"]) == ("width_cm: 60", "0.5")


def test_our_columns_do_not_vouch_for_the_text_next_time():
    run("-o", "out.csv")
    assert main(["audit", "out.csv", "-o", "again.jsonl"]) == 0
    assert [len(record["unsupported"]) for record in records("again.jsonl")] == [0, 1, 0]


def test_a_workbook_holds_no_formula():
    assert run("-o", "out.xlsx") == 0
    sheet = openpyxl.load_workbook("out.xlsx").active
    assert (sheet["A2"].value, sheet["E3"].data_type, sheet["F3"].value) == ("007", "s", "$94")


def test_the_column_flags():
    run("-o", "out.jsonl", "--ignore-columns", "width_cm", "--id-column", "name")
    assert [(record["id"], bool(record["unsupported"])) for record in records("out.jsonl")][::2] == [
        ("Alder Desk", True),
        ("Gala Mirror", False),
    ]


def test_outputs():
    Path("outputs.txt").write_text("It costs $24.\n\nIt is 60 cm wide.\n")
    assert run("--outputs", "outputs.txt", "-o", "out.csv", "--filtered", "kept.jsonl") == 0
    assert [(row["generated"], row["unsupported"]) for row in rows("out.csv")] == [
        ("It costs $24.", "$24"),
        ("", ""),
        ("It is 60 cm wide.", ""),
    ]
    assert [record["text"] for record in records("kept.jsonl")] == ["It is 60 cm wide."]


def test_the_exports_and_the_page():
    flags = ["--filtered", "kept.csv", "--min-coverage", "100%", "--weights", "weights.jsonl", "--html", "page.html"]
    assert run("-o", "out.jsonl", *flags) == 0
    assert Path("kept.csv").read_text().splitlines() == TABLE.splitlines()[:2]
    assert records("weights.jsonl")[1]["weights"] == [1] * 9 + [0]
    assert "Fjord Lamp" in Path("page.html").read_text()


def test_strict():
    Path("outputs.txt").write_text("The sturdy Alder Desk costs $249.\nIt costs $49.\nIt costs $15.\n")
    gate = ["--outputs", "outputs.txt", "--fail-above", "0"]
    assert (run(*gate), run(*gate, "--strict")) == (0, 1)


@pytest.mark.parametrize(
    ("flags", "code"),
    [(["0"], 1), (["0.039"], 1), (["4%"], 0), (["5%", "--per-row"], 1), (["0.1", "--per-row"], 0)],
)
def test_the_gate(flags, code, capsys):
    assert run("-o", "out.jsonl", "--fail-above", *flags) == code
    assert ("008: $94 (wrong number; price is $49.00)" in capsys.readouterr().err) == bool(code)
    assert len(records("out.jsonl")) == 3


@pytest.mark.parametrize("share", ["5", "-0.1", "nan", "some", "200%"])
def test_a_gate_that_could_not_fail_is_refused(share, capsys):
    with pytest.raises(SystemExit, match="2"):
        run(f"--fail-above={share}")
    assert "is no share" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["-o", "products.csv"], "also an input"),
        (["--html", "./products.csv"], "also an input"),
        (["--outputs", "two.txt", "--summary", "two.txt"], "also an input"),
        (["-o", "a.jsonl", "--weights", "./a.jsonl"], "Two outputs"),
        (["-o", "a.parquet"], "written as .jsonl, .csv"),
        (["--weights", "a.csv"], "written as .jsonl."),
        (["--per-row"], "needs --fail-above"),
        (["--min-coverage", "1"], "Add --filtered"),
        (["--outputs", "two.txt", "-o", "a.jsonl"], "2 outputs in two.txt for 3 rows"),
        (["--outputs", "absent.txt"], "absent.txt"),
        (["--ignore-columns", "description"], "no text column"),
        (["--fail-on", "banned", "-o", "a.jsonl"], "--fail-on banned could never fail"),
        (["--fail-on", "number,learned"], "--fail-on learned could never fail"),
        (["--fail-on", "relation", "--no-verify"], "--fail-on relation could never fail"),
        (["--fail-on", "entailment"], "--fail-on: "),
        (["--required", "prise"], "Did you mean 'price'"),
        (["--verifier", "ours", "--no-verify"], "Leave one out"),
        (["--model-name", "judge"], "Give the server's URL"),
        (["--threads", "0"], "--threads cannot be 0"),
    ],
)
def test_a_mistake_writes_nothing(flags, message, capsys):
    Path("two.txt").write_text("One.\nTwo.\n")
    assert run(*flags) == 2
    assert message in capsys.readouterr().err
    assert sorted(path.name for path in Path().iterdir()) == ["products.csv", "two.txt"]
    assert Path("products.csv").read_text() == TABLE


def test_a_gate_on_a_kind_that_only_the_verifier_gives(stand_in):
    assert run("--fail-on", "relation") == 0
    stand_in.marks("costs", contradicted=0.9, meant="price")
    assert run("--fail-on", "relation") == 1


# The command, with a stand-in that is sent a signal when it is asked for the third time.
STOPPED = """
import os, signal, sys
from dsg.auditing import opening
from dsg.cli import main
from tests.stand_ins import StandInVerifier

class Stopped(StandInVerifier):
    def __call__(self, texts):
        if len(self.asked) >= 36:
            os.kill(os.getpid(), int(sys.argv[1]))
        return super().__call__(texts)

signal.signal(signal.SIGINT, signal.default_int_handler)  # A background job ignores Ctrl-C.
opening.shipped_verifier = lambda threads: Stopped()
sys.exit(main(sys.argv[2:]))
"""


@pytest.mark.parametrize(("number", "code", "suffix"), [(signal.SIGKILL, -9, "jsonl"), (signal.SIGINT, 130, "csv")])
def test_a_stopped_audit_resumes_to_the_same_bytes(stand_in, caplog, number, code, suffix):
    lines = [f"Orra {n},${n + 100},The Orra {n} costs ${n + 100 + 400 * (n % 3 == 0)}." for n in range(60)]
    Path("products.csv").write_text("\n".join(["name,price,text", *lines]))
    whole, out = Path(f"whole.{suffix}"), Path(f"out.{suffix}")
    assert run("-o", str(whole)) == 0
    asked, stand_in.asked = stand_in.asked, []
    command = [sys.executable, "-c", STOPPED, str(int(number)), "audit", "products.csv", "-o", out]
    done = subprocess.run(command, env=os.environ | {"PYTHONPATH": str(Path(__file__).parents[2])}, capture_output=True)
    assert done.returncode == code and not out.exists(), done.stderr
    assert run("-o", str(out)) == 0
    assert "Resuming: the verifier has read 36 texts." in caplog.text and stand_in.asked == asked[36:]
    assert out.read_bytes() == whole.read_bytes() and not list(Path().glob(".*"))
