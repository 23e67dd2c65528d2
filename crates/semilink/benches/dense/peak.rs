//! One core's FMA peak: independent chains that never leave the registers.

use std::hint::black_box;

use fearless_simd::prelude::*;
use semilink_kernel::{Cpu, Isa, with_cpu};

/// Enough to cover the latency of two FMA units, and few enough for 16 registers.
const CHAINS: usize = 12;
const STEPS: usize = 500_000;

/// Runs the chains once, and returns the floating-point operations done.
pub fn fma_chains() -> f64 {
    with_cpu!(Isa::current(), cpu => cpu.vectorize(#[inline(always)] || chains(cpu.simd())))
}

#[inline(always)]
fn chains<S: Simd>(simd: S) -> f64 {
    let (factor, term) = (S::f32s::splat(simd, black_box(0.5)), S::f32s::splat(simd, black_box(1.0)));
    let mut sums: [S::f32s; CHAINS] = black_box([term; CHAINS]);
    for _ in 0..black_box(STEPS) {
        for sum in &mut sums {
            *sum = sum.mul_add(factor, term);
        }
    }
    let total = sums.into_iter().fold(term, |total, sum| total + sum);
    black_box(total);
    (2 * CHAINS * STEPS * S::f32s::LEN) as f64
}
