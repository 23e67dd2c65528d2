//! From a list of entries, in any order and with repeats, to compressed rows.

use std::ops::Range;

use semilink_algebra::reduction::{combined, finish_checked};
use semilink_algebra::{Element, Reduction, Result};
use semilink_kernel::{Buffer, scatter};

use super::assemble::{Extent, Outline, Piece};
use super::cuts::Cuts;
use super::distribute::distribute;
use super::plan::Picks;
use super::tasks::{Tasks, in_pieces, running_sum};
use super::{Cells, Csr, Plan};

/// A list of cells, grouped by row.
pub struct Grouping {
    col_count: usize,
    /// Everything else counts the pieces between these as rows.
    cuts: Cuts,
    offsets: Buffer<usize>,
    cols: Buffer<u32>,
    places: Places,
}

/// The place in the list of each of the grouped cells.
enum Places {
    /// The list was in the order of the rows.
    Same,
    Narrow(Buffer<u32>),
    Wide(Buffer<usize>),
}

/// A cell that is listed again, and the places in the list of its first two mentions.
pub type Repeat = ((usize, usize), [usize; 2]);

impl Grouping {
    /// Groups the cells `(rows[i], cols[i])`, which lie inside `shape`.
    pub fn new([row_count, col_count]: [usize; 2], mut rows: Buffer<u32>, cols: Buffer<u32>) -> Result<Self> {
        assert_eq!(rows.len(), cols.len());
        let cuts = Cuts::of_long_rows(row_count, &mut rows, &cols)?;
        let row_count = row_count + cuts.len();
        let (offsets, cols, places) = if ascends(&rows) {
            (run_starts(&rows, row_count)?, cols, Places::Same)
        } else if u32::try_from(rows.len()).is_ok() {
            distributed(row_count, [rows, cols], |place| place as u32, Places::Narrow)?
        } else {
            distributed(row_count, [rows, cols], |place| place, Places::Wide)?
        };
        Ok(Self { col_count, cuts, offsets, cols, places })
    }

    /// The length of the list.
    pub(crate) fn len(&self) -> usize {
        self.cols.len()
    }

    fn tasks(&self) -> Tasks {
        Tasks::new(self.offsets.len() - 1, &|row| self.offsets[row])
    }

    /// Lists the mentions in some rows, by cell and then in the order given.
    fn sort(&self, rows: Range<usize>, piece: &mut Piece, picks: &mut Picks) -> Result<()> {
        let mentions = self.offsets[rows.start]..self.offsets[rows.end];
        piece.indices.extended(mentions.len()).copy_from_slice(&self.cols[mentions.clone()]);
        match &self.places {
            Places::Narrow(places) => {
                let wide = picks.left.extended(mentions.len()).iter_mut();
                wide.zip(&places[mentions.clone()]).for_each(|(wide, &place)| *wide = place as usize);
            }
            Places::Wide(places) => picks.left.extended(mentions.len()).copy_from_slice(&places[mentions.clone()]),
            Places::Same => picks.left.extend_in_eights(mentions.len(), |i| mentions.start + i),
        }
        let ends = piece.ends.extended(rows.len());
        ends.iter_mut().zip(&self.offsets[rows.start + 1..]).for_each(|(end, offset)| *end = offset - mentions.start);
        picks.ranker.sort_rows(ends, &mut piece.indices, &mut picks.left)
    }

    /// `left` has the places of all the mentions, and `right` where each entry's start among them.
    fn plan(&self) -> Plan<'_> {
        let outline = Outline { tasks: self.tasks(), bound: self.len(), extent: Extent::Rows(self.col_count) };
        Plan::new(outline, |rows, piece, picks| {
            self.sort(rows, piece, picks)?;
            let len = picks.left.len();
            let (cols, starts) = (&mut piece.indices[..], picks.right.spare(len + 1));
            // First whether each mention starts a row, and then how many entries come before it.
            let mut before = vec![0; len + 1];
            piece.ends.iter().for_each(|&end| before[end] = 1);
            let (mut count, mut last) = (0, super::NONE);
            for mention in 0..len {
                let (col, starts_row) = (cols[mention], std::mem::replace(&mut before[mention], count) == 1);
                (cols[count], starts[count]) = (col, mention);
                (count, last) = (count + usize::from((col != last) | starts_row), col);
            }
            (starts[count], before[len]) = (len, count);
            piece.ends.iter_mut().for_each(|end| *end = before[*end]);
            piece.indices.truncate(count);
            picks.right.advance(count + 1);
            Ok(())
        })
    }

    /// The earliest repeat.
    pub(crate) fn first_repeat(&self) -> Result<Option<Repeat>> {
        let mut earliest: Option<Repeat> = None;
        for rows in self.tasks().ranges {
            semilink_kernel::parallel::check_cancelled()?;
            let (mut piece, mut picks) = <(Piece, Picks)>::default();
            self.sort(rows.clone(), &mut piece, &mut picks)?;
            let mut start = 0;
            for (row, &end) in rows.zip(piece.ends.iter()) {
                let again = (start + 1..end).filter(|&i| piece.indices[i - 1] == piece.indices[i]);
                let repeats = again
                    .map(|i| ((self.cuts.row_of(row), piece.indices[i] as usize), [picks.left[i - 1], picks.left[i]]));
                earliest = repeats.chain(earliest).min_by_key(|&(_, [_, second])| second);
                start = end;
            }
        }
        Ok(earliest)
    }

    /// Each cell's values merged in the order of the list. `value` takes a place in the list.
    pub fn merge<T, R: Reduction<T>>(&self, value: impl Fn(usize) -> T + Sync, rule: &R) -> Result<Csr<R::Output>> {
        let pieces = self.plan().run(&|picks, out| {
            // Gathered in a loop with no branch, so that the cache misses overlap.
            let terms: Vec<_> = picks.left.iter().map(|&place| rule.widen(rule.lift(value(place)))).collect();
            out.reserve(picks.right.len());
            for bounds in picks.right.windows(2) {
                out.push(finish_checked(rule, combined(rule, bounds[0]..bounds[1], &|i| terms[i].clone()))?);
            }
            Ok(())
        })?;
        Ok(pieces.with_pattern(self.cuts.joined(pieces.pattern())?))
    }

    /// Each cell's first value.
    pub fn first<T: Element>(&self, values: &[T]) -> Result<Csr<T>> {
        self.merge(|place| values[place].clone(), &semilink_algebra::op::First)
    }
}

fn distributed<P: Element>(
    row_count: usize,
    [rows, cols]: [Buffer<u32>; 2],
    place: impl Fn(usize) -> P + Sync,
    places: fn(Buffer<P>) -> Places,
) -> Result<(Buffer<usize>, Buffer<u32>, Places)> {
    let bucketed = distribute(row_count, &rows, &|entries, out| out.copy_from_slice(&cols[entries]), place)?;
    drop((rows, cols));
    bucketed.dealt().map(|dealt| (dealt.offsets, dealt.cols, places(dealt.values)))
}

fn ascends(keys: &[u32]) -> bool {
    let pairs = keys.chunks(1024).zip(keys.get(1..).unwrap_or_default().chunks(1024));
    pairs.into_iter().all(|(block, next)| block.iter().zip(next).fold(true, |all, (key, next)| all & (key <= next)))
}

/// Where the run of each number below `distinct` starts in `keys`, which ascend, and then their length.
fn run_starts(keys: &[u32], distinct: usize) -> Result<Buffer<usize>> {
    in_pieces(distinct + 1, 16, &|numbers, out| {
        let [first, last] = [numbers.start, numbers.end - 1].map(|n| keys.partition_point(|&key| (key as usize) < n));
        out.extend_with(numbers.len(), |_| 0);
        let starts = out.written();
        scatter::count(&keys[first..last], |&key| key as usize + 1 - numbers.start, starts);
        running_sum(starts, first);
    })
}
