//! Dense products beside OpenBLAS and faer, timed without an interpreter, with the answers checked first.

mod entrants;
mod openblas;
mod rows;
mod timing;

use std::process::ExitCode;

use semilink::Context;
use semilink_kernel::probe::fma_chains;

use crate::entrants::{Entrant, Libraries, Operands, Real};
use crate::openblas::OpenBlas;
use crate::rows::{ROWS, Row};
use crate::timing::{Turn, race, take_turn};

const USAGE: &str = "usage: products OPENBLAS ROWS THREADS check|time, as `python -m benchmarks product` calls it";

struct Options {
    /// The library in NumPy's wheel.
    openblas: String,
    /// Only the rows whose name contains this.
    rows: String,
    threads: usize,
    check_only: bool,
}

fn parse(words: Vec<String>) -> Option<Options> {
    let [openblas, rows, threads, task] = words.try_into().ok()?;
    let threads = threads.parse().ok().filter(|&threads| threads > 0)?;
    matches!(&*task, "check" | "time").then(|| Options { openblas, rows, threads, check_only: task == "check" })
}

/// Fails unless every cell of every peer's answer is ours, within the rounding of a sum of that length.
fn check<T: Real>(name: &str, operands: &Operands<T>, entrants: &[Entrant], libraries: &Libraries) {
    let answer = |entrant: Entrant| entrant.enter(libraries, operands, |product| product().to_vec());
    let (ours, tolerance) = (answer(Entrant::Semilink), T::EPSILON * operands.row.depth as f64);
    for &peer in &entrants[1..] {
        let theirs = answer(peer);
        let is_close = |(&ours, &theirs): (&T, &T)| (ours.into() - theirs.into()).abs() <= tolerance;
        assert!(ours.len() == theirs.len() && ours.iter().zip(&theirs).all(is_close), "{name}: {peer} disagrees");
    }
}

/// Prints a line of JSON.
fn run<T: Real>(row: Row, options: &Options, libraries: &Libraries) {
    let (name, threads) = (format!("{row} {}", T::NAME), options.threads);
    if !name.contains(&options.rows) {
        return;
    }
    let (operands, entrants) = (&Operands::<T>::random(row), Entrant::all(threads));
    check(&name, operands, &entrants, libraries);
    if options.check_only {
        println!(r#"{{"name": "{name}", "seconds": {{}}}}"#);
        return;
    }

    let turn_of = |&entrant: &Entrant| -> Turn<'_> {
        Box::new(move |calls| entrant.enter(libraries, operands, |product| take_turn(product, calls)))
    };
    let mut turns: Vec<_> = entrants.iter().map(turn_of).collect();
    turns.push(Box::new(|calls| take_turn(&fma_chains, calls)));
    let seconds = race(&turns, threads);
    // The probe counts in f32, and a vector holds half as many f64.
    let peak = fma_chains().expect("nothing cancels it") / seconds[entrants.len()];
    let share = row.flops() * (size_of::<T>() / size_of::<f32>()) as f64 / seconds[0] / peak;

    let times: Vec<_> =
        entrants.iter().zip(&seconds).map(|(entrant, time)| format!(r#""{entrant}": {time:e}"#)).collect();
    println!(r#"{{"name": "{name}", "seconds": {{{}}}, "limit": {peak:e}, "share": {share:e}}}"#, times.join(", "));
}

fn main() -> ExitCode {
    let Some(options) = parse(std::env::args().skip(1).collect()) else {
        eprintln!("{USAGE}");
        return ExitCode::from(2);
    };
    let libraries = match OpenBlas::load(&options.openblas) {
        Ok(openblas) => Libraries::new(openblas, options.threads),
        Err(error) => {
            eprintln!("error: {} is not the OpenBLAS of NumPy's wheel: {error:?}", options.openblas);
            return ExitCode::FAILURE;
        }
    };
    Context::default().with_threads(options.threads).run(|| {
        ROWS.into_iter().for_each(|row| run::<f32>(row, &options, &libraries));
        ROWS.into_iter().for_each(|row| run::<f64>(row, &options, &libraries));
    });
    ExitCode::SUCCESS
}
