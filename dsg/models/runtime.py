"""A Transformer or T5 decoder on a CPU, in ONNX Runtime: a step is one call from Python, and not some hundreds."""

from collections.abc import Callable
from functools import partial
from importlib.util import find_spec
from typing import Any

import numpy as np
import torch
from torch import Tensor

from dsg.features.batches import Batch
from dsg.models import runtime_graphs
from dsg.models.decoder import TransformerDecoder
from dsg.models.encoder import TransformerEncoder
from dsg.models.hvmha import HVMHAEncoder
from dsg.models.int8 import int8_copy
from dsg.models.layers import additive, positions
from dsg.models.network import Network
from dsg.models.selection import Selection
from dsg.models.t5_graphs import T5Layers
from dsg.models.tracking import Tracker

Arrays = dict[str, np.ndarray]

# A larger network gains more from torch's threads, which share each product, and is not worth holding twice.
_MOST_WEIGHTS = 1 << 24
# Beyond this, the encoder's attention is better left to torch, which never holds all of its scores at once.
_LONGEST_SOURCE = 256
# So many source subwords are encoded at a time. The runtime keeps for good the memory that its largest run took.
_READ_TOGETHER = 512
_FIRST_ROOM = 32
# Calls are cheap, so it does best with batches that fit the CPU's caches and give each thread some.
_HYPOTHESES, _T5_HYPOTHESES = 192, 64


class RuntimeState:
    """What is kept between steps. The runtime reads and writes these arrays where they lie."""

    def __init__(self, session: Any, source: Arrays, tables: Callable[[int], Arrays], vocabulary: int) -> None:
        """Each array of `source` has a row for each input. `tables` gives those that depend only on a text's room."""
        self.session, self.source, self.tables, self.vocabulary = session, source, tables, vocabulary
        layers = sum(name.startswith("keys") for name in source)
        inputs, heads, size, length = source["keys0"].shape
        self.step = np.zeros(1, np.int32)
        self.own = np.empty((2 * layers, inputs, 1, heads, _FIRST_ROOM, size), np.float32)
        self.ancestors = np.zeros((inputs, 1, _FIRST_ROOM), np.int32)
        self.tracked = np.zeros((inputs, 1, 3, length), np.float32)
        self._bind()

    def advance(self, tokens: Tensor) -> Tensor:
        """What a `Decoder`'s step gives. The next step writes over it."""
        if self.step[0] == self.ancestors.shape[2]:
            self._make_room()
            self._bind()
        self.tokens[:] = tokens.numpy()
        self.session.run_with_iobinding(self.binding)
        self.step[0] += 1
        return self.scores

    def select(self, selection: Selection) -> None:
        steps, beam = self.step[0], selection.rows.shape[1]
        tracked, ancestors = selection.hypotheses(self.tracked), selection.hypotheses(self.ancestors)
        if selection.inputs is None and beam == self.own.shape[2]:
            self.tracked[:], self.ancestors[..., :steps] = tracked, ancestors[..., :steps]
            return
        if selection.inputs is not None:
            self._keep(selection.inputs.numpy())
        self.tracked, self.ancestors = tracked, ancestors
        if beam != self.own.shape[2]:
            self._change_beam()
        self._bind()

    def _keep(self, inputs: np.ndarray) -> None:
        """Drop the other inputs, copying only those that change place."""
        (moved,), used = (inputs != np.arange(len(inputs))).nonzero(), self.own[..., : self.step[0], :]
        used[:, moved] = used[:, inputs[moved]]
        for values in self.source.values():
            values[moved] = values[inputs[moved]]
        self.own = self.own[:, : len(inputs)]
        self.source = {name: values[: len(inputs)] for name, values in self.source.items()}

    def _make_room(self) -> None:
        *rows, steps, size = self.own.shape
        past, self.own = self.own, np.empty((*rows, 2 * steps, size), np.float32)
        self.own[..., :steps, :], self.ancestors = past, np.tile(self.ancestors, 2)

    def _change_beam(self) -> None:
        """New caches, where each hypothesis has its whole past in its own row."""
        (inputs, beam, _), (parts, _, _, *rest), steps = self.ancestors.shape, self.own.shape, self.step[0]
        past = self.own[:, np.arange(inputs)[:, None, None], self.ancestors[..., :steps], :, np.arange(steps)]
        self.own = np.empty((parts, inputs, beam, *rest), np.float32)
        self.own[..., :steps, :] = past.transpose(3, 0, 1, 4, 2, 5)
        self.ancestors[:] = np.arange(beam)[:, None]

    def _bind(self) -> None:
        _, inputs, beam, heads, room, size = self.own.shape
        self.ancestors[..., self.step[0] :] = np.arange(beam)[:, None]  # A hypothesis writes to its own row.
        self.tokens = np.empty((inputs, beam), np.int64)
        scores = np.empty((inputs, beam, self.vocabulary), np.float32)
        caches = iter(own.reshape(-1, heads, room, size) for own in self.own)
        updated = {f"own_{kind}{at}": next(caches) for at in range(len(self.own) // 2) for kind in ("keys", "values")}
        self.bound = self.source | {
            "tokens": self.tokens.reshape(-1),
            "step": self.step,
            "ancestors": self.ancestors,
            "beam": np.array([beam], np.int32),
            "lengths": np.array([inputs, beam], np.int64),
            **self.tables(room),
        }
        if "source" in self.source:
            updated["tracked"] = self.tracked
            self.bound |= {name: self.source[name].repeat(beam, 1) for name in ("ends", "copies", "summed_at")}
        self.binding, self.scores = self.session.io_binding(), torch.from_numpy(scores)
        for name, values in (self.bound | updated).items():
            self.binding.bind_cpu_input(name, values)
        for name, values in [("scores", scores), *((f"next_{name}", values) for name, values in updated.items())]:
            self.binding.bind_output(name, "cpu", 0, np.float32, values.shape, values.ctypes.data)


class Runtime:
    """A `Decoder` that scores as a network does, from a copy of its weights. Threads may share it."""

    def __init__(self, network: Network, int8: bool = False) -> None:
        """With `int8`, the products are taken in 8 bits. Except in a T5, batch-mates can then change an output."""
        self.network, self._weights = network, list(network.parameters())
        self._copied = self._versions()
        mirrored = type(network.encoder) in (TransformerEncoder, HVMHAEncoder)  # A subclass may work otherwise.
        self._encoding = runtime_graphs.encoding(network.encoder, int8) if mirrored else None
        is_t5 = T5Layers.mirrors(network.decoder)
        layers = T5Layers if is_t5 else runtime_graphs.Layers
        self._encoder = int8_copy(network.encoder) if int8 and is_t5 else network.encoder
        self.most_hypotheses = _T5_HYPOTHESES if is_t5 else _HYPOTHESES
        self._reading = runtime_graphs.reading(network, layers(int8))
        self._stepping, self._tables = runtime_graphs.stepping(network, layers(int8)), partial(layers.tables, network)
        self._names = [output.name for output in self._reading.get_outputs()]

    @staticmethod
    def takes(network: Network, int8: bool = False) -> bool:
        """Whether a network is one that the graphs mirror. Any encoder will do."""
        weights = list(network.parameters())
        is_small = sum(weight.numel() for weight in weights) <= _MOST_WEIGHTS
        return (
            type(network) is Network
            and (
                is_small if type(network.decoder) is TransformerDecoder else int8 and T5Layers.mirrors(network.decoder)
            )
            and all(weight.is_cpu and weight.dtype == torch.float32 for weight in weights)
            and all(map(find_spec, ("onnx", "onnxruntime")))
        )

    def mirrors(self, network: Network) -> bool:
        """Whether the network is still the one that was copied: not replaced, moved, changed or in training."""
        unmoved = network is self.network and self._weights[0].is_cpu
        return unmoved and not network.training and self._versions() == self._copied

    @torch.no_grad()
    def start(self, batch: Batch) -> RuntimeState:
        network, (inputs, length) = self.network, batch["tokens"].shape
        together = max(_READ_TOGETHER // length, 1)
        parts = (
            {key: values[at : at + together] for key, values in batch.items()} for at in range(0, inputs, together)
        )
        read = zip(*map(self._read, parts), strict=True)
        source = dict(zip(self._names, map(np.concatenate, read), strict=True))
        source["mask"] = additive(batch["mask"]).numpy()[:, None, None]
        if network.pointer:
            source["pointer_biases"] += source["mask"][:, 0]
            source |= _tracked_source(Tracker(batch))
        return RuntimeState(self._stepping, source, self._tables, network.output.out_features)

    def step(self, state: RuntimeState, tokens: Tensor) -> Tensor:
        return state.advance(tokens)

    def _read(self, batch: Batch) -> list[np.ndarray]:
        encoder, embedded = self._encoder, self.network.embed_source(batch)
        given = {"lengths": np.array(embedded.shape[:2], np.int64)}
        if self._encoding and embedded.shape[1] <= _LONGEST_SOURCE:
            placed = (embedded + positions(0, embedded.shape[1], embedded)).flatten(0, 1).numpy()
            mask = encoder.attention_mask(batch).numpy()
            (memory,) = self._encoding.run(["memory"], given | {"embedded": placed, "mask": mask})
        else:
            memory = encoder(embedded, batch).flatten(0, 1).numpy()
        return self._reading.run(self._names, given | {"memory": memory})

    def _versions(self) -> list[int]:
        return [0 if weight.is_inference() else weight._version for weight in self._weights]


def _tracked_source(tracker: Tracker) -> Arrays:
    """A tracker's facts as [inputs, 1, kinds, n], and the source's subwords for the pointer as [inputs, 1, n]."""
    tokens = tracker.source.numpy()
    rows, position_of = np.arange(len(tokens))[:, None, None], np.empty((len(tokens), tokens.max() + 1), np.int64)
    position_of[rows, tokens] = np.arange(tokens.shape[2])
    facts = {
        "source": tokens[:, None],
        "ends": tracker.ends.numpy().swapaxes(1, 2),
        "all_but_one": tracker.lengths.numpy().swapaxes(1, 2) - 1,
        "unit_before": tracker.unit_before.numpy()[:, None],
        "share": tracker.share.numpy()[:, None],
        "copies": tokens,
        "summed_at": position_of[rows, tokens],
    }
    return {name: values.copy() for name, values in facts.items()}
