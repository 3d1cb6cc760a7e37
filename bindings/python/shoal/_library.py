"""What a call needs of an array library, and how it uses that to run a job."""

import abc
import functools
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from shoal import _devices
from shoal._failures import check_pivots, story
from shoal._job import F64, INT32, Copy, Geometry, Job, element_of, job_for
from shoal._operator import WITH_PIVOTS, Operator
from shoal._problems import Problem

Array = Any

NUMPY_TYPES = tuple(np.dtype(name) for name in ("float32", "float64", "complex64", "complex128", "int32"))


class Library(abc.ABC):
    """The methods that are not abstract suit a library whose arrays are like NumPy's."""

    name: str
    module: Any
    dtypes: Sequence[Any] = NUMPY_TYPES  # for each element type
    differentiates = False  # if so, its operators take no b of one dimension

    def __init__(self) -> None:
        self.elements = {dtype: element for element, dtype in enumerate(self.dtypes[:INT32])}
        # For each place, counters that hold 0 and that no call is using.
        self._counters: dict[int, list[Any]] = {}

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
        return array.shape, array.strides, array.itemsize, array.dtype

    def empty(self, like: Array, shape: Sequence[int], dtype: Any) -> Array:
        return self.module.empty(shape, dtype)

    def zeros(self, like: Array, shape: Sequence[int], dtype: Any) -> Array:
        return self.module.zeros(shape, dtype)

    def full(self, like: Array, shape: Sequence[int], value: complex, dtype: Any) -> Array:
        return self.module.full(shape, value, dtype)

    def identity(self, like: Array, rows: int, columns: int) -> Array:
        return self.module.eye(rows, columns, dtype=like.dtype)

    def unexchanged(self, a: Array) -> Array:
        """The pivots of matrices whose rows all stay where they are."""
        ones = self.full(a, a.shape[:-1], 1, self.dtypes[INT32])
        return ones.cumsum(-1, dtype=self.dtypes[INT32])

    def cutoffs(self, a: Array, cutoff: Any) -> Array:
        """One for each system, in the matrix's real type and on its device."""
        real = self.dtypes[self.elements[a.dtype] & F64]
        return self.cast((self.zeros(a, a.shape[:-2], real) + cutoff)[..., None], real)

    def detach(self, array: Array) -> Array:
        return array

    def is_by_columns(self, array: Array) -> bool:
        return False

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

    def matmul(self, a: Array, b: Array) -> Array:
        """The library's own product."""
        return a @ b

    def summed_product(self, a: Array, b: Array) -> Array:
        """The sum of a batch's products."""
        return self.module.einsum("...mk,...kn->mn", a, b)

    def address(self, array: Array) -> int:
        return int(array.ctypes.data)

    def stream(self, gpu: int) -> int:
        return 0

    def to_numpy(self, array: Array) -> NDArray[Any]:
        return np.asarray(array)

    def allocator(self, like: Array, shape: Sequence[int], dtype: Any) -> Callable[[Array], Array]:
        """What makes an output, given the first input."""
        return functools.partial(self.empty, shape=shape, dtype=dtype)

    def counter(self, like: Array, place: int) -> tuple[int, Callable[[], int]]:
        """The address of an int32 that holds 0, and what waits for the current stream and then reads it."""
        counter = self.zeros(like, (), self.dtypes[INT32])
        return self.address(counter), counter.item

    def with_copies(self, job: Job, inputs: list[Array]) -> list[Array]:
        inputs = inputs.copy()
        for index, copy in job.copies:
            array = inputs[index]
            if copy is Copy.SAME:
                inputs[index] = self.duplicate(array)
                continue
            if copy is Copy.BROADCAST:
                array = self.module.broadcast_to(array, job.problem.batch + job.problem.inputs[index].core)
            else:
                array = array[(0,) * (array.ndim - 2)].T
            inputs[index] = self.contiguous(array)
        return inputs

    def apply(self, operator: Operator, inputs: list[Array], place: int | None = None) -> list[Array]:
        """All of an operator's outputs, `info` included. Pivots and a mask may have any integer type."""
        assert place is not None
        return self.execute(operator, inputs, place)

    def bound(self, operator: Operator) -> Callable[[list[Array]], list[Array]]:
        """`apply` for many calls."""
        return functools.partial(self.apply, operator)

    def as_int32(self, operator: Operator, inputs: list[Array], place: int | None) -> list[Array]:
        """The inputs, with pivots and a mask as the kernel takes them."""
        inputs, int32 = inputs.copy(), self.dtypes[INT32]
        if operator.name in WITH_PIVOTS:
            # Elsewhere a check would have to wait for the GPU, and the kernel gives NaN instead.
            if place == _devices.HOST and not operator.masked:
                operator.pose(*(tuple(array.shape) for array in inputs))
                check_pivots(self.to_numpy(inputs[1]))
            if inputs[1].dtype != int32:
                inputs[1] = self.cast(inputs[1], int32)
        if operator.masked and inputs[-1].dtype != int32:
            inputs[-1] = self.cast(inputs[-1] != 0, int32)
        return inputs

    def check_types(self, problem: Problem, inputs: Sequence[Array]) -> None:
        """The kernel gets bare addresses, and a recorded operator or a tangent may bring any type."""
        for operand, array in zip(problem.inputs, inputs):
            dtype = self.dtypes[element_of(problem, operand, self.elements[inputs[0].dtype])]
            if array.dtype != dtype:
                raise TypeError(
                    f"{operand.name} of {problem.operation} has type {array.dtype}, but must have {dtype}"
                )

    def check(self, operator: Operator, problem: Problem, info: Array) -> None:
        fetched = self.to_numpy(info)
        if fetched.any():
            error = self.module.linalg.LinAlgError if operator.raises == "own" else np.linalg.LinAlgError
            raise error(story(problem.operation, fetched))

    def execute(self, operator: Operator, inputs: list[Array], place: int) -> list[Array]:
        """Queues the kernel on the library's current stream, from whose memory pool the results come."""
        if operator.masked or operator.name in WITH_PIVOTS:
            inputs = self.as_int32(operator, inputs, place)
        job = job_for(Operator.pose, operator, self.elements[inputs[0].dtype], *map(self.geometry, inputs))
        device = operator.device
        if place == _devices.HOST and device is None:
            device = _devices.default()
        run: Callable[[list[Array]], list[Array]] | None = job.runs.get((place, device))
        if run is None:
            self.check_types(job.problem, inputs)
            if job.limit_passed is not None:
                return self.execute_large(operator, job, inputs, device)
            run = job.runs[place, device] = self._prepare(operator, job, inputs[0], place, device)
        return run(inputs)

    def execute_large(
        self, operator: Operator, job: Job, inputs: list[Array], device: str | None
    ) -> list[Array]:
        """For a job that is past the kernels' limits."""
        raise job.too_large()

    def _prepare(
        self, operator: Operator, job: Job, like: Array, place: int, device: str | None
    ) -> Callable[[list[Array]], list[Array]]:
        """All that can be settled for many calls is, as the rest takes longer than a small kernel."""
        launch, address, stream = job.launch(place, device).run, self.address, self.stream
        # The kernel leaves out the systems that a mask skips.
        makers = [
            functools.partial(self.zeros, shape=shape, dtype=self.dtypes[element])
            if operator.masked
            else self.allocator(like, shape, self.dtypes[element])
            for shape, element in job.outputs
        ]
        first_result = 0 if job.problem.overwrites else len(job.problem.inputs)

        def run(inputs: list[Array], failures: int = 0) -> list[Array]:
            arrays = self.with_copies(job, inputs) if job.copies else inputs.copy()
            for make in makers:
                arrays.append(make(arrays[0]))
            launch(
                job.systems,
                [address(arrays[i]) for i in job.exported],
                0 if place < 0 else stream(place),
                failures,
            )
            return arrays[first_result:]

        def streamed(inputs: list[Array]) -> list[Array]:
            """The outputs come back from the GPU whole, with `info`."""
            outputs = run(inputs)
            if operator.raises:
                self.check(operator, job.problem, outputs[-1])
            return outputs

        def counted(inputs: list[Array]) -> list[Array]:
            """Reading the kernel's count of failures is quicker than searching `info` for one."""
            spare = self._counters.setdefault(place, [])
            try:
                counter = spare.pop()
            except IndexError:
                counter = self.counter(inputs[0], place)
            outputs = run(inputs, counter[0])
            if counter[1]():
                self.check(operator, job.problem, outputs[-1])
            else:
                spare.append(counter)
            return outputs

        if _devices.runners(place, device)[1] is not None:
            return streamed
        return counted if operator.raises else run
