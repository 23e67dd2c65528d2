//! Carrying batches of rows through all the layers.

use std::ops::Range;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use semilink_algebra::op::{Max, Min};
use semilink_algebra::{BinaryOp, Result};
use semilink_kernel::{Buffer, parallel};
use semilink_sparse::csr::{Compressed, Tasks, Values};
use semilink_sparse::{Cells, Csr, Pattern};

use super::Activation;
use super::batch::{Batch, Workspace};
use super::layer::Layer;
use super::panel::{LINE_BYTES, lanes_of};

/// A batch that is all in panels takes about this much. The more rows it has, the fewer times weights are fetched.
const BATCH_BYTES: usize = 2 << 20;

/// A task's finished rows wait for its last, so it has no more than this many batches.
const BATCHES_PER_TASK: usize = 16;
const MOST_ROWS_PER_TASK: usize = 2048;

/// Layers whose neurons are numbers, each fed by the one before.
pub struct Stack<T> {
    pub(super) layers: Vec<Layer<T>>,
    pub(super) clamp: T,
}

/// One task's batches.
struct Flight<'a, T> {
    stack: &'a Stack<T>,
    space: &'a mut Workspace<T>,
    /// The rows that wait before each layer, and then those that are finished.
    waiting: Vec<Option<Batch<T>>>,
    live: Option<&'a [AtomicU64]>,
}

impl<T: Activation> Flight<'_, T> {
    /// Takes a batch on from layer `first`. With fewer than `least` rows left, it waits for those of the next, which
    /// will fill its panels. It waits only at a few layers, so that few batches are held.
    fn carry(&mut self, mut batch: Batch<T>, first: usize, least: usize) -> Result<()> {
        for depth in first.. {
            if let Some(mut earlier) = self.waiting[depth].take() {
                earlier.merge(batch);
                batch = earlier;
            }
            let Some(layer) =
                self.stack.layers.get(depth).filter(|_| batch.rows() >= least || !depth.is_power_of_two())
            else {
                self.waiting[depth] = Some(batch);
                break;
            };
            parallel::check_cancelled()?;
            batch.step(layer, self.stack.clamp, self.space)?;
            self.live.iter().for_each(|live| _ = live[depth].fetch_add(batch.rows() as u64, Relaxed));
            if batch.rows() == 0 {
                batch.discard(self.space);
                break;
            }
        }
        Ok(())
    }

    /// Those of `rows` that live to the end.
    fn survivors(mut self, (pattern, ys): (&Compressed, Values<'_, T>), rows: Range<usize>) -> Result<Batch<T>> {
        let size = self.stack.batch_rows();
        for part in parallel::chunks(rows.clone(), size) {
            let (mut batch, least) = (Batch::default(), if part.end == rows.end { 0 } else { size / 2 });
            for row in part {
                batch.lists.add(row as u32, pattern.range(row).len(), |cols, values| {
                    cols.copy_from_slice(pattern.row(row));
                    values.iter_mut().zip(pattern.range(row)).for_each(|(value, entry)| *value = ys[entry]);
                    cols.len()
                });
            }
            self.carry(batch, 0, least)?;
        }
        for depth in 0..self.stack.layers.len() {
            if let Some(batch) = self.waiting[depth].take() {
                self.carry(batch, depth, 0)?;
            }
        }
        Ok(self.waiting.pop().flatten().unwrap_or_default())
    }
}

impl<T: Activation> Stack<T> {
    fn widest(&self) -> usize {
        self.layers.iter().map(|layer| layer.rows.rows().max(layer.rows.cols())).max().unwrap_or(0)
    }

    fn batch_rows(&self) -> usize {
        (BATCH_BYTES / LINE_BYTES / self.widest().max(1)).clamp(2, 32) * lanes_of::<T>()
    }

    /// As many for each thread, and of one size.
    fn tasks(&self, inputs: &Compressed) -> Tasks {
        let weights: usize = self.layers.iter().map(|layer| layer.rows.nnz()).sum();
        let (rows, work) = (inputs.rows(), (inputs.rows().min(inputs.nnz()).saturating_mul(weights) / lanes_of::<T>()));
        let threads = parallel::threads_for(work);
        let count = rows
            .div_ceil(MOST_ROWS_PER_TASK.min(BATCHES_PER_TASK * self.batch_rows()))
            .max(1)
            .next_multiple_of(threads);
        Tasks { ranges: parallel::chunks(0..rows, rows.div_ceil(count).max(1)).collect(), threads, work }
    }

    fn flight<'a>(&'a self, space: &'a mut Workspace<T>, live: Option<&'a [AtomicU64]>) -> Flight<'a, T> {
        Flight { stack: self, space, waiting: (0..=self.layers.len()).map(|_| None).collect(), live }
    }

    pub(super) fn outputs(&self, inputs: &Csr<T>) -> Result<Csr<T>> {
        let (pattern, width) = (&inputs.pattern().compressed()?, self.layers.last().map_or(0, |last| last.rows.cols()));
        Csr::by_rows(self.tasks(pattern), width, &|| {
            let mut space = Workspace::new(self.widest());
            Box::new(move |rows, out| {
                let space = space.as_mut().map_err(|error| error.clone())?;
                let survivors = self.flight(space, None).survivors((pattern, inputs.values()), rows.clone())?;
                survivors.write(rows, width, space, out);
                Ok(())
            })
        })
    }

    pub(super) fn live_rows(&self, inputs: &Csr<T>) -> Result<Vec<u64>> {
        let (pattern, live) =
            (inputs.pattern().compressed()?, Vec::from_iter(self.layers.iter().map(|_| AtomicU64::new(0))));
        let Tasks { ranges, threads, .. } = self.tasks(&pattern);
        parallel::run_parts(threads, ranges, |parts| {
            let mut space = Workspace::new(self.widest())?;
            for rows in parts {
                self.flight(&mut space, Some(&live)).survivors((&pattern, inputs.values()), rows)?.discard(&mut space);
            }
            Result::<()>::Ok(())
        })?;
        Ok(live.into_iter().map(AtomicU64::into_inner).collect())
    }

    /// The plain form: `Y ← ((Y +.× W) max.+ diag(b)) max 0`, then the clamp, and then without its zeros.
    pub(super) fn by_semirings(&self, inputs: &Csr<T>) -> Result<Csr<T>> {
        self.layers.iter().try_fold(inputs.clone(), |y, layer| {
            let biases = Csr::new(Pattern::diagonal(layer.biases.len())?, Buffer::from(layer.biases.to_vec()));
            let y =
                T::two_products(&y, &layer.weights, &biases)?.map(|&y| Min.apply(Max.apply(y, T::ZERO), self.clamp))?;
            y.filter(|entry| y.values()[entry] != T::ZERO)
        })
    }
}
