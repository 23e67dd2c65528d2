//! The edges among numbered vertices, and the other forms of them that are made when they are needed.

use std::sync::OnceLock;
use std::sync::atomic::{AtomicUsize, Ordering};

use semilink_algebra::{Element, Result};
use semilink_kernel::Buffer;
use semilink_sparse::csr::{Compressed, NONE, Plan};
use semilink_sparse::{Cells, Csr, Pattern};

use crate::pagerank::Inflow;
use crate::symmetry::is_symmetric;

/// The test for symmetry takes about as long as this many searches lose for want of the incoming edges.
const WISHES_PER_TEST: usize = 8;

/// And a transpose as long as this many do.
const WISHES_PER_TRANSPOSE: usize = 24;

/// The names of vertices, for messages.
pub type Names<'a> = &'a (dyn Fn(u32) -> String + Sync);

/// A square pattern as a graph. An edge has the number of its entry, and so of its weight.
pub struct Edges {
    pub(crate) out: Compressed,
    symmetric: OnceLock<bool>,
    incoming: OnceLock<Compressed>,
    wishes: AtomicUsize,
    /// Without weights, and with them.
    pub(crate) inflows: [OnceLock<Inflow>; 2],
}

/// The value in `slot`, which `make` gives if there is none yet.
pub(crate) fn kept<T>(slot: &OnceLock<T>, make: impl FnOnce() -> Result<T>) -> Result<&T> {
    match slot.get() {
        Some(value) => Ok(value),
        None => make().map(|value| slot.get_or_init(|| value)),
    }
}

/// A single row with an entry in every cell.
pub(crate) fn for_each_vertex<T: Element>(values: Buffer<T>) -> Csr<T> {
    Csr::new(Pattern::full(1, values.len()), values)
}

/// A single row with each number that is not [`NONE`].
pub(crate) fn where_known(numbers: &[u32]) -> Result<Csr<u32>> {
    Csr::line(numbers.len(), |vertex| numbers[vertex] != NONE, |vertex| numbers[vertex])
}

impl Edges {
    pub(crate) fn new(pattern: &Pattern) -> Result<Self> {
        let (symmetric, incoming, wishes, inflows) = Default::default();
        Ok(Self { out: pattern.compressed()?, symmetric, incoming, wishes, inflows })
    }

    /// The number of vertices.
    pub fn order(&self) -> usize {
        self.out.rows()
    }

    /// Where the edges are.
    pub fn pattern(&self) -> Pattern {
        self.out.clone().into()
    }

    pub(crate) fn bytes(&self, array: &Pattern) -> usize {
        let own = if array.is_shared_with(&self.pattern()) { 0 } else { self.out.bytes() };
        let inflows = self.inflows.iter().filter_map(OnceLock::get).map(Inflow::bytes);
        own + self.incoming.get().map_or(0, Compressed::bytes) + inflows.sum::<usize>()
    }

    /// Whether every edge has one the other way.
    pub(crate) fn is_symmetric(&self) -> Result<bool> {
        kept(&self.symmetric, || is_symmetric(&self.out, |_, _| true)).copied()
    }

    pub(crate) fn is_known_symmetric(&self) -> bool {
        self.symmetric.get() == Some(&true)
    }

    /// Whether it is known to be symmetric, after a test if that has been wished for often enough to pay for itself.
    pub(crate) fn wish_for_symmetry(&self) -> Result<bool> {
        let pays = self.wishes.fetch_add(1, Ordering::Relaxed) >= WISHES_PER_TEST;
        if pays { self.is_symmetric() } else { Ok(self.is_known_symmetric()) }
    }

    /// For each vertex, those with an edge to it.
    pub(crate) fn incoming(&self) -> Result<&Compressed> {
        if self.is_symmetric()? {
            return Ok(&self.out);
        }
        kept(&self.incoming, || self.pattern().transpose()?.compressed())
    }

    /// [`incoming`](Self::incoming), if that takes no work.
    pub(crate) fn known_incoming(&self) -> Option<&Compressed> {
        if self.is_known_symmetric() { Some(&self.out) } else { self.incoming.get() }
    }

    /// [`incoming`](Self::incoming), if it is known or has been wished for often enough to pay for itself.
    pub(crate) fn wish_for_incoming(&self) -> Result<Option<&Compressed>> {
        if !self.wish_for_symmetry()? && self.wishes.load(Ordering::Relaxed) > WISHES_PER_TRANSPOSE {
            // A transpose that does not fit is no reason to fail.
            let _ = self.incoming();
        }
        Ok(self.known_incoming())
    }

    /// For each vertex, those with an edge to it or from it.
    pub(crate) fn both_ways(&self) -> Result<Compressed> {
        if self.is_symmetric()? {
            return Ok(self.out.clone());
        }
        Plan::union(&self.pattern(), &self.incoming()?.clone().into())?.pattern()?.compressed()
    }

    /// The graph without direction or loops.
    pub(crate) fn simple(&self) -> Result<Compressed> {
        without_loops(self.both_ways()?)
    }
}

pub(crate) fn without_loops(rows: Compressed) -> Result<Compressed> {
    Pattern::from(rows).filter_cells(|_, from, to| from != to)?.compressed()
}
