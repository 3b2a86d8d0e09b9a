import pytest

from dsg.data import Example, Triple, read_examples
from dsg.features.graphs import GLOBAL, UNREACHED, GraphFeaturiser
from dsg.training.presets import PRESETS

TRIPLES = Triple("sailor", "near", "baker"), Triple("judge", "near", "sailor"), Triple("sailor", "is", "painter")


@pytest.fixture
def featurise(toy_assets):
    def run(preset, example, **overrides):
        """The wording of each node, each graph's edges, and the depths."""
        settings = PRESETS[preset].model.updated(overrides)
        features = GraphFeaturiser(toy_assets.tokenizer, toy_assets.wording, settings)(example)
        tokens, nodes, depths = features["tokens"], features["nodes"], features["depths"].tolist()
        words = [toy_assets.tokenizer.decode(tokens[nodes == node].tolist()) for node in range(len(depths))]
        return words, [set(zip(*graph.nonzero(), strict=True)) for graph in features["edges"]], depths

    return run


def test_the_six_graphs(featurise):
    words, (own, default1, reverse1, default2, reverse2, whole), depths = featurise("mgcn", Example("", TRIPLES))
    assert words == ["sailor", "near", "baker", "judge", "is", "painter", ""]
    assert own == {(node, node) for node in range(7)}
    assert default1 == {(0, 1), (1, 2), (3, 1), (1, 0), (0, 4), (4, 5)}
    assert default2 == {(0, 2), (3, 0), (0, 5)}
    assert (reverse1, reverse2) == tuple({(j, i) for i, j in graph} for graph in (default1, default2))
    assert whole == {(6, node) for node in range(6)}
    assert depths == [2, 1, 2, 0, 3, 4, GLOBAL]


def test_the_root_comes_first_and_depths_count_from_it(featurise):
    words, _, depths = featurise("mgcn", Example("", TRIPLES[1:], root="sailor"))
    assert words == ["sailor", "judge", "near", "is", "painter", ""]
    assert depths == [0, UNREACHED, UNREACHED, 1, 2, GLOBAL]


def test_the_one_graph_of_gcn_joins_those_of_a_levi_graph(featurise):
    words, (graph,), _ = featurise("gcn", Example("", TRIPLES))
    assert words.count("near") == 2
    assert graph == set().union(*featurise("dcgcn", Example("", TRIPLES), chains=False)[1])


def test_parents_join_the_first_piece_of_a_name_and_children_the_last(featurise):
    name = "famous painter"
    example = Example("", (Triple("judge", "is", name), Triple(name, "from", "baker")))
    words, (_, default, _), _ = featurise("ldgcn-gc-paper", example)
    assert words == ["judge", "is", "famous", "painter", "from", "baker"]
    assert default == {(node, node + 1) for node in range(5)}


def test_amr_keeps_reentrancy_inverted_roles_and_constants(featurise, tmp_path):
    (tmp_path / "graph.amr").write_text("(j / judge-01 :ARG0 (b / baker) :ARG1-of (s / sailor :ARG0 b :polarity -))")
    words, (_, default, _), _ = featurise("ldgcn-gc-paper", read_examples(tmp_path / "graph.amr")[0], chains=False)
    assert words == ["judge", "arg0", "baker", "arg1-of", "sailor", "arg0", "polarity", "-"]
    assert default == {(0, 1), (1, 2), (0, 3), (3, 4), (4, 5), (5, 2), (4, 6), (6, 7)}
