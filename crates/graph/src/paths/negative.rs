//! Shortest paths with negative weights, by Bellman and Ford's method.

use std::collections::VecDeque;

use semilink_algebra::{Bounded, Error, Number, Result};
use semilink_kernel::{Buffer, parallel};
use semilink_sparse::csr::{Compressed, NONE, Values};

use super::bad_weight;
use super::weight::{Distance, Weight};
use crate::edges::Names;

/// The smallest vertex of a cycle among the parents, if there is one. Only a negative cycle can make one.
fn cycle_among(parents: &[u32]) -> Result<Option<u32>> {
    let parent = |&vertex: &u32| Some(parents[vertex as usize]).filter(|&parent| parent != NONE);
    let mut walks = Buffer::filled(parents.len(), NONE)?;
    for start in 0..parents.len() as u32 {
        let mut path = std::iter::successors(Some(start), parent);
        let is_met = |&vertex: &u32| {
            let walk = &mut walks[vertex as usize];
            let is_met = *walk != NONE;
            *walk = start.min(*walk);
            is_met
        };
        if let Some(met) = path.find(is_met).filter(|&met| walks[met as usize] == start) {
            return Ok(Some(path.take_while(|&vertex| vertex != met).fold(met, u32::min)));
        }
    }
    Ok(None)
}

/// The distance of each vertex from the nearest source. Fails on a negative cycle, NaN or −∞ that they reach.
pub fn search<W: Weight>(
    out: &Compressed,
    weights: Values<'_, W>,
    sources: &[u32],
    names: Names<'_>,
) -> Result<Buffer<W::Distance>> {
    let order = out.rows();
    let (mut distances, mut parents) = (Buffer::filled(order, W::Distance::greatest())?, Buffer::filled(order, NONE)?);
    let (mut is_waiting, mut queue) = (Buffer::filled(order, false)?, VecDeque::new());
    for &source in sources {
        distances[source as usize] = Number::ZERO;
        queue.extend((!std::mem::replace(&mut is_waiting[source as usize], true)).then_some(source));
    }
    let check =
        |parents: &[u32]| cycle_among(parents)?.map_or(Ok(()), |vertex| Err(Error::negative_cycle(names(vertex))));
    let mut unchecked = 0;
    while let Some(from) = queue.pop_front() {
        is_waiting[from as usize] = false;
        for (edge, &to) in out.range(from as usize).zip(out.row(from as usize)) {
            let weight: f64 = weights[edge].cast();
            if weight.is_nan() || weight == f64::NEG_INFINITY {
                return Err(bad_weight(out, edge, weight, "a number above -inf", names));
            }
            let distance = distances[from as usize].then(weights[edge].length());
            if distance < distances[to as usize] {
                (distances[to as usize], parents[to as usize]) = (distance, from);
                queue.extend((!std::mem::replace(&mut is_waiting[to as usize], true)).then_some(to));
            }
        }
        // A look costs as much as the vertices, so it comes once the edges since the last have cost more.
        unchecked += out.range(from as usize).len();
        if unchecked > 4 * order {
            unchecked = 0;
            parallel::check_cancelled()?;
            check(&parents)?;
        }
    }
    check(&parents).map(|()| distances)
}
