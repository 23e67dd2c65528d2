//! The matrices of Winograd's minimal filtering, for a filter of three taps.
//!
//! An output tile is Aᵀ [(G g Gᵀ) ⊙ (Bᵀ d B)] A, for a filter g and an input tile d. The three matrices
//! evaluate and interpolate polynomials at a few points and at infinity.

/// The outputs along one side of a tile.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Winograd {
    Two = 2,
    Four = 4,
}

/// What a transform is applied to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Pass {
    Weights,
    Input,
    Output,
}

/// F(4,3) takes these and their negatives. They round several times less than the usual 1 and 2, and
/// all their powers here are exact in `f32`.
pub(super) const NEAR: f64 = 0.625;
pub(super) const FAR: f64 = 1.5;

impl Winograd {
    pub fn outputs(self) -> usize {
        self as usize
    }

    pub fn inputs(self) -> usize {
        self.outputs() + 2
    }

    /// The sides of the square that a pass reads, and of the one that it writes.
    pub fn sides(self, pass: Pass) -> [usize; 2] {
        match pass {
            Pass::Weights => [3, self.inputs()],
            Pass::Input => [self.inputs(); 2],
            Pass::Output => [self.inputs(), self.outputs()],
        }
    }

    fn points(self) -> &'static [f64] {
        match self {
            Self::Two => &[0.0, 1.0, -1.0],
            Self::Four => &[0.0, NEAR, -NEAR, FAR, -FAR],
        }
    }

    /// G, Bᵀ or Aᵀ, row after row.
    pub fn matrix(self, pass: Pass) -> Vec<f64> {
        let ([cols, rows], points) = (self.sides(pass), self.points());
        let others =
            |skipped: usize| points.iter().enumerate().filter(move |&(i, _)| i != skipped).map(|(_, &point)| point);
        let power = |point: usize, exponent: usize, highest: usize| match points.get(point) {
            Some(point) => point.powi(exponent as i32),
            None => f64::from(exponent == highest),
        };
        let entry = |row: usize, col: usize| match pass {
            Pass::Weights => {
                power(row, col, 2) / points.get(row).map_or(1.0, |own| others(row).map(|other| own - other).product())
            }
            Pass::Input => with_roots(others(row)).get(col).copied().unwrap_or(0.0),
            Pass::Output => power(col, row, rows - 1),
        };
        (0..rows * cols).map(|cell| entry(cell / cols, cell % cols)).collect()
    }
}

/// The coefficients of the monic polynomial with these roots, lowest first.
fn with_roots(roots: impl Iterator<Item = f64>) -> Vec<f64> {
    roots.fold(vec![1.0], |factor, root| {
        let at = |i: usize| factor.get(i).copied().unwrap_or(0.0);
        (0..=factor.len()).map(|i| at(i.wrapping_sub(1)) - root * at(i)).collect()
    })
}
