//! Kernels for a reduced axis whose cells are consecutive in the walk.

use std::ops::Range;

use semilink_algebra::Reduction;
use semilink_kernel::{Buffer, Isa, lanes, parallel};

use super::is_time_to_stop;
use crate::fuse::{BLOCK, Cursor, LANES, Run};

/// Appends the total of each of `rows`, which have `len <= BLOCK` cells each.
pub(super) fn short_rows<C: Cursor, R: Reduction<C::Item>>(
    isa: Isa,
    cursor: &mut C,
    reduction: &R,
    len: usize,
    rows: Range<usize>,
    totals: &mut Buffer<R::Total>,
) {
    for rows in parallel::chunks(rows, BLOCK / len) {
        let run = cursor.run(rows.start * len, rows.len() * len);
        // SAFETY: the run has `rows.len() * len` cells, and `len` is not zero.
        unsafe { each_row(isa, run, reduction, rows.len(), len, totals) };
    }
}

/// Cells merged as a tree in registers. A block is eight of them.
const GROUP: usize = 8 * LANES;

/// One total for each lane, within as few cache lines as possible.
#[repr(align(64))]
struct Totals<T>([T; LANES]);

/// Appends the total of a stretch of consecutive cells.
#[inline(never)]
pub(super) fn stretch<C: Cursor, R: Reduction<C::Item>>(
    isa: Isa,
    cursor: &mut C,
    reduction: &R,
    cells: Range<usize>,
    out: &mut Buffer<R::Total>,
) {
    let rest = cells.end - cells.len() % BLOCK..cells.end;
    let mut totals: Option<Totals<R::Total>> = None;
    isa.vectorize(
        #[inline(always)]
        || {
            for (number, start) in (cells.start..rest.start).step_by(BLOCK).enumerate() {
                if is_time_to_stop(number) {
                    break;
                }
                // SAFETY: the run has `BLOCK` cells.
                let more = widened(reduction, unsafe { block(cursor.run(start, BLOCK), reduction) });
                match &mut totals {
                    Some(totals) => totals.add(reduction, more),
                    none => *none = Some(Totals(more)),
                }
            }
        },
    );
    if !rest.is_empty() {
        // SAFETY: the run has `rest.len()` cells, which is not zero.
        unsafe { each_row(isa, cursor.run(rest.start, rest.len()), reduction, 1, rest.len(), out) };
    }
    if let Some(totals) = totals {
        let blocks = totals.total(reduction);
        match out.last_mut() {
            Some(total) if !rest.is_empty() => *total = reduction.combine(blocks, total.clone()),
            _ => out.push(blocks),
        }
    }
}

/// # Safety
/// `run` has `rows * len` cells, and `len` is not zero.
#[inline(never)]
unsafe fn each_row<V: Run, R: Reduction<V::Item>>(
    isa: Isa,
    run: V,
    reduction: &R,
    rows: usize,
    len: usize,
    totals: &mut Buffer<R::Total>,
) {
    macro_rules! with {
        ($kernel:ident, $len:expr) => {
            totals.extend_with(
                rows,
                #[inline(always)]
                // SAFETY: `row < rows`, so the row is inside the run.
                |row| unsafe { $kernel(run, reduction, row * $len, $len) },
            )
        };
    }
    // With a constant length the compiler vectorises over the rows. Larger totals would not gain.
    let small = const { size_of::<R::Total>() <= 8 };
    isa.vectorize(
        #[inline(always)]
        || match len {
            2 if small => with!(one_by_one, 2),
            3 if small => with!(one_by_one, 3),
            4 if small => with!(one_by_one, 4),
            ..LANES => with!(one_by_one, len % LANES),
            _ => with!(in_lanes, len),
        },
    );
}

/// # Safety
/// `start..start + len` is inside the run and not empty.
#[inline(always)]
unsafe fn one_by_one<V: Run, R: Reduction<V::Item>>(run: V, reduction: &R, start: usize, len: usize) -> R::Total {
    // SAFETY: the caller vouches for the range.
    unsafe {
        let mut total = reduction.widen(reduction.lift(run.at(start)));
        for i in 1..len {
            total = reduction.combine(total, reduction.widen(reduction.lift(run.at(start + i))));
        }
        total
    }
}

/// # Safety
/// `i..i + LANES` is inside the run.
#[inline(always)]
pub(super) unsafe fn lifted<V: Run, R: Reduction<V::Item>>(run: V, reduction: &R, i: usize) -> [R::Lane; LANES] {
    lanes::map(
        // SAFETY: the caller vouches for the range.
        unsafe { run.lanes(i) },
        #[inline(always)]
        |value| reduction.lift(value),
    )
}

#[inline(always)]
fn widened<T, R: Reduction<T>>(reduction: &R, narrow: [R::Lane; LANES]) -> [R::Total; LANES] {
    // Or the narrow lanes would be computed in vectors of as few lanes as the wide ones have.
    let mut narrow = Totals(narrow);
    if const { size_of::<R::Lane>() < size_of::<R::Total>() } {
        lanes::keep_in_memory(&mut narrow);
    }
    lanes::map(
        narrow.0,
        #[inline(always)]
        |lane| reduction.widen(lane),
    )
}

impl<Total: Clone> Totals<Total> {
    #[inline(always)]
    fn add<T>(&mut self, reduction: &impl Reduction<T, Total = Total>, more: [Total; LANES]) {
        self.0 = lanes::zip(
            lanes::cloned(&self.0),
            more,
            #[inline(always)]
            |total, more| reduction.combine(total, more),
        );
        lanes::keep_in_memory(self);
    }

    #[inline(always)]
    fn total<T>(self, reduction: &impl Reduction<T, Total = Total>) -> Total {
        lanes::fold_pairwise(
            self.0,
            #[inline(always)]
            |left, right| reduction.combine(left, right),
        )
    }
}

/// Merges `$leaf`, for each `$i` below 8, pairwise.
macro_rules! tree {
    ($reduction:ident, |$i:ident| $leaf:expr) => {
        tree!(@ $reduction, $i, $leaf, (((0 1) (2 3)) ((4 5) (6 7))))
    };
    (@ $reduction:ident, $i:ident, $leaf:expr, ($left:tt $right:tt)) => {
        $reduction.merge_lanes(tree!(@ $reduction, $i, $leaf, $left), tree!(@ $reduction, $i, $leaf, $right))
    };
    (@ $reduction:ident, $i:ident, $leaf:expr, $number:literal) => {{
        let $i: usize = $number;
        $leaf
    }};
}

/// # Safety
/// `start..start + GROUP` is inside the run.
#[inline(always)]
unsafe fn group<V: Run, R: Reduction<V::Item>>(run: V, reduction: &R, start: usize) -> [R::Lane; LANES] {
    // SAFETY: `i < GROUP / LANES`.
    tree!(reduction, |i| unsafe { lifted(run, reduction, start + i * LANES) })
}

/// # Safety
/// The run has `BLOCK` cells.
#[inline(always)]
unsafe fn block<V: Run, R: Reduction<V::Item>>(run: V, reduction: &R) -> [R::Lane; LANES] {
    let mut groups: [_; BLOCK / GROUP] = lanes::from_fn(
        #[inline(always)]
        |number| {
            lanes::keep_loop();
            // SAFETY: `number < BLOCK / GROUP`.
            Totals(unsafe { group(run, reduction, number * GROUP) })
        },
    );
    lanes::keep_in_memory(&mut groups);
    tree!(reduction, |i| lanes::cloned(&groups[i].0))
}

/// # Safety
/// `start..start + len` is inside the run, and `len >= LANES`.
#[inline(always)]
unsafe fn in_lanes<V: Run, R: Reduction<V::Item>>(run: V, reduction: &R, start: usize, len: usize) -> R::Total {
    // SAFETY: `done` cells have been merged at each point, and no read passes `len`.
    unsafe {
        let (mut totals, mut done) = (Totals(widened(reduction, lifted(run, reduction, start))), LANES);
        lanes::keep_in_memory(&mut totals);
        while done + GROUP <= len {
            totals.add(reduction, widened(reduction, group(run, reduction, start + done)));
            done += GROUP;
        }
        while done + LANES <= len {
            totals.add(reduction, widened(reduction, lifted(run, reduction, start + done)));
            done += LANES;
        }
        let total = totals.total(reduction);
        match len % LANES {
            0 => total,
            rest => reduction.combine(total, one_by_one(run, reduction, start + len - rest, rest)),
        }
    }
}
