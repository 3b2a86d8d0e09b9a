import penman
import pytest

from dsg.data import read_examples
from dsg.errors import DSGError

GRAPH = """(w / want-01~e.2
   :ARG0 (p / person :wiki "Ada_(poet)" :name (n / name :op1 "Ada :)" :op2 "p"))
   :ARG1 (g / go-02 :ARG0~e.1 p~e.0 :polarity -)
   :ARG1-of (s / say-01 :polarity -))"""
FILE = f"# A corpus\n\n# ::id one ::date 2020\n# ::snt Ada wants ::not to go .\n{GRAPH}\n\n"


def test_a_graph_keeps_reentrancy_inverted_roles_and_constants(save):
    [example] = read_examples(save("a.txt", FILE))
    assert (example.id, example.root, example.texts) == ("one", "w", ("Ada wants ::not to go .",))
    assert example.labelled_triples() == [
        ("want", "ARG0", "person"),
        ("person", "name", "name"),
        ("name", "op1", "Ada :)"),
        ("name", "op2", "p"),
        ("want", "ARG1", "go"),
        ("go", "ARG0", "person"),
        ("go", "polarity", "-"),
        ("want", "ARG1-of", "say"),
        ("say", "polarity", "-"),
    ]
    assert len(example.nodes()) == 9  # One person, and two negations.
    assert example.extra == {"date": "2020", "amr": GRAPH}


def test_bare_graphs_one_a_line_and_a_lone_node(save):
    first, second = read_examples(save("graphs", "(h / hello)\n(a / and :op1 (c / cat) :op2 (c2 / cat))\n"))
    assert (first.nodes(), first.labels) == (["h"], {"h": "hello"})
    assert (second.id, second.nodes()) == ("2", ["a", "c", "c2"])


@pytest.mark.parametrize(
    ("graph", "line", "message"),
    [
        ("(a / b\n :x (c / d)", 11, "lacks 1 closing"),
        ("(a / b\n :x (c / d)\n\n# ::id three\n(e / f)", 11, "lacks 1 closing"),
        ("(a / b\n :x (c / d)))", 12, "follows the graph's end"),
        ("(a / b)\n :x (c / d))", 12, "outside any graph"),
        ("(a / b\n :x c d)", 12, "Expected"),
        ("(a / b :x (a / c))", 11, "defined twice"),
        ("(a / b :x c2)", 11, "never defined"),
        ("(a / b :x)", 11, "has no value"),
        ("(a :x (c / d))", 11, "no concept"),
        ("(a / b :x ())", 11, "has no value"),
        ("\n# ::id three\n(e / f)", 12, "have no graph"),
        ("(a / b :x " * 101, 11, "over the limit"),
    ],
)
def test_a_broken_graph_is_named_by_id_and_line(save, graph, line, message):
    with pytest.raises(DSGError, match=f"line {line}, graph two: .*{message}"):
        read_examples(save("a.amr", f"{FILE}# ::id two\n{graph}\n"))


@pytest.mark.parametrize(("name", "count"), [("amr-bank-struct-v1.6-dev.txt", 145), ("amr-release-dev-bio.txt", 500)])
def test_the_public_graphs_have_the_edges_that_penman_finds(shared_data, name, count):
    examples, graphs = read_examples(shared_data / "amr" / name), penman.load(shared_data / "amr" / name)
    assert len(examples) == count
    assert [len(example.triples) for example in examples] == [
        sum(role not in (":instance", ":wiki") for _, role, _ in graph.triples) for graph in graphs
    ]


def test_the_public_file_that_is_cut_off(shared_data):
    with pytest.raises(DSGError, match=r"line 19718, graph bel_pmid_1128_9146\.5754: .*cut short"):
        read_examples(shared_data / "amr" / "amr-release-training-bio.TRUNCATED.txt")
