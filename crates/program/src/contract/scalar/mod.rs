//! A loop tree spelt out in loops, loads and stores: the form that is printed and interpreted.

mod expand;
mod index;
mod interpret;
mod print;

use index::Index;
pub use interpret::Access;
pub(super) use interpret::Interpreter;

use super::tree::{Counter, Loop, Name, Slot};

pub(super) struct Listing {
    /// The tree's own loops and buffers come first.
    loops: Vec<Loop>,
    buffers: Vec<(Name, usize)>,
    /// Tables of constants.
    tables: Vec<(Name, Vec<f64>)>,
    body: Vec<Statement>,
}

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Serial,
    Parallel,
    Unrolled,
    Vectorized,
}

enum Statement {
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
struct Cell {
    buffer: Slot,
    index: Index,
}

enum Value {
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
