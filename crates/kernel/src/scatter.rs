//! Loops that write to the places which their items name.
//!
//! The places of a group are all found before its first write. Over a long list, that is two to three times as fast
//! on an AMD Zen 1 as going item by item.

use crate::lanes;

const GROUP: usize = 4;

/// Takes each group of items through `find`, then `take`, then `write`, which also gets each one's number.
#[inline(always)]
fn in_groups<T, K, P: Copy>(
    items: &[T],
    mut find: impl FnMut(&T) -> K,
    mut take: impl FnMut(K) -> P,
    mut write: impl FnMut(usize, P),
) {
    let (groups, rest) = items.as_chunks::<GROUP>();
    for (number, group) in groups.iter().enumerate() {
        let keys: [K; GROUP] = lanes::from_fn(
            #[inline(always)]
            |i| find(&group[i]),
        );
        lanes::keep_order();
        let places = lanes::map(keys, &mut take);
        let _: [(); GROUP] = lanes::from_fn(
            #[inline(always)]
            |i| write(GROUP * number + i, places[i]),
        );
    }
    (GROUP * groups.len()..).zip(rest).for_each(|(number, item)| write(number, take(find(item))));
}

/// Calls `write` with the number of each item and with what `find` makes of it, in order. `find` runs a few items
/// ahead, so it must not read what `write` changes.
#[inline(always)]
pub fn for_each<T, P: Copy>(items: &[T], find: impl FnMut(&T) -> P, write: impl FnMut(usize, P)) {
    in_groups(items, find, std::convert::identity, write);
}

/// Sets the bit of each of `numbers`.
#[inline(always)]
pub fn set_bits(bits: &mut [u64], numbers: &[u32]) {
    for_each(numbers, |&number| number as usize, |_, number| bits[number / 64] |= 1 << (number % 64));
}

/// Adds one to the count of each item's `key`.
#[inline(always)]
pub fn count<T>(items: &[T], key: impl Fn(&T) -> usize, counts: &mut [usize]) {
    for_each(items, key, |_, key| counts[key] += 1);
}

/// Calls `write` with the number of each item and the `next` place of its `key`, which moves on by one.
#[inline(always)]
pub fn deal<T>(items: &[T], key: impl Fn(&T) -> usize, next: &mut [usize], write: impl FnMut(usize, usize)) {
    let take = |key: usize| {
        let next = &mut next[key];
        std::mem::replace(next, *next + 1)
    };
    in_groups(items, key, take, write);
}
