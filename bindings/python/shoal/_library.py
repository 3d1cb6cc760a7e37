"""What a call needs of an array library, and how it uses that to run a job."""

import abc
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from shoal._job import F64, INT32, Copy, Geometry, Job

Array = Any

NUMPY_TYPES = tuple(np.dtype(name) for name in ("float32", "float64", "complex64", "complex128", "int32"))


class Library(abc.ABC):
    """The methods that are not abstract suit a library whose arrays are like NumPy's."""

    name: str
    module: Any
    dtypes: Sequence[Any] = NUMPY_TYPES  # for each element type

    def __init__(self) -> None:
        self.elements = {dtype: element for element, dtype in enumerate(self.dtypes[:INT32])}

    def check_caller(self) -> None:
        """Refuses a call from where the library would lose its kernel."""
        return

    @abc.abstractmethod
    def take(self, name: str, given: Any) -> tuple[Array, int | None]:
        """An argument as a plain array, and its place if that is known. Refuses one that cannot be used."""

    def is_integer(self, dtype: Any) -> bool:
        return dtype.kind in "biu"

    def other_element(self, dtype: Any) -> int | None:
        """The element type in which to work on a dtype that is not among `dtypes`, or None."""
        return F64 if self.is_integer(dtype) else None

    def cast(self, array: Array, dtype: Any) -> Array:
        return array.astype(dtype)

    def geometry(self, array: Array) -> Geometry:
        return array.shape, array.strides, array.itemsize

    def empty(self, like: Array, shape: Sequence[int], dtype: Any) -> Array:
        return self.module.empty(shape, dtype)

    def duplicate(self, array: Array) -> Array:
        return array.copy(order="C")

    def contiguous(self, array: Array) -> Array:
        return self.module.ascontiguousarray(array)

    def fill_where(self, array: Array, mask: Array, value: complex) -> Array:
        """The array with the value wherever the broadcast mask is true. It may be written in place."""
        self.module.copyto(array, value, where=mask)
        return array

    def adjoint(self, array: Array) -> Array:
        return array.conj().swapaxes(-1, -2)

    def export(self, array: Array) -> object:
        """A DLPack capsule, or what gives one, with no work queued for it on any stream."""
        return array

    def stream(self, gpu: int) -> int:
        return 0

    def to_numpy(self, array: Array) -> NDArray[Any]:
        return np.asarray(array)

    def failures(self, info: Array, systems: int) -> NDArray[Any] | None:
        """Waits for `info`, and gives it on the host if any system failed."""
        # Fetching a short one is quicker than reducing it first.
        if systems > 4096 and not info.any():
            return None
        fetched = self.to_numpy(info)
        return fetched if np.count_nonzero(fetched) else None

    def make_copies(self, job: Job, inputs: list[Array]) -> None:
        for index, copy in job.copies:
            array = inputs[index]
            if copy is Copy.SAME:
                inputs[index] = self.duplicate(array)
                continue
            if copy is Copy.BROADCAST:
                array = self.module.broadcast_to(array, job.problem.batch + job.problem.inputs[index].core)
            elif copy is Copy.TRANSPOSE:
                array = array[(0,) * (array.ndim - 2)].T
            else:
                array = self.module.tril(array) if copy is Copy.LOWER else self.module.triu(array)
            inputs[index] = self.contiguous(array)

    def run(self, job: Job, inputs: list[Array], place: int | None, device: str | None) -> list[Array]:
        """Queues the job on the library's current stream, from whose memory pool the results come."""
        assert place is not None
        launch = job.launch(place, device)
        if job.copies:
            self.make_copies(job, inputs)
        outputs = [self.empty(inputs[0], shape, self.dtypes[element]) for shape, element in job.outputs]
        arrays = inputs + outputs
        launch.run(
            [self.export(arrays[index]) for index in job.exported], self.stream(place) if place >= 0 else 0
        )
        return arrays if job.problem.overwrites else outputs
