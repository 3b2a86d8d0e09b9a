"""What the Hugging Face hub's cache holds."""

import os

from dsg.errors import import_extra


def fetched_folder(name: str, revision: str | None = None) -> str | None:
    """The folder of a model that has been downloaded. Loading from it asks the hub nothing."""
    cached = import_extra("huggingface_hub", "nli").try_to_load_from_cache
    files = [cached(name, file, revision=revision) for file in ("config.json", "tokenizer.json", "model.safetensors")]
    return os.path.dirname(files[0]) if all(isinstance(file, str) for file in files) else None
