//! Dense f32 kernels beside ndarray and a plain loop, on one core, with the answers checked first.
//!
//! `cargo bench -- sum` runs the rows whose name contains `sum`; `cargo bench -- --isa=AVX2` runs
//! Semilink and the peak at a lower SIMD level.

mod timing;

use std::hint::black_box;

use ndarray::{Array2, Axis, Zip};
use semilink::semiring::{MinPlus, PlusTimes};
use semilink::{Context, Tensor};
use semilink_kernel::Isa;
use semilink_kernel::probe::fma_chains;
use semilink_program::AnyTensor;
use semilink_program::formula::{BinaryKind, Formula, ReduceKind, UnaryKind};
use semilink_program::reduce::Along;
use timing::{Rival, race, rival, seconds};

/// The same values for each rival, each in an allocation of its own making.
struct Data {
    ours: Tensor<f32>,
    theirs: Array2<f32>,
    plain: Vec<f32>,
}

impl Data {
    fn random(rows: usize, cols: usize, seed: u64) -> Self {
        let mut state = seed;
        let ours = Tensor::from_fn([rows, cols], |_| {
            state = state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
            (state >> 40) as f32 / (1 << 24) as f32 - 0.25
        });
        Self { theirs: Array2::from_shape_vec((rows, cols), ours.to_vec()).unwrap(), plain: ours.to_vec(), ours }
    }
}

fn assert_close<'a>(found: impl IntoIterator<Item = &'a f32>, expected: &[f32]) {
    let found: Vec<_> = found.into_iter().collect();
    assert_eq!(found.len(), expected.len());
    // The plain loops add in f32, which drifts by a few percent over millions of terms.
    let close = |(found, expected): (&&f32, &f32)| (*found - expected).abs() <= 0.03 * expected.abs().max(0.01);
    assert!(found.iter().zip(expected).all(close), "the rivals disagree");
}

/// The first rival is Semilink.
fn print_times(name: &str, rivals: &[Rival<'_>], times: &[f64]) {
    println!("{name}");
    for (rival, &time) in rivals.iter().zip(times) {
        println!("  {:<28}{:>12}{:>9.2}x", rival.name, seconds(time), time / times[0]);
    }
}

fn report(name: &str, rivals: &mut [Rival<'_>]) {
    let times = race(rivals);
    print_times(name, rivals, &times);
}

fn sum(name: &str, rows: usize, cols: usize) {
    let a = Data::random(rows, cols, 1);
    let exact = a.plain.iter().map(|&value| f64::from(value)).sum::<f64>() as f32;
    let plain = || black_box(&a.plain).iter().sum::<f32>();
    assert_close(&[a.ours.sum(), a.theirs.sum(), plain()], &[exact; 3]);
    let mut rivals = [
        rival("semilink", || black_box(&a.ours).sum()),
        rival("ndarray", || black_box(&a.theirs).sum()),
        rival("plain loop", plain),
    ];
    report(name, &mut rivals);
}

fn fused(name: &str, rows: usize, cols: usize) {
    let [a, b, c] = [1, 2, 3].map(|seed| Data::random(rows, cols, seed));
    let typed = || (&a.ours * &b.ours + &c.ours).relu().sum_axis(0);
    let run_time = || {
        let [a, b, c] = [&a, &b, &c].map(|data| Formula::from(AnyTensor::from(data.ours.as_strided().clone())));
        let formula = a.binary(BinaryKind::Multiply, b)?.binary(BinaryKind::Add, c)?.unary(UnaryKind::Relu)?;
        formula.reduce(ReduceKind::Sum, Along { axes: Some(&[0]), keep_dims: false })?.to_typed::<f32>()
    };
    let operators = || (&a.theirs * &b.theirs + &c.theirs).mapv_into(|x| x.max(0.0)).sum_axis(Axis(0));
    let zipped = || {
        let mut sums = ndarray::Array1::<f32>::zeros(cols);
        Zip::from(a.theirs.rows()).and(b.theirs.rows()).and(c.theirs.rows()).for_each(|a, b, c| {
            Zip::from(&mut sums).and(a).and(b).and(c).for_each(|sum, a, b, c| *sum += (a * b + c).max(0.0));
        });
        sums
    };
    let plain = || {
        let mut sums = vec![0.0f32; cols];
        for ((a, b), c) in a.plain.chunks(cols).zip(b.plain.chunks(cols)).zip(c.plain.chunks(cols)) {
            sums.iter_mut().zip(a).zip(b).zip(c).for_each(|(((sum, a), b), c)| *sum += (a * b + c).max(0.0));
        }
        sums
    };
    let expected = plain();
    assert_close(typed().iter(), &expected);
    assert_close(run_time().unwrap().iter(), &expected);
    assert_close(&operators(), &expected);
    assert_close(&zipped(), &expected);
    let mut rivals = [
        rival("semilink", typed),
        rival("semilink, built at run time", run_time),
        rival("ndarray, operators", operators),
        rival("ndarray, fused with Zip", zipped),
        rival("plain loop", plain),
    ];
    report(name, &mut rivals);
}

/// The i-k-j loop, which the compiler vectorises.
fn plain_product(a: &[f32], b: &[f32], n: usize, zero: f32, step: impl Fn(f32, f32, f32) -> f32) -> Vec<f32> {
    let mut c = vec![zero; n * n];
    for (c, a) in c.chunks_mut(n).zip(a.chunks(n)) {
        for (&a, b) in a.iter().zip(b.chunks(n)) {
            c.iter_mut().zip(b).for_each(|(c, &b)| *c = step(*c, a, b));
        }
    }
    c
}

fn product(
    name: &str,
    side: usize,
    ours: impl Fn(&Data, &Data) -> Tensor<f32>,
    theirs: impl Fn(&Data, &Data) -> Array2<f32>,
    plain: impl Fn(&Data, &Data) -> Vec<f32>,
) {
    let [a, b] = [1, 2].map(|seed| Data::random(side, side, seed));
    let expected = plain(&a, &b);
    assert_close(ours(&a, &b).iter(), &expected);
    assert_close(&theirs(&a, &b), &expected);
    let mut rivals = [
        rival("semilink", || ours(&a, &b)),
        rival("ndarray", || theirs(&a, &b)),
        rival("plain loop", || plain(&a, &b)),
        rival("FMA chains", fma_chains),
    ];
    let times = race(&mut rivals);
    print_times(name, &rivals[..3], &times);
    let (rate, peak) = (2.0 * (side as f64).powi(3) / times[0], fma_chains().unwrap() / times[3]);
    println!("  {:.1} GFLOP/s: {:.0}% of the FMA peak of {:.1}", rate / 1e9, 100.0 * rate / peak, peak / 1e9);
}

fn plus_times(name: &str, side: usize, _: usize) {
    product(
        name,
        side,
        |a, b| a.ours.matmul(&b.ours, PlusTimes),
        |a, b| a.theirs.dot(&b.theirs),
        |a, b| plain_product(&a.plain, &b.plain, side, 0.0, |sum, a, b| sum + a * b),
    );
}

fn min_plus(name: &str, side: usize, _: usize) {
    // The form of `min` that vectorises best. It ignores NaN, which Semilink does not.
    let step = |sum: f32, a: f32, b: f32| if a + b < sum { a + b } else { sum };
    // ndarray has no semirings: this is the same loop on its types.
    let theirs = |a: &Data, b: &Data| {
        let mut c = Array2::from_elem((side, side), f32::INFINITY);
        Zip::from(c.rows_mut()).and(a.theirs.rows()).for_each(|mut c, a| {
            Zip::from(a).and(b.theirs.rows()).for_each(|&a, b| c.zip_mut_with(&b, |c, &b| *c = step(*c, a, b)));
        });
        c
    };
    product(
        name,
        side,
        |a, b| a.ours.matmul(&b.ours, MinPlus),
        theirs,
        |a, b| plain_product(&a.plain, &b.plain, side, f32::INFINITY, step),
    );
}

type Row = (&'static str, fn(&str, usize, usize), &'static [(usize, usize)]);

const ROWS: [Row; 4] = [
    ("sum(a)", sum, &[(64, 64), (300, 300), (4000, 4000)]),
    ("sum(relu(a*b + c), axis=0)", fused, &[(300, 300), (4000, 4000), (2_000_000, 4)]),
    ("a +.* b", plus_times, &[(100, 100), (1024, 1024)]),
    ("a min.+ b", min_plus, &[(100, 100), (1024, 1024)]),
];

fn main() {
    let arguments: Vec<_> = std::env::args().skip(1).collect();
    let isa = arguments.iter().find_map(|argument| argument.strip_prefix("--isa=")).map_or(Isa::best(), |name| {
        let levels = Isa::available();
        *levels.iter().find(|isa| isa.name() == name).unwrap_or_else(|| panic!("this CPU has {levels:?}"))
    });
    let filter = arguments.iter().find(|argument| !argument.starts_with("--")).map_or("", String::as_str);
    println!("f32, one thread, {isa:?}. Median time per call, and as a multiple of Semilink's.\n");
    Context::default().with_threads(1).with_isa(isa).run(|| {
        for (name, run, shapes) in ROWS {
            for &(rows, cols) in shapes {
                let name = format!("{name}, {rows} x {cols}");
                if name.contains(filter) {
                    run(&name, rows, cols);
                }
            }
        }
    });
}
