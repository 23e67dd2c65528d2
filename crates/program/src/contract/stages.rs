//! The typed steps of a product: loading its blocks, and fitting tiles to its edges.

use std::ops::Range;

use semilink_algebra::semiring::Kernels;
use semilink_algebra::{Element, Semiring};
use semilink_kernel::parallel::{Shared, chunks};
use semilink_kernel::{Buffer, lanes};

use super::matrix::Matrix;
use super::nest::Stages;
use super::pack::{Block, all, copy};
use super::tile::{Job, TILE_ROWS, Tiles};

pub(super) struct TypedStages<'a, L, R, S: Semiring<L, R>> {
    a: Matrix<'a, L>,
    b: Matrix<'a, R>,
    semiring: &'a S,
    tiles: &'a Tiles<'a, L, R, S>,
    panel_width: usize,
    out: *mut S::Output,
    pack_left: bool,
    depth: Range<usize>,
    left: Block<L>,
    right: Block<R>,
    /// A whole tile, for those that overhang the result.
    edge: Buffer<S::Output>,
}

impl<'a, L: Element, R: Element, S: Semiring<L, R>> TypedStages<'a, L, R, S> {
    const GUARDED: bool = matches!(S::KERNELS, Kernels::Guarded);

    /// `out` has room for the row-major product of `a` and `b`.
    pub fn new(
        a: Matrix<'a, L>,
        b: Matrix<'a, R>,
        semiring: &'a S,
        tiles: &'a Tiles<'a, L, R, S>,
        out: &Shared<S::Output>,
        pack_left: bool,
    ) -> Self {
        let panel_width = tiles.panel_width();
        let mut edge = Buffer::scratch(TILE_ROWS * panel_width);
        edge.extend_with(edge.capacity(), |_| semiring.start());
        // Rows are checked in place only where they are slices.
        let pack_left = pack_left || (Self::GUARDED && a.col_stride != 1);
        Self {
            a,
            b,
            semiring,
            tiles,
            panel_width,
            out: out.get(),
            pack_left,
            depth: 0..0,
            left: Block::new(),
            right: Block::new(),
            edge,
        }
    }

    /// Asks for the cells of the tile after this one, which will start by loading or storing them.
    fn prefetch_next(&self, top: usize, panel: usize) {
        let next_col = self.right.range.start + (panel + 1) * self.panel_width;
        let (top, col) =
            if next_col < self.right.range.end { (top, next_col) } else { (top + TILE_ROWS, self.right.range.start) };
        for row in top..top + TILE_ROWS {
            lanes::prefetch(self.out.wrapping_add(row * self.b.cols + col), self.panel_width);
        }
    }
}

impl<L: Element, R: Element, S: Semiring<L, R>> Stages for TypedStages<'_, L, R, S> {
    fn load_right(&mut self, depth: Range<usize>, cols: Range<usize>) {
        (self.depth, self.right.range) = (depth.clone(), cols);
        self.right.pack(self.b, depth, self.panel_width, self.tiles.width);
        if Self::GUARDED {
            self.right.check_packed(self.depth.len() * self.panel_width, |value| self.semiring.is_plain_right(value));
        }
    }

    fn load_left(&mut self, rows: Range<usize>) {
        self.left.range = rows.clone();
        let is_plain = |value: &L| self.semiring.is_plain_left(value);
        if self.pack_left {
            self.left.pack(self.a.transposed(), self.depth.clone(), TILE_ROWS, TILE_ROWS);
        }
        if Self::GUARDED && self.pack_left {
            self.left.check_packed(self.depth.len() * TILE_ROWS, is_plain);
        } else if Self::GUARDED {
            let plain_row = |row| all(self.a.row(row, self.depth.start, self.depth.len()), is_plain);
            self.left.plain.clear();
            self.left.plain.extend(chunks(rows, TILE_ROWS).map(|mut rows| rows.all(plain_row)));
        }
    }

    unsafe fn tile(&mut self, row_tile: usize, panel: usize) {
        let (top, first_col) =
            (self.left.range.start + row_tile * TILE_ROWS, self.right.range.start + panel * self.panel_width);
        let (rows, cols) =
            (TILE_ROWS.min(self.left.range.end - top), self.panel_width.min(self.right.range.end - first_col));
        let (depth, width, resume) = (self.depth.len(), cols.next_multiple_of(self.tiles.width), self.depth.start > 0);
        let (left, left_step) = if self.pack_left {
            let panel = self.left.packed[row_tile * TILE_ROWS * depth..][..TILE_ROWS * depth].as_ptr();
            (lanes::from_fn(|i| panel.wrapping_add(i)), TILE_ROWS as isize)
        } else {
            (lanes::from_fn(|i| self.a.address(top + i.min(rows - 1), self.depth.start)), self.a.col_stride)
        };
        let right = self.right.packed[panel * self.panel_width * depth..][..width * depth].as_ptr();
        let (corner, stride) = (self.out.wrapping_add(top * self.b.cols + first_col), self.b.cols);
        let mut job = Job {
            left,
            taps: &[0],
            depth,
            left_step,
            right,
            right_stride: width,
            out: corner,
            out_stride: stride,
            resume,
        };

        let overhangs = rows < TILE_ROWS || cols < width;
        if overhangs {
            for (i, row) in self.edge.chunks_mut(width).take(rows).enumerate() {
                if resume {
                    // SAFETY: these cells are this thread's, and an earlier block wrote them.
                    row[..cols].clone_from_slice(unsafe { std::slice::from_raw_parts(corner.add(i * stride), cols) });
                }
            }
            // Values that need dropping must be replaced, not written over.
            job.resume |= std::mem::needs_drop::<S::Output>();
            if job.resume && !resume {
                self.edge.fill(self.semiring.start());
            }
            (job.out, job.out_stride) = (self.edge.as_mut_ptr(), width);
        }

        self.prefetch_next(top, panel);
        let plain = !Self::GUARDED || (self.left.plain[row_tile] && self.right.plain[panel]);
        let mut vectors_left = width / self.tiles.width;
        while vectors_left > 0 {
            let (tile, vectors) = self.tiles.pick(vectors_left, plain);
            // SAFETY: the left rows are inside `a` or the checked panel, the right panel was
            // checked, and the output is this thread's part of the result or the edge tile.
            unsafe { tile.run(self.semiring, &job) };
            job.right = job.right.wrapping_add(vectors * self.tiles.width);
            job.out = job.out.wrapping_add(vectors * self.tiles.width);
            vectors_left -= vectors;
        }

        if overhangs {
            for (i, row) in self.edge.chunks(width).take(rows).enumerate() {
                // SAFETY: these cells are this thread's, and initialised only on resuming.
                unsafe {
                    if resume {
                        std::slice::from_raw_parts_mut(corner.add(i * stride), cols).clone_from_slice(&row[..cols]);
                    } else {
                        copy(&row[..cols], corner.add(i * stride));
                    }
                }
            }
        }
    }
}
