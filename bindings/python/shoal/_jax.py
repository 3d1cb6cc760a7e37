"""JAX's arrays, and Shoal's operators as a primitive of JAX's."""

import functools
from collections.abc import Sequence
from typing import Any

import jax
import jax.numpy as jnp

from shoal import _versions

_versions.require("JAX", jax.__version__)

# ruff: noqa: E402
from jax.extend.core import Primitive
from jax.interpreters import ad, batching, mlir

from shoal import _derivatives, _devices, _xla
from shoal._devices import HOST
from shoal._job import F64
from shoal._library import Array, Library
from shoal._operator import WITH_PIVOTS, Operator, with_mapped_axis
from shoal._problems import Shape


class Jax(Library):
    name = "JAX"
    module = jnp
    differentiates = True

    def take(self, name: str, given: Any) -> tuple[Array, int | None]:
        if isinstance(given, jax.core.Tracer):
            return given, None
        device, *others = given.devices()
        if device.platform == "cpu":
            return given, HOST
        if not is_cuda(device) or given.sharding.memory_kind not in (None, "device"):
            raise ValueError(
                f"{name} is on {given.sharding}, but must be in the memory of the CPU or a CUDA device"
            )
        return given, None if others else device.local_hardware_id

    # There are no doubles unless jax_enable_x64 is set.
    def other_element(self, dtype: Any) -> int | None:
        return (
            self.elements[jax.dtypes.canonicalize_dtype(self.dtypes[F64])] if self.is_integer(dtype) else None
        )

    def is_integer(self, dtype: Any) -> bool:
        return bool(jnp.issubdtype(dtype, jnp.integer) or dtype == jnp.bool_)

    def detach(self, array: Array) -> Array:
        return jax.lax.stop_gradient(array)

    def fill_where(self, array: Array, mask: Array, value: complex) -> Array:
        return jnp.where(mask, value, array)

    def matmul(self, a: Array, b: Array) -> Array:
        return jnp.matmul(a, b, precision="highest")

    def summed_product(self, a: Array, b: Array) -> Array:
        # JAX will not guess where a sum over an explicitly sharded axis should go.
        sharding = jax.typeof(a).sharding
        whole = sharding.update(spec=jax.P()) if any(sharding.spec) else None
        return jnp.einsum("...mk,...kn->mn", a, b, precision="highest", out_sharding=whole)

    def apply(self, operator: Operator, inputs: list[Array], place: int | None = None) -> list[Array]:
        if place == HOST and operator.device is None:
            operator = operator._replace(device=_devices.default())
        # From inside the computation, an error would come late and as one of XLA's.
        if place is None:
            _devices.asked_for(operator.device)
        else:
            element = self.elements[inputs[0].dtype]
            _plan(operator, element, place, *(array.shape for array in inputs))
        is_known = not (operator.name in WITH_PIVOTS and isinstance(inputs[1], jax.core.Tracer))
        inputs = _varying_alike(self.as_int32(operator, inputs, place if is_known else None))
        outputs = list(_primitive.bind(*inputs, operator=operator._replace(raises="")))
        if operator.raises and not isinstance(outputs[-1], jax.core.Tracer) and outputs[-1].any():
            self.check(operator, operator.pose(*(array.shape for array in inputs)), outputs[-1])
        return outputs


library = Jax()


def is_cuda(device: Any) -> bool:
    return device.platform == "gpu" and "cuda" in device.client.platform_version.lower()


@functools.lru_cache(maxsize=1024)
def _plan(operator: Operator, element: int, place: int, *shapes: Shape) -> object:
    problem = operator.pose(*shapes)
    shared = _xla.sharing(problem, [jax.ShapeDtypeStruct(shape, library.dtypes[element]) for shape in shapes])
    return _xla.job_of(problem, element, shared).launch(place, operator.device)


def _varying_alike(inputs: list[Array]) -> list[Array]:
    """Inside jax.shard_map, an input that all shards share must get the sum of their gradients."""
    varying = [jax.typeof(array).manual_axis_type.varying for array in inputs]
    every = frozenset().union(*varying)
    return [
        array if own == every else jax.lax.pcast(array, tuple(every - own), to="varying")
        for array, own in zip(inputs, varying)
    ]


def _result_types(*inputs: Any, operator: Operator) -> list[Any]:
    return _xla.result_types(library, operator.pose(*(one.shape for one in inputs)), inputs)


@functools.partial(jax.jit, static_argnames="operator")
def _compiled(*inputs: Array, operator: Operator) -> Any:
    return _primitive.bind(*inputs, operator=operator)


def _evaluate(*inputs: Array, operator: Operator) -> Any:
    with jax.disable_jit(False):
        return _compiled(*inputs, operator=operator)


def _mapped(inputs: Sequence[Array], axes: Sequence[int | None], *, operator: Operator) -> Any:
    outputs = library.apply(operator, with_mapped_axis(jnp, operator, inputs, axes))
    return outputs, [0] * len(outputs)


def _zero_like(array: Array) -> Any:
    return ad.Zero(jax.typeof(array).to_tangent_aval())


def _with_tangents(inputs: Sequence[Array], given: Sequence[Any], *, operator: Operator) -> Any:
    tangents = [None if isinstance(tangent, ad.Zero) else tangent for tangent in given]
    if _derivatives.has_parts(operator, inputs):
        moving = {index: array for index, array in enumerate(inputs) if tangents[index] is not None}

        def whole(own: dict[int, Array]) -> list[Array]:
            arrays = [own.get(index, array) for index, array in enumerate(inputs)]
            return _derivatives.in_parts(library, operator, arrays)

        outputs, found = jax.jvp(whole, (moving,), ({index: tangents[index] for index in moving},))
        found = [None if tangent.dtype == jax.dtypes.float0 else tangent for tangent in found]
    else:
        outputs = _primitive.bind(*inputs, operator=operator)
        found = _derivatives.rule_for(operator)(library, operator, inputs, outputs).forward(tangents)
    found = [*found, *[None] * (len(outputs) - len(found))]
    return outputs, [_zero_like(output) if own is None else own for output, own in zip(outputs, found)]


def _summed_to(array: Array, like: Any) -> Array:
    extra = array.ndim - like.ndim
    axes = [extra + axis for axis, size in enumerate(like.shape) if size == 1]
    return array.sum((*range(extra), *axes)).reshape(like.shape) if array.shape != like.shape else array


def _transposed(cotangents: Sequence[Any], *inputs: Any, operator: Operator) -> list[Any]:
    """Of a product in one factor, or of a solve in b. It is the adjoint but for the conjugates."""
    wanted = [ad.is_undefined_primal(array) for array in inputs]
    rule = _derivatives.rule_for(operator)
    if operator.forms or not rule.is_linear_in(wanted):
        raise NotImplementedError(f"Shoal cannot transpose {operator.name} in these arguments")
    if isinstance(cotangents[0], ad.Zero):
        return [None] * len(inputs)
    known = [array.aval if is_wanted else array for array, is_wanted in zip(inputs, wanted)]
    place = wanted.index(True)
    gradient = rule(library, operator, known, ()).backward([cotangents[0].conj()], wanted)[place]
    return [_summed_to(gradient.conj(), array.aval) if own else None for array, own in zip(inputs, wanted)]


_primitive = Primitive("shoal")
_primitive.multiple_results = True
_primitive.def_abstract_eval(_result_types)
_primitive.def_impl(_evaluate)
batching.primitive_batchers[_primitive] = _mapped
ad.primitive_jvps[_primitive] = _with_tangents
ad.primitive_transposes[_primitive] = _transposed
mlir.register_lowering(_primitive, functools.partial(_xla.lower, library, False), platform="cpu")
mlir.register_lowering(_primitive, functools.partial(_xla.lower, library, True), platform="cuda")
