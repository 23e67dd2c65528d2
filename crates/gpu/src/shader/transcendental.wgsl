// Exponentials, logarithms and trigonometry. WGSL's own exist only for f32, and may be wrong from the eleventh bit on.

fn power_of_two_T(n: i32) -> T { return bitcast<T>(U(n + BIAS) << FRACTION_BITS); }
fn fraction_T(a: T) -> U { return bitcast<U>(a) & ((U(1) << FRACTION_BITS) - U(1)); }
fn exponent_T(a: T) -> i32 { return i32(magnitude_T(a) >> FRACTION_BITS) - BIAS; }

// The logarithm of 2 is in two parts, of which the first gives an exact product.
fn high_ln2_T() -> T { return T(0.693145751953125); }
fn low_ln2_T() -> T { return T(1.42860682030941723212e-6); }

fn small_expm1_T(z: T) -> T { return with_sign_T(add_T(z, z * z * EXP_SERIES), z); }

// Past the limit the result is 0 or infinite anyway.
fn within_T(a: T, limit: T) -> T { return select(with_sign_T(limit, a), a, less_T(abs_T(a), limit)); }

fn scaled_exp_T(small: T, twos: i32) -> T {
    return multiply_T(multiply_T(T(1) + small_expm1_T(small), power_of_two_T(twos / 2)), power_of_two_T(twos - twos / 2));
}

fn exp_T(a: T) -> T {
    let near = within_T(a, T(BIAS + 60) * high_ln2_T());
    let n = round(near * T(1.44269504088896340736));
    return select(scaled_exp_T(subtract_T(subtract_T(near, n * high_ln2_T()), n * low_ln2_T()), i32(n)), a, isnan_T(a));
}

fn exp2_T(a: T) -> T {
    let near = within_T(a, T(BIAS + 60));
    return select(scaled_exp_T(subtract_T(near, round(near)) * T(0.69314718055994530942), i32(round(near))), a, isnan_T(a));
}

fn expm1_T(a: T) -> T { return select(subtract_T(exp_T(a), T(1)), small_expm1_T(a), less_T(abs_T(a), T(0.35))); }

fn tanh_T(a: T) -> T {
    let grown = expm1_T(T(2) * minimum_T(abs_T(a), T(20)));
    return select(with_sign_T(grown / add_T(grown, T(2)), a), a, isnan_T(a));
}

fn sigmoid_T(a: T) -> T {
    let small = exp_T(negate_T(abs_T(a)));
    return select(select(T(1), small, has_sign_T(a)) / add_T(T(1), small), a, isnan_T(a));
}

// For a = m 2ⁿ with m near 1, n and the logarithm of m. If a has no finite logarithm, the second is that.
fn log_parts_T(a: T) -> vec2<T> {
    let is_subnormal = exponent_T(a) == -BIAS;
    let normal = select(a, T(fraction_T(a)), is_subnormal);
    let m = bitcast<T>(fraction_T(normal) | (U(BIAS) << FRACTION_BITS));
    let is_high = m > T(1.41421356);
    let n = exponent_T(normal) + i32(is_high) - select(0, BIAS - 1 + i32(FRACTION_BITS), is_subnormal);
    let excess = subtract_T(select(m, m * T(0.5), is_high), T(1));
    let ratio = excess / add_T(excess, T(2));
    let z = ratio * ratio;
    let near_one = subtract_T(excess, ratio * (excess - T(2) * z * ATANH_SERIES));
    let special = select(select(a, nan_T(), has_sign_T(a)), negate_T(infinity_T()), iszero_T(a));
    return vec2<T>(T(n), select(special, near_one, isfinite_T(a) & !has_sign_T(a) & !iszero_T(a)));
}

fn log_T(a: T) -> T {
    let parts = log_parts_T(a);
    return add_T(parts.x * high_ln2_T(), add_T(parts.y, parts.x * low_ln2_T()));
}

fn log2_T(a: T) -> T {
    let parts = log_parts_T(a);
    return add_T(parts.x, multiply_T(parts.y, T(1.44269504088896340736)));
}

// That of a power of ten is whole.
fn log10_T(a: T) -> T {
    let near = multiply_T(log_T(a), T(0.43429448190325182765));
    let whole = select(T(0), round(near), less_T(T(0), near) & less_T(near, T(23)));
    return select(near, whole, equal_T(whole_power_T(T(10), u32(whole)), a));
}

fn log1p_T(a: T) -> T {
    let sum = add_T(T(1), a);
    let corrected = multiply_T(log_T(sum), select(T(1), divide_T(a, subtract_T(sum, T(1))), isfinite_T(a)));
    return select(corrected, a, equal_T(sum, T(1)));
}

fn whole_power_T(base: T, exponent: u32) -> T {
    var result = T(1);
    var square = base;
    for (var bits = exponent; bits != 0u; bits >>= 1u) {
        result = select(result, multiply_T(result, square), (bits & 1u) == 1u);
        square = multiply_T(square, square);
    }
    return result;
}

fn power_T(a: T, b: T) -> T {
    let is_whole = equal_T(floor_T(b), b);
    var size = select(exp2_T(multiply_T(b, log2_T(abs_T(a)))), T(1), equal_T(abs_T(a), T(1)) & !isnan_T(b));
    if is_whole & less_equal_T(abs_T(b), T(64)) {
        size = whole_power_T(abs_T(a), u32(abs_T(b)));
        size = select(size, divide_T(T(1), size), has_sign_T(b));
    }
    let is_odd = is_whole & less_T(floor_T(b * T(0.5)), b * T(0.5));
    let is_real = is_whole | !(isfinite_T(a) & less_T(a, T(0)));
    return select(select(nan_T(), select(size, with_sign_T(size, a), is_odd), is_real), T(1), equal_T(a, T(1)));
}

// |a| as an angle within an eighth of a turn, and the quarter turns beyond that. It is multiplied by 2/π in integers,
// without the digits that give whole turns, so the result is as good for 1e300 as for 1.
fn reduced_T(a: T) -> vec2<T> {
    if !isfinite_T(a) { return vec2<T>(nan_T(), T(0)); }
    if abs_T(a) < T(0.785) { return vec2<T>(abs_T(a), T(0)); }
    let whole = fraction_T(a) | (U(1) << FRACTION_BITS);
    let scale = exponent_T(a) - i32(FRACTION_BITS) + 60;
    let shift = u32(scale % 12);
    let first = TWO_OVER_PI + scale / 12 - 6;
    var sum = 0u;
    // The fraction of the product, and what that lacks of 1.
    var fractions = vec2<T>();
    for (var column = PRODUCT_DIGITS - 1; ; column--) {
        sum += u32((whole << shift) & U(4095)) * P[first + column].x;
        for (var i = 1; i < ANGLE_DIGITS; i++) {
            sum += u32((whole >> (u32(12 * i) - shift)) & U(4095)) * P[first + column + i].x;
        }
        if column == 0 { break; }
        fractions = (fractions + vec2<T>(T(sum & 4095u), T(~sum & 4095u))) * T(0.000244140625);
        sum >>= 12u;
    }
    let is_past_half = fractions.x > T(0.5);
    let quarters = select(fractions.x, -fractions.y, is_past_half);
    return vec2<T>(multiply_T(quarters, T(1.57079632679489661923)), T((sum + u32(is_past_half)) & 3u));
}

// The sine of a reduced angle, after `more` quarter turns.
fn turned_T(reduced: vec2<T>, more: u32) -> T {
    let quarters = u32(reduced.y) + more;
    let z = reduced.x * reduced.x;
    let near = select(subtract_T(reduced.x, reduced.x * z * SIN_SERIES), subtract_T(T(1), z * COS_SERIES), (quarters & 1u) == 1u);
    return select(select(near, negate_T(near), (quarters & 2u) == 2u), reduced.x, isnan_T(reduced.x));
}

fn odd_T(of_size: T, a: T) -> T { return select(of_size, negate_T(of_size), has_sign_T(a)); }
fn sin_T(a: T) -> T { return odd_T(turned_T(reduced_T(a), 0u), a); }
fn cos_T(a: T) -> T { return turned_T(reduced_T(a), 1u); }

fn tan_T(a: T) -> T {
    let reduced = reduced_T(a);
    return odd_T(divide_T(turned_T(reduced, 0u), turned_T(reduced, 1u)), a);
}
