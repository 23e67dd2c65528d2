//! How much memory there is, and how the system should back it.

use std::fmt;

use crate::{Context, ResourceError};

pub(crate) const HUGE_PAGE: usize = 2 << 20;

/// Fails if `count` items of `item_bytes` each would pass the current memory limit.
#[inline]
pub fn check_memory(count: u128, item_bytes: usize) -> Result<(), ResourceError> {
    let needed = count.saturating_mul(item_bytes as u128);
    let limit = Context::read(Context::memory_limit).min(isize::MAX as usize - HUGE_PAGE);
    if needed > limit as u128 { Err(ResourceError::MemoryLimit { needed, limit }) } else { Ok(()) }
}

/// Like [`check_memory`], for a sparse result that is known to have at least `entries`.
pub fn check_entries(entries: u128, entry_bytes: usize) -> Result<(), ResourceError> {
    check_memory(entries, entry_bytes).map_err(|error| match error {
        ResourceError::MemoryLimit { needed, limit } => ResourceError::TooManyEntries { entries, needed, limit },
        other => other,
    })
}

/// The machine's memory, or the share of it that the container or the process may have.
pub(crate) fn installed() -> usize {
    let container = ["/sys/fs/cgroup/memory.max", "/sys/fs/cgroup/memory/memory.limit_in_bytes"]
        .into_iter()
        .find_map(|path| std::fs::read_to_string(path).ok()?.trim().parse().ok());
    [physical(), container, address_space()].into_iter().flatten().min().unwrap_or(usize::MAX)
}

#[cfg(unix)]
fn address_space() -> Option<usize> {
    let mut limit = libc::rlimit { rlim_cur: 0, rlim_max: 0 };
    // SAFETY: the pointer is to a live `rlimit`.
    let known = unsafe { libc::getrlimit(libc::RLIMIT_AS, &raw mut limit) } == 0;
    usize::try_from(limit.rlim_cur).ok().filter(|_| known)
}

#[cfg(not(unix))]
fn address_space() -> Option<usize> {
    None
}

#[cfg(unix)]
fn sysconf(name: libc::c_int) -> Option<usize> {
    // SAFETY: `sysconf` takes no pointers and has no preconditions.
    usize::try_from(unsafe { libc::sysconf(name) }).ok()
}

#[cfg(unix)]
fn physical() -> Option<usize> {
    sysconf(libc::_SC_PHYS_PAGES)?.checked_mul(sysconf(libc::_SC_PAGESIZE)?)
}

#[cfg(not(unix))]
fn physical() -> Option<usize> {
    None
}

/// Asks for huge pages under an allocation: one page fault then does the work of 512.
pub(crate) fn advise_huge_pages(start: *mut u8, bytes: usize) {
    #[cfg(target_os = "linux")]
    {
        // Advice on a part would split the mapping, which could then be extended only by copying.
        let before = start.addr() % sysconf(libc::_SC_PAGESIZE).unwrap_or(4096);
        // SAFETY: this advice changes neither the contents nor the access rights of any memory.
        unsafe { libc::madvise(start.wrapping_sub(before).cast(), before + bytes, libc::MADV_HUGEPAGE) };
    }
    #[cfg(not(target_os = "linux"))]
    let _ = (start, bytes);
}

/// A size, printed in the unit that suits it.
pub(crate) struct Bytes(pub u128);

impl fmt::Display for Bytes {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        const UNITS: [&str; 6] = ["KiB", "MiB", "GiB", "TiB", "PiB", "EiB"];
        match (self.0.max(1).ilog(1024) as usize).min(UNITS.len()) {
            0 => write!(f, "{} bytes", self.0),
            power => write!(f, "{:.1} {}", self.0 as f64 / 1024f64.powi(power as i32), UNITS[power - 1]),
        }
    }
}

/// The size of one core's second-level cache, or a cautious guess.
pub fn l2_cache_bytes() -> usize {
    static BYTES: std::sync::LazyLock<usize> = std::sync::LazyLock::new(|| {
        #[cfg(all(target_os = "linux", target_env = "gnu"))]
        if let Some(bytes @ 1..) = sysconf(libc::_SC_LEVEL2_CACHE_SIZE) {
            return bytes.clamp(256 << 10, 4 << 20);
        }
        512 << 10
    });
    *BYTES
}
