//! The `semilink` command. Results go to standard output, and all else to standard error.
//!
//! This library is internal to Semilink: the binary and the Python package both run it.

#![forbid(unsafe_code)]

mod adapters;
mod arguments;
mod completion;
mod convert;
mod dataset;
mod diff;
mod info;
mod model;
mod plot;
mod progress;
mod reading;
mod repl;
mod report;
mod scatter;
mod terminal;
mod tune;

use std::borrow::Cow;
use std::ffi::OsString;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use arguments::{Arguments, Command, Job, OutputFormat, Place, parse_binding};
use clap::{CommandFactory, Parser};
use semilink_io::{Contents, Format, ReadOptions, WriteOptions, secret};
use semilink_kernel::Context;
use semilink_lang::{Error, ErrorKind, Interpreter, Program, Result, Source, Value, device, files, output, tuning};
use semilink_program::contract::advice;
use tune::Tune;

const NO_SOURCE: Source<'_> = Source { name: "", text: "" };

/// Runs the command on its arguments, the first of which is its own name. Returns the exit status.
pub fn main(arguments: impl IntoIterator<Item = OsString>) -> u8 {
    let status = Arguments::try_parse_from(arguments).map_or_else(
        |usage| {
            // If the stream is closed, there is nowhere left to say so.
            let _ = match secret::hidden(&usage.to_string()) {
                Cow::Owned(hidden) => write!(io::stderr(), "{hidden}"),
                Cow::Borrowed(_) => usage.print(),
            };
            usage.exit_code() as u8
        },
        execute,
    );
    // Inside Python, nothing flushes it at exit.
    let _ = io::stdout().flush();
    status
}

fn execute(Arguments { command, threads, device }: Arguments) -> u8 {
    if let Err(error) = device::prefer(device == Place::Gpu) {
        return status(Err(error), NO_SOURCE);
    }
    let context = threads.map_or_else(Context::default, |threads| Context::default().with_threads(threads.get()));
    tuning::cache();
    let work = || command.as_ref().map_or_else(|| status(repl::run(), NO_SOURCE), run_command);
    // The commands for tuning have bars of their own.
    let is_tuning = matches!(command, Some(Command::Tune(_) | Command::Dataset(_) | Command::Model(_)));
    let exit_status = context.run(|| if is_tuning { work() } else { progress::with_file_bars(work) });
    terminal::warn(tuning::take_warnings(), NO_SOURCE);
    exit_status
}

fn run_command(command: &Command) -> u8 {
    let run = |source: Source<'_>, job: &Job| deliver(evaluate(source, &job.bindings)?, job);
    match command {
        Command::Eval { source, job } => with_text(source, &|source| run(source, job)),
        Command::Run { script, job } => with_script(script, &|source| run(source, job)),
        Command::Info(info) => status(info.run(), NO_SOURCE),
        Command::Convert(convert) => with_source(NO_SOURCE, &|_| convert.run()),
        Command::Diff(diff) => status(diff.run(), NO_SOURCE),
        Command::Plot(plot) => with_source(NO_SOURCE, &|_| plot.run()),
        Command::Tune(tune) => run_tune(tune),
        Command::Dataset(dataset) => status(dataset.run().map_err(Error::from), NO_SOURCE),
        Command::Model(model) => status(model.run().map(|()| true).map_err(Error::from), NO_SOURCE),
        Command::Completions { shell } => with_source(NO_SOURCE, &|_| {
            let mut script = Vec::new();
            clap_complete::generate(*shell, &mut Arguments::command(), "semilink", &mut script);
            Ok(io::stdout().write_all(&script)?)
        }),
    }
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
        let names =
            problems.host.iter().map(ToString::to_string).chain(problems.device.iter().map(|problem| problem.shapes()));
        Ok(tune.tune((names.collect(), problems), tuning::cache())?)
    };
    match (&tune.eval, &tune.run) {
        (Some(text), _) => with_text(text, &of_program),
        (_, Some(script)) => with_script(script, &of_program),
        _ if device::is_preferred() => status(
            Err(Error::bad_value("workloads are tuned on the CPU").with_help("tune a program with --eval or --run")),
            NO_SOURCE,
        ),
        _ => with_source(NO_SOURCE, &|_| Ok(tune.tune(tune.workloads()?, tuning::cache())?)),
    }
}

/// The exit status for whether a command succeeded. An error is reported here.
fn status(outcome: Result<bool>, source: Source<'_>) -> u8 {
    match outcome {
        Ok(succeeded) => u8::from(!succeeded),
        Err(error) if is_closed_pipe(&error) => 0,
        Err(error) => {
            terminal::fail(&error, source);
            1
        }
    }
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
        let mut warnings = Vec::new();
        interpreter.set(name, files::read(path, &ReadOptions::new(), false, &mut warnings)?)?;
        terminal::warn(warnings, NO_SOURCE);
    }
    let result = interpreter.run(&program);
    terminal::warn(interpreter.take_warnings(), source);
    result
}

fn deliver(result: Value, job: &Job) -> Result<()> {
    let mut warnings = Vec::new();
    let result = if let Value::Stored(array) = result { files::fetch(&array, &mut warnings)? } else { result };
    progress::clear();
    terminal::warn(warnings, NO_SOURCE);
    let path = job.output.as_deref().unwrap_or(Path::new("-"));
    let format = match job.format {
        Some(OutputFormat::Json) => Some(Format::Json),
        _ if matches!(result, Value::None) && job.output.is_none() => return Ok(()),
        Some(OutputFormat::Csv) => Some(Format::Csv),
        None if job.output.is_some() => None,
        None | Some(OutputFormat::Table) => {
            let text = output::table_within(&result, terminal::width().filter(|_| job.output.is_none()))?;
            return semilink_io::with_sink(path, true, |out| Ok(writeln!(out, "{text}")?));
        }
    };
    files::write(path, result, format, WriteOptions::new())
}

fn with_warnings_told(mut contents: Contents) -> Contents {
    terminal::warn(contents.take_warnings(), NO_SOURCE);
    contents
}

fn read_all(path: &Path, options: &ReadOptions) -> Result<Contents> {
    Ok(with_warnings_told(semilink_io::read_all(path, options)?))
}

fn read_usual(path: &Path, options: &ReadOptions) -> Result<Contents> {
    Ok(with_warnings_told(semilink_io::read_usual(path, options)?))
}

fn read_array(path: &Path, options: &ReadOptions) -> Result<Value> {
    Ok(read_usual(path, options)?.into_array().map_err(|error| error.in_file(path))?.into())
}
