"""Tridiagonal, banded and block-tridiagonal solves. Their exact types are in __init__.pyi."""

import math
import operator
from typing import Any

import numpy as np

from shoal._call import call
from shoal._problems import INFO, Operand, Problem, Shape, _sides

MAX_LENGTH = 2**18
MAX_DIAGONALS = 32  # on each side of the main one
MAX_BLOCK = 32


def _solving(
    operation: str, keys: str, order: int, b: Shape, main: str, **matrix: tuple[Shape, Shape]
) -> Problem:
    """Each part of the matrix has the shape that was given, and the core that this must end with."""
    whole = f"{main} of shape {matrix[main][0]}"
    for name, (shape, core) in matrix.items():
        if shape[-len(core) :] != core:
            raise ValueError(
                f"{name} has shape {shape}, but {whole} needs (..., {', '.join(map(str, core))})"
            )
    batches = {name: shape[: -len(core)] for name, (shape, core) in matrix.items()}
    try:
        batch = np.broadcast_shapes(*batches.values())
    except ValueError:
        listed = ", ".join(f"{own} of {name}" for name, own in batches.items())
        raise ValueError(f"the batches do not broadcast: they are {listed}") from None
    batch, sides = _sides("the matrix", (*batch, order, order), b)
    parts = (Operand("a" if name == "ab" else name, core) for name, (_, core) in matrix.items())
    keys += f" nrhs={math.prod(sides[1:])}"
    return Problem(operation, keys, batch, (*parts, Operand("b", sides)), (Operand("x", sides), INFO))


def _length(name: str, shape: Shape, axis: int, axes: int) -> int:
    if len(shape) < axes:
        raise ValueError(f"{name} has shape {shape}, but needs {axes} or more dimensions")
    if shape[axis] > MAX_LENGTH:
        raise ValueError(f"{name} has shape {shape}, but Shoal takes lengths up to {MAX_LENGTH}")
    return shape[axis]


def _tridiagonal(periodic: bool, dl: Shape, d: Shape, du: Shape, b: Shape) -> Problem:
    n = _length("d", d, -1, 1)
    beside = (n if periodic else max(n - 1, 0),)
    return _solving(
        "gtsv", f"n={n} periodic={periodic}", n, b, "d", dl=(dl, beside), d=(d, (n,)), du=(du, beside)
    )


def _banded(diagonals: tuple[int, int], ab: Shape, b: Shape) -> Problem:
    kl, ku = diagonals
    n = _length("ab", ab, -1, 2)
    if ab[-2] != kl + ku + 1:
        raise ValueError(f"ab has shape {ab}, but (kl, ku) of {diagonals} needs (..., {kl + ku + 1}, n)")
    return _solving("gbsv", f"n={n} kl={kl} ku={ku}", n, b, "ab", ab=(ab, ab[-2:]))


def _blocks(_: object, dl: Shape, d: Shape, du: Shape, b: Shape) -> Problem:
    count = _length("d", d, -3, 3)
    n = d[-1]
    if d[-2] != n or n > MAX_BLOCK:
        raise ValueError(f"d has shape {d}, but its blocks must be square, and of order {MAX_BLOCK} at most")
    beside = (max(count - 1, 0), n, n)
    keys = f"n={n} count={count}"
    return _solving("btsv", keys, count * n, b, "d", dl=(dl, beside), d=(d, d[-3:]), du=(du, beside))


def solve_tridiagonal(
    dl: Any, d: Any, du: Any, b: Any, *, periodic: bool = False, info: bool = False, device: str | None = None
) -> Any:
    """Solves a tridiagonal system, for d of shape (..., n), dl and du of (..., n - 1), and b as in `solve`.

    dl[i] is entry (i + 1, i) of the matrix, and du[i] is entry (i, i + 1). If it is `periodic` those indices wrap
    round, and each has n entries. Returns x, or with `info` (x, info), where the x of a singular system is NaN.
    """
    results = call(_tridiagonal, bool(periodic), device, not info, dl=dl, d=d, du=du, b=b)
    return tuple(results) if info else results[0]


def solve_banded(l_and_u: Any, ab: Any, b: Any, *, info: bool = False, device: str | None = None) -> Any:
    """Solves a band system as SciPy does, for (kl, ku), ab of shape (..., kl + ku + 1, n), and b as in `solve`.

    ab[ku + i - j, j] is entry (i, j) of the matrix, and the corners of ab are not read. Returns x, or with `info`
    (x, info), where the x of a singular system is NaN.
    """
    try:
        kl, ku = map(operator.index, l_and_u)
    except (TypeError, ValueError):
        raise TypeError(f"l_and_u is {l_and_u!r}, but must be two integers, (kl, ku)") from None
    if min(kl, ku) < 0 or max(kl, ku) > MAX_DIAGONALS:
        raise ValueError(f"l_and_u is {(kl, ku)}, but each must be from 0 to {MAX_DIAGONALS}")
    results = call(_banded, (kl, ku), device, not info, ab=ab, b=b)
    return tuple(results) if info else results[0]


def solve_block_tridiagonal(
    dl: Any, d: Any, du: Any, b: Any, *, info: bool = False, device: str | None = None
) -> Any:
    """Solves a block-tridiagonal system, for d of shape (..., count, n, n) and dl and du with a block fewer.

    b has shape (count n,) or (..., count n, k). Rows are exchanged only within a block, and a system for which that
    was not stable fails. Returns x, or with `info` (x, info), where the x of a failed system is NaN.
    """
    results = call(_blocks, None, device, not info, dl=dl, d=d, du=du, b=b)
    return tuple(results) if info else results[0]
