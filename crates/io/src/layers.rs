//! The numbered files that hold the layers of a sparse network.

use std::path::{Path, PathBuf};

use semilink_sparse::Labelled;

use crate::error::Result;
use crate::{AnyArray, AnyLabels, Error, Format, ReadOptions, ValueType, read};

/// Reads the weights of a sparse network, from the files whose names have 1, 2 and so on for the `{}` in `pattern`.
/// Without a `count`, it stops at the first that is missing.
///
/// A `.mtx` file is Matrix Market. Any other has a row, a column and a weight on each line, from 1 and with no header,
/// as in the Sparse DNN Challenge. Such layers are all made square, with the greatest position for their side.
pub fn read_layers(pattern: &str, count: Option<usize>, dtype: Option<ValueType>) -> Result<Vec<AnyArray>> {
    if !pattern.contains("{}") {
        return Err(Error::unsupported(format!("{pattern:?} has no {{}} to stand for the layer's number"))
            .with_help("for example, \"n1024-l{}.tsv\""));
    }
    let mut options = ReadOptions { dtype, ..ReadOptions::new() };
    let has_shape = Format::of_path(Path::new(pattern)) == Some(Format::MatrixMarket);
    if !has_shape {
        options = options.row(0).col(1).value(2).origin(1);
    }
    let paths = (1..=count.unwrap_or(usize::MAX))
        .map(|number| (number, PathBuf::from(pattern.replace("{}", &number.to_string()))));
    let paths = paths.take_while(|(number, path)| count.is_some() || *number == 1 || path.exists());
    let layers = paths.map(|(_, path)| read(path, &options)).collect::<Result<Vec<_>>>()?;
    let side = layers.iter().flat_map(AnyArray::shape).max().unwrap_or(0);
    let widened = |labels: &AnyLabels| match labels {
        AnyLabels::Positions(positions) => positions.lengthened(side).map(AnyLabels::Positions),
        other => Ok(other.clone()),
    };
    let squared = |layer| match layer {
        AnyArray::Sparse(layer) if !has_shape => {
            Ok(AnyArray::Sparse(Labelled::new(widened(layer.rows())?, widened(layer.cols())?, layer.cells().clone())?))
        }
        other => Ok(other),
    };
    layers.into_iter().map(squared).collect()
}
