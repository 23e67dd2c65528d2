//! A list of values in a device's memory. One that is longer than a binding lies in several buffers, its pages.

use std::collections::VecDeque;
use std::ops::Range;
use std::sync::Arc;

use semilink_algebra::{Error, Result};
use semilink_kernel::{ResourceError, check_memory, parallel};
use semilink_program::DType;

use crate::backend::Buffer;
use crate::device::locked;
use crate::{AdapterKind, Device};

/// Kernels count in 32 bits, and leave one to spare.
pub(crate) const MOST_CELLS: usize = i32::MAX as usize;

/// Values go to and from the device this many bytes at a time.
const TRANSFER: usize = 1 << 25;

const MOST_SPARES: usize = 64;

/// A type of WGSL's, and its size.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Element {
    pub name: &'static str,
    pub bytes: usize,
}

impl Element {
    pub const WORD: Self = Self { name: "u32", bytes: 4 };
}

/// A truth is a word of 0 or 1.
impl From<DType> for Element {
    fn from(dtype: DType) -> Self {
        match dtype {
            DType::Bool => Self::WORD,
            DType::I32 => Self { name: "i32", bytes: 4 },
            DType::I64 => Self { name: "i64", bytes: 8 },
            DType::F32 => Self { name: "f32", bytes: 4 },
            DType::F64 => Self { name: "f64", bytes: 8 },
            DType::C128 => unreachable!("no device takes complex numbers"),
        }
    }
}

/// Buffers that were let go. A new one costs more than most kernels, since wgpu clears it.
pub(crate) struct Pool {
    /// With their sizes, the latest first.
    spares: VecDeque<(u64, Buffer)>,
    most_spare: u64,
    /// The bytes that may still be allocated.
    room: u64,
}

impl Pool {
    pub fn new(kind: AdapterKind, memory: Option<u64>) -> Self {
        let most_spare = if kind == AdapterKind::Discrete { 4 << 30 } else { 1 << 29 };
        Self { spares: VecDeque::new(), most_spare, room: memory.unwrap_or(u64::MAX) }
    }

    fn trim(&mut self, most: u64) {
        while self.spares.len() > MOST_SPARES || self.spares.iter().map(|spare| spare.0).sum::<u64>() > most {
            self.room += self.spares.pop_back().map_or(0, |spare| spare.0);
        }
    }
}

pub(crate) struct Storage {
    pub device: Device,
    pub element: Element,
    pub len: usize,
    pub pages: Vec<(u64, Buffer)>,
}

impl Drop for Storage {
    /// Kernels run in order, so one that still reads these pages ends before another writes them.
    fn drop(&mut self) {
        let pool = &mut *locked(&self.device.0.pool);
        self.pages.drain(..).for_each(|page| pool.spares.push_front(page));
        pool.trim(pool.most_spare);
    }
}

pub(crate) fn check_count(count: usize) -> Result<()> {
    if count > MOST_CELLS {
        return Err(Error::argument(format!(
            "a kernel for the GPU counts up to {MOST_CELLS} cells, but this has {count}"
        )));
    }
    Ok(())
}

impl Device {
    fn page(&self, bytes: u64) -> Result<Option<Buffer>> {
        let mut pool = locked(&self.0.pool);
        if let Some(place) = pool.spares.iter().position(|spare| spare.0 == bytes) {
            return Ok(pool.spares.remove(place).map(|spare| spare.1));
        }
        let Some(room) = pool.room.checked_sub(bytes) else { return Ok(None) };
        Ok(self.0.backend.allocate(bytes)?.inspect(|_| pool.room = room))
    }

    /// Gives the system back the buffers that were kept for later arrays.
    pub fn release_spare_memory(&self) -> Result<()> {
        locked(&self.0.pool).trim(0);
        self.wait()
    }

    /// Room for `len` values, which are not yet defined.
    pub(crate) fn allocate(&self, element: impl Into<Element>, len: usize) -> Result<Arc<Storage>> {
        let element = element.into();
        check_count(len)?;
        if self.adapter().kind != AdapterKind::Discrete {
            check_memory(len as u128, element.bytes)?;
        }
        let (bytes, page) = (len.max(1) as u64 * element.bytes as u64, self.0.limits.page);
        let mut storage = Storage { device: self.clone(), element, len, pages: Vec::new() };
        for start in (0..bytes.div_ceil(page)).map(|number| number * page) {
            let size = page.min(bytes - start);
            let buffer = match self.page(size)? {
                None => self.release_spare_memory().and_then(|()| self.page(size))?,
                found => found,
            };
            storage.pages.push((size, buffer.ok_or_else(|| ResourceError::device_memory(bytes))?));
        }
        Ok(Arc::new(storage))
    }

    pub(crate) fn store<T: bytemuck::NoUninit>(
        &self,
        element: impl Into<Element>,
        values: &[T],
    ) -> Result<Arc<Storage>> {
        let (storage, bytes) = (self.allocate(element, values.len())?, bytemuck::cast_slice::<T, u8>(values));
        for (page, offset, part) in storage.parts(0..values.len()) {
            self.0.backend.write(page, offset, &bytes[part.clone()])?;
            // Until then the driver holds a copy.
            if part.len() == TRANSFER {
                self.wait()?;
            }
        }
        Ok(storage)
    }
}

impl Storage {
    /// The bytes of some values, in parts that each lie in one page: that page, the offset there, and the part.
    fn parts(&self, values: Range<usize>) -> impl Iterator<Item = (&Buffer, u64, Range<usize>)> {
        let (page, [start, end]) =
            (self.device.0.limits.page as usize, [values.start, values.end].map(|i| i * self.element.bytes));
        let step = page.min(TRANSFER);
        let parts = parallel::chunks(start - start % step..end, step).map(move |part| part.start.max(start)..part.end);
        parts
            .filter(|part| !part.is_empty())
            .map(move |part| (&self.pages[part.start / page].1, (part.start % page) as u64, part))
    }

    pub fn fetch<T: bytemuck::Pod>(&self, values: Range<usize>) -> Result<semilink_kernel::Buffer<T>> {
        let mut copy = semilink_kernel::Buffer::with_capacity(values.len())?;
        for (page, offset, part) in self.parts(values) {
            self.device.0.backend.read(page, offset, part.len() as u64, &mut |bytes| {
                let value = |i: usize| bytemuck::pod_read_unaligned(&bytes[i * size_of::<T>()..][..size_of::<T>()]);
                copy.extend_with(bytes.len() / size_of::<T>(), value);
            })?;
        }
        Ok(copy)
    }
}
