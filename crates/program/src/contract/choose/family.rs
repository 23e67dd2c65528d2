//! The kinds of schedule that suit a contraction, and a good blocking for each.

use crate::contract::contraction::Contraction;
use crate::contract::convolution::Convolution;
use crate::contract::groups::{Dim, Groups, count, cut_point, runs_along};
use crate::contract::lower::{MOST_DOTS, MOST_IN_BLOCK, MOST_LANEWISE_ROWS};
use crate::contract::schedule::{Algorithm, Group, Lanes, Tiling};
use crate::contract::target::{TILE_ROWS, Target};
use crate::contract::tree::{OUT, RIGHT};

/// What is assumed of the first-level cache.
pub(super) const L1_BYTES: usize = 32 << 10;
/// And of the last.
pub(super) const L3_BYTES: usize = 16 << 20;
/// The steps for which a tile's columns stay in the first, even if they are not side by side.
pub(super) const SHORT_DEPTH: usize = 128;

/// The schedules with one algorithm and one choice of lanes.
pub(super) struct Family<'a> {
    pub contraction: &'a Contraction,
    pub target: &'a Target,
    pub algorithm: Algorithm,
    pub lanes: Lanes,
    pub groups: Groups,
}

/// The size of a block of about `most` positions that cuts `dims` into nearly equal blocks. Where it cuts the
/// innermost, it is a multiple of `unit`.
pub(super) fn even(dims: &[Dim], most: usize, unit: usize) -> usize {
    let (outer, step) = cut_point(dims, most.clamp(unit, MOST_IN_BLOCK / unit * unit));
    let Some(cut) = outer.checked_sub(1).map(|cut| &dims[cut]) else { return count(dims) };
    let unit = if outer == dims.len() { unit } else { 1 };
    let (units, most) = (cut.len.div_ceil(unit), (step / unit).max(1));
    cut.len.min(units.div_ceil(units.div_ceil(most)) * unit) * count(&dims[outer..])
}

impl<'a> Family<'a> {
    pub fn all(contraction: &'a Contraction, target: &'a Target) -> Vec<Self> {
        let family = |algorithm, lanes| {
            Some(Self { contraction, target, algorithm, lanes, groups: Groups::new(contraction, lanes, target).ok()? })
        };
        let mut all: Vec<Self> = [Lanes::Right, Lanes::Left, Lanes::Depth, Lanes::Batch]
            .into_iter()
            .filter_map(|lanes| family(Algorithm::Direct, lanes))
            .collect();
        if contraction.winograd
            && target.is_full()
            && let Some(convolution) = Convolution::of(contraction).filter(Convolution::suits_winograd)
        {
            for (algorithm, side) in [(Algorithm::Winograd2, 2), (Algorithm::Winograd4, 4)] {
                let mut family = family(algorithm, Lanes::Right).expect("any contraction can have lanes on the right");
                let groups = &mut family.groups;
                [groups.batch, groups.cols, groups.depth] =
                    [&convolution.groups, &convolution.outputs, &convolution.inputs].map(|dim| vec![dim.clone()]);
                groups.rows = convolution.tiles(side).into();
                all.push(family);
            }
        }
        all
    }

    /// The rows, the columns and the depth.
    pub fn sizes(&self) -> [usize; 3] {
        [&self.groups.rows, &self.groups.cols, &self.groups.depth].map(|dims| count(dims))
    }

    /// Whether the rows' operand (0) or the columns' (1) is packed ahead, at no cost to a call.
    pub fn is_constant(&self, side: usize) -> bool {
        self.contraction.constant_right
            && self.groups.sides[side] == RIGHT
            && self.groups.sources[RIGHT].staging.is_none()
    }

    /// Whether neither operand fits the second-level cache, and each is read many times.
    fn is_large(&self) -> bool {
        let [rows, cols, depth] = self.sizes();
        rows.min(cols) > 256 && rows.min(cols).saturating_mul(depth) > self.target.l2_bytes / self.target.bytes
    }

    /// Whether tiles can store straight into the result. Over many passes of the depth they sum elsewhere all the
    /// same, which costs too little to count.
    pub fn is_direct(&self) -> bool {
        self.lanes == Lanes::Depth || runs_along(&self.groups.cols, OUT)
    }

    /// The columns in a tile of this many vectors.
    pub fn panel(&self, vectors: usize) -> usize {
        if self.lanes == Lanes::Depth { vectors } else { vectors * self.target.width }
    }

    /// The rows and vectors of the tiles that are worth trying.
    pub fn tiles(&self) -> Vec<[usize; 2]> {
        let ([rows, cols, _], target) = (self.sizes(), self.target);
        let shapes: &[[usize; 2]] = match (self.lanes, target.registers) {
            (Lanes::Batch, _) => &[[MOST_LANEWISE_ROWS, 4], [MOST_LANEWISE_ROWS, 16]],
            (Lanes::Depth, 32) => &[[MOST_DOTS, MOST_DOTS]],
            (Lanes::Depth, _) => &[[MOST_DOTS, 3], [2, MOST_DOTS]],
            _ if !target.is_full() => &[[TILE_ROWS, target.tile_vectors()]],
            (_, 32) => &[[6, 4], [5, 4], [8, 3], [7, 3], [8, 2], [7, 2]],
            _ => &[[6, 2], [5, 2], [4, 3], [2, 4], [8, 1]],
        };
        let mut tiles = Vec::new();
        for tile in shapes.iter().map(|shape| [shape[0].min(rows), shape[1].min(cols.div_ceil(self.panel(1)))]) {
            if !tiles.contains(&tile) {
                tiles.push(tile);
            }
        }
        tiles
    }

    /// Whether to pack the rows and the columns: the choices that are worth trying.
    pub fn packings(&self) -> Vec<[bool; 2]> {
        let (Groups { sides, cols, depth, .. }, target) = (&self.groups, self.target);
        let choices = |in_place: bool, packed: bool| {
            [in_place.then_some(false), (packed || !in_place).then_some(true)].into_iter().flatten()
        };
        let innermost = depth.last();
        let far_steps = innermost.is_some_and(|dim| dim.strides[sides[0]].unsigned_abs() * target.bytes >= 64);
        let (rows, cols) = match self.lanes {
            _ if self.algorithm != Algorithm::Direct => (choices(false, true), choices(false, true)),
            Lanes::Depth => sides.map(|side| choices(runs_along(depth, side), depth.len() > 1)).into(),
            Lanes::Batch => (choices(true, false), choices(runs_along(cols, sides[1]), false)),
            _ => (
                choices(true, depth.len() > 1 || far_steps || self.is_constant(0) || self.is_large()),
                choices(target.is_full() && runs_along(cols, sides[1]) && !self.is_constant(1), true),
            ),
        };
        rows.flat_map(|rows| cols.clone().map(move |cols| [rows, cols])).collect()
    }

    /// A tiling with blocks of about these sizes.
    pub fn resized(&self, tiling: Tiling, [rows, cols, depth]: [usize; 3]) -> Tiling {
        let innermost =
            |dims: &[Dim], is_limit: bool| if is_limit { dims.last().map_or(1, |dim| dim.len) } else { usize::MAX };
        let (groups, is_dots) = (&self.groups, self.lanes == Lanes::Depth);
        let cols =
            cols.max(self.panel(tiling.tile_vectors)).min(innermost(&groups.cols, !is_dots && !tiling.pack_cols));
        let depth = depth.min(innermost(&groups.depth, is_dots && !(tiling.pack_rows && tiling.pack_cols)));
        Tiling {
            row_block: even(&groups.rows, rows, tiling.tile_rows),
            col_block: even(&groups.cols, cols, self.panel(tiling.tile_vectors).min(cols)),
            depth_block: even(&groups.depth, depth, if is_dots { self.target.width } else { 4 }.min(depth.max(1))),
            ..tiling
        }
    }

    /// The blocks that suit the caches, on one thread.
    pub fn blocked(&self, [tile_rows, tile_vectors]: [usize; 2], [pack_rows, pack_cols]: [bool; 2]) -> Tiling {
        let ([rows, cols, depth], panel) = (self.sizes(), self.panel(tile_vectors));
        let (l1, l2) = (L1_BYTES / self.target.bytes, self.target.l2_bytes / self.target.bytes);
        let steps = |most: usize| even(&self.groups.depth, most, 1);
        // With few columns, each row is read once, and best from end to end.
        let is_streamed = runs_along(&self.groups.depth, self.groups.sides[0]);
        // Each block of the depth loads and stores the sums again, so it is as long as leaves room for a few panels.
        let deep = (l2 / 8 / panel).clamp(384, 1024);
        let long = if is_streamed { deep.max(l2 / 4 / cols.next_multiple_of(panel)) } else { 0 };
        let long = long.max(2048 / self.target.bytes.clamp(4, 16));
        let (outer, inner, mut sizes) = match self.lanes {
            _ if self.algorithm != Algorithm::Direct => self.winograd_blocks(panel),
            Lanes::Batch => (Group::Rows, Group::Rows, [2 * l1 / cols.min(l1), l1, 256]),
            Lanes::Depth if rows >= cols => (Group::Rows, Group::Rows, [4096, 64, l2 / 4 / cols.min(64)]),
            Lanes::Depth => (Group::Cols, Group::Cols, [64, 4096, l2 / 4 / rows.min(64)]),
            // Read in place, a large operand is streamed along a few of its rows at a time.
            _ if !pack_cols && cols.saturating_mul(depth) > l2 / 2 => {
                let least = match cols * self.target.bytes {
                    // All fall into the same sets of the cache, which has 8 ways.
                    pitch if pitch.is_multiple_of(4096) => 8,
                    // From memory, the CPU follows only so many streams.
                    pitch if pitch.is_multiple_of(2048) || pitch.saturating_mul(depth) > L3_BYTES => 16,
                    _ => 32,
                };
                (Group::Cols, Group::Rows, [4096, l2 / 2 / rows.min(64), (l1 / 2 / cols).clamp(least, 64)])
            }
            _ if !pack_cols => {
                // A panel of a wide operand stays near if the rows do too. All of a narrow one does.
                let by_panels = rows * depth <= 2 * l1 && cols * depth > l1;
                (Group::Cols, if by_panels { Group::Cols } else { Group::Rows }, [4096, cols, long])
            }
            // Rows that are packed once serve many constants.
            _ if self.is_constant(1) && pack_rows => (Group::Rows, Group::Cols, [4096, 1024, 288]),
            // A panel of constants stays in the cache while the rows of a block pass it.
            _ if self.is_constant(1) && !self.is_direct() => {
                let outer = if cols * depth > l2 / 2 { Group::Cols } else { Group::Rows };
                // The second-level cache cannot feed tiles this wide, so their panel is cut to fit the first.
                if depth > 256 && panel * self.target.bytes >= 256 {
                    (outer, Group::Cols, [4096, panel, l1 * 9 / 16 / panel])
                } else if depth > 256 && cols > panel {
                    // Of a long depth, the lines that a tile's rows read stay near instead, and serve several panels.
                    (outer, Group::Rows, [4096, (512 / self.target.bytes).max(panel), 144])
                } else {
                    (outer, Group::Cols, [2 * l1 / panel, panel, l2 / 4 / panel])
                }
            }
            // Goto's blocks: a panel of columns stays near while a piece of the rows passes it.
            _ if pack_rows && self.is_large() => (Group::Cols, Group::Cols, [4096, 1024, deep]),
            _ => {
                let depth = steps(long);
                let room = if rows.saturating_mul(depth) > l2 / 4 { l2 / 2 } else { l2 / 4 };
                // Columns of several indices make one wide panel, which is slow to read from further away.
                let by_panels = rows * depth <= l1 || (self.groups.cols.len() > 1 && depth <= SHORT_DEPTH);
                (Group::Cols, if by_panels { Group::Cols } else { Group::Rows }, [4096, room / depth, depth])
            }
        };
        if self.algorithm == Algorithm::Direct
            && self.lanes != Lanes::Batch
            && (!self.is_direct() || self.contraction.has_epilogue())
        {
            // The sums of a block are read again.
            sizes[1] = sizes[1].min(l2 / 4 / rows.min(256));
            sizes[0] = sizes[0].min(l2 / 4 / sizes[1].clamp(1, cols));
        }
        let (algorithm, lanes) = (self.algorithm, self.lanes);
        let tiling = Tiling {
            algorithm,
            lanes,
            tile_rows,
            tile_vectors,
            row_block: 1,
            col_block: 1,
            depth_block: 1,
            outer,
            inner,
            parallel: 2,
            pack_rows,
            pack_cols,
        };
        self.resized(tiling, sizes)
    }

    /// The cells of Winograd's square, or 1.
    pub fn positions(&self) -> usize {
        self.algorithm.winograd().map_or(1, |size| size.inputs().pow(2))
    }

    fn winograd_blocks(&self, panel: usize) -> (Group, Group, [usize; 3]) {
        let ([_, cols, depth], l2) = (self.sizes(), self.target.l2_bytes / self.target.bytes);
        // Each block of tiles reads all the weights, so if those are far away it must be large.
        let least = if self.positions() * cols * depth > l2 { 56 } else { 28 };
        let tiles = (l2 / 4 / (self.positions() * (cols + depth))).max(least);
        let inner = if cols * depth * self.target.bytes <= L1_BYTES { Group::Rows } else { Group::Cols };
        (Group::Rows, inner, [tiles, cols.max(panel), 512])
    }
}
