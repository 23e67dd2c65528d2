//! How far reading or writing has come, for a front end to show. It is one figure for the whole process.

use std::io::{self, IsTerminal};
use std::path::Path;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Mutex, PoisonError};

use crate::secret;

/// What is being done to which file.
#[derive(Clone, PartialEq)]
pub struct Activity {
    /// A verb and a name, without any password.
    pub title: String,
    /// The bytes that it will take, if that is known.
    pub total: Option<u64>,
}

static ACTIVITY: Mutex<Option<Activity>> = Mutex::new(None);
static DONE: AtomicU64 = AtomicU64::new(0);

/// The activity under way, and the bytes that it has moved.
pub fn current() -> Option<(Activity, u64)> {
    ACTIVITY.lock().unwrap_or_else(PoisonError::into_inner).clone().zip(Some(DONE.load(Ordering::Relaxed)))
}

/// Nobody waits for the lock: a forked child may find it held for ever.
fn change(change: impl FnOnce(&mut Option<Activity>)) {
    if let Ok(mut activity) = ACTIVITY.try_lock() {
        change(&mut activity);
        DONE.store(0, Ordering::Relaxed);
    }
}

/// Runs `work` as the current activity.
pub(crate) fn during<R>(verb: &str, path: &Path, work: impl FnOnce() -> R) -> R {
    // A bar must not be drawn over what a person types or reads.
    if path.as_os_str() == "-" && if verb == "writing" { io::stdout().is_terminal() } else { io::stdin().is_terminal() }
    {
        return work();
    }
    let title = format!("{verb} {}", secret::hidden(&path.to_string_lossy()));
    change(|activity| *activity = Some(Activity { title, total: None }));
    let result = work();
    change(|activity| *activity = None);
    result
}

/// Starts again from none of `total` bytes.
pub(crate) fn expect(total: u64) {
    change(|activity| activity.iter_mut().for_each(|activity| activity.total = Some(total)));
}

pub(crate) fn advance(bytes: usize) {
    DONE.fetch_add(bytes as u64, Ordering::Relaxed);
}
