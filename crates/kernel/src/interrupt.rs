//! Stopping work on a signal that only the calling thread can ask about, as Python's are.

use std::cell::Cell;
use std::time::{Duration, Instant};

use crate::{Cancellation, Context};

const INTERVAL: Duration = Duration::from_millis(50);

/// What a look for an interruption found.
pub enum Sighting {
    /// Nothing yet.
    Nothing,
    /// The work must stop.
    Interruption,
    /// None can reach this thread, so it need not look again.
    OutOfReach,
}

#[derive(Clone, Copy)]
struct Watch {
    look: fn() -> Sighting,
    /// Unset until the work first checks, so that the shortest work never reads the clock.
    due: Option<Instant>,
}

thread_local! {
    static WATCH: Cell<Option<Watch>> = const { Cell::new(None) };
}

/// Runs `work` in `context`. Meanwhile this thread calls `look` now and then, which may itself
/// start operations, and cancels the work if it sees an interruption.
pub fn run<R>(context: Context, look: fn() -> Sighting, work: impl FnOnce() -> R) -> R {
    struct Restore(Option<Watch>);
    impl Drop for Restore {
        fn drop(&mut self) {
            WATCH.set(self.0);
        }
    }
    let _outer = Restore(WATCH.replace(Some(Watch { look, due: None })));
    context.with_cancellation(Cancellation::new()).run(work)
}

/// Cancels the work that this thread is running, as an interruption does.
pub fn cancel() {
    Context::read(Context::cancel);
}

/// Looks, if this thread is watching and it is time to.
#[inline]
pub(crate) fn poll() {
    if let Some(watch) = WATCH.get() {
        look_if_due(watch);
    }
}

fn look_if_due(Watch { look, due }: Watch) {
    if let Some(due) = due {
        if Instant::now() < due {
            return;
        }
        WATCH.set(None);
        match look() {
            Sighting::Nothing => {}
            Sighting::Interruption => return cancel(),
            Sighting::OutOfReach => return,
        }
    }
    WATCH.set(Some(Watch { look, due: Some(Instant::now() + INTERVAL) }));
}
