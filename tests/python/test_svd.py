"""svd, svdvals, polar, pinv and lstsq against numpy.linalg."""

import numpy as np
import pytest
from support import adjoint, random


def close(found, expected):
    np.testing.assert_allclose(found, np.broadcast_to(expected, found.shape), atol=1e-13)


@pytest.mark.parametrize("shape, full", [((2, 3, 4, 2), True), ((5, 2, 3), False)])
def test_svd_has_numpys_shapes_and_values(side, shape, full):
    a = random(*shape, dtype=complex)
    expected = np.linalg.svd(a, full)
    result = side.svd(side.put(a), full)
    u, s, vh = side.get(result.U), side.get(result.S), side.get(result.Vh)
    assert (u.shape, vh.shape) == (expected[0].shape, expected[2].shape)
    side.check(result.S, expected[1])
    close(u[..., :2] * s[..., None, :] @ vh, a)
    close(adjoint(u) @ u, np.eye(u.shape[-1]))


def test_values_alone(side):
    a = random(5, 2, 3)
    side.check(side.svdvals(side.put(a)), np.linalg.svd(a, compute_uv=False))
    side.check(side.svd(side.put(a), compute_uv=False), np.linalg.svd(a, compute_uv=False))


@pytest.mark.parametrize("which", ["right", "left"])
def test_polar_is_scipys(side, which):
    a = random(5, 3, 2)
    left, _, right = np.linalg.svd(a, full_matrices=False)
    u, p = map(side.get, side.polar(side.put(a), which))
    close(u, left @ right)
    close(u @ p if which == "right" else p @ u, a)


def test_a_rotation_is_never_a_reflection(side):
    u, p = map(side.get, side.polar(side.put(np.diag([3.0, -1, 2])), rotation=True))
    close(u, np.eye(3))
    close(p, np.diag([3, -1, 2]))


def test_pinv_cuts_each_system_off_at_its_own_scale(side):
    low = np.array([[1.0, 2], [2, 4], [2, 4]])
    a = np.stack([low * 2.0**40, low / 2.0**40])
    found = side.get(side.pinv(side.put(a)))
    close(np.stack([found[0] * 2.0**40, found[1] / 2.0**40]), low.T / 45)


def test_pinv_takes_one_cutoff_or_one_for_each_system(side):
    a = np.stack([np.array([[1.0, 0], [0, 0.01], [0, 0]])] * 2)
    side.check(side.pinv(side.put(a), 0.1), np.linalg.pinv(a, 0.1))
    cutoffs = np.array([0.1, 0.001])
    side.check(side.pinv(side.put(a), rtol=side.put(cutoffs)), np.linalg.pinv(a, cutoffs))


def test_lstsq_takes_a_cutoff_and_one_matrix_for_a_batch(side):
    a, b = np.array([[1.0, 0], [0, 0.01], [0, 0]]), random(4, 3, 1)
    x, residuals = map(side.get, side.lstsq(side.put(a), side.put(b), 0.1))
    close(x, b[:, :2] * [[1], [0]])
    close(residuals, (b[:, 1:] ** 2).sum(1))


def test_bad_arguments_are_named(side):
    with pytest.raises(ValueError, match="^side is 'up'"):
        side.polar(side.put(np.eye(2)), "up")
    with pytest.raises(ValueError, match="both rcond and rtol"):
        side.pinv(side.put(np.eye(2)), 0.1, rtol=0.1)
    with pytest.raises(np.linalg.LinAlgError, match="two dimensions"):
        side.pinv(side.put(np.ones(3)), 0.1)
