"""What is refused, with which exception, and that the message names the argument."""

import functools

import numpy as np
import pytest
from numpy.linalg import LinAlgError
from support import has_gpu, only, random, regular

import shoal

A, B, PIVOTS = regular(7, 3, 3), random(7, 3, 2), np.full((7, 3), 3)


@pytest.mark.parametrize(
    "name, arguments, error, message",
    [
        ("solve", (np.ones(3), B), LinAlgError, r"^a has shape \(3,\).*two dimensions"),
        ("inv", (np.ones((3, 2)),), LinAlgError, r"^a has shape \(3, 2\).*must be equal"),
        ("solve", (A, np.ones(())), ValueError, r"^b has shape \(\)"),
        ("solve", (A, np.ones((7, 4, 2))), ValueError, r"^b has shape \(7, 4, 2\).*\(\.\.\., 3, k\)$"),
        ("solve", (A, np.ones((7, 3))), ValueError, r"^b has shape.*b\[\.\.\., None\]"),
        ("solve", (A, B[:5]), ValueError, r"of a, \(7,\), and of b, \(5,\), do not broadcast"),
        ("solve", (A, B.astype(np.float16)), TypeError, "^b has type .*float16"),
        ("lstsq", (np.ones((2, 0)), np.ones(2)), ValueError, "^a has shape.*one column"),
        ("lu_solve", (B, PIVOTS, B), LinAlgError, "^lu has shape"),
        ("lu_solve", (A, PIVOTS[:5], B), ValueError, r"^pivots has shape \(5, 3\).*needs \(7, 3\)"),
        ("lu_solve", (A, PIVOTS / 1, B), TypeError, "^pivots has type .*float64"),
    ],
)
def test_wrong_shapes_and_types(side, name, arguments, error, message):
    with pytest.raises(error, match=message):
        getattr(side, name)(*map(side.put, arguments))


@pytest.mark.parametrize(
    "b, error",
    [
        (None, TypeError),
        ("text", TypeError),
        (B.astype(np.longdouble), TypeError),
        ([[1], [2, 3]], ValueError),
    ],
)
def test_what_is_no_array_of_numbers(b, error):
    with pytest.raises(error, match="^b "):
        shoal.solve(A, b, device="host")


@pytest.mark.parametrize(
    "device, error", [("gpu", ValueError), ("cuda:-1", ValueError), (0, TypeError), (["host"], TypeError)]
)
def test_an_unknown_device(device, error):
    with pytest.raises(error, match='^device is .*"host", "cuda" or "cuda:N"'):
        shoal.solve(A, B, device=device)


def test_too_many_right_hand_sides():
    with pytest.raises(ValueError, match="^b has shape.*columns"):
        shoal.solve(A, np.broadcast_to(1.0, (3, 2**31)))


def test_an_unknown_op():
    with pytest.raises(ValueError, match="^op is 'T'"):
        shoal.lu_solve(A, PIVOTS, B, op="T")


@only("numpy_host", "torch_host", "jax_host")
@pytest.mark.parametrize(
    "pivots, wrong", [([0, 1, 2], 0), ([2, 2, 2], 2), ([99, 2, 3], 99), ([2**32 + 1, 2, 3], 2**32 + 1)]
)
def test_pivots_counted_from_zero_or_out_of_range(side, pivots, wrong):
    with pytest.raises(ValueError, match=f"^pivots holds {wrong} "):
        side.lu_solve(side.put(A), side.put(PIVOTS * 0 + pivots), side.put(B))
    with pytest.raises(ValueError, match=f"^pivots holds {wrong} "):
        side.lu_solve(A[0], pivots, B[0])


@only("torch_gpu", "cupy_gpu", "jax_gpu", "jax_host")
@pytest.mark.parametrize("op", ["none", "transpose", "adjoint"])
def test_pivots_counted_from_zero_give_nan_where_they_cannot_be_read(side, op):
    a, b = regular(7, 3, 3, dtype=complex), random(7, 3, 2)
    lu, pivots = side.lu_factor(side.put(a))
    expected = side.get(side.lu_solve(lu, pivots, side.put(b), op=op)).copy()
    expected[4] = np.nan
    wrong = side.get(pivots).copy()
    wrong[4] -= 1
    solve = functools.partial(side.lu_solve, op=op)
    if not side.on_gpu:
        solve = side.module.jit(solve)
    side.check(solve(lu, side.put(wrong), side.put(b)), expected)


def test_masked_entries_are_refused():
    masked = np.ma.masked_greater(B, 0.5)
    for b in masked, list(masked), [list(system) for system in masked]:
        with pytest.raises(ValueError, match="^b has masked entries"):
            shoal.solve(A, b, device="host")
    np.testing.assert_allclose(
        shoal.solve(A, np.ma.masked_greater(B, 1), device="host"), np.linalg.solve(A, B)
    )


def test_the_host_back_end_is_not_used_unasked():
    if has_gpu():
        pytest.skip("there is a GPU")
    with pytest.raises(RuntimeError, match='NVIDIA driver.*device="host"'):
        shoal.solve(A, B)


@only("numpy_gpu")
def test_a_gpu_that_is_not_there(side):
    with pytest.raises(ValueError, match="^device is 'cuda:99'"):
        side.solve(A, B, device="cuda:99")


@only("torch_host", "jax_host", "torch_gpu", "cupy_gpu", "jax_gpu")
def test_mixed_libraries(side):
    with pytest.raises(
        TypeError, match="^b is of type ndarray, but must be a (PyTorch|CuPy|JAX) array, as a is"
    ):
        side.solve(side.put(A), B)


@only("torch_gpu", "jax_gpu")
def test_mixed_devices(side):
    with pytest.raises(ValueError, match="^b is on the host, but a is on cuda:0"):
        side.solve(side.put(A), type(side)(side.module, "host").put(B))


@only("torch_gpu", "cupy_gpu", "jax_gpu")
@pytest.mark.parametrize("device", ["host", "cuda:1"])
def test_arrays_on_a_gpu_are_not_moved(side, device):
    with pytest.raises(ValueError, match=f"^device is '{device}', but the arrays are on cuda:0"):
        side.solve(side.put(A), side.put(B), device=device)
