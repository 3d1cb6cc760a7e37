"""The public functions of eigenvalues and singular values. Their exact types are in __init__.pyi."""

from typing import Any, Generic, NamedTuple, TypeVar

from shoal import _problems
from shoal._call import call
from shoal._library import Array, Library

T = TypeVar("T")


class SVDResult(NamedTuple, Generic[T]):
    U: T
    S: T
    Vh: T


class EighResult(NamedTuple, Generic[T]):
    eigenvalues: T
    eigenvectors: T


def _triangle(uplo: str) -> str:
    if uplo not in ("L", "U", "l", "u"):
        raise ValueError(f'UPLO is {uplo!r}, but must be "L" or "U"')
    return "lower" if uplo in "Ll" else "upper"


def _with_adjoint_of_v(library: Library, _: list[Array], outputs: list[Array]) -> list[Array]:
    u, s, v, *codes = outputs
    return [u, s, library.adjoint(v), *codes]


def eigh(a: Any, UPLO: str = "L", *, mask: Any = None, info: bool = False, device: str | None = None) -> Any:
    """The eigenvalues and eigenvectors of a Hermitian a, of shape (..., n, n), from the triangle `UPLO` alone.

    Returns (eigenvalues, eigenvectors), or with `info` (eigenvalues, eigenvectors, info). The values ascend,
    and each column is the vector of one. Both are NaN where a is not finite.
    """
    results = call(_problems.eigh, (_triangle(UPLO), True), device, not info, mask=mask, a=a)
    return tuple(results) if info else EighResult(*results)


def eigvalsh(
    a: Any, UPLO: str = "L", *, mask: Any = None, info: bool = False, device: str | None = None
) -> Any:
    """The eigenvalues that `eigh` gives, without the vectors. With `info` it returns (eigenvalues, info)."""
    results = call(_problems.eigh, (_triangle(UPLO), False), device, not info, mask=mask, a=a)
    return tuple(results) if info else results[0]


def svd(
    a: Any,
    full_matrices: bool = True,
    compute_uv: bool = True,
    *,
    mask: Any = None,
    info: bool = False,
    device: str | None = None,
) -> Any:
    """Factors a = U diag(S) Vh, for a of shape (..., m, n). The values S descend.

    Returns (U, S, Vh), or with `info` (U, S, Vh, info). Without `compute_uv` it is `svdvals`. All are NaN where
    a is not finite.
    """
    if not compute_uv:
        return svdvals(a, mask=mask, info=info, device=device)
    results = call(
        _problems.svd,
        "full" if full_matrices else "thin",
        device,
        not info,
        _with_adjoint_of_v,
        mask=mask,
        a=a,
    )
    return tuple(results) if info else SVDResult(*results)


def svdvals(a: Any, *, mask: Any = None, info: bool = False, device: str | None = None) -> Any:
    """The singular values that `svd` gives, without the vectors. With `info` it returns (S, info)."""
    results = call(_problems.svd, "none", device, not info, mask=mask, a=a)
    return tuple(results) if info else results[0]


def polar(
    a: Any,
    side: str = "right",
    *,
    rotation: bool = False,
    mask: Any = None,
    info: bool = False,
    device: str | None = None,
) -> Any:
    """Factors a = u p, or on the left a = p u, for a of shape (..., m, n). p is Hermitian.

    Returns (u, p), or with `info` (u, p, info). With `rotation`, which needs a real square a, u is the nearest
    matrix whose determinant is 1.
    """
    if side not in ("right", "left"):
        raise ValueError(f'side is {side!r}, but must be "right" or "left"')
    return tuple(call(_problems.polar, (side, bool(rotation)), device, not info, mask=mask, a=a))


def pinv(
    a: Any,
    rcond: Any = None,
    *,
    rtol: Any = None,
    mask: Any = None,
    info: bool = False,
    device: str | None = None,
) -> Any:
    """The pseudo-inverse of a, of shape (..., m, n). With `info` it returns (inverse, info).

    Singular values of at most `rcond` times their system's largest count as zero. It is a number, or an array
    with one for each system, and is max(m, n) times the machine epsilon unless given. `rtol` is the same.
    """
    if rcond is not None and rtol is not None:
        raise ValueError("both rcond and rtol are given, but they are two names for one cutoff")
    results = call(
        _problems.pinv, None, device, not info, cutoff=rtol if rcond is None else rcond, mask=mask, a=a
    )
    return tuple(results) if info else results[0]
