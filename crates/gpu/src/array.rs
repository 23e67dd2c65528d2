//! A tensor on a device, and moving it there and back.

use std::any::Any;
use std::sync::Arc;

use semilink_algebra::{Error, Result};
use semilink_program::formula::{Folding, Formula, Remote};
use semilink_program::reduce::Along;
use semilink_program::{AnyTensor, DType, Layout, Order, Strided, with_dtype};

use crate::cells::Cells;
use crate::storage::Storage;
use crate::{Device, reduce};

#[derive(Clone)]
pub(crate) struct Array {
    pub storage: Arc<Storage>,
    pub layout: Layout,
    pub dtype: DType,
}

impl From<Array> for Formula {
    fn from(array: Array) -> Self {
        (Arc::new(array) as Arc<dyn Remote>).into()
    }
}

/// The layout without the repeats of a broadcast.
pub(crate) fn distinct(layout: &Layout) -> Result<Layout> {
    let sides = layout
        .shape()
        .iter()
        .zip(layout.strides())
        .map(|(&side, &stride)| if stride == 0 { side.min(1) } else { side });
    Ok(Layout::spanning(&Vec::from_iter(sides), layout.strides())?.0.with_offset(layout.offset()))
}

impl Array {
    pub fn of(tensor: &Arc<dyn Remote>) -> &Self {
        (&**tensor as &dyn Any).downcast_ref().expect("there is no other kind")
    }

    pub fn with_layout(&self, layout: Layout) -> Self {
        Self { layout, ..self.clone() }
    }

    /// The same cells by rows, without gaps.
    pub fn packed(self) -> Result<Self> {
        if self.layout.is_packed(Order::RowMajor) { Ok(self) } else { self.copied() }
    }

    fn copied(&self) -> Result<Self> {
        Cells::of(&self.storage.device, &self.clone().into())?.computed()
    }
}

impl Device {
    /// A row-major tensor whose values are not yet defined.
    pub(crate) fn undefined(&self, dtype: DType, shape: &[usize]) -> Result<Array> {
        self.check_type(dtype)?;
        let layout = Layout::packed(shape, Order::RowMajor)?;
        Ok(Array { storage: self.allocate(dtype, layout.cells())?, layout, dtype })
    }

    pub(crate) fn upload(&self, tensor: &AnyTensor) -> Result<Array> {
        let (dtype, once) = (tensor.dtype(), tensor.view(distinct(tensor.layout())?));
        self.check_type(dtype)?;
        crate::storage::check_count(once.layout().cells())?;
        let order = if once.layout().is_packed(Order::ColumnMajor) { Order::ColumnMajor } else { Order::RowMajor };
        let storage = with_dtype!(dtype.max(DType::I32), [I32, I64, F32, F64], T => {
            let values = once.to_typed::<T>()?;
            match values.as_slice(order) {
                Some(values) => self.store(dtype, values),
                None => self.store(dtype, values.to_packed(order)?.buffer()),
            }
        }, _ => unreachable!("the type was checked"))?;
        Ok(Array { storage, layout: Layout::packed(once.shape(), order)?.broadcast(tensor.shape())?, dtype })
    }

    /// A formula's values here, wherever its tensors are.
    pub(crate) fn array(&self, formula: &Formula) -> Result<Array> {
        let settled = formula.clone().settled()?;
        match settled.remote().map(Array::of) {
            None => self.upload(&settled.evaluate()?),
            Some(array) if array.storage.device == *self => Ok(array.clone()),
            Some(_) => Err(Error::argument("the operands are on different devices")),
        }
    }

    /// The formula, moved here unless it is on a device.
    #[doc(hidden)]
    pub fn receive(&self, formula: Formula) -> Result<Formula> {
        if formula.is_remote() { Ok(formula) } else { self.upload(&formula.evaluate()?).map(Formula::from) }
    }

    /// That on which a formula is, if any.
    #[doc(hidden)]
    pub fn of(formula: &Formula) -> Option<&Self> {
        formula.remote().map(|tensor| &Array::of(tensor).storage.device)
    }
}

impl Remote for Array {
    fn dtype(&self) -> DType {
        self.dtype
    }

    fn layout(&self) -> &Layout {
        &self.layout
    }

    fn view(&self, layout: Layout) -> Arc<dyn Remote> {
        Arc::new(self.with_layout(layout))
    }

    fn fetch(&self) -> Result<AnyTensor> {
        let (shape, cells) = (self.layout.shape(), self.layout.cells());
        let Some(order) = [Order::RowMajor, Order::ColumnMajor].into_iter().find(|&order| self.layout.is_packed(order))
        else {
            return self.copied()?.fetch();
        };
        let start = if cells == 0 { 0 } else { self.layout.offset() };
        let tensor: AnyTensor = with_dtype!(self.dtype.max(DType::I32), [I32, I64, F32, F64],
            T => Strided::packed(self.storage.fetch::<T>(start..start + cells)?, shape, order)?.into(),
            _ => unreachable!("the type was checked"));
        tensor.cast(self.dtype)
    }

    fn compute(&self, formula: &Formula) -> Result<Arc<dyn Remote>> {
        Ok(Arc::new(Cells::of(&self.storage.device, formula)?.computed()?))
    }

    fn fold(&self, formula: &Formula, folding: Folding, along: Along<'_>) -> Result<Formula> {
        reduce::fold(&self.storage.device, formula, folding, along)
    }

    fn wait(&self) -> Result<()> {
        self.storage.device.wait()
    }
}
