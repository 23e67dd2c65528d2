//! Tuning on a GPU. Its tiles are few, so they are timed in their order, with no model.

use std::time::Instant;

use semilink_algebra::Result;
use semilink_program::contract::Schedule;
use semilink_program::contract::advice::DeviceProblem;

use super::{Progress, Tuned, Tuner};
use crate::cache::Key;

const TURNS: usize = 5;

/// The median seconds of each, over turns in which they alternate.
fn race<const N: usize>(problem: &dyn DeviceProblem, schedules: [Schedule; N]) -> Result<[f64; N]> {
    let mut times = [(); N].map(|()| Vec::new());
    for _ in 0..=TURNS {
        for (&schedule, times) in schedules.iter().zip(&mut times) {
            times.push(problem.time(schedule)?);
        }
    }
    // The first turn compiles the shader.
    Ok(times.map(|mut times| times[1..].select_nth_unstable(TURNS / 2).1.as_secs_f64()))
}

impl Tuner<'_> {
    pub(super) fn tune_on_device(&mut self, problem: &dyn DeviceProblem, progress: Progress<'_>) -> Result<Tuned> {
        let (started, schedules) = (Instant::now(), problem.schedules());
        let cached = self.cache.as_ref().and_then(|cache| cache.get_on_device(problem));
        if let Some(cached) = cached.filter(|cached| self.is_content(cached, || schedules.len())) {
            return Ok(cached);
        }
        let (default, share) = (schedules[0], self.time.map(|time| time / progress.programs as u32));
        let (mut leader, mut trials) = ((f64::INFINITY, default), 0);
        for schedule in schedules.into_iter().take(self.most_trials().unwrap_or(usize::MAX).max(1)) {
            let [seconds] = race(problem, [schedule])?;
            (leader, trials) = (if seconds < leader.0 { (seconds, schedule) } else { leader }, trials + 1);
            (self.progress)(Progress { trials, ..progress });
            if share.is_some_and(|share| started.elapsed() > share) {
                break;
            }
        }
        let [default_seconds, again] = race(problem, [default, leader.1])?;
        let has_won = leader.1 != default && again < default_seconds;
        let (seconds, schedule) = if has_won { (again, leader.1) } else { (default_seconds, default) };
        let (program, repeatability) = (problem.shapes(), (again / leader.0 - 1.0).abs());
        let tuned = Tuned { program, schedule, seconds, default_seconds, trials, repeatability, was_cached: false };
        self.cache.iter().for_each(|cache| cache.put(Key::on_device(problem), &tuned));
        Ok(tuned)
    }
}
