//! Numbers as text.

use std::fmt;

use semilink_algebra::Number;
use semilink_program::{AnyTensor, C128, DType, Scalar, Typed, with_dtype};

use crate::Error;
use crate::error::Result;

/// A number type that can be read from text, exactly or else to the nearest float.
pub(crate) trait Parse: Typed {
    fn parse(text: &str) -> Option<Self>;

    /// Takes a number off the start of `text`, after any spaces. It takes only the usual
    /// forms, and gives what [`parse`](Self::parse) would.
    fn take(text: &mut &[u8]) -> Option<Self>;
}

#[inline(always)]
pub(crate) fn is_space(byte: u8) -> bool {
    matches!(byte, b' ' | b'\t' | b'\r')
}

#[inline(always)]
pub(crate) fn after_spaces(mut text: &[u8]) -> &[u8] {
    while let [first, rest @ ..] = text
        && is_space(*first)
    {
        text = rest;
    }
    text
}

/// The number that up to 15 digits at the start of `text` make, and how many they are. It looks at 16 bytes.
#[inline(always)]
pub(crate) fn leading_digits(text: &[u8]) -> Option<(u64, usize)> {
    const ONES: u64 = u64::MAX / 0xff;
    let eight = |bytes: &[u8; 8]| {
        let digits = u64::from_le_bytes(*bytes) ^ (ONES * u64::from(b'0'));
        let len = ((digits | digits.wrapping_add(ONES * 0x76)) & (ONES * 0x80)).trailing_zeros() / 8;
        (eight_digits(digits.unbounded_shl(64 - 8 * len)), len as usize)
    };
    match eight(text.first_chunk()?) {
        (_, 0) => None,
        (high, 8) => Some(eight(text[8..].first_chunk()?))
            .filter(|low| low.1 < 8)
            .map(|(low, len)| (high * 10u64.pow(len as u32) + low, 8 + len)),
        short => Some(short),
    }
}

/// The number whose decimal digits are the bytes of a word, from the lowest.
#[inline(always)]
pub(crate) fn eight_digits(digits: u64) -> u64 {
    let pairs = digits.wrapping_mul(10).wrapping_add(digits >> 8) & 0x00ff_00ff_00ff_00ff;
    let fours = (pairs * 100 + (pairs >> 16)) & 0x0000_ffff_0000_ffff;
    (fours & 0xffff) * 10_000 + (fours >> 32)
}

/// `text` as a number of type `dtype`, if it is one.
pub fn parse_number(text: &str, dtype: DType) -> Option<Scalar> {
    with_dtype!(dtype, T => T::parse(text.trim()).map(Scalar::from))
}

pub(crate) fn truth(text: &str) -> Option<bool> {
    [("true", true), ("false", false)]
        .into_iter()
        .find(|(word, _)| text.eq_ignore_ascii_case(word))
        .map(|(_, truth)| truth)
}

/// Whether `text` is digits, perhaps after a sign.
pub(crate) fn is_integer(text: &str) -> bool {
    let digits = text.strip_prefix(['-', '+']).unwrap_or(text);
    !digits.is_empty() && digits.bytes().all(|byte| byte.is_ascii_digit())
}

impl Parse for bool {
    fn parse(text: &str) -> Option<Self> {
        truth(text).or_else(|| i64::parse(text).filter(|number| matches!(number, 0 | 1)).map(Number::cast))
    }

    #[inline(always)]
    fn take(text: &mut &[u8]) -> Option<Self> {
        i64::take(text).filter(|number| matches!(number, 0 | 1)).map(Number::cast)
    }
}

impl Parse for i64 {
    /// `3.0` and `1e3` count, as long as a float holds them exactly.
    #[inline]
    fn parse(text: &str) -> Option<Self> {
        text.parse().ok().or_else(|| {
            let float = f64::parse(text)?;
            (float.fract() == 0.0 && float.abs() < 2f64.powi(53)).then_some(float as i64)
        })
    }

    #[inline(always)]
    fn take(text: &mut &[u8]) -> Option<Self> {
        let signed = after_spaces(text);
        let is_negative = *signed.first()? == b'-';
        let digits = &signed[usize::from(is_negative)..];
        let (magnitude, len) = leading_digits(digits)?;
        *text = &digits[len..];
        Some(if is_negative { -(magnitude as i64) } else { magnitude as i64 })
    }
}

impl Parse for i32 {
    fn parse(text: &str) -> Option<Self> {
        i64::parse(text)?.try_into().ok()
    }

    #[inline(always)]
    fn take(text: &mut &[u8]) -> Option<Self> {
        i64::take(text)?.try_into().ok()
    }
}

macro_rules! floats {
    ($($float:ty),*) => {$(
        impl Parse for $float {
            #[inline]
            fn parse(text: &str) -> Option<Self> {
                // A finite number that is out of range must not turn into infinity.
                let has_digits = || text.contains(|c: char| c.is_ascii_digit());
                text.parse().ok().filter(|float: &Self| !float.is_infinite() || !has_digits())
            }

            #[inline(always)]
            fn take(text: &mut &[u8]) -> Option<Self> {
                let start = after_spaces(text);
                let (float, len) = fast_float2::parse_partial::<Self, _>(start).ok()?;
                *text = &start[len..];
                float.is_finite().then_some(float)
            }
        }
    )*};
}

floats!(f32, f64);

impl Parse for C128 {
    /// As Python writes it: `2j`, `1-2j` or `(1-2j)`.
    fn parse(text: &str) -> Option<Self> {
        let text = text
            .strip_prefix('(')
            .and_then(|text| text.strip_suffix(')'))
            .filter(|text| text.ends_with('j'))
            .unwrap_or(text);
        let Some(parts) = text.strip_suffix('j') else { return f64::parse(text).map(Self::from) };
        let sign =
            parts.rmatch_indices(['+', '-']).map(|(at, _)| at).find(|&at| at > 0 && !parts[..at].ends_with(['e', 'E']));
        let (re, im) = sign.map_or(("0", parts), |at| parts.split_at(at));
        Some(Self::new(f64::parse(re)?, f64::parse(im)?))
    }

    #[inline(always)]
    fn take(text: &mut &[u8]) -> Option<Self> {
        f64::take(text).map(Self::from)
    }
}

/// The error for text that [`Parse`] refused.
pub(crate) fn not_a(text: &str, dtype: DType) -> Error {
    if C128::parse(text).is_none() && !is_integer(text) && text.parse::<f64>().is_err() {
        return Error::bad_value(text, "a number");
    }
    let error = Error::bad_value(text, format!("a number that {dtype} can hold"));
    if dtype < DType::F64 && f64::parse(text).is_some() {
        error.with_help(r#"read the values with dtype="float64", which may round them"#)
    } else {
        error
    }
}

/// Gives numbers the type that was asked for. They may be rounded, but not otherwise changed.
pub(crate) fn convert(numbers: AnyTensor, dtype: Option<DType>) -> Result<AnyTensor> {
    let Some(dtype) = dtype.filter(|&dtype| dtype != numbers.dtype()) else { return Ok(numbers) };
    let converted = numbers.cast(dtype)?;
    let kept = |&(before, after): &(Scalar, Scalar)| {
        let (old, new) = (before.cast::<C128>(), after.cast::<C128>());
        match dtype {
            _ if dtype.is_integral() => {
                old == new && new.re.abs() < 2f64.powi(63)
                    || before.dtype().is_integral() && before.cast::<i64>() == after.cast::<i64>()
            }
            DType::C128 => true,
            _ => old.im == 0.0 && old.re.is_finite() == new.re.is_finite(),
        }
    };
    let changed = numbers.iter().zip(converted.iter()).find(|pair| !kept(pair));
    changed.map_or(Ok(converted), |(value, _)| Err(not_a(&NumberText(value).to_string(), dtype)))
}

/// Prints a number with the fewest digits that read back as the same one.
pub struct NumberText(pub Scalar);

fn float<F: zmij::Float + Number>(f: &mut fmt::Formatter<'_>, value: F) -> fmt::Result {
    if value.cast::<f64>().is_nan() { f.write_str("nan") } else { f.write_str(zmij::Buffer::new().format(value)) }
}

impl fmt::Display for NumberText {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.0 {
            Scalar::Bool(truth) => f.write_str(if truth { "True" } else { "False" }),
            Scalar::I32(_) | Scalar::I64(_) => f.write_str(itoa::Buffer::new().format(self.0.cast::<i64>())),
            Scalar::F32(value) => float(f, value),
            Scalar::F64(value) => float(f, value),
            Scalar::C128(value) => {
                float(f, value.re)?;
                f.write_str(if value.im.is_sign_negative() && !value.im.is_nan() { "" } else { "+" })?;
                float(f, value.im)?;
                f.write_str("j")
            }
        }
    }
}

/// Appends what [`NumberText`] prints.
#[inline(always)]
pub(crate) fn spell(number: Scalar, out: &mut Vec<u8>) {
    match number {
        Scalar::I32(_) | Scalar::I64(_) => {
            out.extend_from_slice(itoa::Buffer::new().format(number.cast::<i64>()).as_bytes())
        }
        Scalar::F32(value) if value.is_finite() => {
            out.extend_from_slice(zmij::Buffer::new().format_finite(value).as_bytes())
        }
        Scalar::F64(value) if value.is_finite() => {
            out.extend_from_slice(zmij::Buffer::new().format_finite(value).as_bytes())
        }
        _ => out.extend_from_slice(NumberText(number).to_string().as_bytes()),
    }
}

/// A time of day, or a length of time, as hours, minutes and seconds.
pub(crate) fn duration(nanoseconds: i128) -> String {
    let (sign, all) = (if nanoseconds < 0 { "-" } else { "" }, nanoseconds.unsigned_abs());
    let (seconds, fraction) = (all / 1_000_000_000, format!(".{:09}", all % 1_000_000_000));
    let fraction = fraction.trim_end_matches("000").trim_end_matches('.');
    format!("{sign}{:02}:{:02}:{:02}{fraction}", seconds / 3600, seconds / 60 % 60, seconds % 60)
}
