//! The syntax tree of a listing, with how often each node runs.

use semilink_program::contract::scalar::{Cell, Counter, Index, Kind, Listing, Scope, Statement, Term, Value};
use smallvec::SmallVec;

/// The kinds of node. A node's id is its kind's place here.
pub const VOCABULARY: [&str; 26] = [
    "root",
    "produce",
    "if",
    "for",
    "for.kernel",
    "parallel",
    "unrolled",
    "vectorized",
    "store.result",
    "store.ahead",
    "store.shared",
    "store.local",
    "load.given",
    "load.ahead",
    "load.shared",
    "load.local",
    "table",
    "zero",
    "start",
    "add",
    "multiply",
    "plus",
    "times",
    "relu",
    "select",
    "store.sum",
];

/// The most values of the outer counters at which a loop's limits are tried.
const MOST_POINTS: usize = 192;

/// Loops by their number, outermost first.
pub(super) type Chain = SmallVec<[usize; 16]>;

pub(super) struct Node {
    pub id: usize,
    pub parent: usize,
    /// The loops around it. A loop's own is the last.
    pub chain: Chain,
    /// How often it runs on the busiest thread, counting a vector as one.
    pub runs: f64,
}

pub(super) struct Loop {
    pub node: usize,
    pub kind: Kind,
    pub counter: Counter,
    /// Whether a kernel runs it, and not the walk through the tree.
    pub is_in_kernel: bool,
    /// The most steps.
    pub extent: usize,
    /// The mean steps when it takes any, and the vectors that hold them.
    pub steps: f64,
    pub vectors: f64,
    /// The additions and multiplications that are directly inside it.
    pub operations: [usize; 2],
}

pub(super) struct Access<'a> {
    pub node: usize,
    pub cell: &'a Cell,
}

/// Nodes, loops and accesses are each in pre-order, with a store before the loads in its value.
pub(super) struct Outline<'a> {
    pub listing: &'a Listing,
    pub nodes: Vec<Node>,
    pub loops: Vec<Loop>,
    pub accesses: Vec<Access<'a>>,
    lanes: usize,
    threads: usize,
}

fn counters_in(index: &Index, found: &mut SmallVec<[Counter; 4]>) {
    for (term, _) in &index.terms {
        match term {
            Term::Counter(counter) if found.contains(counter) => {}
            Term::Counter(counter) => found.push(*counter),
            Term::Quotient(inner, _) | Term::Remainder(inner, _) => counters_in(inner, found),
        }
    }
}

impl<'a> Outline<'a> {
    pub fn of(listing: &'a Listing, lanes: usize, threads: usize) -> Self {
        let root = Node { id: 0, parent: 0, chain: Chain::new(), runs: 1.0 };
        let mut outline = Self { listing, nodes: vec![root], loops: Vec::new(), accesses: Vec::new(), lanes, threads };
        outline.block(&listing.body, 0);
        outline
    }

    /// The loops around a node.
    pub fn around(&self, node: usize) -> impl DoubleEndedIterator<Item = &Loop> + ExactSizeIterator + Clone {
        self.nodes[node].chain.iter().map(|&number| &self.loops[number])
    }

    fn add(&mut self, kind: &str, parent: usize) -> usize {
        let id = VOCABULARY.iter().position(|&known| known == kind).expect("the vocabulary has it");
        self.nodes.push(Node { id, parent, chain: self.nodes[parent].chain.clone(), runs: self.nodes[parent].runs });
        self.nodes.len() - 1
    }

    /// Calls `visit` with every value of the counters in `indices`, or an even sample of them. Returns how many.
    fn sample(&self, indices: &[Index], mut visit: impl FnMut(&[isize])) -> f64 {
        let (mut counters, mut values) = (SmallVec::new(), vec![0; self.listing.loops.len()]);
        indices.iter().for_each(|index| counters_in(index, &mut counters));
        let len = |counter: Counter| self.listing.loops[counter].len;
        let total = counters.iter().fold(1usize, |total, &counter| total.saturating_mul(len(counter)));
        for point in 0..total.min(MOST_POINTS) {
            let mut rest = point;
            for (&counter, prime) in counters.iter().zip([5.0f64, 2.0, 3.0, 7.0, 11.0].into_iter().cycle()) {
                let spread = || (((point as f64 + 0.5) * prime.sqrt()).fract() * len(counter) as f64) as usize;
                values[counter] = if total <= MOST_POINTS { rest % len(counter) } else { spread() } as isize;
                rest /= len(counter);
            }
            visit(&values);
        }
        total.min(MOST_POINTS) as f64
    }

    fn enter_loop(&mut self, kind: Kind, counter: Counter, limits: &[Index], parent: usize) -> usize {
        let (extent, mut entered, mut steps, mut vectors) = (self.listing.loops[counter].len, 0usize, 0, 0);
        let points = self.sample(limits, |values| {
            let len = limits.iter().fold(extent, |len, limit| len.min(limit.at(values).max(0) as usize));
            (entered, steps, vectors) =
                (entered + usize::from(len > 0), steps + len, vectors + len.div_ceil(self.lanes));
        });
        let is_in_kernel = counter >= self.listing.tree_loops && kind != Kind::Parallel;
        let (name, turns) = match kind {
            Kind::Serial => (if is_in_kernel { "for.kernel" } else { "for" }, steps),
            Kind::Parallel => ("parallel", steps.div_ceil(self.threads)),
            Kind::Unrolled => ("unrolled", steps),
            Kind::Vectorized => ("vectorized", vectors),
        };
        let node = self.add(name, parent);
        self.nodes[node].runs *= turns.max(1) as f64 / points;
        self.nodes[node].chain.push(self.loops.len());
        let [steps, vectors] = [steps, vectors].map(|total| total.max(1) as f64 / entered.max(1) as f64);
        self.loops.push(Loop { node, kind, counter, is_in_kernel, extent, steps, vectors, operations: [0; 2] });
        node
    }

    fn block(&mut self, statements: &'a [Statement], parent: usize) {
        for statement in statements {
            match statement {
                Statement::Produce(_, body) => {
                    let node = self.add("produce", parent);
                    self.block(body, node);
                }
                Statement::For { kind, counter, limits, body } => {
                    let node = self.enter_loop(*kind, *counter, limits, parent);
                    self.block(body, node);
                }
                Statement::IfZero(index, body) => {
                    let (node, mut counters) = (self.add("if", parent), SmallVec::new());
                    counters_in(index, &mut counters);
                    let passes: f64 = counters.iter().map(|&counter| self.listing.loops[counter].len as f64).product();
                    self.nodes[node].runs /= passes;
                    self.block(body, node);
                }
                Statement::Store(cell, value) => {
                    let kinds = ["store.result", "store.ahead", "store.shared", "store.local"];
                    let node = self.access(
                        if matches!(value, Value::Add(_)) { ["store.sum"; 4] } else { kinds },
                        cell,
                        parent,
                    );
                    self.value(value, node);
                }
            }
        }
    }

    /// `kinds` are for a buffer of each scope.
    fn access(&mut self, [given, ahead, shared, local]: [&str; 4], cell: &'a Cell, parent: usize) -> usize {
        let kind = match self.listing.buffers[cell.buffer].scope {
            Scope::Given => given,
            Scope::Ahead => ahead,
            Scope::Shared => shared,
            Scope::Local => local,
        };
        let node = self.add(kind, parent);
        self.accesses.push(Access { node, cell });
        node
    }

    fn value(&mut self, value: &'a Value, parent: usize) {
        let (kind, operands, operation): (_, &[Value], _) = match value {
            Value::Load(cell) => {
                self.access(["load.given", "load.ahead", "load.shared", "load.local"], cell, parent);
                return;
            }
            Value::Constant(..) => ("table", &[], None),
            Value::Zero => ("zero", &[], None),
            Value::Start => ("start", &[], None),
            Value::Add(pair) => ("add", &**pair, Some(0)),
            Value::Mul(pair) => ("multiply", &**pair, Some(1)),
            Value::Plus(pair) => ("plus", &**pair, Some(0)),
            Value::Times(pair) => ("times", &**pair, Some(1)),
            Value::Relu(inner) => ("relu", std::slice::from_ref(inner), None),
            Value::Within(_, inner) => ("select", std::slice::from_ref(inner), None),
        };
        let node = self.add(kind, parent);
        if let Some((&nearest, operation)) = self.nodes[node].chain.last().zip(operation) {
            self.loops[nearest].operations[operation] += 1;
        }
        operands.iter().for_each(|operand| self.value(operand, node));
    }
}
