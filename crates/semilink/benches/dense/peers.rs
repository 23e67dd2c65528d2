//! Eigen and ndarray, each compiled for this very CPU into a library of its own. Semilink is not.

#![allow(unsafe_code)]

use std::ffi::{c_char, c_int, c_void};
use std::process::Command;

use libloading::Library;

const SOURCES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../benchmarks/native");
const BUILT: &str = env!("CARGO_TARGET_TMPDIR");

/// One operation on arrays of `rows × cols` cells. The result goes to the start of `out`, in the
/// order of the inputs.
#[repr(C)]
pub struct Job {
    pub operation: *const c_char,
    pub rows: usize,
    pub cols: usize,
    pub is_f64: bool,
    pub is_column_major: bool,
    pub inputs: [*const c_void; 3],
    pub out: *mut c_void,
}

pub struct Peer {
    pub name: &'static str,
    run_job: unsafe extern "C" fn(&Job, c_int) -> bool,
    _library: Library,
}

impl Peer {
    pub fn all() -> [Self; 2] {
        let eigen = format!("{BUILT}/eigen.so");
        let include = std::env::var("EIGEN_INCLUDE").unwrap_or("/usr/include/eigen3".to_owned());
        let mut compile = Command::new("c++");
        compile.args([
            "-std=c++20",
            "-O3",
            "-march=native",
            "-DNDEBUG",
            "-shared",
            "-fPIC",
            "-I",
            &include,
            "-o",
            &eigen,
        ]);
        compile.arg(format!("{SOURCES}/eigen.cpp"));
        let modified = |path: &str| std::fs::metadata(path).and_then(|file| file.modified()).ok();
        let is_stale = modified(&eigen) < modified(&format!("{SOURCES}/eigen.cpp"));
        let mut build = Command::new(env!("CARGO"));
        build.args(["build", "--quiet", "--release", "--locked", "--target-dir", BUILT]);
        build.current_dir(format!("{SOURCES}/ndarray")).env("RUSTFLAGS", "-C target-cpu=native");
        let ndarray = format!("{BUILT}/release/{}", libloading::library_filename("ndarray_peer").display());
        [Self::load("Eigen", is_stale.then_some(compile), &eigen), Self::load("ndarray", Some(build), &ndarray)]
    }

    fn load(name: &'static str, build: Option<Command>, path: &str) -> Self {
        if let Some(mut build) = build {
            assert!(build.status().is_ok_and(|status| status.success()), "{name} could not be built: {build:?}");
        }
        // SAFETY: the library is our own, has no initialiser, and gives `run_job` this signature.
        unsafe {
            let library = Library::new(path).expect("it has just been built");
            Self { name, run_job: *library.get(b"run_job").expect("both have it"), _library: library }
        }
    }

    /// Runs one way of writing the job, numbered from 0, and says whether there is one.
    ///
    /// # Safety
    /// The job's pointers are to a C string, and to arrays of its shape and type on cache lines.
    pub unsafe fn run(&self, job: &Job, variant: c_int) -> bool {
        // SAFETY: the caller vouches for the job.
        unsafe { (self.run_job)(job, variant) }
    }
}
