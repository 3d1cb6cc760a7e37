"""Each function against numpy.linalg. Shapes and types repeat, since each new one compiles a kernel."""

import numpy as np
import pytest
from support import SINGULAR, adjoint, only, random, regular


@pytest.mark.parametrize("dtype", ["float32", "float64", "complex64", "complex128"])
def test_solve_agrees_with_numpy_and_keeps_its_arguments(side, dtype):
    a, b = regular(7, 3, 3, dtype=dtype), random(7, 3, 2, dtype=dtype)
    own_a, own_b = side.put(a), side.put(b)
    side.check(side.solve(own_a, own_b), np.linalg.solve(a, b))
    assert (side.get(own_a) == a).all() and (side.get(own_b) == b).all()


@only("numpy_gpu", "torch_gpu", "cupy_gpu", "jax_gpu")
@pytest.mark.parametrize("n, batch", [(3, 600_000), (16, 100), (54, 100)])
def test_large_batches_and_orders(side, n, batch):
    a, b = regular(batch, n, n), random(batch, n, 1)
    side.check(side.solve(side.put(a), side.put(b)), np.linalg.solve(a, b))


@pytest.mark.parametrize("batch", [(), (3,)])
def test_a_1d_b_is_one_vector_for_every_system(side, batch):
    a, b = regular(*batch, 3, 3), random(3)
    side.check(side.solve(side.put(a), side.put(b)), np.linalg.inv(a) @ b)


@pytest.mark.parametrize("a_batch, b_batch", [((), (5,)), ((5,), ()), ((2, 1), (4,)), ((2, 4), (2, 1))])
def test_batches_broadcast(side, a_batch, b_batch):
    a, b = regular(*a_batch, 3, 3), random(*b_batch, 3, 2)
    side.check(side.solve(side.put(a), side.put(b)), np.linalg.inv(a) @ b)


@pytest.mark.parametrize(
    "a_type, b_type",
    [("int32", "bool"), ("float32", "uint8"), ("float64", "complex64"), ("complex64", "float32")],
)
def test_types_promote_as_in_numpy(side, a_type, b_type):
    a, b = regular(7, 3, 3).astype(a_type), (random(7, 3, 2) > 0).astype(b_type)
    side.check(side.solve(side.put(a), side.put(b)), np.linalg.solve(a, b))


def test_lu_factor_gives_lapacks_factors_and_pivots(side):
    a = regular(7, 3, 3, dtype=complex)
    own = side.put(a)
    lu, pivots = map(side.get, side.lu_factor(own))
    assert (side.get(own) == a).all()
    assert pivots.dtype == np.int32 and (pivots == [3, 2, 3]).all()
    np.testing.assert_allclose((np.tril(lu, -1) + np.eye(3)) @ np.triu(lu), a[:, ::-1], atol=1e-13)


@pytest.mark.parametrize("op", ["none", "transpose", "adjoint"])
def test_lu_solve_applies_each_op(side, op):
    a, b = regular(7, 3, 3, dtype=complex), random(7, 3, 2)
    applied = {"none": a, "transpose": a.swapaxes(1, 2), "adjoint": adjoint(a)}[op]
    side.check(side.lu_solve(*side.lu_factor(side.put(a)), side.put(b), op=op), np.linalg.solve(applied, b))


@pytest.mark.parametrize("batch", [(), (2, 1)])
def test_lu_solve_broadcasts_factors_with_pivots_of_any_integer_type(side, batch):
    a, b = random(*batch, 3, 3, dtype=complex) + 2 * np.eye(3)[[1, 2, 0]], random(4, 3, 2)
    lu, pivots = side.lu_factor(side.put(a))
    wide = side.put(side.get(pivots).astype(np.int64))
    side.check(side.lu_solve(lu, wide, side.put(b)), np.linalg.inv(a) @ b)


@pytest.mark.parametrize("batch", [(), (2, 4)])
def test_inv_det_and_slogdet(side, batch):
    a = regular(*batch, 3, 3)
    side.check(side.inv(side.put(a)), np.linalg.inv(a))
    side.check(side.det(side.put(a)), np.linalg.det(a))
    a = regular(*batch, 3, 3, dtype=np.complex64)
    found, expected = side.slogdet(side.put(a)), np.linalg.slogdet(a)
    side.check(found.sign, expected.sign)
    side.check(found.logabsdet, expected.logabsdet)


@pytest.mark.parametrize("upper", [False, True])
def test_cholesky_uses_one_triangle_and_zeroes_the_other(side, upper):
    root = regular(7, 3, 3, dtype=complex)
    a = root @ adjoint(root)
    lower = np.linalg.cholesky(a)
    used = np.tri(3, dtype=bool).T if upper else np.tri(3, dtype=bool)
    given = np.where(used, a, np.nan)
    own = side.put(given)
    side.check(side.cholesky(own, upper=upper), adjoint(lower) if upper else lower)
    np.testing.assert_array_equal(side.get(own), given)


@pytest.mark.parametrize("b_shape", [(5,), (5, 2)])
def test_lstsq_gives_numpys_solution_and_residuals(side, b_shape):
    a, b = regular(4, 5, 3), random(*b_shape)
    fits = [np.linalg.lstsq(one, b, rcond=None) for one in a]
    x, residuals = side.lstsq(side.put(a), side.put(b))
    side.check(x, np.stack([fit[0] for fit in fits]))
    side.check(residuals, np.stack([fit[1] for fit in fits]))


@pytest.mark.parametrize(
    "a_shape, b_shape", [((0, 3, 3), (0, 3, 2)), ((4, 0, 0), (0, 2)), ((4, 3, 3), (4, 3, 0))]
)
def test_empty_systems_give_empty_solutions(side, a_shape, b_shape):
    x, info = side.solve(side.put(regular(*a_shape)), side.put(random(*b_shape)), info=True)
    side.check(x, np.empty(a_shape[:1] + b_shape[-2:]))
    side.check(info, np.zeros(a_shape[:1], np.int32))


def test_a_matrix_of_order_zero_has_empty_factors_and_a_determinant_of_one(side):
    a = side.put(np.empty((4, 0, 0)))
    side.check(side.lu_factor(a)[1], np.empty((4, 0), np.int32))
    side.check(side.det(a), np.ones(4))


@pytest.mark.parametrize("batch, index", [((), ()), ((2, 4), (1, 2)), ((5000,), 4321)])
def test_a_singular_system_raises_and_is_named(side, batch, index):
    a = regular(*batch, 3, 3)
    a[index] = SINGULAR
    with pytest.raises(np.linalg.LinAlgError) as raised:
        side.solve(side.put(a), side.put(random(3, 2)))
    assert str(raised.value).startswith(
        f"a of system {index} is singular: pivot 3" if batch else "a is singular"
    )


def test_info_reports_a_singular_system_and_spares_the_others(side):
    a, b = regular(7, 3, 3), random(7, 3, 2)
    expected = np.linalg.solve(a, b)
    a[2], expected[2] = SINGULAR, np.nan
    x, info = side.solve(side.put(a), side.put(b), info=True)
    side.check(x, expected)
    side.check(info, np.array([0, 0, 3, 0, 0, 0, 0], np.int32))
    assert side.get(side.det(side.put(a)))[2] == 0


@pytest.mark.parametrize(
    "name, dtype, fault",
    [
        ("inv", float, "is singular"),
        ("lu_factor", complex, "is singular"),
        ("cholesky", complex, "is not positive definite"),
    ],
)
def test_the_other_factorisations_raise_or_report(side, name, dtype, fault):
    a = np.tile(np.eye(3, dtype=dtype), (4, 1, 1))
    a[1, 1, 1] = a[3, 0, 0] = 0
    with pytest.raises(
        np.linalg.LinAlgError, match=rf"a of system 1 {fault}.* 2 .*\(2 of 4 systems failed\)"
    ):
        getattr(side, name)(side.put(a))
    side.check(getattr(side, name)(side.put(a), info=True)[-1], np.array([0, 2, 0, 1], np.int32))
