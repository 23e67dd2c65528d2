//! Spelling out each leaf of a tree as the loops that its kernel runs.

use super::index::{Index, Term};
use super::{Cell, Kind, Listing, Statement, Value};
use crate::contract::tree::*;
use crate::contract::winograd::Pass;

/// A loop that is yet to be given its body. With one step and no limits, it is left out.
struct Header {
    kind: Kind,
    counter: Option<Counter>,
    limits: Vec<Index>,
}

impl Header {
    fn index(&self) -> Index {
        self.counter.map_or_else(Index::default, |counter| Index::of(Term::Counter(counter)))
    }
}

fn nest<'a>(
    headers: impl IntoIterator<Item = &'a Header, IntoIter: DoubleEndedIterator>,
    body: Vec<Statement>,
) -> Vec<Statement> {
    headers.into_iter().rev().fold(body, |body, header| match header.counter {
        Some(counter) => vec![Statement::For { kind: header.kind, counter, limits: header.limits.clone(), body }],
        None => body,
    })
}

fn pair(operation: fn(Box<[Value; 2]>) -> Value, left: Value, right: Value) -> Value {
    operation(Box::new([left, right]))
}

struct Expander<'a> {
    tree: &'a Tree,
    listing: Listing,
    /// The value of each of the tree's counters. Those of a parallel loop are digits of one.
    counters: Vec<Index>,
}

impl Listing {
    /// Of these lists of the tree's stages.
    pub(in crate::contract) fn of(tree: &Tree, stages: &[&[Stage]]) -> Self {
        let (loops, buffers) = (tree.loops.clone(), tree.buffers.clone());
        let counters = (0..loops.len()).map(|counter| Index::of(Term::Counter(counter))).collect();
        let listing = Self { tree_loops: loops.len(), loops, buffers, tables: Vec::new(), body: Vec::new() };
        let mut expander = Expander { tree, listing, counters };
        let body = stages.iter().copied().flatten().map(|stage| expander.stage(stage)).collect();
        Self { body, ..expander.listing }
    }
}

impl Expander<'_> {
    fn linear(&self, linear: &Linear) -> Index {
        linear.terms.iter().fold(Index::constant(linear.constant), |sum, &(counter, factor)| {
            sum + self.counters[counter].times(factor)
        })
    }

    fn cell(&self, place: &Place, offset: Index) -> Cell {
        Cell { buffer: place.buffer, index: self.linear(&place.offset) + offset }
    }

    fn through(&self, position: &Index, digits: &Digits) -> Index {
        position.through(digits, &|counter| self.listing.loops[counter].len)
    }

    fn header(&mut self, kind: Kind, name: &str, len: usize, limits: Vec<Index>) -> Header {
        let counter = (len != 1 || !limits.is_empty()).then_some(self.listing.loops.len());
        self.listing.loops.push(Loop { name: name.into(), len });
        Header { kind, counter, limits }
    }

    fn over(&mut self, kind: Kind, name: &str, extent: &Extent) -> Header {
        self.header(kind, name, extent.most, extent.limits.iter().map(|limit| self.linear(limit)).collect())
    }

    /// The loop over the tiles of a group and the one inside a tile, and the position that they make.
    fn tiled(&mut self, group: &Fused, size: usize, kind: Kind) -> (Header, Header, Index) {
        let most = group.extent.most;
        let tiles = self.header(Kind::Serial, &format!("{}.tile", group.name), most.div_ceil(size), Vec::new());
        let first = tiles.index().times(size as isize);
        let end = (most > size && !most.is_multiple_of(size)).then(|| Index::constant(most as isize));
        let limits = end.into_iter().chain(group.extent.limits.iter().map(|limit| self.linear(limit)));
        let limits = limits.map(|limit| limit + first.times(-1)).collect();
        let inside = self.header(kind, &group.name, size.min(most), limits);
        let position = first + inside.index();
        (tiles, inside, position)
    }

    fn stage(&mut self, stage: &Stage) -> Statement {
        let loops: Vec<&Loop> = stage.parallel.iter().map(|&counter| &self.tree.loops[counter]).collect();
        let mut names: Vec<&str> = loops.iter().map(|own| &*own.name).collect();
        names.extend((loops.len() > 1).then_some("fused"));
        let fused =
            self.header(Kind::Parallel, &names.join("."), loops.iter().map(|own| own.len).product(), Vec::new());
        let (outside, mut rest) = (self.counters.clone(), fused.index());
        for (&counter, own) in stage.parallel.iter().zip(&loops).rev() {
            (rest, self.counters[counter]) = rest.divided(own.len, &|counter| self.listing.loops[counter].len);
        }
        let (mut statements, body) = (self.nodes(&stage.prologue), self.nodes(&stage.body));
        self.counters = outside;
        statements.extend(nest([&fused], body));
        Statement::Produce(stage.produces, statements)
    }

    fn nodes(&mut self, nodes: &[Node]) -> Vec<Statement> {
        let expand = |node: &Node| match node {
            &Node::Loop(counter, ref body) => {
                vec![Statement::For { kind: Kind::Serial, counter, limits: Vec::new(), body: self.nodes(body) }]
            }
            Node::Produce(buffer, body) => vec![Statement::Produce(*buffer, self.nodes(body))],
            Node::Copy(leaf) => self.copy(leaf),
            Node::Product(leaf) => self.product(leaf),
            Node::Transform(leaf) => self.transform(leaf),
        };
        nodes.iter().flat_map(expand).collect()
    }

    fn copy(&mut self, leaf: &Transfer) -> Vec<Statement> {
        let kind = |axis: &Axis| if axis.strides[0] == 1 { Kind::Vectorized } else { Kind::Serial };
        let headers: Vec<Header> =
            leaf.axes.iter().map(|axis| self.over(kind(axis), &axis.name, &axis.extent)).collect();
        let axes = || leaf.axes.iter().zip(&headers);
        let cell = |place: &Place, array: usize| {
            self.cell(
                place,
                axes().fold(Index::default(), |sum, (axis, header)| sum + header.index().times(axis.strides[array])),
            )
        };
        let mut value = leaf.source.as_ref().map_or(Value::Zero, |source| Value::Load(cell(source, 1)));
        let window = |(axis, header): (&Axis, &Header)| {
            axis.window.as_ref().map(|window| (self.linear(&window.start) + header.index(), window.len))
        };
        let windows: Vec<_> = axes().filter_map(window).collect();
        if !windows.is_empty() {
            value = Value::Within(windows, Box::new(value));
        }
        for (addend, array) in [(&leaf.bias, 2), (&leaf.residual, 3)] {
            if let Some(addend) = addend {
                value = pair(Value::Plus, value, Value::Load(cell(addend, array)));
            }
        }
        nest(
            &headers,
            vec![Statement::Store(cell(&leaf.target, 0), if leaf.relu { Value::Relu(Box::new(value)) } else { value })],
        )
    }

    fn product(&mut self, leaf: &Product) -> Vec<Statement> {
        let is_dots = leaf.kernel == Kernel::Dots;
        let (row_tiles, rows, row) = self.tiled(&leaf.rows, leaf.tile[0], Kind::Unrolled);
        let (col_tiles, cols, col) =
            self.tiled(&leaf.cols, leaf.tile[1], if is_dots { Kind::Unrolled } else { Kind::Vectorized });
        let mut steps: Vec<Header> =
            leaf.depth_loops.iter().map(|(name, extent)| self.over(Kind::Serial, name, extent)).collect();
        if let (true, Some(last)) = (is_dots, steps.last_mut()) {
            last.kind = Kind::Vectorized;
        }
        let along_depth = |side: usize| {
            steps
                .iter()
                .zip(&leaf.depth.digits[side])
                .fold(Index::default(), |sum, (step, digit)| sum + step.index().times(digit.1))
        };
        let lane = if leaf.kernel == Kernel::Lanewise { col.clone() } else { Index::default() };
        let mut factors = [
            self.cell(&leaf.row_values, self.through(&row, &leaf.rows.digits[0]) + along_depth(0) + lane),
            self.cell(&leaf.col_values, self.through(&col, &leaf.cols.digits[0]) + along_depth(1)),
        ];
        factors.sort_by_key(|cell| self.tree.buffers[cell.buffer].like);
        let sum =
            self.cell(&leaf.out, self.through(&row, &leaf.rows.digits[1]) + self.through(&col, &leaf.cols.digits[1]));

        let mut body = nest([&rows, &cols], vec![Statement::Store(sum.clone(), Value::Start)]);
        if !leaf.resume.terms.is_empty() {
            body = vec![Statement::IfZero(self.linear(&leaf.resume), body)];
        }
        let step = Statement::Store(
            sum.clone(),
            pair(Value::Add, Value::Load(sum), Value::Mul(Box::new(factors.map(Value::Load)))),
        );
        body.extend(nest(&steps, nest([&rows, &cols], vec![step])));
        nest(if leaf.rows_outside { [&row_tiles, &col_tiles] } else { [&col_tiles, &row_tiles] }, body)
    }

    fn transform(&mut self, leaf: &Transform) -> Vec<Statement> {
        let [from, to] = leaf.size.sides(leaf.pass);
        let name = match leaf.pass {
            Pass::Weights => "winograd.G",
            Pass::Input => "winograd.Bt",
            Pass::Output => "winograd.At",
        };
        let (table, rows) = (self.listing.tables.len(), self.listing.buffers.len());
        self.listing.tables.push((name.into(), leaf.size.matrix(leaf.pass)));
        let Storage { name, like, .. } = &self.tree.buffers[leaf.target.buffer];
        let (name, len) = (format!("{name}.rows").into(), from * to);
        self.listing.buffers.push(Storage { name, like: *like, len, scope: Scope::Local, prefilled: false });

        let items = self.over(Kind::Serial, &leaf.items.name, &leaf.items.extent);
        let lanes = self.over(Kind::Vectorized, &leaf.lanes.0, &leaf.lanes.1);
        let [i, j, k] = [("row", from), ("col", to), ("term", from)]
            .map(|(name, len)| self.header(Kind::Unrolled, name, len, Vec::new()));
        let out = self.header(Kind::Unrolled, "row", to, Vec::new());
        let in_square = |end: usize, row: &Header, col: &Header| {
            let corner = self.through(&items.index(), &leaf.items.digits[end]) + lanes.index();
            let [down, across] = leaf.strides[end];
            self.cell([&leaf.source, &leaf.target][end], corner + row.index().times(down) + col.index().times(across))
        };
        let in_rows = |row: &Header| Cell { buffer: rows, index: row.index().times(to as isize) + j.index() };
        let combine = |sum: Cell, output: &Header, term: Cell| {
            let factor = Value::Constant(table, output.index().times(from as isize) + k.index());
            let next = pair(Value::Plus, Value::Load(sum.clone()), pair(Value::Times, factor, Value::Load(term)));
            [Statement::Store(sum.clone(), Value::Zero)]
                .into_iter()
                .chain(nest([&k], vec![Statement::Store(sum, next)]))
                .collect()
        };
        let mut body = vec![Statement::Produce(rows, nest([&i, &j], combine(in_rows(&i), &j, in_square(0, &i, &k))))];
        body.extend(nest([&j, &out], combine(in_square(1, &out, &j), &out, in_rows(&k))));
        nest([&items, &lanes], body)
    }
}
