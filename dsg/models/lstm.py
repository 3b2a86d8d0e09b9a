"""The LSTM encoder of the S2S baseline, and the LSTM decoder that it shares with the graph and table models."""

from dataclasses import dataclass

import torch
from torch import Tensor, nn

from dsg.features.batches import Batch
from dsg.features.featuriser import Featuriser
from dsg.models.layers import additive, dropout, linear
from dsg.models.selection import Selection
from dsg.settings import ModelSettings

Tensors = dict[str, Tensor]


def last_real(states: Tensor, real: Tensor) -> Tensor:
    """The state of each input's last position: [batch, n, width] to [batch, 1, width]."""
    return states.take_along_dim(real.sum(1)[:, None, None] - 1, dim=1)


class Recurrence(nn.Module):
    """An LSTM layer that padding cannot reach. With two directions, each has half of the width."""

    def __init__(self, inputs: int, width: int, bidirectional: bool) -> None:
        super().__init__()
        count = 1 + bidirectional
        self.directions = nn.ModuleList(nn.LSTM(inputs, width // count, batch_first=True) for _ in range(count))

    def forward(self, x: Tensor, real: Tensor) -> Tensor:
        # Reversing each input within its own length is quicker on a CPU than torch's packed sequences.
        order = ((real.sum(1, keepdim=True) - 1 - torch.arange(x.shape[1], device=x.device)) % x.shape[1])[..., None]
        forward, *backward = self.directions
        x = x.to(next(self.parameters()).dtype)
        # Any autocast makes cuDNN use float16, where gradients underflow without loss scaling.
        with torch.autocast(x.device.type, enabled=False):
            states = [lstm(x.take_along_dim(order, 1))[0].take_along_dim(order, 1) for lstm in backward]
            return torch.cat([forward(x)[0], *states], dim=2)


class LSTMEncoder(nn.Module):
    """Reads the linearised triples."""

    featuriser = Featuriser

    def __init__(self, settings: ModelSettings) -> None:
        super().__init__()
        self.layers = nn.ModuleList(
            Recurrence(settings.width, settings.width, settings.bidirectional) for _ in range(settings.encoder_layers)
        )
        self.norm, self.rate = nn.LayerNorm(settings.width), settings.dropout

    def forward(self, embedded: Tensor, batch: Batch) -> Tensor:
        x = embedded
        for layer in self.layers:
            x = layer(dropout(x, self.rate, self.training), batch["mask"])
        return self.norm(x)


@dataclass
class LSTMState:
    """What the decoder keeps between steps."""

    source: Tensors
    """[inputs, ...], held once for the whole beam."""
    own: Tensors
    """[inputs, beam, ...]"""

    def select(self, selection: Selection) -> None:
        self.source = {name: selection.kept(value) for name, value in self.source.items()}
        self.own = {name: selection.hypotheses(value) for name, value in self.own.items()}


class RecurrentDecoder(nn.Module):
    """LSTM layers, run for one step or over a whole target. A subclass says how a step attends."""

    def __init__(self, inputs: int, width: int, layers: int) -> None:
        super().__init__()
        self.cells = nn.ModuleList(nn.LSTMCell(width if layer else inputs, width) for layer in range(layers))

    def step(self, state: LSTMState, embedded: Tensor) -> Tensor:
        """[inputs, beam, width] to the output states. Leaves its weights in `state.own["attention"]`."""
        raise NotImplementedError

    def unroll(self, state: LSTMState, embedded: Tensor) -> tuple[Tensor, Tensor]:
        """Step through [batch, m, width]. Returns the output states and the attention [batch, m, n]."""
        steps = [(self.step(state, word), state.own["attention"]) for word in embedded.split(1, dim=1)]
        outputs, weights = zip(*steps, strict=True)
        return torch.cat(outputs, dim=1), torch.cat(weights, dim=1)

    def first_states(self, states: Tensor) -> Tensors:
        """Name [inputs, 1, 2 * layers * width] as each layer's hidden state and cell."""
        names = [f"{kind}{layer}" for layer in range(len(self.cells)) for kind in "hc"]
        return dict(zip(names, states.chunk(len(names), dim=2), strict=True))

    def recur(self, own: Tensors, x: Tensor) -> Tensor:
        """Advance each layer's states in `own`, and return the top one."""
        for layer, cell in enumerate(self.cells):
            after = cell(x.flatten(0, 1), (own[f"h{layer}"].flatten(0, 1), own[f"c{layer}"].flatten(0, 1)))
            x, own[f"c{layer}"] = (value.unflatten(0, x.shape[:2]) for value in after)
            own[f"h{layer}"] = x
        return x


class LSTMDecoder(RecurrentDecoder):
    """Additive attention with a coverage count. Each step's output is also an input of the next."""

    def __init__(self, settings: ModelSettings) -> None:
        width = settings.width
        super().__init__(2 * width, width, settings.decoder_layers)
        self.first = linear(width, width, parts=2 * settings.decoder_layers)
        self.query, self.key, self.mix = linear(width, width), linear(width, width), linear(2 * width, width)
        self.covered = nn.Parameter(torch.zeros(width)) if settings.coverage_attention else None
        self.score = nn.Parameter(torch.randn(width) * width**-0.5)
        # A tanh is too faint for tied embeddings of length 1 to give a sure word, until they have grown.
        self.gain = nn.Parameter(torch.full((width,), 2.0))
        self.rate, self.state_rate = settings.dropout, settings.state_dropout

    def forward(self, embedded: Tensor, memory: Tensor, real: Tensor, seen: list[Tensor] | None = None) -> Tensor:
        """[batch, m, width] to the same shape."""
        outputs, attention = self.unroll(self.start(memory, real), dropout(embedded, self.rate, self.training))
        if seen is not None:
            seen.append(attention.detach())
        return outputs

    def start(self, memory: Tensor, real: Tensor) -> LSTMState:
        last, mask = last_real(memory, real), additive(real)[:, None]
        own = self.first_states(self.first(last).tanh())
        own |= {"output": torch.zeros_like(last), "coverage": torch.zeros_like(mask)}
        return LSTMState({"memory": memory, "keys": self.key(memory)[:, None], "mask": mask}, own)

    def step(self, state: LSTMState, embedded: Tensor) -> Tensor:
        source, own = state.source, state.own
        hidden = self.recur(own, torch.cat([embedded, own["output"]], dim=2))
        features = source["keys"] + self.query(hidden)[:, :, None]  # [inputs, beam, n, width]
        if self.covered is not None:
            features = features.addcmul_(own["coverage"][..., None], self.covered)
        own["attention"] = (features.tanh_() @ self.score + source["mask"]).softmax(2)
        own["coverage"] = own["coverage"] + own["attention"]
        mixed = self.mix(torch.cat([hidden, own["attention"] @ source["memory"]], dim=2)).tanh()
        own["output"] = dropout(mixed, self.state_rate, self.training)
        return own["output"] * self.gain
