//! Text files whose keys are positions, as in the Sparse DNN Challenge.

use semilink_kernel::Buffer;
use semilink_sparse::{Labelled, Labels, Positions};

use crate::error::Result;
use crate::{AnyArray, AnyLabels, AnySparse, Error};

fn axis(keys: &AnyLabels, name: &str, origin: u64, len: Option<u64>) -> Result<AnyLabels> {
    let keys: Vec<i128> = match keys {
        AnyLabels::Integers(keys) => keys.iter().map(|&key| key.into()).collect(),
        _ => Vec::new(),
    };
    let (origin, end) = (i128::from(origin), keys.last().map_or(0, |last| last + 1));
    if let Some(first) = keys.first().filter(|&&first| first < origin) {
        return Err(Error::unsupported(format!("there is a {name} {first}, but the first is {origin}"))
            .with_help("origin= is the number of the first row and column"));
    }
    let len = len.unwrap_or((end - origin).max(0) as u64);
    if end - origin > len.into() {
        return Err(Error::unsupported(format!("there is a {name} {}, but the shape has only {len}", end - 1)));
    }
    Ok(AnyLabels::Positions(Positions::listing(len, Buffer::from_fn(keys.len(), |i| (keys[i] - origin) as u64)?)?))
}

/// The sparse array that has the integer keys of `array`, less `origin`, for positions.
pub fn from_keys(array: AnyArray, origin: u64, shape: [Option<u64>; 2]) -> Result<AnySparse> {
    let AnyArray::Sparse(array) = array else {
        return Err(Error::unsupported("origin= needs the columns that hold the positions")
            .with_help("give row=, and col= or value="));
    };
    let (rows, cols) = match (array.rows().side(), shape) {
        (Some(_), _) => (axis(array.rows(), "row", origin, shape[0])?, axis(array.cols(), "column", origin, shape[1])?),
        (None, [len, None]) => (AnyLabels::Absent, axis(array.cols(), "position", origin, len)?),
        (None, _) => return Err(Error::unsupported("without col= the file is a vector, whose shape has one side")),
    };
    Ok(Labelled::new(rows, cols, array.cells().clone())?)
}
