//! Exchanging rows and columns.

use semilink_algebra::{Element, Result};
use semilink_program::{Order, Strided};

use super::distribute::distribute;
use super::{Cells, Compressed, Csr, Form, Pattern};

impl Pattern {
    pub(super) fn transposed(&self) -> Result<Self> {
        Ok(match self.form() {
            Form::Full => Self::full(self.cols(), self.rows()),
            Form::Bitmap(bitmap) if self.is_line() => Self::from_bitmap(self.cols(), self.rows(), bitmap.clone()),
            _ if self.cols() == 1 => Self::single_row(self.rows(), self.used_rows()?),
            _ if self.rows() == 1 => {
                Self::full(self.nnz(), 1).with_rows_at(self.compressed()?.indices(), self.cols())?
            }
            _ => scattered(&self.compressed()?, |_| ())?.pattern,
        })
    }
}

fn scattered<T: Element>(rows: &Compressed, value: impl Fn(usize) -> T + Sync) -> Result<Csr<T>> {
    let dealt = distribute(rows.cols(), rows.indices(), &|entries, out| rows.write_row_numbers(entries, out), value)?;
    Ok(Csr::sharing(Compressed::new(rows.rows(), dealt.offsets, dealt.cols).into(), dealt.values.into()))
}

impl<T: Element> Csr<T> {
    pub(super) fn transposed(&self) -> Result<Self> {
        let (pattern, values) = (&self.pattern, &self.values[..]);
        if pattern.is_line() || values.len() <= 1 {
            Ok(self.with_pattern(pattern.transposed()?))
        } else if pattern.is_complete() {
            let by_columns = semilink_program::Layout::packed(&[pattern.cols(), pattern.rows()], Order::ColumnMajor)?;
            Self::from_tensor(&Strided::new(self.values.clone(), by_columns))
        } else {
            scattered(&pattern.compressed()?, |entry| values[entry].clone())
        }
    }
}
