//! The shapes that are timed, each in `f32` and in `f64`.

use std::fmt;

/// How the operands lie in memory. All else is row-major, and so is the result.
#[derive(Clone, Copy, PartialEq)]
pub enum Form {
    Plain,
    LeftTransposed,
    RightTransposed,
    MatrixVector,
}

/// A product of `rows × depth` and `depth × cols`.
#[derive(Clone, Copy)]
pub struct Row {
    pub form: Form,
    pub rows: usize,
    pub depth: usize,
    pub cols: usize,
}

const fn row(form: Form, rows: usize, depth: usize, cols: usize) -> Row {
    Row { form, rows, depth, cols }
}

const fn square(side: usize) -> Row {
    row(Form::Plain, side, side, side)
}

/// No result reaches 32 MiB, past which glibc would give the peers fresh pages on every call.
pub const ROWS: [Row; 16] = [
    square(16),
    square(32),
    row(Form::Plain, 37, 53, 29),
    square(64),
    square(101),
    square(128),
    square(256),
    square(1024),
    square(2000),
    row(Form::Plain, 16, 2000, 2000),
    row(Form::Plain, 1500, 16, 1500),
    row(Form::Plain, 2000, 2000, 16),
    row(Form::Plain, 20000, 100, 50),
    row(Form::LeftTransposed, 1000, 1000, 1000),
    row(Form::RightTransposed, 1000, 1000, 1000),
    row(Form::MatrixVector, 4000, 4000, 1),
];

impl Row {
    pub fn flops(self) -> f64 {
        2.0 * (self.rows * self.depth * self.cols) as f64
    }
}

impl fmt::Display for Row {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { form, rows, depth, cols } = *self;
        let source = match form {
            Form::Plain => "a @ b",
            Form::LeftTransposed => "a.T @ b",
            Form::RightTransposed => "a @ b.T",
            Form::MatrixVector => "a @ x",
        };
        if rows == depth && (cols == rows || form == Form::MatrixVector) {
            write!(f, "{source}, {rows}²")
        } else {
            write!(f, "{source}, {rows} × {depth} × {cols}")
        }
    }
}
