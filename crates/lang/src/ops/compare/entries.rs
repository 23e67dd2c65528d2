//! Comparing two sparse or keyed arrays, entry by entry.

use semilink_dense::compare::{Rule, Scan};
use semilink_io::{AnyCells, AnySparse};
use semilink_kernel::{Buffer, parallel};
use semilink_sparse::{Cells, Pattern};

use super::{Place, Tally, numbers};
use crate::Result;

/// An entry that only one array has does not match, whatever its value.
pub(super) fn tally(found: &AnySparse, expected: &AnySparse, rule: Rule) -> Result<Tally> {
    let mut tally = Tally::default();
    // Aligning two arrays renumbers their labels, but not their entries.
    found.combine(expected, |left, right| {
        let shared = shared_entries(left.pattern(), right.pattern())?;
        let (left_shared, right_shared) = (only(left, &shared[0])?, only(right, &shared[1])?);
        let values = compare_values(&left_shared, &right_shared, rule)?;
        let on_left = |entry: usize| {
            let (row, col) = left_shared.pattern().cell(entry);
            left.pattern().find(row, col).expect("a shared entry is on both sides")
        };
        let first_alone = |shared: &[bool]| shared.iter().position(|&is_shared| !is_shared);
        let candidates = [
            (found, left, values.first.map(on_left)),
            (found, left, first_alone(&shared[0])),
            (expected, right, first_alone(&shared[1])),
        ];
        let first = candidates
            .into_iter()
            .filter_map(|(array, aligned, entry)| Some((aligned.pattern().cell(entry?), array, entry?)))
            .min_by_key(|&(cell, ..)| cell);
        let both = left_shared.pattern().nnz();
        let total = left.pattern().nnz() + right.pattern().nnz() - both;
        tally = Tally {
            total,
            count: total - both + values.count,
            first: first.map(|(_, array, entry)| Place::of_entry(array, entry)),
            greatest: values.greatest.map(|(distance, entry)| (distance, Place::of_entry(found, on_left(entry)))),
        };
        Result::Ok(left.clone())
    })?;
    Ok(tally)
}

/// For each entry of two aligned patterns, whether the other has one in the same cell.
fn shared_entries(left: &Pattern, right: &Pattern) -> Result<[Buffer<bool>; 2]> {
    let (left, right) = (left.compressed()?, right.compressed()?);
    let is_same = left.offsets() == right.offsets() && left.indices() == right.indices();
    let [mut on_left, mut on_right] = [Buffer::filled(left.nnz(), is_same)?, Buffer::filled(right.nnz(), is_same)?];
    for rows in parallel::chunks(0..if is_same { 0 } else { left.rows() }, 1024) {
        parallel::check_cancelled()?;
        for row in rows {
            let (a, b) = (left.row(row), right.row(row));
            let (a_shared, b_shared) = (&mut on_left[left.range(row)], &mut on_right[right.range(row)]);
            let (mut i, mut j) = (0, 0);
            while let (Some(x), Some(y)) = (a.get(i), b.get(j)) {
                (a_shared[i], b_shared[j]) = (x == y, x == y);
                (i, j) = (i + usize::from(x <= y), j + usize::from(y <= x));
            }
        }
    }
    Ok([on_left, on_right])
}

fn only(cells: &AnyCells, kept: &[bool]) -> Result<AnyCells> {
    Ok(if kept.contains(&false) { cells.filter(|entry| kept[entry])? } else { cells.clone() })
}

/// The entries whose values do not match, by their numbers.
#[derive(Default)]
struct Unmatched {
    count: usize,
    first: Option<usize>,
    greatest: Option<(f64, usize)>,
}

/// For two arrays of one pattern. Text is a set of one, as for `==`, and never matches a number.
fn compare_values(left: &AnyCells, right: &AnyCells, rule: Rule) -> Result<Unmatched> {
    let len = left.pattern().nnz();
    let unmatched = |differs: &dyn Fn(usize) -> bool| {
        let first = (0..len).find(|&entry| differs(entry));
        let count = first.map_or(0, |first| (first..len).filter(|&entry| differs(entry)).count());
        Unmatched { count, first, greatest: None }
    };
    Ok(match (left, right) {
        (AnyCells::Numbers(_, a), AnyCells::Numbers(_, b)) => {
            Scan::new(numbers(a), numbers(b), rule).differences()?.map_or_else(Unmatched::default, |all| Unmatched {
                count: all.count,
                first: Some(all.first),
                greatest: Some((all.greatest, all.greatest_at)),
            })
        }
        (AnyCells::Numbers(..), _) | (_, AnyCells::Numbers(..)) => unmatched(&|_| true),
        (AnyCells::Text(a), AnyCells::Text(b)) => unmatched(&|entry| a.values()[entry] != b.values()[entry]),
        _ => {
            let (a, b) = (left.sets()?, right.sets()?);
            unmatched(&|entry| a.values()[entry] != b.values()[entry])
        }
    })
}
