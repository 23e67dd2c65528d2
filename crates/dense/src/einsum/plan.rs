//! An einsum as views, sums and products of two arrays. Nothing here depends on the type or the semiring.

use semilink_algebra::Result;
use semilink_program::Layout;

use super::notation::{LabelSet, Notation, set_of};
use super::{EinsumPath, EinsumStep, order};

/// The laws by which the terms may be regrouped.
#[derive(Clone, Copy)]
pub struct Laws {
    /// If not, operands keep their order.
    pub commutes: bool,
    /// If not, whole terms are made from left to right before any is summed.
    pub distributes: bool,
}

/// The typed work that a [`Plan`] calls for.
pub trait Arithmetic {
    /// A tensor.
    type Array;
    /// Why the work failed.
    type Error;

    /// The same buffer through another layout.
    fn view(&self, array: &Self::Array, layout: Layout) -> Self::Array;
    /// The semiring's zero in every cell.
    fn zeros(&self, shape: &[usize]) -> Result<Self::Array, Self::Error>;
    /// ⊕ along the last `count` axes, none of which is empty.
    fn sum(&self, array: Self::Array, count: usize) -> Result<Self::Array, Self::Error>;
    /// See [`semilink_program::contract::labelled`].
    fn product(&self, operands: [Self::Array; 2], labels: [&[usize]; 3]) -> Result<Self::Array, Self::Error>;
}

/// How to work out an einsum. Arrays are numbered: the operands, and then the result of each step.
pub struct Plan {
    notation: Notation,
    /// The operands, with their diagonals taken and without the axes that they are stretched along.
    views: Vec<Layout>,
    /// The labels of each array.
    labels: Vec<Vec<usize>>,
    steps: Vec<Step>,
}

enum Step {
    Sum(usize),
    Product([usize; 2]),
}

impl Plan {
    /// Fails unless `spec` is well formed and suits the operands.
    pub fn new(spec: &str, operands: &[&Layout], laws: Laws) -> Result<Self> {
        let notation = Notation::parse(spec, &operands.iter().map(|layout| layout.shape()).collect::<Vec<_>>())?;
        let mut plan = Self { notation, views: Vec::new(), labels: Vec::new(), steps: Vec::new() };
        let count = operands.len();
        let present = |number: usize| {
            let axes = plan.notation.inputs[number].iter().copied().zip(operands[number].shape());
            axes.filter(|&(label, &side)| side == plan.notation.lengths[label]).map(|(label, _)| label).collect()
        };
        let present: Vec<Vec<usize>> = (0..count).map(present).collect();
        let output = set_of(&plan.notation.output);
        let sets = present.iter().map(|labels| set_of(labels));
        let (_, shared) = sets.fold((output, output), |(once, twice), set| (once | set, twice | once & set));
        let lone = if laws.distributes || count == 1 { !shared } else { 0 };

        for (number, present) in present.iter().enumerate() {
            let first = if count == 1 { &plan.notation.output[..] } else { &[] };
            let labels = picked(&[first, present].concat(), [!lone, lone]);
            plan.views.push(view(operands[number], &plan.notation, number, &labels)?);
            plan.labels.push(labels);
        }
        let live: Vec<_> = (0..count).map(|number| plan.sum_out(number, lone)).collect();
        let pairs = if laws.distributes {
            let sets: Vec<_> = live.iter().map(|&number| set_of(&plan.labels[number])).collect();
            order::cheapest(&plan.notation, &sets, output, laws.commutes)?
        } else {
            (1..count).map(|next| [if next == 1 { 0 } else { count + next - 2 }, next]).collect()
        };
        plan.multiply(live, &pairs, if laws.distributes { output } else { !0 });
        Ok(plan)
    }

    fn push(&mut self, step: Step, labels: Vec<usize>) -> usize {
        self.steps.push(step);
        self.labels.push(labels);
        self.labels.len() - 1
    }

    /// The array without the labels in `lone`, which are its last.
    fn sum_out(&mut self, number: usize, lone: LabelSet) -> usize {
        let kept = picked(&self.labels[number], [!lone]);
        if kept.len() == self.labels[number].len() { number } else { self.push(Step::Sum(number), kept) }
    }

    /// Adds the products of `pairs`, which are places in `arrays`. All but the last keep the labels in `kept`.
    fn multiply(&mut self, mut arrays: Vec<usize>, pairs: &[[usize; 2]], kept: LabelSet) {
        let mut waiting: Vec<_> = arrays.iter().map(|&number| set_of(&self.labels[number])).collect();
        for (i, pair) in pairs.iter().enumerate() {
            let [a, b] = pair.map(|place| std::mem::take(&mut waiting[place]));
            let [left, right] = pair.map(|place| arrays[place]);
            let needed = waiting.iter().fold(kept, |needed, labels| needed | labels);
            let labels = if i + 1 == pairs.len() {
                self.notation.output.clone()
            } else {
                // This order makes it a stack of matrix products.
                picked(&[&self.labels[left][..], &self.labels[right]].concat(), [a & b & needed, needed])
            };
            waiting.push(set_of(&labels));
            arrays.push(self.push(Step::Product([left, right]), labels));
        }
    }

    /// The result, given operands that have the layouts that were planned for.
    pub fn run<A: Arithmetic>(&self, arithmetic: &A, operands: Vec<A::Array>) -> Result<A::Array, A::Error> {
        // With no terms at all, a partial sum of zero times another operand's NaN would be wrong.
        if self.notation.lengths.contains(&0) {
            return arithmetic.zeros(&self.notation.shape(&self.notation.output));
        }
        let views = operands.into_iter().zip(&self.views);
        let mut arrays: Vec<_> = views.map(|(array, view)| Some(arithmetic.view(&array, view.clone()))).collect();
        for (step, labels) in self.steps.iter().zip(&self.labels[self.views.len()..]) {
            let mut take = |number: usize| arrays[number].take().expect("each array is used once");
            let result = match *step {
                Step::Sum(number) => arithmetic.sum(take(number), self.labels[number].len() - labels.len()),
                Step::Product([left, right]) => {
                    arithmetic.product([take(left), take(right)], [&self.labels[left], &self.labels[right], labels])
                }
            };
            arrays.push(Some(result?));
        }
        Ok(arrays.pop().flatten().expect("the last array is the result"))
    }

    /// The steps, for showing.
    pub fn path(&self) -> EinsumPath {
        let describe = |(step, result): (&Step, &Vec<usize>)| {
            let operands = match step {
                Step::Sum(number) => vec![*number],
                Step::Product(pair) => pair.to_vec(),
            };
            let inputs = || operands.iter().map(|&number| &self.labels[number]);
            let spelled: Vec<_> = inputs().map(|labels| self.notation.spelled(labels)).collect();
            EinsumStep {
                spec: format!("{}->{}", spelled.join(","), self.notation.spelled(result)),
                shape: self.notation.shape(result),
                cost: self.notation.size(inputs().fold(0, |all, labels| all | set_of(labels))),
                operands,
            }
        };
        let steps: Vec<_> = self.steps.iter().zip(&self.labels[self.views.len()..]).map(describe).collect();
        let terms = self.notation.size(set_of(&self.notation.inputs.concat()));
        let cost = steps.iter().fold(0.0, |cost, step| cost + step.cost);
        let per_term = if steps.is_empty() { 0 } else { (self.views.len() - 1).max(1) };
        EinsumPath { steps, cost, naive_cost: terms * per_term as f64 }
    }
}

/// The labels that are in the first of `sets`, then those in the next, each only once.
fn picked<const N: usize>(labels: &[usize], sets: [LabelSet; N]) -> Vec<usize> {
    let mut picked = Vec::new();
    for set in sets {
        for label in labels {
            if set >> label & 1 == 1 && !picked.contains(label) {
                picked.push(*label);
            }
        }
    }
    picked
}

/// Operand `number` with one axis for each of `labels`. A step along a diagonal is a step along each of its axes.
fn view(layout: &Layout, notation: &Notation, number: usize, labels: &[usize]) -> Result<Layout> {
    let stride = |label: &usize| {
        let axes = notation.inputs[number].iter().zip(layout.strides()).filter(|&(own, _)| own == label);
        axes.fold(0isize, |sum, (_, &stride)| sum.wrapping_add(stride))
    };
    let strides: Vec<_> = labels.iter().map(stride).collect();
    Ok(Layout::spanning(&notation.shape(labels), &strides)?.0.with_offset(layout.offset()))
}
