//! What must hold for any input at all. `fuzz/run` looks for one on which it does not.

use std::time::{Duration, Instant};

use semilink_io::{AnyArray, Comments, Contents, Duplicates, Error, Format, ReadOptions, ValueType, WriteOptions};
use semilink_io::{read_bytes, secret, write_stream};
use semilink_kernel::Context;
use semilink_lang::{Interpreter, Program, Source, output};

/// Gives `bytes` to `target`, which is `language` or the extension of a format. It panics on a finding.
pub fn run(target: &str, bytes: &[u8]) {
    Context::default().with_threads(1).with_memory_limit(64 << 20).run(|| match Format::from_name(target) {
        Some(format) => file(format, bytes),
        None if target == "language" => language(&String::from_utf8_lossy(bytes)),
        None => panic!("there is no target {target:?}"),
    });
}

fn json(array: &AnyArray) -> Vec<u8> {
    let mut text = Vec::new();
    // An empty tensor may have sides so long that its brackets never end.
    if !array.shape().contains(&0) {
        write_stream(&mut text, array, &WriteOptions::new().format(Format::Json)).expect("JSON holds any array");
    }
    text
}

/// The arrays, or the fault and its line.
fn outcome(read: Result<Contents, Error>) -> Result<Vec<Vec<u8>>, String> {
    read.map(|contents| contents.parts().iter().flat_map(|part| part.arrays()).map(json).collect())
        .map_err(|error| error.to_string())
}

/// Nothing panics, and the quick scan of a text agrees with the plain one.
fn file(format: Format, bytes: &[u8]) {
    let options = ReadOptions::new().format(format);
    let has_columns = matches!(format, Format::Csv | Format::Edges | Format::Parquet | Format::Arrow | Format::Xlsx);
    // The length chooses the options, so that a sample needs nothing in front of it.
    let options = match (bytes.len() % 6, has_columns) {
        (1, _) => options.duplicates(Duplicates::Sum),
        (2, _) => options.dtype(ValueType::I32),
        (3, true) => options.row(0).col(1).value(2).header(true).missing(["NA"]),
        (4, true) => options.row(0).col(1).origin(1),
        (5, true) => {
            options.row("row").comments(if format == Format::Csv { Comments::Anywhere(b'#') } else { Comments::AtTop })
        }
        _ => options,
    };
    let quick = outcome(read_bytes(bytes, &options));
    if matches!(format, Format::Csv | Format::Edges | Format::MatrixMarket) {
        assert_eq!(quick, outcome(read_bytes(bytes, &options.plainly(true))));
    }
}

/// Nothing panics, and no report has a control character of the source's.
fn language(text: &str) {
    secret::hidden(text);
    Program::is_unfinished(text);
    let touches_files = ["read", "write", "stored", "plot"].iter().any(|name| text.contains(name));
    let run = |program: Program| {
        if touches_files { Ok(String::new()) } else { output::table(&Interpreter::default().run(&program)?) }
    };
    let in_time = Context::current().with_deadline(Some(Instant::now() + Duration::from_millis(100)));
    let shown = in_time
        .run(|| Program::parse(text).and_then(run))
        .unwrap_or_else(|error| error.report(Source { name: "", text }));
    assert!(!shown.contains(|c: char| c.is_control() && c != '\n'), "{shown:?}");
}
