//! The Rust library beside Eigen and ndarray, on one core, with the answers checked first.
//!
//! `cargo bench -- sum f32` runs the rows whose name has both words, `--isa=AVX2` runs Semilink at a
//! lower SIMD level, and `--write` puts the grid's tables in the performance page.

mod grid;
mod peers;
mod products;
mod timing;

use semilink::Context;
use semilink_kernel::Isa;

const PAGE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../docs/performance.md");
const MARKS: [&str; 2] = ["<!-- Written by cargo bench -- --write -->\n", "\n<!-- End of what cargo bench writes -->"];

fn main() {
    let (options, filters): (Vec<_>, Vec<_>) = std::env::args().skip(1).partition(|word| word.starts_with("--"));
    let isa = options.iter().find_map(|option| option.strip_prefix("--isa=")).map_or(Isa::best(), |name| {
        let levels = Isa::available();
        *levels.iter().find(|isa| isa.name() == name).unwrap_or_else(|| panic!("this CPU has {levels:?}"))
    });
    let writes = options.iter().any(|option| option == "--write");
    assert!(!writes || filters.is_empty(), "--write times every row, so that the page holds one run");
    println!("One thread, {isa:?}. Median time per call, and each peer's as a multiple of Semilink's.\n");
    Context::default().with_threads(1).with_isa(isa).run(|| {
        let tables = grid::run(&filters);
        println!("{tables}");
        if writes {
            let page = std::fs::read_to_string(PAGE).unwrap();
            let (above, below) = (page.split_once(MARKS[0]).unwrap().0, page.split_once(MARKS[1]).unwrap().1);
            std::fs::write(PAGE, [above, MARKS[0], &tables, MARKS[1], below].concat()).unwrap();
        }
        products::run(&filters);
    });
}
