//! Feeds libFuzzer's inputs to the target that the variable `TARGET` names.

#![no_main]

use std::sync::LazyLock;

static TARGET: LazyLock<String> = LazyLock::new(|| std::env::var("TARGET").expect("fuzz/run sets TARGET"));

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| semilink_fuzz::run(&TARGET, bytes));
