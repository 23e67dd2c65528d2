// Arithmetic on integers, as the CPU does it. A u32 is a truth: 0 or 1.

fn least_T() -> T { return bitcast<T>(SIGN); }
fn greatest_T() -> T { return bitcast<T>(~SIGN); }

fn isnan_T(a: T) -> bool { return false; }
fn iszero_T(a: T) -> bool { return a == T(0); }
fn equal_T(a: T, b: T) -> bool { return a == b; }
fn less_T(a: T, b: T) -> bool { return a < b; }
fn less_equal_T(a: T, b: T) -> bool { return a <= b; }
fn minimum_T(a: T, b: T) -> T { return min(a, b); }
fn maximum_T(a: T, b: T) -> T { return max(a, b); }

// A word that ascends with the value.
fn rank_T(a: T) -> u64 { return bitcast<u64>(i64(a)) ^ 0x8000000000000000lu; }

fn negate_T(a: T) -> T { return T(0) - a; }
fn abs_T(a: T) -> T { return select(a, T(0) - a, a < T(0)); }
fn relu_T(a: T) -> T { return max(a, T(0)); }
fn sign_T(a: T) -> T { return T(a > T(0)) - T(a < T(0)); }
fn invert_T(a: T) -> T { return ~a; }
fn invert_u32(a: u32) -> u32 { return a ^ 1u; }

fn add_T(a: T, b: T) -> T { return a + b; }
fn add_u32(a: u32, b: u32) -> u32 { return a | b; }
fn subtract_T(a: T, b: T) -> T { return a - b; }
fn multiply_T(a: T, b: T) -> T { return a * b; }

fn floor_divide_T(a: T, b: T) -> T {
    let sizes = vec2<U>(bitcast<U>(abs_T(a)), max(bitcast<U>(abs_T(b)), U(1)));
    let size = sizes.x / sizes.y;
    let quotient = select(bitcast<T>(size), negate_T(bitcast<T>(size + U(size * sizes.y != sizes.x))), (a ^ b) < T(0));
    return select(quotient, T(0), b == T(0));
}

fn remainder_T(a: T, b: T) -> T { return select(a - floor_divide_T(a, b) * b, T(0), b == T(0)); }

fn power_T(a: T, b: T) -> T {
    var result = T(b >= T(0) || abs_T(a) == T(1));
    var square = a;
    for (var bits = bitcast<U>(abs_T(b)); bits != U(0); bits >>= 1u) {
        result *= select(T(1), square, (bits & U(1)) == U(1));
        square *= square;
    }
    return result;
}

fn saturating_add_T(a: T, b: T) -> T {
    let sum = a + b;
    return select(sum, select(greatest_T(), least_T(), a < T(0)), ((a ^ sum) & (b ^ sum)) < T(0));
}

fn saturating_multiply_T(a: T, b: T) -> T {
    let size = saturating_multiply_u64(bitcast<u64>(abs_T(a)), bitcast<u64>(abs_T(b)));
    return select(a * b, select(greatest_T(), least_T(), (a ^ b) < T(0)), size >= SIGN);
}

// By halves, since a division of this width is very slow.
fn saturating_multiply_u64(a: u64, b: u64) -> u64 {
    let small = min(a, b);
    let large = max(a, b);
    let high = (large >> 32u) * small + (((large & 0xfffffffflu) * small) >> 32u);
    return select(a * b, ~U(0), ((small | high) >> 32u) != U(0));
}
