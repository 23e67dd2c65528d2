"""Dense products and convolutions on the GPU, against the CPU."""

import numpy as np
import pytest
import semilink as sl
from support import random_values
from twins import SEMIRINGS, TYPES, assert_close, check, check_refused, extremes, need, sprinkled

PRODUCT = "c[i, j] = a[i, k] * b[k, j]"


def operands(rng, dtype, *shapes, share=0):
    return {"abcd"[i]: sprinkled(rng, random_values(rng, shape, dtype), share) for i, shape in enumerate(shapes)}


@pytest.mark.parametrize("dtype", TYPES)
@pytest.mark.parametrize("semiring", SEMIRINGS)
def test_products_of_odd_sizes(dtype, semiring):
    need(dtype, "int64")
    rng, source = np.random.default_rng(0), f'matmul(a, b, "{semiring}")'
    for share in 0, 0.003:
        check(source, **operands(rng, dtype, (33, 67), (67, 35), share=share))
        check(source, **operands(rng, dtype, (33, 67), (67,), share=share))
    positive = rng.integers(1, 99, (33, 67)).astype(dtype)
    check(source, a=positive, b=positive.T.copy())
    # Each pair of extreme values, in whole steps of the depth, and one kind at a time.
    ends = extremes(dtype)
    ends = ends[abs(ends) != np.finfo(dtype).max] if dtype.startswith("f") else ends
    for end in ends:
        check(source, ulps=8, a=np.repeat(ends[ends == ends][:, None], 16, 1), b=np.full((16, 20), end))
        check(source, ulps=8, a=np.full((25, 16), 2).astype(dtype), b=np.full((16, 20), end))


@pytest.mark.parametrize("semiring", ["+.*", "max.*"])
def test_products_of_any_shapes(semiring):
    rng, source = np.random.default_rng(1), f'matmul(a, b, "{semiring}")'
    small = [
        ((7,), (7,)),
        ((7,), (7, 3)),
        ((2, 1, 5, 9), (3, 9, 6)),
        ((5, 0), (0, 4)),
        ((0, 3), (3, 2)),
        ((4, 1), (1, 5)),
    ]
    for pair in [*small, ((3, 40_001), (40_001, 2)), ((261, 19), (19, 259)), ((300, 5), (5, 2))]:
        check(source, **operands(rng, "float32", *pair))
    check(f'matmul(a.T[::-1], (b + 1).T[:, 1::2], "{semiring}")', **operands(rng, "float32", (21, 13), (30, 21)))
    check_refused(source, **operands(rng, "float32", (2, 3), (4, 5)))


def test_an_operand_on_the_host_is_copied_and_types_are_promoted():
    need(*TYPES)
    a, b = np.array([[2**31 - 1, 2], [3, 4]], "int32"), np.array([[0.5, 1], [2, np.inf]], "float32")
    for semiring in SEMIRINGS:
        assert_close(sl.matmul(sl.to_device(a), b, semiring), sl.matmul(a, b, semiring))


@pytest.mark.parametrize("semiring", ["+.*", "min.+"])
def test_every_schedule_gives_the_product(semiring):
    a, b = operands(np.random.default_rng(2), "float32", (131, 43), (43, 133), share=0.001).values()
    there, expected = [sl.to_device(a), sl.to_device(b)], sl.matmul(a, b, semiring)
    schedules = sl.schedules(PRODUCT, *there, semiring=semiring)
    assert len(set(schedules)) >= 10
    for schedule in [*schedules, "v1 gpu threads=7x5 registers=4x8 depth=3"]:
        assert_close(sl.contract(PRODUCT, *there, semiring=semiring, schedule=schedule), expected, note=schedule)
    wrong = ["v1 gpu threads=99x99 registers=4x4 depth=8", "v1 gpu threads=8x8 registers=3x4 depth=8"]
    for schedule in [*wrong, sl.schedules(PRODUCT, a, b)[0]]:
        with pytest.raises(ValueError, match="is not valid here"):
            sl.contract(PRODUCT, *there, schedule=schedule)
    with pytest.raises(ValueError, match="for arrays on the GPU"):
        sl.contract(PRODUCT, a, b, schedule=schedules[0])


@pytest.mark.parametrize("semiring", SEMIRINGS)
@pytest.mark.parametrize("dtype", ["float32", "int32"])
def test_convolutions_under_every_semiring(semiring, dtype):
    need("int64")
    arrays = operands(np.random.default_rng(3), dtype, (2, 3, 9, 11), (5, 3, 3, 2), share=0.01)
    check(f'conv2d(a, b, (2, 1), (1, 2), semiring="{semiring}", winograd=False)', **arrays)


@pytest.mark.parametrize(
    ("source", "shapes"),
    [
        ("conv2d(a, b, 1, 1, bias=c, residual=d, relu=True)", [(2, 4, 7, 9), (6, 4, 3, 3), (6,), (2, 6, 7, 9)]),
        ('conv2d(a, b, 2, 3, (2, 1), 2, bias=c, layout="NHWC")', [(3, 11, 8, 6), (10, 3, 3, 5), (10,)]),
        ("conv2d(a, b, 1, 1, 1, 5)", [(5, 13, 13), (5, 1, 3, 3)]),
        ("conv2d(a, b, 1, 0, 1, 5)", [(5, 13, 13), (5, 1, 3, 3)]),
        ("conv2d(flip(a)[1:], b)", [(3, 70, 5, 5), (33, 70, 1, 1)]),
        ("conv2d(a[1:], b, padding=1)", [(2, 1, 4, 4), (2, 1, 3, 3)]),
        ("conv2d(a, b, padding=1)", [(1, 0, 4, 4), (2, 0, 3, 3)]),
        ("linear(a, b, c, relu=True)", [(2, 9, 17), (5, 17), (5,)]),
        ('contract("y[t:12] = a[t + k - 2] * b[k]", a, b, semiring="max.+")', [(11,), (4,)]),
        ('einsum("ij,jk,kl->li", a, b, c)', [(5, 6), (6, 7), (7, 3)]),
        ('einsum("bij,bjk->bik", a, b, semiring="min.+")', [(3, 5, 6), (3, 6, 7)]),
        ('einsum("ii,ij->j", a, b)', [(6, 6), (6, 4)]),
        ('einsum("ijk->j", a, semiring="max.*")', [(3, 4, 5)]),
        ("tensordot(a, b, ([0, 2], [1, 0]))", [(3, 4, 5), (5, 3, 6)]),
    ],
)
def test_other_contractions(source, shapes):
    check(source, atol=1e-3, **operands(np.random.default_rng(4), "float32", *shapes))


def test_a_layer_follows_its_input():
    a, b, c = operands(np.random.default_rng(5), "float32", (2, 3, 8, 8), (4, 3, 3, 3), (4,)).values()
    for layer in sl.Conv2d(b, padding=1, bias=c, relu=True), sl.Linear(a[0, 0]):
        assert_close(layer(sl.to_device(a)), layer(a), atol=1e-3)


def test_the_tuner_times_tiles_and_its_choice_is_kept():
    a = sl.to_device(np.ones((70, 45), "float32"))
    (tuned,) = sl.tune(lambda: a @ a.T, trials=3)
    assert (tuned.program, tuned.trials, tuned.was_cached) == ("70x45 * 45x70 -> 70x70 on the GPU", 3, False)
    assert tuned.schedule.startswith("v1 gpu threads=")
    (again,) = sl.tune(lambda: a @ a.T, trials=3)
    assert (again.was_cached, again.schedule) == (True, tuned.schedule)
    assert sl.min(a @ a.T) == sl.max(a @ a.T) == 45
