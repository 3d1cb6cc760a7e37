"""JAX's arrays. They are immutable and JAX shows no stream, so a job runs inside an XLA computation, which
lends it both the stream and the buffers to write."""

import functools
from collections.abc import Sequence
from typing import Any

import jax
import jax.numpy as jnp
from jax.custom_batching import custom_vmap
from jax.experimental.buffer_callback import buffer_callback
from numpy.typing import NDArray

from shoal._devices import HOST, asked_for
from shoal._job import F64, Geometry, Job
from shoal._library import Array, Library

DLPACK_CPU, DLPACK_CUDA = 1, 2


def _launch(job: Job, device: str | None, context: Any, outputs: Sequence[Any], *inputs: Any) -> None:
    buffers = [*outputs] if job.problem.overwrites else [*inputs, *outputs]
    kind, ordinal = buffers[0].__dlpack_device__()
    place, stream = (HOST, 0) if kind == DLPACK_CPU else (ordinal, context.stream)
    job.launch(place, device).run([buffers[index].__dlpack__() for index in job.exported], stream)


class Jax(Library):
    name = "JAX"
    module = jnp

    def __init__(self) -> None:
        super().__init__()
        self._compiled = jax.jit(self._traced, static_argnums=(0, 1))

    def take(self, name: str, given: Any) -> tuple[Array, int | None]:
        if isinstance(given, jax.core.Tracer):
            return given, None
        if len(given.devices()) > 1:
            raise ValueError(f"{name} is spread over {len(given.devices())} devices, but must be on one")
        kind, ordinal = given.__dlpack_device__()
        if kind not in (DLPACK_CPU, DLPACK_CUDA):
            raise ValueError(
                f"{name} is on {given.sharding}, but must be in the memory of the CPU or a CUDA device"
            )
        return given, HOST if kind == DLPACK_CPU else ordinal

    # There are no doubles unless jax_enable_x64 is set.
    def other_element(self, dtype: Any) -> int | None:
        return (
            self.elements[jax.dtypes.canonicalize_dtype(self.dtypes[F64])] if self.is_integer(dtype) else None
        )

    def is_integer(self, dtype: Any) -> bool:
        return bool(jnp.issubdtype(dtype, jnp.integer) or dtype == jnp.bool_)

    # XLA packs a callback's operands, and copies one that is overwritten.
    def geometry(self, array: Array) -> Geometry:
        return array.shape, None, 1

    def contiguous(self, array: Array) -> Array:
        return array

    duplicate = contiguous

    def fill_where(self, array: Array, mask: Array, value: complex) -> Array:
        return jnp.where(mask, value, array)

    def failures(self, info: Array, systems: int) -> NDArray[Any] | None:
        if isinstance(info, jax.core.Tracer):
            raise TypeError("under jax.jit or jax.vmap a failed system cannot raise, so info must be True")
        return super().failures(info, systems)

    def run(self, job: Job, inputs: list[Array], place: int | None, device: str | None) -> list[Array]:
        # From inside the computation, an error would come late and as one of XLA's.
        if place is None:
            asked_for(device)
        else:
            job.launch(place, device)
        return list(self._compiled(job, device, *inputs))

    def _traced(self, job: Job, device: str | None, *given: Array) -> Any:
        problem = job.problem

        def whole(*arrays: Array) -> Any:
            inputs = list(arrays)
            self.make_copies(job, inputs)
            results = [jax.ShapeDtypeStruct(shape, self.dtypes[element]) for shape, element in job.outputs]
            if problem.overwrites:
                results.insert(0, jax.ShapeDtypeStruct(inputs[0].shape, inputs[0].dtype))
            aliases = {0: 0} if problem.overwrites else None
            return buffer_callback(
                functools.partial(_launch, job, device), results, input_output_aliases=aliases
            )(*inputs)

        # A mapped axis becomes the batch's first.
        def mapped(size: int, has_axis: Sequence[bool], *arrays: Array) -> Any:
            wider = problem._replace(batch=(size, *problem.batch))
            inputs = [
                jnp.expand_dims(array, range(1, 1 + len(wider.batch + operand.core) - array.ndim))
                if has
                else array
                for array, has, operand in zip(arrays, has_axis, problem.inputs)
            ]
            results = self._traced(Job(wider, job.element, *map(self.geometry, inputs)), device, *inputs)
            return results, [True] * len(results)

        call = custom_vmap(whole)
        call.def_vmap(mapped)
        return call(*given)
