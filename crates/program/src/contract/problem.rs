//! A contraction on one machine, as a tuner sees it.

use std::fmt::{self, Write};
use std::sync::Arc;

use semilink_algebra::semiring::Kernels;
use semilink_algebra::{Element, Error, Result, Semiring};
use semilink_kernel::Isa;

use super::contraction::{Contraction, Operand};
use super::convolution::Convolution;
use super::scalar::Listing;
use super::schedule::Schedule;
use super::target::Target;
use super::{Description, choose, lower};

/// A contraction of floats under a built-in semiring, on one CPU and number of threads.
#[derive(Clone)]
pub struct Problem {
    contraction: Arc<Contraction>,
    target: Target,
    key: Arc<str>,
}

/// A schedule, and what the analytic model makes of it.
#[derive(Clone, Copy)]
pub struct Candidate {
    /// The schedule.
    pub schedule: Schedule,
    /// Whether it is the default of its space.
    pub is_default: bool,
    /// How far it ranks behind the default. In the tiled space, log₂ of the ratio of their estimated times.
    pub estimate: f64,
}

/// The same text for the same strides, whatever the names and the order of the axes.
fn key(contraction: &Contraction, target: &Target) -> String {
    let stride = |operand: &Operand, index: usize| -> isize {
        let terms = operand.axes.iter().flat_map(|axis| axis.terms.iter().map(|term| (term.0, term.1 * axis.stride)));
        terms.filter(|term| term.0 == index).map(|term| term.1).sum()
    };
    let indices = (0..contraction.indices.len()).filter(|&index| contraction.len(index) > 1).map(|index| {
        let [left, right] = contraction.operands.each_ref().map(|operand| stride(operand, index));
        let addends = contraction.addends.iter().flatten().map(|addend| addend.1[index]);
        (contraction.len(index), [contraction.result_stride(index), left, right].into_iter().chain(addends).collect())
    });
    let mut indices: Vec<(usize, Vec<isize>)> = indices.collect();
    indices.sort_by(|a, b| (&b.1, b.0).cmp(&(&a.1, a.0)));

    let mut key = format!("float{} {}", 8 * target.bytes, if target.is_full() { "+.*" } else { "min.+" });
    for (len, strides) in indices {
        let _ = write!(key, " {len}{strides:?}");
    }
    for (side, operand) in ["left", "right"].iter().zip(&contraction.operands) {
        for axis in operand.axes.iter().filter(|axis| axis.terms.len() > 1 || contraction.is_padded(axis)) {
            let _ = write!(key, " {side}({:?} of {} by {})", contraction.reach(axis), axis.len, axis.stride);
        }
    }
    let forbids_winograd = !contraction.winograd
        && target.is_full()
        && Convolution::of(contraction).is_some_and(|own| own.suits_winograd());
    let flags = [(contraction.relu, " relu"), (contraction.constant_right, " packed"), (forbids_winograd, " direct")];
    key.extend(flags.iter().filter(|flag| flag.0).map(|flag| flag.1));
    key
}

/// The cells from an operand's first to its last, if no stride is negative.
fn span(operand: &Operand) -> usize {
    let ends = operand.axes.iter().map(|axis| Some(axis.len.checked_sub(1)? * axis.stride as usize));
    ends.sum::<Option<usize>>().map_or(0, |last| last + 1)
}

impl Problem {
    /// In the current context. Fails unless it is of floats under a built-in semiring, and has terms.
    pub fn new<T: Element, S: Semiring<T>>(description: &Description) -> Result<Self> {
        Self::of(&description.contraction, &Target::of::<T, T, S>(Isa::current())).ok_or_else(|| {
            Error::argument("only a program of floats under a built-in semiring, with no empty axis, can be tuned")
        })
    }

    pub(super) fn of(contraction: &Contraction, target: &Target) -> Option<Self> {
        // It is timed on flat arrays, which run forwards. A `min` or `max` semiring would scan their gaps too.
        let has_stand_in = |operand: &Operand| {
            let cells = operand.axes.iter().fold(1usize, |cells, axis| cells.saturating_mul(axis.len));
            operand.axes.iter().all(|axis| axis.stride >= 0) && (target.is_full() || span(operand) / 4 <= cells)
        };
        let is_tunable = target.kernels != Kernels::Generic && contraction.has_terms();
        (is_tunable && contraction.operands.iter().all(has_stand_in)).then(|| Self {
            contraction: Arc::new(contraction.clone()),
            target: *target,
            key: key(contraction, target).into(),
        })
    }

    /// What it computes. Semirings with the same tiles have the same key.
    pub fn key(&self) -> &str {
        &self.key
    }

    /// The program, which takes each array as one flat run of the cells that it may read.
    pub fn description(&self) -> Result<Description> {
        let contraction = &*self.contraction;
        let addends = contraction.addends.iter().flatten().map(|(_, strides)| {
            1 + strides.iter().zip(&contraction.indices).map(|(&by, index)| (index.1 - 1) * by as usize).sum::<usize>()
        });
        let lens: Vec<usize> = contraction.operands.iter().map(span).chain(addends).collect();
        Description::new(contraction.clone(), &lens.chunks(1).collect::<Vec<_>>(), contraction.result_layout()?.shape())
    }

    /// Whether the semiring is +.×. If not, it has the tiles of min.+.
    pub fn is_plus_times(&self) -> bool {
        self.target.is_full()
    }

    /// Whether the right operand is packed once for many calls.
    pub fn is_packed(&self) -> bool {
        self.contraction.constant_right
    }

    /// The bytes in a value.
    pub fn bytes(&self) -> usize {
        self.target.bytes
    }

    /// The values in a vector.
    pub fn lanes(&self) -> usize {
        self.target.width
    }

    /// The most threads that it runs on.
    pub fn threads(&self) -> usize {
        self.target.threads
    }

    /// Its multiply-adds.
    pub fn steps(&self) -> usize {
        self.contraction.steps()
    }

    /// The tiled space, the default first.
    pub fn tiled_space(&self) -> Vec<Candidate> {
        let space = choose::space(&self.contraction, &self.target);
        let costs = choose::costs(&self.contraction, &self.target, &space);
        let candidate = |(place, (tiling, cost)): (usize, (_, &f64))| Candidate {
            schedule: Schedule::Tiled(tiling),
            is_default: place == 0,
            estimate: (cost / costs[0]).log2(),
        };
        space.into_iter().zip(&costs).enumerate().map(candidate).collect()
    }

    /// QAST's space, in its order. An estimate is the distance from that template's untuned default.
    pub fn qast_space(&self) -> Result<Vec<Candidate>> {
        let space = lower::qast_space(&self.contraction).map_err(Error::argument)?;
        let default = choose::qast_default(&space, &self.target);
        let candidate = |knobs| Candidate {
            schedule: Schedule::Qast(knobs),
            is_default: knobs == default,
            estimate: choose::qast_distance(knobs, default),
        };
        Ok(space.into_iter().map(candidate).collect())
    }

    /// The loops that each call runs under a schedule.
    pub fn listing(&self, schedule: Schedule) -> Result<Listing> {
        let tree = lower::lower(&self.contraction, schedule, &self.target)?;
        Ok(Listing::of(&tree, &[if self.is_packed() { &[] } else { &tree.ahead }, &tree.stages]))
    }
}

/// The shapes, without axes of length 1.
impl fmt::Display for Problem {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let shape = |sides: &mut dyn Iterator<Item = usize>| {
            let sides: Vec<String> = sides.filter(|&side| side != 1).map(|side| side.to_string()).collect();
            if sides.is_empty() { "1".into() } else { sides.join("x") }
        };
        let contraction = &*self.contraction;
        let [left, right] = contraction.operands.each_ref().map(|own| shape(&mut own.axes.iter().map(|axis| axis.len)));
        write!(f, "{left} * {right} -> {}", shape(&mut contraction.result.iter().map(|&index| contraction.len(index))))
    }
}
