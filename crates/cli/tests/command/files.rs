//! `info`, `convert`, `plot`, the prompt and completions, without a terminal.

use std::fs;
use std::io::Read;
use std::process::Stdio;

use assert_cmd::Command;
use serde_json::json;

use crate::{folder_with, run};

const LEGS: &str = "Legs\nfrom;to;miles\n<a>&;b;1,5\nb;c;2\nb;<a>&;-4\n";
const COLUMNS: [&str; 6] = ["--row", "from", "--col", "to", "--value", "miles"];

fn piped(arguments: &[&str], input: &str) -> (Option<i32>, String, String) {
    let output = Command::new(env!("CARGO_BIN_EXE_semilink")).args(arguments).write_stdin(input).output().unwrap();
    (output.status.code(), String::from_utf8(output.stdout).unwrap(), String::from_utf8(output.stderr).unwrap())
}

#[test]
fn info_says_what_a_file_holds_and_what_was_guessed() {
    let folder = folder_with(&[("legs.csv", LEGS)]);
    let (status, report, _) = run(&folder, &["info", "legs.csv"]);
    let lines = Vec::from_iter(report.lines().map(|line| Vec::from_iter(line.split_whitespace()).join(" ")));
    for line in [r#"delimiter: ";""#, "decimal mark: comma", "shape: (3, 3)", "type: mixed", "miles float64 0"] {
        assert!(status == 0 && lines.iter().any(|found| found == line), "{line} in {report}");
    }
    let (status, report, errors) =
        run(&folder, &[&["info", "none.csv", "legs.csv", "--format", "json"], &COLUMNS[..]].concat());
    let report: serde_json::Value = serde_json::from_str(&report).unwrap();
    let found = ["format", "kind", "shape", "dtype", "nnz", "density"].map(|key| report[key].clone());
    assert_eq!(json!(found), json!(["csv", "keyed matrix", [2, 3], "float64", 3, 0.5]));
    assert!(status == 1 && errors.starts_with("error: none.csv"));
}

#[test]
fn convert_goes_between_formats_and_streams() {
    let folder = folder_with(&[("legs.csv", LEGS), ("edges.txt", "0 2\n1 0\n")]);
    assert_eq!(
        run(&folder, &[&["convert", "legs.csv", "legs.tsv.gz"], &COLUMNS[..]].concat()),
        (0, "".into(), "".into())
    );
    assert_eq!(run(&folder, &["convert", "legs.tsv.gz", "-"]).1, "row,col,value\n<a>&,b,1.5\nb,<a>&,-4.0\nb,c,2.0\n");
    run(&folder, &["convert", "edges.txt", "a.npz", "--row", "0", "--col", "1", "--origin", "0", "--shape", "4,3"]);
    assert!(
        run(&folder, &["convert", "a.npz", "-", "--write-as", "mtx"]).1.ends_with("general\n4 3 2\n1 3 1\n2 1 1\n")
    );

    run(&folder, &["eval", r#"{"a": [1], "b": [2, 3]}"#, "-o", "pair.safetensors"]);
    run(&folder, &["convert", "pair.safetensors", "pair.sdf"]);
    assert_eq!(run(&folder, &["eval", "p", "p=pair.sdf", "--format", "json"]).1, "{\"a\": [1.0], \"b\": [2.0, 3.0]}\n");
    assert!(run(&folder, &["convert", "pair.sdf", "one.npy"]).2.contains(r#"there are 2: "a", "b""#));
    assert_eq!(run(&folder, &["convert", "pair.sdf", "-", "--name", "b"]).1, "2.0\n3.0\n");

    assert_eq!(piped(&["eval", "sum(a)", "a=-"], "1 2\n3 4\n").1, "10\n");
    assert!(piped(&["convert", "-", "-"], "a,b\n1\n").2.starts_with("error: <stdin>, line 2: "));
}

#[test]
#[cfg(not(feature = "parquet"))]
fn a_format_that_the_build_lacks_says_so() {
    let folder = folder_with(&[]);
    let (status, _, errors) = run(&folder, &["eval", "[1]", "-o", "a.parquet"]);
    assert!(status == 1 && errors.contains("no support for Parquet") && errors.contains("--features full"), "{errors}");
    assert_eq!(folder.path().read_dir().unwrap().count(), 0);
}

#[test]
fn plot_draws_each_kind_and_keeps_keys_as_text() {
    let folder = folder_with(&[("legs.csv", LEGS)]);
    let plot = |more: &[&str]| run(&folder, &[&["plot", "legs.csv"], &COLUMNS[..], more].concat()).1;
    assert!(plot(&[]).contains("<a>& │  ██  │\n   b │██  ██│\n"), "{}", plot(&[]));
    assert!(
        plot(&["--kind", "heatmap"]).contains("<a>& │  ▓▓  │\n   b │░░  ██│\n"),
        "{}",
        plot(&["--kind", "heatmap"])
    );
    assert!(plot(&["--kind", "degrees"]).contains("entries  columns\n      1        3  ███"));
    for kind in ["pattern", "heatmap", "degrees"] {
        assert_eq!(plot(&["--kind", kind, "-o", "a.svg"]), "");
        let picture = fs::read_to_string(folder.path().join("a.svg")).unwrap();
        assert!(picture.starts_with("<svg") && !picture.contains("<a>"));
        assert_eq!(picture.contains("&lt;a&gt;&amp;"), kind != "degrees");
    }
}

#[test]
fn the_prompt_takes_a_stream_of_statements() {
    let (status, output, errors) = piped(&[], "x = [1,\n 2]\nsum(x)\nnothing\n_ * 2\nhelp(relu)\nexit\n7\n");
    assert!(output.starts_with("3\n6\nrelu(a)\n") && !output.contains("\n7\n"), "{output}");
    assert!(status == Some(1) && errors.starts_with("error: unknown name `nothing`"));
    assert!(piped(&[], "help\n").1.contains("Reductions: sum "));
}

#[test]
fn each_shell_has_completions() {
    for shell in ["bash", "zsh", "fish", "elvish", "powershell"] {
        let script = piped(&["completions", shell], "").1;
        assert!(script.contains("convert") && script.contains("write-as"), "{shell}");
    }
}

#[test]
fn every_command_is_quiet_when_its_reader_has_gone() {
    let folder = folder_with(&[("legs.csv", LEGS), ("script.sl", "1")]);
    for arguments in [
        "info legs.csv",
        "convert legs.csv -",
        "convert legs.csv - --write-as xlsx",
        "plot legs.csv",
        "completions zsh",
        "--help",
        "",
    ] {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        let mut command = std::process::Command::new(env!("CARGO_BIN_EXE_semilink"));
        command
            .current_dir(&folder)
            .args(arguments.split_whitespace())
            .stdin(fs::File::open(folder.path().join("script.sl")).unwrap());
        let (mut child, mut errors) = (command.stdout(writer).stderr(Stdio::piped()).spawn().unwrap(), String::new());
        child.stderr.take().unwrap().read_to_string(&mut errors).unwrap();
        assert_eq!((child.wait().unwrap().code(), &*errors), (Some(0), ""), "{arguments}");
    }
}
