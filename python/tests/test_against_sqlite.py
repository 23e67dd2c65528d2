"""Random tables, beside SQLite."""

import math
import operator
import random
import sqlite3

import pytest
import semilink as sl
from support import entries

LARGE = 100_000
LINK = "union.intersect"
# The sums of these numbers are exact in any order.
POOLS = {
    "i": [-3, -1, 0, 1, 2, 7, 10, 2**40],
    "f": [-3.0, -0.5, -0.0, 0.0, 1.0, 2.0, 2.5, 10.0, 2.0**40],
    "b": [False, True],
    "s": ["", " ", "007", "7", "NA", "None", "True", "1.0", "a", "A", "a ", "a|b", "é", "日本", "\uffee", "😀"],
    "t": ["x", "y", "a long shared prefix 1", "a long shared prefix 2"],
}
NAMES = list(POOLS)
EXTREMES = {
    "i": [-(2**63), -1, 0, 2**53, 2**53 + 1, 2**63 - 1],
    "f": [-math.inf, -(2.0**63), -0.0, 5e-324, 0.1, 2.0**53, 2.0**63, 1e300, math.inf],
}
COMPARISONS = {
    "=": operator.eq,
    "!=": operator.ne,
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
}


@pytest.fixture
def db():
    connection = sqlite3.connect(":memory:")
    yield connection
    connection.close()


def random_columns(rng, pools=POOLS, size=None):
    shares = [0, 0.2, 0.2, 0.2, 0.7, 1] if size is None else [0.05]
    size = rng.choice([0, 1, 2, 5, 20, 60, 60]) if size is None else size
    columns = {}
    for name, pool in pools.items():
        blank = rng.choice(shares)
        columns[name] = [None if rng.random() < blank else cell for cell in rng.choices(pool, k=size)]
    return columns


def store(db, name, columns):
    """Columns without a type convert nothing, and `id` is the row's key."""
    db.execute(f"drop table if exists {name}")
    db.execute(f"create table {name} (id integer primary key, {', '.join(columns)})")
    rows = ((key, *row) for key, row in enumerate(zip(*columns.values(), strict=True)))
    db.executemany(f"insert into {name} values (?{', ?' * len(columns)})", rows)
    return sl.table(columns)


def random_tables(db, names="a", pools=POOLS, count=100):
    for seed in range(count):
        rng = random.Random(seed)
        yield rng, *(store(db, name, random_columns(rng, pools)) for name in names)


def ask(db, query, *values):
    return db.execute(query, values).fetchall()


def by_place(db, query, *values):
    return {row[0] if len(row) == 2 else row[:2]: row[-1] for row in ask(db, query, *values)}


def records(table):
    return list(zip(*table.to_dict().values(), strict=True))


def keyed_records(table):
    return [(key, *row) for key, row in zip(sl.rows(table), records(table), strict=True)]


def typed(table):
    return [(name, [(type(cell), cell) for cell in cells]) for name, cells in table.to_dict().items()]


def some_names(rng, least=1, most=5):
    return rng.sample(NAMES, rng.randint(least, most))


def ordering(names, descending=None):
    ways = ["desc" if each else "asc" for each in descending or [False] * len(names)]
    return ", ".join(f"{name} {way} nulls last" for name, way in zip(names, ways, strict=True))


def grouped(by, summaries):
    clauses = f" group by {', '.join(by)} order by {ordering(by)}" if by else ""
    return f"select {', '.join([*by, *summaries])} from a{clauses}"


def random_selects(db):
    for rng, table in random_tables(db):
        for key in NAMES:
            value, names = rng.choice(POOLS[key]), some_names(rng)
            yield table, names, key, value, ask(db, f"select id, {', '.join(names)} from a where {key} = ?", value)


def semilink_select(array, key, value, *last_op):
    column = sl.matmul(array, sl.identity(key, LINK), LINK)
    mask = sl.zero_norm(sl.matmul(sl.intersect(column, value, "&"), sl.one(LINK), LINK))
    return sl.intersect(mask, array, *last_op)


def test_a_table_holds_the_cells_it_was_given():
    for seed in range(100):
        columns = random_columns(random.Random(seed))
        assert repr(sl.table(columns).to_dict()) == repr(columns)


def test_select_has_the_rows_of_where(db):
    for table, names, key, value, expected in random_selects(db):
        found = sl.select(table, names, where={key: value})
        assert (list(found.to_dict()), keyed_records(found)) == (names, expected)


def test_indexing_by_the_rows_of_a_comparison_is_select(db):
    for table, names, key, value, expected in random_selects(db):
        found = table[sl.rows(table[:, key] == value), names]
        assert (list(found.to_dict()), keyed_records(found)) == (names, expected)


@pytest.mark.filterwarnings("ignore:the operands share no inner key")
@pytest.mark.parametrize("last_op", [["&"], []], ids=["named", "implied"])
@pytest.mark.parametrize("dtype", ["set", "text"])
def test_the_formula_in_the_semilink_is_select(db, dtype, last_op):
    pools = POOLS | {"f": [each for each in POOLS["f"] if str(each) != "-0.0"]}
    for rng, table in random_tables(db, pools=pools):
        array, cells = sl.astype(table, dtype), table.to_dict()
        for key, pool in pools.items():
            value = rng.choice(pool)
            rows = [row for (row,) in ask(db, f"select id from a where {key} = ?", value)]
            expected = {(row, k): {str(cells[k][row])} for row in rows for k in NAMES if cells[k][row] is not None}
            assert entries(semilink_select(array, key, str(value), *last_op)) == expected


def test_select_takes_lists_of_values_for_several_columns(db):
    for rng, table in random_tables(db, count=200):
        where = {name: rng.choices([*POOLS[name], None], k=rng.choice([0, 1, 3, 14])) for name in some_names(rng, 1, 2)}
        condition = " and ".join(f"{name} in ({', '.join('?' * len(values))})" for name, values in where.items())
        expected = ask(db, f"select * from a where {condition}", *(each for some in where.values() for each in some))
        assert keyed_records(sl.select(table, where=where)) == expected


@pytest.mark.parametrize("name", NAMES)
def test_a_comparison_with_a_value_selects_the_rows_of_where(db, name):
    for rng, table in random_tables(db, count=50):
        for symbol, compare in COMPARISONS.items():
            value = rng.choice(POOLS["i"] + POOLS["f"] if name in "if" else POOLS[name])
            expected = ask(db, f"select * from a where {name} {symbol} ?", value)
            assert keyed_records(table[compare(table[:, name], value), :]) == expected, (symbol, value)
            assert keyed_records(sl.select(table, where=compare(table[:, name], value))) == expected, (symbol, value)


def test_conditions_combine_as_with_and_and_or(db):
    for _, table in random_tables(db):
        first, second = table[:, "i"] > 0, table[:, "f"] <= 1
        assert keyed_records(table[first & second, :]) == ask(db, "select * from a where i > 0 and f <= 1")
        assert keyed_records(table[first | second, :]) == ask(db, "select * from a where i > 0 or f <= 1")


def test_a_sorted_table_is_selected_from_in_its_own_order(db):
    for rng, table in random_tables(db):
        by = some_names(rng, 1, 2)
        table = sl.sort(table, by)
        expected = ask(db, f"select * from a where i = 1 order by {ordering(by)}, id")
        assert keyed_records(sl.select(table, where={"i": 1})) == expected
        assert keyed_records(table[table[:, "i"] == 1, :]) == expected


def check_join(db, a, b, on, how):
    pairs = on if isinstance(on, dict) else {name: name for name in on}
    own, rest = list(a.to_dict()), [name for name in b.to_dict() if name not in pairs.values()]
    columns = ", ".join([f"a.{name}" for name in own] + [f"b.{name}" for name in rest])
    condition = " and ".join(f"a.{left} = b.{right}" for left, right in pairs.items())
    found = sl.join(a, b, on, how)
    assert list(found.to_dict()) == own + [f"{name}_right" if name in own else name for name in rest]
    assert records(found) == ask(db, f"select {columns} from a {how} join b on {condition} order by a.id, b.id")


@pytest.mark.parametrize("how", ["inner", "left"])
@pytest.mark.parametrize(
    "on", [["i"], ["f"], ["b"], ["s"], ["s", "b"], ["i", "f"], {"i": "f"}, {"f": "i", "t": "t"}, {"s": "t"}], ids=str
)
def test_join_pairs_the_rows_that_sqlite_does(db, on, how):
    for _, a, b in random_tables(db, "ab", POOLS | {"t": ["x", "7", "", "é"]}, count=30):
        check_join(db, a, b, on, how)


@pytest.mark.parametrize("on", [{"i": "i"}, {"f": "f"}, {"i": "f"}, {"f": "i"}], ids=str)
def test_join_tells_apart_numbers_that_round_to_the_same_float(db, on):
    for _, a, b in random_tables(db, "ab", EXTREMES, count=30):
        check_join(db, a, b, on, "left")


def test_select_tells_apart_numbers_that_round_to_the_same_float(db):
    for _, table in random_tables(db, pools=EXTREMES, count=20):
        for name in EXTREMES:
            for value in EXTREMES["i"] + EXTREMES["f"]:
                expected = ask(db, f"select * from a where {name} = ?", value)
                assert keyed_records(sl.select(table, where={name: value})) == expected, (name, value)


@pytest.mark.parametrize("how", ["inner", "left"])
@pytest.mark.parametrize("size", [50, 20_000])
def test_join_looks_up_values_that_are_there_once(db, how, size):
    a = store(db, "a", random_columns(random.Random(size), size=size))
    b = store(db, "b", {"i": [7, None, -3, 5, 2], "s": ["é", "7", None, "none", ""], "other": [1, 2, 3, 4, 5]})
    for on in ["i"], ["s"], ["i", "s"]:
        check_join(db, a, b, on, how)


def test_join_is_by_default_on_the_shared_columns(db):
    for rng, a in random_tables(db):
        b = store(db, "b", random_columns(rng, {"other": POOLS["i"], "t": POOLS["t"], "b": POOLS["b"]}))
        query = "select i, f, b, s, t, other from a join b using (b, t) order by a.id, b.id"
        assert records(sl.join(a, b)) == ask(db, query)


AGGREGATES = {
    "count": "count({})",
    "count_distinct": "count(distinct {})",
    "sum": "sum({})",
    "mean": "avg({})",
    "min": "min({})",
    "max": "max({})",
}


@pytest.mark.parametrize("width", [0, 1, 2])
@pytest.mark.parametrize("aggregate", AGGREGATES)
def test_group_has_the_aggregates_of_group_by(db, aggregate, width):
    for rng, table in random_tables(db, count=50):
        by = rng.sample(NAMES, width)
        names = "ifb" if aggregate in ("sum", "mean") else NAMES
        found = sl.group(table, by, {f"of_{name}": (name, aggregate) for name in names} | {"n": "rows"})
        assert records(found) == ask(db, grouped(by, [*map(AGGREGATES[aggregate].format, names), "count(*)"]))


def test_group_counts_rows_or_summarizes_every_other_column(db):
    for rng, table in random_tables(db):
        by = some_names(rng, 1, 4)
        assert records(sl.group(table, by)) == ask(db, grouped(by, ["count(*)"]))
        assert records(sl.group(table, by, "max")) == ask(db, grouped(by, [f"max({k})" for k in NAMES if k not in by]))


def test_first_last_and_set_skip_blanks(db):
    for rng, table in random_tables(db, count=200):
        by, name = some_names(rng, 1, 2), rng.choice("ibst")
        groups = {}
        for *key, cell in ask(db, f"select {', '.join(by)}, {name} from a order by {ordering(by)}, id"):
            groups.setdefault(tuple(key), []).extend([] if cell is None else [bool(cell) if name == "b" else cell])
        expected = [
            (*key, *((cells[0], cells[-1], set(map(str, cells))) if cells else [None] * 3))
            for key, cells in groups.items()
        ]
        assert records(sl.group(table, by, {name: ["first", "last", "set"]})) == expected


def test_distinct_keeps_the_first_of_equal_rows(db):
    for rng, table in random_tables(db):
        names = some_names(rng)
        firsts = f"where id in (select min(id) from a group by {', '.join(names)}) order by id"
        assert keyed_records(sl.distinct(table, names)) == ask(db, f"select * from a {firsts}")
        assert records(sl.distinct(table[:, names])) == ask(db, f"select {', '.join(names)} from a {firsts}")


SET_OPERATIONS = {"union": sl.union, "intersect": sl.intersect, "except": sl.difference}


def check_set_operation(db, a, b, word, names):
    found = records(SET_OPERATIONS[word](a[:, names], b[:, names[::-1]]))
    expected = ask(db, f"select {', '.join(names)} from a {word} select {', '.join(names)} from b")
    assert (len(found), set(found)) == (len(expected), set(expected))


@pytest.mark.parametrize("word", SET_OPERATIONS)
def test_set_operations_have_the_rows_of_compound_selects(db, word):
    for rng, a, b in random_tables(db, "ab"):
        check_set_operation(db, a, b, word, some_names(rng, 1, 3))


@pytest.mark.parametrize("word", SET_OPERATIONS)
def test_set_operations_match_integers_with_floats(db, word):
    for rng, a in random_tables(db, count=50):
        b = store(db, "b", random_columns(rng, {"i": POOLS["f"], "f": POOLS["i"]}))
        check_set_operation(db, a, b, word, ["i", "f"])


def test_concat_is_union_all(db):
    for _, a, b, c in random_tables(db, "abc"):
        expected = ask(db, " union all ".join(f"select {', '.join(NAMES)} from {name}" for name in "abc"))
        found = sl.concat([a, b[:, NAMES[::-1]], c])
        assert keyed_records(found) == [(key, *row) for key, row in enumerate(expected)]


@pytest.mark.parametrize("pools", [POOLS, POOLS | EXTREMES], ids=["plain", "extreme"])
def test_sort_is_stable_and_puts_blanks_last(db, pools):
    for rng, table in random_tables(db, pools=pools):
        by = some_names(rng, 1, 3)
        descending = [rng.random() < 0.5 for _ in by]
        expected = ask(db, f"select * from a order by {ordering(by, descending)}, id")
        assert keyed_records(sl.sort(table, by, descending=descending)) == expected
        assert keyed_records(sl.sort(table)) == ask(db, f"select * from a order by {ordering(NAMES)}, id")


def test_top_is_order_by_with_a_limit(db):
    for rng, table in random_tables(db, count=200):
        name, k = rng.choice(NAMES), rng.choice([0, 1, 3, 10, 100])
        expected = ask(db, f"select * from a where {name} is not null order by {name} desc, id limit {k}")
        assert keyed_records(sl.top(table, k, name)) == expected


def test_rename_can_exchange_names(db):
    for rng, table in random_tables(db):
        old = some_names(rng)
        names = dict(zip(old, rng.sample([*old, "new"], len(old)), strict=True))
        found = sl.rename(table, names)
        assert list(found.to_dict()) == [names.get(name, name) for name in NAMES]
        assert keyed_records(found) == ask(db, "select * from a")
        for before, after in names.items():
            assert entries(found[:, after]) == by_place(db, f"select id, {before} from a where {before} is not null")


def pivoted(db, by, summary, *others):
    filled = " and ".join(f"{name} is not null" for name in [*by, *others])
    return by_place(db, f"select {', '.join(by)}, {summary} from a where {filled} group by {', '.join(by)}")


@pytest.mark.parametrize("rule", ["count", "sum", "mean", "min", "max"])
def test_pivot_is_group_by(db, rule):
    for rng, table in random_tables(db):
        by, value = rng.sample("ifst", rng.randint(1, 2)), rng.choice("if")
        if rule == "count":
            assert entries(sl.pivot(table, *by)) == pivoted(db, by, "count(*)")
        else:
            found = sl.pivot(table, *by, value=value, duplicates=rule)
            assert entries(found) == pivoted(db, by, AGGREGATES[rule].format(value), value)


def test_a_mean_of_integers_does_not_need_their_sum_to_fit(db):
    table = store(db, "a", {"s": ["x", "x"], "i": [2**62, 2**62]})
    assert records(sl.group(table, "s", "mean")) == ask(db, grouped(["s"], ["avg(i)"]))
    assert entries(sl.pivot(table, "s", value="i", duplicates="mean")) == pivoted(db, ["s"], "avg(i)")


@pytest.mark.parametrize("pools", [POOLS, POOLS | EXTREMES], ids=["plain", "extreme"])
def test_implode_gives_back_every_row_that_has_a_cell(db, pools):
    for _, table in random_tables(db, pools=pools):
        keys = [key for (key,) in ask(db, f"select id from a where coalesce({', '.join(NAMES)}) is not null")]
        found = sl.implode(sl.explode(table), like=table)
        assert (sl.rows(found), typed(found)) == (keys, typed(table[keys, :]))


def test_the_square_of_an_exploded_table_counts_a_self_join(db):
    cells = " union all ".join(f"select id, '{k}|' || {k} as label from a where {k} is not null" for k in "ist")
    query = f"with e as ({cells}) select x.label, y.label, count(*) from e x join e y using (id) group by 1, 2"
    for _, table in random_tables(db):
        exploded = sl.explode(table[:, ["i", "s", "t"]])
        assert entries(exploded.T @ exploded) == by_place(db, query)


@pytest.mark.filterwarnings("ignore:the operands share no inner key")
def test_adjacency_of_incidence_arrays_is_group_by(db):
    for rng, table in random_tables(db):
        by = source, target = rng.sample("ifst", 2)
        sources, targets = sl.incidence(table, source), sl.incidence(table, target)
        assert entries(sl.adjacency(sources, targets)) == pivoted(db, by, "count(*)")
        weighted = sl.incidence(table, source, "f")
        assert entries(sl.adjacency(weighted, targets)) == pivoted(db, by, "sum(f)", "f")
        assert entries(sl.adjacency(weighted, targets, "min.+")) == pivoted(db, by, "min(f + 1)", "f")


@pytest.mark.parametrize("direction", ["out", "in", "both"])
@pytest.mark.parametrize("vertices", [POOLS["s"], range(-5, 25)], ids=["text", "integers"])
def test_neighbors_are_those_of_a_recursive_query(db, vertices, direction):
    forward, backward = "select u, v from a", "select v, u from a"
    edges = {"out": forward, "in": backward, "both": f"{forward} union {backward}"}[direction]
    for rng, table in random_tables(db, pools={"u": vertices, "v": vertices}, count=60):
        known = [each for edge in ask(db, f"{forward} where u is not null and v is not null") for each in edge]
        if not known:
            continue
        sources, hops = rng.choices(known, k=rng.randint(1, 3)), rng.choice([1, 2, 3, 30])
        query = f"""
            with recursive edge(u, v) as ({edges}), walk(vertex, hops) as (
                values {", ".join(["(?, 0)"] * len(sources))}
                union select v, hops + 1 from walk join edge on u = vertex where hops < ? and v is not null)
            select vertex, min(hops) from walk group by vertex having min(hops) > 0"""
        found = sl.neighbors(sl.pivot(table, "u", "v"), sources, hops, direction=direction)
        assert entries(found) == by_place(db, query, *sources, hops)


@pytest.fixture(scope="module")
def large():
    rng, db = random.Random(0), sqlite3.connect(":memory:")
    pools = {"i": range(-20_000, 20_000), "f": [k / 2 for k in range(-500, 500)], "s": [f"é{k}" for k in range(300)]}
    yield db, store(db, "a", random_columns(rng, pools, LARGE)), store(db, "b", random_columns(rng, pools, LARGE // 2))
    db.close()


def test_a_large_table_is_selected_from_alike(large):
    db, a, _ = large
    expected = ask(db, "select * from a where s = 'é7'")
    assert keyed_records(sl.select(a, where={"s": "é7"})) == expected
    assert list(sl.rows(semilink_select(sl.astype(a, "set"), "s", "é7"))) == [row[0] for row in expected]
    assert keyed_records(a[a[:, "f"] > 1, :]) == ask(db, "select * from a where f > 1")


@pytest.mark.parametrize(("on", "how"), [(["i"], "inner"), (["s", "f"], "left")], ids=str)
def test_large_tables_join_alike(large, on, how):
    check_join(*large, on, how)


@pytest.mark.parametrize("by", [[], ["i"], ["s", "f"]], ids=str)
def test_a_large_table_groups_alike(large, by):
    db, a, _ = large
    expected = ask(db, grouped(by, [each.format("f") for each in AGGREGATES.values()]))
    assert records(sl.group(a, by, {"f": list(AGGREGATES)})) == expected


@pytest.mark.parametrize("word", SET_OPERATIONS)
def test_large_tables_combine_alike(large, word):
    check_set_operation(*large, word, ["s", "f"])


def test_a_large_table_sorts_alike(large):
    db, a, _ = large
    expected = ask(db, f"select * from a order by {ordering(['s', 'f'], [True, False])}, id")
    assert keyed_records(sl.sort(a, ["s", "f"], descending=[True, False])) == expected
    assert keyed_records(sl.top(a, 500, "f")) == ask(db, "select * from a order by f desc, id limit 500")


def test_a_large_table_becomes_arrays_alike(large):
    db, a, _ = large
    expected = pivoted(db, ["s", "f"], "sum(i)", "i")
    assert entries(sl.pivot(a, "s", "f", "i", duplicates="sum")) == expected
    assert entries(sl.adjacency(sl.incidence(a, "s", "i"), sl.incidence(a, "f"))) == expected
    expected = ask(db, "select * from a where coalesce(i, f, s) is not null")
    assert keyed_records(sl.implode(sl.explode(a), like=a)) == expected
