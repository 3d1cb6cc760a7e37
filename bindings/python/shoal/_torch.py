"""PyTorch's tensors."""

from collections.abc import Sequence
from typing import Any

import torch
from numpy.typing import NDArray
from torch.autograd import forward_ad
from torch.utils.dlpack import to_dlpack

from shoal._job import Geometry
from shoal._library import Array, Library

INTEGERS = {getattr(torch, f"{sign}int{bits}") for sign in ("", "u") for bits in (8, 16, 32, 64)} | {
    torch.bool
}


def _is_wrapper(tensor: Any) -> bool:
    kind = type(tensor)
    if kind is not torch.Tensor and kind.__torch_dispatch__ is not torch.Tensor.__torch_dispatch__:
        return True
    return bool(torch._C._functorch.is_functorch_wrapped_tensor(tensor))


class PyTorch(Library):
    name = "PyTorch"
    module = torch
    dtypes = (torch.float32, torch.float64, torch.complex64, torch.complex128, torch.int32)

    # A trace would record that the results are allocated, but not the kernel that fills them.
    def check_caller(self) -> None:
        tracing = torch._C._is_tracing()
        # make_fx works through a mode. Without one, neither the slow import nor the slow query is needed.
        if torch._C._len_torch_dispatch_stack() or torch._C._len_torch_function_stack():
            from torch.fx.experimental.proxy_tensor import get_proxy_mode

            tracing = tracing or get_proxy_mode() is not None
        if tracing:
            raise RuntimeError(
                "PyTorch is tracing, and cannot record Shoal's kernels: call it outside the traced function"
            )

    def take(self, name: str, given: Any) -> tuple[Array, int]:
        if not (given.is_cuda or given.is_cpu):
            raise ValueError(f"{name} is on {given.device}, but must be on the CPU or a CUDA device")
        if given.layout != torch.strided or given.is_nested:
            raise TypeError(f"{name} is sparse or nested, but must be a dense tensor")
        if _is_wrapper(given):
            raise TypeError(
                f"{name} has no memory of its own, but must be a plain tensor:"
                " not a masked or fake one, nor one inside torch.func"
            )
        if given.requires_grad:
            if torch.is_grad_enabled():
                raise ValueError(
                    f"{name} requires a gradient, which Shoal does not give: pass {name}.detach()"
                )
            given = given.detach()
        if forward_ad._current_level >= 0 and forward_ad.unpack_dual(given).tangent is not None:
            raise ValueError(f"{name} has a tangent, but Shoal gives no gradients: pass {name}.detach()")
        # DLPack would export the memory of a lazy conjugate or negation, not its values.
        if given.is_conj() or given.is_neg():
            given = given.resolve_conj().resolve_neg()
        return given, given.get_device()

    def is_integer(self, dtype: Any) -> bool:
        return dtype in INTEGERS

    def cast(self, array: Array, dtype: Any) -> Array:
        return array.to(dtype)

    def geometry(self, array: Array) -> Geometry:
        return array.shape, array.stride(), 1

    def empty(self, like: Array, shape: Sequence[int], dtype: Any) -> Array:
        return like.new_empty(shape, dtype=dtype)

    def duplicate(self, array: Array) -> Array:
        return array.clone(memory_format=torch.contiguous_format)

    def contiguous(self, array: Array) -> Array:
        return array.contiguous()

    def fill_where(self, array: Array, mask: Array, value: complex) -> Array:
        return array.masked_fill_(mask, value)

    # A tenth of the time of Tensor.__dlpack__, which also refuses a GPU that is not the current one.
    # Tensor.conj only sets a flag, which the caller's other libraries would not see.
    def adjoint(self, array: Array) -> Array:
        return array.conj().resolve_conj().mT

    def export(self, array: Array) -> object:
        return to_dlpack(array)

    # What Triton's launcher calls: torch.cuda.current_stream takes as long as a launch.
    def stream(self, gpu: int) -> int:
        return int(torch._C._cuda_getCurrentRawStream(gpu))

    def to_numpy(self, array: Array) -> NDArray[Any]:
        return super().to_numpy(array.cpu().numpy())
