"""eigh and eigvalsh against numpy.linalg."""

import numpy as np
import pytest
from support import adjoint, random


@pytest.mark.parametrize("dtype, uplo", [("float32", "L"), ("complex128", "U")])
def test_eigh_diagonalises_the_matrix_of_one_triangle(side, dtype, uplo):
    a = random(2, 3, 4, 4, dtype=dtype)
    values, vectors = np.linalg.eigh(a, uplo)
    result = side.eigh(side.put(a), uplo)
    side.check(result.eigenvalues, values)
    side.check(side.eigvalsh(side.put(a), UPLO=uplo), values)
    overlaps = abs(adjoint(vectors) @ side.get(result.eigenvectors))
    np.testing.assert_allclose(overlaps, np.broadcast_to(np.eye(4), a.shape), atol=1000 * np.finfo(dtype).eps)


def test_a_matrix_that_is_not_finite_gets_nan_and_harms_no_other(side):
    a = np.stack([np.diag([4, 3, 2, 1])] * 3).astype("float32")
    a[1, 2, 0] = np.inf
    values, vectors, info = map(side.get, side.eigh(side.put(a), info=True))
    assert np.isnan(values[1]).all() and np.isnan(vectors[1]).all() and not info.any()
    assert (values[[0, 2]] == [1, 2, 3, 4]).all()


@pytest.mark.parametrize("shape", [(0, 4, 4), (2, 0, 0)])
def test_empty_arrays_give_empty_results(side, shape):
    values, vectors = map(side.get, side.eigh(side.put(np.zeros(shape, "float32"))))
    assert (values.shape, vectors.shape) == (shape[:-1], shape)


def test_bad_arguments_are_named(side):
    with pytest.raises(ValueError, match="^UPLO is 'lower'"):
        side.eigh(side.put(np.eye(2)), "lower")
