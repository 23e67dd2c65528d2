//! The schedules of a contraction: its analytic default, and the space that a search goes through.

mod cost;
mod family;
mod qast;

use family::Family;
pub(super) use qast::{default as qast_default, distance as qast_distance};

use super::contraction::Contraction;
use super::schedule::{Algorithm, Group, Lanes, Tiling};
use super::target::Target;

/// Families that are estimated to be this many times slower than the best are not in the space.
const HOPELESS: f64 = 3.0;
/// Cycles that pay for one more thread.
const CYCLES_PER_THREAD: f64 = 15_000.0;

/// Any contraction can be run so.
const SIMPLEST: Tiling = Tiling {
    algorithm: Algorithm::Direct,
    lanes: Lanes::Right,
    tile_rows: 1,
    tile_vectors: 1,
    row_block: 1,
    col_block: 1,
    depth_block: 1,
    outer: Group::Rows,
    inner: Group::Rows,
    parallel: 0,
    pack_rows: false,
    pack_cols: true,
};

fn cheapest<T>(choices: impl Iterator<Item = (f64, T)>) -> (f64, T) {
    choices.min_by(|a, b| a.0.total_cmp(&b.0)).expect("there is a choice")
}

impl Family<'_> {
    /// The best tile for one packing, with its cost on one thread.
    fn best_tile(&self, packing: [bool; 2]) -> (f64, Tiling) {
        cheapest(
            self.tiles()
                .into_iter()
                .map(|tile| self.blocked(tile, packing))
                .map(|tiling| (self.cost(&tiling, 1), tiling)),
        )
    }

    /// The threads that work of this cost pays for.
    fn threads_for(&self, cost: f64) -> usize {
        self.target.threads.min((cost / CYCLES_PER_THREAD) as usize).max(1)
    }

    /// Cuts the rows and columns anew, as far as that balances the threads. No sum changes its order.
    fn shared(&self, (cost, tiling): (f64, Tiling)) -> Tiling {
        let threads = self.threads_for(cost);
        if threads == 1 {
            return tiling;
        }
        let ([rows, cols, _], panel) = (self.sizes(), self.panel(tiling.tile_vectors));
        let finer = |len: usize, block: usize, unit: usize| {
            let (blocks, mut sizes) = (len.div_ceil(block), vec![block]);
            let shares = blocks.next_multiple_of(threads);
            for count in [blocks.next_multiple_of(2), shares, 2 * blocks, 2 * shares, 4 * shares] {
                let size = len.div_ceil(count).next_multiple_of(unit).min(block);
                if !sizes.contains(&size) {
                    sizes.push(size);
                }
            }
            sizes
        };
        let col_sizes = finer(cols, tiling.col_block, panel);
        let mut row_sizes = finer(rows, tiling.row_block, tiling.tile_rows);
        // Winograd's blocks are few and cut only between rows of the image, so a larger one may share more evenly.
        if self.algorithm != Algorithm::Direct && rows.div_ceil(threads) <= 2 * tiling.row_block {
            row_sizes.push(rows.div_ceil(threads));
        }
        let sizes = row_sizes.into_iter().flat_map(|rows| col_sizes.iter().map(move |&cols| [rows, cols]));
        let tilings = sizes.map(|[rows, cols]| Tiling {
            depth_block: tiling.depth_block,
            ..self.resized(tiling, [rows, cols, tiling.depth_block])
        });
        cheapest(tilings.map(|tiling| (self.cost(&tiling, threads), tiling))).1
    }
}

/// The algorithm, the lanes and the depth of a block do not depend on the threads, so neither does the result.
pub(super) fn default(contraction: &Contraction, target: &Target) -> Tiling {
    if !contraction.has_terms() {
        return SIMPLEST;
    }
    let families = Family::all(contraction, target);
    let choices = families
        .iter()
        .flat_map(|family| family.packings().into_iter().map(move |packing| (family, family.best_tile(packing))));
    let (_, (family, best)) = cheapest(choices.map(|choice| (choice.1.0, choice)));
    family.shared(best)
}

/// The estimated cycles of each tiling of the space, on the target's threads.
pub(super) fn costs(contraction: &Contraction, target: &Target, space: &[Tiling]) -> Vec<f64> {
    let families = Family::all(contraction, target);
    let cost = |tiling: &Tiling| {
        let own = families.iter().find(|family| (family.algorithm, family.lanes) == (tiling.algorithm, tiling.lanes));
        let family = own.expect("the space was made from these families");
        family.cost(tiling, family.threads_for(family.cost(tiling, 1)))
    };
    space.iter().map(cost).collect()
}

/// The default first. Then, for each family and packing: every tile, and around the best one, finer and coarser blocks.
pub(super) fn space(contraction: &Contraction, target: &Target) -> Vec<Tiling> {
    let mut space = vec![default(contraction, target)];
    if !contraction.has_terms() {
        return space;
    }
    let families = Family::all(contraction, target);
    let choices = families.iter().flat_map(|family| {
        family.packings().into_iter().map(move |packing| (family, packing, family.best_tile(packing)))
    });
    let choices: Vec<_> = choices.collect();
    let least_direct = cheapest(
        choices.iter().filter(|choice| choice.0.algorithm == Algorithm::Direct).map(|choice| (choice.2.0, ())),
    )
    .0;
    for &(family, packing, (cost, best)) in choices.iter().filter(|choice| choice.2.0 <= HOPELESS * least_direct) {
        let mut tilings: Vec<Tiling> =
            family.tiles().into_iter().map(|tile| family.shared((cost, family.blocked(tile, packing)))).collect();
        let scaled = |size: usize| [size / 4, size / 2, size, 2 * size, 4 * size];
        let is_close = cost <= 1.5 * least_direct;
        for rows in scaled(best.row_block).into_iter().step_by(if is_close { 1 } else { 2 }) {
            for cols in [best.col_block / 4, best.col_block / 2, best.col_block, 4 * best.col_block] {
                tilings.push(family.resized(best, [rows, cols, best.depth_block]));
            }
        }
        let shared = family.shared((cost, best));
        for depth in scaled(best.depth_block).into_iter().chain([best.depth_block / 8]) {
            for cols in [shared.col_block, 2 * shared.col_block] {
                tilings.push(family.resized(shared, [shared.row_block, cols, depth.max(8)]));
            }
        }
        let other = |group| if group == Group::Rows { Group::Cols } else { Group::Rows };
        let [rows, cols, _] = family.sizes();
        for tiling in tilings {
            let has_tiles = tiling.row_block > tiling.tile_rows && tiling.col_block > family.panel(tiling.tile_vectors);
            let has_blocks = tiling.row_block < rows && tiling.col_block < cols;
            let shares_input = tiling.algorithm != Algorithm::Direct && tiling.col_block < cols;
            let variants = [
                Some(tiling),
                has_tiles.then_some(Tiling { inner: other(tiling.inner), ..tiling }),
                (has_blocks && is_close).then_some(Tiling { outer: other(tiling.outer), ..tiling }),
                shares_input.then_some(Tiling { parallel: 1, ..tiling }),
            ];
            for variant in variants.into_iter().flatten() {
                if !space.contains(&variant) {
                    space.push(variant);
                }
            }
        }
    }
    space
}
