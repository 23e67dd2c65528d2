//! The list of GPUs in `semilink info`.

use std::io::{self, Write};

use semilink_lang::device::{self, Adapter, AdapterKind};
use serde_json::json;

use crate::report::{Report, print_table};

pub fn print(format: Report) -> io::Result<()> {
    let adapters = device::adapters();
    let object = |adapter: &Adapter| json!({"name": adapter.name, "kind": adapter.kind.to_string(), "interface": adapter.interface, "types": adapter.types()});
    let row = |adapter: &Adapter| {
        let note = if adapter.kind == AdapterKind::Software { " (runs on the CPU)" } else { "" };
        vec![
            adapter.name.clone(),
            format!("{}{note}", adapter.kind),
            adapter.interface.into(),
            adapter.types().join(" "),
        ]
    };
    match format {
        Report::Json => writeln!(io::stdout(), "{}", json!({"adapters": Vec::from_iter(adapters.iter().map(object))})),
        Report::Table if adapters.is_empty() => writeln!(io::stdout(), "{}", device::why_none()),
        Report::Table => {
            print_table(&["adapter", "kind", "interface", "types"], &Vec::from_iter(adapters.iter().map(row)))
        }
    }
}
