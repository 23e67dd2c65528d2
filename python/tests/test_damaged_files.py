"""Files that are cut short or lie, and writes that fail."""

import gzip
import io
import json
import re
import resource
import signal
import struct
import subprocess
import time
import zipfile
import zlib
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import semilink as sl
from support import COMMAND, command

GIGABYTE, PETABYTE = 10**9, 10**15
TENSOR_FILES = ["a.npy", "a.npz", "a.mtx", "a.safetensors", "a.sdf", "a.csv.gz"]
TABLE_FILES = ["a.parquet", "a.arrow", "a.xlsx", "a.db"]


def npy(shape, descr="<f8"):
    header = repr({"descr": descr, "fortran_order": False, "shape": shape}).encode()
    return b"\x93NUMPY\1\0" + struct.pack("<H", len(header)) + header


def deflated(start, filler, size):
    """A raw stream of `start` and then `size` bytes of `filler`, made of one block that is packed only once."""
    packer, block = zlib.compressobj(wbits=-15), filler * (2**22 // len(filler))
    first, again = (packer.compress(part) + packer.flush(zlib.Z_FULL_FLUSH) for part in (start, block))
    return first + again * (size // len(block)) + packer.flush()


def zipped(members, bomb, stream, size):
    """An archive of `members`, and of `bomb`, which is the deflated `stream` and claims `size` bytes."""
    archive = io.BytesIO()
    with zipfile.ZipFile(archive, "w") as writer:
        for name, contents in [*members.items(), (bomb, stream)]:
            writer.writestr(name, contents)
        info = writer.getinfo(bomb)
        info.compress_type, info.file_size = zipfile.ZIP_DEFLATED, size
    return archive.getvalue()


def workbook_bomb(folder, member, start, filler):
    sl.write(folder / "sound.xlsx", ["a"])
    with zipfile.ZipFile(folder / "sound.xlsx") as sound:
        members = {name: sound.read(name) for name in sound.namelist() if name != member}
    return zipped(members, member, deflated(start, filler, 3 * GIGABYTE), 3 * GIGABYTE)


def varint(number):
    return bytes([number & 127 | 128]) + varint(number >> 7) if number > 127 else bytes([number])


def parquet_claiming(folder, old, new, in_footer):
    """A file of 777 rows in which a Thrift integer has been changed."""
    pq.write_table(
        pa.table({"x": np.arange(777)}),
        folder / "sound",
        use_dictionary=False,
        compression="zstd",
        data_page_version="2.0",
    )
    data = (folder / "sound").read_bytes()
    start = len(data) - 8 - int.from_bytes(data[-8:-4], "little")
    pages, footer, change = data[:start], data[start:-8], (varint(2 * old), varint(2 * new))
    assert change[0] in (footer if in_footer else pages)
    pages, footer = (pages, footer.replace(*change)) if in_footer else (pages.replace(*change, 1), footer)
    return pages + footer + struct.pack("<I", len(footer)) + b"PAR1"


def arrow_claiming(size):
    table, sink = pa.table({"x": np.zeros(777)}), io.BytesIO()
    with pa.ipc.new_file(sink, table.schema, options=pa.ipc.IpcWriteOptions(compression="zstd")) as writer:
        writer.write_table(table)
    return sink.getvalue().replace(struct.pack("<q", 777 * 8), struct.pack("<q", size))


def safetensors(shape, end):
    header = json.dumps({"w": {"dtype": "F64", "shape": shape, "data_offsets": [0, end]}}).encode()
    return struct.pack("<Q", len(header)) + header


def sdf(*numbers):
    return b"sdf481".ljust(64, b"\0") + b"m".ljust(64, b"\0") + struct.pack(f"<{len(numbers)}q", *numbers)


GZIP, BANNER = gzip.compress(b"")[:10], b"%%MatrixMarket matrix "
LIARS = {
    "shape.npy": lambda _: npy((PETABYTE,)),
    "overflow.npy": lambda _: npy((2**40,) * 4),
    "entries.mtx": lambda _: BANNER + b"coordinate real symmetric\n9 9 %d\n1 1 1\n" % PETABYTE,
    "cells.mtx": lambda _: BANNER + b"array real general\n%d %d\n1\n" % (PETABYTE, PETABYTE),
    "line.mtx.gz": lambda _: gzip.compress(BANNER + b"array real general\n1 1\n" + b"1" * 2**25, 1),
    "header.safetensors": lambda _: struct.pack("<Q", PETABYTE) + b"{}",
    "tensor.safetensors": lambda _: safetensors([PETABYTE], 8 * PETABYTE),
    "shape.safetensors": lambda _: safetensors([2**40] * 4, 0),
    "count.sdf": lambda _: sdf(0, 1, PETABYTE, PETABYTE),
    "rank.sdf": lambda _: sdf(0, PETABYTE),
    "negative.sdf": lambda _: sdf(0, 1, -1, -1),
    "list.sdf": lambda _: sdf(2, PETABYTE),
    "rows.csv.gz": lambda _: GZIP + deflated(b"a,b\n", b"1,2\n", 8 * GIGABYTE),
    "line.csv.gz": lambda _: GZIP + deflated(b"", b",", 8 * GIGABYTE),
    "shape.npz": lambda _: zipped({}, "a.npy", deflated(npy((PETABYTE,)), b"\0", 0), 8 * PETABYTE + 200),
    "zeros.npz": lambda _: zipped({}, "a.npy", deflated(npy((GIGABYTE // 4,)), b"\0", 3 * GIGABYTE), 3 * GIGABYTE),
    "endless.npz": lambda _: zipped({}, "a.npy", deflated(npy((1,)), b"\0", 3 * GIGABYTE), 100),
    "strings.xlsx": lambda folder: workbook_bomb(folder, "xl/sharedStrings.xml", b"<sst>", b"<si><t>a</t></si>"),
    "sheet.xlsx": lambda folder: workbook_bomb(folder, "xl/worksheets/sheet1.xml", b"<worksheet>", b" "),
    "rows.parquet": lambda folder: parquet_claiming(folder, 777, PETABYTE, True),
    "page.parquet": lambda folder: parquet_claiming(folder, 777 * 8 + 3, 2**31 - 1, False),
    "footer.parquet": lambda _: b"PAR1\x29\xfc" + varint(2**31 - 1) + struct.pack("<I", 7) + b"PAR1",
    "buffer.arrow": lambda _: arrow_claiming(PETABYTE),
}


@pytest.mark.parametrize("name", LIARS)
def test_a_lying_file_is_refused_in_little_memory(tmp_path, name):
    (tmp_path / name).write_bytes(LIARS[name](tmp_path))
    result = command("info", name, memory=GIGABYTE, cwd=tmp_path)
    assert (result.returncode, result.stdout) == (1, "")
    assert re.fullmatch(rf"error: {name}(, .+)?, (line|byte) \d+: .+\n(help: .+\n)?", result.stderr), result.stderr


def test_a_trusted_archive_may_unpack_further(tmp_path):
    sl.write(tmp_path / "a.npy.gz", np.zeros(9_000_000))
    with pytest.raises(ValueError, match="max_unpacked="):
        sl.read(tmp_path / "a.npy.gz")
    assert sl.read(tmp_path / "a.npy.gz", max_unpacked=GIGABYTE).shape == (9_000_000,)


def sample(folder, name):
    keyed = sl.assoc([f"row {i}" for i in range(40)], range(40), np.arange(40) / 7)
    sl.write(folder / name, keyed if name in TABLE_FILES else np.arange(120.0).reshape(40, 3))
    return (folder / name).read_bytes()


@pytest.mark.parametrize("name", TENSOR_FILES + TABLE_FILES)
def test_a_file_that_is_cut_short_is_refused(tmp_path, name):
    whole = sample(tmp_path, name)
    # Nothing shows that a text's last number is cut, or that a file of records ends between two.
    for end in set(np.linspace(3, len(whole) - 8, 60, dtype=int)) - {64}:
        (tmp_path / name).write_bytes(whole[:end])
        with pytest.raises((ValueError, OSError), match=name):
            sl.read(tmp_path / name)


@pytest.mark.filterwarnings("ignore::UserWarning")
@pytest.mark.parametrize("name", TENSOR_FILES + TABLE_FILES)
def test_no_damage_causes_a_crash_or_noise(tmp_path, name, capfd):
    rng, whole, refused = np.random.default_rng(0), sample(tmp_path, name), 0
    for _ in range(600):
        damaged = np.frombuffer(whole, np.uint8).copy()
        damaged[rng.integers(len(whole), size=3)] = rng.choice([0, 1, 127, 128, 255, rng.integers(256)], 3)
        (tmp_path / name).write_bytes(damaged)
        try:
            sl.read(tmp_path / name)
        except (ValueError, TypeError, OSError, MemoryError, IndexError, OverflowError):
            refused += 1
    assert refused > 20
    assert capfd.readouterr() == ("", "")


@pytest.mark.parametrize("name", ["a.csv", *TENSOR_FILES, *TABLE_FILES])
def test_a_full_disk_leaves_the_old_file_whole(tmp_path, name):
    def fill_at_64_kilobytes():
        signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
        resource.setrlimit(resource.RLIMIT_FSIZE, (2**16, 2**16))

    old = sample(tmp_path, name)
    source = "sin(reshape(arange(90000), (300, 300)))"
    for target in f"new-{name}", name:
        result = command("eval", source, "-o", target, cwd=tmp_path, preexec_fn=fill_at_64_kilobytes)
    assert (result.returncode, result.stderr.count("\n"), result.stderr[: len(name) + 7]) == (1, 1, f"error: {name}")
    assert ((tmp_path / name).read_bytes(), [path.name for path in tmp_path.iterdir()]) == (old, [name])


def test_a_kill_leaves_the_old_file_and_nothing_else(tmp_path):
    (tmp_path / "a.csv.gz").write_text("old")
    with subprocess.Popen([*COMMAND, "eval", "sin(arange(20000000))", "-o", "a.csv.gz"], cwd=tmp_path) as writer:
        while int(re.search(r"wchar: (\d+)", Path(f"/proc/{writer.pid}/io").read_text())[1]) < 2**20:
            assert writer.poll() is None
            time.sleep(0.01)
        writer.kill()
    assert [(path.name, path.read_text()) for path in tmp_path.iterdir()] == [("a.csv.gz", "old")]
