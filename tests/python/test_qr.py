"""qr against numpy.linalg, whose signs it shares."""

import numpy as np
import pytest
from support import only, random

import shoal


@pytest.mark.parametrize(
    "shape, dtype, mode",
    [
        ((2, 3, 4, 2), np.complex128, "complete"),
        ((5, 3, 2), np.float32, "reduced"),
        ((5, 2, 3), np.complex128, "raw"),
    ],
)
def test_qr_has_numpys_results(side, shape, dtype, mode):
    a = random(*shape, dtype=dtype)
    given = side.put(a)
    found = side.qr(given, mode)
    for result, expected in zip(found, np.linalg.qr(a, mode), strict=True):
        side.check(result, expected)
    assert getattr(found, "_fields", None) == (None if mode == "raw" else ("Q", "R"))
    np.testing.assert_array_equal(side.get(given), a)


def test_r_alone_of_a_wide_matrix_of_integers(side):
    a = np.array([[3, 1, 2], [4, 0, 7]])
    side.check(side.qr(side.put(a), "r"), np.linalg.qr(a, "r"))


@pytest.mark.parametrize("mode", ["reduced", "raw"])
@pytest.mark.parametrize("shape", [(2, 0, 3), (2, 3, 0)])
def test_an_empty_matrix_has_empty_factors(side, shape, mode):
    a = np.empty(shape)
    for result, expected in zip(side.qr(side.put(a), mode), np.linalg.qr(a, mode), strict=True):
        side.check(result, expected)


@only("jax_host", "jax_gpu")
def test_qr_can_be_mapped_and_compiled(side):
    a = random(5, 3, 2, dtype=np.float32)
    found = side.module.jit(side.module.vmap(side.qr))(side.put(a))
    side.check(found.Q, np.linalg.qr(a)[0])


def test_bad_arguments_are_named():
    with pytest.raises(ValueError, match="^mode is 'full'"):
        shoal.qr(np.eye(2), "full", device="host")
    with pytest.raises(np.linalg.LinAlgError, match="two dimensions"):
        shoal.qr(np.ones(3), device="host")
    with pytest.raises(ValueError, match="n is 0"):
        shoal.qr(np.empty((3, 0)), "complete", device="host")
