//! The command line.

use std::num::NonZeroUsize;
use std::path::PathBuf;

use clap::{Args, Parser, Subcommand, ValueEnum};
use semilink_lang::functions::FUNCTIONS;
use semilink_lang::is_name;

use crate::convert::{self, Convert};
use crate::dataset::{Dataset, WORKLOADS};
use crate::diff::{self, Diff};
use crate::info::Info;
use crate::model::Model;
use crate::plot::{self, Plot};
use crate::tune::{self, Tune};

/// Array algebra over any semiring, from dense tensors to tables with text keys.
///
/// With no command it gives a prompt, at which help(name) explains a function.
#[derive(Parser)]
#[command(name = "semilink", version, after_help = list_functions())]
pub struct Arguments {
    #[command(subcommand)]
    pub command: Option<Command>,

    /// The most threads to use [default: one per core]
    #[arg(long, global = true, env = "SEMILINK_THREADS", value_name = "N")]
    pub threads: Option<NonZeroUsize>,

    /// Where programs compute. `semilink info` lists the GPUs
    #[arg(long, global = true, default_value = "cpu")]
    pub device: Place,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub enum Place {
    /// On the CPU, but for arrays from to_device
    Cpu,
    /// On the GPU, wherever it has a kernel
    Gpu,
}

#[derive(Subcommand)]
pub enum Command {
    /// Evaluate a program given on the command line
    #[command(after_help = "Example:\n  semilink eval 'sum(relu(a*b + c), axis=0)' a=a.npy b=b.npy c=c.npy")]
    Eval {
        /// Statements, separated by `;` or line breaks. The last one's value is the result
        #[arg(allow_hyphen_values = true)]
        source: String,
        #[command(flatten)]
        job: Job,
    },
    /// Run a script
    Run {
        /// A file of statements. The last one's value is the result
        script: PathBuf,
        #[command(flatten)]
        job: Job,
    },
    /// Say what a file holds, and what was guessed in reading it, or else which GPUs there are
    Info(Box<Info>),
    /// Copy arrays from one format or database to another
    #[command(after_help = convert::EXAMPLES)]
    Convert(Box<Convert>),
    /// Draw an array's pattern, heat map or degrees, in the terminal or as SVG
    #[command(after_help = plot::EXAMPLES)]
    Plot(Box<Plot>),
    /// Compare the arrays in two files, and say where they first differ
    #[command(after_help = diff::RULES)]
    Diff(Box<Diff>),
    /// Find fast schedules for convolutions and products, and remember them
    #[command(after_help = format!("{WORKLOADS}\n\n{}", tune::EXAMPLES))]
    Tune(Tune),
    /// Time a space of schedules, and write a data set in QAST's layout
    #[command(after_help = WORKLOADS)]
    Dataset(Dataset),
    /// Train or score a cost model
    #[command(subcommand)]
    Model(Model),
    /// Print the script that completes this command in a shell
    #[command(after_help = "Example, for ~/.bashrc:\n  source <(semilink completions bash)")]
    Completions {
        /// The shell
        shell: clap_complete::Shell,
    },
}

#[derive(Args)]
pub struct Job {
    /// Variables to read from files first; - is standard input
    #[arg(value_name = "NAME=FILE", value_parser = parse_binding)]
    pub bindings: Vec<(String, PathBuf)>,

    /// Write the result to a file, in the format that its extension gives
    #[arg(short, long, value_name = "FILE")]
    pub output: Option<PathBuf>,

    /// How to write the result [default: table, or what the extension of FILE says]
    #[arg(long)]
    pub format: Option<OutputFormat>,
}

#[derive(Clone, Copy, ValueEnum)]
pub enum OutputFormat {
    /// Aligned and shortened, for reading
    Table,
    /// Every value, as CSV
    Csv,
    /// Every value, as JSON
    Json,
}

pub fn parse_binding(text: &str) -> Result<(String, PathBuf), String> {
    match text.split_once('=') {
        Some((name, path)) if is_name(name) && !path.is_empty() => Ok((name.to_owned(), path.into())),
        _ => Err("expected NAME=FILE, as in a=data.npy; a program with spaces needs quotes around it".to_owned()),
    }
}

fn list_functions() -> String {
    let names: Vec<_> = FUNCTIONS.iter().map(|function| function.name).collect();
    format!("Functions:\n  {}", names.chunks(12).map(|line| line.join(" ")).collect::<Vec<_>>().join("\n  "))
}
