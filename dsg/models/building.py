"""From settings to a network."""

from dsg.backbone import Backbone
from dsg.errors import DSGError
from dsg.features.tokenizer import Tokenizer
from dsg.models.copying import Pointer
from dsg.models.decoder import TransformerDecoder
from dsg.models.encoder import TransformerEncoder
from dsg.models.hvmha import HVMHAEncoder
from dsg.models.layers import Embedding
from dsg.models.network import Network
from dsg.models.pretrained import backbone_network
from dsg.settings import ModelSettings

_ENCODERS = {"transformer": TransformerEncoder, "hvmha": HVMHAEncoder}


def build_network(settings: ModelSettings, tokenizer: Tokenizer, backbone: Backbone | None = None) -> Network:
    """A network with random weights. `backbone` is the pretrained model that the tokenizer belongs to."""
    if (settings.encoder == "pretrained") != (backbone is not None):
        raise DSGError("--arch pretrained goes with a folder from `dsg prepare --backbone NAME`, and only it does.")
    if backbone:
        return backbone_network(settings, tokenizer, backbone)
    size, width = len(tokenizer.pieces), settings.width
    source = Embedding(size, width)
    target, output = (source if settings.tie_embeddings else Embedding(size, width) for _ in range(2))
    encoder, decoder = _ENCODERS[settings.encoder](settings), TransformerDecoder(settings)
    pointer = Pointer(width) if settings.copy else None
    return Network(tokenizer, source, target, output.weight, encoder, decoder, pointer)
