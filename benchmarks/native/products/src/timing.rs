//! Timing entrants in turns, by the rules of `benchmarks/measure.py`.

use std::hint::black_box;
use std::time::{Duration, Instant};

const TURN_SECONDS: f64 = 0.02;
const MOST_TURNS: usize = 15;
const LEAST_TURNS: usize = 5;
/// A slow entrant gets fewer turns, to stay near this much time.
const BUDGET_SECONDS: f64 = 2.0;

/// Makes that many calls, and gives the seconds for each.
pub type Turn<'a> = Box<dyn Fn(usize) -> f64 + 'a>;

/// The seconds for each of that many calls, freeing the result included.
pub fn take_turn<R>(call: &dyn Fn() -> R, calls: usize) -> f64 {
    let repeat = |calls| (0..calls).for_each(|_| drop(black_box(call())));
    if calls > 1 {
        // Brings the entrant's data into the cache, and wakes its threads.
        repeat(calls.div_ceil(4));
    }
    let start = Instant::now();
    repeat(calls);
    start.elapsed().as_secs_f64() / calls as f64
}

fn process_seconds() -> f64 {
    let mut time = libc::timespec { tv_sec: 0, tv_nsec: 0 };
    // SAFETY: it writes only to `time`.
    unsafe { libc::clock_gettime(libc::CLOCK_PROCESS_CPUTIME_ID, &mut time) };
    time.tv_sec as f64 + time.tv_nsec as f64 / 1e9
}

/// Waits, for a second at most, until the last entrant's idle threads have stopped spinning.
fn settle() {
    for _ in 0..100 {
        let busy = process_seconds();
        std::thread::sleep(Duration::from_millis(10));
        if process_seconds() - busy < 0.001 {
            return;
        }
    }
}

/// The median seconds per call of each entrant.
pub fn race(turns: &[Turn<'_>], threads: usize) -> Vec<f64> {
    let mut once: Vec<_> = turns.iter().map(|turn| turn(1).min(turn(1))).collect();
    let mut samples = vec![Vec::new(); turns.len()];
    for round in 0..MOST_TURNS {
        for ((turn, once), samples) in turns.iter().zip(&mut once).zip(&mut samples) {
            if round < LEAST_TURNS || *once * round as f64 <= BUDGET_SECONDS {
                if threads > 1 {
                    settle();
                }
                *once = turn((TURN_SECONDS / once.max(1e-8)).ceil() as usize);
                samples.push(*once);
            }
        }
    }
    let median = |mut samples: Vec<f64>| {
        samples.sort_by(f64::total_cmp);
        samples[samples.len() / 2]
    };
    samples.into_iter().map(median).collect()
}
