//! Which entries of two patterns of one shape meet.

use std::hint::select_unpredictable;
use std::ops::Range;

use semilink_algebra::{Error, Result};
use semilink_kernel::{Buffer, Isa, check_entries};

use super::assemble::{Extent, Outline, Piece};
use super::bitmap::Bitmap;
use super::plan::Picks;
use super::tasks::Tasks;
use super::{Compressed, Form, NONE, Pattern, Plan};

/// The bits of [`Picks::sides`].
pub(super) const LEFT: u8 = 1;
pub(super) const RIGHT: u8 = 2;

/// A row this many times as long as the other is searched, and not read.
const LOPSIDED: usize = 8;

/// The place of the first of `cols` that is not below `col`, found in steps that double.
#[inline(always)]
pub(super) fn gallop(cols: &[u32], col: u32) -> usize {
    let mut end = 8;
    while end < cols.len() && cols[end - 1] < col {
        end *= 2;
    }
    let start = if end == 8 { 0 } else { end / 2 };
    start + cols[start..end.min(cols.len())].partition_point(|&other| other < col)
}

fn assert_aligned(left: &Pattern, right: &Pattern) {
    assert_eq!((left.rows(), left.cols()), (right.rows(), right.cols()), "the operands were aligned");
}

fn outline(left: &Compressed, right: &Compressed, bound: usize) -> Outline {
    let tasks = Tasks::new(left.rows(), &|row| left.offsets()[row] + right.offsets()[row]);
    Outline { tasks, bound, extent: Extent::Rows(left.cols()) }
}

/// If both have the same entries in these rows, makes those the piece.
fn copy_if_equal(left: &Compressed, right: &Compressed, rows: &Range<usize>, piece: &mut Piece) -> bool {
    let (a, b) = (left.span(rows), right.span(rows));
    let [a_ends, b_ends] = [left, right].map(|side| &side.offsets()[rows.start + 1..=rows.end]);
    let is_equal = left.indices()[a.clone()] == right.indices()[b.clone()]
        && a_ends.iter().zip(b_ends).fold(true, |all, (x, y)| all & (x - a.start == y - b.start));
    if is_equal {
        piece.indices.extended(a.len()).copy_from_slice(&left.indices()[a.clone()]);
        piece.ends.extended(rows.len()).iter_mut().zip(a_ends).for_each(|(end, offset)| *end = offset - a.start);
    }
    is_equal
}

impl Plan<'_> {
    /// The cells that either has.
    pub fn union(left: &Pattern, right: &Pattern) -> Result<Self> {
        assert_aligned(left, right);
        let (Form::Compressed(left), Form::Compressed(right)) = (left.form().clone(), right.form().clone()) else {
            return Self::union_of_bitmaps(left, right);
        };
        Ok(Self::new(outline(&left, &right, left.nnz() + right.nnz()), move |rows, piece, picks| {
            let (a, b) = (left.span(&rows), right.span(&rows));
            picks.left.push(a.start);
            picks.right.push(b.start);
            if copy_if_equal(&left, &right, &rows, piece) {
                picks.sides.extended(a.len()).fill(LEFT | RIGHT);
                return Ok(());
            }
            let (cols, sides) = (piece.indices.spare(a.len() + b.len()), picks.sides.spare(a.len() + b.len()));
            let mut count = 0;
            for row in rows {
                let (a, b, mut i, mut j) = (left.row(row), right.row(row), 0, 0);
                // A row that has ended reads as NONE, so that one loop does all, and is mispredicted once.
                while (i < a.len()) | (j < b.len()) {
                    let (x, y) = (at_or_none(a, i), at_or_none(b, j));
                    (cols[count], sides[count]) = (x.min(y), (u8::from(x <= y) * LEFT) | (u8::from(y <= x) * RIGHT));
                    (i, j, count) = (i + usize::from(x <= y), j + usize::from(y <= x), count + 1);
                }
                piece.ends.push(count);
            }
            piece.indices.advance(count);
            picks.sides.advance(count);
            Ok(())
        }))
    }

    fn union_of_bitmaps(left: &Pattern, right: &Pattern) -> Result<Self> {
        let (a, b) = (left.bitmap()?, right.bitmap()?);
        let either = Bitmap::new(Buffer::from_fn(a.words().len(), |word| a.words()[word] | b.words()[word])?)?;
        let tasks = Tasks::new(a.words().len(), &|word| either.before_word(word));
        let (bound, pattern) = (either.nnz(), Pattern::from_bitmap(left.rows(), left.cols(), either));
        Ok(Self::new(Outline { tasks, bound, extent: Extent::Known(pattern) }, move |words, _, picks| {
            picks.left.push(a.before_word(words.start));
            picks.right.push(b.before_word(words.start));
            for (&x, &y) in a.words()[words.clone()].iter().zip(&b.words()[words]) {
                let mut rest = x | y;
                for side in picks.sides.extended(rest.count_ones() as usize) {
                    let bit = rest & rest.wrapping_neg();
                    *side = (u8::from(x & bit != 0) * LEFT) | (u8::from(y & bit != 0) * RIGHT);
                    rest ^= bit;
                }
            }
            Ok(())
        }))
    }

    /// The cells that both have.
    pub fn intersection(left: &Pattern, right: &Pattern) -> Result<Self> {
        assert_aligned(left, right);
        let (a, b) = match (left.form(), right.form()) {
            (Form::Compressed(a), Form::Compressed(b)) => (a.clone(), b.clone()),
            (Form::Compressed(_), _) => return Self::look_up(left, right, true, false),
            (_, Form::Compressed(_)) => return Self::look_up(right, left, true, true),
            _ if left.nnz() <= right.nnz() => return Self::look_up(left, right, true, false),
            _ => return Self::look_up(right, left, true, true),
        };
        Ok(Self::new(outline(&a, &b, a.nnz().min(b.nnz())), move |rows, piece, picks| {
            let (a_span, b_span) = (a.span(&rows), b.span(&rows));
            if copy_if_equal(&a, &b, &rows, piece) {
                picks.left.extend_in_eights(a_span.len(), |i| a_span.start + i);
                picks.right.extend_in_eights(a_span.len(), |i| b_span.start + i);
                return Ok(());
            }
            let room = a_span.len().min(b_span.len()) + 1;
            let (on_left, on_right, mut count) = (picks.left.spare(room), picks.right.spare(room), 0);
            for row in rows {
                let (x, y) = (a.range(row), b.range(row));
                count += if x.len() <= y.len() {
                    meet((a.indices(), x), (b.indices(), y), &mut on_left[count..], &mut on_right[count..])
                } else {
                    meet((b.indices(), y), (a.indices(), x), &mut on_right[count..], &mut on_left[count..])
                };
                piece.ends.push(count);
            }
            piece.indices.extended(count).iter_mut().zip(&*on_left).for_each(|(col, &entry)| *col = a.indices()[entry]);
            picks.left.advance(count);
            picks.right.advance(count);
            Ok(())
        }))
    }

    /// The cells that only the left one has.
    pub fn difference(left: &Pattern, right: &Pattern) -> Result<Self> {
        assert_aligned(left, right);
        let Form::Compressed(b) = right.form().clone() else { return Self::look_up(left, right, false, false) };
        let a = left.compressed()?;
        Ok(Self::new(outline(&a, &b, a.nnz()), move |rows, piece, picks| {
            let room = a.span(&rows).len();
            let (cols, entries, mut count) = (piece.indices.spare(room), picks.left.spare(room), 0);
            for row in rows {
                let (Range { start: mut i, end }, others, mut j) = (a.range(row), b.row(row), 0);
                let searches = others.len() / LOPSIDED > end - i;
                while i < end {
                    let x = a.indices()[i];
                    j += if searches { gallop(&others[j..], x) } else { 0 };
                    let y = at_or_none(others, j);
                    (cols[count], entries[count]) = (x, i);
                    (i, j, count) = (i + usize::from(x <= y), j + usize::from(y <= x), count + usize::from(x < y));
                }
                piece.ends.push(count);
            }
            piece.indices.advance(count);
            picks.left.advance(count);
            Ok(())
        }))
    }

    /// The entries of `listed` that are in `table`, or else those that are not.
    fn look_up(listed: &Pattern, table: &Pattern, wanted: bool, listed_is_right: bool) -> Result<Self> {
        let (listed, table) = (listed.compressed()?, table.clone());
        Ok(Self::new(outline(&listed, &listed, listed.nnz()), move |rows, piece, Picks { left, right, .. }| {
            let (own, other) = if listed_is_right { (right, left) } else { (left, right) };
            let room = listed.span(&rows).len();
            let (cols, own_entries, other_entries) = (piece.indices.spare(room), own.spare(room), other.spare(room));
            let mut count = 0;
            Isa::current().vectorize(
                #[inline(always)]
                || {
                    for row in rows {
                        for (entry, &col) in listed.range(row).zip(listed.row(row)) {
                            let found = table.find(row, col as usize);
                            (cols[count], own_entries[count], other_entries[count]) = (col, entry, found.unwrap_or(0));
                            count += usize::from(found.is_some() == wanted);
                        }
                        piece.ends.push(count);
                    }
                },
            );
            piece.indices.advance(count);
            own.advance(count);
            other.advance(count);
            Ok(())
        }))
    }

    /// The Kronecker product: a copy of the right one for each entry of the left one.
    pub fn kronecker(left: &Pattern, right: &Pattern) -> Result<Self> {
        check_entries(left.nnz() as u128 * right.nnz() as u128, size_of::<u32>())?;
        let shape = [left.rows() * right.rows(), left.cols() * right.cols()];
        if shape.iter().any(|&side| side > NONE as usize) {
            return Err(Error::too_large(&shape));
        }
        let (a, b) = (left.compressed()?, right.compressed()?);
        // A whole row is listed at once, in working space that takes several times its own size.
        let longest = |rows: &Compressed| (0..rows.rows()).map(|row| rows.range(row).len()).max().unwrap_or(0) as u128;
        check_entries(longest(&a) * longest(&b), 64)?;
        let tasks = Tasks::new(shape[0], &|row| match row.checked_div(b.rows()).filter(|&outer| outer < a.rows()) {
            Some(outer) => a.offsets()[outer] * b.nnz() + a.range(outer).len() * b.offsets()[row % b.rows()],
            None => a.nnz() * b.nnz(),
        });
        let outline = Outline { tasks, bound: a.nnz() * b.nnz(), extent: Extent::Rows(shape[1]) };
        Ok(Self::new(outline, move |rows, piece, picks| {
            for (outer, inner) in rows.map(|row| (row / b.rows(), row % b.rows())) {
                let (block, first) = (b.row(inner), b.offsets()[inner]);
                for (entry, &col) in a.range(outer).zip(a.row(outer)) {
                    let cols = piece.indices.extended(block.len());
                    cols.iter_mut().zip(block).for_each(|(out, within)| *out = col * b.cols() as u32 + within);
                    picks.left.extend_in_eights(block.len(), |_| entry);
                    picks.right.extend_in_eights(block.len(), |i| first + i);
                }
                piece.end_row();
            }
            Ok(())
        }))
    }
}

#[inline(always)]
fn at_or_none(cols: &[u32], place: usize) -> u32 {
    // A choice between addresses, since a choice between loads would be a branch.
    let address = select_unpredictable(place < cols.len(), cols.get(place..).unwrap_or_default(), &[NONE]);
    address[0]
}

/// Lists the pairs of entries with one column, and counts them. The outputs need one spare slot.
#[inline(always)]
fn meet(
    (short_cols, short): (&[u32], Range<usize>),
    (long_cols, long): (&[u32], Range<usize>),
    on_short: &mut [usize],
    on_long: &mut [usize],
) -> usize {
    let (short_cols, long_cols) = (&short_cols[..short.end], &long_cols[..long.end]);
    let (mut i, mut j, mut count) = (short.start, long.start, 0);
    if long.len() / LOPSIDED > short.len() {
        for i in short {
            j += gallop(&long_cols[j..], short_cols[i]);
            (on_short[count], on_long[count]) = (i, j);
            count += usize::from(long_cols.get(j) == Some(&short_cols[i]));
        }
        return count;
    }
    while let (Some(x), Some(y)) = (short_cols.get(i), long_cols.get(j)) {
        (on_short[count], on_long[count]) = (i, j);
        (i, j, count) = (i + usize::from(x <= y), j + usize::from(y <= x), count + usize::from(x == y));
    }
    count
}
