"""An encoder, a decoder and an optional pointer, put together."""

from typing import Any, NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional

from dsg.features.batches import Batch
from dsg.features.tokenizer import Tokenizer
from dsg.models.copying import Pointer
from dsg.models.selection import Selection
from dsg.models.tracking import Tracker

TINY = 1e-30


class Scores(NamedTuple):
    """A network's view of a given target. Each is [batch, m], and meaningless on padding."""

    nll: Tensor
    """Minus the log-probability of each token."""
    uniform: Tensor
    """The same for the vocabulary's softmax, averaged over the vocabulary, for label smoothing."""
    attention: Tensor | None
    """The last layer's cross-attention [batch, m, n], if asked for."""
    penalty: Tensor | float = 0.0
    """One number for the whole batch, to be added to its summed loss."""
    copies: Tensor | None = None
    """With `attention` and a pointer: the chance that each token was copied from each source position [batch, m, n]."""


class State:
    """What a network keeps between steps."""

    def __init__(self, decoder: Any, memory: Tensor, real: Tensor, tracker: Tracker | None) -> None:
        self.decoder, self.memory, self.real, self.tracker = decoder, memory, real, tracker

    def select(self, selection: Selection) -> None:
        self.decoder.select(selection)
        if self.tracker:
            self.tracker.select(selection)
            self.memory, self.real = selection.kept(self.memory), selection.kept(self.real)


class Network(nn.Module):
    """Scores whole targets for training, and is a `Decoder` for the search."""

    def __init__(
        self,
        tokenizer: Tokenizer,
        source_embedding: nn.Embedding,
        target_embedding: nn.Embedding,
        output_weight: Tensor,
        encoder: Any,
        decoder: Any,
        pointer: Pointer | None,
    ) -> None:
        """`encoder` and `decoder` have the methods of `TransformerEncoder` and `TransformerDecoder`."""
        super().__init__()
        self.pad, self.first = tokenizer.pad, tokenizer.start
        self.source_embedding, self.target_embedding = source_embedding, target_embedding
        self.output = nn.Linear(output_weight.shape[1], len(output_weight), bias=False, device="meta")
        self.output.weight = output_weight
        self.encoder, self.decoder, self.pointer = encoder, decoder, pointer

    def forward(self, batch: Batch, target: Tensor, attention: bool = False) -> Scores:
        """Score `target` [batch, m], which ends in EOS, with the gold prefix at each place."""
        memory = self._encode(batch)
        previous = functional.pad(target, (1, -1), value=self.first)
        embedded = self.target_embedding(previous)
        if self.pointer:
            cues, reads = Tracker(batch).whole(previous)
            embedded = embedded + self.pointer.read(reads, memory)
        seen: list[Tensor] | None = [] if attention else None
        states = self.decoder(embedded, memory, batch["mask"], seen)
        nll, uniform = self.vocabulary_losses(states, target)
        copies = None
        if self.pointer:
            copied, own = self.pointer(states, memory, cues, batch["mask"])
            copied = copied * (batch["tokens"][:, None] == target[..., None])
            nll = -torch.logaddexp((own[..., 0] + TINY).log() - nll, (copied.sum(2) + TINY).log())
            copies = (copied * nll.exp()[..., None]).detach() if attention else None
        return Scores(nll, uniform, seen[0] if seen else None, copies=copies)

    def vocabulary_losses(self, states: Tensor, target: Tensor) -> tuple[Tensor, Tensor]:
        """`Scores.nll` and `Scores.uniform` of the vocabulary's softmax alone."""
        real = target != self.pad
        # The mean log-probability is the mean logit minus the normaliser, and the normaliser is the target's logit
        # plus its loss. That saves a pass over [tokens, vocabulary], forwards and backwards.
        kept, gold = states[real], target[real]
        nll = functional.cross_entropy(self.output(kept).float(), gold, reduction="none")
        margins = functional.embedding(gold, self.output.weight) - self.output.weight.mean(0)
        uniform = nll + (kept * margins).float().sum(1)
        nll, uniform = (nll.new_zeros(real.shape).masked_scatter(real, values) for values in (nll, uniform))
        return nll, uniform

    def start(self, batch: Batch) -> State:
        memory = self._encode(batch)
        tracker = Tracker(batch) if self.pointer else None
        return State(self.decoder.start(memory, batch["mask"]), memory, batch["mask"], tracker)

    def step(self, state: State, tokens: Tensor) -> Tensor:
        embedded = self.target_embedding(tokens)
        if not (self.pointer and state.tracker):
            return self.output(self.decoder.step(state.decoder, embedded)).float().log_softmax(2)
        cues, reads = state.tracker.step(tokens)
        states = self.decoder.step(state.decoder, embedded + self.pointer.read(reads, state.memory))
        copied, own = self.pointer(states, state.memory, cues, state.real)
        chances = self.output(states).float().softmax(2).mul_(own)
        return chances.scatter_add_(2, state.tracker.source.expand_as(copied), copied).add_(TINY).log_()

    def embed_source(self, batch: Batch) -> Tensor:
        """What the encoder reads: [batch, n, width]."""
        embedded = self.source_embedding(batch["tokens"])
        return embedded + self.pointer.mark(batch) if self.pointer else embedded

    def _encode(self, batch: Batch) -> Tensor:
        return self.encoder(self.embed_source(batch), batch)
