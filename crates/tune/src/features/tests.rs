use semilink_algebra::semiring::PlusTimes;
use semilink_kernel::Context as Machine;
use semilink_program::contract::Description;

use super::context::{HEAD, PER_ACCESS, SAMPLES};
use super::*;
use crate::{Space, Workload};

fn candidate(schedule: &str) -> Candidate {
    Candidate { schedule: schedule.parse().unwrap(), is_default: false, estimate: 0.0 }
}

fn product(side: usize) -> Problem {
    let description = Description::parse("C[y, x] = A[y, k] * B[k, x]", &[&[side; 2], &[side; 2]]).unwrap();
    Machine::default().with_threads(2).run(|| Problem::new::<f32, PlusTimes>(&description).unwrap())
}

/// The three plain loops y, x and k, with none or both of the outer two in one parallel loop.
fn plain(parallel: usize) -> Candidate {
    candidate(&format!(
        "v1 direct lanes=right tile=1x1 block=1x1x128 outer=rows inner=rows parallel={parallel} pack=none"
    ))
}

fn with_context<R>(problem: &Problem, candidate: Candidate, look: impl FnOnce(&Context<'_>) -> R) -> R {
    let listing = problem.listing(candidate.schedule).unwrap();
    look(&Context::of(&Outline::of(&listing, problem.lanes(), problem.threads())))
}

#[test]
fn a_plain_product_has_the_published_loop_contexts() {
    let expected = [
        ([128, 1, 128, 2_097_152], [[128, 16384, 128], [0, 16384, 128], [128, 16384, 128]]),
        ([128, 2, 16384, 16384], [[0, 128, 128], [1, 16384, 1], [1, 128, 128]]),
        ([128, 3, 2_097_152, 128], [[1, 128, 1], [128, 128, 1], [0, 1, 128]]),
    ];
    let records = with_context(&product(128), plain(0), |context| context.records());
    assert_eq!(records.len(), 3);
    for (depth, (record, (head, accesses))) in records.iter().zip(expected).enumerate() {
        assert_eq!(record[..4], head.map(f64::from));
        let operations = f64::from(depth == 2);
        assert_eq!(record[4..HEAD], [0., 0., 0., 0., 0., 0., 0., 0., 0., 1., 0., operations, operations, 0.]);
        for (found, [stride, count, reuse]) in record[HEAD..].chunks(PER_ACCESS).zip(accesses) {
            assert_eq!(found, [stride, -1, count, reuse, 0, 0].map(f64::from));
        }
    }
}

#[test]
fn a_parallel_loop_has_thread_counts() {
    let record = with_context(&product(128), plain(1), |context| context.records()[0]);
    assert_eq!(record[12], 1.0);
    let threads: Vec<_> = record[HEAD..].chunks(PER_ACCESS).map(|access| &access[4..]).collect();
    assert_eq!(threads, [[128.0, 1.0], [1.0, 128.0], [128.0, 1.0]]);
}

#[test]
fn a_plain_product_has_the_published_curves() {
    let expected = [
        [[[0, 0], [7, 0], [0, 0], [0, 0]], [[7, 3], [14, 3], [14, 3], [7, 3]]],
        [[[0, 0], [14, 0], [0, 0], [0, 0]], [[0, 3], [14, 3], [7, 3], [7, 3]]],
        [[[7, 0], [0, 0], [7, 0], [0, 0]], [[7, 3], [14, 3], [14, 3], [0, 3]]],
    ];
    let curves = Graph::of(&product(128), &plain(0)).unwrap().curve_features;
    assert_eq!(curves.len(), CURVES);
    for (access, expected) in curves.chunks(8 * SAMPLES).zip(expected) {
        for (at, pairs) in [0, 10].into_iter().zip(expected) {
            let found: Vec<_> =
                access.chunks(2 * SAMPLES).map(|curve| [0, 1].map(|i| curve[2 * at + i] as i32)).collect();
            assert_eq!(found, pairs);
        }
    }
}

#[test]
fn the_graph_is_the_syntax_tree() {
    let graph = Graph::of(&product(128), &plain(0)).unwrap();
    let kinds: Vec<_> = graph.node_ids.iter().map(|&id| VOCABULARY[id as usize]).collect();
    let expected =
        "root produce for for store.result start for.kernel store.sum add load.given multiply load.given load.given";
    assert_eq!(kinds.join(" "), expected);
    let parents: Vec<_> = graph.edges.iter().map(|edge| edge[0]).collect();
    assert_eq!(parents, [0, 1, 2, 3, 4, 3, 6, 7, 8, 8, 10, 10]);
    assert!(graph.edges.iter().map(|edge| edge[1]).eq(1..13));
}

fn feature(graph: &Graph, node: usize, name: &str) -> f32 {
    graph.node_features[node * graph.width() + column_names().iter().position(|known| known == name).unwrap()]
}

#[test]
fn footprints_count_lines_and_crowded_sets() {
    let graph = Graph::of(&product(128), &plain(0)).unwrap();
    let bytes = |node, name| (feature(&graph, node, name).exp2() - 1.0).round();
    // The loop over k reads a row of A, a line from each row of B, and one cell of C.
    assert_eq!(["left_bytes", "right_bytes", "result_bytes"].map(|name| bytes(6, name)), [512.0, 128.0 * 64.0, 64.0]);
    // Those lines of B are 512 bytes apart, so they have an eighth of the sets.
    let crowding = (512.0 + 128.0 * 512.0 + 64.0) / (512.0 + 128.0 * 64.0 + 64.0);
    assert!((feature(&graph, 3, "step_crowding").exp2() - crowding).abs() < 1e-3);
}

#[test]
fn runs_leave_out_the_ends_of_short_blocks() {
    let schedule = "v1 direct lanes=depth tile=3x2 block=20x9x32 outer=rows inner=rows parallel=0 pack=cols";
    let problem = product(32);
    let graph = Graph::of(&problem, &candidate(schedule)).unwrap();
    let sum = graph.node_ids.iter().position(|&id| VOCABULARY[id as usize] == "store.sum").unwrap();
    let vectors = (32 * 32 * 32 / problem.lanes()) as f32;
    assert!((feature(&graph, sum, RUNS).exp2() / vectors - 1.0).abs() < 1e-4);
}

#[test]
fn every_schedule_has_finite_features_of_one_width() {
    let workloads = [
        ("conv2d images=1x6x9x9 weights=4x6x3x3 padding=1 bias=true relu=true", Space::Tiled),
        ("conv2d images=2x6x9x9 weights=6x1x3x3 groups=6 packed=false", Space::Tiled),
        ("conv2d images=1x4x7x7 weights=6x4x1x1", Space::Qast),
        ("matmul a=1x1 b=1x1", Space::Tiled),
        ("matmul a=70x33 b=70x21 transpose=a dtype=float64 semiring=min.+", Space::Tiled),
    ];
    for (text, space) in workloads {
        let problem = Workload::parse("", text).unwrap().problem().unwrap();
        for candidate in space.of(&problem).unwrap() {
            let graph = Graph::of(&problem, &candidate).unwrap();
            assert_eq!((graph.width(), graph.curve_features.len()), (column_names().len(), CURVES));
            let mut values = graph.node_features.iter().chain(&graph.curve_features);
            assert!(values.all(|value| value.is_finite()), "{text}: {}", candidate.schedule);
        }
    }
}
