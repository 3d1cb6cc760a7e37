"""Past the kernels' limits, NumPy arrays go to cuSOLVER, or on the host to LAPACK."""

import concurrent.futures

import numpy as np
import pytest
from numpy.linalg import LinAlgError
from support import adjoint, only, random, regular

import shoal

numpy_only = only("numpy_host", "numpy_gpu")
N = 513


def close(found, expected):
    assert (found.shape, found.dtype) == (expected.shape, expected.dtype)
    tolerance = 5000 * np.finfo(found.dtype).eps * max(1, abs(expected).max(initial=0))
    np.testing.assert_allclose(found, expected, rtol=0, atol=tolerance)


@numpy_only
def test_solve_broadcasts_and_takes_any_strides(side):
    a, b = regular(N, N, dtype=np.float32), random(2, 1, N, 3, dtype=np.float32)
    expected = np.linalg.solve(a, b)
    for view in a, np.asfortranarray(a), np.repeat(a, 2, axis=1)[:, ::2]:
        close(side.solve(view, b), expected)
    close(side.solve(np.stack([a, 2 * a]), b[0, 0, :, 0]), expected[0, 0, :, 0] / np.float32([[1], [2]]))
    np.testing.assert_array_equal(a, regular(N, N, dtype=np.float32))


@numpy_only
def test_kept_factors_solve_with_the_adjoint(side):
    a, b = regular(N, N, dtype=np.complex64), random(N, dtype=np.complex64)
    lu, pivots = side.lu_factor(a)
    assert pivots.dtype == np.int32 and pivots[0] == N
    close(adjoint(a) @ side.lu_solve(lu, pivots, b, op="adjoint"), b)
    with pytest.raises(ValueError, match="counted from 1"):
        side.lu_solve(lu, pivots - 1, b)


@numpy_only
def test_inverse_and_determinants(side):
    a = regular(N, N) / (2 * N)
    close(side.inv(a) @ a, np.eye(N))
    a[0] *= -1
    close(side.det(a), np.linalg.det(a))
    for found, expected in zip(side.slogdet(1e200 * a), np.linalg.slogdet(1e200 * a), strict=True):
        close(found, expected)


@numpy_only
@pytest.mark.parametrize("upper", [False, True])
def test_cholesky_reads_one_triangle(side, upper):
    a = random(N, N, dtype=np.complex64)
    a += adjoint(a) + N * np.eye(N, dtype=a.dtype)
    unread = np.tri(N, k=-1, dtype=bool)
    factor = side.cholesky(np.where(unread if upper else unread.T, np.nan, a), upper=upper)
    close(adjoint(factor) if upper else factor, np.linalg.cholesky(a))
    b = random(2, N, 2, dtype=np.complex64)
    for solve, given in (side.solve_positive, a), (side.cho_solve, factor):
        close(a @ solve(np.where(unread if upper else unread.T, np.nan, given), b, upper=upper), b)


@numpy_only
@pytest.mark.parametrize("upper", [False, True])
@pytest.mark.parametrize("op", ["none", "transpose", "adjoint"])
def test_triangular_solves_and_products(side, upper, op):
    a, b = random(N, N, dtype=np.complex128) / N + 2j * np.eye(N), random(N, dtype=np.complex128)
    unit = op != "adjoint"
    used = np.triu(a) if upper else np.tril(a)
    if unit:
        np.fill_diagonal(used, 1)
    x = side.solve_triangular(a, b, upper=upper, unit_diagonal=unit, op=op)
    close(side.matmul({"none": used, "transpose": used.T, "adjoint": adjoint(used)}[op], x), b)


@numpy_only
def test_each_system_has_its_own_shift_and_mask(side):
    alpha, mask = np.array([1.0, 0, 3, 7]), np.array([True, False, True, True])
    for solve in side.solve, side.solve_positive:
        x = solve(np.eye(N), np.ones(N), shift=(alpha, 1), mask=mask)
        close(x, np.outer([1 / 2, 0, 1 / 4, 1 / 8], np.ones(N)))


@numpy_only
def test_failed_systems_are_reported_as_small_ones_are(side):
    a = np.stack([np.eye(N), np.eye(N), np.full((N, N), np.nan)])
    a[1, 7, 7] = 0
    with pytest.raises(LinAlgError, match="system 1 is singular: pivot 8"):
        side.solve(a, np.ones(N))
    for result, info in (
        side.solve(a, np.ones(N), info=True),
        side.inv(a, info=True),
        side.cholesky(a, info=True),
    ):
        assert info.tolist() == [0, 8, 0]
        assert np.isfinite(result[0]).all() and np.isnan(result[1:]).all()
    lu, _, info = side.lu_factor(a[1], info=True)
    assert info == 8 and np.array_equal(lu, a[1])
    np.testing.assert_array_equal(side.det(a), [1, 0, np.nan])
    assert side.slogdet(a[1]) == (0, -np.inf)
    assert np.isnan(side.eigh(a[2]).eigenvectors).all() and np.isnan(side.pinv(a[2])).all()


@numpy_only
@pytest.mark.parametrize("seed", range(6))
def test_lstsq_and_pinv_take_any_shape_and_rank(side, seed):
    rng = np.random.default_rng(seed)
    m, n = [(1000, 3), (3, 1000), (129, 131)][seed % 3]
    dtype = np.complex128 if seed % 2 else np.float64
    rank = min(m, n) if seed < 3 else rng.integers(1, min(m, n))
    a = np.linalg.qr(random(m, rank, dtype=dtype))[0] @ adjoint(np.linalg.qr(random(n, rank, dtype=dtype))[0])
    b = random(m, *[2][: seed % 2], dtype=dtype)
    x, residuals = side.lstsq(a, b)
    close(x, adjoint(a) @ b)
    close(residuals, np.atleast_1d((abs(a @ x - b) ** 2).sum(0)))
    close(side.pinv(a), adjoint(a))


@numpy_only
def test_each_system_has_its_own_cutoff(side):
    a = np.stack(2 * [np.eye(600, 2) * [1, 0.01]])
    close(side.lstsq(a, np.ones(600), np.array([0.1, 0.001]))[0], np.array([[1.0, 0], [1, 100]]))


@numpy_only
@pytest.mark.parametrize("shape", [(600, 4), (2, 3, 520), (600, 0)])
def test_qr_and_svd_have_numpys_shapes_and_values(side, shape):
    a = random(*shape, dtype=np.complex64)
    for mode in "reduced", "complete", "raw":
        for found, expected in zip(side.qr(a, mode), np.linalg.qr(a, mode), strict=True):
            close(found, expected)
    close(side.qr(a, "r"), np.linalg.qr(a, "r"))
    k = min(shape[-2:])
    for full in False, True:
        u, s, vh = side.svd(a, full)
        assert [one.shape for one in (u, s, vh)] == [one.shape for one in np.linalg.svd(a, full)]
        close(u[..., :k] * s[..., None, :] @ vh[..., :k, :], a)
        for basis in u, adjoint(vh):
            gram = adjoint(basis) @ basis
            close(gram, np.broadcast_to(np.eye(gram.shape[-1], dtype=a.dtype), gram.shape))
    close(side.svdvals(a), np.linalg.svd(a, compute_uv=False))


@numpy_only
def test_eigh_and_polar_past_order_128(side):
    a = random(129, 129, dtype=np.complex128)
    w, v = side.eigh(a, "U")
    close(w, np.linalg.eigvalsh(a, "U"))
    close(side.eigvalsh(a), np.linalg.eigvalsh(a))
    close(np.triu(v * w @ adjoint(v), 1), np.triu(a, 1))
    u, p = side.polar(a, "left")
    close(p @ u, a)
    np.testing.assert_array_equal(p, adjoint(p))
    mirror = np.diag([-1.0, *range(2, 130)])
    u, p = side.polar(mirror, rotation=True)
    close(u, np.eye(129))
    close(p, mirror)
    with pytest.raises(ValueError, match="real square"):
        side.polar(a, rotation=True)


@numpy_only
def test_threads_share_a_device(side):
    arrays = [random(700, 5, seed=seed) for seed in range(8)]
    with concurrent.futures.ThreadPoolExecutor(4) as pool:
        for a, values in zip(arrays, pool.map(side.svdvals, arrays), strict=True):
            close(values, np.linalg.svd(a, compute_uv=False))


def test_a_missing_library_says_what_to_install(monkeypatch):
    monkeypatch.setenv("SHOAL_LAPACK", "nothing.so")
    shoal._large._grid.cache_clear()
    with pytest.raises(RuntimeError, match="needs LAPACK.*Install liblapack3"):
        shoal.det(np.eye(N), device="host")


@only("torch_host", "jax_host", "torch_gpu", "cupy_gpu", "jax_gpu")
def test_other_libraries_are_told_the_limit(side):
    for name, order, limit in (
        ("det", N, "up to 512"),
        ("eigvalsh", 129, "order 128"),
        ("pinv", 129, "most 128"),
    ):
        with pytest.raises(ValueError, match=f"^the matrix is {order} x {order}.*{limit}.*Only NumPy"):
            getattr(side, name)(side.put(np.eye(order)))
    with pytest.raises(ValueError, match=r"^the matrix is 2 x 513.*up to 512"):
        side.matmul(side.put(np.eye(2)), side.put(np.eye(2, N)))


@pytest.mark.parametrize("option", [{"rcond": True}, {"pivoting": False}])
def test_an_option_that_only_the_kernels_have_is_refused(option):
    with pytest.raises(ValueError, match="513 x 513.*no rcond"):
        shoal.inv(np.eye(513), device="host", **option)
