//! The table of functions is true, and the files made from it are current.

use semilink_lang::Interpreter;
use semilink_lang::functions::{FUNCTIONS, Function, reference};

use crate::{ROOT, json};

#[test]
fn every_example_gives_its_result() {
    let folder = tempfile::tempdir().unwrap();
    // The Python package's tests run that one, if there is a GPU.
    for function in FUNCTIONS.iter().filter(|function| function.name != "to_device") {
        let (source, result) = function.example;
        let in_folder =
            |source: String, name| source.replace(&format!("{name:?}"), &format!("{:?}", folder.path().join(name)));
        let source = ["pair.npy", "trips.db"].into_iter().fold(source.to_owned(), in_folder);
        assert_eq!(json(&mut Interpreter::default(), &source).unwrap(), result, "{source}");
    }
}

fn assert_current(path: &str, contents: &str) {
    let path = format!("{ROOT}/{path}");
    if std::env::var_os("UPDATE_GENERATED").is_some() {
        std::fs::write(&path, contents).unwrap();
    }
    let found = std::fs::read_to_string(&path).unwrap().replace("\r\n", "\n");
    assert!(found == contents, "run the tests with UPDATE_GENERATED=1 to make {path} again");
}

#[test]
fn the_function_reference_is_current() {
    assert_current("docs/functions.md", &reference());
}

fn stub(function: &Function) -> String {
    let mut parts: Vec<String> = Vec::new();
    for parameter in function.parameters {
        if parameter.keyword_only && !parts.iter().any(|part| part.starts_with('*')) {
            parts.push("*".to_owned());
        }
        let hint = match parameter.default {
            Some("True" | "False") => "bool",
            Some(default) if default.starts_with('"') => "str",
            _ => "Any",
        };
        let default = parameter.default.map_or(String::new(), |default| format!(" = {default}"));
        parts.push(format!("{}{}: {hint}{default}", if parameter.variadic { "*" } else { "" }, parameter.name));
    }
    let parameters: String = parts.iter().map(|part| format!("\n    {part},")).collect();
    let parameters = if parts.is_empty() { parameters } else { parameters + "\n" };
    let help: String = function.help.lines().map(|line| format!("   {line}").trim_end().to_owned() + "\n").collect();
    format!("\ndef {}({parameters}) -> Any:\n    \"\"\"\n{help}    \"\"\"\n", function.name)
}

/// The package's own imports and names, and then the functions that it makes from the table.
#[test]
fn the_python_stub_is_current() {
    let package = std::fs::read_to_string(format!("{ROOT}/python/semilink/__init__.py")).unwrap();
    let public = package.lines().filter(|line| line.starts_with("from ._") && !line.contains(" as _"));
    let imports: String = public.map(|line| format!("{line}\n")).collect();
    let mut names: Vec<_> =
        imports.lines().flat_map(|line| line.split_once(" import ").unwrap().1.split(", ")).collect();
    let made: Vec<_> = FUNCTIONS.iter().filter(|function| !names.contains(&function.name)).collect();
    names.extend(made.iter().map(|function| function.name));
    names.sort_unstable();
    let names: String = names.iter().map(|name| format!("    \"{name}\",\n")).collect();
    let stubs: String = made.iter().map(|function| stub(function)).collect();
    let note = "# Made from the table in crates/lang/src/functions: UPDATE_GENERATED=1 cargo test";
    assert_current(
        "python/semilink/__init__.pyi",
        &format!("{note}\n\nfrom typing import Any\n\n{imports}\n__version__: str\n\n__all__ = [\n{names}]\n{stubs}"),
    );
}
