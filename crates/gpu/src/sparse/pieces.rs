//! Rows cut into short pieces, so that threads have equal work however unequal the rows are.
//!
//! A row of one piece gets that piece's sum. The sums of a longer row's pieces are the terms of the next level.

use std::sync::Arc;

use semilink_algebra::Result;

use crate::Device;
use crate::shader::THREADS;
use crate::storage::{Element, Storage};

/// The most terms in a piece, and in a block of pieces.
pub(crate) const PIECE: usize = 32;
pub(super) const BLOCK: usize = 4 * THREADS;

/// Marks a target that is a term of the next level.
pub(super) const LATER: u32 = 1 << 31;

pub(super) struct Level {
    /// The first term of each piece, and then their number.
    pub starts: Arc<Storage>,
    /// Where each piece's sum goes.
    pub targets: Arc<Storage>,
    /// The first piece of each block, and then their number.
    pub blocks: Arc<Storage>,
    /// How many terms the next level has.
    pub later: usize,
}

/// The levels for rows of these lengths.
pub(super) fn levels(device: &Device, lens: impl Iterator<Item = usize>) -> Result<Vec<Level>> {
    let (mut rows, mut levels) = (Vec::from_iter((0u32..).zip(lens)), Vec::new());
    while !rows.is_empty() {
        let (mut starts, mut targets, mut blocks) = (vec![0u32], Vec::new(), vec![0u32]);
        let (mut long, mut later, mut end) = (Vec::new(), 0, 0);
        for (row, len) in rows {
            let pieces = len.div_ceil(PIECE).max(1);
            for piece in 0..pieces {
                end += (len - piece * PIECE).min(PIECE) as u32;
                let first = blocks[blocks.len() - 1] as usize;
                if targets.len() - first == THREADS || (end - starts[first]) as usize > BLOCK {
                    blocks.push(targets.len() as u32);
                }
                starts.push(end);
                targets.push(if pieces == 1 { row } else { LATER | (later + piece) as u32 });
            }
            if pieces > 1 {
                long.push((row, pieces));
                later += pieces;
            }
        }
        blocks.push(targets.len() as u32);
        let [starts, targets, blocks] = [starts, targets, blocks].map(|words| device.store(Element::WORD, &words));
        levels.push(Level { starts: starts?, targets: targets?, blocks: blocks?, later });
        rows = long;
    }
    Ok(levels)
}
