//! The register tile: the one loop in which a dense contraction spends its time.

use semilink_algebra::{Element, Semiring};
use semilink_kernel::shuffle::{load_first, put, store_first};
use semilink_kernel::{Cpu, lanes};

use super::{Ahead, Offsets, Tiles, inlined, unrolled};

/// Takes any values.
pub(super) const CAREFUL: u8 = 0;
/// Takes only plain values.
pub(super) const QUICK: u8 = 1;
/// Like `QUICK`, but reads no column past the last.
pub(super) const MASKED: u8 = 2;
/// Like `QUICK`, for exactly its number of rows.
pub(super) const EXACT: u8 = 3;

#[inline(always)]
fn step<C: Cpu, L, R, S: Semiring<L, R>, const WIDTH: usize, const MODE: u8>(
    cpu: C,
    semiring: &S,
    sums: [S::Output; WIDTH],
    left: [L; WIDTH],
    right: [R; WIDTH],
) -> [S::Output; WIDTH] {
    if const { MODE == CAREFUL } {
        semiring.mul_add_lanes(sums, left, right)
    } else {
        semiring.quick_step(cpu, sums, left, right)
    }
}

#[inline(always)]
fn splat<T: Clone, const N: usize>(value: &T) -> [T; N] {
    lanes::from_fn(
        #[inline(always)]
        |_| value.clone(),
    )
}

/// # Safety
/// `source` points to `count` values, in `1..=N`.
#[inline(always)]
unsafe fn load<C: Cpu, T: Element, const N: usize>(cpu: C, source: *const T, count: usize) -> [T; N] {
    // SAFETY: the caller vouches for the values.
    unsafe { if count == N { lanes::load(source) } else { load_first(cpu, source, count) } }
}

/// # Safety
/// As for [`store_first`].
#[inline(always)]
unsafe fn store<C: Cpu, T: Element, const N: usize>(cpu: C, target: *mut T, values: [T; N], count: usize) {
    // SAFETY: the caller vouches for the slots.
    unsafe { if count == N { put(target.cast(), values) } else { store_first(cpu, target, values, count) } }
}

/// Tiles of `ROWS` rows of `VECTORS` vectors of `WIDTH` lanes. With fewer rows, the last is computed again. With
/// fewer columns, the last of several vectors overlaps the one before, so that it needs no mask.
///
/// # Safety
/// As for [`Products`](super::Products). The job's height is 1 to `ROWS`, and is `ROWS` if the mode is `EXACT`. Its
/// columns end in the last vector. If they do not fill the first, the job is padded or the mode is `MASKED`.
/// `RUN` is 1, or the job's own, whose pitch is the tile's width.
#[inline(never)]
pub(super) unsafe fn tiles<
    C: Cpu,
    L: Element,
    R: Element,
    S: Semiring<L, R>,
    const ROWS: usize,
    const VECTORS: usize,
    const WIDTH: usize,
    const MODE: u8,
    const RUN: usize,
>(
    cpu: C,
    semiring: &S,
    job: &Tiles<'_>,
) {
    // SAFETY: every address is one that the job describes.
    cpu.vectorize(
        #[inline(always)]
        || unsafe {
            let Tiles {
                mut rows, panels, taps, cols, resume, far_out, ahead: Ahead { next, mut share, pace, .. }, ..
            } = *job;
            let (row_values, col_values, out) =
                (job.row_values.cast::<L>(), job.col_values.cast::<R>(), job.out.cast::<S::Output>());
            let height = if const { MODE == EXACT } { ROWS } else { job.height };
            let count = if const { VECTORS == 1 && WIDTH > 1 } { cols } else { WIDTH };
            let lane = inlined!(|v: usize| if v == 0 || v + 1 < VECTORS { v * WIDTH } else { cols - WIDTH });
            let start: [S::Output; WIDTH] = splat(&semiring.start());
            while let Some((own, later)) = rows.split_at_checked(height) {
                let own: [_; ROWS] = lanes::from_fn(
                    #[inline(always)]
                    |i| *own.get_unchecked(i.min(height - 1)),
                );
                let starts: [_; ROWS] = lanes::from_fn(
                    #[inline(always)]
                    |i| row_values.wrapping_offset(own[i][0]),
                );
                for (number, &panel) in panels.iter().enumerate() {
                    if const { MODE != CAREFUL && VECTORS > 1 } && far_out {
                        let (rows, panel) = panels.get(number + 1).map_or((later, &panels[0]), |panel| (rows, panel));
                        for row in rows.iter().take(ROWS) {
                            let first = out.wrapping_offset(row[1] + panel[1]).cast::<u8>();
                            let bytes = size_of::<[[S::Output; WIDTH]; VECTORS]>();
                            lanes::prefetch(first, bytes);
                            // A row need not start on a line.
                            lanes::prefetch_line(first.wrapping_add(bytes - 1));
                            lanes::keep_loop();
                        }
                    }
                    let cell = inlined!(|i: usize, v: usize| out.offset(own[i][1] + panel[1]).add(lane(v)));
                    let mut sums: [[_; VECTORS]; ROWS] = lanes::from_fn(
                        #[inline(always)]
                        |_| {
                            lanes::from_fn(
                                #[inline(always)]
                                |_| lanes::cloned(&start),
                            )
                        },
                    );
                    if resume {
                        unrolled!(i < ROWS, {
                            unrolled!(v < VECTORS, { sums[i][v] = load(cpu, cell(i, v), count) });
                        });
                    }
                    let first = col_values.wrapping_offset(panel[0]);
                    let last = lanes::opaque_pointer(first.wrapping_add(lane(VECTORS - 1)));
                    let next = if first.wrapping_byte_offset(next).addr() < job.ahead.end { next } else { 0 };
                    let mut ahead =
                        lanes::opaque_pointer(first.wrapping_byte_offset(if RUN > 1 { next + share } else { next }));
                    let mut add = inlined!(|&[row_tap, col_tap]: &Offsets, steps: usize| {
                        let columns: [[R; WIDTH]; VECTORS] = lanes::from_fn(
                            #[inline(always)]
                            |v| {
                                let values = if v + 1 < VECTORS { first.wrapping_add(v * WIDTH) } else { last };
                                let values = values.wrapping_offset(col_tap).wrapping_add(steps * VECTORS * WIDTH);
                                if const { MODE == MASKED } {
                                    load_first(cpu, values, cols)
                                } else {
                                    lanes::load(values)
                                }
                            },
                        );
                        unrolled!(i < ROWS, {
                            let value: [L; WIDTH] = splat(&*starts[i].wrapping_offset(row_tap).wrapping_add(steps));
                            unrolled!(v < VECTORS, {
                                let (sum, a, b) =
                                    (lanes::cloned(&sums[i][v]), lanes::cloned(&value), lanes::cloned(&columns[v]));
                                sums[i][v] = step::<C, L, R, S, WIDTH, MODE>(cpu, semiring, sum, a, b);
                            });
                        });
                        lanes::keep_loop();
                    });
                    let (runs, rest) = taps.as_chunks::<RUN>();
                    for run in runs {
                        let tap = run[0];
                        unrolled!(steps < RUN, { add(&tap, steps) });
                        if const { RUN > 1 } {
                            unrolled!(line < 2, { lanes::prefetch_for_later(ahead.wrapping_byte_add(line * 64)) });
                            ahead = ahead.wrapping_byte_add(RUN * pace);
                        } else if const { MODE == EXACT && VECTORS > 1 } {
                            unrolled!(line < (VECTORS * WIDTH * size_of::<R>()).div_ceil(64), {
                                lanes::prefetch_for_later(ahead.wrapping_offset(tap[1]).wrapping_byte_add(line * 64));
                            });
                        }
                    }
                    for tap in rest {
                        add(tap, 0);
                    }
                    // A repeated row or column has the same sums, so it is harmless to store it again.
                    unrolled!(i < ROWS, {
                        unrolled!(v < VECTORS, { store(cpu, cell(i, v), lanes::cloned(&sums[i][v]), count) });
                    });
                }
                (rows, share) = (later, share + (pace * taps.len()) as isize);
            }
        },
    );
}

/// A tile whose operands both lie along the lanes, one vector after another.
///
/// # Safety
/// As for [`Products`](super::Products). The job is one tile, of 1 to `ROWS` rows.
#[inline(never)]
pub(super) unsafe fn lanewise<
    C: Cpu,
    L: Element,
    R: Element,
    S: Semiring<L, R>,
    const ROWS: usize,
    const WIDTH: usize,
    const MODE: u8,
>(
    cpu: C,
    semiring: &S,
    job: &Tiles<'_>,
) {
    // SAFETY: every address is one that the job describes.
    cpu.vectorize(
        #[inline(always)]
        || unsafe {
            let offsets: [_; ROWS] = lanes::from_fn(
                #[inline(always)]
                |i| *job.rows.get_unchecked(i.min(job.rows.len() - 1)),
            );
            let (panel, Tiles { taps, cols, resume, .. }) = (job.panels[0], *job);
            let (row_values, col_values, out) = (
                job.row_values.cast::<L>(),
                job.col_values.cast::<R>().wrapping_offset(panel[0]),
                job.out.cast::<S::Output>().wrapping_offset(panel[1]),
            );
            let vector = inlined!(|first: usize, count: usize| {
                let out = inlined!(|i: usize| out.offset(offsets[i][1]).add(first));
                let mut sums: [[S::Output; WIDTH]; ROWS] = lanes::from_fn(
                    #[inline(always)]
                    |i| if resume { load(cpu, out(i), count) } else { splat(&semiring.start()) },
                );
                let rows: [*const L; ROWS] = lanes::from_fn(
                    #[inline(always)]
                    |i| row_values.wrapping_offset(offsets[i][0]).wrapping_add(first),
                );
                for &[row_tap, col_tap] in taps {
                    let columns: [R; WIDTH] = load(cpu, col_values.offset(col_tap).add(first), count);
                    unrolled!(i < ROWS, {
                        let (sum, values) =
                            (lanes::cloned(&sums[i]), load(cpu, rows[i].wrapping_offset(row_tap), count));
                        sums[i] = step::<C, L, R, S, WIDTH, MODE>(cpu, semiring, sum, values, lanes::cloned(&columns));
                    });
                    lanes::keep_loop();
                }
                unrolled!(i < ROWS, { store(cpu, out(i), lanes::cloned(&sums[i]), count) });
            });
            for whole in 0..cols / WIDTH {
                vector(whole * WIDTH, WIDTH);
            }
            if const { WIDTH > 1 } && cols % WIDTH != 0 {
                vector(cols - cols % WIDTH, cols % WIDTH);
            }
        },
    );
}

impl Tiles<'_> {
    /// Does the job by `narrow`, which takes tiles of one vector, given the sizes of a column value and a sum.
    pub(super) fn by_vectors(&self, width: usize, [value, sum]: [usize; 2], narrow: &dyn Fn(&Tiles<'_>)) {
        if self.cols <= width {
            return narrow(self);
        }
        for rows in self.rows.chunks(self.height) {
            for panels in self.panels.chunks(1) {
                for first in (0..self.cols).step_by(width) {
                    let (col_values, out) =
                        (self.col_values.wrapping_add(first * value), self.out.wrapping_add(first * sum));
                    narrow(&Tiles { rows, panels, col_values, out, cols: width.min(self.cols - first), ..*self });
                }
            }
        }
    }
}
