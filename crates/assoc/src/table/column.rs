//! One column of a table.

use std::fmt::{self, Write};
use std::sync::Arc;

use semilink_algebra::{Complex, Element, OrPanic, Result, Set};
use semilink_kernel::{Buffer, Context, l2_cache_bytes, lanes};
use semilink_sparse::csr::{NONE, in_pieces, tabulate};

use super::Cell;
use crate::{Keys, Listing, Text};

/// Cells of one type, of which any may be blank. Clones share them.
///
/// It is collected, or made with `from`, from values or `Option`s of `bool`, `i64`, `f64`, `Complex<f64>`,
/// `&str`, `String`, `Arc<str>` or `Set<Arc<str>>`. Each distinct text is stored once.
///
/// ```
/// use semilink::table::{Cell, Column, ColumnType};
///
/// let kinds = Column::from([Some("oak"), None, Some("elm")]);
/// assert_eq!((kinds.column_type(), kinds.len(), kinds.count(), kinds.is_empty()), (ColumnType::Text, 3, 2, false));
/// assert_eq!((kinds.get(0), kinds.get(1)), (Some(Cell::Text("oak")), None));
///
/// let numbers: Column = (1i64..3).collect();
/// assert!(numbers.iter().eq([Some(Cell::Integer(1)), Some(Cell::Integer(2))]));
/// ```
#[derive(Clone)]
pub struct Column(Data);

/// The type of a column's cells.
///
/// ```
/// use semilink::table::{Column, ColumnType};
///
/// assert_eq!(Column::from([Some(1.5f64), None]).column_type(), ColumnType::Float);
/// assert_eq!(ColumnType::Float.to_string(), "float64");
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
#[allow(missing_docs, reason = "they are the variants of `Cell`")]
pub enum ColumnType {
    Bool,
    Integer,
    Float,
    Complex,
    Text,
    Set,
}

impl fmt::Display for ColumnType {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(["bool", "int64", "float64", "complex128", "text", "set"][*self as usize])
    }
}

/// How a column is stored.
#[derive(Clone)]
#[allow(missing_docs, reason = "one variant for each type of column")]
pub enum Data {
    Bool(Listed<bool>),
    Integer(Listed<i64>),
    Float(Listed<f64>),
    Complex(Listed<Complex<f64>>),
    /// Texts, of which some may be unused, and for each cell the position of its own or [`NONE`].
    Text(Keys<str>, Arc<Buffer<u32>>),
    Set(Listed<Set<Text>>),
}

/// A value for each cell. That of a blank means nothing.
#[derive(Clone)]
pub struct Listed<T> {
    /// The values.
    pub values: Arc<Buffer<T>>,
    /// Whether each cell has one, unless all do.
    pub present: Option<Arc<Buffer<bool>>>,
}

impl<T> From<Buffer<T>> for Listed<T> {
    fn from(values: Buffer<T>) -> Self {
        Self { values: values.into(), present: None }
    }
}

impl<T: Element + Default> Listed<T> {
    /// Values, and whether each is there.
    pub fn new(values: impl Into<Arc<Buffer<T>>>, present: Buffer<bool>) -> Self {
        Self { values: values.into(), present: present.contains(&false).then(|| present.into()) }
    }

    #[inline]
    pub(super) fn get(&self, row: usize) -> Option<&T> {
        self.present.as_ref().is_none_or(|present| present[row]).then(|| &self.values[row])
    }

    fn take(&self, rows: &[u32]) -> Result<Self> {
        let taken = values_at(&self.values, rows, T::default())?;
        if self.present.is_none() && !rows.contains(&NONE) {
            return Ok(taken.into());
        }
        Ok(Self::new(taken, tabulate(rows.len(), |i| rows[i] != NONE && self.get(rows[i] as usize).is_some())?))
    }

    pub(super) fn map<U: Element>(&self, f: impl Fn(&T) -> U + Sync) -> Result<Listed<U>> {
        Ok(Listed {
            values: tabulate(self.values.len(), |row| f(&self.values[row]))?.into(),
            present: self.present.clone(),
        })
    }
}

/// The values at these places, with `blank` for [`NONE`].
fn values_at<T: Element>(values: &[T], rows: &[u32], blank: T) -> Result<Buffer<T>> {
    const AHEAD: usize = 32;
    let later = rows.get(AHEAD..).filter(|_| size_of_val(values) > 2 * l2_cache_bytes()).unwrap_or_default();
    // Each value may miss the cache, so few are enough for another thread.
    in_pieces(rows.len(), 8, &|some, out| {
        out.extend_with(some.len(), |i| {
            if let Some(&row) = later.get(some.start + i) {
                lanes::prefetch_line(values.as_ptr().wrapping_add((row as usize).min(values.len() - 1)));
            }
            values.get(rows[some.start + i] as usize).unwrap_or(&blank).clone()
        });
    })
}

/// Evaluates `$body` on any column but one of text, with `$wrap` its variant.
macro_rules! with_listed {
    ($data:expr, |$listed:ident, $wrap:pat_param| $body:expr, $text:pat => $otherwise:expr) => {
        with_listed!(@each $data, $listed, $wrap, $body, $text, $otherwise, Bool Integer Float Complex Set)
    };
    (@each $data:expr, $listed:ident, $wrap:pat_param, $body:expr, $text:pat, $otherwise:expr, $($variant:ident)*) => {
        match $data {
            $(Data::$variant($listed) => {
                let $wrap = Data::$variant;
                $body
            })*
            $text => $otherwise,
        }
    };
}

#[doc(hidden)]
impl From<Data> for Column {
    fn from(data: Data) -> Self {
        Self(data)
    }
}

impl Column {
    #[doc(hidden)]
    pub fn data(&self) -> &Data {
        &self.0
    }

    #[doc(hidden)]
    pub fn into_data(self) -> Data {
        self.0
    }

    /// The type of the cells.
    pub fn column_type(&self) -> ColumnType {
        match self.0 {
            Data::Bool(_) => ColumnType::Bool,
            Data::Integer(_) => ColumnType::Integer,
            Data::Float(_) => ColumnType::Float,
            Data::Complex(_) => ColumnType::Complex,
            Data::Text(..) => ColumnType::Text,
            Data::Set(_) => ColumnType::Set,
        }
    }

    /// The number of cells, blank or not.
    pub fn len(&self) -> usize {
        with_listed!(&self.0, |listed, _| listed.values.len(), Data::Text(_, codes) => codes.len())
    }

    /// Whether it has no cells.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// The number of cells that are not blank.
    pub fn count(&self) -> usize {
        with_listed!(&self.0,
            |listed, _| listed.present.as_ref().map_or(self.len(), |present| present.iter().filter(|&&is| is).count()),
            Data::Text(_, codes) => codes.iter().filter(|&&code| code != NONE).count())
    }

    #[doc(hidden)]
    #[inline]
    pub fn is_blank(&self, row: usize) -> bool {
        with_listed!(&self.0, |listed, _| listed.get(row).is_none(), Data::Text(_, codes) => codes[row] == NONE)
    }

    /// The cell at a place from 0, unless it is blank or past the end.
    #[inline]
    pub fn get(&self, row: usize) -> Option<Cell<'_>> {
        if row >= self.len() {
            return None;
        }
        match &self.0 {
            Data::Bool(listed) => listed.get(row).copied().map(Cell::Bool),
            Data::Integer(listed) => listed.get(row).copied().map(Cell::Integer),
            Data::Float(listed) => listed.get(row).copied().map(Cell::Float),
            Data::Complex(listed) => listed.get(row).copied().map(Cell::Complex),
            Data::Text(keys, codes) => (codes[row] != NONE).then(|| Cell::Text(&keys[codes[row] as usize])),
            Data::Set(listed) => listed.get(row).map(Cell::Set),
        }
    }

    /// The cells in order, with `None` for a blank.
    pub fn iter(&self) -> impl Iterator<Item = Option<Cell<'_>>> + ExactSizeIterator + Clone {
        (0..self.len()).map(|row| self.get(row))
    }

    /// The cells at these places, with a blank for [`NONE`].
    #[doc(hidden)]
    pub fn take(&self, rows: &[u32]) -> Result<Self> {
        Ok(Self(with_listed!(&self.0, |listed, wrap| wrap(listed.take(rows)?), Data::Text(keys, codes) => {
            Data::Text(keys.clone(), values_at(codes, rows, NONE)?.into())
        })))
    }

    /// A column of text, or its cells as they are displayed.
    #[doc(hidden)]
    pub fn to_text(&self) -> Result<Self> {
        if self.column_type() == ColumnType::Text {
            return Ok(self.clone());
        }
        let (ranks, mut listing, mut text) = (self.ranks()?, Listing::<str>::default(), String::new());
        for cell in self.take(&ranks.first_rows()?)?.iter().flatten() {
            text.clear();
            let _ = write!(text, "{cell}");
            listing.push(&text);
        }
        let (keys, positions) = listing.numbered()?;
        Self(Data::Text(keys, positions.into())).take(&ranks.of_row)
    }
}

macro_rules! columns {
    ($($type:ty => |$cells:ident| $data:expr;)*) => {$(
        impl<'a> FromIterator<Option<$type>> for Column {
            fn from_iter<I: IntoIterator<Item = Option<$type>>>($cells: I) -> Self {
                Self($data)
            }
        }

        impl<'a> FromIterator<$type> for Column {
            fn from_iter<I: IntoIterator<Item = $type>>(values: I) -> Self {
                values.into_iter().map(Some).collect()
            }
        }
    )*};
}

fn listed<T: Element + Default>(cells: impl IntoIterator<Item = Option<T>>) -> Listed<T> {
    let (present, values): (Vec<_>, Vec<_>) =
        cells.into_iter().map(|cell| (cell.is_some(), cell.unwrap_or_default())).collect();
    Listed::new(Buffer::from(values), present.into())
}

fn coded(cells: impl IntoIterator<Item = Option<impl AsRef<str>>>) -> Data {
    let (mut listing, mut rows, mut count) = (Listing::<str>::default(), Vec::new(), 0);
    for cell in cells {
        cell.iter().for_each(|text| listing.push(text.as_ref()));
        rows.push(if cell.is_some() { count } else { NONE });
        count += u32::from(cell.is_some());
    }
    let code = || listing.numbered().and_then(|(keys, codes)| Column(Data::Text(keys, codes.into())).take(&rows));
    Context::run_unlimited(code).or_panic().0
}

columns! {
    bool => |cells| Data::Bool(listed(cells));
    i64 => |cells| Data::Integer(listed(cells));
    f64 => |cells| Data::Float(listed(cells));
    Complex<f64> => |cells| Data::Complex(listed(cells));
    Set<Text> => |cells| Data::Set(listed(cells));
    &'a str => |cells| coded(cells);
    String => |cells| coded(cells);
    Text => |cells| coded(cells);
}

impl<T> From<Vec<T>> for Column
where
    Self: FromIterator<T>,
{
    fn from(cells: Vec<T>) -> Self {
        cells.into_iter().collect()
    }
}

impl<T, const N: usize> From<[T; N]> for Column
where
    Self: FromIterator<T>,
{
    fn from(cells: [T; N]) -> Self {
        cells.into_iter().collect()
    }
}

/// Equal cells, and blanks in the same places. As for a [`Cell`], 2 is equal to 2.0 and NaN to nothing.
impl PartialEq for Column {
    fn eq(&self, other: &Self) -> bool {
        self.iter().eq(other.iter())
    }
}

impl fmt::Debug for Column {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        semilink_dense::debug_first(f, self.iter())
    }
}
