//! Dijkstra's search on one thread, which may be run again and again at a cost that follows what it reaches.

use std::cmp::Ordering;
use std::collections::BinaryHeap;

use semilink_algebra::{Real, Result};
use semilink_kernel::{Buffer, parallel};
use semilink_sparse::csr::Compressed;

struct Candidate<T, const GREATEST: bool>(T, u32);

impl<T: PartialOrd, const GREATEST: bool> Ord for Candidate<T, GREATEST> {
    #[inline(always)]
    fn cmp(&self, other: &Self) -> Ordering {
        if self <= other { if other <= self { Ordering::Equal } else { Ordering::Less } } else { Ordering::Greater }
    }
}

impl<T: PartialOrd, const GREATEST: bool> PartialOrd for Candidate<T, GREATEST> {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }

    /// The heap asks only this, and it is one comparison.
    #[inline(always)]
    fn le(&self, other: &Self) -> bool {
        if GREATEST { self.0 <= other.0 } else { other.0 <= self.0 }
    }
}

impl<T: PartialOrd, const GREATEST: bool> PartialEq for Candidate<T, GREATEST> {
    fn eq(&self, other: &Self) -> bool {
        self.0 == other.0
    }
}

impl<T: PartialOrd, const GREATEST: bool> Eq for Candidate<T, GREATEST> {}

/// A search for the least values, or the greatest. No edge may make a path better.
pub struct BestFirst<T, const GREATEST: bool> {
    /// The value of each vertex, which is the worst there is unless it was reached.
    pub best: Buffer<T>,
    /// In the order in which they were settled.
    pub reached: Vec<u32>,
    heap: BinaryHeap<Candidate<T, GREATEST>>,
}

impl<T: Real, const GREATEST: bool> BestFirst<T, GREATEST> {
    fn worst() -> T {
        if GREATEST { T::least() } else { T::greatest() }
    }

    pub fn new(order: usize) -> Result<Self> {
        Ok(Self { best: Buffer::filled(order, Self::worst())?, reached: Vec::new(), heap: BinaryHeap::new() })
    }

    fn clear(&mut self) {
        self.reached.drain(..).for_each(|vertex| self.best[vertex as usize] = Self::worst());
    }

    /// `extend` gives a path's value after one more edge.
    pub fn run(&mut self, out: &Compressed, sources: &[u32], start: T, extend: impl Fn(T, usize) -> T) -> Result<()> {
        self.clear();
        let (best, heap) = (&mut self.best[..], &mut self.heap);
        let offer = |heap: &mut BinaryHeap<_>, best: &mut [T], value: T, to: u32| {
            if if GREATEST { value > best[to as usize] } else { value < best[to as usize] } {
                best[to as usize] = value;
                heap.push(Candidate(value, to));
            }
        };
        sources.iter().for_each(|&source| offer(heap, best, start, source));
        while let Some(Candidate(value, from)) = heap.pop() {
            if value != best[from as usize] {
                continue;
            }
            if self.reached.len().is_multiple_of(1 << 12) {
                parallel::check_cancelled()?;
            }
            self.reached.push(from);
            for (edge, &to) in out.range(from as usize).zip(out.row(from as usize)) {
                offer(heap, best, extend(value, edge), to);
            }
        }
        Ok(())
    }
}

impl BestFirst<f64, false> {
    /// The search with edges of length 1, which needs no heap. It lists the edges that lie on shortest paths.
    pub fn run_by_levels(&mut self, out: &Compressed, source: u32, steps: &mut Vec<[u32; 2]>) {
        self.clear();
        let (levels, mut done) = (&mut self.best[..], 0);
        levels[source as usize] = 0.0;
        self.reached.push(source);
        while let Some(&from) = self.reached.get(done) {
            let next = levels[from as usize] + 1.0;
            for &to in out.row(from as usize) {
                if levels[to as usize] >= next {
                    steps.push([from, to]);
                    self.reached.extend((std::mem::replace(&mut levels[to as usize], next) > next).then_some(to));
                }
            }
            done += 1;
        }
    }
}
