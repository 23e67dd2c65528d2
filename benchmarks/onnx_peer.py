"""ONNX Runtime, and the graphs that it is given. Weights are initialisers, so it packs them ahead."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np
import onnxruntime
from numpy.typing import NDArray
from onnx import NodeProto, TensorProto, helper, numpy_helper

OPSET = helper.make_opsetid("", 21)
# The last level moves images into blocks of channels and back, which may cost a lone convolution more than it saves.
LEVELS = {
    "blocked": onnxruntime.GraphOptimizationLevel.ORT_ENABLE_ALL,
    "unblocked": onnxruntime.GraphOptimizationLevel.ORT_ENABLE_EXTENDED,
}


class Graph:
    """A graph from the input `x` to the result of its last node."""

    def __init__(self, weights: Mapping[str, NDArray[Any]]) -> None:
        self.weights = weights
        self.nodes: list[NodeProto] = []

    def add(self, operator: str, *inputs: str, **attributes: Any) -> str:
        """Gives the name of the new node's result."""
        result = f"{operator}_{len(self.nodes)}"
        self.nodes.append(helper.make_node(operator, inputs, [result], **attributes))
        return result

    def session(self, shape: Sequence[int], threads: int, level: str = "blocked") -> Any:
        used = {name for node in self.nodes for name in node.input}
        graph = helper.make_graph(
            self.nodes,
            "peer",
            [helper.make_tensor_value_info("x", TensorProto.FLOAT, shape)],
            [helper.make_tensor_value_info(self.nodes[-1].output[0], TensorProto.FLOAT, None)],
            [numpy_helper.from_array(values, name) for name, values in self.weights.items() if name in used],
        )
        # The `onnx` package may write a later format than the runtime reads.
        model = helper.make_model(graph, opset_imports=[OPSET], ir_version=helper.find_min_ir_version_for([OPSET]))
        options = onnxruntime.SessionOptions()
        options.graph_optimization_level, options.intra_op_num_threads = LEVELS[level], threads
        return onnxruntime.InferenceSession(model.SerializeToString(), options, ["CPUExecutionProvider"])


def convolution(weights: NDArray[Any], stride: int, padding: int, dilation: int, groups: int) -> Graph:
    graph = Graph({"w": weights})
    graph.add("Conv", "x", "w", strides=[stride] * 2, pads=[padding] * 4, dilations=[dilation] * 2, group=groups)
    return graph


def resnet18(weights: Mapping[str, NDArray[Any]]) -> Graph:
    """Its batch normalisations are left for the runtime to fold, so that it checks our folding too."""
    graph = Graph(weights)

    def normalised(x: str, conv: str, norm: str, stride: int, padding: int) -> str:
        x = graph.add("Conv", x, f"{conv}.weight", strides=[stride] * 2, pads=[padding] * 4)
        statistics = (f"{norm}.{part}" for part in ("weight", "bias", "running_mean", "running_var"))
        return graph.add("BatchNormalization", x, *statistics)

    x = graph.add("Relu", normalised("x", "conv1", "bn1", 2, 3))
    x = graph.add("MaxPool", x, kernel_shape=[3, 3], strides=[2, 2], pads=[1] * 4)
    for block in (f"layer{stage}.{number}" for stage in range(1, 5) for number in range(2)):
        shrinks = f"{block}.downsample.0.weight" in weights
        y = graph.add("Relu", normalised(x, f"{block}.conv1", f"{block}.bn1", 2 if shrinks else 1, 1))
        y = normalised(y, f"{block}.conv2", f"{block}.bn2", 1, 1)
        shortcut = normalised(x, f"{block}.downsample.0", f"{block}.downsample.1", 2, 0) if shrinks else x
        x = graph.add("Relu", graph.add("Add", y, shortcut))
    graph.add("Gemm", graph.add("Flatten", graph.add("GlobalAveragePool", x)), "fc.weight", "fc.bias", transB=1)
    return graph


def _on_a_cache_line(values: NDArray[Any]) -> NDArray[Any]:
    """NumPy aligns to 16 bytes only, where our tensors start on a line."""
    room = np.empty(values.nbytes + 64, np.uint8)
    aligned = room[-room.ctypes.data % 64 :][: values.nbytes].view(values.dtype).reshape(values.shape)
    aligned[...] = values
    return aligned


def _bound(session: Any, x: NDArray[Any]) -> Callable[[], Any]:
    binding, out = session.io_binding(), _on_a_cache_line(np.zeros_like(session.run(None, {"x": x})[0]))
    binding.bind_cpu_input("x", x)
    binding.bind_output(session.get_outputs()[0].name, "cpu", 0, out.dtype, out.shape, out.ctypes.data)

    def call() -> Any:
        session.run_with_iobinding(binding)
        return out

    return call


def forms(graph: Graph, x: NDArray[Any], threads: int) -> dict[str, Callable[[], Any]]:
    """Each level of optimisation. The input and a reused result are bound, which is faster than a plain run."""
    x = _on_a_cache_line(x)
    return {f"ONNX Runtime, {level}": _bound(graph.session(x.shape, threads, level), x) for level in LEVELS}
