"""The usual formulations of five graph algorithms in GraphBLAS."""

import math
from typing import Any

import numpy as np
from suitesparse_graphblas import ffi, lib

from .suitesparse import MIN_PLUS, NULL, PLUS, Array, call

DAMPING = 0.85
# Beamer's rule: pull once the frontier has 1/14 of the unexplored edges, until it has under 1/24 of the vertices.
PULL_FROM, PULL_UNTIL = 14, 24


def transpose(a: Array) -> Array:
    return Array(*a.shape).set("GrB_transpose", NULL, NULL, a, NULL)


def degrees(a: Array) -> Array:
    """The number of edges that leave each vertex, as a full vector."""
    full, semiring = Array(a.shape[0]).zeros(), lib.GxB_PLUS_PAIR_INT64
    return (
        Array(a.shape[0], dtype=lib.GrB_INT64).zeros().set("GrB_mxv", NULL, lib.GrB_PLUS_INT64, semiring, a, full, NULL)
    )


def search(a: Array, source: int, pull: tuple[Array, Array] | None = None) -> Array:
    """Levels. It only pushes, unless it has the transpose and the degrees."""
    side, any_pair, unseen = a.shape[0], lib.GxB_ANY_PAIR_BOOL, lib.GrB_DESC_RSC
    levels, met = Array(side, dtype=lib.GrB_INT32), Array(side, dtype=lib.GrB_INT64)
    levels.held_as(lib.GxB_BITMAP | lib.GxB_FULL)
    frontier = Array(side, dtype=lib.GrB_BOOL).put("GrB_Vector_setElement_BOOL", True, source)
    level, before, unexplored, is_pulling, has_pulled = 0, 0, float(a.nnz), False, False
    while count := frontier.nnz:
        levels.put("GrB_Vector_assign_INT32", frontier, NULL, level, lib.GrB_ALL, side, lib.GrB_DESC_S)
        if is_pulling:
            is_pulling = count > before or count > side / PULL_UNTIL
        elif pull and not has_pulled:
            met.put("GrB_Vector_eWiseMult_BinaryOp", NULL, NULL, lib.GrB_SECOND_INT64, frontier, pull[1], NULL)
            unexplored -= (edges := met.total())
            # The last frontiers of a mesh have many of the few edges that are left, and are no reason to pull.
            has_pulled = is_pulling = count > before and edges > max(unexplored / PULL_FROM, side / PULL_UNTIL)
        if pull and is_pulling:
            frontier.held_as(lib.GxB_BITMAP).put("GrB_mxv", levels, NULL, any_pair, pull[0], frontier, unseen)
        else:
            frontier.held_as(lib.GxB_SPARSE).put("GrB_vxm", levels, NULL, any_pair, frontier, a, unseen)
        level, before = level + 1, count
    return levels.finish()


def shortest_paths(a: Array, source: int) -> Array:
    """Bellman and Ford's, from the distances that have just fallen. They are infinite where there is no path."""
    side = a.shape[0]
    distances = Array(side).fill(math.inf).put("GrB_Vector_setElement_FP64", 0.0, source)
    frontier = Array(side).put("GrB_Vector_setElement_FP64", 0.0, source)
    offers, is_less = Array(side), Array(side, dtype=lib.GrB_BOOL)
    # As bitmaps, which it would choose for large frontiers, they are slower.
    for vector in (frontier, offers, is_less):
        vector.held_as(lib.GxB_SPARSE)
    while frontier.nnz:
        offers.put("GrB_vxm", NULL, NULL, MIN_PLUS, frontier, a, NULL)
        is_less.put("GrB_Vector_eWiseMult_BinaryOp", NULL, NULL, lib.GrB_LT_FP64, offers, distances, NULL)
        frontier.put("GrB_Vector_apply", is_less, NULL, lib.GrB_IDENTITY_FP64, offers, lib.GrB_DESC_R)
        distances.put("GrB_Vector_assign", NULL, lib.GrB_MIN_FP64, frontier, lib.GrB_ALL, side, NULL)
    return distances.finish()


def pagerank(a: Array, iterations: int, degree: Array, transposed: Array | None = None) -> Array:
    """It pulls if it has the transpose."""
    side, times = a.shape[0], ("GrB_Vector_eWiseMult_BinaryOp", NULL, NULL)
    sinks = Array(side).put("GrB_Vector_select_INT64", NULL, NULL, lib.GrB_VALUEEQ_INT64, degree, 0, NULL)
    # It is infinite for a sink, which no edge reads. A full vector makes for the fastest product.
    scale = Array(side).put("GrB_Vector_apply_BinaryOp1st_FP64", NULL, NULL, lib.GrB_DIV_FP64, DAMPING, degree, NULL)
    ranks, shares, lost = Array(side).fill(1 / side), Array(side), Array(side)
    for _ in range(iterations):
        shares.put(*times, lib.GrB_TIMES_FP64, ranks, scale, NULL)
        lost.put(*times, lib.GrB_FIRST_FP64, ranks, sinks, NULL)
        ranks.fill((1 - DAMPING + DAMPING * lost.total()) / side)
        if transposed:
            ranks.put("GrB_mxv", NULL, PLUS, lib.GxB_PLUS_SECOND_FP64, transposed, shares, NULL)
        else:
            ranks.put("GrB_vxm", NULL, PLUS, lib.GxB_PLUS_FIRST_FP64, shares, a, NULL)
    return ranks.finish()


def components(a: Array) -> Array:
    """Zhang, Azad and Hu's FastSV. GraphBLAS cannot scatter to repeated places, so NumPy does the hooking."""
    side = a.shape[0]
    parents = np.arange(side, dtype=np.int32)
    grandparents, least = (Array(side, dtype=lib.GrB_INT32).zeros() for _ in range(2))
    for vector in (grandparents, least):
        with vector.cells(np.int32) as cells:
            cells[:] = parents
    while True:
        least.put("GrB_mxv", NULL, lib.GrB_MIN_INT32, lib.GrB_MIN_SECOND_SEMIRING_INT32, a, grandparents, NULL)
        with least.cells(np.int32) as offered, grandparents.cells(np.int32) as old:
            np.minimum.at(parents, parents.astype(np.intp), offered)
            np.minimum(parents, offered, out=parents)
            np.minimum(parents, old, out=parents)
            new = parents.take(parents)
            if np.array_equal(new, old):
                return grandparents
            old[:] = new


def _triangle(a: Array, half: Any, diagonal: int) -> Array:
    return Array(*a.shape).put("GrB_Matrix_select_INT64", NULL, NULL, half, a, diagonal, NULL)


def _by_degree(a: Array, lower: Array) -> Array:
    """The lower triangle once the busiest vertices come first. Building it anew is faster than permuting `a`."""
    with degrees(a).cells(np.int64) as degree:
        names = np.empty_like(degree)
        names[np.argsort(-degree, kind="stable")] = np.arange(len(degree))
    count, true = lower.nnz, ffi.new("GrB_Scalar*")
    rows, cols = np.empty((2, count), np.int64)
    call("GrB_Matrix_extractTuples_FP64", rows, cols, NULL, ffi.new("uint64_t*", count), lower)
    rows, cols = names.take(rows), names.take(cols)
    call("GrB_Scalar_new", true, lib.GrB_BOOL)
    call("GrB_Scalar_setElement_BOOL", true[0], True)
    ends = np.maximum(rows, cols), np.minimum(rows, cols)
    renamed = Array(*a.shape, dtype=lib.GrB_BOOL).put("GxB_Matrix_build_Scalar", *ends, true[0], count)
    call("GrB_Scalar_free", true)
    return renamed


def triangles(a: Array, by_degree: bool, by_dots: bool) -> int:
    """Sandia's: the sum of L L or of L U', masked by L."""
    lower, counts, total = _triangle(a, lib.GrB_TRIL, -1), Array(*a.shape, dtype=lib.GrB_INT64), ffi.new("int64_t*")
    if by_degree:
        lower = _by_degree(a, lower)
    right, descriptor = lower, lib.GrB_DESC_S
    if by_dots:
        right, descriptor = transpose(lower) if by_degree else _triangle(a, lib.GrB_TRIU, 1), lib.GrB_DESC_ST1
    counts.put("GrB_mxm", lower, NULL, lib.GxB_PLUS_PAIR_INT64, lower, right, descriptor)
    call("GrB_Matrix_reduce_INT64", total, NULL, lib.GrB_PLUS_MONOID_INT64, counts, NULL)
    return int(total[0])
