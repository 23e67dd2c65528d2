//! The network: an embedding and an encoder for each node, graph convolutions, pooling and a predictor.

use semilink_algebra::Result;
use semilink_dense::Tensor;

use super::batch::Batch;
use super::tape::{Matrix, Tape, Var};
use super::{Design, Kind};

/// Weights and a bias.
#[derive(Clone, Copy)]
struct Dense(Var, Var);

#[derive(Clone, Copy)]
struct Convolution {
    own: Dense,
    /// For the node's parents and its children, unless edges are ignored.
    neighbours: Option<[Var; 2]>,
}

/// Where each parameter is, in a list of them.
#[derive(Clone)]
pub(super) struct Network {
    /// The shape of each, and the spread of its first values.
    pub shapes: Vec<([usize; 2], f32)>,
    embedding: Var,
    encoder: Dense,
    convolutions: Vec<Convolution>,
    /// A node's own share of the time: through a layer, and straight from its features.
    node_layer: Dense,
    node_output: Var,
    pub direct: Var,
    predictor: Dense,
    output: Var,
}

/// What the network makes of a batch, with a row for each graph.
pub(super) struct Outputs {
    /// The logarithm of the time, less the model's level.
    pub time: Var,
    /// The predictor's last layer.
    pub summary: Var,
}

struct Shapes(Vec<([usize; 2], f32)>);

impl Shapes {
    fn weights(&mut self, shape: [usize; 2], gain: f32) -> Var {
        self.0.push((shape, gain / (shape[0].max(1) as f32).sqrt()));
        self.0.len() - 1
    }

    fn dense(&mut self, shape: [usize; 2], gain: f32) -> Dense {
        Dense(self.weights(shape, gain), self.weights([1, shape[1]], 0.0))
    }
}

impl Dense {
    fn apply(self, tape: &mut Tape<'_>, inputs: Var, mut others: Vec<Var>) -> Result<Var> {
        others.push(tape.product(inputs, self.0)?);
        Ok(tape.activation(others, self.1))
    }
}

impl Network {
    pub fn new(design: &Design) -> Self {
        let (mut shapes, hidden, width) = (Shapes(Vec::new()), design.hidden, design.columns.len());
        // The last row is for kinds of node that it was not trained on.
        let embedding = shapes.weights([design.vocabulary.len() + 1, hidden], 2.0);
        let encoder = shapes.dense([width, hidden], 1.0);
        let convolution = |_| Convolution {
            own: shapes.dense([hidden; 2], 0.5),
            neighbours: (design.kind == Kind::Graph).then(|| [(); 2].map(|()| shapes.weights([hidden; 2], 0.35))),
        };
        Self {
            embedding,
            encoder,
            convolutions: (0..design.convolutions).map(convolution).collect(),
            node_layer: shapes.dense([hidden; 2], 0.7),
            node_output: shapes.weights([hidden, 1], 0.2),
            direct: shapes.weights([width, 1], 0.0),
            predictor: shapes.dense([hidden; 2], 0.7),
            output: shapes.weights([hidden, 1], 0.05),
            shapes: shapes.0,
        }
    }

    pub fn first_parameters(&self, seed: u64) -> Result<Vec<Matrix>> {
        let draw = |(&(shape, spread), own): (&([usize; 2], f32), u64)| {
            (Tensor::<f32>::try_random_normal(shape, seed.wrapping_mul(1000).wrapping_add(own))? * spread).try_eval()
        };
        self.shapes.iter().zip(0..).map(draw).collect()
    }

    /// A program's time is the sum of its parts', so the nodes' own logarithms are pooled as one. The mean of their
    /// states then corrects that.
    pub fn forward<'a>(&self, tape: &mut Tape<'a>, batch: &'a Batch) -> Result<Outputs> {
        let (features, kinds) = (tape.constant(&batch.features), tape.spread(&batch.kinds, self.embedding)?);
        let mut state = self.encoder.apply(tape, features, vec![kinds])?;
        for Convolution { own, neighbours } in &self.convolutions {
            let mut messages = Vec::new();
            for (edges, &weights) in batch.edges.iter().zip(neighbours.iter().flatten()) {
                let gathered = tape.spread(edges, state)?;
                messages.push(tape.product(gathered, weights)?);
            }
            let change = own.apply(tape, state, messages)?;
            state = tape.sum(state, change)?;
        }
        let hidden = self.node_layer.apply(tape, state, Vec::new())?;
        let (learnt, direct) = (tape.product(hidden, self.node_output)?, tape.product(features, self.direct)?);
        let parts = tape.sum(learnt, direct)?;
        let (total, mean) = (tape.log_sum_exp(parts, &batch.ends), tape.spread(&batch.means, state)?);
        let summary = self.predictor.apply(tape, mean, Vec::new())?;
        let correction = tape.product(summary, self.output)?;
        Ok(Outputs { time: tape.sum(total, correction)?, summary })
    }
}
