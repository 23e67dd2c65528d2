//! Reducing an expression over any of its axes, without evaluating it into memory.
//!
//! The order in which values are merged depends on the shape and strides alone, so a result has
//! the same bits on any number of threads and on every CPU.

#![allow(unsafe_code)]

mod across;
mod along;
mod plan;

use std::sync::Arc;

use across::Columns;
use plan::{Piece, Plan};
use semilink_algebra::reduction::finish_checked;
use semilink_algebra::{Error, Reduction, Result};
use semilink_kernel::{Buffer, Filler, Isa, Unfilled, parallel};

use crate::Strided;
use crate::fuse::{Node, Walk};

/// Reduces `node` over `axes`, or over all of them. `keep_dims` leaves them in, with length 1.
///
/// `reduction` must be associative and commutative.
pub fn reduce<N: Node, R: Reduction<N::Item>>(
    node: &N,
    reduction: &R,
    axes: Option<&[isize]>,
    keep_dims: bool,
) -> Result<Strided<R::Output>> {
    if axes.is_none() && !keep_dims {
        return reduce_all(node, reduction).map(Strided::scalar);
    }
    reduce_as_planned(node, reduction, Plan::new(Walk::of(node, None)?, axes, keep_dims)?)
}

/// The reduction of all the values of `node`.
pub fn reduce_all<N: Node, R: Reduction<N::Item>>(node: &N, reduction: &R) -> Result<R::Output> {
    let walk = Walk::of(node, None)?;
    let cells = walk.cells();
    if !(1..=plan::TASK).contains(&cells) {
        return Ok(reduce_as_planned(node, reduction, Plan::new(walk, None, false)?)?.buffer()[0].clone());
    }
    // The plan would be this one piece, and take as long to make as the piece takes to run.
    let mut total = Buffer::scratch(1);
    along::stretch(Isa::current(), &mut node.cursor(&walk), reduction, 0..cells, &mut total);
    finish_checked(reduction, total[0].clone())
}

#[inline(never)]
fn reduce_as_planned<N: Node, R: Reduction<N::Item>>(
    node: &N,
    reduction: &R,
    plan: Plan,
) -> Result<Strided<R::Output>> {
    let results = plan.outer * plan.inner;
    let values = if results == 0 {
        Buffer::scratch(0)
    } else if plan.len == 0 {
        Buffer::filled(results, reduction.empty()?)?
    } else if plan.chunks == 1 {
        run_pieces(node, reduction, &plan, &|totals, out| finish_all(reduction, totals, out))?
    } else {
        let partials = run_pieces(node, reduction, &plan, &|totals, out| {
            out.extend_with(totals.len(), |i| totals[i].clone());
            Ok(())
        })?;
        combine_chunks(reduction, &plan, partials)?
    };
    Ok(Strided::new(Arc::new(values), plan.result))
}

/// Whether a long piece should give up at this step. The loop that ran it then fails as cancelled.
#[inline(always)]
fn is_time_to_stop(step: usize) -> bool {
    step % 256 == 255 && parallel::check_cancelled().is_err()
}

type Store<'a, Total, U> = dyn Fn(&[Total], &mut Filler<'_, U>) -> Result<()> + Sync + 'a;

/// Computes the totals of every piece, and passes them to `store` a task at a time.
fn run_pieces<N: Node, R: Reduction<N::Item>, U: Send>(
    node: &N,
    reduction: &R,
    plan: &Plan,
    store: &Store<'_, R::Total, U>,
) -> Result<Buffer<U>> {
    let mut out = Unfilled::new(plan.totals(0..plan.pieces()))?;
    let parts = plan.tasks().zip(out.split(plan.tasks().map(|task| plan.totals(task))));
    parallel::run_parts(plan.threads(), parts, |parts| {
        let mut worker = Worker::new(node, reduction, plan);
        for (pieces, mut out) in parts {
            store(worker.totals(pieces), &mut out)?;
        }
        Result::<()>::Ok(())
    })?;
    Ok(out.finish())
}

/// One thread's cursor and working space.
struct Worker<'a, N: Node + 'a, R: Reduction<N::Item>> {
    cursor: N::Cursor<'a>,
    reduction: &'a R,
    plan: &'a Plan,
    columns: Columns<R::Lane, R::Total>,
    totals: Buffer<R::Total>,
}

impl<'a, N: Node, R: Reduction<N::Item>> Worker<'a, N, R> {
    fn new(node: &'a N, reduction: &'a R, plan: &'a Plan) -> Self {
        let (columns, totals) = (Columns::new(plan), Buffer::scratch(plan.most_totals_in_a_task()));
        Self { cursor: node.cursor(&plan.walk), reduction, plan, columns, totals }
    }

    #[inline(never)]
    fn totals(&mut self, pieces: std::ops::Range<usize>) -> &[R::Total] {
        let Self { cursor, reduction, plan, columns, totals } = self;
        let isa = Isa::current();
        totals.clear();
        if plan.inner > 1 {
            for piece in pieces {
                columns.reduce(isa, cursor, *reduction, plan, plan.piece(piece), totals);
            }
        } else if plan.len <= crate::fuse::BLOCK {
            along::short_rows(isa, cursor, *reduction, plan.len, pieces, totals);
        } else {
            for Piece { start, rows, .. } in pieces.map(|piece| plan.piece(piece)) {
                along::stretch(isa, cursor, *reduction, start..start + rows, totals);
            }
        }
        totals
    }
}

fn finish_all<T, R: Reduction<T>>(reduction: &R, totals: &[R::Total], out: &mut Filler<'_, R::Output>) -> Result<()> {
    if !totals.iter().all(|total| reduction.fits(total)) {
        return Err(Error::overflow(R::NAME));
    }
    out.extend_with(totals.len(), |i| reduction.finish(totals[i].clone()));
    Ok(())
}

fn combine_chunks<T, R: Reduction<T>>(
    reduction: &R,
    plan: &Plan,
    mut partials: Buffer<R::Total>,
) -> Result<Buffer<R::Output>> {
    let mut values = Buffer::with_capacity(plan.outer * plan.inner)?;
    for slab in partials.chunks_mut(plan.chunks * plan.inner) {
        for total in combine_rows(reduction, slab, plan.inner) {
            values.push(finish_checked(reduction, total.clone())?);
        }
    }
    Ok(values)
}

/// Combines rows of `width` totals pairwise, into the first row.
fn combine_rows<'a, T, R: Reduction<T>>(reduction: &R, mut totals: &'a mut [R::Total], width: usize) -> &'a [R::Total] {
    while totals.len() > width {
        let (kept, rest) = totals.split_at_mut((totals.len() / width).div_ceil(2) * width);
        for (total, other) in kept.iter_mut().zip(rest) {
            *total = reduction.combine(total.clone(), other.clone());
        }
        totals = kept;
    }
    totals
}
