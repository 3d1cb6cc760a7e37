"""PyTorch's tensors, and Shoal's operators as PyTorch's.

Every call goes through PyTorch's dispatcher, as `torch.ops.shoal.NAME(inputs, settings)`, so whatever traces
PyTorch sees it. torch.library.custom_op would give no forward derivatives and none under torch.func, so each
operator has its own kernels for autograd and for torch.func, which lead to the same derivatives.
"""

import ast
import functools
from collections.abc import Callable, Sequence
from operator import methodcaller
from typing import Any

import torch
from numpy.typing import NDArray
from torch.autograd.forward_ad import unpack_dual

from shoal import _derivatives, _versions
from shoal._job import Geometry, element_of
from shoal._library import Array, Library
from shoal._operator import POSES, Operator, results_of, with_mapped_axis

_versions.require("PyTorch", torch.__version__)

INTEGERS = {getattr(torch, f"{sign}int{bits}") for sign in ("", "u") for bits in (8, 16, 32, 64)} | {
    torch.bool
}


# torch.cuda.current_stream takes longer than a launch, and torch.accelerator's stream has no handle.
@functools.lru_cache(maxsize=256)
def _handle_of(stream: Any) -> int:
    return int(torch.cuda.current_stream(stream.device_index).cuda_stream)


class PyTorch(Library):
    name = "PyTorch"
    module = torch
    dtypes = (torch.float32, torch.float64, torch.complex64, torch.complex128, torch.int32)
    differentiates = True

    def take(self, name: str, given: Any) -> tuple[Array, int]:
        if not (given.is_cuda or given.is_cpu):
            raise ValueError(f"{name} is on {given.device}, but must be on the CPU or a CUDA device")
        if given.layout != torch.strided or given.is_nested:
            raise TypeError(f"{name} is sparse or nested, but must be a dense tensor")
        return given, given.get_device()

    def is_integer(self, dtype: Any) -> bool:
        return dtype in INTEGERS

    def cast(self, array: Array, dtype: Any) -> Array:
        return array.to(dtype)

    def geometry(self, array: Array) -> Geometry:
        return array.shape, array.stride(), 1, array.dtype

    def empty(self, like: Array, shape: Sequence[int], dtype: Any) -> Array:
        return like.new_empty(shape, dtype=dtype)

    def allocator(self, like: Array, shape: Sequence[int], dtype: Any) -> Callable[[Array], Array]:
        # PyTorch is quickest to parse separate sizes, and no keyword.
        if shape and dtype == like.dtype:
            return methodcaller("new_empty", *shape)
        return methodcaller("new_empty", shape, dtype=dtype)

    def counter(self, like: Array, place: int) -> tuple[int, Callable[[], int]]:
        if place < 0:
            return super().counter(like, place)
        # In pinned memory, which the GPU touches only for a failure, it need not be fetched.
        counter = torch.zeros((), dtype=torch.int32, device="cpu", pin_memory=True)
        value = counter.numpy()

        def read() -> int:
            torch.accelerator.current_stream(place).synchronize()
            return int(value)

        return counter.data_ptr(), read

    def is_by_columns(self, array: Array) -> bool:
        strides = array.stride()
        return bool(strides[-2] == 1 and strides[-1] > 1)

    def zeros(self, like: Array, shape: Sequence[int], dtype: Any) -> Array:
        return torch.zeros(shape, dtype=dtype, device=like.device)

    def full(self, like: Array, shape: Sequence[int], value: complex, dtype: Any) -> Array:
        return torch.full(shape, value, dtype=dtype, device=like.device)

    def identity(self, like: Array, rows: int, columns: int) -> Array:
        return torch.eye(rows, columns, dtype=like.dtype, device=like.device)

    def detach(self, array: Array) -> Array:
        return array.detach()

    def duplicate(self, array: Array) -> Array:
        return array.clone(memory_format=torch.contiguous_format)

    def contiguous(self, array: Array) -> Array:
        return array.contiguous()

    def fill_where(self, array: Array, mask: Array, value: complex) -> Array:
        # masked_fill is quicker to call, but goes over the array twice, which tells for whole matrices.
        return (
            array.masked_fill(mask, value) if mask.shape == array.shape else torch.where(mask, value, array)
        )

    # Tensor.conj only sets a flag, which the caller's other libraries would not see.
    def adjoint(self, array: Array) -> Array:
        return array.conj().resolve_conj().mT

    address = staticmethod(torch.Tensor.data_ptr)

    def stream(self, gpu: int) -> int:
        return _handle_of(torch.accelerator.current_stream(gpu))

    def to_numpy(self, array: Array) -> NDArray[Any]:
        return super().to_numpy(array.cpu().numpy())

    def apply(self, operator: Operator, inputs: list[Array], place: int | None = None) -> list[Array]:
        name, option, shifted, masked, device, raises = operator
        outputs: list[Array] = OPERATORS[name](inputs, settings(option, shifted, masked, device, raises))
        return outputs

    def bound(self, operator: Operator) -> Callable[[list[Array]], list[Array]]:
        registered, text = OPERATORS[operator.name], settings(*operator[1:])
        return lambda inputs: registered(inputs, text)


library = PyTorch()


def settings(
    option: object = None,
    shifted: bool = False,
    masked: bool = False,
    device: str | None = None,
    raises: str = "",
) -> str:
    """All of an Operator but its name, in a type that PyTorch's graphs can hold."""
    return f"{option!r}, {shifted!r}, {masked!r}, {device!r}, {raises!r}"


@functools.cache
def _parsed(name: str, text: str) -> Operator:
    return Operator(name, *ast.literal_eval(text))


def _execute(operator: Operator, inputs: list[Array]) -> list[Array]:
    place = inputs[0].get_device()
    for one in inputs:
        if one.get_device() != place:
            raise ValueError(f"shoal::{operator.name} got tensors on {inputs[0].device} and on {one.device}")
    return library.execute(operator, inputs, place)


def _keep(context: Any, operator: Operator, inputs: Sequence[Array], outputs: Sequence[Array]) -> None:
    rule = _derivatives.rule_for(operator)
    kept = rule.kept(inputs, outputs)
    context.point = rule, operator, len(inputs)
    context.save_for_backward(*kept)
    context.save_for_forward(*kept)
    context.set_materialize_grads(False)
    if isinstance(operator.option, str) and "rcond" in operator.option:
        context.mark_non_differentiable(outputs[-2])


class _Derivatives(torch.autograd.Function):  # type: ignore[misc]
    """Its first argument is an operator, and the others are the inputs."""

    @staticmethod
    def backward(context: Any, *gradients: Array) -> tuple[Array, ...]:
        rule, operator, count = context.point
        found: Sequence[Array] = ()
        if gradients[0] is not None or any(gradient is not None for gradient in gradients):
            kept = context.saved_tensors
            found = rule(library, operator, kept[:count], kept[count:]).backward(
                gradients, context.needs_input_grad[1:]
            )
        return None, *found, *[None] * (count - len(found))

    @staticmethod
    def jvp(context: Any, *tangents: Array) -> tuple[Array, ...]:
        rule, operator, count = context.point
        # PyTorch turns forward derivatives off here, so an outer torch.func.jvp would take the result for a
        # constant. Leaving inference mode turns them on, and then this level's own must be dropped.
        records = torch.is_grad_enabled()
        with torch.inference_mode(False), torch.set_grad_enabled(records):
            kept = [None if one is None else unpack_dual(one).primal for one in context.saved_tensors]
            found = rule(library, operator, kept[:count], kept[count:]).forward(tangents[1:])
        return *found, *[None] * (len(kept) - count - len(found))


class _Recorded(_Derivatives):
    """For autograd alone, as a Function with setup_context takes twice as long to call.

    Its operator comes with what computes it below autograd.
    """

    @staticmethod
    def forward(context: Any, work: tuple[Operator, Any], *inputs: Array) -> tuple[Array, ...]:
        operator, compute = work
        outputs = compute(operator, list(inputs))
        _keep(context, operator, inputs, outputs)
        return tuple(outputs)


class _Transformed(_Derivatives):
    """For torch.func. Its operator comes as a name and settings."""

    @staticmethod
    def forward(work: tuple[str, str], *inputs: Array) -> tuple[Array, ...]:
        return tuple(OPERATORS[work[0]](list(inputs), work[1]))

    @staticmethod
    def setup_context(context: Any, arguments: Sequence[Any], outputs: Sequence[Array]) -> None:
        _keep(context, _parsed(*arguments[0]), arguments[1:], outputs)

    @staticmethod
    def vmap(_: Any, axes: Sequence[Any], work: tuple[str, str], *inputs: Array) -> tuple[Any, int]:
        operator = _parsed(*work)
        return tuple(library.apply(operator, with_mapped_axis(torch, operator, inputs, axes[1:]))), 0


_Compute = Callable[[Operator, list[Array]], list[Array]]

# For each set of dispatch keys that the autograd kernel has met, what computes the result below it.
_below: dict[int, _Compute] = {}


def _computing_below(keys: Any) -> _Compute:
    rest = keys.remove(keys.highestPriorityTypeId())

    def redispatch(operator: Operator, inputs: list[Array]) -> list[Array]:
        return list(OPERATORS[operator.name].redispatch(rest, inputs, settings(*operator[1:])))

    # Where the kernel itself comes next, that saves a third of a small call's time.
    compute = _execute if rest.highestPriorityTypeId().name in ("CPU", "CUDA") else redispatch
    return _below.setdefault(keys.raw_repr(), compute)


def _under_autograd(name: str, keys: Any, inputs: list[Array], text: str) -> Sequence[Array]:
    operator = _parsed(name, text)
    compute = _below.get(keys.raw_repr()) or _computing_below(keys)
    records = torch.is_grad_enabled()
    for one in inputs:
        if records and one.requires_grad or unpack_dual(one).tangent is not None:
            if _derivatives.has_parts(operator, inputs):
                return _derivatives.in_parts(library, operator, inputs)
            return list(_Recorded.apply((operator, compute), *inputs))
    return compute(operator, inputs)


def _under_transforms(name: str, inputs: list[Array], text: str) -> Sequence[Array]:
    operator = _parsed(name, text)
    if _derivatives.has_parts(operator, inputs):
        return _derivatives.in_parts(library, operator, inputs)
    return list(_Transformed.apply((name, text), *inputs))


def _on_device(name: str, inputs: list[Array], text: str) -> list[Array]:
    return _execute(_parsed(name, text), inputs)


def _shapes_alone(name: str, inputs: list[Array], text: str) -> list[Array]:
    problem = _parsed(name, text).pose(*(tuple(one.shape) for one in inputs))
    like, element = inputs[0], library.elements[inputs[0].dtype]
    return [
        library.empty(like, problem.batch + result.core, library.dtypes[element_of(problem, result, element)])
        for result in results_of(problem)
    ]


def _under_vectorize(name: str, inputs: list[Array], text: str) -> list[Array]:
    """torch.autograd's `vectorize` and `is_grads_batched` loop over an operator only if it has no lists."""
    count = len(results_of(_parsed(name, text).pose(*(tuple(one.shape) for one in inputs))))
    padded = [*inputs, *inputs[:1] * (_MOST_INPUTS - len(inputs))]
    return [torch.ops.shoal.one_output(name, text, len(inputs), index, *padded) for index in range(count)]


def _one_output(name: str, text: str, count: int, index: int, *padded: Array) -> Array:
    return OPERATORS[name](list(padded[:count]), text)[index]


_MOST_INPUTS = 5
_registry = torch.library.Library("shoal", "DEF")
_tensors = ", ".join(f"Tensor input{index}" for index in range(_MOST_INPUTS))
_registry.define(f"one_output(str name, str settings, int count, int index, {_tensors}) -> Tensor")
_registry.impl("one_output", _one_output, "CompositeImplicitAutograd")


def _register(name: str) -> Any:
    _registry.define(
        f"{name}(Tensor[] inputs, str settings) -> Tensor[]", tags=(torch.Tag.pt2_compliant_tag,)
    )
    for key in "CPU", "CUDA":
        _registry.impl(name, functools.partial(_on_device, name), key)
    _registry.impl(name, functools.partial(_under_autograd, name), "Autograd", with_keyset=True)
    _registry.impl(name, functools.partial(_under_transforms, name), "FuncTorchDynamicLayerFrontMode")
    _registry.impl(name, functools.partial(_under_vectorize, name), "Batched")
    torch.library.register_fake(f"shoal::{name}", functools.partial(_shapes_alone, name), lib=_registry)
    return getattr(torch.ops.shoal, name).default


OPERATORS = {name: _register(name) for name in POSES}
