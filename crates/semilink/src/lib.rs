//! x
pub use semilink_algebra::semiring;
pub use semilink_dense::*;
pub use semilink_kernel::Context;
