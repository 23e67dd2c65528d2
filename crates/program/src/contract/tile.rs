//! The register tile: the one loop in which a dense contraction spends its time.

use std::mem::needs_drop;

use semilink_algebra::semiring::Kernels;
use semilink_algebra::{Element, Semiring};
use semilink_kernel::{Cpu, Isa, lanes, with_cpu};

/// Rows in a tile. With 2 or 4 vectors each, they fill 16 or 32 registers and leave room to load.
pub(super) const TILE_ROWS: usize = 6;

/// One call of a tile. Row `i` of `out` gets the ⊕, over each tap and each `p < depth`, of
/// `left[i][tap + p * left_step] ⊗` the next row of `right`.
pub(super) struct Job<'a, L, R, O> {
    pub left: [*const L; TILE_ROWS],
    pub taps: &'a [isize],
    pub depth: usize,
    pub left_step: isize,
    pub right: *const R,
    pub right_stride: usize,
    pub out: *mut O,
    pub out_stride: usize,
    /// Whether `out` holds sums to go on from. If not, it is uninitialised.
    pub resume: bool,
}

pub(super) trait Tile<L, R, S: Semiring<L, R>>: Sync {
    /// # Safety
    /// Every address that [`Job`] describes, for this tile's width, is valid.
    unsafe fn run(&self, semiring: &S, job: &Job<'_, L, R, S::Output>);
}

/// `TILE_ROWS` rows of `VECTORS` vectors of `WIDTH` lanes. `QUICK` is for plain operands only.
struct Registers<C, const VECTORS: usize, const WIDTH: usize, const QUICK: bool>(C);

/// Repeats `$body` with `$i` a constant below `$count`. Left to itself, the compiler may keep a
/// loop, and with it the sums in memory.
macro_rules! unrolled {
    ($i:ident < $count:expr, $body:block) => {
        unrolled!(@each $i, $count, $body, 0 1 2 3 4 5)
    };
    (@each $i:ident, $count:expr, $body:block, $($n:literal)*) => {
        $(if const { $n < $count } {
            let $i: usize = $n % $count;
            $body
        })*
    };
}

impl<C: Cpu, L: Element, R: Element, S: Semiring<L, R>, const VECTORS: usize, const WIDTH: usize, const QUICK: bool>
    Tile<L, R, S> for Registers<C, VECTORS, WIDTH, QUICK>
{
    unsafe fn run(&self, semiring: &S, job: &Job<'_, L, R, S::Output>) {
        // SAFETY: the caller vouches for the job.
        self.0.vectorize(
            #[inline(always)]
            || unsafe { self.compute(semiring, job) },
        );
    }
}

impl<C: Cpu, const VECTORS: usize, const WIDTH: usize, const QUICK: bool> Registers<C, VECTORS, WIDTH, QUICK> {
    /// # Safety
    /// As for [`Tile::run`].
    #[inline(always)]
    unsafe fn compute<L: Element, R: Element, S: Semiring<L, R>>(&self, semiring: &S, job: &Job<'_, L, R, S::Output>) {
        let Job { left, taps, depth, left_step, mut right, right_stride, out, out_stride, resume } = *job;
        let place = |row: usize, vector: usize| {
            out.wrapping_add(row * out_stride + vector * WIDTH).cast::<[S::Output; WIDTH]>()
        };
        let start: [S::Output; WIDTH] = lanes::from_fn(
            #[inline(always)]
            |_| semiring.start(),
        );
        let mut sums: [_; TILE_ROWS] = lanes::from_fn(
            #[inline(always)]
            |_| {
                lanes::from_fn::<_, VECTORS>(
                    #[inline(always)]
                    |_| lanes::cloned(&start),
                )
            },
        );
        if resume {
            unrolled!(i < TILE_ROWS, {
                unrolled!(v < VECTORS, {
                    // SAFETY: on resuming, the tile's cells are initialised.
                    sums[i][v] = lanes::cloned(unsafe { &*place(i, v) });
                });
            });
        }
        for &tap in taps {
            let mut offset = tap;
            for _ in 0..depth {
                // SAFETY: `right` has a row of the tile's width for each tap and step.
                let columns: [[R; WIDTH]; VECTORS] = lanes::from_fn(
                    #[inline(always)]
                    |v| unsafe { lanes::load(right.add(v * WIDTH)) },
                );
                unrolled!(i < TILE_ROWS, {
                    // SAFETY: each row has a value for each tap and step.
                    let value = unsafe { &*left[i].offset(offset) };
                    let value: [L; WIDTH] = lanes::from_fn(
                        #[inline(always)]
                        |_| value.clone(),
                    );
                    unrolled!(v < VECTORS, {
                        let (sum, a, b) =
                            (lanes::cloned(&sums[i][v]), lanes::cloned(&value), lanes::cloned(&columns[v]));
                        sums[i][v] = if QUICK {
                            semiring.quick_step(self.0, sum, a, b)
                        } else {
                            semiring.mul_add_lanes(sum, a, b)
                        };
                    });
                });
                (offset, right) = (lanes::opaque(offset + left_step), right.wrapping_add(right_stride));
            }
        }
        unrolled!(i < TILE_ROWS, {
            unrolled!(v < VECTORS, {
                // SAFETY: the tile's cells are writable, and hold values to drop only on resuming.
                unsafe {
                    if needs_drop::<S::Output>() && resume {
                        *place(i, v) = lanes::cloned(&sums[i][v]);
                    } else {
                        place(i, v).write(lanes::cloned(&sums[i][v]));
                    }
                }
            });
        });
    }
}

type Boxed<'a, L, R, S> = Option<Box<dyn Tile<L, R, S> + 'a>>;

/// The tiles compiled for one semiring and CPU.
pub(super) struct Tiles<'a, L, R, S> {
    /// Lanes in a vector.
    pub width: usize,
    /// For plain operands, by the number of vectors less one.
    quick: [Boxed<'a, L, R, S>; 4],
    /// One vector wide, for any operands.
    careful: Boxed<'a, L, R, S>,
}

impl<'a, L: Element, R: Element, S: Semiring<L, R> + 'a> Tiles<'a, L, R, S> {
    pub fn new(isa: Isa) -> Self {
        with_cpu!(isa, cpu => Self::for_cpu(cpu))
    }

    /// The conditions are constants, so only the tiles that are chosen get compiled.
    fn for_cpu<C: Cpu>(cpu: C) -> Self {
        if const { needs_drop::<S::Output>() } {
            Self::with_width::<C, 1>(cpu)
        } else if const { size_of::<S::Output>() * 16 <= C::VECTOR_BYTES } {
            Self::with_width::<C, 16>(cpu)
        } else if const { size_of::<S::Output>() * 8 <= C::VECTOR_BYTES } {
            Self::with_width::<C, 8>(cpu)
        } else if const { size_of::<S::Output>() * 4 <= C::VECTOR_BYTES } {
            Self::with_width::<C, 4>(cpu)
        } else {
            Self::with_width::<C, 2>(cpu)
        }
    }

    fn with_width<C: Cpu, const WIDTH: usize>(cpu: C) -> Self {
        macro_rules! tile {
            ($vectors:literal, $quick:literal, $wanted:expr) => {
                if const { $wanted } { Some(Box::new(Registers::<C, $vectors, WIDTH, $quick>(cpu))) } else { None }
            };
        }
        macro_rules! quick {
            ($vectors:literal) => {
                tile!(
                    $vectors,
                    true,
                    match S::KERNELS {
                        Kernels::Generic => false,
                        Kernels::Guarded => $vectors == 1 || $vectors == C::REGISTERS / 8,
                        Kernels::Full => $vectors <= C::REGISTERS / 8,
                    }
                )
            };
        }
        let careful: Boxed<'a, L, R, S> = tile!(1, false, !matches!(S::KERNELS, Kernels::Full));
        Self { width: WIDTH, quick: [quick!(1), quick!(2), quick!(3), quick!(4)], careful }
    }

    /// The columns in the widest tile.
    pub fn panel_width(&self) -> usize {
        self.width * self.quick.iter().rposition(Option::is_some).map_or(1, |widest| widest + 1)
    }

    /// The widest suitable tile of at most `vectors`, and its number of vectors.
    pub fn pick(&self, vectors: usize, plain: bool) -> (&dyn Tile<L, R, S>, usize) {
        let quick = (1..=vectors)
            .rev()
            .filter(|_| plain)
            .find_map(|vectors| Some((self.quick[vectors - 1].as_deref()?, vectors)));
        quick.unwrap_or_else(|| (self.careful.as_deref().expect("operands are always plain without one"), 1))
    }
}
