//! Where the least or the greatest value is. NaN wins, and of equal values the first.

use std::ops::Range;

use semilink_algebra::{Error, Real, Result};
use semilink_kernel::{Isa, extreme, lanes, parallel};

use super::lines::Lines;
use super::plan::{Piece, Plan};
use super::{Along, Sink, Work, combine_rows, execute, is_time_to_stop};
use crate::fuse::{BLOCK, Erased, ErasedCursor, LANES, Node};
use crate::{Dims, Strided};

/// A value and its position.
type Found<T> = (T, usize);

/// For each line, the position of its greatest value, or its least. Several axes are counted
/// together, in row-major order.
pub fn position_of_extreme<T: Real>(node: Erased<'_, T>, greatest: bool, along: Along<'_>) -> Result<Strided<i64>> {
    if greatest { search::<true, T>(node, along) } else { search::<false, T>(node, along) }
}

#[inline(always)]
#[allow(clippy::eq_op)]
fn beats<const GREATEST: bool, T: Real>(new: T, old: T) -> bool {
    // Without a branch, and true if `new` alone is NaN.
    !(if GREATEST { new <= old } else { new >= old }) & (old == old)
}

#[inline(always)]
fn better<const GREATEST: bool, T: Real>(a: Found<T>, b: Found<T>) -> Found<T> {
    let (first, second) = if a.1 < b.1 { (a, b) } else { (b, a) };
    if beats::<GREATEST, T>(second.0, first.0) { second } else { first }
}

fn combine<const GREATEST: bool, T: Real>(found: &mut [Found<T>], more: &[Found<T>]) {
    found.iter_mut().zip(more).for_each(|(found, &more)| *found = better::<GREATEST, T>(*found, more));
}

fn search<const GREATEST: bool, T: Real>(node: Erased<'_, T>, along: Along<'_>) -> Result<Strided<i64>> {
    let mut lines = Lines::of(&node, along)?;
    if let Some(result) = lines.without_cells(|| Err(Error::empty(if GREATEST { "argmax" } else { "argmin" })))? {
        return Ok(result);
    }
    if lines.inner > 1 || lines.len <= BLOCK {
        let mut order = lines.walk.axes.clone();
        order[lines.middle.clone()].sort_unstable();
        lines.walk.reorder(order);
    }
    let (plan, isa) = (Plan::new(lines), Isa::current());
    let (lines, ranks) = (&plan.lines, Ranks::of(&plan.lines));
    let work: Work<'_, Found<T>> = &|tasks, sink| {
        let cursor = &mut node.cursor(&lines.walk);
        if lines.inner == 1 && lines.len <= BLOCK {
            return tasks.for_each(|rows| in_short_rows::<GREATEST, T>(isa, cursor, lines.len, rows, sink));
        }
        let mut columns = Leaders { values: Vec::new(), rows: Vec::new(), found: Vec::new() };
        for (piece, place) in tasks.flatten().map(|piece| plan.piece(piece)) {
            let first = piece.start / lines.inner % lines.len;
            if lines.inner > 1 {
                sink(place, columns.search::<GREATEST>(isa, cursor, piece, first));
            } else {
                sink(place, &[in_stretch::<GREATEST, T>(isa, cursor, piece, first, &ranks)]);
            }
        }
    };
    execute(&plan, work, &combine::<GREATEST, T>, &|found, out| out.write(isa, found, |(_, position)| position as i64))
}

/// The length of each reduced axis and its weight in row-major order, innermost in the walk first.
/// There are none if the walk is in that order.
struct Ranks(Dims<(usize, usize)>);

impl Ranks {
    fn of(Lines { walk, middle, .. }: &Lines) -> Self {
        let axes = &walk.axes[middle.clone()];
        let weight = |axis| axes.iter().filter(|&&other| other > axis).map(|&other| walk.shape[other]).product();
        let ranks = axes.iter().rev().map(|&axis| (walk.shape[axis], weight(axis)));
        Self(ranks.filter(|_| !axes.is_sorted()).collect())
    }

    fn position(&self, mut step: usize) -> usize {
        let weighted = self.0.iter().map(|&(side, weight)| {
            let index = step % side;
            step /= side;
            index * weight
        });
        weighted.sum()
    }
}

#[inline(never)]
fn extreme_of<const GREATEST: bool, T: Real>(isa: Isa, values: &[T]) -> T {
    let Some(&last) = values.last_chunk::<LANES>() else {
        return values.iter().fold(values[0], |best, &value| extreme::of_three::<GREATEST, T>(best, value, value));
    };
    isa.vectorize(
        #[inline(always)]
        || {
            let (pairs, odd) = values.as_chunks::<LANES>().0.as_chunks::<2>();
            let odd = *odd.first().unwrap_or(&last);
            let mut best = lanes::zip3(last, odd, odd, extreme::of_three::<GREATEST, T>);
            for &[low, high] in pairs {
                best = lanes::zip3(best, low, high, extreme::of_three::<GREATEST, T>);
                lanes::keep_loop();
            }
            let mut stored = best;
            lanes::keep_in_memory(&mut stored);
            lanes::fold_pairwise(stored, |a, b| extreme::of_three::<GREATEST, T>(a, b, b))
        },
    )
}

/// Where the first value that `best` does not beat is.
#[inline(never)]
fn find<const GREATEST: bool, T: Real>(isa: Isa, values: &[T], best: T) -> Option<usize> {
    isa.vectorize(
        #[inline(always)]
        || {
            let matches = |&value: &T| !beats::<GREATEST, T>(best, value);
            let mut skipped = 0;
            for lanes in values.as_chunks::<LANES>().0 {
                if lanes.iter().fold(false, |any, value| any | matches(value)) {
                    break;
                }
                skipped += LANES;
            }
            values[skipped..].iter().position(matches).map(|i| skipped + i)
        },
    )
}

fn in_short_rows<const GREATEST: bool, T: Real>(
    isa: Isa,
    cursor: &mut ErasedCursor<'_, T>,
    len: usize,
    rows: Range<usize>,
    sink: Sink<'_, Found<T>>,
) {
    let mut found = Vec::new();
    for rows in parallel::chunks(rows, BLOCK / len) {
        found.clear();
        found.extend(cursor.slice(rows.start * len, rows.len() * len).chunks_exact(len).map(|row| {
            if len >= LANES {
                let best = extreme_of::<GREATEST, T>(isa, row);
                return (best, find::<GREATEST, T>(isa, row, best).unwrap_or(0));
            }
            (1..len).fold((row[0], 0), |(best, position), i| {
                let position = std::hint::select_unpredictable(beats::<GREATEST, T>(row[i], best), i, position);
                (row[position], position)
            })
        }));
        sink(rows.start, &found);
    }
}

/// Only the first block that has the best value is searched for it or, if the walk is in another
/// order, each that has the best so far.
fn in_stretch<const GREATEST: bool, T: Real>(
    isa: Isa,
    cursor: &mut ErasedCursor<'_, T>,
    piece: Piece,
    first: usize,
    ranks: &Ranks,
) -> Found<T> {
    let mut found: Option<Found<T>> = None;
    for (step, block) in parallel::chunks(0..piece.rows, BLOCK).enumerate() {
        let values = cursor.slice(piece.start + block.start, block.len());
        let (best, first) = (extreme_of::<GREATEST, T>(isa, values), first + block.start);
        if ranks.0.is_empty() {
            if found.is_none_or(|(old, _)| beats::<GREATEST, T>(best, old)) {
                found = Some((best, block.start));
            }
        } else if found.is_none_or(|(old, _)| !beats::<GREATEST, T>(old, best)) {
            let (mut next, side) = (0, ranks.0[0].0);
            while let Some(i) = values.get(next..).and_then(|rest| find::<GREATEST, T>(isa, rest, best)) {
                let here = (best, ranks.position(first + next + i));
                found = Some(found.map_or(here, |found| better::<GREATEST, T>(found, here)));
                // The rest of this innermost row comes later in any order.
                next = (first + next + i + 1).next_multiple_of(side) - first;
            }
        }
        if is_time_to_stop(step) {
            break;
        }
    }
    // Only a closure that changes its mind can leave nothing.
    let (best, place) = found.unwrap_or((T::ZERO, first));
    if !ranks.0.is_empty() {
        return (best, place);
    }
    let block = cursor.slice(piece.start + place, BLOCK.min(piece.rows - place));
    (best, first + place + find::<GREATEST, T>(isa, block, best).unwrap_or(0))
}

/// The best value of each column so far, and its folded row.
struct Leaders<T> {
    values: Vec<T>,
    rows: Vec<usize>,
    found: Vec<Found<T>>,
}

impl<T: Real> Leaders<T> {
    fn search<const GREATEST: bool>(
        &mut self,
        isa: Isa,
        cursor: &mut ErasedCursor<'_, T>,
        Piece { start, rows, width, stride, fold }: Piece,
        first: usize,
    ) -> &[Found<T>] {
        self.values.clear();
        self.rows.clear();
        for (step, rows) in parallel::chunks(0..rows, fold).enumerate() {
            for columns in parallel::chunks(0..rows.len() * width, BLOCK) {
                let new = cursor.slice(start + rows.start * stride + columns.start, columns.len());
                if step == 0 {
                    self.values.extend_from_slice(new);
                    self.rows.resize(columns.end, first);
                } else {
                    let (values, leaders) = (&mut self.values[columns.clone()], &mut self.rows[columns]);
                    challenge::<GREATEST, T>(isa, values, leaders, new, first + rows.start);
                }
            }
            if is_time_to_stop(step) {
                break;
            }
        }
        self.found.clear();
        for (within, (values, rows)) in self.values.chunks(width).zip(self.rows.chunks(width)).enumerate() {
            self.found.extend(values.iter().zip(rows).map(|(&value, &row)| (value, row + within)));
        }
        combine_rows(&mut self.found, width, &combine::<GREATEST, T>)
    }
}

#[inline(never)]
fn challenge<const GREATEST: bool, T: Real>(isa: Isa, values: &mut [T], rows: &mut [usize], new: &[T], row: usize) {
    isa.vectorize(
        #[inline(always)]
        move || {
            for ((value, leader), &new) in values.iter_mut().zip(rows).zip(new) {
                let wins = beats::<GREATEST, T>(new, *value);
                // Arithmetic, since a choice would become a masked store, which is slow.
                *leader = (*leader).wrapping_add(row.wrapping_sub(*leader) & usize::from(wins).wrapping_neg());
                *value = extreme::of_three::<GREATEST, T>(*value, new, new);
            }
        },
    );
}
