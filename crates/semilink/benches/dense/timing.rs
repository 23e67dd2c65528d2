//! Timing rivals in turns, so that a drifting machine treats them alike.

use std::hint::black_box;
use std::time::{Duration, Instant};

/// Each turn repeats a call for about this long.
const TURN: Duration = Duration::from_millis(10);
const MOST_TURNS: usize = 21;
const LEAST_TURNS: usize = 5;
/// Slow rivals get fewer turns, to stay near this much time each.
const BUDGET: Duration = Duration::from_millis(400);

pub struct Rival<'a> {
    pub name: &'static str,
    call: Box<dyn FnMut() + 'a>,
}

pub fn rival<'a, R>(name: &'static str, mut call: impl FnMut() -> R + 'a) -> Rival<'a> {
    Rival { name, call: Box::new(move || drop(black_box(call()))) }
}

fn time(rival: &mut Rival<'_>, calls: usize) -> f64 {
    let start = Instant::now();
    (0..calls).for_each(|_| (rival.call)());
    start.elapsed().as_secs_f64() / calls as f64
}

/// The median seconds per call of each rival.
pub fn race(rivals: &mut [Rival<'_>]) -> Vec<f64> {
    let warm: Vec<_> = rivals.iter_mut().map(|rival| time(rival, 1).min(time(rival, 1))).collect();
    let mut samples = vec![Vec::new(); rivals.len()];
    for turn in 0..MOST_TURNS {
        for ((rival, once), samples) in rivals.iter_mut().zip(&warm).zip(&mut samples) {
            if turn < LEAST_TURNS || once * (turn as f64) < BUDGET.as_secs_f64() {
                if *once < TURN.as_secs_f64() {
                    // Or whoever follows the probe would pay for refilling the cache.
                    (rival.call)();
                }
                samples.push(time(rival, (TURN.as_secs_f64() / once).ceil() as usize));
            }
        }
    }
    let median = |mut samples: Vec<f64>| {
        samples.sort_by(f64::total_cmp);
        samples[samples.len() / 2]
    };
    samples.into_iter().map(median).collect()
}

pub fn seconds(seconds: f64) -> String {
    match seconds {
        ..1e-3 => format!("{:.2} µs", seconds * 1e6),
        _ => format!("{:.2} ms", seconds * 1e3),
    }
}
