//! Random workloads to train on.

use fastrand::Rng;
use semilink_algebra::Result;

use crate::workload::TWELVE;
use crate::{Space, Workload};

/// Multiply-adds: enough to time well, and few enough to time many.
const STEPS: std::ops::Range<usize> = 1_500_000..160_000_000;

fn pick<T: Copy>(rng: &mut Rng, choices: &[T]) -> T {
    choices[rng.usize(..choices.len())]
}

/// Evenly spread in its logarithm.
fn between(rng: &mut Rng, least: usize, most: usize) -> usize {
    (least as f64 * (most as f64 / least as f64).powf(rng.f64())).round() as usize
}

fn channels(rng: &mut Rng) -> usize {
    let usual =
        [16, 24, 32, 32, 48, 64, 64, 64, 96, 128, 128, 128, 160, 192, 256, 256, 256, 320, 384, 512, 512, 768, 1024];
    if rng.f64() < 0.15 { between(rng, 8, 400) } else { pick(rng, &usual) }
}

/// Each of these fields, with its chance.
fn sometimes(rng: &mut Rng, fields: &[(f64, &str)]) -> String {
    fields.iter().filter(|field| rng.f64() < field.0).map(|field| format!(" {}", field.1)).collect()
}

fn convolution(rng: &mut Rng, space: Space) -> Option<String> {
    let sides =
        [6, 7, 7, 8, 10, 12, 14, 14, 14, 16, 20, 24, 28, 28, 28, 32, 40, 48, 56, 56, 64, 96, 112, 160, 192, 224];
    let side = if rng.f64() < 0.15 { between(rng, 5, 100) } else { pick(rng, &sides) };
    let is_first_layer = side >= 96 && rng.f64() < 0.7;
    let inputs = if is_first_layer { pick(rng, &[1, 3, 3, 3, 4]) } else { channels(rng) };
    let kernel = pick(rng, if is_first_layer { &[3, 5, 7, 7] } else { &[1, 1, 1, 3, 3, 3, 3, 3, 5] });
    let (mut outputs, stride) = (channels(rng), pick(rng, &[1, 1, 1, 2, 2]));
    let (mut groups, mut dilation, mut batch) = (1, 1, 1);
    match rng.u32(..25) {
        _ if space == Space::Qast => {}
        0 if kernel > 1 => (groups, outputs) = (inputs, inputs),
        1 => groups = pick(rng, &[2, 4, 8]),
        2 if kernel > 1 => dilation = 2,
        3 | 4 => batch = pick(rng, &[2, 4, 8]),
        _ => {}
    }
    let steps = batch * side.div_ceil(stride).pow(2) * inputs / groups * outputs * kernel * kernel;
    let is_reserved = TWELVE.contains(&[side, inputs, outputs, kernel, stride]);
    if is_reserved || !STEPS.contains(&steps) || inputs % groups + outputs % groups > 0 {
        return None;
    }
    let images = if space == Space::Tiled && rng.f64() < 0.15 {
        format!("{batch}x{side}x{side}x{inputs} layout=NHWC")
    } else {
        format!("{batch}x{inputs}x{side}x{side}")
    };
    let (weights, padding) = (format!("{outputs}x{}x{kernel}x{kernel}", inputs / groups), dilation * (kernel / 2));
    let options =
        [(0.25, "bias=true relu=true"), (0.1, "packed=false"), (0.07, "dtype=float64"), (0.04, "semiring=min.+")];
    let options = sometimes(rng, if space == Space::Tiled { &options } else { &[] });
    let sliding = format!("stride={stride} padding={padding} dilation={dilation} groups={groups}");
    Some(format!("conv2d images={images} weights={weights} {sliding}{options}"))
}

fn product(rng: &mut Rng) -> Option<String> {
    let [rows, depth, cols] = [(); 3].map(|()| match rng.u32(..3) {
        0 => 1 << rng.u32(2..13),
        1 => between(rng, 1, 400) * 8,
        _ => between(rng, 1, 4000),
    });
    if !STEPS.contains(&(rows * depth * cols)) || rows * depth + depth * cols + rows * cols > 6 << 20 {
        return None;
    }
    let text = match rng.u32(..6) {
        0 => format!("matmul a={depth}x{rows} b={depth}x{cols} transpose=a"),
        1 => format!("matmul a={rows}x{depth} b={cols}x{depth} transpose=b"),
        2 => format!("linear inputs={rows}x{depth} weights={cols}x{depth} bias=true"),
        _ => format!("matmul a={rows}x{depth} b={depth}x{cols}"),
    };
    Some(text + &sometimes(rng, &[(0.35, "dtype=float64"), (0.1, "semiring=min.+")]))
}

/// Convolutions and, in the tiled space, products. None has the shape of one of ResNet-18's twelve.
pub fn random_workloads(count: usize, space: Space, seed: u64) -> Result<Vec<Workload>> {
    let mut rng = Rng::with_seed(seed);
    let workload = |number| {
        let is_product = space == Space::Tiled && rng.f64() < 0.25;
        let mut texts =
            std::iter::repeat_with(|| if is_product { product(&mut rng) } else { convolution(&mut rng, space) });
        Workload::parse(&format!("R{seed}-{number}"), &texts.find_map(|text| text).expect("it never ends"))
    };
    (1..=count).map(workload).collect()
}
