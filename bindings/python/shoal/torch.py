"""torch.linalg on Shoal's kernels: `import shoal.torch as linalg`.

The functions have PyTorch's signatures and results. A call that Shoal does not take goes to PyTorch's own
function, which is also what refuses a wrong one, and `fallbacks` tells of it. Any other name of torch.linalg
is PyTorch's.
"""

from typing import Any

import torch

from shoal import _devices, _fallbacks
from shoal._fallbacks import fallbacks
from shoal._job import F64
from shoal._problems import MAX_ORDER, MAX_VALUES, UNPIVOTED, Shape, broadcast
from shoal._torch import OPERATORS, library, settings

__all__ = [
    "LinAlgError",
    "cholesky",
    "cholesky_ex",
    "det",
    "eigh",
    "eigvalsh",
    "fallbacks",
    "inv",
    "inv_ex",
    "lstsq",
    "lu_factor",
    "lu_factor_ex",
    "lu_solve",
    "matmul",
    "pinv",
    "qr",
    "slogdet",
    "solve",
    "solve_ex",
    "solve_triangular",
    "svd",
    "svdvals",
]

Tensor = Any
LinAlgError = torch.linalg.LinAlgError

_Tensor, _strided, _types = torch.Tensor, torch.strided, torch.return_types
_PLAIN, _RAISING = settings(), settings(raises="own")
_product = OPERATORS["matmul"]
_HAS_CUDA = torch.version.cuda is not None


def __getattr__(name: str) -> Any:
    if name.startswith("_"):
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(torch.linalg, name)


def _theirs(name: str, reason: str) -> Any:
    # Dynamo would compile the function again for each length of the record.
    if not torch.compiler.is_compiling():
        _fallbacks.note(name, reason)
    return getattr(torch.linalg, name)


def _unfit(a: Tensor, out: object, square: bool = True, fewer: int = MAX_ORDER) -> str:
    """Why Shoal does not take a batch of matrices, or "". `fewer` limits the smaller of their sizes."""
    if out is not None:
        return "out is given"
    if not isinstance(a, _Tensor) or a.layout is not _strided or a.is_nested:
        return "an argument is not a dense tensor"
    if not (_HAS_CUDA if a.is_cuda else a.is_cpu and _devices.default() == "host"):
        return f"the device is {a.device}"
    if a.dtype not in library.elements:
        return f"the type is {a.dtype}"
    shape = a.shape
    if len(shape) < 2:
        return "an argument is not a matrix"
    m, n = shape[-2], shape[-1]
    if square and m != n:
        return "a matrix is not square"
    if m > MAX_ORDER or n > MAX_ORDER or m > fewer and n > fewer:
        return "a matrix is too large"
    return "a tensor is empty" if a.numel() == 0 else ""


def _unlike(a: Tensor, b: Tensor) -> str:
    if not isinstance(b, _Tensor) or b.layout is not _strided or b.is_nested:
        return "an argument is not a dense tensor"
    if b.dtype is not a.dtype or b.device != a.device:
        return "the types or devices differ"
    return "a tensor is empty" if b.numel() == 0 else ""


def _batches_match(a: Shape, b: Shape) -> bool:
    if len(a) == 2 or len(b) == 2 or len(a) == 3 and len(b) == 3 and a[0] == b[0]:
        return True
    return broadcast(tuple(a[:-2]), tuple(b[:-2])) is not None


def _mismatched(a: Tensor, b: Tensor, left: bool = True) -> str:
    ours, other = a.shape, b.shape
    fits = len(other) > 1 and ours[-2] == other[-2 if left else -1] and _batches_match(ours, other)
    return "" if fits else "the shapes do not match"


def _is_vectors(a: Tensor, b: Tensor) -> bool:
    return bool(b.ndim == 1 or b.ndim == a.ndim - 1 and b.shape == a.shape[:-1])


def _unfit_for_product(a: Tensor, b: Tensor, out: object) -> str:
    if why := _unfit(a, out, False) or _unlike(a, b):
        return why
    ours, other = a.shape, b.shape
    if len(other) < 2 or ours[-1] != other[-2] or not _batches_match(ours, other):
        return "the shapes do not match"
    if other[-1] > MAX_ORDER:
        return "a matrix is too large"
    if len(ours) == 2 and len(other) == 2:
        return "there is no batch"
    return "autocast is on" if torch.is_autocast_enabled() and a.is_cuda else ""


def matmul(input: Tensor, other: Tensor, *, out: Tensor = None) -> Tensor:
    """torch.linalg.matmul. A product with no batch, or under autocast, is PyTorch's."""
    why = _unfit_for_product(input, other, out)
    if not why:
        return _product([input, other], _PLAIN)[0]
    row, column = getattr(input, "ndim", 0) == 1, getattr(other, "ndim", 0) == 1
    a, b = input[None] if row else input, other[:, None] if column else other
    if why := _unfit_for_product(a, b, out) if row or column else why:
        return _theirs("matmul", why)(input, other, out=out)
    return _product([a, b], _PLAIN)[0].squeeze(-2 if row else -1)


def _unfit_for_solve(a: Tensor, b: Tensor, left: bool, out: object) -> str:
    why = _unfit(a, out) or _unlike(a, b)
    if why or not _is_vectors(a, b):
        return why or _mismatched(a, b, left)
    return "" if left and b.shape[-1] == a.shape[-1] else "the shapes do not match"


def _solve(a: Tensor, b: Tensor, left: bool, how: str) -> tuple[Tensor, Tensor]:
    if _is_vectors(a, b):
        x, info = OPERATORS["solve"]([a, b.unsqueeze(-1)], how)
        return x.squeeze(-1), info
    x, info = OPERATORS["solve"]([a, b] if left else [a.mT, b.mT], how)
    return x if left else x.mT, info


def solve(A: Tensor, B: Tensor, *, left: bool = True, out: Tensor = None) -> Tensor:
    """torch.linalg.solve."""
    if why := _unfit_for_solve(A, B, left, out):
        return _theirs("solve", why)(A, B, left=left, out=out)
    return _solve(A, B, left, _RAISING)[0]


def solve_ex(A: Tensor, B: Tensor, *, left: bool = True, check_errors: bool = False, out: Any = None) -> Any:
    """torch.linalg.solve_ex. The solution of a singular system is NaN."""
    if why := _unfit_for_solve(A, B, left, out):
        return _theirs("solve_ex", why)(A, B, left=left, check_errors=check_errors, out=out)
    x, info = _solve(A, B, left, _RAISING if check_errors else _PLAIN)
    if info.shape != A.shape[:-2]:
        # PyTorch has one for each matrix, however many right-hand sides share it.
        info = info[(*[0] * (info.ndim + 2 - A.ndim), *[slice(size) for size in A.shape[:-2]])]
    return _types.linalg_solve_ex((x, info))


def solve_triangular(
    input: Tensor,
    B: Tensor,
    *,
    upper: bool,
    left: bool = True,
    unitriangular: bool = False,
    out: Tensor = None,
) -> Tensor:
    """torch.linalg.solve_triangular."""
    if why := _unfit(input, out) or _unlike(input, B) or _mismatched(input, B, left):
        return _theirs("solve_triangular", why)(
            input, B, upper=upper, left=left, unitriangular=unitriangular, out=out
        )
    how = settings(("upper" if upper else "lower", bool(unitriangular), "none" if left else "transpose"))
    (x,) = OPERATORS["solve_triangular"]([input, B if left else B.mT], how)
    return x if left else x.mT


def inv(A: Tensor, *, out: Tensor = None) -> Tensor:
    """torch.linalg.inv."""
    if why := _unfit(A, out):
        return _theirs("inv", why)(A, out=out)
    return OPERATORS["inv"]([A], _RAISING)[0]


def inv_ex(A: Tensor, *, check_errors: bool = False, out: Any = None) -> Any:
    """torch.linalg.inv_ex. The inverse of a singular matrix is NaN."""
    if why := _unfit(A, out):
        return _theirs("inv_ex", why)(A, check_errors=check_errors, out=out)
    return _types.linalg_inv_ex(OPERATORS["inv"]([A], _RAISING if check_errors else _PLAIN))


def det(A: Tensor, *, out: Tensor = None) -> Tensor:
    """torch.linalg.det."""
    if why := _unfit(A, out):
        return _theirs("det", why)(A, out=out)
    return OPERATORS["det"]([A], settings(False))[0]


def slogdet(A: Tensor, *, out: Any = None) -> Any:
    """torch.linalg.slogdet."""
    if why := _unfit(A, out):
        return _theirs("slogdet", why)(A, out=out)
    return _types.linalg_slogdet(OPERATORS["det"]([A], settings(True)))


def _cholesky(a: Tensor, upper: bool, raises: bool) -> Any:
    return OPERATORS["cholesky"]([a], settings("upper" if upper else "lower", raises="own" if raises else ""))


def cholesky(input: Tensor, *, upper: bool = False, out: Tensor = None) -> Tensor:
    """torch.linalg.cholesky."""
    if why := _unfit(input, out):
        return _theirs("cholesky", why)(input, upper=upper, out=out)
    return _cholesky(input, upper, True)[0]


def cholesky_ex(input: Tensor, *, upper: bool = False, check_errors: bool = False, out: Any = None) -> Any:
    """torch.linalg.cholesky_ex."""
    if why := _unfit(input, out):
        return _theirs("cholesky_ex", why)(input, upper=upper, check_errors=check_errors, out=out)
    return _types.linalg_cholesky_ex(_cholesky(input, upper, check_errors))


def _lu_factor(a: Tensor, pivot: bool, raises: bool) -> Any:
    found = OPERATORS["lu_factor"](
        [a], settings(None if pivot else UNPIVOTED, raises="own" if raises else "")
    )
    return found if pivot else [found[0], library.unexchanged(a), found[1]]


def lu_factor(A: Tensor, *, pivot: bool = True, out: Any = None) -> Any:
    """torch.linalg.lu_factor."""
    if why := _unfit(A, out):
        return _theirs("lu_factor", why)(A, pivot=pivot, out=out)
    return _types.linalg_lu_factor(_lu_factor(A, pivot, True)[:2])


def lu_factor_ex(A: Tensor, *, pivot: bool = True, check_errors: bool = False, out: Any = None) -> Any:
    """torch.linalg.lu_factor_ex."""
    if why := _unfit(A, out):
        return _theirs("lu_factor_ex", why)(A, pivot=pivot, check_errors=check_errors, out=out)
    return _types.linalg_lu_factor_ex(_lu_factor(A, pivot, check_errors))


def lu_solve(
    LU: Tensor, pivots: Tensor, B: Tensor, *, left: bool = True, adjoint: bool = False, out: Tensor = None
) -> Tensor:
    """torch.linalg.lu_solve."""
    why = _unfit(LU, out) or _unlike(LU, B) or _mismatched(LU, B, left)
    if not why and not (
        isinstance(pivots, torch.Tensor)
        and (pivots.dtype, pivots.device) == (torch.int32, LU.device)
        and pivots.shape == LU.shape[:-1]
    ):
        why = "the pivots are not those of the factors"
    if why:
        return _theirs("lu_solve", why)(LU, pivots, B, left=left, adjoint=adjoint, out=out)
    how = settings("adjoint" if bool(adjoint) == bool(left) else "none")
    (x,) = OPERATORS["lu_solve"]([LU, pivots, B if left else B.mH], how)
    return x if left else library.adjoint(x)


def lstsq(
    input: Tensor, b: Tensor, rcond: float | None = None, *, driver: str | None = None, out: Any = None
) -> Any:
    """torch.linalg.lstsq with the driver "gels", which is PyTorch's only one on a GPU and takes no rcond."""
    a = input
    why = _unfit(a, out, False) or _unlike(a, b)
    if not why and driver != "gels" and not (driver is None and a.is_cuda):
        why = f"the driver is {driver or 'gelsy'}"
    elif not why and a.shape[-2] < a.shape[-1] and a.shape[-2] > MAX_VALUES:
        why = "a matrix is too large"
    elif not why:
        vectors = _is_vectors(a, b)
        sides = b.unsqueeze(-1) if vectors else b
        why = _mismatched(a, sides) if sides.ndim == a.ndim else "the shapes do not match"
    if why:
        return _theirs("lstsq", why)(a, b, rcond, driver=driver, out=out)

    m, n = a.shape[-2:]
    nothing = a.new_empty(0, dtype=library.dtypes[library.elements[a.dtype] & F64])
    if m < n:
        x, residuals = OPERATORS["lstsq"]([a, sides, library.cutoffs(a, 0)], _PLAIN)[0], nothing
    else:
        rows = OPERATORS["gels"]([a, sides], _RAISING)[0]
        x, rest = rows[..., :n, :], rows[..., n:, :]
        residuals = (rest * rest.conj()).real.sum(-2) if m > n else nothing
    rank = a.new_empty(0, dtype=torch.int64)
    return _types.linalg_lstsq((x.squeeze(-1) if vectors else x, residuals, rank, nothing))


def qr(A: Tensor, mode: str = "reduced", *, out: Any = None) -> Any:
    """torch.linalg.qr."""
    if why := _unfit(A, out, False) or (
        "" if mode in ("reduced", "complete", "r") else f"the mode is {mode}"
    ):
        return _theirs("qr", why)(A, mode, out=out)
    found = OPERATORS["qr"]([A], settings({"reduced": "thin", "complete": "full", "r": "r"}[mode]))
    return _types.linalg_qr((A.new_empty(0), found[0]) if mode == "r" else found)


def _unfit_for_eigh(a: Tensor, uplo: str, out: object) -> str:
    return _unfit(a, out, True, MAX_VALUES) or ("" if uplo in ("L", "U", "l", "u") else f"UPLO is {uplo}")


def _eigh(a: Tensor, uplo: str, vectors: bool) -> Any:
    return OPERATORS["eigh"]([a], settings(("lower" if uplo in "Ll" else "upper", vectors)))


def eigh(input: Tensor, UPLO: str = "L", *, out: Any = None) -> Any:
    """torch.linalg.eigh. It does not wait for the GPU, and gives NaN where PyTorch would raise."""
    if why := _unfit_for_eigh(input, UPLO, out):
        return _theirs("eigh", why)(input, UPLO, out=out)
    return _types.linalg_eigh(_eigh(input, UPLO, True)[:2])


def eigvalsh(input: Tensor, UPLO: str = "L", *, out: Tensor = None) -> Tensor:
    """torch.linalg.eigvalsh. It does not wait for the GPU, and gives NaN where PyTorch would raise."""
    if why := _unfit_for_eigh(input, UPLO, out):
        return _theirs("eigvalsh", why)(input, UPLO, out=out)
    return _eigh(input, UPLO, False)[0]


def _unfit_for_svd(a: Tensor, driver: str | None, out: object) -> str:
    return _unfit(a, out, False, MAX_VALUES) or ("" if driver is None else f"the driver is {driver}")


def svd(A: Tensor, full_matrices: bool = True, *, driver: str | None = None, out: Any = None) -> Any:
    """torch.linalg.svd. It does not wait for the GPU, and gives NaN where PyTorch would raise."""
    if why := _unfit_for_svd(A, driver, out):
        return _theirs("svd", why)(A, full_matrices, driver=driver, out=out)
    u, s, v, _ = OPERATORS["svd"]([A], settings("full" if full_matrices else "thin"))
    return _types.linalg_svd((u, s, library.adjoint(v)))


def svdvals(A: Tensor, *, driver: str | None = None, out: Tensor = None) -> Tensor:
    """torch.linalg.svdvals. It does not wait for the GPU, and gives NaN where PyTorch would raise."""
    if why := _unfit_for_svd(A, driver, out):
        return _theirs("svdvals", why)(A, driver=driver, out=out)
    return OPERATORS["svd"]([A], settings("none"))[0]


def pinv(
    input: Tensor,
    rcond: Any = None,
    hermitian: bool = False,
    *,
    atol: Any = None,
    rtol: Any = None,
    out: Tensor = None,
) -> Tensor:
    """torch.linalg.pinv. It does not wait for the GPU, and gives NaN where PyTorch would raise."""
    a, cutoff = input, rtol if rcond is None else rcond
    why = _unfit(a, out, bool(hermitian), MAX_VALUES)
    if not why and (atol is not None or rcond is not None and rtol is not None):
        why = "atol is given" if atol is not None else "both rcond and rtol are given"
    elif not why and isinstance(cutoff, torch.Tensor):
        reaches = cutoff.device == a.device or cutoff.is_cpu and cutoff.ndim == 0
        fits = reaches and broadcast(a.shape[:-2], cutoff.shape) == a.shape[:-2]
        why = "" if fits and not cutoff.is_complex() else "the cutoff is not one for each matrix"
    if why:
        given = {
            name: one for name, one in (("rcond", rcond), ("atol", atol), ("rtol", rtol)) if one is not None
        }
        return _theirs("pinv", why)(a, **given, hermitian=hermitian, out=out)
    if hermitian:
        below = a.tril(-1)
        a = below + below.mH + torch.diag_embed(torch.linalg.diagonal(a).real)
    return OPERATORS["pinv"]([a] if cutoff is None else [a, library.cutoffs(a, cutoff)], _PLAIN)[0]
