"""A Hugging Face encoder-decoder: fetching it, and describing it so that it can be built again offline."""

import logging
import os
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from importlib import import_module
from pathlib import Path
from typing import Any

from dsg.errors import DSGError
from dsg.files.hub import fetched_folder, import_transformers

logger = logging.getLogger(__name__)

DEFAULT_BACKBONE, _DEFAULT_MEGABYTES = "google/flan-t5-base", 995
_DEFAULT_REVISION = "7bcac572ce56db69c1ea7c8af255c5d7c9672fc2"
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
    revision: str | None = None
    """The hub's commit. None for a local folder, and in a prepared folder that is older than this field."""
    digest: str | None = None
    """Of its trained weights, since a LoRA fits no others. None in a prepared folder that is older than this field."""

    @property
    def size(self) -> int:
        """The number of its own ids."""
        return self.config["vocab_size"]

    @classmethod
    def fetch(cls, name: str) -> tuple["Backbone", bytes]:
        """The description of a model on the hub or in a folder, and its `tokenizer.json`."""
        revision = _revision_of(name)
        model = _trained_model(name, revision)
        tokenizer = _load("AutoTokenizer", name, revision).backend_tokenizer.to_str().encode()
        config = {key: value for key, value in model.config.to_dict().items() if not key.startswith("_")}
        tied = model.get_output_embeddings().weight.equal(model.get_input_embeddings().weight)
        ids = model.config.decoder_start_token_id, model.config.eos_token_id
        return cls(name, config, *ids, tied, revision, _digest(model)), tokenizer

    def trained_model(self) -> Any:
        """The whole model, with the very weights that it had when it was fetched."""
        model = _trained_model(self.name, self.revision or _revision_of(self.name))
        if self.digest and _digest(model) != self.digest:
            raise DSGError(
                f"The backbone {self.name} has other weights than when the data was prepared, and what was trained "
                "on those does not fit these. Put the original back, or prepare and train again."
            )
        return model

    def build(self, vocabulary: int, dropout: float) -> Any:
        """The model without its output matrix, and without its trained weights."""
        _check_family(self.name, self.config.get("model_type"))
        transformers = import_transformers()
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
        with import_module("transformers.initialization").no_init_weights():
            return transformers.AutoModel.from_config(shape, **options)


def _digest(model: Any) -> str:
    from dsg.devices.digest import digest_of_tensors  # It imports torch, which `dsg train --help` does without.

    return digest_of_tensors(model.parameters())


def _revision_of(name: str) -> str | None:
    """Our own pin for the default backbone, the hub's current commit for another name, and None for a folder."""
    if os.path.isdir(name):
        return None
    if name == DEFAULT_BACKBONE:
        return _DEFAULT_REVISION
    with _loading(name) as transformers:
        # The hub's cache keeps each file in a folder that is named for its commit.
        return Path(transformers.utils.cached_file(name, "config.json")).parent.name


def _trained_model(name: str, revision: str | None) -> Any:
    if (name, revision) == (DEFAULT_BACKBONE, _DEFAULT_REVISION) and not fetched_folder(name, revision):
        logger.warning("Downloading %s (%d MB), once. --backbone takes a folder instead.", name, _DEFAULT_MEGABYTES)
    _check_family(name, _load("AutoConfig", name, revision).model_type)
    return _load("AutoModelForSeq2SeqLM", name, revision, attn_implementation="eager", dtype="float32")


def _load(kind: str, name: str, revision: str | None, **options: Any) -> Any:
    with _loading(name) as transformers:
        source = (name == DEFAULT_BACKBONE and revision and fetched_folder(name, revision)) or name
        options |= {"revision": revision or "main", "trust_remote_code": False}
        return getattr(transformers, kind).from_pretrained(source, **options)


@contextmanager
def _loading(name: str) -> Iterator[Any]:
    """Yield transformers, and tell its failures as the user's mistake."""
    transformers = import_transformers()
    transformers.logging.set_verbosity_error()  # It warns of Flan-T5's own configuration, which a user cannot mend.
    try:
        yield transformers
    except (OSError, ValueError) as error:
        reason = str(error).strip().partition("\n")[0]
        raise DSGError(f"--backbone {name} could not be loaded. Give a hub name or a folder. ({reason})") from error


def _check_family(name: str, family: str | None) -> None:
    if family not in _FAMILIES:
        raise DSGError(f"{name} is a {family} model. A backbone must be one of: {', '.join(_FAMILIES)}.")
