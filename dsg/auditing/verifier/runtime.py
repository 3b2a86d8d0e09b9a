"""Runs the verifier's network in ONNX Runtime, so that auditing needs no torch."""

import hashlib
import os
import tempfile
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np
from safetensors import safe_open

from dsg.auditing.verifier.adapter import Adapter
from dsg.auditing.verifier.windows import Window
from dsg.files import atomic_path

_EMBEDDINGS = "deberta.embeddings.word_embeddings.weight"
# Weights and activations are rounded to 8 bits in blocks of this size. With one scale for a whole matrix of
# activations, a few very large ones would drown the rest.
_BLOCK = 128
# Each adapter that is tried leaves a merged graph of 130 MB.
_MOST_KEPT = 6


class Runtime:
    """A window in, and a row of outputs for each of its tokens out. Each call takes one core."""

    def __init__(self, adapter: Adapter, encoder: Path) -> None:
        import onnxruntime

        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads, options.log_severity_level = 1, 3
        options.enable_mem_pattern = False  # No two windows have the same length.
        self._session = onnxruntime.InferenceSession(_merged(adapter, encoder), options, ["CPUExecutionProvider"])
        # The table is most of the encoder, and a text needs few of its rows, so it stays on disk.
        self._embeddings = safe_open(encoder / "model.safetensors", "np").get_slice(_EMBEDDINGS)

    def __call__(self, window: Window) -> np.ndarray:
        vectors = np.concatenate([self._embeddings[at : at + 1] for at in window.ids.tolist()], dtype=np.float32)
        inputs = {"vectors": vectors[None], "tags": window.tags[None].astype(np.int64)}
        return self._session.run(None, inputs)[0][0]


def _merged(adapter: Adapter, encoder: Path) -> Path:
    """The graph with all its weights, which is made once and kept in the hub's cache."""
    from huggingface_hub import cached_assets_path

    digest = hashlib.sha256(adapter.graph)
    weights = encoder / "model.safetensors"
    digest.update(f"{_BLOCK} {os.path.realpath(weights)} {weights.stat().st_mtime_ns}".encode(errors="replace"))
    for tensor in adapter.weights.values():
        digest.update(tensor.tobytes())
    path = cached_assets_path("dsg", "verifier") / f"{digest.hexdigest()[:24]}.onnx"
    if not path.exists():
        for old in sorted(path.parent.glob("*.onnx"), key=os.path.getmtime)[: 1 - _MOST_KEPT]:
            with suppress(OSError):  # Windows removes no file that another process has open.
                old.unlink()
        with atomic_path(path) as temporary:
            temporary.write_bytes(_quantised(_folded(_filled(adapter, weights))).SerializeToString())
    return path


def _filled(adapter: Adapter, weights: Path) -> Any:
    """Each input of the graph that is named like a weight becomes that weight."""
    import onnx

    model, ours = onnx.load_from_string(adapter.graph), adapter.weights
    with safe_open(weights, "np") as theirs:
        for each in [each for each in model.graph.input if each.name not in ("vectors", "tags")]:
            tensor = (ours[each.name] if each.name in ours else theirs.get_tensor(each.name)).astype(np.float32)
            layer = each.name.removesuffix(".weight")
            if f"{layer}.lora_A" in ours:
                tensor += np.matmul(ours[f"{layer}.lora_B"], ours[f"{layer}.lora_A"], dtype=np.float32)
            model.graph.initializer.append(onnx.numpy_helper.from_array(tensor, each.name))
            model.graph.input.remove(each)
    return model


def _folded(model: Any) -> Any:
    """With all that depends only on the weights computed."""
    import onnx
    import onnxruntime

    options = onnxruntime.SessionOptions()
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_ENABLE_BASIC
    with tempfile.TemporaryDirectory() as folder:
        options.optimized_model_filepath, options.log_severity_level = os.path.join(folder, "folded.onnx"), 3
        onnxruntime.InferenceSession(model.SerializeToString(), options, ["CPUExecutionProvider"])
        return onnx.load(options.optimized_model_filepath)


def _quantised(model: Any) -> Any:
    """With 8-bit products for the encoder's matrices. Each token has its own scales, so none changes another's."""
    from onnx import helper, numpy_helper

    graph, tensors = model.graph, {each.name: each for each in model.graph.initializer}
    for node in graph.node:
        stored = tensors.get(node.input[1]) if node.op_type == "MatMul" else None
        if stored is None or len(stored.dims) != 2 or any(size % _BLOCK for size in stored.dims):
            continue
        (rows, columns), name = stored.dims, stored.name
        blocks = numpy_helper.to_array(stored).T.reshape(columns, -1, _BLOCK)
        scales = np.abs(blocks).max(-1, keepdims=True).clip(1e-12) / 127
        stored.CopyFrom(numpy_helper.from_array((np.round(blocks / scales) + 128).astype(np.uint8), name))
        graph.initializer.append(numpy_helper.from_array(scales[..., 0], f"{name}.scales"))
        sizes = {"K": rows, "N": columns, "bits": 8, "block_size": _BLOCK, "accuracy_level": 4}
        inputs = [*node.input, f"{name}.scales"]
        node.CopyFrom(helper.make_node("MatMulNBits", inputs, node.output, node.name, domain="com.microsoft", **sizes))
    return model
