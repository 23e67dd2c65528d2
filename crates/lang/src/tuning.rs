//! The user's schedule cache, which the front ends consult.

use std::sync::LazyLock;

use semilink_tune::ScheduleCache;

use crate::Error;

static CACHE: LazyLock<ScheduleCache> = LazyLock::new(|| {
    let cache = ScheduleCache::of_user();
    cache.install();
    cache
});

/// The cache. From the first call on, every contraction without a schedule looks there.
pub fn cache() -> &'static ScheduleCache {
    &CACHE
}

/// What the cache has skipped, or could not store, since the last call.
pub fn take_warnings() -> Vec<Error> {
    CACHE.take_warnings().into_iter().map(Error::bad_value).collect()
}
