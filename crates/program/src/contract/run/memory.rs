//! The temporary buffers of a tree.

use std::cell::RefCell;

use semilink_algebra::Result;
use semilink_kernel::Buffer;
use smallvec::SmallVec;

use super::Operands;
use crate::contract::kernels::Cells;
use crate::contract::tree::{Slot, Tree};

/// Where each buffer of a tree starts.
pub(super) type Starts = SmallVec<[*mut u8; 12]>;

const CACHE_LINE: usize = 64;
const PAGE: usize = 4096;

/// A thread keeps up to this much for its next call, since mapping it again would take longer than using it.
const MOST_KEPT: usize = 16 << 20;
/// Working space of up to this size is not held against the memory limit.
const MOST_UNCOUNTED: usize = 4 << 20;

thread_local! {
    static SPARE: RefCell<Vec<Buffer<u8>>> = const { RefCell::new(Vec::new()) };
}

/// Room whose pages have all been written to, since tiles also fetch the gaps that a short block leaves.
fn mapped(len: usize) -> Buffer<u8> {
    let room = Buffer::<u8>::scratch(len);
    // SAFETY: each offset is inside the allocation, which nothing else has yet.
    (0..len).step_by(PAGE).for_each(|offset| unsafe { room.start().add(offset).write_volatile(0) });
    room
}

/// One allocation that holds several buffers.
pub(in crate::contract) struct Arena {
    bytes: Option<Buffer<u8>>,
    reused: bool,
    places: SmallVec<[(Slot, usize); 6]>,
    /// The offset and length of each buffer whose values must be dropped.
    owned: Vec<(usize, usize, &'static dyn Cells)>,
}

impl Arena {
    /// Room for `slots`. Unless the arena will be `kept`, it is taken from this thread's spare room.
    ///
    /// # Safety
    /// The samples of `operands` are valid.
    pub(super) unsafe fn new(
        tree: &Tree,
        slots: impl Iterator<Item = Slot> + Clone,
        operands: &Operands<'_>,
        kept: bool,
    ) -> Result<Self> {
        let cells = |slot: Slot| operands.cells[tree.buffers[slot].like](operands.isa);
        let size = |slot: Slot| cells(slot).layout().size().saturating_mul(tree.buffers[slot].len);
        let alignment = |slot: Slot| cells(slot).layout().align().max(CACHE_LINE);
        let needed =
            slots.clone().fold(0usize, |sum, slot| sum.saturating_add(size(slot)).saturating_add(alignment(slot)));
        let mut arena = Self { bytes: None, reused: !kept, places: SmallVec::new(), owned: Vec::new() };
        if needed == 0 {
            return Ok(arena);
        }
        if needed > MOST_UNCOUNTED {
            semilink_kernel::check_memory(needed as u128, 1)?;
        }
        let spare = if kept { None } else { SPARE.try_with(|spare| spare.borrow_mut().pop()).ok().flatten() };
        let start = arena
            .bytes
            .insert(match spare {
                Some(spare) if spare.capacity() >= needed => spare,
                _ if needed <= MOST_UNCOUNTED => mapped(needed),
                _ => Buffer::with_capacity(needed)?,
            })
            .start();
        let mut offset = 0;
        for slot in slots {
            let (storage, cells) = (&tree.buffers[slot], cells(slot));
            offset += (start.addr() + offset).wrapping_neg() % alignment(slot);
            arena.places.push((slot, offset));
            if storage.prefilled || cells.needs_drop() {
                // SAFETY: `needed` has room for this buffer and its alignment, and the caller vouches for the sample.
                unsafe { cells.initialise(start.add(offset), storage.len, operands.samples[storage.like]) };
            }
            if cells.needs_drop() {
                arena.owned.push((offset, storage.len, cells));
            }
            offset += size(slot);
        }
        Ok(arena)
    }

    pub(super) fn enter_into(&self, starts: &mut Starts) {
        if let Some(bytes) = &self.bytes {
            self.places.iter().for_each(|&(slot, offset)| starts[slot] = bytes.start().wrapping_add(offset));
        }
    }
}

impl Drop for Arena {
    fn drop(&mut self) {
        let Some(bytes) = self.bytes.take() else { return };
        for &(offset, len, cells) in &self.owned {
            // SAFETY: every value was initialised, and has only been replaced since.
            unsafe { cells.drop_all(bytes.start().add(offset), len) };
        }
        if self.reused && bytes.capacity() <= MOST_KEPT {
            // A thread that is ending has no more use for it.
            let _ = SPARE.try_with(|spare| spare.borrow_mut().push(bytes));
        }
    }
}
