"""Tridiagonal, banded and block-tridiagonal solves. Their exact types are in __init__.pyi."""

import operator
from typing import Any

from shoal import _band_problems
from shoal._band_problems import MAX_DIAGONALS
from shoal._call import call


def solve_tridiagonal(
    dl: Any,
    d: Any,
    du: Any,
    b: Any,
    *,
    periodic: bool = False,
    mask: Any = None,
    info: bool = False,
    device: str | None = None,
) -> Any:
    """Solves a tridiagonal system, for d of shape (..., n), dl and du of (..., n - 1), and b as in `solve`.

    dl[i] is entry (i + 1, i) of the matrix, and du[i] is entry (i, i + 1). If it is `periodic` those indices wrap
    round, and each has n entries. Returns x, or with `info` (x, info), where the x of a singular system is NaN.
    """
    results = call(
        _band_problems.solve_tridiagonal, bool(periodic), device, not info, mask=mask, dl=dl, d=d, du=du, b=b
    )
    return tuple(results) if info else results[0]


def solve_banded(
    l_and_u: Any, ab: Any, b: Any, *, mask: Any = None, info: bool = False, device: str | None = None
) -> Any:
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
    results = call(_band_problems.solve_banded, (kl, ku), device, not info, mask=mask, ab=ab, b=b)
    return tuple(results) if info else results[0]


def solve_block_tridiagonal(
    dl: Any, d: Any, du: Any, b: Any, *, mask: Any = None, info: bool = False, device: str | None = None
) -> Any:
    """Solves a block-tridiagonal system, for d of shape (..., count, n, n) and dl and du with a block fewer.

    b has shape (count n,) or (..., count n, k). Rows are exchanged only within a block, and a system for which that
    was not stable fails. Returns x, or with `info` (x, info), where the x of a failed system is NaN.
    """
    results = call(
        _band_problems.solve_block_tridiagonal, None, device, not info, mask=mask, dl=dl, d=d, du=du, b=b
    )
    return tuple(results) if info else results[0]
