"""The problems that tridiagonal, banded and block-tridiagonal solves pose."""

import math

from shoal._problems import INFO, Operand, Problem, Shape, _sides, broadcast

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
    batch = broadcast(*batches.values())
    if batch is None:
        listed = ", ".join(f"{own} of {name}" for name, own in batches.items())
        raise ValueError(f"the batches do not broadcast: they are {listed}")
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


def solve_tridiagonal(periodic: bool, dl: Shape, d: Shape, du: Shape, b: Shape) -> Problem:
    n = _length("d", d, -1, 1)
    beside = (n if periodic else max(n - 1, 0),)
    return _solving(
        "gtsv", f"n={n} periodic={periodic}", n, b, "d", dl=(dl, beside), d=(d, (n,)), du=(du, beside)
    )


def solve_banded(diagonals: tuple[int, int], ab: Shape, b: Shape) -> Problem:
    kl, ku = diagonals
    n = _length("ab", ab, -1, 2)
    if ab[-2] != kl + ku + 1:
        raise ValueError(f"ab has shape {ab}, but (kl, ku) of {diagonals} needs (..., {kl + ku + 1}, n)")
    return _solving("gbsv", f"n={n} kl={kl} ku={ku}", n, b, "ab", ab=(ab, ab[-2:]))


def solve_block_tridiagonal(_: object, dl: Shape, d: Shape, du: Shape, b: Shape) -> Problem:
    count = _length("d", d, -3, 3)
    n = d[-1]
    if d[-2] != n or n > MAX_BLOCK:
        raise ValueError(f"d has shape {d}, but its blocks must be square, and of order {MAX_BLOCK} at most")
    beside = (max(count - 1, 0), n, n)
    keys = f"n={n} count={count}"
    return _solving("btsv", keys, count * n, b, "d", dl=(dl, beside), d=(d, d[-3:]), du=(du, beside))
