"""The derivatives of tridiagonal, banded and block-tridiagonal solves."""

from collections.abc import Sequence
from typing import Any

from shoal._derivatives.rule import adjoint, total
from shoal._derivatives.solves import LinearSolve
from shoal._library import Array


def _moved(module: Any, rows: Array, by: int, axis: int) -> Array:
    """Moved along a negative axis towards its end, with zeros for what comes in."""
    size = rows.shape[axis]
    if abs(by) >= size:
        return module.zeros_like(rows)
    if by == 0:
        return rows
    rest = (slice(None),) * (-1 - axis)
    head, tail = rows[(..., slice(None, -by), *rest)], rows[(..., slice(-by, None), *rest)]
    parts = [module.zeros_like(tail), head] if by > 0 else [tail, module.zeros_like(head)]
    return module.concatenate(parts, axis)


def _padded(module: Any, rows: Array, like: Array, first: bool, axis: int) -> Array:
    """With a row of zeros, shaped as one of `like`, first or last. `like` has that row more."""
    row = like[(..., slice(1), *[slice(None)] * (-1 - axis))]
    zeros = module.zeros_like(row)
    return module.concatenate([zeros, rows] if first else [rows, zeros], axis)


class Tridiagonal(LinearSolve):
    b = 3

    def _neighbours(self, x: Array) -> tuple[Array, Array]:
        """The rows i and i + 1, for each i that the outer diagonals have."""
        return (x, self.module.roll(x, -1, -2)) if self.option else (x[..., :-1, :], x[..., 1:, :])

    def change(self, tangents: Sequence[Array], x: Array) -> Array:
        below, on, above = (None if one is None else one[..., None] for one in tangents[:3])
        own, following = self._neighbours(x)
        below = None if below is None else below * own
        above = None if above is None else above * following
        if below is not None:
            below = (
                self.module.roll(below, 1, -2) if self.option else _padded(self.module, below, x, True, -2)
            )
        if above is not None and not self.option:
            above = _padded(self.module, above, x, False, -2)
        return total(below, None if on is None else on * x, above)

    def solve_adjoint(self, g: Array) -> Array:
        dl, d, du = self.inputs[:3]
        return self.apply("solve_tridiagonal", self.option, du.conj(), d.conj(), dl.conj(), g)[0]

    def pulled(self, y: Array, x: Array) -> dict[int, Array]:
        (y_own, y_next), (x_own, x_next) = self._neighbours(y), self._neighbours(x.conj())
        return {0: (y_next * x_own).sum(-1), 1: (y * x.conj()).sum(-1), 2: (y_own * x_next).sum(-1)}


class Banded(LinearSolve):
    """Row r of the array holds the entries (j + r - ku, j)."""

    def _offsets(self) -> list[tuple[int, int]]:
        kl, ku = self.option
        return list(enumerate(range(-ku, kl + 1)))

    def change(self, tangents: Sequence[Array], x: Array) -> Array:
        terms = (_moved(self.module, tangents[0][..., r, :, None] * x, by, -2) for r, by in self._offsets())
        return total(*terms)

    def solve_adjoint(self, g: Array) -> Array:
        ab = self.inputs[0].conj()
        rows = [_moved(self.module, ab[..., r, :], by, -1) for r, by in reversed(self._offsets())]
        return self.apply("solve_banded", self.option[::-1], self.module.stack(rows, -2), g)[0]

    def pulled(self, y: Array, x: Array) -> dict[int, Array]:
        rows = [(_moved(self.module, y, -by, -2) * x.conj()).sum(-1) for _, by in self._offsets()]
        return {0: self.module.stack(rows, -2)}


class BlockTridiagonal(LinearSolve):
    b = 3

    def _in_blocks(self, x: Array) -> Array:
        return x.reshape(*x.shape[:-2], *self.inputs[1].shape[-3:-1], x.shape[-1])

    def change(self, tangents: Sequence[Array], x: Array) -> Array:
        below, on, above = tangents[:3]
        blocks = self._in_blocks(x)
        if below is not None:
            below = _padded(self.module, self.times(below, blocks[..., :-1, :, :]), blocks, True, -3)
        if above is not None:
            above = _padded(self.module, self.times(above, blocks[..., 1:, :, :]), blocks, False, -3)
        return total(below, None if on is None else self.times(on, blocks), above).reshape(x.shape)

    def solve_adjoint(self, g: Array) -> Array:
        dl, d, du = map(adjoint, self.inputs[:3])
        return self.apply("solve_block_tridiagonal", None, du, d, dl, g)[0]

    def pulled(self, y: Array, x: Array) -> dict[int, Array]:
        y, x = self._in_blocks(y), adjoint(self._in_blocks(x))
        return {
            0: self.times(y[..., 1:, :, :], x[..., :-1, :, :]),
            1: self.times(y, x),
            2: self.times(y[..., :-1, :, :], x[..., 1:, :, :]),
        }
