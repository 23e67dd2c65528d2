//! A problem with inputs to run on, and the result that they should give.

use std::cell::RefCell;
use std::fmt::Debug;
use std::rc::Rc;

use semilink_algebra::semiring::{MinPlus, PlusTimes};
use semilink_algebra::{Float, Result, Semiring};
use semilink_program::Strided;
use semilink_program::contract::{Description, Plan, Problem, Schedule};

/// Of the largest value in the result.
const TOLERANCE: f64 = 1e-4;
/// The plans that are kept, so that a later one may share their packed weights.
const KEPT_PLANS: usize = 3;

/// A schedule that has been lowered, with any constant packed.
pub trait Ready {
    /// Runs it once.
    fn call(&self) -> Result<()>;

    /// Runs it once, and says whether its result is right.
    fn is_right(&self) -> Result<bool>;

    /// The text of its loops.
    fn loop_tree(&self) -> String;
}

pub(super) trait Subject {
    fn prepare(&self, schedule: Schedule) -> Result<Box<dyn Ready>>;
}

struct Data<T, S> {
    inputs: Vec<Strided<T>>,
    expected: Strided<T>,
    tolerance: f64,
    semiring: S,
}

impl<T: Float, S: Semiring<T, Output = T>> Data<T, S> {
    fn run(&self, plan: &Plan<T, S>) -> Result<Strided<T>> {
        plan.run(&self.inputs.iter().collect::<Vec<_>>(), &self.semiring)
    }
}

struct Typed<T, S> {
    description: Description,
    is_packed: bool,
    data: Rc<Data<T, S>>,
    recent: RefCell<Vec<Rc<Plan<T, S>>>>,
}

impl<T: Float + Debug, S: Semiring<T, Output = T> + 'static> Typed<T, S> {
    fn boxed(problem: &Problem, semiring: S) -> Result<Box<dyn Subject>> {
        let description = problem.description()?;
        let inputs =
            description.input_shapes().iter().zip(1..).map(|(shape, seed)| Strided::random_normal(shape, seed));
        let inputs = inputs.collect::<Result<Vec<Strided<T>>>>()?;
        let direct = description.clone().with_winograd(false);
        let plan = Plan::<T, S>::new(&direct, Some(direct.default_schedule::<T, S>()))?;
        let expected = plan.run(&inputs.iter().collect::<Vec<_>>(), &semiring)?;
        let sizes = expected.buffer().iter().map(|value| value.cast::<f64>().abs()).filter(|size| size.is_finite());
        let data = Rc::new(Data { tolerance: TOLERANCE * sizes.fold(1.0, f64::max), inputs, expected, semiring });
        Ok(Box::new(Self { description, is_packed: problem.is_packed(), data, recent: RefCell::default() }))
    }
}

impl<T: Float + Debug, S: Semiring<T, Output = T> + 'static> Subject for Typed<T, S> {
    fn prepare(&self, schedule: Schedule) -> Result<Box<dyn Ready>> {
        let (mut plan, mut recent) = (Plan::new(&self.description, Some(schedule))?, self.recent.borrow_mut());
        if self.is_packed {
            let inputs: Vec<_> = self.data.inputs.iter().collect();
            plan = plan.with_constant(&inputs, &self.data.semiring, recent.iter().map(|other| &**other))?;
        }
        recent.truncate(KEPT_PLANS - 1);
        recent.insert(0, Rc::new(plan));
        Ok(Box::new((Rc::clone(&self.data), Rc::clone(&recent[0]))))
    }
}

impl<T: Float + Debug, S: Semiring<T, Output = T>> Ready for (Rc<Data<T, S>>, Rc<Plan<T, S>>) {
    fn call(&self) -> Result<()> {
        self.0.run(&self.1).map(drop)
    }

    fn is_right(&self) -> Result<bool> {
        let (Data { expected, tolerance, .. }, result) = (&*self.0, self.0.run(&self.1)?);
        let is_close = |(a, b): (&T, &T)| (a == b) | ((a.cast::<f64>() - b.cast::<f64>()).abs() <= *tolerance);
        Ok(result.buffer().iter().zip(expected.buffer().iter()).fold(true, |all, pair| all & is_close(pair)))
    }

    fn loop_tree(&self) -> String {
        self.1.text(&self.0.semiring)
    }
}

/// With random inputs. The result to expect is that of the default schedule without Winograd's algorithm.
pub(super) fn subject(problem: &Problem) -> Result<Box<dyn Subject>> {
    match (problem.bytes(), problem.is_plus_times()) {
        (4, true) => Typed::<f32, _>::boxed(problem, PlusTimes),
        (_, true) => Typed::<f64, _>::boxed(problem, PlusTimes),
        (4, false) => Typed::<f32, _>::boxed(problem, MinPlus),
        (_, false) => Typed::<f64, _>::boxed(problem, MinPlus),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_check_sees_one_wrong_cell() {
        let description = Description::parse("c[i] = a[i, k] * b[k]", &[&[3, 1], &[1]]).unwrap();
        let tensor = |shape: &[usize], values: &[f32]| {
            semilink_dense::Tensor::from_vec(shape, values.to_vec()).as_strided().clone()
        };
        for (last, is_right) in [(6.0, true), (6.00001, true), (6.01, false), (f32::NAN, false)] {
            let inputs = vec![tensor(&[3, 1], &[1.0, 2.0, 3.0]), tensor(&[1], &[2.0])];
            let data = Data { inputs, expected: tensor(&[3], &[2.0, 4.0, last]), tolerance: 6e-4, semiring: PlusTimes };
            let ready = (Rc::new(data), Rc::new(Plan::new(&description, None).unwrap()));
            assert_eq!(ready.is_right().unwrap(), is_right, "{last}");
        }
    }
}
