//! Columns one after another, in a type that holds them all.

use std::sync::Arc;

use semilink_algebra::{Complex, Element, Error, Result, Set};
use semilink_kernel::Buffer;
use semilink_sparse::Labels;
use semilink_sparse::csr::{NONE, tabulate};

use super::{Cell, Column, ColumnType, Data, Listed, check_len};
use crate::Text;

fn chained<T: Element>(parts: [&[T]; 2]) -> Result<Buffer<T>> {
    let mut all = Buffer::with_capacity(parts[0].len() + parts[1].len())?;
    parts.iter().for_each(|part| all.extend_with(part.len(), |i| part[i].clone()));
    Ok(all)
}

impl<T: Element + Default> Listed<T> {
    fn followed_by(&self, other: &Self) -> Result<Self> {
        let (values, len) = (chained([&self.values, &other.values])?, self.values.len());
        if self.present.is_none() && other.present.is_none() {
            return Ok(values.into());
        }
        let is_present = |row: usize| if row < len { self.get(row) } else { other.get(row - len) }.is_some();
        let present = tabulate(values.len(), is_present)?;
        Ok(Self::new(values, present))
    }
}

#[doc(hidden)]
impl Column {
    /// `len` blanks.
    pub fn blanks(column_type: ColumnType, len: usize) -> Result<Self> {
        let none = Self::from(match column_type {
            ColumnType::Bool => Data::Bool(Buffer::scratch(0).into()),
            ColumnType::Integer => Data::Integer(Buffer::scratch(0).into()),
            ColumnType::Float => Data::Float(Buffer::scratch(0).into()),
            ColumnType::Complex => Data::Complex(Buffer::scratch(0).into()),
            ColumnType::Text => Data::Text(Default::default(), Buffer::scratch(0).into()),
            ColumnType::Set => Data::Set(Buffer::scratch(0).into()),
        });
        none.take(&Buffer::filled(len, NONE)?)
    }

    /// The cells as wider numbers, or text as sets of one. Fails on any other change, and if a value would be rounded.
    pub fn widened(&self, to: ColumnType) -> Result<Self> {
        let wider = match self.data() {
            _ if self.column_type() == to => return Ok(self.clone()),
            _ if self.count() == 0 => return Self::blanks(to, self.len()),
            Data::Bool(listed) if to <= ColumnType::Complex => Data::Integer(listed.map(|&truth| truth.into())?),
            Data::Integer(listed) if matches!(to, ColumnType::Float | ColumnType::Complex) => {
                let rounds = |&&integer: &&i64| Cell::Integer(integer) != Cell::Float(integer as f64);
                if let Some(integer) = (0..self.len()).filter_map(|row| listed.get(row)).find(rounds) {
                    return Err(Error::argument(format!("{integer} would be rounded in one column with floats")));
                }
                Data::Float(listed.map(|&integer| integer as f64)?)
            }
            Data::Float(listed) if to == ColumnType::Complex => Data::Complex(listed.map(|&re| Complex::from(re))?),
            Data::Text(keys, codes) if to == ColumnType::Set => {
                let sets = tabulate(keys.len(), |key| Set::from([Text::from(&keys[key])]))?;
                return Self::from(Data::Set(sets.into())).take(codes);
            }
            _ => return Err(Error::undefined("one column or array", format_args!("{} with {to}", self.column_type()))),
        };
        Self::from(wider).widened(to)
    }

    /// The parts one after another. One that is all blank takes the others' type.
    pub fn concat(parts: &[&Self]) -> Result<Self> {
        check_len(parts.iter().map(|part| part.len() as u128).sum())?;
        let widest = |only_filled: bool| {
            parts.iter().filter(|part| !only_filled || part.count() > 0).map(|part| part.column_type()).max()
        };
        Self::concat_as(parts, widest(true).or(widest(false)).unwrap_or(ColumnType::Float))
    }

    fn concat_as(parts: &[&Self], to: ColumnType) -> Result<Self> {
        let (first, second) = match parts {
            [] => return Self::blanks(to, 0),
            [only] => return only.widened(to),
            _ => parts.split_at(parts.len() / 2),
        };
        Ok(Self::from(match (Self::concat_as(first, to)?.into_data(), Self::concat_as(second, to)?.into_data()) {
            (Data::Bool(a), Data::Bool(b)) => Data::Bool(a.followed_by(&b)?),
            (Data::Integer(a), Data::Integer(b)) => Data::Integer(a.followed_by(&b)?),
            (Data::Float(a), Data::Float(b)) => Data::Float(a.followed_by(&b)?),
            (Data::Complex(a), Data::Complex(b)) => Data::Complex(a.followed_by(&b)?),
            (Data::Set(a), Data::Set(b)) => Data::Set(a.followed_by(&b)?),
            (Data::Text(left, a), Data::Text(right, b)) => match left.merge(&right)? {
                None => Data::Text(left, chained([&a, &b])?.into()),
                Some(merge) => {
                    let moved =
                        |side: usize, code: u32| merge.places()[side].get(code as usize).copied().unwrap_or(NONE);
                    let code = |row: usize| if row < a.len() { moved(0, a[row]) } else { moved(1, b[row - a.len()]) };
                    Data::Text(left.merged(&right, &merge)?, Arc::new(tabulate(a.len() + b.len(), code)?))
                }
            },
            _ => unreachable!("both were widened to one type"),
        }))
    }
}
