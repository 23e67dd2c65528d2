//! The typed graph.

use std::borrow::Borrow;
use std::fmt;

use semilink_algebra::{Element, Number, Result, Selective, Unital};
use semilink_assoc::Adjacency;
use semilink_sparse::{Cells, Csr, Entries, Labels, Unit};

use crate::{BetweennessOptions, Closing, PageRankOptions, Step, View, Weight};

type Vector<A, U> = <A as Adjacency>::Vector<U>;
type Vertices<A> = Vector<A, <A as Adjacency>::VertexValue>;
type Distance<A> = <<A as Entries>::Value as Weight>::Distance;

/// A sparse or keyed matrix as a graph. Each entry is an edge from its row to its column, a stored 0 too.
///
/// The vertices of a sparse matrix are its positions, and those of a keyed one its row and column keys together.
/// Results are of the matrix's own kind. Transposes and the like are made when they are needed, and the matrix and
/// its clones keep them. Every method fails on a vertex that the graph lacks, past the memory limit, or if cancelled.
/// Results do not depend on the number of threads.
#[derive(Clone)]
pub struct Graph<A: Adjacency> {
    matrix: A,
    view: View<A::Rows>,
}

impl<A: Adjacency> fmt::Debug for Graph<A> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (vertices, edges) = (self.view.vertices().side().unwrap_or(0), self.weights().pattern().nnz());
        f.debug_struct("Graph").field("vertices", &vertices).field("edges", &edges).finish()
    }
}

impl<A: Adjacency> Graph<A> {
    /// The graph of a matrix, without a copy. Fails if a sparse one is not square.
    pub fn new(matrix: &A) -> Result<Self> {
        Ok(Self { matrix: matrix.clone(), view: View::of(matrix.as_labelled())? })
    }

    /// The graph with these among its vertices, even if they have no edges.
    pub fn with_vertices(self, vertices: impl IntoIterator<Item = impl Borrow<A::Vertex>>) -> Result<Self> {
        let (more, _) = A::numbered(self.view.vertices(), vertices)?;
        Ok(Self { view: self.view.including(&more)?, ..self })
    }

    #[doc(hidden)]
    pub fn view(&self) -> &View<A::Rows> {
        &self.view
    }

    #[doc(hidden)]
    pub fn weights(&self) -> &Csr<A::Value> {
        self.matrix.as_labelled().cells()
    }

    #[doc(hidden)]
    pub fn listed(
        view: &View<A::Rows>,
        vertices: impl IntoIterator<Item = impl Borrow<A::Vertex>>,
    ) -> Result<(View<A::Rows>, Vec<u32>)> {
        let listed = A::numbered(view.vertices(), vertices)?;
        A::check_among(&listed.0, view.vertices())?;
        view.with_listed(&listed)
    }

    #[doc(hidden)]
    pub fn vector<U: Element>(view: &View<A::Rows>, cells: Csr<U>) -> Result<Vector<A, U>> {
        view.vector(Unit, cells).map(Entries::from_labelled)
    }

    fn vertices(view: &View<A::Rows>, numbers: Csr<u32>) -> Result<Vertices<A>> {
        let vertices = view.vertices();
        Self::vector(view, numbers.map(|&number| A::vertex(vertices, number))?)
    }

    fn matrix<U: Element>(view: &View<A::Rows>, cells: Csr<U>) -> Result<A::With<U>> {
        view.matrix(cells).map(Entries::from_labelled)
    }
}

/// Algorithms that look at no weights.
impl<A: Adjacency> Graph<A> {
    /// Breadth-first search: how many edges each vertex is from the nearest source, with no entry if it is not reached.
    pub fn bfs(&self, sources: impl IntoIterator<Item = impl Borrow<A::Vertex>>) -> Result<Vector<A, i64>> {
        self.bfs_with(sources, Step::Auto)
    }

    /// Like [`bfs`](Self::bfs), with every step pushed or every step pulled.
    pub fn bfs_with(
        &self,
        sources: impl IntoIterator<Item = impl Borrow<A::Vertex>>,
        step: Step,
    ) -> Result<Vector<A, i64>> {
        let (view, sources) = Self::listed(&self.view, sources)?;
        Self::vector(&view, view.edges().bfs(&sources, step)?)
    }

    /// The parent of each vertex that [`bfs`](Self::bfs) reaches: the smallest on the level before that has an edge to
    /// it. A source is its own.
    pub fn bfs_predecessors(&self, sources: impl IntoIterator<Item = impl Borrow<A::Vertex>>) -> Result<Vertices<A>> {
        let (view, sources) = Self::listed(&self.view, sources)?;
        Self::vertices(&view, view.edges().bfs_predecessors(&sources, Step::Auto)?)
    }

    /// For each vertex, the smallest of its weak component, in which edges count both ways.
    pub fn components(&self) -> Result<Vertices<A>> {
        let view = self.view.whole()?;
        Self::vertices(&view, view.edges().components()?)
    }

    /// For each vertex, the smallest that it both reaches and is reached from.
    pub fn strongly_connected_components(&self) -> Result<Vertices<A>> {
        let view = self.view.whole()?;
        Self::vertices(&view, view.edges().strong_components()?)
    }

    /// The number of triangles, without regard to direction or loops.
    pub fn triangles(&self) -> Result<i64> {
        self.view.edges().triangles()
    }

    /// How many of those each vertex is in, which may be 0.
    pub fn triangles_per_vertex(&self) -> Result<Vector<A, i64>> {
        let view = self.view.whole()?;
        Self::vector(&view, view.edges().triangles_per_vertex()?)
    }

    /// The share of the pairs of each vertex's neighbours that are neighbours too, without regard to direction or
    /// loops. It is 0 for a vertex with fewer than two.
    pub fn clustering(&self) -> Result<Vector<A, f64>> {
        let view = self.view.whole()?;
        Self::vector(&view, view.edges().clustering()?)
    }

    /// Like [`clustering`](Self::clustering), where a pair with an edge only one way counts half, as in LDBC Graphalytics.
    pub fn directed_clustering(&self) -> Result<Vector<A, f64>> {
        let view = self.view.whole()?;
        Self::vector(&view, view.edges().directed_clustering()?)
    }

    /// The largest subgraph in which each edge is in at least `k - 2` triangles, without regard to direction or loops.
    /// It has each edge both ways, with its number of triangles there. Fails if `k` is below 2.
    pub fn ktruss(&self, k: usize) -> Result<A::With<i64>> {
        Self::matrix(&self.view, self.view.edges().ktruss(k)?)
    }

    /// For each vertex, the greatest `k` whose [`k_core`](Self::k_core) has it.
    pub fn core_number(&self) -> Result<Vector<A, i64>> {
        let view = self.view.whole()?;
        Self::vector(&view, view.edges().core_number()?)
    }

    /// The matrix's entries among the largest set of vertices in which each has at least `k` neighbours. Direction
    /// and loops play no part in choosing the set.
    pub fn k_core(&self, k: usize) -> Result<A> {
        self.view.matrix(self.view.edges().k_core(self.weights(), k)?).map(A::from_labelled)
    }

    /// For each two vertices that share a neighbour, the number that both have over the number that either has,
    /// without regard to direction or loops. The result may be far larger than the graph.
    pub fn jaccard_coefficient(&self) -> Result<A::With<f64>> {
        Self::matrix(&self.view, self.view.edges().jaccard(None)?)
    }

    /// Like [`jaccard_coefficient`](Self::jaccard_coefficient), only where `pairs` has entries.
    pub fn jaccard_coefficient_within<U: Element>(&self, pairs: &A::With<U>) -> Result<A::With<f64>> {
        let pairs = pairs.as_labelled();
        let pairs = self.view.pairs(&pairs.with_cells(pairs.pattern().clone())?)?;
        Self::matrix(&self.view, self.view.edges().jaccard(Some(&pairs))?)
    }

    /// Communities. Each vertex starts as its own label, and then all at once, `iterations` times, take the commonest
    /// across their edges in and out: the smallest, of a tie. Loops count.
    pub fn label_propagation(&self, iterations: usize) -> Result<Vertices<A>> {
        let view = self.view.whole()?;
        Self::vertices(&view, view.edges().label_propagation(iterations)?)
    }
}

/// Algorithms that may use the weights. For a matrix of other values, use its `pattern`.
impl<A: Adjacency<Value: Weight>> Graph<A> {
    #[doc(hidden)]
    pub fn floats(&self) -> Result<Csr<f64>> {
        self.weights().map(|weight| weight.cast())
    }

    /// The distance of each vertex from the nearest source, with no entry if it is not reached. Weights may be 0 or
    /// negative. Fails on a negative cycle, NaN or −∞ that the sources reach.
    pub fn sssp(&self, sources: impl IntoIterator<Item = impl Borrow<A::Vertex>>) -> Result<Vector<A, Distance<A>>> {
        let (view, sources) = Self::listed(&self.view, sources)?;
        Self::vector(&view, view.edges().sssp(self.weights(), &sources, &view.names())?)
    }

    /// The vertex before each on its path in [`sssp`](Self::sssp). Of several paths it takes one with the fewest
    /// edges, and then the smallest vertex. A source is its own.
    pub fn sssp_predecessors(&self, sources: impl IntoIterator<Item = impl Borrow<A::Vertex>>) -> Result<Vertices<A>> {
        let (view, sources) = Self::listed(&self.view, sources)?;
        Self::vertices(&view, view.edges().sssp_predecessors(self.weights(), &sources, &view.names())?)
    }

    /// The vertices of that path, with both its ends, or `None` if there is none.
    pub fn shortest_path(
        &self,
        source: impl Borrow<A::Vertex>,
        target: impl Borrow<A::Vertex>,
    ) -> Result<Option<Vec<A::VertexValue>>> {
        let (view, ends) = Self::listed(&self.view, [source.borrow(), target.borrow()])?;
        let route = view.edges().shortest_path(self.weights(), [ends[0], ends[1]], &view.names())?;
        Ok(route.map(|route| route.into_iter().map(|vertex| A::vertex(view.vertices(), vertex)).collect()))
    }

    /// The distance between each two vertices that a path joins: the [`closure`](Self::closure) under min.+. Fails on
    /// a negative cycle, NaN or −∞.
    pub fn apsp(&self) -> Result<A::With<Distance<A>>> {
        let view = self.view.whole()?;
        Self::matrix(&view, view.edges().apsp(self.weights(), &view.names())?)
    }

    /// For each vertex that the sources reach, the most that a path to it can have for its least weight. A source has
    /// the type's greatest value. Fails on NaN.
    pub fn widest_paths(
        &self,
        sources: impl IntoIterator<Item = impl Borrow<A::Vertex>>,
    ) -> Result<Vector<A, A::Value>> {
        let (view, sources) = Self::listed(&self.view, sources)?;
        Self::vector(&view, view.edges().widest_paths(self.weights(), &sources, &view.names())?)
    }

    /// [`widest_paths`](Self::widest_paths) from each vertex: the [`closure`](Self::closure) under max.min.
    pub fn all_widest_paths(&self) -> Result<A> {
        let view = self.view.whole()?;
        view.matrix(view.edges().all_widest_paths(self.weights(), &view.names())?).map(A::from_labelled)
    }

    /// `I ⊕ A ⊕ A² ⊕ …`: the best path between each two vertices, without the entries that are the semiring's zero.
    /// Fails on NaN, and on a cycle that makes paths better without end.
    pub fn closure(&self, semiring: impl Unital<A::Value> + Selective) -> Result<A> {
        let view = self.view.whole()?;
        let paths = Closing::with(&semiring, |closing| view.edges().closure(self.weights(), closing, &view.names()))?;
        view.matrix(paths).map(A::from_labelled)
    }

    /// The share of its time that a random walk spends at each vertex. It adds up to 1. A loop is an edge like any
    /// other, and from a vertex with no weight going out the walk jumps. Fails on a weight that is negative or not finite.
    pub fn pagerank(&self, options: PageRankOptions) -> Result<Vector<A, f64>> {
        self.personalized_pagerank(options, None, None)
    }

    /// Like [`pagerank`](Self::pagerank), where a jump lands in proportion to `personalization`. One from a vertex with
    /// no way out lands by `dangling`, if that is given.
    pub fn personalized_pagerank(
        &self,
        options: PageRankOptions,
        personalization: Option<&Vector<A, f64>>,
        dangling: Option<&Vector<A, f64>>,
    ) -> Result<Vector<A, f64>> {
        let view = self.view.whole()?;
        let spread = |vector: &Vector<A, f64>| {
            let vector = vector.as_labelled();
            A::check_among(vector.cols(), view.vertices()).and_then(|()| view.spread(vector.cols(), vector.cells()))
        };
        let (jumps, escapes) = (personalization.map(spread).transpose()?, dangling.map(spread).transpose()?);
        let landings = [jumps.as_deref(), escapes.as_deref()];
        Self::vector(&view, view.edges().pagerank(&|| self.floats(), options, landings, &view.names())?)
    }

    /// For each vertex, its share of the shortest paths from one other vertex to another, summed over those pairs. An
    /// undirected graph has each pair twice. It takes a search from every vertex.
    pub fn betweenness_centrality(&self, options: BetweennessOptions) -> Result<Vector<A, f64>> {
        let view = self.view.whole()?;
        Self::vector(&view, view.edges().betweenness(&|| self.floats(), None, options, &view.names())?)
    }

    /// Like [`betweenness_centrality`](Self::betweenness_centrality), with only the paths from `sources`.
    pub fn betweenness_centrality_from(
        &self,
        sources: impl IntoIterator<Item = impl Borrow<A::Vertex>>,
        options: BetweennessOptions,
    ) -> Result<Vector<A, f64>> {
        let (view, sources) = Self::listed(&self.view.whole()?, sources)?;
        Self::vector(&view, view.edges().betweenness(&|| self.floats(), Some(&sources), options, &view.names())?)
    }
}
