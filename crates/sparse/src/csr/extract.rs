//! Taking listed rows and columns.

use std::ops::Range;

use semilink_algebra::{Error, Result};
use semilink_kernel::{Buffer, Isa, lanes, sort};

use super::assemble::{Extent, Outline, Piece};
use super::plan::Picks;
use super::tasks::{Tasks, accumulate};
use super::{Compressed, Form, NONE, Pattern, Plan, tabulate};

/// How the places of a source column in the list are found.
enum Columns {
    All,
    /// The list is a range.
    Between(u32, u32),
    /// `first` has the first place of each column, and `next` the one after each place, if any repeats.
    Table {
        first: Buffer<u32>,
        next: Option<Buffer<u32>>,
    },
    /// Each listed column and its place, in order. It is for rows with too few entries to pay for a table.
    Sorted(Buffer<(u32, u32)>),
}

impl Columns {
    fn of(list: Option<&[u32]>, cols: usize, entries: usize) -> Result<Self> {
        let Some(list) = list else { return Ok(Self::All) };
        if let (Some(&low), Some(&high)) = (list.first(), list.last())
            && high != NONE
            && list.iter().enumerate().all(|(place, &col)| col as usize == low as usize + place)
        {
            return Ok(Self::Between(low, high));
        }
        if cols / 32 > entries + list.len() {
            let mut pairs = Buffer::from_fn(list.len(), |place| (list[place], place as u32))?;
            sort::unstable_by(&mut pairs, &Ord::cmp)?;
            return Ok(Self::Sorted(pairs));
        }
        let (mut first, mut next) = (Buffer::filled(cols, NONE)?, Buffer::filled(list.len(), NONE)?);
        for (place, &col) in list.iter().enumerate().rev().filter(|&(_, &col)| col != NONE) {
            next[place] = std::mem::replace(&mut first[col as usize], place as u32);
        }
        Ok(Self::Table { first, next: next.iter().any(|&place| place != NONE).then_some(next) })
    }

    /// The most places that one column has.
    fn most_places(&self) -> usize {
        match self {
            Self::All | Self::Between(..) | Self::Table { next: None, .. } => 1,
            Self::Table { first, next: Some(next) } => {
                let places = |&first: &u32| {
                    std::iter::successors(Some(first), |&place| next.get(place as usize).copied()).count() - 1
                };
                first.iter().map(places).max().unwrap_or(1)
            }
            Self::Sorted(pairs) => {
                let runs = pairs.chunk_by(|a, b| a.0 == b.0).filter(|run| run[0].0 != NONE);
                runs.map(<[_]>::len).max().unwrap_or(1)
            }
        }
    }

    /// Appends what is taken from one row, in any order.
    #[inline(always)]
    fn take(&self, indices: &[u32], entries: Range<usize>, piece: &mut Piece, picks: &mut Picks) {
        let row = &indices[entries.clone()];
        let mut push = |place: u32, entry: usize| {
            piece.indices.push(place);
            picks.left.push(entry);
        };
        match self {
            Self::All => {
                piece.indices.extend_from_start(&indices[entries.start..], row.len());
                picks.left.extend_in_eights(row.len(), |i| entries.start + i);
            }
            &Self::Between(low, high) if row.len() > 32 => {
                let (start, end) = (row.partition_point(|&col| col < low), row.partition_point(|&col| col <= high));
                let places = piece.indices.extended(end - start);
                places.iter_mut().zip(&row[start..]).for_each(|(place, col)| *place = col - low);
                picks.left.extend_in_eights(end - start, |i| entries.start + start + i);
            }
            &Self::Between(low, high) => {
                keep_placed(row, entries.start, piece, picks, |col| {
                    (col.wrapping_sub(low), col.wrapping_sub(low) <= high - low)
                });
            }
            Self::Table { first, next: None } => {
                keep_placed(row, entries.start, piece, picks, |col| (first[col as usize], first[col as usize] != NONE));
            }
            Self::Table { first, next: Some(next) } => {
                for (&col, entry) in row.iter().zip(entries) {
                    let mut place = first[col as usize];
                    while place != NONE {
                        push(place, entry);
                        place = next[place as usize];
                    }
                }
            }
            Self::Sorted(pairs) => {
                for (&col, entry) in row.iter().zip(entries) {
                    let run = &pairs[pairs.partition_point(|pair| pair.0 < col)..];
                    run.iter().take_while(|pair| pair.0 == col).for_each(|pair| push(pair.1, entry));
                }
            }
        }
    }
}

/// `place` gives a column's place, and whether it has one.
#[inline(always)]
fn keep_placed(row: &[u32], first: usize, piece: &mut Piece, picks: &mut Picks, place: impl Fn(u32) -> (u32, bool)) {
    let (places, entries, mut count) = (piece.indices.spare(row.len()), picks.left.spare(row.len()), 0);
    for (i, &col) in row.iter().enumerate() {
        let (place, is_taken) = place(col);
        (places[count], entries[count]) = (place, first + i);
        count += usize::from(is_taken);
    }
    piece.indices.advance(count);
    picks.left.advance(count);
}

impl<'a> Plan<'a> {
    pub(super) fn extract(pattern: &Pattern, rows: Option<&'a [u32]>, cols: Option<&'a [u32]>) -> Result<Self> {
        let shape = [rows.map_or(pattern.rows(), <[u32]>::len), cols.map_or(pattern.cols(), <[u32]>::len)];
        if shape.iter().any(|&side| side > NONE as usize) {
            return Err(Error::too_large(&shape));
        }
        let looks_up = match pattern.form() {
            Form::Compressed(source) => shape[1] * 16 < source.nnz() / source.rows().max(1),
            _ => shape[0] * shape[1] <= pattern.rows() * pattern.cols(),
        };
        if looks_up {
            return Ok(Self::by_looking_up(pattern.clone(), rows, cols, shape));
        }
        Self::by_reading(pattern.compressed()?, rows, cols, shape)
    }

    fn by_looking_up(pattern: Pattern, rows: Option<&'a [u32]>, cols: Option<&'a [u32]>, shape: [usize; 2]) -> Self {
        let tasks = Tasks::new(shape[0], &|row| row * shape[1]);
        let outline = Outline { tasks, bound: shape[0] * shape[1], extent: Extent::Rows(shape[1]) };
        let source = |list: Option<&[u32]>, i: usize| list.map_or(i as u32, |list| list[i]);
        Self::new(outline, move |range, piece, picks| {
            for row in range.map(|i| source(rows, i)) {
                for place in 0..if row == NONE { 0 } else { shape[1] } {
                    let col = Some(source(cols, place)).filter(|&col| col != NONE);
                    if let Some(entry) = col.and_then(|col| pattern.find(row as usize, col as usize)) {
                        piece.indices.push(place as u32);
                        picks.left.push(entry);
                    }
                }
                piece.end_row();
            }
            Ok(())
        })
    }

    fn by_reading(
        source: Compressed,
        rows: Option<&'a [u32]>,
        cols: Option<&[u32]>,
        shape: [usize; 2],
    ) -> Result<Self> {
        let entries_of = move |source: &Compressed, i: usize| match rows.map_or(Some(&(i as u32)), |rows| rows.get(i)) {
            Some(&row) if (row as usize) < source.rows() => source.range(row as usize),
            _ => 0..0,
        };
        let mut before = tabulate(shape[0] + 1, |i| entries_of(&source, i).len())?;
        let entries = accumulate(&mut before);
        let columns = Columns::of(cols, source.cols(), entries)?;
        let is_ordered = cols.is_none_or(|cols| cols.iter().filter(|&&col| col != NONE).is_sorted());
        let copies = columns.most_places();
        let bound = (shape[0] * shape[1]).min(entries.saturating_mul(copies));
        let outline = Outline {
            tasks: Tasks::new(shape[0], &|i| before[i].saturating_mul(copies)),
            bound,
            extent: Extent::Rows(shape[1]),
        };
        Ok(Self::new(outline, move |range, piece, picks| {
            Isa::current().vectorize(
                #[inline(always)]
                || {
                    for i in range {
                        lanes::prefetch(source.indices().as_ptr().wrapping_add(entries_of(&source, i + 8).start), 32);
                        columns.take(source.indices(), entries_of(&source, i), piece, picks);
                        piece.end_row();
                    }
                },
            );
            if is_ordered { Ok(()) } else { picks.ranker.sort_rows(&piece.ends, &mut piece.indices, &mut picks.left) }
        }))
    }
}
