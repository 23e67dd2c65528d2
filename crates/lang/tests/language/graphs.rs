//! Graphs and networks: the cases that other libraries get wrong, and what each kind of array gives.

use crate::check;

#[test]
fn loops_parallel_edges_zero_weights_and_dangling_vertices() {
    check(
        r#"
        G = assoc(["a", "b", "c", "c", "c", "d", "b"], ["b", "c", "a", "c", "d", "d", "a"]); triangles(G, per_vertex=True) => [["a", 1], ["b", 1], ["c", 1], ["d", 0]]
        sssp(assoc(["a", "a", "a", "b", "a"], ["b", "b", "b", "c", "c"], [9, 2, 6, 1, 5], duplicates="min"), "a") => [["a", 0], ["b", 2], ["c", 3]]
        dense(apsp(assoc(["a", "b", "a", "c"], ["b", "c", "c", "d"], [0, 0, 4, 3])), fill=-1) => [[0, 0, 0, 3], [-1, 0, 0, 3], [-1, -1, 0, 3], [-1, -1, -1, 0]]
        round(4049e4 * pagerank(assoc(["a", "a", "b"], ["b", "c", "c"]))) => [["a", 8000000.0], ["b", 11400000.0], ["c", 21090000.0]]
        shortest_path(coo([0, 1, 2, 2], [1, 2, 1, 3], [1, 0, 0, 1], shape=(4, 4)), 0, 3) => [0, 1, 2, 3]
        "#,
    );
}

#[test]
fn results_keep_the_kind_of_their_graph() {
    check(
        r#"
        bfs(S, 2) => [[0, 1], [1, 2], [2, 0]]
        shortest_path(F, "BOS", "HNL") => ["BOS", "MSP", "HNL"]
        bfs(K, "SEA", vertices=["SEA"]) => [["SEA", 0]]
        components(coo([1], [3], shape=(4, 4))) => [[0, 0], [1, 1], [2, 2], [3, 1]]
        sssp([[0, 4, 9], [1, 0, 2], [1, 1, 0]], 0) => [0, 4, 6]
        apsp([[0, 1 / 0], [2.5, 0]]) => [[0.0, "Infinity"], [2.5, 0.0]]
        dtype(sssp(astype(S, "float32"), 0)) => "float32"
        infer(assoc(["x"], ["a"], [2]), [assoc(["a"], ["b"], [3])], [assoc(["b"], None, [1])]) => [["x", "b", 7.0]]
        "#,
    );
}

#[test]
fn a_bad_graph_or_vertex_is_named() {
    check(
        r#"
        bfs(F, "BOSS") => error: there is no vertex "BOSS"; did you mean "BOS"?
        bfs(S, 3) => error: there is no vertex 3; the graph has 3 vertices, from 0
        bfs(S[:2], 0) => error: a graph needs a square matrix, or a keyed one, but the shape is (2, 3)
        sssp(-K[["BOS", "MSP"], ["BOS", "MSP"]], "MSP") => error: there is a negative cycle through vertex "BOS", so there are no shortest paths
        pagerank(-S) => error: `pagerank`: the edge from 0 to 1 has the weight -2, but it must be finite and not negative
        shortest_path(S, 1, 0) => error: `shortest_path`: there is no path from 1 to 0
        "#,
    );
}
