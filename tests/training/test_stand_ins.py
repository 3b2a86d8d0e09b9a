import pytest

from dsg.data import Columns, Example, Triple
from dsg.realise.wording import Wording
from dsg.settings import DataSettings
from dsg.training.cleaning import is_verified
from dsg.training.corpus import read_corpus
from dsg.training.curation import cleaned
from dsg.training.stand_ins import has_open_relations, stand_ins


def pair(name, text="", **values):
    return Example(name, tuple(Triple(name, relation, value) for relation, value in values.items()), (text,))


@pytest.mark.parametrize(("single", "common", "expected"), [(10, 100, True), (9, 100, False), (10, 2000, False)])
def test_relations_are_open_where_enough_occur_once(single, common, expected):
    pairs = [pair("Orra", **{f"field {n}": "red"}) for n in range(single)] + [pair("Orra", colour="red")] * common
    assert has_open_relations(pairs) == expected


def test_the_realiser_writes_for_new_sets_of_relations_and_the_smallest_first():
    kept = [pair("Orra", director="Ann Tolby", genre="comedy film")]
    dropped = [
        pair("Vesk", director="Ben Sayle", producer="Ida Marr", composer="Tom Reed"),
        pair("Zanth", director="Ben Sayle", genre="horror film"),
        pair("Pellam", director="Ben Sayle"),
    ]
    assert [each.id for each in stand_ins(kept, dropped, 9, Wording())] == ["Pellam", "Vesk"]
    assert [each.texts for each in stand_ins(kept, dropped, 1, Wording())] == [("Pellam is directed by Ben Sayle.",)]


def test_a_stand_in_has_the_triples_of_one_head():
    triples = (
        Triple("Ben Sayle", "occupation", "baker"),
        *pair("Vesk", director="Ben Sayle", producer="Ida Marr").triples,
    )
    (found,) = stand_ins([], [Example("1", triples, ("",))], 1, Wording())
    assert found.triples == triples[1:] and "baker" not in found.texts[0]


def trained_on(toy, relations, realised):
    names = [each.triples[0].head for each in toy[:160]]
    rows = [pair(name, f"{name} is a kettle.", type="kettle") for name in names[:120]]
    for number, name in enumerate(names[120:]):
        text = f"{name} is a quux{'abcdefghij'[number % 10]}{'klmn'[number // 10]} by Ann Tolby."
        rows.append(pair(name, text, **{relations[number % len(relations)]: "Ann Tolby"}))
    return cleaned(read_corpus(rows, rows[:2], Columns()), DataSettings(clean=True, realised=realised)).splits[0]


def test_only_open_relations_get_stand_ins_and_no_more_than_their_share(toy):
    many = [f"maker of part {number}" for number in range(40)]
    added = trained_on(toy, many, 0.1)[120:]
    assert len(added) == 12 and all(is_verified(each) and "quux" not in each.texts[0] for each in added)
    assert len(trained_on(toy, many, 0.0)) == len(trained_on(toy, ["maker"], 0.1)) == 120
