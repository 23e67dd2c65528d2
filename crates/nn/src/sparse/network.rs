//! A network whose neurons have labels, by which its layers and inputs are lined up.

use semilink_algebra::{Error, Result};
use semilink_kernel::Buffer;
use semilink_sparse::csr::NONE;
use semilink_sparse::{Cells, Csr, Labelled, Labels};

use super::Activation;
use super::flight::Stack;
use super::layer::Layer;

/// What is added to a layer's sums.
pub enum LayerBias<L, T> {
    /// The same for each neuron.
    Uniform(T),
    /// A single row on these labels. A neuron that has no entry has 0.
    PerNeuron(L, Csr<T>),
}

/// Layers with labelled neurons.
pub struct Network<L, T> {
    inputs: L,
    outputs: L,
    stack: Stack<T>,
}

fn check_finite<T: Activation>(what: &str, depth: usize, values: impl IntoIterator<Item = T>) -> Result<()> {
    match values.into_iter().map(T::cast::<f64>).find(|value| !value.is_finite()) {
        Some(value) => Err(Error::argument(format!("layer {depth} has a {what} of {value}, but each must be finite"))),
        None => Ok(()),
    }
}

/// How a message shows the length of an axis of positions.
fn length(labels: &impl Labels) -> u64 {
    labels.side().unwrap_or(1)
}

/// Whether `labels` are keys, and `numbers` finds none of them on another axis.
pub fn shares_no_key(labels: &impl Labels, numbers: Option<&[u32]>) -> bool {
    labels.positions().is_none()
        && numbers.is_some_and(|numbers| !numbers.is_empty() && numbers.iter().all(|&number| number == NONE))
}

fn biases<L: Labels, T: Activation>(bias: LayerBias<L, T>, neurons: &L, depth: usize) -> Result<Buffer<T>> {
    let (labels, vector) = match bias {
        LayerBias::Uniform(bias) => {
            return check_finite("bias", depth, [bias]).and(Ok(Buffer::filled(neurons.count(), bias)?));
        }
        LayerBias::PerNeuron(labels, vector) => (labels, vector),
    };
    if !labels.conforms(neurons)? {
        let (biases, neurons) = (length(&labels), length(neurons));
        return Err(Error::argument(format!(
            "layer {depth} has {neurons} columns, but its vector of biases has a length of {biases}"
        )));
    }
    check_finite("bias", depth, vector.values().iter().copied())?;
    let numbers = neurons.numbers_in(&labels)?;
    if labels.count() > 0 && shares_no_key(neurons, numbers.as_deref()) {
        return Err(Error::argument(format!("no key of the biases of layer {depth} is a column key of its weights")));
    }
    let vector = vector.extract(None, numbers.as_deref())?;
    let mut biases = Buffer::filled(neurons.count(), T::ZERO)?;
    vector.pattern().cells().zip(vector.values().iter()).for_each(|((_, neuron), &bias)| biases[neuron] = bias);
    Ok(biases)
}

impl<L: Labels, T: Activation> Network<L, T> {
    /// The network with each layer's weights and bias. Without a clamp, activations have no upper limit.
    pub fn new(
        layers: impl IntoIterator<Item = (Labelled<L, L, Csr<T>>, LayerBias<L, T>)>,
        clamp: Option<T>,
    ) -> Result<Self> {
        let clamp = clamp.unwrap_or_else(T::greatest);
        if clamp.partial_cmp(&T::ZERO).is_none_or(|order| order.is_le()) {
            return Err(Error::argument(format!("the clamp must be above 0, not {clamp:?}")));
        }
        let (mut ends, mut made) = (None::<(L, L)>, Vec::new());
        for ((weights, bias), depth) in layers.into_iter().zip(1..) {
            let (inputs, fed) = ends.unwrap_or_else(|| (weights.rows().clone(), weights.rows().clone()));
            if !fed.conforms(weights.rows())? {
                let (before, rows) = (length(&fed), length(weights.rows()));
                return Err(Error::argument(format!(
                    "layer {depth} has {rows} rows, but the one before has {before} columns"
                )));
            }
            check_finite("weight", depth, weights.cells().values().iter().copied())?;
            let numbers = fed.numbers_in(weights.rows())?;
            if shares_no_key(&fed, numbers.as_deref()) {
                return Err(Error::argument(format!("no row key of layer {depth} is a column key of the one before")));
            }
            // A copy, since the values may be on loan.
            let cells = weights.cells().extract(numbers.as_deref(), None)?.map(|&weight| weight)?;
            made.push(Layer::new(cells, biases(bias, weights.cols(), depth)?)?);
            ends = Some((inputs, weights.cols().clone()));
        }
        let (inputs, outputs) = ends.ok_or_else(|| Error::argument("a network needs at least one layer"))?;
        Ok(Self { inputs, outputs, stack: Stack { layers: made, clamp } })
    }

    /// The number of layers.
    pub fn depth(&self) -> usize {
        self.stack.layers.len()
    }

    fn lined_up<R: Labels>(&self, y: &Labelled<R, L, Csr<T>>) -> Result<Csr<T>> {
        if !y.cols().conforms(&self.inputs)? {
            let (given, neurons) = (length(y.cols()), length(&self.inputs));
            return Err(Error::argument(format!(
                "each input has {given} columns, but the first layer has {neurons} rows"
            )));
        }
        y.cells().extract(None, self.inputs.numbers_in(y.cols())?.as_deref())
    }

    /// The last layer's activations for each row of `y`, by the fused path or else by two semirings.
    pub fn infer<R: Labels>(&self, y: &Labelled<R, L, Csr<T>>, fused: bool) -> Result<Labelled<R, L, Csr<T>>> {
        self.infer_by(y, |inputs| if fused { T::fused(&self.stack, inputs) } else { self.stack.by_semirings(inputs) })
    }

    /// The same, where `run` takes inputs that are lined up through [the layers](Self::layers).
    pub fn infer_by<R: Labels>(
        &self,
        y: &Labelled<R, L, Csr<T>>,
        run: impl FnOnce(&Csr<T>) -> Result<Csr<T>>,
    ) -> Result<Labelled<R, L, Csr<T>>> {
        Labelled::new(y.rows().clone(), self.outputs.clone(), run(&self.lined_up(y)?)?)
    }

    /// The weights of each layer, and the bias of each of its columns.
    pub fn layers(&self) -> impl Iterator<Item = (&Csr<T>, &[T])> {
        self.stack.layers.iter().map(|layer| (&layer.weights, &layer.biases[..]))
    }

    /// The greatest activation.
    pub fn clamp(&self) -> T {
        self.stack.clamp
    }

    /// How many rows have entries after each layer.
    pub fn live_rows<R: Labels>(&self, y: &Labelled<R, L, Csr<T>>) -> Result<Vec<u64>> {
        T::live_rows(&self.stack, &self.lined_up(y)?)
    }
}
