//! `semilink model`: training a cost model, and scoring it beside its baselines.

use std::fs::File;
use std::io::{self, Write};
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};

use clap::{Args, Subcommand, ValueEnum};
use semilink_algebra::Error;
use semilink_tune::Result;
use semilink_tune::dataset::{Dataset, read_all};
use semilink_tune::model::{CostModel, Kind, Loss, Score, Training};
use serde_json::json;

use crate::progress::Progress;
use crate::report::{Report, print_table};
use crate::scatter;

/// Stands for the model that comes with Semilink, in place of a file.
pub const PRETRAINED: &str = "pretrained";

#[derive(Subcommand)]
pub enum Model {
    /// Train a model on data sets
    Train(Train),
    /// Score models on the workloads that none of them was trained on, beside the analytic ranking and chance
    Evaluate(Evaluate),
}

#[derive(Clone, Copy, ValueEnum)]
enum KindName {
    /// The graph network
    Graph,
    /// The same network without the edges
    NoEdges,
    /// A multilayer perceptron on the curve features
    Curves,
}

#[derive(Clone, Copy, ValueEnum)]
enum LossName {
    /// On the order of each pair of schedules
    Rank,
    /// On the logarithm of the time
    Regression,
    /// Their sum
    Both,
}

#[derive(Args)]
pub struct Train {
    /// Folders in QAST's layout, or folders of those
    #[arg(value_name = "FOLDER", required = true)]
    folders: Vec<PathBuf>,
    /// Where to write the model
    #[arg(short, long, value_name = "FILE")]
    output: PathBuf,
    /// Workloads to leave out for evaluation, by the names of their folders
    #[arg(long, value_name = "NAME,...", value_delimiter = ',')]
    except: Vec<String>,
    /// What the model sees
    #[arg(long, default_value = "graph")]
    kind: KindName,
    /// What training lowers
    #[arg(long, default_value = "both")]
    loss: LossName,
    /// The passes over the data
    #[arg(long, value_name = "N", default_value = "30")]
    epochs: NonZeroUsize,
    /// Chooses the first weights and the order of the data
    #[arg(long, default_value_t = 0)]
    seed: u64,
}

#[derive(Args)]
pub struct Evaluate {
    /// Folders in QAST's layout, or folders of those. Each gets scores of its own
    #[arg(value_name = "FOLDER", required = true)]
    folders: Vec<PathBuf>,
    /// A model to score, which may repeat. `pretrained` is the one that comes with Semilink
    #[arg(long = "model", value_name = "FILE", default_value = PRETRAINED)]
    models: Vec<PathBuf>,
    /// Draw the first model's predicted times against the measured ones, as SVG
    #[arg(long, value_name = "FILE", value_parser = svg_path)]
    plot: Option<PathBuf>,
    /// How to write the scores. JSON has each workload's too
    #[arg(long, default_value = "table")]
    format: Report,
}

impl Model {
    pub fn run(&self) -> Result<()> {
        match self {
            Self::Train(train) => train.run(),
            Self::Evaluate(evaluate) => evaluate.run(),
        }
    }
}

/// Tries a file without changing it, since to fail after the work would lose that.
fn check_writable(path: &Path) -> Result<()> {
    let is_new = !path.exists();
    let opened = File::options().append(true).create(true).open(path);
    let tidied = opened.and_then(|_| if is_new { std::fs::remove_file(path) } else { Ok(()) });
    tidied.map_err(|error| semilink_io::Error::from(error).in_file(path))
}

fn svg_path(text: &str) -> std::result::Result<PathBuf, &'static str> {
    if text.to_lowercase().ends_with(".svg") { Ok(text.into()) } else { Err("expected the name of a .svg file") }
}

impl Train {
    fn run(&self) -> Result<()> {
        check_writable(&self.output)?;
        let datasets = self.folders.iter().map(|folder| read_all(folder)).collect::<Result<Vec<_>>>()?;
        let mut datasets: Vec<Dataset> = datasets.into_iter().flatten().collect();
        if let Some(name) = self.except.iter().find(|&name| datasets.iter().all(|dataset| dataset.name() != *name)) {
            return Err(Error::argument(format!("there is no workload {name:?} to leave out")).into());
        }
        datasets.retain(|dataset| !self.except.contains(&dataset.name()));
        let kind = match self.kind {
            KindName::Graph => Kind::Graph,
            KindName::NoEdges => Kind::NoEdges,
            KindName::Curves => Kind::Curves,
        };
        let loss = match self.loss {
            LossName::Rank => Loss::Rank,
            LossName::Regression => Loss::Regression,
            LossName::Both => Loss::Both,
        };
        let (epochs, records) =
            (self.epochs.get(), datasets.iter().map(|dataset| dataset.records.len()).sum::<usize>());
        let (progress, mut done) = (Progress::new(epochs), 0);
        progress.say(&format!("{records} records of {} workloads", datasets.len()));
        let model = Training { kind, loss, epochs, seed: self.seed }.run(&datasets, &mut |loss| {
            done += 1;
            progress.show(done, "epochs");
            progress.say(&format!("epoch {done}: loss {loss:.4}"));
        })?;
        model.write(&self.output)
    }
}

fn measured(dataset: &Dataset) -> Vec<f64> {
    dataset.records.iter().map(|record| record.seconds).collect()
}

/// A ranking's name, and its score on each workload.
type Scores = (String, Vec<Score>);

fn baselines(datasets: &[Dataset]) -> impl Iterator<Item = Scores> {
    let analytic = |dataset: &Dataset| {
        let ranks = dataset.records.iter().map(|record| record.analytic_rank.map(|rank| rank as f64));
        Some(Score::of(&ranks.collect::<Option<Vec<_>>>()?, &measured(dataset)))
    };
    let analytic = datasets.iter().map(analytic).collect::<Option<_>>().map(|scores| ("analytic".into(), scores));
    let random = datasets.iter().map(|dataset| Score::of_chance(&measured(dataset))).collect();
    analytic.into_iter().chain([("random".into(), random)])
}

impl Evaluate {
    fn run(&self) -> Result<()> {
        self.plot.iter().try_for_each(|path| check_writable(path))?;
        let read =
            |path: &PathBuf| if path == PRETRAINED { Ok(CostModel::pretrained()) } else { CostModel::read(path) };
        let models = self.models.iter().map(read).collect::<Result<Vec<_>>>()?;
        let (mut rows, mut objects, mut panels) = (Vec::new(), Vec::new(), Vec::new());
        for folder in &self.folders {
            let (name, datasets) = (folder.display().to_string(), unseen(folder, &models)?);
            let mut rankings: Vec<Scores> = Vec::new();
            for (path, model) in self.models.iter().zip(&models) {
                let times = datasets.iter().map(|dataset| Ok([model.seconds(dataset)?, measured(dataset)]));
                let times = times.collect::<Result<Vec<_>>>()?;
                rankings.push((path.display().to_string(), times.iter().map(|[a, b]| Score::of(a, b)).collect()));
                if rankings.len() == 1 {
                    panels.push((name.clone(), times));
                }
            }
            for (ranking, scores) in rankings.into_iter().chain(baselines(&datasets)) {
                let Score { top1, top5, spearman } = Score::mean(&scores);
                let figures = [top1, top5, spearman].map(|figure| format!("{figure:.3}"));
                rows.push(
                    [name.clone(), ranking.clone(), scores.len().to_string()].into_iter().chain(figures).collect(),
                );
                let each = datasets.iter().zip(scores).map(|(dataset, Score { top1, top5, spearman })| {
                    json!({"name": dataset.name(), "top1": top1, "top5": top5, "spearman": spearman})
                });
                let workloads: Vec<_> = each.collect();
                objects.push(json!({
                    "data": name, "ranking": ranking, "top1": top1, "top5": top5, "spearman": spearman, "workloads": workloads
                }));
            }
        }
        if let Some(path) = &self.plot {
            scatter::write(path, &panels)?;
        }
        match self.format {
            Report::Table => print_table(&["data", "ranking", "workloads", "top-1", "top-5", "Spearman"], &rows)?,
            Report::Json => writeln!(io::stdout(), "{}", json!(objects))?,
        }
        Ok(())
    }
}

/// The workloads in a folder that no model was trained on.
fn unseen(folder: &Path, models: &[CostModel]) -> Result<Vec<Dataset>> {
    let is_seen = |dataset: &Dataset| models.iter().any(|model| model.has_seen(dataset));
    let (seen, unseen): (Vec<_>, Vec<_>) = read_all(folder)?.into_iter().partition(is_seen);
    if unseen.is_empty() {
        let reason = "a model was trained on every workload here; keep some back with `model train --except`";
        return Err(Error::argument(format!("{}: {reason}", folder.display())).into());
    }
    if !seen.is_empty() {
        Progress::new(0).say(&format!(
            "{}: left out {} workloads that a model was trained on",
            folder.display(),
            seen.len()
        ));
    }
    Ok(unseen)
}
