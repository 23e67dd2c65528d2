//! Tables. The Python tests compare random ones with SQLite.

use crate::check;

/// As `check`, where `{0}` and `{1}` are the paths of files that hold these texts.
fn check_files(files: &[&str], mut table: String) {
    let folder = tempfile::tempdir().unwrap();
    for (number, contents) in files.iter().enumerate() {
        let path = folder.path().join(format!("{number}.csv"));
        std::fs::write(&path, contents).unwrap();
        table = table.replace(&format!("{{{number}}}"), &format!("{path:?}"));
    }
    check(&table);
}

#[test]
fn cells_that_other_libraries_change_stay_as_they_are() {
    let files = [
        "key,n\nNA,3\nZA,4\nnull,5\nNA,6\nNone,1\n",
        "key,n\n0042,1\n42,10\n042,100\n0042,1000\n",
        "key,n\na,9007199254740993\nb,\nc,5\n",
        "id,name,score\nr1,oak,2.5\nr2,elm,10.25\nr3,ash,9\n",
        "id,k\nl1,x\nl2,\n",
        "rid,k\nr1,x\nr2,\nr3,\n",
    ];
    let cases = r#"
        read({0}, "key", value="n", duplicates="sum") => [["NA", 9], ["None", 1], ["ZA", 4], ["null", 5]]
        table(group(read({0}), "key", "sum"), "key")[:, "n"] => [["NA", 9], ["None", 1], ["ZA", 4], ["null", 5]]
        read({1}, "key", value="n", duplicates="sum") => [["0042", 1001], ["042", 100], ["42", 10]]
        pivot(read({1}), "key", value="n", duplicates="sum") => [["0042", 1001], ["042", 100], ["42", 10]]
        read({2})[:, "n"] => [[0, 9007199254740993], [2, 5]]
        t = read({3}, "id"); t[t[:, "score"] > 9, "name"] => [["r2", "elm"]]
        select(join(read({4}), read({5}), "k"), ["id", "rid"]) => [[0, "id", "l1"], [0, "rid", "r1"]]
        "#;
    check_files(&files, cases.into());
}

#[test]
fn a_table_is_indexed_and_assigned_to() {
    let cases = r#"
        t["b", :], t["a", "n"], shape(t), nnz(t) => [{"kind": "elm"}, 4, [2, 2], 3]
        t["b", "n"] = 7; t[:, "n"] => [["a", 4], ["b", 7]]
        t["c", "kind"] = "fir"; rows(t) => ["a", "b", "c"]
        t[:, "twice"] = t[:, "n"] * 2; t["a", :] => {"kind": "oak", "n": 4, "twice": 8}
        cols(rename(t, {"n": "count"})) => ["kind", "count"]
        rows(sort(t, by="kind")) => ["b", "a"]
        all_equal(implode(explode(t), like=t), t) => true
        t[:, "kinds"] => []
        t["kind"] => error: a table's first index selects rows
        rows(select(t, where={"kind": regex("k$")})), rows(select(t, where={"kind": prefix("e")})) => [["a"], ["b"]]
        t[:, "none"] = None; t[:, "none"] == "oak" => []
        select(t, "kinds") => error: there is no column "kinds"; did you mean "kind"?
        "#;
    let table = r#"t = table({"id": ["a", "b"], "kind": ["oak", "elm"], "n": [4, None]}, "id"); "#;
    check(&Vec::from_iter(cases.trim().lines().map(|line| format!("{table}{}", line.trim()))).join("\n"));
}
