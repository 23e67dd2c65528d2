"""Text in columns that could be read in two ways."""

import pytest
import semilink as sl
from support import identity


@pytest.mark.parametrize("name", ["a.csv", "a.tsv", "a.txt"])
@pytest.mark.parametrize(
    "columns",
    [
        {"2019": [1, 2], "2020": [3, 4]},
        {"1.5": [1, 2]},
        {"true": ["x", "y"], "7": [3, 4]},
        {"full name": ["Ada Lovelace", "Alan Turing"]},
        {"name": ["Ada Lovelace", "Alan Turing", "Emmy Noether"]},
    ],
)
def test_a_table_comes_back_whatever_its_names(tmp_path, name, columns):
    sl.write(tmp_path / name, table := sl.table(columns))
    assert identity(sl.read(tmp_path / name)) == identity(table)


def test_numbers_that_are_all_in_quotes_have_no_header(tmp_path):
    (path := tmp_path / "a.csv").write_text('"1","2"\n"3","4"\n')
    assert sl.read(path).to_numpy().tolist() == [[1, 2], [3, 4]]


def test_one_decimal_comma_does_not_make_a_point_a_thousand(tmp_path):
    def total(text, **options):
        (path := tmp_path / "a.csv").write_text(text)
        return sl.sum(sl.read(path, row="k", value="v", **options))

    with pytest.raises(ValueError, match=r"line 2.*1\.234.*decimal mark or a thousands"):
        total('k,v\na,1.234\nb,"1,5"\n')
    assert total('k,v\na,1.234\nb,"1,5"\n', decimal=",") == 1235.5
    assert total('k,v\na,1.234\nb,"1.000,5"\n') == 2234.5
    assert total("k;v\na;1.234\nb;1,5\n") == 1235.5
