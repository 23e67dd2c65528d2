"""Results as text, and as the tables and chart of the performance page."""

import itertools
import platform
import statistics
from importlib.metadata import version
from pathlib import Path

from semilink import _core

from .measure import OURS, SHOWN, Result

PAGE = Path(__file__).parents[1] / "docs" / "performance.md"
PEERS = {
    "grid": ["numpy", "numexpr"],
    "dense": ["numpy", "numexpr"],
    "product": ["numpy", "numba"],
    "sparse": ["scipy", "suitesparse-graphblas"],
    "stream": ["suitesparse-graphblas"],
    "growth": ["numpy"],
    "keyed": ["polars", "duckdb", "pandas"],
    "flows": ["polars", "duckdb"],
    "tables": ["polars", "duckdb", "pandas"],
    "graphs": ["scipy", "suitesparse-graphblas"],
    "networks": ["suitesparse-graphblas"],
}
LAYERS_SHOWN = [1, 2, 4, 8, 16, 32, 64]


def _duration(seconds: float) -> str:
    scale, unit = (1e6, "µs") if seconds < 999.5e-6 else (1e3, "ms") if seconds < 0.9995 else (1, "s")
    return f"{seconds * scale:.3g} {unit}"


def _megabytes(count: int | None) -> str:
    return "?" if count is None else f"{count / 1e6:.0f}"


def _rate(name: str, rate: float) -> str:
    return f"{rate / 1e9:.0f} {'GB/s' if name == 'bandwidth' else 'GFLOP/s'}"


def _threads(count: int) -> str:
    return f"{count} thread{'s' * (count != 1)}"


def _edge_rate(result: Result, name: str) -> str:
    """In billions a second."""
    rate = result.facts["edges"] / result.seconds[name] / 1e9
    return f"{rate:,.0f}" if rate >= 100 else f"{rate:.3g}"


def _live_rows(result: Result) -> list[str]:
    """After each layer that is shown, and after the last."""
    live = result.facts["live_rows"]
    return [f"{live[layer - 1]:,}" if layer <= len(live) else "" for layer in [*LAYERS_SHOWN, len(live)]]


def describe(result: Result) -> str:
    """Each entrant's time, that as a multiple of ours, and its peak memory."""
    lines = [f"{result.group}: {result.name}, {_threads(result.threads)}"]
    for name, seconds in result.seconds.items():
        ratio, peak = seconds / result.seconds[OURS], _megabytes(result.peak_bytes[name])
        lines.append(f"  {name:<30}{_duration(seconds):>10}{ratio:>9.2f}x{peak:>7} MB")
    if result.limit_name:
        lines.append(f"  {result.share:.0%} of the {result.limit_name} of {_rate(result.limit_name, result.limit)}")
    if result.group == "networks":
        lines.append(f"  10⁹ edges/s: {', '.join(f'{name} {_edge_rate(result, name)}' for name in result.seconds)}")
        lines.append(f"  result: {_megabytes(result.facts['result_bytes'])} MB")
        lines.append(f"  live rows: {' '.join(filter(None, _live_rows(result)))} of {result.facts['inputs']:,}")
    return "\n".join(lines)


def _table(results: list[Result]) -> list[str]:
    extra = SHOWN if any(SHOWN in result.seconds for result in results) else "Share"
    lines = [
        f"| Row | Threads | Semilink | Fastest peer | Speed-up | {extra} | Peak MB, ours / peer |",
        "|---|--:|--:|---|--:|---|--:|",
    ]
    for before, result in zip([None, *results], results, strict=False):
        peer = result.fastest_peer
        share = f"{result.share:.0%} of {result.limit_name}" if result.limit_name else ""
        peaks = [peak for name, peak in result.peak_bytes.items() if name != OURS and peak is not None]
        peer_peak = min(peaks, default=None) if result.least_memory else result.peak_bytes[peer]
        cells = [
            "" if before and before.name == result.name else f"`{result.name}`",
            str(result.threads),
            _duration(result.seconds[OURS]),
            f"{peer}: {_duration(result.seconds[peer])}",
            f"{result.speed_up:.2f}×",
            _duration(result.seconds[SHOWN]) if SHOWN in result.seconds else share,
            f"{_megabytes(result.peak_bytes[OURS])} / {_megabytes(peer_peak)}",
        ]
        lines.append(f"| {' | '.join(cells)} |")
    return lines


def _network_tables(results: list[Result]) -> list[list[str]]:
    rates = [
        "| Row | Threads | Semilink | 10⁹ edges/s | Fastest peer | 10⁹ edges/s | Speed-up"
        " | Peak MB, ours / peer | Result MB |",
        "|---|--:|--:|--:|---|--:|--:|--:|--:|",
    ]
    live = [
        f"| Live rows | Inputs | After layer {' | '.join(map(str, LAYERS_SHOWN))} | Last |",
        "|---|" + "--:|" * (len(LAYERS_SHOWN) + 2),
    ]
    for before, result in zip([None, *results], results, strict=False):
        peer, is_new = result.fastest_peer, not before or before.name != result.name
        cells = [
            f"`{result.name}`" if is_new else "",
            str(result.threads),
            _duration(result.seconds[OURS]),
            _edge_rate(result, OURS),
            f"{peer}: {_duration(result.seconds[peer])}",
            _edge_rate(result, peer),
            f"{result.speed_up:.2f}×",
            f"{_megabytes(result.peak_bytes[OURS])} / {_megabytes(result.peak_bytes[peer])}",
            _megabytes(result.facts["result_bytes"]),
        ]
        rates.append(f"| {' | '.join(cells)} |")
        if is_new:
            live.append(f"| `{result.name}` | {result.facts['inputs']:,} | {' | '.join(_live_rows(result))} |")
    return [rates, live]


def summary(results: list[Result]) -> list[str]:
    """The geometric mean and range of the speed-ups, for each kind of row and number of threads."""
    lines = []
    kinds = dict.fromkeys(kind for result in results for kind in result.means)
    for kind, threads in itertools.product(kinds, sorted({result.threads for result in results})):
        ratios = [result.speed_up for result in results if result.threads == threads and kind in result.means]
        mean, ends = statistics.geometric_mean(ratios), f"from {min(ratios):.2f}× to {max(ratios):.3g}×"
        lines.append(f"- Speed-up on {_threads(threads)}{kind and ', '}{kind}: geometric mean {mean:.2f}×, {ends}")
    return lines


def _processor() -> str:
    info = Path("/proc/cpuinfo")
    lines = info.read_text().splitlines() if info.exists() else []
    fields = {name.strip(): value.strip() for name, _, value in (line.partition(":") for line in lines)}
    if "model name" not in fields:
        return platform.processor() or platform.machine()
    return f"{fields['model name']} (family {fields.get('cpu family')}, model {fields.get('model')})"


def _machine(group: str, results: list[Result]) -> list[str]:
    rates: dict[tuple[str, int], list[float]] = {}
    for result in results:
        if result.limit_name:
            rates.setdefault((result.limit_name, result.threads), []).append(result.limit)
    limits = [
        f"- {name[0].upper()}{name[1:]} on {_threads(threads)}: {_rate(name, statistics.median(measured))}"
        for (name, threads), measured in sorted(rates.items())
    ]
    return [
        f"- {_processor()} at {_core.simd_level()}, {platform.system()}, Python {platform.python_version()}",
        *limits,
        f"- {', '.join(f'{name} {version(name)}' for name in PEERS[group])}",
    ]


def _chart(results: list[Result], path: Path) -> None:
    import matplotlib
    from matplotlib.figure import Figure

    names = list(dict.fromkeys(result.name for result in results))
    counts = sorted({result.threads for result in results})
    figure = Figure(figsize=(9, 1 + 0.25 * len(names)), layout="constrained")
    axes, height = figure.subplots(), 0.8 / len(counts)
    for number, threads in enumerate(counts):
        series = [result for result in results if result.threads == threads]
        places = [names.index(each.name) - 0.4 + (number + 0.5) * height for each in series]
        axes.barh(places, [each.speed_up - 1 for each in series], height, left=1, label=_threads(threads))
    axes.set_xscale("log")
    axes.xaxis.set_major_formatter("{x:g}×")
    axes.axvline(1, color="black", linewidth=0.8)
    axes.set_yticks(range(len(names)), names, fontsize=8)
    axes.set(ylim=(len(names) - 0.5, -0.5), xlabel="Speed-up over the fastest peer: left of 1× is a loss")
    axes.legend()
    with matplotlib.rc_context({"svg.fonttype": "none", "svg.hashsalt": "semilink"}):
        figure.savefig(path, metadata={"Date": None, "Creator": None})


def write(group: str, results: list[Result], tables: list[list[str]]) -> None:
    """Replaces the group's part of the page, which lies between two marks, and its chart."""
    start, end = f"<!-- Written by python -m benchmarks {group} --write -->", "<!-- End of what it writes -->"
    above, rest = PAGE.read_text(encoding="utf-8").split(start)
    if results:
        chart = f"charts/{group}.svg"
        _chart(results, PAGE.parent / chart)
        tables = _network_tables(results) if group == "networks" else [_table(results)]
        tables.insert(0, [f"![Each row's speed-up over its fastest peer]({chart})"])
    parts = ["\n".join(lines) for lines in [_machine(group, results) + summary(results), *tables]]
    PAGE.write_text("\n\n".join([above + start, *parts, end + rest.split(end, 1)[1]]), encoding="utf-8")
