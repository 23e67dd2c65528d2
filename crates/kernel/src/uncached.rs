//! Writing a result that is too large for the cache straight to memory.
//!
//! An ordinary store first reads the line that it is about to overwrite. These do not.

const LINE: usize = 64;

/// Whether a result of this size is better written by an [`UncachedWriter`].
pub fn pays_for(bytes: usize) -> bool {
    cfg!(target_arch = "x86_64") && bytes >= 24 << 20
}

/// Other threads may see what it wrote only once it has been dropped.
#[derive(Default)]
pub struct UncachedWriter(());

impl UncachedWriter {
    /// Moves `count` values.
    ///
    /// # Safety
    /// As for [`std::ptr::copy_nonoverlapping`], and nothing uses the target while `self` lives.
    #[inline]
    pub unsafe fn copy<T>(&self, source: *const T, target: *mut T, count: usize) {
        let (source, target, bytes) = (source.cast::<u8>(), target.cast::<u8>(), count * size_of::<T>());
        let head = target.align_offset(LINE).min(bytes);
        let end = bytes - (bytes - head) % LINE;
        // SAFETY: the head, the whole lines and the tail are the `bytes` that the caller vouches for.
        unsafe {
            if head > 0 {
                target.copy_from_nonoverlapping(source, head);
            }
            for offset in (head..end).step_by(LINE) {
                copy_line(source.add(offset), target.add(offset));
            }
            if end < bytes {
                target.add(end).copy_from_nonoverlapping(source.add(end), bytes - end);
            }
        }
    }
}

/// # Safety
/// Both point to a line's worth of bytes, and `target` to the start of a line.
#[inline(always)]
unsafe fn copy_line(source: *const u8, target: *mut u8) {
    #[cfg(target_arch = "x86_64")]
    // SAFETY: the caller vouches for both. Assembly may move padding, which an integer vector may not.
    unsafe {
        std::arch::asm!(
            "movups {a}, [{source}]", "movups {b}, [{source} + 16]",
            "movntps [{target}], {a}", "movntps [{target} + 16], {b}",
            "movups {a}, [{source} + 32]", "movups {b}, [{source} + 48]",
            "movntps [{target} + 32], {a}", "movntps [{target} + 48], {b}",
            source = in(reg) source, target = in(reg) target, a = out(xmm_reg) _, b = out(xmm_reg) _,
            options(nostack, preserves_flags),
        );
    }
    #[cfg(not(target_arch = "x86_64"))]
    // SAFETY: the caller vouches for both.
    unsafe {
        target.copy_from_nonoverlapping(source, LINE);
    }
}

impl Drop for UncachedWriter {
    fn drop(&mut self) {
        #[cfg(target_arch = "x86_64")]
        // SAFETY: SSE is part of the x86-64 baseline.
        unsafe {
            std::arch::x86_64::_mm_sfence();
        }
    }
}
