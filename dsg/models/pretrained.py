"""A backbone's encoder and decoder, behind the interfaces of our own."""

from typing import Any

import torch
from torch import Tensor, nn

from dsg.errors import DSGError
from dsg.features.amr_gloss import GlossFeaturiser
from dsg.features.backbone import Backbone
from dsg.features.batches import Batch
from dsg.features.featuriser import UNIT, GroupedFeaturiser, GroupedGraphFeaturiser
from dsg.features.tokenizer import Tokenizer
from dsg.models import t5_steps
from dsg.models.copying import Pointer
from dsg.models.decoder import DecoderState
from dsg.models.hvmha import view_masks
from dsg.models.layers import additive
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
    def __init__(self, stack: Any, settings: ModelSettings) -> None:
        """With `backbone_views`, the backbone's heads are divided among HVMHA's views in the proportions of `views`."""
        super().__init__(stack)
        plain = GlossFeaturiser if settings.amr_gloss else GroupedFeaturiser
        self.featuriser = GroupedGraphFeaturiser if settings.backbone_views else plain
        self.head_views: list[int] = []
        if settings.backbone_views:
            views = [view for view, share in enumerate(settings.view_heads) for _ in range(share)]
            heads = stack.config.num_attention_heads
            self.head_views = [views[(2 * head + 1) * len(views) // (2 * heads)] for head in range(heads)]

    def forward(self, embedded: Tensor, batch: Batch) -> Tensor:
        self.check_length(embedded.shape[1])
        mask = batch["mask"]
        if self.head_views:
            mask = additive(view_masks(batch["layout"][:, UNIT], batch["members"], mask))[:, self.head_views]
        return self.stack(inputs_embeds=embedded, attention_mask=mask).last_hidden_state


class BackboneState:
    """For BART. It holds the source once for each hypothesis, as transformers' cache does."""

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

    def start(self, memory: Tensor, real: Tensor) -> BackboneState | DecoderState:
        if self.stack.config.model_type == "bart":
            return BackboneState(memory, real)
        return t5_steps.start(self.stack, memory, real)

    def step(self, state: BackboneState | DecoderState, embedded: Tensor) -> Tensor:
        if isinstance(state, DecoderState):
            return t5_steps.step(self.stack, state, embedded) * self.scale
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

    @property
    def read_scale(self) -> Tensor:
        return 0.2 * self.scale

    def read(self, reads: Tensor, memory: Tensor) -> Tensor:
        return super().read(reads, memory) * self.read_scale

    def forward(self, states: Tensor, memory: Tensor, cues: Tensor, real: Tensor) -> tuple[Tensor, Tensor]:
        return super().forward(nn.functional.layer_norm(states, states.shape[-1:]), memory, cues, real)


def backbone_network(settings: ModelSettings, tokenizer: Tokenizer, backbone: Backbone) -> Network:
    """A network in the backbone's shape, whose weights are yet to be loaded. Its embeddings are frozen."""
    model = backbone.build(len(tokenizer.pieces), settings.dropout)
    embedding = model.get_input_embeddings().requires_grad_(False)
    weight = embedding.weight if backbone.tied else nn.Parameter(embedding.weight.clone(), requires_grad=False)
    encoder, decoder = BackboneEncoder(model.get_encoder(), settings), BackboneDecoder(model.get_decoder())
    pointer = BackbonePointer(embedding.embedding_dim) if settings.copy else None
    return Network(tokenizer, embedding, embedding, weight, encoder, decoder, pointer)


@torch.no_grad()
def load_backbone_weights(network: Network, tokenizer: Tokenizer, backbone: Backbone) -> None:
    """Start from the pretrained weights. The tags start as "|" and ":", and the bytes near the unknown piece."""
    model = backbone.trained_model()
    for ours, theirs in ((network.encoder, model.get_encoder()), (network.decoder, model.get_decoder())):
        ours.stack.load_state_dict({k: v for k, v in theirs.state_dict().items() if not k.startswith("embed_tokens")})
    unknown = tokenizer.pieces.index("", tokenizer.eos + 1)
    # A LoRA checkpoint leaves these rows out, so they must come out the same each time.
    chance = torch.Generator().manual_seed(0)
    for ours, theirs in (
        (network.output, model.get_output_embeddings()),
        (network.source_embedding, model.get_input_embeddings()),
    ):
        added = ours.weight[backbone.size :]
        added.normal_(std=0.2 * float(theirs.weight.std()), generator=chance).add_(theirs.weight[unknown])
        ours.weight[: backbone.size] = theirs.weight
    for tag, sign in ((tokenizer.entity, "|"), (tokenizer.relation, ":")):
        network.source_embedding.weight[tag] = network.source_embedding.weight[tokenizer.encode(sign).ids[-1]]
    if isinstance(network.pointer, BackbonePointer):
        network.pointer.scale.fill_(model.get_input_embeddings()(torch.arange(backbone.size)).std())
