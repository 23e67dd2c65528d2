//! The fused path of a sparse network against its form in two semirings.

use fastrand::Rng;
use semilink::nn::{Activation, Bias, SparseNetwork};
use semilink::op::First;
use semilink::{Assoc, AssocVector, Context, Number, Rowwise, Sparse, SparseVector};
use semilink_kernel::Isa;

/// Each row has up to as many entries as `count` says.
fn random<T: Activation>(
    rng: &mut Rng,
    shape: [u64; 2],
    count: impl Fn(u64) -> u64,
    value: impl Fn(&mut Rng) -> f64,
) -> Sparse<T> {
    let rows = (0..shape[0]).flat_map(|row| (0..count(row)).map(move |_| row));
    let triples: Vec<_> = rows.map(|row| (row, rng.u64(..shape[1]), value(rng).cast())).collect();
    Sparse::from_triples_with(shape, triples, First).unwrap()
}

/// Layers of odd widths, and inputs from empty to full.
fn case<T: Activation>(seed: u64, value: fn(&mut Rng) -> f64) -> (SparseNetwork<Sparse<T>>, Sparse<T>) {
    let mut rng = Rng::with_seed(seed);
    let (scale, fan) = ([9, 70, 300, 3000][seed as usize % 4], 1 + seed % 5 * 2);
    let widths: Vec<_> = (0..=1 + seed % 9).map(|_| rng.u64(scale / 2..scale)).collect();
    let layers: Vec<_> =
        widths.windows(2).map(|pair| random(&mut rng, [pair[0], pair[1]], |row| fan + row % 3 - 1, value)).collect();
    let biases = layers.iter().map(|layer| match rng.u8(..4) {
        0 => Bias::PerNeuron(random::<T>(&mut rng, [1, layer.shape()[1]], |_| scale, value).row(0)),
        choice => Bias::Uniform((f64::from(choice) * 2.0 - 5.0).cast()),
    });
    let network = SparseNetwork::with_biases(layers.iter().zip(biases), Some(6.0.cast())).unwrap();
    let count = |row: u64| [0, 1, 2, scale / 30, scale / 4, scale][(row * row % 11 + seed) as usize % 6];
    (network, random(&mut rng, [[1, 37, 1500][seed as usize % 3].min(600_000 / scale), widths[0]], count, value))
}

/// Small whole numbers, so that every sum is exact. Some are stored zeros.
fn whole(rng: &mut Rng) -> f64 {
    rng.i8(-2..4).into()
}

fn fused_is_the_two_semirings<T: Activation>() {
    let mut entries = 0;
    for seed in 0..36 {
        let (network, inputs) = case::<T>(seed, whole);
        let expected = network.infer_unfused(&inputs).unwrap();
        for (isa, threads) in Isa::available().into_iter().zip([3, 1, 2]) {
            let (found, live) = Context::default()
                .with_isa(isa)
                .with_threads(threads)
                .run(|| (network.infer(&inputs), network.live_rows(&inputs)));
            assert_eq!(found.unwrap(), expected, "{seed} at {isa:?}");
            assert_eq!(live.unwrap().last(), Some(&(expected.pattern().sum_axis(Rowwise).nnz() as u64)));
        }
        entries += expected.nnz();
    }
    assert!(entries > 100_000);
}

#[test]
fn the_fused_path_is_the_two_semirings() {
    fused_is_the_two_semirings::<f32>();
    fused_is_the_two_semirings::<f64>();
}

#[test]
fn a_row_has_the_same_bits_alone_and_in_a_batch() {
    for (seed, isa) in (1..24).step_by(3).flat_map(|seed| Isa::available().into_iter().map(move |isa| (seed, isa))) {
        let (network, inputs) = case::<f32>(seed, |rng| 3.0 * rng.f64() - 1.0);
        Context::default().with_isa(isa).run(|| {
            let together = network.infer(&inputs).unwrap();
            assert!((&together - &network.infer_unfused(&inputs).unwrap()).map(f32::abs).max() < 1e-2);
            (0..inputs.shape()[0])
                .for_each(|row| assert_eq!(network.infer(&inputs.row(row)).unwrap(), together.row(row)));
        });
    }
}

#[test]
fn nan_reaches_only_the_neurons_that_it_feeds() {
    let weights = Sparse::from_triples([4, 4], (0..4).flat_map(|i| [(i, i, 1.0f32), (i, (i + 1) % 4, 0.0)])).unwrap();
    let network = SparseNetwork::new([&weights], 0.0, Some(32.0)).unwrap();
    let inputs =
        Sparse::full([40, 4], 1.0).map_indexed(|row, col, one| if (row, col) == (17, 1) { f32::NAN } else { one });
    for outputs in [network.infer(&inputs), network.infer_unfused(&inputs)] {
        assert!(outputs.unwrap().select(|y| y.is_nan()).iter().map(|(row, col, _)| (row, col)).eq([(17, 1), (17, 2)]));
    }
}

#[test]
fn layers_and_inputs_line_up_by_key_or_by_far_position() {
    let first =
        Assoc::<str, str, f64>::from_triples([("ear", "cat", 2.0), ("ear", "dog", 1.0), ("fin", "cod", 3.0)]).unwrap();
    let second = Assoc::from_triples([("cat", "pet", 1.0), ("dog", "pet", 1.0), ("yak", "wild", 1.0)]).unwrap();
    let biases = [Bias::PerNeuron(AssocVector::from_pairs([("dog", 0.5), ("emu", 9.0)]).unwrap()), Bias::Uniform(-1.0)];
    let network = SparseNetwork::with_biases([&first, &second].into_iter().zip(biases), None).unwrap();
    let inputs = Assoc::<i32, str, f64>::from_triples([(7, "ear", 2.0), (7, "horn", 1.0), (8, "fin", 1.0)]).unwrap();
    assert!(network.infer(&inputs).unwrap().iter().eq([(&7, "pet", &5.5)]));
    assert_eq!(network.live_rows(&inputs).unwrap(), [2, 1]);

    let far = 1 << 50;
    let wide = Sparse::from_triples([u64::MAX; 2], [(3, far, 2.0), (far, 9, 4.0)]).unwrap();
    let input = SparseVector::from_pairs(u64::MAX, [(3, 1.0), (4, 1.0)]).unwrap();
    assert!(SparseNetwork::new([&wide, &wide], 0.0, None).unwrap().infer(&input).unwrap().iter().eq([(9, &8.0)]));
}

#[test]
fn a_network_that_makes_no_sense_is_refused() {
    let (wide, endless) = (Sparse::full([2, 3], 1.0f32), Sparse::full([3, 3], f32::INFINITY));
    let message = |layers: &[&Sparse<f32>], clamp| {
        SparseNetwork::new(layers.iter().copied(), 0.0, clamp).unwrap_err().to_string()
    };
    assert_eq!(message(&[], None), "a network needs at least one layer");
    assert_eq!(message(&[&wide, &wide], None), "layer 2 has 2 rows, but the one before has 3 columns");
    assert_eq!(message(&[&wide, &endless], None), "layer 2 has a weight of inf, but each must be finite");
    assert_eq!(message(&[&wide], Some(0.0)), "the clamp must be above 0, not 0.0");
    let error = SparseNetwork::new([&wide], 0.0, None).unwrap().infer(&wide).unwrap_err();
    assert_eq!(error.to_string(), "each input has 3 columns, but the first layer has 2 rows");
}
