//! A matrix as a graph: one set of labels for both axes, and results under those labels.

use std::sync::Arc;

use semilink_algebra::{Error, Result};
use semilink_kernel::{Buffer, check_memory};
use semilink_sparse::csr::NONE;
use semilink_sparse::{Cells, Csr, Derived, Labelled, Labels, Pattern, Positions};

use crate::Edges;

/// The most that any algorithm needs for a vertex without edges.
const BYTES_PER_VERTEX: usize = 64;

/// Edges, and the vertices that their numbers stand for. A hypersparse matrix's are only those that have edges.
#[derive(Clone)]
pub struct View<L> {
    vertices: L,
    edges: Arc<Edges>,
}

impl<L: Labels> Derived for View<L> {
    fn bytes(&self, pattern: &Pattern) -> usize {
        self.edges.bytes(pattern)
    }
}

/// The numbers in a union of each of two axes' labels, unless they stay as they are.
type Places = [Option<Buffer<u32>>; 2];

fn union<L: Labels>(axes: [&L; 2]) -> Result<(L, Places)> {
    let has_all = |axis: &&L| axis.positions().is_some() && !axis.is_listed();
    if let Some(all) = axes.into_iter().find(has_all) {
        return Ok((all.clone(), [axes[0].numbers_in(all)?, axes[1].numbers_in(all)?]));
    }
    let Some(merge) = axes[0].merge(axes[1])? else { return Ok((axes[0].clone(), [None, None])) };
    let places = merge.places().map(|places| (places.len() < merge.count()).then(|| places.to_vec().into()));
    let union = match places.iter().position(Option::is_none) {
        Some(side) => axes[side].clone(),
        None => axes[0].merged(axes[1], &merge)?,
    };
    Ok((union, places))
}

impl<L: Labels> View<L> {
    /// The graph of a matrix, which keeps it for next time. Fails unless it is square or keyed.
    pub fn of(array: &Labelled<L, L, impl Cells>) -> Result<Self> {
        array.derived(|| {
            if !array.rows().conforms(array.cols())? {
                return Err(Error::rank("a graph", "a square matrix, or a keyed one", &array.shape()));
            }
            let (vertices, [rows, cols]) = union([array.rows(), array.cols()])?;
            Self::placed(vertices, array.pattern().clone(), [rows.as_deref(), cols.as_deref()])
        })
    }

    /// A graph that has only vertices.
    pub fn without_edges(vertices: L) -> Result<Self> {
        Self::placed(vertices, Pattern::full(0, 0), [Some(&[]); 2])
    }

    fn placed(vertices: L, mut pattern: Pattern, [rows, cols]: [Option<&[u32]>; 2]) -> Result<Self> {
        if let Some(places) = rows {
            pattern = pattern.with_rows_at(places, vertices.count())?;
        }
        if let Some(places) = cols {
            pattern = pattern.with_cols_at(places, vertices.count())?;
        }
        Ok(Self { vertices, edges: Arc::new(Edges::new(&pattern)?) })
    }

    /// The same edges, with `more` among the vertices.
    pub fn including(&self, more: &L) -> Result<Self> {
        let is_covered = |numbers: Option<Buffer<u32>>| numbers.is_none_or(|numbers| !numbers.contains(&NONE));
        if more.count() <= self.vertices.count() && is_covered(more.numbers_in(&self.vertices)?) {
            return Ok(self.clone());
        }
        let (vertices, [places, _]) = union([&self.vertices, more])?;
        Self::placed(vertices, self.edges.pattern(), [places.as_deref(); 2])
    }

    /// The same edges with every vertex, for a result that has an entry for each.
    pub fn whole(&self) -> Result<Self> {
        let Some(len) = self.vertices.positions().filter(|_| self.vertices.is_listed()).map(Positions::length) else {
            return Ok(self.clone());
        };
        if len > NONE.into() || check_memory(len.into(), BYTES_PER_VERTEX).is_err() {
            return Err(Error::argument(format!(
                "all {len} positions are vertices, too many to have an entry each; a keyed graph has only those in use"
            )));
        }
        self.including(&self.vertices.with_positions(Positions::whole(len as usize)))
    }

    /// What the vertices' numbers stand for.
    pub fn vertices(&self) -> &L {
        &self.vertices
    }

    /// The edges.
    pub fn edges(&self) -> &Edges {
        &self.edges
    }

    /// Gives a vertex as a message shows it.
    pub fn names(&self) -> impl Fn(u32) -> String + Sync {
        |vertex| self.vertices.describe(vertex as usize).unwrap_or_default()
    }

    /// The view that has these labels, and the number in it of each label that `listed` names.
    pub fn with_listed(&self, (labels, listed): &(L, Buffer<u32>)) -> Result<(Self, Vec<u32>)> {
        let view = self.including(labels)?;
        let numbers = labels.numbers_in(&view.vertices)?;
        let number = |&label: &u32| numbers.as_ref().map_or(label, |numbers| numbers[label as usize]);
        Ok((view, listed.iter().map(number).collect()))
    }

    /// A vector's value for each vertex, or 0. This view must have all its labels.
    pub fn spread(&self, labels: &L, vector: &Csr<f64>) -> Result<Buffer<f64>> {
        let (numbers, mut values) = (labels.numbers_in(&self.vertices)?, Buffer::filled(self.edges.order(), 0.0)?);
        for ((_, label), &value) in vector.pattern().cells().zip(vector.values().iter()) {
            values[numbers.as_ref().map_or(label, |numbers| numbers[label] as usize)] = value;
        }
        Ok(values)
    }

    /// The entries of another matrix that lie among the vertices.
    pub fn pairs(&self, pairs: &Labelled<L, L, Pattern>) -> Result<Pattern> {
        pairs.cells_on(&self.vertices, &self.vertices)
    }

    /// A single row as a vector.
    pub fn vector<U: Labels, M: Cells>(&self, unit: U, cells: M) -> Result<Labelled<U, L, M>> {
        Labelled::new(unit, self.vertices.clone(), cells)
    }

    /// Entries between vertices as a matrix.
    pub fn matrix<M: Cells>(&self, cells: M) -> Result<Labelled<L, L, M>> {
        Labelled::new(self.vertices.clone(), self.vertices.clone(), cells)
    }
}
