"""The path that every call takes: from a caller's arguments to a job's results."""

import sys
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from shoal import _large
from shoal._devices import HOST, asked_for, describe
from shoal._job import F32, F64, INT32, Job, job_for
from shoal._library import Array, Library
from shoal._numpy import NumPy
from shoal._problems import Problem

_loaded: dict[str, Library] = {}
_libraries: dict[type, Library] = {}

_FAILURES = {
    "potrf": "is not positive definite: its leading minor of order {} is not positive to working precision",
    **dict.fromkeys(("gesvd", "polar", "pinv", "gelss"), "did not converge"),
    "btsv": "is singular, or needs row exchanges between its blocks, at column {}",
    "syev": "did not converge, at eigenvalue {}",
    "gels": "does not have full rank: column {} depends on those before it to working precision",
}
_SINGULAR = "is singular: pivot {} is zero to working precision"


# A library is imported only once one of its arrays has been seen.
def _load(module: str) -> Library:
    if module == "torch":
        from shoal._torch import PyTorch

        return PyTorch()
    if module == "cupy":
        from shoal._cupy import CuPy

        return CuPy()
    if module == "jax":
        from shoal._jax import Jax

        return Jax()
    return NumPy()


def _library_of(given: object) -> Library:
    owner = "numpy"
    for module, array_type in ("torch", "Tensor"), ("cupy", "ndarray"), ("jax", "Array"):
        if isinstance(given, getattr(sys.modules.get(module), array_type, ())):
            owner = module
    # Threads may load a library at once, but must all keep the same one.
    library = _loaded.get(owner) or _loaded.setdefault(owner, _load(owner))
    return _libraries.setdefault(type(given), library)


def _other_element(library: Library, name: str, dtype: Any) -> int:
    element = library.other_element(dtype)
    if element is None:
        raise TypeError(
            f"{name} has type {dtype}, but must be float32, float64, complex64, complex128 or an integer"
        )
    return element


def _check_pivots(pivots: NDArray[Any]) -> None:
    """Step k takes a row from k to n, so pivots counted from 0 always fail at the last."""
    n = pivots.shape[-1]
    wrong = pivots[(pivots <= np.arange(n)) | (pivots > n)]
    if wrong.size:
        raise ValueError(
            f"pivots holds {wrong[0]} where no factorisation of order {n} puts it."
            " Rows are counted from 1: add 1 to the pivots of SciPy, CuPy and JAX"
        )


def call(
    pose: Callable[..., Problem],
    option: object,
    device: str | None,
    raises: bool,
    finish: Callable[[Library, list[Array], list[Array]], list[Array]] | None = None,
    cutoff: Any = None,
    **arguments: Any,
) -> list[Array]:
    """Returns the problem's outputs, or what `finish` makes of its inputs and outputs.

    If the call `raises`, the last output is `info`, which is checked and left out.
    """
    library = place = pivots = None
    element = F32
    inputs = []
    for name, given in arguments.items():
        own = _libraries.get(type(given)) or _library_of(given)
        if library is None:
            library, first = own, name
            library.check_caller()
        elif own is not library:
            kind = type(given).__name__
            raise TypeError(f"{name} is of type {kind}, but must be a {library.name} array, as {first} is")
        array, own_place = library.take(name, given)
        if place is None:
            place, placed = own_place, name
        elif own_place != place and own_place is not None:
            raise ValueError(f"{name} is on {describe(own_place)}, but {placed} is on {describe(place)}")
        if name != "pivots":
            known = library.elements.get(array.dtype)
            element |= _other_element(library, name, array.dtype) if known is None else known
        elif not library.is_integer(array.dtype):
            raise TypeError(f"pivots has type {array.dtype}, but must hold integers")
        elif own_place == HOST:
            # Elsewhere a check would have to wait for the GPU, and the kernel gives NaN instead.
            pivots = array
        inputs.append(array)
    assert library is not None
    # A string is checked when a launch is first made for it, but anything else could not even be a key.
    if device is not None and not isinstance(device, str):
        asked_for(device)

    for index, name in enumerate(arguments):
        dtype = library.dtypes[INT32 if name == "pivots" else element]
        if inputs[index].dtype != dtype:
            inputs[index] = library.cast(inputs[index], dtype)
    if cutoff is not None and inputs[0].ndim > 1 and 0 not in inputs[0].shape:
        # One for each system, in the matrix's real type and on its device.
        zeros = library.module.zeros_like(inputs[0][..., 0, 0].real)
        inputs.append(library.cast((zeros + cutoff)[..., None], library.dtypes[element & F64]))
    job = job_for(pose, option, element, *map(library.geometry, inputs))
    if pivots is not None:
        _check_pivots(library.to_numpy(pivots))
    if job.limit_passed is None:
        outputs = library.run(job, inputs.copy(), place, device)
    else:
        outputs = _large.run(job, option, first, inputs, device)
    if raises:
        info = library.failures(outputs.pop(), job.systems)
        if info is not None:
            raise np.linalg.LinAlgError(_story(job, info))
    return finish(library, inputs, outputs) if finish else outputs


def _story(job: Job, info: Array) -> str:
    index = tuple(map(int, np.unravel_index(np.argmax(info != 0), info.shape)))
    fault = _FAILURES.get(job.problem.operation, _SINGULAR).format(info[index])
    if not index:
        return f"a {fault}"
    where = index if len(index) > 1 else index[0]
    return f"a of system {where} {fault} ({np.count_nonzero(info)} of {job.systems} systems failed)"
