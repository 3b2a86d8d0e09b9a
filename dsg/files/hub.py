"""The Hugging Face hub: what its cache holds, and libraries that are to download from it but send nothing out."""

import os
from types import ModuleType


def import_transformers() -> ModuleType:
    """transformers, for loading a model."""
    # On loading a model that has only `.bin` weights, it would ask a service of the hub to convert them and to open a
    # pull request on the model's repository. This variable is its one switch for that.
    os.environ["DISABLE_SAFETENSORS_CONVERSION"] = "1"
    import transformers

    transformers.logging.disable_progress_bar()
    return transformers


def fetched_folder(name: str, revision: str | None = None) -> str | None:
    """The folder of a model that has been downloaded. Loading from it asks the hub nothing."""
    from huggingface_hub import try_to_load_from_cache as cached  # It is slow to import.

    files = [cached(name, file, revision=revision) for file in ("config.json", "tokenizer.json", "model.safetensors")]
    return os.path.dirname(str(files[0])) if all(isinstance(file, str) for file in files) else None


def import_onnxruntime() -> ModuleType:
    """Unless it is told not to before it is imported, the runtime reports its use to its makers."""
    os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
    import onnxruntime

    onnxruntime.disable_telemetry_events()
    return onnxruntime
