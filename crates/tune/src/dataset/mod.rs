//! Data sets of timed schedules, in QAST's layout: a folder for each workload, and in it one for each record.

mod journal;
mod metadata;
mod read;
mod write;

pub use metadata::{Rerun, rerun};
pub use read::{Dataset, Record, read_all};
pub use write::{Collection, Summary};

const METADATA: &str = "metadata.json";
const COSTS: &str = "costs.npy";
const ERRORS: &str = "error_nos.npy";
const EDGES: &str = "edges.npy";
const NODE_IDS: &str = "node_ids.npy";
const NODE_FEATURES: &str = "node_features.npy";
const CURVE_FEATURES: &str = "curve_features.npy";
