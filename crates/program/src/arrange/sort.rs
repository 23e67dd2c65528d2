//! Sorting along an axis.
//!
//! Each line is read where it lies into unsigned words, which are sorted and written side by side.
//! So the sorted axis is the result's innermost, and nothing is transposed.

use std::ops::Range;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use semilink_algebra::{Element, Error, Number, Real, Result};
use semilink_kernel::{Buffer, Filler, Unfilled, parallel};

use super::loops::step;
use super::radix::Word;
use super::sort_keys::Keys;
use super::{Loops, TASK, nested, nesting};
use crate::{Layout, Strided, resolve_axis};

/// A line of this many cells is cut into buckets, and shared between threads.
const LONG: usize = 1 << 17;

/// The lines of a tensor along one axis.
struct Lines {
    starts: Loops<1>,
    len: usize,
    stride: isize,
    /// The lines one after another.
    result: Layout,
}

/// Appends the words for some positions of the line that starts at a given place.
type Load<'a, W> = &'a (dyn Fn(usize, Range<usize>, &mut Buffer<W>) + Sync);

/// Appends the results for some sorted words.
type Store<'a, W, U> = &'a (dyn Fn(&[W], &mut Filler<'_, U>) + Sync);

impl Lines {
    fn of<T: Element>(tensor: &Strided<T>, axis: isize) -> Result<Self> {
        let (layout, mut nesting) = (tensor.layout(), nesting(tensor)?);
        let axis = resolve_axis(axis, layout.rank())?;
        nesting.retain(|other| *other != axis);
        let starts = Loops::of([&layout.only(nesting.iter().copied())]);
        nesting.push(axis);
        let result = nested(layout.shape(), &nesting)?;
        Ok(Self { starts, len: layout.shape()[axis], stride: layout.strides()[axis], result })
    }

    fn start(&self, line: usize) -> usize {
        self.starts.places(line)[0]
    }

    /// Appends `word(position, value)` for some positions of the line that starts at `start`.
    #[inline(always)]
    fn read<T: Copy, W>(
        &self,
        (values, start, positions): (&[T], usize, Range<usize>),
        words: &mut Buffer<W>,
        mut word: impl FnMut(usize, T) -> W,
    ) {
        let (skipped, first) = (positions.start, step(start, self.stride, positions.start));
        if self.stride == 1 {
            let values = &values[first..][..positions.len()];
            words.extend_with(values.len(), |i| word(skipped + i, values[i]));
        } else {
            words.extend_with(positions.len(), |i| word(skipped + i, values[step(first, self.stride, i)]));
        }
    }

    fn sort<W: Word, U: Element>(&self, load: Load<'_, W>, store: Store<'_, W, U>) -> Result<Buffer<U>> {
        let (cells, len) = (self.result.cells(), self.len);
        let (mut output, threads) = (Unfilled::new(cells)?, parallel::threads_for(cells.saturating_mul(8)));
        if cells > 0 && len < LONG {
            let tasks = parallel::chunks(0..cells / len, (TASK / 4).div_ceil(len));
            let parts = tasks.clone().zip(output.split(tasks.map(|lines| lines.len() * len)));
            parallel::run_parts(threads, parts, |parts| {
                let (mut words, mut spare) = (Buffer::scratch(len), Buffer::scratch(0));
                for (lines, mut out) in parts {
                    for line in lines {
                        words.clear();
                        load(self.start(line), 0..len, &mut words);
                        W::sort(&mut words, &mut spare)?;
                        store(&words, &mut out);
                    }
                }
                Ok::<_, Error>(())
            })?;
        } else if cells > 0 {
            let pieces = parallel::chunks(0..len, TASK).map(|piece| piece.len());
            let mut outs = output.split(std::iter::repeat_n(pieces, cells / len).flatten());
            for start in (0..cells / len).map(|line| self.start(line)) {
                let words = W::sorted(len, &|positions, words| load(start, positions, words))?;
                parallel::run_parts(threads, words.chunks(TASK).zip(&mut outs), |parts| {
                    parts.for_each(|(words, mut out)| store(words, &mut out));
                    Ok::<_, Error>(())
                })?;
            }
        }
        Ok(output.finish())
    }
}

impl<T: Real> Strided<T> {
    /// The values in order along `axis`. Equal ones keep their order, and NaNs come last.
    pub fn sort(&self, axis: isize, descending: bool) -> Result<Self> {
        let (lines, keys, values) = (Lines::of(self, axis)?, Keys { descending }, &self.buffer()[..]);
        let any_lost = AtomicBool::new(false);
        macro_rules! sort_as {
            ($word:ty) => {
                lines.sort::<$word, T>(
                    &|start, positions, words| {
                        let (keys, mut lost) = (keys, false);
                        lines.read((values, start, positions), words, |_, value| {
                            lost |= Keys::loses(value);
                            keys.key(value) as $word
                        });
                        if lost && !any_lost.load(Relaxed) {
                            any_lost.store(true, Relaxed);
                        }
                    },
                    &move |words, out| out.extend_with(words.len(), |i| keys.value(words[i].key())),
                )?
            };
        }
        let mut sorted = if const { size_of::<T>() <= 4 } { sort_as!(u32) } else { sort_as!(u64) };
        if any_lost.into_inner() {
            let (threads, group) = (parallel::threads_for(sorted.len()), TASK.div_ceil(lines.len));
            parallel::run_parts(threads, sorted.chunks_mut(group * lines.len).enumerate(), |parts| {
                for (task, cells) in parts {
                    for (i, line) in cells.chunks_mut(lines.len).enumerate() {
                        let start = lines.start(task * group + i);
                        keys.restore(line, (0..lines.len).map(|i| values[step(start, lines.stride, i)]));
                    }
                }
                Ok::<_, Error>(())
            })?;
        }
        Ok(Self::new(sorted.into(), lines.result))
    }

    /// The positions along `axis` from which [`sort`](Self::sort) takes its values.
    pub fn argsort<P: Number>(&self, axis: isize, descending: bool) -> Result<Strided<P>> {
        let (lines, keys, values) = (Lines::of(self, axis)?, Keys { descending }, &self.buffer()[..]);
        // A word is a key and then a position, which settles ties.
        macro_rules! sort_as {
            ($word:ty, $half:ty) => {
                lines.sort::<$word, P>(
                    &|start, positions, words| {
                        let word =
                            move |i, value| <$word>::from(keys.key(value) as $half) << <$half>::BITS | i as $word;
                        lines.read((values, start, positions), words, word);
                    },
                    &|words, out| out.extend_with(words.len(), |i| (words[i] as $half).cast()),
                )?
            };
        }
        let is_narrow = const { size_of::<T>() <= 4 } && u32::try_from(lines.len).is_ok();
        let positions = if is_narrow { sort_as!(u64, u32) } else { sort_as!(u128, u64) };
        Ok(Strided::new(positions.into(), lines.result))
    }
}
