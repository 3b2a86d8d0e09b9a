"""Named sets of settings. Each is also a fairseq architecture."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from dsg.errors import DSGError
from dsg.features.backbone import DEFAULT_BACKBONE
from dsg.settings import EstimatorSettings, ModelSettings, Schedule, Settings, names_of

DEFAULT = "hvmha"
# With fewer pairs, a model that starts from nothing writes nonsense about new data.
FEW_PAIRS = 2000

_NO_HELP = {"trim": 0.0, "coverage": 0.0, "repetition": 0.0, "whole_names": 0.0, "articles": False}
_PLAIN = _NO_HELP | {"support": "none", "adaptor": "none", "rebalance": 0.0}
_AS_PUBLISHED = _NO_HELP | {"copy": False, "name_swap": 0.0, "shuffle_triples": 0.0, "dropout": 0.3}

# 100 epochs of the paper's corpus are about 10,000 updates, of which 4,000 warm up.
_DSG_SCHEDULE = Schedule(
    lr=5e-4, warmup=0.4, decay="inverse-sqrt", max_tokens=30_000, weight_decay=1e-4, epochs=100, most_updates=10**6
)
_DSG_PAPER = Settings(
    schedule=_DSG_SCHEDULE, estimator_schedule=replace(_DSG_SCHEDULE, epochs=300, warmup=0.4 / 3)
).updated(
    _AS_PUBLISHED
    | {"encoder": "transformer", "width": 512, "feed_forward": 2048, "heads": 8}
    | {"encoder_layers": 6, "decoder_layers": 6, "pre_norm": False, "tie_embeddings": False}
    | {"support": "learned", "estimator_width": 512, "estimator_divisor": 1.0}
    | {"beam": 5, "rebalance": 0.1, "max_length": 80}
)

_HVMHA_PAPER = Settings().updated(
    _PLAIN
    | _AS_PUBLISHED
    | {"width": 256, "feed_forward": 512, "encoder_layers": 2, "decoder_layers": 4, "heads": 4, "views": "431"}
    | {"attention_dropout": 0.1, "relu_dropout": 0.3, "label_smoothing": 0.2}
    | {"lr": 3.5e-4, "warmup": 0.04, "decay": "inverse-sqrt", "max_tokens": 1024, "weight_decay": 0.0}
    | {"clip_norm": 0.0, "epochs": 10**6, "most_updates": 200_000, "select": "bleu"}
    | {"beam": 3, "lenpen": 3.0, "length_offset": 5.0}
)

# For clean pairs such as WebNLG's, where the texts need no weights and nothing has to be cut.
_CLEAN_PAIRS = {"support": "none", "adaptor": "none", "rebalance": 0.0, "trim": 0.0, "name_swap": 0.3}
_SOAP = {"soap": True, "lr": 6e-3, "warmup": 0.03, "weight_decay": 0.05}
_HVMHA_CPU = Settings().updated(
    _CLEAN_PAIRS
    | _SOAP
    | {"width": 192, "feed_forward": 512, "encoder_layers": 2, "decoder_layers": 3, "most_updates": 6000}
    | {"beam": 8, "lenpen": 2.0, "coverage": 0.3, "repetition": 1.5}
)

_PRETRAINED = Settings().updated(
    {"backbone": DEFAULT_BACKBONE, "encoder": "pretrained", "lora": 16, "bfloat16": True, "dropout": 0.0}
    | {"clean": True, "realised": 0.3, "most_pairs": 10_000}
    | {"support": "lexical", "trim": 0.0, "name_swap": 0.3, "label_smoothing": 0.0}
    | {"lr": 2e-3, "max_tokens": 512, "epochs": 3, "fewest_updates": 60, "most_updates": 400}
    | {"beam": 4, "verify": True}
)

_LSTM = _PLAIN | {"decoder": "lstm", "decoder_layers": 1, "encoder_layers": 1, "lr": 4e-3}
_S2S = Settings().updated(_LSTM | {"encoder": "lstm"})

_GCN = {"encoder": "gcn", "slots": 32}
_UNDIRECTED = {"graphs": "self+default1+reverse1+global", "shared_relations": False, "encoder_layers": 1}
_SIX_GRAPHS = {"aggregation": "sum", "encoder_layers": 1}
_LEVI = {"graphs": "self,default1,reverse1,global", "shared_relations": False, "encoder_layers": 2}
_GROUPED = {"fusion_order": 2, "groups": 2, "layerwise": True}
_TIED = {"fusion_order": 2, "tie_blocks": True, "edge_dropout": 0.1}

# These write with the Transformer decoder. The papers' LSTM trains a word at a time, and takes nearly twice as long.
# In a narrow beam, texts that leave a triple out finish first and end the search.
_GCN_CPU = Settings().updated(
    _GCN | _CLEAN_PAIRS | _SOAP | {"state_width": 144, "most_updates": 6000, "beam": 10, "lenpen": 2.0}
)

# Both graph papers share these. Their 16 pairs a batch come to about 640 tokens.
_GCN_PAPER = Settings().updated(
    _GCN
    | _LSTM
    | _AS_PUBLISHED
    | {"width": 300, "dropout": 0.5, "relu_dropout": 0.1, "state_dropout": 0.2, "vocabulary_size": 10_000, "beam": 10}
    | {"lr": 3e-4, "warmup": 0.0, "max_tokens": 640, "weight_decay": 0.0, "clip_norm": 0.0}
    | {"epochs": 60, "most_updates": 10**6, "select": "loss"}
)
_LDGCN_PAPER = _GCN_PAPER.updated(
    _LEVI | {"graphs": "self,default1,reverse1", "chains": True, "state_width": 480, "encoder_layers": 4}
)

_TABLE = Settings().updated(
    _LSTM
    | {"encoder": "table", "slots": 256, "width": 96, "state_width": 192, "vocabulary_size": 4000}
    | {"grid": True, "exact_numbers": True, "check_table": True}
    | {"name_swap": 0.0, "label_smoothing": 0.0, "lr": 6e-3, "max_tokens": 1400, "most_updates": 1800}
    | {"soap": True, "warmup": 0.06, "weight_decay": 0.05}
    | {"beam": 5, "lenpen": 2.0, "no_repeat_ngram_size": 12}
)

PRESETS = {
    "hvmha": Settings().updated({"clean": True, "keep_pairs": 0.85, "bfloat16": True, "verify": True}),
    "pretrained": _PRETRAINED,
    "s2st": Settings().updated(_PLAIN | {"encoder": "transformer"}),
    "dsg": Settings().updated(_NO_HELP | {"encoder": "transformer", "support": "learned", "rebalance": 0.1}),
    "dsg-paper": _DSG_PAPER,
    "hvmha-paper": _HVMHA_PAPER,
    "hvmha-cpu": _HVMHA_CPU,
    "s2s": _S2S,
    "gcn": _GCN_CPU.updated(_UNDIRECTED),
    "mgcn": _GCN_CPU.updated(_SIX_GRAPHS),
    "mgcn-paper": _GCN_PAPER.updated(_SIX_GRAPHS | {"state_width": 360, "encoder_layers": 6}),
    "dcgcn": _GCN_CPU.updated(_LEVI),
    "ldgcn-gc": _GCN_CPU.updated(_LEVI | _GROUPED),
    "ldgcn-wt": _GCN_CPU.updated(_LEVI | _TIED),
    "dcgcn-paper": _LDGCN_PAPER,
    "ldgcn-gc-paper": _LDGCN_PAPER.updated(_GROUPED),
    "ldgcn-wt-paper": _LDGCN_PAPER.updated(_TIED),
    "table": _TABLE,
}


def for_amr(preset: Settings, views: bool) -> Settings:
    """A preset for AMR graphs. Their texts are exact, and their concepts are no values that a text must spell out."""
    preset = preset.updated({"coverage": 0.0, "verify": False})
    if preset.data.clean:
        preset = preset.updated({"clean": False, "support": "none", "adaptor": "none", "rebalance": 0.0, "trim": 0.0})
    # A gloss is so short that half the tokens hold as many pairs. Its texts tend to be short too.
    glossed = {"amr_gloss": True, "max_tokens": 256, "lenpen": 2.0}
    return preset.updated(glossed) if preset.data.backbone and not views else preset


def sets_network(values: Mapping[str, Any]) -> bool:
    """Whether some settings shape a network or its subwords, and so were meant for a certain preset."""
    names = (*names_of(ModelSettings, EstimatorSettings), "vocabulary_size", "slots", "backbone")
    return any(values.get(name) is not None for name in names)


def preset_settings(name: str) -> Settings:
    """The settings of a preset."""
    if name not in PRESETS:
        raise DSGError(f"There is no preset {name!r}. Choose from {', '.join(PRESETS)}.")
    return PRESETS[name]
