//! Rows as lists of their entries, and a layer on them in one pass.

use std::ops::Range;

use semilink_algebra::{Float, Result};
use semilink_kernel::{Buffer, Cpu, lanes};

use super::Activation;
use super::layer::{Layer, rectified};

/// Rows that have entries. `cols` and `values` have room past the last.
#[derive(Default)]
pub struct Lists<T> {
    /// Each one's number among the inputs, and its entries.
    pub rows: Vec<(u32, Range<usize>)>,
    cols: Vec<u32>,
    values: Vec<T>,
    len: usize,
}

impl<T: Float> Lists<T> {
    pub fn clear(&mut self) {
        self.rows.clear();
        self.len = 0;
    }

    pub fn entries(&self, entries: &Range<usize>) -> (&[u32], &[T]) {
        (&self.cols[entries.clone()], &self.values[entries.clone()])
    }

    /// Adds a row, unless it is empty. `write` gets room for `most` entries, and says how many it has written.
    #[inline(always)]
    pub fn add(&mut self, id: u32, most: usize, write: impl FnOnce(&mut [u32], &mut [T]) -> usize) {
        let room = self.len..self.len + most;
        if self.cols.len() < room.end {
            self.cols.resize(room.end, 0);
            self.values.resize(room.end, T::ZERO);
        }
        let count = write(&mut self.cols[room.clone()], &mut self.values[room]);
        if count > 0 {
            self.rows.push((id, self.len..self.len + count));
            self.len += count;
        }
    }

    pub fn append(&mut self, other: &Self) {
        for (id, entries) in &other.rows {
            self.add(*id, entries.len(), |cols, values| {
                cols.copy_from_slice(other.entries(entries).0);
                values.copy_from_slice(other.entries(entries).1);
                entries.len()
            });
        }
    }
}

/// A sum and a mark for each neuron, all 0 between rows.
pub struct Sums<T> {
    sums: Buffer<T>,
    marks: Buffer<u8>,
    met: Vec<u32>,
}

impl<T: Activation> Sums<T> {
    pub fn new(neurons: usize) -> Result<Self> {
        let marks = Buffer::filled(neurons.next_multiple_of(64), 0)?;
        Ok(Self { sums: Buffer::filled(neurons, T::ZERO)?, marks, met: Vec::new() })
    }

    /// Adds to `output` what a layer makes of each row of `input`.
    #[inline(always)]
    pub fn push<C: Cpu>(&mut self, _: C, layer: &Layer<T>, clamp: T, input: &Lists<T>, output: &mut Lists<T>) {
        let width = layer.rows.cols();
        for (id, entries) in &input.rows {
            let (neurons, ys) = input.entries(entries);
            let terms: usize = neurons.iter().map(|&from| layer.rows.range(from as usize).len()).sum();
            // Without a positive bias, a sum of 0 gives no entry either way, and many sums are sooner read than marked.
            let reads_sums = !layer.has_positive_bias && terms > width / 16;
            if reads_sums {
                self.add_terms::<C, false>(layer, neurons, ys);
            } else {
                self.add_terms::<C, true>(layer, neurons, ys);
            }
            let (sums, marks, biases) = (&mut self.sums[..width], &mut self.marks[..], &layer.biases[..width]);
            if reads_sums {
                for ((sum, &bias), mark) in sums.iter().zip(biases).zip(&mut *marks) {
                    let is_dead = sum.plus(bias) <= T::ZERO;
                    *mark = u8::from(!is_dead);
                }
            }
            output.add(
                *id,
                terms.min(width),
                #[inline(always)]
                |cols, values| {
                    let mut count = 0;
                    let mut finish = |to: usize| {
                        let y = rectified(std::mem::replace(&mut sums[to], T::ZERO).plus(biases[to]), clamp);
                        (cols[count], values[count]) = (to as u32, y);
                        count += usize::from(y != T::ZERO);
                    };
                    if terms < width / 256 {
                        // So few are sooner sorted than sought among the marks.
                        self.met.clear();
                        neurons.iter().for_each(|&from| self.met.extend(layer.rows.row(from as usize)));
                        self.met.sort_unstable();
                        let met = self.met.iter().map(|&to| to as usize);
                        met.filter(|&to| std::mem::take(&mut marks[to]) == 1).for_each(finish);
                    } else {
                        for (block, marks) in marks.as_chunks_mut::<64>().0[..width.div_ceil(64)].iter_mut().enumerate()
                        {
                            let mut bits = lanes::bits_of(std::mem::replace(marks, [0; 64]));
                            while bits != 0 {
                                finish(64 * block + bits.trailing_zeros() as usize);
                                bits &= bits - 1;
                            }
                        }
                    }
                    count
                },
            );
            if reads_sums {
                sums.fill(T::ZERO);
            }
        }
    }

    #[inline(always)]
    fn add_terms<C: Cpu, const MARKS: bool>(&mut self, layer: &Layer<T>, neurons: &[u32], ys: &[T]) {
        let (ends, weights) = (layer.rows.indices(), layer.weights.values().as_slice().expect("they were expanded"));
        let (sums, marks) = (&mut self.sums[..layer.rows.cols()], &mut self.marks[..layer.rows.cols()]);
        for (place, (&from, &y)) in neurons.iter().zip(ys).enumerate() {
            if let Some(&later) = neurons.get(place + 4) {
                let first = layer.rows.offsets()[later as usize];
                lanes::prefetch(ends.as_ptr().wrapping_add(first), 32);
                lanes::prefetch(weights.as_ptr().wrapping_add(first), 32);
            }
            let mut add = |to: u32, weight: T| {
                sums[to as usize] = y.step::<C>(weight, sums[to as usize]);
                if MARKS {
                    marks[to as usize] = 1;
                }
            };
            let edges = layer.rows.range(from as usize);
            let (ends, weights) = (ends[edges.clone()].as_chunks::<4>(), weights[edges].as_chunks::<4>());
            for (ends, weights) in ends.0.iter().zip(weights.0) {
                (0..4).for_each(|i| add(ends[i], weights[i]));
            }
            ends.1.iter().zip(weights.1).for_each(|(&to, &weight)| add(to, weight));
        }
    }
}
