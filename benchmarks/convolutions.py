"""Convolutions of float32, NCHW in and out, and ResNet-18, beside ONNX Runtime."""

from collections.abc import Callable, Mapping
from functools import partial
from typing import Any, NamedTuple

import numpy as np
import semilink as sl
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from . import onnx_peer, sweep
from . import rows as settings
from .rows import DEFAULT, DIRECT, Row

# Of the largest value: a cell near 0 has no relative error to speak of.
TOLERANCE = 1e-4
# After each of its turns ONNX Runtime spins for about 0.1 s, which the next entrant has to wait out.
TURNS = 9


class Shape(NamedTuple):
    """Images and kernels are square."""

    side: int
    channels_in: int
    channels_out: int
    kernel: int
    stride: int = 1
    dilation: int = 1
    groups: int = 1
    batch: int = 1

    @property
    def padding(self) -> int:
        return self.dilation * (self.kernel // 2)

    def __str__(self) -> str:
        sizes = f"{self.side}², {self.channels_in} → {self.channels_out}, {self.kernel} × {self.kernel}"
        unusual = (f"{name} {getattr(self, name)}" for name in self._field_defaults if getattr(self, name) > 1)
        return ", ".join([sizes, *unusual])


# Those of ResNet-18, as QAST numbers them.
TWELVE = [
    Shape(224, 3, 64, 7, stride=2),
    Shape(56, 64, 64, 3),
    Shape(56, 64, 64, 1),
    Shape(56, 64, 128, 3, stride=2),
    Shape(56, 64, 128, 1, stride=2),
    Shape(28, 128, 128, 3),
    Shape(28, 128, 256, 3, stride=2),
    Shape(28, 128, 256, 1, stride=2),
    Shape(14, 256, 256, 3),
    Shape(14, 256, 512, 3, stride=2),
    Shape(14, 256, 512, 1, stride=2),
    Shape(7, 512, 512, 3),
]
OTHERS = [
    ("odd", Shape(37, 45, 71, 3)),
    ("odd", Shape(53, 19, 35, 5, stride=2)),
    ("odd", Shape(17, 203, 149, 1)),
    ("depthwise", Shape(56, 128, 128, 3, groups=128)),
    ("grouped", Shape(28, 128, 128, 3, groups=4)),
    ("dilated", Shape(28, 64, 64, 3, dilation=2)),
    ("batched", Shape(14, 64, 64, 3, batch=8)),
]


def _in_float64(shape: Shape, x: NDArray[Any], weights: NDArray[Any]) -> NDArray[Any]:
    padded = np.pad(x.astype(np.float64), [(0, 0)] * 2 + [(shape.padding, shape.padding)] * 2)
    span, steps, taps = 2 * shape.padding + 1, slice(None, None, shape.stride), slice(None, None, shape.dilation)
    windows = sliding_window_view(padded, (span, span), axis=(2, 3))[:, :, steps, steps, taps, taps]
    groups = zip(np.split(windows, shape.groups, axis=1), np.split(weights, shape.groups), strict=True)
    return np.concatenate([np.einsum("nihwyx,oiyx->nohw", *group, optimize=True) for group in groups], axis=1)


def _row(
    calls: Mapping[str, Callable[[], Any]],
    best: str,
    others: dict[str, str],
    peers: dict[str, Callable[[], Any]],
    exact: NDArray[Any],
    **more: Any,
) -> Row:
    """`calls` has our ways to do the work. One of the others that is also the best is not timed twice."""

    def error(answer: Any) -> float:
        assert answer.shape == exact.shape, f"the shape is {answer.shape}, not {exact.shape}"
        return float(abs(np.asarray(answer) - exact).max() / abs(exact).max())

    def agree(_: list[Any], theirs: list[Any], peer: str) -> None:
        assert error(theirs[0]) < TOLERANCE, f"{peer} is off by {error(theirs[0]):.1e}"

    errors = {way: error(call()) for way, call in calls.items()}
    assert all(each < TOLERANCE for each in errors.values()), f"Semilink is off by {errors}"
    aside = {name: calls[way] for name, way in others.items() if way != best}
    facts = {"best": best, "error": errors[best]} | more.pop("facts", {})
    return Row(calls[best], peers, agree=agree, aside=aside, turns=TURNS, facts=lambda _: facts, **more)


def convolution(shape: Shape, mean: str) -> Row:
    rng, options = np.random.default_rng(0), (shape.stride, shape.padding, shape.dilation, shape.groups)
    x = rng.standard_normal((shape.batch, shape.channels_in, shape.side, shape.side), np.float32)
    kernels = (shape.channels_out, shape.channels_in // shape.groups, shape.kernel, shape.kernel)
    weights = rng.standard_normal(kernels, np.float32)

    layer, image = sl.Conv2d(weights, *options), sl.array(x)
    schedules, default = layer.schedules(x.shape), layer.default_schedule(x.shape)
    if settings.is_timed:
        # Before the peers have any threads to spin.
        best, direct = sweep.fastest(layer, image, schedules)
    else:
        best, direct = schedules[-1], next(filter(sweep.is_direct, schedules))
    calls = {schedule: partial(layer.with_schedule(schedule), image) for schedule in (best, default, direct)}

    peers = onnx_peer.forms(onnx_peer.convolution(weights, *options), x, sl.get_threads())
    exact, facts = _in_float64(shape, x, weights), {"schedules": len(schedules)}
    flops = 2 * exact.size * weights[0].size
    return _row(calls, best, {DEFAULT: default, DIRECT: direct}, peers, exact, facts=facts, flops=flops, means=(mean,))


def resnet() -> Row:
    """The example as it is, with default schedules."""
    from examples import resnet18

    weights, x = resnet18.read_weights(), np.random.default_rng(0).standard_normal((1, 3, 224, 224), np.float32)
    wide = resnet18.ResNet18({name: values.astype(np.float64) for name, values in weights.items()})
    exact = wide(sl.array(x.astype(np.float64))).to_numpy()
    calls = {layout: partial(resnet18.ResNet18(weights, layout), sl.array(x)) for layout in ("NCHW", "NHWC")}
    peers = onnx_peer.forms(onnx_peer.resnet18(weights), x, sl.get_threads())
    others = {f"Semilink, {layout} inside": layout for layout in calls}
    return _row(calls, resnet18.LAYOUT, others, peers, exact, means=("ResNet-18",))


ROWS: dict[str, Callable[[], Row]] = {
    **{f"C{number}: {shape}": partial(convolution, shape, "the twelve") for number, shape in enumerate(TWELVE, 1)},
    **{f"{kind}: {shape}": partial(convolution, shape, "other shapes") for kind, shape in OTHERS},
    "ResNet-18, batch 1": resnet,
}
