//! Threads, contexts, buffers and SIMD levels.

use std::collections::HashSet;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex};
use std::thread::ThreadId;
use std::time::{Duration, Instant};

use semilink_kernel::{
    Buffer, Cancellation, Context, Cpu, Isa, ResourceError, Unfilled, lanes, parallel, scatter, uncached, with_cpu,
};

fn count_tasks(threads: usize, tasks: usize) -> Vec<usize> {
    let runs: Vec<_> = (0..tasks).map(|_| AtomicUsize::new(0)).collect();
    parallel::run(threads, tasks, &|tasks| {
        for task in tasks {
            runs[task].fetch_add(1, Ordering::Relaxed);
        }
    })
    .unwrap();
    runs.into_iter().map(AtomicUsize::into_inner).collect()
}

/// Whether a worker ever joins. Other tests may hold the pool, so it tries for a while.
fn a_worker_joins() -> bool {
    let deadline = Instant::now() + Duration::from_secs(20);
    let seen = Mutex::new(HashSet::new());
    while seen.lock().unwrap().len() < 2 && Instant::now() < deadline {
        parallel::run(2, 8, &|tasks| {
            for _ in tasks {
                seen.lock().unwrap().insert(std::thread::current().id());
                std::thread::sleep(Duration::from_millis(1));
            }
        })
        .unwrap();
    }
    seen.into_inner().unwrap().len() >= 2
}

#[test]
fn every_task_runs_once_from_many_callers_at_a_time() {
    std::thread::scope(|scope| {
        for threads in 1..=5 {
            scope.spawn(move || {
                for tasks in 0..300 {
                    assert_eq!(count_tasks(threads, tasks), vec![1; tasks]);
                }
            });
        }
    });
}

#[test]
fn nested_loops_finish_and_inherit_the_context() {
    Context::default().with_memory_limit(12_345).run(|| {
        parallel::run(3, 30, &|tasks| {
            for _ in tasks {
                assert_eq!(count_tasks(3, 10), [1; 10]);
                assert_eq!(Context::current().memory_limit(), 12_345);
            }
        })
        .unwrap();
    });
    assert_ne!(Context::current().memory_limit(), 12_345);
}

#[test]
fn a_panic_reaches_the_caller_and_the_pool_survives() {
    let outcome = catch_unwind(|| parallel::run(3, 64, &|tasks| tasks.for_each(|task| assert_ne!(task, 40))));
    assert!(outcome.is_err());
    assert!(a_worker_joins());
}

#[test]
fn no_worker_drops_the_payload_of_a_panic() {
    static DROPPED_BY: Mutex<Vec<ThreadId>> = Mutex::new(Vec::new());
    struct Payload;
    impl Drop for Payload {
        fn drop(&mut self) {
            DROPPED_BY.lock().unwrap().push(std::thread::current().id());
        }
    }
    let caller = std::thread::current().id();
    let outcome = catch_unwind(|| {
        parallel::run(3, 3, &|_| {
            std::thread::sleep(Duration::from_millis(if std::thread::current().id() == caller { 20 } else { 40 }));
            resume_unwind(Box::new(Payload));
        })
    });
    assert!(outcome.unwrap_err().is::<Payload>());
    assert_eq!(DROPPED_BY.lock().unwrap().iter().copied().collect::<HashSet<_>>(), HashSet::from([caller]));
}

#[test]
fn cancellation_stops_handing_out_tasks() {
    for threads in [1, 3] {
        let (switch, started) = (Cancellation::new(), AtomicUsize::new(0));
        let outcome = Context::default().with_cancellation(switch.clone()).run(|| {
            parallel::run_parts(threads, 0..1000, |parts| {
                for _ in parts {
                    switch.cancel();
                    started.fetch_add(1, Ordering::SeqCst);
                }
                Ok(())
            })
        });
        assert_eq!(outcome, Err(ResourceError::Cancelled));
        assert!(started.into_inner() <= threads);
    }
}

#[cfg(unix)]
#[test]
#[allow(unsafe_code)]
fn a_forked_child_gets_workers_of_its_own() {
    assert!(a_worker_joins());
    // SAFETY: the child runs only the pool and leaves by `_exit`; `status` outlives `waitpid`.
    unsafe {
        let child = libc::fork();
        if child == 0 {
            libc::_exit(i32::from(!a_worker_joins()));
        }
        let mut status = -1;
        libc::waitpid(child, &raw mut status, 0);
        assert_eq!(status, 0);
    }
}

#[test]
fn buffers_are_aligned_and_limited() {
    assert!(Buffer::filled(1000, 1u8).unwrap().as_ptr().addr().is_multiple_of(64));
    let error = Context::default().with_memory_limit(1 << 20).run(|| Buffer::filled(3 << 17, 0.0f64));
    assert_eq!(error.unwrap_err().to_string(), "an array of 3.0 MiB is past the memory limit of 1.0 MiB");
    let unlimited = Context::default().with_memory_limit(usize::MAX);
    assert!(unlimited.run(|| Buffer::<u64>::with_capacity(usize::MAX)).is_err());
    let refused =
        unlimited.run(|| Buffer::<u8>::with_capacity(1 << 62).map(|buffer| std::hint::black_box(buffer).capacity()));
    assert!(matches!(refused, Err(ResourceError::OutOfMemory { .. })));
}

#[test]
fn buffers_drop_their_values() {
    let value = Arc::new(());
    let buffers = [Buffer::filled(70, value.clone()).unwrap(), vec![value.clone(); 3].into()];
    assert_eq!(Arc::strong_count(&value), 74);
    drop(buffers);
    assert_eq!(Arc::strong_count(&value), 1);
}

#[test]
fn a_buffer_is_finished_only_when_every_part_is_full() {
    let fill = |second: usize| {
        let mut unfilled = Unfilled::new(5).unwrap();
        for (mut part, count) in unfilled.split([2, 3]).zip([2, second]) {
            part.extend_with(count, |i| i);
        }
        unfilled.finish().to_vec()
    };
    assert_eq!(fill(3), [0, 1, 0, 1, 2]);
    assert!(catch_unwind(|| fill(2)).is_err());
}

#[test]
fn a_buffer_takes_values_until_it_is_full() {
    let mut buffer = Buffer::with_capacity(3).unwrap();
    let values: Vec<_> = (0..buffer.capacity()).map(|i| i.to_string()).collect();
    values.iter().for_each(|value| buffer.push(value.clone()));
    assert!(catch_unwind(AssertUnwindSafe(|| buffer.push(String::new()))).is_err());
    assert_eq!(buffer[..], values);
}

#[cfg(unix)]
#[test]
fn the_rest_of_a_part_is_read_from_a_file() {
    let path = std::path::Path::new(env!("CARGO_TARGET_TMPDIR")).join("bytes");
    std::fs::write(&path, [1, 2, 2, 3, 3]).unwrap();
    let (file, mut unfilled) = (std::fs::File::open(path).unwrap(), Unfilled::<u16>::new(3).unwrap());
    for mut part in unfilled.split([3]) {
        part.push(7);
        assert_eq!(part.read_from(&file, 2).unwrap_err().kind(), std::io::ErrorKind::UnexpectedEof);
        assert_eq!(part.written(), [7]);
        part.read_from(&file, 1).unwrap();
    }
    assert_eq!(unfilled.finish()[..], [7, 0x202, 0x303]);
}

#[test]
fn each_truth_becomes_its_bit() {
    for word in (0..64).map(|bit| 1 << bit).chain([0, u64::MAX, 0x9e37_79b9_7f4a_7c15]) {
        assert_eq!(lanes::bits_of(std::array::from_fn(|bit| (word >> bit & 1) as u8)), word);
    }
}

#[test]
#[allow(unsafe_code)]
fn lines_are_copied_past_the_cache_at_every_level() {
    let source: [u32; 256] = std::array::from_fn(|i| i as u32 + 1);
    for isa in Isa::available() {
        let mut target = Buffer::filled(256, 0u32).unwrap();
        let fence = uncached::Fence;
        assert!(target.as_ptr().addr().is_multiple_of(uncached::LINE));
        // SAFETY: both hold the same whole lines, the target starts on one, and the copy is in `vectorize`.
        with_cpu!(isa, cpu => cpu.vectorize(|| unsafe { uncached::copy(cpu, &source, target.as_mut_ptr().cast()) }));
        drop(fence);
        assert_eq!(target[..], source);
    }
}

#[test]
fn every_level_of_the_host_can_be_chosen() {
    let levels = Isa::available();
    #[cfg(target_arch = "x86_64")]
    assert_eq!(levels.len() > 1, is_x86_feature_detected!("avx2") && is_x86_feature_detected!("fma"));
    assert_eq!(Isa::current().name(), levels.last().unwrap().name());
    for isa in levels {
        assert_eq!(Context::default().with_isa(isa).run(Isa::current).name(), isa.name());
    }
}

#[test]
fn a_long_sort_agrees_with_the_standard_one_and_can_be_cancelled() {
    let items: Vec<_> = (0..1_200_000u32).map(|i| i.wrapping_mul(2_654_435_761) >> 14).collect();
    let (mut found, mut expected) = (items.clone(), items.clone());
    semilink_kernel::sort::unstable_by(&mut found, &Ord::cmp).unwrap();
    expected.sort_unstable();
    assert!(found == expected);

    let cancellation = Cancellation::new();
    cancellation.cancel();
    let context = Context::default().with_cancellation(cancellation);
    let outcome = context.run(|| semilink_kernel::sort::unstable_by(&mut items.clone(), &Ord::cmp));
    assert_eq!(outcome, Err(ResourceError::Cancelled));
}

#[test]
fn a_growing_buffer_keeps_its_values_when_it_gives_room_back_and_is_used_again() {
    for (bound, len) in [(0, 0), (100, 0), (100, 7), (3 << 20, 1 << 20), (3 << 20, 2 << 20), (3 << 20, 9)] {
        let growing = semilink_kernel::Growing::new(bound).unwrap();
        let (mut first, mut second) = (growing.claim(len / 2), growing.claim(len - len / 2));
        second.append(&mut (len / 2..len).collect());
        first.extend_with(len / 2, |i| i);
        drop((first, second));
        let values = growing.finish();
        assert!(values.iter().copied().eq(0..len) && values.capacity() == len);
    }
}

#[test]
fn scattering_in_groups_matches_a_plain_loop_at_every_tail_length() {
    for len in 0..40 {
        // Neighbours often share a key, so a group must see its own earlier writes.
        let keys: Vec<u32> = (0..len).map(|i| i * i / 7 % 3 * 50).collect();
        let key = |&key: &u32| key as usize / 50;
        let mut visited = Vec::new();
        scatter::for_each(&keys, key, |i, key| visited.push((i, key)));
        assert_eq!(visited, Vec::from_iter(keys.iter().map(key).enumerate()));

        let (mut bits, mut counts) = ([0; 2], [0; 3]);
        scatter::set_bits(&mut bits, &keys);
        scatter::count(&keys, key, &mut counts);
        assert!((0..128).all(|bit| (bits[bit as usize / 64] >> (bit % 64) & 1 == 1) == keys.contains(&bit)));
        assert_eq!(counts, [0, 50, 100].map(|wanted| keys.iter().filter(|&&key| key == wanted).count()));

        let (mut dealt, mut sorted) = (vec![usize::MAX; keys.len()], Vec::from_iter(0..keys.len()));
        scatter::deal(&keys, key, &mut [0, counts[0], counts[0] + counts[1]], |i, place| dealt[place] = i);
        sorted.sort_by_key(|&i| keys[i]);
        assert_eq!(dealt, sorted);
    }
}
