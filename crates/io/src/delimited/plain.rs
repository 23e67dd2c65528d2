//! The scan that takes any text, one record after another.

use semilink_assoc::Listing;
use semilink_assoc::table::{Column, Data};
use semilink_kernel::{check_memory, parallel};

use super::layout::Layout;
use super::records::Records;
use crate::error::Result;

/// Each wanted column as text. All the cells of a record that lacks a key are empty.
pub(super) fn scan(text: &str, layout: &Layout<'_>) -> Result<Vec<Column>> {
    // Faults are sought first, so that a file too large for this scan still gets its line named.
    let (mut records, mut count) = (Records::new(text, layout.data_start, layout.dialect), 0usize);
    while records.advance()? {
        layout.check_width(&records)?;
        count += 1;
        if count.is_multiple_of(4096) {
            parallel::check_cancelled()?;
        }
    }
    check_memory(4 * text.len() as u128 + 24 * count as u128 * layout.selection.wanted.len() as u128, 1)?;

    let mut listings: Vec<_> = layout.selection.wanted.iter().map(|_| Listing::<str>::default()).collect();
    let (mut records, mut count) = (Records::new(text, layout.data_start, layout.dialect), 0usize);
    while records.advance()? {
        let lacks_key =
            layout.selection.wanted[..layout.selection.key_count].iter().any(|&key| records.field(key).is_empty());
        for (listing, &position) in listings.iter_mut().zip(&layout.selection.wanted) {
            listing.push(if lacks_key { "" } else { records.field(position) });
        }
        count += 1;
        if count.is_multiple_of(4096) {
            parallel::check_cancelled()?;
        }
    }
    let column =
        |listing: Listing<str>| Ok(listing.numbered().map(|(keys, codes)| Data::Text(keys, codes.into()))?.into());
    listings.into_iter().map(column).collect()
}

/// The line on which a record starts, by its number from 0.
pub(super) fn line_of(text: &str, layout: &Layout<'_>, record: usize) -> usize {
    let mut records = Records::new(text, layout.data_start, layout.dialect);
    (0..=record).for_each(|_| drop(records.advance()));
    records.line()
}
