//! Tables and hypergraphs from Rust. The Python tests compare random ones with SQLite.

use semilink::op::{Min, Plus, Sum};
use semilink::semiring::{MinPlus, PlusTimes, UnionIntersect};
use semilink::table::{Aggregate, Cell, Column, Join, Sorting, Summary};
use semilink::{Assoc, Complex, Hypergraph, KeySelector, Semilink, Set, Table};

fn trees() -> Table {
    Table::new([
        ("id", Column::from(["r3", "r1", "r2", "r4"])),
        ("kind", Column::from([Some("oak"), Some("elm"), None, Some("oak")])),
        ("age", Column::from([Some(30i64), Some(7), Some(7), None])),
    ])
    .unwrap()
}

/// The cells, with `-` for a blank.
fn text(table: semilink::Result<Table>) -> String {
    let table = table.unwrap();
    let cell = |cell: Option<Cell<'_>>| cell.map_or("-".into(), |cell| cell.to_string());
    let row = |row| Vec::from_iter(table.columns().map(|(_, column)| cell(column.iter().nth(row).unwrap()))).join(" ");
    Vec::from_iter((0..table.len()).map(row)).join(", ")
}

#[test]
fn rows_are_selected_sorted_and_grouped() {
    let trees = trees();
    assert_eq!(text(trees.select("age", |age| age < 9.into())), "r1 elm 7, r2 - 7");
    assert_eq!(text(trees.select_by(["kind", "age"], |cells| cells.contains(&None))), "r2 - 7, r4 oak -");
    assert_eq!(text(trees.keyed_by("id").unwrap().slice::<str>("r2"..="r3", KeySelector::prefix("a"))), "7, 30");
    let by = [("age", Sorting::Descending), ("kind", Sorting::Ascending)];
    assert_eq!(text(trees.sort(&by).unwrap().project(&["id"])), "r3, r1, r2, r4");
    assert_eq!(text(trees.top(2, "age")), "r3 oak 30, r1 elm 7");
    assert_eq!(text(trees.distinct_by(&["age"]).unwrap().project(&["id"])), "r3, r1, r4");
    let summaries = [Summary::rows(), Summary::of("age", Aggregate::Sum)];
    assert_eq!(text(trees.group(&["kind"], &summaries)), "elm 1 7, oak 2 30, - 1 7");
    assert!(trees.project(&["kinds"]).unwrap_err().to_string().contains(r#"did you mean "kind"?"#));
    let bare = trees.project(&[""; 0]).unwrap();
    assert!(bare.column("kind").unwrap_err().to_string().ends_with("there are no columns"));
}

#[test]
fn many_groups_match_a_map_however_their_keys_are_spread() {
    let mut rng = fastrand::Rng::with_seed(1);
    for (threads, spread) in [(1, 40_000), (2, 40_000), (3, 2_000_000), (2, i64::MAX)] {
        let keys: Vec<i64> = (0..70_000).map(|_| rng.i64(0..spread) - 64).collect();
        let mut expected = std::collections::BTreeMap::new();
        for (&key, row) in keys.iter().zip(0i64..) {
            let (sum, count) = expected.entry(key).or_insert((0i64, 0i64));
            (*sum, *count) = (*sum + row, *count + 1);
        }
        let table = Table::new([("key", Column::from(keys)), ("row", (0..70_000i64).collect())]).unwrap();
        let summaries = [Summary::of("row", Aggregate::Sum), Summary::rows()];
        let found = semilink::Context::default().with_threads(threads).run(|| table.group(&["key"], &summaries));
        let columns = [
            ("key", expected.keys().copied().collect()),
            ("row", expected.values().map(|totals| totals.0).collect()),
            ("count", expected.values().map(|totals| totals.1).collect()),
        ];
        assert_eq!(found.unwrap(), Table::new(columns).unwrap());
    }
}

#[test]
fn columns_too_long_for_the_cache_are_grouped_and_joined() {
    const LEN: i64 = 1_100_000;
    let key = |row: i64| row * 7919 % LEN;
    let long = Table::new([("key", Column::from_iter((0..LEN).map(key))), ("row", (0..LEN).collect())]).unwrap();
    let sums = long.group(&["key"], &[Summary::of("row", Aggregate::Sum)]).unwrap();
    let keys_of_sums = sums.column("row").unwrap().iter().map(|sum| match sum {
        Some(Cell::Integer(row)) => key(row),
        other => panic!("{other:?} is no sum"),
    });
    assert!(keys_of_sums.eq(0..LEN));

    let wanted =
        Table::new([("key", Column::from_iter((0..100).map(|row| if row % 2 == 0 { key(row) } else { -row })))]);
    let joined = wanted.unwrap().join(&long, &["key"], Join::Left).unwrap();
    assert_eq!(joined.column("row").unwrap(), &Column::from_iter((0..100i64).map(|row| (row % 2 == 0).then_some(row))));
}

#[test]
fn complex_cells_are_ordered_only_where_they_are_real() {
    let z = |re: f64, im: f64| Cell::Complex(Complex::new(re, im));
    assert!(z(1.0, 0.0) < Cell::Integer(2) && Cell::Integer(2) < z(3.0, 0.0) && z(1.0, 0.0) < z(3.0, 0.0));
    assert_eq!([z(1.0, 1.0).partial_cmp(&z(3.0, 0.0)), z(3.0, 0.0).partial_cmp(&z(1.0, 1.0))], [None; 2]);
    assert_eq!(z(1.0, 1.0), z(1.0, 1.0));
}

#[test]
fn floats_sort_the_same_alone_as_before_another_column() {
    let (mut rng, floats) =
        (fastrand::Rng::with_seed(1), [f64::NAN, f64::INFINITY, -f64::INFINITY, 0.0, -0.0, 1.5, -2.0]);
    let column = Vec::from_iter((0..70_000).map(|_| floats[rng.usize(..floats.len())]));
    let table = Table::new([("x", Column::from(column))]).unwrap();
    for sorting in [Sorting::Ascending, Sorting::Descending] {
        assert!(table.sort(&[("x", sorting)]).unwrap().keys() == table.sort(&[("x", sorting); 2]).unwrap().keys());
    }
}

#[test]
fn a_blank_joins_nothing_but_is_one_value_in_a_set_of_rows() {
    let (trees, kinds) = (trees(), Table::new([("kind", Column::from([None, Some("oak"), Some("fir")]))]).unwrap());
    let uses = kinds.with_column("use", Column::from(["none", "ships", "masts"])).unwrap();
    assert_eq!(text(trees.join(&uses, &["kind"], Join::Inner)), "r3 oak 30 ships, r4 oak - ships");
    assert_eq!(text(trees.join(&uses, &["kind"], Join::Left).unwrap().project(&["use"])), "ships, -, -, ships");
    let own = trees.project(&["kind"]).unwrap();
    assert_eq!(
        [own.union(&kinds), own.intersect(&kinds), own.difference(&kinds)].map(text),
        ["oak, elm, -, fir", "oak, -", "elm"]
    );
}

#[test]
fn a_table_becomes_an_array_and_comes_back() {
    let trees = trees().keyed_by("id").unwrap();
    let one_hot = trees.explode::<str>("|", &[]).unwrap();
    assert!(one_hot.cols().iter().eq(["age|30", "age|7", "kind|elm", "kind|oak"]));
    assert_eq!(Table::implode(&one_hot, "|", Some(&trees)).unwrap(), trees);
    let ages: Assoc<str, str, i64> = trees.pivot("kind", "id", "age", Sum).unwrap();
    assert_eq!(Vec::from_iter(ages.iter()), [("elm", "r1", &7), ("oak", "r3", &30)]);
    assert_eq!(text(Table::from_assoc(&ages)), "7 -, - 30");
}

#[test]
fn a_select_can_be_evaluated_in_the_semilink_of_sets() {
    let trees = trees().keyed_by("id").unwrap();
    let link = Semilink::new(UnionIntersect);
    let a = link.array(&trees.to_assoc::<str, Set<_>>().unwrap());
    let column = a.matmul(&link.array(&Assoc::identity(["kind"], Set::universe()).unwrap()));
    let rows = column.intersect(&link.constant(Set::from(["oak".into()]))).matmul(&link.one()).zero_norm();
    let selected = trees.select("kind", |kind| kind == "oak".into()).unwrap();
    assert_eq!(selected.len(), 2);
    assert_eq!(rows.intersect(&a), link.array(&selected.to_assoc().unwrap()));
}

#[test]
fn hyperedges_and_parallel_edges_add_up_in_the_adjacency_array() {
    let events = [(1, vec!["a"], vec!["b", "c", "c"], 5), (2, vec!["a", "b"], vec!["c"], 3), (3, vec!["c"], vec![], 9)];
    let mail = Hypergraph::<i32, str, i64>::from_events(events.clone(), PlusTimes).unwrap();
    assert_eq!(Vec::from_iter(mail.adjacency(PlusTimes).iter()), [("a", "b", &5), ("a", "c", &8), ("b", "c", &3)]);
    let fares = Hypergraph::<i32, str, i64>::from_events(events, MinPlus).unwrap();
    assert_eq!(fares.adjacency(MinPlus)[("a", "c")], 3);

    let more = [(2, ["b"], ["c"], 1), (4, ["c"], ["d"], 2)];
    let more = Hypergraph::<i32, str, i64>::from_events(more, PlusTimes).unwrap();
    assert_eq!(Vec::from_iter(mail.intersect(&more, Min).adjacency(PlusTimes).iter()), [("b", "c", &1)]);
    let both = mail.union(&more, Plus).adjacency(PlusTimes);
    assert_eq!(Vec::from_iter(both.iter()), [("a", "b", &5), ("a", "c", &11), ("b", "c", &8), ("c", "d", &2)]);
    assert!(Hypergraph::<i32, str, i64>::from_events([(1, ["a"], ["b"], 1); 2], PlusTimes).is_err());
}
