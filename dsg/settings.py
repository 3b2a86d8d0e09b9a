"""Every switch of training and search, in one place for Python, `dsg` flags, fairseq flags and model folders."""

import argparse
import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, fields, replace
from importlib.metadata import entry_points
from typing import Any, TypeVar

from dsg.errors import DSGError, conform

ENCODERS = ("hvmha", "transformer", "lstm", "gcn", "table", "pretrained")
ENCODER_GROUP = "dsg.encoders"
"""The entry points through which another package adds encoders."""
EDGES = ("self", "default1", "reverse1", "default2", "reverse2", "global")
SUB_BLOCKS = (6, 3)
"""The layers in each sub-block of a graph-convolution block."""
MODEL_FILE = "model.json"
"""The file of a model folder that holds its settings, and by which such a folder is known."""
NEEDS_SLOTS = "--delexicalise and --encoder table need slots. Give `--slots 256` to `dsg train` or `dsg prepare`."


def _setting(default: Any, help: str, choices: Sequence[str] = (), least: float = 0, most: float = math.inf) -> Any:
    return field(default=default, metadata={"help": help, "choices": choices, "range": (least, most)})


def flag(name: str) -> str:
    """The command-line spelling of a setting."""
    return "--" + name.replace("_", "-")


G = TypeVar("G", bound="Group")


@dataclass(frozen=True)
class Group:
    """Settings that check their values and can be given as flags."""

    def __post_init__(self) -> None:
        for setting in fields(self):
            value = conform(getattr(self, setting.name), setting.type, flag(setting.name))
            object.__setattr__(self, setting.name, value)
            choices, (least, most) = setting.metadata["choices"], setting.metadata["range"]
            if choices and value not in choices:
                raise DSGError(f"{flag(setting.name)} cannot be {value!r}. Choose from {', '.join(choices)}.")
            if setting.type in (int, float) and not (least <= value <= most and value < math.inf):
                bounds = f"at least {least}, and finite" if most == math.inf else f"from {least} to {most}"
                raise DSGError(f"{flag(setting.name)} cannot be {value}. It must be {bounds}.")

    @classmethod
    def add_flags(cls, parser: argparse.ArgumentParser, without: Sequence[str] = ()) -> None:
        """Add a flag for each setting. One that is not given is None."""
        group = parser.add_argument_group((cls.__doc__ or "").rstrip("."))
        for setting in fields(cls):
            if setting.name not in without:
                kind: dict[str, Any] = {"action": argparse.BooleanOptionalAction}
                if setting.type is not bool:
                    choices = setting.metadata["choices"] or None
                    metavar = None if choices else {int: "N", float: "X", str: "TEXT"}[setting.type]  # type: ignore[index]
                    kind = {"type": setting.type, "choices": choices, "metavar": metavar}
                group.add_argument(flag(setting.name), default=None, help=setting.metadata["help"], **kind)

    @classmethod
    def given(cls, values: Mapping[str, Any]) -> dict[str, Any]:
        """The entries of `values` that set something in this group."""
        return {setting.name: values[setting.name] for setting in fields(cls) if values.get(setting.name) is not None}

    def updated(self: G, values: Mapping[str, Any]) -> G:
        """A copy with what `values` gives for this group."""
        return replace(self, **self.given(values))

    def as_flags(self, only: Sequence[str] = ()) -> list[str]:
        """The flags that give these settings, or some of them."""
        return [
            flag(name if value else f"no_{name}") if isinstance(value, bool) else f"{flag(name)}={value}"
            for name, value in vars(self).items()
            if name in only or not only
        ]


@dataclass(frozen=True)
class DataSettings(Group):
    """Subwords."""

    vocabulary_size: int = _setting(2000, "number of subwords, or fewer if the data is small", least=300)
    backbone: str = _setting("", "for --preset pretrained: a Hugging Face T5, mT5 or BART model, by name or folder")
    slots: int = _setting(0, "ids that stand for whole names and numbers, for tables and --delexicalise", most=10_000)
    clean: bool = _setting(False, "first drop the triples that a text does not state, and the phrases that none backs")
    keep_pairs: float = _setting(0.3, "--clean: keep this share of the pairs, and 100, even if fewer are clean", most=1)
    realised: float = _setting(0.0, "--clean, on open relations: add up to this share of texts by the realiser", most=1)
    most_pairs: int = _setting(0, "clean, or give a teacher, only a sample of so many pairs; 0 takes all")
    exact_numbers: bool = _setting(False, "first put each cell for its rounding, and drop sentences with other numbers")

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.backbone and self.slots:
            raise DSGError("A backbone's vocabulary has no slots. Leave out --slots or --backbone.")


@dataclass(frozen=True)
class ModelSettings(Group):
    """The network."""

    encoder: str = _setting("hvmha", f"{', '.join(ENCODERS)}, or one that another package adds")
    decoder: str = _setting("transformer", "the table and pretrained encoders bring their own", ("transformer", "lstm"))
    views: str = _setting("431", "HVMHA heads that see the graph, a triple and a unit, as 431 or 4,3,1")
    heads: int = _setting(4, "heads of the decoder and of the plain encoder", least=1)
    width: int = _setting(128, "size of embeddings and states", least=2)
    feed_forward: int = _setting(256, "inner size of the feed-forward layers", least=1)
    encoder_layers: int = _setting(2, "number of encoder layers, or of GCN blocks", least=1)
    decoder_layers: int = _setting(2, "number of decoder layers", least=1)
    dropout: float = _setting(0.1, "on embeddings and sub-layer outputs", most=0.9)
    attention_dropout: float = _setting(0.0, "on attention weights", most=0.9)
    relu_dropout: float = _setting(0.0, "inside the feed-forward layers and GCN sub-blocks", most=0.9)
    pre_norm: bool = _setting(True, "normalise before each sub-layer instead of after it")
    tie_embeddings: bool = _setting(True, "one matrix for source, target and output")
    copy: bool = _setting(True, "let the decoder copy subwords, and track which it has copied")
    support: str = _setting("both", "what rates words against the data", ("none", "learned", "lexical", "both"))
    delexicalise: bool = _setting(False, "write a slot for the root and each topic, or each node, and then fill it")
    bidirectional: bool = _setting(True, "LSTM and table encoders: read both ways")
    coverage_attention: bool = _setting(True, "LSTM decoder: tell the attention what it has attended to")
    state_dropout: float = _setting(0.1, "LSTM decoder: on its output", most=0.9)
    state_width: int = _setting(96, "GCN and table: size of the inner states", least=2)
    graphs: str = _setting(",".join(EDGES), f"GCN: any of {','.join(EDGES)}; + joins two into one graph")
    shared_relations: bool = _setting(True, "GCN: one node for each relation, and not for each triple")
    chains: bool = _setting(False, "GCN: a chain of nodes for the subwords of a name, and not one node")
    aggregation: str = _setting("linear", "GCN: how a layer joins its graphs", ("linear", "sum", "average", "cnn"))
    fusion_order: int = _setting(1, "GCN: the most edges that one layer reads across; 1 is no fusion", least=1)
    fusion_cap: float = _setting(0.3, "GCN: the largest share of what lies two edges away", most=1)
    groups: int = _setting(1, "GCN: groups of the depthwise convolution", least=1)
    tie_groups: bool = _setting(True, "GCN: one matrix for all groups")
    layerwise: bool = _setting(False, "GCN: layer l of a sub-block reads only l slices of its input")
    tie_blocks: bool = _setting(False, "GCN: apply one block again and again")
    edge_dropout: float = _setting(0.0, "GCN: on the edges", most=0.9)
    grid: bool = _setting(False, "table: read each header once, mark ranks and trends, and copy by row and by run")
    link: bool = _setting(True, "table: also attend by which field follows which")
    selector: bool = _setting(True, "table: weigh each cell once, before the attention does")
    selector_penalty: float = _setting(1.0, "table: weight of the selector's regulariser")
    lookahead: int = _setting(4, "table: train the attention to be on a number for so many steps up to it", most=100)
    state_query: bool = _setting(True, "table: attend with the decoder's state as well as the last word")
    lora: int = _setting(0, "backbone: freeze it, and learn corrections of this rank; 0 tunes all of it", most=1024)
    bfloat16: bool = _setting(False, "take wide products in bfloat16 where the CPU or GPU is fast at it")
    backbone_views: bool = _setting(False, "backbone: divide its encoder's heads among HVMHA's --views")
    amr_gloss: bool = _setting(False, "backbone: read an AMR graph as its concepts in English order, not as triples")

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.encoder not in ENCODERS and self.encoder not in (added := entry_points(group=ENCODER_GROUP).names):
            raise DSGError(
                f"--encoder cannot be {self.encoder!r}. Choose from {', '.join([*ENCODERS, *sorted(added)])}, "
                "or install the package that adds it."
            )
        has_heads = "transformer" in (self.encoder, self.decoder)
        for heads in (self.heads if has_heads else 2, sum(self.view_heads) if self.encoder == "hvmha" else 2, 2):
            if self.width % heads:
                raise DSGError(
                    f"--width {self.width} must be even and divide among the heads: {heads} does not divide it."
                )
        parts = {"gcn": math.lcm(*SUB_BLOCKS) * self.groups, "table": 1 + self.bidirectional}.get(self.encoder, 1)
        if self.state_width % parts:
            raise DSGError(f"--state-width cannot be {self.state_width}. Here it must be a multiple of {parts}.")
        if not all(kind in EDGES for graph in self.graph_edges for kind in graph):
            raise DSGError(f"--graphs cannot be {self.graphs!r}. Join any of {', '.join(EDGES)} with , or +.")
        if self.encoder == "table" and not self.copy:
            raise DSGError("--encoder table can give its numbers only by copying them. Leave out --no-copy.")

    @property
    def graph_edges(self) -> list[list[str]]:
        """The kinds of edge in each graph."""
        return [graph.split("+") for graph in self.graphs.replace(" ", "").split(",")]

    @property
    def view_heads(self) -> tuple[int, ...]:
        """Heads for the graph, triple and unit views."""
        counts = self.views.split(",") if "," in self.views else list(self.views)
        if len(counts) != 3 or not all(count.strip().isdecimal() for count in counts) or not any(map(int, counts)):
            raise DSGError(f"--views cannot be {self.views!r}. Give three numbers of heads, as 431 or 4,3,1.")
        return tuple(map(int, counts))

    @property
    def halved(self) -> bool:
        """Whether the backbone's large matrices are stored in bfloat16. Tuning all of it needs their full precision."""
        return self.bfloat16 and self.lora > 0

    @property
    def needs_estimator(self) -> bool:
        """Whether the support source has a learned part."""
        return self.support in ("learned", "both")


@dataclass(frozen=True)
class EstimatorSettings(Group):
    """The supportiveness estimator."""

    estimator_width: int = _setting(128, "size of its features", least=2)
    estimator_divisor: float = _setting(16.0, "what its dot products are divided by", least=1)


@dataclass(frozen=True)
class LossSettings(Group):
    """The loss and the pairs that it sees."""

    adaptor: str = _setting("soft", "how support enters the loss", ("none", "soft", "hard", "attention"))
    label_smoothing: float = _setting(0.1, "share of each token's loss spread over the vocabulary", most=0.9)
    name_swap: float = _setting(0.7, "chance that a name is replaced in triples and text alike", most=1)
    trim: float = _setting(0.7, "chance that a pair loses its unsupported phrases and unsaid triples", most=1)
    shuffle_triples: float = _setting(0.0, "chance that a pair's triples are shuffled", most=1)

    def check_support(self, model: ModelSettings) -> None:
        """Refuse an adaptor that would have no weights."""
        if self.adaptor in ("soft", "hard") and model.support == "none":
            raise DSGError(f"--adaptor {self.adaptor} needs weights. Choose another --support, or --adaptor none.")


@dataclass(frozen=True)
class Schedule(Group):
    """The optimiser."""

    lr: float = _setting(3e-3, "peak learning rate")
    warmup: float = _setting(0.08, "share of the updates over which the rate climbs", most=1)
    decay: str = _setting("linear", "how the rate falls after that", ("linear", "inverse-sqrt"))
    max_tokens: int = _setting(1024, "padded tokens in a batch", least=1)
    weight_decay: float = _setting(0.01, "decoupled weight decay")
    clip_norm: float = _setting(1.0, "largest gradient norm; 0 for no limit")
    epochs: int = _setting(40, "passes over the data, where neither --updates nor --minutes is given", least=1)
    most_updates: int = _setting(20_000, "cap on the updates that --epochs leads to", least=1)
    select: str = _setting("last", "the checkpoint to keep, judged on held-out pairs", ("last", "loss", "bleu"))
    fewest_updates: int = _setting(300, "floor under the updates that --epochs leads to", least=1)
    soap: bool = _setting(False, "run Adam in the eigenbasis of each matrix's gradients, which needs fewer updates")


@dataclass(frozen=True)
class SearchSettings(Group):
    """The search."""

    beam: int = _setting(5, "hypotheses kept at each step", least=1, most=100)
    lenpen: float = _setting(1.0, "a finished score is divided by its length to this power", most=50)
    length_offset: float = _setting(0.0, "added to that length; 5 gives the Google NMT form")
    min_length: int = _setting(1, "fewest subwords in an output", least=1)
    max_length: int = _setting(0, "most subwords in an output; 0 follows the training texts and the input")
    rebalance: float = _setting(0.3, "strength of the bias towards supported subwords")
    coverage: float = _setting(
        1.5, "reward for saying each name or value; 0 where the data holds more than should be said"
    )
    repetition: float = _setting(3.0, "penalty for saying a name or value again")
    whole_names: float = _setting(2.0, "penalty for breaking off inside a name or number")
    faithfulness: float = _setting(1.0, "multiplies the four above; 0 is plain beam search")
    articles: bool = _setting(True, "fit 'a' and 'an' to the next word, if the training texts were English")
    no_repeat_ngram_size: int = _setting(0, "write no run of so many subwords twice, for long texts; 0 is off")
    check_table: bool = _setting(False, "table: write no number, rank or trend that the table does not bear out")
    verify: bool = _setting(
        False,
        "let the verifier choose among the candidates, and clean in training; with --no-verify it gives no verdicts",
    )


@dataclass(frozen=True)
class SamplingSettings(Group):
    """Sampling."""

    sampling: bool = _setting(False, "draw --beam texts by chance, in place of searching for the best")
    sampling_topk: int = _setting(0, "draw among so many of the likeliest subwords; 0 is all")
    sampling_topp: float = _setting(1.0, "draw among the fewest subwords that hold this share of the chance", most=1)
    temperature: float = _setting(1.0, "above 1 flattens the chances, and below 1 sharpens them", least=0.01)

    def __post_init__(self) -> None:
        super().__post_init__()
        changed = [setting.name for setting in fields(SamplingSettings) if vars(self)[setting.name] != setting.default]
        if changed and not self.sampling:
            raise DSGError(f"{flag(changed[0])} needs --sampling.")


@dataclass(frozen=True)
class GenerationSettings(SamplingSettings, SearchSettings):
    """The search."""

    seed: int = _setting(1, "with --sampling, another seed gives other texts")

    @classmethod
    def of(cls, saved: SearchSettings, values: Mapping[str, Any]) -> "GenerationSettings":
        """A model's settings under those of one call. A model does not store how to sample."""
        return cls(**vars(saved)).updated(values)


@dataclass(frozen=True)
class Settings:
    """All that decides a training run, apart from its data, length and seed."""

    data: DataSettings = DataSettings()
    model: ModelSettings = ModelSettings()
    loss: LossSettings = LossSettings()
    schedule: Schedule = Schedule()
    search: SearchSettings = SearchSettings()
    estimator: EstimatorSettings = EstimatorSettings()
    estimator_schedule: Schedule = Schedule(
        max_tokens=8192, epochs=15, most_updates=600, weight_decay=1e-4, fewest_updates=100
    )

    def check(self) -> None:
        """Refuse settings that do not go together."""
        self.loss.check_support(self.model)
        if bool(self.data.backbone) != (self.model.encoder == "pretrained"):
            raise DSGError("--backbone and its encoder go together. Give --preset pretrained, and no --encoder.")
        if (self.model.lora or self.model.backbone_views) and not self.data.backbone:
            raise DSGError("--lora and --backbone-views need a backbone. Give --preset pretrained.")
        if self.model.amr_gloss and (self.model.backbone_views or not self.data.backbone):
            raise DSGError("--amr-gloss needs a backbone without views. Give --preset pretrained, or leave it out.")
        if (self.model.delexicalise or self.model.encoder == "table") and not self.data.slots:
            raise DSGError(NEEDS_SLOTS)

    def updated(self, values: Mapping[str, Any]) -> "Settings":
        """A copy with the settings in `values`, by their flat names. The estimator keeps its own schedule."""
        return replace(self, **{name: getattr(self, name).updated(values) for name in GROUPS})


GROUPS: dict[str, type[Group]] = {
    "data": DataSettings,
    "model": ModelSettings,
    "estimator": EstimatorSettings,
    "loss": LossSettings,
    "schedule": Schedule,
    "search": SearchSettings,
}


def names_of(*groups: type[Group]) -> list[str]:
    """The keywords that set something in `groups`."""
    return [setting.name for group in groups for setting in fields(group)]
