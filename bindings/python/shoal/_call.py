"""The path that every call takes: from a caller's arguments to a job's results."""

import numbers
import sys
from collections.abc import Callable
from typing import Any

from shoal import _numpy
from shoal._devices import asked_for, describe
from shoal._job import C64, F32, F64
from shoal._library import Array, Library
from shoal._operator import Operator
from shoal._problems import Problem

_SHIFT = ("alpha", "beta")
_INTEGERS = ("pivots", "mask")


# A library is imported only once one of its arrays has been seen.
def _library_of(given: object) -> Library:
    modules = sys.modules
    if "torch" in modules and isinstance(given, getattr(modules["torch"], "Tensor", ())):
        import shoal._torch

        return shoal._torch.library
    if "cupy" in modules and isinstance(given, getattr(modules["cupy"], "ndarray", ())):
        import shoal._cupy

        return shoal._cupy.library
    if "jax" in modules and isinstance(given, getattr(modules["jax"], "Array", ())):
        import shoal._jax

        return shoal._jax.library
    return _numpy.library


def _is_number(given: object) -> bool:
    return isinstance(given, numbers.Complex)


def _element_for(library: Library, name: str, dtype: Any) -> int:
    """The least element type in which a call with this argument can work."""
    if name in _INTEGERS:
        if not library.is_integer(dtype):
            raise TypeError(f"{name} has type {dtype}, but must hold integers")
        return F32
    element = library.elements.get(dtype)
    if element is None and (element := library.other_element(dtype)) is None:
        raise TypeError(
            f"{name} has type {dtype}, but must be float32, float64, complex64, complex128 or an integer"
        )
    return element


def _forms(shift: Any, mask: Any) -> dict[str, Any]:
    forms = {}
    if shift is not None:
        if not isinstance(shift, (tuple, list)) or len(shift) != 2:
            raise TypeError("shift must be a pair (alpha, beta), which stands for alpha I + beta a")
        forms["alpha"], forms["beta"] = shift
    if mask is not None:
        forms["mask"] = mask
    return forms


def call(
    pose: Callable[..., Problem],
    option: object,
    device: str | None,
    raises: bool,
    finish: Callable[[Library, list[Array], list[Array]], list[Array]] | None = None,
    cutoff: Any = None,
    shift: Any = None,
    mask: Any = None,
    **arguments: Any,
) -> list[Array]:
    """Returns the problem's outputs, or what `finish` makes of its inputs and outputs.

    If the call `raises`, the last output is `info`, which is checked and left out.
    """
    count = len(arguments)
    if shift is not None or mask is not None:
        arguments.update(_forms(shift, mask))
    # A shift of a Hermitian matrix is real.
    real = _SHIFT if pose.__name__ == "solve_positive" else ()
    library = place = None
    element = F32
    inputs: list[Array] = []
    for name, given in arguments.items():
        if name in _SHIFT and _is_number(given):
            array, own_element = given, F32 if isinstance(given, numbers.Real) else C64
        else:
            own = _library_of(given)
            if library is None:
                library, first = own, name
            elif own is not library:
                kind = type(given).__name__
                raise TypeError(
                    f"{name} is of type {kind}, but must be a {library.name} array, as {first} is"
                )
            array, own_place = library.take(name, given)
            if place is None:
                place, placed = own_place, name
            elif own_place != place and own_place is not None:
                raise ValueError(f"{name} is on {describe(own_place)}, but {placed} is on {describe(place)}")
            own_element = _element_for(library, name, array.dtype)
        if name in real and own_element & C64:
            raise TypeError(f"{name} is complex, but the shift of a Hermitian matrix must be real")
        element |= own_element
        inputs.append(array)
    assert library is not None
    # A string is checked when a launch is first made for it, but anything else could not even be a key.
    if device is not None and not isinstance(device, str):
        asked_for(device)

    for index, name in enumerate(arguments):
        dtype = library.dtypes[element & F64 if name in real else element]
        if name in _SHIFT and _is_number(inputs[index]):
            inputs[index] = library.full(inputs[0], (), inputs[index], dtype)
        elif inputs[index].dtype != dtype and name not in _INTEGERS:
            inputs[index] = library.cast(inputs[index], dtype)
    if cutoff is not None and inputs[0].ndim > 1 and 0 not in inputs[0].shape:
        inputs.insert(count, library.cutoffs(inputs[0], cutoff))

    operator = Operator(pose.__name__, option, shift is not None, mask is not None, device, "numpy" * raises)
    if library.differentiates and "b" in arguments and inputs[count - 1].ndim == 1:
        outputs = _with_one_column(library, operator, inputs, count - 1, place)
    else:
        outputs = library.apply(operator, inputs, place)
    if raises:
        outputs = outputs[:-1]
    return finish(library, inputs, outputs) if finish else outputs


def _with_one_column(
    library: Library, operator: Operator, inputs: list[Array], b: int, place: int | None
) -> list[Array]:
    try:
        x, *rest = library.apply(operator, [*inputs[:b], inputs[b][:, None], *inputs[b + 1 :]], place)
    except ValueError:
        # If the shapes are at fault, the message should have those that the caller gave.
        operator.pose(*(tuple(array.shape) for array in inputs))
        raise
    return [x[..., 0], *rest]
