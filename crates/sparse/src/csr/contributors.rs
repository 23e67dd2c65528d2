//! Which inner indices contribute to each entry of a product.

use semilink_algebra::semiring::PlusPair;
use semilink_algebra::{Element, Result};
use semilink_kernel::check_memory;

use super::tasks::{Tasks, accumulate};
use super::{Cells, Csr, Meeting, Pattern};

impl Pattern {
    /// At each entry of the product, `gather` of all the columns of `self` that give it a term, in order.
    /// Its results hold `index_bytes` for each of those. There must be no mask.
    pub fn contributors<T: Element>(
        &self,
        other: &Self,
        meeting: &Meeting,
        index_bytes: usize,
        gather: &(dyn Fn(&[u32]) -> T + Sync),
    ) -> Result<Csr<T>> {
        let units = |pattern: &Self| Csr::uniform(pattern.clone(), ());
        let counts = units(self).product_by_terms(&units(other), meeting, &PlusPair)?;
        check_memory(counts.values().iter().map(|&count| count as u128).sum(), index_bytes)?;
        let (left, right, result) = (self.compressed()?, other.compressed()?, counts.pattern().compressed()?);
        let tasks = Tasks::new(result.rows(), &|row| result.offsets()[row]);
        let values = tasks.fill(&|rows| result.span(rows).len(), &|rows, out| {
            let (mut next, mut indices) = (Vec::new(), Vec::new());
            for row in rows {
                next.clear();
                next.extend(result.range(row).map(|entry| counts.values()[entry] as usize));
                indices.resize(accumulate(&mut next), 0);
                for &inner in left.row(row) {
                    for col in &right.indices()[meeting.inner.entries(right.offsets(), inner)] {
                        let next = &mut next[result.row(row).partition_point(|other| other < col)];
                        indices[std::mem::replace(next, *next + 1)] = inner;
                    }
                }
                let mut start = 0;
                next.iter().for_each(|&end| out.push(gather(&indices[std::mem::replace(&mut start, end)..end])));
            }
            Ok(())
        })?;
        Ok(Csr::new(counts.pattern().clone(), values))
    }
}
