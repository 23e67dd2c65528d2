//! The table of functions is true, and the page made from it is current.

use semilink_lang::Interpreter;
use semilink_lang::functions::{FUNCTIONS, reference};

use crate::{ROOT, json};

#[test]
fn every_example_gives_its_result() {
    let folder = tempfile::tempdir().unwrap();
    for function in FUNCTIONS.iter() {
        let (source, result) = function.example;
        let source = source.replace(r#""pair.npy""#, &format!("{:?}", folder.path().join("pair.npy")));
        assert_eq!(json(&mut Interpreter::default(), &source).unwrap(), result, "{source}");
    }
}

#[test]
fn the_function_reference_is_current() {
    let path = format!("{ROOT}/docs/functions.md");
    if std::env::var_os("UPDATE_GENERATED").is_some() {
        std::fs::write(&path, reference()).unwrap();
    }
    let page = std::fs::read_to_string(path).unwrap().replace("\r\n", "\n");
    assert!(page == reference(), "run the tests with UPDATE_GENERATED=1 to make it again");
}
