//! The `semilink` command. Results go to standard output, and all else to standard error.
//!
//! This library is internal to Semilink: the binary and the Python package both run it.

#![forbid(unsafe_code)]

mod arguments;
mod diff;
mod reading;

use std::ffi::OsString;
use std::io::{self, Write};

use arguments::{Arguments, Command, Job, OutputFormat};
use clap::Parser;
use semilink_io::{Format, ReadOptions};
use semilink_kernel::Context;
use semilink_lang::{Error, ErrorKind, Interpreter, Program, Result, Source, Value, output};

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
    let evaluate = |source: Source<'_>, job| status(run(source, job).map(|()| true), source);
    let no_source = Source { name: "", text: "" };
    context.run(|| match &command {
        Command::Eval { source, job } => evaluate(Source { name: "<eval>", text: source }, job),
        Command::Run { script, job } => match semilink_io::read_text(script) {
            Ok(text) => evaluate(Source { name: &script.display().to_string(), text: &text }, job),
            Err(error) => status(Err(error.into()), no_source),
        },
        Command::Diff(diff) => status(diff.run(), no_source),
    })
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

fn run(source: Source<'_>, job: &Job) -> Result<()> {
    // A syntax error is reported before any time goes into reading files.
    let program = Program::parse(source.text)?;
    let mut interpreter = Interpreter::default();
    for (name, path) in &job.bindings {
        interpreter.set(name, semilink_io::read(path, &ReadOptions::new())?.into());
    }
    let result = interpreter.run(&program);
    interpreter.take_warnings().iter().for_each(|warning| tell("warning", warning, source));
    deliver(&result?, job)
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
