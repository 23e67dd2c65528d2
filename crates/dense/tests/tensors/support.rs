//! Seeded inputs, and running a check on every SIMD level and on several threads.

use std::fmt::Debug;

use fastrand::Rng;
use semilink::{Context, Element, Float, Index, Tensor};
use semilink_kernel::Isa;

/// The result of `work`, whose `form` must be the same on every level and number of threads.
pub fn on_every_machine<R: Debug, F: PartialEq>(work: impl Fn() -> R, form: impl Fn(&R) -> F) -> R {
    let first = Context::default().with_threads(1).run(&work);
    let expected = form(&first);
    for (isa, threads) in Isa::available().into_iter().zip([3, 1, 2]) {
        let other = Context::default().with_isa(isa).with_threads(threads).run(&work);
        assert!(form(&other) == expected, "{isa:?} on {threads} threads gives {other:?}, not {first:?}");
    }
    first
}

/// Every cell, in a form in which NaN equals itself and no two other floats are equal.
pub fn cells<T: Debug>(tensor: &Tensor<T>) -> String {
    format!("{:?} {:?}", tensor.shape(), tensor.iter().collect::<Vec<_>>())
}

/// Like [`cells`], and far quicker than printing many floats.
pub fn bits<T: Float>(tensor: &Tensor<T>) -> (Vec<usize>, Vec<Option<u64>>) {
    let of_cell = |cell: &T| Some(cell.cast::<f64>()).filter(|value| !value.is_nan()).map(f64::to_bits);
    (tensor.shape().to_vec(), tensor.iter().map(of_cell).collect())
}

/// A tensor of `shape` whose axes lie in memory in any order, some reversed and some with gaps.
pub fn random_view<T: Element>(rng: &mut Rng, shape: &[usize], mut value: impl FnMut(&mut Rng) -> T) -> Tensor<T> {
    let mut order: Vec<_> = (0..shape.len()).collect();
    let plain = rng.u8(..3) == 0;
    if !plain {
        rng.shuffle(&mut order);
    }
    let steps: Vec<i64> = shape.iter().map(|_| if plain { 1 } else { [1, 1, 1, -1, 2][rng.usize(..5)] }).collect();
    let stored: Vec<_> = order.iter().map(|&axis| shape[axis] * steps[axis].unsigned_abs() as usize).collect();
    let back: Vec<_> = (0..shape.len()).map(|axis| order.iter().position(|&a| a == axis).unwrap() as isize).collect();
    let slices: Vec<_> = steps.iter().map(|&step| Index::step(.., step)).collect();
    Tensor::from_fn(stored, |_| value(rng)).permute_dims(back).slice(&slices[..])
}

/// Up to four axes, with lengths on both sides of the vector, block and task sizes.
pub fn random_shape(rng: &mut Rng, most_cells: usize) -> Vec<usize> {
    const SIDES: [usize; 16] = [0, 1, 1, 2, 3, 4, 5, 7, 16, 17, 33, 64, 130, 1023, 4100, 20_000];
    loop {
        let shape: Vec<_> = (0..rng.usize(..=4)).map(|_| SIDES[rng.usize(..SIDES.len())]).collect();
        if shape.iter().map(|&side| side.max(1)).product::<usize>() <= most_cells {
            return shape;
        }
    }
}

/// Whole numbers, which are exact in any order of addition.
pub fn small(rng: &mut Rng) -> f32 {
    f32::from(rng.i8(-9..=9))
}

/// The plain twin of a reduction: `reduce` gets each line in row-major order.
pub fn each_line<T: Element, U: Element>(tensor: &Tensor<T>, axes: &[isize], reduce: impl Fn(&[T]) -> U) -> Tensor<U> {
    let kept: Vec<_> = (0..tensor.ndim() as isize).filter(|axis| !axes.contains(axis)).collect();
    let values = tensor.permute_dims([&kept, axes].concat()).to_vec();
    let side = |&axis: &isize| tensor.shape()[axis as usize];
    let (shape, len): (Vec<_>, usize) = (kept.iter().map(side).collect(), axes.iter().map(side).product());
    Tensor::from_vec(&shape, (0..shape.iter().product()).map(|i: usize| reduce(&values[i * len..][..len])).collect())
}

pub fn random_axes(rng: &mut Rng, rank: usize) -> Vec<isize> {
    (0..rank as isize).filter(|_| rng.bool()).collect()
}

/// Any tiled schedule with this algorithm. Many are not valid for a given program.
pub fn random_schedule(rng: &mut Rng, algorithm: &str) -> semilink::Schedule {
    let mut any = |words: &[&'static str]| words[rng.usize(..words.len())];
    let [rows, cols, depth] = [(); 3].map(|()| any(&["1", "2", "3", "5", "8", "13", "16", "33", "100", "65536"]));
    let [outer, inner] = [(); 2].map(|()| any(&["rows", "cols"]));
    let (lanes, pack) = match algorithm {
        "direct" => (any(&["right", "right", "left", "batch", "depth"]), any(&["none", "rows", "cols", "both"])),
        _ => ("right", "both"),
    };
    let tile = format!("{}x{}", any(&["1", "2", "3", "4", "5", "6", "7", "8"]), any(&["1", "1", "2", "3", "4"]));
    let loops = format!("outer={outer} inner={inner} parallel={}", any(&["0", "1", "2"]));
    format!("v1 {algorithm} lanes={lanes} tile={tile} block={rows}x{cols}x{depth} {loops} pack={pack}").parse().unwrap()
}
