//! Moving lanes: parts of a vector to and from memory, and lanes between vectors.
//!
//! Each function has a plain loop, and x86 instructions for a whole register of floats. Like all
//! kernels, they must be inlined into the CPU's `vectorize`.

#[cfg(target_arch = "x86_64")]
use std::arch::x86_64::*;
use std::mem::needs_drop;

use crate::Cpu;
#[cfg(target_arch = "x86_64")]
use crate::lanes::recast;
use crate::lanes::{FloatLanes, from_fn};

/// The bytes in the register and in a lane, if `[T; N]` is one register of floats.
#[cfg(target_arch = "x86_64")]
#[inline(always)]
fn float_register<C: Cpu, T: 'static, const N: usize>() -> Option<(usize, usize)> {
    use std::any::TypeId;
    let is_float = TypeId::of::<T>() == TypeId::of::<f32>() || TypeId::of::<T>() == TypeId::of::<f64>();
    (is_float && size_of::<[T; N]>() == C::VECTOR_BYTES).then_some((C::VECTOR_BYTES, size_of::<T>()))
}

/// # Safety
/// The CPU has AVX2.
#[cfg(target_arch = "x86_64")]
#[inline(always)]
unsafe fn first_words(count: usize) -> __m256i {
    // SAFETY: the caller vouches for the instructions.
    unsafe { _mm256_cmpgt_epi32(_mm256_set1_epi32(count as i32), _mm256_setr_epi32(0, 1, 2, 3, 4, 5, 6, 7)) }
}

/// `count` values, in the first lanes. The others hold zeros, or the last value again.
///
/// # Safety
/// `source` points to `count` values, and `count` is in `1..=N`.
#[inline(always)]
pub unsafe fn load_first<C: Cpu, T: Clone + 'static, const N: usize>(_: C, source: *const T, count: usize) -> [T; N] {
    // SAFETY: the token proves the CPU, and only the values that the caller vouches for are read.
    unsafe {
        if let Some(lanes) = masked_load::<C, T, N>(source, count) {
            return lanes;
        }
        from_fn(
            #[inline(always)]
            |lane| (*source.add(lane.min(count - 1))).clone(),
        )
    }
}

/// Like [`load_first`], with zeros in the other lanes on every CPU.
///
/// # Safety
/// As for [`load_first`].
#[inline(always)]
pub unsafe fn load_first_then_zeros<C: Cpu, F: FloatLanes, const N: usize>(
    _: C,
    source: *const F,
    count: usize,
) -> [F; N] {
    // SAFETY: as in `load_first`. Zero bits are a float.
    unsafe {
        if let Some(lanes) = masked_load::<C, F, N>(source, count) {
            return lanes;
        }
        from_fn(
            #[inline(always)]
            |lane| if lane < count { *source.add(lane) } else { std::mem::zeroed() },
        )
    }
}

/// # Safety
/// As for [`load_first`], and the CPU is a `C`.
#[inline(always)]
#[cfg_attr(not(target_arch = "x86_64"), allow(unused_variables, clippy::extra_unused_type_parameters))]
unsafe fn masked_load<C: Cpu, T: 'static, const N: usize>(source: *const T, count: usize) -> Option<[T; N]> {
    #[cfg(target_arch = "x86_64")]
    // SAFETY: the caller vouches for the instructions, and for the lanes that they touch.
    unsafe {
        match float_register::<C, T, N>() {
            Some((64, bytes)) => {
                return Some(recast(_mm512_maskz_loadu_ps(!(!0u32 << (count * bytes / 4)) as u16, source.cast())));
            }
            Some((32, bytes)) => {
                return Some(recast(_mm256_maskload_ps(source.cast(), first_words(count * bytes / 4))));
            }
            _ => {}
        }
    }
    None
}

/// Stores the first `count` lanes. Values that need dropping replace what is there.
///
/// # Safety
/// `target` has room for `count <= N` values, and holds that many if they need dropping.
#[inline(always)]
pub unsafe fn store_first<C: Cpu, T: Clone + 'static, const N: usize>(
    _: C,
    target: *mut T,
    lanes: [T; N],
    count: usize,
) {
    // SAFETY: the token proves the instructions, which touch only the lanes that the caller vouches for.
    unsafe {
        #[cfg(target_arch = "x86_64")]
        match float_register::<C, T, N>() {
            Some((64, bytes)) => {
                return _mm512_mask_storeu_ps(target.cast(), !(!0u32 << (count * bytes / 4)) as u16, recast(lanes));
            }
            Some((32, bytes)) => return store_words(target.cast(), recast(lanes), count * bytes / 4),
            _ => {}
        }
        for (lane, value) in lanes.iter().enumerate().take(count) {
            put(target.add(lane), value.clone());
            crate::lanes::keep_loop();
        }
    }
}

/// In halves, since a masked store takes AMD's cores without AVX-512 a dozen cycles or more.
///
/// # Safety
/// The CPU has AVX2, and `target` has room for `count <= 8` words.
#[cfg(target_arch = "x86_64")]
#[inline(always)]
unsafe fn store_words(mut target: *mut f32, words: __m256, count: usize) {
    // SAFETY: the stores add up to `count` words.
    unsafe {
        if count == 8 {
            return _mm256_storeu_ps(target, words);
        }
        let mut rest = _mm256_castps256_ps128(words);
        if count & 4 != 0 {
            _mm_storeu_ps(target, rest);
            (target, rest) = (target.add(4), _mm256_extractf128_ps::<1>(words));
        }
        if count & 2 != 0 {
            target.cast::<f64>().write_unaligned(_mm_cvtsd_f64(_mm_castps_pd(rest)));
            (target, rest) = (target.add(2), _mm_movehl_ps(rest, rest));
        }
        if count & 1 != 0 {
            _mm_store_ss(target, rest);
        }
    }
}

/// Stores a value. One that needs dropping replaces what is there.
///
/// # Safety
/// `target` is writable, and holds a value if those need dropping.
#[inline(always)]
pub unsafe fn put<T>(target: *mut T, value: T) {
    // SAFETY: the caller vouches for both cases.
    unsafe { if needs_drop::<T>() { *target = value } else { target.write(value) } }
}

/// Lanes 0, 2, 4, … of `low` and then of `high`. Every bit is kept.
#[inline(always)]
pub fn even_lanes<C: Cpu, F: FloatLanes, const N: usize>(cpu: C, low: [F; N], high: [F; N]) -> [F; N] {
    #[cfg(target_arch = "x86_64")]
    if let Some((32, bytes)) = float_register::<C, F, N>() {
        // SAFETY: the token proves AVX2, and the lanes are the floats of one register.
        return unsafe {
            let (low, high) = (recast(low), recast(high));
            let mixed =
                if bytes == 4 { _mm256_shuffle_ps::<0x88>(low, high) } else { _mm256_shuffle_ps::<0x44>(low, high) };
            recast(_mm256_permute4x64_pd::<0xd8>(_mm256_castps_pd(mixed)))
        };
    }
    picked(
        cpu,
        low,
        high,
        #[inline(always)]
        |lane| 2 * lane,
    )
}

/// Lane `from(i)` of the two vectors, counted as one, for each `i`.
#[inline(always)]
fn picked<C: Cpu, F: FloatLanes, const N: usize>(
    _: C,
    low: [F; N],
    high: [F; N],
    from: impl Fn(usize) -> usize,
) -> [F; N] {
    #[cfg(target_arch = "x86_64")]
    if let Some((64, bytes)) = float_register::<C, F, N>() {
        let words = bytes / 4;
        let places: [u32; 16] = from_fn(
            #[inline(always)]
            |word| (from(word / words) * words + word % words) as u32,
        );
        // SAFETY: the token proves AVX-512, and each array fills one register.
        return unsafe { recast(_mm512_permutex2var_ps(recast(low), recast(places), recast(high))) };
    }
    from_fn(
        #[inline(always)]
        |lane| if from(lane) < N { low[from(lane)] } else { high[from(lane) - N] },
    )
}

/// The columns of a square whose rows are these vectors. Every bit is kept.
#[inline(always)]
pub fn transposed<C: Cpu, F: FloatLanes, const N: usize>(cpu: C, rows: [[F; N]; N]) -> [[F; N]; N] {
    #[cfg(target_arch = "x86_64")]
    if let Some((32, _)) = float_register::<C, F, N>() {
        // SAFETY: the token proves AVX2, and each row is the floats of one register.
        return unsafe { recast(transposed_in_halves::<N>(recast(rows))) };
    }
    if const { C::VECTOR_BYTES != 64 } {
        return from_fn(
            #[inline(always)]
            |col| {
                from_fn(
                    #[inline(always)]
                    |row| rows[row][col],
                )
            },
        );
    }
    let rows = interleaved(cpu, interleaved(cpu, interleaved(cpu, rows)));
    if N == 16 { interleaved(cpu, rows) } else { rows }
}

/// Interleaves the first half of the rows with the second. Done log₂ `N` times, it transposes them.
#[inline(always)]
fn interleaved<C: Cpu, F: FloatLanes, const N: usize>(cpu: C, rows: [[F; N]; N]) -> [[F; N]; N] {
    let mut mixed = rows;
    for i in 0..N / 2 {
        let (low, high) = (rows[i], rows[i + N / 2]);
        mixed[2 * i] = picked(
            cpu,
            low,
            high,
            #[inline(always)]
            |lane| lane / 2 + lane % 2 * N,
        );
        mixed[2 * i + 1] = picked(
            cpu,
            low,
            high,
            #[inline(always)]
            |lane| N / 2 + lane / 2 + lane % 2 * N,
        );
    }
    mixed
}

/// Transposes each quarter of the square, and then swaps two of them.
///
/// # Safety
/// The CPU has AVX2. `N` is 8 or 4.
#[cfg(target_arch = "x86_64")]
#[inline(always)]
unsafe fn transposed_in_halves<const N: usize>(mut rows: [__m256; N]) -> [__m256; N] {
    // SAFETY: the caller vouches for the instructions.
    unsafe {
        for _ in 0..N / 4 {
            let old = rows;
            for pair in 0..N / 2 {
                let first = pair / (N / 4) * (N / 2) + pair % (N / 4);
                let (a, b) = (old[first], old[first + N / 4]);
                (rows[2 * pair], rows[2 * pair + 1]) = match N {
                    8 => (_mm256_unpacklo_ps(a, b), _mm256_unpackhi_ps(a, b)),
                    _ => (_mm256_shuffle_ps::<0x44>(a, b), _mm256_shuffle_ps::<0xee>(a, b)),
                };
            }
        }
        for i in 0..N / 2 {
            let (a, b) = (rows[i], rows[i + N / 2]);
            (rows[i], rows[i + N / 2]) = (_mm256_permute2f128_ps::<0x20>(a, b), _mm256_permute2f128_ps::<0x31>(a, b));
        }
    }
    rows
}
