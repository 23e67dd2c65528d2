//! How values become one, as expressions in WGSL.

use semilink_program::formula::ReduceKind;
use semilink_program::{DType, Scalar};

use crate::Device;
use crate::ring::Ring;
use crate::storage::Element;

const SIGNED_PAIR: Element = Element { name: "vec2<i64>", bytes: 16 };
const UNSIGNED_PAIR: Element = Element { name: "vec2<u64>", bytes: 16 };

pub(crate) struct Reducer {
    /// The type of a partial result.
    pub partial: Element,
    /// That of the value `x`, which is number `index` in its line.
    pub lift: String,
    /// That of `a` and `b`.
    pub merge: String,
    /// The result for `a`, and its type. It may use `scalar`.
    pub finish: String,
    pub dtype: DType,
    pub scalar: Option<Scalar>,
    /// Whether `a` does not fit that type, and what to call the operation then.
    pub overflow: Option<(&'static str, &'static str)>,
    /// Whether the values must be counted by rows.
    pub is_ordered: bool,
    /// The functions that these need.
    pub functions: String,
}

impl Reducer {
    fn new(partial: Element, [lift, merge, finish]: [&str; 3], dtype: DType) -> Self {
        let [lift, merge, finish] = [lift, merge, finish].map(String::from);
        Self {
            partial,
            lift,
            merge,
            finish,
            dtype,
            scalar: None,
            overflow: None,
            is_ordered: false,
            functions: String::new(),
        }
    }

    fn plain(dtype: DType, merge: &str) -> Self {
        Self::new(dtype.into(), ["x", &merge.replace('T', Element::from(dtype).name), "a"], dtype)
    }

    /// In `f64`, if the adapter has it.
    fn widened(device: &Device, dtype: DType, operator: &str) -> Self {
        let element = Element::from(dtype).name;
        match (device.adapter().has_f64, operator) {
            (true, _) => {
                Self::new(DType::F64.into(), ["f64(x)", &format!("a {operator} b"), &format!("{element}(a)")], dtype)
            }
            (_, "+") => {
                let pair = Element { name: "vec2<f32>", bytes: 8 };
                Self::new(pair, ["vec2<f32>(x, 0.0)", "add_pairs_f32(a, b)", "add_f32(a.x, a.y)"], dtype)
            }
            _ => Self::plain(dtype, "multiply_T(a, b)"),
        }
    }

    pub fn of(device: &Device, kind: ReduceKind, dtype: DType) -> Self {
        match (kind, dtype) {
            (ReduceKind::Min, _) => Self::plain(dtype, "minimum_T(a, b)"),
            (ReduceKind::Max, _) => Self::plain(dtype, "maximum_T(a, b)"),
            (ReduceKind::NanMin, _) => Self::plain(dtype, "select(a, b, isnan_T(a) | less_T(b, a))"),
            (ReduceKind::NanMax, _) => Self::plain(dtype, "select(a, b, isnan_T(a) | less_T(a, b))"),
            (ReduceKind::Sum, DType::F32 | DType::F64) => Self::widened(device, dtype, "+"),
            (ReduceKind::Prod, DType::F32 | DType::F64) => Self::widened(device, dtype, "*"),
            (ReduceKind::Sum, DType::Bool | DType::I32) => {
                Self::new(DType::I64.into(), ["i64(x)", "a + b", "a"], DType::I64)
            }
            // The low and the high halves are added apart, and neither can overflow.
            (ReduceKind::Sum, _) => Self {
                overflow: Some(("i64(i32(a.y + (a.x >> 32u))) != a.y + (a.x >> 32u)", "sum")),
                ..Self::new(
                    SIGNED_PAIR,
                    ["vec2<i64>(x & 0xffffffffli, x >> 32u)", "a + b", "a.x + (a.y << 32u)"],
                    DType::I64,
                )
            },
            // The size, which saturates, and the sign.
            (ReduceKind::Prod, _) => {
                let lift = "vec2<u64>(bitcast<u64>(abs_i64(i64(x))), u64(i64(x) < 0li))";
                let merge = "vec2<u64>(saturating_multiply_u64(a.x, b.x), a.y ^ b.y)";
                Self {
                    overflow: Some(("a.x > 0x7ffffffffffffffflu + a.y", "product")),
                    ..Self::new(UNSIGNED_PAIR, [lift, merge, "bitcast<i64>(a.x) * (1li - 2li * i64(a.y))"], DType::I64)
                }
            }
        }
    }

    /// Of `count` floats.
    pub fn mean(device: &Device, dtype: DType, count: usize) -> Self {
        let (sum, element) = (Self::widened(device, dtype, "+"), Element::from(dtype).name);
        let (finish, scalar) = match device.adapter().has_f64 {
            true => (format!("{element}(divide_f64(a, scalar))"), Scalar::F64(count as f64)),
            false => (format!("divide_f32({}, scalar)", sum.finish), Scalar::F32(count as f32)),
        };
        Self { finish, scalar: Some(scalar), ..sum }
    }

    /// A rank, in which NaN is highest, and the first position that has it.
    pub fn position(dtype: DType, greatest: bool) -> Self {
        let (element, turned) = (Element::from(dtype).name, if greatest { "" } else { "~" });
        let lift = format!("vec2<u64>(select({turned}rank_{element}(x), ~0lu, isnan_{element}(x)), u64(index))");
        let merge = "select(a, b, (b.x > a.x) | ((b.x == a.x) & (b.y < a.y)))";
        Self { is_ordered: true, ..Self::new(UNSIGNED_PAIR, [&lift, merge, "i64(a.y)"], DType::I64) }
    }

    /// A semiring's ⊕, with its functions.
    pub fn of_ring(ring: &Ring) -> Self {
        Self { functions: ring.functions(), ..Self::plain(ring.dtype, "ring_add(a, b)") }
    }
}
