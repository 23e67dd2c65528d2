//! Writing into part of a tensor.

use semilink_algebra::{Element, Result};

use crate::{Index, Layout, Strided, resolve_position};

/// Some of the cells of a tensor: a slice of it, and then lists of positions on axes of the slice.
pub struct Region {
    /// What to take from each axis.
    pub slices: Vec<Index>,
    /// Axes of the slice, each with the positions to take from it.
    pub lists: Vec<(usize, Vec<i128>)>,
}

impl<T: Element> Strided<T> {
    /// Writes `values`, broadcast, to `region`. Of a position listed twice, the last stays.
    /// Other tensors never see the change, and after an error there is none.
    pub fn scatter(&mut self, region: &Region, values: &Self) -> Result<()> {
        let mut shape = self.layout().sliced(&region.slices)?.shape().to_vec();
        let mut lists = vec![None; shape.len()];
        for (axis, list) in &region.lists {
            let side = std::mem::replace(&mut shape[*axis], list.len()) as u64;
            let positions = list.iter().map(|&position| resolve_position(position, *axis, side));
            lists[*axis] = Some(positions.collect::<Result<Vec<_>>>()?);
        }
        let source = values.layout().fitted_to(&shape)?;
        if source.cells() == 0 {
            return Ok(());
        }
        let (cells, layout) = self.make_mut()?;
        let target = layout.sliced(&region.slices)?;
        let mut axes: Vec<_> = (0..shape.len()).map(|axis| Axis::of(&target, &source, &lists, axis)).collect();
        if region.lists.is_empty() {
            axes.sort_by_key(|axis| std::cmp::Reverse(axis.to.unsigned_abs()));
            axes = merged(axes);
        }
        copy(&axes, cells, target.offset(), values.buffer(), source.offset());
        Ok(())
    }
}

/// One loop of the copy.
#[derive(Clone, Copy)]
struct Axis<'a> {
    len: usize,
    to: isize,
    from: isize,
    list: Option<&'a [u64]>,
}

impl<'a> Axis<'a> {
    fn of(target: &Layout, source: &Layout, lists: &'a [Option<Vec<u64>>], axis: usize) -> Self {
        let (to, from) = (target.strides()[axis], source.strides()[axis]);
        Self { len: source.shape()[axis], to, from, list: lists[axis].as_deref() }
    }
}

/// Joins neighbouring loops that nest evenly on both sides.
fn merged(mut axes: Vec<Axis<'_>>) -> Vec<Axis<'_>> {
    axes.retain(|axis| axis.len != 1);
    axes.dedup_by(|inner, outer| {
        let whole = |stride: isize| stride.wrapping_mul(inner.len as isize);
        let nests = outer.to == whole(inner.to) && outer.from == whole(inner.from);
        if nests {
            *outer = Axis { len: outer.len * inner.len, ..*inner };
        }
        nests
    });
    axes
}

fn copy<T: Clone>(axes: &[Axis<'_>], cells: &mut [T], to: usize, values: &[T], from: usize) {
    match *axes {
        [] => cells[to] = values[from].clone(),
        [Axis { len, to: 1, from: 0, list: None }] => cells[to..][..len].fill(values[from].clone()),
        [Axis { len, to: 1, from: 1, list: None }] => cells[to..][..len].clone_from_slice(&values[from..][..len]),
        [axis, ref inner @ ..] => {
            for i in 0..axis.len {
                let position = axis.list.map_or(i as isize, |list| list[i] as isize);
                let (to, from) =
                    (to.wrapping_add_signed(position * axis.to), from.wrapping_add_signed(i as isize * axis.from));
                if inner.is_empty() { cells[to] = values[from].clone() } else { copy(inner, cells, to, values, from) }
            }
        }
    }
}
