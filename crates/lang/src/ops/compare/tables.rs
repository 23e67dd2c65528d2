//! Comparing two tables, column by column. Rows are matched by their keys, and columns by their names.

use std::collections::BTreeSet;

use semilink_assoc::table::{Column, ColumnType, Table};
use semilink_dense::compare::Rule;
use semilink_io::tabular;

use super::{Tally, entries};
use crate::Result;

pub(super) fn tally(found: &Table, expected: &Table, rule: Rule) -> Result<Tally> {
    let mut all = Tally::default();
    for name in BTreeSet::from_iter(found.columns().chain(expected.columns()).map(|(name, _)| name)) {
        let [found, expected] = [found, expected].map(|table| {
            let column = table.columns().find(|(other, _)| *other == name).map(|(_, column)| Ok(column.clone()));
            tabular::vector(table, &column.unwrap_or_else(|| Column::blanks(ColumnType::Float, table.len()))?)
        });
        let Tally { total, count, first, greatest } = entries::tally(&found?, &expected?, rule)?;
        let greatest = greatest.map(|(distance, place)| (distance, place.in_column(name)));
        all = Tally {
            total: all.total + total,
            count: all.count + count,
            first: all.first.into_iter().chain(first.map(|place| place.in_column(name))).min(),
            greatest: all.greatest.into_iter().chain(greatest).min_by(|a, b| b.0.total_cmp(&a.0).then(a.1.cmp(&b.1))),
        };
    }
    Ok(all)
}
