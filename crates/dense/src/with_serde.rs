//! The stored form of a tensor: a version, the shape, and the cells in row-major order.

use semilink_algebra::Element;
use serde::de::Error;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use crate::Tensor;

const VERSION: u32 = 1;

#[derive(Serialize, Deserialize)]
#[serde(rename = "Tensor")]
struct Stored<Shape, Data> {
    #[serde(deserialize_with = "known_version")]
    version: u32,
    shape: Shape,
    data: Data,
}

/// Fails before the fields that follow, which another version may have changed.
fn known_version<'de, D: Deserializer<'de>>(deserializer: D) -> Result<u32, D::Error> {
    match u32::deserialize(deserializer)? {
        VERSION => Ok(VERSION),
        other => Err(Error::custom(format!("this tensor has format version {other}, but only {VERSION} can be read"))),
    }
}

struct Cells<'a, T>(&'a Tensor<T>);

impl<T: Serialize> Serialize for Cells<'_, T> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(self.0.iter())
    }
}

/// In JSON, `{"version": 1, "shape": [2, 2], "data": [1, 2, 3, 4]}`, with the data in row-major
/// order. Later releases will read it.
impl<T: Serialize> Serialize for Tensor<T> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        Stored { version: VERSION, shape: self.shape(), data: Cells(self) }.serialize(serializer)
    }
}

/// Fails on an unknown version, and unless the data fill the shape exactly.
impl<'de, T: Element + Deserialize<'de>> Deserialize<'de> for Tensor<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let Stored::<Vec<usize>, Vec<T>> { shape, data, .. } = Stored::deserialize(deserializer)?;
        Self::try_from_vec(shape, data).map_err(|error| Error::custom(error.during("deserialize")))
    }
}
