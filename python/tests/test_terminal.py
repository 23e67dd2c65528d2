"""The command at a real terminal."""

import os
import re

import numpy as np
import pexpect
import polars as pl
import pytest
import semilink as sl
from support import COMMAND, command


@pytest.fixture
def spawn(tmp_path):
    def start(*arguments, columns=80, **variables):
        environment = {name: value for name, value in os.environ.items() if name != "NO_COLOR"}
        environment |= {"TERM": "xterm", "SEMILINK_HISTORY": str(tmp_path / "history"), **variables}
        options = {"cwd": tmp_path, "env": environment, "dimensions": (24, columns), "encoding": "utf-8"}
        return pexpect.spawn(COMMAND[0], [*COMMAND[1:], *arguments], timeout=30, **options)

    return start


def answer(prompt, keys, expected):
    prompt.expect_exact(">>> ")
    prompt.send(keys + "\r")
    prompt.expect(expected)


def test_the_prompt_completes_explains_and_remembers(spawn, tmp_path):
    (tmp_path / "numbers.csv").write_text("1,2\n3,4\n")
    prompt = spawn()
    answer(prompt, 'matrix = read("numb\t"); 6 * 7', r"\n42\r")
    answer(prompt, "cumulative_s\tmatri\t, ax\t1)[1, 1] + _", r"\n49\r")
    answer(prompt, "help(triang\t)", r"\ntriangles\(a")
    answer(prompt, "nothing + 1", "unknown name `nothing`")
    answer(prompt, "sum([1,", r"\.\.\. ")
    prompt.send("120])\r")
    prompt.expect(r"\n121\r")
    answer(prompt, 'url = "postgresql://ann:s3cret@localhost/x"; 11 * 11', r"\n121\r")
    answer(prompt, "17 * 3", r"\n51\r")
    prompt.expect_exact(">>> ")
    prompt.sendeof()
    assert prompt.wait() == 0
    history = (tmp_path / "history").read_text()
    assert "ann:***@localhost" in history and "s3cret" not in history
    answer(spawn(), "\x1b[A", r"\n51\r")


def test_ctrl_c_stops_the_work_and_keeps_the_variables(spawn):
    prompt = spawn()
    answer(prompt, 'x = 123; write("a.db", [1]); x + 1', r"\n124\r")
    endless = "WITH RECURSIVE c(n) AS (SELECT 1 UNION ALL SELECT n FROM c) SELECT count(*) FROM c"
    answer(prompt, f'read("a.db", query="{endless}")', r"0 B reading a\.db")
    prompt.sendintr()
    prompt.expect("cancelled")
    answer(prompt, "x * 2", r"\n246\r")


def test_colours_are_for_a_terminal_that_wants_them(spawn, tmp_path):
    sl.write(tmp_path / "a.npy", np.eye(3))
    for arguments in ["plot", "a.npy"], ["eval", "1 +"], ["--no-such-flag"]:
        assert "\x1b[" in spawn(*arguments).read()
        assert "\x1b" not in spawn(*arguments, NO_COLOR="1").read()
        result = command(*arguments, cwd=tmp_path)
        assert "\x1b" not in result.stdout + result.stderr


def test_no_escape_sequence_in_the_data_reaches_the_terminal(spawn, tmp_path):
    text = "\x1b]0;x\x07\x9b2J\r\u202e"
    sl.write(
        tmp_path / "a.parquet",
        sl.from_frame(pl.DataFrame({text: [text]}), row=0).to_polars().with_columns(v=pl.lit(text)),
    )
    sl.write(tmp_path / "a.npz", {text: [1], "b": [2]})
    for arguments in [
        *(["eval", "a", "a=a.parquet", "--format", form] for form in ("table", "csv", "json")),
        *(["info", name, "--format", form] for form in ("table", "json") for name in ("a.parquet", "a.npz")),
        ["convert", "a.parquet", "-"],
        ["convert", "a.parquet", "/dev/tty", "--write-as", "tsv"],
        ["convert", "a.npz", "b.npy"],
        ["plot", "a.parquet", "--row", "0", "--col", "1"],
    ]:
        shown = spawn(*arguments, NO_COLOR="1").read().replace("\r\n", "\n")
        assert "]0;x" in shown and not re.search("[\x1b\x07\x9b\r\u202e]", shown), arguments
    assert "not written to a terminal" in spawn("convert", "a.parquet", "-", "--write-as", "parquet").read()


def test_a_table_fits_the_terminal(spawn, tmp_path):
    columns = {"note": ["漢" * 200, "short"]} | {f"column {i}": [1 / 3, i] for i in range(12)}
    sl.write(tmp_path / "a.parquet", sl.from_frame(pl.DataFrame(columns, strict=False)))
    header, first, *_ = spawn("eval", "a", "a=a.parquet", columns=90).read().splitlines()
    assert header.split()[:1] + header.split()[-2:] == ["note", "column", "11"] and "..." in header
    assert "漢…" in first and first.endswith(repr(1 / 3)) and len(first) + first.count("漢") == len(header) <= 90
