//! A sparse or keyed array on the GPU.

use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use semilink_gpu::{Device, GraphKernels, Matrix};
use semilink_graph::View;
use semilink_io::{AnyLabels, AnySparse};
use semilink_program::DType;

use crate::ops::convert::is_vector;
use crate::ops::{SemiringKind, working_values};
use crate::{Result, Value};

/// What tells one copy of the entries from another: the type of their values, and the semiring if that changes them.
type Form = (DType, Option<SemiringKind>);

/// The array one way round.
#[derive(Default)]
struct Face {
    host: OnceLock<AnySparse>,
    matrices: Mutex<Vec<(Form, Arc<Matrix>)>>,
    graph: OnceLock<Arc<GraphKernels<AnyLabels>>>,
}

/// A sparse or keyed array whose entries are copied to the GPU in each form that a kernel needs, when it first does. Its
/// keys stay on the host, with the entries that the forms are made from.
#[derive(Clone)]
pub struct Resident {
    pub(crate) device: Device,
    /// This array, and its transpose.
    faces: [Arc<Face>; 2],
}

impl Resident {
    pub(crate) fn new(device: Device, array: AnySparse) -> Result<Self> {
        let Value::Sparse(own) = Value::Sparse(array).finished()? else { unreachable!("it keeps its kind") };
        Ok(Self { device, faces: [Face { host: own.into(), ..Face::default() }.into(), Arc::default()] })
    }

    /// The same array on the host.
    pub fn on_host(&self) -> &AnySparse {
        self.faces[0].host.get().expect("a face is made before it is turned to")
    }

    pub(crate) fn transpose(&self) -> Result<Self> {
        if is_vector(self.on_host()) {
            return Ok(self.clone());
        }
        semilink_gpu::kept(&self.faces[1].host, || self.on_host().transpose())?;
        Ok(Self { device: self.device.clone(), faces: [1, 0].map(|face| self.faces[face].clone()) })
    }

    /// The matrix, which has no keys, for a semiring that works in `dtype`.
    pub(super) fn matrix(&self, kind: SemiringKind, dtype: DType) -> Result<Arc<Matrix>> {
        let values = self.on_host().cells().number_vector(kind)?;
        let form = (dtype, (values.dtype() != dtype || kind.operators().is_none()).then_some(kind));
        let matrices = &mut *self.faces[0].matrices.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some((_, matrix)) = matrices.iter().find(|(known, _)| *known == form) {
            return Ok(matrix.clone());
        }
        let values = working_values(kind, values.clone().into(), dtype)?.evaluate()?;
        let matrix = Arc::new(Matrix::of(&self.device, self.on_host(), &values)?);
        matrices.push((form, matrix.clone()));
        Ok(matrix)
    }

    /// The kernels for a view of it as a graph.
    pub(crate) fn graph(&self, view: &View<AnyLabels>) -> Result<Arc<GraphKernels<AnyLabels>>> {
        let usual = || View::of(self.on_host()).map(|usual| GraphKernels::new(&self.device, &usual));
        Ok(semilink_gpu::kept(&self.faces[0].graph, usual)?.of_view(view))
    }
}
