"""NumPy's arrays, and whatever NumPy can make one of."""

from typing import Any

import numpy as np

from shoal import _large
from shoal._devices import HOST
from shoal._job import Job
from shoal._library import Array, Library
from shoal._operator import Operator


def _has_masked_entries(given: Any, axes: int) -> bool:
    """Looks into lists as far as their rows. NumPy itself makes NaN of a masked number."""
    if isinstance(given, (list, tuple)):
        return axes > 1 and any(_has_masked_entries(part, axes - 1) for part in given)
    return isinstance(given, np.ma.MaskedArray) and bool(np.any(given.mask))


class NumPy(Library):
    name = "NumPy"
    module = np

    def take(self, name: str, given: Any) -> tuple[Array, int]:
        try:
            array = np.asarray(given)
        except ValueError as error:
            raise ValueError(f"{name} is not an array: {error}") from error
        except TypeError as error:
            raise TypeError(f"{name} is not an array of NumPy, PyTorch, CuPy or JAX: {error}") from error
        if array is not given and _has_masked_entries(given, array.ndim):
            raise ValueError(
                f"{name} has masked entries, which Shoal cannot leave out: fill them with numpy.ma.filled"
            )
        if not (array.dtype.isnative and array.flags.aligned):
            array = array.astype(array.dtype.newbyteorder("="))
        return array, HOST

    # A comparison makes a scalar of an array with no axes, and a scalar has no address.
    def cast(self, array: Array, dtype: Any) -> Array:
        return np.asarray(array, dtype)

    def apply(self, operator: Operator, inputs: list[Array], place: int | None = None) -> list[Array]:
        return [array if array.ndim else array[()] for array in self.execute(operator, inputs, HOST)]

    def execute_large(
        self, operator: Operator, job: Job, inputs: list[Array], device: str | None
    ) -> list[Array]:
        if job.problem.operation in ("gesv", "getrf", "inverse") and operator.option:
            raise job.too_large("Past that there is no rcond, equilibrate or pivoting=False")
        outputs = _large.run(job, operator, inputs, device)
        if operator.raises:
            self.check(operator, job.problem, outputs[-1])
        return outputs


library = NumPy()
