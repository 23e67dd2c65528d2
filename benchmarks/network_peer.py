"""Inference through a sparse network in GraphBLAS, in its usual form."""

import numpy as np
from suitesparse_graphblas import ffi, lib

from .network_data import BIAS, CLAMP
from .suitesparse import NULL, Array


def step(y: Array, layer: Array) -> Array:
    """One layer, into a new array. The rest is done in place, and the clamp after the pruning, on fewer entries."""
    # Left to itself it would choose a bitmap for dense activations, and take up to twice as long.
    z = Array(y.shape[0], layer.shape[1], dtype=lib.GrB_FP32).held_as(lib.GxB_SPARSE | lib.GxB_HYPERSPARSE)
    z.put("GrB_mxm", NULL, NULL, lib.GrB_PLUS_TIMES_SEMIRING_FP32, y, layer, NULL)
    z.put("GrB_Matrix_apply_BinaryOp2nd_FP32", NULL, NULL, lib.GrB_PLUS_FP32, z, BIAS, NULL)
    z.put("GrB_Matrix_select_FP32", NULL, NULL, lib.GrB_VALUEGT_FP32, z, 0.0, NULL)
    return z.put("GrB_Matrix_apply_BinaryOp2nd_FP32", NULL, NULL, lib.GrB_MIN_FP32, z, CLAMP, NULL)


def infer(layers: list[Array], inputs: Array, batch: int) -> Array:
    """Takes this many inputs at a time through all the layers."""
    count, neurons = inputs.shape
    outputs = []
    for start in range(0, count, batch):
        y = inputs
        if batch < count:
            rows = np.arange(start, min(start + batch, count))
            y = Array(len(rows), neurons, dtype=lib.GrB_FP32)
            y.put("GrB_Matrix_extract", NULL, NULL, inputs, rows, len(rows), lib.GrB_ALL, neurons, NULL)
        for layer in layers:
            y = step(y, layer)
        outputs.append(y)
    if len(outputs) == 1:
        return outputs[0].finish()
    tiles = ffi.new("GrB_Matrix[]", [output.pointer[0] for output in outputs])
    return Array(count, layers[-1].shape[1], dtype=lib.GrB_FP32).set("GxB_Matrix_concat", tiles, len(outputs), 1, NULL)
