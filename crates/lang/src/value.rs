//! What an expression evaluates to.

use std::ops::Deref;
use std::sync::Arc;

use semilink_algebra::Set;
use semilink_assoc::Regex;
use semilink_assoc::table::Table;
use semilink_io::{AnyArray, AnyCells, AnySparse, Item, Label, Stored, Text, tabular};
use semilink_kernel::{Buffer, check_memory};
use semilink_program::formula::Formula;
use semilink_program::{AnyTensor, DType, Order, Scalar, Strided, with_dtype};

use crate::device::{self, Resident};
use crate::ops::link::Unbounded;
use crate::{Error, ErrorKind, Foreign, Result};

/// A value of the language. Cloning one never copies an array.
#[derive(Clone)]
pub enum Value {
    /// `None`.
    None,
    /// A number written in the source, which takes the type of the array that it meets.
    Literal(Scalar),
    /// An integer past `i64::MAX`. No array holds one, so it serves only as a position or a side.
    Far(u64),
    /// A tensor, or a typed number as one of rank 0. It may not have been computed yet.
    Dense(Formula),
    /// A sparse or keyed array.
    Sparse(AnySparse),
    /// The same, but shown from its greatest value down.
    Ranked(AnySparse),
    /// Columns of mixed types. Where an array is expected, it is the keyed matrix of its cells.
    Table(Table),
    /// An array of a semilink that has a value for every key there could be.
    Unbounded(Unbounded),
    /// An array that stays in a database.
    Stored(Stored),
    /// A sparse or keyed array on the GPU. A tensor there is `Dense`.
    Resident(Resident),
    /// An array on which the calling program computes.
    Foreign(Arc<dyn Foreign>),
    /// Text.
    Text(Text),
    /// A set of text.
    Set(Set<Text>),
    /// `[a, b]`.
    List(Items),
    /// `(a, b)`.
    Tuple(Items),
    /// `{"name": a}`: the names, and as many values.
    Dict(Arc<[Text]>, Items),
    /// `start:stop:step`, as three items.
    Slice(Items),
    /// `...`.
    Ellipsis,
    /// What `prefix` gives.
    Prefix(Text),
    /// What `regex` gives.
    Regex(Arc<Regex>),
    /// A function of the calling program's, since the language defines none.
    Function(Callback),
    /// What `position` gives: one item that selects by position.
    Positions(Items),
}

/// A function from the calling program. It is called on the thread that runs the program.
pub type Callback = Arc<dyn Fn(&[Value]) -> Result<Value> + Send + Sync>;

/// The values inside another.
#[derive(Clone)]
pub struct Items {
    values: Arc<[Value]>,
    depth: usize,
    /// All the values inside, at any depth.
    total: usize,
    has_remote: bool,
}

impl Items {
    /// NumPy's highest rank. It bounds every recursion over a value.
    const DEEPEST: usize = 64;

    /// Fails unless there is room to make `count` values, and then items of them.
    pub(crate) fn check_room(count: usize) -> Result<()> {
        Ok(check_memory(count as u128, 2 * size_of::<Value>())?)
    }

    /// Fails if they nest too deep, or are more than memory could hold unshared.
    pub fn new(values: Vec<Value>) -> Result<Self> {
        let inner = || values.iter().filter_map(Value::items);
        let depth = 1 + inner().map(|items| items.depth).max().unwrap_or(0);
        let total = inner().fold(values.len(), |total, items| total.saturating_add(items.total));
        if depth > Self::DEEPEST {
            return Err(Error::bad_value(format!("lists nest more than {} deep", Self::DEEPEST)));
        }
        check_memory(total as u128, size_of::<Scalar>())?;
        Ok(Self { has_remote: values.iter().any(device::holds), values: values.into(), depth, total })
    }

    /// Whether any, at any depth, is on the GPU.
    pub(crate) fn has_remote(&self) -> bool {
        self.has_remote
    }
}

impl Deref for Items {
    type Target = [Value];

    fn deref(&self) -> &[Value] {
        &self.values
    }
}

impl From<AnyTensor> for Value {
    fn from(tensor: AnyTensor) -> Self {
        Self::Dense(tensor.into())
    }
}

impl From<AnyArray> for Value {
    fn from(array: AnyArray) -> Self {
        match array {
            AnyArray::Dense(tensor) => tensor.into(),
            AnyArray::Sparse(array) => Self::Sparse(array),
            AnyArray::Table(table) => Self::Table(table),
            _ => unreachable!("there are no other kinds"),
        }
    }
}

impl From<Item> for Value {
    fn from(item: Item) -> Self {
        match item {
            Item::Number(number) => Self::Dense(number.into()),
            Item::Text(text) => Self::Text(text),
            Item::Set(set) => Self::Set(set),
        }
    }
}

/// A value as an array.
#[allow(clippy::large_enum_variant, reason = "it is only passed, and a box would cost every call an allocation")]
pub(crate) enum Operand {
    Dense(Formula),
    Sparse(AnySparse),
}

pub(crate) fn past_int64(integer: i128) -> Error {
    Error::new(ErrorKind::Overflow, format!("{integer} does not fit in int64"))
        .with_help("only a position or a side of a sparse array can pass it; to round a number, make it a float first")
}

impl Value {
    /// A count or a position. Fails past 64 bits.
    pub(crate) fn integer(integer: i128) -> Result<Self> {
        i64::try_from(integer)
            .map(|integer| Self::Literal(integer.into()))
            .or_else(|_| u64::try_from(integer).map(Self::Far))
            .map_err(|_| past_int64(integer))
    }

    /// A position or a key.
    pub fn label(label: Label<'_>) -> Result<Self> {
        match label {
            Label::Integer(integer) => Self::integer(integer),
            Label::Float(float) => Ok(Self::Literal(float.get().into())),
            Label::Text(text) => Ok(Self::Text(text.into())),
            Label::Tuple(tuple) => Self::tuple(tuple.0.iter().map(|part| Self::label(part.label()))),
        }
    }

    /// A list, unless an item is an error.
    pub fn list(items: impl IntoIterator<Item = Result<Self>>) -> Result<Self> {
        Items::new(items.into_iter().collect::<Result<_>>()?).map(Self::List)
    }

    pub(crate) fn dict<'a>(pairs: impl IntoIterator<Item = (&'a str, Self)>) -> Result<Self> {
        let (names, values): (Vec<_>, Vec<_>) =
            pairs.into_iter().map(|(name, value)| (Text::from(name), value)).unzip();
        Ok(Self::Dict(names.into(), Items::new(values)?))
    }

    pub(crate) fn tuple(items: impl IntoIterator<Item = Result<Self>>) -> Result<Self> {
        Items::new(items.into_iter().collect::<Result<_>>()?).map(Self::Tuple)
    }

    /// The value with `change` of each item, if it has any.
    pub(crate) fn with_items(mut self, change: fn(Self) -> Result<Self>) -> Result<Self> {
        if let Self::List(items)
        | Self::Tuple(items)
        | Self::Dict(_, items)
        | Self::Slice(items)
        | Self::Positions(items) = &mut self
        {
            *items = Items::new(items.iter().cloned().map(change).collect::<Result<_>>()?)?;
        }
        Ok(self)
    }

    pub(crate) fn items(&self) -> Option<&Items> {
        match self {
            Self::List(items)
            | Self::Tuple(items)
            | Self::Dict(_, items)
            | Self::Slice(items)
            | Self::Positions(items) => Some(items),
            _ => None,
        }
    }

    /// What kind of value it is, with its article.
    pub(crate) fn describe(&self) -> String {
        match self {
            Self::None => "None",
            Self::Literal(Scalar::Bool(_)) => "a truth value",
            Self::Literal(Scalar::I64(_)) | Self::Far(_) => "an integer",
            Self::Literal(_) => "a number",
            Self::Dense(formula) if formula.shape().is_empty() => {
                return format!("a number of type {}", formula.dtype());
            }
            Self::Dense(formula) => return format!("a tensor of {}", formula.dtype()),
            Self::Sparse(array) | Self::Ranked(array) => {
                return format!("a {}", AnyArray::Sparse(array.clone()).kind());
            }
            Self::Resident(array) => return Self::Sparse(array.on_host().clone()).describe(),
            Self::Table(_) => "a table",
            Self::Unbounded(_) => "an unbounded array",
            Self::Stored(_) => "a stored array",
            Self::Foreign(_) => "a distributed array",
            Self::Function(_) => "a function",
            Self::Text(_) => "text",
            Self::Set(_) => "a set",
            Self::List(_) => "a list",
            Self::Tuple(_) => "a tuple",
            Self::Dict(..) => "a dict",
            Self::Slice(_) | Self::Ellipsis | Self::Prefix(_) | Self::Regex(_) | Self::Positions(_) => "a selector",
        }
        .to_owned()
    }

    pub(crate) fn expected(&self, what: &str) -> Error {
        if let Self::Far(integer) = self {
            return past_int64((*integer).into());
        }
        let error = Error::wrong_type(format!("expected {what}, but got {}", self.describe()));
        match self {
            Self::Sparse(_) | Self::Ranked(_) => {
                error.with_help("rows(A) lists where it has entries, and dense(A) gives its values in that order")
            }
            Self::Unbounded(_) => error.with_help(r#"select some of its keys first, as in X[:, "a"] or X[keys, keys]"#),
            Self::Stored(_) => error.with_help("fetch it with read(A), or a part of it by indexing"),
            Self::Foreign(_) => error.with_help("fetch it with .compute()"),
            _ => error,
        }
    }

    /// The sparse or keyed array, if this is one, as the host has it.
    pub fn as_entries(&self) -> Option<&AnySparse> {
        match self {
            Self::Sparse(array) | Self::Ranked(array) => Some(array),
            Self::Resident(array) => Some(array.on_host()),
            _ => None,
        }
    }

    /// The number, if this is one.
    pub fn as_scalar(&self) -> Result<Option<Scalar>> {
        Ok(match self {
            Self::Literal(number) => Some(*number),
            Self::Dense(formula) if formula.shape().is_empty() => formula.clone().evaluate()?.as_scalar(),
            _ => None,
        })
    }

    pub(crate) fn as_integer(&self) -> Result<Option<i128>> {
        Ok(self
            .as_scalar()?
            .filter(|number| matches!(number.dtype(), DType::I32 | DType::I64))
            .map(|number| number.cast::<i64>().into()))
    }

    /// An integer that may be a position or a side of a sparse array.
    pub(crate) fn as_position(&self) -> Result<Option<i128>> {
        if let Self::Far(position) = self { Ok(Some((*position).into())) } else { self.as_integer() }
    }

    pub(crate) fn to_integer(&self) -> Result<i128> {
        self.as_integer()?.ok_or_else(|| self.expected("an integer"))
    }

    pub(crate) fn to_text(&self) -> Result<Text> {
        if let Self::Text(text) = self { Ok(text.clone()) } else { Err(self.expected("text in quotes")) }
    }

    pub(crate) fn to_truth(&self) -> Result<bool> {
        if let Some(Scalar::Bool(truth)) = self.as_scalar()? { Ok(truth) } else { Err(self.expected("True or False")) }
    }

    /// The items of a list, a tuple or a dense vector.
    pub(crate) fn as_sequence(&self) -> Result<Option<Vec<Self>>> {
        Ok(match self {
            Self::List(items) | Self::Tuple(items) => Some(items.to_vec()),
            Self::Dense(formula) if formula.shape().len() == 1 => {
                Items::check_room(formula.shape()[0])?;
                Some(formula.clone().evaluate()?.iter().map(Self::Literal).collect())
            }
            _ => None,
        })
    }

    /// The items of a sequence, or else the value alone.
    pub(crate) fn one_or_many<T>(&self, convert: impl Fn(&Self) -> Result<T>) -> Result<Vec<T>> {
        self.as_sequence()?.unwrap_or_else(|| vec![self.clone()]).iter().map(convert).collect()
    }

    /// Numbers, and nested lists of them, become tensors.
    pub(crate) fn into_operand(self) -> Result<Operand> {
        match self {
            Self::Literal(number) => Ok(Operand::Dense(number.into())),
            Self::Dense(formula) => Ok(Operand::Dense(formula)),
            Self::Sparse(array) | Self::Ranked(array) => Ok(Operand::Sparse(array)),
            Self::Resident(array) => Ok(Operand::Sparse(array.on_host().clone())),
            Self::Table(table) => Ok(Operand::Sparse(tabular::to_array(&table)?)),
            Self::List(_) | Self::Tuple(_) => Ok(Operand::Dense(self.stack()?.into())),
            _ => Err(self.expected("an array or a number")),
        }
    }

    /// A table as a keyed matrix, and any other value as it is.
    pub(crate) fn untabled(self) -> Result<Self> {
        if let Self::Table(table) = self { Ok(Self::Sparse(tabular::to_array(&table)?)) } else { Ok(self) }
    }

    /// The value with every tensor in it computed, and with nothing in it borrowed. A number on the GPU is fetched.
    pub fn finished(self) -> Result<Self> {
        let own = |array: AnySparse| match array.cells() {
            AnyCells::Numbers(pattern, values) if values.is_borrowed() => {
                array.with_cells(AnyCells::from_numbers(pattern.clone(), &values.copied()?)?)
            }
            _ => Ok(array),
        };
        Ok(match self {
            Self::Dense(mut formula) if formula.value().is_some_and(|tensor| !tensor.is_borrowed()) => {
                formula.drop_operands();
                Self::Dense(formula)
            }
            Self::Dense(formula) if formula.is_remote() && !formula.shape().is_empty() => {
                let formula = formula.settled()?;
                formula.remote().map(|tensor| tensor.wait()).transpose()?;
                Self::Dense(formula)
            }
            Self::Dense(formula) => match formula.evaluate()? {
                tensor if tensor.is_borrowed() => tensor.copied()?.into(),
                tensor => tensor.into(),
            },
            Self::Sparse(array) => Self::Sparse(own(array)?),
            Self::Ranked(array) => Self::Ranked(own(array)?),
            other => other.with_items(Self::finished)?,
        })
    }

    /// The value as a finished array.
    pub fn into_array(self) -> Result<AnyArray> {
        Ok(match self.into_operand()? {
            Operand::Dense(formula) => AnyArray::Dense(formula.evaluate()?),
            Operand::Sparse(array) => AnyArray::Sparse(array),
        })
    }

    /// The value as a finished tensor.
    pub fn into_tensor(self) -> Result<AnyTensor> {
        Ok(self.into_formula()?.evaluate()?)
    }

    /// The value as a tensor that may not have been computed yet.
    pub(crate) fn into_formula(self) -> Result<Formula> {
        match self.into_operand()? {
            Operand::Dense(formula) => Ok(formula),
            Operand::Sparse(array) => {
                Err(Self::Sparse(array).expected("a tensor").with_help("make it one with dense(A)"))
            }
        }
    }

    fn stack(&self) -> Result<AnyTensor> {
        let mut cells = Vec::new();
        let shape = self.flatten(&mut cells)?;
        let dtype = cells.iter().map(|cell| cell.dtype()).reduce(DType::promote).unwrap_or(DType::F64);
        with_dtype!(dtype, T => {
            let values = Buffer::from_fn(cells.len(), |i| cells[i].cast::<T>())?;
            Ok(Strided::packed(values, &shape, Order::RowMajor)?.into())
        })
    }

    /// Appends the numbers inside, and returns their shape.
    fn flatten(&self, cells: &mut Vec<Scalar>) -> Result<Vec<usize>> {
        match self {
            Self::Literal(number) => {
                cells.push(*number);
                Ok(Vec::new())
            }
            Self::Dense(formula) => {
                let tensor = formula.clone().evaluate()?;
                check_memory(cells.len() as u128 + tensor.layout().cells() as u128, size_of::<Scalar>())?;
                cells.extend(tensor.iter());
                Ok(tensor.shape().to_vec())
            }
            Self::List(items) | Self::Tuple(items) => {
                let mut inner = None;
                for item in items.iter() {
                    let shape = item.flatten(cells)?;
                    if inner.replace(shape.clone()).is_some_and(|previous| previous != shape) {
                        return Err(Error::bad_value("the items of this list differ in shape")
                            .with_help("give every row as many numbers"));
                    }
                }
                Ok([vec![items.len()], inner.unwrap_or_default()].concat())
            }
            Self::Far(_) => Err(self.expected("a number")),
            _ => Err(Error::wrong_type(format!("a tensor holds numbers, but this list has {}", self.describe()))),
        }
    }
}
