//! All that is asked of wgpu. Whatever goes wrong there becomes an error, and not its usual panic.

use std::sync::atomic::{AtomicU32, Ordering};
use std::sync::{Arc, Mutex, OnceLock, PoisonError, mpsc};

use semilink_algebra::{Error, Result};
use semilink_kernel::{ResourceError, parallel};
use wgpu::{Backends, BufferUsages, DeviceType, ErrorFilter, Features};

use crate::adapter::{Adapter, AdapterKind, Limits};

pub type Handle = wgpu::Adapter;
pub type Buffer = wgpu::Buffer;

/// The host gets no further ahead than this many kernels, so that work can be cancelled.
const MOST_QUEUED: usize = 64;

/// The process that first loaded the drivers. Their threads do not survive `fork`.
static OWNER: AtomicU32 = AtomicU32::new(0);

fn failure(reason: impl std::fmt::Display) -> Error {
    ResourceError::device(format_args!("the GPU failed: {reason}")).into()
}

fn check_process() -> Result<()> {
    match OWNER.compare_exchange(0, std::process::id(), Ordering::Relaxed, Ordering::Relaxed) {
        Err(owner) if owner != std::process::id() => Err(ResourceError::device(
            "the GPU cannot be used in a forked copy of a process that has used it: spawn the process instead",
        )
        .into()),
        _ => Ok(()),
    }
}

/// The adapters, the most preferred first.
pub fn found() -> Vec<(Adapter, Handle)> {
    static FOUND: OnceLock<Vec<(Adapter, Handle)>> = OnceLock::new();
    let find = || {
        check_process().ok();
        let (backends, flags) = (Backends::PRIMARY, wgpu::InstanceFlags::empty());
        let options =
            wgpu::InstanceDescriptor { backends, flags, ..wgpu::InstanceDescriptor::new_without_display_handle() };
        let handles = pollster::block_on(wgpu::Instance::new(options).enumerate_adapters(backends));
        let mut found = Vec::from_iter(handles.into_iter().map(|handle| (describe(&handle), handle)));
        found.sort_by_key(|(adapter, _)| (adapter.kind, !adapter.has_f64));
        found
    };
    FOUND.get_or_init(find).clone()
}

fn describe(handle: &Handle) -> Adapter {
    let (info, features) = (handle.get_info(), handle.features());
    Adapter {
        name: info.name,
        kind: match info.device_type {
            DeviceType::DiscreteGpu => AdapterKind::Discrete,
            DeviceType::IntegratedGpu => AdapterKind::Integrated,
            DeviceType::Cpu => AdapterKind::Software,
            _ => AdapterKind::Other,
        },
        interface: match info.backend {
            wgpu::Backend::Metal => "Metal",
            wgpu::Backend::Dx12 => "Direct3D 12",
            _ => "Vulkan",
        },
        // NaN is told by its bits, which need an integer as wide.
        has_f64: features.contains(Features::SHADER_F64 | Features::SHADER_INT64),
        has_i64: features.contains(Features::SHADER_INT64),
    }
}

pub struct Backend {
    device: wgpu::Device,
    queue: wgpu::Queue,
    /// The uniform that every kernel takes its numbers from.
    numbers: Buffer,
    /// The kernels since the last wait. Its lock keeps a kernel's numbers and its dispatch together.
    queued: Mutex<usize>,
    lost: Arc<OnceLock<String>>,
}

pub struct Pipeline(wgpu::ComputePipeline, wgpu::BindGroupLayout);

fn buffer(device: &wgpu::Device, size: u64, usage: BufferUsages) -> Buffer {
    let usage = usage | BufferUsages::COPY_DST;
    device.create_buffer(&wgpu::BufferDescriptor { label: None, size, usage, mapped_at_creation: false })
}

impl Backend {
    /// `numbers` are the whole uniform, of which each kernel replaces the start.
    pub fn open(handle: &Handle, adapter: &Adapter, numbers: &[u32]) -> Result<(Self, Limits)> {
        check_process()?;
        let (mut features, limits) = (Features::empty(), handle.limits());
        features.set(Features::SHADER_F64, adapter.has_f64);
        features.set(Features::SHADER_INT64, adapter.has_i64);
        let wanted = wgpu::DeviceDescriptor {
            required_features: features,
            required_limits: limits.clone(),
            ..Default::default()
        };
        let (device, queue) = pollster::block_on(handle.request_device(&wanted)).map_err(failure)?;
        let lost = Arc::new(OnceLock::new());
        let (on_loss, on_error) = (lost.clone(), lost.clone());
        device.set_device_lost_callback(move |_, reason| drop(on_loss.set(reason)));
        device.on_uncaptured_error(Arc::new(move |error| drop(on_error.set(error.to_string()))));
        let uniform = buffer(&device, size_of_val(numbers) as u64, BufferUsages::UNIFORM);
        let backend = Self { device, queue, numbers: uniform, queued: Mutex::new(0), lost };
        backend.write(&backend.numbers, 0, bytemuck::cast_slice(numbers))?;
        let limits = Limits {
            page: 1 << limits.max_storage_buffer_binding_size.min(limits.max_buffer_size).min(1 << 31).ilog2(),
            bindings: limits.max_storage_buffers_per_shader_stage as usize,
            groups: limits.max_compute_workgroups_per_dimension as usize,
            threads: limits.max_compute_invocations_per_workgroup.min(limits.max_compute_workgroup_size_x) as usize,
            shared: limits.max_compute_workgroup_storage_size as usize,
        };
        Ok((backend, limits))
    }

    /// `None` if the memory ran out.
    fn attempt<R>(&self, work: impl FnOnce() -> R) -> Result<Option<R>> {
        check_process()?;
        let scopes = [ErrorFilter::Internal, ErrorFilter::Validation, ErrorFilter::OutOfMemory];
        let [internal, invalid, memory] = scopes.map(|filter| self.device.push_error_scope(filter));
        let result = work();
        match ([memory, invalid, internal].map(|scope| pollster::block_on(scope.pop())), self.lost.get()) {
            (_, Some(reason)) => Err(failure(reason)),
            ([Some(_), ..], _) => Ok(None),
            ([_, Some(error), _] | [.., Some(error)], _) => Err(failure(error)),
            _ => Ok(Some(result)),
        }
    }

    fn checked<R>(&self, work: impl FnOnce() -> R) -> Result<R> {
        self.attempt(work)?.ok_or_else(|| failure("it ran out of memory"))
    }

    pub fn allocate(&self, bytes: u64) -> Result<Option<Buffer>> {
        self.attempt(|| buffer(&self.device, bytes, BufferUsages::STORAGE | BufferUsages::COPY_SRC))
    }

    pub fn write(&self, buffer: &Buffer, offset: u64, bytes: &[u8]) -> Result<()> {
        self.checked(|| {
            self.queue.write_buffer(buffer, offset, bytes);
            self.queue.submit([]);
        })
    }

    pub fn read(&self, from: &Buffer, offset: u64, len: u64, take: &mut dyn FnMut(&[u8])) -> Result<()> {
        let staging = self.checked(|| buffer(&self.device, len, BufferUsages::MAP_READ))?;
        let (sender, mapped) = mpsc::channel();
        self.checked(|| {
            let mut encoder = self.device.create_command_encoder(&Default::default());
            encoder.copy_buffer_to_buffer(from, offset, &staging, 0, len);
            self.queue.submit([encoder.finish()]);
            staging.map_async(wgpu::MapMode::Read, .., move |outcome| drop(sender.send(outcome)));
        })?;
        self.wait()?;
        mapped.recv().map_err(failure)?.map_err(failure)?;
        take(&staging.get_mapped_range(..).map_err(failure)?);
        Ok(())
    }

    /// `are_written` says so of each binding after the uniform.
    pub fn compile(&self, source: &str, are_written: &[bool]) -> Result<Pipeline> {
        let storage = are_written.iter().map(|is_written| wgpu::BufferBindingType::Storage { read_only: !is_written });
        let entry = |(ty, binding)| wgpu::BindGroupLayoutEntry {
            binding,
            visibility: wgpu::ShaderStages::COMPUTE,
            ty: wgpu::BindingType::Buffer { ty, has_dynamic_offset: false, min_binding_size: None },
            count: None,
        };
        let entries =
            &Vec::from_iter([wgpu::BufferBindingType::Uniform].into_iter().chain(storage).zip(0..).map(entry));
        let (device, label, source) = (&self.device, None, wgpu::ShaderSource::Wgsl(source.into()));
        let made = OnceLock::new();
        let make = || made.get_or_init(|| device.create_shader_module(wgpu::ShaderModuleDescriptor { label, source }));
        let module = self.checked(make).map_err(|error| {
            let messages = made.get().map(|module| pollster::block_on(module.get_compilation_info()).messages);
            messages.into_iter().flatten().next().map_or(error, |first| failure(first.message))
        })?;
        self.checked(|| {
            let bindings = device.create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor { label, entries });
            let layout =
                wgpu::PipelineLayoutDescriptor { label, bind_group_layouts: &[Some(&bindings)], immediate_size: 0 };
            let pipeline = device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
                label,
                layout: Some(&device.create_pipeline_layout(&layout)),
                module,
                entry_point: None,
                compilation_options: wgpu::PipelineCompilationOptions {
                    constants: &[],
                    zero_initialize_workgroup_memory: false,
                },
                cache: None,
            });
            Pipeline(pipeline, bindings)
        })
    }

    pub fn dispatch(&self, pipeline: &Pipeline, buffers: &[&Buffer], numbers: &[u32], [x, y]: [u32; 2]) -> Result<()> {
        let entry = |(buffer, binding)| wgpu::BindGroupEntry { binding, resource: Buffer::as_entire_binding(buffer) };
        let entries = &Vec::from_iter([&self.numbers].iter().chain(buffers).copied().zip(0..).map(entry));
        let mut queued = self.queued.lock().unwrap_or_else(PoisonError::into_inner);
        self.checked(|| {
            let bindings =
                self.device.create_bind_group(&wgpu::BindGroupDescriptor { label: None, layout: &pipeline.1, entries });
            let mut encoder = self.device.create_command_encoder(&Default::default());
            let mut pass = encoder.begin_compute_pass(&Default::default());
            pass.set_pipeline(&pipeline.0);
            pass.set_bind_group(0, &bindings, &[]);
            pass.dispatch_workgroups(x, y, 1);
            drop(pass);
            self.queue.write_buffer(&self.numbers, 0, bytemuck::cast_slice(numbers));
            self.queue.submit([encoder.finish()]);
        })?;
        *queued += 1;
        let is_far_ahead = *queued >= MOST_QUEUED;
        drop(queued);
        if is_far_ahead { self.wait() } else { Ok(()) }
    }

    pub fn wait(&self) -> Result<()> {
        *self.queued.lock().unwrap_or_else(PoisonError::into_inner) = 0;
        self.checked(|| self.device.poll(wgpu::PollType::wait_indefinitely()))?.map_err(failure)?;
        Ok(parallel::check_cancelled()?)
    }
}
