//! Pictures of an array, as text for a terminal or as SVG.

mod bins;
mod svg;
mod text;

use std::collections::BTreeMap;
use std::path::Path;

use bins::Bins;
use semilink_io::{AnyArray, AnyLabels, AnySparse, ValueType};
use semilink_program::{AnyTensor, Order};

use super::printable;
use crate::ops::convert::{cast, to_sparse};
use crate::{Error, Result, Value};

/// What a picture shows.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum PlotKind {
    /// Where the entries are. Those of a tensor are its cells that are not 0.
    Pattern,
    /// Their values.
    Heatmap,
    /// How many rows, and how many columns, have each number of entries.
    Degrees,
}

impl PlotKind {
    /// Each kind under its name.
    pub const NAMES: [(&str, Self); 3] =
        [("pattern", Self::Pattern), ("heatmap", Self::Heatmap), ("degrees", Self::Degrees)];
}

/// An array, ready to be drawn.
pub struct Plot {
    kind: PlotKind,
    array: AnySparse,
    title: String,
}

/// For each degree above 0, how many rows or columns have it.
type Degrees = BTreeMap<usize, usize>;

/// A tensor's cells as entries.
fn entries(tensor: AnyTensor, kind: PlotKind) -> Result<AnySparse> {
    let tensor = match tensor.shape() {
        [] => tensor.reshape(&[1], Order::RowMajor)?,
        [_] | [_, _] => tensor,
        _ => return Err(Error::bad_value("a picture has room for two axes").with_help("draw a slice, such as A[0]")),
    };
    to_sparse(&tensor, (kind != PlotKind::Heatmap).then_some(0i64.into()))
}

impl Plot {
    /// Without a `kind`, a tensor gets a heat map and any other array its pattern. `name` goes into the title.
    pub fn new(array: Value, kind: Option<PlotKind>, name: Option<&str>) -> Result<Self> {
        let array = match array {
            // Where a table's cells are does not depend on their types.
            Value::Table(_) if kind != Some(PlotKind::Heatmap) => cast(array, ValueType::Text)?,
            other => other,
        };
        let (kind, array) = match array.into_array()? {
            AnyArray::Dense(tensor) => {
                let kind = kind.unwrap_or(PlotKind::Heatmap);
                (kind, entries(tensor, kind)?)
            }
            AnyArray::Sparse(array) => (kind.unwrap_or(PlotKind::Pattern), array),
            _ => unreachable!("a table has become a keyed matrix"),
        };
        if kind == PlotKind::Heatmap {
            array.cells().number_vector("a heat map")?;
        }
        let (shape, nnz) =
            (Vec::from_iter(array.shape().iter().map(u64::to_string)).join(" × "), array.pattern().nnz());
        let name = name.map_or(String::new(), |name| format!(" of {}", printable(name)));
        let subject = ["pattern", "heat map", "degrees"][kind as usize];
        Ok(Self {
            kind,
            array,
            title: format!("{subject}{name}: {shape}, {nnz} {}", if nnz == 1 { "entry" } else { "entries" }),
        })
    }

    /// The picture as lines of at most about `width` characters. Only if it `has_colours` has it escape sequences.
    pub fn text(&self, width: usize, has_colours: bool) -> Result<String> {
        let body = match self.kind {
            PlotKind::Degrees => text::degrees(&self.degrees(), width),
            _ => text::matrix(self, width, has_colours)?,
        };
        Ok(format!("{}\n{body}", self.title))
    }

    /// Writes it as SVG, to a file or to `-`.
    pub fn save(&self, path: &Path) -> Result<()> {
        if path.extension().is_some_and(|extension| !extension.eq_ignore_ascii_case("svg")) {
            return Err(Error::bad_value("a picture is written as SVG").with_help("end the name in .svg"));
        }
        let picture = match self.kind {
            PlotKind::Degrees => svg::degrees(&self.title, &self.degrees()),
            _ => svg::matrix(&self.title, &self.bins([svg::MOST_BINS; 2])?),
        };
        let picture = picture.map_err(|error| Error::bad_value(format!("the picture could not be drawn: {error}")))?;
        semilink_io::with_sink(path, true, |out| Ok(out.write_all(picture.as_bytes())?))
    }

    fn bins(&self, most: [usize; 2]) -> Result<Bins<'_>> {
        Bins::new(&self.array, self.kind == PlotKind::Heatmap, most)
    }

    /// Those of the rows, unless it is a vector, and of the columns.
    fn degrees(&self) -> Vec<(&'static str, Degrees)> {
        let pattern = self.array.pattern();
        let mut counts = [vec![0; pattern.rows()], vec![0; pattern.cols()]];
        for (row, col) in pattern.cells() {
            counts[0][row] += 1;
            counts[1][col] += 1;
        }
        let tally = |counts: Vec<usize>| {
            let mut degrees = Degrees::new();
            counts.into_iter().filter(|&degree| degree > 0).for_each(|degree| *degrees.entry(degree).or_default() += 1);
            degrees
        };
        let axes = ["rows", "columns"].into_iter().zip(counts.map(tally));
        axes.skip(matches!(self.array.rows(), AnyLabels::Absent).into()).collect()
    }
}
