"""Holds ONNX Runtime's graphs to the networks that they mirror."""

import torch

from dsg.features.batches import collate
from dsg.models.runtime import Runtime
from dsg.models.selection import Selection


@torch.no_grad()
def with_random_biases(model):
    for weight in model.network.parameters():
        if weight.ndim == 1:
            weight += 0.3 * torch.randn_like(weight)
    return model


def batch_of(model, examples):
    return collate(list(map(model.featuriser, examples)), model.network.pad)


@torch.no_grad()
def assert_same_steps(model, five_examples, beams):
    """Hypotheses copy stretches of their source and swap places, inputs leave, and the caches outgrow their room."""
    batch = batch_of(model, five_examples)
    decoders = model.network, Runtime(model.network)
    states, source = [decoder.start(batch) for decoder in decoders], batch["tokens"]
    tokens, places = torch.full((5, 1), model.network.first), torch.zeros(5, 1, dtype=torch.long)
    for step, beam in enumerate(beams):
        plain, quick = (decoder.step(state, tokens) for decoder, state in zip(decoders, states, strict=True))
        torch.testing.assert_close(quick, plain, atol=2e-4, rtol=1e-4)
        inputs, parents = tokens.shape
        kept = torch.tensor([inputs - 1, *range(1, inputs - 1)]) if step in (0, 3, 40) else torch.arange(inputs)
        rows = torch.randint(parents, (len(kept), beam)) + parents * kept[:, None]
        selection = Selection(rows, kept if len(kept) < inputs else None)
        for state in states:
            state.select(selection)
        source, jumps = selection.kept(source), 7 * (torch.rand(rows.shape) < 0.15)
        places = (selection.hypotheses(places) + 1 + jumps) % source.shape[1]
        tokens = source.gather(1, places)
