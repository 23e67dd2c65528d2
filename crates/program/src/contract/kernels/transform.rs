//! Winograd's transforms, with a channel in each lane.

use semilink_algebra::{Float, Number};
use semilink_kernel::Cpu;
use semilink_kernel::lanes::{self, FloatLanes};

use super::{Plane, Squares, inlined, unrolled};
use crate::contract::winograd::{FAR, NEAR, Pass, Winograd};

#[derive(Clone, Copy)]
struct Vector<C, F, const N: usize>(C, [F; N]);

impl<C: Cpu, F: Float, const N: usize> Vector<C, F, N> {
    #[inline(always)]
    fn plus(self, other: Self) -> Self {
        Self(self.0, FloatLanes::add(self.0, self.1, other.1))
    }

    #[inline(always)]
    fn minus(self, other: Self) -> Self {
        Self(self.0, FloatLanes::sub(self.0, self.1, other.1))
    }

    #[inline(always)]
    fn times(self, factor: f64) -> Self {
        Self(self.0, FloatLanes::mul(self.0, self.1, [factor.cast(); N]))
    }

    #[inline(always)]
    fn plus_times(self, factor: f64, other: Self) -> Self {
        Self(self.0, FloatLanes::mul_add(self.0, other.1, [factor.cast(); N], self.1))
    }
}

/// Returns whether the outputs of a last pass are all finite.
///
/// # Safety
/// As for [`Cells`](super::Cells).
#[inline(always)]
pub(super) unsafe fn run<C: Cpu, F: Float, const N: usize>(cpu: C, job: &Squares<'_>) -> bool {
    const NEAR2: f64 = NEAR * NEAR;
    const FAR2: f64 = FAR * FAR;
    // SAFETY: each line has the sides of its size and pass.
    unsafe {
        match (job.size, job.pass) {
            (Winograd::Two, Pass::Weights) => squares::<C, F, N, 3, 4>(
                cpu,
                job,
                #[inline(always)]
                |[a, b, c]| {
                    let even = a.plus(c).times(0.5);
                    [a.times(-1.0), even.plus_times(0.5, b), even.plus_times(-0.5, b), c]
                },
            ),
            (Winograd::Two, Pass::Input) => squares::<C, F, N, 4, 4>(
                cpu,
                job,
                #[inline(always)]
                |[a, b, c, d]| [c.minus(a), c.plus(b), c.minus(b), d.minus(b)],
            ),
            (Winograd::Two, Pass::Output) => squares::<C, F, N, 4, 2>(
                cpu,
                job,
                #[inline(always)]
                |[a, b, c, d]| [a.plus(b).plus(c), b.minus(c).plus(d)],
            ),
            (Winograd::Four, Pass::Weights) => squares::<C, F, N, 3, 6>(
                cpu,
                job,
                #[inline(always)]
                |[a, b, c]| {
                    let pair = inlined!(|point: f64, other: f64| {
                        let scale = 1.0 / (2.0 * point * point * (point * point - other * other));
                        let even = a.times(scale).plus_times(point * point * scale, c);
                        [even.plus_times(point * scale, b), even.plus_times(-point * scale, b)]
                    });
                    let (near, far) = (pair(NEAR, FAR), pair(FAR, NEAR));
                    [a.times(1.0 / (NEAR2 * FAR2)), near[0], near[1], far[0], far[1], c]
                },
            ),
            (Winograd::Four, Pass::Input) => squares::<C, F, N, 6, 6>(
                cpu,
                job,
                #[inline(always)]
                |d| {
                    let end = inlined!(|i: usize| d[i + 4]
                        .plus_times(-(NEAR2 + FAR2), d[i + 2])
                        .plus_times(NEAR2 * FAR2, d[i]));
                    let pair = inlined!(|point: f64, other: f64| {
                        let (even, odd) =
                            (d[4].plus_times(-other * other, d[2]), d[3].plus_times(-other * other, d[1]));
                        [even.plus_times(point, odd), even.plus_times(-point, odd)]
                    });
                    let (near, far) = (pair(NEAR, FAR), pair(FAR, NEAR));
                    [end(0), near[0], near[1], far[0], far[1], end(1)]
                },
            ),
            (Winograd::Four, Pass::Output) => squares::<C, F, N, 6, 4>(
                cpu,
                job,
                #[inline(always)]
                |m| {
                    let (near_even, near_odd, far_even, far_odd) =
                        (m[1].plus(m[2]), m[1].minus(m[2]), m[3].plus(m[4]), m[3].minus(m[4]));
                    [
                        m[0].plus(near_even).plus(far_even),
                        near_odd.times(NEAR).plus_times(FAR, far_odd),
                        near_even.times(NEAR2).plus_times(FAR2, far_even),
                        m[5].plus_times(NEAR * NEAR2, near_odd).plus_times(FAR * FAR2, far_odd),
                    ]
                },
            ),
        }
    }
}

/// Applies `line` to each row of a square, and then to each column.
///
/// # Safety
/// As for [`run`]. The squares read have side `FROM`, and those written `TO`.
#[inline(never)]
unsafe fn squares<C: Cpu, F: Float, const N: usize, const FROM: usize, const TO: usize>(
    cpu: C,
    job: &Squares<'_>,
    line: impl Fn([Vector<C, F, N>; FROM]) -> [Vector<C, F, N>; TO],
) -> bool {
    // SAFETY: every address is one that the job describes.
    cpu.vectorize(
        #[inline(always)]
        || unsafe {
            let zero = Vector(cpu, [F::ZERO; N]);
            // Zero times a finite number is zero, and NaN otherwise.
            let mut witness = zero;
            let Squares { source, target, items, lanes: width, .. } = *job;
            for item in items {
                for first in (0..width).step_by(N) {
                    let corner =
                        inlined!(|plane: Plane, offset: isize| plane.start.cast::<F>().offset(offset).add(first));
                    let (from, to) = (corner(source, item[0]), corner(target, item[1]));
                    // Hidden strides keep the compiler from holding an offset for every cell.
                    let mut rows = [[zero; TO]; FROM];
                    unrolled!(i < FROM, {
                        let (from, stride) = (
                            from.offset(i as isize * lanes::opaque(source.strides[0])),
                            lanes::opaque(source.strides[1]),
                        );
                        rows[i] = line(lanes::from_fn(
                            #[inline(always)]
                            |j| Vector(cpu, lanes::load(from.offset(j as isize * stride))),
                        ));
                    });
                    unrolled!(j < TO, {
                        let column = line(lanes::from_fn(
                            #[inline(always)]
                            |i| rows[i][j],
                        ));
                        let to = to.offset(j as isize * lanes::opaque(target.strides[1]));
                        let (stride, mut total) = (lanes::opaque(target.strides[0]), column[0]);
                        unrolled!(i < TO, {
                            to.offset(i as isize * stride).cast::<[F; N]>().write(column[i].1);
                            total = if i > 0 { total.plus(column[i]) } else { total };
                        });
                        if const { TO < FROM } {
                            witness = witness.plus_times(0.0, total);
                        }
                    });
                }
            }
            witness.1.iter().all(|&lane| lane == F::ZERO)
        },
    )
}
