//! Which operands to multiply first, so that there are the fewest terms in all.

use semilink_algebra::Result;
use semilink_kernel::parallel::check_cancelled;

use super::notation::{LabelSet, Notation};

/// Every order of n operands is tried in 3ⁿ steps.
const MOST_IN_ANY_ORDER: usize = 10;

/// Every bracketing of n operands is tried in n³ steps.
const MOST_IN_A_ROW: usize = 64;

/// Products in the order in which they are made. Each takes the next number after the operands and those before it.
type Pairs = Vec<[usize; 2]>;

/// The cheapest order if the operands are few, and otherwise a good one. Unless ⊗ commutes, only neighbours meet.
pub(super) fn cheapest(notation: &Notation, operands: &[LabelSet], output: LabelSet, commutes: bool) -> Result<Pairs> {
    let search = |commutes: bool| {
        let live = operands.iter().copied().enumerate().collect();
        Search { notation, output, live, next: operands.len(), pairs: Vec::new(), cost: 0.0 }.finish(commutes)
    };
    let mut best = search(commutes)?;
    // A long chain of matrices is usually written in order, and there greed does badly.
    if commutes && operands.len() > MOST_IN_ANY_ORDER {
        best = std::cmp::min_by(best, search(false)?, |a, b| a.cost.total_cmp(&b.cost));
    }
    Ok(best.pairs)
}

struct Search<'a> {
    notation: &'a Notation,
    output: LabelSet,
    /// The number and labels of each array that is yet to be multiplied.
    live: Vec<(usize, LabelSet)>,
    next: usize,
    pairs: Pairs,
    cost: f64,
}

/// The cheapest way to make one array of some of the live ones.
#[derive(Clone, Copy, Default)]
struct Group {
    labels: LabelSet,
    cost: f64,
    /// The two smaller groups, by their places in the table.
    parts: Option<[usize; 2]>,
    /// The array's number, if it is a live one.
    number: usize,
}

impl Search<'_> {
    fn finish(mut self, commutes: bool) -> Result<Self> {
        while self.live.len() > if commutes { MOST_IN_ANY_ORDER } else { MOST_IN_A_ROW } {
            check_cancelled()?;
            self.take_greedily(commutes);
        }
        let (table, whole) = if commutes { self.subsets() } else { self.runs() };
        self.cost += table[whole].cost;
        self.take_group(&table, whole);
        Ok(self)
    }

    fn take(&mut self, pair: [usize; 2]) -> usize {
        self.pairs.push(pair);
        self.next += 1;
        self.next - 1
    }

    fn take_group(&mut self, table: &[Group], place: usize) -> usize {
        let Some(parts) = table[place].parts else { return table[place].number };
        let pair = parts.map(|part| self.take_group(table, part));
        self.take(pair)
    }

    /// Takes the product that frees the most cells. Outer products come last.
    fn take_greedily(&mut self, commutes: bool) {
        let (mut once, mut twice, mut thrice) = (self.output, 0, 0);
        for &(_, labels) in &self.live {
            (once, twice, thrice) = (once | labels, twice | once & labels, thrice | twice & labels);
        }
        let size = |labels| self.notation.size(labels);
        let sizes: Vec<_> = self.live.iter().map(|&(_, labels)| size(labels)).collect();
        let count = self.live.len();
        let pairs = (1..count).flat_map(|j| (if commutes { 0 } else { j - 1 }..j).map(move |i| (i, j)));
        let rated = pairs.map(|(i, j)| {
            let (a, b) = (self.live[i].1, self.live[j].1);
            let kept = (a ^ b) & twice | a & b & thrice;
            ((a & b == 0, size(kept) - sizes[i] - sizes[j], size(a | b)), i, j, kept)
        });
        let best = rated.reduce(|best, other| if other.0 < best.0 { other } else { best });
        let ((.., cost), i, j, kept) = best.expect("there are several");
        self.cost += cost;
        self.live[i] = (self.take([self.live[i].0, self.live[j].0]), kept);
        self.live.remove(j);
    }

    /// The group of the live arrays that `has` picks, made in the cheapest of the ways in `splits`.
    fn group(&self, table: &[Group], has: impl Fn(usize) -> bool, splits: impl Iterator<Item = [usize; 2]>) -> Group {
        let (mut inside, mut outside, mut number) = (0, self.output, 0);
        for (i, &(own, labels)) in self.live.iter().enumerate() {
            if has(i) { (inside, number) = (inside | labels, own) } else { outside |= labels }
        }
        let mut best = Group { labels: inside & outside, cost: 0.0, parts: None, number };
        for parts in splits {
            let [a, b] = parts.map(|part| &table[part]);
            let beats = |cost: f64| best.parts.is_none() || cost < best.cost;
            if beats(a.cost + b.cost)
                && let cost = a.cost + b.cost + self.notation.size(a.labels | b.labels)
                && beats(cost)
            {
                (best.cost, best.parts) = (cost, Some(parts));
            }
        }
        best
    }

    /// A group for each subset, placed by its bits, and the place of the whole.
    fn subsets(&self) -> (Vec<Group>, usize) {
        let whole = (1 << self.live.len()) - 1;
        let mut table = vec![Group::default()];
        for set in 1..=whole {
            // The first member stays on the left, so that each split comes once.
            let others: usize = set & (set - 1);
            let rights = std::iter::successors(Some(0), |right: &usize| Some(right.wrapping_sub(others) & others));
            let splits = rights.skip(1).take_while(|&right| right != 0).map(|right| [set ^ right, right]);
            table.push(self.group(&table, |i| set >> i & 1 == 1, splits));
        }
        (table, whole)
    }

    /// A group for each run of neighbours, and the place of the whole.
    fn runs(&self) -> (Vec<Group>, usize) {
        let count = self.live.len();
        let place = |first: usize, last: usize| first * count + last;
        let mut table = vec![Group::default(); count * count];
        for last in 0..count {
            for first in (0..=last).rev() {
                let splits = (first..last).rev().map(|cut| [place(first, cut), place(cut + 1, last)]);
                table[place(first, last)] = self.group(&table, |i| (first..=last).contains(&i), splits);
            }
        }
        (table, place(0, count - 1))
    }
}
