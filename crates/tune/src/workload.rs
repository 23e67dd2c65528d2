//! A convolution or a product, named by a line of text.

use std::collections::BTreeMap;
use std::fmt;

use semilink_algebra::semiring::{MinPlus, PlusTimes};
use semilink_algebra::{Error, Result};
use semilink_program::contract::{Candidate, Description, EpilogueShapes, Problem, Sliding};
use serde::{Deserialize, Serialize};

/// ResNet-18's convolutions, as QAST numbers them: the image's side, the channels in and out, the kernel, the stride.
pub(crate) const TWELVE: [[usize; 5]; 12] = [
    [224, 3, 64, 7, 2],
    [56, 64, 64, 3, 1],
    [56, 64, 64, 1, 1],
    [56, 64, 128, 3, 2],
    [56, 64, 128, 1, 2],
    [28, 128, 128, 3, 1],
    [28, 128, 256, 3, 2],
    [28, 128, 256, 1, 2],
    [14, 256, 256, 3, 1],
    [14, 256, 512, 3, 2],
    [14, 256, 512, 1, 2],
    [7, 512, 512, 3, 1],
];

/// A set of schedules.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Space {
    /// Cache blocks around a register tile.
    Tiled,
    /// QAST's four knobs.
    Qast,
}

impl Space {
    /// Its schedules for a problem.
    pub fn of(self, problem: &Problem) -> Result<Vec<Candidate>> {
        if self == Self::Tiled { Ok(problem.tiled_space()) } else { problem.qast_space() }
    }
}

/// A program to time, such as `conv2d images=1x64x56x56 weights=64x64x3x3 padding=1`.
#[derive(Clone)]
pub struct Workload {
    /// Fit to name a folder.
    pub name: String,
    text: String,
    description: Description,
    is_double: bool,
    is_tropical: bool,
}

/// The `name=value` fields that are yet to be read.
struct Fields<'a>(BTreeMap<&'a str, &'a str>);

impl Fields<'_> {
    fn numbers(&mut self, name: &str) -> Result<Option<Vec<usize>>> {
        let numbers = |text: &str| text.split('x').map(str::parse).collect::<Result<_, _>>();
        let expected = |_| Error::argument(format!("{name}= takes whole numbers, joined by x"));
        self.0.remove(name).map(numbers).transpose().map_err(expected)
    }

    fn shape(&mut self, name: &str) -> Result<Vec<usize>> {
        self.numbers(name)?.ok_or_else(|| Error::argument(format!("it has no {name}=")))
    }

    fn pair(&mut self, name: &str, default: usize) -> Result<[usize; 2]> {
        match self.numbers(name)?.as_deref() {
            None => Ok([default; 2]),
            Some(&[both]) => Ok([both; 2]),
            Some(&[down, across]) => Ok([down, across]),
            Some(_) => Err(Error::argument(format!("{name}= takes one number or two"))),
        }
    }

    /// The place of the word that is given, or else 0.
    fn choice(&mut self, name: &str, words: &[&str]) -> Result<usize> {
        let place = self.0.remove(name).map_or(Some(0), |given| words.iter().position(|&word| word == given));
        place.ok_or_else(|| Error::argument(format!("{name}= takes {}", words.join(" or "))))
    }

    fn flag(&mut self, name: &str, default: bool) -> Result<bool> {
        Ok(default != (self.choice(name, if default { &["true", "false"] } else { &["false", "true"] })? == 1))
    }

    fn layer(&mut self, is_convolution: bool) -> Result<Description> {
        let (inputs, weights) = (self.shape(if is_convolution { "images" } else { "inputs" })?, self.shape("weights")?);
        let bias = self.flag("bias", false)?.then_some(&weights[..1]);
        let epilogue = EpilogueShapes { bias, residual: None, relu: self.flag("relu", false)? };
        let description = if is_convolution {
            let sliding = Sliding {
                stride: self.pair("stride", 1)?,
                padding: self.pair("padding", 0)?,
                dilation: self.pair("dilation", 1)?,
                groups: match self.numbers("groups")?.as_deref() {
                    None => 1,
                    Some(&[groups]) => groups,
                    Some(_) => return Err(Error::argument("groups= takes one number")),
                },
                channels_last: self.choice("layout", &["NCHW", "NHWC"])? == 1,
            };
            Description::conv2d(&inputs, &weights, &sliding, epilogue)?.with_winograd(self.flag("winograd", true)?)
        } else {
            Description::linear(&inputs, &weights, epilogue)?
        };
        Ok(description.with_constant_right(self.flag("packed", true)?))
    }

    fn product(&mut self) -> Result<Description> {
        let shapes = [self.shape("a")?, self.shape("b")?];
        let turned = self.choice("transpose", &["none", "a", "b", "both"])?;
        let (a, b) = (["i, k", "k, i"][turned % 2], ["k, j", "j, k"][turned / 2]);
        Description::parse(&format!("out[i, j] = a[{a}] * b[{b}]"), &[&shapes[0], &shapes[1]])
    }
}

impl Workload {
    /// Reads one from its text.
    pub fn parse(name: &str, text: &str) -> Result<Self> {
        Self::read(name, text).map_err(|reason| Error::argument(format!("{text:?} is not a workload: {reason}")))
    }

    fn read(name: &str, text: &str) -> Result<Self> {
        let words: Vec<&str> = text.split_whitespace().collect();
        let Some((&kind @ ("conv2d" | "linear" | "matmul"), rest)) = words.split_first() else {
            return Err(Error::argument("it must be resnet18 or C1 to C12, or start with conv2d, linear or matmul"));
        };
        if rest.is_empty() {
            return Err(Error::argument("it has no shapes; put quotes around the whole of a workload"));
        }
        let mut fields = Fields(BTreeMap::new());
        for word in rest {
            let (name, value) = word.split_once('=').ok_or_else(|| Error::argument(format!("{word} has no =")))?;
            if fields.0.insert(name, value).is_some() {
                return Err(Error::argument(format!("{name}= is given twice")));
            }
        }
        let description = if kind == "matmul" { fields.product()? } else { fields.layer(kind == "conv2d")? };
        let is_double = fields.choice("dtype", &["float32", "float64"])? == 1;
        let is_tropical = fields.choice("semiring", &["+.*", "min.+"])? == 1;
        if let Some(extra) = fields.0.keys().next() {
            return Err(Error::argument(format!("{kind} takes no {extra}=")));
        }
        let workload = Self { name: name.into(), text: words.join(" "), description, is_double, is_tropical };
        workload.problem().map(|_| workload)
    }

    /// Those that arguments name. Each is a workload's text, one of `C1` to `C12`, or `resnet18` for all twelve.
    pub fn named(arguments: &[String]) -> Result<Vec<Self>> {
        let mut workloads = Vec::new();
        for argument in arguments {
            let count = workloads.len();
            for (place, [side, inputs, outputs, kernel, stride]) in TWELVE.into_iter().enumerate() {
                let name = format!("C{}", place + 1);
                if argument == "resnet18" || *argument == name {
                    let shapes =
                        format!("images=1x{inputs}x{side}x{side} weights={outputs}x{inputs}x{kernel}x{kernel}");
                    workloads
                        .push(Self::parse(&name, &format!("conv2d {shapes} stride={stride} padding={}", kernel / 2))?);
                }
            }
            if workloads.len() == count {
                let words: Vec<&str> = argument.split([' ', '\t', '\n', '=']).filter(|word| !word.is_empty()).collect();
                workloads.push(Self::parse(&words.join("-").replace("+.*", "plus.times"), argument)?);
            }
        }
        Ok(workloads)
    }

    /// On the current context's CPU and threads.
    pub fn problem(&self) -> Result<Problem> {
        match (self.is_double, self.is_tropical) {
            (false, false) => Problem::new::<f32, PlusTimes>(&self.description),
            (true, false) => Problem::new::<f64, PlusTimes>(&self.description),
            (false, true) => Problem::new::<f32, MinPlus>(&self.description),
            (true, true) => Problem::new::<f64, MinPlus>(&self.description),
        }
    }
}

/// Its text.
impl fmt::Display for Workload {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.text)
    }
}
