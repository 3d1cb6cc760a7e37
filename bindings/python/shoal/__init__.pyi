from typing import Any, Literal, Protocol, TypeAlias, TypeVar, overload

from numpy.typing import ArrayLike

from shoal._linalg import SlogdetResult as _SlogdetResult
from shoal._qr import QRResult as _QRResult
from shoal._spectral import EighResult as _EighResult
from shoal._spectral import SVDResult as _SVDResult

__all__ = [
    "cholesky",
    "det",
    "eigh",
    "eigvalsh",
    "inv",
    "lstsq",
    "lu_factor",
    "lu_solve",
    "pinv",
    "polar",
    "qr",
    "slogdet",
    "solve",
    "solve_banded",
    "solve_block_tridiagonal",
    "solve_tridiagonal",
    "svd",
    "svdvals",
]
__version__: str

class _Array(Protocol):
    def __dlpack__(self, *args: Any, **kwargs: Any) -> Any: ...

_A = TypeVar("_A", bound=_Array)
_Op: TypeAlias = Literal["none", "transpose", "adjoint"]
_Uplo: TypeAlias = Literal["L", "U", "l", "u"]
_Side: TypeAlias = Literal["right", "left"]
_Device: TypeAlias = str | None

# Each function's last overload is for nested lists, and for an `info` that is not a literal.
@overload
def solve(a: _A, b: _A, *, info: Literal[False] = False, device: _Device = None) -> _A: ...
@overload
def solve(a: _A, b: _A, *, info: Literal[True], device: _Device = None) -> tuple[_A, _A]: ...
@overload
def solve(a: ArrayLike, b: ArrayLike, *, info: bool = False, device: _Device = None) -> Any: ...
@overload
def lu_factor(a: _A, *, info: Literal[False] = False, device: _Device = None) -> tuple[_A, _A]: ...
@overload
def lu_factor(a: _A, *, info: Literal[True], device: _Device = None) -> tuple[_A, _A, _A]: ...
@overload
def lu_factor(a: ArrayLike, *, info: bool = False, device: _Device = None) -> Any: ...
@overload
def lu_solve(lu: _A, pivots: _A, b: _A, *, op: _Op = "none", device: _Device = None) -> _A: ...
@overload
def lu_solve(
    lu: ArrayLike, pivots: ArrayLike, b: ArrayLike, *, op: _Op = "none", device: _Device = None
) -> Any: ...
@overload
def inv(a: _A, *, info: Literal[False] = False, device: _Device = None) -> _A: ...
@overload
def inv(a: _A, *, info: Literal[True], device: _Device = None) -> tuple[_A, _A]: ...
@overload
def inv(a: ArrayLike, *, info: bool = False, device: _Device = None) -> Any: ...
@overload
def det(a: _A, *, device: _Device = None) -> _A: ...
@overload
def det(a: ArrayLike, *, device: _Device = None) -> Any: ...
@overload
def slogdet(a: _A, *, device: _Device = None) -> _SlogdetResult[_A]: ...
@overload
def slogdet(a: ArrayLike, *, device: _Device = None) -> _SlogdetResult[Any]: ...
@overload
def cholesky(a: _A, *, upper: bool = False, info: Literal[False] = False, device: _Device = None) -> _A: ...
@overload
def cholesky(a: _A, *, upper: bool = False, info: Literal[True], device: _Device = None) -> tuple[_A, _A]: ...
@overload
def cholesky(a: ArrayLike, *, upper: bool = False, info: bool = False, device: _Device = None) -> Any: ...
@overload
def lstsq(
    a: _A, b: _A, rcond: Any = None, *, info: Literal[False] = False, device: _Device = None
) -> tuple[_A, _A]: ...
@overload
def lstsq(
    a: _A, b: _A, rcond: Any = None, *, info: Literal[True], device: _Device = None
) -> tuple[_A, _A, _A]: ...
@overload
def lstsq(
    a: ArrayLike, b: ArrayLike, rcond: Any = None, *, info: bool = False, device: _Device = None
) -> Any: ...
@overload
def qr(
    a: _A, mode: Literal["reduced", "complete"] = "reduced", *, device: _Device = None
) -> _QRResult[_A]: ...
@overload
def qr(a: _A, mode: Literal["r"], *, device: _Device = None) -> _A: ...
@overload
def qr(a: _A, mode: Literal["raw"], *, device: _Device = None) -> tuple[_A, _A]: ...
@overload
def qr(a: _A | ArrayLike, mode: str = "reduced", *, device: _Device = None) -> Any: ...
@overload
def eigh(
    a: _A, UPLO: _Uplo = "L", *, info: Literal[False] = False, device: _Device = None
) -> _EighResult[_A]: ...
@overload
def eigh(a: _A, UPLO: _Uplo = "L", *, info: Literal[True], device: _Device = None) -> tuple[_A, _A, _A]: ...
@overload
def eigh(a: ArrayLike, UPLO: _Uplo = "L", *, info: bool = False, device: _Device = None) -> Any: ...
@overload
def eigvalsh(a: _A, UPLO: _Uplo = "L", *, info: Literal[False] = False, device: _Device = None) -> _A: ...
@overload
def eigvalsh(a: _A, UPLO: _Uplo = "L", *, info: Literal[True], device: _Device = None) -> tuple[_A, _A]: ...
@overload
def eigvalsh(a: ArrayLike, UPLO: _Uplo = "L", *, info: bool = False, device: _Device = None) -> Any: ...
@overload
def svd(
    a: _A,
    full_matrices: bool = True,
    compute_uv: Literal[True] = True,
    *,
    info: Literal[False] = False,
    device: _Device = None,
) -> _SVDResult[_A]: ...
@overload
def svd(
    a: _A | ArrayLike,
    full_matrices: bool = True,
    compute_uv: bool = True,
    *,
    info: bool = False,
    device: _Device = None,
) -> Any: ...
@overload
def svdvals(a: _A, *, info: Literal[False] = False, device: _Device = None) -> _A: ...
@overload
def svdvals(a: _A | ArrayLike, *, info: bool = False, device: _Device = None) -> Any: ...
@overload
def polar(
    a: _A,
    side: _Side = "right",
    *,
    rotation: bool = False,
    info: Literal[False] = False,
    device: _Device = None,
) -> tuple[_A, _A]: ...
@overload
def polar(
    a: _A | ArrayLike,
    side: _Side = "right",
    *,
    rotation: bool = False,
    info: bool = False,
    device: _Device = None,
) -> Any: ...
@overload
def pinv(
    a: _A,
    rcond: float | _A | None = None,
    *,
    rtol: float | _A | None = None,
    info: Literal[False] = False,
    device: _Device = None,
) -> _A: ...
@overload
def pinv(
    a: _A | ArrayLike, rcond: Any = None, *, rtol: Any = None, info: bool = False, device: _Device = None
) -> Any: ...
@overload
def solve_tridiagonal(
    dl: _A,
    d: _A,
    du: _A,
    b: _A,
    *,
    periodic: bool = False,
    info: Literal[False] = False,
    device: _Device = None,
) -> _A: ...
@overload
def solve_tridiagonal(
    dl: _A, d: _A, du: _A, b: _A, *, periodic: bool = False, info: Literal[True], device: _Device = None
) -> tuple[_A, _A]: ...
@overload
def solve_tridiagonal(
    dl: ArrayLike,
    d: ArrayLike,
    du: ArrayLike,
    b: ArrayLike,
    *,
    periodic: bool = False,
    info: bool = False,
    device: _Device = None,
) -> Any: ...
@overload
def solve_banded(
    l_and_u: tuple[int, int], ab: _A, b: _A, *, info: Literal[False] = False, device: _Device = None
) -> _A: ...
@overload
def solve_banded(
    l_and_u: tuple[int, int], ab: _A, b: _A, *, info: Literal[True], device: _Device = None
) -> tuple[_A, _A]: ...
@overload
def solve_banded(
    l_and_u: tuple[int, int], ab: ArrayLike, b: ArrayLike, *, info: bool = False, device: _Device = None
) -> Any: ...
@overload
def solve_block_tridiagonal(
    dl: _A, d: _A, du: _A, b: _A, *, info: Literal[False] = False, device: _Device = None
) -> _A: ...
@overload
def solve_block_tridiagonal(
    dl: _A, d: _A, du: _A, b: _A, *, info: Literal[True], device: _Device = None
) -> tuple[_A, _A]: ...
@overload
def solve_block_tridiagonal(
    dl: ArrayLike, d: ArrayLike, du: ArrayLike, b: ArrayLike, *, info: bool = False, device: _Device = None
) -> Any: ...
