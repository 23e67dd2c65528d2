//! The row of numbers on each node: a loop's context record, and then what that leaves out.

use semilink_kernel::l2_cache_bytes;
use semilink_program::contract::scalar::Kind;
use semilink_program::contract::{Candidate, Problem};

use super::context::{Context, HEAD, RECORD, ROLES};
use super::footprint::Footprints;
use super::outline::{Loop, Outline};

/// The column of log₂ of how often a node runs, to which its time is about proportional.
pub const RUNS: &str = "runs";

/// What a loop can keep in the first-level cache.
const NEAR_BYTES: f64 = 28.0 * 1024.0;

const RECORD_HEAD: [&str; HEAD] = [
    "extent",
    "depth",
    "top_down",
    "bottom_up",
    "block_x",
    "block_y",
    "block_z",
    "thread_x",
    "thread_y",
    "thread_z",
    "is_unrolled",
    "is_vectorized",
    "is_parallel",
    "is_serial",
    "is_virtual_thread",
    "adds",
    "multiplies",
    "divides",
];
const OF_PROGRAM: [&str; 7] =
    ["is_threaded", "is_double", "is_plus_times", "is_default", "estimate", "program_bytes", "vector_bytes"];
const OF_NEST: [&str; 11] = [
    RUNS,
    "share",
    "kernel_calls",
    "tasks",
    "balance",
    "vectors",
    "lane_fill",
    "unrolled_steps",
    "tile_fill",
    "inner_steps",
    "kernel_steps",
];
const OF_LOOP: [&str; 3 + ROLES] = ["fill", "step_bytes", "step_crowding", "left_bytes", "right_bytes", "result_bytes"];
const OF_ACCESS: [&str; 15] = [
    "is_left",
    "is_right",
    "bytes",
    "near_misses",
    "far_misses",
    "near_run",
    "far_run",
    "reuse_bytes",
    "reuse_steps",
    "lane_stride",
    "lane_alignment",
    "row_stride",
    "row_alignment",
    "step_stride",
    "step_alignment",
];
const WIDTH: usize = RECORD + OF_PROGRAM.len() + OF_NEST.len() + OF_LOOP.len() + OF_ACCESS.len();

/// The name of each column of the node features.
pub fn column_names() -> Vec<String> {
    let of_role = |role: &'static str| {
        ["stride", "mod", "count", "reuse", "thread_count", "thread_reuse"].map(|name| format!("{role}_{name}"))
    };
    let others = [&OF_PROGRAM[..], &OF_NEST, &OF_LOOP, &OF_ACCESS].concat().into_iter().map(String::from);
    let accesses = ["left", "right", "result"].into_iter().flat_map(of_role);
    RECORD_HEAD.into_iter().map(String::from).chain(accesses).chain(others).collect()
}

fn log(value: f64) -> f64 {
    if value == 0.0 { 0.0 } else { f64::from((1.0 + value.abs() as f32).log2()).copysign(value) }
}

pub(super) struct Columns<'a> {
    problem: &'a Problem,
    candidate: &'a Candidate,
    outline: &'a Outline<'a>,
    context: &'a Context<'a>,
    footprints: Footprints,
}

impl<'a> Columns<'a> {
    pub fn new(
        problem: &'a Problem,
        candidate: &'a Candidate,
        outline: &'a Outline<'a>,
        context: &'a Context<'a>,
    ) -> Self {
        Self { problem, candidate, outline, context, footprints: Footprints::of(outline, problem.bytes()) }
    }

    /// A column that does not apply to a node is 0.
    pub fn rows(&self) -> Vec<f32> {
        let mut rows = vec![[0.0; WIDTH]; self.outline.nodes.len()];
        let mut set = |node: usize, start: usize, values: &[f64]| {
            rows[node][start..].iter_mut().zip(values).for_each(|(cell, &value)| *cell = value as f32);
        };
        let (of_program, nest_start) = (self.of_program(), RECORD + OF_PROGRAM.len());
        for node in 0..self.outline.nodes.len() {
            set(node, RECORD, &of_program);
            set(node, nest_start, &self.of_nest(node));
        }
        for (number, (own, mut record)) in self.outline.loops.iter().zip(self.context.records()).enumerate() {
            let sizes = record.iter_mut().enumerate().filter(|(place, _)| !matches!(place, 1 | 4..15));
            sizes.for_each(|(_, value)| *value = log(*value));
            set(own.node, 0, &record);
            set(own.node, nest_start + OF_NEST.len(), &self.of_loop(number));
        }
        for (number, access) in self.outline.accesses.iter().enumerate() {
            set(access.node, WIDTH - OF_ACCESS.len(), &self.of_access(number));
        }
        rows.into_flattened()
    }

    fn of_program(&self) -> [f64; OF_PROGRAM.len()] {
        let (problem, Candidate { is_default, estimate, .. }) = (self.problem, *self.candidate);
        let [threaded, double, plus_times, default] =
            [problem.threads() > 1, problem.bytes() == 8, problem.is_plus_times(), is_default].map(f64::from);
        let vector_bytes = ((problem.lanes() * problem.bytes()) as f64).log2();
        [threaded, double, plus_times, default, log(8.0 * estimate), log(self.footprints.whole[0]), vector_bytes]
    }

    fn of_nest(&self, node: usize) -> [f64; OF_NEST.len()] {
        let (outline, problem) = (self.outline, self.problem);
        let (runs, around) = (outline.nodes[node].runs, outline.around(node));
        let of_kind = |kind: Kind| around.clone().filter(move |own| own.kind == kind);
        let steps = |loops: &mut dyn Iterator<Item = &Loop>| loops.map(|own| own.steps).product::<f64>();
        let calls = around.clone().rfind(|own| !own.is_in_kernel).map_or(1.0, |own| outline.nodes[own.node].runs);
        let tasks = of_kind(Kind::Parallel).map(|own| own.extent).product::<usize>();
        let (lanes, vectors) = of_kind(Kind::Vectorized).next_back().map_or((1.0, 1.0), |own| (own.steps, own.vectors));
        let in_tile = around.clone().filter(|own| matches!(own.kind, Kind::Unrolled | Kind::Vectorized));
        let serial = of_kind(Kind::Serial).filter(|own| own.is_in_kernel);
        [
            runs.log2(),
            (runs * (problem.lanes() * problem.threads()) as f64 / problem.steps() as f64).log2().max(-12.0),
            calls.log2(),
            (tasks as f64 / problem.threads() as f64).log2(),
            (tasks.next_multiple_of(problem.threads()) as f64 / tasks as f64).min(2.0).log2(),
            vectors.log2(),
            lanes / (vectors * problem.lanes() as f64),
            steps(&mut of_kind(Kind::Unrolled)).log2(),
            in_tile.map(|own| own.steps / own.extent as f64).product(),
            steps(&mut serial.clone().rev().take(1)).log2(),
            steps(&mut serial.clone()).log2(),
        ]
    }

    fn of_loop(&self, number: usize) -> [f64; OF_LOOP.len()] {
        let (own, mut roles) = (&self.outline.loops[number], [0.0f64; ROLES]);
        let depth = self.outline.around(own.node).len() - 1;
        for (place, access) in self.outline.accesses.iter().enumerate() {
            if self.outline.nodes[access.node].chain.get(depth) == Some(&number) {
                let role = &mut roles[self.context.role(place)];
                *role = role.max(self.footprints.accesses[place][depth].bytes);
            }
        }
        let ([bytes, crowded], [left, right, result]) = (self.footprints.steps[number], roles.map(log));
        [own.steps / own.extent as f64, log(bytes), (crowded / bytes).log2(), left, right, result]
    }

    /// For a cache that `fits` some footprints: the bytes that a run of an access fetches into it, and the runs that
    /// they come in. Whatever the outermost loop whose step fits touches is fetched once.
    fn misses(&self, number: usize, fits: impl Fn([f64; 2]) -> bool) -> [f64; 2] {
        let (outline, footprints) = (self.outline, &self.footprints.accesses[number]);
        let node = &outline.nodes[outline.accesses[number].node];
        let depth = node.chain.iter().position(|&own| fits(self.footprints.steps[own])).unwrap_or(node.chain.len());
        let turns = |&own: &usize| match &outline.loops[own] {
            own if own.kind == Kind::Vectorized => own.extent.div_ceil(self.problem.lanes()) as f64,
            own => own.extent as f64,
        };
        let runs: f64 = node.chain[depth..].iter().map(turns).product();
        let fetched = if fits(self.footprints.whole) { 0.0 } else { footprints[depth].bytes / runs };
        [log(16.0 * fetched), log(footprints[depth].run)]
    }

    fn of_access(&self, number: usize) -> [f64; OF_ACCESS.len()] {
        let (outline, role) = (self.outline, self.context.role(number));
        let chain = &outline.nodes[outline.accesses[number].node].chain;
        let inside_out = || chain.iter().zip(&self.context.touches[number]).rev();
        let along = |kind: Kind| {
            let moving = inside_out().find(|(own, touch)| outline.loops[**own].kind == kind && touch.stride != 0);
            let bytes = moving.map_or(0, |(_, touch)| touch.stride.unsigned_abs() * self.problem.bytes());
            [log(bytes as f64), if bytes == 0 { 0.0 } else { bytes.trailing_zeros().min(12).into() }]
        };
        let is_outside_tile = |own: usize| matches!(outline.loops[own].kind, Kind::Serial | Kind::Parallel);
        let reuser = inside_out().find(|(own, touch)| is_outside_tile(**own) && touch.stride == 0);
        let (distance, reuses) = reuser.map_or((self.footprints.whole[0], 1.0), |(&own, _)| {
            (self.footprints.steps[own][0], outline.loops[own].steps)
        });
        let near = self.misses(number, |[_, crowded]| crowded <= NEAR_BYTES);
        let far = self.misses(number, |[bytes, _]| bytes <= 0.75 * l2_cache_bytes() as f64);
        let [lane, row, step] = [Kind::Vectorized, Kind::Unrolled, Kind::Serial].map(along);
        let (bytes, [is_left, is_right]) =
            (self.footprints.accesses[number][0].bytes, [role == 0, role == 1].map(f64::from));
        let reuse = [log(distance), reuses.log2()];
        [
            is_left,
            is_right,
            log(bytes),
            near[0],
            far[0],
            near[1],
            far[1],
            reuse[0],
            reuse[1],
            lane[0],
            lane[1],
            row[0],
            row[1],
            step[0],
            step[1],
        ]
    }
}
