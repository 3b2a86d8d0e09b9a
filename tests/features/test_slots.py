import sys
from dataclasses import replace

import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

import dsg.text.chinese
from dsg.data import Example, Triple
from dsg.errors import DSGError
from dsg.features.featuriser import Featuriser
from dsg.features.slots import mentions
from dsg.features.table import FIELD, MAGNITUDE, NEGATIVE, POSITIVE, RARE_VALUE, SIGN, ZERO, TableFeaturiser
from dsg.generating.assets import Assets
from dsg.generating.model import Model
from dsg.models.learned_support import LearnedSupport
from dsg.settings import DataSettings
from dsg.training.presets import PRESETS

CITY = Example("", (Triple("New_Orra", "part of", "Orra"), Triple("New_Orra", "mayor", "Ada Lim")))


@pytest.fixture(scope="module")
def assets(toy):
    return Assets.learn(toy[:60], DataSettings(vocabulary_size=400, slots=4))


@pytest.fixture(scope="module")
def delexicalised(assets):
    torch.manual_seed(0)
    settings = PRESETS["mgcn"].updated({"delexicalise": True, "width": 8, "state_width": 6, "copy": False})
    return Model(settings.model, settings.search, assets, None)


@pytest.mark.parametrize(
    ("text", "found"),
    [
        ("New Orra, in Orra's west", ["New Orra", "Orra"]),
        ("Orrawood has 112, 12.5 or 3.12", []),
        ("up 12% to 1,200.50.", ["12", "1,200.50"]),
        ("在Orra涨12点", ["Orra", "12"]),
    ],
)
def test_a_mention_is_the_longest_whole_name_or_number(text, found):
    assert [
        text[start:end] for start, end, _ in mentions(text, {"Orra": 1, "New Orra": 2, "12": 3, "1200.5": 4})
    ] == found


@given(
    st.lists(st.sampled_from(["New Orra", "Orra", "Ada Lim", " ", " ", "(", "'s", "-", "x", "涨", "\x01"])).map("".join)
)
def test_filling_the_slots_gives_the_text_back(delexicalised, text):
    featuriser = delexicalised.featuriser
    ids = featuriser.restore(CITY, featuriser.target(CITY, text).ids)
    assert featuriser.tokenizer.decode(ids) == " ".join(text.split())


def test_the_root_and_topics_are_hidden_in_graph_and_text(delexicalised):
    featuriser, example = delexicalised.featuriser, replace(CITY, root="Ada Lim", topics=("New_Orra",))
    first, second = featuriser.slots[:2]
    source, target = featuriser(example)["tokens"].tolist(), featuriser.target(example, "New Orra chose Ada Lim").ids
    assert [index for index in source if index >= first] == [first, second]
    assert featuriser.tokenizer.decode(source) == "part of Orra mayor"
    assert (target[0], featuriser.tokenizer.decode(target), target[-1]) == (second, "chose", first)


def test_an_output_holds_no_empty_slot_and_no_unknown_word(delexicalised):
    tokenizer, example = delexicalised.featuriser.slotted, replace(CITY, root="Ada Lim")
    lean = torch.zeros(len(tokenizer.pieces))
    lean[tokenizer.unk], lean[tokenizer.slots[1]], lean[tokenizer.slots[0]] = 90, 60, 30
    with delexicalised.network.output.register_forward_hook(lambda module, inputs, logits: logits + lean):
        assert delexicalised.generate([example], max_length=2, beam=1) == ["Ada Lim Ada Lim"]


def test_a_number_is_one_token_with_its_sign_and_size(assets):
    featuriser = TableFeaturiser(assets.tokenizer, assets.wording)
    example = Example("", tuple(Triple("", "change", cell) for cell in ("-1.25%", "+1.25", "0.00", "$12,500.75")))
    features = featuriser(example)
    numbers = features["cells"][SIGN] > 0
    tokens, cells = features["tokens"][numbers].tolist(), features["cells"][:, numbers]
    assert tokens == [featuriser.slots[n] for n in (0, 0, 1, 2)]
    assert cells[SIGN].tolist() == [NEGATIVE, POSITIVE, ZERO, POSITIVE]
    assert cells[MAGNITUDE].tolist() == [13, 13, 1, 29]
    assert set(cells[FIELD]) == {RARE_VALUE}


def test_numbers_beyond_the_slots_are_spelled_out(assets):
    featuriser = TableFeaturiser(assets.tokenizer, assets.wording)
    example = Example("", tuple(Triple("", "occupation", f"{n}.5") for n in range(6)))
    assert assets.tokenizer.decode(featuriser(example)["tokens"].tolist()) == "4.5 5.5"


def test_only_a_chinese_corpus_needs_jieba(toy, monkeypatch):
    monkeypatch.setitem(sys.modules, "jieba", None)
    monkeypatch.setattr(dsg.text.chinese, "_jieba", dsg.text.chinese._jieba.__wrapped__)
    chinese = replace(CITY, texts=("市长是林爱达。",))
    assert not Assets.learn([*toy[:9], chinese], DataSettings(slots=4)).tokenizer.symbols.chinese
    with pytest.raises(DSGError, match=r"\[chinese\]"):
        Assets.learn([chinese], DataSettings(slots=4))


@pytest.mark.parametrize("overrides", [{"delexicalise": True}, {"encoder": "table"}])
def test_a_vocabulary_without_slots_is_refused(toy_assets, overrides):
    settings = PRESETS["s2s"].updated(overrides)
    for attempt in (settings.check, lambda: Model(settings.model, settings.search, toy_assets, None)):
        with pytest.raises(DSGError, match="--slots"):
            attempt()


def test_the_estimator_rates_words_by_the_names_that_slots_hide(delexicalised, assets):
    features, plain = torch.randn(2, len(assets.tokenizer.pieces), 4), Featuriser(assets.tokenizer, assets.wording)
    sources = torch.from_numpy(delexicalised.featuriser(CITY)["tokens"])[None]
    (weights,) = LearnedSupport(features, plain).vocabulary([CITY], sources)
    expected = (features[0][plain(CITY)["tokens"]] @ features[1].T).amax(0).sigmoid()
    torch.testing.assert_close(weights, torch.cat([expected[:-4], torch.ones(4)]))
