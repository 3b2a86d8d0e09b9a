"""Writes a graph of ONNX operators and opens it in ONNX Runtime.

The format's few messages are encoded here, since importing the `onnx` package takes longer than loading a model.
"""

import os
from collections.abc import Callable, Mapping
from functools import partial
from typing import Any

import numpy as np
from torch import Tensor

Value = str
"""The name of an input, a constant or an operator's result. An empty one leaves an optional operand out."""
Operand = Value | Tensor | np.ndarray | float | list[int]

_IR_VERSION, _OPSETS = 9, {"": 18, "com.microsoft": 1}
_RUNTIME_OPERATORS = ("DecoderMaskedMultiHeadAttention", "DynamicQuantizeMatMul")
_TYPES = {"float32": 1, "int8": 3, "int32": 6, "int64": 7}
FLOAT = _TYPES["float32"]


class Graph:
    """`graph.Add(a, b)` adds that operator and gives its result. An operand that is no `Value` becomes a constant."""

    def __init__(self) -> None:
        self._nodes: list[bytes] = []
        self._constants: list[bytes] = []
        self._inputs: dict[str, str] = {}

    def input(self, name: str, kind: str = "float32") -> Value:
        self._inputs[name] = kind
        return name

    def __getattr__(self, operator: str) -> Callable[..., Any]:
        return partial(self._node, operator)

    def session(self, outputs: Mapping[str, Value]) -> Any:
        """A session that runs on the thread that calls it, and gives the float32 `outputs` under their names."""
        # Unless it is told so before it is imported, the runtime reports its use to its makers.
        os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
        import onnxruntime

        onnxruntime.disable_telemetry_events()
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        # The runtime's own fusions are slower than these graphs, and it would keep a pattern for every shape.
        options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
        options.enable_mem_pattern = False
        return onnxruntime.InferenceSession(self._model(outputs), options, providers=["CPUExecutionProvider"])

    def _node(self, operator: str, *operands: Operand, results: int | list[str] = 1, **attributes: Any) -> Any:
        """`results` is their number, or their names."""
        names = results if isinstance(results, list) else [f"{len(self._nodes)}.{at}" for at in range(results)]
        inputs = [each if isinstance(each, str) else self._constant(each) for each in operands]
        domain = "com.microsoft" if operator in _RUNTIME_OPERATORS else ""
        settings = [_attribute(*each) for each in attributes.items()]
        self._nodes.append(_message({1: inputs, 2: names, 4: operator, 5: settings, 7: domain}))
        return names if names[1:] else names[0]

    def _constant(self, value: Operand) -> Value:
        kind = np.float32 if isinstance(value, float) else np.int64 if isinstance(value, list) else None
        array = np.asarray(value.detach().numpy() if isinstance(value, Tensor) else value, kind)
        name = f"constant{len(self._constants)}"
        self._constants.append(_message({1: [*array.shape], 2: _TYPES[array.dtype.name], 8: name, 9: array.tobytes()}))
        return name

    def _model(self, outputs: Mapping[str, Value]) -> bytes:
        for name, value in outputs.items():
            if name != value:
                self.Identity(value, results=[name])
        given = [_declared(*each) for each in self._inputs.items()]
        taken = [_declared(name, "float32") for name in outputs]
        graph = _message({1: self._nodes, 2: "dsg", 5: self._constants, 11: given, 12: taken})
        return _message({1: _IR_VERSION, 7: graph, 8: [_message({1: name, 2: at}) for name, at in _OPSETS.items()]})


def _declared(name: str, kind: str) -> bytes:
    return _message({1: name, 2: _message({1: _message({1: _TYPES[kind]})})})


def _attribute(name: str, value: int | list[int]) -> bytes:
    return _message({1: name, 8: value, 20: 7} if isinstance(value, list) else {1: name, 3: value, 20: 2})


def _message(fields: Mapping[int, Any]) -> bytes:
    """A protocol buffer, from its fields by the numbers that onnx.proto gives them. A list is a repeated field."""
    parts = []
    for number, values in fields.items():
        for value in values if isinstance(values, list) else [values]:
            if isinstance(value, int):
                parts += [_varint(number << 3), _varint(value)]
            else:
                data = value.encode() if isinstance(value, str) else value
                parts += [_varint(number << 3 | 2), _varint(len(data)), data]
    return b"".join(parts)


def _varint(number: int) -> bytes:
    number %= 1 << 64
    return bytes([number]) if number < 128 else bytes([number & 127 | 128]) + _varint(number >> 7)
