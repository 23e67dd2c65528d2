//! Triangles: `(L plus.pair L)<L>`, where `L` has each edge once, summed without being stored.

use semilink_algebra::Result;
use semilink_kernel::{Buffer, Filler, lanes};
use semilink_sparse::Csr;
use semilink_sparse::csr::{Compressed, Tasks, in_pieces, tabulate};

use crate::Edges;
use crate::edges::{for_each_vertex, row_tasks};
use crate::order::Ranking;

/// Ranking the vertices pays once the average edge ends at a vertex of this degree.
const RANKED_FROM: u128 = 32;

/// For each vertex, its neighbours of lower rank.
struct Lower {
    /// Without them, a vertex is its own rank.
    ranks: Option<Buffer<u32>>,
    offsets: Buffer<usize>,
    ends: Buffer<u32>,
}

impl Lower {
    fn of(rows: &Compressed) -> Result<Self> {
        let squares: u128 = rows.offsets().windows(2).map(|row| ((row[1] - row[0]) as u64).pow(2) as u128).sum();
        if squares < RANKED_FROM * rows.nnz() as u128 {
            let (offsets, ends) = lower_rows(rows, |rank| rank, |vertex| vertex)?;
            return Ok(Self { ranks: None, offsets, ends });
        }
        // With the busiest vertices first, no list is longer than the root of twice the number of edges.
        let Ranking { vertices, ranks } = Ranking::by_degree(rows)?;
        let (offsets, ends) = lower_rows(rows, |rank| vertices[rank] as usize, |vertex| ranks[vertex as usize])?;
        Ok(Self { ranks: Some(ranks), offsets, ends })
    }

    #[inline(always)]
    fn row(&self, rank: usize) -> &[u32] {
        &self.ends[self.offsets[rank]..self.offsets[rank + 1]]
    }

    /// Calls `wedges` for each edge, with its ends, the list of the lower one, and a 1 for each in the other's list.
    fn visit<S: Send>(
        &self,
        start: impl Fn() -> Result<S> + Sync,
        wedges: impl Fn(&mut S, [usize; 2], &[u32], &[u8]) + Sync,
    ) -> Result<Vec<S>> {
        let order = self.offsets.len() - 1;
        let tasks = Tasks::new(order, &|rank| self.offsets[rank]);
        let states = tasks.visit(
            || Ok((start()?, Buffer::filled(order, 0u8)?)),
            |(state, marks), ranks| {
                let marks = &mut marks[..];
                for top in ranks {
                    let own = self.row(top);
                    if own.len() < 2 {
                        continue;
                    }
                    for &end in own {
                        marks[end as usize] = 1;
                        lanes::prefetch_line(self.ends.as_ptr().wrapping_add(self.offsets[end as usize]));
                    }
                    own.iter()
                        .for_each(|&middle| wedges(state, [top, middle as usize], self.row(middle as usize), marks));
                    own.iter().for_each(|&end| marks[end as usize] = 0);
                }
            },
        )?;
        Ok(states.into_iter().map(|(state, _)| state).collect())
    }
}

fn lower_rows(
    rows: &Compressed,
    vertex_of: impl Fn(usize) -> usize + Sync,
    rank_of: impl Fn(u32) -> u32 + Sync,
) -> Result<(Buffer<usize>, Buffer<u32>)> {
    let counts = row_tasks(rows).fill(&|part| part.len(), &|part, out| {
        for vertex in part {
            let own = rank_of(vertex as u32);
            out.push(rows.row(vertex).iter().map(|&end| u32::from(rank_of(end) < own)).sum::<u32>());
        }
        Ok(())
    })?;
    let mut total = 0;
    let offsets = Buffer::from_fn(rows.rows() + 1, |rank| {
        total += rank.checked_sub(1).map_or(0, |before| counts[vertex_of(before)] as usize);
        total
    })?;
    let write = |ranks: std::ops::Range<usize>, out: &mut Filler<'_, u32>| {
        let (mut kept, mut count) = (vec![0; offsets[ranks.end] - offsets[ranks.start] + 1], 0);
        for own in ranks {
            for &end in rows.row(vertex_of(own)) {
                kept[count] = rank_of(end);
                count += usize::from((kept[count] as usize) < own);
            }
        }
        out.extend_with(count, |i| kept[i]);
        Ok(())
    };
    let tasks = Tasks::new(rows.rows(), &|rank| offsets[rank]);
    let ends = tasks.fill(&|ranks| offsets[ranks.end] - offsets[ranks.start], &write)?;
    Ok((offsets, ends))
}

fn per_vertex(rows: &Compressed) -> Result<Buffer<i64>> {
    let lower = Lower::of(rows)?;
    let counts = lower.visit(
        || Ok(Buffer::filled(rows.rows(), 0i64)?),
        |counts, [top, middle], ends, marks| {
            let (counts, mut closed) = (&mut counts[..], 0);
            for &end in ends {
                counts[end as usize] += i64::from(marks[end as usize]);
                closed += i64::from(marks[end as usize]);
            }
            counts[top] += closed;
            counts[middle] += closed;
        },
    )?;
    tabulate(rows.rows(), |vertex| {
        let rank = lower.ranks.as_ref().map_or(vertex, |ranks| ranks[vertex] as usize);
        counts.iter().map(|counts| counts[rank]).sum()
    })
}

/// For each vertex of a simple graph, `links` as a share of the ordered pairs of its neighbours.
pub(crate) fn share_of_pairs(simple: &Compressed, links: &(dyn Fn(usize) -> i64 + Sync)) -> Result<Csr<f64>> {
    let share = |vertex: usize| match simple.range(vertex).len() as f64 {
        ..2.0 => 0.0,
        degree => links(vertex) as f64 / (degree * (degree - 1.0)),
    };
    in_pieces(simple.rows(), 8, &|part, out| part.for_each(|vertex| out.push(share(vertex)))).map(for_each_vertex)
}

impl Edges {
    /// The number of triangles, without regard to direction or loops.
    pub fn triangles(&self) -> Result<i64> {
        let totals = Lower::of(&self.both_ways()?)?.visit(
            || Ok(0),
            |total, _, ends, marks| *total += ends.iter().map(|&end| i64::from(marks[end as usize])).sum::<i64>(),
        )?;
        Ok(totals.into_iter().sum())
    }

    /// The number of them at each vertex.
    pub fn triangles_per_vertex(&self) -> Result<Csr<i64>> {
        per_vertex(&self.both_ways()?).map(for_each_vertex)
    }

    /// The share of the pairs of each vertex's neighbours that have an edge, in either direction.
    pub fn clustering(&self) -> Result<Csr<f64>> {
        let simple = self.simple()?;
        let triangles = per_vertex(&simple)?;
        share_of_pairs(&simple, &|vertex| 2 * triangles[vertex])
    }
}
