//! Numbering strings as they are met, on several threads at once.
//!
//! The time goes into cache misses. So a short string lies in its slot, strings come in batches
//! whose slots are prefetched, and all threads share one table, cut into shards that each have a lock.

use std::hash::BuildHasher;
use std::ops::Range;
use std::sync::{Mutex, PoisonError};

use foldhash::quality::RandomState;
use semilink_algebra::{Error, Result};
use semilink_kernel::{Buffer, check_memory, lanes};
use semilink_sparse::csr::NONE;

use super::{Arena, head, order, renumber};
use crate::Keys;

/// The longest string that lies in its slot. The last byte there is its length.
const SHORT: usize = 15;
/// The last byte for a longer string, after its hash and seven bytes of its offset in the shard's store.
const LONG: u8 = 0xff;
/// How many strings ahead a slot is prefetched.
const AHEAD: usize = 16;
/// How many strings are dealt to the shards at a time.
const BATCH: usize = 2000;

#[derive(Clone, Copy)]
struct Slot {
    bytes: [u8; 16],
    /// Within its shard. An empty slot has [`NONE`].
    number: u32,
}

impl Slot {
    const EMPTY: Self = Self { bytes: [0; 16], number: NONE };

    #[inline(always)]
    fn word(&self) -> u128 {
        u128::from_le_bytes(self.bytes)
    }

    #[inline(always)]
    fn offset(&self) -> Option<usize> {
        (self.bytes[SHORT] == LONG).then(|| ((self.word() >> 64) as u64 & u64::MAX >> 8) as usize)
    }

    #[inline(always)]
    fn text<'a>(&'a self, store: &'a [u8]) -> &'a [u8] {
        let Some(offset) = self.offset() else { return &self.bytes[..self.bytes[SHORT].into()] };
        let (len, rest) = store[offset..].split_first_chunk().expect("a length comes first");
        &rest[..usize::from_le_bytes(*len)]
    }
}

/// A string that is to be looked up.
#[derive(Clone, Copy)]
struct Probe {
    /// What its slot holds, without any offset.
    word: u128,
    hash: u64,
}

/// One thread's working space.
#[derive(Default)]
pub struct Batch {
    probes: Vec<Probe>,
    /// The numbers of the probes, by shard.
    items: Vec<u32>,
    /// For each shard, those of `items` that are still to be looked up.
    waiting: Vec<Range<usize>>,
    /// Threads start at different shards, and so seldom wait.
    turn: usize,
}

impl Batch {
    /// Each shard has room for every item, so one pass does.
    fn sort_by_shard(&mut self, count: usize) {
        let room = self.probes.len();
        self.items.resize(self.items.len().max(count * room), 0);
        self.waiting.clear();
        self.waiting.extend((0..count).map(|shard| shard * room..shard * room));
        for (probe, item) in self.probes.iter().zip(0..) {
            let end = &mut self.waiting[probe.hash as usize & (count - 1)].end;
            self.items[*end] = item;
            *end += 1;
        }
    }
}

#[repr(align(128))]
struct Shard {
    slots: Buffer<Slot>,
    len: usize,
    /// The long strings, each after its length.
    store: Vec<u8>,
}

#[inline(always)]
fn home(hash: u64, slots: usize) -> usize {
    ((u128::from(hash) * slots as u128) >> 64) as usize
}

impl Shard {
    /// Makes sure that `more` new strings would leave over a third of the slots empty.
    fn reserve(&mut self, more: usize, hasher: &RandomState) -> Result<()> {
        if 8 * (self.len + more) <= 5 * self.slots.len() {
            return Ok(());
        }
        let len = (2 * self.slots.len()).max(2 * (self.len + more));
        let mut slots = Buffer::filled(len, Slot::EMPTY)?;
        for slot in self.slots.iter().filter(|slot| slot.number != NONE) {
            let hash = if slot.offset().is_some() { slot.word() as u64 } else { hasher.hash_one(slot.word()) };
            let mut place = home(hash, len);
            while slots[place].number != NONE {
                place = if place + 1 == len { 0 } else { place + 1 };
            }
            slots[place] = *slot;
        }
        self.slots = slots;
        Ok(())
    }

    /// Calls `found` with each of `items` and the number of its probe. `long` gives an item's text.
    #[inline(always)]
    fn look_up<'a>(
        &mut self,
        probes: &[Probe],
        items: &[u32],
        long: impl Fn(usize) -> &'a [u8],
        mut found: impl FnMut(usize, u32),
    ) {
        let (slots, store) = (&mut self.slots[..], &mut self.store);
        let len = slots.len();
        let prefetch = |slots: &[Slot], probe: &Probe| {
            let start = slots.as_ptr().wrapping_add(home(probe.hash, len));
            lanes::prefetch_line(start);
            lanes::prefetch_line(start.wrapping_byte_add(2 * size_of::<Slot>() - 1));
        };
        let probe_at = |i: usize| items.get(i).map(|&item| &probes[item as usize]);
        (0..AHEAD).filter_map(probe_at).for_each(|probe| prefetch(slots, probe));
        for (i, &item) in items.iter().enumerate() {
            let (item, probe) = (item as usize, &probes[item as usize]);
            if let Some(coming) = probe_at(i + AHEAD) {
                prefetch(slots, coming);
            }
            let is_long = (probe.word >> 120) as u8 == LONG;
            if is_long
                && let Some(coming) = probe_at(i + AHEAD / 2)
                && let Some(slot) =
                    slots[home(coming.hash, len)..].iter().take(3).find(|slot| slot.word() as u64 == coming.hash)
            {
                lanes::prefetch(store.as_ptr().wrapping_add(slot.offset().unwrap_or(0)), 65);
            }
            let mut place = home(probe.hash, len);
            let number = loop {
                let slot = &mut slots[place];
                if slot.number == NONE {
                    let mut word = probe.word;
                    if is_long {
                        word |= (store.len() as u128) << 64;
                        store.extend(long(item).len().to_le_bytes());
                        store.extend(long(item));
                    }
                    *slot = Slot { bytes: word.to_le_bytes(), number: self.len as u32 };
                    self.len += 1;
                    break slot.number;
                }
                let is_same = match is_long {
                    true => slot.word() as u64 == probe.hash && slot.text(store) == long(item),
                    false => slot.word() == probe.word,
                };
                if is_same {
                    break slot.number;
                }
                place = if place + 1 == len { 0 } else { place + 1 };
            };
            found(item, number);
        }
    }
}

/// Gives equal strings equal numbers. Which ones depends on chance, until [`finish`](Self::finish).
pub struct Interner {
    /// A power of two of them. The low bits of a hash, and of a number, name the shard.
    shards: Vec<Mutex<Shard>>,
    hasher: RandomState,
}

impl Interner {
    /// One that suits this many threads.
    pub fn new(threads: usize) -> Self {
        let count = if threads > 1 { (2 * threads).next_power_of_two().min(64) } else { 1 };
        let shard = |_| Mutex::new(Shard { slots: Buffer::scratch(0), len: 0, store: Vec::new() });
        Self { shards: (0..count).map(shard).collect(), hasher: RandomState::default() }
    }

    /// Writes the number of each span of `text`, which must be UTF-8.
    pub fn number(&self, text: &[u8], spans: &[Range<usize>], numbers: &mut [u32], batch: &mut Batch) -> Result<()> {
        let (count, shift) = (self.shards.len(), self.shards.len().ilog2());
        for (spans, numbers) in spans.chunks(BATCH).zip(numbers.chunks_mut(BATCH)) {
            batch.probes.clear();
            batch.probes.extend(spans.iter().map(|span| self.probe(text, span.clone())));
            batch.sort_by_shard(count);
            // A shard that is busy is left for later. Only when all the rest are does a thread wait.
            let (mut left, mut refusals) = (spans.len(), 0);
            while left > 0 {
                batch.turn = (batch.turn + 1) & (count - 1);
                let (turn, items) = (batch.turn, &batch.items[batch.waiting[batch.turn].clone()]);
                if items.is_empty() {
                    continue;
                }
                let mut shard = match self.shards[turn].try_lock() {
                    Ok(shard) => shard,
                    Err(_) if refusals < 1024 => {
                        refusals += 1;
                        std::hint::spin_loop();
                        continue;
                    }
                    Err(_) => self.shards[turn].lock().unwrap_or_else(PoisonError::into_inner),
                };
                if shard.len + items.len() >= (NONE >> shift) as usize {
                    return Err(Error::too_large(&[shard.len << shift]));
                }
                check_memory(shard.store.len() as u128, count)?;
                shard.reserve(items.len(), &self.hasher)?;
                let found = |item: usize, number: u32| numbers[item] = number << shift | turn as u32;
                shard.look_up(&batch.probes, items, |item| &text[spans[item].clone()], found);
                left -= std::mem::take(&mut batch.waiting[turn]).len();
            }
        }
        Ok(())
    }

    #[inline(always)]
    fn probe(&self, text: &[u8], span: Range<usize>) -> Probe {
        if span.len() <= SHORT {
            let word = head(text, span.clone()) | (span.len() as u128) << 120;
            return Probe { word, hash: self.hasher.hash_one(word) };
        }
        let hash = self.hasher.hash_one(&text[span]);
        Probe { word: u128::from(hash) | u128::from(LONG) << 120, hash }
    }

    /// The strings in order. Each number in `lists` becomes the position of its string.
    pub fn finish(self, lists: &mut [&mut [u32]]) -> Result<Keys<str>> {
        let shift = self.shards.len().ilog2();
        let shards: Vec<_> =
            self.shards.into_iter().map(|shard| shard.into_inner().unwrap_or_else(PoisonError::into_inner)).collect();
        let most = shards.iter().map(|shard| shard.len).max().unwrap_or(0);
        let (mut slots, mut stores) = (Buffer::with_capacity(shards.iter().map(|shard| shard.len).sum())?, Vec::new());
        for (shard, turn) in shards.into_iter().zip(0..) {
            let used = shard.slots.iter().filter(|slot| slot.number != NONE);
            used.for_each(|slot| slots.push(Slot { number: slot.number << shift | turn, ..*slot }));
            stores.push(shard.store);
        }
        let text = |i: usize| slots[i].text(&stores[slots[i].number as usize & (stores.len() - 1)]);
        let order = order::of(slots.len(), &text)?;

        let mut positions = Buffer::filled(most << shift, 0)?;
        let (mut bytes, mut bounds) = (Vec::new(), Vec::with_capacity(slots.len() + 1));
        bytes.reserve(SHORT * slots.len() + stores.iter().map(Vec::len).sum::<usize>());
        bounds.push(0);
        for (position, &word) in order.iter().enumerate() {
            if let Some(&coming) = order.get(position + AHEAD) {
                lanes::prefetch_line(&raw const slots[coming as u64 as usize]);
            }
            let i = word as u64 as usize;
            positions[slots[i].number as usize] = position as u32;
            bytes.extend_from_slice(text(i));
            bounds.push(bytes.len());
        }
        let len = slots.len();
        drop((slots, stores, order));
        lists.iter_mut().try_for_each(|list| renumber(list, &positions))?;
        bytes.shrink_to_fit();
        let text = String::from_utf8(bytes).expect("every span was UTF-8");
        Ok(Keys::from_store(Arena::from_parts(text, bounds), len))
    }
}
