"""Numeric table to text (Yang et al., 2022): the link attention and copying of Sha et al. (2018), with the
coarse-to-fine selector of Mei et al. (2016)."""

import math

import torch
from torch import Tensor, nn
from torch.nn import functional

from dsg.features.batches import Batch
from dsg.features.slots import SlottedSubwords
from dsg.features.table import FIELD, MAGNITUDE, MAGNITUDES, OWN_FIELDS, SIGN, SIGNS, TableFeaturiser
from dsg.models.layers import Embedding, additive, dropout, filled_slots, linear
from dsg.models.lstm import LSTMState, Recurrence, RecurrentDecoder, Tensors, last_real
from dsg.models.network import Network, Scores
from dsg.settings import ModelSettings


def selector_penalty(chances: Tensor, expected: float) -> Tensor:
    """Low where about `expected` positions are selected and one surely is: [batch, n] to [batch]."""
    return (chances.sum(1) - expected).square() + 1 - chances.amax(1)


def lookahead_penalty(attention: Tensor, copies: Tensor, steps: int) -> Tensor:
    """Minus the log of the attention on each number that is copied, over the last `steps` steps that lead to it.

    Both tensors are [batch, m, n]. Copying ignores the attention, so without this it need not go to a number at all,
    let alone in time to choose between "rose" and "fell".
    """
    wanted, is_number = copies, copies.any(2, keepdim=True)
    for _ in range(steps - 1):
        wanted = torch.where(is_number, copies, functional.pad(wanted, (0, 0, -1, 1)))
    return -((attention * wanted).sum(2)[wanted.any(2)].float() + 1e-9).log().sum()


def table_penalty(
    settings: ModelSettings, chances: Tensor, expected: float, attention: Tensor, copies: Tensor
) -> Tensor | float:
    """The sum of the two penalties, as far as they are switched on."""
    penalty = settings.selector_penalty * selector_penalty(chances, expected).sum() if settings.selector else 0.0
    return penalty + lookahead_penalty(attention, copies, settings.lookahead) if settings.lookahead else penalty


class TableEncoder(nn.Module):
    """An LSTM over field and content embeddings, and the selector's chance for each position."""

    featuriser = TableFeaturiser

    def __init__(self, settings: ModelSettings, fields: int) -> None:
        super().__init__()
        width, hidden = settings.width, settings.state_width
        self.fields, self.rate = Embedding(fields, width), settings.dropout
        self.signs, self.magnitudes = Embedding(SIGNS, width), Embedding(MAGNITUDES, width)
        self.layers = nn.ModuleList(
            Recurrence(hidden if layer else 2 * width, hidden, settings.bidirectional)
            for layer in range(settings.encoder_layers)
        )
        self.selector = None
        if settings.selector:
            self.selector = nn.Sequential(linear(2 * width + hidden, hidden), nn.Tanh(), last := linear(hidden, 1))
            nn.init.constant_(last.bias, -2)  # Starting from half of a long table, the penalty would drown the loss.

    def forward(self, embedded: Tensor, batch: Batch) -> Tensors:
        """`fields` and `traits` [batch, n, width], `states` [batch, n, state_width], and `selected` [batch, 1, n].

        The last is the log of the selector's chance: 0 without a selector, and minus infinity on padding.
        """
        cells, selected = batch["cells"], additive(batch["mask"])
        fields = self.fields(cells[:, FIELD])
        numbers = self.signs(cells[:, SIGN]) + self.magnitudes(cells[:, MAGNITUDE])
        content = embedded + numbers
        states = records = dropout(torch.cat([fields, content], dim=2), self.rate, self.training)
        for layer in self.layers:
            states = layer(states, batch["mask"])
        if self.selector:
            selected = selected + functional.logsigmoid(self.selector(torch.cat([records, states], dim=2))[..., 0])
        return {"fields": fields, "traits": (fields + numbers) / 2, "states": states, "selected": selected[:, None]}


class TableDecoder(RecurrentDecoder):
    """Attends by content, and by which field tends to follow the last one, before it steps."""

    def __init__(self, settings: ModelSettings, fields: int) -> None:
        width, hidden = settings.width, settings.state_width
        super().__init__(hidden, hidden, settings.decoder_layers)
        self.state_query, self.sizes = settings.state_query, [width, hidden]
        self.query = linear(width + hidden * settings.state_query, width + hidden)
        self.mix = linear(hidden + width, hidden)
        self.link = nn.Parameter(torch.zeros(fields, fields)) if settings.link else None
        self.gate = linear(hidden + 2 * width, 1) if settings.link else None

    def start(self, encoded: Tensors, batch: Batch) -> LSTMState:
        real, numbers = batch["mask"], batch["cells"][:, FIELD]
        last = last_real(encoded["states"], real)
        own = self.first_states(torch.cat([last, torch.zeros_like(last)] * len(self.cells), dim=2))
        own |= {"top": last, "attention": (real / real.sum(1, keepdim=True))[:, None]}
        source = encoded | {"mask": additive(real)[:, None], "numbers": numbers[:, None]}
        if self.link is not None:
            source["links"] = functional.embedding(numbers, self.link)  # [inputs, n, fields]
        return LSTMState(source, own)

    def step(self, state: LSTMState, embedded: Tensor) -> Tensor:
        source, own = state.source, state.own
        query = self.query(torch.cat([embedded, own["top"]], dim=2) if self.state_query else embedded)
        for_fields, for_states = query.split(self.sizes, dim=2)
        scores = (for_fields @ source["fields"].mT) * (for_states @ source["states"].mT)
        attention = (scores / math.sqrt(math.prod(self.sizes)) + source["selected"]).softmax(2)
        if self.gate is not None:
            following = own["attention"] @ source["links"]  # [inputs, beam, fields]
            link = (following.take_along_dim(source["numbers"], 2) + source["mask"]).softmax(2)
            share = 0.2 * self.gate(torch.cat([own["top"], link @ source["fields"], embedded], dim=2)).sigmoid() + 0.5
            attention = share * attention + (1 - share) * link
        own["attention"] = attention
        own["top"] = self.recur(own, self.mix(torch.cat([attention @ source["states"], embedded], dim=2)).tanh())
        return own["top"]


class TableNetwork(Network):
    """Adds a word's scores for writing and for copying before one softmax. A slot can only be copied."""

    def __init__(self, settings: ModelSettings, tokenizer: SlottedSubwords) -> None:
        size, fields, hidden = tokenizer.slots.start, OWN_FIELDS + len(tokenizer.symbols.fields), settings.state_width
        source = Embedding(size, settings.width)
        target = source if settings.tie_embeddings else Embedding(size, settings.width)
        output, encoder, decoder = linear(hidden, size), TableEncoder(settings, fields), TableDecoder(settings, fields)
        super().__init__(tokenizer, source, target, output.weight, encoder, decoder, None)
        self.output, self.copier = output, linear(hidden, hidden)
        self.settings, self.slots, self.unknown = settings, tokenizer.slots, tokenizer.unk
        self.expected = max(tokenizer.symbols.values_said, 1.0)

    def forward(self, batch: Batch, target: Tensor, attention: bool = False) -> Scores:
        state, settings = self.start(batch), self.settings
        embedded = self._embed(state.source, functional.pad(target, (1, -1), value=self.first))
        outputs, weights = self.decoder.unroll(state, embedded)
        scores = self._scores(state.source, outputs)
        nll, uniform = -scores.take_along_dim(target[..., None], 2)[..., 0], -scores[..., : self.slots.start].mean(2)
        penalty: Tensor | float = 0.0
        if self.training:
            copies = (target[..., None] == batch["tokens"][:, None]) & (batch["cells"][:, None, SIGN] > 0)
            penalty = table_penalty(settings, state.source["selected"][:, 0].exp(), self.expected, weights, copies)
        return Scores(nll, uniform, weights.detach(), penalty)

    def start(self, batch: Batch) -> LSTMState:  # type: ignore[override]
        encoded = self.encoder(self.source_embedding(self._known(batch["tokens"])), batch)
        encoded["copies"] = self.copier(encoded["states"]).sigmoid() * batch["mask"][..., None]
        encoded |= {"tokens": batch["tokens"][:, None], "slots": filled_slots(batch["tokens"], self.slots)}
        return self.decoder.start(encoded, batch)

    def step(self, state: LSTMState, tokens: Tensor) -> Tensor:  # type: ignore[override]
        return self._scores(state.source, self.decoder.step(state, self._embed(state.source, tokens)))

    def _known(self, tokens: Tensor) -> Tensor:
        return tokens.masked_fill(tokens >= self.slots.start, self.unknown)

    def _embed(self, source: Tensors, tokens: Tensor) -> Tensor:
        """All slots embed as the unknown word, so a word of the table also brings its cells' field, sign and size."""
        holds = (source["tokens"] == tokens[..., None]).to(source["fields"].dtype)
        traits = holds @ source["traits"] / holds.sum(2, keepdim=True).clamp(min=1)
        return dropout(self.target_embedding(self._known(tokens)) + traits, self.settings.dropout, self.training)

    def _scores(self, source: Tensors, states: Tensor) -> Tensor:
        """Log-probabilities [inputs, beam or m, subwords + slots]."""
        states = dropout(states, self.settings.state_dropout, self.training)
        scores = torch.cat([self.output(states).float(), source["slots"].expand(-1, states.shape[1], -1)], dim=2)
        copied = (states @ source["copies"].mT).float()
        return scores.scatter_add_(2, source["tokens"].expand_as(copied), copied).log_softmax(2)
