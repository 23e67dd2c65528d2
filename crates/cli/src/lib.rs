//! The `semilink` command. Results go to standard output, and all else to standard error.
//!
//! This library is internal to Semilink: the binary and the Python package both run it.

#![forbid(unsafe_code)]

mod arguments;
mod dataset;
mod diff;
mod model;
mod progress;
mod reading;
mod report;
mod scatter;
mod tune;

use std::ffi::OsString;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use arguments::{Arguments, Command, Job, OutputFormat, parse_binding};
use clap::Parser;
use semilink_io::{Format, ReadOptions};
use semilink_kernel::Context;
use semilink_lang::{Error, ErrorKind, Interpreter, Program, Result, Source, Value, output, tuning};
use semilink_program::contract::advice;
use tune::Tune;

const NO_SOURCE: Source<'_> = Source { name: "", text: "" };

/// Runs the command on its arguments, the first of which is its own name. Returns the exit status.
pub fn main(arguments: impl IntoIterator<Item = OsString>) -> u8 {
    let status = Arguments::try_parse_from(arguments).map_or_else(
        |usage| {
            // If the stream is closed, there is nowhere left to say so.
            let _ = usage.print();
            usage.exit_code() as u8
        },
        execute,
    );
    // Inside Python, nothing flushes it at exit.
    let _ = io::stdout().flush();
    status
}

fn execute(Arguments { command, threads }: Arguments) -> u8 {
    let context = threads.map_or_else(Context::default, |threads| Context::default().with_threads(threads.get()));
    tuning::cache();
    let run = |source: Source<'_>, job: &Job| deliver(&evaluate(source, &job.bindings)?, job);
    let exit_status = context.run(|| match &command {
        Command::Eval { source, job } => with_text(source, &|source| run(source, job)),
        Command::Run { script, job } => with_script(script, &|source| run(source, job)),
        Command::Diff(diff) => status(diff.run(), NO_SOURCE),
        Command::Tune(tune) => run_tune(tune),
        Command::Dataset(dataset) => status(dataset.run().map_err(Error::from), NO_SOURCE),
        Command::Model(model) => status(model.run().map(|()| true).map_err(Error::from), NO_SOURCE),
    });
    tuning::take_warnings().iter().for_each(|warning| tell("warning", warning, NO_SOURCE));
    exit_status
}

type Work<'a> = &'a dyn Fn(Source<'_>) -> Result<()>;

fn with_source(source: Source<'_>, work: Work<'_>) -> u8 {
    status(work(source).map(|()| true), source)
}

fn with_text(text: &str, work: Work<'_>) -> u8 {
    with_source(Source { name: "<eval>", text }, work)
}

fn with_script(script: &Path, work: Work<'_>) -> u8 {
    match semilink_io::read_text(script) {
        Ok(text) => with_source(Source { name: &script.display().to_string(), text: &text }, work),
        Err(error) => status(Err(error.into()), NO_SOURCE),
    }
}

fn run_tune(tune: &Tune) -> u8 {
    let of_program = |source: Source<'_>| {
        let binding =
            |text: &String| parse_binding(text).map_err(|reason| Error::bad_value(format!("{text:?}: {reason}")));
        let bindings = tune.arguments.iter().map(binding).collect::<Result<Vec<_>>>()?;
        let (result, problems) = advice::record(|| evaluate(source, &bindings));
        result?;
        Ok(tune.tune(problems.into_iter().map(|problem| (problem.to_string(), problem)).collect(), tuning::cache())?)
    };
    match (&tune.eval, &tune.run) {
        (Some(text), _) => with_text(text, &of_program),
        (_, Some(script)) => with_script(script, &of_program),
        _ => with_source(NO_SOURCE, &|_| Ok(tune.tune(tune.workloads()?, tuning::cache())?)),
    }
}

/// The exit status for whether a command succeeded. An error is reported here.
fn status(outcome: Result<bool>, source: Source<'_>) -> u8 {
    match outcome {
        Ok(succeeded) => u8::from(!succeeded),
        Err(error) if is_closed_pipe(&error) => 0,
        Err(error) => {
            tell("error", &error, source);
            1
        }
    }
}

fn tell(severity: &str, error: &Error, source: Source<'_>) {
    // If standard error is closed, there is nowhere left to say so.
    let _ = writeln!(io::stderr(), "{severity}: {}", error.report(source));
}

/// Whether the reader of standard output has had enough, as `head` does.
fn is_closed_pipe(error: &Error) -> bool {
    let ErrorKind::File(error) = error.kind() else { return false };
    error.path().is_none()
        && matches!(error.kind(), semilink_io::ErrorKind::System(error) if error.kind() == io::ErrorKind::BrokenPipe)
}

fn evaluate(source: Source<'_>, bindings: &[(String, PathBuf)]) -> Result<Value> {
    // A syntax error is reported before any time goes into reading files.
    let program = Program::parse(source.text)?;
    let mut interpreter = Interpreter::default();
    for (name, path) in bindings {
        interpreter.set(name, semilink_io::read(path, &ReadOptions::new())?.into());
    }
    let result = interpreter.run(&program);
    interpreter.take_warnings().iter().for_each(|warning| tell("warning", warning, source));
    result
}

fn deliver(result: &Value, job: &Job) -> Result<()> {
    let write = |out: &mut dyn Write, format: Option<Format>| match format {
        Some(format) => output::write(out, result.clone(), format),
        None => Ok(writeln!(out, "{}", output::table(result)?)?),
    };
    let chosen = job.format.map(|format| match format {
        OutputFormat::Table => None,
        OutputFormat::Csv => Some(Format::Csv),
        OutputFormat::Json => Some(Format::Json),
    });
    match &job.output {
        Some(path) => {
            let format = chosen.map_or_else(|| Format::for_writing(path).map(Some), Ok)?;
            semilink_io::replace_file(path, |file| write(file, format))
        }
        None if matches!(result, Value::None) && chosen != Some(Some(Format::Json)) => Ok(()),
        None => write(&mut io::stdout().lock(), chosen.flatten()),
    }
}
