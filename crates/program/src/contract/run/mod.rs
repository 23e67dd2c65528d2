//! The executor. It is compiled once, for every type and semiring.

mod copy;
mod memory;
mod product;

use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, Ordering};

pub(super) use memory::Arena;
use memory::Starts;
use product::Block;
use semilink_algebra::Result;
use semilink_kernel::{Isa, parallel};
use smallvec::{SmallVec, smallvec};

use super::kernels::{Cells, Plane, Products, Squares};
use super::tree::{ARRAYS, Node, Place, Product, Scope, Stage, Transform, Tree};

/// Multiply-adds or copied cells between looks at the cancellation switch.
const WORK_PER_LOOK: usize = 1 << 22;
/// The most tasks for each thread. More iterations than that are handed out in runs.
const TASKS_PER_THREAD: usize = 32;

/// The arrays and kernels of one call, with their types erased.
pub(super) struct Operands<'a> {
    /// The cell of each array at which all its indices are 0.
    pub arrays: [*mut u8; ARRAYS],
    pub isa: Isa,
    /// For the types of the left operand, the right one and the result. A small product needs none.
    pub cells: [fn(Isa) -> &'static dyn Cells; 3],
    /// The bytes in a value of each of those types.
    pub sizes: [isize; 3],
    /// A value of each of those types, to fill spare lanes with. The last is the semiring's zero.
    pub samples: [*const u8; 3],
    pub products: &'a dyn Products,
    /// Whether the operands are known to have only values that quick tiles can take.
    pub plain: bool,
}

// SAFETY: the pointers are to `Element`s, which are `Send` and `Sync`, and a stage's tasks write apart.
unsafe impl Sync for Operands<'_> {}

struct Run<'a> {
    tree: &'a Tree,
    operands: &'a Operands<'a>,
    starts: Starts,
    finite: AtomicBool,
}

// SAFETY: as for `Operands`.
unsafe impl Sync for Run<'_> {}

/// Runs the stages that read only the right operand, and returns what they wrote.
///
/// # Safety
/// The right operand has the layout, and `operands` the target, that `tree` was lowered for.
pub(super) unsafe fn ahead(tree: &Tree, operands: &Operands<'_>, kept: bool) -> Result<Arena> {
    let mut run = Run::new(tree, operands);
    // SAFETY: the caller vouches for the operands.
    unsafe {
        let arena = run.allocate(Scope::Ahead, kept)?;
        tree.ahead.iter().try_for_each(|stage| run.stage(stage))?;
        Ok(arena)
    }
}

/// The leaf, if it is all that a tree has.
fn sole_product(tree: &Tree) -> Option<&Product> {
    match (&tree.stages[..], tree.loops.len(), tree.buffers.len()) {
        ([Stage { body, .. }], 0, ARRAYS) => {
            if let [Node::Product(leaf)] = &body[..] {
                Some(leaf)
            } else {
                None
            }
        }
        _ => None,
    }
}

/// Writes every cell of the result. Returns false if Winograd's algorithm met a value that is not finite.
///
/// # Safety
/// The arrays have the layouts, and `operands` the target, that `tree` was lowered for. The result's
/// cells hold values if those need dropping. `packed` is from [`ahead`], for the same such stages.
#[inline]
pub(super) unsafe fn all(tree: &Tree, operands: &Operands<'_>, packed: Option<&Arena>) -> Result<bool> {
    // To set up a walk takes as long as a small product does.
    let Some(leaf) = sole_product(tree) else {
        // SAFETY: the caller vouches for the operands.
        return unsafe { walk(tree, operands, packed) };
    };
    let locate = |place: &Place| {
        let size = operands.sizes[place.buffer];
        (operands.arrays[place.buffer].wrapping_offset(place.offset.constant * size), size)
    };
    let sizes = [leaf.rows.extent.most, leaf.cols.extent.most, leaf.depth.extent.most];
    let places = [locate(&leaf.row_values), locate(&leaf.col_values), locate(&leaf.out)];
    let Operands { products, plain, .. } = *operands;
    // SAFETY: the places are the leaf's own, and without loops they are constants.
    unsafe { Block { leaf, products, sizes, places, cols_end: usize::MAX, resume: false, plain }.run() };
    Ok(true)
}

#[inline(never)]
unsafe fn walk(tree: &Tree, operands: &Operands<'_>, packed: Option<&Arena>) -> Result<bool> {
    let mut run = Run::new(tree, operands);
    // SAFETY: the caller vouches for the operands.
    unsafe {
        let own = (packed.is_none() && !tree.ahead.is_empty()).then(|| ahead(tree, operands, false)).transpose()?;
        packed.or(own.as_ref()).inspect(|arena| arena.enter_into(&mut run.starts));
        let _shared = (tree.stages.len() > 1).then(|| run.allocate(Scope::Shared, false)).transpose()?;
        tree.stages.iter().try_for_each(|stage| run.stage(stage))?;
    }
    Ok(run.finite.into_inner())
}

impl<'a> Run<'a> {
    #[inline]
    fn new(tree: &'a Tree, operands: &'a Operands<'a>) -> Self {
        let mut starts: Starts = smallvec![std::ptr::null_mut(); tree.buffers.len()];
        starts[..ARRAYS].copy_from_slice(&operands.arrays);
        Self { tree, operands, starts, finite: AtomicBool::new(true) }
    }

    unsafe fn allocate(&mut self, scope: Scope, kept: bool) -> Result<Arena> {
        let buffers = &self.tree.buffers;
        let slots = (ARRAYS..buffers.len()).filter(|&slot| buffers[slot].scope == scope);
        // SAFETY: the caller vouches for the operands.
        let arena = unsafe { Arena::new(self.tree, slots, self.operands, kept)? };
        arena.enter_into(&mut self.starts);
        Ok(arena)
    }

    unsafe fn stage(&self, stage: &Stage) -> Result<()> {
        let iterations: usize = stage.parallel.iter().map(|&counter| self.tree.loops[counter].len).product();
        let threads = if iterations > 1 { parallel::threads_for(stage.work) } else { 1 };
        if threads == 1 {
            // SAFETY: the caller vouches for the operands.
            return unsafe { self.share(stage, &mut (0..iterations)) };
        }
        let (run, outcome) = (iterations.div_ceil(threads * TASKS_PER_THREAD), Mutex::new(Ok(())));
        parallel::run(threads, iterations.div_ceil(run), &|tasks| {
            let mut share = tasks.flat_map(|task| task * run..iterations.min((task + 1) * run));
            // SAFETY: the caller vouches for the operands, and each iteration is handed out once.
            if let Err(error) = unsafe { self.share(stage, &mut share) } {
                *outcome.lock().expect("nothing panics under this lock") = Err(error);
            }
        })?;
        outcome.into_inner().expect("nothing panics under this lock")
    }

    /// Runs some iterations of a stage's parallel loop on this thread.
    unsafe fn share(&self, stage: &Stage, iterations: &mut dyn Iterator<Item = usize>) -> Result<()> {
        let counters = smallvec![0; self.tree.loops.len()];
        let mut walker = Walker { run: self, starts: Starts::from_slice(&self.starts), counters, work: 0 };
        // SAFETY: the caller vouches for the operands, and the arena outlives the walk.
        unsafe {
            let locals = || Arena::new(self.tree, stage.locals.iter().copied(), self.operands, false);
            let arena = (!stage.locals.is_empty()).then(locals).transpose()?;
            arena.as_ref().inspect(|arena| arena.enter_into(&mut walker.starts));
            walker.nodes(&stage.prologue)?;
            for mut iteration in iterations {
                for &counter in stage.parallel.iter().rev() {
                    let len = self.tree.loops[counter].len;
                    (walker.counters[counter], iteration) = ((iteration % len) as isize, iteration / len);
                }
                walker.nodes(&stage.body)?;
            }
        }
        Ok(())
    }
}

/// One thread's way through a stage.
///
/// Its unsafe methods rely on lowering, by which a leaf stays inside its buffers and reads only what has
/// been written. The interpreter checks both on every tree that it runs.
struct Walker<'a> {
    run: &'a Run<'a>,
    starts: Starts,
    counters: SmallVec<[isize; 12]>,
    /// Since the last look at the cancellation switch.
    work: usize,
}

impl Walker<'_> {
    unsafe fn nodes(&mut self, nodes: &[Node]) -> Result<()> {
        for node in nodes {
            // SAFETY: the nodes are the tree's own, in order, with the counters around them set.
            self.work += unsafe {
                match node {
                    Node::Loop(counter, body) => {
                        for step in 0..self.run.tree.loops[*counter].len {
                            self.counters[*counter] = step as isize;
                            self.nodes(body)?;
                        }
                        0
                    }
                    Node::Produce(_, body) => self.nodes(body).map(|()| 0)?,
                    Node::Copy(copy) => self.copy(copy),
                    Node::Product(product) => self.product(product),
                    Node::Transform(transform) => self.transform(transform),
                }
            };
            if self.work > WORK_PER_LOOK {
                self.work = 0;
                parallel::check_cancelled()?;
            }
        }
        Ok(())
    }

    fn cells(&self, place: &Place) -> &'static dyn Cells {
        self.run.operands.cells[self.run.tree.buffers[place.buffer].like](self.run.operands.isa)
    }

    /// The address of a place, and the size of its values.
    #[inline]
    fn locate(&self, place: &Place) -> (*mut u8, isize) {
        let size = self.run.operands.sizes[self.run.tree.buffers[place.buffer].like];
        (self.starts[place.buffer].wrapping_offset(place.offset.at(&self.counters) * size), size)
    }

    /// Returns the multiply-adds done.
    unsafe fn product(&self, leaf: &Product) -> usize {
        let sizes = [&leaf.rows, &leaf.cols, &leaf.depth].map(|fused| fused.extent.at(&self.counters));
        let places = [&leaf.row_values, &leaf.col_values, &leaf.out].map(|place| self.locate(place));
        let (&Operands { products, plain, .. }, resume) = (self.run.operands, leaf.resume.at(&self.counters) != 0);
        let cols_end = match &self.run.tree.buffers[leaf.col_values.buffer] {
            storage if storage.scope == Scope::Given => usize::MAX,
            storage => self.starts[leaf.col_values.buffer].addr() + storage.len * places[1].1 as usize,
        };
        // SAFETY: the places are the leaf's own.
        unsafe { Block { leaf, products, sizes, places, cols_end, resume, plain }.run() };
        sizes.iter().product()
    }

    unsafe fn transform(&self, leaf: &Transform) -> usize {
        let plane = |place, strides| Plane { start: self.locate(place).0, strides };
        let (source, target) = (plane(&leaf.source, leaf.strides[0]), plane(&leaf.target, leaf.strides[1]));
        let (items, lanes) =
            (&leaf.items.offsets[..leaf.items.extent.at(&self.counters)], leaf.lanes.1.at(&self.counters));
        let job = Squares { size: leaf.size, pass: leaf.pass, source, target, items, lanes };
        // SAFETY: the job is the leaf's own.
        if !unsafe { self.cells(&leaf.target).transform(&job) } {
            self.run.finite.store(false, Ordering::Relaxed);
        }
        items.len() * lanes
    }
}
