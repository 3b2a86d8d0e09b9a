"""A backbone's encoder and decoder, behind the interfaces of our own."""

from typing import Any

import torch
from torch import Tensor, nn

from dsg.errors import DSGError
from dsg.features.backbone import Backbone, pretrained_model
from dsg.features.batches import Batch
from dsg.features.featuriser import GroupedFeaturiser
from dsg.features.tokenizer import Tokenizer
from dsg.models.copying import Pointer
from dsg.models.network import Network
from dsg.models.selection import Selection
from dsg.settings import ModelSettings


class _Stack(nn.Module):
    def __init__(self, stack: Any) -> None:
        super().__init__()
        stack.embed_tokens = None
        self.stack = stack

    def check_length(self, length: int) -> None:
        if length > (most := getattr(self.stack.config, "max_position_embeddings", length)):
            raise DSGError(f"An input or text has {length} subwords, and this backbone takes {most}. Use a T5 one.")


class BackboneEncoder(_Stack):
    featuriser = GroupedFeaturiser

    def forward(self, embedded: Tensor, batch: Batch) -> Tensor:
        self.check_length(embedded.shape[1])
        return self.stack(inputs_embeds=embedded, attention_mask=batch["mask"]).last_hidden_state


class BackboneState:
    """Holds the source once for each hypothesis, as transformers' cache does."""

    def __init__(self, memory: Tensor, real: Tensor) -> None:
        self.memory, self.real = memory, real
        self.cache: Any = None
        self.steps = 0

    def select(self, selection: Selection) -> None:
        rows = selection.rows.flatten()
        # Where every input keeps its place and its beam, only the decoder's own keys and values move.
        if selection.inputs is None and len(rows) == len(self.real):
            self.cache.self_attention_cache.reorder_cache(rows)
        else:
            self.cache.reorder_cache(rows)
            self.memory, self.real = self.memory[rows], self.real[rows]


class BackboneDecoder(_Stack):
    def __init__(self, stack: Any) -> None:
        super().__init__(stack)
        self.scale = stack.config.d_model**-0.5 if getattr(stack.config, "scale_decoder_outputs", False) else 1.0

    def forward(self, embedded: Tensor, memory: Tensor, real: Tensor, seen: list[Tensor] | None = None) -> Tensor:
        self.check_length(embedded.shape[1])
        result = self._run(embedded, memory, real, use_cache=False, output_attentions=seen is not None)
        if seen is not None:
            seen.append(result.cross_attentions[-1].detach().mean(1))
        return result.last_hidden_state * self.scale

    def start(self, memory: Tensor, real: Tensor) -> BackboneState:
        return BackboneState(memory, real)

    def step(self, state: BackboneState, embedded: Tensor) -> Tensor:
        state.steps += 1
        self.check_length(state.steps)
        result = self._run(embedded.flatten(0, 1)[:, None], state.memory, state.real, cache=state.cache, use_cache=True)
        state.cache = result.cache
        return result.last_hidden_state.view_as(embedded) * self.scale

    def _run(self, embedded: Tensor, memory: Tensor, real: Tensor, **options: Any) -> Any:
        return self.stack(inputs_embeds=embedded, encoder_hidden_states=memory, encoder_attention_mask=real, **options)


class BackbonePointer(Pointer):
    """Starts by changing next to nothing, and works at the scale of the backbone's embeddings."""

    scale: Tensor

    def __init__(self, width: int) -> None:
        super().__init__(width)
        self.register_buffer("scale", torch.ones(()))
        with torch.no_grad():
            self.marks.weight.zero_()
            self.reader.weight.zero_()
            self.gates.bias[-1] += 2

    def mark(self, batch: Batch) -> Tensor:
        return super().mark(batch) * self.scale

    def read(self, reads: Tensor, memory: Tensor) -> Tensor:
        return super().read(reads, memory) * (0.2 * self.scale)

    def forward(self, states: Tensor, memory: Tensor, cues: Tensor, real: Tensor) -> tuple[Tensor, Tensor]:
        return super().forward(nn.functional.layer_norm(states, states.shape[-1:]), memory, cues, real)


def backbone_network(settings: ModelSettings, tokenizer: Tokenizer, backbone: Backbone) -> Network:
    """A network in the backbone's shape. Its embeddings are frozen, which spares a third of the optimiser's work."""
    model = backbone.build(len(tokenizer.pieces), settings.dropout)
    embedding = model.get_input_embeddings().requires_grad_(False)
    weight = embedding.weight if backbone.tied else nn.Parameter(embedding.weight.clone(), requires_grad=False)
    encoder, decoder = BackboneEncoder(model.get_encoder()), BackboneDecoder(model.get_decoder())
    pointer = BackbonePointer(embedding.embedding_dim) if settings.copy else None
    return Network(tokenizer, embedding, embedding, weight, encoder, decoder, pointer)


@torch.no_grad()
def load_backbone_weights(network: Network, tokenizer: Tokenizer, backbone: Backbone) -> None:
    """Start from the pretrained weights. The tags start as "|" and ":", and the bytes near the unknown piece."""
    model = pretrained_model(backbone.name)
    for ours, theirs in ((network.encoder, model.get_encoder()), (network.decoder, model.get_decoder())):
        ours.stack.load_state_dict({k: v for k, v in theirs.state_dict().items() if not k.startswith("embed_tokens")})
    unknown = tokenizer.pieces.index("", tokenizer.eos + 1)
    for ours, theirs in (
        (network.output, model.get_output_embeddings()),
        (network.source_embedding, model.get_input_embeddings()),
    ):
        ours.weight.normal_(std=0.2 * float(theirs.weight.std())).add_(theirs.weight[unknown])
        ours.weight[: backbone.size] = theirs.weight
    for tag, sign in ((tokenizer.entity, "|"), (tokenizer.relation, ":")):
        network.source_embedding.weight[tag] = network.source_embedding.weight[tokenizer.encode(sign).ids[-1]]
    if isinstance(network.pointer, BackbonePointer):
        network.pointer.scale.fill_(model.get_input_embeddings()(torch.arange(backbone.size)).std())
