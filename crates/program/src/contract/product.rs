//! Matrix products and the steps of an einsum, which bring no schedule.

use std::cell::RefCell;
use std::rc::Rc;
use std::sync::Arc;

use semilink_algebra::{Element, Error, Result, Semiring};
use semilink_kernel::{Buffer, Isa};

use super::call::Inputs;
use super::contraction::{Contraction, Operand, Subscript};
use super::target::Target;
use super::tree::{Name, Tree};
use super::{advice, run};
use crate::{Dims, Layout, Strided, broadcast_shapes};

/// `left ⊕.⊗ right`. A vector is a row on the left and a column on the right, and loses that axis.
/// Axes before the last two are a batch, and broadcast.
pub fn matmul<L: Element, R: Element, S: Semiring<L, R>>(
    left: &Strided<L>,
    right: &Strided<R>,
    semiring: &S,
) -> Result<Strided<S::Output>> {
    contract(left, right, None, semiring)
}

/// The contraction whose operands and result have these labels, one for each axis. A label that the result
/// lacks is summed. Axes with the same label have the same length, and the result's labels all differ.
pub fn labelled<L: Element, R: Element, S: Semiring<L, R>>(
    left: &Strided<L>,
    right: &Strided<R>,
    labels: [&[usize]; 3],
    semiring: &S,
) -> Result<Strided<S::Output>> {
    contract(left, right, Some(labels), semiring)
}

#[inline]
fn contract<L: Element, R: Element, S: Semiring<L, R>>(
    left: &Strided<L>,
    right: &Strided<R>,
    labels: Option<[&[usize]; 3]>,
    semiring: &S,
) -> Result<Strided<S::Output>> {
    let isa = Isa::current();
    let plan = Recent::find([left.layout(), right.layout()], labels, Target::of::<L, R, S>(isa))?;
    let Some(tree) = &plan.tree else {
        return Ok(Strided::new(Arc::new(Buffer::filled(plan.cells, semiring.zero())?), plan.result.clone()));
    };
    // SAFETY: the tree was lowered for these layouts and this target. Without affine indices there is no
    // padding, and with terms no operand is empty.
    unsafe {
        let fill = &mut |operands: &run::Operands<'_>| run::all(tree, operands, None).map(drop);
        Inputs { left, right, addends: [None; 2] }.result(isa, semiring, (&plan.result, plan.cells), fill)
    }
}

/// A tree that this thread has lowered lately. Choosing and lowering take longer than a small product does.
struct Recent {
    layouts: [Layout; 2],
    labels: Option<[Dims; 3]>,
    target: Target,
    edition: usize,
    /// None where there are no terms.
    tree: Option<Tree>,
    result: Layout,
    cells: usize,
}

const MOST_RECENT: usize = 32;

thread_local! {
    /// The latest first.
    static RECENT: RefCell<Vec<Rc<Recent>>> = const { RefCell::new(Vec::new()) };
}

impl Recent {
    #[inline(always)]
    fn suits(&self, layouts: [&Layout; 2], labels: Option<[&[usize]; 3]>, target: &Target) -> bool {
        let is_alike = |a: &Layout, b: &Layout| {
            let axes = a.shape().iter().zip(a.strides()).zip(b.shape().iter().zip(b.strides()));
            a.rank() == b.rank() && axes.into_iter().all(|(a, b)| a == b)
        };
        let has_labels = match (&self.labels, labels) {
            (Some(own), Some(given)) => own.iter().zip(given).all(|(own, given)| own[..] == *given),
            (own, given) => own.is_none() && given.is_none(),
        };
        is_alike(&self.layouts[0], layouts[0])
            && is_alike(&self.layouts[1], layouts[1])
            && self.target == *target
            && self.edition == advice::edition()
            && has_labels
    }

    #[inline]
    fn find(layouts: [&Layout; 2], labels: Option<[&[usize]; 3]>, target: Target) -> Result<Rc<Self>> {
        let latest = RECENT
            .try_with(|recent| recent.borrow().first().filter(|plan| plan.suits(layouts, labels, &target)).cloned());
        if let Ok(Some(plan)) = latest { Ok(plan) } else { Self::search(layouts, labels, target) }
    }

    #[inline(never)]
    fn search(layouts: [&Layout; 2], labels: Option<[&[usize]; 3]>, target: Target) -> Result<Rc<Self>> {
        let found = RECENT.try_with(|recent| {
            let recent = &mut *recent.borrow_mut();
            let place = recent.iter().position(|plan| plan.suits(layouts, labels, &target))?;
            recent[..=place].rotate_right(1);
            Some(Rc::clone(&recent[0]))
        });
        if let Ok(Some(plan)) = found {
            return Ok(plan);
        }
        let plan = Rc::new(Self::new(layouts, labels, target)?);
        // A thread that is ending keeps nothing.
        let _ = RECENT.try_with(|recent| {
            let recent = &mut *recent.borrow_mut();
            recent.truncate(MOST_RECENT - 1);
            recent.insert(0, Rc::clone(&plan));
        });
        Ok(plan)
    }

    #[cold]
    fn new(layouts: [&Layout; 2], labels: Option<[&[usize]; 3]>, target: Target) -> Result<Self> {
        let contraction = labels.map_or_else(|| of_matrices(layouts), |labels| Ok(of_labels(layouts, labels)))?;
        let result = contraction.result_layout()?;
        semilink_kernel::check_memory(result.cells() as u128, 1)?;
        contraction.check_size()?;
        let edition = advice::edition();
        let lowered = contraction.has_terms().then(|| advice::lower_unscheduled(&contraction, &target)).transpose()?;
        Ok(Self {
            layouts: layouts.map(Layout::clone),
            labels: labels.map(|labels| labels.map(Dims::from_slice)),
            target,
            edition,
            tree: lowered.map(|(_, tree)| tree),
            cells: result.cells(),
            result,
        })
    }
}

/// What [`matmul`] computes.
pub fn of_matrices([left, right]: [&Layout; 2]) -> Result<Contraction> {
    let shapes = [left.shape(), right.shape()];
    if let Some(shape) = shapes.into_iter().find(|shape| shape.is_empty()) {
        return Err(Error::rank("a product", "vectors, matrices or stacks of matrices", shape));
    }
    let [(left_batch, left_own), (right_batch, right_own)] =
        shapes.map(|shape| shape.split_at(shape.len().saturating_sub(2)));
    if left_own.last() != right_own.first() {
        return Err(Error::inner_mismatch(shapes[0], shapes[1]));
    }
    let batch = broadcast_shapes(left_batch, right_batch).map_err(|_| Error::shape_mismatch(shapes[0], shapes[1]))?;
    let [left, right] =
        [(left, left_own), (right, right_own)].map(|(layout, own)| layout.broadcast(&[&batch, own].concat()));
    let (row, depth, col) = (batch.len(), batch.len() + 1, batch.len() + 2);
    let (row, col) = ((left_own.len() == 2).then_some(row), (right_own.len() == 2).then_some(col));
    let labels = [[row, Some(depth)], [Some(depth), col], [row, col]]
        .map(|own| (0..batch.len()).chain(own.into_iter().flatten()).collect::<Dims>());
    Ok(of_labels([&left?, &right?], labels.each_ref().map(|labels| &labels[..])))
}

/// What [`labelled`] computes.
pub fn of_labels(layouts: [&Layout; 2], labels: [&[usize]; 3]) -> Contraction {
    let (name, mut known, mut indices) = (Name::from("i"), Dims::new(), Vec::new());
    let operands = [0, 1].map(|side| {
        let layout = layouts[side];
        assert_eq!(labels[side].len(), layout.rank());
        let axes = labels[side].iter().zip(layout.shape()).zip(layout.strides()).map(|((&label, &len), &stride)| {
            let index = known.iter().position(|&other| other == label).unwrap_or_else(|| {
                known.push(label);
                indices.push((name.clone(), len));
                known.len() - 1
            });
            assert_eq!(indices[index].1, len);
            Subscript::plain(index, len, stride)
        });
        Operand { name: name.clone(), axes: axes.collect() }
    });
    let result: Vec<usize> = labels[2]
        .iter()
        .map(|label| known.iter().position(|other| other == label).expect("an operand has it"))
        .collect();
    assert!((0..result.len()).all(|axis| !result[..axis].contains(&result[axis])));
    Contraction::new(indices, operands, name, result)
}
