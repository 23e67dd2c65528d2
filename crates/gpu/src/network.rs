//! Inference in a sparse network, on dense panels with a row for each neuron and a column for each input.
//!
//! In a panel −0 stands for no entry, since the bias goes only where there is one. Columns that have lost all their
//! entries are dropped as they are found.

use std::sync::Arc;

use semilink_algebra::{Number, Result};
use semilink_kernel::{Buffer, parallel};
use semilink_nn::{Activation, Network};
use semilink_program::formula::{Folding, Formula, ReduceKind, Remote};
use semilink_program::reduce::Along;
use semilink_program::{AnyTensor, DType, Scalar, Strided, Typed};
use semilink_sparse::csr::Compressed;
use semilink_sparse::{Cells as _, Csr, Labels};

use crate::array::Array;
use crate::ring::Ring;
use crate::shader::{Access, Shader};
use crate::storage::{Element, Storage};
use crate::{Device, Matrix};

/// The most cells in a panel, unless one input has more.
const PANEL: usize = 1 << 25;

/// A network's layers on a device.
pub struct Layers {
    device: Device,
    /// The transposed weights, and the biases.
    layers: Vec<(Matrix, Arc<Storage>)>,
    ring: Ring,
    clamp: Scalar,
    /// The neurons in the widest layer, and in the last.
    widest: usize,
    outputs: usize,
}

fn vector<T: Typed>(values: impl Into<Buffer<T>>) -> AnyTensor {
    T::erase(Strided::vector(values.into().into()))
}

impl Layers {
    /// Copies a network.
    pub fn new<T: Activation + Typed>(device: &Device, network: &Network<impl Labels, T>) -> Result<Self> {
        let (mut layers, mut widest, mut outputs) = (Vec::new(), 1, 0);
        for (weights, biases) in network.layers() {
            let inward = weights.transpose()?;
            let matrix = Matrix::new(device, inward.pattern(), &T::erase(inward.value_vector()))?;
            layers.push((matrix, device.upload(&vector(biases.to_vec()))?.storage));
            (widest, outputs) = (widest.max(inward.pattern().cols()).max(biases.len()), biases.len());
        }
        let absent = Scalar::F64(-0.0).cast::<T>().into();
        let ring = Ring {
            dtype: T::DTYPE,
            zero: absent,
            start: absent,
            add: "select(select(present_T(add_T(a, b)), a, is_absent_T(b)), b, is_absent_T(a))",
            multiply: "select(present_T(multiply_T(a, b)), b, is_absent_T(b))".into(),
            quick: None,
        };
        Ok(Self { device: device.clone(), layers, ring, clamp: network.clamp().into(), widest, outputs })
    }

    /// A panel that is absent but for some values, at places by rows.
    fn scattered(&self, shape: [usize; 2], places: &[u32], values: &AnyTensor) -> Result<Array> {
        let (device, absent) = (&self.device, Formula::from(self.ring.zero).viewed(|layout| layout.broadcast(&shape))?);
        let (panel, mut shader) = (crate::cells::Cells::of(device, &absent)?.computed()?, Shader::new(device));
        shader.bind("place", &device.store(Element::WORD, places)?, Access::Read);
        shader.bind("given", &device.upload(values)?.storage, Access::Read);
        shader.bind("panel", &panel.storage, Access::Write);
        shader.run_each(places.len(), self.ring.typed("set_panel(place(i), present_T(given(i)));")).map(|()| panel)
    }

    /// The panel without its empty columns. `inputs` has a number for each column.
    fn narrowed(&self, panel: Array, inputs: &mut Vec<usize>) -> Result<Array> {
        let (device, by_column) = (&self.device, Along { axes: Some(&[0]), keep_dims: false });
        let are_live =
            Formula::from(panel.clone()).cast(DType::Bool)?.fold(Folding::Reduce(ReduceKind::Max), by_column)?;
        let live =
            Vec::from_iter((0u32..).zip(are_live.evaluate()?.iter()).filter(|(_, is)| is.cast()).map(|(col, _)| col));
        if live.len() == inputs.len() {
            return Ok(panel);
        }
        let (narrow, mut shader) =
            (device.undefined(panel.dtype, &[panel.layout.shape()[0], live.len()])?, Shader::new(device));
        shader.bind("live", &device.store(Element::WORD, &live)?, Access::Read);
        shader.bind("wide", &panel.storage, Access::Read);
        shader.bind("narrow", &narrow.storage, Access::Write);
        let [before, after] = [inputs.len(), live.len()].map(|width| shader.number(width));
        *inputs = live.iter().map(|&col| inputs[col as usize]).collect();
        shader.run_each(
            narrow.storage.len,
            format_args!("set_narrow(i, wide(i / {after} * {before} + live(i % {after})));"),
        )?;
        Ok(narrow)
    }

    /// The last activations of those `inputs` that are left, by input.
    fn through(&self, mut panel: Array, inputs: &mut Vec<usize>) -> Result<AnyTensor> {
        for (depth, (weights, biases)) in (1usize..).zip(&self.layers) {
            panel = weights.multiplied(&self.ring, panel, &|shader| {
                shader.bind("bias", biases, Access::Read);
                let [clamp, absent] = [self.clamp, self.ring.zero].map(|scalar| shader.scalar(scalar));
                shader.declare(self.ring.typed(&format!(
                    "fn finished(sum: T, row: u32) -> T {{
                        let activation = minimum_T(relu_T(add_T(sum, bias(row))), {clamp});
                        return select(activation, {absent}, is_absent_T(sum) | iszero_T(activation));
                    }}"
                )));
            })?;
            // Most inputs that die do so early, and each look waits for the device.
            if depth.is_power_of_two() || depth == self.layers.len() {
                panel = self.narrowed(panel, inputs)?;
            }
        }
        panel.with_layout(panel.layout.transposed()).packed()?.fetch()
    }

    /// The last layer's activations for each row of `y`, which is lined up with the first.
    pub fn infer<T: Activation + Typed>(&self, y: &Csr<T>) -> Result<Csr<T>> {
        let (rows, given) = (y.pattern().compressed()?, y.values());
        let (mut offsets, mut indices, mut values) = (vec![0; rows.rows() + 1], Vec::new(), Vec::new());
        let used = Vec::from_iter((0..rows.rows()).filter(|&row| !rows.row(row).is_empty()));
        for batch in parallel::chunks(0..used.len(), (PANEL / self.widest).max(1)) {
            let mut inputs = used[batch].to_vec();
            let entries =
                inputs.iter().enumerate().flat_map(|(col, &row)| rows.range(row).map(move |entry| (col, entry)));
            let placed = |(col, entry): (usize, usize)| {
                ((rows.indices()[entry] as usize * inputs.len() + col) as u32, given[entry])
            };
            let (places, first): (Vec<_>, Vec<_>) = entries.map(placed).unzip();
            let panel = self.scattered([rows.cols(), inputs.len()], &places, &vector(first))?;
            let last = self.through(panel, &mut inputs)?.to_typed::<T>()?.to_packed(Default::default())?;
            for (&row, activations) in inputs.iter().zip(last.buffer().chunks(self.outputs.max(1))) {
                for (neuron, &activation) in
                    (0u32..).zip(activations).filter(|(_, activation)| **activation != <T as Number>::ZERO)
                {
                    indices.push(neuron);
                    values.push(activation);
                    offsets[row + 1] += 1;
                }
            }
            semilink_kernel::check_entries(values.len() as u128, 4 + size_of::<T>())?;
        }
        (1..offsets.len()).for_each(|row| offsets[row] += offsets[row - 1]);
        let pattern = Compressed::checked(self.outputs, offsets.into(), indices.into()).expect("the entries ascend");
        Ok(Csr::new(pattern.into(), Buffer::from(values)))
    }
}
