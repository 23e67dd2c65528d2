//! Where the entries of a matrix are.

use std::sync::Arc;

use semilink_algebra::Result;
use semilink_kernel::{Buffer, check_memory, parallel, scatter};

use super::bitmap::Bitmap;
use super::tasks::running_sum;
use super::{Compressed, tabulate};

/// Stands for no row or column. Every real one is smaller.
pub const NONE: u32 = u32::MAX;

/// A set of cells. In every form its entries are numbered row after row, so a change of form
/// leaves the values where they are.
#[derive(Clone)]
pub struct Pattern {
    rows: usize,
    cols: usize,
    form: Form,
}

#[derive(Clone)]
pub(crate) enum Form {
    Compressed(Compressed),
    Bitmap(Arc<Bitmap>),
    Full,
}

impl From<Compressed> for Pattern {
    fn from(rows: Compressed) -> Self {
        Self { rows: rows.rows(), cols: rows.cols(), form: Form::Compressed(rows) }
    }
}

impl Pattern {
    /// Every cell. Neither side may be above [`NONE`].
    pub fn full(rows: usize, cols: usize) -> Self {
        assert!(rows.max(cols) <= NONE as usize);
        Self { rows, cols, form: Form::Full }
    }

    /// One row with entries in the given columns, which ascend.
    pub fn single_row(cols: usize, indices: impl Into<Buffer<u32>>) -> Self {
        let indices = indices.into();
        Compressed::new(cols, Buffer::from(vec![0, indices.len()]), indices).into()
    }

    /// The diagonal of a square.
    pub fn diagonal(side: usize) -> Result<Self> {
        Ok(Compressed::new(side, Buffer::from_fn(side + 1, |i| i)?, Buffer::from_fn(side, |i| i as u32)?).into())
    }

    pub(super) fn from_bitmap(rows: usize, cols: usize, bitmap: impl Into<Arc<Bitmap>>) -> Self {
        Self { rows, cols, form: Form::Bitmap(bitmap.into()) }
    }

    #[inline]
    pub(crate) fn form(&self) -> &Form {
        &self.form
    }

    /// The number of rows.
    #[inline]
    pub fn rows(&self) -> usize {
        self.rows
    }

    /// The number of columns.
    #[inline]
    pub fn cols(&self) -> usize {
        self.cols
    }

    /// The number of entries.
    #[inline]
    pub fn nnz(&self) -> usize {
        match &self.form {
            Form::Compressed(rows) => rows.nnz(),
            Form::Bitmap(bitmap) => bitmap.nnz(),
            Form::Full => self.rows * self.cols,
        }
    }

    /// Whether every cell has an entry, whatever the form.
    pub fn is_complete(&self) -> bool {
        self.nnz() == self.rows * self.cols
    }

    /// Whether it is a single row or column, whose entries keep their order in its transpose.
    pub(crate) fn is_line(&self) -> bool {
        self.rows == 1 || self.cols == 1
    }

    pub(crate) fn bytes(&self) -> usize {
        match &self.form {
            Form::Compressed(rows) => rows.bytes(),
            Form::Bitmap(bitmap) => bitmap.bytes(),
            Form::Full => 0,
        }
    }

    /// The same entries as compressed rows, which are made unless it has that form.
    pub fn compressed(&self) -> Result<Compressed> {
        let cols = self.cols;
        match &self.form {
            Form::Compressed(rows) => Ok(rows.clone()),
            Form::Bitmap(bitmap) => bitmap.expanded(self.rows, cols),
            Form::Full => {
                let mut indices = Buffer::with_capacity(self.nnz())?;
                (0..self.rows).for_each(|_| indices.extend_with(cols, |col| col as u32));
                Ok(Compressed::new(cols, Buffer::from_fn(self.rows + 1, |row| row * cols)?, indices))
            }
        }
    }

    pub(super) fn bitmap(&self) -> Result<Arc<Bitmap>> {
        check_memory(self.rows as u128 * self.cols as u128 / 4, 1)?;
        match &self.form {
            Form::Compressed(rows) => Bitmap::of(rows).map(Arc::new),
            Form::Bitmap(bitmap) => Ok(Arc::clone(bitmap)),
            Form::Full => Bitmap::full(self.nnz()).map(Arc::new),
        }
    }

    pub(crate) fn to_bitmap(&self) -> Result<Self> {
        Ok(Self::from_bitmap(self.rows, self.cols, self.bitmap()?))
    }

    /// The number of the first entry of a row, which may be the one past the last.
    #[inline]
    pub(super) fn offset(&self, row: usize) -> usize {
        match &self.form {
            Form::Compressed(rows) => rows.offsets()[row],
            Form::Bitmap(bitmap) => bitmap.rank(row * self.cols),
            Form::Full => row * self.cols,
        }
    }

    /// The number of the entry at a cell.
    #[inline(always)]
    pub fn find(&self, row: usize, col: usize) -> Option<usize> {
        let cell = row * self.cols + col;
        match &self.form {
            Form::Compressed(rows) => Some(rows.offsets()[row] + rows.row(row).binary_search(&(col as u32)).ok()?),
            Form::Bitmap(bitmap) => bitmap.has(cell).then_some(bitmap.rank(cell)),
            Form::Full => Some(cell),
        }
    }

    /// The row and column of an entry.
    pub fn cell(&self, entry: usize) -> (usize, usize) {
        let cell = match &self.form {
            Form::Compressed(rows) => return (rows.row_of(entry), rows.indices()[entry] as usize),
            Form::Bitmap(bitmap) => bitmap.cell(entry),
            Form::Full => entry,
        };
        (cell / self.cols, cell % self.cols)
    }

    /// The row and column of each entry, in order.
    pub fn cells(&self) -> impl ExactSizeIterator<Item = (usize, usize)> + Clone {
        let (mut row, mut next) = (0, 0);
        (0..self.nnz()).map(move |entry| {
            let cell = match &self.form {
                Form::Compressed(rows) => {
                    while rows.offsets()[row + 1] <= entry {
                        row += 1;
                    }
                    return (row, rows.indices()[entry] as usize);
                }
                Form::Bitmap(bitmap) => bitmap.next_from(next),
                Form::Full => entry,
            };
            next = cell + 1;
            while (row + 1) * self.cols <= cell {
                row += 1;
            }
            (row, cell - row * self.cols)
        })
    }

    /// Whether the two are known to be equal, without a look at their entries.
    pub fn is_shared_with(&self, other: &Self) -> bool {
        (self.rows, self.cols) == (other.rows, other.cols)
            && match (&self.form, &other.form) {
                (Form::Compressed(left), Form::Compressed(right)) => left.is_shared_with(right),
                (Form::Bitmap(left), Form::Bitmap(right)) => Arc::ptr_eq(left, right),
                (left, right) => matches!((left, right), (Form::Full, Form::Full)),
            }
    }

    /// The rows that have entries.
    pub fn used_rows(&self) -> Result<Buffer<u32>> {
        those_where(if self.nnz() == 0 { 0 } else { self.rows }, self.nnz(), |row| {
            self.offset(row) < self.offset(row + 1)
        })
    }

    /// The columns that have entries.
    pub fn used_cols(&self) -> Result<Buffer<u32>> {
        if self.nnz() > 0 && self.is_complete() {
            return Ok(Buffer::from_fn(self.cols, |col| col as u32)?);
        }
        let rows = self.compressed()?;
        if self.rows == 1 || self.is_mostly_unused() {
            let mut used = rows.indices().to_vec();
            used.sort_unstable();
            used.dedup();
            return Ok(used.into());
        }
        // A bit for each column stays in the cache, where a byte may not. Each thread has its own.
        let threads = parallel::threads_for(self.nnz()).min(8);
        let mut shares: Vec<_> =
            rows.indices().chunks(self.nnz().div_ceil(threads).max(1)).map(|cols| (cols, Vec::new())).collect();
        parallel::run_parts(threads, &mut shares, |shares| {
            for (cols, bits) in shares {
                *bits = vec![0u64; self.cols.div_ceil(64)];
                for (number, block) in (1usize..).zip(cols.chunks(1 << 16)) {
                    scatter::set_bits(bits, block);
                    let is_due = number.is_power_of_two() && number << 16 > self.cols;
                    if is_due && bits.iter().map(|word| word.count_ones() as usize).sum::<usize>() == self.cols {
                        break;
                    }
                }
            }
            Result::<()>::Ok(())
        })?;
        let word = |i: usize| shares.iter().fold(0, |word, (_, bits)| word | bits[i]);
        let bits = Buffer::from_fn(self.cols.div_ceil(64), word)?;
        those_where(self.cols, self.nnz(), |col| bits[col / 64] >> (col % 64) & 1 == 1)
    }

    /// Whether a table over the columns would cost more than a search for each entry.
    fn is_mostly_unused(&self) -> bool {
        self.cols / 64 > self.nnz()
    }

    /// Only the given rows, which ascend and include all that have entries.
    pub(crate) fn with_only_rows(&self, kept: &[u32]) -> Result<Self> {
        if kept.is_empty() {
            return Ok(Self::full(0, self.cols));
        }
        let rows = self.compressed()?;
        let offset = |i: usize| kept.get(i).map_or(rows.nnz(), |&row| rows.offsets()[row as usize]);
        Ok(rows.with_offsets(tabulate(kept.len() + 1, offset)?).into())
    }

    /// Like [`with_only_rows`](Self::with_only_rows), for the columns.
    pub(crate) fn with_only_cols(&self, kept: &[u32]) -> Result<Self> {
        if self.rows * kept.len() == self.nnz() {
            Ok(Self::full(self.rows, kept.len()))
        } else if self.is_mostly_unused() {
            Ok(self.compressed()?.with_cols(kept.len(), |col| kept.partition_point(|&used| used < col) as u32)?.into())
        } else {
            self.with_cols_at(&places_in(kept, self.cols)?, kept.len())
        }
    }

    /// The same entries with row `i` as row `places[i]` of `rows`. Places ascend.
    pub fn with_rows_at(&self, places: &[u32], rows: usize) -> Result<Self> {
        let own = self.compressed()?;
        let mut offsets = Buffer::filled(rows + 1, 0)?;
        let lens = &mut offsets[1..];
        places.iter().zip(own.offsets().windows(2)).for_each(|(&place, row)| lens[place as usize] = row[1] - row[0]);
        running_sum(&mut offsets, 0);
        Ok(own.with_offsets(offsets).into())
    }

    /// Like [`with_rows_at`](Self::with_rows_at), for the columns. An empty one may have any place.
    pub fn with_cols_at(&self, places: &[u32], cols: usize) -> Result<Self> {
        Ok(self.compressed()?.with_cols(cols, |col| places[col as usize])?.into())
    }
}

/// The numbers below `len` that satisfy `holds`, of which there are at most `most`.
pub(super) fn those_where(len: usize, most: usize, holds: impl Fn(usize) -> bool) -> Result<Buffer<u32>> {
    let (mut found, mut block) = (Buffer::with_capacity(len.min(most))?, [0; 256]);
    for numbers in parallel::chunks(0..len, block.len()) {
        let mut count = 0;
        for number in numbers {
            block[count % 256] = number as u32;
            count += usize::from(holds(number));
        }
        found.extend_with(count, |i| block[i % 256]);
    }
    Ok(found)
}

/// For each of `len` things, its place in `kept`, or [`NONE`].
pub(crate) fn places_in(kept: &[u32], len: usize) -> Result<Buffer<u32>> {
    let mut places = Buffer::filled(len, NONE)?;
    kept.iter().zip(0..).for_each(|(&thing, place)| places[thing as usize] = place);
    Ok(places)
}
