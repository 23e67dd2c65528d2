//! Reading and writing files.

mod delimited;
mod matrix_market;
mod npy;
mod parts;
mod published;
mod published_graphs;

use std::path::PathBuf;

use semilink::io::{self, AnyArray, Error, ReadOptions, WriteOptions};
use tempfile::TempDir;

fn scratch(name: &str) -> (TempDir, PathBuf) {
    let folder = TempDir::new().unwrap();
    let path = folder.path().join(name);
    (folder, path)
}

fn read(name: &str, contents: impl AsRef<[u8]>, options: &ReadOptions) -> Result<AnyArray, Error> {
    let (_folder, path) = scratch(name);
    std::fs::write(&path, contents).unwrap();
    io::read(path, options)
}

fn written(name: &str, array: impl Into<AnyArray>) -> Vec<u8> {
    let (_folder, path) = scratch(name);
    io::write(&path, array, &WriteOptions::new()).unwrap();
    std::fs::read(path).unwrap()
}

/// The entries of a sparse or keyed array, or the cells of a tensor, as JSON.
fn entries(array: AnyArray) -> String {
    let json = String::from_utf8(written("a.json", array)).unwrap();
    json.split_once(r#""entries": "#).map_or(&*json, |(_, entries)| entries).trim_end_matches(['}', '\n']).to_owned()
}

/// The line and the message.
fn fault(outcome: Result<AnyArray, Error>) -> (Option<usize>, String) {
    let error = outcome.unwrap_err();
    (error.line(), error.kind().to_string())
}

#[test]
fn a_failed_write_leaves_the_old_file_whole() {
    let (folder, path) = scratch("a.csv");
    std::fs::write(&path, "old").unwrap();
    assert!(io::write(&path, &semilink::Tensor::<f64>::ones([2, 2, 2]), &WriteOptions::new()).is_err());
    assert_eq!(std::fs::read_to_string(&path).unwrap(), "old");
    assert_eq!(folder.path().read_dir().unwrap().count(), 1);
}

#[test]
fn no_damage_to_a_file_causes_a_panic() {
    let tensor = semilink::Tensor::from_vec([2, 2], vec![1.5, 0.0, -3.0, 4.0]);
    let sparse = semilink::Sparse::from_dense(&tensor, 0.0).unwrap();
    let csv = "# note\nrow,col,value\n\"é,\"\"\",b,1.5\r\nc,d,\n".into();
    let samples = [
        ("a.npy", written("a.npy", &tensor)),
        ("a.mtx", written("a.mtx", &tensor)),
        ("b.mtx", written("b.mtx", &sparse)),
        ("a.csv", csv),
    ];
    let (mut rng, mut refused) = (fastrand::Rng::with_seed(1), 0);
    for round in 0..4000 {
        let (name, mut bytes) = samples[round % 4].clone();
        for _ in 0..rng.u8(1..4) {
            let (place, other) = (rng.usize(..bytes.len()), rng.usize(..bytes.len()));
            match rng.u8(..4) {
                0 => bytes[place] = rng.u8(..),
                1 => bytes.insert(place, bytes[other]),
                2 => drop(bytes.splice(place..place, *b"99999999999")),
                _ => drop(bytes.remove(place)),
            }
        }
        let options =
            if round % 8 == 3 { ReadOptions::new().row("row").col("col").value("value") } else { ReadOptions::new() };
        refused += usize::from(read(name, bytes, &options).is_err());
    }
    assert!((1000..3900).contains(&refused), "{refused} were refused");
}
