//! What stands for `backend.rs` in a build without wgpu. It finds no adapter, so the rest is never reached.

use semilink_algebra::Result;

use crate::adapter::{Adapter, Limits};

pub enum Handle {}
pub enum Backend {}
pub enum Buffer {}
pub enum Pipeline {}

pub fn found() -> Vec<(Adapter, Handle)> {
    Vec::new()
}

impl Backend {
    pub fn open(handle: &Handle, _: &Adapter, _: &[u32]) -> Result<(Self, Limits)> {
        match *handle {}
    }

    pub fn allocate(&self, _: u64) -> Result<Option<Buffer>> {
        match *self {}
    }

    pub fn write(&self, _: &Buffer, _: u64, _: &[u8]) -> Result<()> {
        match *self {}
    }

    pub fn read(&self, _: &Buffer, _: u64, _: u64, _: &mut dyn FnMut(&[u8])) -> Result<()> {
        match *self {}
    }

    pub fn compile(&self, _: &str, _: &[bool]) -> Result<Pipeline> {
        match *self {}
    }

    pub fn dispatch(&self, _: &Pipeline, _: &[&Buffer], _: &[u32], _: [u32; 2]) -> Result<()> {
        match *self {}
    }

    pub fn wait(&self) -> Result<()> {
        match *self {}
    }
}
