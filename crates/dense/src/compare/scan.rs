//! The threaded loops over two tensors of the same shape. They are compiled once for all types.

use std::cmp::Reverse;
use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, Ordering};

use semilink_algebra::{Error, Result};
use semilink_kernel::{Buffer, parallel};
use semilink_program::{Dims, Layout, Order, Strided};

use super::block::{BLOCK, Block, Numbers, Rule, for_each_run};

const TASK: usize = 32 * BLOCK;

/// The cells that do not match. They are numbered in row-major order.
#[derive(Clone, Copy)]
pub struct Differences {
    /// How many there are.
    pub count: usize,
    /// The least of their numbers.
    pub first: usize,
    /// The greatest distance between their values, or NaN if any is NaN.
    pub greatest: f64,
    /// The first cell with that distance.
    pub greatest_at: usize,
}

impl Differences {
    const NONE: Self = Self { count: 0, first: usize::MAX, greatest: 0.0, greatest_at: usize::MAX };

    #[inline(always)]
    fn add(&mut self, other: Self) {
        // Distances are not negative, so their bits are in order, with NaN last.
        let rank = |each: &Self| (each.greatest.abs().to_bits().min(f64::INFINITY.to_bits() + 1), !each.greatest_at);
        if rank(&other) > rank(self) {
            (self.greatest, self.greatest_at) = (other.greatest, other.greatest_at);
        }
        (self.count, self.first) = (self.count + other.count, self.first.min(other.first));
    }
}

/// Two tensors of the same shape, and when their cells match.
pub struct Scan<'a> {
    tensors: [&'a dyn Numbers; 2],
    rule: Rule,
}

impl<'a> Scan<'a> {
    /// # Panics
    /// If the shapes differ.
    pub fn new(found: &'a dyn Numbers, expected: &'a dyn Numbers, rule: Rule) -> Self {
        assert_eq!(found.layout().shape(), expected.layout().shape());
        Self { tensors: [found, expected], rule }
    }

    /// Whether every cell matches. It stops soon after one that does not.
    pub fn all_match(&self) -> Result<bool> {
        Ok(self.search(true)?.is_none())
    }

    /// The cells that do not match, if there are any.
    pub fn differences(&self) -> Result<Option<Differences>> {
        self.search(false)
    }

    /// Whether each cell matches.
    pub fn matches(&self) -> Result<Strided<bool>> {
        let views = self.tensors.map(Numbers::layout);
        let mut matches = Buffer::filled(views[0].cells(), true)?;
        parallel::run_parts(self.threads(), matches.chunks_mut(TASK).enumerate(), |tasks| {
            let mut blocks = [Block::new(), Block::new()];
            for (task, matches) in tasks {
                for (start, matches) in (task * TASK..).step_by(BLOCK).zip(matches.chunks_mut(BLOCK)) {
                    if !self.load_and_clear(views, start, matches.len(), &mut blocks) {
                        for (i, matches) in matches.iter_mut().enumerate() {
                            *matches = self.rule.difference(&blocks[0], &blocks[1], i).is_none();
                        }
                    }
                }
            }
            Ok::<_, Error>(())
        })?;
        Strided::packed(matches, views[0].shape(), Order::RowMajor)
    }

    fn threads(&self) -> usize {
        parallel::threads_for(self.tensors[0].layout().cells().saturating_mul(2))
    }

    fn load_and_clear(&self, views: [&Layout; 2], start: usize, len: usize, blocks: &mut [Block; 2]) -> bool {
        self.tensors[0].load(views[0], start, len, &mut blocks[0]);
        self.tensors[1].load(views[1], start, len, &mut blocks[1]);
        self.rule.clears(&blocks[0], &blocks[1], len)
    }

    /// Reads the cells in the order in which the first tensor lies.
    fn search(&self, any_will_do: bool) -> Result<Option<Differences>> {
        const UNPOISONED: &str = "nothing panics under this lock";
        let [found, expected] = self.tensors.map(Numbers::layout);
        let mut axes: Dims<isize> = (0..found.rank() as isize).collect();
        if !found.repeats_cells() {
            axes.sort_by_key(|&axis| Reverse(found.strides()[axis as usize].unsigned_abs()));
        }
        let views = [&found.permuted(&axes)?, &expected.permuted(&axes)?];
        // In this layout, the place of a cell is its number in row-major order.
        let numbering = Layout::packed(found.shape(), Order::RowMajor)?.permuted(&axes)?;
        let (cells, total, is_done) = (found.cells(), Mutex::new(Differences::NONE), AtomicBool::new(false));
        parallel::run(self.threads(), cells.div_ceil(TASK), &|tasks| {
            let (mut blocks, mut seen) = ([Block::new(), Block::new()], Differences::NONE);
            for task in tasks.filter(|_| !is_done.load(Ordering::Relaxed)) {
                for part in parallel::chunks(task * TASK..cells.min((task + 1) * TASK), BLOCK) {
                    if self.load_and_clear(views, part.start, part.len(), &mut blocks) {
                        continue;
                    }
                    for_each_run(&numbering, part.start, part.len(), |at, run| {
                        for (i, cell) in (at..).zip(run.places()) {
                            if let Some(greatest) = self.rule.difference(&blocks[0], &blocks[1], i) {
                                seen.add(Differences { count: 1, first: cell, greatest, greatest_at: cell });
                            }
                        }
                    });
                }
                if any_will_do && seen.count > 0 {
                    is_done.store(true, Ordering::Relaxed);
                }
            }
            total.lock().expect(UNPOISONED).add(seen);
        })?;
        Ok(Some(total.into_inner().expect(UNPOISONED)).filter(|total| total.count > 0))
    }
}
