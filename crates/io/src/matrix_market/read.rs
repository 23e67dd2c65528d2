//! Reading the entries.

use semilink_kernel::Buffer;
use semilink_program::{AnyTensor, C128, DType, Order, Strided, with_dtype};
use semilink_sparse::{Labelled, Positions};

use super::header::{Field, Header, Symmetry, lines};
use crate::error::{ErrorKind, Result};
use crate::number::{Parse, convert, not_a};
use crate::{AnyArray, AnyCells, AnyLabels, Error, ReadOptions};

pub(crate) fn read(text: &str, options: &ReadOptions) -> Result<AnyArray> {
    let mut lines = lines(text);
    let header = Header::read(&mut lines)?;
    let lines = lines.filter(|(_, line)| !line.starts_with('%'));
    let wanted = options.number_type()?;
    let dtype = match (header.field, wanted.or(header.declared)) {
        (Field::Complex, _) => DType::C128,
        (Field::Pattern, _) | (Field::Integer, None) => DType::I64,
        (_, Some(dtype)) => dtype,
        (Field::Real, None) => DType::F64,
    };
    if header.entries.is_none() {
        return Ok(AnyArray::Dense(convert(with_dtype!(dtype, T => read_array::<T>(&header, lines)?.into()), wanted)?));
    }

    let mut places = Places::default();
    let values: AnyTensor = with_dtype!(dtype, T => {
        Strided::vector(Buffer::from(read_entries::<T>(&header, lines, &mut places)?).into()).into()
    });
    let labels = |axis: usize, positions: &[u64]| {
        Positions::covering(axis, header.shape[axis], positions)
            .map(|(labels, numbers)| (AnyLabels::Positions(labels), numbers))
    };
    let rank = header.shape.len();
    let rows =
        if rank == 1 { (AnyLabels::Absent, vec![0; places.cols.len()].into()) } else { labels(0, &places.rows)? };
    let counted = header.field == Field::Pattern;
    let rule = options.duplicates.or(counted.then_some(crate::Duplicates::Sum));
    let array = Labelled::build(rows, labels(rank - 1, &places.cols)?, rule.is_some(), |grouping| {
        AnyCells::merge_numbers(grouping, &values, rule)
    });
    let array = array.map_err(|error| Error::from_build(error, |entry| places.lines[entry]))?;
    let values =
        convert(array.cells().number_vector("reading")?.clone(), wanted.or(header.declared.filter(|_| counted)))?;
    Ok(AnyArray::Sparse(array.with_cells(AnyCells::from_numbers(array.pattern().clone(), &values)?)?))
}

impl Header {
    fn words_per_value(&self) -> usize {
        match self.field {
            Field::Pattern => 0,
            Field::Real | Field::Integer => 1,
            Field::Complex => 2,
        }
    }

    /// The value whose words `next` gives.
    fn value<'a, T: Parse>(&self, mut next: impl FnMut() -> &'a str) -> Result<T> {
        fn number<T: Parse>(word: &str) -> Result<T> {
            // Fortran writes the exponent of a double with a D.
            T::parse(word).or_else(|| T::parse(&word.replace(['D', 'd'], "e"))).ok_or_else(|| not_a(word, T::DTYPE))
        }
        match self.field {
            Field::Pattern => Ok(T::ONE),
            Field::Real | Field::Integer => number(next()),
            Field::Complex => Ok(T::cast_from_complex(C128::new(number(next())?, number(next())?))),
        }
    }

    /// The value on the other side of the diagonal.
    fn mirrored<T: Parse>(&self, value: T) -> Result<T> {
        match self.symmetry {
            Symmetry::Skew if value != T::ZERO && value.negated() == value => {
                Err(Error::malformed(format!("the negative of {value:?} does not fit in {}", T::DTYPE)))
            }
            Symmetry::Skew => Ok(value.negated()),
            Symmetry::Hermitian if T::DTYPE == DType::C128 => Ok(T::cast_from_complex(value.cast::<C128>().conj())),
            _ => Ok(value),
        }
    }
}

/// Calls `visit` with the `count` words of each line.
fn for_each_line<'a>(
    lines: impl Iterator<Item = (usize, &'a str)>,
    count: usize,
    expected: u128,
    mut visit: impl FnMut(usize, &[&'a str]) -> Result<()>,
) -> Result<()> {
    let (mut words, mut seen) = (Vec::new(), 0);
    for (number, line) in lines {
        words.clear();
        words.extend(line.split_ascii_whitespace());
        seen += 1;
        if seen % 4096 == 0 {
            semilink_kernel::parallel::check_cancelled()?;
        }
        let outcome = if seen > expected {
            Err(Error::malformed(format!("there are more entries than the {expected} that the size line gives")))
        } else if words.len() != count {
            Err(ErrorKind::RaggedRow { expected: count, found: words.len() }.into())
        } else {
            visit(number, &words)
        };
        outcome.map_err(|error| error.at_line(number))?;
    }
    if seen < expected {
        Err(Error::malformed(format!("the file is cut short: it has {seen} of its {expected} entries")))
    } else {
        Ok(())
    }
}

/// Where each entry goes, and where it came from.
#[derive(Default)]
struct Places {
    rows: Vec<u64>,
    cols: Vec<u64>,
    lines: Vec<usize>,
}

fn read_entries<'a, T: Parse>(
    header: &Header,
    lines: impl Iterator<Item = (usize, &'a str)>,
    places: &mut Places,
) -> Result<Vec<T>> {
    let (rank, mut values) = (header.shape.len(), Vec::new());
    for_each_line(lines, rank + header.words_per_value(), header.entries.unwrap_or(0).into(), |line, words| {
        let position = |axis: usize| {
            let (word, side) = (words[axis], header.shape[axis]);
            let from_one = word.parse::<u64>().ok().filter(|position| (1..=side).contains(position));
            from_one
                .map(|position| position - 1)
                .ok_or_else(|| Error::bad_value(word, format!("an index from 1 to {side}")))
        };
        let (row, col) = (position(0)?, position(rank - 1)?);
        let mut words = words[rank..].iter();
        let value = header.value(|| words.next().expect("the words were counted"))?;
        let mirror =
            (header.symmetry != Symmetry::General && row != col).then(|| header.mirrored(value)).transpose()?;
        for (row, col, value) in [(row, col, value)].into_iter().chain(mirror.map(|mirror| (col, row, mirror))) {
            places.rows.push(row);
            places.cols.push(col);
            places.lines.push(line);
            values.push(value);
        }
        Ok(())
    })?;
    Ok(values)
}

fn read_array<'a, T: Parse>(header: &Header, lines: impl Iterator<Item = (usize, &'a str)>) -> Result<Strided<T>> {
    let side = u128::from(header.shape[0]);
    let listed = match header.symmetry {
        Symmetry::General => header.shape.iter().map(|&side| u128::from(side)).product(),
        Symmetry::Skew => side * side.saturating_sub(1) / 2,
        Symmetry::Symmetric | Symmetry::Hermitian => side * (side + 1) / 2,
    };
    let mut values = Vec::new();
    for_each_line(lines, header.words_per_value(), listed, |_, words| {
        let mut words = words.iter();
        values.push(header.value::<T>(|| words.next().expect("the words were counted"))?);
        Ok(())
    })?;

    let shape: Vec<_> = header.shape.iter().map(|&side| usize::try_from(side).unwrap_or(usize::MAX)).collect();
    if header.symmetry == Symmetry::General {
        return Ok(Strided::packed(values.into(), &shape, Order::ColumnMajor)?);
    }
    let (side, below) = (shape[0], usize::from(header.symmetry == Symmetry::Skew));
    let mut cells = Buffer::filled(side * side, T::ZERO)?;
    let lower = (0..side).flat_map(|col| (col + below..side).map(move |row| (row, col)));
    for ((row, col), value) in lower.zip(values) {
        cells[col * side + row] = header.mirrored(value)?;
        cells[row * side + col] = value;
    }
    Ok(Strided::packed(cells, &shape, Order::RowMajor)?)
}
