import json
import zipfile

import pytest

from dsg.data import Columns, columns_of, read_examples
from dsg.errors import DSGError

KETTLE = {"sku": "007", "name": "Orra Kettle", "Colour": "red", "size": "1.7 l", "description": "It is red."}
OLD = "An award-winning kettle that lasts for years."


def roles(row, **given):
    return columns_of(read_examples([row], Columns(**given)))


def test_roles_are_inferred_and_said(caplog):
    assert roles(KETTLE) == Columns("description", "name", "sku", ("Colour", "size"))
    assert "text: description; subject: name; id: sku; facts: Colour, size" in caplog.text


def test_names_match_in_any_case_and_spacing():
    row = {"Item No": "1", "productName": "Mug", "kind": "cup", "Web_Copy": "A mug."}
    assert roles(row, text="web copy", id="ITEM_NO") == Columns("Web_Copy", "productName", "Item No", ("kind",))


def test_chosen_columns_may_include_the_subject():
    [example] = read_examples([KETTLE], Columns(facts=("name", "size")))
    assert example.triples == (("Orra Kettle", "size", "1.7 l"),)
    assert (example.extra, example.extra.ignored) == ({}, {"Colour": "red"})


def test_ignored_columns():
    assert roles(KETTLE, ignore=("colour",)).facts == ("size",)


def test_the_subject_may_also_be_the_id():
    assert roles(KETTLE, id="name").subject == "name"


def test_names_that_only_sound_like_a_text_are_facts():
    row = {"name": "Amp", "reference": "A-17", "output": "200 W", "target audience": "young home musicians"}
    assert roles(row) == Columns(None, "name", None, ("reference", "output", "target audience"))


def test_roles_come_from_the_cells_when_names_tell_nothing(caplog):
    row = {"价格": "12", "商品": "水壶", "介绍": "这是一个红色的不锈钢水壶。"}
    assert roles(row) == Columns("介绍", "商品", None, ("价格",))
    assert "guessing that '商品'" in caplog.text


def test_numbers_without_a_subject_have_an_empty_head():
    assert read_examples([{"open": 3, "text": "Up."}])[0].triples == (("", "open", "3"),)


@pytest.mark.parametrize(("name", "cell"), [("old_description", OLD), ("2019", "The Orra Kettle lasts for years.")])
def test_an_old_description_does_not_vouch_for_the_text(caplog, name, cell):
    assert roles(KETTLE | {name: cell}).facts == ("Colour", "size")
    assert f"the prose column {name!r} is left out" in caplog.text


@pytest.mark.parametrize(("name", "given"), [("care", {}), ("old_description", {"facts": ("old_description",)})])
def test_prose_among_the_facts_is_warned_of(caplog, name, given):
    assert name in roles(KETTLE | {name: OLD}, **given).facts
    assert f"the column {name!r} is prose, yet counts as a fact" in caplog.text


def test_columns_of_prose_that_start_with_many_empty_cells():
    rows = [{"name": "Mug", "size": 1, "old description": "", "text": ""}] * 500
    last = read_examples([*rows, {"name": "Pan", "size": 2, "old description": OLD, "text": "A pan."}])[-1]
    assert (last.triples, last.texts) == ((("Pan", "size", "2"),), ("A pan.",))


def test_the_columns_that_dsg_added_are_no_facts():
    row = KETTLE | {"coverage": "12 m2", "generated": "It is very red.", "dsg_coverage": 0.5}
    assert roles(row, text="generated").facts == ("Colour", "size", "coverage")
    assert roles(KETTLE | {"unsupported": "golden", "unsupported_share": 0.2}).facts == ("Colour", "size")


def test_one_triple_a_row():
    row = {"title": "x", "subject": "Ada", "predicate": "born in", "object": "London", "text": "Ada."}
    assert read_examples([row], Columns(ignore=("title",)))[0].triples == (("Ada", "born in", "London"),)


def test_columns_of_the_same_name_each_give_a_fact(save):
    [example] = read_examples(save("a.csv", ",name,tag,tag\n0,Mug,green,tall\n"))
    assert example.triples == (("Mug", "tag", "green"), ("Mug", "tag", "tall"))


@pytest.mark.parametrize(
    ("row", "given", "message"),
    [
        (KETTLE, {"text": "descripton"}, "no column 'descripton'. Did you mean 'description'"),
        (KETTLE, {"text": "description", "facts": ("description",)}, "cannot also be"),
        ({"name": "a", "old text": OLD, "new text": OLD}, {}, "any of old text, new text. Name it with --text-column"),
        ({"name": "a", "size": "1"}, {}, "no text column. Name one with --text-column; its columns are: name, size"),
        (KETTLE | {"description": " "}, {}, "no texts"),
    ],
)
def test_roles_that_cannot_be_filled(row, given, message):
    with pytest.raises(DSGError, match=message):
        read_examples([row], Columns(**given), need_texts=True)


def test_rows_without_text_or_facts_are_kept_and_counted(caplog):
    rows = [KETTLE, KETTLE | {"sku": "8", "description": ""}, {"sku": "9"}, {"sku": "10", "name": "Pan"}]
    examples = read_examples(rows, need_texts=True)
    assert [example.nodes() for example in examples[2:]] == [[], ["Pan"]]
    assert "id 8 (and 2 more): the example has no text" in caplog.text
    assert "id 9: the example has no triples" in caplog.text


class TestSavedRoles:
    @pytest.fixture
    def saved(self):
        row = {"code": "1", "kind": "Mug", "Colour": "red", "cost": "2", "web": "A mug."}
        trained = roles(row, text="web", subject="kind", id="code", ignore=("cost",))
        return Columns.from_json(json.loads(json.dumps(trained.to_json())))

    def test_they_apply_without_the_text_column_and_keep_the_learned_spelling(self, saved, caplog):
        row = {"COLOUR": "blue", "Kind": "Pan", "cost": "3", "remarks": OLD}
        [example] = read_examples([row], Columns().with_saved(saved))
        assert (example.id, example.triples, example.texts) == ("1", (("Pan", "Colour", "blue"),), ())
        assert "warning" not in caplog.text

    def test_flags_win(self, saved):
        row = {"Colour": "blue", "kind": "Pan", "cost": "3", "maker": "Orra"}
        [example] = read_examples([row], Columns(subject="maker", facts=("cost",)).with_saved(saved))
        assert example.triples == (("Orra", "cost", "3"),)

    def test_a_missing_column_is_warned_of(self, saved, caplog):
        [example] = read_examples([{"Colour": "blue", "name": "Pan"}], Columns().with_saved(saved))
        assert example.triples == (("Pan", "Colour", "blue"),)
        assert "columns that it lacks: kind" in caplog.text

    def test_an_unrelated_table_gets_roles_of_its_own(self, saved, caplog):
        [example] = read_examples([{"name": "Pan", "size": "2"}], Columns().with_saved(saved))
        assert example.triples == (("Pan", "size", "2"),)
        assert "none of the model's columns" in caplog.text

    def test_they_do_not_touch_records(self, saved):
        examples = read_examples([{"triples": [["a", "r", "b"]], "text": "A."}], Columns().with_saved(saved))
        assert examples[0].texts == ("A.",)
        assert columns_of(examples) is None

    def test_damaged_roles(self):
        with pytest.raises(DSGError, match="damaged"):
            Columns.from_json({"facts": 3})


class TestAttributeLists:
    def test_the_name_is_the_subject_and_other_columns_are_no_facts(self):
        row = {"orig_mr": "name[Old], area[river]", "mr": "food[fish, chips], name[The Mill]", "ref": "It is a pub."}
        [example] = read_examples([row])
        assert example.triples == (("The Mill", "food", "fish, chips"),)
        assert example.texts == ("It is a pub.",)

    def test_a_list_is_known_by_its_cells(self):
        assert read_examples([{"input": "area[river], near[Inn [old]]"}])[0].triples == (
            ("", "area", "river"),
            ("", "near", "Inn [old]"),
        )

    def test_a_name_with_brackets_is_no_list(self):
        assert read_examples([{"model": "Kettle [red]", "size": "2"}])[0].triples == (("Kettle [red]", "size", "2"),)

    def test_a_broken_list_is_named_by_its_line(self, save):
        with pytest.raises(DSGError, match=r"line 3: 'area\[river' is not `attribute\[value\]`"):
            read_examples(save("a.csv", 'MR\n"name[A], area[town]"\n"name[B], area[river"\n'))

    def test_the_public_files(self, shared_data, tmp_path):
        with zipfile.ZipFile(shared_data / "e2e" / "e2e-dataset.zip") as archive:
            dev, test = (archive.extract(f"e2e-dataset/{name}set.csv", tmp_path) for name in ("dev", "test"))
        examples = read_examples(dev, need_texts=True)
        assert len(examples) == 4672
        assert len({example.data_key() for example in examples}) == 547
        assert len(read_examples(test, Columns().with_saved(columns_of(examples)))) == 630


@pytest.mark.parametrize(
    ("facts", "ignore", "relations"),
    [
        (None, (), ["Price*", "Price net", "Size"]),
        (("*",), (), ["Price*", "Price net", "Size"]),
        (("marked", "Size"), (), ["Size"]),
        (("pri*",), (), ["Price*", "Price net"]),
        (("Price*",), (), ["Price*"]),
        (None, ("*e*",), []),
        (("Price net",), ("pri*",), ["Price net"]),
        (("pri*",), ("Price net",), ["Price*"]),
    ],
)
def test_an_exact_name_beats_a_wildcard_and_marks_are_no_facts(save, facts, ignore, relations):
    path = save("a.csv", 'Name,Price*,Price net,Size,marked,Text\nMug,1,2,3,"[[0, 1]]",A mug.\n')
    (mug,) = read_examples(path, Columns(facts=facts, ignore=ignore))
    assert ([relation for _, relation, _ in mug.triples], mug.nodes()[0], mug.texts) == (relations, "Mug", ("A mug.",))
