//! Moving arrays to and from the GPU, and which functions run there.

use super::{Call, functions};
use crate::device::{self, Adapter};
use crate::{Result, Value};

functions! {
    /// The array on [the GPU](gpu.md). What is computed from it is computed there, and stays there.
    to_device(a)
    r#"device(to_device(array([1, 2], "float32")) * 2)"# => r#""gpu""#,
    |call| call.required("a", device::to_device);

    /// The array in the CPU's memory. One that is there already stays as it is.
    to_host(a)
    "to_host([1, 2])" => "[1, 2]",
    |call| call.required("a", device::to_host);

    /// Where an array is: `"cpu"` or `"gpu"`.
    device(a)
    "device(1)" => r#""cpu""#,
    |call| Ok(Value::Text(if device::holds(&call.value("a")) { "gpu" } else { "cpu" }.into()));

    /// A list of the GPUs that can be used, the most preferred first. Each has a `name`, an `interface`, the `types`
    /// that it computes in, and a `kind`: `"discrete"`, `"integrated"`, `"other"`, or `"software"` for the CPU.
    adapters()
    "found = adapters(); 0" => "0",
    |_| Value::list(device::adapters().iter().map(describe));
}

fn describe(adapter: &Adapter) -> Result<Value> {
    let text = |text: &str| Value::Text(text.into());
    let types = Value::list(adapter.types().into_iter().map(|name| Ok(text(name))))?;
    let (name, kind, interface) = (text(&adapter.name), text(&adapter.kind.to_string()), text(adapter.interface));
    Value::dict([("name", name), ("kind", kind), ("interface", interface), ("types", types)])
}

/// What a function does with arrays on the GPU.
#[derive(Clone, Copy, PartialEq)]
enum Support {
    /// It takes them as they are, and nothing is moved for it.
    Indifferent,
    /// It takes copies, as it would have to whatever the kernels.
    Fetches,
    /// It has kernels for tensors of real numbers.
    Tensors,
    /// It sees for itself whether it has a kernel for its operands.
    Decides,
    /// It has a kernel for a sparse or keyed first argument.
    Entries,
    None,
}

fn support(name: &str) -> Support {
    let is_among = |names: &str| names.split_ascii_whitespace().any(|known| known == name);
    match () {
        _ if is_among("to_device to_host device shape dtype nnz ndim size") => Support::Indifferent,
        _ if is_among("write plot assert_close") => Support::Fetches,
        _ if is_among("matmul transpose infer") => Support::Decides,
        _ if is_among("bfs pagerank") => Support::Entries,
        _ if is_among(
            "abs sqrt relu sign exp log tanh sigmoid sin cos tan expm1 log1p log2 log10 floor ceil real imag conj isnan
            isfinite isinf round clip where minimum maximum astype
            sum prod min max mean nansum nanprod nanmin nanmax minmax any all count_nonzero argmin argmax softmax logsumexp
            var std einsum einsum_path tensordot conv2d linear contract schedules
            reshape ravel squeeze expand_dims permute_dims swapaxes flip",
        ) => Support::Tensors,
        _ => Support::None,
    }
}

/// The parameters that a kernel reads. The others are small, and are looked at on the host.
fn is_operand(support: Support, parameter: &str) -> bool {
    match support {
        Support::Entries => parameter == "a",
        Support::Decides => matches!(parameter, "a" | "b" | "y"),
        _ => matches!(parameter, "a" | "b" | "x" | "condition" | "min" | "max" | "weights" | "bias" | "residual" | "*"),
    }
}

impl Call<'_> {
    /// Runs a function that has an argument on the GPU, or for which that is preferred.
    #[cold]
    pub(super) fn run_placed(&mut self, run: fn(&mut Call<'_>) -> Result<Value>) -> Result<Value> {
        let (name, is_updating) = (self.name().to_owned(), self.has("mask") || self.has("onto"));
        let support = if is_updating { Support::None } else { support(&name) };
        match support {
            Support::Indifferent => return run(self),
            Support::Fetches | Support::None => {}
            _ => self.change_arguments(|parameter, value| match () {
                _ if name == "infer" && parameter == "weights" => Ok(value),
                _ if !is_operand(support, parameter) => device::to_host(value),
                // That is how a type that the GPU lacks is left behind.
                _ if name == "astype" => Ok(value),
                _ => device::placed(value),
            })?,
        }
        let operands =
            || self.arguments().filter(|(parameter, _)| is_operand(support, parameter)).map(|(_, value)| value);
        let has_kernel = match support {
            Support::Tensors => operands().all(device::is_real_tensor) && !self.asks_for_the_host(),
            Support::Entries => operands().all(|graph| !matches!(graph, Value::Dense(_))),
            _ => support == Support::Decides,
        };
        if has_kernel {
            return run(self);
        }
        let was_there = self.arguments().any(|(_, value)| device::holds(value) || device::belongs(value));
        self.change_arguments(|_, value| device::to_host(value))?;
        let result = run(self)?;
        if support == Support::Fetches || !was_there {
            return Ok(result);
        }
        device::announce(format_args!("`{name}`")).and_then(|()| device::offered(result))
    }

    fn asks_for_the_host(&self) -> bool {
        let is_complex = matches!(self.peek("dtype"), Some(Value::Text(name)) if name.starts_with("complex"));
        is_complex
            || matches!(self.peek("interpret"), Some(Value::Literal(flag)) if flag.cast::<bool>())
            || self.has("space")
    }
}
