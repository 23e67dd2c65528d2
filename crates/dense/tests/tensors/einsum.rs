//! `einsum` and `tensordot`, against one loop over all the indices.

use std::fmt::Debug;

use fastrand::Rng;
use semilink::semiring::*;
use semilink::{Complex, Element, Semiring, Tensor, einsum, einsum_path, tensor, try_einsum};
use semilink_program::unravel;

use crate::support::{cells, random_view, small};

/// Indices as numbers. The first two are what `...` stands for.
struct Case {
    inputs: Vec<Vec<usize>>,
    output: Vec<usize>,
    lengths: Vec<usize>,
    spec: String,
}

const LETTERS: &[u8] = b"..AZaijk";

impl Case {
    fn random(rng: &mut Rng, operands: usize) -> Self {
        let spell = |rng: &mut Rng, mut labels: Vec<usize>, unnamed: usize| {
            let mut text: String = labels.iter().map(|&label| char::from(LETTERS[label])).collect();
            if unnamed > 0 || rng.u8(..8) == 0 {
                let at = rng.usize(..=labels.len());
                labels.splice(at..at, 2 - unnamed..2);
                text.insert_str(at, "...");
            }
            (labels, text)
        };
        let (mut inputs, mut texts, most) = (Vec::new(), Vec::new(), rng.usize(..3));
        for _ in 0..operands {
            let letters = (0..rng.usize(..4)).map(|_| rng.usize(2..LETTERS.len())).collect();
            let unnamed = rng.usize(..=most);
            let (labels, text) = spell(rng, letters, unnamed);
            inputs.push(labels);
            texts.push(text);
        }
        let all = inputs.concat();
        let uses = |label: usize| all.iter().filter(|&&other| other == label).count();
        let mut spec = texts.join(if rng.bool() { "," } else { " , " });
        let output = if rng.u8(..3) == 0 {
            (0..LETTERS.len()).filter(|&label| uses(label) == 1 || label < 2 && uses(label) > 1).collect()
        } else {
            let mut letters: Vec<_> = (2..LETTERS.len()).filter(|&label| uses(label) > 0 && rng.bool()).collect();
            rng.shuffle(&mut letters);
            let (labels, text) = spell(rng, letters, (0..2).filter(|&label| uses(label) > 0).count());
            spec += &format!(" -> {text}");
            labels
        };
        let length = |label| {
            if uses(label) == 0 {
                1
            } else if rng.u8(..40) == 0 {
                0
            } else {
                rng.usize(1..4)
            }
        };
        Self { lengths: (0..LETTERS.len()).map(length).collect(), inputs, output, spec }
    }

    /// Some axes that an earlier operand has at full length are left to be stretched.
    fn operands<T: Element>(&self, rng: &mut Rng, value: impl Fn(&mut Rng) -> T) -> Vec<Tensor<T>> {
        let operand = |(number, labels): (usize, &Vec<usize>)| {
            let (earlier, stretched) = (self.inputs[..number].concat(), rng.u8(..) & rng.u8(..));
            let is_stretched = |label: usize| earlier.contains(&label) && stretched >> label & 1 == 1;
            let shape = labels.iter().map(|&label| if is_stretched(label) { 1 } else { self.lengths[label] });
            random_view(rng, &shape.collect::<Vec<_>>(), &value)
        };
        self.inputs.iter().enumerate().map(operand).collect()
    }

    fn plain<T: Element, S: Semiring<T, Output = T>>(&self, operands: &[Tensor<T>], ring: &S) -> Tensor<T> {
        let shape: Vec<_> = self.output.iter().map(|&label| self.lengths[label]).collect();
        let mut sums = vec![None; shape.iter().product()];
        for number in 0..self.lengths.iter().product() {
            let index = unravel(number, &self.lengths);
            let factors = operands.iter().zip(&self.inputs).map(|(operand, labels)| {
                let cell = labels.iter().zip(operand.shape()).map(|(&label, side)| index[label] % side);
                operand.try_get(cell.collect::<Vec<_>>()).unwrap().clone()
            });
            let term = factors.reduce(|product, factor| ring.mul(product, factor)).unwrap();
            let sum = &mut sums[self.output.iter().fold(0, |place, &label| place * self.lengths[label] + index[label])];
            *sum = sum.take().into_iter().chain([term]).reduce(|sum, term| ring.add(sum, term));
        }
        Tensor::from_vec(shape, sums.into_iter().map(|sum| sum.unwrap_or_else(|| ring.zero())).collect())
    }
}

/// The values must be exact however they are grouped.
fn check<T, S>(ring: S, operands: std::ops::Range<usize>, rounds: usize, value: impl Fn(&mut Rng) -> T)
where
    T: Element + Debug,
    S: Semiring<T, Output = T> + Copy,
{
    let print = |result: Tensor<T>| cells(&result).replace("-0.0", "0.0");
    let mut rng = Rng::with_seed(3);
    for _ in 0..rounds {
        let count = rng.usize(operands.clone());
        let case = Case::random(&mut rng, count);
        let operands = case.operands(&mut rng, &value);
        let found = einsum(&case.spec, &operands.iter().collect::<Vec<_>>(), ring);
        assert_eq!(print(found), print(case.plain(&operands, &ring)), "{} over {:?}", case.spec, case.lengths);
    }
}

/// Sums and products of 2 × 2 matrices of bytes, whose ⊗ does not commute.
#[derive(Clone, Copy)]
struct Blocks;

impl Semiring<[u8; 4]> for Blocks {
    type Output = [u8; 4];

    fn zero(&self) -> [u8; 4] {
        [0; 4]
    }

    fn add(&self, a: [u8; 4], b: [u8; 4]) -> [u8; 4] {
        std::array::from_fn(|i| a[i].wrapping_add(b[i]))
    }

    fn mul(&self, a: [u8; 4], b: [u8; 4]) -> [u8; 4] {
        std::array::from_fn(|i| a[i & 2].wrapping_mul(b[i & 1]).wrapping_add(a[i | 1].wrapping_mul(b[i | 2])))
    }
}

fn with_specials(rng: &mut Rng) -> f32 {
    [f32::NAN, f32::INFINITY, f32::NEG_INFINITY].get(rng.usize(..40)).copied().unwrap_or_else(|| small(rng))
}

#[test]
fn einsum_matches_the_plain_loop() {
    check(PlusTimes, 1..6, 600, |rng| f64::from(small(rng)));
    check(PlusTimes, 1..4, 60, |rng| Complex::new(f64::from(small(rng)), f64::from(small(rng))));
    check(PlusTimes, 8..20, 40, |rng| rng.i64(..) | 1);
    check(MinPlus, 1..5, 200, with_specials);
}

#[test]
fn operands_keep_their_places_unless_the_semiring_commutes() {
    check(Blocks, 1..7, 200, |rng| rng.u32(..).to_le_bytes());
    // With a determinant of 1, a long product does not sink to zero.
    check(Blocks, 65..75, 6, |rng| Blocks.mul([1, rng.u8(..), 0, 1], [1, 0, rng.u8(..), 1]));
}

#[test]
fn negative_factors_are_not_summed_early_under_max_times() {
    check(MaxTimes, 1..5, 150, with_specials);
    check(MaxTimes, 1..5, 50, |rng| with_specials(rng).abs());
}

#[test]
fn narrow_integers_widen_and_their_extremes_absorb() {
    let large = tensor![i32::MAX, 2];
    assert_eq!(einsum("i,i->i", &[&large, &large], PlusTimes), tensor![i64::from(i32::MAX).pow(2), 4]);
    assert_eq!(einsum("i", &[&large], MinPlus), tensor![i64::MAX, 2]);
    assert_eq!(einsum("i->", &[&tensor![true, false, true]], PlusTimes).to_vec(), [2]);
}

#[test]
fn a_sum_of_no_terms_ignores_the_other_operands() {
    let (none, nan) = (Tensor::zeros([0]), tensor![f64::NAN]);
    assert_eq!(einsum("i,j->j", &[&none, &nan], PlusTimes), tensor![0.0]);
}

fn cost(spec: &str, shapes: &[Vec<usize>]) -> f64 {
    let operands: Vec<_> = shapes.iter().map(Tensor::<f64>::zeros).collect();
    einsum_path(spec, &operands.iter().collect::<Vec<_>>(), PlusTimes).unwrap().cost
}

fn chain(sides: &[usize], order: impl Iterator<Item = usize>) -> f64 {
    let letter = |i: usize| char::from(b'a' + i as u8);
    let (terms, shapes): (Vec<_>, Vec<_>) =
        order.map(|i| (format!("{}{}", letter(i), letter(i + 1)), sides[i..i + 2].to_vec())).unzip();
    cost(&terms.join(","), &shapes)
}

#[test]
fn chains_of_matrices_are_bracketed_well() {
    let sides = [30, 35, 15, 5, 10, 20, 25];
    assert_eq!(chain(&sides, 0..6), 15_125.0);
    assert_eq!(chain(&sides, [3, 0, 5, 2, 4, 1].into_iter()), 15_125.0);
    // Too many to try every order: each matrix should meet the row that comes from the left.
    let sides = [&[1][..], &[20; 23]].concat();
    assert_eq!(chain(&sides, 0..23), 22.0 * 400.0);
    assert_eq!(chain(&sides, (0..23).map(|i| i * 7 % 23)), 22.0 * 400.0);
}

/// The least cost over every sequence of pairs. Sets of indices are bits.
fn least_cost(operands: &[u8], output: u8, lengths: &[usize; 6]) -> usize {
    let pairs = (0..operands.len()).flat_map(|j| (0..j).map(move |i| (i, j)));
    let costs = pairs.map(|(i, j)| {
        let mut rest = operands.to_vec();
        let both = rest.remove(j) | rest.remove(i);
        rest.push(both & rest.iter().fold(output, |needed, labels| needed | labels));
        let terms: usize = (0..6).filter(|bit| both >> bit & 1 == 1).map(|bit| lengths[bit]).product();
        terms + least_cost(&rest, output, lengths)
    });
    costs.min().unwrap_or(0)
}

#[test]
fn no_order_of_a_few_operands_is_cheaper() {
    let mut rng = Rng::with_seed(8);
    for _ in 0..60 {
        let sets: Vec<_> = (0..rng.usize(2..7)).map(|_| rng.u8(..64) & rng.u8(..)).collect();
        let (all, shared) = sets.iter().fold((0, 0), |(once, twice), set| (once | set, twice | once & set));
        let (output, lengths) = (all & (!shared | rng.u8(..) & rng.u8(..)), [(); 6].map(|()| rng.usize(1..7)));
        let members = |set: u8| (0..6u8).filter(move |bit| set >> bit & 1 == 1);
        let spell = |&set: &u8| members(set).map(|bit| char::from(b'a' + bit)).collect::<String>();
        let spec = format!("{}->{}", sets.iter().map(spell).collect::<Vec<_>>().join(","), spell(&output));
        let shapes: Vec<_> = sets.iter().map(|&set| members(set).map(|bit| lengths[bit as usize]).collect()).collect();
        assert_eq!(cost(&spec, &shapes), least_cost(&sets, output, &lengths) as f64, "{spec} over {lengths:?}");
    }
}

#[test]
fn a_bad_spec_says_what_is_wrong() {
    let (a, deep) = (Tensor::<f64>::zeros([2, 3]), Tensor::zeros([1; 129]));
    for (spec, operands, message) in [
        ("ij,jk", &[&a][..], r#"`einsum`: "ij,jk" is for 2 operands, but got 1"#),
        ("", &[], "is for 1 operand, but got 0"),
        ("i", &[&a], r#""i" does not fit operand 0, which has shape (2, 3)"#),
        ("ij,...ijk", &[&a, &a], "does not fit operand 1"),
        ("i1", &[&a], "'1' in \"i1\" is not an index"),
        ("é...", &[&a], "'é' in"),
        ("ij->i->j", &[&a], "'-' in"),
        ("...i...", &[&a], "one `...` and no other dots"),
        ("ij->ii", &[&a], "the index `i` twice"),
        ("ij->k", &[&a], "`k`, which no operand has"),
        ("i...->i", &[&a], "the result needs a `...`"),
        ("ii", &[&a], "the axes `i` of operand 0, of shape (2, 3), differ"),
        ("ij,jk", &[&a, &a], "index `j` has length 3 in operand 0, of shape (2, 3), but 2 in operand 1"),
        ("i...,...j", &[&a, &a], "an axis of `...` has length 3"),
        ("...", &[&deep], "more than 128"),
    ] {
        let found = try_einsum(spec, operands, PlusTimes).unwrap_err().to_string();
        assert!(found.contains(message), "{spec}: {found}");
    }
}

#[test]
fn tensordot_pairs_the_axes_that_it_is_given() {
    let mut rng = Rng::with_seed(4);
    let [a, b] = [[2, 3, 4], [3, 4, 2]].map(|shape| random_view(&mut rng, &shape, |rng| rng.u32(..).to_le_bytes()));
    assert_eq!(a.tensordot(&b, 0, Blocks), einsum("ijk,lmn", &[&a, &b], Blocks));
    assert_eq!(a.tensordot(&b, 2, Blocks), einsum("ijk,jkl", &[&a, &b], Blocks));
    assert_eq!(a.tensordot(&b, ([-1, 0], [1, 2]), Blocks), einsum("ijk,lki", &[&a, &b], Blocks));
    for (result, message) in [
        (a.try_tensordot(&b, 4, Blocks), "do not both have 4 axes"),
        (a.try_tensordot(&b, 1, Blocks), "axis 2 of shape (2, 3, 4) and axis 0 of shape (3, 4, 2) differ"),
        (a.try_tensordot(&b, ([0, 1], [2]), Blocks), "do not pair up"),
        (a.try_tensordot(&b, ([0, -3], [2, 0]), Blocks), "axis 0 is given twice"),
        (a.try_tensordot(&b, ([0], [3]), Blocks), "`tensordot`: axis 3 is out of range"),
    ] {
        let found = result.unwrap_err().to_string();
        assert!(found.contains(message), "{found}");
    }
}
