//! A loop tree spelt out in loops, loads and stores: the form that is printed, interpreted and analysed.

#![allow(missing_docs, reason = "the names are those of the printed text")]

mod expand;
mod index;
mod interpret;
mod print;

pub use index::{Index, Term};
pub use interpret::Access;
pub(super) use interpret::Interpreter;

pub use super::tree::{Counter, Loop, Name, Scope, Slot, Storage};

pub struct Listing {
    /// The tree's own loops and buffers come first.
    pub loops: Vec<Loop>,
    /// How many loops are the tree's own. The rest are parallel, or inside a kernel.
    pub tree_loops: usize,
    pub buffers: Vec<Storage>,
    /// Tables of constants.
    tables: Vec<(Name, Vec<f64>)>,
    pub body: Vec<Statement>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    Serial,
    Parallel,
    Unrolled,
    Vectorized,
}

pub enum Statement {
    /// The buffer holds nothing until the body writes it.
    Produce(Slot, Vec<Statement>),
    /// It takes as many steps as its loop has, or the least of its limits.
    For {
        kind: Kind,
        counter: Counter,
        limits: Vec<Index>,
        body: Vec<Statement>,
    },
    IfZero(Index, Vec<Statement>),
    Store(Cell, Value),
}

#[derive(Clone)]
pub struct Cell {
    pub buffer: Slot,
    pub index: Index,
}

pub enum Value {
    Load(Cell),
    /// An entry of a table.
    Constant(usize, Index),
    Zero,
    /// What a sum starts from.
    Start,
    /// ⊕. The epilogue's and the transforms' ordinary + is `Plus`.
    Add(Box<[Value; 2]>),
    Mul(Box<[Value; 2]>),
    Plus(Box<[Value; 2]>),
    Times(Box<[Value; 2]>),
    Relu(Box<Value>),
    /// The value if each index is in `0..len`, and otherwise the semiring's zero.
    Within(Vec<(Index, usize)>, Box<Value>),
}
