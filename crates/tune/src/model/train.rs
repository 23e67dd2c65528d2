//! Fitting a model to data sets.

use std::collections::BTreeSet;

use fastrand::Rng;
use semilink_algebra::Result;
use semilink_dense::Tensor;
use semilink_kernel::{Context, parallel};

use super::adam::Adam;
use super::batch::{Batch, Rows};
use super::network::Network;
use super::tape::{Matrix, Tape, cells};
use super::{CostModel, Design, Kind, Loss};
use crate::dataset::{Dataset, Record};
use crate::features::RUNS;
use crate::files::{self, fingerprint, malformed};

/// A step of training sees this many groups, each of up to this many schedules of one workload.
const GROUPS: usize = 4;
const GROUP: usize = 16;
const PEAK_RATE: f64 = 5e-3;
/// The share of the steps over which the rate rises. It then falls to 0.
const WARM_UP: f64 = 0.03;

/// How to train. With the same data on the same CPU, it gives the same bits on any number of threads.
#[derive(Clone, Copy)]
pub struct Training {
    /// What the model sees.
    pub kind: Kind,
    /// What is lowered.
    pub loss: Loss,
    /// The passes over the data.
    pub epochs: usize,
    /// Chooses the first weights and the order of the data.
    pub seed: u64,
}

/// Some records of one workload.
pub(super) struct Group<'a> {
    pub records: Vec<&'a Record>,
    pub rows: &'a Rows,
    /// The least cost of all its records.
    pub best: f64,
}

/// The mean of each column, and what scales it to a spread of 1. One that never varies is switched off.
fn standardisation(kind: Kind, datasets: &[Dataset], width: usize) -> (Vec<f32>, Vec<f32>) {
    let (mut moments, mut count) = (vec![[0.0f64; 2]; width], 0.0);
    let records = datasets.iter().flat_map(|dataset| &dataset.records);
    for row in records.flat_map(|record| kind.nodes(&record.graph).1.chunks(width.max(1))) {
        count += 1.0;
        for ([mean, squares], &value) in moments.iter_mut().zip(row) {
            let change = f64::from(value) - *mean;
            *mean += change / count;
            *squares += change * (f64::from(value) - *mean);
        }
    }
    let scale = |spread: f64| if spread > 1e-6 { spread.recip() as f32 } else { 0.0 };
    moments.into_iter().map(|[mean, squares]| (mean as f32, scale((squares / count).sqrt()))).unzip()
}

impl Training {
    /// A model that has learnt nothing but the overall size of the features and the times.
    pub(super) fn start(&self, datasets: &[Dataset]) -> files::Result<CostModel> {
        let first =
            datasets.first().ok_or_else(|| semilink_algebra::Error::argument("there is no workload to train on"))?;
        let columns = self.kind.columns(first);
        if let Some(odd) = datasets.iter().find(|dataset| self.kind.columns(dataset) != columns) {
            return Err(malformed(&odd.folder, format!("its features are not those of {}", first.folder.display())));
        }
        let (means, scales) = standardisation(self.kind, datasets, columns.len());
        let vocabulary: BTreeSet<&String> = datasets.iter().flat_map(|dataset| dataset.vocabulary.values()).collect();
        let design = Design {
            kind: self.kind,
            hidden: 48,
            convolutions: 3,
            vocabulary: vocabulary.into_iter().cloned().collect(),
            columns,
            means,
            scales,
            level: 0.0,
            trained_on: datasets.iter().map(|dataset| fingerprint(&dataset.program)).collect(),
        };
        let network = Network::new(&design);
        let mut parameters = network.first_parameters(self.seed)?;
        // At first, a node takes as long as it often runs.
        if let Some(runs) =
            design.columns.iter().position(|name| name == RUNS).filter(|&runs| design.scales[runs] > 0.0)
        {
            parameters[network.direct][[runs, 0]] = std::f32::consts::LN_2 / design.scales[runs];
        }
        let (mut model, mut level) = (CostModel { design, network, parameters }, 0.0);
        for dataset in datasets {
            let Record { graph, seconds, .. } = &dataset.records[0];
            let predicted = model.predict(&model.rows(&dataset.vocabulary), &[graph])?[0].log_seconds;
            level += (seconds.ln() - predicted) / datasets.len() as f64;
        }
        model.design.level = level;
        Ok(model)
    }

    /// Every data set must have records. `progress` hears the mean loss of each epoch.
    pub fn run(&self, datasets: &[Dataset], progress: &mut dyn FnMut(f64)) -> files::Result<CostModel> {
        let (mut model, mut rng) = (self.start(datasets)?, Rng::with_seed(self.seed));
        let rows: Vec<Rows> = datasets.iter().map(|dataset| model.rows(&dataset.vocabulary)).collect();
        let mut adam = Adam::new(&model.parameters);
        for epoch in 0..self.epochs {
            let (groups, mut total) = (shuffled_groups(datasets, &rows, &mut rng), 0.0);
            let steps = groups.len().div_ceil(GROUPS);
            for (step, groups) in groups.chunks(GROUPS).enumerate() {
                let (loss, gradients) = self.gradients(&model, groups)?;
                let done = (epoch as f64 + (step as f64 + 0.5) / steps as f64) / self.epochs as f64;
                let (rate, direct) = (PEAK_RATE * (done / WARM_UP).min(1.0 - done), model.network.direct);
                adam.step(&mut model.parameters, &gradients, rate as f32, |place| place != direct);
                total += loss;
            }
            progress(total / groups.len() as f64);
        }
        Ok(model)
    }

    /// The sum of the groups' losses, and its gradient.
    pub(super) fn gradients(&self, model: &CostModel, groups: &[Group<'_>]) -> Result<(f64, Vec<Vec<f32>>)> {
        let mut parts = vec![(0.0, Vec::new()); groups.len()];
        parallel::run_parts(parallel::threads_for(usize::MAX), groups.iter().zip(&mut parts), |own| {
            for (group, part) in own {
                *part = Context::current().with_threads(1).run(|| self.of_group(model, group))?;
            }
            Result::<()>::Ok(())
        })?;
        let mut sums: Vec<Vec<f32>> = model.parameters.iter().map(|matrix| vec![0.0; matrix.len()]).collect();
        for (_, gradients) in &parts {
            for (sums, gradient) in sums.iter_mut().zip(gradients) {
                sums.iter_mut().zip(gradient.as_ref().map_or(&[][..], cells)).for_each(|(sum, term)| *sum += term);
            }
        }
        Ok((parts.iter().map(|part| part.0).sum(), sums))
    }

    fn of_group(&self, model: &CostModel, group: &Group<'_>) -> Result<(f64, Vec<Option<Matrix>>)> {
        let (graphs, measured): (Vec<_>, Vec<_>) =
            group.records.iter().map(|own| (&own.graph, own.seconds.ln())).unzip();
        let (batch, mut tape) = (Batch::new(&model.design, group.rows, &graphs)?, Tape::new(&model.parameters));
        let time = model.network.forward(&mut tape, &batch)?.time;
        let predicted: Vec<f64> =
            cells(tape.value(time)).iter().map(|&own| f64::from(own) + model.design.level).collect();
        let (loss, slopes) = self.loss.of(&predicted, &measured, group.best.ln());
        let slopes = Tensor::from_vec([slopes.len(), 1], slopes.into_iter().map(|slope| slope as f32).collect());
        Ok((loss, tape.gradients(time, slopes)?))
    }
}

fn shuffled_groups<'a>(datasets: &'a [Dataset], rows: &'a [Rows], rng: &mut Rng) -> Vec<Group<'a>> {
    let mut groups = Vec::new();
    for (dataset, rows) in datasets.iter().zip(rows) {
        let mut records: Vec<&Record> = dataset.records.iter().collect();
        let best = records.iter().map(|record| record.seconds).fold(f64::INFINITY, f64::min);
        rng.shuffle(&mut records);
        let size = records.len().div_ceil(records.len().div_ceil(GROUP));
        groups.extend(records.chunks(size).map(|records| Group { records: records.to_vec(), rows, best }));
    }
    rng.shuffle(&mut groups);
    groups
}
