"""Each score against an independent implementation, or against values worked out from its definition."""

import math
import shutil
import tarfile

import pytest
import sacrebleu
from hypothesis import given
from hypothesis import strategies as st

from dsg.data import Example, Triple, read_examples
from dsg.errors import DSGError
from dsg.metrics import evaluate
from dsg.metrics.protocols import PROTOCOLS
from dsg.metrics.ptb import ptb_words

REFERENCES = [
    [
        "Mira Voss (born 4 May 1961) is a Norwegian sculptor.",
        "Born on 4 May 1961, Mira Voss is a sculptor from Norway.",
    ],
    ["Lake Orra is 12.5 km long, and lies in Norway."],
    [
        "The Copper Kettle isn't family-friendly; it serves Thai food.",
        "Thai food is served at The Copper Kettle.",
        "The Copper Kettle, a Thai restaurant, is for adults only.",
    ],
    ["Tolby's port was built by Dr. Anna Reed in 1902.", "Anna Reed built the port of Tolby in 1902."],
]
OUTPUTS = [
    "Mira Voss, born 4 May 1961, is a famous sculptor from Norway.",
    "Lake Orra is 12.5 km long, and lies in Norway.",
    "The Copper Kettle serves Thai Thai meals.",
    "In 1902 Anna Reed constructed Tolby's port.",
]
STREAMS = [[texts[slot] if slot < len(texts) else None for texts in REFERENCES] for slot in range(3)]
ADA = Example(
    "1",
    (Triple("ada lovelace", "birth place", "london"), Triple("ada lovelace", "occupation", "mathematician")),
    ("ada lovelace was an english mathematician born in london .",),
)


def score(metric, outputs=OUTPUTS, references=REFERENCES, protocol="e2e", **options):
    data = [Example(str(row), (Triple("x", "row", str(row)),), tuple(texts)) for row, texts in enumerate(references)]
    return evaluate(outputs, data, protocol, metrics=[metric], resamples=0, **options)


@pytest.mark.parametrize(
    ("protocol", "lowercase", "tokenize"), [("e2e", True, "13a"), ("entdesc", False, "none"), ("amr", True, "none")]
)
def test_bleu_and_chrf_equal_sacrebleu(protocol, lowercase, tokenize):
    bleu = sacrebleu.corpus_bleu(OUTPUTS, STREAMS, lowercase=lowercase, tokenize=tokenize)
    chrf = sacrebleu.CHRF(word_order=2, lowercase=lowercase).corpus_score(OUTPUTS, STREAMS)
    assert score("bleu", protocol=protocol)["bleu"] == pytest.approx(bleu.score)
    assert score("chrf++", protocol=protocol)["chrf++"] == pytest.approx(chrf.score)


def test_only_webnlg_lets_a_missing_reference_cancel_the_brevity_penalty():
    outputs, references = ["a b c d"], [["a b c d e f g h i j"]]
    assert score("bleu", outputs, references, "webnlg")["bleu"] == pytest.approx(100)
    assert score("bleu", outputs, references, "e2e")["bleu"] == pytest.approx(100 * math.exp(1 - 10 / 4))


def test_webnlg_uses_three_references():
    references = [["p", "q", "r", "a b c d"]]
    assert score("bleu", ["a b c d"], references, "webnlg")["bleu"] == 0
    assert score("bleu", ["a b c d"], references, "e2e")["bleu"] == pytest.approx(100)


def test_chinese_is_scored_over_characters():
    outputs, references = ["今日沪指上涨百分之二"], [["今日沪指下跌百分之二"]]
    expected = sacrebleu.corpus_bleu(outputs, references, tokenize="zh").score
    assert score("bleu", outputs, references, tokenizer="zh")["bleu"] == pytest.approx(expected)
    assert score("rouge_l", outputs, references, tokenizer="zh")["rouge_l"] == pytest.approx(0.8)


sentences = st.lists(st.sampled_from("abcdef"), min_size=1, max_size=14).map(" ".join)


@given(sentences, st.lists(sentences, min_size=1, max_size=3))
def test_ter_equals_sacrebleu(output, references):
    assert score("ter", [output], [references])["ter"] == pytest.approx(
        sacrebleu.sentence_ter(output, references).score
    )


def test_rouge_l_and_cider_equal_pycocoevalcap():
    # Its version 1.2, after its Stanford tokeniser.
    rouge, cider = score("rouge_l"), score("cider")
    assert rouge.per_example("rouge_l") == pytest.approx([0.75, 1, 0.57009346, 0.34923664])
    assert cider.per_example("cider") == pytest.approx([3.92772569, 10, 2.18815222, 2.68444369])
    assert (rouge["rouge_l"], cider["cider"]) == pytest.approx((0.66733252, 4.70008040))


def test_nist_equals_nltk_with_one_reference():
    # corpus_nist of nltk 3.10 on lower-cased 13a tokens. With more references, nltk departs from mteval.
    assert score("nist", references=[texts[:1] for texts in REFERENCES])["nist"] == pytest.approx(4.12361599)


def test_nist_pools_references():
    # Of six reference words, a and b occur twice and d once. "a b" follows half of the a's, "b d" half of the b's.
    unigrams, bigrams = (2 * math.log2(3) + math.log2(6)) / 3, (1 + 1) / 2
    assert score("nist", ["a b d"], [["a b c", "b d a"]])["nist"] == pytest.approx(unigrams + bigrams)
    # Two thirds of the length halves the score.
    assert score("nist", ["a b"], [["a b c", "b d a"]])["nist"] == pytest.approx((math.log2(3) + 1) / 2)


def test_meteor_equals_the_java_program():
    pytest.importorskip("pycocoevalcap", reason="the meteor extra is not installed")
    if not shutil.which("java"):
        pytest.skip("Java is not installed")
    # As the program's own EVAL command gives them.
    meteor = score("meteor")
    assert meteor["meteor"] == pytest.approx(0.46025622)
    assert meteor.per_example("meteor") == pytest.approx([0.46513658, 1, 0.32537318, 0.40614252])


def test_meteor_is_never_replaced(monkeypatch):
    monkeypatch.setenv("PATH", "")
    with pytest.raises(DSGError, match=r"needs Java|\[meteor\]"):
        score("meteor")


@pytest.mark.parametrize(
    ("output", "weight", "expected"),
    [
        ("ada lovelace was a mathematician born in london .", 0.5, (0.7407, 0.8063, 0.7721)),
        ("ada lovelace was a mathematician born in london .", None, (0.7407, 0.6501, 0.6924)),
        ("ada lovelace was a poet born in paris .", 0.5, (0.2778, 0.1343, 0.1811)),
        ("ada lovelace was a poet born in paris .", None, (0.2778, 0.0271, 0.0493)),
    ],
)
def test_parent_equals_its_authors_script(output, weight, expected):
    scores = evaluate([output], [ADA], metrics=["parent"], parent_lambda=weight)
    assert (scores["parent_precision"], scores["parent_recall"], scores["parent"]) == pytest.approx(expected, abs=5e-5)


def test_parent_takes_the_best_reference_and_reads_underscores_as_spaces():
    triples = tuple(Triple("Ada_Lovelace", relation, tail) for _, relation, tail in ADA.triples)
    example = Example("1", triples, ("london has a mathematician called ada lovelace", *ADA.texts))
    scores = evaluate(["Ada Lovelace was a mathematician born in London."], [example], metrics=["parent"])
    assert scores["parent"] == pytest.approx(0.7721, abs=5e-5)


def test_overgenerated_ngrams_and_length():
    example = Example("1", (Triple("Ada_Lovelace", "birthPlace", "London"),))
    scores = evaluate(["Ada Lovelace, the poet, has the birth place London."], [example])
    # Without stop words: "ada lovelace poet birth place london" against "ada lovelace birth place london".
    assert [scores[f"overgenerated_{n}"] for n in range(1, 6)] == [1, 2, 3, 3, 2]
    assert scores["length"] == 9


def test_empty_outputs_score_nothing():
    data = [Example(str(row), ADA.triples[row:], tuple(texts[:1])) for row, texts in enumerate(REFERENCES[:2])]
    scores = dict(evaluate(["", " "], data))
    assert scores.pop("ter") == 100
    # These references hold no word of the data, so PARENT takes their recall as 1, and the data's as its floor.
    assert scores.pop("parent_recall") == pytest.approx(1e-5**0.5)
    assert scores == pytest.approx(dict.fromkeys(scores, 0), abs=1e-4)


@pytest.mark.parametrize(
    ("text", "stanford"),
    [
        (
            "The U.S. firm AT&T can't pay £20-25 (or $3,000.50).",
            "the u.s. firm at&t ca n't pay # 20-25 -lrb- or $ 3,000.50 -rrb-",
        ),
        (
            "“O'Neill’s” well-known inn — rated 5/5 — opens at 9:30...",
            "o'neill 's well-known inn rated 5/5 opens at 9:30",
        ),
        (
            "J. R. Smith, Jr. cannot see St. Ives; it's 1.5-litre No. 7.",
            "j. r. smith jr. can not see st. ives it 's 1.5-litre no. 7",
        ),
        ("Łódź [sic] has 5 out of 5, e.g. -3.5 °C!", "łódź -lsb- sic -rsb- has 5 out of 5 e.g. -3.5 ° c"),
    ],
)
def test_treebank_words_equal_stanfords(text, stanford):
    assert ptb_words(text) == stanford.split()


@given(st.text("abN'19.,-/& é"))
def test_treebank_words_lose_no_letter_or_digit(text):
    assert [*filter(str.isalnum, "".join(ptb_words(text)))] == [*filter(str.isalnum, text.lower())]


@pytest.fixture(scope="module")
def webnlg_test(shared_data, tmp_path_factory):
    path = tmp_path_factory.mktemp("webnlg") / "test.xml"
    with tarfile.open(shared_data / "webnlg" / "webnlg_challenge_2017.tar.xz") as archive:
        path.write_bytes(archive.extractfile("webnlg_challenge_2017/test/testdata_with_lex.xml").read())
    return read_examples(path)


@pytest.mark.parametrize(
    ("name", "published"),
    [
        ("seen-cge-lw", {"bleu": 63.70, "chrf++": 76.81}),
        ("seen-t5-small", {"bleu": 65.05, "chrf++": 78.51}),
        ("seen-bart-base", {"bleu": 62.74}),
        ("unseen-t5-small", {"bleu": 45.37}),
        ("unseen-bart-base", {"bleu": 41.53}),
    ],
)
def test_webnlg_gives_the_published_figures(shared_data, webnlg_test, name, published):
    rows = (1, 971) if name.startswith("seen") else (972, 1862)
    outputs = shared_data / "webnlg" / "outputs" / f"{name}.txt"
    scores = evaluate(outputs, webnlg_test, "webnlg", rows=rows, metrics=published, resamples=0)
    assert dict(scores) == pytest.approx(published, abs=0.05)


@pytest.mark.parametrize(
    "text", ["दिल्ली भारत की राजधानी है", "சென்னை ஒரு பெரிய நகரம் ஆகும்", "ঢাকা একটি খুব বড় শহর", "שָׁלוֹם עַל כָּל הָעוֹלָם כֻּלּוֹ"]
)
def test_words_keep_their_combining_marks(text):
    assert all(protocol.words(text) == text.split() for protocol in PROTOCOLS.values())
    output = " ".join(["x", *text.split()[1:]])
    assert score("rouge_l", [output], [[text]])["rouge_l"] == pytest.approx(0.8)
    assert score("length", [output], [[text]])["length"] == 5
