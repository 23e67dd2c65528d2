//! Tiles of dot products. They stream a matrix once, along its rows, where packing it would not pay.

use semilink_algebra::Float;
use semilink_kernel::Cpu;
use semilink_kernel::lanes::{self, FloatLanes};
use semilink_kernel::shuffle::load_first_then_zeros;

use super::{Dots, Offsets, inlined, unrolled};

/// # Safety
/// As for [`Products`](super::Products).
#[inline(always)]
pub(super) unsafe fn run<C: Cpu, F: Float, const N: usize>(cpu: C, job: &Dots<'_>) {
    // SAFETY: each kernel is at least as large as the job's shape.
    unsafe {
        match job.shape {
            [1, 1] => dots::<C, F, N, 1, 1, 4>(cpu, job),
            [_, 1] => dots::<C, F, N, 4, 1, 1>(cpu, job),
            [1, _] => dots::<C, F, N, 1, 4, 1>(cpu, job),
            [_, 2] => dots::<C, F, N, 4, 2, 1>(cpu, job),
            [2, _] => dots::<C, F, N, 2, 4, 1>(cpu, job),
            [_, 3] => dots::<C, F, N, 4, 3, 1>(cpu, job),
            _ => dots::<C, F, N, 4, 4, 1>(cpu, job),
        }
    }
}

/// Each of the `ROWS` × `COLS` products is summed in `CHAINS` vectors.
///
/// # Safety
/// As for [`run`]. The job has 1 to `ROWS` rows and 1 to `COLS` columns.
#[inline(never)]
unsafe fn dots<C: Cpu, F: Float, const N: usize, const ROWS: usize, const COLS: usize, const CHAINS: usize>(
    cpu: C,
    job: &Dots<'_>,
) {
    // SAFETY: every address is one that the job describes.
    cpu.vectorize(
        #[inline(always)]
        || unsafe {
            let line = inlined!(|values: *const u8, lines: &[Offsets], i: usize| {
                values.cast::<F>().wrapping_offset(lines[i.min(lines.len() - 1)][0])
            });
            let rows: [_; ROWS] = lanes::from_fn(
                #[inline(always)]
                |i| line(job.row_values, job.rows, i),
            );
            let cols: [_; COLS] = lanes::from_fn(
                #[inline(always)]
                |j| line(job.col_values, job.cols, j),
            );
            let step = inlined!(|sums: &mut [[[F; N]; COLS]; ROWS], first: usize, count: usize| {
                let load = inlined!(|line: *const F| -> [F; N] {
                    if count == N {
                        lanes::load(line.add(first))
                    } else {
                        load_first_then_zeros(cpu, line.add(first), count)
                    }
                });
                let columns: [_; COLS] = lanes::from_fn(
                    #[inline(always)]
                    |j| load(cols[j]),
                );
                unrolled!(i < ROWS, {
                    let row = load(rows[i]);
                    unrolled!(j < COLS, { sums[i][j] = FloatLanes::mul_add(cpu, row, columns[j], sums[i][j]) });
                });
            });
            let mut chains = [[[[F::ZERO; N]; COLS]; ROWS]; CHAINS];
            let (mut first, depth) = (0, job.depth);
            while first + CHAINS * N <= depth {
                unrolled!(chain < CHAINS, { step(&mut chains[chain], first + chain * N, N) });
                first = lanes::opaque((first + CHAINS * N) as isize) as usize;
            }
            let mut sums = chains[0];
            for chain in &chains[1..] {
                sums[0][0] = FloatLanes::add(cpu, sums[0][0], chain[0][0]);
            }
            while first < depth {
                step(&mut sums, first, N.min(depth - first));
                first += N;
            }
            let mut stored = sums;
            lanes::keep_in_memory(&mut stored);
            for (row, sums) in job.rows.iter().zip(&stored) {
                for (col, &sum) in job.cols.iter().zip(sums) {
                    let (out, total) =
                        (job.out.cast::<F>().offset(row[1] + col[1]), lanes::fold_pairwise(sum, F::plus));
                    out.write(if job.resume { out.read().plus(total) } else { total });
                    lanes::keep_loop();
                }
            }
        },
    );
}
