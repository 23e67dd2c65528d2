//! Graphs and hypergraphs.

use std::borrow::Borrow;

use semilink_assoc::hypergraph::{check_vertex, either, hop_counts};
use semilink_io::{AnyCells, AnyLabels, AnySparse, Duplicates, tabular};
use semilink_program::formula::BinaryKind;
use semilink_sparse::{Labelled, Labels, Pattern};

use super::call::{choose, to_count};
use super::products::semiring;
use super::tables::{to_name, to_names};
use super::{Call, functions};
use crate::ops::convert::{is_vector, to_entries};
use crate::ops::keys::{as_float, as_tuple};
use crate::ops::selector::{with_keys, wrong_key};
use crate::ops::{self, build};
use crate::{Error, Result, Value};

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

    /// The vertices that are 1 to `hops` edges from the nearest of `source`, which is a vertex or a list of them, each
    /// with that number. Edges run from row to column, and `direction` is `"out"`, `"in"` or `"both"`. An unknown
    /// source is an error.
    neighbors(a, source, hops = "1"; direction = "\"out\"")
    r#"neighbors(assoc(["a", "b", "c"], ["b", "c", "d"]), "a", 2)"# => r#"{"shape": [2], "entries": [["b", 1], ["c", 2]]}"#,
    neighbors;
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

/// One vertex, a list or set of them, or those of a vector, as a vector.
fn to_sources(graph: &AnySparse, source: &Value) -> Result<Labelled<AnyLabels, AnyLabels, Pattern>> {
    let listed = match source {
        Value::Tuple(_) => None,
        Value::Set(set) => set.members().map(|members| members.iter().cloned().map(Value::Text).collect()),
        Value::Sparse(vector) | Value::Ranked(vector) if is_vector(vector) => {
            let keys = vector.pattern().cells().filter_map(|(_, key)| vector.cols().get(key));
            Some(keys.map(Value::label).collect::<Result<_>>()?)
        }
        _ => source.as_sequence()?,
    };
    let sources = listed.unwrap_or_else(|| vec![source.clone()]);
    let (labels, numbers) = match (graph.rows(), graph.cols()) {
        (AnyLabels::Positions(all), _) => {
            build::positions(0, Some(all.length()), &Value::list(sources.into_iter().map(Ok))?)?
        }
        (rows, _) if sources.is_empty() => (rows.take(&[])?, Vec::new().into()),
        (rows, cols) => {
            for source in &sources {
                let known = |labels: &AnyLabels| {
                    with_keys!(labels, |keys, read| {
                    let key = read(source)?.ok_or_else(|| wrong_key(source, labels))?;
                    Result::Ok(check_vertex(key.borrow(), keys))
                }, _ => Err(wrong_key(source, labels)))
                };
                either(known(rows)?, known(cols)?)?;
            }
            ops::keys::axis_like(sources, rows)?
        }
    };
    let used = semilink_sparse::Chosen::listing(numbers.to_vec());
    let pattern = Pattern::single_row(labels.count(), used.numbers().unwrap_or_default().into_owned());
    Ok(Labelled::new(AnyLabels::Absent, labels, pattern)?)
}

fn neighbors(call: &mut Call<'_>) -> Result<Value> {
    let graph = call.required("a", |a| match to_entries(ops::reduce::pattern(a)?)? {
        graph if is_vector(&graph) || !graph.rows().conforms(graph.cols())? => {
            Err(Error::bad_value("a graph is a square matrix, or a keyed one"))
        }
        graph => Ok(graph),
    })?;
    let directions = [("out", [true, false]), ("in", [false, true]), ("both", [true; 2])];
    let graph = match call.optional("direction", |direction| choose(direction, &directions))? {
        None | Some([true, false]) => graph,
        Some([false, _]) => graph.transpose()?,
        _ => to_entries(ops::binary(BinaryKind::Or, Value::Sparse(graph.transpose()?), Value::Sparse(graph))?)?,
    };
    let sources = call.required("source", |source| to_sources(&graph, &source))?;
    let counts = hop_counts(&graph, &sources, call.optional("hops", to_count)?.unwrap_or(1))?;
    Ok(Value::Sparse(counts.with_cells(AnyCells::from(counts.cells().clone()))?))
}
