import pytest
from hypothesis import given
from hypothesis import strategies as st

from dsg.features.subwords import Subwords

TEXTS = st.text(st.one_of(st.sampled_from(' ab("$1.▁Łź上\n'), st.characters(exclude_categories=["Cs"])), max_size=30)


@given(TEXTS)
def test_any_text_can_be_spelled(toy_assets, text):
    tokenizer = toy_assets.tokenizer
    ids = tokenizer.encode(text).ids
    assert tokenizer.unk not in ids
    assert tokenizer.decode(ids) == " ".join(text.split())


@given(TEXTS)
def test_offsets_are_ordered_and_cover_all_but_white_space(toy_assets, text):
    offsets = toy_assets.tokenizer.encode(text).offsets
    assert [start for start, _ in offsets] == sorted(start for start, _ in offsets)
    assert {at for span in offsets for at in range(*span)} == {at for at, c in enumerate(text) if not c.isspace()}


@pytest.mark.parametrize("text", ["(Bako 12)", '"Bako 12"', "is Bako 12.", "上Bako 12", "$Bako 12"])
def test_a_name_splits_alike_wherever_it_stands(toy_assets, text):
    name, ids = (toy_assets.tokenizer.encode(part).ids for part in ("Bako 12", text))
    assert any(ids[at : at + len(name)] == name for at in range(len(ids)))


def test_a_text_cannot_spell_a_special_id(toy_assets):
    assert min(toy_assets.tokenizer.encode("<entity> </s> <pad> <glue>").ids) > 6


def test_an_alphabet_larger_than_the_vocabulary_is_no_error():
    text = "".join(map(chr, range(0x4E00, 0x5200)))
    tokenizer = Subwords.learn([text], 300)
    assert tokenizer.decode(tokenizer.encode(text).ids) == text


def test_a_number_splits_alike_whatever_punctuation_follows_it():
    years = [str(year) for year in range(1950, 1960)]
    subwords = Subwords.learn([f"(born {year}) in {year}, or {year}." for year in years] * 20 + years, 400)
    for year in years:
        alone = subwords.encode(year).ids
        assert [subwords.encode(year + mark).ids[:-1] for mark in "),."] == [alone] * 3
    assert not any("\ue000" in piece for piece in subwords.pieces)
