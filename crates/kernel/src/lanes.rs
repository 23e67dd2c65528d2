//! Fixed-size arrays as SIMD lanes.
//!
//! The functions here unroll completely, and the compiler turns the result into vector
//! instructions. [`FloatLanes`] names the instructions outright, for the kernels that must not
//! depend on its doing so.

use std::mem::{ManuallyDrop, MaybeUninit};

use fearless_simd::prelude::*;

use crate::Cpu;
use crate::sealed::Sealed;

/// Like [`std::array::from_fn`], but certain to be inlined. A panic in `f` leaks earlier lanes.
#[inline(always)]
pub fn from_fn<T, const N: usize>(mut f: impl FnMut(usize) -> T) -> [T; N] {
    let mut lanes = MaybeUninit::<[T; N]>::uninit();
    let mut lane = 0;
    while lane < N {
        // SAFETY: `lane < N`, so the write is inside the array.
        unsafe { lanes.as_mut_ptr().cast::<T>().add(lane).write(f(lane)) };
        lane += 1;
    }
    // SAFETY: the loop wrote all `N` lanes.
    unsafe { lanes.assume_init() }
}

/// Applies `f` to each lane.
#[inline(always)]
pub fn map<T, U, const N: usize>(lanes: [T; N], mut f: impl FnMut(T) -> U) -> [U; N] {
    let lanes = ManuallyDrop::new(lanes);
    from_fn(
        #[inline(always)]
        // SAFETY: `from_fn` passes each index below `N` once, and the array is never dropped.
        |lane| f(unsafe { lanes.as_ptr().add(lane).read() }),
    )
}

/// Applies `f` to each pair of lanes.
#[inline(always)]
pub fn zip<A, B, U, const N: usize>(a: [A; N], b: [B; N], mut f: impl FnMut(A, B) -> U) -> [U; N] {
    let (a, b) = (ManuallyDrop::new(a), ManuallyDrop::new(b));
    from_fn(
        #[inline(always)]
        // SAFETY: `from_fn` passes each index below `N` once, and neither array is dropped.
        |lane| unsafe { f(a.as_ptr().add(lane).read(), b.as_ptr().add(lane).read()) },
    )
}

/// Applies `f` to each triple of lanes.
#[inline(always)]
pub fn zip3<A, B, C, U, const N: usize>(a: [A; N], b: [B; N], c: [C; N], mut f: impl FnMut(A, B, C) -> U) -> [U; N] {
    let (a, b, c) = (ManuallyDrop::new(a), ManuallyDrop::new(b), ManuallyDrop::new(c));
    from_fn(
        #[inline(always)]
        // SAFETY: `from_fn` passes each index below `N` once, and none of the arrays is dropped.
        |lane| unsafe { f(a.as_ptr().add(lane).read(), b.as_ptr().add(lane).read(), c.as_ptr().add(lane).read()) },
    )
}

/// The last `count` lanes of `chosen`, after the others of `rest`.
#[inline(always)]
pub fn last_from<T, const N: usize>(count: usize, chosen: [T; N], rest: [T; N]) -> [T; N] {
    let first = (N - count) as i32;
    zip3(
        from_fn(|lane| lane as i32),
        chosen,
        rest,
        #[inline(always)]
        |lane, chosen, rest| std::hint::select_unpredictable(lane >= first, chosen, rest),
    )
}

/// Merges a power of two of lanes, up to 16, by halving.
#[inline(always)]
pub fn fold_pairwise<T: Clone, const N: usize>(mut lanes: [T; N], merge: impl Fn(T, T) -> T) -> T {
    macro_rules! halve {
        ($($half:literal)*) => {$(
            if $half < N {
                for lane in 0..$half {
                    lanes[lane] = merge(lanes[lane].clone(), lanes[$half + lane].clone());
                }
            }
        )*};
    }
    debug_assert!(N.is_power_of_two() && N <= 16);
    halve!(8 4 2 1);
    lanes[0].clone()
}

/// Like `clone`, but certain to be inlined.
#[inline(always)]
pub fn cloned<T: Clone, const N: usize>(lanes: &[T; N]) -> [T; N] {
    from_fn(
        #[inline(always)]
        |lane| lanes[lane].clone(),
    )
}

/// Clones `N` consecutive values.
///
/// # Safety
/// `source` points to `N` initialised values.
#[inline(always)]
pub unsafe fn load<T: Clone, const N: usize>(source: *const T) -> [T; N] {
    from_fn(
        #[inline(always)]
        // SAFETY: `lane < N`, and the caller vouches for `N` values.
        |lane| unsafe { (*source.add(lane)).clone() },
    )
}

/// Goes in the body of every loop over lanes. It emits nothing, but stops the compiler from
/// vectorising across iterations as well, with gathers, which is ten times slower.
#[inline(always)]
pub fn keep_loop() {
    #[cfg(any(target_arch = "x86_64", target_arch = "aarch64"))]
    // SAFETY: there is no instruction.
    unsafe {
        std::arch::asm!("", options(nomem, nostack, preserves_flags));
    }
}

/// Keeps the reads before it ahead of those after it. The compiler would read one vector of every
/// set of lanes, and then the next, and the prefetcher follows only lines that come in order.
#[inline(always)]
pub fn keep_order() {
    #[cfg(any(target_arch = "x86_64", target_arch = "aarch64"))]
    // SAFETY: there is no instruction.
    unsafe {
        std::arch::asm!("", options(nostack, preserves_flags));
    }
}

/// Hides a loop counter from the compiler, which would otherwise keep and advance a pointer of its
/// own for every array that the counter indexes. It also does the work of [`keep_loop`].
#[inline(always)]
pub fn opaque(counter: isize) -> isize {
    #[cfg(any(target_arch = "x86_64", target_arch = "aarch64"))]
    {
        let mut counter = counter;
        // SAFETY: there is no instruction.
        unsafe { std::arch::asm!("/* {} */", inout(reg) counter, options(nomem, nostack, preserves_flags)) };
        counter
    }
    #[cfg(not(any(target_arch = "x86_64", target_arch = "aarch64")))]
    counter
}

/// Keeps accumulators in memory at this point. The compiler vectorises reliably from a store of
/// whole lanes, but for lanes carried around a loop it may pick any width and order.
#[inline(always)]
pub fn keep_in_memory<T>(lanes: &mut T) {
    #[cfg(any(target_arch = "x86_64", target_arch = "aarch64"))]
    // SAFETY: there is no instruction.
    unsafe {
        std::arch::asm!("/* {} */", in(reg) std::ptr::from_mut(lanes).cast::<u8>(), options(nostack, preserves_flags));
    }
    #[cfg(not(any(target_arch = "x86_64", target_arch = "aarch64")))]
    std::hint::black_box(lanes);
}

/// Arithmetic on exactly one vector register of floats: `N` is `C::VECTOR_BYTES / size_of::<Self>()`.
pub trait FloatLanes: Copy + Sealed + 'static {
    /// `a + b`.
    fn add<C: Cpu, const N: usize>(cpu: C, a: [Self; N], b: [Self; N]) -> [Self; N];
    /// `a − b`.
    fn sub<C: Cpu, const N: usize>(cpu: C, a: [Self; N], b: [Self; N]) -> [Self; N];
    /// `a × b`.
    fn mul<C: Cpu, const N: usize>(cpu: C, a: [Self; N], b: [Self; N]) -> [Self; N];
    /// `a × b + c`, with one rounding where the CPU has the instruction.
    fn mul_add<C: Cpu, const N: usize>(cpu: C, a: [Self; N], b: [Self; N], c: [Self; N]) -> [Self; N];
    /// `a` where `a < b`, otherwise `b`: a NaN in `a` is ignored, on every CPU.
    fn lesser<C: Cpu, const N: usize>(cpu: C, a: [Self; N], b: [Self; N]) -> [Self; N];
    /// `a` where `a > b`, otherwise `b`: a NaN in `a` is ignored, on every CPU.
    fn greater<C: Cpu, const N: usize>(cpu: C, a: [Self; N], b: [Self; N]) -> [Self; N];
}

const X86: bool = cfg!(target_arch = "x86_64");

macro_rules! float_lanes {
    ($float:ty, $vector:ident, $add:ident $sub:ident $mul:ident $mul_add:ident $min:ident $max:ident) => {
        impl Sealed for $float {}

        impl FloatLanes for $float {
            float_lanes!(@method $vector, $add, add(a, b) => a + b);
            float_lanes!(@method $vector, $sub, sub(a, b) => a - b);
            float_lanes!(@method $vector, $mul, mul(a, b) => a * b);
            float_lanes!(@method $vector, $mul_add, mul_add(a, b, c) => a.mul_add(b, c));
            // On x86, `min` and `max` are exactly this choice, in one instruction.
            float_lanes!(@method $vector, $min, lesser(a, b) => if X86 { a.min(b) } else { a.simd_lt(b).select(a, b) });
            float_lanes!(@method $vector, $max, greater(a, b) =>
                if X86 { a.max(b) } else { a.simd_gt(b).select(a, b) });
        }
    };
    (@method $vector:ident, $avx512:ident, $name:ident($first:ident $(, $rest:ident)*) => $result:expr) => {
        #[inline(always)]
        fn $name<C: Cpu, const N: usize>(cpu: C, $first: [Self; N] $(, $rest: [Self; N])*) -> [Self; N] {
            #[cfg(target_arch = "x86_64")]
            if const { C::VECTOR_BYTES == 64 && size_of::<[Self; N]>() == 64 } {
                // SAFETY: the token proves AVX-512, and the lanes are the floats of one register.
                return unsafe { recast(std::arch::x86_64::$avx512(recast($first) $(, recast($rest))*)) };
            }
            let mut out = $first;
            let $first = <C::Simd as Simd>::$vector::from_slice(cpu.simd(), &$first);
            $(let $rest = <C::Simd as Simd>::$vector::from_slice(cpu.simd(), &$rest);)*
            $result.store_slice(&mut out);
            out
        }
    };
}

float_lanes!(f32, f32s, _mm512_add_ps _mm512_sub_ps _mm512_mul_ps _mm512_fmadd_ps _mm512_min_ps _mm512_max_ps);
float_lanes!(f64, f64s, _mm512_add_pd _mm512_sub_pd _mm512_mul_pd _mm512_fmadd_pd _mm512_min_pd _mm512_max_pd);

/// A `transmute` between types whose sizes the compiler does not know yet.
///
/// # Safety
/// As for `transmute`.
#[cfg(target_arch = "x86_64")]
#[inline(always)]
pub(crate) unsafe fn recast<A, B>(value: A) -> B {
    // SAFETY: the caller vouches for the size and the bits.
    unsafe { std::ptr::from_ref(&*ManuallyDrop::new(value)).cast::<B>().read_unaligned() }
}

/// A bit for each byte, which is 0 or 1.
#[inline(always)]
pub fn bits_of(bytes: [u8; 64]) -> u64 {
    let mut word = 0;
    #[cfg(target_arch = "x86_64")]
    for (i, part) in bytes.as_chunks::<16>().0.iter().enumerate() {
        use std::arch::x86_64::{_mm_loadu_si128, _mm_movemask_epi8, _mm_slli_epi16};
        // SAFETY: SSE2 is part of the x86-64 baseline, and the load reads the 16 bytes of `part`.
        let bits = unsafe { _mm_movemask_epi8(_mm_slli_epi16::<7>(_mm_loadu_si128(part.as_ptr().cast()))) };
        word |= (bits as u64) << (16 * i);
    }
    #[cfg(not(target_arch = "x86_64"))]
    for (i, part) in bytes.as_chunks::<8>().0.iter().enumerate() {
        word |= u64::from_le_bytes(*part).wrapping_mul(0x0102_0408_1020_4080) >> 56 << (8 * i);
    }
    word
}

/// Like [`opaque`], so that the compiler keeps the pointer in a register and does not derive it anew from its parts.
#[inline(always)]
#[allow(clippy::pointers_in_nomem_asm_block, unused_mut)]
pub fn opaque_pointer<T>(mut pointer: *const T) -> *const T {
    #[cfg(any(target_arch = "x86_64", target_arch = "aarch64"))]
    // SAFETY: there is no instruction, so the pointer comes back as it is.
    unsafe {
        std::arch::asm!("/* {0} */", inout(reg) pointer, options(pure, nomem, nostack, preserves_flags));
    }
    pointer
}

/// Asks for the cache lines of `count` values from `start`, which need not be valid.
#[inline(always)]
pub fn prefetch<T>(start: *const T, count: usize) {
    let mut offset = 0;
    while offset < count * size_of::<T>() {
        prefetch_line(start.wrapping_byte_add(offset));
        offset += 64;
        keep_loop();
    }
}

/// Asks for the cache line at an address, which need not be valid.
///
/// A loop should seldom name a page that has never been written, as one past the end of a buffer may be. Each such
/// request walks the page tables anew, which in a virtual machine takes as long as a miss of the cache.
#[inline(always)]
pub fn prefetch_line<T>(address: *const T) {
    #[cfg(target_arch = "x86_64")]
    // SAFETY: SSE is part of the x86-64 baseline, and a prefetch never faults.
    unsafe {
        std::arch::x86_64::_mm_prefetch(address.cast(), std::arch::x86_64::_MM_HINT_T0);
    }
    #[cfg(not(target_arch = "x86_64"))]
    let _ = address;
}

/// Like [`prefetch_line`], but leaves the first-level cache to the work in hand.
#[inline(always)]
pub fn prefetch_for_later<T>(address: *const T) {
    #[cfg(target_arch = "x86_64")]
    // SAFETY: SSE is part of the x86-64 baseline, and a prefetch never faults.
    unsafe {
        std::arch::x86_64::_mm_prefetch(address.cast(), std::arch::x86_64::_MM_HINT_T1);
    }
    #[cfg(not(target_arch = "x86_64"))]
    let _ = address;
}
