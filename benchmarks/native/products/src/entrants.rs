//! Each library's ways to multiply the same operands into a result that it allocates and does not clear.

use std::fmt;

use faer::linalg::matmul::matmul;
use faer::{Accum, MatMut, MatRef, Par};
use semilink::semiring::PlusTimes;
use semilink::{Element, Tensor};

use crate::openblas::{OpenBlas, Routines};
use crate::rows::{Form, Row};

const CACHE_LINE: usize = 64;

pub trait Real: Element + Copy + From<f32> + Into<f64> + faer::traits::ComplexField {
    const NAME: &str;
    const EPSILON: f64;

    fn routines(openblas: &OpenBlas) -> &Routines<Self>;
    fn product(a: &Tensor<Self>, b: &Tensor<Self>) -> Tensor<Self>;
}

macro_rules! real {
    ($type:ty, $routines:ident) => {
        impl Real for $type {
            const NAME: &str = stringify!($type);
            const EPSILON: f64 = <$type>::EPSILON as f64;

            fn routines(openblas: &OpenBlas) -> &Routines<Self> {
                &openblas.$routines
            }

            fn product(a: &Tensor<Self>, b: &Tensor<Self>) -> Tensor<Self> {
                a.matmul(b, PlusTimes)
            }
        }
    };
}
real!(f32, single);
real!(f64, double);

/// Everybody reads the same memory, which starts on a cache line.
pub struct Operands<T> {
    pub row: Row,
    stored: [Tensor<T>; 2],
    /// The same cells, transposed where the row says so.
    factors: [Tensor<T>; 2],
}

/// Values from −½ to ½.
fn random<T: Real>(shape: &[usize], mut state: u64) -> Tensor<T> {
    let values = Tensor::from_fn(shape, |_| {
        state = state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
        T::from((state >> 40) as f32 / (1 << 24) as f32 - 0.5)
    });
    assert!(values.as_slice().is_some_and(|cells| cells.as_ptr().addr() % CACHE_LINE == 0));
    values
}

impl<T: Real> Operands<T> {
    pub fn random(row: Row) -> Self {
        let Row { form, rows, depth, cols } = row;
        let a = random(&if form == Form::LeftTransposed { [depth, rows] } else { [rows, depth] }, 1);
        let b = match form {
            Form::MatrixVector => random(&[depth], 2),
            Form::RightTransposed => random(&[cols, depth], 2),
            _ => random(&[depth, cols], 2),
        };
        let factor = |stored: &Tensor<T>, turned| if form == turned { stored.transpose() } else { stored.clone() };
        let factors = [factor(&a, Form::LeftTransposed), factor(&b, Form::RightTransposed)];
        Self { row, stored: [a, b], factors }
    }

    fn cells(&self) -> [&[T]; 2] {
        self.stored.each_ref().map(|operand| operand.as_slice().expect("it is row-major"))
    }
}

pub enum Answer<T> {
    Ours(Tensor<T>),
    /// The cells lie in the vector's spare capacity.
    Theirs {
        room: Vec<T>,
        start: usize,
        len: usize,
    },
}

impl<T: Real> Answer<T> {
    /// A result on a cache line, from plain `malloc`, which is quicker than its aligned form.
    ///
    /// # Safety
    /// `write` sets that many cells.
    unsafe fn written_by(len: usize, write: impl FnOnce(*mut T)) -> Self {
        let mut room = Vec::<T>::with_capacity(len + CACHE_LINE / size_of::<T>());
        let start = room.as_ptr().align_offset(CACHE_LINE);
        write(room.as_mut_ptr().wrapping_add(start));
        Self::Theirs { room, start, len }
    }

    pub fn to_vec(&self) -> Vec<T> {
        match self {
            Self::Ours(tensor) => tensor.to_vec(),
            // SAFETY: these cells were set in `written_by`.
            Self::Theirs { room, start, len } => unsafe {
                std::slice::from_raw_parts(room.as_ptr().add(*start), *len).to_vec()
            },
        }
    }
}

pub struct Libraries {
    openblas: OpenBlas,
    pool: rayon::ThreadPool,
    threads: usize,
}

impl Libraries {
    pub fn new(openblas: OpenBlas, threads: usize) -> Self {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().expect("threads can be started");
        Self { openblas, pool, threads }
    }
}

#[derive(Clone, Copy)]
pub enum Entrant {
    Semilink,
    OpenBlas,
    OpenBlasAlone,
    /// Called from inside its rayon pool, so that no call is handed over.
    Faer,
    /// With its workers kept spinning between calls, as faer's own factorisations keep them.
    FaerHeld,
    FaerAlone,
}

impl Entrant {
    /// Ours comes first. With several threads, a peer may also leave all but one idle.
    pub fn all(threads: usize) -> Vec<Self> {
        let mut all = vec![Self::Semilink, Self::OpenBlas, Self::Faer];
        if threads > 1 {
            all.extend([Self::OpenBlasAlone, Self::FaerHeld, Self::FaerAlone]);
        }
        all
    }

    /// Sets the library's threads up, and lends `work` the product to call.
    pub fn enter<T: Real, R: Send>(
        self,
        libraries: &Libraries,
        operands: &Operands<T>,
        work: impl FnOnce(&dyn Fn() -> Answer<T>) -> R + Send,
    ) -> R {
        let Libraries { openblas, pool, threads } = libraries;
        let (row, [a, b], [left, right]) = (operands.row, operands.cells(), &operands.factors);
        match self {
            Self::Semilink => work(&|| Answer::Ours(T::product(left, right))),
            Self::OpenBlas | Self::OpenBlasAlone => {
                openblas.set_threads(if matches!(self, Self::OpenBlas) { *threads } else { 1 });
                let routines = T::routines(openblas);
                // SAFETY: the operands were made for this row, and the product sets all its cells.
                work(&|| unsafe { Answer::written_by(row.rows * row.cols, |out| routines.multiply(row, a, b, out)) })
            }
            Self::Faer if *threads > 1 => pool.install(|| with_faer(operands, Par::rayon(*threads), work)),
            Self::FaerHeld => {
                pool.install(|| spindle::with_lock(*threads, || with_faer(operands, Par::rayon(*threads), work)))
            }
            Self::Faer | Self::FaerAlone => with_faer(operands, Par::Seq, work),
        }
    }
}

/// faer prefers columns, so it gets Cᵀ = Bᵀ Aᵀ, whose column-major result is the row-major C.
fn with_faer<T: Real, R>(operands: &Operands<T>, par: Par, work: impl FnOnce(&dyn Fn() -> Answer<T>) -> R) -> R {
    let (Row { form, rows, depth, cols }, [a, b]) = (operands.row, operands.cells());
    let transposed = |cells, rows, cols, turned| {
        let view = if form == turned { MatRef::from_row_major_slice } else { MatRef::from_column_major_slice };
        view(cells, cols, rows)
    };
    let (a, b) = (transposed(a, rows, depth, Form::LeftTransposed), transposed(b, depth, cols, Form::RightTransposed));
    // SAFETY: the result has room for `cols × rows` cells, which `Accum::Replace` sets without reading them.
    work(&|| unsafe {
        Answer::written_by(rows * cols, |out| {
            if form == Form::MatrixVector {
                let out = MatMut::from_raw_parts_mut(out, rows, 1, 1, rows as isize);
                matmul(out, Accum::Replace, a.transpose(), b.transpose(), T::from(1.0), par);
            } else {
                let out = MatMut::from_raw_parts_mut(out, cols, rows, 1, cols as isize);
                matmul(out, Accum::Replace, b, a, T::from(1.0), par);
            }
        })
    })
}

impl fmt::Display for Entrant {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Semilink => "Semilink",
            Self::OpenBlas => "OpenBLAS",
            Self::OpenBlasAlone => "OpenBLAS, one thread",
            Self::Faer => "faer",
            Self::FaerHeld => "faer, threads held",
            Self::FaerAlone => "faer, one thread",
        })
    }
}
