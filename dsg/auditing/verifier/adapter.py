"""Our own weights, and the public encoder that they are added to."""

import json
import logging
import os
from collections.abc import Mapping
from dataclasses import asdict, dataclass
from pathlib import Path

import numpy as np
from safetensors import SafetensorError, safe_open
from safetensors.numpy import save_file

from dsg.errors import DSGError
from dsg.files import StrPath

logger = logging.getLogger(__name__)

SHIPPED = Path(__file__).with_name("shipped")
WEIGHTS, GRAPH = "adapter.safetensors", "graph.onnx"
ENCODER_FILES = ("config.json", "tokenizer.json", "model.safetensors")
FORMAT_VERSION = 1


@dataclass(frozen=True)
class Encoder:
    """A model on the Hugging Face hub, at one revision, or a folder."""

    name: str = "cross-encoder/nli-deberta-v3-base"
    revision: str = "6c749ce3425cd33b46d187e45b92bbf96ee12ec7"
    megabytes: int = 750

    def folder(self) -> Path:
        """Where its files are. They are downloaded once, unless `DSG_ENCODER` names a folder that has them."""
        given = self.name if os.path.isdir(self.name) else os.environ.get("DSG_ENCODER")
        if not given:
            return self._downloaded()
        if lost := [name for name in ENCODER_FILES if not Path(given, name).is_file()]:
            raise DSGError(
                f"The encoder's folder {given} has no {lost[0]}. Copy it from {self.name} on huggingface.co."
            )
        return Path(given)

    def _downloaded(self) -> Path:
        import huggingface_hub as hub

        found = [hub.try_to_load_from_cache(self.name, name, revision=self.revision) for name in ENCODER_FILES]
        if all(isinstance(path, str) for path in found):
            return Path(str(found[0])).parent
        logger.warning("Downloading the verifier's encoder, %s (%d MB), once.", self.name, self.megabytes)
        try:
            paths = [hub.hf_hub_download(self.name, name, revision=self.revision) for name in ENCODER_FILES]
        except Exception as error:  # The hub's client raises those of its HTTP library too.
            reason = str(error).strip().partition("\n")[0]
            raise DSGError(
                f"The verifier's encoder, {self.name}, cannot be downloaded. Connect to the internet, or set "
                f"DSG_ENCODER to a folder that has its {', '.join(ENCODER_FILES)}. ({reason})"
            ) from error
        return Path(paths[0]).parent


@dataclass(frozen=True)
class Adapter:
    """`weights` holds `NAME.lora_A` and `NAME.lora_B`, whose product is added to the encoder's `NAME.weight`, and
    the tensors that the encoder lacks. `graph` is the ONNX network that they fill, which has no weights of its own.
    """

    encoder: Encoder
    weights: Mapping[str, np.ndarray]
    graph: bytes

    @classmethod
    def load(cls, folder: StrPath = SHIPPED) -> "Adapter":
        path = Path(folder, WEIGHTS)
        try:
            with safe_open(path, "np") as file:
                stored = json.loads(file.metadata()["dsg"])
                if (version := stored["format_version"]) > FORMAT_VERSION:
                    raise DSGError(
                        f"{path} has format version {version}, and this DSG reads {FORMAT_VERSION}. Upgrade DSG."
                    )
                weights = {name: file.get_tensor(name) for name in sorted(file.keys())}
            return cls(Encoder(**stored["encoder"]), weights, Path(folder, GRAPH).read_bytes())
        except (OSError, SafetensorError, KeyError, TypeError, ValueError) as error:
            raise DSGError(f"The verifier in {folder} is damaged ({error}). Copy or make the folder again.") from error

    def save(self, folder: Path) -> None:
        stored = {"format_version": FORMAT_VERSION, "encoder": asdict(self.encoder)}
        save_file(dict(self.weights), folder / WEIGHTS, {"dsg": json.dumps(stored)})
        (folder / GRAPH).write_bytes(self.graph)
