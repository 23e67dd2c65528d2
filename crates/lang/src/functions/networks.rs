//! Inference in sparse networks.

use super::{Call, functions};
use crate::Result;
use crate::ops::network::Network;

functions! {
    /// Takes each row of `y` through a list of layers, each `y = minimum(relu(y @ w + bias), clamp)` without its zeros.
    /// `bias` is a number, or a list with a number or a vector for each layer, and is added only where `y @ w` has an
    /// entry. `fused=False` takes whole matrices through a `+.*` and a `max.+` product for each layer, which is far
    /// slower. [Sparse networks](networks.md) has the rest.
    infer(y, weights, bias = "0", clamp = "None"; fused = "True", dtype = "None")
    r#"infer(sparse([[0, 2, 0], [0, 0, 1]]), read_layers("examples/layer-{}.tsv"), -0.5)"#
        => r#"{"shape": [2, 3], "entries": [[0, 1, 3.75]]}"#,
    |call| {
        let fused = call.flag("fused", true)?;
        network(call)?.infer(call.value("y"), fused, &mut call.warnings)
    };

    /// A list of how many rows of `y` still have entries after each layer of `infer`.
    live_rows(y, weights, bias = "0", clamp = "None"; dtype = "None")
    r#"live_rows(sparse([[0, 2, 0], [0, 0, 4]]), read_layers("examples/layer-{}.tsv"), -0.5)"# => "[2, 1]",
    |call| network(call)?.live_rows(call.value("y"), &mut call.warnings);
}

fn network(call: &mut Call<'_>) -> Result<Network> {
    Network::new(call.value("weights"), &call.value("bias"), &call.value("clamp"), call.dtype()?)
}
