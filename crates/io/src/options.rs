//! How to read or write a file.

use semilink_program::DType;

use crate::{Error, Format, ValueType};

/// A column of a text file: a name from its header, or a position from 0.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Column {
    /// Letter case and surrounding spaces matter only if they tell two columns apart.
    Name(String),
    /// Counted from 0.
    Position(usize),
}

impl From<&str> for Column {
    fn from(name: &str) -> Self {
        Self::Name(name.to_owned())
    }
}

impl From<usize> for Column {
    fn from(position: usize) -> Self {
        Self::Position(position)
    }
}

/// How to merge the values of an entry that a file gives more than once.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Duplicates {
    /// Add them. Integers widen to 64 bits.
    Sum,
    /// Keep the least.
    Min,
    /// Keep the greatest.
    Max,
    /// Keep the first in the file.
    First,
    /// Keep the last in the file.
    Last,
}

/// Which lines of a text file are comments.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Comments {
    /// Those at the top that start with `#`. Later ones are data, since a hashtag is a key.
    #[default]
    AtTop,
    /// Every line that starts with this ASCII character.
    Anywhere(u8),
    /// None.
    Never,
}

/// How to read a file. Whatever is not set is worked out from the file.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct ReadOptions {
    pub(crate) format: Option<Format>,
    pub(crate) dtype: Option<ValueType>,
    pub(crate) column_dtypes: Vec<(Column, ValueType)>,
    pub(crate) duplicates: Option<Duplicates>,
    pub(crate) encoding: Option<String>,
    pub(crate) row: Option<Column>,
    pub(crate) col: Option<Column>,
    pub(crate) value: Option<Column>,
    pub(crate) header: Option<bool>,
    pub(crate) integer_keys: bool,
    pub(crate) origin: Option<u64>,
    pub(crate) shape: [Option<u64>; 2],
    pub(crate) comments: Comments,
    pub(crate) delimiter: Option<u8>,
    pub(crate) decimal_comma: Option<bool>,
    pub(crate) skip: usize,
    pub(crate) missing: Vec<String>,
    pub(crate) plainly: bool,
}

macro_rules! setters {
    ($($(#[$doc:meta])* $name:ident: $type:ty => $value:expr;)*) => {$(
        $(#[$doc])*
        #[must_use]
        pub fn $name(mut self, $name: $type) -> Self {
            self.$name = $value;
            self
        }
    )*};
}

impl ReadOptions {
    /// The defaults.
    pub fn new() -> Self {
        Self::default()
    }

    setters! {
        /// The file's format, whatever its name.
        format: Format => Some(format);
        /// The type of the values.
        dtype: ValueType => Some(dtype);
        /// How to merge an entry that is given twice. Without a rule that is an error, unless there
        /// are no values: then each entry is the number of times that it is given.
        duplicates: Duplicates => Some(duplicates);
        /// The text encoding, by a name such as `windows-1252`.
        encoding: &str => Some(encoding.to_owned());
        /// The column of row keys. Without one, records are keyed by their number from 0.
        row: impl Into<Column> => Some(row.into());
        /// The column of column keys. Without one, a column of values gives a keyed vector.
        col: impl Into<Column> => Some(col.into());
        /// The column of values.
        value: impl Into<Column> => Some(value.into());
        /// Whether the first row names the columns. By default names imply that it does, positions
        /// that it does not, and with neither it does unless it is all numbers.
        header: bool => Some(header);
        /// Whether keys are read as `i64`. By default they are text, exactly as written.
        integer_keys: bool => integer_keys;
        /// Reads keys as positions, of which this is the first, and so gives a sparse array.
        origin: u64 => Some(origin);
        /// That array's number of rows and of columns, or for a vector its length and `None`. One that is not given
        /// ends at the last position in the file.
        shape: [Option<u64>; 2] => shape;
        /// Which lines are comments.
        comments: Comments => comments;
        /// The ASCII character between fields. A space means any run of spaces and tabs.
        delimiter: u8 => Some(delimiter);
        /// Whether `1,234` is a little over one, and `1.234` over a thousand.
        decimal_comma: bool => Some(decimal_comma);
        /// How many lines to pass over at the top.
        skip: usize => skip;
        /// Values that count as absent, as an empty cell does. Keys are never affected.
        missing: impl IntoIterator<Item = impl Into<String>> => missing.into_iter().map(Into::into).collect();
        /// Whether to leave out the quick scan of text in columns, so that a test can compare the two.
        #[doc(hidden)]
        plainly: bool => plainly;
    }

    /// The type of one column of a table, such as text for codes that look like numbers.
    #[must_use]
    pub fn column_dtype(mut self, column: impl Into<Column>, dtype: ValueType) -> Self {
        self.column_dtypes.push((column.into(), dtype));
        self
    }

    /// The type asked for, for a file that holds only numbers.
    pub(crate) fn number_type(&self) -> Result<Option<DType>, Error> {
        let number = |dtype: ValueType| {
            dtype.number().ok_or_else(|| Error::unsupported(format!("numbers cannot be read as {dtype}")))
        };
        self.dtype.map(number).transpose()
    }

    /// Whether an option is set that only a file of columns can use.
    pub(crate) fn needs_columns(&self) -> bool {
        let Self { format, dtype, duplicates, .. } = *self;
        *self != Self { format, dtype, duplicates, encoding: self.encoding.clone(), ..Self::default() }
    }
}

/// How to write a file.
#[derive(Clone, Debug, Default)]
pub struct WriteOptions {
    pub(crate) format: Option<Format>,
    pub(crate) verbatim: bool,
}

impl WriteOptions {
    /// The defaults.
    pub fn new() -> Self {
        Self::default()
    }

    setters! {
        /// The file's format, whatever its name.
        format: Format => Some(format);
        /// Whether to write text that a spreadsheet would run as a formula as it is. By default it
        /// gets an apostrophe in front, which reading takes off again.
        verbatim: bool => verbatim;
    }
}
