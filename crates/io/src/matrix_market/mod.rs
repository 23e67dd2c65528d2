//! Matrix Market: `array` is a tensor and `coordinate` is sparse.

mod header;
mod lines;
mod read;
mod write;

pub(crate) use read::read;
use semilink_program::DType;
pub(crate) use write::write;

/// GraphBLAS's names for value types, which a `%%GraphBLAS type` comment gives. The first name of
/// each type is the one written.
const GRAPHBLAS_TYPES: [(&str, DType); 13] = [
    ("bool", DType::Bool),
    ("int32_t", DType::I32),
    ("int64_t", DType::I64),
    ("float", DType::F32),
    ("double", DType::F64),
    ("double complex", DType::C128),
    ("float complex", DType::C128),
    ("int8_t", DType::I32),
    ("int16_t", DType::I32),
    ("uint8_t", DType::I32),
    ("uint16_t", DType::I32),
    ("uint32_t", DType::I64),
    ("uint64_t", DType::I64),
];
