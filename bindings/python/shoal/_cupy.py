"""CuPy's arrays."""

from typing import Any

import cupy
from numpy.typing import NDArray

from shoal._library import Array, Library


class CuPy(Library):
    name = "CuPy"
    module = cupy

    def take(self, name: str, given: Any) -> tuple[Array, int]:
        gpu, current = given.data.device_id, cupy.cuda.runtime.getDevice()
        if gpu != current:
            raise ValueError(
                f"{name} is on cuda:{gpu}, but CuPy's current device is {current}: use `with {name}.device`"
            )
        return given, gpu

    def address(self, array: Array) -> int:
        return int(array.data.ptr)

    def stream(self, gpu: int) -> int:
        return int(cupy.cuda.get_current_stream().ptr)

    def to_numpy(self, array: Array) -> NDArray[Any]:
        return super().to_numpy(array.get())


library = CuPy()
