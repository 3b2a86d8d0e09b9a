"""Writes a graph of ONNX operators and opens it in ONNX Runtime. Neither package is imported before it is needed."""

from collections.abc import Callable, Mapping
from functools import partial
from typing import Any

import numpy as np
from torch import Tensor

from dsg.files.hub import import_onnxruntime
from dsg.rounding import rounded

Value = str
"""The name of an input, a constant or an operator's result. An empty one leaves an optional operand out."""
Operand = Value | Tensor | np.ndarray | float | list[int]

_IR_VERSION, _OPSETS = 9, {"": 18, "com.microsoft": 1}
_RUNTIME_OPERATORS = ("DecoderMaskedMultiHeadAttention", "DynamicQuantizeMatMul", "FastGelu", "MatMulIntegerToFloat")
_ZERO = np.array(128, np.uint8)


class Graph:
    """`graph.Add(a, b)` adds that operator and gives its result. An operand that is no `Value` becomes a constant."""

    def __init__(self) -> None:
        import onnx

        self._onnx: Any = onnx
        self._nodes: list[Any] = []
        self._constants: list[Any] = []
        self._inputs: dict[str, str] = {}
        self._rounded: dict[Value, tuple[Value, Value]] = {}

    def input(self, name: str, kind: str = "float32") -> Value:
        self._inputs[name] = kind
        return name

    def as_float(self, value: Value) -> Value:
        return self.Cast(value, to=self._onnx.TensorProto.FLOAT)

    def int8_product(self, x: Value, weight: Tensor, bias: Tensor | None = None) -> Value:
        """`functional.linear` in 8 bits. Each row of `weight` has a scale of its own, and `x` gets one at each run."""
        whole, scales = rounded(weight.detach().numpy().T)
        return self.DynamicQuantizeMatMul(x, whole, scales, "", *([] if bias is None else [bias]))

    def int8_rows_product(self, x: Value, weight: Tensor, bias: Tensor | None = None) -> Value:
        """The same with a scale for each row of the matrix `x`, so that no row changes another's result."""
        if x not in self._rounded:
            scale = self.Max(self.Div(self.ReduceMax(self.Abs(x), [1]), 127.0), 1e-30)
            levelled = self.Mul(x, self.Reciprocal(scale))
            self._rounded[x] = self.QuantizeLinear(levelled, 1.0, _ZERO), scale
        (rows, scale), (whole, scales) = self._rounded[x], rounded(weight.detach().numpy().T)
        product = self.Mul(self.MatMulIntegerToFloat(rows, whole, 1.0, scales, _ZERO), scale)
        return product if bias is None else self.Add(product, bias)

    def __getattr__(self, operator: str) -> Callable[..., Any]:
        return partial(self._node, operator)

    def session(self, outputs: Mapping[str, Value], keeps_memory: bool = True) -> Any:
        """A session that runs on the thread that calls it, and gives the float32 `outputs` under their names.

        One that `keeps_memory` holds on to what its largest run took, to spare later runs the allocations.
        """
        onnxruntime = import_onnxruntime()
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        # The runtime's own fusions take time to load and can be slower, and it would keep a pattern for every shape.
        options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
        options.enable_mem_pattern = False
        options.enable_cpu_mem_arena = keeps_memory
        return onnxruntime.InferenceSession(self._model(outputs), options, providers=["CPUExecutionProvider"])

    def _node(self, operator: str, *operands: Operand, results: int | list[str] = 1, **attributes: Any) -> Any:
        """`results` is their number, or their names."""
        names = results if isinstance(results, list) else [f"{len(self._nodes)}.{at}" for at in range(results)]
        inputs = [each if isinstance(each, str) else self._constant(each) for each in operands]
        domain = "com.microsoft" if operator in _RUNTIME_OPERATORS else ""
        self._nodes.append(self._onnx.helper.make_node(operator, inputs, names, domain=domain, **attributes))
        return names if names[1:] else names[0]

    def _constant(self, value: Operand) -> Value:
        kind = np.float32 if isinstance(value, float) else np.int64 if isinstance(value, list) else None
        array = np.asarray(value.detach().numpy() if isinstance(value, Tensor) else value, kind)
        self._constants.append(self._onnx.numpy_helper.from_array(array, name := f"constant{len(self._constants)}"))
        return name

    def _model(self, outputs: Mapping[str, Value]) -> bytes:
        helper = self._onnx.helper

        def declared(name: str, kind: str = "float32") -> Any:
            return helper.make_tensor_value_info(name, helper.np_dtype_to_tensor_dtype(np.dtype(kind)), None)

        for name, value in outputs.items():
            if name != value:
                self.Identity(value, results=[name])
        given, taken = [declared(*each) for each in self._inputs.items()], list(map(declared, outputs))
        graph = helper.make_graph(self._nodes, "dsg", given, taken, self._constants)
        opsets = [helper.make_opsetid(*each) for each in _OPSETS.items()]
        return helper.make_model(graph, ir_version=_IR_VERSION, opset_imports=opsets).SerializeToString()
