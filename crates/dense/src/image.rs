//! Tensors seen as batches of images.

/// Which axis of a batch of images is which. It names the axes of the shape, whatever the strides are.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ImageLayout {
    /// Batch, channel, height, width, as in PyTorch and ONNX.
    #[default]
    Nchw,
    /// Batch, height, width, channel, as in TensorFlow and most image files.
    Nhwc,
}

/// A length down and a length across an image. It is made from `[down, across]`, or from one number for both.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Size2d(pub(crate) [usize; 2]);

impl From<usize> for Size2d {
    fn from(both: usize) -> Self {
        Self([both; 2])
    }
}

impl From<[usize; 2]> for Size2d {
    fn from(sides: [usize; 2]) -> Self {
        Self(sides)
    }
}
