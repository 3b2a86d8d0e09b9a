"""Our forward pass against transformers' own, on a tiny model with random weights."""

import pytest
import torch
import transformers
from hypothesis import given, settings
from hypothesis import strategies as st

from dsg.auditing.verifier import deberta
from dsg.auditing.verifier.deberta import Deberta
from dsg.devices import using_threads

V3 = {"relative_attention": True, "share_att_key": True, "pos_att_type": ["p2c", "c2p"], "norm_rel_ebd": "layer_norm"}
SIZE = {"hidden_size": 16, "pooler_hidden_size": 16, "intermediate_size": 24, "num_attention_heads": 2}
SIZE |= {"vocab_size": 20, "num_hidden_layers": 2, "max_position_embeddings": 40, "initializer_range": 0.4}
# The first has buckets of several distances, and the second has distances beyond its table.
LAYOUTS = [
    {"position_buckets": 8, "position_biased_input": False},
    {"max_relative_positions": 6, "type_vocab_size": 2},
]
QUESTIONS = st.lists(st.lists(st.integers(1, 19), min_size=1, max_size=40), min_size=1, max_size=14)


def tiny(**layout):
    torch.manual_seed(0)
    model = transformers.DebertaV2ForSequenceClassification(transformers.DebertaV2Config(**V3 | SIZE | layout))
    for name, weight in model.named_parameters():
        if name.endswith("bias"):
            torch.nn.init.normal_(weight, std=0.2)
    return model.eval().requires_grad_(False)


def encoded(questions):
    return [
        {"input_ids": ids, "token_type_ids": [int(2 * at > len(ids)) for at in range(len(ids))]} for ids in questions
    ]


def expected(model, questions):
    alone = ({name: torch.tensor([ids]) for name, ids in each.items()} for each in encoded(questions))
    return torch.cat([model(**inputs).logits for inputs in alone])


@pytest.fixture(scope="module", params=LAYOUTS)
def model(request):
    return tiny(**request.param)


@settings(max_examples=15, deadline=None)
@given(QUESTIONS, st.integers(1, 2))
def test_each_question_gets_the_logits_that_it_would_alone(model, questions, threads):
    assert Deberta.takes(model)
    with using_threads(threads):
        found = Deberta(model, exact=True)(encoded(questions))
    torch.testing.assert_close(found, expected(model, questions), atol=1e-4, rtol=1e-4)


@pytest.mark.parametrize(("bfloat16", "slack"), [(False, 0.01), (True, 0.15)])
def test_16_bit_matrices_keep_the_logits(model, monkeypatch, bfloat16, slack):
    monkeypatch.setattr(deberta, "has_bfloat16", lambda device: bfloat16)
    questions = [list(range(1, stop)) for stop in (3, 20, 9)]
    found = Deberta(model, exact=False)(encoded(questions))
    torch.testing.assert_close(found, expected(model, questions), atol=slack, rtol=0)


@pytest.mark.parametrize(
    "layout",
    [{"conv_kernel_size": 3}, {"share_att_key": False}, {"pos_att_type": ["c2p"]}, {"relative_attention": False}],
)
def test_other_layouts_are_left_to_transformers(layout):
    assert not Deberta.takes(tiny(**layout))
