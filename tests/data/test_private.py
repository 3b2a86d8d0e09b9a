"""Credentials, personal identification numbers and ignored fields are no facts, and reach no export."""

import json

import pytest

import dsg
from dsg.cli import main
from dsg.data import Columns, Example, Triple, columns_of, convert, read_examples, write_records
from dsg.data.private import is_private

SECRET = "hunter2xyz"
TEXT = "Ann Rey is an editor."
TRIPLES = [["Ann Rey", "role", "editor"], ["Ann Rey", "FIELD", SECRET]]
#: One person in every shape of input, with the secret in a field called FIELD.
SHAPES = {
    "table.csv": f"name,role,FIELD,text\nAnn Rey,editor,{SECRET},{TEXT}\n",
    "flat.jsonl": {"name": "Ann Rey", "role": "editor", "FIELD": SECRET, "text": TEXT},
    "triples.jsonl": {"triples": TRIPLES, "text": TEXT},
    "labels.jsonl": {"triples": [TRIPLES[0], ["Ann Rey", "FIELD", "n"]], "labels": {"n": SECRET}, "text": TEXT},
    "beside.jsonl": {"triples": TRIPLES[:1], "FIELD": SECRET, "text": TEXT},
    "nested.jsonl": {"data": {"name": "Ann Rey", "role": "editor", "FIELD": SECRET}, "text": TEXT},
    "beside-data.jsonl": {"data": {"name": "Ann Rey", "role": "editor"}, "FIELD": SECRET, "text": TEXT},
    "e2e.csv": f'mr,ref\n"name[Ann Rey], role[editor], FIELD[{SECRET}]",{TEXT}\n',
    "cell.csv": f'triples,text\n"Ann Rey | role | editor\nAnn Rey | FIELD | {SECRET}",{TEXT}\n',
    "statements.csv": f"subject,predicate,object,text\nAnn Rey,role,editor,{TEXT}\nAnn Rey,FIELD,{SECRET},{TEXT}\n",
    "wita.src": f"Ann Rey RELATION_role editor KBSEP Ann Rey RELATION_FIELD {SECRET}\n",
}


@pytest.fixture(params=SHAPES)
def person(request, save):
    def write(field):
        save("wita.tgt", TEXT)
        content = SHAPES[request.param]
        return save(
            request.param, (content if isinstance(content, str) else json.dumps(content)).replace("FIELD", field)
        )

    return write


def facts(source, **roles):
    return [triple for example in read_examples(source, Columns(**roles)) for triple in example.labelled_triples()]


@pytest.mark.parametrize(
    ("name", "value"),
    [
        *((name, SECRET) for name in ("Password", "adminPassword", "password_hash", "PWD", "Passwort", "Password 2")),
        *((name, "sk-live-4f9a8b7c") for name in ("API key", "apiKey", "APIKey", "client_secret", "Token", "Secret")),
        ("Wi-Fi password (guest)", "sunshine"),
        ("Passphrase", "correct horse battery staple"),
        ("Authorization", "Bearer eyJhbGciOiJIUzI1"),
        ("AWS_SECRET_ACCESS_KEY", "wJalrXUtnFEMI/K7MDENG"),
        ("PIN", "0427"),
        ("CVV", "123"),
        ("SSN", "000-12-3456"),
        ("Social Security Number", "000123456"),
        ("National insurance no.", "QQ 12 34 56 C"),
        ("Passport #", "X1234567"),
        ("Driver’s license", "D123-4567-8901"),
        ("Tax ID", "12-3456789"),
        ("Credit card number", "4111 1111 1111 1111"),
        ("IBAN", "DE89 3704 0044 0532 0130 00"),
    ],
)
def test_private_fields(name, value):
    assert is_private([name], value)


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("Pin length", "1200"),
        ("Token count", "128000"),
        ("Max tokens", "128000"),
        ("Key features", "waterproof2000"),
        ("Password protected", "yes"),
        ("Requires password", "Yes"),
        ("Password length", "12"),
        ("Password manager", "1Password8"),
        ("Pin", "8"),
        ("Pins", "144"),
        ("Pincode", "560001"),
        ("Token", "ETH"),
        ("Key", "C minor"),
        ("Secret ingredient", "love"),
        ("Credentials", "MD, PhD"),
        ("Passport", "British"),
        ("Passport expiry", "2031-04-05"),
        ("Card number", "4/102"),
        ("Graphics card", "RTX 4090"),
        ("Tin", "400 g"),
        ("ISSN", "2049-3630"),
        ("Ski pass", "3-day adult"),
        ("Pass", "Stelvio"),
        ("Passes", "1234"),
        ("Spin", "1400"),
        ("Cookie", "chocolate-hazelnut"),
        ("Salt", "0.35g/100g"),
        ("Social security", "$1,200,000"),
    ],
)
def test_everyday_fields(name, value):
    assert not is_private([name], value)


def test_a_password_is_no_fact_and_the_user_is_told(person, caplog):
    assert facts(person("password")) == [("Ann Rey", "role", "editor")]
    assert "left out, as a credential or a personal identification number: password." in caplog.text
    assert SECRET not in caplog.text


@pytest.mark.parametrize(("field", "flags"), [("password", []), ("motto", ["--ignore-columns", "motto"])])
def test_what_is_left_out_reaches_no_output(person, tmp_path, field, flags):
    data, out = str(person(field)), tmp_path / "out"
    out.mkdir()
    main(["generate", "template", data, *flags, "-o", f"{out}/texts.txt"])
    for suffix in ("jsonl", "csv"):
        paths = {"filtered": f"kept.{suffix}", "weights": "weights.jsonl", "html": "page.html", "output": "a.jsonl"}
        main(["audit", data, *flags, *(f"--{flag}={out / name}" for flag, name in paths.items())])
        assert facts(out / f"kept.{suffix}", ignore=tuple(flags[1:]) * (suffix == "jsonl")) == [tuple(TRIPLES[0])]
    write_records(read_examples(data, Columns(ignore=tuple(flags[1:]))), out / "prepared.jsonl")
    assert "editor" in (out / "texts.txt").read_text()
    assert [path.name for path in out.iterdir() if SECRET in path.read_text()] == []


def test_a_named_password_is_a_fact_and_stays_one_in_a_record(person, tmp_path):
    path = person("password")
    if "beside" in path.name:
        return
    examples = read_examples(path, Columns(facts=("*", "password")))
    write_records(examples, tmp_path / "again.jsonl")
    for source in (examples, tmp_path / "again.jsonl"):
        assert facts(source) == [("Ann Rey", "role", "editor"), ("Ann Rey", "password", SECRET)]
    assert SECRET not in str(facts(path, facts=("*",)))


def test_convert_carries_ignored_fields_that_stay_ignored(save, tmp_path):
    row = {"name": "Ann Rey", "role": "editor", "motto": "Onwards", "password": SECRET}
    for record in (row, {"data": row}):
        convert([record], tmp_path / "a.jsonl", Columns(ignore=("motto",)))
        written = (tmp_path / "a.jsonl").read_text()
        assert "Onwards" in written
        assert SECRET not in written
        write_records(read_examples(tmp_path / "a.jsonl"), tmp_path / "b.jsonl")
        assert "Onwards" not in (tmp_path / "b.jsonl").read_text()


def test_fields_deep_in_a_record(tmp_path):
    data = {
        "name": "Orra",
        "api": {"key": SECRET, "version": "v2"},
        "credentials": {"main": SECRET, "kind": "basic"},
        "specs": [{"name": "Password", "value": SECRET}, {"name": "Seats", "value": 4}],
        "staff": [{"name": "Ann", "ssn": "000-12-3456", "age": 41}, {"name": "Bo", "age": 30}],
    }
    for record in (data, {"data": data}):
        (example,) = read_examples([record])
        assert {"v2", "basic", "4", "41"} <= {tail for _, _, tail in example.triples}
        write_records([example], tmp_path / "a.jsonl")
        dsg.audit([example], ["Orra is v2."], filtered=tmp_path / "a.csv")
        seen = str(example.data) + (tmp_path / "a.jsonl").read_text() + (tmp_path / "a.csv").read_text()
        assert SECRET not in seen
        assert "3456" not in seen
        assert read_examples(tmp_path / "a.jsonl")[0].triples == example.triples


def test_an_export_of_nested_data_keeps_its_paths_and_takes_the_same_flags(tmp_path):
    data = {"name": "Orra", "days": [{"day": "Friday", "cost": 7}, {"day": "Sunday", "cost": 9}], "about": "A cafe."}
    columns = Columns(text="about", ignore=("days[0]", "days.cost"))
    (example,) = read_examples([{"data": data}], columns)
    assert example.data == {"name": "Orra", "days": [{}, {"day": "Sunday"}]}
    write_records([example], tmp_path / "a.jsonl")
    (again,) = read_examples(tmp_path / "a.jsonl", columns)
    assert (again.triples, again.paths, again.texts) == (example.triples, ("days[1].day",), ("A cafe.",))


def test_a_filtered_table_keeps_an_ignored_column_empty(save, tmp_path):
    path = save("a.csv", f"name,role,motto,pin,text\nAnn Rey,editor,Onwards,0427,{TEXT}\n")
    dsg.audit(path, ignore_columns="motto", filtered=tmp_path / "kept.csv", output=tmp_path / "all.csv")
    assert (tmp_path / "kept.csv").read_text() == f"name,role,motto,text\nAnn Rey,editor,,{TEXT}\n"
    assert "Ann Rey,editor,Onwards,0427" in (tmp_path / "all.csv").read_text()


def test_secrets_after_the_first_rows(caplog):
    rows = [{"name": "Ann", "password": "none"}] * 300 + [{"name": "Bo", "password": SECRET, "pin": "0427", "age": 3}]
    assert read_examples(rows)[-1].triples == (("Bo", "age", "3"),)
    assert "identification number: password" in caplog.text


def test_a_private_column_is_never_the_subject_and_a_model_does_not_record_it():
    examples = read_examples([{"password": "sunshine", "owner": "Ann", "age": 41}])
    assert columns_of(examples) == Columns(subject="owner", facts=("age",))


def test_examples_that_a_program_made():
    assert facts([Example("1", (Triple("Ann", "password", SECRET), Triple("Ann", "age", "41")))]) == [
        ("Ann", "age", "41")
    ]


@pytest.mark.parametrize("nest", [dict, lambda row: {"data": row}])
def test_examples_that_were_read_can_lose_more_fields(tmp_path, nest):
    examples = read_examples([nest({"name": "Ann Rey", "role": "editor", "motto": SECRET})])
    dsg.audit(examples, [TEXT], ignore_columns="motto", filtered=tmp_path / "a.csv")
    assert "editor" in (written := (tmp_path / "a.csv").read_text())
    assert SECRET not in written


def test_a_prepared_folder_holds_nothing_that_is_left_out(tmp_path):
    rows = [
        {"name": f"Ann {n}", "role": "editor", "password": SECRET, "motto": "Onwards", "text": f"Ann {n} is an editor."}
        for n in range(30)
    ]
    dsg.prepare(rows, tmp_path / "data", ignore_columns="motto")
    written = b"".join(path.read_bytes() for path in (tmp_path / "data").iterdir())
    assert [word for word in (b"editor", b"hunter", b"Onwards") if word in written] == [b"editor"]


def test_the_lists_of_columns_name_relations(caplog):
    record = {"triples": [["Orra", "birthPlace", "Oslo"], ["Orra", "web url", "x"], ["Orra", "price", "$2"]]}
    assert (
        facts([record], ignore=("birth place", "*url"))
        == facts([record], facts=("price",))
        == [("Orra", "price", "$2")]
    )
    assert "warning" not in caplog.text
    assert len(facts([record], ignore=("prise",))) == 3
    assert "has no relation 'prise', which --ignore-columns names" in caplog.text


def test_a_key_inside_a_cell_can_be_ignored():
    row = {"name": "Mug", "size": {"width": 9, "code": "K-46"}}
    assert facts([row], ignore=("size code",)) == [("Mug", "size width", "9")]
    with pytest.raises(dsg.DSGError, match="has no column 'size cod'"):
        facts([row], ignore=("size cod",))


def test_a_template_meets_a_private_column_only_by_name(save, capsys):
    data = str(save("a.csv", f"name,role,password\nAnn,editor,{SECRET}\n"))
    main(["generate", str(save("all.jinja", "{{ row.values() | join(' ') }}")), data])
    main(["generate", str(save("named.jinja", "{{ password }}")), data])
    assert capsys.readouterr().out.splitlines() == ["editor Ann", SECRET]
