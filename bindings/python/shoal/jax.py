"""jax.numpy.linalg on Shoal's kernels: `import shoal.jax as linalg`.

The functions have JAX's signatures and results, and a system that fails is NaN. A call that Shoal does not take
goes to JAX's own function, which is also what refuses a wrong one, and `fallbacks` tells of it. Any other name
of jax.numpy.linalg is JAX's.
"""

import functools
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np

from shoal import _devices, _fallbacks
from shoal._fallbacks import fallbacks
from shoal._jax import is_cuda, library
from shoal._library import Array
from shoal._operator import Operator
from shoal._problems import MAX_ORDER, MAX_VALUES, broadcast
from shoal._xla import export_checks

__all__ = [
    "cholesky",
    "det",
    "eigh",
    "eigvalsh",
    "export_checks",
    "fallbacks",
    "inv",
    "lstsq",
    "matmul",
    "pinv",
    "qr",
    "slogdet",
    "solve",
    "svd",
    "svdvals",
]


def __getattr__(name: str) -> Any:
    if name.startswith("_"):
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(jnp.linalg, name)


def _theirs(name: str, reason: str) -> Any:
    _fallbacks.note(name, reason)
    return getattr(jnp.linalg, name)


@functools.cache
def _result_type(name: str) -> Any:
    """JAX does not export its named tuples."""
    return type(jax.eval_shape(getattr(jnp.linalg, name), jax.ShapeDtypeStruct((1, 1), np.float32)))


def _device_of(array: Array) -> Any:
    """A traced array has none yet, and will be on the default one unless the caller has put it elsewhere."""
    if isinstance(array, jax.Array) and not isinstance(array, jax.core.Tracer):
        return next(iter(array.devices()))
    chosen = jax.config.jax_default_device
    return jax.devices(chosen)[0] if chosen is None or isinstance(chosen, str) else chosen


def unfit(*arrays: Array, square: bool = True, fewer: int = MAX_ORDER) -> str:
    """Why Shoal does not take these, of which the first is a batch of matrices, or "".

    `fewer` limits the smaller of a matrix's sizes.
    """
    if not all(isinstance(array, (jax.Array, np.ndarray)) for array in arrays):
        return "an argument is not an array"
    device = _device_of(arrays[0])
    if not (is_cuda(device) or device.platform == "cpu" and _devices.default() == "host"):
        return f"the device is {device.platform}"
    if (dtype := jnp.result_type(*arrays)) not in library.elements:
        return f"the type is {dtype}"
    if arrays[0].ndim < 2:
        return "an argument is not a matrix"
    m, n = arrays[0].shape[-2:]
    if not all(isinstance(size, int) for size in (m, n, *arrays[-1].shape[-1:])):
        return "a matrix has a symbolic size"
    if square and m != n:
        return "a matrix is not square"
    if max(m, n) > MAX_ORDER or min(m, n) > fewer:
        return "a matrix is too large"
    return "an array is empty" if any(0 in array.shape for array in arrays) else ""


def _mismatched(a: Array, b: Array, axis: int) -> str:
    fits = b.shape[-2:][:1] == (a.shape[axis],) and broadcast(a.shape[:-2], b.shape[:-2]) is not None
    return "" if fits else "the shapes do not match"


def _apply(name: str, option: object, *arrays: Array) -> list[Array]:
    dtype = jnp.result_type(*arrays)
    return library.apply(Operator(name, option), [jnp.asarray(array, dtype) for array in arrays])


def _to_columns(name: str, a: Array, b: Array) -> Array:
    return _apply(name, None, a, b[:, None])[0][..., 0] if b.ndim == 1 else _apply(name, None, a, b)[0]


def _symmetrized(a: Array) -> Array:
    return (a + a.conj().swapaxes(-1, -2)) / 2


def matmul(x1: Array, x2: Array, /, *, precision: Any = None, preferred_element_type: Any = None) -> Array:
    """jax.numpy.linalg.matmul, always in full precision. Under vmap a single product is part of a batch."""
    why = unfit(x1, x2, square=False) or _mismatched(x1, x2, -1)
    if not why and x2.shape[-1] > MAX_ORDER:
        why = "a matrix is too large"
    elif not why and preferred_element_type is not None:
        why = "preferred_element_type is given"
    if why:
        return _theirs("matmul", why)(
            x1, x2, precision=precision, preferred_element_type=preferred_element_type
        )
    return _to_columns("matmul", x1, x2)


def solve(a: Array, b: Array) -> Array:
    """jax.numpy.linalg.solve."""
    if why := unfit(a, b) or _mismatched(a, b, -2):
        return _theirs("solve", why)(a, b)
    return _to_columns("solve", a, b)


def inv(a: Array) -> Array:
    """jax.numpy.linalg.inv."""
    if why := unfit(a):
        return _theirs("inv", why)(a)
    return _apply("inv", None, a)[0]


def det(a: Array) -> Array:
    """jax.numpy.linalg.det."""
    if why := unfit(a):
        return _theirs("det", why)(a)
    return _apply("det", False, a)[0]


def slogdet(a: Array, *, method: str | None = None) -> Any:
    """jax.numpy.linalg.slogdet."""
    if why := unfit(a) or ("" if method in (None, "lu") else f"the method is {method}"):
        return _theirs("slogdet", why)(a, method=method)
    return _result_type("slogdet")(*_apply("det", True, a))


def cholesky(a: Array, *, upper: bool = False, symmetrize_input: bool = True) -> Array:
    """jax.numpy.linalg.cholesky."""
    if why := unfit(a):
        return _theirs("cholesky", why)(a, upper=upper, symmetrize_input=symmetrize_input)
    lower = _apply("cholesky", "lower", _symmetrized(a) if symmetrize_input else a)[0]
    return library.adjoint(lower) if upper else lower


def qr(a: Array, mode: str = "reduced") -> Any:
    """jax.numpy.linalg.qr."""
    modes = {"reduced": "thin", "complete": "full", "r": "r"}
    if why := unfit(a, square=False) or ("" if mode in modes else f"the mode is {mode}"):
        return _theirs("qr", why)(a, mode)
    found = _apply("qr", modes[mode], a)
    return found[0] if mode == "r" else _result_type("qr")(*found)


def _unfit_for_eigh(a: Array, uplo: str | None) -> str:
    return unfit(a, fewer=MAX_VALUES) or ("" if uplo in (None, "L", "U") else f"UPLO is {uplo}")


def _eigh(a: Array, uplo: str | None, symmetrize: bool, vectors: bool) -> list[Array]:
    return _apply(
        "eigh", ("upper" if uplo == "U" else "lower", vectors), _symmetrized(a) if symmetrize else a
    )


def eigh(a: Array, UPLO: str | None = None, symmetrize_input: bool = True) -> Any:
    """jax.numpy.linalg.eigh."""
    if why := _unfit_for_eigh(a, UPLO):
        return _theirs("eigh", why)(a, UPLO, symmetrize_input)
    return _result_type("eigh")(*_eigh(a, UPLO, symmetrize_input, True)[:2])


def eigvalsh(a: Array, UPLO: str | None = "L", *, symmetrize_input: bool = True) -> Array:
    """jax.numpy.linalg.eigvalsh."""
    if why := _unfit_for_eigh(a, UPLO):
        return _theirs("eigvalsh", why)(a, UPLO, symmetrize_input=symmetrize_input)
    return _eigh(a, UPLO, symmetrize_input, False)[0]


def svd(
    a: Array,
    full_matrices: bool = True,
    compute_uv: bool = True,
    hermitian: bool = False,
    subset_by_index: tuple[int, int] | None = None,
) -> Any:
    """jax.numpy.linalg.svd."""
    why = unfit(a, square=hermitian, fewer=MAX_VALUES)
    if why := why or ("" if subset_by_index is None else "subset_by_index is given"):
        return _theirs("svd", why)(a, full_matrices, compute_uv, hermitian, subset_by_index)
    a = _symmetrized(a) if hermitian else a
    if not compute_uv:
        return _apply("svd", "none", a)[0]
    u, s, v, _ = _apply("svd", "full" if full_matrices else "thin", a)
    return _result_type("svd")(u, s, library.adjoint(v))


def svdvals(x: Array, /) -> Array:
    """jax.numpy.linalg.svdvals."""
    if why := unfit(x, square=False, fewer=MAX_VALUES):
        return _theirs("svdvals", why)(x)
    return _apply("svd", "none", x)[0]


def pinv(a: Array, rtol: Any = None, hermitian: bool = False, *, rcond: Any = None) -> Array:
    """jax.numpy.linalg.pinv."""
    cutoff = rtol if rcond is None else rcond
    why = unfit(a, square=hermitian, fewer=MAX_VALUES)
    if not why and rtol is not None and rcond is not None:
        why = "both rcond and rtol are given"
    elif not why and broadcast(a.shape[:-2], jnp.shape(0 if cutoff is None else cutoff)) != a.shape[:-2]:
        why = "the cutoff is not one for each matrix"
    if why:
        return _theirs("pinv", why)(a, rtol, hermitian, rcond=rcond)
    a = jnp.asarray(_symmetrized(a) if hermitian else a)
    if cutoff is None:
        cutoff = 10 * max(a.shape[-2:]) * jnp.finfo(a.dtype).eps
    return library.apply(Operator("pinv"), [a, library.cutoffs(a, cutoff)])[0]


def lstsq(a: Array, b: Array, rcond: Any = None, *, numpy_resid: bool = False) -> Any:
    """jax.numpy.linalg.lstsq. It takes one system, as JAX's does, so use vmap for a batch."""
    why = unfit(a, b, square=False, fewer=MAX_VALUES) or _mismatched(a, b, -2)
    if not why and (a.ndim > 2 or b.ndim > 2):
        why = "there is a batch"
    elif not why and numpy_resid:
        why = "numpy_resid is given"
    if why:
        return _theirs("lstsq", why)(a, b, rcond, numpy_resid=numpy_resid)
    dtype = jnp.result_type(a, b)
    a, sides = jnp.asarray(a, dtype), jnp.asarray(b, dtype).reshape(len(b), -1)
    eps = jnp.finfo(dtype).eps
    cutoff = library.cutoffs(a, eps * max(a.shape) if rcond is None else jnp.where(rcond < 0, eps, rcond))
    x, norms, _ = library.apply(Operator("lstsq"), [a, sides, cutoff])
    s = _apply("svd", "none", a)[0]
    return x[:, 0] if b.ndim == 1 else x, norms**2, ((s > 0) & (s >= cutoff * s[0])).sum(), s
