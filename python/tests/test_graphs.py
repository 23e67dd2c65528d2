"""Graph algorithms on random graphs of every kind of storage and label, beside NetworkX."""

import functools
import itertools
import math
import operator
from collections import Counter
from typing import Any, NamedTuple

import networkx as nx
import numpy as np
import pytest
import scipy.sparse as sp
import semilink as sl
from support import entries

DTYPES = ["bool", "int32", "int64", "float32", "float64"]
VAST = 2**44
# The labels sort in different orders, so "the smallest" vertex is not the same in each.
LABELS = {
    "positions": lambda vertex: vertex,
    "bitmap": lambda vertex: vertex,
    "vast": lambda vertex: (vertex * 7919 % 1009) * 2**33 + 5,
    "text": lambda vertex: f"v{vertex}",
    "integers": lambda vertex: 500 - 37 * vertex,
}
every_kind = pytest.mark.parametrize("kind", LABELS)
# A result with an entry for each vertex cannot be had of a vast matrix.
small_kinds = pytest.mark.parametrize("kind", [kind for kind in LABELS if kind != "vast"])


class Case(NamedTuple):
    matrix: Any
    graph: nx.DiGraph
    dtype: str
    # What names the isolated vertices of a keyed matrix.
    more: dict

    def some(self, rng):
        vertices = list(self.graph)
        return [vertices[i] for i in rng.integers(len(vertices), size=rng.choice([1, 1, 3]))] if vertices else []


def random_case(rng, kind, order, least=0, dtypes=DTYPES):
    """Weights are few whole numbers or halves, so that sums are exact and ties are common."""
    dtype = str(rng.choice(dtypes))
    stored = rng.random((order, order)) < rng.choice([0.5 / (order + 1), 2 / (order + 1), 0.15, 0.4, 1])
    weights = rng.integers(least, 4, (order, order)) if rng.random() < 0.85 else np.full((order, order), 2)
    if rng.random() < 0.4:
        stored, weights = np.triu(stored) | np.triu(stored).T, np.triu(weights) + np.triu(weights, 1).T
    if least < 0 and rng.random() < 0.7:
        # Differences of heights add up to 0 round any cycle, so none is negative.
        heights = rng.integers(0, 6, order)
        weights = abs(weights) + heights[:, None] - heights[None, :]
    if rng.random() < 0.4:
        is_alone = rng.random(order) < 0.2
        stored &= ~is_alone[:, None] & ~is_alone[None, :]
    values = (weights[stored] / 2 if dtype.startswith("f") else weights[stored]).astype(dtype)
    vertices = [LABELS[kind](vertex) for vertex in range(order)]
    rows, cols = ([vertices[i] for i in axis] for axis in np.nonzero(stored))
    graph = nx.DiGraph()
    graph.add_nodes_from(vertices)
    graph.add_weighted_edges_from(zip(rows, cols, (values + 0).tolist(), strict=True))
    if kind in ("text", "integers"):
        rows, cols = (np.array(keys, str if kind == "text" else int) for keys in (rows, cols))
        return Case(sl.assoc(rows, cols, values), graph, dtype, {"vertices": vertices})
    matrix = sl.coo(rows, cols, values, shape=(VAST if kind == "vast" else order,) * 2)
    return Case(sl.with_format(matrix, "bitmap") if kind == "bitmap" else matrix, graph, dtype, {})


def cases(kind, seed, count=24, most=24, **options):
    rng = np.random.default_rng(seed)
    for order in [0, 1, 1, 2, 2, 3, *rng.integers(3, most, count)]:
        yield rng, random_case(rng, kind, int(order), **options)


def simple(graph):
    undirected = nx.Graph(graph.edges)
    undirected.add_nodes_from(graph)
    undirected.remove_edges_from(list(nx.selfloop_edges(undirected)))
    return undirected


def by_pair(rows):
    return {(start, end): value for start, row in dict(rows).items() for end, value in row.items()}


def levels_from(graph, sources):
    return {vertex: level for level, layer in enumerate(nx.bfs_layers(graph, set(sources))) for vertex in layer}


def parents_from(graph, sources):
    levels = levels_from(graph, sources)
    return {
        vertex: min((before for before in graph.pred[vertex] if levels.get(before) == level - 1), default=vertex)
        for vertex, level in levels.items()
    }


def distances_from(graph, sources):
    graph = graph.copy()
    graph.add_weighted_edges_from(("start", source, 0) for source in sources)
    graph.add_node("start")
    distances = nx.single_source_bellman_ford_path_length(graph, "start")
    return {vertex: distance for vertex, distance in distances.items() if vertex != "start"}


def tree_from(graph, sources):
    distances = distances_from(graph, sources)
    tight = nx.DiGraph()
    tight.add_nodes_from(distances)
    edges = graph.edges(distances, data="weight")
    tight.add_edges_from((start, end) for start, end, weight in edges if distances[start] + weight == distances[end])
    return parents_from(tight, [source for source in sources if distances[source] == 0])


def reaches_negative_cycle(graph, sources):
    return nx.negative_edge_cycle(graph.subgraph(levels_from(graph, sources)).copy())


def extremes(dtype):
    if dtype == "bool":
        return False, True
    return (-math.inf, math.inf) if dtype.startswith("f") else (np.iinfo(dtype).min, np.iinfo(dtype).max)


def best_paths(graph, pick, extend, zero, one):
    """Floyd and Warshall's closure, or None if a cycle makes paths better."""
    best = {(start, end): weight for start, end, weight in graph.edges(data="weight") if weight != zero}
    best |= {(vertex, vertex): pick(best.get((vertex, vertex), one), one) for vertex in graph}
    for middle, start, end in itertools.product(graph, repeat=3):
        if (start, middle) in best and (middle, end) in best:
            through = extend(best[start, middle], best[middle, end])
            best[start, end] = pick(best.get((start, end), through), through)
            if start == end and best[start, end] != one:
                return None
    return best


@every_kind
def test_breadth_first_search(kind):
    for rng, case in cases(kind, 0, most=80):
        sources = case.some(rng)
        for step in "auto", "push", "pull":
            assert entries(sl.bfs(case.matrix, sources, step=step, **case.more)) == levels_from(case.graph, sources)
            found = sl.bfs_predecessors(case.matrix, sources, step=step, **case.more)
            assert entries(found) == parents_from(case.graph, sources)


@every_kind
def test_neighbors(kind):
    for rng, case in cases(kind, 1):
        sources = [source for source in case.some(rng) if not case.more or case.graph.degree(source)]
        hops = int(rng.integers(0, 4))
        for direction, graph in ("out", case.graph), ("in", case.graph.reverse()), ("both", simple(case.graph)):
            expected = {vertex: level for vertex, level in levels_from(graph, sources).items() if 0 < level <= hops}
            assert entries(sl.neighbors(case.matrix, sources, hops, direction=direction)) == expected


@every_kind
@pytest.mark.parametrize("least", [0, -1])
def test_shortest_paths_and_their_ties(kind, least):
    outcomes = set()
    for rng, case in cases(kind, 2, least=least):
        sources = case.some(rng)
        is_endless = reaches_negative_cycle(case.graph, sources)
        outcomes.add(is_endless)
        if is_endless:
            for search in sl.sssp, sl.sssp_predecessors:
                with pytest.raises(ValueError, match="negative cycle"):
                    search(case.matrix, sources, **case.more)
            continue
        found = sl.sssp(case.matrix, sources, **case.more)
        assert entries(found) == distances_from(case.graph, sources)
        assert found.dtype == (case.dtype if case.dtype.startswith("f") else "int64")
        assert entries(sl.sssp_predecessors(case.matrix, sources, **case.more)) == tree_from(case.graph, sources)
        for source, target in zip(sources, case.some(rng), strict=False):
            parents, route = tree_from(case.graph, [source]), [target]
            if target not in parents:
                with pytest.raises(ValueError, match="no path"):
                    sl.shortest_path(case.matrix, source, target, **case.more)
                continue
            while route[0] != source:
                route.insert(0, parents[route[0]])
            assert sl.shortest_path(case.matrix, source, target, **case.more) == route
    assert outcomes == {False, least < 0}


@small_kinds
@pytest.mark.parametrize("least", [0, -1])
def test_all_shortest_paths(kind, least):
    for _, case in cases(kind, 3, most=18, least=least):
        if nx.negative_edge_cycle(case.graph):
            with pytest.raises(ValueError, match="negative cycle"):
                sl.apsp(case.matrix, **case.more)
        else:
            expected = by_pair(nx.all_pairs_bellman_ford_path_length(case.graph))
            assert entries(sl.apsp(case.matrix, **case.more)) == expected


@every_kind
def test_widest_paths(kind):
    for rng, case in cases(kind, 4, most=14, least=-2):
        widths, sources = best_paths(case.graph, max, min, *extremes(case.dtype)), case.some(rng)
        nearest = {}
        for (start, end), width in widths.items():
            if start in sources:
                nearest[end] = max(nearest.get(end, width), width)
        found = sl.widest_paths(case.matrix, sources, **case.more)
        assert (entries(found), found.dtype) == (nearest, case.dtype)
        if kind != "vast":
            assert entries(sl.widest_paths(case.matrix, **case.more)) == widths


# Each with what makes weights that often have a closure, and its ⊕, ⊗, zero and one.
CLOSURES = {
    "min.+": (lambda weight: weight, min, operator.add, math.inf, 0),
    "max.+": (lambda weight: -weight, max, operator.add, -math.inf, 0),
    "min.*": (lambda weight: 4.0**weight, min, operator.mul, math.inf, 1),
    "max.*": (lambda weight: 0.25**weight, max, operator.mul, 0, 1),
    "max.min": (lambda weight: weight, max, min, -math.inf, math.inf),
    "min.max": (lambda weight: weight, min, max, math.inf, -math.inf),
    "or.and": (lambda weight: weight > 0, max, min, False, True),
}


@pytest.mark.parametrize("kind", ["positions", "text"])
@pytest.mark.parametrize("semiring", CLOSURES)
def test_closure(kind, semiring):
    convert, *algebra = CLOSURES[semiring]
    for _, case in cases(kind, 5, most=14, least=-1, dtypes=["float64"]):
        rows, cols, weights = case.matrix.triples()
        build = sl.assoc if case.more else functools.partial(sl.coo, shape=case.matrix.shape)
        matrix = build(rows, cols, convert(weights))
        for *_, attributes in case.graph.edges(data=True):
            attributes["weight"] = convert(attributes["weight"])
        if (expected := best_paths(case.graph, *algebra)) is None:
            with pytest.raises(ValueError, match="better without end"):
                sl.closure(matrix, semiring, **case.more)
        else:
            assert entries(sl.closure(matrix, semiring, **case.more)) == expected


@small_kinds
def test_closure_of_any_weights_is_reachability_or_distance(kind):
    for _, case in cases(kind, 6, count=12):
        distances = by_pair(nx.all_pairs_dijkstra_path_length(case.graph))
        assert entries(sl.closure(case.matrix, "any.pair", **case.more)) == dict.fromkeys(distances, True)
        assert entries(sl.closure(case.matrix, "min.+", **case.more)) == distances


@pytest.mark.parametrize("order", [2, 3, 4, 5, 8, 9, 32, 33])
def test_a_cycle_through_every_vertex_is_seen(order):
    def ring(last):
        return sl.coo(np.arange(order), (np.arange(order) + 1) % order, [1] * (order - 1) + [last])

    for paths in sl.apsp, lambda a: sl.closure(a, "min.+"):
        assert paths(ring(1 - order))[0, order - 1] == order - 1
        with pytest.raises(ValueError, match="cycle"):
            paths(ring(-order))


def test_weights_of_very_different_sizes():
    rng = np.random.default_rng(7)
    for _ in range(3):
        matrix = sp.random_array((300, 300), density=0.015, rng=rng, format="csr")
        matrix.data = 10 ** rng.uniform(-6, 9, matrix.nnz)
        graph = nx.DiGraph(matrix)
        assert entries(sl.sssp(matrix, [0, 1])) == nx.multi_source_dijkstra_path_length(graph, [0, 1])


@pytest.mark.parametrize(("dtype", "low"), [("float32", -1000), ("float64", -1e17)])
def test_a_negative_edge_does_not_blur_the_paths_that_avoid_it(dtype, low):
    matrix = sl.coo([0, 2], [1, 1], np.array([low, 0.001], dtype), shape=(3, 3))
    assert sl.apsp(matrix)[2, 1] == pytest.approx(0.001)


@pytest.mark.parametrize("semiring", ["max.*", "min.*"])
def test_a_closure_that_multiplies_refuses_negative_weights(semiring):
    with pytest.raises(ValueError, match="must be 0 or more"):
        sl.closure(sl.coo([0, 1], [1, 2], [-2.0, -3], shape=(3, 3)), semiring)


@pytest.mark.parametrize("dtype", ["float32", "float64"])
def test_rounding_does_not_make_a_cycle_of_zero_negative(dtype):
    for first, step in np.random.default_rng(0).random((100, 2)).astype(dtype):
        a = sl.coo([0, 1, 2], [1, 2, 1], np.array([first, step, -step]), shape=(3, 3))
        assert entries(sl.sssp(a, 0)) == entries(sl.apsp(a)[0]) == {0: 0, 1: first, 2: first + step}
        assert sl.shortest_path(a, 0, 2) == [0, 1, 2]


@pytest.mark.parametrize("weight", [-(2**62) - 1, -1e308])
def test_a_distance_too_far_below_zero_is_an_error(weight):
    with pytest.raises(ValueError, match="too far below 0"):
        sl.apsp(sl.coo([0, 1], [1, 2], weight, shape=(3, 3)))


def ranks(graph, damping=0.85, iterations=None, **options):
    walk = nx.google_matrix(graph, damping, **options)
    start = np.full(len(graph), 1 / len(graph))
    shares = start @ np.linalg.matrix_power(walk, 4096 if iterations is None else iterations)
    return dict(zip(graph, shares, strict=True))


@small_kinds
def test_pagerank(kind):
    for rng, case in cases(kind, 8):
        if not case.graph:
            assert sl.pagerank(case.matrix).nnz == 0
            continue
        rank = functools.partial(sl.pagerank, case.matrix, **case.more)
        assert entries(rank()) == pytest.approx(nx.pagerank(case.graph, tol=1e-12, max_iter=999), abs=1e-8)
        for damping, weighted in (0, True), (0.5, False), (0.97, True):
            for steps in None, int(rng.integers(4)):
                expected = ranks(case.graph, damping, steps, weight="weight" if weighted else None)
                assert entries(rank(damping, weighted, iterations=steps)) == pytest.approx(expected, abs=1e-8)


@small_kinds
def test_pagerank_lands_where_it_is_told(kind):
    for rng, case in cases(kind, 9):
        if not case.graph:
            continue
        build = sl.assoc if case.more else functools.partial(sl.coo, shape=len(case.graph))
        for names in ["personalization"], ["dangling"], ["personalization", "dangling"]:
            theirs = {name: {vertex: int(rng.integers(1, 5)) for vertex in case.some(rng)} for name in names}
            ours = {name: build(list(shares), None, list(shares.values())) for name, shares in theirs.items()}
            found = entries(sl.pagerank(case.matrix, **ours, **case.more))
            assert found == pytest.approx(ranks(case.graph, **theirs), abs=1e-8)
        vertex = case.some(rng)[0]
        found = entries(sl.pagerank(case.matrix, personalization=vertex, **case.more))
        assert found == pytest.approx(ranks(case.graph, personalization={vertex: 1}), abs=1e-8)
        assert {end for end, rank in found.items() if rank} <= nx.descendants(case.graph, vertex) | {vertex}


def test_pagerank_takes_keys_dicts_and_dense_vectors():
    graph = nx.DiGraph(["ab", "bc", "ca", "cd"])
    keyed, numbered = sl.from_networkx(graph), nx.to_scipy_sparse_array(graph)
    for ours, theirs in (["a", "d"], {"a": 1, "d": 1}), ({"a": 1, "d": 3}, {"a": 1, "d": 3}):
        expected = ranks(graph, personalization=theirs)
        assert entries(sl.pagerank(keyed, personalization=ours)) == pytest.approx(expected)
    found = sl.pagerank(numbered, personalization=np.array([1.0, 0, 0, 3]))
    assert list(entries(found).values()) == pytest.approx(list(expected.values()))


def test_pagerank_follows_new_weights_on_the_same_edges():
    graph = nx.DiGraph([(0, 1, {"weight": 1}), (0, 2, {"weight": 3}), (1, 0, {"weight": 2})])
    matrix = sl.array(nx.to_scipy_sparse_array(graph))
    assert entries(sl.pagerank(matrix)) == pytest.approx(ranks(graph))
    squared = nx.DiGraph((start, end, {"weight": weight**2}) for start, end, weight in graph.edges(data="weight"))
    assert entries(sl.pagerank(matrix**2)) == pytest.approx(ranks(squared))
    matrix[0, 1] = graph[0][1]["weight"] = 9
    assert entries(sl.pagerank(matrix)) == pytest.approx(ranks(graph))


@small_kinds
@pytest.mark.parametrize("weighted", [False, True])
def test_betweenness(kind, weighted):
    for rng, case in cases(kind, 10, count=16, least=int(weighted)):
        graph, weight = case.graph, "weight" if weighted else None
        measure = functools.partial(sl.betweenness_centrality, case.matrix, weighted=weighted, **case.more)
        for normalized in True, False:
            expected = nx.betweenness_centrality(graph, normalized=normalized, weight=weight)
            assert entries(measure(normalized=normalized)) == pytest.approx(expected)
        sources, expected = case.some(rng), dict.fromkeys(graph, 0.0)
        if sources:
            expected = nx.betweenness_centrality_subset(graph, set(sources), graph, weight=weight)
        assert entries(measure(sources, normalized=False)) == pytest.approx(expected)


def test_betweenness_counts_more_paths_than_a_float_can():
    diamonds = 1100
    starts = 3 * np.arange(diamonds)
    rows, cols = np.r_[starts, starts, starts + 1, starts + 2], np.r_[starts + 1, starts + 2, starts + 3, starts + 3]
    shares = sl.betweenness_centrality(sl.coo(rows, cols, shape=(3 * diamonds + 1,) * 2), 0, normalized=False)
    assert [shares[1], shares[3]] == pytest.approx([(3 * diamonds - 2) / 2, 3 * diamonds - 3])


@small_kinds
def test_components(kind):
    for _, case in cases(kind, 11, most=60):
        for ours, theirs in (
            (sl.strongly_connected_components, nx.strongly_connected_components),
            (sl.components, nx.weakly_connected_components),
        ):
            expected = {vertex: min(part) for part in theirs(case.graph) for vertex in part}
            assert entries(ours(case.matrix, **case.more)) == expected
            # The algorithms take other routes once the matrix is known to be symmetric.
            sl.triangles(case.matrix)
            assert entries(ours(case.matrix, **case.more)) == expected


@small_kinds
def test_label_propagation(kind):
    for _, case in cases(kind, 12):
        graph, labels = case.graph, {vertex: vertex for vertex in case.graph}
        for steps in range(8):
            assert entries(sl.label_propagation(case.matrix, steps, **case.more)) == labels
            tallies = {each: Counter(labels[end] for end in [*graph.succ[each], *graph.pred[each]]) for each in graph}
            labels = {each: max(sorted(tally), key=tally.get, default=each) for each, tally in tallies.items()}


@every_kind
def test_triangles_and_clustering(kind):
    for _, case in cases(kind, 13, most=45):
        graph = simple(case.graph)
        triangles = nx.triangles(graph)
        assert sl.triangles(case.matrix) == sum(triangles.values()) // 3
        if kind == "vast":
            continue
        assert entries(sl.triangles(case.matrix, per_vertex=True, **case.more)) == triangles
        assert entries(sl.clustering(case.matrix, **case.more)) == pytest.approx(nx.clustering(graph))
        shares = {}
        for vertex, near in graph.adjacency():
            links = sum(len((case.graph.succ[start].keys() & near.keys()) - {start}) for start in near)
            shares[vertex] = links / max(len(near) * (len(near) - 1), 1)
        assert entries(sl.clustering(case.matrix, directed=True, **case.more)) == pytest.approx(shares)


@every_kind
def test_cores_and_trusses(kind):
    for rng, case in cases(kind, 14):
        graph = simple(case.graph)
        cores = nx.core_number(graph)
        if kind != "vast":
            assert entries(sl.core_number(case.matrix, **case.more)) == cores
        for k in 0, int(rng.integers(1, 5)), max(cores.values(), default=0), 2**40:
            edges = case.graph.edges(data="weight")
            expected = {(start, end): weight for start, end, weight in edges if min(cores[start], cores[end]) >= k}
            found = sl.k_core(case.matrix, k)
            assert (entries(found), found.dtype) == (expected, case.dtype)
            truss = nx.k_truss(graph, k + 2)
            expected = {edge: len(nx.common_neighbors(truss, *edge)) for edge in truss.to_directed().edges}
            assert entries(sl.ktruss(case.matrix, k + 2)) == expected


@every_kind
def test_jaccard_coefficient(kind):
    for rng, case in cases(kind, 15, count=16):
        graph = simple(case.graph)
        shares = nx.jaccard_coefficient(graph, list(itertools.permutations(graph, 2)))
        expected = {(start, end): share for start, end, share in shares if share}
        assert entries(sl.jaccard_coefficient(case.matrix)) == pytest.approx(expected)
        expected |= {(vertex, vertex): 1.0 for vertex in graph if graph.degree(vertex)}
        # A keyed one has keys that the graph lacks.
        other = random_case(rng, kind, len(graph) + (3 if case.more else 0))
        for pairs in case, other:
            within = {pair: share for pair, share in expected.items() if pairs.graph.has_edge(*pair)}
            assert entries(sl.jaccard_coefficient(case.matrix, pairs.matrix)) == pytest.approx(within)


def test_a_keyed_graph_has_its_row_and_column_keys_and_the_vertices_given():
    edges = sl.assoc(["m", "z"], ["b", "m"], [2, 3])
    assert entries(sl.bfs(edges, "b")) == {"b": 0}
    assert entries(sl.sssp(edges, "z", vertices=["a", "n"])) == {"z": 0, "m": 3, "b": 5}
    assert entries(sl.components(edges)) == dict.fromkeys("bmz", "b")
    for vertices in ["a", "m"], {"a", "m"}, sl.assoc(["a", "m"]), np.array(["a", "m"]):
        assert entries(sl.core_number(edges, vertices=vertices)) == {"a": 0, "b": 1, "m": 1, "z": 1}
    assert len(entries(sl.core_number(edges))) == 3


def test_a_tensor_gives_tensors_and_each_cell_is_an_edge():
    far = math.inf
    lengths = np.array([[0, 1, 5], [far, 0, 2], [far, far, 0]])
    assert sl.sssp(lengths, 1).to_numpy().tolist() == [far, 0, 2]
    assert sl.sssp_predecessors(lengths, 1).to_numpy().tolist() == [-1, 1, 1]
    assert sl.apsp(lengths).to_numpy().tolist() == [[0, 1, 3], [far, 0, 2], [far, far, 0]]
    with pytest.warns(UserWarning, match="even a 0"):
        assert sl.bfs(np.eye(3), 0).to_numpy().tolist() == [0, 1, 1]


def test_the_neighbors_in_a_tensor_come_with_the_warning_about_zeros():
    with pytest.warns(UserWarning, match="even a 0"):
        sl.neighbors(np.eye(3), 0)


def test_a_networkx_graph_keeps_its_isolated_nodes():
    graph = nx.Graph([(0, 1)])
    graph.add_node(2)
    assert entries(sl.pagerank(graph)) == pytest.approx(nx.pagerank(graph, tol=1e-12))


def test_weights_need_not_be_numbers_unless_they_are_used():
    edges = sl.assoc(["a", "b"], ["b", "c"], ["x", "y"])
    assert entries(sl.bfs(edges, "a")) == {"a": 0, "b": 1, "c": 2}
    assert entries(sl.pagerank(edges, weighted=False)) == pytest.approx(ranks(nx.DiGraph(["ab", "bc"])))
    assert entries(sl.k_core(edges, 1)) == entries(edges)


def test_a_bad_weight_matters_only_where_the_search_comes():
    edges = sl.assoc(["a", "x", "y", "y"], ["b", "y", "x", "z"], [1, -1, -1, math.nan])
    assert entries(sl.sssp(edges, "a")) == {"a": 0, "b": 1}


MISTAKES = [
    ('bfs(keyed, "q")', KeyError, '"q"'),
    ('sssp(keyed, ["a", "q"])', KeyError, '"q"'),
    ('shortest_path(keyed, "a", "q")', KeyError, '"q"'),
    ('neighbors(keyed, "q")', KeyError, '"q"'),
    ('pagerank(keyed, personalization="q")', KeyError, '"q"'),
    ('pagerank(keyed, dangling=assoc(["q"]))', KeyError, '"q"'),
    ("bfs(keyed, 0)", TypeError, "text"),
    ("components(keyed, vertices=[1])", TypeError, "text"),
    ('bfs(square, "a")', TypeError, "position"),
    ("bfs(square, 3)", KeyError, "no vertex 3"),
    ("bfs(square, -1)", KeyError, "no vertex -1"),
    ("components(square, vertices=[3])", KeyError, "no vertex 3"),
    ("bfs(coo([0], [2]), 0)", ValueError, "square"),
    ("triangles(coo([0, 1]))", ValueError, "square"),
    ('pagerank(table({"a": [1], "b": [2]}))', TypeError, "table"),
    ("components(vast)", ValueError, "too many"),
    ("pagerank(vast)", ValueError, "too many"),
    ("apsp(vast)", ValueError, "too many"),
    ('bfs(keyed, "a", step="hop")', ValueError, "push"),
    ('neighbors(keyed, "a", direction="up")', ValueError, "both"),
    ('shortest_path(keyed, ["a", "b"], "c")', TypeError, "one vertex"),
    ('sssp(assoc(["a"], ["b"], ["x"]), "a")', TypeError, "real numbers"),
    ("apsp(square * 1j)", TypeError, "real numbers"),
    ('sssp(keyed * nan, "a")', ValueError, '"a" to "b" has the weight NaN'),
    ('sssp(keyed * -inf, "a")', ValueError, "-inf"),
    ("apsp(keyed * nan)", ValueError, "NaN"),
    ('widest_paths(keyed * nan, "a")', ValueError, "NaN"),
    ('closure(keyed * nan, "max.min")', ValueError, "NaN"),
    ('closure(keyed, "+.*")', ValueError, "no closure"),
    ("pagerank(-keyed)", ValueError, "not negative"),
    ("pagerank(keyed * inf)", ValueError, "finite"),
    ("pagerank(keyed, 1.5)", ValueError, "damping"),
    ("pagerank(keyed, tol=-1)", ValueError, "tol"),
    ("pagerank(square, personalization=[0, 0, 0])", ValueError, "not all 0"),
    ("pagerank(square, dangling=[2, -1, 0])", ValueError, "not negative"),
    ("pagerank(square, personalization=[1, 2])", ValueError, "has 2"),
    ("betweenness_centrality(keyed * 0, weighted=True)", ValueError, "above 0"),
    ("ktruss(keyed, 1)", ValueError, "2 or more"),
    ("k_core(keyed, -1)", ValueError, "-1"),
    ("jaccard_coefficient(keyed, square)", TypeError, "key"),
    ("jaccard_coefficient(square, coo([0], [1], shape=(5, 5)))", ValueError, "5"),
]


@pytest.mark.parametrize(("source", "error", "words"), MISTAKES)
def test_mistakes(source, error, words):
    keyed = sl.assoc(["a", "b"], ["b", "c"], [1.0, 2.0])
    square, vast = (sl.coo([0, 1], [1, 2], [1.0, 2.0], shape=(side, side)) for side in (3, VAST))
    with pytest.raises(error, match=words):
        sl.eval(source, keyed=keyed, square=square, vast=vast)
