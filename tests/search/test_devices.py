"""The search's branches for a GPU, on tensors that pretend to be on one and count each wait for it."""

import pytest
import torch

from dsg.features.batches import collate
from dsg.search.beam import beam_search
from dsg.settings import GenerationSettings

WAITS = {"cpu", "tolist", "item", "nonzero", "unique", "__bool__", "__int__", "__float__", "__index__"}


class Remote(torch.Tensor):
    is_cpu = False
    waits = 0

    @classmethod
    def __torch_function__(cls, function, types, args=(), kwargs=None):
        name = function.__name__
        assert name not in ("numpy", "__array__"), "a GPU's tensor has no array"
        if name in ("__getitem__", "__setitem__"):  # A mask or a list as an index makes the host wait too.
            parts = args[1] if isinstance(args[1], tuple) else [args[1]]
            Remote.waits += any(isinstance(p, list) or getattr(p, "dtype", None) == torch.bool for p in parts)
        Remote.waits += name in WAITS
        result = super().__torch_function__(function, types, args, kwargs)
        return result.as_subclass(torch.Tensor) if name == "cpu" else result


class RemoteDecoder:
    """Counts the waits of each step, from the first that follows the start."""

    def __init__(self, network):
        self.network, self.counts = network, []

    def start(self, batch):
        state = self.network.start({key: value.as_subclass(Remote) for key, value in batch.items()})
        for cache in state.decoder.own:
            cache.entries = cache.entries.as_subclass(Remote)
        return state

    def step(self, state, tokens):
        self.counts.append(Remote.waits)
        return self.network.step(state, tokens.as_subclass(Remote))


@pytest.mark.parametrize("search", [{}, {"no_repeat_ngram_size": 2}, {"sampling": True, "sampling_topk": 9}])
def test_a_gpu_finds_the_same_and_is_waited_for_once_a_step(untrained, toy, search):
    model = untrained(ends_early=True)
    batch = collate(list(map(model.featuriser, toy[:16])), model.network.pad)
    settings, remote = GenerationSettings.of(model.search_settings, search), RemoteDecoder(model.network)
    here, there = (model.search(toy[:16], batch, settings, decoder=decoder) for decoder in (None, remote))
    assert len({max(len(h.tokens) for h in found) for found in here}) > 1, "inputs must finish at different steps"
    assert [[h.tokens for h in found] for found in there] == [[h.tokens for h in found] for found in here]
    assert [found[0].score for found in there] == pytest.approx([found[0].score for found in here], abs=1e-4)
    assert set(torch.tensor(remote.counts).diff().tolist()) == {1}


def test_each_scorer_gets_its_tokens_and_selections_where_it_asks_for_them(untrained):
    class Recorder:
        def __init__(self):
            self.seen = set()

        def step(self, tokens, scores):
            self.seen.add(tokens.device.type)

        def select(self, selection):
            self.seen.add(selection.rows.device.type)

    class Uniform(Recorder):
        def start(self, batch):
            return self

        def step(self, state, tokens):
            self.seen.add(tokens.device.type)
            return -torch.rand(*tokens.shape, 50)

    model, decoder, plain, on_host = untrained(), Uniform(), Recorder(), Recorder()
    on_host.on_host = True
    batch = {"tokens": torch.zeros(2, 4, device="meta")}
    beam_search(decoder, batch, model.assets.tokenizer, model.search_settings, [3, 5], [plain, on_host])
    assert (decoder.seen, plain.seen, on_host.seen) == ({"meta"}, {"meta"}, {"cpu"})
