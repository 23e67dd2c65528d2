//! The command, as a shell runs it.

mod files;

use std::fs;

use assert_cmd::Command;
use tempfile::TempDir;

const ROOT: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../..");

/// The exit status, standard output and standard error.
fn run(folder: impl AsRef<std::path::Path>, arguments: &[&str]) -> (i32, String, String) {
    let output = Command::new(env!("CARGO_BIN_EXE_semilink"))
        .current_dir(folder)
        .env("SEMILINK_CACHE", "off")
        .args(arguments)
        .output()
        .unwrap();
    (
        output.status.code().unwrap(),
        String::from_utf8(output.stdout).unwrap(),
        String::from_utf8(output.stderr).unwrap(),
    )
}

fn folder_with(files: &[(&str, &str)]) -> TempDir {
    let folder = TempDir::new().unwrap();
    files.iter().for_each(|(name, contents)| fs::write(folder.path().join(name), contents).unwrap());
    folder
}

#[test]
fn the_first_command_prints_what_the_readme_shows() {
    let (status, output, errors) = run(ROOT, &["run", "examples/routes.sl"]);
    assert_eq!((status, &*errors), (0, ""));
    assert!(
        output.contains("5088") && fs::read_to_string(format!("{ROOT}/README.md")).unwrap().contains(&output),
        "{output}"
    );
}

#[test]
fn results_go_to_files_and_come_back_as_variables() {
    let folder = folder_with(&[("a.csv", "1,-2\n3,4\n")]);
    for name in ["b.npy", "b.mtx", "b.tsv"] {
        assert_eq!(run(&folder, &["eval", "a * 0.5", "a=a.csv", "-o", name]), (0, String::new(), String::new()));
        let fused = [
            "eval",
            "sum(relu(a*b - a), axis=0)",
            "a=a.csv",
            &format!("b={name}"),
            "--format",
            "json",
            "--threads",
            "2",
        ];
        assert_eq!(run(&folder, &fused).1, "[1.5, 8.0]\n");
    }
    assert_eq!(run(&folder, &["eval", "-sparse(a)[0]", "a=a.csv", "--format", "csv"]).1, "index,value\n0,-1\n1,2\n");
}

#[test]
fn bad_input_gives_one_message_and_status_1() {
    let folder = folder_with(&[("ragged.csv", "a,b,n\nx,y,1\nx,z\n"), ("script.sl", "x = 1\ny = x +\n")]);
    for (arguments, message) in [
        (&["eval", "a", "a=missing.npy"][..], "error: missing.npy: No such file or directory\n"),
        (&["run", "missing.sl"], "error: missing.sl: No such file or directory\n"),
        (
            &["eval", "read('ragged.csv', 'a', 'b', 'n')"],
            "error: ragged.csv, line 3: this row has 2 fields, but 3 were expected\n",
        ),
        (&["eval", "array([1, 2, 3]) + [1, 2]"], "error: `+`: shapes (3,) and (2,) do not match\n --> <eval>:1:1\n"),
        (&["eval", "1 + miles"], "error: unknown name `miles`\n --> <eval>:1:5\n1 | 1 + miles\n  |     ^^^^^\n"),
        (&["run", "script.sl"], "error: expected a value, but found the end of the statement\n --> script.sl:2:8\n"),
    ] {
        let (status, output, errors) = run(&folder, arguments);
        assert_eq!((status, &*output, errors.matches("error:").count()), (1, "", 1), "{errors}");
        assert!(errors.starts_with(message) && errors.contains("\nhelp: "), "{errors}");
    }
}

#[test]
fn bad_usage_gives_status_2() {
    for arguments in
        [&["eval"][..], &["eval", "1", "+", "2"], &["eval", "1", "--format", "xml"], &["eval", "1", "--threads", "0"]]
    {
        assert_eq!(run(ROOT, arguments).0, 2, "{arguments:?}");
    }
}

#[test]
fn control_characters_in_a_file_never_reach_the_terminal() {
    let folder = folder_with(&[("a.csv", "key,n\n\u{1b}[2J,1\n")]);
    let (_, output, _) = run(&folder, &["eval", "read('a.csv', row='key', value='n')"]);
    assert!(output.starts_with(r"\u{1b}[2J  1"), "{output}");
}

/// The exit status and standard output of a `diff` that has nothing to complain of.
fn diff(folder: &TempDir, arguments: &str) -> (i32, String) {
    let (status, output, errors) = run(folder, &["diff"].into_iter().chain(arguments.split(' ')).collect::<Vec<_>>());
    assert_eq!(errors, "");
    (status, output)
}

#[test]
fn diff_finds_one_matrix_equal_in_every_format() {
    let folder = folder_with(&[("a.csv", "0.1,0\n0,4\n")]);
    for (source, name) in [("a", "a.npy"), ("sparse(a)", "a.mtx"), ("astype(a, 'float32')", "single.npy")] {
        run(&folder, &["eval", source, "a=a.csv", "-o", name]);
        assert_eq!(diff(&folder, &format!("{name} a.csv")), (0, "no differences in 4 entries\n".to_owned()));
    }
    assert_eq!(diff(&folder, "a.npy a.mtx --format json"), (0, "null\n".to_owned()));
    assert_eq!(diff(&folder, "single.npy a.csv --rtol 0").0, 1);
}

#[test]
fn diff_reports_the_first_difference_past_the_tolerance() {
    let files = [("a.csv", "1,2.5\n3,8\n"), ("b.csv", "1,2\n3,4\n"), ("x.csv", "5,6\n7,8\n"), ("row.csv", "1,2\n")];
    let folder = folder_with(&files);
    let report = "2 of 4 entries differ\n\
        first at [0, 1]: a.csv has 2.5, b.csv has 2, input 6\n\
        greatest difference 4.0 at [1, 1]\n";
    assert_eq!(diff(&folder, "a.csv b.csv --input x.csv"), (1, report.to_owned()));
    let (status, json) = diff(&folder, "a.csv b.csv --atol 0.5 --format json");
    assert!(status == 1 && json.starts_with(r#"{"index": [1, 1], "found": 8.0, "expected": 4,"#), "{json}");
    assert_eq!(diff(&folder, "a.csv b.csv --rtol 1").0, 0);
    assert_eq!(diff(&folder, "a.csv row.csv"), (1, "the shapes differ: a.csv has (2, 2), row.csv has (1, 2)\n".into()));
}

#[test]
fn diff_goes_by_key_and_escapes_keys() {
    let folder = folder_with(&[
        ("a.csv", "from,to,n\nx,y,1\nw,y,2\n"),
        ("b.csv", "n,from,to\n1,w,y\n1,x,y\n1,w,y\nNA,v,y\n"),
        ("c.csv", "from,to,n\nx,y,1\nw,y,2\n\u{1b}[2J,y,0\n"),
    ]);
    assert_eq!(diff(&folder, "a.csv b.csv --row from --col to --value n --duplicates sum --missing NA").0, 0);
    let report = "1 of 3 entries differs\nfirst at [\"\\u{1b}[2J\", \"y\"]: a.csv has no entry, c.csv has 0\n";
    assert_eq!(diff(&folder, "a.csv c.csv --row 0 --col 1 --value 2 --header true"), (1, report.to_owned()));
}

#[test]
fn diff_tells_bad_input_from_bad_usage() {
    let folder = folder_with(&[("grid.csv", "1,2\n"), ("table.csv", "a,b\n1,2\n")]);
    for (arguments, expected, message) in [
        (&["diff", "grid.csv", "missing.npy"][..], 1, "missing.npy: No such file"),
        (&["diff", "grid.csv", "table.csv"], 1, "expected a table"),
        (&["diff", "grid.csv"], 2, "<B>"),
        (&["diff", "grid.csv", "grid.csv", "--rtol", "-1e-3"], 2, "0 or more"),
        (&["diff", "grid.csv", "grid.csv", "--format", "csv"], 2, "table, json"),
    ] {
        let (status, output, errors) = run(&folder, arguments);
        assert!((status, &*output) == (expected, "") && errors.contains(message), "{arguments:?}: {errors}");
    }
}

#[test]
fn a_loop_tree_is_printed_on_its_own_lines() {
    let (_, output, _) = run(ROOT, &["eval", r#"loop_tree("c[] = a[] * b[]", 2.0, 3.0)"#]);
    assert!(output.starts_with("produce c {\n  c[0] = ") && output.ends_with("\n}\n"), "{output}");
    assert_eq!(run(ROOT, &["eval", r#"{"text": "a\nb"}"#]).1, "text: a\\nb\n");
}
