//! NumPy's notation, read against the shapes of the operands.

use semilink_algebra::{Error, Result, ShapeText};

/// A set of labels, with a bit for each.
pub(super) type LabelSet = u128;

pub(super) fn set_of(labels: &[usize]) -> LabelSet {
    labels.iter().fold(0, |set, label| set | 1 << label)
}

/// Labels number the axes that `...` stands for, and then the letters.
pub(super) struct Notation {
    /// A label for each axis of each operand.
    pub inputs: Vec<Vec<usize>>,
    pub output: Vec<usize>,
    /// The length of each label, after broadcasting.
    pub lengths: Vec<usize>,
    /// Each label's letter. Those of `...` take letters that are not in use.
    names: Vec<char>,
}

/// The indices of one operand or of the result.
struct Term<'a> {
    text: &'a str,
    letters: Vec<char>,
    /// How many letters come before the `...`, if there is one.
    ellipsis: Option<usize>,
}

impl<'a> Term<'a> {
    fn parse(text: &'a str) -> Result<Self> {
        let (before, after) = text.split_once("...").map_or((text, None), |(before, after)| (before, Some(after)));
        let letters: Vec<_> = before.chars().chain(after.unwrap_or_default().chars()).collect();
        match letters.iter().find(|letter| !letter.is_ascii_alphabetic()) {
            None => Ok(Self { text, letters, ellipsis: after.map(|_| before.len()) }),
            Some('.') => Err(Error::argument(format!("{text:?} may have one `...` and no other dots"))),
            Some(other) => Err(Error::argument(format!(
                "{other:?} in {text:?} is not an index: write letters, as in \"ij,jk->ik\""
            ))),
        }
    }

    /// How many axes of operand `number` its `...` stands for.
    fn unnamed_axes(&self, number: usize, shape: &[usize]) -> Result<usize> {
        let unnamed = shape.len().checked_sub(self.letters.len());
        unnamed.filter(|&unnamed| unnamed == 0 || self.ellipsis.is_some()).ok_or_else(|| {
            Error::argument(format!(
                "{:?} does not fit operand {number}, which has shape {}",
                self.text,
                ShapeText(shape)
            ))
        })
    }

    /// Its labels, given those that its `...` has and the name of each.
    fn labels(&self, unnamed: std::ops::Range<usize>, names: &[char]) -> Vec<usize> {
        let label = |letter| names.iter().position(|name| name == letter).expect("every letter has a label");
        let (before, after) = self.letters.split_at(self.ellipsis.unwrap_or(0));
        before.iter().map(label).chain(unnamed).chain(after.iter().map(label)).collect()
    }
}

/// The result's indices, given every letter of the operands in order and with its repeats.
fn output_term<'a>(text: Option<&'a str>, letters: &[char], unnamed: usize) -> Result<Term<'a>> {
    let Some(text) = text else {
        let single = letters.chunk_by(char::eq).filter(|run| run.len() == 1).map(|run| run[0]);
        return Ok(Term { text: "", letters: single.collect(), ellipsis: Some(0) });
    };
    let term = Term::parse(text)?;
    for (i, letter) in term.letters.iter().enumerate() {
        if term.letters[..i].contains(letter) {
            return Err(Error::argument(format!("the result has the index `{letter}` twice")));
        }
        if !letters.contains(letter) {
            return Err(Error::argument(format!("the result has the index `{letter}`, which no operand has")));
        }
    }
    if unnamed > 0 && term.ellipsis.is_none() {
        return Err(Error::argument("the result needs a `...` for the axes that the operands' `...` stands for"));
    }
    Ok(term)
}

impl Notation {
    pub fn parse(spec: &str, shapes: &[&[usize]]) -> Result<Self> {
        let text: String = spec.split_whitespace().collect();
        let (inputs, output) = text.split_once("->").map_or((&*text, None), |(inputs, output)| (inputs, Some(output)));
        let terms = inputs.split(',').map(Term::parse).collect::<Result<Vec<_>>>()?;
        if terms.len() != shapes.len() {
            let (named, plural) = (terms.len(), if terms.len() == 1 { "" } else { "s" });
            return Err(Error::argument(format!("{spec:?} is for {named} operand{plural}, but got {}", shapes.len())));
        }
        let unnamed = terms.iter().enumerate().map(|(number, term)| term.unnamed_axes(number, shapes[number]));
        let unnamed = unnamed.collect::<Result<Vec<_>>>()?;
        let most = unnamed.iter().copied().max().unwrap_or(0);
        let mut letters: Vec<_> = terms.iter().flat_map(|term| &term.letters).copied().collect();
        letters.sort_unstable();
        let output = output_term(output, &letters, most)?;
        letters.dedup();
        if most + letters.len() > LabelSet::BITS as usize {
            return Err(Error::argument(format!("there are more than {} different axes", LabelSet::BITS)));
        }
        let spare = ('A'..='Z').chain('a'..='z').chain('Ā'..).filter(|letter| !letters.contains(letter));
        let names: Vec<_> = spare.take(most).chain(letters.iter().copied()).collect();
        let inputs = terms.iter().zip(unnamed).map(|(term, own)| term.labels(most - own..most, &names)).collect();
        let mut notation =
            Self { inputs, output: output.labels(0..most, &names), lengths: vec![1; names.len()], names };
        notation.measure(shapes, most)?;
        Ok(notation)
    }

    /// Finds the lengths. An axis of 1 stretches to another operand's, but a diagonal must be square.
    fn measure(&mut self, shapes: &[&[usize]], unnamed: usize) -> Result<()> {
        let mut sources = vec![0; self.lengths.len()];
        for (number, (labels, shape)) in self.inputs.iter().zip(shapes).enumerate() {
            for (axis, (&label, &side)) in labels.iter().zip(*shape).enumerate() {
                let (name, known, source) = (self.names[label], self.lengths[label], sources[label]);
                let place = |number: usize| format!("operand {number}, of shape {}", ShapeText(shapes[number]));
                if (0..axis).any(|earlier| labels[earlier] == label && shape[earlier] != side) {
                    return Err(Error::argument(format!("the axes `{name}` of {}, differ in length", place(number))));
                } else if known == 1 {
                    (self.lengths[label], sources[label]) = (side, number);
                } else if side != 1 && side != known {
                    let axis = if label < unnamed { "an axis of `...`".to_owned() } else { format!("index `{name}`") };
                    let (first, second) = (place(source), place(number));
                    return Err(Error::argument(format!(
                        "{axis} has length {known} in {first}, but {side} in {second}"
                    )));
                }
            }
        }
        Ok(())
    }

    pub fn spelled(&self, labels: &[usize]) -> String {
        labels.iter().map(|&label| self.names[label]).collect()
    }

    pub fn shape(&self, labels: &[usize]) -> Vec<usize> {
        labels.iter().map(|&label| self.lengths[label]).collect()
    }

    /// The number of values that these indices take together, which may be far past any integer.
    pub fn size(&self, mut labels: LabelSet) -> f64 {
        let mut size = 1.0;
        while labels != 0 {
            size *= self.lengths[labels.trailing_zeros() as usize] as f64;
            labels &= labels - 1;
        }
        size
    }
}
