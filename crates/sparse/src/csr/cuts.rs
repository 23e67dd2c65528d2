//! Cutting the long rows of a list of cells into pieces, so that each sorts in the cache and threads can share them.

use semilink_algebra::Result;
use semilink_kernel::parallel;

use super::{NONE, Pattern};

/// A piece has about this many cells, of which this many are looked at to find where to cut.
const PIECE: usize = 1 << 14;
const SAMPLED: usize = 8;

/// The cells, as row and then column, that start a piece but not a row. They ascend.
pub(super) struct Cuts(Vec<u64>);

#[inline(always)]
fn word(row: u32, col: u32) -> u64 {
    u64::from(row) << 32 | u64::from(col)
}

impl Cuts {
    /// Chooses cuts, and turns each of `rows` into the number of its cell's piece.
    pub fn of_long_rows(row_count: usize, rows: &mut [u32], cols: &[u32]) -> Result<Self> {
        const GAP: usize = PIECE / SAMPLED;
        // The jitter keeps a period in the data from hiding most of it.
        let places = (0..rows.len() / GAP).map(|i| i * GAP + i * 7919 % GAP);
        let mut sample: Vec<_> = places.map(|place| word(rows[place], cols[place])).collect();
        sample.sort_unstable();
        let marks: Vec<_> = sample.into_iter().step_by(SAMPLED).collect();
        // A cell that is marked twice is listed very often, and gets a piece to itself.
        let in_one_row = marks.windows(2).filter(|pair| pair[0] >> 32 == pair[1] >> 32);
        let mut cuts: Vec<_> = in_one_row.flat_map(|pair| [pair[1], pair[1] + u64::from(pair[0] == pair[1])]).collect();
        cuts.sort_unstable();
        cuts.dedup();
        cuts.retain(|&cut| cut as u32 != 0);
        if cuts.is_empty() || row_count + cuts.len() > NONE as usize {
            return Ok(Self(Vec::new()));
        }
        let (threads, parts) = (parallel::threads_for(4 * rows.len()), rows.chunks_mut(PIECE).zip(cols.chunks(PIECE)));
        parallel::run_parts(threads, parts, |parts| {
            for (rows, cols) in parts {
                rows.chunks_mut(8).zip(cols.chunks(8)).for_each(|(rows, cols)| add_cuts_before(&cuts, rows, cols));
            }
            Result::<()>::Ok(())
        })?;
        Ok(Self(cuts))
    }

    pub fn len(&self) -> usize {
        self.0.len()
    }

    fn first_piece(&self, row: usize) -> usize {
        row + self.0.partition_point(|&cut| ((cut >> 32) as usize) < row)
    }

    pub fn row_of(&self, piece: usize) -> usize {
        piece - self.0.iter().zip(1..).filter(|&(&cut, number)| (cut >> 32) as usize + number <= piece).count()
    }

    /// The pattern whose rows are these pieces, with those of each row joined again.
    pub fn joined(&self, pieces: &Pattern) -> Result<Pattern> {
        if self.0.is_empty() {
            return Ok(pieces.clone());
        }
        let pieces = pieces.compressed()?;
        let offsets = super::tabulate(pieces.rows() - self.len() + 1, |row| pieces.offsets()[self.first_piece(row)])?;
        Ok(pieces.with_offsets(offsets).into())
    }
}

/// Up to eight binary searches go in step, so that their waits overlap.
#[inline(always)]
fn add_cuts_before(cuts: &[u64], rows: &mut [u32], cols: &[u32]) {
    let mut words = [0; 8];
    words.iter_mut().zip(rows.iter().zip(cols)).for_each(|(each, (&row, &col))| *each = word(row, col));
    let (mut bases, mut len) = ([0; 8], cuts.len());
    while len > 1 {
        for (base, word) in bases.iter_mut().zip(words) {
            *base = std::hint::select_unpredictable(cuts[*base + len / 2] <= word, *base + len / 2, *base);
        }
        len -= len / 2;
    }
    for (row, (base, word)) in rows.iter_mut().zip(bases.into_iter().zip(words)) {
        *row += base as u32 + u32::from(cuts[base] <= word);
    }
}
