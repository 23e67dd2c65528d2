//! Putting a result together in one pass, without knowing its size.
//!
//! Room is reserved for a bound. Each task makes its piece in the cache, and pieces are copied out
//! in order. One that is ready too early is left for whoever finds that its turn has come, so a
//! thread waits only when so many are left that the memory would show it.

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::Mutex;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;

use semilink_algebra::{Element, Result};
use semilink_kernel::{Buffer, Context, Growing, check_entries, parallel};

use super::list::List;
use super::tasks::Tasks;
use super::{Compressed, Csr, Pattern};

/// Past this many operations, a result that is known to be too large is not counted to its end.
const WORTH_COUNTING: usize = 1 << 33;

/// The entries that each thread may make ahead of their turn, beside an eighth of those in place.
const AHEAD_PER_THREAD: usize = 1 << 17;

const UNPOISONED: &str = "nothing panics under this lock";

/// What is known of a result before it is made.
pub(super) struct Outline {
    pub tasks: Tasks,
    /// There are at most this many entries.
    pub bound: usize,
    pub extent: Extent,
}

pub(super) enum Extent {
    /// The tasks make rows, of this many columns.
    Rows(usize),
    /// The tasks make parts of a single row, of this many columns.
    SingleRow(usize),
    /// The tasks make only the values, of this pattern.
    Known(Pattern),
    /// The tasks make only values.
    Values,
}

/// Where the entries of one task's rows are.
#[derive(Default)]
pub(super) struct Piece {
    pub indices: List<u32>,
    /// How many entries there are at the end of each row.
    pub ends: List<usize>,
}

impl Piece {
    #[inline(always)]
    pub fn end_row(&mut self) {
        self.ends.push(self.indices.len());
    }
}

/// What one thread uses to make the pattern and values of each of its tasks.
pub(super) type Worker<'a, T> = Box<dyn FnMut(Range<usize>, &mut Piece, &mut Vec<T>) -> Result<()> + 'a>;

struct Queue<T> {
    /// The first task whose piece has no place yet, and the entries before it.
    next: usize,
    entries: usize,
    early: BTreeMap<usize, (Piece, Vec<T>)>,
    early_entries: usize,
    spare: Vec<(Piece, Vec<T>)>,
    outcome: Result<()>,
}

/// Leaves no task to start, or to wait for, once a thread has ended for whatever reason.
struct Closing<'a>(&'a AtomicUsize, usize);

impl Drop for Closing<'_> {
    fn drop(&mut self) {
        self.0.store(self.1, Ordering::Relaxed);
    }
}

pub(super) fn entry_bytes<T>() -> usize {
    size_of::<u32>() + size_of::<T>()
}

pub(super) fn assemble<'a, T: Element>(
    outline: &Outline,
    worker: &(dyn Fn() -> Worker<'a, T> + Sync),
) -> Result<Csr<T>> {
    let (offsets, indices, values) = parts(outline, worker)?;
    let pattern = match outline.extent {
        Extent::Rows(cols) => Compressed::new(cols, offsets, indices).into(),
        Extent::SingleRow(cols) => Pattern::single_row(cols, indices),
        Extent::Known(ref pattern) => pattern.clone(),
        Extent::Values => unreachable!("values alone make no array"),
    };
    Ok(Csr::new(pattern, values))
}

/// What `make` appends for each of `count` tasks, in order: at most `bound` values in all.
pub(crate) fn concatenated<T: Element>(
    count: usize,
    bound: usize,
    make: &(dyn Fn(usize, &mut Vec<T>) + Sync),
) -> Result<Buffer<T>> {
    let ranges = parallel::chunks(0..count, 1).collect();
    let tasks = Tasks { ranges, threads: parallel::threads_for(8 * bound), work: bound };
    let worker = || -> Worker<'_, T> {
        Box::new(|task, _, values| {
            make(task.start, values);
            Ok(())
        })
    };
    Ok(parts(&Outline { tasks, bound, extent: Extent::Values }, &worker)?.2)
}

type Parts<T> = (Buffer<usize>, Buffer<u32>, Buffer<T>);

fn parts<'a, T: Element>(outline: &Outline, worker: &(dyn Fn() -> Worker<'a, T> + Sync)) -> Result<Parts<T>> {
    // A result that proves too large must not have filled the memory on the way.
    let cautious = Context::current().memory_limit() / 4 / entry_bytes::<T>();
    let mut room = outline.bound.min(cautious);
    loop {
        match attempt(outline, room, worker)? {
            Ok(result) => return Ok(result),
            Err(entries) => {
                check_entries(entries as u128, entry_bytes::<T>())?;
                room = entries;
            }
        }
    }
}

/// The result, or the number of its entries if they do not fit in `room`.
fn attempt<'a, T: Element>(
    Outline { tasks, extent, .. }: &Outline,
    room: usize,
    worker: &(dyn Fn() -> Worker<'a, T> + Sync),
) -> Result<Result<Parts<T>, usize>> {
    let rows = tasks.ranges.last().filter(|_| matches!(extent, Extent::Rows(_))).map_or(0, |last| last.end);
    let (offsets, values) = (Growing::new(rows + 1)?, Growing::new(room)?);
    let indices = Growing::new(if matches!(extent, Extent::Known(_) | Extent::Values) { 0 } else { room })?;
    offsets.claim(1).push(0);
    let started = AtomicUsize::new(0);
    let (early, spare) = (BTreeMap::new(), Vec::new());
    let queue = Mutex::new(Queue { next: 0, entries: 0, early, early_entries: 0, spare, outcome: Ok(()) });

    let work = || -> Result<()> {
        let _closing = Closing(&started, tasks.ranges.len());
        let (mut make, mut own) = (worker(), <(Piece, Vec<T>)>::default());
        loop {
            let task = started.fetch_add(1, Ordering::Relaxed);
            let Some(range) = tasks.ranges.get(task) else { return Ok(()) };
            parallel::check_cancelled()?;
            own.0.indices.clear();
            own.0.ends.clear();
            own.1.clear();
            make(range.clone(), &mut own.0, &mut own.1)?;

            let mut state = queue.lock().expect(UNPOISONED);
            let mut is_due = state.next == task;
            if !is_due {
                let spare = state.spare.pop().unwrap_or_default();
                state.early_entries += own.1.len();
                state.early.insert(task, std::mem::replace(&mut own, spare));
            }
            loop {
                if !std::mem::take(&mut is_due) {
                    let next = state.next;
                    if let Some(early) = state.early.remove(&next) {
                        state.early_entries -= early.1.len();
                        state.spare.push(std::mem::replace(&mut own, early));
                    } else if state.early_entries > tasks.threads * AHEAD_PER_THREAD + state.entries.min(room) / 8
                        && started.load(Ordering::Relaxed) < tasks.ranges.len()
                    {
                        drop(state);
                        parallel::check_cancelled()?;
                        std::thread::sleep(Duration::from_micros(50));
                        state = queue.lock().expect(UNPOISONED);
                        continue;
                    } else {
                        break;
                    }
                }
                let (piece, made) = &mut own;
                let before = state.entries;
                (state.next, state.entries) = (state.next + 1, before + made.len());
                if state.entries <= room {
                    let (ends, cols) = (&piece.ends[..], &piece.indices[..]);
                    let mut places = (offsets.claim(ends.len()), indices.claim(cols.len()), values.claim(made.len()));
                    drop(state);
                    places.0.extend_with(ends.len(), |i| before + ends[i]);
                    places.1.extend_with(cols.len(), |i| cols[i]);
                    places.2.append(made);
                    state = queue.lock().expect(UNPOISONED);
                } else if tasks.work > WORTH_COUNTING {
                    check_entries(state.entries as u128, entry_bytes::<T>())?;
                }
            }
        }
    };
    parallel::run(tasks.threads, tasks.ranges.len(), &|_| {
        if let Err(error) = work() {
            queue.lock().expect(UNPOISONED).outcome = Err(error);
        }
    })?;

    let Queue { entries, outcome, .. } = queue.into_inner().expect(UNPOISONED);
    outcome?;
    Ok(if entries > room { Err(entries) } else { Ok((offsets.finish(), indices.finish(), values.finish())) })
}

#[cfg(test)]
mod tests {
    use super::*;

    const PIECE: usize = 1 << 14;
    const PIECES: usize = 200;

    /// Joins pieces on two threads. The first is late, and is told how many others have been made.
    fn with_late_piece(late: impl Fn(usize) + Sync) -> Buffer<u8> {
        let made = AtomicUsize::new(0);
        let make = |task: usize, values: &mut Vec<u8>| {
            if task == 0 {
                std::thread::sleep(Duration::from_millis(200));
                late(made.load(Ordering::Relaxed));
            }
            values.resize(PIECE, task as u8);
            made.fetch_add(1, Ordering::Relaxed);
        };
        Context::default().with_threads(2).run(|| concatenated(PIECES, PIECES * PIECE, &make).unwrap())
    }

    #[test]
    fn few_pieces_pile_up_behind_a_late_one() {
        let values = with_late_piece(|others| assert!(others <= 2 * AHEAD_PER_THREAD / PIECE + 1, "{others} piled up"));
        assert!(values.iter().copied().eq((0..PIECES * PIECE).map(|place| (place / PIECE) as u8)));
    }

    #[test]
    #[should_panic(expected = "never came")]
    fn nobody_waits_for_a_piece_that_panicked() {
        with_late_piece(|_| panic!("it never came"));
    }
}
