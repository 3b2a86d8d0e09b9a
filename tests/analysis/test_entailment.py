import json

import pytest

from dsg.analysis.audit import audit
from dsg.analysis.entailment import Claim, Entailment
from dsg.cli import main
from dsg.data import Example, Triple
from dsg.errors import DSGError

VOCABULARY = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "ada", "london", "entered", "world", "left", "born", "in", "was", "."]
ENTAILED = ["Ada was born in London.", "She entered the world screaming.", "Ada was born in 1999."]
NOT_ENTAILED = ["Ada left London.", "She left screaming loudly."]
PREMISE = "Ada's birth place is London."


def save_classifier(folder, labels):
    """A one-layer BERT, trained here to believe the sentences of ENTAILED and no others."""
    import torch
    from transformers import BertConfig, BertForSequenceClassification, BertTokenizer

    (folder / "vocab.txt").write_text("\n".join(VOCABULARY))
    tokenizer = BertTokenizer.from_pretrained(folder)
    torch.manual_seed(0)
    size = {"hidden_size": 16, "intermediate_size": 16, "num_hidden_layers": 1, "num_attention_heads": 2}
    config = BertConfig(vocab_size=len(tokenizer), max_position_embeddings=48, id2label=dict(enumerate(labels)), **size)
    model = BertForSequenceClassification(config).eval()
    sentences = ENTAILED + NOT_ENTAILED
    batch = tokenizer([PREMISE] * len(sentences), sentences, padding=True, return_tensors="pt")
    targets = torch.tensor([int(sentence in ENTAILED) for sentence in sentences])
    optimiser = torch.optim.Adam(model.parameters(), 0.01)
    for _ in range(80):
        optimiser.zero_grad()
        model(**batch, labels=targets).loss.backward()
        optimiser.step()
    model.save_pretrained(folder)
    tokenizer.save_pretrained(folder)
    return folder


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return save_classifier(tmp_path_factory.mktemp("nli"), ["neutral", "ENTAILMENT", "contradiction"])


@pytest.fixture(scope="module")
def model(folder):
    return Entailment(folder)


def spans(text, model):
    (found,) = audit([Example("1", (Triple("Ada", "birthPlace", "London"),), (text,))], nli=model)
    return [(text[finding.start : finding.end], finding.kind) for finding in found.findings], found.unsupported_words


def test_a_paraphrase_is_cleared_and_an_invention_is_not(model):
    text = "Ada was born in London. She entered the world screaming. She left screaming loudly."
    assert spans(text, None)[1] == 9
    assert spans(text, model) == ([("She left screaming loudly", "phrase")], 4)


def test_a_wrong_relation_is_found(model):
    assert spans("Ada left London.", None) == ([], 0)
    assert spans("Ada left London.", model) == ([("Ada left London", "entailment")], 3)


def test_a_wrong_figure_is_never_cleared(model):
    assert model.probabilities([Claim(PREMISE, "Ada was born in 1999.")])[0] > 0.9
    assert ("1999", "date") in spans("Ada was born in 1999.", model)[0]


def test_what_is_too_long_is_counted_and_not_cut(model, caplog):
    text = "Ada left London" + ", and Ada" * 20
    assert spans(text, model) == spans(text, None)
    assert "1 sentences, with their data, are too long" in caplog.text


def test_a_run_warns_once_however_many_claims_are_too_long(model, caplog):
    claims = [Claim(PREMISE, f"{number} " + "Ada left " * 30 * (number % 2)) for number in range(400)]
    assert [chance is None for chance in model.probabilities(claims)] == [False, True] * 200
    assert [message.split(",")[0] for message in caplog.messages] == ["warning: 200 sentences"]


def test_the_flag(folder, tmp_path):
    record = {"triples": [["Ada", "birthPlace", "London"]], "text": "Ada left London."}
    (tmp_path / "in.jsonl").write_text(json.dumps(record))
    flags = ["-o", str(tmp_path / "out.jsonl"), "--weights", str(tmp_path / "weights.jsonl"), "--fail-above", "0"]
    assert main(["audit", str(tmp_path / "in.jsonl"), *flags]) == 0
    assert main(["audit", str(tmp_path / "in.jsonl"), *flags, "--nli", str(folder)]) == 1
    assert json.loads((tmp_path / "weights.jsonl").read_text())["weights"] == [0, 0, 0]


def test_other_models_are_refused(tmp_path):
    with pytest.raises(DSGError, match="cannot be loaded"):
        Entailment(tmp_path)
    (tmp_path / "config.json").write_text('{"model_type": "bert", "id2label": {"0": "happy", "1": "sad"}}')
    with pytest.raises(DSGError, match="its labels are happy, sad"):
        Entailment(tmp_path)
