//! From records to an array.

use semilink_algebra::Set;
use semilink_assoc::{Arena, Collector, Interner, Keys};
use semilink_kernel::Buffer;
use semilink_kernel::parallel;
use semilink_program::{AnyTensor, Order};
use semilink_sparse::Labelled;

use super::columns::Columns;
use super::dialect::Top;
use super::records::{Dialect, Records};
use super::values::{NumberCells, are_mostly_numbers, has_leading_zero};
use crate::decode::line_at;
use crate::error::Result;
use crate::number::convert;
use crate::{AnyArray, AnyCells, AnyLabels, Comments, Error, Format, ReadOptions, Text, ValueType};

pub(crate) fn read(text: &str, format: Format, options: &ReadOptions) -> Result<AnyArray> {
    let comment = if let Comments::Anywhere(mark) = options.comments { Some(mark) } else { None };
    if [options.delimiter, comment].into_iter().flatten().any(|mark| !mark.is_ascii() || b"\"\r\n".contains(&mark)) {
        return Err(Error::unsupported(
            "a delimiter or comment mark must be an ASCII character other than a quote or a line break",
        ));
    }
    let top = Top::of(text, options);
    let dialect = top.dialect(text, format, options);
    let file = File { text, dialect, columns: Columns::find(text, &top, dialect, options)?, options };
    let [row, col, value] = [&options.row, &options.col, &options.value]
        .map(|column| column.as_ref().map(|column| file.columns.position(column)).transpose());
    match (row?, col?, value?) {
        (row, None, None) => file.read_table(row),
        (row, col, value) => file.read_entries(row, col, value),
    }
}

/// The keys of one axis, one for each entry.
enum KeyColumn {
    Text(Interner),
    Integers(Vec<i64>),
}

impl KeyColumn {
    fn new(integers: bool) -> Self {
        if integers { Self::Integers(Vec::new()) } else { Self::Text(Interner::default()) }
    }

    /// Takes the key from field `column` or, without one, from `number`.
    #[inline]
    fn push(&mut self, records: &Records<'_>, column: Option<usize>, number: usize) -> Result<()> {
        match (self, column.map(|column| records.field(column))) {
            (Self::Text(keys), key) => keys.push(key.unwrap_or_default()),
            (Self::Integers(keys), None) => keys.push(number as i64),
            (Self::Integers(keys), Some(key)) => {
                let help =
                    r#"leave out keys="int" to keep keys as text, or pass header=True if this row is the header"#;
                keys.push(key.trim().parse().map_err(|_| {
                    Error::bad_value(key, "a 64-bit integer key").at_line(records.line()).with_help(help)
                })?);
            }
        }
        Ok(())
    }

    fn finish(self) -> Result<(AnyLabels, Buffer<u32>)> {
        Ok(match self {
            Self::Text(keys) => Keys::from_collector(keys).map(|(keys, numbers)| (AnyLabels::Text(keys), numbers)),
            Self::Integers(keys) => {
                Keys::from_collector(keys).map(|(keys, numbers)| (AnyLabels::Integers(keys), numbers))
            }
        }?)
    }
}

/// The values of the entries, one for each time that an entry is given.
enum Values {
    Counted,
    Numbers(AnyTensor),
    Text(Vec<Text>),
}

struct File<'a> {
    text: &'a str,
    dialect: Dialect,
    columns: Columns,
    options: &'a ReadOptions,
}

impl File<'_> {
    /// Calls `visit` with each record of data and its number, and returns how many there are.
    fn for_each_record(&self, mut visit: impl FnMut(&Records<'_>, usize) -> Result<()>) -> Result<usize> {
        let (mut records, mut number) = (Records::new(self.text, self.columns.data_start, self.dialect), 0usize);
        while records.advance()? {
            self.columns.check_width(&records)?;
            visit(&records, number)?;
            number += 1;
            if number.is_multiple_of(4096) {
                parallel::check_cancelled()?;
            }
        }
        Ok(number)
    }

    fn is_absent(&self, cell: &str) -> bool {
        cell.trim().is_empty() || self.options.missing.iter().any(|marker| marker == cell.trim())
    }

    /// One entry for each record.
    fn read_entries(&self, row: Option<usize>, col: Option<usize>, value: Option<usize>) -> Result<AnyArray> {
        let (mut rows, mut cols) =
            (KeyColumn::new(self.options.integer_keys || row.is_none()), KeyColumn::new(self.options.integer_keys));
        let (mut cells, mut starts) = (Arena::default(), Vec::new());
        self.for_each_record(|records, number| {
            let lacks_key = [row, col].into_iter().flatten().any(|key| records.field(key).is_empty());
            if !lacks_key && !value.is_some_and(|value| self.is_absent(records.field(value))) {
                rows.push(records, row, number)?;
                if col.is_some() {
                    cols.push(records, col, number)?;
                }
                if let Some(value) = value {
                    cells.push(records.field(value));
                }
                starts.push(records.start());
            }
            Ok(())
        })?;
        let values = if value.is_some() {
            self.values(&cells, &starts, || are_mostly_numbers(cells.iter()))?
        } else {
            Values::Counted
        };
        match col {
            Some(_) => self.build(rows.finish()?, cols.finish()?, values, &starts),
            None => self.build((AnyLabels::Absent, vec![0; starts.len()].into()), rows.finish()?, values, &starts),
        }
    }

    /// One entry for each cell, or a tensor for a grid of numbers.
    fn read_table(&self, row: Option<usize>) -> Result<AnyArray> {
        let width = self.columns.width;
        let mut rows = KeyColumn::new(self.options.integer_keys || row.is_none());
        let (mut cells, mut starts, mut positions) = (Arena::default(), Vec::new(), Vec::new());
        let height = self.for_each_record(|records, number| {
            if row.is_none_or(|key| !records.field(key).is_empty()) {
                for position in
                    (0..width).filter(|&position| Some(position) != row && !self.is_absent(records.field(position)))
                {
                    rows.push(records, row, number)?;
                    cells.push(records.field(position));
                    positions.push(position);
                    starts.push(records.start());
                }
            }
            Ok(())
        })?;
        let values = self.values(&cells, &starts, || {
            let mut columns = vec![Vec::new(); width];
            cells.iter().zip(&positions).for_each(|(cell, &position)| columns[position].push(cell));
            let has_codes = self.columns.names.is_some() && cells.iter().any(has_leading_zero);
            !has_codes && columns.into_iter().all(|column| are_mostly_numbers(column.into_iter()))
        })?;

        let Some(names) = &self.columns.names else {
            // A delimiter at the end of every line adds no column.
            let used = positions.iter().max().map_or(0, |last| last + 1);
            if let (Values::Numbers(numbers), None) = (&values, row)
                && starts.len() == height * used
            {
                return Ok(AnyArray::Dense(numbers.reshape(&[height as i128, used as i128], Order::RowMajor)?));
            }
            let cols = KeyColumn::Integers(positions.into_iter().map(|position| position as i64).collect());
            return self.build(rows.finish()?, cols.finish()?, values, &starts);
        };
        let mut cols = Interner::default();
        names.iter().for_each(|name| cols.push(name.trim()));
        let (cols, keys) = KeyColumn::Text(cols).finish()?;
        // Otherwise two columns of one name would be merged.
        let mut owners = vec![None; width];
        for &position in &positions {
            let owner = *owners[keys[position] as usize].get_or_insert(position);
            if owner != position {
                let message = format!("columns {owner} and {position} are both named {:?}", names[position].trim());
                return Err(Error::malformed(message).with_help("rename one of them, or pass over a title with skip="));
            }
        }
        self.build(
            rows.finish()?,
            (cols, Vec::from_iter(positions.into_iter().map(|position| keys[position])).into()),
            values,
            &starts,
        )
    }

    fn values(&self, cells: &Arena, starts: &[usize], are_numbers: impl Fn() -> bool) -> Result<Values> {
        if !self.options.dtype.map_or_else(are_numbers, |dtype| dtype.number().is_some()) {
            return Ok(Values::Text(cells.iter().map(Text::from).collect()));
        }
        let line_of = |cell: usize| line_at(self.text, starts[cell]);
        let numbers = NumberCells {
            cells,
            options: self.options,
            suspect_points: self.dialect.delimiter == b';',
            line_of: &line_of,
        };
        numbers.read(self.options.dtype.and_then(ValueType::number)).map(Values::Numbers)
    }

    fn build(
        &self,
        rows: (AnyLabels, Buffer<u32>),
        cols: (AnyLabels, Buffer<u32>),
        values: Values,
        starts: &[usize],
    ) -> Result<AnyArray> {
        let (rule, dtype) = (self.options.duplicates, self.options.dtype);
        let as_sets = dtype == Some(ValueType::Set) && rule.is_none();
        let array =
            Labelled::build(rows, cols, rule.is_some() || as_sets || matches!(values, Values::Counted), |grouping| {
                match &values {
                    Values::Counted if rule.is_some_and(|rule| rule != crate::Duplicates::Sum) => {
                        grouping.merge(|_| 1i64, &semilink_algebra::op::First).map(AnyCells::from)
                    }
                    Values::Counted => AnyCells::counts(grouping),
                    Values::Numbers(numbers) => AnyCells::merge_numbers(grouping, numbers, rule),
                    Values::Text(text) if as_sets => grouping
                        .merge(|i| Set::from([text[i].clone()]), &|a: Set<Text>, b| a.union(&b))
                        .map(AnyCells::Sets),
                    Values::Text(text) => AnyCells::merge_text(grouping, text, rule),
                }
            });
        let array = array.map_err(|error| Error::from_build(error, |entry| line_at(self.text, starts[entry])))?;
        let cells = match (values, dtype) {
            (Values::Counted, Some(dtype)) => {
                let dtype = dtype.number().ok_or_else(|| {
                    Error::unsupported(format!("counts cannot be read as {dtype}"))
                        .with_help("name a column with value=")
                })?;
                let counts = array.cells().number_vector("counting")?;
                let counts = if dtype == semilink_program::DType::Bool {
                    counts.cast(dtype)?
                } else {
                    convert(counts.clone(), Some(dtype))?
                };
                AnyCells::from_numbers(array.pattern().clone(), &counts)?
            }
            (_, Some(ValueType::Set)) => AnyCells::Sets(array.cells().sets()?),
            _ => return Ok(AnyArray::Sparse(array)),
        };
        Ok(AnyArray::Sparse(array.with_cells(cells)?))
    }
}
