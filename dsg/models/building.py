"""From settings to a network."""

from importlib.metadata import entry_points
from typing import Any

from dsg.errors import DSGError
from dsg.features.backbone import Backbone
from dsg.features.featuriser import Featuriser, with_slots
from dsg.features.tokenizer import Tokenizer
from dsg.models.copying import Pointer
from dsg.models.decoder import TransformerDecoder
from dsg.models.encoder import TransformerEncoder
from dsg.models.graph_convolution import GraphEncoder
from dsg.models.grid import GridNetwork
from dsg.models.hvmha import HVMHAEncoder
from dsg.models.layers import Embedding
from dsg.models.lstm import LSTMDecoder, LSTMEncoder
from dsg.models.network import Network
from dsg.models.pretrained import backbone_network
from dsg.models.table import TableNetwork
from dsg.realise.wording import Wording
from dsg.settings import ENCODER_GROUP, ModelSettings

_ENCODERS = {"transformer": TransformerEncoder, "hvmha": HVMHAEncoder, "lstm": LSTMEncoder, "gcn": GraphEncoder}
_DECODERS = {"transformer": TransformerDecoder, "lstm": LSTMDecoder}


def build_network(settings: ModelSettings, tokenizer: Tokenizer, backbone: Backbone | None = None) -> Network:
    """A network with random weights. `backbone` is the pretrained model that the tokenizer belongs to."""
    if (settings.encoder == "pretrained") != (backbone is not None):
        raise DSGError("--arch pretrained goes with a folder from `dsg prepare --backbone NAME`, and only it does.")
    if backbone:
        return backbone_network(settings, tokenizer, backbone)
    if settings.encoder == "table":
        return (GridNetwork if settings.grid else TableNetwork)(settings, with_slots(tokenizer))
    size, width = len(tokenizer.pieces), settings.width
    source = Embedding(size, width)
    target, output = (source if settings.tie_embeddings else Embedding(size, width) for _ in range(2))
    encoder, decoder = _encoder_class(settings.encoder)(settings), _DECODERS[settings.decoder](settings)
    pointer = Pointer(width) if settings.copy else None
    return Network(tokenizer, source, target, output.weight, encoder, decoder, pointer)


def build_featuriser(network: Network, settings: ModelSettings, tokenizer: Tokenizer, wording: Wording) -> Featuriser:
    """The featuriser that the network's encoder names."""
    featuriser = network.encoder.featuriser(with_slots(tokenizer) if settings.delexicalise else tokenizer, wording)
    featuriser.delexicalise = settings.delexicalise
    return featuriser


def _encoder_class(name: str) -> Any:
    """Ours, or an installed package's. A model folder holds only the name, so it cannot choose code to run."""
    return _ENCODERS.get(name) or entry_points(group=ENCODER_GROUP)[name].load()
