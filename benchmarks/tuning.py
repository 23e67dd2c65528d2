"""Measures the data sets, and scores the cost model and the tuner on ResNet-18's convolutions, which it never saw."""

import argparse
import json
import math
import os
import statistics
import subprocess
import sys
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import semilink as sl
from semilink import _core

from . import report
from .convolutions import TWELVE, Shape
from .measure import seconds_per_call

ROOT = Path(__file__).parents[1]
PRETRAINED = ROOT / "crates" / "tune" / "pretrained.model"
PLOT = "charts/cost-model.svg"
# Each kind is trained on this machine's data, so that they can be compared. The pretrained model may know another CPU.
KINDS = {"graph": "graph network", "no-edges": "the same without edges", "curves": "MLP on the curve features"}
MODELS = {"pretrained": "pretrained model"} | {f"{kind}.model": name for kind, name in KINDS.items()}
RANKINGS = MODELS | {"analytic": "analytic ranking", "random": "random choice"}
EPOCHS = 30
# Each search is run this many times. The fastest few of the exhaustive sweep then race the picks.
SEARCHES, LEADERS = 3, 3
TURNS, TURN_SECONDS = 60, 0.004


class Part(NamedTuple):
    """A data set: of the twelve, or of random shapes."""

    purpose: str
    space: str
    threads: int
    shapes: int = 0
    seed: int = 0
    samples: int = 0
    simd: str = ""

    @property
    def path(self) -> str:
        return f"{self.purpose}/{self.space}-{self.threads}{self.simd and '-'}{self.simd}"


def parts(cores: int) -> list[Part]:
    listed = [
        Part("training", "tiled", 1, 500, seed=2, samples=40),
        Part("training", "tiled", cores, 550, seed=1, samples=48),
        Part("training", "qast", cores, 150, seed=3, samples=32),
        Part("twelve", "qast", cores),
        Part("twelve", "tiled", 1),
        Part("twelve", "tiled", cores),
        Part("others", "tiled", cores, 60, seed=4),
    ]
    if _core.simd_level() == "AVX-512":
        listed.append(Part("training", "tiled", 1, 400, seed=5, samples=40, simd="AVX2"))
    # With one core, two of them are the same.
    return list({part.path: part for part in listed}.values())


def semilink(folder: Path, *arguments: object) -> Any:
    """What the command prints as JSON, if anything."""
    command = [sys.executable, "-m", "semilink", *map(str, arguments)]
    environment = os.environ | {"SEMILINK_CACHE": "off"}
    done = subprocess.run(command, cwd=folder, env=environment, stdout=subprocess.PIPE, check=True)
    return json.loads(done.stdout or "null")


def collect(folder: Path, part: Part) -> None:
    workloads = ["--random", part.shapes, "--seed", part.seed, "--quick"] if part.shapes else ["resnet18"]
    options = {"--space": part.space, "--threads": part.threads, "--samples": part.samples, "--simd": part.simd}
    given = [word for option in options.items() if option[1] for word in option]
    semilink(folder, "dataset", *workloads, *given, "-o", part.path)


def train(folder: Path, kind: str, output: Path) -> None:
    semilink(folder, "model", "train", "training", "--kind", kind, "--epochs", EPOCHS, "--seed", 0, "-o", output)


def ranking_table(folder: Path, unseen: list[Part], plot: Path) -> list[str]:
    models = [word for model in MODELS for word in ("--model", model)]
    folders = {part.path: part for part in unseen}
    lines = [
        "| Workloads | Space | Threads | Ranking | Top-1 | Top-5 | Spearman | Worst top-1 |",
        "|---|---|--:|---|--:|--:|--:|--:|",
    ]
    for score in semilink(folder, "model", "evaluate", *folders, *models, "--plot", plot, "--format", "json"):
        part, workloads = folders[score["data"]], score["workloads"]
        assert part.shapes or len(workloads) == len(TWELVE), "a model was trained on one of the twelve"
        place = [f"{len(workloads)} others" if part.shapes else "the twelve", f"`{part.space}`", str(part.threads)]
        figures = score["top1"], score["top5"], score["spearman"], min(workload["top1"] for workload in workloads)
        cells = [*(place if score["ranking"] == "pretrained" else [""] * 3), RANKINGS[score["ranking"]]]
        lines.append(f"| {' | '.join([*cells, *(f'{figure:.3f}' for figure in figures)])} |")
    return lines


def data_line(folder: Path, part: Part) -> str:
    workloads = sorted((folder / part.path).iterdir())
    errors = np.concatenate([np.load(workload / "error_nos.npy") for workload in workloads])
    shares = [json.loads((workload / "metadata.json").read_text())["repeatability"] for workload in workloads]
    return (
        f"- `{part.space}` on {report.count_threads(part.threads)}: {len(errors):,} schedules, "
        f"{np.count_nonzero(errors)} failed; repeatable to {statistics.median(shares):.1%}, at worst {max(shares):.1%}"
    )


def judge(shape: Shape, sweep: Path, picks: list[str]) -> tuple[list[float], float]:
    """The default's time and each pick's over the best time, and that in seconds."""
    schedules = json.loads((sweep / "metadata.json").read_text())["schedules"]
    leaders = [schedules[record] for record in np.argsort(np.load(sweep / "costs.npy"))[:LEADERS]]
    rng = np.random.default_rng(0)
    x = sl.array(rng.standard_normal((1, shape.channels_in, shape.side, shape.side), np.float32))
    weights = rng.standard_normal((shape.channels_out, shape.channels_in, shape.kernel, shape.kernel), np.float32)
    layer = sl.Conv2d(weights, shape.stride, shape.padding)
    calls = {schedule: partial(layer.with_schedule(schedule), x) for schedule in [schedules[0], *leaders, *picks]}
    for call in calls.values():
        call()

    def turn(call: Callable[[], object]) -> float:
        return seconds_per_call(call, math.ceil(TURN_SECONDS / seconds_per_call(call, 1)))

    times = np.array([[turn(call) for call in calls.values()] for _ in range(TURNS)])
    # The least of several noisy times is a lucky one, so other turns time the best than chose it.
    choosing, showing = times[::2], times[1::2]
    best = showing[:, np.median(choosing / choosing.mean(axis=1, keepdims=True), axis=0).argmin()]
    ratios = dict(zip(calls, np.median(showing / best[:, None], axis=0), strict=True))
    return [ratios[schedule] for schedule in [schedules[0], *picks]], float(np.median(best))


def search(folder: Path, threads: int) -> tuple[list[list[float]], str]:
    """For each workload, over the best time: the default's, the tuner's mean and worst, and random search's mean."""
    tune = partial(semilink, folder, "tune", "resnet18", "--threads", threads, "--format", "json")
    start = time.perf_counter()
    guided = [tune() for _ in range(SEARCHES)]
    spent = (time.perf_counter() - start) / SEARCHES
    runs = guided + [tune("--random-order", seed) for seed in range(SEARCHES)]
    sl.set_threads(threads)
    rows, one_run = [], 0.0
    for number, shape in enumerate(TWELVE):
        picks = [run[number]["schedule"] for run in runs]
        (default, *times), best = judge(shape, folder / "twelve" / f"tiled-{threads}" / f"C{number + 1}", picks)
        tuned, random = times[:SEARCHES], times[SEARCHES:]
        rows.append([default, statistics.mean(tuned), max(tuned), statistics.mean(random)])
        one_run += best
    trials = max(result["trials"] for run in runs for result in run)
    cost = f"{spent:.1f} s with {trials} trials each, or {spent / one_run:,.0f} runs of the twelve"
    return rows, f"- Tuning all twelve on {report.count_threads(threads)} takes {cost}"


def search_table(by_threads: dict[int, list[list[float]]]) -> list[str]:
    lines = ["| Workload | Threads | Default | Tuned | Tuned, worst | Random search |", "|---|--:|--:|--:|--:|--:|"]
    names = [*(f"C{number}" for number in range(1, len(TWELVE) + 1)), "mean"]
    for place, name in enumerate(names):
        for threads, rows in by_threads.items():
            ratios = rows[place] if place < len(rows) else np.mean(rows, axis=0)
            cells = [name if threads == 1 else "", str(threads), *(f"{ratio:.3f}×" for ratio in ratios)]
            lines.append(f"| {' | '.join(cells)} |")
    return lines


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.tuning", description=__doc__)
    parser.add_argument("--data", type=Path, default=ROOT / "target" / "tuning", help="where the data sets are kept")
    action = parser.add_mutually_exclusive_group()
    action.add_argument("--write", action="store_true", help="write its part of docs/performance.md")
    action.add_argument("--pretrain", action="store_true", help="only train the model that comes with Semilink")
    options = parser.parse_args()
    folder, every = options.data.resolve(), parts(sl.get_threads())
    unseen = [part for part in every if part.purpose != "training"]
    twelve = [part for part in every if part.purpose == "twelve"]
    folder.mkdir(parents=True, exist_ok=True)
    for part in every:
        if part.purpose == "training" or not options.pretrain:
            collect(folder, part)
    if options.pretrain:
        return train(folder, "graph", PRETRAINED)

    for kind in KINDS:
        if not (folder / f"{kind}.model").exists():
            train(folder, kind, folder / f"{kind}.model")
    rankings = ranking_table(folder, unseen, report.PAGE.parent / PLOT if options.write else folder / "plot.svg")
    searches = {part.threads: search(folder, part.threads) for part in twelve if part.space == "tiled"}
    facts = [report.platform_line(), *(data_line(folder, part) for part in twelve), *(s[1] for s in searches.values())]
    tables = [facts, rankings, search_table({threads: rows for threads, (rows, _) in searches.items()})]
    print(*("\n".join(lines) for lines in tables), sep="\n\n")
    if options.write:
        tables.insert(2, [f"![The pretrained model's predicted times against the measured ones]({PLOT})"])
        report.replace_part("python -m benchmarks.tuning --write", tables)


if __name__ == "__main__":
    main()
