//! The learnt cost model: a graph network that predicts a schedule's time from its loop tree.

mod adam;
mod batch;
mod file;
mod loss;
mod network;
mod score;
mod tape;
mod train;

use std::collections::{BTreeMap, BTreeSet};

use batch::{Batch, Rows};
pub use loss::Loss;
use network::Network;
pub use score::Score;
use semilink_algebra::{Error, Result};
use semilink_kernel::{Context, parallel};
use semilink_program::contract::{Candidate, Problem};
use serde::{Deserialize, Serialize};
use tape::{Matrix, Tape, cells};
pub use train::Training;

use crate::dataset::Dataset;
use crate::features::{CURVES, Graph, VOCABULARY, column_names};
use crate::files::{self, fingerprint, malformed};

/// The graphs whose states fit a second-level cache together.
const BATCH: usize = 16;

/// What a model sees.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Kind {
    /// The nodes and the edges.
    Graph,
    /// The nodes alone.
    NoEdges,
    /// The curve features alone, which makes the network a multilayer perceptron.
    Curves,
}

fn curve_names(count: usize) -> Vec<String> {
    (0..count).map(|column| format!("curve{column}")).collect()
}

impl Kind {
    fn columns(self, dataset: &Dataset) -> Vec<String> {
        let curves = dataset.records.first().map_or(0, |record| record.graph.curve_features.len());
        if self == Self::Curves { curve_names(curves) } else { dataset.columns.clone() }
    }
}

/// All of a model but its weights.
#[derive(Clone, Serialize, Deserialize)]
struct Design {
    kind: Kind,
    /// The numbers in a node's state.
    hidden: usize,
    convolutions: usize,
    vocabulary: Vec<String>,
    columns: Vec<String>,
    /// A feature has its mean taken off, and is then multiplied by its scale.
    means: Vec<f32>,
    scales: Vec<f32>,
    /// Is added to the network's output.
    level: f64,
    /// The fingerprint of each program.
    trained_on: BTreeSet<String>,
}

/// Predicts the times of schedules.
#[derive(Clone)]
pub struct CostModel {
    design: Design,
    network: Network,
    parameters: Vec<Matrix>,
}

/// What a model makes of one schedule.
#[derive(Clone)]
pub(crate) struct Prediction {
    /// On the CPU that it was trained on.
    pub log_seconds: f64,
    /// The predictor's last layer.
    pub summary: Vec<f32>,
}

impl CostModel {
    /// Whether it was trained on that data set's program, in any space and on any threads.
    pub fn has_seen(&self, dataset: &Dataset) -> bool {
        self.design.trained_on.contains(&fingerprint(&dataset.program))
    }

    fn rows(&self, vocabulary: &BTreeMap<u32, String>) -> Rows {
        let row = |name: &String| self.design.vocabulary.iter().position(|known| known == name);
        vocabulary.iter().filter_map(|(&id, name)| Some((id, row(name)?))).collect()
    }

    fn predict(&self, rows: &Rows, graphs: &[&Graph]) -> Result<Vec<Prediction>> {
        let (batch, mut tape) = (Batch::new(&self.design, rows, graphs)?, Tape::new(&self.parameters));
        let outputs = self.network.forward(&mut tape, &batch)?;
        let summaries = cells(tape.value(outputs.summary)).chunks(self.design.hidden);
        let prediction = |(&time, summary): (&f32, &[f32])| Prediction {
            log_seconds: f64::from(time) + self.design.level,
            summary: summary.into(),
        };
        Ok(cells(tape.value(outputs.time)).iter().zip(summaries).map(prediction).collect())
    }

    /// The predicted seconds of each record. Fails unless the data set has the features that the model takes.
    pub fn seconds(&self, dataset: &Dataset) -> files::Result<Vec<f64>> {
        if self.design.kind.columns(dataset) != self.design.columns {
            return Err(malformed(&dataset.folder, "the model was trained on other features than this data set has"));
        }
        let rows = self.rows(&dataset.vocabulary);
        let predictions = in_batches(&dataset.records, |records| {
            self.predict(&rows, &records.iter().map(|record| &record.graph).collect::<Vec<_>>())
        })?;
        Ok(predictions.iter().map(|prediction| prediction.log_seconds.exp()).collect())
    }

    /// Lowers each candidate, and predicts its time.
    pub(crate) fn rank(&self, problem: &Problem, candidates: &[Candidate]) -> Result<Vec<Prediction>> {
        if self.design.columns != if self.design.kind == Kind::Curves { curve_names(CURVES) } else { column_names() } {
            return Err(Error::argument("the model was trained on other features than Semilink's"));
        }
        let rows = self.rows(&(0..).zip(VOCABULARY.map(String::from)).collect());
        in_batches(candidates, |candidates| {
            let graphs =
                candidates.iter().map(|candidate| Graph::of(problem, candidate)).collect::<Result<Vec<_>>>()?;
            self.predict(&rows, &graphs.iter().collect::<Vec<_>>())
        })
    }
}

/// Each thread takes whole batches.
fn in_batches<T: Sync>(
    items: &[T],
    predict: impl Fn(&[T]) -> Result<Vec<Prediction>> + Sync,
) -> Result<Vec<Prediction>> {
    let mut parts = vec![Vec::new(); items.len().div_ceil(BATCH)];
    parallel::run_parts(parallel::threads_for(usize::MAX), items.chunks(BATCH).zip(&mut parts), |own| {
        for (items, part) in own {
            *part = Context::current().with_threads(1).run(|| predict(items))?;
        }
        Result::<()>::Ok(())
    })?;
    Ok(parts.into_iter().flatten().collect())
}

#[cfg(test)]
mod tests;
