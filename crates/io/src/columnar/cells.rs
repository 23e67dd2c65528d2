//! From one of Arrow's arrays to cells of a column.

use std::io::Write;
use std::ops::Range;

use arrow_array::cast::AsArray;
use arrow_array::types::*;
use arrow_array::{Array, ArrayRef, GenericListArray, GenericStringArray, OffsetSizeTrait};
use arrow_schema::{DataType, TimeUnit};
use semilink_algebra::Set;
use semilink_assoc::Keys;
use semilink_assoc::table::{ColumnType, Data, Listed};
use semilink_assoc::text::{Batch, Interner};
use semilink_kernel::{Buffer, check_memory, parallel};
use semilink_program::C128;
use semilink_sparse::csr::{NONE, tabulate};

use crate::error::Result;
use crate::number::duration;
use crate::records::to_set;
use crate::{Error, Text};

/// Text is numbered about this many bytes at a time, within the cache.
const TEXT_BYTES: usize = 1 << 16;

macro_rules! cells {
    ($($variant:ident: $type:ty,)*) => {
        /// The cells of a whole column. Text is held as codes.
        enum Values { $($variant(Buffer<$type>),)* }

        enum Cells<'a> { $($variant(&'a mut [$type]),)* }

        impl Store {
            pub fn new(column_type: ColumnType, len: usize) -> Result<Self> {
                let values = match column_type {
                    $(ColumnType::$variant => {
                        let blank = <$type>::default();
                        Values::$variant(tabulate(len, |_| Clone::clone(&blank))?)
                    })*
                    _ => unreachable!("there are no other types"),
                };
                Ok(Self { values, present: tabulate(len, |_| true)? })
            }

            pub fn slots(&mut self) -> Slots<'_> {
                let cells = match &mut self.values { $(Values::$variant(values) => Cells::$variant(values),)* };
                Slots { cells, present: &mut self.present }
            }
        }

        impl Slots<'_> {
            /// Takes the first `len`.
            pub fn split_off(&mut self, len: usize) -> Self {
                const FIT: &str = "the lengths were added up";
                let cells = match &mut self.cells {
                    $(Cells::$variant(cells) => Cells::$variant(cells.split_off_mut(..len).expect(FIT)),)*
                };
                Self { cells, present: self.present.split_off_mut(..len).expect(FIT) }
            }

            fn column_type(&self) -> ColumnType {
                match self.cells { $(Cells::$variant(_) => ColumnType::$variant,)* }
            }

            fn gather(&mut self, from: &Store, places: &[usize]) {
                match (&mut self.cells, &from.values) {
                    $((Cells::$variant(cells), Values::$variant(values)) => {
                        cells.iter_mut().zip(places).for_each(|(cell, &place)| cell.clone_from(&values[place]));
                    })*
                    _ => unreachable!("a dictionary has its column's type"),
                }
            }
        }
    };
}

cells! {
    Bool: bool,
    Integer: i64,
    Float: f64,
    Complex: C128,
    Text: u32,
    Set: Set<Text>,
}

pub(super) struct Store {
    values: Values,
    present: Buffer<bool>,
}

/// Some of a store's cells.
pub(super) struct Slots<'a> {
    cells: Cells<'a>,
    present: &'a mut [bool],
}

impl Slots<'_> {
    pub fn len(&self) -> usize {
        self.present.len()
    }
}

impl Store {
    pub fn codes(&mut self) -> Option<&mut [u32]> {
        if let Values::Text(codes) = &mut self.values { Some(codes) } else { None }
    }

    /// `keys` are what its codes stand for.
    pub fn finish(self, keys: &Keys<str>) -> Data {
        match self.values {
            Values::Bool(values) => Data::Bool(Listed::new(values, self.present)),
            Values::Integer(values) => Data::Integer(Listed::new(values, self.present)),
            Values::Float(values) => Data::Float(Listed::new(values, self.present)),
            Values::Complex(values) => Data::Complex(Listed::new(values, self.present)),
            Values::Set(values) => Data::Set(Listed::new(values, self.present)),
            Values::Text(mut codes) => {
                if self.present.contains(&false) {
                    codes
                        .iter_mut()
                        .zip(self.present.iter())
                        .filter(|(_, is)| !**is)
                        .for_each(|(code, _)| *code = NONE);
                }
                Data::Text(keys.clone(), codes.into())
            }
        }
    }
}

/// One thread's working space for one column.
pub(super) struct Converter<'a> {
    interner: &'a Interner,
    batch: Batch,
    spans: Vec<Range<usize>>,
    text: Vec<u8>,
    /// The last dictionary, which the next array mostly shares, and its cells.
    dictionary: Option<(ArrayRef, Store)>,
}

fn copy<T: ArrowPrimitiveType, U>(array: &dyn Array, cells: &mut [U], convert: impl Fn(T::Native) -> U) {
    cells.iter_mut().zip(array.as_primitive::<T>().values()).for_each(|(cell, &value)| *cell = convert(value));
}

impl<'a> Converter<'a> {
    pub fn new(interner: &'a Interner) -> Self {
        Self { interner, batch: Batch::default(), spans: Vec::new(), text: Vec::new(), dictionary: None }
    }

    /// `slots` are as many as the array's cells, and of the type that its own becomes.
    pub fn fill(&mut self, array: &dyn Array, mut slots: Slots<'_>) -> Result<()> {
        if let Some(nulls) = array.logical_nulls().filter(|nulls| nulls.null_count() > 0) {
            slots.present.iter_mut().zip(nulls.iter()).for_each(|(present, is_valid)| *present = is_valid);
        }
        if let Some(coded) = array.as_any_dictionary_opt().filter(|coded| !coded.values().is_empty()) {
            let values = coded.values();
            if !self.dictionary.as_ref().is_some_and(|(known, _)| known.to_data().ptr_eq(&values.to_data())) {
                let mut store = Store::new(slots.column_type(), values.len())?;
                self.fill(values, store.slots())?;
                self.dictionary = Some((values.clone(), store));
            }
            slots.gather(&self.dictionary.as_ref().expect("it was just set").1, &coded.normalized_keys());
            return Ok(());
        }
        match (array.data_type(), slots.cells) {
            (DataType::Utf8, Cells::Text(codes)) if array.null_count() == 0 => {
                self.number(array.as_string::<i32>(), codes)?
            }
            (DataType::LargeUtf8, Cells::Text(codes)) if array.null_count() == 0 => {
                self.number(array.as_string::<i64>(), codes)?
            }
            (_, Cells::Text(codes)) => self.spell(array, slots.present, codes)?,
            (DataType::Null | DataType::Dictionary(..), _) => {}
            (_, Cells::Bool(cells)) => {
                cells.iter_mut().zip(array.as_boolean().values()).for_each(|(cell, truth)| *cell = truth)
            }
            (DataType::Int8, Cells::Integer(cells)) => copy::<Int8Type, _>(array, cells, i64::from),
            (DataType::Int16, Cells::Integer(cells)) => copy::<Int16Type, _>(array, cells, i64::from),
            (DataType::Int32, Cells::Integer(cells)) => copy::<Int32Type, _>(array, cells, i64::from),
            (DataType::UInt8, Cells::Integer(cells)) => copy::<UInt8Type, _>(array, cells, i64::from),
            (DataType::UInt16, Cells::Integer(cells)) => copy::<UInt16Type, _>(array, cells, i64::from),
            (DataType::UInt32, Cells::Integer(cells)) => copy::<UInt32Type, _>(array, cells, i64::from),
            (DataType::UInt64, Cells::Integer(cells)) => copy::<UInt64Type, _>(array, cells, u64::cast_signed),
            (_, Cells::Integer(cells)) => cells.copy_from_slice(array.as_primitive::<Int64Type>().values()),
            (DataType::Float16, Cells::Float(cells)) => copy::<Float16Type, _>(array, cells, f64::from),
            (DataType::Float32, Cells::Float(cells)) => copy::<Float32Type, _>(array, cells, f64::from),
            (_, Cells::Float(cells)) => cells.copy_from_slice(array.as_primitive::<Float64Type>().values()),
            (_, Cells::Complex(cells)) => {
                let [re, im] = [0, 1].map(|part| array.as_struct().column(part).as_primitive::<Float64Type>());
                let parts = re.iter().zip(im).map(|(re, im)| C128::new(re.unwrap_or(f64::NAN), im.unwrap_or(f64::NAN)));
                cells.iter_mut().zip(parts).for_each(|(cell, value)| *cell = value);
            }
            (DataType::List(_), Cells::Set(cells)) => sets(array.as_list::<i32>(), cells)?,
            (_, Cells::Set(cells)) => sets(array.as_list::<i64>(), cells)?,
        }
        Ok(())
    }

    fn number<O: OffsetSizeTrait>(&mut self, array: &GenericStringArray<O>, codes: &mut [u32]) -> Result<()> {
        for rows in parallel::chunks(0..codes.len(), 1 << 13) {
            self.spans.clear();
            let offsets = &array.value_offsets()[rows.start..=rows.end];
            self.spans.extend(offsets.windows(2).map(|ends| ends[0].as_usize()..ends[1].as_usize()));
            self.interner.number(array.value_data(), &self.spans, &mut codes[rows], &mut self.batch)?;
        }
        Ok(())
    }

    /// Numbers the text of each cell. A blank gets the code of the empty text, for now.
    fn spell(&mut self, array: &dyn Array, present: &[bool], codes: &mut [u32]) -> Result<()> {
        let (views, mut done) = (array.as_string_view_opt(), 0);
        while done < codes.len() {
            parallel::check_cancelled()?;
            self.spans.clear();
            self.text.clear();
            for (row, is_present) in (done..).zip(&present[done..]) {
                let start = self.text.len();
                match views {
                    _ if !is_present => {}
                    Some(views) => self.text.extend_from_slice(views.value(row).as_bytes()),
                    None => spell(array, row, &mut self.text)?,
                }
                self.spans.push(start..self.text.len());
                if self.text.len() + self.spans.len() > TEXT_BYTES {
                    break;
                }
            }
            self.interner.number(&self.text, &self.spans, &mut codes[done..][..self.spans.len()], &mut self.batch)?;
            done += self.spans.len();
        }
        Ok(())
    }
}

fn text_at(array: &dyn Array, row: usize) -> Option<&str> {
    match array.data_type() {
        _ if array.is_null(row) => None,
        DataType::Utf8 => Some(array.as_string::<i32>().value(row)),
        DataType::LargeUtf8 => Some(array.as_string::<i64>().value(row)),
        DataType::Utf8View => Some(array.as_string_view().value(row)),
        _ => None,
    }
}

/// Dates and times are spelled as in ISO 8601, and a moment that has a zone is given in UTC.
fn spell(array: &dyn Array, row: usize, out: &mut Vec<u8>) -> Result<()> {
    macro_rules! cell {
        ($type:ty, $method:ident) => {
            array.as_primitive::<$type>().$method(row)
        };
    }
    let binary = |bytes| std::str::from_utf8(bytes).map(str::to_owned).ok();
    let span = |count: i64, power: u32| Some(duration(i128::from(count) * 1000i128.pow(power)));
    let text = match array.data_type() {
        DataType::Binary => binary(array.as_binary::<i32>().value(row)),
        DataType::LargeBinary => binary(array.as_binary::<i64>().value(row)),
        DataType::BinaryView => binary(array.as_binary_view().value(row)),
        DataType::FixedSizeBinary(_) => {
            let digits: String =
                array.as_fixed_size_binary().value(row).iter().map(|byte| format!("{byte:02x}")).collect();
            Some([0..8, 8..12, 12..16, 16..20, 20..32].map(|group| &digits[group]).join("-"))
        }
        DataType::Decimal32(..) => Some(cell!(Decimal32Type, value_as_string)),
        DataType::Decimal64(..) => Some(cell!(Decimal64Type, value_as_string)),
        DataType::Decimal128(..) => Some(cell!(Decimal128Type, value_as_string)),
        DataType::Decimal256(..) => Some(cell!(Decimal256Type, value_as_string)),
        DataType::Date32 => cell!(Date32Type, value_as_date).map(|date| date.to_string()),
        DataType::Date64 => cell!(Date64Type, value_as_date).map(|date| date.to_string()),
        DataType::Time32(TimeUnit::Second) => span(cell!(Time32SecondType, value).into(), 3),
        DataType::Time32(_) => span(cell!(Time32MillisecondType, value).into(), 2),
        DataType::Time64(TimeUnit::Microsecond) => span(cell!(Time64MicrosecondType, value), 1),
        DataType::Time64(_) => span(cell!(Time64NanosecondType, value), 0),
        DataType::Duration(TimeUnit::Second) => span(cell!(DurationSecondType, value), 3),
        DataType::Duration(TimeUnit::Millisecond) => span(cell!(DurationMillisecondType, value), 2),
        DataType::Duration(TimeUnit::Microsecond) => span(cell!(DurationMicrosecondType, value), 1),
        DataType::Duration(TimeUnit::Nanosecond) => span(cell!(DurationNanosecondType, value), 0),
        DataType::Timestamp(unit, zone) => {
            let moment = match unit {
                TimeUnit::Second => cell!(TimestampSecondType, value_as_datetime),
                TimeUnit::Millisecond => cell!(TimestampMillisecondType, value_as_datetime),
                TimeUnit::Microsecond => cell!(TimestampMicrosecondType, value_as_datetime),
                TimeUnit::Nanosecond => cell!(TimestampNanosecondType, value_as_datetime),
            };
            moment.map(|moment| format!("{moment}{}", if zone.is_some() { "+00" } else { "" }))
        }
        _ => return Ok(out.write_all(text_at(array, row).unwrap_or_default().as_bytes())?),
    };
    let unspelled = || Error::unsupported(format!("a value of the type {} cannot be read as text", array.data_type()));
    Ok(out.write_all(text.ok_or_else(|| unspelled().with_help("name the other columns in columns="))?.as_bytes())?)
}

fn sets<O: OffsetSizeTrait>(lists: &GenericListArray<O>, cells: &mut [Set<Text>]) -> Result<()> {
    let member = |i: usize| text_at(lists.values(), i);
    check_memory((0..lists.values().len()).map(|i| 64 + member(i).map_or(0, str::len) as u128).sum(), 1)?;
    for (cell, ends) in cells.iter_mut().zip(lists.value_offsets().windows(2)) {
        *cell = to_set((ends[0].as_usize()..ends[1].as_usize()).map(member))?;
    }
    Ok(())
}
