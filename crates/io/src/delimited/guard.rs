//! Keeping text from being run as a formula when a spreadsheet opens the file.
//!
//! Such text gets an apostrophe in front, and reading takes it off. Text that already looks
//! guarded gets one more, so that every text comes back as it was.

fn starts_formula(text: &str) -> bool {
    let text = text.trim_start_matches('\'');
    let signed_number = || text[1..].starts_with(|c: char| c.is_ascii_digit()) && text.parse::<f64>().is_ok();
    // Some spreadsheets trim spaces first, and in East Asia they take the full-width signs too.
    text.trim_start_matches(' ').starts_with(['=', '@', '\t', '\r', '\n', '＝', '＋', '－', '＠'])
        || (text.starts_with(['+', '-']) && text.len() > 1 && !signed_number())
}

/// What goes in front of `text`.
pub(super) fn prefix(text: &str) -> &'static str {
    if starts_formula(text) { "'" } else { "" }
}

/// `field` without the guard, if it has one.
#[inline]
pub(super) fn strip(field: &str) -> &str {
    field.strip_prefix('\'').filter(|text| starts_formula(text)).unwrap_or(field)
}
