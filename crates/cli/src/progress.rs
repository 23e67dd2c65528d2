//! Telling how far long work has come, on standard error.

use std::io::{self, Write};

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

/// A bar, which only a terminal shows, and lines above it, which a log gets too.
pub struct Progress(ProgressBar);

impl Progress {
    pub fn new(steps: usize) -> Self {
        let style =
            ProgressStyle::with_template("{bar:30} {pos}/{len} {elapsed} {wide_msg}").expect("it is well formed");
        Self(ProgressBar::new(steps as u64).with_style(style).with_finish(ProgressFinish::AndClear))
    }

    pub fn show(&self, done: usize, doing: &str) {
        self.0.set_message(doing.to_owned());
        self.0.set_position(done as u64);
    }

    pub fn say(&self, line: &str) {
        // If standard error is closed, there is nowhere left to say so.
        let _ = self.0.suspend(|| writeln!(io::stderr(), "{line}"));
    }
}

/// A time, to three digits.
pub fn duration(seconds: f64) -> String {
    let units = [(1.0, "s"), (1e-3, "ms")];
    let (unit, name) = units.into_iter().find(|unit| seconds >= unit.0).unwrap_or((1e-6, "µs"));
    let value = seconds / unit;
    format!("{value:.*} {name}", usize::from(value < 100.0) + usize::from(value < 10.0))
}

/// A number above 0, for an option.
pub fn positive(text: &str) -> Result<f64, &'static str> {
    text.parse().ok().filter(|&number: &f64| number > 0.0 && number.is_finite()).ok_or("expected a number above 0")
}
