//! Work whose speed is the machine's limit, for benchmarks to time beside their own.

use std::hint::black_box;
use std::sync::OnceLock;
use std::time::{Duration, Instant};

use crate::lanes::FloatLanes;
use crate::{Context, Cpu, Isa, ResourceError, lanes, parallel, with_cpu};

/// Enough to cover the latency of two FMA units, and few enough for 16 registers.
const CHAINS: usize = 12;
const STEPS: usize = 500_000;

/// Runs independent chains of `f32` FMAs, which never leave the registers, on each of the
/// context's threads. Returns the floating-point operations done.
pub fn fma_chains() -> Result<f64, ResourceError> {
    let (threads, isa) = (Context::read(Context::threads), Isa::current());
    parallel::run(threads, threads, &|tasks| {
        tasks.for_each(|_| with_cpu!(isa, cpu => cpu.vectorize(#[inline(always)] || chains(cpu))));
    })?;
    Ok((threads * 2 * CHAINS * STEPS * with_cpu!(isa, cpu => f32_lanes(cpu))) as f64)
}

fn f32_lanes<C: Cpu>(_: C) -> usize {
    C::VECTOR_BYTES / size_of::<f32>()
}

#[inline(always)]
fn chains<C: Cpu>(cpu: C) {
    match C::VECTOR_BYTES {
        64 => chains_of::<C, 16>(cpu),
        32 => chains_of::<C, 8>(cpu),
        _ => chains_of::<C, 4>(cpu),
    }
}

#[inline(always)]
fn chains_of<C: Cpu, const N: usize>(cpu: C) {
    let (factor, term) = black_box(([0.5f32; N], [1.0; N]));
    let mut sums = black_box([term; CHAINS]);
    for _ in 0..black_box(STEPS) {
        for sum in &mut sums {
            *sum = FloatLanes::mul_add(cpu, *sum, factor, term);
        }
    }
    black_box(sums.into_iter().fold(
        term,
        #[inline(always)]
        |total, sum| FloatLanes::add(cpu, total, sum),
    ));
}

/// Reads one word of each cache line of `words`, on the context's threads. CPUs differ in how many
/// streams keep their memory busy, so the first call finds the best number.
pub fn stream(words: &[i64]) -> Result<(), ResourceError> {
    type Read = fn(&[i64]) -> Result<(), ResourceError>;
    static BEST: OnceLock<Read> = OnceLock::new();
    let time = |read: &Read| {
        let start = Instant::now();
        read(words).map_or(Duration::MAX, |()| start.elapsed())
    };
    let reads: [Read; 4] = [in_streams::<1, 0>, in_streams::<2, 0>, in_streams::<4, 0>, in_streams::<8, 8>];
    let best = || reads.into_iter().min_by_key(|read| (0..5).map(|_| time(read)).min()).expect("there are some");
    BEST.get_or_init(best)(words)
}

/// Fetches `AHEAD` lines ahead, unless that is 0.
fn in_streams<const STREAMS: usize, const AHEAD: usize>(words: &[i64]) -> Result<(), ResourceError> {
    const LINE: usize = 8;
    let threads = Context::read(Context::threads);
    let part = words.len().div_ceil(threads * STREAMS).max(1);
    parallel::run(threads, threads, &|tasks| {
        for task in tasks {
            let streams: [_; STREAMS] = lanes::from_fn(|i| words.chunks(part).nth(task * STREAMS + i).unwrap_or(&[]));
            let mut all = 0;
            for place in (0..part).step_by(LINE) {
                for stream in streams {
                    lanes::prefetch(stream.as_ptr().wrapping_add(place + AHEAD * LINE), AHEAD.min(1));
                    all ^= stream.get(place).unwrap_or(&0);
                }
            }
            black_box(all);
        }
    })
}
