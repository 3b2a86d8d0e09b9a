from collections import Counter

import pytest
from hypothesis import given
from hypothesis import strategies as st

from dsg.data import Example, Triple, read_examples
from dsg.features.amr_gloss import GlossFeaturiser, gloss
from dsg.features.featuriser import RELATION, GroupedFeaturiser
from dsg.realise.wording import Wording

ROLES = ["ARG0", "ARG1", "ARG1-of", "mod", "poss", "op1", "op2", "time"]
SLEEP = Example("1", (Triple("s", "ARG0", "b"),), labels={"s": "sleep", "b": "baker"}, root="s", extra={"amr": ""})


@pytest.mark.parametrize(
    ("graph", "words"),
    [
        (
            "(w / want-01 :ARG1 (g / go-02 :ARG0 b) :polarity - :ARG0 (b / boy :mod (l / little)))",
            "( little boy ) not want ( boy go )",
        ),
        ("(g / give-up-07 :ARG1 (a / amr-unknown) :time (n / now))", "what is give up time now"),
        ("(m / man :ARG0-of (s / sell-01 :ARG1 (h / hat :poss (i / i))))", "man that ( sell ( I own hat ) )"),
        ("(a / and :op1 (b / boy) :op2 (g / girl) :op3 (f / fox) :mode interrogative)", "boy and girl , fox ?"),
        ('(c / city :wiki - :name (n / name :op1 "Orra" :op2 "B-6") :quant -2)', "-2 city named Orra B-6"),
        ("(s / sheep)", "sheep"),
    ],
)
def test_a_graph_reads_in_english_order(graph, words, tmp_path):
    (tmp_path / "in.amr").write_text(graph)
    assert " ".join(unit.words for unit in gloss(read_examples(tmp_path / "in.amr")[0])) == words


@given(st.lists(st.tuples(st.sampled_from("abcde"), st.sampled_from(ROLES), st.sampled_from("abcde")), max_size=9))
def test_every_edge_is_glossed_once_whatever_the_cycles(edges):
    graph = Example("1", tuple(Triple(*edge) for edge in edges), labels={key: key for key in "abcde"}, root="a")
    units = list(gloss(graph))
    further = Counter(unit.words for unit in units if unit.role != RELATION)
    further.subtract(tail for _, _, tail in edges)
    assert further["a"] == 1 and all(further[key] in (0, key in {edge[0] for edge in edges}) for key in "bcde")
    marks = Counter(unit.words for unit in units)
    assert marks["("] == marks[")"] and marks["time"] == sum(role == "time" for _, role, _ in edges)


def test_only_amr_is_glossed(toy_assets, toy):
    ours, plain = (kind(toy_assets.tokenizer, Wording(tokenised=True)) for kind in (GlossFeaturiser, GroupedFeaturiser))
    assert ours(SLEEP)["tokens"].tolist() == [*toy_assets.tokenizer.encode("baker sleep").ids, toy_assets.tokenizer.eos]
    assert ours(toy[1])["tokens"].tolist() == plain(toy[1])["tokens"].tolist()
    assert ours.target(toy[1], "A judge .") == plain.target(toy[1], "A judge .")


@given(st.lists(st.sampled_from(["do n't", "it 's", "go , :", "no ...", '"', "3.5", "why ?", "Łódź ."]), min_size=1))
def test_a_tokenised_text_is_taught_joined_and_comes_back_tokenised(toy_assets, words):
    tokenizer, text = toy_assets.tokenizer, " ".join(words)
    featuriser = GlossFeaturiser(tokenizer, Wording(tokenised=True))
    ids, offsets = featuriser.target(SLEEP, text)
    assert tokenizer.decode(ids) == " ".join(word.replace(" ", "") for word in words)
    assert {at for span in offsets for at in range(*span)} >= {at for at, sign in enumerate(text) if sign != " "}
    assert offsets[-1][1] == len(text)
    assert tokenizer.decode(featuriser.restore(SLEEP, [*ids, tokenizer.eos])) == text
    assert GlossFeaturiser(tokenizer, Wording()).restore(SLEEP, ids) == ids
