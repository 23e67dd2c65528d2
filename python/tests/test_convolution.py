"""Convolutions, beside a plain NumPy loop."""

import itertools
import pickle
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
import semilink as sl
from support import random_strided, random_values

FLOATS, LAYOUTS = ["float32", "float64"], ["NCHW", "NHWC"]


def pair(value):
    return tuple(np.broadcast_to(value, 2).tolist())


def plain(x, weights, stride=1, padding=0, dilation=1, groups=1, semiring="+.*"):
    """NCHW, in float64, one weight at a time."""
    stride, padding, dilation = pair(stride), pair(padding), pair(dilation)
    zero = 0 if semiring == "+.*" else -np.inf
    x = np.pad(x.astype(np.float64), [(0, 0), (0, 0), *((each, each) for each in padding)], constant_values=zero)
    sides = [(x.shape[2 + i] - dilation[i] * (weights.shape[2 + i] - 1) - 1) // stride[i] + 1 for i in (0, 1)]
    out = np.full((len(x), len(weights), *sides), zero, np.float64)
    first_of_group = np.arange(len(weights)) // (len(weights) // groups) * weights.shape[1]
    for channel, down, across in np.ndindex(weights.shape[1:]):
        cells = x[:, first_of_group + channel, down * dilation[0] :: stride[0], across * dilation[1] :: stride[1]]
        cells, weight = cells[:, :, : sides[0], : sides[1]], weights[:, channel, down, across, None, None]
        with np.errstate(invalid="ignore"):
            if semiring == "+.*":
                out += cells * weight
            else:
                # NaN wins, and then the zero annihilates, so that -inf + inf is -inf.
                terms = np.where(np.minimum(cells, weight) == zero, zero, cells + weight)
                out = np.maximum(out, terms)
    return out


def laid_out(images, layout):
    return np.ascontiguousarray(images.transpose(0, 2, 3, 1)) if layout == "NHWC" else images


def assert_close(found, expected, dtype="float32", note=""):
    """Winograd rounds even whole numbers, by a share of the largest value. NaN and infinities must be in place."""
    assert isinstance(found, sl.Tensor)
    assert (found.shape, found.dtype) == (expected.shape, dtype), note
    tolerance = (1e-4 if dtype == "float32" else 1e-12) * abs(expected[np.isfinite(expected)]).max(initial=1)
    np.testing.assert_allclose(found.to_numpy(), expected, rtol=0, atol=tolerance, err_msg=str(note))


def random_case(rng, dtype):
    def number_or_pair(choices):
        return int(rng.choice(choices)) if rng.random() < 0.5 else tuple(rng.choice(choices, 2).tolist())

    options = {"stride": number_or_pair([1, 1, 2, 3]), "padding": number_or_pair([0, 1, 1, 2, 4])}
    options |= {"dilation": number_or_pair([1, 1, 1, 2, 3]), "groups": int(rng.choice([1, 1, 1, 2, 3, 8]))}
    kernel, (depth, width) = pair(number_or_pair([1, 2, 3, 3, 5])), rng.choice([1, 2, 3, 7, 16, 17, 35], 2)
    spans = np.multiply(pair(options["dilation"]), np.subtract(kernel, 1)) + 1
    sides = np.maximum(spans - np.multiply(2, pair(options["padding"])), 1) + rng.choice([0, 1, 4, 11, 20], 2)
    x = random_values(rng, (rng.integers(1, 4), depth * options["groups"], *sides), dtype)
    return x, random_values(rng, (width * options["groups"], depth, *kernel), dtype), options


def three_by_three(dtype="float32", shape=(2, 19, 13, 10), channels_out=21):
    """Winograd can take it, and no tile divides it."""
    rng = np.random.default_rng(0)
    return random_values(rng, shape, dtype), random_values(rng, (channels_out, shape[1], 3, 3), dtype)


def of_each_kind(layer, shape):
    """A few direct schedules, and a few with Winograd."""
    kinds = [[text for text in layer.schedules(shape) if ("winograd" in text) == kind] for kind in (False, True)]
    return [text for kind in kinds for text in kind[:: len(kind) // 5 + 1]]


def test_a_kernel_is_not_flipped():
    x, weights = np.arange(1.0, 7).reshape(1, 1, 2, 3), np.array([[[[1.0, 10], [100, 1000]]]])
    assert sl.conv2d(x, weights).tolist() == plain(x, weights).tolist() == [[[[5421, 6532]]]]


@pytest.mark.parametrize("semiring", ["+.*", "max.+"])
@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("dtype", FLOATS)
def test_any_batch_stride_padding_dilation_and_groups(dtype, layout, semiring):
    rng = np.random.default_rng(1)
    for _ in range(60):
        x, weights, options = random_case(rng, dtype)
        expected, note = laid_out(plain(x, weights, **options, semiring=semiring), layout), (x.shape, weights.shape)
        x, options = laid_out(x, layout), options | {"layout": layout, "semiring": semiring}
        assert_close(sl.conv2d(x, weights, **options), expected, dtype, (note, options))
        # These sums are exact in any order.
        np.testing.assert_array_equal(sl.Conv2d(weights, **options, winograd=False)(x), expected, str((note, options)))


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("multiplier", [1, 2])
def test_depthwise(layout, multiplier):
    rng = np.random.default_rng(2)
    x, weights = random_values(rng, (2, 37, 15, 18), "float32"), rng.random((37 * multiplier, 1, 3, 3), np.float32)
    for stride in 1, 2:
        found = sl.conv2d(laid_out(x, layout), weights, stride, 1, 1, 37, layout=layout)
        assert_close(found, laid_out(plain(x, weights, stride, 1, 1, 37), layout))


def test_operands_may_lie_any_way_in_memory():
    rng = np.random.default_rng(3)
    for _ in range(20):
        shapes = (2, 5, 9, 8), (6, 5, 3, 3), (6,), (2, 6, 9, 8)
        x, weights, bias, residual = (random_strided(rng, shape, "float32") for shape in shapes)
        expected = plain(x, weights, padding=1) + bias[:, None, None] + residual
        assert_close(sl.conv2d(x, weights, padding=1, bias=bias, residual=residual), expected)


@pytest.mark.parametrize("semiring", ["+.*", "max.+"])
@pytest.mark.parametrize("layout", LAYOUTS)
def test_the_epilogue_is_bias_then_residual_then_relu(layout, semiring):
    (x, weights), rng = three_by_three(), np.random.default_rng(4)
    bare = plain(x, weights, padding=1, semiring=semiring)
    biases, residuals = (4 * random_values(rng, shape, "float32") for shape in (len(weights), bare.shape))
    x = laid_out(x, layout)
    for bias, residual, relu in itertools.product([None, biases], [None, laid_out(residuals, layout)], [False, True]):
        expected = laid_out(bare if bias is None else bare + bias[:, None, None], layout)
        expected = expected if residual is None else expected + residual
        expected = np.maximum(expected, 0) if relu else expected
        options = {"padding": 1, "bias": bias, "relu": relu, "layout": layout, "semiring": semiring}
        assert_close(sl.conv2d(x, weights, residual=residual, **options), expected)
        layer = sl.Conv2d(weights, **options)
        for schedule in of_each_kind(layer, x.shape):
            assert_close(layer.with_schedule(schedule)(x, residual=residual), expected, note=schedule)


def test_the_input_may_be_the_residual_and_is_not_written_over():
    x, weights = three_by_three(channels_out=19)
    tensor = sl.array(x)
    assert_close(sl.Conv2d(weights, padding=1)(tensor, residual=tensor), plain(x, weights, padding=1) + x)
    np.testing.assert_array_equal(tensor, x)


@pytest.mark.parametrize("semiring", ["+.*", "max.+"])
@pytest.mark.parametrize("relu", [False, True])
@pytest.mark.parametrize("odd", [np.nan, np.inf, -np.inf])
def test_a_cell_that_is_not_finite_reaches_only_the_windows_over_it(odd, relu, semiring):
    x, weights = three_by_three()
    x[0, 3, 5, 4] = x[1, 18, 12, 9] = odd
    expected = plain(x, weights, padding=1, semiring=semiring)
    expected = np.maximum(expected, 0) if relu else expected
    layer = sl.Conv2d(weights, padding=1, relu=relu, semiring=semiring)
    for schedule in [layer.default_schedule(x.shape), *of_each_kind(layer, x.shape)]:
        assert_close(layer.with_schedule(schedule)(x), expected, note=schedule)


@pytest.mark.parametrize("semiring", ["+.*", "max.+"])
@pytest.mark.parametrize("odd", [np.nan, np.inf, -np.inf])
def test_a_weight_that_is_not_finite_reaches_only_its_channel(odd, semiring):
    x, weights = three_by_three()
    weights[7, 2, 0, 1] = odd
    layer, expected = sl.Conv2d(weights, semiring=semiring), plain(x, weights, semiring=semiring)
    for schedule in [layer.default_schedule(x.shape), *of_each_kind(layer, x.shape)]:
        assert_close(layer.with_schedule(schedule)(x), expected, note=schedule)


def test_padding_is_the_zero_of_max_plus_and_annihilates():
    x, weights = np.full((1, 1, 1, 2), -5.0), np.array([[[[np.inf, 1]]]])
    found = sl.conv2d(x, weights, padding=(0, 2), semiring="max.+")
    assert found.tolist() == [[[[-np.inf, -4, np.inf, np.inf, -np.inf]]]]


@pytest.mark.parametrize("layout", LAYOUTS)
def test_an_empty_batch(layout):
    x, weights = three_by_three(shape=(0, 19, 13, 10))
    x, expected = laid_out(x, layout), laid_out(np.empty((0, 21, 11, 8)), layout)
    assert_close(sl.conv2d(x, weights, layout=layout), expected)
    assert_close(sl.Conv2d(weights, bias=np.ones(21, np.float32), layout=layout)(x), expected)


@pytest.mark.parametrize(
    "wrong",
    [
        {"x": np.ones((8, 8))},
        {"x": np.ones((1, 5, 8, 8))},
        {"x": np.ones((1, 4, 2, 8))},
        {"weights": np.ones((6, 4, 3))},
        {"stride": 0},
        {"stride": (1, 1, 1)},
        {"padding": -1},
        {"dilation": 0},
        {"dilation": 4},
        {"groups": 0},
        {"groups": 2},
        {"groups": 4, "weights": np.ones((6, 1, 3, 3))},
        {"bias": np.ones(5)},
        {"residual": np.ones((1, 6, 8, 8))},
        {"layout": "CHWN"},
        {"layout": "NHWC"},
        {"semiring": "plus"},
    ],
    ids=lambda wrong: ", ".join(f"{name}={getattr(value, 'shape', value)}" for name, value in wrong.items()),
)
def test_bad_arguments(wrong):
    options = {"x": np.ones((1, 4, 8, 8)), "weights": np.ones((6, 4, 3, 3))} | wrong
    with pytest.raises(ValueError):
        sl.conv2d(**options)
    x, residual = options.pop("x"), options.pop("residual", None)
    with pytest.raises(ValueError):
        sl.Conv2d(**options)(x, residual=residual)


def test_a_layer_takes_any_shape_from_any_thread_and_keeps_its_own_weights():
    rng, (_, weights) = np.random.default_rng(5), three_by_three()
    images = [random_values(rng, (batch, 19, side, 7), "float32") for batch in (1, 2) for side in (3, 8, 30)] * 3
    expected = [plain(x, weights, padding=1) for x in images]
    layer = sl.Conv2d(weights, padding=1)
    weights[...] = 0
    with ThreadPoolExecutor(3) as pool:
        for found, wanted in zip(pool.map(layer, images), expected, strict=True):
            assert_close(found, wanted)


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("dtype", FLOATS)
def test_every_schedule_gives_the_same_answer(dtype, layout):
    x, weights = three_by_three(dtype)
    expected, x = laid_out(plain(x, weights, padding=1), layout), laid_out(x, layout)
    layer = sl.Conv2d(weights, padding=1, layout=layout)
    schedules = layer.schedules(x.shape)
    assert len(set(schedules)) == len(schedules)
    assert {"winograd" in schedule for schedule in schedules} == {False, True}
    for schedule in schedules:
        assert_close(layer.with_schedule(schedule)(x), expected, dtype, schedule)


def test_a_schedule_gives_the_same_bits_on_any_number_of_threads():
    rng, before = np.random.default_rng(6), sl.get_threads()
    x, weights = (rng.standard_normal(shape, np.float32) for shape in [(1, 64, 28, 28), (64, 64, 3, 3)])
    layer = sl.Conv2d(weights, padding=1)
    try:
        for schedule in of_each_kind(layer, x.shape):
            answers = set()
            for threads in 1, 3:
                sl.set_threads(threads)
                answers.add(layer.with_schedule(schedule)(x).to_numpy().tobytes())
            assert len(answers) == 1, schedule
    finally:
        sl.set_threads(before)


@pytest.mark.parametrize("options", [{"winograd": False}, {"semiring": "max.+"}])
def test_winograd_can_be_turned_off_and_needs_subtraction(options):
    layer, shape = sl.Conv2d(np.ones((64, 64, 3, 3), np.float32), padding=1, **options), (1, 64, 56, 56)
    assert layer.schedules(shape)
    assert not [text for text in [layer.default_schedule(shape), *layer.schedules(shape)] if "winograd" in text]


def test_the_loop_tree_is_that_of_the_schedule():
    x, weights = three_by_three()
    layer = sl.Conv2d(weights, padding=1)
    tree, default = layer.loop_tree(x.shape), layer.default_schedule(x.shape)
    assert default in layer.schedules(x.shape)
    assert sl.Conv2d(weights, padding=1, schedule=default).loop_tree(x.shape) == tree
    direct, *_, winograd = of_each_kind(layer, x.shape)
    assert layer.with_schedule(direct).loop_tree(x.shape) != layer.with_schedule(winograd).loop_tree(x.shape)
    assert layer.loop_tree(x.shape) == tree


def test_an_invalid_schedule_is_an_error():
    x, weights = three_by_three()
    winograd = of_each_kind(sl.Conv2d(weights), x.shape)[-1]
    for options in [
        {"schedule": "quickly"},
        {"schedule": winograd, "semiring": "max.+"},
        {"schedule": winograd, "stride": 2},
    ]:
        with pytest.raises(ValueError):
            sl.Conv2d(weights, **options)(x)
    with pytest.raises(ValueError):
        sl.Conv2d(weights).schedules(x.shape, space="outer")


@pytest.mark.parametrize(
    ("side", "channels_in", "channels_out", "kernel", "stride", "count"),
    [
        (224, 3, 64, 7, 2, 252),
        (56, 64, 64, 3, 1, 784),
        (56, 64, 64, 1, 1, 784),
        (56, 64, 128, 3, 2, 672),
        (56, 64, 128, 1, 2, 672),
        (28, 128, 128, 3, 1, 768),
        (28, 128, 256, 3, 2, 576),
        (28, 128, 256, 1, 2, 576),
        (14, 256, 256, 3, 1, 648),
        (14, 256, 512, 3, 2, 360),
        (14, 256, 512, 1, 2, 360),
        (7, 512, 512, 3, 1, 400),
    ],
)
def test_qast_has_its_own_counts(side, channels_in, channels_out, kernel, stride, count):
    layer = sl.Conv2d(np.ones((channels_out, channels_in, kernel, kernel), np.float32), stride, kernel // 2)
    schedules = layer.schedules((1, channels_in, side, side), space="qast")
    assert len(set(schedules)) == len(schedules) == count


@pytest.mark.parametrize(("kernel", "stride"), [(1, 1), (1, 2), (3, 1), (3, 2)])
def test_every_configuration_of_qast_gives_the_same_answer(kernel, stride):
    rng, side = np.random.default_rng(7), 9 * stride
    x, weights = (random_values(rng, shape, "float32") for shape in [(1, 6, side, side), (40, 6, kernel, kernel)])
    layer, expected = sl.Conv2d(weights, stride, kernel // 2), plain(x, weights, stride, kernel // 2)
    schedules = layer.schedules(x.shape, space="qast")
    # The divisors of 6, 40 and 9, and a last knob with two values.
    assert len(schedules) == 4 * 8 * 3 * 2
    for schedule in schedules:
        np.testing.assert_array_equal(layer.with_schedule(schedule)(x), expected, schedule)


@pytest.mark.parametrize("semiring", ["+.*", "max.+"])
def test_a_pickled_layer_keeps_its_options_and_its_schedule(semiring):
    rng = np.random.default_rng(8)
    x, weights, bias = (rng.standard_normal(shape, np.float32) for shape in [(2, 11, 12, 8), (6, 4, 3, 2), 6])
    layer = sl.Conv2d(weights, (2, 1), (0, 1), (1, 2), 2, bias=bias, relu=True, layout="NHWC", semiring=semiring)
    for each in layer, layer.with_schedule(layer.schedules(x.shape)[-1]):
        expected = each(x)
        copy = pickle.loads(pickle.dumps(each))
        np.testing.assert_array_equal(copy(x), expected)
        assert copy.loop_tree(x.shape) == each.loop_tree(x.shape)


def test_a_pickled_layer_keeps_winograd_off():
    x, weights = three_by_three()
    layer = sl.Conv2d(weights, winograd=False)
    assert pickle.loads(pickle.dumps(layer)).schedules(x.shape) == layer.schedules(x.shape)


def test_a_program_in_index_notation_is_the_convolution_under_every_schedule():
    rng = np.random.default_rng(0)
    x, weights, bias = rng.standard_normal((3, 7, 7)), rng.standard_normal((4, 3, 3, 3)), rng.standard_normal(4)
    program = "y[o, i:7, j:7] = relu(x[c, i + r - 1, j + s - 1] * w[o, c, r, s] + b[o])", x, weights, bias
    windows = np.lib.stride_tricks.sliding_window_view(np.pad(x, [(0, 0), (1, 1), (1, 1)]), (3, 3), axis=(1, 2))
    expected = np.maximum(np.einsum("cijrs,ocrs->oij", windows, weights) + bias[:, None, None], 0)
    for schedule in [None, *sl.schedules(*program), *sl.schedules(*program, space="qast")]:
        for interpret in False, True:
            np.testing.assert_allclose(
                sl.contract(*program, schedule=schedule, interpret=interpret), expected, atol=1e-9
            )
        assert ("winograd" in sl.loop_tree(*program, schedule=schedule, winograd=schedule is not None)) == (
            "winograd" in (schedule or "")
        )
    assert not any("winograd" in schedule for schedule in sl.schedules(*program, winograd=False))
