"""The public functions. Their exact types are in __init__.pyi."""

import math
from typing import Any, Generic, NamedTuple, TypeVar

from shoal import _problems
from shoal._call import call
from shoal._job import C64
from shoal._library import Array, Library

T = TypeVar("T")


class SlogdetResult(NamedTuple, Generic[T]):
    sign: T
    logabsdet: T


def _nan_where_failed(library: Library, _: list[Array], outputs: list[Array]) -> list[Array]:
    factor, info = outputs
    nan = math.nan if library.elements[factor.dtype] < C64 else complex(math.nan, math.nan)
    return [library.fill_where(factor, (info != 0)[..., None, None], nan), info]


def _with_residuals(library: Library, inputs: list[Array], outputs: list[Array]) -> list[Array]:
    (a, b, *cutoff), (x, *codes) = inputs, outputs
    m, n = a.shape[-2:]
    if not _problems.lstsq_is_by_qr(m, n, bool(cutoff)):
        return [x, codes[0] ** 2, *codes[1:]]
    # gels writes the solution in n rows, and below them rows with the residual's norm.
    vector = b.ndim == 1
    columns, sides = (x[..., None], b[..., None]) if vector else (x, b)
    rest = columns[..., n:, :]
    if m == n:
        # There are no such rows. The fit is exact unless x is not finite, or is 0 as for a matrix of zeros.
        module = library.module
        rest = module.where(module.isfinite(columns), module.zeros_like(columns), columns)
        rest = module.where((columns == 0).all(-2)[..., None, :], sides, rest)
    return [x[..., :n] if vector else x[..., :n, :], (abs(rest) ** 2).sum(-2), *codes]


def _keys(pivoting: bool, rcond: bool, equilibrate: bool = False) -> str | None:
    if pivoting and not rcond and not equilibrate:
        return None
    wanted = (_problems.UNPIVOTED, not pivoting), ("rcond", rcond), ("equilibrate", equilibrate)
    return " ".join([key for key, is_wanted in wanted if is_wanted])


def _check_op(op: str) -> None:
    if op not in ("none", "transpose", "adjoint"):
        raise ValueError(f'op is {op!r}, but must be "none", "transpose" or "adjoint"')


def _with_pivots(library: Library, _: list[Array], outputs: list[Array]) -> list[Array]:
    return [outputs[0], library.unexchanged(outputs[0]), *outputs[1:]]


def solve(
    a: Any,
    b: Any,
    *,
    shift: Any = None,
    pivoting: bool = True,
    equilibrate: bool = False,
    rcond: bool = False,
    mask: Any = None,
    info: bool = False,
    device: str | None = None,
) -> Any:
    """Solves a x = b, for a of shape (..., n, n) and b of (n,) or (..., n, k).

    Returns x, or a tuple of x and whichever of `rcond` and `info` are asked for. The x of a singular system is
    NaN. With `equilibrate`, rows and columns are scaled first, so that `rcond` does not depend on their units.
    """
    keys = _keys(pivoting, rcond, equilibrate)
    results = call(_problems.solve, keys, device, not info, shift=shift, mask=mask, a=a, b=b)
    return tuple(results) if info or rcond else results[0]


def lu_factor(
    a: Any,
    *,
    shift: Any = None,
    pivoting: bool = True,
    rcond: bool = False,
    mask: Any = None,
    info: bool = False,
    device: str | None = None,
) -> Any:
    """Factors a = P L U, for a of shape (..., n, n).

    Returns (lu, pivots), and then whichever of `rcond` and `info` are asked for. The pivots are LAPACK's and
    PyTorch's: int32 row exchanges counted from 1. With `info`, a singular matrix has complete factors too,
    which `lu_solve` takes.
    """
    keys, finish = _keys(pivoting, rcond), None if pivoting else _with_pivots
    return tuple(call(_problems.lu_factor, keys, device, not info, finish, shift=shift, mask=mask, a=a))


def lu_solve(
    lu: Any, pivots: Any, b: Any, *, op: str = "none", mask: Any = None, device: str | None = None
) -> Any:
    """Solves op(a) x = b from the results of `lu_factor`, for b of shape (n,) or (..., n, k).

    `op` is "none", "transpose" or "adjoint". Returns x, and does not look for singular systems. Pivots that
    `lu_factor` could not have written, such as those counted from 0, raise ValueError if they are in host
    memory. On a GPU, under `jax.jit` or with a mask, their system's x is NaN.
    """
    _check_op(op)
    return call(_problems.lu_solve, op, device, False, mask=mask, lu=lu, pivots=pivots, b=b)[0]


def inv(
    a: Any,
    *,
    shift: Any = None,
    pivoting: bool = True,
    rcond: bool = False,
    mask: Any = None,
    info: bool = False,
    device: str | None = None,
) -> Any:
    """Inverts a, of shape (..., n, n).

    Returns the inverse, or a tuple of it and whichever of `rcond` and `info` are asked for. The inverse of a
    singular matrix is NaN.
    """
    results = call(_problems.inv, _keys(pivoting, rcond), device, not info, shift=shift, mask=mask, a=a)
    return tuple(results) if info or rcond else results[0]


def det(a: Any, *, device: str | None = None) -> Any:
    """The determinant of a, of shape (..., n, n)."""
    return call(_problems.det, False, device, False, a=a)[0]


def slogdet(a: Any, *, device: str | None = None) -> SlogdetResult[Any]:
    """The determinant of a, of shape (..., n, n), as (sign, logabsdet): 0 and -inf for a singular matrix."""
    return SlogdetResult(*call(_problems.det, True, device, False, a=a))


def cholesky(a: Any, *, upper: bool = False, info: bool = False, device: str | None = None) -> Any:
    """Factors a Hermitian positive definite a, of shape (..., n, n), as L L', or with `upper` as U' U.

    Only that triangle of a is used. Returns the factor, or with `info` (factor, info), where the factor of a
    matrix that is not positive definite is NaN.
    """
    finish = _nan_where_failed if info else None
    results = call(_problems.cholesky, "upper" if upper else "lower", device, not info, finish, a=a)
    return tuple(results) if info else results[0]


def cho_solve(
    factor: Any, b: Any, *, upper: bool = False, mask: Any = None, device: str | None = None
) -> Any:
    """Solves a x = b from the factor that `cholesky` gave for a, with b of shape (n,) or (..., n, k)."""
    triangle = "upper" if upper else "lower"
    return call(_problems.cho_solve, triangle, device, False, mask=mask, factor=factor, b=b)[0]


def solve_positive(
    a: Any,
    b: Any,
    *,
    upper: bool = False,
    shift: Any = None,
    mask: Any = None,
    info: bool = False,
    device: str | None = None,
) -> Any:
    """Solves a x = b by Cholesky's method, for a Hermitian positive definite a and b as in `solve`.

    Only the lower triangle of a is used, or the `upper` one. Returns x, or with `info` (x, info), where x is NaN
    if a is not positive definite.
    """
    triangle = "upper" if upper else "lower"
    results = call(_problems.solve_positive, triangle, device, not info, shift=shift, mask=mask, a=a, b=b)
    return tuple(results) if info else results[0]


def solve_triangular(
    a: Any, b: Any, *, upper: bool, unit_diagonal: bool = False, op: str = "none", device: str | None = None
) -> Any:
    """Solves op(a) x = b, where a is the `upper` or the lower triangle of its array, and b is as in `solve`.

    `op` is as in `lu_solve`. A zero on the diagonal is not reported, and gives infinities or NaN.
    """
    _check_op(op)
    option = "upper" if upper else "lower", bool(unit_diagonal), op
    return call(_problems.solve_triangular, option, device, False, a=a, b=b)[0]


def matmul(a: Any, b: Any, *, device: str | None = None) -> Any:
    """The product a b, for a of shape (..., m, k) and b of (k,) or (..., k, n).

    A matrix that the whole batch shares is not copied.
    """
    return call(_problems.matmul, None, device, False, a=a, b=b)[0]


def lstsq(
    a: Any, b: Any, rcond: Any = None, *, mask: Any = None, info: bool = False, device: str | None = None
) -> Any:
    """The shortest x that minimises |a x - b|, for a of shape (..., m, n) and b of (m,) or (..., m, k).

    Returns (x, residuals), or with `info` (x, residuals, info). `residuals`, of shape (..., k), holds the
    squared 2-norm of each column of a x - b. `rcond` is as in `pinv`. If it is not given, and
    128 < n <= m <= 512, a must have rank n.
    """
    return tuple(call(_problems.lstsq, None, device, not info, _with_residuals, rcond, mask=mask, a=a, b=b))
