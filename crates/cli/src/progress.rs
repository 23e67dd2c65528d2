//! Telling how far long work has come, on standard error.

use std::io::{self, IsTerminal, Write};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::sync::{Mutex, PoisonError};
use std::time::Duration;

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use semilink_lang::output::printable;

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

/// The bar for a file that is being read or written.
static FILE_BAR: Mutex<Option<ProgressBar>> = Mutex::new(None);

/// Takes that bar away, so that something else can be printed.
pub fn clear() {
    FILE_BAR.lock().unwrap_or_else(PoisonError::into_inner).take();
}

/// Runs `work`. If standard error is a terminal, a file that takes a while gets a bar there.
pub fn with_file_bars<R>(work: impl FnOnce() -> R) -> R {
    const TICK: Duration = Duration::from_millis(100);
    const PATIENCE: u32 = 4;
    if !io::stderr().is_terminal() {
        return work();
    }
    let (running, ended) = mpsc::channel::<()>();
    let watch = move || {
        let mut ticks = 0;
        while ended.recv_timeout(TICK) == Err(RecvTimeoutError::Timeout) {
            let mut bar = FILE_BAR.lock().unwrap_or_else(PoisonError::into_inner);
            let current = semilink_io::progress::current();
            ticks = if current.is_some() { ticks + 1 } else { 0 };
            match current.filter(|_| ticks > PATIENCE) {
                Some((activity, done)) => {
                    let bar = bar.get_or_insert_with(|| ProgressBar::no_length().with_finish(ProgressFinish::AndClear));
                    let template = if activity.total.is_some() {
                        "{bar:30} {bytes}/{total_bytes} {wide_msg}"
                    } else {
                        "{spinner} {bytes} {wide_msg}"
                    };
                    bar.set_style(ProgressStyle::with_template(template).expect("it is well formed"));
                    bar.update(|state| {
                        activity.total.into_iter().for_each(|total| state.set_len(total));
                        state.set_pos(done.min(activity.total.unwrap_or(u64::MAX)));
                    });
                    bar.set_message(printable(&activity.title).into_owned());
                }
                None => *bar = None,
            }
        }
        clear();
    };
    std::thread::scope(|scope| {
        scope.spawn(watch);
        let _running = running;
        work()
    })
}
