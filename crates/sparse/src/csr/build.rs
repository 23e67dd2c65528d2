//! From a list of entries, in any order and with repeats, to compressed rows.

use std::ops::Range;

use semilink_algebra::reduction::{finish_checked, total_of};
use semilink_algebra::{Element, Reduction, Result};
use semilink_kernel::{Buffer, parallel, sort};

use super::pattern::run_starts;
use super::{Csr, Pattern};

/// A list of cells, sorted and grouped by cell.
pub struct Grouping {
    pattern: Pattern,
    /// Places in the list, by cell and then ascending.
    order: Buffer<usize>,
    /// Where each entry's group starts in `order`, and then its length. `None` if no cell repeats.
    starts: Option<Buffer<usize>>,
}

impl Grouping {
    /// Groups the cells `(rows[i], cols[i])`, which lie inside `shape`.
    pub fn new(shape: [usize; 2], rows: &[u32], cols: &[u32]) -> Result<Self> {
        let mut offsets = run_starts(rows, shape[0])?;
        let mut order = Buffer::filled(rows.len(), 0)?;
        let mut indices = Buffer::filled(rows.len(), 0)?;
        let mut next = offsets.to_vec();
        for (place, (&row, &col)) in rows.iter().zip(cols).enumerate() {
            let next = &mut next[row as usize];
            (order[*next], indices[*next]) = (place, col);
            *next += 1;
        }
        parallel::check_cancelled()?;

        let (mut pairs, mut distinct, mut sorted) = (Vec::new(), 0, 0);
        for row in offsets.windows(2).map(|bounds| bounds[0]..bounds[1]) {
            let (indices, order) = (&mut indices[row.clone()], &mut order[row]);
            if !indices.is_sorted() {
                sorted += indices.len();
                if sorted > 1 << 16 {
                    sorted = 0;
                    parallel::check_cancelled()?;
                }
                pairs.clear();
                pairs.extend(indices.iter().copied().zip(order.iter().copied()));
                sort::unstable_by(&mut pairs, &Ord::cmp)?;
                pairs.iter().enumerate().for_each(|(i, &pair)| (indices[i], order[i]) = pair);
            }
            distinct += indices.chunk_by(u32::eq).count();
        }
        if distinct == rows.len() {
            return Ok(Self { pattern: Pattern::new(shape[1], offsets, indices), order, starts: None });
        }

        let (mut merged, mut starts) = (Buffer::with_capacity(distinct)?, Buffer::with_capacity(distinct + 1)?);
        let mut start = 0;
        for end in &mut offsets[1..] {
            for group in indices[start..*end].chunk_by(u32::eq) {
                merged.push(group[0]);
                starts.push(start);
                start += group.len();
            }
            *end = merged.len();
        }
        starts.push(start);
        Ok(Self { pattern: Pattern::new(shape[1], offsets, merged), order, starts: Some(starts) })
    }

    fn group(&self, entry: usize) -> Range<usize> {
        self.starts.as_ref().map_or(entry..entry + 1, |starts| starts[entry]..starts[entry + 1])
    }

    /// The earliest repeat: its cell, and the places in the list of its first two mentions.
    pub fn first_repeat(&self) -> Option<((usize, usize), [usize; 2])> {
        self.starts.as_ref()?;
        let repeated =
            (0..self.pattern.nnz()).map(|entry| (entry, self.group(entry))).filter(|(_, group)| group.len() > 1);
        let (entry, group) = repeated.min_by_key(|(_, group)| self.order[group.start + 1])?;
        Some((self.pattern.cell(entry), [self.order[group.start], self.order[group.start + 1]]))
    }

    /// Each cell's values merged in the order of the list. `value` takes a place in the list.
    pub fn merge<T, R: Reduction<T>>(&self, value: impl Fn(usize) -> T, rule: &R) -> Result<Csr<R::Output>> {
        let mut values = Buffer::with_capacity(self.pattern.nnz())?;
        for entry in 0..self.pattern.nnz() {
            values.push(finish_checked(rule, total_of(rule, self.group(entry), &|i| value(self.order[i])))?);
        }
        Ok(Csr::new(self.pattern.clone(), values))
    }

    /// Each cell's first value.
    pub fn first<T: Element>(&self, values: &[T]) -> Result<Csr<T>> {
        self.merge(|place| values[place].clone(), &semilink_algebra::op::First)
    }
}
