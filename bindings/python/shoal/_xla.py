"""Lowers an operator to a custom call of XLA's foreign function interface, which xla.cpp answers."""

import math
from collections.abc import Sequence
from typing import Any

import jax
import jax.numpy as jnp
from jax.extend.core import Primitive
from jax.interpreters import mlir

from shoal import _core, _devices
from shoal._job import Job, element_of
from shoal._library import Array, Library
from shoal._operator import Operator, results_of
from shoal._problems import Problem, Shape

# Exported programs hold these names, so a change in the attribute's text needs new ones. XLA splits a call of
# the first by its batch axes, which every buffer must then have.
_BATCHED, _SHARING = "shoal_batched_v1", "shoal_sharing_v1"

for _target in _BATCHED, _SHARING:
    jax.ffi.register_ffi_target(_target, _core.xla_cpu, "cpu")
    # Planning comes first, so that it is never inside the capture of a command buffer.
    jax.ffi.register_ffi_target(_target, {"initialize": _core.xla_cuda, "execute": _core.xla_cuda}, "CUDA")
jax.ffi.register_ffi_target_as_batch_partitionable(_BATCHED)


def export_checks() -> list[Any]:
    """The `disabled_checks` with which jax.export takes Shoal's custom calls."""
    return [jax.export.DisabledSafetyCheck.custom_call(target) for target in (_BATCHED, _SHARING)]


def _own_batch(array: Any, core: Shape) -> Shape:
    return tuple(array.shape[: array.ndim - len(core)])


def job_of(problem: Problem, element: int, shared: Sequence[bool]) -> Job:
    """One for every batch, whose size the handler takes from the buffers. XLA packs those."""
    shapes = [one.core if is_shared else (2, *one.core) for one, is_shared in zip(problem.inputs, shared)]
    job = Job(problem._replace(batch=(2,)), element, *((shape, None, 1, None) for shape in shapes))
    if job.limit_passed is not None:
        raise job.too_large()
    return job


def sharing(problem: Problem, inputs: Sequence[Any]) -> list[bool]:
    """Whether each input is the same for all of several systems."""
    owns = [_own_batch(array, operand.core) for array, operand in zip(inputs, problem.inputs)]
    return [
        not problem.overwrites and own != problem.batch and all(size == 1 for size in own) for own in owns
    ]


def result_types(library: Library, problem: Problem, inputs: Sequence[Any]) -> list[Any]:
    """Their batch axes are sharded as those of the inputs are."""
    axes: list[Any] = [None] * len(problem.batch)
    for given, operand in zip(inputs, problem.inputs):
        own = len(_own_batch(given, operand.core))
        for axis, names in enumerate(tuple(given.sharding.spec)[:own], len(axes) - own):
            axes[axis] = axes[axis] or names
    like = next((given for given in inputs if not given.sharding.mesh.empty), inputs[0])
    element = library.elements[inputs[0].dtype]
    library.check_types(problem, inputs)
    return [
        like.update(
            shape=problem.batch + result.core,
            dtype=library.dtypes[element_of(problem, result, element)],
            weak_type=False,
            sharding=like.sharding.update(spec=jax.P(*axes, *[None] * len(result.core))),
        )
        for result in results_of(problem)
    ]


def _attribute(job: Job, batch_axes: int, worker: int) -> str:
    """See xla.hpp."""
    named = dict(zip(job.exported, job.operands))
    inputs = len(job.problem.inputs)
    taken = [index for index, operand in enumerate(job.problem.inputs) if operand.name]
    buffers = [-1, 0] if job.problem.overwrites else taken
    buffers += range(inputs, inputs + len(job.problem.outputs))
    words = [
        batch_axes,
        worker,
        job.alpha,
        *(word for index in buffers for word in named.get(index, (None, None))[:2]),
    ]
    return job.text + "\n" + " ".join("-" if word is None else str(word) for word in words)


def _sharding_rule(batch_axes: int, inputs: Sequence[Any], outputs: Sequence[Any]) -> Any:
    """Tells the Shardy partitioner that the buffers share their batch axes, and that no other can be split."""
    sizes = list(outputs[0].shape[:batch_axes])

    def name(factor: int) -> str:
        return chr(ord("i") + factor) if factor < 18 else f"z_{factor - 17}"

    def factors(buffer: Any) -> str:
        first = len(sizes)
        sizes.extend(buffer.shape[batch_axes:])
        return f"[{', '.join(map(name, (*range(batch_axes), *range(first, len(sizes)))))}]"

    rule = "->".join(f"({', '.join(map(factors, side))})" for side in (inputs, outputs))
    if sizes:
        rule += f" {{{', '.join(f'{name(factor)}={size}' for factor, size in enumerate(sizes))}}}"
    if len(sizes) > batch_axes:
        rule += f" need_replication={{{', '.join(map(name, range(batch_axes, len(sizes))))}}}"
    return mlir.ir.Attribute.parse(f"#sdy.op_sharding_rule<{rule}, custom>")


def _lower_call(
    context: Any, *inputs: Any, types: object, text: str, batch_axes: int, shares: bool, overwrites: bool
) -> Any:
    fixed = all(isinstance(size, int) for size in context.avals_out[0].shape)
    splits = fixed and batch_axes > 0 and not shares
    attributes = {}
    if splits:
        attributes["mhlo.frontend_attributes"] = mlir.ir_attribute({"num_batch_dims": str(batch_axes)})
        attributes["sdy.sharding_rule"] = _sharding_rule(batch_axes, context.avals_in, context.avals_out)
    lower = jax.ffi.ffi_lowering(
        _BATCHED if splits else _SHARING,
        operand_output_aliases={0: 0} if overwrites else {},
        extra_attributes=attributes,
    )
    return lower(context, *inputs, job=text)


_custom_call = Primitive("shoal_custom_call")
_custom_call.multiple_results = True
_custom_call.def_abstract_eval(lambda *_, types, **__: types)
mlir.register_lowering(_custom_call, _lower_call)


def lower(library: Library, on_gpu: bool, context: Any, *given: Any, operator: Operator) -> Any:
    if on_gpu and _devices.asked_for(operator.device) == _devices.HOST:
        raise ValueError("device is 'host', but JAX has put the arrays on a GPU")
    worker = 0 if on_gpu else _devices.asked_for(operator.device or _devices.default()) or 0
    problem = operator.pose(*(one.shape for one in context.avals_in))
    shared = sharing(problem, context.avals_in)
    if getattr(context.module_context.axis_context, "num_devices", None) != 1:
        shared = [False] * len(shared)
    job = job_of(problem, library.elements[context.avals_in[0].dtype], shared)
    # A matrix that the batch shares is stored by columns.
    transposed = {index for index, _ in job.copies if shared[index]}

    def compute(*arrays: Array) -> list[Array]:
        inputs = []
        for index, (array, operand) in enumerate(zip(arrays, problem.inputs)):
            if operand.name and shared[index]:
                array = array.reshape(operand.core)
                inputs.append(array.T if index in transposed else array)
            elif operand.name:
                inputs.append(jnp.broadcast_to(array, problem.batch + operand.core))
        outputs = _custom_call.bind(
            *inputs,
            types=tuple(context.avals_out),
            text=_attribute(job, len(problem.batch), worker),
            batch_axes=len(problem.batch),
            shares=any(shared),
            overwrites=problem.overwrites,
        )
        return _completed(operator, problem, arrays[-1], list(outputs))

    return mlir.lower_fun(compute)(context, *given)


def _completed(operator: Operator, problem: Problem, mask: Array, outputs: list[Array]) -> list[Array]:
    """With what the kernel does not write, which XLA fuses into whatever reads the outputs."""
    if operator.masked:
        wanted = [(mask != 0)[(..., *[None] * len(result.core))] for result in results_of(problem)]
        return [jnp.where(own, output, 0) for own, output in zip(wanted, outputs)]
    if operator.name == "cholesky":
        factor, info = outputs
        nan = complex(math.nan, math.nan) if jnp.iscomplexobj(factor) else math.nan
        return [jnp.where((info != 0)[..., None, None], nan, factor), info]
    return outputs
