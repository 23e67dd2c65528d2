//! The untuned default of QAST's template, and a ranking by nearness to it.

use crate::contract::schedule::QastKnobs;
use crate::contract::target::Target;

/// The widest blocks that keep the sums within 31 vectors of at least 8 lanes.
pub(in crate::contract) fn default(space: &[QastKnobs], target: &Target) -> QastKnobs {
    let largest = |knob: fn(&QastKnobs) -> usize, most: usize| {
        space.iter().map(knob).filter(|&value| value <= most).max().unwrap_or(1)
    };
    let (bo, bw) = (largest(|knobs| knobs.bo, target.width.max(8)), largest(|knobs| knobs.bw, 31));
    QastKnobs { bi: largest(|knobs| knobs.bi, bo), bo, bw, unroll_kw: false, bh: largest(|knobs| knobs.bh, 31 / bw) }
}

/// In doublings. The knobs that shape the register tile count four times as much as the others.
pub(in crate::contract) fn distance(a: QastKnobs, b: QastKnobs) -> f64 {
    let apart = |a: usize, b: usize| (a as f64 / b as f64).log2().abs();
    let minor = apart(a.bi, b.bi) + apart(a.bh, b.bh) + f64::from(a.unroll_kw != b.unroll_kw);
    apart(a.bo, b.bo) + apart(a.bw, b.bw) + minor / 4.0
}
