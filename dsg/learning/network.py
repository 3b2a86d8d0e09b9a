"""The verifier's network in torch, for training it and for exporting its graph."""

from collections.abc import Mapping

import numpy as np
import torch
from torch import Tensor, nn

from dsg.auditing.verifier.adapter import Adapter, Encoder
from dsg.auditing.verifier.trained import OUTPUTS
from dsg.auditing.verifier.windows import TAGS
from dsg.files.hub import import_transformers
from dsg.learning.exporting import exported

_ADAPTED = r"encoder\.layer\.\d+\..*(_proj|dense)"


class Network(nn.Module):
    """The encoder, a vector for each tag that is added to a token's own, and a layer of outputs."""

    def __init__(self, encoder: Encoder, layers: int | None = None, dropout: float = 0.0) -> None:
        """`layers` keeps only so many of the encoder's."""
        super().__init__()
        transformers = import_transformers()
        transformers.logging.set_verbosity_error()  # It would report that the entailment head goes unused.
        options = {"hidden_dropout_prob": dropout, "attention_probs_dropout_prob": 0.0, "dtype": torch.float32}
        self.encoder = encoder
        self.deberta = transformers.DebertaV2Model.from_pretrained(encoder.folder(), **options).requires_grad_(False)
        self.deberta.encoder.layer = self.deberta.encoder.layer[:layers]
        self.tags = nn.Embedding(TAGS, width := self.deberta.config.hidden_size)
        self.head = nn.Linear(width, OUTPUTS)
        nn.init.zeros_(self.tags.weight)

    @classmethod
    def of(cls, adapter: Adapter) -> "Network":
        """The network that an adapter was saved from."""
        ranks = {
            int(name.split(".")[3]): len(each) for name, each in adapter.weights.items() if name.endswith("lora_A")
        }
        network = cls(adapter.encoder, max(ranks) + 1).adapted(ranks[0])
        network.load_weights(adapter.weights)
        return network

    def adapted(self, rank: int) -> "Network":
        """With a low-rank adapter on each linear layer."""
        import peft  # It is slow to import.

        peft.inject_adapter_in_model(peft.LoraConfig(r=rank, lora_alpha=rank, target_modules=_ADAPTED), self.deberta)
        return self

    def forward(self, vectors: Tensor, tags: Tensor, mask: Tensor | None = None) -> Tensor:
        """[batch, tokens, width] and [batch, tokens] to [batch, tokens, OUTPUTS]."""
        return self.head(self.deberta(inputs_embeds=vectors + self.tags(tags), attention_mask=mask).last_hidden_state)

    def vectors(self, ids: Tensor) -> Tensor:
        """The tokens' own vectors, which are no part of the graph."""
        return self.deberta.get_input_embeddings()(ids)

    def own_parameters(self) -> dict[str, nn.Parameter]:
        """Those that are not the encoder's, by their names in an adapter."""
        own = {name: each for name, each in self.named_parameters() if "lora_" in name or "deberta" not in name}
        return {name.removesuffix(".default.weight"): each for name, each in own.items()}

    def load_weights(self, weights: Mapping[str, np.ndarray]) -> None:
        for name, each in self.own_parameters().items():
            each.data.copy_(torch.tensor(weights[name]))

    def weights(self) -> dict[str, np.ndarray]:
        return {name: each.detach().half().cpu().numpy() for name, each in sorted(self.own_parameters().items())}

    def graph(self) -> bytes:
        """The network in ONNX, before it is `adapted`."""
        return exported(self.deberta, self.tags, self.head)
