//! From a list of entries, in any order and with repeats, to compressed rows.

use std::ops::Range;

use semilink_algebra::reduction::{finish_checked, total_of};
use semilink_algebra::{Element, Reduction, Result};
use semilink_kernel::Buffer;

use super::assemble::{Extent, Outline, Piece};
use super::distribute::distribute;
use super::plan::Picks;
use super::tasks::{Tasks, in_pieces};
use super::{Csr, Plan};

/// A list of cells, grouped by row.
pub struct Grouping {
    col_count: usize,
    offsets: Buffer<usize>,
    cols: Buffer<u32>,
    /// The place in the list of each of `cols`, unless the list was in the order of the rows.
    places: Option<Buffer<usize>>,
}

/// A cell that is listed again, and the places in the list of its first two mentions.
pub type Repeat = ((usize, usize), [usize; 2]);

impl Grouping {
    /// Groups the cells `(rows[i], cols[i])`, which lie inside `shape`.
    pub fn new(shape: [usize; 2], rows: &[u32], cols: Buffer<u32>) -> Result<Self> {
        assert_eq!(rows.len(), cols.len());
        if ascends(rows) {
            return Ok(Self { col_count: shape[1], offsets: run_starts(rows, shape[0])?, cols, places: None });
        }
        let dealt = distribute(shape[0], rows, &|entries, out| out.copy_from_slice(&cols[entries]), |place| place)?;
        Ok(Self { col_count: shape[1], offsets: dealt.offsets, cols: dealt.cols, places: Some(dealt.values) })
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
            Some(places) => picks.left.extended(mentions.len()).copy_from_slice(&places[mentions.clone()]),
            None => picks.left.extend_in_eights(mentions.len(), |i| mentions.start + i),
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
            let (cols, starts) = (&mut piece.indices[..], picks.right.spare(picks.left.len() + 1));
            // First whether each mention starts a row, and then how many entries come before it.
            let before = picks.sides.extended(cols.len() + 1);
            before.fill(0);
            piece.ends.iter().for_each(|&end| before[end] = 1);
            let (mut count, mut last) = (0, super::NONE);
            for mention in 0..cols.len() {
                let col = cols[mention];
                (cols[count], starts[count]) = (col, mention);
                count += usize::from((col != last) | (before[mention] == 1));
                last = col;
            }
            starts[count] = cols.len();
            if count < cols.len() {
                let mut entry = 0;
                for end in piece.ends.iter_mut() {
                    entry += starts[entry..=count].partition_point(|start| start < end);
                    *end = entry;
                }
            }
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
                let repeats = again.map(|i| ((row, piece.indices[i] as usize), [picks.left[i - 1], picks.left[i]]));
                earliest = repeats.chain(earliest).min_by_key(|&(_, [_, second])| second);
                start = end;
            }
        }
        Ok(earliest)
    }

    /// Each cell's values merged in the order of the list. `value` takes a place in the list.
    pub fn merge<T, R: Reduction<T>>(&self, value: impl Fn(usize) -> T + Sync, rule: &R) -> Result<Csr<R::Output>> {
        self.plan().run(&|picks, out| {
            let (places, starts) = (&picks.left[..], &picks.right[..]);
            out.reserve(starts.len());
            for bounds in starts.windows(2) {
                let total = match bounds[1] - bounds[0] {
                    1 => rule.widen(rule.lift(value(places[bounds[0]]))),
                    _ => total_of(rule, bounds[0]..bounds[1], &|i| value(places[i])),
                };
                out.push(finish_checked(rule, total)?);
            }
            Ok(())
        })
    }

    /// Each cell's first value.
    pub fn first<T: Element>(&self, values: &[T]) -> Result<Csr<T>> {
        self.merge(|place| values[place].clone(), &semilink_algebra::op::First)
    }
}

fn ascends(keys: &[u32]) -> bool {
    let pairs = keys.chunks(1024).zip(keys.get(1..).unwrap_or_default().chunks(1024));
    pairs.into_iter().all(|(block, next)| block.iter().zip(next).fold(true, |all, (key, next)| all & (key <= next)))
}

/// Where the run of each number below `distinct` starts in `keys`, which ascend, and then their length.
fn run_starts(keys: &[u32], distinct: usize) -> Result<Buffer<usize>> {
    in_pieces(distinct + 1, 16, &|numbers, out| {
        let [first, last] = [numbers.start, numbers.end - 1].map(|n| keys.partition_point(|&key| (key as usize) < n));
        out.extend_with(numbers.len(), |_| first);
        let starts = out.written();
        (first..last).for_each(|place| starts[keys[place] as usize + 1 - numbers.start] = place + 1);
        (1..starts.len()).for_each(|i| starts[i] = starts[i].max(starts[i - 1]));
    })
}
