//! The tiles that a contraction may take, and the default among them.

use std::time::{Duration, Instant};

use semilink_algebra::{Error, Result};
use semilink_program::contract::advice::DeviceProblem;
use semilink_program::contract::{DeviceTile, Schedule};

use super::groups::Groups;
use super::tile;
use crate::array::Array;
use crate::ring::Ring;
use crate::storage::Element;
use crate::{Device, RingKind};

const TILES: [DeviceTile; 12] = [
    DeviceTile::new([16, 16], [8, 8], 8),
    DeviceTile::new([16, 16], [8, 8], 16),
    DeviceTile::new([8, 16], [8, 8], 8),
    DeviceTile::new([16, 8], [8, 8], 8),
    DeviceTile::new([8, 8], [8, 8], 8),
    DeviceTile::new([16, 16], [8, 4], 8),
    DeviceTile::new([16, 16], [4, 8], 8),
    DeviceTile::new([16, 16], [4, 4], 16),
    DeviceTile::new([8, 16], [4, 4], 16),
    DeviceTile::new([8, 8], [4, 4], 8),
    DeviceTile::new([32, 2], [4, 4], 8),
    DeviceTile::new([2, 32], [4, 4], 8),
];

/// About as many threads as a large GPU needs to be busy.
pub(super) const BUSY: usize = 1 << 16;

pub(super) struct Problem {
    pub device: Device,
    pub ring: Ring,
    pub groups: Groups,
    key: String,
}

impl Problem {
    pub fn new(device: &Device, kind: RingKind, ring: Ring, groups: Groups) -> Self {
        let ([rows, cols], batch, depth) = (groups.lens(), groups.batch.cells(), groups.depth.cells());
        let sides = groups.sides.each_ref().map(|side| (tile::is_deep(&groups, side), side.bounds.len()));
        let key = format!("{} {kind:?} {batch}x{rows}x{cols}x{depth} {sides:?}", ring.dtype);
        Self { device: device.clone(), ring, groups, key }
    }

    fn refusal(&self, DeviceTile { threads, registers, depth, .. }: DeviceTile) -> Option<&'static str> {
        let (limits, bytes) = (self.device.0.limits, Element::from(self.ring.dtype).bytes);
        let threads_in_all = || threads[0] * threads[1];
        let staged = || (threads[0] * registers[0] + threads[1] * registers[1] + 8) * depth;
        Some(match () {
            _ if !registers.iter().all(|count| [4, 8].contains(count)) => "its registers must be 4 or 8 each way",
            _ if !(1..=32).contains(&depth) => "its depth must be from 1 to 32",
            _ if !threads.iter().all(|count| (1..=limits.threads).contains(count))
                || !(32..=limits.threads).contains(&threads_in_all()) =>
            {
                "its threads must be 32 or more, and no more than this GPU has in a workgroup"
            }
            _ if staged() * bytes + 16 > limits.shared => "it needs more memory than this GPU has for a workgroup",
            _ => return None,
        })
    }

    /// An estimate: the padded work, with the loads that go with it, over the share of the GPU that is busy.
    fn cost(&self, DeviceTile { threads, registers, .. }: DeviceTile) -> f64 {
        let [(rows, down), (cols, across)] = [0, 1].map(|side| {
            let extent = threads[side] * registers[side];
            (
                self.groups.lens()[side].next_multiple_of(extent) as f64,
                2.0 / registers[side] as f64 + 16.0 / extent as f64,
            )
        });
        let held = registers[0] * registers[1];
        let spills = held * Element::from(self.ring.dtype).bytes > 256;
        let all_threads = self.groups.batch.cells() as f64 * rows * cols / held as f64;
        rows * cols
            * (1.0 + down + across)
            * (BUSY as f64 / all_threads).max(1.0).sqrt()
            * if spills { 2.0 } else { 1.0 }
    }

    pub fn run(&self, schedule: Option<Schedule>) -> Result<Array> {
        let schedule = schedule.unwrap_or_else(|| self.schedules()[0]);
        let reason = match schedule {
            Schedule::Device(tile) => match self.refusal(tile) {
                None => return tile::run(self, tile),
                Some(reason) => reason,
            },
            _ => "it is for arrays on the CPU",
        };
        Err(Error::argument(format!("the schedule \"{schedule}\" is not valid here: {reason}")))
    }
}

impl DeviceProblem for Problem {
    fn key(&self) -> [&str; 2] {
        [&self.key, &self.device.adapter().name]
    }

    fn shapes(&self) -> String {
        let sides = |shape: &[usize]| Vec::from_iter(shape.iter().map(usize::to_string)).join("x");
        let ([rows, cols], batch) = (self.groups.lens(), Some(self.groups.batch.cells()).filter(|&batch| batch > 1));
        let matrices = |own: [usize; 2]| sides(&Vec::from_iter(batch.into_iter().chain(own)));
        let depth = self.groups.depth.cells();
        format!("{} * {} -> {} on the GPU", matrices([rows, depth]), matrices([depth, cols]), matrices([rows, cols]))
    }

    fn schedules(&self) -> Vec<Schedule> {
        let mut tiles = Vec::from_iter(TILES.into_iter().filter(|&tile| self.refusal(tile).is_none()));
        tiles.sort_by(|&a, &b| self.cost(a).total_cmp(&self.cost(b)));
        tiles.into_iter().map(Schedule::Device).collect()
    }

    fn time(&self, schedule: Schedule) -> Result<Duration> {
        self.device.wait()?;
        let start = Instant::now();
        self.run(Some(schedule)).and_then(|_| self.device.wait()).map(|()| start.elapsed())
    }
}
