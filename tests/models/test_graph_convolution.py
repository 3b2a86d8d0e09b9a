import random

import pytest
import torch
from torch import nn

from dsg.data import Example, Triple
from dsg.errors import DSGError
from dsg.models.graph_convolution import DenseStack
from dsg.settings import ModelSettings
from dsg.training.presets import PRESETS


def gather(edges, values):
    """Node i sums the nodes j that it reads."""
    return torch.stack([sum((values[j] for j in row.nonzero()[:, 0]), 0 * values[0]) for row in edges])


def slow_layer(layer, z, graphs, settings):
    results = []
    for k, edges in enumerate(graphs):
        parts = []
        for group, part in enumerate(z.chunk(settings.groups, 1)):
            own = layer.maps[0 if settings.tie_groups else group]
            parts.append(part @ own.weight.chunk(len(graphs))[k].T + own.bias.chunk(len(graphs))[k])
        hops = [gather(edges, torch.cat(parts, 1))]
        for _ in range(settings.fusion_order - 1):
            hops.append(gather(edges, hops[-1]))
        gates = [(1 - 0.7**n) * far.sigmoid() / len(hops[1:]) for n, far in enumerate(hops[1:], 1)]
        results.append((1 - sum(gates)) * hops[0] + sum(gate * far for gate, far in zip(gates, hops[1:], strict=True)))
    degrees = torch.tensor([[len(set(graphs[:, i].nonzero()[:, 1].tolist()))] for i in range(len(z))])
    if settings.aggregation == "cnn":
        return layer.aggregate[2](layer.aggregate[0](torch.cat(results, 1)).relu()) / degrees
    joined = {"linear": torch.cat(results, 1), "sum": sum(results), "average": sum(results) / len(results)}
    return (layer.aggregate[0](joined[settings.aggregation]) / degrees).relu()


def slow_stack(stack, x, graphs, settings):
    x, kept = stack.first(x), []
    for number in range(2 * settings.encoder_layers):
        block, outputs = stack.blocks[number % 2 if settings.tie_blocks else number], []
        assert len(block.layers) == (6, 3)[number % 2]
        slices = x.chunk(len(block.layers), 1)
        for n, layer in enumerate(block.layers):
            z = [x, *outputs]
            if settings.layerwise:
                z = [*(part for pair in zip(slices, outputs, strict=False) for part in pair), slices[n]]
            outputs.append(slow_layer(layer, torch.cat(z, 1), graphs, settings))
        kept.append(x := block.out(torch.cat(outputs, 1) + x))
    return stack.jump(torch.cat(kept, 1))


@pytest.mark.parametrize(
    ("preset", "overrides"),
    [
        *(("mgcn", {"aggregation": name}) for name in ("linear", "sum", "average", "cnn")),
        *((name, {}) for name in ("gcn", "dcgcn", "ldgcn-gc", "ldgcn-wt")),
        ("ldgcn-gc", {"fusion_order": 4, "tie_groups": False}),
    ],
)
def test_the_encoder_equals_its_formula(preset, overrides):
    torch.manual_seed(0)
    settings = PRESETS[preset].model.updated({"width": 4, "state_width": 24, "encoder_layers": 2} | overrides)
    stack = DenseStack(settings).double().eval()
    for parameter in stack.parameters():
        nn.init.normal_(parameter, std=0.2)
    x, graphs = torch.randn(2, 5, 8).double(), torch.rand(2, len(settings.graph_edges), 5, 5) < 0.25
    graphs[:, 0] |= torch.eye(5, dtype=torch.bool)
    expected = [slow_stack(stack, *example, settings) for example in zip(x, graphs, strict=True)]
    torch.testing.assert_close(stack(x, graphs), torch.stack(expected))


def random_stack(preset, **overrides):
    torch.manual_seed(0)
    settings = PRESETS[preset].model.updated({"width": 4, "state_width": 48, "encoder_layers": 1} | overrides)
    return DenseStack(settings).double().eval()


@pytest.mark.parametrize("aggregation", ["linear", "sum", "average", "cnn"])
def test_each_of_the_six_graphs_changes_the_states(aggregation):
    """An edge moves to another graph, which leaves the degrees as they were."""
    stack, x = random_stack("mgcn", aggregation=aggregation), torch.randn(1, 2, 8).double()
    edges = torch.zeros(6, 6, 2, 2, dtype=torch.bool)
    edges[range(6), range(6), 0, 1] = True
    reader, read = stack(x.expand(6, -1, -1), edges).unbind(1)
    assert torch.pdist(reader).min() > 1e-3
    assert torch.pdist(read).max() < 1e-9


@pytest.mark.parametrize("order", [1, 2, 3])
def test_fusion_multiplies_how_far_nine_layers_read(order):
    stack = random_stack("ldgcn-gc", graphs="default1", fusion_order=order)
    x = torch.randn(1, 30, 8).double().requires_grad_()
    for layer in (layer for block in stack.blocks for layer in block.layers):
        nn.init.ones_(layer.aggregate[0].bias)  # No ReLU then cuts the one longest path.
    stack(x, torch.ones(29).diag(1).bool()[None, None])[0, 0].sum().backward()
    assert x.grad[0].any(1).nonzero().max() == 9 * order


@pytest.mark.parametrize(
    ("preset", "overrides", "size", "place"),
    [
        ("mgcn-paper", {"aggregation": "linear"}, 18_500_000, -5),
        ("mgcn-paper", {"aggregation": "sum"}, 16_600_000, -5),
        ("mgcn-paper", {"aggregation": "average"}, 16_600_000, -5),
        ("mgcn-paper", {"aggregation": "cnn"}, 32_500_000, -5),
        ("dcgcn-paper", {}, 12_980_160, 0),
        ("ldgcn-gc-paper", {}, 6_753_600, 0),
        ("ldgcn-wt-paper", {}, 4_844_160, 0),
        ("ldgcn-wt-paper", {"encoder_layers": 3}, 4_383_360, 0),
    ],
)
def test_the_papers_encoder_sizes(preset, overrides, size, place):
    with torch.device("meta"):
        stack = DenseStack(PRESETS[preset].model.updated(overrides))
    assert round(sum(parameter.numel() for parameter in stack.parameters()), place) == size


def paths(count, hops):
    """Two paths, of which one starts at `home`; the text is that one's end. Only the edges tell which it is.

    With one hop, the other path leads to `home`. The root stands alone, so that depths give nothing away.
    """
    chance, examples = random.Random(0), []
    for _ in range(count):
        a, b, c, d, e = chance.sample(["red", "blue", "green", "pink", "grey", "gold"], 5)
        edges = [("home", a), (b, "home")] if hops == 1 else [("home", b), (b, a), (c, d), (d, e)]
        triples = tuple(Triple(head, "to", tail) for head, tail in chance.sample(edges, len(edges)))
        examples.append(Example("", triples, (a,), {"map": "map"}, "map"))
    return examples


def share_right(small, preset, hops, updates, **overrides):
    examples = paths(660, hops)
    model = small(preset, examples[:600], updates, copy=False, lr=0.004, decoder_layers=1, **overrides)
    texts = model.generate(examples[600:], faithfulness=0.0, lenpen=1.0)
    return sum(text == example.texts[0] for text, example in zip(texts, examples[600:], strict=True)) / len(texts)


@pytest.mark.parametrize("preset", ["mgcn", "ldgcn-gc", "ldgcn-wt"])
def test_it_learns_the_direction_of_a_triple(small, preset):
    """In LDGCN's Levi graph, the answer is two hops from `home`."""
    assert share_right(small, preset, 1, 120) > 0.95


def test_mgcn_learns_what_lies_two_triples_away(small):
    assert share_right(small, "mgcn", 2, 200) > 0.9


def test_without_edges_from_head_to_tail_a_shared_relation_hides_what_belongs_together(small):
    assert share_right(small, "mgcn", 2, 200, graphs="self,default1,reverse1,global") < 0.7


def test_without_direction_the_first_task_is_a_guess(small):
    assert share_right(small, "gcn", 1, 120) < 0.7


@pytest.mark.parametrize(
    ("settings", "message"),
    [({"graphs": "self,sideways"}, "Join any of self, default1"), ({"state_width": 90, "groups": 2}, "multiple of 12")],
)
def test_bad_settings_are_refused(settings, message):
    with pytest.raises(DSGError, match=message):
        ModelSettings(encoder="gcn", **settings)
