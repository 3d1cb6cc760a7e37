"""What is peculiar to PyTorch, CuPy and JAX: above all, their streams."""

import concurrent.futures
import importlib

import numpy as np
import pytest
from support import adjoint, only, random, regular

import shoal

A, B = regular(7, 3, 3), random(7, 3, 2)
X = np.linalg.solve(A, B)

# Keeps a stream busy for about half a second, while the host queues work behind it.
BUSY_CYCLES = 10**9
BUSY_KERNEL = """extern "C" __global__ void busy(long long cycles) {
  for (long long start = clock64(); clock64() - start < cycles;) {}
}"""


def solve_behind(side, stream, keep_busy, is_idle):
    """On any stream but the current one, the solve would run before its matrices are written."""

    def write_and_solve():
        a[...] = source
        return side.solve(a, b, info=True)

    with stream:
        source, a, b = side.put(A), side.put(np.zeros_like(A)), side.put(B)
        # The first calls load kernels and allocate, either of which may wait.
        keep_busy(1)
        write_and_solve()
        a[...] = 0
        keep_busy(BUSY_CYCLES)
        x, info = write_and_solve()
        assert not is_idle(), "a call with info=True waited"
        side.check(x, X)
        side.check(info, np.zeros(7, np.int32))

        keep_busy(BUSY_CYCLES // 10)
        a[5] = 0
        with pytest.raises(np.linalg.LinAlgError, match="system 5"):
            side.solve(a, b)


@only("torch_gpu")
def test_pytorchs_current_stream_is_used_and_not_awaited(side):
    stream = side.module.cuda.Stream()
    solve_behind(side, stream, side.module.cuda._sleep, stream.query)


@only("cupy_gpu")
def test_cupys_current_stream_is_used_and_not_awaited(side):
    stream = side.module.cuda.Stream(non_blocking=True)
    busy = side.module.RawKernel(BUSY_KERNEL, "busy")
    solve_behind(side, stream, lambda cycles: busy((1,), (1,), (np.int64(cycles),)), lambda: stream.done)


@only("torch_gpu")
def test_a_graph_can_capture_a_call_with_info(side):
    a, b = side.put(A), side.put(B)
    side.solve(a, b)
    graph = side.module.cuda.CUDAGraph()
    with side.module.cuda.graph(graph):
        x, _ = side.solve(a, b, info=True)
    b *= 2
    graph.replay()
    side.check(x, 2 * X)


def test_threads_can_call_at_once(side):
    with concurrent.futures.ThreadPoolExecutor(4) as pool:
        solutions = pool.map(lambda k: side.solve(side.put(A), side.put(k * B)), range(16))
    for k, x in enumerate(solutions):
        side.check(x, k * X)


@only("torch_host", "torch_gpu")
def test_lazy_conjugates_and_negations_are_resolved(side):
    a, b = regular(7, 3, 3, dtype=complex), random(7, 3, 2, dtype=complex)
    side.check(
        side.solve(side.put(adjoint(a)).mH.contiguous().conj(), side.put(b).conj()),
        np.linalg.solve(a, b).conj(),
    )
    side.check(side.solve(side.put(A), side.module._neg_view(side.put(B))), -X)


@only("torch_host", "torch_gpu")
def test_a_plain_function_has_a_gradient(side):
    a, b = side.put(A), side.module.nn.Parameter(side.put(B))
    side.solve(a, b).sum().backward()
    side.check(b.grad, np.linalg.solve(adjoint(A), np.ones_like(B)))


@only("torch_host")
def test_tensors_with_no_dense_memory_are_refused(side):
    with pytest.raises(TypeError, match="^a is sparse"):
        side.inv(side.put(A).to_sparse())
    with pytest.raises(ValueError, match="^a is on meta"):
        side.inv(side.put(A).to("meta"))


@only("torch_host", "torch_gpu")
@pytest.mark.filterwarnings("ignore:.*torch.jit.trace")
@pytest.mark.parametrize("tracer", ["jit", "real", "pre_dispatch", "fake", "symbolic", "export"])
def test_a_trace_keeps_the_kernel(side, tracer):
    torch = side.module
    make_fx = importlib.import_module("torch.fx.experimental.proxy_tensor").make_fx

    class Solver(torch.nn.Module):
        def forward(self, a, b):
            return side.solve(a, b)

    solver, arguments = Solver(), (side.put(A), side.put(B))
    if tracer == "jit":
        traced = torch.jit.trace(solver, arguments, check_trace=False)
    elif tracer == "export":
        traced = torch.export.export(solver, arguments, strict=False).module()
    elif tracer == "pre_dispatch":
        traced = make_fx(solver, pre_dispatch=True)(*arguments)
    else:
        traced = make_fx(solver, tracing_mode=tracer)(*arguments)
    side.check(traced(side.put(A), side.put(2 * B)), 2 * X)
    with (
        pytest.raises(np.linalg.LinAlgError, match="^a of system 0 is singular")
        if tracer != "jit"
        else pytest.raises(RuntimeError, match="is singular")
    ):
        traced(side.put(0 * A), side.put(B))


@only("torch_host", "torch_gpu")
def test_a_plain_function_compiles_into_one_graph(side):
    options = side.options

    def solve(a, b):
        return shoal.solve(a, b, shift=(0, 2), **options) * 2, shoal.inv(a, info=True, **options)[0]

    compiled = side.module.compile(solve, backend="aot_eager", fullgraph=True)
    for k in 1, 2:
        x, inverse = compiled(side.put(A), side.put(k * B))
        side.check(x, k * X)
        side.check(inverse, np.linalg.inv(A))


@only("torch_host")
@pytest.mark.filterwarnings("ignore:.*MaskedTensor", "ignore:.*is not implemented in __torch_dispatch__")
def test_a_masked_tensor_is_refused(side):
    a = side.put(A)
    with pytest.raises(TypeError):
        side.inv(side.module.masked.masked_tensor(a, a > 0))


@only("jax_host", "jax_gpu")
def test_a_call_under_jit_is_ordered_with_the_work_around_it(side):
    jax = side.module

    def steps(a, b):
        return jax.lax.scan(lambda x, _: (side.solve(2 * a, a @ x, info=True)[0] + x, None), b, length=4)[0]

    side.check(jax.jit(steps)(side.put(A), side.put(B)) / 1.5**4, B)


@only("jax_host", "jax_gpu")
def test_under_jit_a_failed_system_is_nan_and_does_not_raise(side):
    a, expected = A.copy(), X.copy()
    a[2], expected[2] = 0, np.nan
    side.check(side.module.jit(side.solve)(side.put(a), side.put(B)), expected)
    assert np.isnan(side.get(side.module.jit(side.cholesky)(side.put(a)))[2]).all()


@only("jax_host", "jax_gpu")
def test_vmap_adds_to_the_batch(side):
    def solve(a, b):
        return side.solve(a, b, info=True)[0]

    vmap, vectors = side.module.vmap, random(4, 3)
    side.check(vmap(solve)(side.put(A), side.put(B)), X)
    expected = np.einsum("kij,vj->vki", np.linalg.inv(A), vectors)
    side.check(vmap(solve, (None, 0))(side.put(A), side.put(vectors)), expected)
    side.check(vmap(vmap(solve, (0, None)), (None, 0))(side.put(A), side.put(vectors)), expected)


@only("jax_host", "jax_gpu")
def test_without_x64_integers_become_float32(side):
    a, b = A.astype(np.int32), B.astype(np.float32)
    with side.module.enable_x64(False):
        side.check(side.solve(side.put(a), side.put(b)), np.linalg.solve(a, b).astype(np.float32))
