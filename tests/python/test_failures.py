"""A system that fails never gives a result that looks right."""

import numpy as np
import pytest
from numpy.linalg import LinAlgError
from support import adjoint, only, random, regular

# Singular, though a fused multiply-add leaves a tiny last pivot and not a zero.
RANK_ONE = np.array([[1.0, 2], [3, 6]])


def test_a_pivot_that_is_only_rounding_error_is_singular(side):
    a = side.put(RANK_ONE)
    with pytest.raises(LinAlgError, match="^a is singular: pivot 2 is zero to working precision"):
        side.solve(a, side.put(np.array([1.0, 0])))
    for function in side.inv, side.lu_factor:
        with pytest.raises(LinAlgError, match="^a is singular"):
            function(a)
    assert side.get(side.det(a)) == 0
    assert tuple(map(side.get, side.slogdet(a))) == (0, -np.inf)


def test_the_factors_of_a_singular_matrix_serve_inverse_iteration(side):
    # The shift is as near to the eigenvalue 1 as a double can be, so the last pivot is tiny but not zero.
    a = np.array([[0.0, 1], [1, 0]]) - np.nextafter(1, 0) * np.eye(2)
    lu, pivots, info = side.lu_factor(side.put(a), info=True)
    assert side.get(info) == 2
    x = side.get(side.lu_solve(lu, pivots, side.put(np.array([1.0, 0]))))
    np.testing.assert_allclose(x / x[0], [1, 1])


@pytest.mark.parametrize("place", [(0, 0), (0, 1), (1, 0), (1, 1)])
def test_a_determinant_with_nan_is_nan_even_past_a_zero_column(side, place):
    a = np.array([[0.0, 1], [0, 1]])
    a[place] = np.nan
    assert np.isnan(side.get(side.det(side.put(a))))
    assert np.isnan(side.get(side.slogdet(side.put(a)).logabsdet))


@pytest.mark.parametrize("upper", [False, True])
def test_a_failed_cholesky_factor_is_nan_and_spares_the_others(side, upper):
    root = regular(7, 3, 3, dtype=complex)
    a = root @ adjoint(root)
    expected = np.linalg.cholesky(a)
    a[2, 1, 1], expected[2] = 0, np.nan
    factor, info = side.cholesky(side.put(a), upper=upper, info=True)
    side.check(factor, adjoint(expected) if upper else expected)
    assert np.isnan(side.get(factor)[2].imag).all()
    side.check(info, np.array([0, 0, 2, 0, 0, 0, 0], np.int32))


def test_one_failed_cholesky_factor_is_nan_of_its_own_type(side):
    factor, info = side.cholesky(side.put(np.array([[1, 2], [2, 1]], np.float32)), info=True)
    side.check(factor, np.full((2, 2), np.nan, np.float32))
    assert side.get(info) == 2


@only("torch_gpu")
def test_a_graph_can_capture_cholesky_with_info(side):
    a = side.put(np.eye(2))
    side.cholesky(a, info=True)
    graph = side.module.cuda.CUDAGraph()
    with side.module.cuda.graph(graph):
        factor, _ = side.cholesky(a, info=True)
    a *= -1
    graph.replay()
    side.check(factor, np.full((2, 2), np.nan))


@pytest.mark.parametrize("m", [2, 5])
@pytest.mark.parametrize("columns", [(), (2,)])
def test_lstsq_gives_the_shortest_x_of_any_rank_and_its_true_residual(side, m, columns):
    a, b = random(4, m, 3), random(m, *columns)
    a[1] = 0
    a[2, :, 2] = a[2, :, 0]
    a[3, 1, 1] = np.nan
    x, residuals, info = side.lstsq(side.put(a), side.put(b), info=True)
    side.check(info, np.zeros(4, np.int32))
    x = side.get(x)
    np.testing.assert_allclose(x[:3], [np.linalg.lstsq(one, b, rcond=None)[0] for one in a[:3]], atol=1e-12)
    assert np.isnan(x[3]).all()
    expected = ((a @ x.reshape(4, 3, -1) - b.reshape(m, -1)) ** 2).sum(1)
    np.testing.assert_allclose(side.get(residuals), expected, atol=1e-12)


def test_lstsq_past_128_columns_raises_for_columns_that_are_equal(side):
    with pytest.raises(LinAlgError, match="^a does not have full rank: column 2 "):
        side.lstsq(side.put(np.ones((130, 129))), side.put(np.ones(130)))
