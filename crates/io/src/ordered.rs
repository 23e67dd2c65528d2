//! Work that threads do side by side, and hand over in order.

use std::io::Write;
use std::ops::Range;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Condvar, Mutex, PoisonError};

use semilink_kernel::parallel;

use crate::Error;
use crate::error::Result;

/// Whose turn it is, and the first failure.
struct Queue {
    state: Mutex<(usize, Option<Error>)>,
    moved: Condvar,
    /// A copy of whose turn it is, to spin on. It is `usize::MAX` after a failure.
    due: AtomicUsize,
}

/// One task's place in the order.
pub(crate) struct Turn<'a> {
    queue: &'a Queue,
    task: usize,
}

impl Turn<'_> {
    /// Waits for every earlier task's turn, and then runs `step`, unless one has failed.
    pub fn take<R>(self, step: impl FnOnce() -> Result<R>) -> Option<R> {
        // Tasks are short and alike, so a turn mostly comes sooner than a sleeping thread would wake.
        (0..20_000)
            .take_while(|_| self.queue.due.load(Ordering::Relaxed) < self.task)
            .for_each(|_| std::hint::spin_loop());
        let state = self.queue.state.lock().unwrap_or_else(PoisonError::into_inner);
        let waited = self.queue.moved.wait_while(state, |(due, failure)| *due != self.task && failure.is_none());
        let (due, failure) = &mut *waited.unwrap_or_else(PoisonError::into_inner);
        let result = failure.is_none().then(step)?.map_err(|error| *failure = Some(error)).ok();
        *due += 1;
        result
    }
}

impl Drop for Turn<'_> {
    /// A turn that was never taken, as after a panic, must not leave the others waiting.
    fn drop(&mut self) {
        let (due, failure) = &mut *self.queue.state.lock().unwrap_or_else(PoisonError::into_inner);
        if *due <= self.task && failure.is_none() {
            *failure = Some(semilink_kernel::ResourceError::Cancelled.into());
        }
        self.queue.due.store(if failure.is_some() { usize::MAX } else { *due }, Ordering::Relaxed);
        self.queue.moved.notify_all();
    }
}

/// Calls `work` for each of `0..tasks`, with its thread's working space and its turn, which it must take.
/// The error is that of the earliest task.
pub(crate) fn in_order<S: Default>(
    threads: usize,
    tasks: usize,
    work: impl Fn(usize, &mut S, Turn<'_>) + Sync,
) -> Result<()> {
    let queue = Queue { state: Mutex::new((0, None)), moved: Condvar::new(), due: AtomicUsize::new(0) };
    let next = AtomicUsize::new(0);
    parallel::run(threads.min(tasks), threads.min(tasks), &|shares| {
        let mut space = S::default();
        for _ in shares {
            while queue.due.load(Ordering::Relaxed) != usize::MAX
                && parallel::check_cancelled().is_ok()
                && let task = next.fetch_add(1, Ordering::Relaxed)
                && task < tasks
            {
                work(task, &mut space, Turn { queue: &queue, task });
            }
        }
    })?;
    queue.state.into_inner().unwrap_or_else(PoisonError::into_inner).1.map_or(Ok(()), Err)
}

/// Appends the text of some items.
pub(crate) type Spell<'a> = &'a (dyn Fn(Range<usize>, &mut Vec<u8>) -> Result<()> + Sync);

/// Writes the text of `count` items of `width` values each, which every thread helps to spell.
pub(crate) fn write_text(out: &mut (dyn Write + Send), count: usize, width: usize, spell: Spell<'_>) -> Result<()> {
    let (out, step) = (Mutex::new(out), ((1 << 15) / width.max(1)).max(1));
    let threads = parallel::threads_for(count.saturating_mul(8 * width));
    in_order(threads, count.div_ceil(step), |task, text: &mut Vec<u8>, turn| {
        text.clear();
        let spelled = spell(task * step..count.min((task + 1) * step), text);
        turn.take(|| spelled.and_then(|()| Ok(out.lock().unwrap_or_else(PoisonError::into_inner).write_all(text)?)));
    })
}
