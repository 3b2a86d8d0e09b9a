"""Loads a user's model with transformers, from a folder or the Hugging Face hub. No code that comes with it is run."""

import logging
import os
import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any

from dsg.errors import DSGError
from dsg.files.hub import import_transformers

logger = logging.getLogger(__name__)

_HUB_NAME = re.compile(r"(?:\w[\w.-]*/)?\w[\w.-]*")


class Pretrained:
    """A model's `config`, which is read at once, and its larger parts, which are loaded when they are asked for."""

    def __init__(self, name: str, revision: str | None = None) -> None:
        if not (
            os.path.isfile(os.path.join(name, "config.json")) if os.path.exists(name) else _HUB_NAME.fullmatch(name)
        ):
            raise DSGError(f"{name} is no model. Give a folder with a config.json, a name on the hub, or a URL.")
        # For a model that has only `.bin` weights, transformers would ask the hub to convert it, in public.
        os.environ["DISABLE_SAFETENSORS_CONVERSION"] = "1"
        self._transformers = import_transformers()
        self._transformers.logging.disable_progress_bar()
        self.name, self._revision = name, revision
        self._options = {"trust_remote_code": False, "revision": revision or "main"}
        with self._loading():
            self.config = self._transformers.AutoConfig.from_pretrained(name, **self._options)

    def tokenizer(self) -> Any:
        with self._loading():
            return self._transformers.AutoTokenizer.from_pretrained(self.name, **self._options)

    def network(self, auto_class: str, device: Any, halved: bool = False) -> Any:
        """On a CPU it is float32, since 16 bits are slow there, or fail.

        If it may be `halved`, weights that were saved in bfloat16 stay so on a CPU with instructions for that.
        """
        import torch

        from dsg.devices import choose_device, has_bfloat16

        chosen = choose_device(device)
        self._announce()
        with self._loading():
            network = getattr(self._transformers, auto_class).from_pretrained(self.name, **self._options)
        stays = chosen.type != "cpu" or (halved and network.dtype == torch.bfloat16 and has_bfloat16(chosen))
        return (network if stays else network.float()).to(chosen).eval()

    def _announce(self) -> None:
        """Say how large a download is before it starts."""
        if os.path.isdir(self.name):
            return
        import huggingface_hub as hub

        files = [name + index for name in ("model.safetensors", "pytorch_model.bin") for index in ("", ".index.json")]
        if any(isinstance(hub.try_to_load_from_cache(self.name, file, revision=self._revision), str) for file in files):
            return
        size = 0
        with suppress(Exception):  # If the hub cannot be asked, the download will say so.
            listed = hub.model_info(self.name, revision=self._revision, files_metadata=True, timeout=10).siblings
            for weights in (r"model[^/]*\.safetensors", r"pytorch_model[^/]*\.bin"):
                size = size or sum(file.size or 0 for file in listed or () if re.fullmatch(weights, file.rfilename))
        logger.warning("Downloading %s%s, once.", self.name, f" ({size / 1e6:,.0f} MB)" if size else "")

    @contextmanager
    def _loading(self) -> Iterator[None]:
        """Each of the libraries under transformers has errors of its own for a missing or damaged file."""
        try:
            yield
        except Exception as error:
            reason = str(error).strip().partition("\n")[0]
            raise DSGError(
                f"{self.name} cannot be loaded. Give a model's folder, or its name on the Hugging Face hub. ({reason})"
            ) from error
