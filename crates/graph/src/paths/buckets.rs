//! Shortest paths by Δ-stepping: `d min= frontier min.+ edges`, where the frontier is the nearest bucket of vertices.
//!
//! The distances are the one fixed point of that step, so neither the width nor the threads change a bit.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use semilink_algebra::{Bounded, Result};
use semilink_kernel::{Buffer, lanes, parallel};
use semilink_sparse::csr::{Compressed, Values, tabulate};

use super::weight::{Distance, Weight};
use crate::search::{SHARED_FROM, frontier_tasks};

/// Buckets further ahead than this wait in a heap.
const RING: usize = 4096;
const SAMPLES: usize = 2048;

/// The width lets about this many edges of a typical vertex stay inside one bucket.
const SHORT_EDGES: f64 = 2.0;

/// A search that has read this many times the edges has too wide a bucket, and gives up.
const MOST_READS: usize = 6;

/// A vertex, and the key of the distance that it had been given.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
struct Visit {
    key: u64,
    vertex: u32,
}

/// How a search ended.
pub enum Outcome {
    /// With the key of each vertex's distance.
    Done(Buffer<AtomicU64>),
    /// At a weight that is negative or NaN.
    Negative,
    /// After too much work.
    Wasteful,
}

fn bucket_width<W: Weight>(out: &Compressed, weights: Values<'_, W>) -> f64 {
    let sample = || (0..out.nnz()).step_by((out.nnz() / SAMPLES) | 1);
    let degrees: usize = sample().map(|edge| out.range(out.indices()[edge] as usize).len()).sum();
    let mut lengths: Vec<f64> = sample().map(|edge| weights[edge].cast()).collect();
    lengths.retain(|&length| length > 0.0 && length.is_finite());
    lengths.sort_unstable_by(f64::total_cmp);
    let share = (SHORT_EDGES * sample().len() as f64 / degrees.max(1) as f64).min(0.75);
    lengths.get((share * lengths.len() as f64) as usize).copied().unwrap_or(1.0).max(f64::MIN_POSITIVE)
}

struct Buckets {
    per_length: f64,
    current: u64,
    ring: Vec<Vec<Visit>>,
    filled: [u64; RING / 64],
    far: BinaryHeap<Reverse<(u64, Visit)>>,
}

impl Buckets {
    #[inline(always)]
    fn add<D: Distance>(&mut self, visit: Visit) {
        let bucket = (D::from_key(visit.key).cast::<f64>() * self.per_length) as i64 as u64;
        if bucket - self.current < RING as u64 {
            self.add_near(bucket, visit)
        } else {
            self.far.push(Reverse((bucket, visit)))
        }
    }

    #[inline(always)]
    fn add_near(&mut self, bucket: u64, visit: Visit) {
        let slot = bucket as usize % RING;
        self.ring[slot].push(visit);
        self.filled[slot / 64] |= 1 << (slot % 64);
    }

    /// Exchanges `visits`, which is empty, for the nearest bucket that is not.
    fn take(&mut self, visits: &mut Vec<Visit>) -> Option<()> {
        let here = self.current as usize % RING;
        let ahead = (0..=RING / 64).find_map(|words| {
            let word = self.filled[(here / 64 + words) % (RING / 64)]
                & if words == 0 { u64::MAX << (here % 64) } else { u64::MAX };
            (word != 0).then(|| 64 * words + word.trailing_zeros() as usize - here % 64)
        });
        self.current = ahead.map(|ahead| self.current + ahead as u64).or(self.far.peek().map(|far| far.0.0))?;
        while let Some(&Reverse((bucket, visit))) = self.far.peek().filter(|far| far.0.0 - self.current < RING as u64) {
            self.far.pop();
            self.add_near(bucket, visit);
        }
        let slot = self.current as usize % RING;
        self.filled[slot / 64] &= !(1 << (slot % 64));
        // The ring would otherwise end up with a large allocation in every slot.
        let spare = if ahead == Some(0) { std::mem::take(visits) } else { Vec::new() };
        *visits = std::mem::replace(&mut self.ring[slot], spare);
        Some(())
    }
}

struct Search<'a, W> {
    out: &'a Compressed,
    weights: &'a [W],
    keys: &'a [AtomicU64],
}

impl<W: Weight> Search<'_, W> {
    /// Calls `offer` with the end of each edge out of some vertices, and its new key. Says if no weight was negative.
    #[inline(always)]
    fn relax(&self, visits: &[Visit], mut offer: impl FnMut(u32, u64)) -> bool {
        let (offsets, ends, mut is_plain) = (self.out.offsets(), self.out.indices(), true);
        for (place, visit) in visits.iter().enumerate() {
            if let Some(later) = visits.get(place + 8) {
                let first = offsets[later.vertex as usize];
                lanes::prefetch_line(ends.as_ptr().wrapping_add(first));
                lanes::prefetch_line(self.weights.as_ptr().wrapping_add(first));
            }
            let (distance, edges) = (W::Distance::from_key(visit.key), self.out.range(visit.vertex as usize));
            for (&to, &weight) in ends[edges.clone()].iter().zip(&self.weights[edges]) {
                is_plain &= weight >= W::ZERO;
                offer(to, distance.then(weight.length()).key());
            }
        }
        is_plain
    }

    /// On one thread, with no branch on whether a distance falls. `found` has room for every edge.
    fn relax_few(&self, visits: &[Visit], found: &mut [Visit]) -> Option<usize> {
        let mut count = 0;
        let is_plain = self.relax(visits, |vertex, key| {
            let old = self.keys[vertex as usize].load(Relaxed);
            self.keys[vertex as usize].store(old.min(key), Relaxed);
            found[count] = Visit { key, vertex };
            count += usize::from(key < old);
        });
        is_plain.then_some(count)
    }

    fn relax_many(&self, visits: &[Visit], edges: usize) -> Result<Vec<(Vec<Visit>, bool)>> {
        frontier_tasks(visits.len(), edges).visit(
            || Ok((Vec::new(), true)),
            |(found, is_plain), part| {
                let keys = self.keys;
                *is_plain &= self.relax(&visits[part], |vertex, key| {
                    let best = &keys[vertex as usize];
                    if key < best.load(Relaxed) && key < best.fetch_min(key, Relaxed) {
                        found.push(Visit { key, vertex });
                    }
                });
            },
        )
    }

    /// Drops the visits whose vertex has come nearer since, and counts the edges of the others.
    fn keep_current(&self, visits: &mut Vec<Visit>) -> usize {
        let (mut count, mut edges) = (0, 0);
        for place in 0..visits.len() {
            let visit = visits[place];
            let is_current = usize::from(self.keys[visit.vertex as usize].load(Relaxed) == visit.key);
            visits[count] = visit;
            count += is_current;
            edges += is_current * self.out.range(visit.vertex as usize).len();
        }
        visits.truncate(count);
        edges
    }
}

/// `weights` must have a value for each edge.
pub fn search<W: Weight>(out: &Compressed, weights: Values<'_, W>, sources: &[u32]) -> Result<Outcome> {
    let keys = tabulate(out.rows(), |_| AtomicU64::new(W::Distance::greatest().key()))?;
    let search = Search { out, weights: weights.as_slice().expect("the weights differ"), keys: &keys };
    let (per_length, ring) = (1.0 / bucket_width(out, weights), vec![Vec::new(); RING]);
    let mut buckets = Buckets { per_length, current: 0, ring, filled: [0; RING / 64], far: BinaryHeap::new() };
    for &vertex in sources.iter().filter(|&&source| keys[source as usize].swap(0, Relaxed) != 0) {
        buckets.add_near(0, Visit { key: 0, vertex });
    }
    let (mut visits, mut found) = (Vec::new(), vec![Visit::default(); SHARED_FROM.min(out.nnz())]);
    let (mut reads, mut checked) = (0, 0);
    while buckets.take(&mut visits).is_some() {
        let edges = search.keep_current(&mut visits);
        reads += edges;
        if reads > MOST_READS * out.nnz() {
            return Ok(Outcome::Wasteful);
        } else if reads > checked + (1 << 20) {
            checked = reads;
            parallel::check_cancelled()?;
        }
        if edges <= found.len() {
            let Some(count) = search.relax_few(&visits, &mut found) else { return Ok(Outcome::Negative) };
            found[..count].iter().for_each(|&visit| buckets.add::<W::Distance>(visit));
        } else {
            for (found, is_plain) in search.relax_many(&visits, edges)? {
                if !is_plain {
                    return Ok(Outcome::Negative);
                }
                found.into_iter().for_each(|visit| buckets.add::<W::Distance>(visit));
            }
        }
        visits.clear();
    }
    Ok(Outcome::Done(keys))
}
