"""Finds a layer's fastest schedules by trying every one."""

import math
from collections.abc import Sequence
from functools import partial

import semilink as sl

from .measure import race, seconds_per_call

# The first pass is noisy, so this many of its leaders are timed again, in turns.
LEADERS, TURNS = 6, 5
GLANCE_SECONDS = 0.002
# A schedule this many times slower than the best so far gets no second glance.
HOPELESS_RATIO = 2.0


def is_direct(schedule: str) -> bool:
    return "winograd" not in schedule


def _first_pass(layer: sl.Conv2d, x: sl.Tensor, schedules: Sequence[str]) -> list[str]:
    """The schedules, fastest first."""
    seconds: dict[str, float] = {}
    # Each kind has leaders of its own, so it is hopeless only beside its own best.
    best = {True: math.inf, False: math.inf}
    for schedule in schedules:
        call, kind = partial(layer.with_schedule(schedule), x), is_direct(schedule)
        call()  # Packs the weights.
        once = seconds_per_call(call, 1)
        if once < HOPELESS_RATIO * best[kind]:
            once = min(once, seconds_per_call(call, math.ceil(GLANCE_SECONDS / once)))
        seconds[schedule], best[kind] = once, min(once, best[kind])
    return sorted(schedules, key=seconds.__getitem__)


def fastest(layer: sl.Conv2d, x: sl.Tensor, schedules: Sequence[str]) -> tuple[str, str]:
    """The best schedule, and the best without Winograd. No times are given, since a winner's time is a lucky one."""
    ranked = _first_pass(layer, x, schedules)
    leaders = [*ranked[:LEADERS], *list(filter(is_direct, ranked))[:LEADERS], layer.default_schedule(x.shape)]
    calls = {schedule: partial(layer.with_schedule(schedule), x) for schedule in leaders}
    for call in calls.values():
        call()
    seconds = race(calls, TURNS, share_threads=True)
    ranked = sorted(seconds, key=seconds.__getitem__)
    return ranked[0], next(filter(is_direct, ranked))
