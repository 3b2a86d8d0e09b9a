"""`dsg train` up to its prepared folder, with a teacher whose search is a rule."""

import json
from dataclasses import replace

import pytest

import dsg
from dsg.data import Triple
from dsg.data.amr import is_amr
from dsg.errors import DSGError
from dsg.generating.assets import Assets
from dsg.generating.choosing import Candidate
from dsg.training import run, teacher
from dsg.training.cleaning import is_verified
from dsg.training.corpus import Corpus
from tests.stand_ins import serving


class Prepared(Exception):
    pass


def believing(questions):
    return ["stated"] * len(questions)


@pytest.fixture
def mentor(untrained):
    model = untrained()
    model.asked = []

    def candidates(parts, settings, batch_size=1, most=None):
        for part in parts:
            model.asked.append(part.id)
            head, _, job = part.triples[0]
            yield [Candidate(f"{head} is a {job}.", False)]

    model.candidates = candidates
    return model


@pytest.fixture
def inputs(toy):
    return [replace(each, texts=()) for each in toy[:90:3]]


@pytest.fixture
def prepare(tmp_path, monkeypatch):
    def stop(*_):
        raise Prepared

    def train(data, **options):
        with pytest.raises(Prepared):
            dsg.train(data, tmp_path / "model", **{"verifier": believing, "vocabulary_size": 300} | options)
        folder = tmp_path / "model.training/data"
        splits = (dsg.read_examples(folder / f"{name}.jsonl") for name in ("train", "valid"))
        return [each for split in splits for each in split], Assets.load(folder)

    monkeypatch.setattr(run.Stage, "run", stop)
    return train


def test_passing_texts_join_the_datas_own(prepare, mentor, toy):
    rows = [toy[1], *(replace(each, texts=()) for each in toy[:90:3])]
    pairs, _ = prepare(rows, teacher=mentor, clean=False)
    assert {each.id for each in pairs if is_verified(each)} == {each.id for each in rows}
    assert toy[1] in pairs and all(each.texts for each in pairs)


def test_a_text_that_does_not_pass_is_not_learned(mentor, inputs, tmp_path):
    def denying(questions):
        return ["denied" if inputs[0].triples[0].head in claim else "stated" for _, claim in questions]

    rows, trained = [inputs[0], inputs[1], inputs[1]], teacher.TrainedTeacher(mentor, dsg.Columns())
    pairs = teacher.taught_pairs(trained, Corpus([rows, []], None, []), rows, denying, tmp_path)
    assert [each.id for each in pairs] == [inputs[1].id]


def test_an_input_is_taught_without_the_strays_that_the_teacher_leaves_out(prepare, mentor, inputs):
    mentor.assets = replace(mentor.assets, strays=False)
    rows = [replace(each, triples=(*each.triples, Triple("Dawn", "author", "Ben Zanth"))) for each in inputs]
    held = replace(rows[0], texts=("A text of its own.",))
    pairs, _ = prepare(rows, teacher=mentor, valid=[held], clean=False)
    # The last two are the validation pairs.
    assert [each.triples for each in pairs] == [each.triples for each in (*inputs[1:], held, inputs[0])]


def test_amr_graphs_without_texts_get_the_first_that_agrees(prepare, mentor, tmp_path, monkeypatch):
    graphs = [f"(s / sleep-01 :polarity - :ARG0 (b / {who}))\n\n" for who in ("king", "fox", "boy")]
    (tmp_path / "in.amr").write_text("# ::snt The king is awake.\n" + "".join(graphs))
    (tmp_path / "valid.amr").write_text("# ::snt A hat.\n(h / hat)")
    found = [("The fox sleeps.", False), ("The fox does not sleep and", True), ("The fox does not sleep.", False)]
    mentor.candidates = lambda parts, _: (mentor.asked.append(e.id) or [Candidate(*c) for c in found] for e in parts)
    monkeypatch.setattr("dsg.auditing.opening.shipped_verifier", None)
    options = {"teacher": mentor, "valid": tmp_path / "valid.amr"}
    with pytest.raises(DSGError, match="Leave out --verifier"):
        prepare(tmp_path / "in.amr", **options)
    pairs, _ = prepare(tmp_path / "in.amr", **options, verifier=None)
    assert [each.texts[0] for each in pairs] == ["The king is awake.", "The fox does not sleep.", "A hat."]
    assert mentor.asked == ["2", "3"] and all(map(is_amr, pairs))


def test_the_student_leaves_out_what_the_teacher_does(prepare, mentor, inputs):
    columns = dsg.Columns(subject="name", facts=("occupation", "code"), ignore=("shelf",))
    mentor.assets = replace(mentor.assets, unspoken={"code": False}, strays=False, columns=columns)
    rows = [{"name": e.triples[0].head, "occupation": e.triples[0].tail, "code": "X7", "shelf": "B2"} for e in inputs]
    pairs, assets = prepare(rows, teacher=mentor)
    assert len(pairs) == len(rows) and {t.relation for each in pairs for t in each.triples} == {"occupation"}
    assert (assets.unspoken, assets.strays, assets.columns.ignore) == ({"code": False}, False, ("shelf",))

    rows[0]["text"] = rows[1]["text"] = "{name} is a {occupation} with the code X7.".format(**rows[0])
    assert prepare(rows, teacher=mentor, clean=False, overwrite=True)[1].unspoken == {}


def test_an_error_or_other_data_does_not_lose_the_teachers_texts(prepare, mentor, inputs, monkeypatch):
    def full(*_):
        raise DSGError("The disk is full.")

    monkeypatch.setattr(teacher.TrainedTeacher, "together", 8)
    with monkeypatch.context() as patch, pytest.raises(DSGError, match="disk"):
        patch.setattr(run, "write_prepared", full)
        prepare(inputs[1:], teacher=mentor)
    mentor.asked.clear()
    assert len(prepare(inputs, teacher=mentor)[0]) == len(inputs) and mentor.asked == [inputs[0].id]

    mentor.network.source_embedding.weight.data += 1
    with pytest.raises(DSGError, match="other data or settings"):
        prepare(inputs, teacher=mentor)
    prepare(inputs, teacher=mentor, overwrite=True)
    assert len(mentor.asked) == 1 + len(inputs)


def test_a_preset_that_verifies_by_habit_trains_without_the_verifier(prepare, toy, monkeypatch, caplog):
    def offline(*_):
        raise DSGError("It cannot be loaded.")

    monkeypatch.setattr("dsg.auditing.opening.shipped_verifier", offline)
    with pytest.raises(DSGError, match="cannot be loaded"):
        prepare(toy[:20], verifier=None, verify=True)
    habit = run.preset_settings("hvmha").updated({"verify": True})
    monkeypatch.setattr(run, "preset_settings", lambda name: habit)
    assert prepare(toy[:20], verifier=None)[0] and "only the values are checked" in caplog.text


def test_no_more_than_the_most_pairs_are_verified(prepare, mentor, inputs, toy, stand_in, tmp_path):
    dsg.prepare(toy[:40], tmp_path / "data", clean=True, vocabulary_size=300)
    assert not stand_in.asked
    prepare(toy[:40], valid=toy[40:60], verifier=None, verify=True, clean=True, most_pairs=25)
    assert len(stand_in.asked) == 25
    stand_in.asked.clear()
    pairs, _ = prepare(inputs, teacher=mentor, verifier=None, clean=False, most_pairs=10, overwrite=True)
    assert len(stand_in.asked) == len({each.id for each in pairs}) == 10


def test_a_server_that_cleans_is_asked_for_the_named_model(prepare, toy):
    with serving(lambda body: "I cannot say.") as server:
        pairs, _ = prepare(toy[:6], verifier=server.url, model_name="mine", clean=True)
    assert {body["model"] for *_, body in server.seen} == {"mine"}
    assert pairs and not any(map(is_verified, pairs))


def test_a_verifier_that_would_do_nothing_is_refused(toy, tmp_path):
    with pytest.raises(DSGError, match="Add --clean"):
        dsg.train(toy[:20], tmp_path / "model", preset="s2st", verifier=believing)
    with pytest.raises(DSGError, match="Add --clean"):
        dsg.prepare(toy[:20], tmp_path / "data", verify=True)


def _retelling(body):
    record = json.loads(body["messages"][-1]["content"])
    return f"{record['name']} is a {record['occupation']}."


def test_a_language_model_teaches_only_its_passing_texts_in_the_datas_voice(prepare, inputs, toy, stand_in):
    liar = inputs[0].triples[0].head
    stand_in.marks("famous", absent=0.9)

    def answer(body):
        return f"{liar} is 93." if liar in json.dumps(body) else _retelling(body)

    with serving(answer) as server:
        pairs, _ = prepare(
            [*inputs, toy[1]], teacher=server.url, model_name="large", verifier=None, clean=False, tries=1
        )
    taught = [each for each in pairs if is_verified(each)]
    assert {each.id for each in taught} == {each.id for each in inputs[1:]}
    assert all(each.texts == ("{0} is a {2}.".format(*each.triples[0]),) for each in taught)
    assert {body["model"] for *_, body in server.seen} == {"large"}
    assert toy[1].texts[0].replace("famous ", "") in json.dumps(server.seen[0][2])


def test_a_language_model_is_not_paid_twice_for_its_teaching(prepare, inputs):
    asked = []

    def model(messages):
        asked.append(messages)
        if len(asked) == 10:
            raise KeyboardInterrupt
        return _retelling({"messages": messages})

    with pytest.raises(KeyboardInterrupt):
        prepare(inputs, teacher=model, verifier=None)
    assert len(prepare(inputs, teacher=model, verifier=None)[0]) == len(inputs) == len(asked) - 1


@pytest.mark.parametrize(
    ("options", "message"),
    [({"tries": 2}, "--tries is for a language"), ({"teacher": "template"}, "A template cannot")],
)
def test_what_no_teacher_can_use_is_refused(toy, tmp_path, options, message):
    with pytest.raises(DSGError, match=message):
        dsg.train(toy[:20], tmp_path / "model", **options)
