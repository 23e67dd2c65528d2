//! Reducing the entries of each column.

use std::any::Any;
use std::ops::Range;

use semilink_algebra::{Element, Error, Reduction, Result};
use semilink_kernel::{Buffer, Filler, Isa, lanes, parallel, scatter};

use super::pattern::those_where;
use super::reduce::{entries_before, line_where};
use super::tasks::{Tasks, WORK_PER_TASK, in_pieces};
use super::{Compressed, Csr, Pattern, Values};

/// The most sets of column totals, each of which one thread can fill.
const MOST_PARTS: usize = 16;

/// How many entries ahead a total is fetched, where they are far apart.
const AHEAD: usize = 32;

impl Compressed {
    /// Consecutive parts of the entries, each with the columns that it spans. There are as many
    /// as leave their totals a small share of the work.
    fn parts(&self) -> Result<Vec<(Range<usize>, Range<usize>)>> {
        let indices = self.indices();
        if indices.len() < MOST_PARTS * WORK_PER_TASK {
            return Ok(vec![(0..indices.len(), 0..self.cols())]);
        }
        let shares: Vec<_> = parallel::chunks(0..indices.len(), indices.len().div_ceil(MOST_PARTS)).collect();
        let spans = in_pieces(shares.len(), indices.len() / MOST_PARTS, &|numbers, out| {
            numbers.for_each(|number| out.push(span_of(&indices[shares[number].clone()], self.cols())));
        })?;
        let mut parts: Vec<_> = shares.into_iter().zip(spans.iter().cloned()).collect();
        while parts.iter().map(|(_, cols)| cols.len()).sum::<usize>()
            > self.cols() + indices.len() / if parts.len() > 2 { 16 } else { 4 }
        {
            let joined = parts.chunks(2).map(|pair| {
                let (first, last) = (&pair[0], &pair[pair.len() - 1]);
                (first.0.start..last.0.end, first.1.start.min(last.1.start)..first.1.end.max(last.1.end))
            });
            parts = joined.collect();
        }
        Ok(parts)
    }
}

/// A range that has all of `indices`, which are below `cols`.
pub(super) fn span_of(indices: &[u32], cols: usize) -> Range<usize> {
    let (mut low, mut high) = (u32::MAX, 0);
    for block in indices.chunks(4096) {
        (low, high) = Isa::current().vectorize(
            #[inline(always)]
            || block.iter().fold((low, high), |(low, high), &col| (low.min(col), high.max(col))),
        );
        if (high - low) as usize > cols / 4 * 3 {
            return 0..cols;
        }
    }
    low as usize..high as usize + 1
}

/// Over how many second-level caches the items at these columns are spread, to judge by a sample.
pub(super) fn caches_spanned<T>(cols: &[u32]) -> usize {
    let sample = cols.iter().step_by(cols.len() / 16 + 1);
    let (low, high) = sample.fold((u32::MAX, 0), |(low, high), &col| (low.min(col), high.max(col)));
    high.saturating_sub(low) as usize * size_of::<T>() / semilink_kernel::l2_cache_bytes()
}

/// The totals of the columns from `first` on, over one part of the entries.
struct Totals<T> {
    first: usize,
    is_used: Buffer<bool>,
    totals: Buffer<T>,
}

impl<T> Totals<T> {
    /// Which of `cols` it has, counted from their first and from its own.
    fn overlap(&self, cols: &Range<usize>) -> (Range<usize>, Range<usize>) {
        let (start, end) = (cols.start.max(self.first), cols.end.min(self.first + self.totals.len()));
        if start < end {
            (start - cols.start..end - cols.start, start - self.first..end - self.first)
        } else {
            (0..0, 0..0)
        }
    }
}

/// A float sum starts from −0, which only adding −0 leaves as it is.
#[inline(always)]
fn is_negative_zero<T: Element>(total: &T) -> Option<bool> {
    (total as &dyn Any).downcast_ref::<f64>().map(|total| total.to_bits() == 1 << 63)
}

impl<T: Element> Csr<T> {
    pub(super) fn reduce_cols<R: Reduction<T>>(&self, reduction: &R) -> Result<Csr<R::Output>> {
        let (rows, values) = (self.pattern.compressed()?, self.values());
        if values.is_empty() {
            return Ok(Csr::new(Pattern::single_row(rows.cols(), Vec::new()), Buffer::from(Vec::new())));
        }
        let start = reduction.widen(reduction.zero_lane().unwrap_or_else(|| reduction.lift(values[0].clone())));
        let (parts, threads) = (rows.parts()?, parallel::threads_for(4 * values.len()));
        let tasks = Tasks { ranges: parallel::chunks(0..parts.len(), 1).collect(), threads, work: values.len() };
        let parts = tasks.fill(&Range::len, &|number, out| {
            let (entries, cols) = parts[number.start].clone();
            let (is_used, totals) = (Buffer::filled(cols.len(), false)?, Buffer::filled(cols.len(), start.clone())?);
            let mut part = Totals { first: cols.start, is_used, totals };
            for entries in parallel::chunks(entries, 1 << 22) {
                parallel::check_cancelled()?;
                add(reduction, values, entries.start, &rows.indices()[entries], &mut part);
            }
            if reduction.zero_lane().is_some() && is_negative_zero(&start).is_some() {
                let pairs = part.is_used.iter_mut().zip(part.totals.iter());
                Isa::current().vectorize(
                    #[inline(always)]
                    || pairs.for_each(|(is_used, total)| *is_used |= is_negative_zero(total) == Some(false)),
                );
            }
            out.push(part);
            Ok(())
        })?;

        let line = line_where(rows.cols(), |first, marks| {
            for part in parts.iter() {
                let (here, there) = part.overlap(&(first..first + marks.len()));
                marks[here]
                    .iter_mut()
                    .zip(&part.is_used[there])
                    .for_each(|(mark, &is_used)| *mark |= u8::from(is_used));
            }
        })?;
        let totals = Tasks::new(rows.cols(), &|_| 0)
            .fill(&|cols| entries_before(&line, cols.end) - entries_before(&line, cols.start), &|cols, out| {
                join(reduction, &parts, cols, start.clone(), out)
            })?;
        Ok(Csr::new(line, totals))
    }
}

/// Merges the entries from `first` on, which have these columns. The totals of a float sum are their own marks.
fn add<T: Element, R: Reduction<T>>(
    reduction: &R,
    values: Values<'_, T>,
    first: usize,
    cols: &[u32],
    part: &mut Totals<R::Total>,
) {
    let (has_zero, first_col, totals) = (reduction.zero_lane().is_some(), part.first, &mut part.totals[..]);
    let is_used = &mut part.is_used[..totals.len()];
    let (place, start) = (|&col: &u32| col as usize - first_col, totals.as_ptr());
    let later = if caches_spanned::<R::Total>(cols) >= 2 { cols.get(AHEAD..).unwrap_or_default() } else { &[] };
    scatter::for_each(
        cols,
        place,
        #[inline(always)]
        |i, place| {
            if let Some(&col) = later.get(i) {
                lanes::prefetch_line(start.wrapping_add(col as usize - first_col));
            }
            let term = reduction.widen(reduction.lift(values[first + i].clone()));
            let is_self_marking = has_zero && is_negative_zero(&term) == Some(false);
            let goes_on = is_self_marking || (std::mem::replace(&mut is_used[place], true) | has_zero);
            totals[place] = if goes_on { reduction.combine(totals[place].clone(), term) } else { term };
        },
    );
}

/// Appends the result of each of `cols` that any part has used.
fn join<T, R: Reduction<T>>(
    reduction: &R,
    parts: &[Totals<R::Total>],
    cols: Range<usize>,
    start: R::Total,
    out: &mut Filler<'_, R::Output>,
) -> Result<()> {
    let (mut totals, mut is_used) = (vec![start; cols.len()], vec![false; cols.len()]);
    for part in parts {
        let (here, there) = part.overlap(&cols);
        let pairs = totals[here.clone()].iter_mut().zip(&part.totals[there.clone()]);
        let (is_used, has_more) = (&mut is_used[here], &part.is_used[there]);
        if reduction.zero_lane().is_some() {
            pairs.for_each(|(total, more)| *total = reduction.combine(total.clone(), more.clone()));
        } else {
            for ((total, more), (&goes_on, _)) in pairs.zip(is_used.iter().zip(has_more)).filter(|(_, (_, has))| **has)
            {
                *total = if goes_on { reduction.combine(total.clone(), more.clone()) } else { more.clone() };
            }
        }
        is_used.iter_mut().zip(has_more).for_each(|(is_used, &has_more)| *is_used |= has_more);
    }
    let mut all_fit = true;
    let mut finish = |total: &R::Total| {
        all_fit &= reduction.fits(total);
        reduction.finish(total.clone())
    };
    if !is_used.iter().fold(true, |all, &is_used| all & is_used) {
        let used = &those_where(cols.len(), cols.len(), |place| is_used[place])?[..];
        out.extend_with(used.len(), |i| finish(&totals[used[i] as usize]));
    } else {
        out.extend_with(totals.len(), |i| finish(&totals[i]));
    }
    if all_fit { Ok(()) } else { Err(Error::overflow(R::NAME)) }
}
