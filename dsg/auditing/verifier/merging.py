"""Makes the graph that is run: the encoder's weights with the adapter's added, and the large products in 8 bits."""

import os
import tempfile
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
import onnx
from onnx import helper, numpy_helper
from safetensors import safe_open

from dsg.auditing.verifier.adapter import Adapter
from dsg.files.hub import import_onnxruntime
from dsg.rounding import rounded

# A few of a layer's channels are dozens of times as large as the rest, which one scale for all would drown.
# So many of the largest stay in float32.
_EXACT_CHANNELS = 16
_NARROWEST = 128
_EXTENSIONS = "com.microsoft"


def merged(adapter: Adapter, weights: Path, sample: Mapping[str, np.ndarray]) -> bytes:
    """`sample` is an input of the graph. It shows which channels are large, and those are the same for any text."""
    model, peaks = _folded(_filled(adapter, weights, sample), sample)
    tensors, nodes = {each.name: each for each in model.graph.initializer}, []
    for node in model.graph.node:
        if node.op_type != "Gemm" or min(tensors[node.input[1]].dims) < _NARROWEST:
            nodes.append(node)
            continue
        weight, bias = (numpy_helper.to_array(tensors[name]) for name in node.input[1:])
        own, constants = _int8_product(node.input[0], weight.T, bias, peaks[node.input[0]], node.output[0])
        nodes += own
        tensors |= {name: numpy_helper.from_array(values, name) for name, values in constants.items()}
    used = {name for node in nodes for name in node.input}
    kept = [tensor for name, tensor in tensors.items() if name in used]
    graph = helper.make_graph(nodes, "verifier", model.graph.input, model.graph.output[:1], kept)
    opsets = [each for each in model.opset_import if not each.domain] + [helper.make_opsetid(_EXTENSIONS, 1)]
    return helper.make_model(graph, ir_version=model.ir_version, opset_imports=opsets).SerializeToString()


def _filled(adapter: Adapter, weights: Path, sample: Mapping[str, np.ndarray]) -> Any:
    """Each input of the graph that the sample lacks becomes the weight of that name."""
    model, ours = onnx.load_from_string(adapter.graph), adapter.weights
    with safe_open(weights, "np") as theirs:
        for each in [each for each in model.graph.input if each.name not in sample]:
            tensor = (ours[each.name] if each.name in ours else theirs.get_tensor(each.name)).astype(np.float32)
            layer = each.name.removesuffix(".weight")
            if f"{layer}.lora_A" in ours:
                tensor += np.matmul(ours[f"{layer}.lora_B"], ours[f"{layer}.lora_A"], dtype=np.float32)
            model.graph.initializer.append(numpy_helper.from_array(tensor, each.name))
            model.graph.input.remove(each)
    return model


def _folded(model: Any, sample: Mapping[str, np.ndarray]) -> tuple[Any, dict[str, np.ndarray]]:
    """With all that depends only on the weights computed; and for each product's input, how large its channels get."""
    watched = sorted({node.input[0] for node in model.graph.node if node.op_type == "Gemm"})
    model.graph.output.extend(map(helper.make_empty_tensor_value_info, watched))
    onnxruntime = import_onnxruntime()
    options = onnxruntime.SessionOptions()
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_ENABLE_BASIC
    options.intra_op_num_threads, options.log_severity_level = 1, 3
    options.add_session_config_entry("session.disable_prepacking", "1")
    with tempfile.TemporaryDirectory() as folder:
        onnx.save(model, filled := os.path.join(folder, "filled.onnx"))
        del model  # Each copy of the weights is 340 MB.
        options.optimized_model_filepath = os.path.join(folder, "folded.onnx")
        seen = onnxruntime.InferenceSession(filled, options, ["CPUExecutionProvider"]).run(watched, sample)
        peaks = {name: np.abs(values).max(0) for name, values in zip(watched, seen, strict=False)}
        return onnx.load(options.optimized_model_filepath), peaks


def _int8_product(
    x: str, weight: np.ndarray, bias: np.ndarray, peaks: np.ndarray, output: str
) -> tuple[list[Any], dict[str, np.ndarray]]:
    """The operators of `x @ weight + bias`, and their constants. Each token has a scale of its own."""
    nodes: list[Any] = []
    constants: dict[str, np.ndarray] = {}

    def node(operator: str, *operands: str | np.ndarray, **attributes: Any) -> str:
        result = f"{output}.{len(nodes)}"
        names = [each if isinstance(each, str) else f"{result}.{at}" for at, each in enumerate(operands)]
        constants.update({name: each for name, each in zip(names, operands, strict=True) if not isinstance(each, str)})
        nodes.append(helper.make_node(operator, names, [result], **attributes))
        return result

    exact, is_rounded = np.sort(np.argsort(peaks)[-_EXACT_CHANNELS:]), np.ones(len(weight), np.float32)
    is_rounded[exact] = 0
    rest = node("Mul", x, is_rounded)
    scale = node("Max", node("ReduceMax", node("Abs", rest), np.array([1], np.int64)), np.array(1e-12, np.float32))
    levelled = node("Mul", rest, node("Reciprocal", scale))
    product = node("DynamicQuantizeMatMul", levelled, *rounded(weight * is_rounded[:, None]), domain=_EXTENSIONS)
    # The bias is the weight of one more exact channel, which is always 1.
    large = node("Pad", node("Gather", x, exact, axis=1), np.array([0, 0, 0, 1], np.int64), np.array(1, np.float32))
    node("Gemm", large, np.vstack([weight[exact], bias]), node("Mul", product, scale))
    nodes[-1].output[0] = output
    return nodes, constants
