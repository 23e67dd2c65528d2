//! Large allocations that were freed a moment ago.
//!
//! Fresh pages must be mapped and zeroed by the system, which takes longer than most operations
//! take to fill them. So a few freed blocks wait here, for a second, for a result of their size.

use std::alloc::{self, Layout};
use std::ptr::NonNull;
use std::sync::{LazyLock, Mutex};
use std::time::{Duration, Instant};
use std::{process, thread};

use crate::memory;

/// The allocator keeps smaller blocks mapped by itself.
pub(crate) const LEAST_BYTES: usize = 2 * memory::HUGE_PAGE;
const MOST_BLOCKS: usize = 8;
const LIFETIME: Duration = Duration::from_secs(1);
static MOST_BYTES: LazyLock<usize> = LazyLock::new(|| (memory::installed() / 16).min(1 << 30));

/// An allocation of the global allocator, which is freed when this is dropped.
pub(crate) struct Block {
    pub base: NonNull<u8>,
    pub layout: Layout,
}

// SAFETY: a block owns its memory, which holds no values.
unsafe impl Send for Block {}

impl Drop for Block {
    fn drop(&mut self) {
        // SAFETY: the global allocator gave this address for exactly this layout.
        unsafe { alloc::dealloc(self.base.as_ptr(), self.layout) }
    }
}

struct Spares {
    /// The oldest first.
    blocks: Vec<(Block, Instant)>,
    /// The process in which a thread is waiting to free them. A forked child does not inherit it.
    swept_by: Option<u32>,
}

/// Nobody waits for this lock while it is working: a forked child may find it held for ever.
static SPARES: Mutex<Spares> = Mutex::new(Spares { blocks: Vec::new(), swept_by: None });

/// A block that is as large as `wanted`, or a little larger. If there is none, the others are
/// freed, so that they do not add to the peak.
pub(crate) fn take(wanted: Layout) -> Option<Block> {
    let sizes = wanted.size()..=wanted.size().saturating_add(wanted.size() / 8);
    let suits =
        |(block, _): &(Block, _)| sizes.contains(&block.layout.size()) && block.layout.align() >= wanted.align();
    let blocks = &mut SPARES.try_lock().ok()?.blocks;
    let found = blocks.iter().rposition(suits).map(|place| blocks.remove(place).0);
    if found.is_none() {
        blocks.clear();
    }
    found
}

/// Like [`take`], for room that may be only partly used: a smaller block is extended.
pub(crate) fn take_extended(wanted: Layout) -> Option<Block> {
    let block = {
        let blocks = &mut SPARES.try_lock().ok()?.blocks;
        let sizes = wanted.size() / 16..=wanted.size().saturating_add(wanted.size() / 8);
        let suits = |layout: Layout| sizes.contains(&layout.size()) && layout.align() >= wanted.align();
        let place = (0..blocks.len()).filter(|&i| suits(blocks[i].0.layout)).max_by_key(|&i| blocks[i].0.layout.size());
        place.map(|place| blocks.remove(place).0)
    };
    let Some(mut block) = block else { return take(wanted) };
    if block.layout.size() < wanted.size() {
        let layout = Layout::from_size_align(wanted.size(), block.layout.align()).ok()?;
        // SAFETY: the block has this layout, and the new size makes a valid one. On failure the block is unchanged.
        block.base = NonNull::new(unsafe { alloc::realloc(block.base.as_ptr(), block.layout, layout.size()) })?;
        block.layout = layout;
        memory::advise_huge_pages(block.base.as_ptr(), layout.size());
    }
    Some(block)
}

/// Keeps a block for a while, or frees it.
pub(crate) fn give(block: Block) {
    if block.layout.size() > *MOST_BYTES {
        return;
    }
    let Ok(mut spares) = SPARES.try_lock() else { return };
    if spares.swept_by != Some(process::id()) {
        if thread::Builder::new().name("semilink-sweep".to_owned()).spawn(sweep).is_err() {
            return;
        }
        spares.swept_by = Some(process::id());
    }
    let blocks = &mut spares.blocks;
    blocks.push((block, Instant::now()));
    while blocks.len() > MOST_BLOCKS || blocks.iter().map(|(block, _)| block.layout.size()).sum::<usize>() > *MOST_BYTES
    {
        blocks.remove(0);
    }
}

/// Frees at once the memory that is waiting to be used again.
pub fn release_spare_memory() {
    if let Ok(mut spares) = SPARES.try_lock() {
        spares.blocks.clear();
    }
}

fn sweep() {
    loop {
        thread::sleep(LIFETIME / 4);
        let Ok(mut spares) = SPARES.try_lock() else { continue };
        spares.blocks.retain(|(_, since)| since.elapsed() < LIFETIME);
        if spares.blocks.is_empty() {
            spares.swept_by = None;
            return;
        }
    }
}
