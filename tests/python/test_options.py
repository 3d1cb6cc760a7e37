"""Products, triangular and positive definite solves, and the options that the solvers share."""

import numpy as np
import pytest
from numpy.linalg import LinAlgError
from support import adjoint, only, random, regular

import shoal

A, B = regular(7, 3, 3, dtype=complex), random(7, 3, 3, dtype=complex, seed=2)
POSITIVE = A @ adjoint(A) / 36
MASK = np.arange(7) % 3 != 1


def put_as(side, layout, array):
    if layout == "columns":
        return side.put(array.swapaxes(-1, -2)).swapaxes(-1, -2)
    return side.put(array.swapaxes(0, 2)).swapaxes(0, 2) if layout == "interleaved" else side.put(array)


@pytest.mark.parametrize(
    "a, a_layout, b, b_layout",
    [
        (A, "rows", B, "rows"),
        (A, "columns", B, "rows"),
        (A, "rows", B, "columns"),
        (A[0], "rows", B, "rows"),
        (A, "rows", B[0], "columns"),
        (A, "interleaved", B, "rows"),
        (A[:, None], "rows", B[:2], "rows"),
        (random(7, 2, 4), "rows", random(7, 4, 3), "columns"),
        (random(7, 2, 4), "rows", random(4), "rows"),
    ],
)
def test_matmul_is_numpys_in_every_layout(side, a, a_layout, b, b_layout):
    side.check(side.matmul(put_as(side, a_layout, a), put_as(side, b_layout, b)), a @ b)


@pytest.mark.parametrize("m, k, n, batch", [(2, 0, 2, 7), (0, 2, 2, 7), (2, 2, 0, 7), (3, 3, 3, 0)])
def test_an_empty_product(side, m, k, n, batch):
    a, b = np.ones((batch, m, k), complex), np.ones((batch, k, n), complex)
    side.check(side.matmul(side.put(a), side.put(b)), a @ b)


def test_solve_triangular_reads_one_triangle(side):
    poisoned = np.where(np.tri(3, dtype=bool), POSITIVE, np.nan)
    x = side.solve_triangular(side.put(poisoned), side.put(B), upper=False, op="adjoint")
    side.check(x, np.linalg.solve(adjoint(np.tril(POSITIVE)), B))
    x = side.solve_triangular(side.put(A), side.put(B), upper=True, unit_diagonal=True)
    side.check(x / 100, np.linalg.solve(np.triu(A, 1) + np.eye(3), B) / 100)


def test_positive_definite_solves_read_one_triangle_and_report_failures(side):
    a, b = side.put(np.where(np.tri(3, dtype=bool), POSITIVE, np.nan)), side.put(B)
    side.check(side.solve_positive(a, b), np.linalg.solve(POSITIVE, B))
    side.check(side.cho_solve(side.cholesky(a), b), np.linalg.solve(POSITIVE, B))
    with pytest.raises(LinAlgError, match="^a of system 0 is not positive definite"):
        side.solve_positive(-a, b)
    x, info = map(side.get, side.solve_positive(-a, b, info=True))
    assert np.isnan(x).all() and (info == 1).all()


def test_a_failure_is_not_held_against_the_next_call(side):
    with pytest.raises(LinAlgError):
        side.solve(side.put(0 * A), side.put(B))
    side.check(side.solve(side.put(A), side.put(B)), np.linalg.solve(A, B))


def test_rcond_comes_before_info(side):
    a = A.real.copy()
    a[2] = 0
    expected = 1 / np.linalg.cond(a, 1)
    _, rcond, info = side.inv(side.put(a), rcond=True, info=True)
    side.check(rcond, expected)
    side.check(info, (expected == 0).astype(np.int32))
    side.check(side.lu_factor(side.put(A.real), rcond=True)[2], 1 / np.linalg.cond(A.real, 1))


def test_equilibrate_frees_rcond_of_the_units(side):
    units = np.array([[1e-12], [1], [1e12]])
    x, rcond = side.solve(side.put(units * A.real), side.put(units * B.real), equilibrate=True, rcond=True)
    side.check(x, np.linalg.solve(A.real, B.real))
    assert (side.get(rcond) > 0.1).all()


def test_without_pivoting_no_rows_are_exchanged(side):
    lu, pivots = side.lu_factor(side.put(A), pivoting=False)
    side.check(pivots, np.tile(np.arange(1, 4, dtype=np.int32), (7, 1)))
    np.testing.assert_allclose((np.tril(side.get(lu), -1) + np.eye(3)) @ np.triu(side.get(lu)), A)
    with pytest.raises(LinAlgError, match="pivot 1 is zero"):
        side.lu_factor(side.put(np.eye(3, dtype=complex)[::-1]), pivoting=False)


def test_a_shift_takes_numbers_or_one_for_each_system(side):
    alphas = 9 + random(7)
    shifted = alphas[:, None, None] * np.eye(3) - 0.5 * A
    side.check(
        side.solve(side.put(A), side.put(B), shift=(side.put(alphas), -0.5)), np.linalg.solve(shifted, B)
    )
    lu, pivots = side.lu_factor(put_as(side, "columns", A), shift=(side.put(alphas), -0.5))
    side.check(side.lu_solve(lu, pivots, side.put(B)), np.linalg.solve(shifted, B))
    x = side.solve_positive(side.put(POSITIVE), side.put(B), shift=(1, 2))
    side.check(x, np.linalg.solve(np.eye(3) + 2 * POSITIVE, B))


def test_complex_shifts_sweep_one_real_matrix(side):
    alphas = 1j * np.arange(1, 6)
    expected = np.linalg.inv(alphas[:, None, None] * np.eye(3) - A[0].real)
    side.check(side.inv(side.put(A[0].real), shift=(side.put(alphas), -1)), expected)


@pytest.mark.parametrize(
    "name",
    [
        "solve",
        "lu_factor",
        *(
            pytest.param(name, marks=pytest.mark.wide)
            for name in "inv solve_positive cho_solve lstsq qr eigh eigvalsh svd svdvals polar pinv".split()
        ),
    ],
)
def test_a_skipped_system_has_results_of_zero_and_does_not_fail(side, name):
    arrays = [POSITIVE, B] if "solve" in name or name == "lstsq" else [POSITIVE]
    function, wanted = getattr(side, name), MASK[:, None, None]
    found = function(*(side.put(np.where(wanted, one, 0)) for one in arrays), mask=side.put(MASK))
    every = function(*map(side.put, arrays))
    for own, whole in zip(*(one if isinstance(one, tuple) else [one] for one in (found, every))):
        side.check(own, side.get(whole) * MASK.reshape(-1, *[1] * (whole.ndim - 1)))


@pytest.mark.wide
def test_band_solves_take_a_mask(side):
    parts = random(7, 3), 4 + random(7, 4), random(7, 3, seed=2), random(7, 4, 1)
    found = side.solve_tridiagonal(*map(side.put, parts), mask=side.put(MASK))
    side.check(found, side.get(side.solve_tridiagonal(*map(side.put, parts))) * MASK[:, None, None])


@pytest.mark.parametrize(
    "name, options, error, message",
    [
        ("solve", {"shift": 1}, TypeError, "^shift must be a pair"),
        ("solve", {"shift": (np.ones(5), 1)}, ValueError, r"do not broadcast.*alpha \(5,\)"),
        ("solve", {"mask": np.ones(7)}, TypeError, "^mask has type float64"),
        ("solve_positive", {"shift": (1j, 1)}, TypeError, "^alpha is complex"),
        ("solve_triangular", {"upper": True, "op": "T"}, ValueError, "^op is 'T'"),
    ],
)
def test_wrong_options(name, options, error, message):
    with pytest.raises(error, match=message):
        getattr(shoal, name)(A, B, device="host", **options)


def test_wrong_shapes_of_a_product():
    with pytest.raises(ValueError, match=r"needs \(3,\) or"):
        shoal.matmul(A, np.ones((7, 2, 3)), device="host")


@only("numpy_host", "torch_host", "jax_host")
def test_the_environment_names_the_default_device(side, monkeypatch):
    monkeypatch.setenv("SHOAL_DEVICE", "host")
    side.check(shoal.solve(side.put(A), side.put(B)), np.linalg.solve(A, B))
    monkeypatch.setenv("SHOAL_DEVICE", "cpu")
    with pytest.raises(ValueError, match="^SHOAL_DEVICE is 'cpu'"):
        shoal.solve(side.put(A), side.put(B))


def test_warm_plans_problems_and_makes_calls():
    found = []
    shoal.warm("gesv f64 n=1", lambda: found.append(shoal.solve(A, B, device="host")), device="host")
    np.testing.assert_allclose(found, [np.linalg.solve(A, B)])
    with pytest.raises(ValueError, match="513"):
        shoal.warm("gesv f64 n=513", device="host")
    with pytest.raises(TypeError, match="^warm takes"):
        shoal.warm(A)


@pytest.mark.parametrize("seed", range(8))
def test_any_batches_of_matrices_shifts_and_masks_broadcast_together(side, seed):
    rng = np.random.default_rng(seed)

    def some_batch():
        return tuple(int(size) for size in np.where(rng.random(3) < 0.6, (2, 4, 3), 1)[rng.integers(4) :])

    a, b = regular(*some_batch(), 3, 3, dtype=complex), random(*some_batch(), 3, 3, dtype=complex)
    betas, mask = np.asarray(2 + random(*some_batch())), np.asarray(rng.random(some_batch()) < 0.7)
    found = side.solve(side.put(a), side.put(b), shift=(1, side.put(betas)), mask=side.put(mask))
    side.check(found, np.linalg.inv(np.eye(3) + betas[..., None, None] * a) @ b * mask[..., None, None])
    side.check(side.matmul(side.put(a), side.put(b)), a @ b)
