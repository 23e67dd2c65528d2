//! Copying a rectangle of floats a vector at a time, with the epilogue on the way.

use semilink_algebra::Float;
use semilink_kernel::Cpu;
use semilink_kernel::lanes::{self, FloatLanes};
use semilink_kernel::shuffle::{even_lanes, load_first, store_first, transposed};

use super::{Plane, Rectangle, inlined, unrolled};

/// How far a copy looks ahead where its rows are too short for the CPU to see them coming. It also fetches the
/// panels further along those rows, which are packed next.
const ROWS_AHEAD: usize = 8;

/// # Safety
/// As for [`Cells`](super::Cells).
#[inline(always)]
pub(super) unsafe fn copy<C: Cpu, F: Float, const N: usize>(cpu: C, job: &Rectangle) {
    // SAFETY: the caller vouches for the job.
    unsafe {
        if job.bias.is_some() || job.residual.is_some() || job.relu {
            Mover::<C, F, N, true>::run(cpu, job);
        } else {
            Mover::<C, F, N, false>::run(cpu, job);
        }
    }
}

struct Mover<C, F, const N: usize, const EPILOGUE: bool> {
    cpu: C,
    job: Rectangle,
    zeros: [F; N],
}

/// Each method may touch only the cells of the job that it is given, which must be inside it.
impl<C: Cpu, F: Float, const N: usize, const EPILOGUE: bool> Mover<C, F, N, EPILOGUE> {
    #[inline(never)]
    unsafe fn run(cpu: C, job: &Rectangle) {
        // SAFETY: the caller vouches for the job, and each way is taken only for the strides that it assumes.
        cpu.vectorize(
            #[inline(always)]
            || unsafe {
                let mover = Self { cpu, job: *job, zeros: [F::ZERO; N] };
                let along = |plane: Option<Plane>| plane.is_none_or(|plane| matches!(plane.strides[1], 0 | 1));
                let by_vectors = job.target.strides[1] == 1 && along(job.bias) && along(job.residual) && job.cols > 1;
                let source = job.source;
                match source.strides {
                    [_, 1] if by_vectors && !EPILOGUE && job.cols == C::REGISTERS / 8 * N => mover.panel(),
                    [_, 1] if by_vectors => mover.by_rows(
                        #[inline(always)]
                        |row, col, count| {
                            if job.cols <= 4 * N {
                                lanes::prefetch_line(source.at::<F>(row + ROWS_AHEAD, col));
                                lanes::prefetch_for_later(source.at::<F>(row, col + 4 * N));
                            }
                            mover.load(source.at(row, col), count)
                        },
                    ),
                    [_, 0] if by_vectors => mover.by_rows(
                        #[inline(always)]
                        |row, _, _| [*source.at(row, 0); N],
                    ),
                    [1, _] if by_vectors && job.rows > 1 && 8 * job.rows.min(N) * job.cols.min(N) >= N * N => {
                        mover.by_squares()
                    }
                    [_, 2] if by_vectors && !EPILOGUE => mover.by_rows(
                        #[inline(always)]
                        |row, col, count| {
                            let (start, span) = (source.at::<F>(row, col), 2 * count - 1);
                            let high = if span > N { load_first(cpu, start.add(N), span - N) } else { mover.zeros };
                            even_lanes(cpu, mover.load(start, span.min(N)), high)
                        },
                    ),
                    _ => mover.by_cells(),
                }
            },
        );
    }

    #[inline(always)]
    unsafe fn load(&self, source: *const F, count: usize) -> [F; N] {
        // SAFETY: the caller vouches for `count` values.
        unsafe { if count == N { lanes::load(source) } else { load_first(self.cpu, source, count) } }
    }

    #[inline(always)]
    unsafe fn store(&self, row: usize, col: usize, mut values: [F; N], count: usize) {
        // SAFETY: the caller vouches for `count` cells, which lie side by side or are all one.
        unsafe {
            if EPILOGUE {
                let plus = inlined!(|values, plane: Option<Plane>| match plane {
                    None => values,
                    Some(plane) if plane.strides[1] == 0 => FloatLanes::add(self.cpu, values, [*plane.at(row, 0); N]),
                    Some(plane) => FloatLanes::add(self.cpu, values, self.load(plane.at(row, col), count)),
                });
                values = plus(plus(values, self.job.bias), self.job.residual);
                if self.job.relu {
                    values = FloatLanes::greater(self.cpu, self.zeros, values);
                }
            }
            let target = self.job.target.at::<F>(row, 0).add(col);
            if count == N {
                target.cast::<[F; N]>().write(values)
            } else {
                store_first(self.cpu, target, values, count)
            }
        }
    }

    #[inline(always)]
    unsafe fn by_rows(&self, read: impl Fn(usize, usize, usize) -> [F; N]) {
        let (whole, rest) = (self.job.cols / N, self.job.cols % N);
        for row in 0..self.job.rows {
            // SAFETY: the vectors cover the row exactly.
            unsafe {
                for vector in 0..whole {
                    self.store(row, vector * N, read(row, vector * N, N), N);
                    lanes::keep_loop();
                }
                if rest > 0 {
                    self.store(row, whole * N, read(row, whole * N, rest), rest);
                }
            }
        }
    }

    /// For rows as wide as the usual tile, which is most of what is packed.
    #[inline(always)]
    unsafe fn panel(&self) {
        let source = self.job.source;
        for row in 0..self.job.rows {
            unrolled!(vector < C::REGISTERS / 8, {
                let col = vector * N;
                if (col * size_of::<F>()).is_multiple_of(64) {
                    let later = (row + ROWS_AHEAD).min(self.job.rows - 1);
                    lanes::prefetch_line(source.at::<F>(later, 0).wrapping_add(col));
                    lanes::prefetch_for_later(source.at::<F>(row, 0).wrapping_add(col + 4 * N));
                }
                // SAFETY: the vectors cover the row exactly.
                unsafe { self.store(row, col, lanes::load(source.at::<F>(row, 0).add(col)), N) };
            });
            lanes::keep_loop();
        }
    }

    /// For a source whose columns lie side by side.
    #[inline(always)]
    unsafe fn by_squares(&self) {
        let Rectangle { rows, cols, source, .. } = self.job;
        for top in (0..rows).step_by(N) {
            for left in (0..cols).step_by(N) {
                let (height, width) = (N.min(rows - top), N.min(cols - left));
                // SAFETY: only `height` × `width` cells from the corner are touched.
                unsafe {
                    let mut square = [self.zeros; N];
                    if !EPILOGUE && height == N && width == N {
                        square = transposed(
                            self.cpu,
                            lanes::from_fn(
                                #[inline(always)]
                                |col| lanes::load(source.at(top, left + col)),
                            ),
                        );
                        for (row, values) in square.into_iter().enumerate() {
                            self.store(top + row, left, values, N);
                        }
                        continue;
                    }
                    for (col, values) in square.iter_mut().enumerate() {
                        *values = load_first(self.cpu, source.at(top, left + col.min(width - 1)), height);
                    }
                    square = transposed(self.cpu, square);
                    lanes::keep_in_memory(&mut square);
                    for (row, &values) in square[..height].iter().enumerate() {
                        self.store(top + row, left, values, width);
                        lanes::keep_loop();
                    }
                }
            }
        }
    }

    #[inline(always)]
    unsafe fn by_cells(&self) {
        let Rectangle { rows, cols, target, source, bias, residual, relu } = self.job;
        for row in 0..rows {
            for col in 0..cols {
                // SAFETY: the cell is inside the rectangle.
                unsafe {
                    let mut value = *source.at::<F>(row, col);
                    if EPILOGUE {
                        value = bias.map_or(value, |bias| value.plus(*bias.at(row, col)));
                        value = residual.map_or(value, |residual| value.plus(*residual.at(row, col)));
                        value = if relu && value < F::ZERO { F::ZERO } else { value };
                    }
                    target.at::<F>(row, col).write(value);
                }
                lanes::keep_loop();
            }
        }
    }
}
