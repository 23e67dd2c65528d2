use semilink_program::contract::{Algorithm, Schedule};

use super::*;
use crate::Workload;
use crate::model::Prediction;

#[test]
fn measurements_lead_the_search_away_from_what_the_model_has_wrong() {
    let workload = Workload::parse("", "conv2d images=1x64x28x28 weights=64x64x3x3").unwrap();
    let schedules: Vec<Schedule> = workload.problem().unwrap().tiled_space().iter().map(|own| own.schedule).collect();
    let is_direct =
        |place: usize| matches!(schedules[place], Schedule::Tiled(own) if own.algorithm == Algorithm::Direct);
    // The model has every direct schedule first, but on this machine they are the slow ones.
    let predicted = (0..schedules.len()).map(|place| if is_direct(place) { 0.0 } else { 0.03 });
    let (mut belief, mut picks) = (Belief::new(schedules.clone(), predicted.collect()), Vec::new());
    belief.observe((0..schedules.len()).find(|&place| !is_direct(place)).unwrap(), Some(0.0));
    for _ in 0..15 {
        let next = belief.next().unwrap();
        belief.observe(next, Some(if is_direct(next) { 0.5 } else { 0.0 }));
        assert!(!picks.contains(&next));
        picks.push(next);
    }
    assert!(is_direct(picks[0]) && picks.iter().filter(|&&pick| is_direct(pick)).count() <= 5, "{picks:?}");
}

#[test]
fn an_error_that_programs_share_is_learnt_whatever_their_own_speeds() {
    let prediction = |trait_: f32| Prediction { log_seconds: 0.0, summary: vec![trait_, 1.0] };
    let (plain, marked, mut adaptation) = (prediction(0.0), prediction(1.0), Adaptation::default());
    let mut gaps = vec![adaptation.corrected(&marked) - adaptation.corrected(&plain)];
    for level in 0..6 {
        adaptation.learn(&[(&plain, f64::from(level)), (&marked, f64::from(level) + 0.3)].repeat(8));
        gaps.push(adaptation.corrected(&marked) - adaptation.corrected(&plain));
    }
    assert!(gaps[0] == 0.0 && gaps.is_sorted() && (0.27..0.3).contains(&gaps[6]), "{gaps:?}");
}

#[test]
fn a_much_slower_schedule_never_wins_and_a_much_faster_one_does() {
    let problem = Workload::parse("", "matmul a=96x96 b=96x96").unwrap().problem().unwrap();
    let good = problem.tiled_space()[0].schedule;
    let bad = "v1 direct lanes=right tile=1x1 block=1x1x2 outer=rows inner=rows parallel=0 pack=both".parse().unwrap();
    for schedules in [[good, bad], [bad, good]] {
        let mut trials = Trials::start(&problem, &schedules, Guide::Order(vec![1, 0])).unwrap();
        trials.try_out(trials.next().unwrap()).unwrap();
        assert_eq!((trials.next(), trials.finish().unwrap().schedule), (None, good));
    }
}
