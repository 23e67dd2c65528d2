//! What the terminal can show, and the messages on standard error.

use std::io::{self, IsTerminal, Write};

use console::{Style, Term};
use semilink_lang::{Error, Source};

use crate::progress;

fn wants_colours() -> bool {
    std::env::var_os("NO_COLOR").is_none_or(|value| value.is_empty())
        && std::env::var_os("TERM").is_none_or(|name| name != "dumb")
}

/// Whether standard output may have colours.
pub fn has_colours() -> bool {
    io::stdout().is_terminal() && wants_colours()
}

/// The number of characters on a line, if standard output is a terminal.
pub fn width() -> Option<usize> {
    Term::stdout().size_checked().map(|(_, columns)| columns.into())
}

fn tell(severity: &str, style: Style, error: &Error, source: Source<'_>) {
    progress::clear();
    let severity = style.bold().force_styling(io::stderr().is_terminal() && wants_colours()).apply_to(severity);
    // If standard error is closed, there is nowhere left to say so.
    let _ = writeln!(io::stderr(), "{severity}: {}", error.report(source));
}

pub fn fail(error: &Error, source: Source<'_>) {
    tell("error", Style::new().red(), error, source);
}

pub fn warn(warnings: impl IntoIterator<Item = impl Into<Error>>, source: Source<'_>) {
    progress::clear();
    warnings.into_iter().for_each(|warning| tell("warning", Style::new().yellow(), &warning.into(), source));
}
