"""The band solvers against numpy.linalg.solve on the whole matrix."""

import numpy as np
import pytest
from support import only, random


def tridiagonal(dl, d, du):
    """With n entries beside the diagonal, it is periodic."""
    n = d.shape[-1]
    a = np.zeros((*np.broadcast_shapes(dl.shape[:-1], d.shape[:-1], du.shape[:-1]), n, n), d.dtype)
    i = np.arange(dl.shape[-1])
    a[..., range(n), range(n)] = d
    a[..., (i + 1) % n, i] = dl
    a[..., i, (i + 1) % n] = du
    return a


@pytest.mark.parametrize(
    "batches, periodic, dtype",
    [(((3,), (2, 1), ()), False, "float64"), (((), (), ()), True, "complex64")],
    ids=["broadcast", "shared and periodic"],
)
def test_solve_tridiagonal_broadcasts_its_diagonals(side, batches, periodic, dtype):
    sizes = (6, 6, 6) if periodic else (5, 6, 5)
    dl, d, du = (
        random(*batch, size, dtype=dtype, seed=seed) for seed, (batch, size) in enumerate(zip(batches, sizes))
    )
    d += 4
    b = random(2, 3, 6, 2, dtype=dtype)
    x = side.solve_tridiagonal(*map(side.put, (dl, d, du, b)), periodic=periodic)
    side.check(x, np.linalg.solve(tridiagonal(dl, d, du), b))


@only("numpy_host")
@pytest.mark.parametrize("orders", ["FFF", "FCC"])
def test_diagonals_may_be_interleaved_or_lie_each_in_its_own_way(side, orders):
    dl, d, du = (
        np.asarray(random(7, size, seed=seed) + 3 * (seed == 1), order=orders[seed])
        for seed, size in enumerate((5, 6, 5))
    )
    b = random(6)
    side.check(
        side.solve_tridiagonal(dl, d, du, b), np.linalg.solve(tridiagonal(dl, d, du), b[:, None])[..., 0]
    )


@pytest.mark.parametrize("batch", [(4,), ()])
def test_solve_banded_takes_scipys_storage_and_does_not_read_its_corners(side, batch):
    kl, ku, n = 2, 1, 7
    a = np.triu(np.tril(random(*batch, n, n), ku), -kl) + 5 * np.eye(n)
    ab = np.full((*batch, kl + ku + 1, n), np.nan)
    for i, j in np.argwhere(a.reshape(-1, n, n)[0]):
        ab[..., ku + i - j, j] = a[..., i, j]
    b = random(4, n, 1)
    side.check(side.solve_banded((kl, ku), side.put(ab), side.put(b)), np.linalg.solve(a, b))


@pytest.mark.parametrize("count, n", [(4, 3), (1, 3), (4, 1)])
def test_solve_block_tridiagonal_takes_stacks_of_blocks(side, count, n):
    dl, du = random(2, count - 1, n, n), random(count - 1, n, n).swapaxes(-1, -2)
    d = random(2, count, n, n) + 4 * n * np.eye(n)[::-1]
    a = np.zeros((2, count, n, count, n))
    for k in range(count):
        a[:, k, :, k] = d[:, k]
        if k > 0:
            a[:, k, :, k - 1], a[:, k - 1, :, k] = dl[:, k - 1], du[k - 1]
    b = random(2, count * n, 1)
    x = side.solve_block_tridiagonal(*map(side.put, (dl, d, du, b)))
    side.check(x, np.linalg.solve(a.reshape(2, count * n, -1), b))


def test_a_singular_system_is_reported(side):
    dl, d, b = map(side.put, (np.array([2.0, 0]), np.array([[1.0, 3, 5], [1, 4, 5]]), np.ones(3)))
    x, info = map(side.get, side.solve_tridiagonal(dl, d, dl, b, info=True))
    assert info.tolist() == [0, 2] and np.isfinite(x[0]).all() and np.isnan(x[1]).all()
    with pytest.raises(np.linalg.LinAlgError, match="system 1 is singular: pivot 2"):
        side.solve_tridiagonal(dl, d, dl, b)


@pytest.mark.parametrize("n", [0, 1])
def test_the_least_lengths_work(side, n):
    none, d, b = map(side.put, (np.zeros((2, 0)), np.full((2, n), 4.0), np.full(n, 2.0)))
    side.check(side.solve_tridiagonal(none, d, none, b), np.full((2, n), 0.5))


def test_no_blocks_give_an_empty_result(side):
    none = side.put(np.zeros((2, 0, 3, 3)))
    side.check(side.solve_block_tridiagonal(none, none, none, side.put(np.zeros(0))), np.zeros((2, 0)))


def test_bad_arguments_are_named(side):
    three, ab, blocks = map(side.put, (np.ones(3), np.ones((3, 3)), np.ones((1, 3, 3))))
    with pytest.raises(ValueError, match=r"^dl has shape \(3,\), but d of shape \(3,\) needs \(\.\.\., 2\)"):
        side.solve_tridiagonal(three, three, three, three)
    with pytest.raises(ValueError, match=r"^ab has shape \(3, 3\), but \(kl, ku\) of \(2, 1\)"):
        side.solve_banded((2, 1), ab, three)
    with pytest.raises(ValueError, match="from 0 to 32"):
        side.solve_banded((33, 0), ab, three)
    with pytest.raises(TypeError, match="two integers"):
        side.solve_banded(1, ab, three)
    with pytest.raises(ValueError, match=r"^dl has shape \(1, 3, 3\)"):
        side.solve_block_tridiagonal(blocks, blocks, blocks, three)
