//! "Did you mean".

/// The candidate that `given` is most likely a slip for, if any is close.
pub fn closest<'a>(given: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    const LONGEST: usize = 64;
    let given = given.trim().to_lowercase();
    let allowed = (given.chars().count() / 3).min(3);
    let near = candidates.into_iter().filter(|candidate| candidate.len().max(given.len()) <= LONGEST);
    let scored =
        near.map(|candidate| (strsim::damerau_levenshtein(&given, &candidate.trim().to_lowercase()), candidate));
    scored.filter(|&(distance, _)| distance <= allowed).min().map(|(_, candidate)| candidate)
}
