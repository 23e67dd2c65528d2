//! Hypergraphs.

use semilink_io::{Duplicates, tabular};

use super::products::semiring;
use super::tables::{to_name, to_names};
use super::{Call, functions};
use crate::{Result, Value, ops};

functions! {
    /// An incidence array from a table of events: each row is an edge, and its values in one column, or a list of
    /// them, are its vertices. The entries are the number `value`, or each row's cell in the column that it names.
    /// `split` is as for `explode`.
    incidence(a, columns, value = "1"; split = "None")
    r#"incidence({"to": ["bob, cy", "cy"]}, "to", split=",")"#
        => r#"{"shape": [2, 2], "entries": [[0, "bob", 1], [0, "cy", 1], [1, "cy", 1]]}"#,
    incidence;

    /// `sources.T ⊕.⊗ targets`, of a hypergraph's two incidence arrays: for each two vertices, the ⊕ over the edges
    /// from the one to the other.
    adjacency(sources, targets, semiring = "\"+.*\"")
    r#"t = {"from": ["ann", "ann"], "to": ["cy", "cy"]}; adjacency(incidence(t, "from"), incidence(t, "to"))"#
        => r#"{"shape": [1, 1], "entries": [["ann", "cy", 2]]}"#,
    |call| {
        let (semiring, sources) = (semiring(call)?, call.required("sources", ops::transpose)?);
        ops::product(semiring, sources, call.value("targets"), &mut call.warnings)
    };
}

fn incidence(call: &mut Call<'_>) -> Result<Value> {
    let table = call.table("a")?;
    let names = call.required("columns", |columns| to_names(&table, &columns))?;
    let weights = call.required("value", |value| match value {
        Value::Text(_) => Ok(table.column(&to_name(&table, &value)?)?.clone()),
        Value::None => ops::table::repeated(&Value::integer(1)?, table.len()),
        number => ops::table::repeated(&number, table.len()),
    })?;
    let (split, names) = (call.split(&names)?, Vec::from_iter(names.iter().map(|name| &**name)));
    let entries =
        table.incidences(&names, &weights, &Vec::from_iter(split.iter().map(|(name, mark)| (&**name, &**mark))))?;
    Ok(Value::Sparse(tabular::build(entries, Some(Duplicates::First), None)?))
}
