"""Runs the verifier's network in ONNX Runtime, so that auditing needs no torch."""

import hashlib
import os
from contextlib import suppress
from pathlib import Path

import numpy as np
from safetensors import safe_open

from dsg.auditing.evidence import Evidence
from dsg.auditing.facts import Fact
from dsg.auditing.verifier.adapter import Adapter
from dsg.auditing.verifier.windows import Window, Windows
from dsg.files import atomic_path
from dsg.files.hub import import_onnxruntime

_EMBEDDINGS = "deberta.embeddings.word_embeddings.weight"
# Raise it with any change to what `merged` makes, so that no older graph is taken from the cache.
_MERGING_VERSION = 2
# Each adapter that is tried leaves a merged graph of 130 MB.
_MOST_KEPT = 6

_SAMPLE_RECORD = {
    "kind": "lighthouse",
    "coast": "Isle of Varn, Norway",
    "first lit": "1874-10-03",
    "height": "41.5 m",
    "visitors 2022": "12,400",
    "visitors 2023": "15,500",
    "open in winter": "no",
    "ticket": "$8",
    "keeper": "",
    "rooms": "lantern gallery, museum, tea room",
}
_SAMPLE_TEXT = (
    "Skarv Point is a 41.5-metre lighthouse on the Isle of Varn, first lit on 3 October 1847. Its visitors rose by 25% "
    "in 2023, to 15,500! A ticket costs $9 (children go free), and the museum stays open all winter.\n"
    "Designed by a Scottish engineer, it is one of the finest sights on the coast."
)


class Runtime:
    """A window in, and a row of outputs for each of its tokens out. Each call takes one core."""

    def __init__(self, adapter: Adapter, encoder: Path) -> None:
        # The table is most of the encoder, and a text needs few of its rows, so it stays on disk.
        self._embeddings = safe_open(encoder / "model.safetensors", "np").get_slice(_EMBEDDINGS)
        if not (path := _cached_path(adapter, encoder / "model.safetensors")).exists():
            self._merge(adapter, encoder, path)
        onnxruntime = import_onnxruntime()
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads, options.log_severity_level = 1, 3
        options.enable_mem_pattern = False  # No two windows have the same length.
        self._session = onnxruntime.InferenceSession(path, options, ["CPUExecutionProvider"])

    def __call__(self, window: Window) -> np.ndarray:
        return self._session.run(None, self._inputs(window))[0][0]

    def _inputs(self, window: Window) -> dict[str, np.ndarray]:
        vectors = np.concatenate([self._embeddings[at : at + 1] for at in window.ids.tolist()], dtype=np.float32)
        return {"vectors": vectors[None], "tags": window.tags[None].astype(np.int64)}

    def _merge(self, adapter: Adapter, encoder: Path, path: Path) -> None:
        from dsg.auditing.verifier.merging import merged  # Only a first run needs onnx, which is slow to import.

        for old in sorted(path.parent.glob("*.onnx"), key=os.path.getmtime)[: 1 - _MOST_KEPT]:
            with suppress(OSError):  # Windows removes no file that another process has open.
                old.unlink()
        facts = [Fact("Skarv Point", "Skarv Point", *field) for field in _SAMPLE_RECORD.items()]
        sample = Windows(str(encoder / "tokenizer.json"))(Evidence(facts, _SAMPLE_TEXT))[0]
        with atomic_path(path) as temporary:
            temporary.write_bytes(merged(adapter, encoder / "model.safetensors", self._inputs(sample)))


def _cached_path(adapter: Adapter, weights: Path) -> Path:
    """The place of the graph with all its weights, which is made once and kept in the hub's cache."""
    from huggingface_hub import cached_assets_path

    digest = hashlib.sha256(adapter.graph)
    origin = f"{_MERGING_VERSION} {os.path.realpath(weights)} {weights.stat().st_mtime_ns}"
    digest.update(origin.encode(errors="replace"))
    for tensor in adapter.weights.values():
        digest.update(tensor.tobytes())
    return cached_assets_path("dsg", "verifier") / f"{digest.hexdigest()[:24]}.onnx"
