//! PageRank and breadth-first search. Only a number that says whether to go on leaves the device before the result.

use std::sync::{Arc, OnceLock};

use semilink_algebra::Result;
use semilink_graph::{PageRankOptions, View, total_weight};
use semilink_kernel::{Buffer, parallel};
use semilink_program::formula::BinaryKind::{Add, Multiply, Subtract};
use semilink_program::formula::{Folding, Formula, ReduceKind, UnaryKind};
use semilink_program::reduce::Along;
use semilink_program::{AnyTensor, DType, Scalar, Strided};
use semilink_sparse::{Cells, Csr, Labels};

use crate::shader::{Access, Shader};
use crate::sparse::PIECE;
use crate::storage::{Element, Storage, check_count};
use crate::{Device, Matrix, RingKind, kept};

/// The most levels that are searched before the host asks whether there was one more.
const MOST_UNASKED: u32 = 32;

/// The edges out of each vertex, in pieces.
struct Outgoing {
    ends: Arc<Storage>,
    /// For each piece, its vertex and its first edge. The edges' number comes last.
    owners: Arc<Storage>,
    starts: Arc<Storage>,
}

/// The forms that one graph takes on a device. Each is made when it is first needed.
pub struct GraphKernels<L> {
    device: Device,
    view: View<L>,
    outgoing: OnceLock<Outgoing>,
    /// Without weights, and with them: the chances of a step, and whether each vertex has no way out.
    walks: [OnceLock<(Matrix, Formula)>; 2],
}

fn total(values: Formula) -> Result<Formula> {
    values.fold(Folding::Reduce(ReduceKind::Sum), Along::ALL)
}

impl<L: Labels> GraphKernels<L> {
    /// With no form yet.
    pub fn new(device: &Device, view: &View<L>) -> Arc<Self> {
        Arc::new(Self {
            device: device.clone(),
            view: view.clone(),
            outgoing: OnceLock::new(),
            walks: Default::default(),
        })
    }

    /// These, unless `view` has more vertices and so numbers them anew.
    pub fn of_view(self: &Arc<Self>, view: &View<L>) -> Arc<Self> {
        if std::ptr::eq(view.edges(), self.view.edges()) { self.clone() } else { Self::new(&self.device, view) }
    }

    fn outgoing(&self) -> Result<Outgoing> {
        let edges = self.view.edges().pattern().compressed()?;
        check_count(edges.nnz())?;
        let pieces = (0..edges.rows()).flat_map(|from| {
            parallel::chunks(edges.range(from), PIECE).map(move |piece| (from as u32, piece.start as u32))
        });
        let (owners, mut starts): (Vec<_>, Vec<_>) = pieces.unzip();
        starts.push(edges.nnz() as u32);
        let [ends, owners, starts] =
            [edges.indices(), &owners, &starts].map(|words| self.device.store(Element::WORD, words));
        Ok(Outgoing { ends: ends?, owners: owners?, starts: starts? })
    }

    /// See [`semilink_graph::Edges::bfs`]. Each level looks at every piece, but reads only the edges of its own.
    pub fn bfs(&self, sources: &[u32]) -> Result<Csr<i64>> {
        let (device, order) = (&self.device, self.view.edges().order());
        let Outgoing { ends, owners, starts } = kept(&self.outgoing, || self.outgoing())?;
        let mut levels = Buffer::filled(order, u32::MAX)?;
        sources.iter().for_each(|&source| levels[source as usize] = 0);
        let (levels, deepest) = (device.store(Element::WORD, &levels)?, device.store(Element::WORD, &[0u32])?);
        let mut depth = 0;
        while deepest.fetch::<u32>(0..1)?[0] == depth {
            for _ in 0..(depth + 1).min(MOST_UNASKED) {
                let mut shader = Shader::new(device);
                shader.bind("edge_end", ends, Access::Read);
                shader.bind("owner", owners, Access::Read);
                shader.bind("piece_start", starts, Access::Read);
                shader.bind("level", &levels, Access::Atomic);
                shader.bind("deepest", &deepest, Access::Atomic);
                let here = shader.number(depth as usize);
                let body = format!(
                    "if level(owner(i)) != {here} {{ return; }}
                    var has_found = false;
                    for (var edge = piece_start(i); edge < piece_start(i + 1u); edge++) {{
                        let end = edge_end(edge);
                        if level(end) > {here} + 1u {{ set_level(end, {here} + 1u); has_found = true; }}
                    }}
                    if has_found {{ set_deepest(0u, {here} + 1u); }}"
                );
                shader.run_each(owners.len, body)?;
                depth += 1;
            }
        }
        let levels = levels.fetch::<u32>(0..order)?;
        Csr::line(order, |vertex| levels[vertex] != u32::MAX, |vertex| levels[vertex].into())
    }

    /// See [`semilink_graph::Edges::pagerank`]. The ranks are a vector of `dtype`, which must be the same in each call.
    pub fn pagerank(
        &self,
        weights: &dyn Fn() -> Result<Csr<f64>>,
        options: PageRankOptions,
        landings: [Option<&[f64]>; 2],
        dtype: DType,
    ) -> Result<AnyTensor> {
        let (device, most_steps, (damping, is_weighted, tol)) =
            (&self.device, options.most_steps()?, options.settings());
        // Rounding alone changes `f32` ranks by about this much.
        let (view, tol) = (&self.view, tol.map(|tol| if dtype == DType::F32 { tol.max(2e-7) } else { tol }));
        let (chances, is_dangling) = kept(&self.walks[usize::from(is_weighted)], || {
            device.check_type(dtype)?;
            let walk = view.edges().walk(is_weighted.then(weights).transpose()?, &view.names())?;
            let chances = Matrix::new(
                device,
                walk.chances.pattern(),
                &AnyTensor::from(walk.chances.value_vector()).cast(dtype)?,
            )?;
            Result::<_>::Ok((
                chances,
                device.receive(AnyTensor::from(Strided::vector(walk.is_dangling.into())).into())?,
            ))
        })?;
        let (order, number) = (view.edges().order(), |number: f64| Formula::from(Scalar::F64(number)).cast(dtype));
        let even = number(1.0 / order as f64)?.viewed(|layout| layout.broadcast(&[order]))?;
        let [jumps, escapes] = [(0, "personalization"), (1, "dangling")].map(|(which, name)| {
            landings[which].map(|weights| {
                let sum = total_weight(name, weights)?;
                let shares =
                    AnyTensor::from(Strided::vector(Buffer::from_fn(order, |vertex| weights[vertex] / sum)?.into()));
                device.receive(shares.cast(dtype)?.into())
            })
        });
        let jumps = jumps.transpose()?.unwrap_or_else(|| even.clone());
        let escapes = escapes.transpose()?.unwrap_or_else(|| jumps.clone());
        let jumps = device.receive(jumps)?;
        let (mut ranks, mut has_settled) =
            (if tol.is_some() { jumps.clone() } else { device.receive(even)? }, tol.is_none());
        for _ in 0..most_steps {
            let stuck = total(is_dangling.clone().choose(ranks.clone(), number(0.0)?)?)?;
            let walked =
                chances.times(RingKind::PlusTimes, &ranks)?.binary(Add, escapes.clone().binary(Multiply, stuck)?)?;
            let jumped = jumps.clone().binary(Multiply, number(1.0 - damping)?)?;
            let next = walked.binary(Multiply, number(damping)?)?.binary(Add, jumped)?.settled()?;
            let change = std::mem::replace(&mut ranks, next.clone()).binary(Subtract, next)?.unary(UnaryKind::Abs)?;
            if let Some(tol) = tol
                && total(change)?.evaluate()?.at(0).cast::<f64>() < tol
            {
                has_settled = true;
                break;
            }
        }
        options.check_settled(has_settled)?;
        ranks.evaluate()
    }
}
