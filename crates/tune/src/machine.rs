//! Which CPU times were measured on.

use std::fs::File;
use std::io::{BufRead, BufReader};
use std::sync::LazyLock;

use semilink_kernel::{Isa, l2_cache_bytes};
use serde::{Deserialize, Serialize};

/// What makes one CPU's times differ from another's.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Cpu {
    pub arch: String,
    pub brand: String,
    /// The numbers of its design, since a virtual machine gives several generations one brand.
    pub model: String,
    pub simd: String,
    pub l2_bytes: usize,
}

/// The fields of the first processor, where the system lists them.
static FIELDS: LazyLock<Vec<(String, String)>> = LazyLock::new(|| {
    let lines = File::open("/proc/cpuinfo").into_iter().flat_map(|file| BufReader::new(file).lines());
    let field = |line: String| line.split_once(':').map(|(name, value)| (name.trim().into(), value.trim().into()));
    lines.map_while(|line| field(line.ok()?)).collect()
});

impl Cpu {
    /// This one, at the current context's SIMD level.
    pub fn current() -> Self {
        let fields = |names: &[&str]| {
            let values = FIELDS.iter().filter(|field| names.contains(&&*field.0)).map(|field| &*field.1);
            values.collect::<Vec<_>>().join("/")
        };
        Self {
            arch: std::env::consts::ARCH.to_uppercase(),
            brand: fields(&["model name"]),
            model: fields(&["cpu family", "model", "CPU implementer", "CPU part"]),
            simd: Isa::current().name().into(),
            l2_bytes: l2_cache_bytes(),
        }
    }
}
