//! The search through one program's space.

use std::time::Instant;

use semilink_algebra::{Error, Result};
use semilink_program::contract::{Problem, Schedule};

use super::Tuned;
use super::belief::Belief;
use crate::measure::{Bench, Failure, Protocol, Timed, repeatability};

const PROTOCOL: Protocol = Protocol { hopeless: Some(1.3), ..Protocol::QAST };
/// The challengers that are timed again, if they are within `CLOSE` of the fastest.
const LEADERS: usize = 5;
const CLOSE: f64 = 1.15;
/// A challenger must take at most this share of the default's time.
const CLEAR_LEAD: f64 = 0.99;

/// What picks the next schedule to try.
pub(super) enum Guide {
    Model(Belief),
    /// The rest, last first.
    Order(Vec<usize>),
}

pub(super) struct Trials<'a> {
    problem: &'a Problem,
    /// The default first.
    schedules: &'a [Schedule],
    guide: Guide,
    bench: Bench,
    /// When the first trial began.
    started: Instant,
    default: Timed,
    /// The fastest of the others, fastest first.
    leaders: Vec<(usize, Timed)>,
    /// Each schedule that has been tried, and its time unless it failed.
    pub tried: Vec<(usize, Option<f64>)>,
}

impl<'a> Trials<'a> {
    /// Times the default.
    pub fn start(problem: &'a Problem, schedules: &'a [Schedule], guide: Guide) -> Result<Self> {
        let mut bench = Bench::new(problem, Protocol { limit: f64::INFINITY, ..PROTOCOL })?;
        let started = Instant::now();
        let default = bench.measure(schedules[0])?.map_err(|failure| {
            let reason =
                if failure == Failure::Wrong { "gives a wrong result" } else { "cannot run within the memory limit" };
            Error::argument(format!("the default schedule of {problem} {reason}"))
        })?;
        let seconds = default.seconds;
        bench.protocol.limit = PROTOCOL.limit.max(20.0 * seconds);
        let mut trials =
            Self { problem, schedules, guide, bench, started, default, leaders: Vec::new(), tried: Vec::new() };
        trials.note(0, Some(seconds));
        Ok(trials)
    }

    fn note(&mut self, place: usize, seconds: Option<f64>) {
        self.tried.push((place, seconds));
        match &mut self.guide {
            Guide::Model(belief) => belief.observe(place, seconds.map(f64::ln)),
            Guide::Order(rest) => rest.retain(|&other| other != place),
        }
    }

    /// The most promising schedule that has not been tried.
    pub fn next(&self) -> Option<usize> {
        match &self.guide {
            Guide::Model(belief) => belief.next(),
            Guide::Order(rest) => rest.last().copied(),
        }
    }

    pub fn try_out(&mut self, place: usize) -> Result<()> {
        let timed = self.bench.measure(self.schedules[place])?.ok();
        self.note(place, timed.as_ref().map(|timed| timed.seconds));
        self.leaders.extend(timed.map(|timed| (place, timed)));
        self.leaders.sort_by(|a, b| a.1.seconds.total_cmp(&b.1.seconds));
        self.leaders.truncate(LEADERS);
        Ok(())
    }

    /// Whether a trial and the final races can be expected to end before `deadline`.
    pub fn has_time(&self, deadline: Instant) -> bool {
        let each = self.started.elapsed().div_f64(self.tried.len() as f64);
        Instant::now() + each * (2 + self.tried.len().min(LEADERS + 2)) as u32 <= deadline
    }

    /// The leaders race the default, and the winner then races it alone: a winner's own time is a lucky one.
    pub fn finish(&self) -> Result<Tuned> {
        let fastest = self.leaders.first().map_or(f64::INFINITY, |leader| leader.1.seconds).min(self.default.seconds);
        let leaders: Vec<_> = self.leaders.iter().filter(|leader| leader.1.seconds <= CLOSE * fastest).collect();
        let entrants: Vec<&Timed> = [&self.default].into_iter().chain(leaders.iter().map(|leader| &leader.1)).collect();
        let times = self.bench.race(&entrants, PROTOCOL.runs)?;
        let mut tuned = Tuned {
            program: self.problem.to_string(),
            schedule: self.schedules[0],
            seconds: times[0],
            default_seconds: times[0],
            trials: self.tried.len(),
            repeatability: repeatability(entrants.iter().map(|timed| timed.seconds).zip(times.iter().copied())),
            was_cached: false,
        };
        let winner = leaders.into_iter().zip(&times[1..]).min_by(|a, b| a.1.total_cmp(b.1));
        if let Some(((place, timed), _)) = winner.filter(|winner| *winner.1 <= CLEAR_LEAD * times[0])
            && let [default_seconds, seconds] = self.bench.race(&[&self.default, timed], 2 * PROTOCOL.runs)?[..]
            && seconds <= CLEAR_LEAD * default_seconds
        {
            tuned = Tuned { schedule: self.schedules[*place], seconds, default_seconds, ..tuned };
        }
        let slowdown = self.bench.typical_slowdown();
        Ok(Tuned { seconds: tuned.seconds * slowdown, default_seconds: tuned.default_seconds * slowdown, ..tuned })
    }
}
