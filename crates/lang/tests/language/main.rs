//! Programs and their results.

mod assignment;
mod comparing;
mod einsum;
mod errors;
mod graphs;
mod keyed;
mod layers;
mod meaning;
mod pitfalls;
mod pooling;
mod programs;
mod reductions;
mod reference;
mod sparse;
mod structure;
mod tables;

use semilink_lang::{Error, Interpreter, Program, output};

const ROOT: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../..");

/// Arrays that every program in the tests can use.
const PRELUDE: &str = r#"
T = array([[1, 2, 3], [4, 5, 6]])
S = sparse([[0, 2, 0], [0, 0, 0], [5, 0, 7]])
Z = sparse([[0, 9, -1], [-1, -1, -1], [-5, -1, -1]], fill=-1)
F = read("examples/routes.csv", row="origin", col="destination", value="miles")
K = F[["BOS", "HNL", "MSP"], ["BOS", "HNL", "MSP"]]
"#;

fn parse(source: &str) -> Result<Program, Error> {
    Program::parse(&source.replace("\"examples/", &format!("\"{ROOT}/examples/")))
}

fn interpreter() -> Interpreter {
    let mut interpreter = Interpreter::default();
    interpreter.run(&parse(PRELUDE).unwrap()).unwrap();
    interpreter
}

fn json(interpreter: &mut Interpreter, source: &str) -> Result<String, Error> {
    output::json(&interpreter.run(&parse(source)?)?)
}

/// Each line is a program, `=>`, and its result as JSON: only the entries, of a sparse array.
fn check(table: &str) {
    let mut interpreter = interpreter();
    let mut wrong = |line: &str| {
        let (source, expected) = line.split_once(" => ").unwrap();
        let found = json(&mut interpreter, source).unwrap_or_else(|error| format!("error: {error}"));
        let entries = found.split_once(r#""entries": "#).map(|(_, entries)| entries.trim_end_matches('}'));
        (found != expected && entries != Some(expected)).then(|| format!("{line}\n    but got {found}"))
    };
    let failures: Vec<_> =
        table.lines().map(str::trim).filter(|line| !line.is_empty()).filter_map(&mut wrong).collect();
    assert!(failures.is_empty(), "{}", failures.join("\n"));
}
