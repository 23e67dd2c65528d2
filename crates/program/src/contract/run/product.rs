//! Covering a block of a contraction with register tiles.

use smallvec::SmallVec;

use crate::contract::kernels::{Ahead, Dots, Offsets, Products, Tiles};
use crate::contract::tree::{Kernel, Product};

/// A tile fetches at most a line for every two taps.
const FASTEST_PACE: usize = 32;

/// One run of a leaf.
pub(super) struct Block<'a> {
    pub leaf: &'a Product,
    pub products: &'a dyn Products,
    /// The rows, the columns and the depth.
    pub sizes: [usize; 3],
    /// Of the rows' values, the columns' values and the sums: the address, and the size of a value.
    pub places: [(*mut u8, isize); 3],
    /// The address after the buffer of the columns' values, or `usize::MAX` if that is not known.
    pub cols_end: usize,
    pub resume: bool,
    /// Whether the operands are known to have only values that quick tiles can take.
    pub plain: bool,
}

/// The quotient and the remainder. Most blocks of a small product are one tile wide, and a division takes as long
/// as its sums.
#[inline(always)]
fn divided(len: usize, size: usize) -> (usize, usize) {
    if len < size {
        (0, len)
    } else if len == size {
        (1, 0)
    } else {
        ((len as u32 / size as u32) as usize, (len as u32 % size as u32) as usize)
    }
}

/// Each method needs the block's addresses to be those of its leaf.
impl Block<'_> {
    #[inline]
    pub unsafe fn run(&self) {
        // SAFETY: the caller vouches for the block.
        unsafe {
            match self.leaf.kernel {
                _ if self.sizes.contains(&0) => {}
                Kernel::Tile if self.plain => self.in_strips(),
                Kernel::Tile => self.checked(),
                Kernel::Lanewise => self.lanewise(),
                Kernel::Dots => self.dots(),
            }
        }
    }

    /// All the rows and panels, as if the last tiles were whole too.
    #[inline(always)]
    fn job(&self, panels: usize) -> Tiles<'_> {
        let (leaf, [height, _, depth], [row_values, col_values, out]) = (self.leaf, self.sizes, self.places);
        Tiles {
            row_values: row_values.0,
            col_values: col_values.0,
            out: out.0,
            rows: &leaf.rows.offsets[..height],
            panels: &leaf.cols.offsets[..panels],
            taps: &leaf.depth.offsets[..depth],
            runs: leaf.runs,
            height: leaf.tile[0],
            cols: leaf.tile[1],
            resume: self.resume,
            padded: leaf.padded,
            plain: true,
            far_out: leaf.far_out,
            ahead: Ahead::default(),
        }
    }

    /// Hands the kernels as many tiles at a time as have one shape and follow each other.
    #[inline(always)]
    unsafe fn in_strips(&self) {
        let (leaf, [height, width, depth]) = (self.leaf, self.sizes);
        let ((tall, short), (wide, narrow)) = (divided(height, leaf.tile[0]), divided(width, leaf.tile[1]));
        let mut job = self.job(wide + usize::from(narrow > 0));
        // The tiles on a panel fetch the one that comes next, each its share.
        let [(row_values, row_size), (col_values, col_size), _] = self.places;
        let (next, pace) = match leaf.next_cols {
            Some(next) => (next * col_size, (leaf.tile[1] * col_size as usize).div_ceil(tall.max(1)).min(FASTEST_PACE)),
            None if leaf.far_rows => {
                let pace = leaf.tile[0] * row_size as usize;
                ((row_values.addr() + pace * depth).wrapping_sub(col_values.addr()) as isize, pace)
            }
            None => (0, 0),
        };
        let end = if leaf.far_rows { usize::MAX } else { self.cols_end };
        let (rows, (whole, last)) = (job.rows, job.panels.split_at(wide));
        let mut strip = |first: usize, count: usize, height: usize, (panels, cols)| {
            let first_row = first * leaf.tile[0];
            (job.rows, job.height) = (&rows[first_row..first_row + count * height], height);
            (job.panels, job.cols, job.ahead) =
                (panels, cols, Ahead { next, share: (first * pace * depth) as isize, pace, end });
            if !job.rows.is_empty() && !job.panels.is_empty() {
                // SAFETY: the tiles are inside the leaf.
                unsafe { self.products.tiles(&job) }
            }
        };
        let sides = [(whole, leaf.tile[1]), (last, narrow)];
        if !leaf.rows_outside {
            for side in whole.chunks(1).map(|panel| (panel, leaf.tile[1])).chain([sides[1]]) {
                strip(0, tall, leaf.tile[0], side);
                strip(tall, 1, short, side);
            }
            return;
        }
        if wide == 0 || narrow == 0 {
            strip(0, tall, leaf.tile[0], sides[usize::from(wide == 0)]);
        } else {
            (0..tall).for_each(|row| sides.into_iter().for_each(|side| strip(row, 1, leaf.tile[0], side)));
        }
        sides.into_iter().for_each(|side| strip(tall, 1, short, side));
    }

    /// Calls `visit` with the number and the rows of each tile, and its number and columns.
    fn each_tile(&self, mut visit: impl FnMut((usize, &[Offsets]), (usize, usize))) {
        let ([height, width, _], [tile_rows, tile_cols]) = (self.sizes, self.leaf.tile);
        let (rows, cols) = (height.div_ceil(tile_rows), width.div_ceil(tile_cols));
        let (outer, inner) = if self.leaf.rows_outside { (rows, cols) } else { (cols, rows) };
        for i in 0..outer {
            for j in 0..inner {
                let (row, col) = if self.leaf.rows_outside { (i, j) } else { (j, i) };
                let offsets = &self.leaf.rows.offsets[row * tile_rows..height.min((row + 1) * tile_rows)];
                visit((row, offsets), (col, tile_cols.min(width - col * tile_cols)));
            }
        }
    }

    /// Only the tiles that read a value that is not plain take the careful way.
    #[inline(never)]
    unsafe fn checked(&self) {
        let ([_, width, _], [(_, row_size), (_, col_size), _]) = (self.sizes, self.places);
        let (job, products) = (self.job(width.div_ceil(self.leaf.tile[1])), self.products);
        // SAFETY: these are the values that the tiles read, and each tile is inside the leaf.
        unsafe {
            let row =
                |row: &Offsets| products.is_plain(job.row_values.wrapping_offset(row[0] * row_size), job.taps, 0, 1);
            let panel = |(col, panel): (usize, &Offsets)| {
                let cols = job.cols.min(width - col * job.cols);
                products.is_plain(job.col_values.wrapping_offset(panel[0] * col_size), job.taps, 1, cols)
            };
            let plain_rows: SmallVec<[bool; 16]> =
                job.rows.chunks(job.height).map(|rows| rows.iter().all(row)).collect();
            let plain_cols: SmallVec<[bool; 16]> = job.panels.iter().enumerate().map(panel).collect();
            self.each_tile(|(row, rows), (col, cols)| {
                let (panels, plain) = (&job.panels[col..=col], plain_rows[row] && plain_cols[col]);
                products.tiles(&Tiles { rows, panels, height: rows.len(), cols, plain, ..job });
            });
        }
    }

    #[inline(never)]
    unsafe fn lanewise(&self) {
        let job = self.job(self.sizes[1].div_ceil(self.leaf.tile[1]));
        self.each_tile(|(_, rows), (col, cols)| {
            let row_values = job.row_values.wrapping_add(col * job.cols * self.places[0].1 as usize);
            let tile = Tiles { row_values, rows, panels: &job.panels[col..=col], height: rows.len(), cols, ..job };
            // SAFETY: the tile is inside the leaf.
            unsafe { self.products.lanewise(&tile) }
        });
    }

    #[inline(never)]
    unsafe fn dots(&self) {
        let ([row_values, col_values, out], shape) = (self.places.map(|place| place.0), self.leaf.tile);
        let (depth, resume) = (self.sizes[2], self.resume);
        self.each_tile(|(_, rows), (col, cols)| {
            let cols = &self.leaf.cols.offsets[col * shape[1]..][..cols];
            // SAFETY: the tile is inside the leaf.
            unsafe { self.products.dots(&Dots { row_values, col_values, out, rows, cols, shape, depth, resume }) }
        });
    }
}
