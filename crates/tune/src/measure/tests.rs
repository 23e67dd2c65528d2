use std::cell::Cell;
use std::rc::Rc;

use semilink_kernel::Cancellation;

use super::*;
use crate::Workload;

fn bench(protocol: Protocol) -> (Bench, Schedule) {
    let problem = Workload::parse("", "matmul a=256x256 b=256x256").unwrap().problem().unwrap();
    (Bench::new(&problem, protocol).unwrap(), problem.tiled_space()[0].schedule)
}

/// A schedule that counts its calls, each too long for a run to need more of them.
#[derive(Clone)]
struct Counted {
    calls: Rc<Cell<usize>>,
    is_right: bool,
}

impl Ready for Counted {
    fn call(&self) -> Result<()> {
        self.calls.set(self.calls.get() + 1);
        std::thread::sleep(Duration::from_secs_f64(SHORTEST_RUN));
        Ok(())
    }

    fn is_right(&self) -> Result<bool> {
        self.call().map(|()| self.is_right)
    }

    fn loop_tree(&self) -> String {
        String::new()
    }
}

impl Subject for Counted {
    fn prepare(&self, _: Schedule) -> Result<Box<dyn Ready>> {
        Ok(Box::new(self.clone()))
    }
}

fn calls_made(protocol: Protocol, best: f64, is_right: bool) -> (usize, Option<Failure>) {
    let ((bench, schedule), counted) = (bench(protocol), Counted { calls: Rc::default(), is_right });
    let failure = Bench { subject: Box::new(counted.clone()), best, ..bench }.measure(schedule).unwrap().err();
    (counted.calls.get(), failure)
}

#[test]
fn a_schedule_has_a_warm_up_and_five_runs_of_four_calls() {
    assert_eq!(calls_made(Protocol::QAST, 1e-9, true), (21, None));
    assert!(calls_made(Protocol::QUICK, 1e-9, true).0 <= 3);
}

#[test]
fn each_failure_has_its_number() {
    assert_eq!(calls_made(Protocol::QAST, 1.0, false), (1, Some(Failure::Wrong)));
    let (mut bench, default) = bench(Protocol::QAST);
    let mut number = |schedule: Schedule, limit| {
        bench.protocol.limit = limit;
        bench.measure(schedule).unwrap().err().map_or(0, |failure| failure as i8)
    };
    assert_eq!(number("v1 qast bi=1 bo=1 bw=1 unroll_kw=true".parse().unwrap(), 10.0), 1);
    assert_eq!(Context::default().with_memory_limit(1000).run(|| number(default, 10.0)), 4);
    assert_eq!(number(default, 1e-9), 7);
    assert_eq!(number(default, f64::INFINITY), 0);
}

#[test]
fn a_cancellation_is_no_failure_of_the_schedule() {
    let ((mut bench, default), cancellation) = (bench(Protocol::QAST), Cancellation::new());
    cancellation.cancel();
    let outcome = Context::default().with_cancellation(cancellation).run(|| bench.measure(default));
    assert_eq!(outcome.err(), Some(Error::Resource(ResourceError::Cancelled)));
}

#[test]
fn the_slowest_and_the_fastest_run_are_dropped() {
    assert_eq!(trimmed_mean(vec![9.0, 2.0, 0.0, 3.0, 4.0]), 3.0);
    assert_eq!([vec![5.0], vec![1.0, 3.0], vec![1.0, 9.0, 2.0]].map(trimmed_mean), [5.0, 2.0, 2.0]);
    assert_eq!(repeatability([(1.0, 1.5), (2.5, 2.0), (4.0, 4.0)]), 0.25);
}

#[test]
fn a_time_is_scaled_by_how_far_the_reference_has_drifted() {
    let (bench, schedule) = bench(Protocol::QAST);
    let mut bench = Bench { subject: Box::new(Counted { calls: Rc::default(), is_right: true }), ..bench };
    // As if the machine had become a million times slower.
    *bench.usual() /= 1e6;
    let seconds = bench.measure(schedule).unwrap().unwrap().seconds;
    assert!(seconds < SHORTEST_RUN / 10.0 && seconds * bench.typical_slowdown() > SHORTEST_RUN / 100.0);
}

#[test]
fn a_race_sees_through_slow_turns_and_a_stall() {
    let mut runs = 0;
    let times = in_turns(3, 9, |place| {
        let drift = [1.0, 1.3, 1.0, 1.0, 2.0, 1.0, 1.3, 1.0, 1.3][runs / 3] * if runs == 7 { 9.0 } else { 1.0 };
        runs += 1;
        Ok(drift * [1.0, 1.02, 3.0][place])
    });
    let times = times.unwrap();
    assert!((times[1] / times[0] - 1.02).abs() < 1e-9 && (times[2] / times[0] - 3.0).abs() < 1e-9, "{times:?}");
}
