//! The memory that loops touch, in whole lines of the cache. Unlike a count of accesses, it sees overlap and gaps.

use semilink_program::contract::scalar::{Index, Slot, Term};
use smallvec::SmallVec;

use super::outline::Outline;

const LINE: f64 = 64.0;
/// The first-level cache's sets repeat after this many bytes.
const WAY: usize = 4096;

/// What some of the loops around an access touch through it.
#[derive(Clone, Copy)]
pub(super) struct Footprint {
    pub bytes: f64,
    /// The bytes that lie side by side.
    pub run: f64,
    /// The room that it takes in the first-level cache, if its runs fall into only some of the sets.
    pub crowded: f64,
}

/// How many values a term takes, given how many each counter does.
fn values(term: &Term, free: &[usize]) -> usize {
    let range = |index: &Index| {
        1 + index.terms.iter().map(|(term, factor)| (values(term, free) - 1) * factor.unsigned_abs()).sum::<usize>()
    };
    match term {
        Term::Counter(counter) => free[*counter],
        Term::Quotient(index, by) => range(index).div_ceil(*by),
        Term::Remainder(index, by) => range(index).min(*by),
    }
}

impl Footprint {
    fn of(index: &Index, free: &[usize], value_bytes: usize) -> Self {
        let axes = index.terms.iter().map(|(term, factor)| (factor.unsigned_abs() * value_bytes, values(term, free)));
        let mut axes: SmallVec<[(usize, usize); 8]> = axes.filter(|axis| axis.1 > 1).collect();
        axes.sort_unstable();
        let (mut run, mut runs, mut alignment) = (value_bytes as f64, 1.0, WAY);
        // The stride and the count of the last axis that left gaps.
        let mut last: Option<(f64, f64)> = None;
        for (bytes, count) in axes {
            let (stride, count) = (bytes as f64, count as f64);
            match &mut last {
                None if stride <= run.max(LINE) => run += (count - 1.0) * stride,
                // The windows of a convolution overlap.
                Some((step, steps)) if stride < *step * *steps => {
                    let more = (count - 1.0) * stride / *step;
                    (runs, *steps) = (runs / *steps * (*steps + more), *steps + more);
                }
                _ => {
                    (runs, last) = (runs * count, Some((stride, count)));
                    alignment = alignment.min(1 << bytes.trailing_zeros());
                }
            }
        }
        let lines = (run / LINE).ceil() * LINE;
        Self {
            bytes: runs * lines,
            run,
            crowded: runs * if last.is_some() { lines.max(alignment as f64) } else { lines },
        }
    }
}

pub(super) struct Footprints {
    /// For each access: of all the loops around it, of all but the outermost, and so on to none.
    pub accesses: Vec<SmallVec<[Footprint; 12]>>,
    /// The bytes of one step of each loop, and their room in the first-level cache.
    pub steps: Vec<[f64; 2]>,
    /// The same of the whole program.
    pub whole: [f64; 2],
}

/// The largest footprint in each buffer.
#[derive(Clone, Default)]
struct Largest(SmallVec<[(Slot, [f64; 2]); 6]>);

impl Largest {
    fn include(&mut self, buffer: Slot, footprint: Footprint) {
        match self.0.iter_mut().find(|known| known.0 == buffer) {
            Some((_, sizes)) => *sizes = [sizes[0].max(footprint.bytes), sizes[1].max(footprint.crowded)],
            None => self.0.push((buffer, [footprint.bytes, footprint.crowded])),
        }
    }

    fn total(&self) -> [f64; 2] {
        [0, 1].map(|kind| self.0.iter().map(|known| known.1[kind]).sum())
    }
}

impl Footprints {
    pub fn of(outline: &Outline<'_>, value_bytes: usize) -> Self {
        let (mut steps, mut whole) = (vec![Largest::default(); outline.loops.len()], Largest::default());
        let mut free = Vec::new();
        let accesses = outline.accesses.iter().map(|access| {
            free.clear();
            free.resize(outline.listing.loops.len(), 1);
            let mut footprint = Footprint::of(&access.cell.index, &free, value_bytes);
            let mut outwards = SmallVec::new();
            for &own in outline.nodes[access.node].chain.iter().rev() {
                steps[own].include(access.cell.buffer, footprint);
                outwards.push(footprint);
                free[outline.loops[own].counter] = outline.loops[own].extent;
                footprint = Footprint::of(&access.cell.index, &free, value_bytes);
            }
            whole.include(access.cell.buffer, footprint);
            outwards.push(footprint);
            outwards.reverse();
            outwards
        });
        Self { accesses: accesses.collect(), steps: steps.iter().map(Largest::total).collect(), whole: whole.total() }
    }
}
