from collections.abc import Callable
from typing import Any, Literal, Protocol, TypeAlias, TypedDict, TypeVar, Unpack, overload

from numpy.typing import ArrayLike

from shoal._linalg import SlogdetResult as _SlogdetResult
from shoal._qr import QRResult as _QRResult
from shoal._spectral import EighResult as _EighResult
from shoal._spectral import SVDResult as _SVDResult

__all__ = [
    "cho_solve",
    "cholesky",
    "det",
    "eigh",
    "eigvalsh",
    "inv",
    "lstsq",
    "lu_factor",
    "lu_solve",
    "matmul",
    "pinv",
    "polar",
    "qr",
    "slogdet",
    "solve",
    "solve_banded",
    "solve_block_tridiagonal",
    "solve_positive",
    "solve_triangular",
    "solve_tridiagonal",
    "svd",
    "svdvals",
    "warm",
]
__version__: str

class _Array(Protocol):
    def __dlpack__(self, *args: Any, **kwargs: Any) -> Any: ...

_A = TypeVar("_A", bound=_Array)
_Op: TypeAlias = Literal["none", "transpose", "adjoint"]
_Uplo: TypeAlias = Literal["L", "U", "l", "u"]
_Side: TypeAlias = Literal["right", "left"]

# The keywords that do not change the type of a result.
class _Device(TypedDict, total=False):
    device: str | None

class _Masked(_Device, total=False):
    mask: Any

class _Shifted(_Masked, total=False):
    shift: tuple[Any, Any] | None

class _Lu(_Shifted, total=False):
    pivoting: bool

class _Solve(_Lu, total=False):
    equilibrate: bool

# Each function's last overload is for nested lists, and for `rcond` or an `info` that is not a literal.
@overload
def solve(
    a: _A, b: _A, *, rcond: Literal[False] = False, info: Literal[False] = False, **options: Unpack[_Solve]
) -> _A: ...
@overload
def solve(
    a: _A, b: _A, *, rcond: Literal[False] = False, info: Literal[True], **options: Unpack[_Solve]
) -> tuple[_A, _A]: ...
@overload
def solve(
    a: _A | ArrayLike,
    b: _A | ArrayLike,
    *,
    rcond: bool = False,
    info: bool = False,
    **options: Unpack[_Solve],
) -> Any: ...
@overload
def lu_factor(
    a: _A, *, rcond: Literal[False] = False, info: Literal[False] = False, **options: Unpack[_Lu]
) -> tuple[_A, _A]: ...
@overload
def lu_factor(
    a: _A, *, rcond: Literal[False] = False, info: Literal[True], **options: Unpack[_Lu]
) -> tuple[_A, _A, _A]: ...
@overload
def lu_factor(
    a: _A | ArrayLike, *, rcond: bool = False, info: bool = False, **options: Unpack[_Lu]
) -> Any: ...
@overload
def lu_solve(lu: _A, pivots: _A, b: _A, *, op: _Op = "none", **options: Unpack[_Masked]) -> _A: ...
@overload
def lu_solve(
    lu: ArrayLike, pivots: ArrayLike, b: ArrayLike, *, op: _Op = "none", **options: Unpack[_Masked]
) -> Any: ...
@overload
def inv(
    a: _A, *, rcond: Literal[False] = False, info: Literal[False] = False, **options: Unpack[_Lu]
) -> _A: ...
@overload
def inv(
    a: _A, *, rcond: Literal[False] = False, info: Literal[True], **options: Unpack[_Lu]
) -> tuple[_A, _A]: ...
@overload
def inv(a: _A | ArrayLike, *, rcond: bool = False, info: bool = False, **options: Unpack[_Lu]) -> Any: ...
@overload
def det(a: _A, **options: Unpack[_Device]) -> _A: ...
@overload
def det(a: ArrayLike, **options: Unpack[_Device]) -> Any: ...
@overload
def slogdet(a: _A, **options: Unpack[_Device]) -> _SlogdetResult[_A]: ...
@overload
def slogdet(a: ArrayLike, **options: Unpack[_Device]) -> _SlogdetResult[Any]: ...
@overload
def cholesky(
    a: _A, *, upper: bool = False, info: Literal[False] = False, **options: Unpack[_Device]
) -> _A: ...
@overload
def cholesky(
    a: _A, *, upper: bool = False, info: Literal[True], **options: Unpack[_Device]
) -> tuple[_A, _A]: ...
@overload
def cholesky(a: ArrayLike, *, upper: bool = False, info: bool = False, **options: Unpack[_Device]) -> Any: ...
@overload
def lstsq(
    a: _A, b: _A, rcond: Any = None, *, info: Literal[False] = False, **options: Unpack[_Masked]
) -> tuple[_A, _A]: ...
@overload
def lstsq(
    a: _A, b: _A, rcond: Any = None, *, info: Literal[True], **options: Unpack[_Masked]
) -> tuple[_A, _A, _A]: ...
@overload
def lstsq(
    a: ArrayLike, b: ArrayLike, rcond: Any = None, *, info: bool = False, **options: Unpack[_Masked]
) -> Any: ...
@overload
def qr(
    a: _A, mode: Literal["reduced", "complete"] = "reduced", **options: Unpack[_Masked]
) -> _QRResult[_A]: ...
@overload
def qr(a: _A, mode: Literal["r"], **options: Unpack[_Masked]) -> _A: ...
@overload
def qr(a: _A, mode: Literal["raw"], **options: Unpack[_Masked]) -> tuple[_A, _A]: ...
@overload
def qr(a: _A | ArrayLike, mode: str = "reduced", **options: Unpack[_Masked]) -> Any: ...
@overload
def eigh(
    a: _A, UPLO: _Uplo = "L", *, info: Literal[False] = False, **options: Unpack[_Masked]
) -> _EighResult[_A]: ...
@overload
def eigh(
    a: _A, UPLO: _Uplo = "L", *, info: Literal[True], **options: Unpack[_Masked]
) -> tuple[_A, _A, _A]: ...
@overload
def eigh(a: ArrayLike, UPLO: _Uplo = "L", *, info: bool = False, **options: Unpack[_Masked]) -> Any: ...
@overload
def eigvalsh(a: _A, UPLO: _Uplo = "L", *, info: Literal[False] = False, **options: Unpack[_Masked]) -> _A: ...
@overload
def eigvalsh(
    a: _A, UPLO: _Uplo = "L", *, info: Literal[True], **options: Unpack[_Masked]
) -> tuple[_A, _A]: ...
@overload
def eigvalsh(a: ArrayLike, UPLO: _Uplo = "L", *, info: bool = False, **options: Unpack[_Masked]) -> Any: ...
@overload
def svd(
    a: _A,
    full_matrices: bool = True,
    compute_uv: Literal[True] = True,
    *,
    info: Literal[False] = False,
    **options: Unpack[_Masked],
) -> _SVDResult[_A]: ...
@overload
def svd(
    a: _A | ArrayLike,
    full_matrices: bool = True,
    compute_uv: bool = True,
    *,
    info: bool = False,
    **options: Unpack[_Masked],
) -> Any: ...
@overload
def svdvals(a: _A, *, info: Literal[False] = False, **options: Unpack[_Masked]) -> _A: ...
@overload
def svdvals(a: _A | ArrayLike, *, info: bool = False, **options: Unpack[_Masked]) -> Any: ...
@overload
def polar(
    a: _A,
    side: _Side = "right",
    *,
    rotation: bool = False,
    info: Literal[False] = False,
    **options: Unpack[_Masked],
) -> tuple[_A, _A]: ...
@overload
def polar(
    a: _A | ArrayLike,
    side: _Side = "right",
    *,
    rotation: bool = False,
    info: bool = False,
    **options: Unpack[_Masked],
) -> Any: ...
@overload
def pinv(
    a: _A,
    rcond: float | _A | None = None,
    *,
    rtol: float | _A | None = None,
    info: Literal[False] = False,
    **options: Unpack[_Masked],
) -> _A: ...
@overload
def pinv(
    a: _A | ArrayLike, rcond: Any = None, *, rtol: Any = None, info: bool = False, **options: Unpack[_Masked]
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
    **options: Unpack[_Masked],
) -> _A: ...
@overload
def solve_tridiagonal(
    dl: _A, d: _A, du: _A, b: _A, *, periodic: bool = False, info: Literal[True], **options: Unpack[_Masked]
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
    **options: Unpack[_Masked],
) -> Any: ...
@overload
def solve_banded(
    l_and_u: tuple[int, int], ab: _A, b: _A, *, info: Literal[False] = False, **options: Unpack[_Masked]
) -> _A: ...
@overload
def solve_banded(
    l_and_u: tuple[int, int], ab: _A, b: _A, *, info: Literal[True], **options: Unpack[_Masked]
) -> tuple[_A, _A]: ...
@overload
def solve_banded(
    l_and_u: tuple[int, int], ab: ArrayLike, b: ArrayLike, *, info: bool = False, **options: Unpack[_Masked]
) -> Any: ...
@overload
def solve_block_tridiagonal(
    dl: _A, d: _A, du: _A, b: _A, *, info: Literal[False] = False, **options: Unpack[_Masked]
) -> _A: ...
@overload
def solve_block_tridiagonal(
    dl: _A, d: _A, du: _A, b: _A, *, info: Literal[True], **options: Unpack[_Masked]
) -> tuple[_A, _A]: ...
@overload
def solve_block_tridiagonal(
    dl: ArrayLike,
    d: ArrayLike,
    du: ArrayLike,
    b: ArrayLike,
    *,
    info: bool = False,
    **options: Unpack[_Masked],
) -> Any: ...
@overload
def cho_solve(factor: _A, b: _A, *, upper: bool = False, **options: Unpack[_Masked]) -> _A: ...
@overload
def cho_solve(factor: ArrayLike, b: ArrayLike, *, upper: bool = False, **options: Unpack[_Masked]) -> Any: ...
@overload
def solve_triangular(
    a: _A, b: _A, *, upper: bool, unit_diagonal: bool = False, op: _Op = "none", **options: Unpack[_Device]
) -> _A: ...
@overload
def solve_triangular(
    a: ArrayLike,
    b: ArrayLike,
    *,
    upper: bool,
    unit_diagonal: bool = False,
    op: _Op = "none",
    **options: Unpack[_Device],
) -> Any: ...
@overload
def matmul(a: _A, b: _A, **options: Unpack[_Device]) -> _A: ...
@overload
def matmul(a: ArrayLike, b: ArrayLike, **options: Unpack[_Device]) -> Any: ...
@overload
def solve_positive(
    a: _A, b: _A, *, upper: bool = False, info: Literal[False] = False, **options: Unpack[_Shifted]
) -> _A: ...
@overload
def solve_positive(
    a: _A, b: _A, *, upper: bool = False, info: Literal[True], **options: Unpack[_Shifted]
) -> tuple[_A, _A]: ...
@overload
def solve_positive(
    a: ArrayLike, b: ArrayLike, *, upper: bool = False, info: bool = False, **options: Unpack[_Shifted]
) -> Any: ...
def warm(*work: str | Callable[[], object], **options: Unpack[_Device]) -> None: ...
