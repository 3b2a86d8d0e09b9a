"""The table model with `--grid`: a pointer that knows which words, rows and columns the text has just been at.

Sha et al.'s copying sees neither the attention nor the text so far. It cannot tell the next word of a title, or the
value in the row just named, and neither the link nor the selector reaches it. Here all of those bias the pointer.
"""

import math

import torch
from torch import Tensor, nn
from torch.nn import functional

from dsg.features.batches import Batch
from dsg.features.grid import AMOUNT, COLUMN, HEADER, KINDS_OF_MARK, MARKS, NAME, PART, ROW, VALUE, GridFeaturiser
from dsg.features.slots import SlottedSubwords
from dsg.features.table import END, FIELD, OWN_FIELDS
from dsg.models.layers import Embedding, additive, dropout, linear
from dsg.models.lstm import LSTMState, Tensors, last_real
from dsg.models.network import TINY, Network, Scores
from dsg.models.table import TableEncoder, table_penalty
from dsg.models.tracking import shift_right
from dsg.settings import ModelSettings

CUES = 12
_FADING = 0.95
# Adam moves a weight by about its rate in an update, and a cue must soon outweigh a table's other positions.
_GAIN, _LINK_GAIN = 3.0, 10.0


def follow(tokens: Tensor, last: Tensor, run: Tensor, recent: Tensor) -> tuple[Tensor, Tensor]:
    """Take the `last` tokens [inputs, beam] against the source's [inputs, 1, n].

    `run` counts the last tokens that equal the source up to each position, and `recent` fades from 1 once it is said.
    """
    same = tokens == last[..., None]
    return (shift_right(run) + 1) * same, (_FADING * recent).masked_fill(same, 1)


def cues(places: Tensor, run: Tensor, recent: Tensor) -> Tensor:
    """What each position has to do with the text so far: [inputs, 3, n] and [inputs, m, n] to [inputs, m, CUES, n]."""

    def gathered(values: Tensor, axis: int, part: int, how: str) -> Tensor:
        """One figure for each row or column, from the words of one part. The first is for what lies in none."""
        groups = (places[:, axis] * (places[:, PART] == part))[:, None].expand_as(values)
        found = values.new_zeros(*values.shape[:2], values.shape[2] + 2)
        found = found.scatter_reduce_(2, groups.clamp(max=values.shape[2]), values, how, include_self=False)
        return functional.pad(found[..., 1:], (1, 0))

    def latest(values: Tensor) -> Tensor:
        return ((values == values.amax(2, keepdim=True)) & (values > 0)).float()

    def spread(values: Tensor, axis: int) -> Tensor:
        groups = places[:, None, axis].expand_as(run)
        return values.gather(2, groups.clamp(max=run.shape[2])) * (groups > 0)

    follows, said = shift_right(run), (recent > 0).float()
    name, value = gathered(recent, ROW, NAME, "mean"), gathered(recent, ROW, AMOUNT, "amax")
    header, given = gathered(recent, COLUMN, HEADER, "mean"), latest(value)
    rows = [name, latest(name), gathered(said, ROW, NAME, "mean"), value, given, given.roll(1, 2), given.roll(-1, 2)]
    return torch.stack(
        [
            *(follows.clamp(max=1), (follows - 1).clamp(0, 2) / 2, said),
            *(spread(each, ROW) for each in rows),
            *(spread(each, COLUMN) for each in (header, latest(header))),
        ],
        dim=2,
    )


class GridEncoder(TableEncoder):
    featuriser = GridFeaturiser

    def __init__(self, settings: ModelSettings, fields: int) -> None:
        super().__init__(settings, fields)
        self.marks = Embedding(KINDS_OF_MARK * MARKS, settings.width)

    def forward(self, embedded: Tensor, batch: Batch) -> Tensors:
        kinds = MARKS * torch.arange(KINDS_OF_MARK, device=embedded.device)[:, None]
        marks = self.marks(batch["marks"] + kinds).sum(1) / math.sqrt(KINDS_OF_MARK)
        encoded = super().forward(embedded + marks, batch)
        return encoded | {"traits": encoded["traits"] + marks / 2}


class Link(nn.Module):
    """Sha et al.'s link attention and gate, from the cell that was last said and not from the last attention."""

    def __init__(self, settings: ModelSettings, fields: int) -> None:
        super().__init__()
        self.links = nn.Parameter(torch.zeros(fields, fields))
        self.gate = linear(2 * settings.width + settings.state_width, 1)

    def forward(self, source: Tensors, content: Tensor, asking: Tensor, recent: Tensor) -> Tensor:
        """Mix `content` [inputs, m, n] with the link's attention."""
        when, last = (recent * (source["places"][:, None, PART] >= VALUE)).max(2)
        before = source["numbers"].gather(1, last).masked_fill(when == 0, END)
        following = _LINK_GAIN * functional.embedding(before, self.links)  # [inputs, m, fields]
        link = (following.take_along_dim(source["numbers"][:, None], 2) + source["mask"]).softmax(2)
        share = 0.2 * self.gate(torch.cat([asking, link @ source["fields"]], dim=2)).sigmoid() + 0.5
        return share * content + (1 - share) * link


class GridDecoder(nn.Module):
    """An LSTM over the text, and then the attention. Since that is not fed back, training takes all steps at once."""

    def __init__(self, settings: ModelSettings, fields: int) -> None:
        super().__init__()
        width, hidden = self.sizes = [settings.width, settings.state_width]
        self.lstm, self.state_query = (
            nn.LSTM(width, hidden, settings.decoder_layers, batch_first=True),
            settings.state_query,
        )
        self.query = linear(width + hidden * settings.state_query, width + hidden)
        self.looks, self.mix = _gates(width + hidden), linear(width + 2 * hidden, hidden)
        self.link = Link(settings, fields) if settings.link else None
        self.rate = settings.state_dropout

    def start(self, encoded: Tensors, batch: Batch) -> LSTMState:
        real = batch["mask"]
        first = last_real(encoded["states"], real)[:, :, None].repeat(1, 1, self.lstm.num_layers, 1)
        source = encoded | {"mask": additive(real)[:, None], "numbers": batch["cells"][:, FIELD]}
        return LSTMState(source, {"h": first, "c": torch.zeros_like(first)})

    def forward(
        self, state: LSTMState, embedded: Tensor, flags: Tensor, recent: Tensor, in_turn: bool
    ) -> tuple[Tensor, Tensor]:
        """Outputs and attention for [inputs, m, width] `in_turn`, or else for one step of [inputs, beam, width]."""
        source, states = state.source, self._recur(state.own, embedded, in_turn)
        asking = torch.cat([embedded, dropout(states, self.rate, self.training)], dim=2)
        for_fields, for_states = self.query(asking if self.state_query else embedded).split(self.sizes, dim=2)
        scores = (
            (for_fields @ source["fields"].mT) * (for_states @ source["states"].mT) / math.sqrt(math.prod(self.sizes))
        )
        attention = (scores + _weighed(_GAIN * self.looks(asking), flags) + source["selected"]).softmax(2)
        if self.link:
            attention = self.link(source, attention, asking, recent)
        mixed = functional.gelu(self.mix(torch.cat([asking, attention @ source["states"]], dim=2)))
        return dropout(states + mixed, self.rate, self.training), attention

    def _recur(self, own: Tensors, embedded: Tensor, in_turn: bool) -> Tensor:
        x, dtype = embedded if in_turn else embedded.flatten(0, 1)[:, None], next(self.lstm.parameters()).dtype
        before = [own[name].flatten(0, 1).transpose(0, 1).contiguous().to(dtype) for name in "hc"]
        with torch.autocast(x.device.type, enabled=False):  # As in `Recurrence`.
            states, after = self.lstm(x.to(dtype), before)
        for name, value in zip("hc", after, strict=True):
            own[name] = value.transpose(0, 1).unflatten(0, own[name].shape[:2])
        return states.reshape(*embedded.shape[:2], -1)


class GridNetwork(Network):
    """The table's positions and the vocabulary share one softmax, and a word's chances from both are added."""

    def __init__(self, settings: ModelSettings, tokenizer: SlottedSubwords) -> None:
        size, fields = tokenizer.slots.start, OWN_FIELDS + len(tokenizer.symbols.fields)
        width, hidden = settings.width, settings.state_width
        source = Embedding(size, width)
        target, output = (source if settings.tie_embeddings else Embedding(size, width) for _ in range(2))
        encoder, decoder = GridEncoder(settings, fields), GridDecoder(settings, fields)
        super().__init__(tokenizer, source, target, output.weight, encoder, decoder, None)
        self.reader, self.writer = linear(hidden, width), nn.Sequential(linear(hidden, width), nn.LayerNorm(width))
        self.query, self.gates = linear(hidden, hidden), _gates(hidden, 0.2, 1.5)
        self.settings, self.slots, self.unknown = settings, tokenizer.slots, tokenizer.unk
        self.expected = max(tokenizer.symbols.values_said, 1.0)

    def forward(self, batch: Batch, target: Tensor, attention: bool = False) -> Scores:
        state, previous = self.start(batch), functional.pad(target, (1, -1), value=self.first)
        source, tracks = state.source, [(state.own["run"], state.own["recent"])]
        for last in previous.split(1, dim=1):
            tracks.append(follow(source["tokens"], last, *tracks[-1]))
        run, recent = (torch.cat(each, dim=1) for each in zip(*tracks[1:], strict=True))
        outputs, weights, copied, own = self._decode(state, previous, run, recent, in_turn=True)

        holds = source["tokens"] == target[..., None]
        nll, uniform = self.vocabulary_losses(self.writer(outputs), self._known(target))
        written = (own[..., 0] + TINY).log() - nll + additive(target < self.slots.start)
        nll = -torch.logaddexp(written, ((copied * holds).sum(2) + TINY).log())
        penalty: Tensor | float = 0.0
        if self.training:
            amounts = batch["places"][:, PART] == AMOUNT
            chances = source["selected"][:, 0].exp() * amounts
            penalty = table_penalty(self.settings, chances, self.expected, weights, holds & amounts[:, None])
        return Scores(nll, uniform, weights.detach(), penalty)

    def start(self, batch: Batch) -> LSTMState:  # type: ignore[override]
        encoded = self.encoder(self.source_embedding(self._known(batch["tokens"])), batch)
        encoded |= {"tokens": batch["tokens"][:, None], "places": batch["places"]}
        encoded["reads"] = encoded.pop("traits") + self.reader(encoded["states"])
        state = self.decoder.start(encoded, batch)
        state.own |= dict.fromkeys(("run", "recent"), torch.zeros_like(state.source["mask"]))
        return state

    def step(self, state: LSTMState, tokens: Tensor) -> Tensor:  # type: ignore[override]
        source, own = state.source["tokens"], state.own
        own["run"], own["recent"] = follow(source, tokens, own["run"], own["recent"])
        outputs, _, copied, share = self._decode(state, tokens, own["run"], own["recent"], in_turn=False)
        chances = functional.pad(self.output(self.writer(outputs)).float().softmax(2).mul_(share), (0, len(self.slots)))
        return chances.scatter_add_(2, source.expand_as(copied), copied).add_(TINY).log_()

    def _known(self, tokens: Tensor) -> Tensor:
        return tokens.masked_fill(tokens >= self.slots.start, self.unknown)

    def _decode(self, state: LSTMState, last: Tensor, run: Tensor, recent: Tensor, in_turn: bool) -> tuple[Tensor, ...]:
        """The decoder's outputs and attention, the chance of each position, and what is left for the vocabulary."""
        source, flags = state.source, cues(state.source["places"], run, recent)
        # A word of the table also brings what is known of the place that it most likely came from.
        here = functional.normalize(run.square(), p=1, dim=2).to(source["reads"].dtype)
        embedded = self.target_embedding(self._known(last)) + here @ source["reads"]
        embedded = dropout(embedded, self.settings.dropout, self.training)
        outputs, attention = self.decoder(state, embedded, flags, recent, in_turn)
        gates, heed, own = (_GAIN * self.gates(outputs).float()).split([CUES, 1, 1], dim=2)
        scores = (self.query(outputs) @ source["states"].mT).float() * (_GAIN / math.sqrt(outputs.shape[2]))
        scores = scores + _weighed(gates, flags) + heed * (attention.float() + 1e-4).log() + source["mask"]
        chances = torch.cat([scores, own], dim=2).softmax(2)
        return outputs, attention, chances[..., :-1], chances[..., -1:]


def _gates(inputs: int, *others: float) -> nn.Linear:
    """Weights for the cues, and some others. They start leaning to a run's next word, and to the row just named."""
    layer = linear(inputs, CUES + len(others))
    with torch.no_grad():
        layer.weight.mul_(0.1)
        layer.bias.copy_(torch.tensor([0.7, 0.7, 0.0, 0.3, 0.3, *[0.0] * (CUES - 5), *others]))
    return layer


def _weighed(gates: Tensor, flags: Tensor) -> Tensor:
    return (gates.float()[..., None] * flags).sum(2)
