//! `semilink dataset`: timing a space of schedules into QAST's layout.

use std::io::{self, Write};
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};

use clap::{Args, ValueEnum};
use semilink_kernel::{Context, Isa};
use semilink_tune::dataset::{Collection, Summary, rerun};
use semilink_tune::measure::Protocol;
use semilink_tune::{Result, Space, Workload, random_workloads};

use crate::progress::{Progress, duration, positive};

pub const WORKLOADS: &str = "\
Workloads:
  resnet18, or one of its twelve convolutions, C1 to C12
  'conv2d images=1x64x56x56 weights=64x64x3x3', with stride= padding= dilation= groups= layout=NHWC winograd=false
  'linear inputs=32x512 weights=1000x512'
  'matmul a=512x256 b=256x128', with transpose=a, b or both
A layer also takes bias=true, relu=true and packed=false, and all take dtype=float64 and semiring=min.+";

#[derive(Clone, Copy, ValueEnum)]
enum SpaceName {
    /// Cache blocks around a register tile
    Tiled,
    /// QAST's four knobs, for convolutions
    Qast,
}

#[derive(Args)]
pub struct Dataset {
    /// What to measure, each into a folder of its own
    #[arg(value_name = "WORKLOAD", required_unless_present_any = ["random", "rerun"])]
    workloads: Vec<String>,
    /// The folder to fill. If an earlier run was stopped, it is finished
    #[arg(short, long, value_name = "FOLDER", required_unless_present = "rerun")]
    output: Option<PathBuf>,
    /// Whose schedules to time
    #[arg(long, default_value = "tiled")]
    space: SpaceName,
    /// Add this many random workloads, none with the shape of one of ResNet-18's
    #[arg(long, value_name = "COUNT", value_parser = clap::value_parser!(u32).range(1..=1_000_000))]
    random: Option<u32>,
    /// Time only this many schedules of each workload
    #[arg(long, value_name = "COUNT")]
    samples: Option<NonZeroUsize>,
    /// Chooses the random workloads and the samples
    #[arg(long, default_value_t = 0)]
    seed: u64,
    /// Time 3 runs of 2 calls and not 5 of 4, and only one run of a slow schedule
    #[arg(long)]
    quick: bool,
    /// Time at a lower SIMD level than this CPU's best, such as AVX2, to teach a model about other CPUs
    #[arg(long, value_name = "LEVEL", value_parser = simd_level)]
    simd: Option<Isa>,
    /// Give up on a schedule whose calls take this long in all
    #[arg(long, value_name = "SECONDS", default_value_t = Protocol::QAST.limit, value_parser = positive)]
    time_limit: f64,
    /// Instead, rebuild one record of a workload's folder, print its loops and time it
    #[arg(long, value_name = "FOLDER", requires = "record")]
    #[arg(conflicts_with_all = ["workloads", "output", "space", "random", "samples", "seed", "quick", "simd", "time_limit"])]
    rerun: Option<PathBuf>,
    /// The number of that record, from 0
    #[arg(long, value_name = "N", requires = "rerun")]
    record: Option<usize>,
}

fn simd_level(name: &str) -> std::result::Result<Isa, String> {
    Isa::named(name).ok_or_else(|| format!("this CPU's levels are {:?}", Isa::available()))
}

impl Dataset {
    /// Returns whether it succeeded.
    pub fn run(&self) -> Result<bool> {
        match (&self.output, &self.rerun, self.record) {
            (Some(output), ..) => {
                let context = Context::current().with_isa(self.simd.unwrap_or_else(Isa::best));
                context.run(|| self.collect(output)).map(|()| true)
            }
            (_, Some(folder), Some(record)) => run_again(folder, record),
            _ => unreachable!("the parser requires one of the two"),
        }
    }

    fn collect(&self, output: &Path) -> Result<()> {
        let space = match self.space {
            SpaceName::Tiled => Space::Tiled,
            SpaceName::Qast => Space::Qast,
        };
        let protocol = Protocol { limit: self.time_limit, ..if self.quick { Protocol::QUICK } else { Protocol::QAST } };
        let collection = Collection { space, samples: self.samples.map(usize::from), seed: self.seed, protocol };
        let mut workloads = Workload::named(&self.workloads)?;
        workloads.extend(random_workloads(self.random.unwrap_or(0) as usize, space, self.seed)?);
        let sizes = workloads.iter().map(|workload| Ok(collection.candidates(workload)?.len()));
        let (progress, mut done) = (Progress::new(sizes.sum::<Result<_>>()?), 0);
        for workload in &workloads {
            let name = &workload.name;
            let Summary { records, failures, best, repeatability } =
                collection.write(workload, &output.join(name), &mut |own| progress.show(done + own, name))?;
            done += records;
            let leaders =
                repeatability.map(|by| format!(", best {}, repeatable to {:.1}%", duration(best), 100.0 * by));
            progress.say(&format!("{name}: {records} records, {failures} failed{}", leaders.unwrap_or_default()));
            if failures == records {
                progress.say("warning: no schedule was timed; a larger --time-limit, and a new folder, may be needed");
            }
        }
        Ok(())
    }
}

fn run_again(folder: &Path, record: usize) -> Result<bool> {
    let (again, mut out) = (rerun(folder, record)?, io::stdout().lock());
    writeln!(out, "workload: {}\nschedule: {}", again.workload, again.schedule)?;
    write!(out, "{}", again.loop_tree.unwrap_or_default())?;
    writeln!(out, "stored: {}", again.stored.map_or("no time".into(), duration))?;
    let measured = again.measured.map_or_else(|failure| format!("error number {}", failure as i8), duration);
    writeln!(out, "measured: {measured}")?;
    Ok(again.measured.is_ok())
}
