//! Dense panels. A panel has a cache line for each neuron and a lane of it for each row, so that every weight is one
//! multiply-add on a whole line, whatever the layer's pattern. Line 0 is all zeros, and neuron `i` has line `i + 1`.

use std::cmp::Reverse;

use semilink_algebra::{Float, Result};
use semilink_kernel::lanes::{self, FloatLanes};
use semilink_kernel::{Buffer, Cpu};
use semilink_sparse::{Cells, Csr};

pub const LINE_BYTES: usize = 64;

/// The most lanes that a line has.
pub const MOST_LANES: usize = 16;

/// Neurons are summed this many at a time, so that enough multiply-adds are under way.
const GROUP: usize = 4;

pub const fn lanes_of<T>() -> usize {
    LINE_BYTES / size_of::<T>()
}

/// One incoming weight for each neuron of a group. A neuron that has run out reads line 0.
struct Tap<T> {
    lines: [u32; GROUP],
    weights: [T; GROUP],
}

struct Group<T> {
    lines: [u32; GROUP],
    biases: [T; GROUP],
    taps: usize,
}

/// A layer's weights by the neuron that they lead to, with neurons of like degree grouped.
pub struct Columns<T> {
    groups: Buffer<Group<T>>,
    taps: Buffer<Tap<T>>,
}

impl<T: Float> Columns<T> {
    pub fn new(transposed: &Csr<T>, biases: &[T]) -> Result<Self> {
        let (rows, weights) = (transposed.pattern().compressed()?, transposed.values());
        let mut neurons = Buffer::from_fn(rows.rows(), |neuron| neuron)?;
        neurons.sort_by_key(|&neuron| Reverse(rows.range(neuron).len()));
        let mut groups = Buffer::with_capacity(neurons.len().div_ceil(GROUP))?;
        let mut taps =
            Buffer::with_capacity(neurons.iter().step_by(GROUP).map(|&first| rows.range(first).len()).sum())?;
        for some in neurons.chunks(GROUP) {
            // The last group does its last neuron more than once.
            let members: [usize; GROUP] = lanes::from_fn(|i| some[i.min(some.len() - 1)]);
            let count = rows.range(members[0]).len();
            groups.push(Group {
                lines: members.map(|neuron| neuron as u32 + 1),
                biases: members.map(|neuron| biases[neuron]),
                taps: count,
            });
            taps.extend_with(count, |tap| {
                let entries = members.map(|neuron| rows.range(neuron).nth(tap));
                Tap {
                    lines: entries.map(|entry| entry.map_or(0, |entry| rows.indices()[entry] + 1)),
                    weights: entries.map(|entry| entry.map_or(T::ZERO, |entry| weights[entry])),
                }
            });
        }
        Ok(Self { groups, taps })
    }

    fn each(&self) -> impl Iterator<Item = (&Group<T>, &[Tap<T>])> {
        let mut rest = &self.taps[..];
        self.groups.iter().map(move |group| (group, rest.split_off(..group.taps).expect("each group has its taps")))
    }

    /// Clears the cells of `output` that no entry of `input` leads to. A bias does not reach those.
    #[inline(always)]
    pub fn silence(&self, input: &[T], output: &mut [T], live: &mut Vec<u16>) {
        let width = lanes_of::<T>();
        let bits =
            |line: &[T]| line.iter().enumerate().fold(0, |bits, (lane, &y)| bits | u16::from(y != T::ZERO) << lane);
        live.clear();
        live.extend(input.chunks_exact(width).map(bits));
        for (group, taps) in self.each() {
            let reached = taps
                .iter()
                .fold([0; GROUP], |all, tap| lanes::zip(all, tap.lines, |all, line| all | live[line as usize]));
            for (line, reached) in group.lines.into_iter().zip(reached) {
                for (lane, y) in output[line as usize * width..][..width].iter_mut().enumerate() {
                    *y = if reached >> lane & 1 == 1 { *y } else { T::ZERO };
                }
            }
        }
    }
}

/// One layer on one panel, whose lines are `V` vectors of `N` lanes.
#[inline(always)]
pub fn pull<C: Cpu, T: Float, const N: usize, const V: usize>(
    cpu: C,
    columns: &Columns<T>,
    clamp: T,
    input: &[T],
    output: &mut [T],
) {
    let input = input.as_chunks::<N>().0.as_chunks::<V>().0;
    let output = output.as_chunks_mut::<N>().0.as_chunks_mut::<V>().0;
    for (group, taps) in columns.each() {
        let mut sums = [[[T::ZERO; N]; V]; GROUP];
        for tap in taps {
            for ((sums, line), weight) in sums.iter_mut().zip(tap.lines).zip(tap.weights) {
                for (sum, &y) in sums.iter_mut().zip(&input[line as usize]) {
                    *sum = FloatLanes::mul_add(cpu, y, [weight; N], *sum);
                }
            }
        }
        for ((sums, line), bias) in sums.into_iter().zip(group.lines).zip(group.biases) {
            for (sum, y) in sums.into_iter().zip(&mut output[line as usize]) {
                let positive = FloatLanes::greater(cpu, [T::ZERO; N], FloatLanes::add(cpu, sum, [bias; N]));
                *y = FloatLanes::lesser(cpu, [clamp; N], positive);
            }
        }
    }
}

/// How many entries each lane of a panel has.
#[inline(always)]
pub fn census<T: Float>(panel: &[T]) -> [u32; MOST_LANES] {
    let mut counts = [0; MOST_LANES];
    for line in panel.chunks_exact(lanes_of::<T>()) {
        counts.iter_mut().zip(line).for_each(|(count, &y)| *count += u32::from(y != T::ZERO));
        lanes::keep_in_memory(&mut counts);
    }
    counts
}
