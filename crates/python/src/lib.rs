//! `semilink._core`: the language's values and functions, for the package in `python/semilink`.

mod array;
mod blocks;
mod calls;
mod entries;
mod errors;
mod foreign;
mod layer;
mod machine;
mod ndarray;
mod network;
mod operators;
mod stored;
mod stream;
mod tables;
mod tuning;
mod values;
mod work;

/// The compiled part of Semilink. Nothing here is public.
#[pyo3::pymodule]
mod _core {
    #[pymodule_export]
    use crate::{
        array::{Base, adopt, borrow, register},
        blocks::{LabelList, labels, places, section, without_entries},
        calls::{call, command, eval, functions},
        entries::{from_parts, keyed, lent_parts, parts},
        foreign::foreign,
        layer::Layer,
        machine::{
            confined, fma_chains, get_threads, release_spare_memory, restrict_gpu, set_threads, shader_count,
            simd_level, stream, without_cache,
        },
        network::Network,
        stored::Stored,
        stream::Accumulator,
        tables::{table, table_parts},
        tuning::tune,
        values::Opaque,
    };

    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");

    #[pymodule_init]
    fn install_cache(_module: &pyo3::Bound<'_, pyo3::types::PyModule>) -> pyo3::PyResult<()> {
        semilink_lang::tuning::cache();
        Ok(())
    }
}
