//! The live rows of a batch, each held in the form that suits it.

use semilink_algebra::Result;
use semilink_kernel::{Buffer, Cpu, Isa, with_cpu};
use semilink_sparse::csr::{NONE, RowWriter};

use super::Activation;
use super::layer::Layer;
use super::lists::{Lists, Sums};
use super::panel::{MOST_LANES, census, lanes_of};

struct Panel<T> {
    cells: Buffer<T>,
    /// The row in each lane, or [`NONE`] for a lane of zeros.
    ids: [u32; MOST_LANES],
    counts: [u32; MOST_LANES],
}

impl<T: Activation> Panel<T> {
    const LANES: usize = lanes_of::<T>();

    fn used(&self) -> impl Iterator<Item = usize> + use<T> {
        let ids = self.ids;
        (0..Self::LANES).filter(move |&lane| ids[lane] != NONE)
    }

    fn free_lane(&self) -> Option<usize> {
        self.ids[..Self::LANES].iter().position(|&id| id == NONE)
    }

    fn lane(&mut self, lane: usize, width: usize) -> impl Iterator<Item = &mut T> {
        self.cells[Self::LANES..][..width * Self::LANES]
            .chunks_exact_mut(Self::LANES)
            .map(move |line| &mut line[lane % Self::LANES])
    }

    /// Moves a row to a list.
    fn unload(&mut self, lane: usize, width: usize, lists: &mut Lists<T>) {
        lists.add(std::mem::replace(&mut self.ids[lane], NONE), self.counts[lane] as usize + 1, |cols, values| {
            self.lane(lane, width).zip(0..).fold(0, |count, (cell, neuron)| {
                (cols[count], values[count]) = (neuron, std::mem::replace(cell, T::ZERO));
                count + usize::from(values[count] != T::ZERO)
            })
        });
    }
}

/// What one thread's batches share.
pub struct Workspace<T> {
    widest: usize,
    sums: Sums<T>,
    lists: Lists<T>,
    spare: Vec<Buffer<T>>,
    live: Vec<u16>,
}

impl<T: Activation> Workspace<T> {
    pub fn new(widest: usize) -> Result<Self> {
        Ok(Self { widest, sums: Sums::new(widest)?, lists: Lists::default(), spare: Vec::new(), live: Vec::new() })
    }

    /// A panel's cells, of which only line 0 is sure to be zeros.
    fn cells(&mut self) -> Result<Buffer<T>> {
        Ok(self.spare.pop().map_or_else(|| Buffer::filled((self.widest + 1) * lanes_of::<T>(), T::ZERO), Ok)?)
    }
}

#[derive(Default)]
pub struct Batch<T> {
    pub lists: Lists<T>,
    panels: Vec<Panel<T>>,
}

impl<T: Activation> Batch<T> {
    const LANES: usize = lanes_of::<T>();

    fn rows_in_panels(&self) -> usize {
        self.panels.iter().map(|panel| panel.used().count()).sum()
    }

    pub fn rows(&self) -> usize {
        self.lists.rows.len() + self.rows_in_panels()
    }

    /// Takes over the rows of a batch that has come as far.
    pub fn merge(&mut self, mut other: Self) {
        self.lists.append(&other.lists);
        self.panels.append(&mut other.panels);
    }

    /// The first free lane of the panels, after a new one is added if there is none.
    fn free_lane(&mut self, width: usize, space: &mut Workspace<T>) -> Result<(&mut Panel<T>, usize)> {
        let free = self.panels.iter().enumerate().rev().find_map(|(place, panel)| Some((place, panel.free_lane()?)));
        let (place, lane) = free.unwrap_or((self.panels.len(), 0));
        if free.is_none() {
            let mut cells = space.cells()?;
            cells[..(width + 1) * Self::LANES].fill(T::ZERO);
            self.panels.push(Panel { cells, ids: [NONE; MOST_LANES], counts: [0; MOST_LANES] });
        }
        Ok((&mut self.panels[place], lane))
    }

    /// Moves each row to the form in which `layer` will be faster, and empties as many panels as it can.
    fn arrange(&mut self, layer: &Layer<T>, space: &mut Workspace<T>) -> Result<()> {
        let (width, enough) = (layer.rows.rows(), layer.dense_from);
        let listed = self.lists.rows.iter().map(|(_, entries)| entries.len()).filter(|&count| count >= enough);
        let in_panels = self.panels.iter().flat_map(|panel| panel.used().map(|lane| panel.counts[lane] as usize));
        // A panel takes as long for one row as for all. A row leaves later than it enters, so as not to go to and fro.
        let panels_worth = (listed.sum::<usize>() + in_panels.sum::<usize>()) as f64 / (enough * Self::LANES) as f64;
        for panel in &mut self.panels {
            for lane in panel.used() {
                if panels_worth < 0.5 || (panel.counts[lane] as usize) < enough / 3 {
                    panel.unload(lane, width, &mut self.lists);
                }
            }
        }
        if panels_worth >= 1.0 {
            let mut lists = std::mem::take(&mut self.lists);
            for (id, entries) in &lists.rows {
                let (neurons, ys) = lists.entries(entries);
                // A stored zero lets a positive bias through, and a panel could not tell it from no entry.
                if entries.len() >= enough && !(layer.has_positive_bias && ys.contains(&T::ZERO)) {
                    let (panel, lane) = self.free_lane(width, space)?;
                    (panel.ids[lane], panel.counts[lane]) = (*id, entries.len() as u32);
                    neurons
                        .iter()
                        .zip(ys)
                        .for_each(|(&neuron, &y)| panel.cells[(neuron as usize + 1) * Self::LANES + lane] = y);
                } else {
                    self.lists.rows.push((*id, entries.clone()));
                }
            }
            std::mem::swap(&mut lists.rows, &mut self.lists.rows);
            self.lists = lists;
        }
        self.panels.sort_by_cached_key(|panel| std::cmp::Reverse(panel.used().count()));
        let needed = self.rows_in_panels().div_ceil(Self::LANES);
        for mut emptied in self.panels.split_off(needed) {
            for from in emptied.used() {
                let (panel, to) = self.free_lane(width, space)?;
                (panel.ids[to], panel.counts[to]) = (emptied.ids[from], emptied.counts[from]);
                panel.lane(to, width).zip(emptied.lane(from, width)).for_each(|(to, from)| *to = *from);
            }
            space.spare.push(emptied.cells);
        }
        Ok(())
    }

    /// Takes every row through a layer, and drops those that it leaves without entries.
    pub fn step(&mut self, layer: &Layer<T>, clamp: T, space: &mut Workspace<T>) -> Result<()> {
        self.arrange(layer, space)?;
        let [inputs, outputs] = [layer.rows.rows(), layer.rows.cols()].map(|width| (width + 1) * Self::LANES);
        for panel in &mut self.panels {
            let mut next = space.cells()?;
            let (input, output) = (&panel.cells[..inputs], &mut next[..outputs]);
            T::pull(&layer.columns, clamp, input, output);
            panel.counts = Isa::current().vectorize(
                #[inline(always)]
                || {
                    if layer.has_positive_bias {
                        layer.columns.silence(input, output, &mut space.live);
                    }
                    census(output)
                },
            );
            panel.used().filter(|&lane| panel.counts[lane] == 0).for_each(|lane| panel.ids[lane] = NONE);
            space.spare.push(std::mem::replace(&mut panel.cells, next));
        }
        space.lists.clear();
        with_cpu!(Isa::current(), cpu => cpu.vectorize(
            #[inline(always)]
            || space.sums.push(cpu, layer, clamp, &self.lists, &mut space.lists),
        ));
        std::mem::swap(&mut self.lists, &mut space.lists);
        Ok(())
    }

    /// Gives its panels back.
    pub fn discard(self, space: &mut Workspace<T>) {
        space.spare.extend(self.panels.into_iter().map(|panel| panel.cells));
    }

    /// Writes the rows numbered `ids`, which include all its own and have `width` columns.
    pub fn write(
        mut self,
        ids: std::ops::Range<usize>,
        width: usize,
        space: &mut Workspace<T>,
        out: &mut RowWriter<'_, T>,
    ) {
        #[derive(Clone, Copy)]
        enum Place {
            Dead,
            List(usize),
            Lane(usize, usize),
        }
        let mut places = vec![Place::Dead; ids.len()];
        for (row, (id, _)) in self.lists.rows.iter().enumerate() {
            places[*id as usize - ids.start] = Place::List(row);
        }
        for (number, panel) in self.panels.iter().enumerate() {
            panel.used().for_each(|lane| places[panel.ids[lane] as usize - ids.start] = Place::Lane(number, lane));
        }
        for place in places {
            let (cols, values) = match place {
                Place::Dead => (&[][..], &[][..]),
                Place::List(row) => self.lists.entries(&self.lists.rows[row].1),
                Place::Lane(number, lane) => {
                    space.lists.clear();
                    self.panels[number].unload(lane, width, &mut space.lists);
                    space.lists.entries(&space.lists.rows[0].1)
                }
            };
            out.row(cols, values);
        }
        self.discard(space);
    }
}
