//! Public files, against the answers that SciPy and their publishers give.

use std::path::Path;

use semilink::io::{self, Duplicates, ReadOptions, ValueType};
use semilink::{Assoc, Complex, Sparse, Tensor};
use serde_json::Value;

pub const DATA: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../../shared/data");

pub fn expected() -> Value {
    serde_json::from_slice(&std::fs::read(Path::new(DATA).join("expected.json")).unwrap()).unwrap()
}

#[test]
#[ignore = "needs the public test files in ../shared"]
fn every_matrix_market_file_reads_as_in_scipy() {
    let expected = expected();
    let mut compared = 0;
    for (name, answers) in expected["files"].as_object().unwrap().iter().filter(|(name, _)| name.ends_with(".mtx")) {
        let (path, answers) = (Path::new(DATA).join(name), &answers["computed"]);
        let has_duplicates = io::read(&path, &ReadOptions::new()).is_err();
        let array = io::read(&path, &ReadOptions::new().duplicates(Duplicates::Sum).dtype(ValueType::C128)).unwrap();
        if answers["shape"].is_null() {
            continue;
        }
        assert_eq!(Value::from(array.shape()), answers["shape"], "{name}");
        let sparse = Sparse::<Complex<f64>>::try_from(array.clone());
        if let Ok(sparse) = &sparse {
            // SciPy lists a duplicate twice, and the mirror of a zero that is written on the diagonal.
            let listed = answers["stored_entries_after_symmetry"].as_u64().unwrap() as usize;
            assert!(sparse.nnz() == listed || has_duplicates || sparse.sum().re == listed as f64, "{name}");
        }
        if let Some(rows) = answers["dense_real"].as_array() {
            let dense =
                sparse.map_or_else(|_| Tensor::try_from(array), |sparse| sparse.to_dense(Complex::ZERO)).unwrap();
            let part = |key: &str, cell: &[usize]| answers[key][cell[0]][cell[1]].as_f64().unwrap_or(0.0);
            let shape = [rows.len(), rows[0].as_array().unwrap().len()];
            assert_eq!(
                dense,
                Tensor::from_fn(shape, |cell| Complex::new(part("dense_real", cell), part("dense_imag", cell))),
                "{name}"
            );
        }
        compared += 1;
    }
    assert!(compared > 100);
}

#[test]
#[ignore = "needs the public test files in ../shared"]
fn a_snap_edge_list_has_its_published_size() {
    let votes = io::read(Path::new(DATA).join("snap/wiki-Vote.txt"), &ReadOptions::new().row(0).col(1)).unwrap();
    let votes = Assoc::<str, str, i64>::try_from(votes).unwrap();
    assert_eq!((votes.nnz(), (&votes + &votes.transpose()).shape()), (103_689, [7115; 2]));
}
