"""A Hugging Face encoder-decoder: fetching it, and describing it so that it can be built again offline."""

import logging
from dataclasses import dataclass
from typing import Any

from dsg.errors import DSGError, import_extra
from dsg.files.hub import fetched_folder

logger = logging.getLogger(__name__)

DEFAULT_BACKBONE, _DEFAULT_MEGABYTES = "google/flan-t5-base", 995
# Families whose stacks take embeddings and give states, with nothing but a matrix after them.
_FAMILIES = ("t5", "mt5", "bart")
# Entries of a configuration through which transformers would fetch or run code.
_CODE_KEYS = ("auto_map", "implementation", "quantization", "kernel", "custom")


@dataclass(frozen=True)
class Backbone:
    name: str
    config: dict[str, Any]
    start: int
    eos: int
    tied: bool
    """Whether the output matrix is the embedding matrix."""

    @property
    def size(self) -> int:
        """The number of its own ids."""
        return self.config["vocab_size"]

    @classmethod
    def fetch(cls, name: str) -> tuple["Backbone", bytes]:
        """The description of a model on the hub or in a folder, and its `tokenizer.json`."""
        if name == DEFAULT_BACKBONE and not fetched_folder(name):
            logger.warning("Downloading %s (%d MB), once. --backbone takes a folder instead.", name, _DEFAULT_MEGABYTES)
        model = pretrained_model(name)
        tokenizer = _load("AutoTokenizer", name).backend_tokenizer.to_str().encode()
        config = {key: value for key, value in model.config.to_dict().items() if not key.startswith("_")}
        tied = model.get_output_embeddings().weight.equal(model.get_input_embeddings().weight)
        return cls(name, config, model.config.decoder_start_token_id, model.config.eos_token_id, tied), tokenizer

    def build(self, vocabulary: int, dropout: float) -> Any:
        """The model without its output matrix, and without its trained weights."""
        _check_family(self.name, self.config.get("model_type"))
        transformers = import_extra("transformers", "pretrained")
        config = {
            key: dropout if "dropout" in key else value
            for key, value in self.config.items()
            if not key.startswith("_") and not any(part in key for part in _CODE_KEYS)
        }
        if config.get("dense_act_fn") == "gelu_new":
            config["dense_act_fn"] = "gelu_pytorch_tanh"  # The same function, in one pass over memory and not eight.
        shape = transformers.AutoConfig.for_model(**config | {"vocab_size": vocabulary})
        # Only eager attention gives its weights.
        options = {"attn_implementation": "eager", "trust_remote_code": False, "dtype": "float32"}
        with import_extra("transformers.initialization", "pretrained").no_init_weights():
            return transformers.AutoModel.from_config(shape, **options)


def pretrained_model(name: str) -> Any:
    """The whole model, with its trained weights."""
    _check_family(name, _load("AutoConfig", name).model_type)
    return _load("AutoModelForSeq2SeqLM", name, attn_implementation="eager", dtype="float32")


def _load(kind: str, name: str, **options: Any) -> Any:
    transformers = import_extra("transformers", "pretrained")
    transformers.logging.disable_progress_bar()
    transformers.logging.set_verbosity_error()  # It warns of Flan-T5's own configuration, which a user cannot mend.
    source = (name == DEFAULT_BACKBONE and fetched_folder(name)) or name
    try:
        return getattr(transformers, kind).from_pretrained(source, trust_remote_code=False, **options)
    except (OSError, ValueError) as error:
        reason = str(error).strip().partition("\n")[0]
        raise DSGError(f"--backbone {name} could not be loaded. Give a hub name or a folder. ({reason})") from error


def _check_family(name: str, family: str | None) -> None:
    if family not in _FAMILIES:
        raise DSGError(f"{name} is a {family} model. A backbone must be one of: {', '.join(_FAMILIES)}.")
