//! Running another library's code, which may panic on a damaged file or a full disk.

use std::cell::Cell;
use std::panic::{self, AssertUnwindSafe};
use std::sync::Once;

use crate::Error;
use crate::error::Result;

thread_local! {
    static IS_CONTAINED: Cell<bool> = const { Cell::new(false) };
}

/// Runs `parse`, and takes its panic for damage to the file.
pub(crate) fn contained<R>(parse: impl FnOnce() -> Result<R>) -> Result<R> {
    catching(parse, |reason| Error::damaged(reason))
}

/// Runs `work`, and turns the message of its panic into an error. The panic hook says nothing of it.
pub(crate) fn catching<R>(work: impl FnOnce() -> Result<R>, fault: fn(&str) -> Error) -> Result<R> {
    static HOOK: Once = Once::new();
    HOOK.call_once(|| {
        let usual = panic::take_hook();
        panic::set_hook(Box::new(move |panic| {
            if !IS_CONTAINED.get() {
                usual(panic);
            }
        }));
    });
    let outer = IS_CONTAINED.replace(true);
    let outcome = panic::catch_unwind(AssertUnwindSafe(work));
    IS_CONTAINED.set(outer);
    outcome.unwrap_or_else(|payload| {
        let message = payload.downcast_ref::<String>().map(String::as_str).or(payload.downcast_ref().copied());
        Err(fault(message.unwrap_or("its parts do not fit together")))
    })
}
