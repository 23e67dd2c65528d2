//! The graph kernels against their semiring programs, on small graphs and on ones large enough for threads.

use fastrand::Rng;
use semilink::graph::{BetweennessOptions, Graph, PageRankOptions, Step};
use semilink::op::{First, Min, Sum};
use semilink::semiring::{MaxMin, MaxPlus, MinPlus};
use semilink::{Assoc, Cancellation, Context, Error, Sparse, SparseVector};

use crate::graph_programs as programs;

/// Weights are from 0 to 20. In a third of the graphs a few vertices have most edges, and half are symmetric.
fn random(seed: u64, order: u64, edges: u64) -> Sparse<i64> {
    let mut rng = Rng::with_seed(seed);
    let end = |rng: &mut Rng| {
        (rng.f64().powi(if seed.is_multiple_of(3) { 4 } else { 1 }) * order as f64) as u64 * 7919 % order
    };
    let triples: Vec<_> = (0..edges).map(|_| (end(&mut rng), end(&mut rng), rng.i64(0..=20))).collect();
    let a = Sparse::from_triples_with([order; 2], triples, First).unwrap();
    if seed.is_multiple_of(2) { a.union(&a.transpose(), Min) } else { a }
}

/// A grid with nine tenths of its streets, and some diagonals.
fn mesh(width: u64) -> Sparse<i64> {
    let mut rng = Rng::with_seed(width);
    let streets =
        (0..width * (width - 1) - 1).flat_map(|from| [(from, 1, 90), (from, width, 90), (from, width + 1, 10)]);
    let triples = streets
        .map(|(from, step, percent)| (rng.u8(..100) < percent, (from, from + step, rng.i64(1..1000))))
        .filter_map(|(kept, edge)| kept.then_some(edge));
    let a = Sparse::from_triples([width * width; 2], triples).unwrap();
    a.union(&a.transpose(), Min)
}

fn small() -> impl Iterator<Item = Sparse<i64>> {
    (0..60).map(|seed| random(seed, 1 + seed * 5 % 47, seed * seed % 7 * (1 + seed * 5 % 47)))
}

fn all() -> impl Iterator<Item = Sparse<i64>> {
    small().chain((0..4).map(|seed| random(seed, 6000, 90_000))).chain([random(5, 60_000, 100_000), mesh(70)])
}

/// On one thread and on three, each time with nothing kept.
fn on_any_threads<R: PartialEq + std::fmt::Debug>(a: &Sparse<i64>, work: impl Fn(&Graph<Sparse<i64>>) -> R) -> R {
    let run =
        |threads| Context::default().with_threads(threads).run(|| work(&Graph::new(&a.map(|weight| weight)).unwrap()));
    let [one, three] = [1, 3].map(run);
    assert_eq!(one, three);
    one
}

fn signed(vertices: semilink::Result<SparseVector<u64>>) -> SparseVector<i64> {
    vertices.unwrap().map(|vertex| vertex as i64)
}

#[track_caller]
fn assert_near(found: &SparseVector<f64>, expected: &SparseVector<f64>, tolerance: f64) {
    assert_eq!(found.nnz() as u64, found.shape()[0]);
    let error = (found - expected).map(f64::abs).sum();
    assert!(error <= tolerance * (1.0 + expected.sum()), "{error}");
}

#[test]
fn every_kind_of_step_finds_the_same_levels_and_parents() {
    for a in all() {
        for sources in [vec![0], vec![a.shape()[0] / 2, a.shape()[0] - 1, 0, 0], vec![]] {
            let (levels, parents) = (programs::levels(&a, &sources), programs::parents(&a, &sources));
            on_any_threads(&a, |graph| {
                // Later searches have the incoming edges.
                for step in [Step::Auto, Step::Push, Step::Auto, Step::Pull, Step::Auto] {
                    let graph = graph.clone().with_step(step);
                    assert_eq!(graph.bfs(&sources).unwrap(), levels, "{step:?}");
                    assert_eq!(signed(graph.bfs_predecessors(&sources)), parents, "{step:?}");
                    for hops in [0i64, 2] {
                        let near = levels.select(|level| (1..=hops).contains(level));
                        assert_eq!(graph.neighbors(&sources, hops as usize).unwrap(), near, "{step:?}");
                    }
                }
            });
        }
    }
}

#[test]
fn one_missing_mirror_image_makes_a_graph_directed() {
    let a = random(0, 6000, 90_000).select_indexed(|from, to, _| ![from, to].contains(&5000));
    for (from, to) in [(0, 5000), (5000, 0), (5999, 5000), (5000, 5999), (5000, 5001)] {
        let mut a = a.clone();
        a.set(from, to, 1);
        let pulled = on_any_threads(&a, |graph| {
            [0, 5000].map(|source| graph.clone().with_step(Step::Pull).bfs([source]).unwrap())
        });
        assert_eq!(pulled, [0, 5000].map(|source| programs::levels(&a, &[source])));
    }
}

#[test]
fn distances_are_the_fixed_point_for_any_spread_of_weights() {
    let spreads: [fn(i64) -> i64; 4] = [|weight| weight, |_| 3, |weight| 1 << (2 * weight % 41), |weight| weight / 19];
    for (a, spread) in all().flat_map(|a| spreads.map(|spread| (a.clone(), spread))) {
        let (a, sources) = (a.map(spread), [0, a.shape()[0] / 3]);
        let expected = programs::distances(&a, &sources).unwrap();
        assert_eq!(on_any_threads(&a, |graph| graph.sssp(sources).unwrap()), expected);
        let eighths = |weight: i64| weight as f64 / 8.0;
        assert_eq!(Graph::new(&a.map(eighths)).unwrap().sssp(sources).unwrap(), expected.map(eighths));
        assert_eq!(Graph::new(&a).unwrap().widest_paths(sources).unwrap(), programs::widths(&a, &sources));
    }
}

#[test]
fn a_search_that_wastes_work_in_one_bucket_still_ends_right() {
    // Every step along the chain improves all later vertices, and heavy edges that lead nowhere set the width.
    let chain = (0..300).flat_map(|from| (from + 1..300).map(move |to| (from, to, ((to - from) * (to - from)) as i64)));
    let heavy =
        (300..100_000).flat_map(|from| [1, 2, 3].map(|step| (from, 100_000 + (from + step) % 100_000, 1 << 40)));
    let a = Sparse::from_triples([200_000; 2], chain.chain(heavy)).unwrap();
    let expected = SparseVector::from_pairs(200_000, (0..300).map(|vertex| (vertex, vertex as i64))).unwrap();
    assert_eq!(Graph::new(&a).unwrap().sssp([0]).unwrap(), expected);
}

#[test]
fn negative_weights_give_distances_or_name_a_cycle() {
    let (mut cycles, mut solved) = (0, 0);
    for a in small() {
        let tilted = a.map_indexed(|from, to, weight| weight + (from as i64 * 13 % 29) - (to as i64 * 13 % 29));
        for a in [tilted, a.map(|weight| weight - 2)] {
            let graph = Graph::new(&a).unwrap();
            let Some(expected) = programs::distances(&a, &[0]) else {
                let Err(Error::NegativeCycle { vertex, .. }) = graph.sssp([0]) else { panic!("{a:?}") };
                assert!(programs::distances(&a, &[vertex.parse().unwrap()]).is_none());
                assert!(graph.apsp().is_err() && graph.closure(MinPlus).is_err());
                cycles += 1;
                continue;
            };
            assert_eq!(graph.sssp([0]).unwrap(), expected);
            assert_eq!(graph.apsp().ok(), graph.closure(MinPlus).ok());
            for (target, &distance) in expected.iter() {
                let route = graph.shortest_path(0, target).unwrap().unwrap();
                assert_eq!((route[0], route[route.len() - 1]), (0, target));
                assert_eq!(route.windows(2).map(|edge| a[[edge[0], edge[1]]]).sum::<i64>(), distance);
            }
            solved += 1;
        }
    }
    assert!(cycles > 10 && solved > 60);
}

#[test]
fn each_row_of_a_closure_is_a_search() {
    for a in small().chain([random(1, 300, 600), random(2, 40, 2000)]) {
        let graph = Graph::new(&a).unwrap();
        let (shortest, widest) = (on_any_threads(&a, |graph| graph.apsp().unwrap()), graph.all_widest_paths().unwrap());
        assert_eq!((&shortest, &widest), (&graph.closure(MinPlus).unwrap(), &graph.closure(MaxMin).unwrap()));
        assert_eq!(
            Graph::new(&a.map(|weight| -weight)).unwrap().closure(MaxPlus).unwrap(),
            shortest.map(|length| -length)
        );
        for source in (0..a.shape()[0]).step_by(9) {
            assert_eq!(Some(shortest.row(source)), programs::distances(&a, &[source]));
            assert_eq!(widest.row(source), programs::widths(&a, &[source]));
        }
    }
}

#[test]
fn pagerank_is_the_power_iteration() {
    for a in all().chain([random(3, 40_000, 200_000), random(6, 40_000, 100_000)]) {
        let (order, options) = (a.shape()[0], PageRankOptions::new());
        let even = SparseVector::full(order, 1.0 / order as f64);
        let jumps = SparseVector::from_pairs_with(order, [(0, 0.25), (order / 2, 0.75)], Sum).unwrap();
        let stepped = on_any_threads(&a, |graph| graph.pagerank(&options.damping(0.5).iterations(3)).unwrap());
        assert_near(&stepped, &programs::pagerank(&a, 0.5, &even, 3), 1e-12);
        let plain = on_any_threads(&a, |graph| graph.pagerank(&options.weighted(false)).unwrap());
        assert_near(&plain, &programs::pagerank(&a.map(|_| 1), 0.85, &even, 150), 1e-9);
        let personal =
            Graph::new(&a).unwrap().personalized_pagerank(&options, Some(&jumps.map(|share| 8.0 * share)), None);
        assert_near(&personal.unwrap(), &programs::pagerank(&a, 0.85, &jumps, 150), 1e-9);
    }
}

#[test]
fn pagerank_names_the_first_bad_weight_on_any_threads() {
    let a = random(1, 6000, 90_000).map(|weight| weight - 1);
    let (from, to, _) = a.iter().find(|&(_, _, &weight)| weight < 0).unwrap();
    let error = on_any_threads(&a, |graph| graph.pagerank(&PageRankOptions::new()).unwrap_err().to_string());
    assert_eq!(
        error,
        format!("the edge from {from} to {to} has the weight -1, but it must be finite and not negative")
    );
}

#[test]
fn components_are_labelled_by_their_smallest_vertex() {
    for a in all().chain([random(7, 40_000, 30_000), random(3, 40_000, 300_000)]) {
        let expected = programs::components(&a);
        on_any_threads(&a, |graph| {
            assert_eq!(signed(graph.components()), expected);
            // That tells whether the graph is symmetric, which lets most edges be skipped.
            graph.clone().with_step(Step::Pull).bfs([0]).unwrap();
            assert_eq!(signed(graph.components()), expected);
        });
    }
    for a in small().chain([random(1, 400, 600)]) {
        assert_eq!(signed(Graph::new(&a).unwrap().strongly_connected_components()), programs::strong_components(&a));
    }
}

#[test]
fn triangles_cores_and_trusses_match_their_products() {
    for a in all() {
        let (graph, expected) = (Graph::new(&a).unwrap(), programs::triangles_per_vertex(&a));
        let found = on_any_threads(&a, |graph| (3 * graph.triangles().unwrap(), graph.triangles_per_vertex().unwrap()));
        assert_eq!(found, (expected.sum(), expected));
        let cores = graph.core_number().unwrap();
        for k in [1, 2, cores.max(), cores.max() + 1].into_iter().filter(|&k| k > 0) {
            let core = programs::core(&a, k);
            assert!(cores.select(|&own| own >= k).same_pattern(&core));
            let inside = a.select_indexed(|from, to, _| core.get(from).and(core.get(to)).is_some());
            assert_eq!(graph.k_core(k as usize).unwrap(), inside);
        }
        for k in if a.nnz() < 50_000 { 2..7 } else { 9..10 } {
            assert_eq!(graph.ktruss(k).unwrap(), programs::ktruss(&a, k as i64), "{k}");
        }
    }
}

#[test]
fn betweenness_and_labels_match_their_products() {
    for a in all() {
        let (sources, options) = ([0, a.shape()[0] / 2, a.shape()[0] - 1], BetweennessOptions::new().normalized(false));
        let distinct = std::collections::BTreeSet::from(sources).into_iter();
        let expected =
            distinct.map(|source| programs::dependencies(&a, source)).reduce(|sum, more| &sum + &more).unwrap();
        assert_near(
            &on_any_threads(&a, |graph| graph.betweenness_centrality_from(sources, &options).unwrap()),
            &expected,
            1e-12,
        );
        let halves = Graph::new(&a.map(|_| 0.5)).unwrap().betweenness_centrality_from(sources, &options.weighted(true));
        assert_near(&halves.unwrap(), &expected, 1e-12);
        for steps in if a.nnz() < 5000 { vec![0, 1, 2, 11, 12] } else { vec![3] } {
            assert_eq!(
                on_any_threads(&a, |graph| signed(graph.label_propagation(steps))),
                programs::propagated(&a, steps)
            );
        }
    }
}

#[test]
fn betweenness_survives_more_paths_than_a_float_can_count() {
    let diamonds =
        (0..3300).step_by(3).flat_map(|top| [(0, 1), (0, 2), (1, 3), (2, 3)].map(|(a, b)| (top + a, top + b, 1)));
    let graph = Graph::new(&Sparse::<i64>::from_triples([3301; 2], diamonds).unwrap()).unwrap();
    let shares = graph.betweenness_centrality_from([0], &BetweennessOptions::new().normalized(false)).unwrap();
    assert_eq!([shares[1], shares[3], shares[3299]], [3298.0 / 2.0, 3297.0, 0.5]);
}

#[test]
fn a_hypersparse_graph_costs_only_its_edges() {
    let far = u64::MAX - 1;
    let a = Sparse::from_triples([u64::MAX; 2], [(5, far, 2i64), (far, 7, 3), (7, 5, 1)]).unwrap();
    let graph = Graph::new(&a).unwrap();
    assert!(graph.sssp([5, 99]).unwrap().iter().eq([(5, &0), (7, &5), (99, &0), (far, &2)]));
    assert_eq!((graph.shortest_path(5, 7).unwrap(), graph.shortest_path(5, 6).unwrap()), (Some(vec![5, far, 7]), None));
    assert_eq!((graph.triangles().unwrap(), graph.ktruss(3).unwrap().nnz()), (1, 6));
    assert!(graph.components().unwrap_err().to_string().contains("too many to have an entry each"));
}

#[test]
fn a_keyed_graph_has_its_row_and_column_keys_for_vertices() {
    let a = Assoc::<str, str, i64>::from_triples([("bee", "ant", 2), ("bee", "cow", 1), ("doe", "cow", 4)]).unwrap();
    let graph = Graph::new(&a).unwrap().with_vertices(["elk", "ant"]).unwrap();
    assert!(graph.components().unwrap().iter().map(|(_, label)| &**label).eq(["ant", "ant", "ant", "ant", "elk"]));
    assert!(graph.sssp(["bee", "elk"]).unwrap().iter().eq([("ant", &2), ("bee", &0), ("cow", &1), ("elk", &0)]));
    assert!(graph.neighbors(["bee", "elk"], usize::MAX).unwrap().iter().eq([("ant", &1), ("cow", &1)]));
    assert_eq!(graph.jaccard_coefficient().unwrap()[("bee", "doe")], 0.5);
    assert!(graph.jaccard_coefficient_within(&a).unwrap().is_empty());
    assert!(matches!(graph.bfs(["bea"]), Err(Error::UnknownVertex { hint: Some(_), .. })));
    assert!(matches!(Graph::new(&Sparse::<i64>::new([2, 3])), Err(Error::Rank { .. })));
}

#[test]
fn what_a_graph_keeps_is_counted_and_does_not_outlive_a_change() {
    let mut a = random(1, 500, 4000);
    let bare = a.bytes();
    let before = Graph::new(&a).unwrap().pagerank(&PageRankOptions::new()).unwrap();
    assert!(a.bytes() > bare + 12 * a.nnz());
    a.set(0, 1, 1000);
    assert!(Graph::new(&a).unwrap().pagerank(&PageRankOptions::new()).unwrap()[1] > before[1]);
}

#[test]
fn only_repeated_searches_pay_for_a_transpose() {
    let a = random(1, 6000, 90_000);
    let (bare, expected) = (a.bytes(), programs::levels(&a, &[0]));
    let sizes = [(); 30].map(|()| {
        assert_eq!(Graph::new(&a).unwrap().bfs([0]).unwrap(), expected);
        a.bytes()
    });
    assert!(sizes[5] == bare && sizes[29] > bare + 4 * a.nnz());
}

#[test]
fn cancelled_work_is_an_error() {
    let (a, switch) = (random(1, 6000, 90_000), Cancellation::new());
    let graph = Graph::new(&a).unwrap();
    switch.cancel();
    Context::default().with_cancellation(switch).run(|| {
        assert!(
            graph.bfs([0]).is_err() && graph.sssp([0]).is_err() && graph.apsp().is_err() && graph.triangles().is_err()
        );
        assert!(
            graph.pagerank(&PageRankOptions::new()).is_err()
                && graph.betweenness_centrality(&BetweennessOptions::new()).is_err()
        );
    });
    assert_eq!(graph.bfs([0]).unwrap(), programs::levels(&a, &[0]));
}
