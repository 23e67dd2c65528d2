//! Functions that merge or rank values.

use semilink_program::formula::ReduceKind;

use super::call::{choose, to_count};
use super::structure::to_entries;
use super::{Call, functions};
use crate::ops::rank;
use crate::ops::reduce::{Along, count, mean, reduce};
use crate::{Result, Value};

functions! {
    /// The sum of the entries: 0 of none. `axis=0` or `"columnwise"` gives one per column, `axis=1`
    /// or `"rowwise"` one per row, and a tuple names several axes. `keepdims=True` leaves them in with
    /// length 1. Integers widen to 64 bits, and fail if the exact total does not fit.
    sum(a; axis = "None", keepdims = "False")
    "sum([[1, 0, 2], [1, 3, 4]], axis=0)" => "[2, 3, 6]",
    |call| along(call, |a, along| reduce(ReduceKind::Sum, a, along));

    /// The product of the entries: 1 of none. It takes axes, and widens, as `sum` does.
    prod(a; axis = "None", keepdims = "False")
    "prod(sparse([[0, 0], [2, 3]]))" => "6",
    |call| along(call, |a, along| reduce(ReduceKind::Prod, a, along));

    /// The least entry: NaN if any is, and 0 of none. It takes axes as `sum` does.
    min(a; axis = "None", keepdims = "False")
    "min(sparse([1, 0, 3, 0]))" => "1",
    |call| along(call, |a, along| reduce(ReduceKind::Min, a, along));

    /// The greatest entry: NaN if any is, and 0 of none. It takes axes as `sum` does.
    max(a; axis = "None", keepdims = "False")
    r#"max([[1, 0, 2], [1, 3, 4]], axis="rowwise")"# => "[2, 4]",
    |call| along(call, |a, along| reduce(ReduceKind::Max, a, along));

    /// The mean of the entries: NaN of none. Integers give `float64`. It takes axes as `sum` does.
    mean(a; axis = "None", keepdims = "False")
    "mean(sparse([1, 0, 2]))" => "1.5",
    |call| along(call, mean);

    /// The number of entries. It takes axes as `sum` does.
    count(a; axis = "None", keepdims = "False")
    "count(sparse([[4, 5], [0, 0]]), axis=1)" => r#"{"shape": [2], "entries": [[0, 2]]}"#,
    |call| along(call, count);

    /// Where the least entry is: its full index or, along one axis, its position or key on that axis.
    /// The first NaN wins, and otherwise the first of a tie. It is an error if there is no entry.
    argmin(a; axis = "None", keepdims = "False")
    "argmin([[8, 7, 2], [6, 2, 5]])" => "[0, 2]",
    |call| along(call, |a, along| rank::arg_extreme(false, a, along));

    /// Where the greatest entry is, as for `argmin`.
    argmax(a; axis = "None", keepdims = "False")
    "argmax([[8, 7, 2], [6, 2, 9]], axis=1)" => "[0, 2]",
    |call| along(call, |a, along| rank::arg_extreme(true, a, along));

    /// The `k` greatest entries of a vector or matrix, as a sparse or keyed array that a table shows
    /// by rank. NaN ranks first, and a tie goes to the smaller key or position.
    top(a, k)
    "top([5, 9, 5], 2)" => r#"{"shape": [3], "entries": [[0, 5], [1, 9]]}"#,
    |call| rank::top(&call.required("a", to_entries)?, call.required("k", |k| to_count(&k))?).map(Value::Ranked);
}

fn along(call: &mut Call<'_>, run: fn(Value, &Along) -> Result<Value>) -> Result<Value> {
    let to_axis = |axis: &Value| match axis {
        Value::Text(_) => choose(axis, &[("columnwise", 0), ("rowwise", 1)]),
        _ => Ok(axis.to_integer()? as isize),
    };
    let axes = call.optional("axis", |axes| axes.one_or_many(to_axis))?;
    let keep_dims = call.optional("keepdims", Value::to_truth)?.unwrap_or(false);
    run(call.value("a"), &Along { axes, keep_dims })
}
