from types import SimpleNamespace

import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from dsg.data import Example, Triple
from dsg.errors import DSGError
from dsg.features.batches import collate
from dsg.features.featuriser import UNIT, LeviFeaturiser
from dsg.models.building import build_network
from dsg.models.hvmha import view_masks
from dsg.settings import ModelSettings
from dsg.training.presets import PRESETS


def test_the_nineteen_positions_of_the_article():
    units = [0, 0, 1, 1, 2, 2, 3, 3, 4, 4, 4, 5, 5, 5, 5, 6, 7, 7, 8]
    members = torch.zeros(1, 9, 4)
    for triple, held in enumerate([(0, 1, 2), (3, 4, 5), (5, 6, 7), (7, 8, 0)]):
        members[0, held, triple] = 1
    graph, triple, unit = view_masks(torch.tensor([units]), members, torch.ones(1, 19, dtype=torch.bool))[0]

    covers = [set(range(6)), set(range(6, 15)), set(range(11, 18)), {16, 17, 18, 0, 1}]
    assert triple.tolist() == [[any({i, j} <= cover for cover in covers) for j in range(19)] for i in range(19)]
    assert (bool(triple[0, 18]), bool(triple[2, 18]), bool(triple[6, 15])) == (True, False, False)
    assert unit[0].nonzero().flatten().tolist() == [0, 1]
    assert unit[18].nonzero().flatten().tolist() == [18]
    assert graph.all()


NODES = st.sampled_from(["Bako", "Lima Toru", "x", ""])
GRAPHS = st.lists(st.builds(Triple, NODES, st.just("near"), NODES), min_size=1, max_size=5)


@given(st.lists(GRAPHS, min_size=1, max_size=3))
def test_views_are_symmetric_nested_and_blind_to_padding(toy_assets, graphs):
    featuriser = LeviFeaturiser(toy_assets.tokenizer, toy_assets.wording)
    batch = collate([featuriser(Example("", tuple(graph))) for graph in graphs], toy_assets.tokenizer.pad)
    masks = view_masks(batch["layout"][:, UNIT], batch["members"], batch["mask"])
    assert masks.any(3).all()
    for views, length in zip(masks, batch["mask"].sum(1), strict=True):
        assert not views[:, :, length:].any()
        graph, triple, unit = real = views[:, :length, :length]
        assert torch.equal(real, real.mT)
        assert (graph >= triple).all() and (triple >= unit).all() and unit.diagonal().all()


@pytest.mark.parametrize(
    ("views", "reached"), [("008", {4}), ("080", {0, 3, 4}), ("0,4,4", {0, 3, 4}), ("116", set(range(6)))]
)
def test_one_layer_carries_a_change_only_as_far_as_its_views(untrained, toy, views, reached):
    model = untrained(views=views, encoder_layers=1)
    batch = collate([model.featuriser(toy[1])], model.network.pad)
    units = batch["layout"][0, UNIT]
    embedded = torch.randn(1, len(units), 32)
    changed = embedded + torch.randn_like(embedded) * (units == 4)[:, None]
    difference = (model.network.encoder(embedded, batch) - model.network.encoder(changed, batch)).abs().sum(2)[0]
    assert set(units[difference > 1e-5].tolist()) == reached


@pytest.mark.parametrize(("preset", "millions"), [("hvmha-paper", 4.7), ("dsg-paper", 47.2)])
def test_the_papers_sizes(preset, millions):
    with torch.device("meta"):
        network = build_network(PRESETS[preset].model, SimpleNamespace(pieces=range(2000), pad=1, start=2))
    assert round(sum(parameter.numel() for parameter in network.parameters()) / 1e6, 1) == millions


@pytest.mark.parametrize("views", ["43", "000", "4,3,x", "430"])
def test_a_bad_split_of_heads_is_refused(views):
    with pytest.raises(DSGError, match=r"--views|--width"):
        ModelSettings(views=views)
