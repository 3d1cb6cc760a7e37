"""shoal.torch as torch.linalg, and the operators under PyTorch's tracers and compilers."""

import importlib
import io

import numpy as np
import pytest
from cases import COMMON, block_system, positive, shaped, system
from support import only


torch = pytest.importorskip("torch")
linalg = pytest.importorskip("shoal.torch")
operators = pytest.importorskip("shoal._torch")

pytestmark = [pytest.mark.usefixtures("on_host"), pytest.mark.filterwarnings("ignore:.*torch.jit.script")]
both = only("torch_host", "torch_gpu")


def tensors(side):
    return tuple(map(side.put, system("complex128")))


def every_function(linalg, a, b):
    p = positive(a)
    factors = linalg.lu_factor(a)
    return {
        "cholesky": linalg.cholesky(p),
        "cholesky_ex": linalg.cholesky_ex(p),
        "det": linalg.det(a),
        "eigh": linalg.eigh(p),
        "eigvalsh": linalg.eigvalsh(p),
        "inv": linalg.inv(a),
        "inv_ex": linalg.inv_ex(a),
        "lstsq": linalg.lstsq(a, b, driver="gels"),
        "lu_factor": factors,
        "lu_factor_ex": linalg.lu_factor_ex(a),
        "lu_solve": linalg.lu_solve(*factors, b),
        "matmul": linalg.matmul(a, b),
        "pinv": linalg.pinv(a),
        "qr": linalg.qr(a),
        "slogdet": linalg.slogdet(a),
        "solve": linalg.solve(a, b),
        "solve_ex": linalg.solve_ex(a, b),
        "solve_triangular": linalg.solve_triangular(p, b, upper=False),
        "svd": linalg.svd(a, False),
        "svdvals": linalg.svdvals(a),
    }


@both
def test_results_have_pytorchs_types_and_shapes(side):
    def outline(result):
        parts = result if isinstance(result, tuple) else [result]
        return type(result), [(part.shape, part.dtype, part.device) for part in parts]

    with linalg.fallbacks() as calls:
        ours, theirs = (every_function(module, *tensors(side)) for module in (linalg, torch.linalg))
    assert not calls and {*ours, "LinAlgError", "fallbacks"} == {*linalg.__all__}
    assert {name: outline(ours[name]) for name in ours} == {name: outline(theirs[name]) for name in theirs}
    assert linalg.norm is torch.linalg.norm


@both
def test_every_function_compiles_into_one_graph(side):
    compiled = torch.compile(lambda a, b: every_function(linalg, a, b), fullgraph=True, backend="eager")
    torch.testing.assert_close(
        compiled(*tensors(side)), every_function(linalg, *tensors(side)), rtol=0, atol=0
    )


def loss(a, b):
    x = linalg.solve_ex(a, linalg.matmul(a, a) + b).result
    return x.real.square().sum() + linalg.svdvals(x).sum()


@both
@pytest.mark.parametrize("backend", ["aot_eager", pytest.param("inductor", marks=pytest.mark.wide)])
def test_a_compiled_gradient_serves_every_batch(side, backend):
    compiled = torch.compile(loss, fullgraph=True, dynamic=True, backend=backend)
    for copies in 1, 2:
        dtype = "float64" if backend == "inductor" else "complex128"
        a, b = (side.put(one).repeat(copies, 1, 1).requires_grad_() for one in system(dtype))
        torch.testing.assert_close(*(torch.autograd.grad(own(a, b), (a, b)) for own in (compiled, loss)))


@both
def test_an_exported_program_keeps_its_derivatives(side):
    class Solver(torch.nn.Module):
        def forward(self, a, b):
            return linalg.solve(a, b)

    (a, b), batch, file = tensors(side), {0: torch.export.Dim("batch")}, io.BytesIO()
    torch.export.save(torch.export.export(Solver(), (a, b), dynamic_shapes=(batch, batch)), file)
    program = torch.export.load(io.BytesIO(file.getvalue()))
    assert torch.ops.shoal.solve.default in [node.target for node in program.graph.nodes]
    a, b = a.repeat(2, 1, 1), b.repeat(2, 1, 1)
    for transform in (
        lambda solve: torch.func.jvp(solve, (a, b), (b, a)),
        lambda solve: torch.func.grad(lambda a: solve(a, b).abs().sum())(a),
    ):
        torch.testing.assert_close(transform(program.module()), transform(torch.linalg.solve))


def operator_samples():
    a, b = system("complex128")
    p, pivots = positive(a), np.full((2, 3), 3, np.int32)
    lower = np.linalg.cholesky(p)
    return {
        "cho_solve": ("lower", lower, b),
        "cholesky": ("lower", p),
        "det": (True, a),
        "eigh": (("lower", False), p),
        "gels": (None, a, b),
        "inv": (None, a),
        "lstsq": (None, a, b),
        "lu_factor": (None, a),
        "lu_solve": ("none", p, pivots, b),
        "matmul": (None, a, b),
        "pinv": (None, a),
        "polar": (("right", False), a),
        "qr": ("thin", a),
        "reflectors": (None, a),
        "solve": (None, a, b),
        "solve_banded": ((1, 1), *shaped((2, 3, 4), (2, 4, 1))("complex128")),
        "solve_block_tridiagonal": (None, *block_system("complex128")),
        "solve_by_cholesky": ("lower", lower, b, p),
        "solve_by_lu": ("none", p, pivots, b, a),
        "solve_positive": ("lower", p, b),
        "solve_triangular": (("lower", False, "none"), p, b),
        "solve_tridiagonal": (False, *shaped((2, 3), (2, 4), (2, 3), (2, 4, 1))("complex128")),
        "svd": ("none", a),
    }


@both
@pytest.mark.parametrize("name", operators.OPERATORS)
def test_opcheck(side, name, request):
    option, *arrays = operator_samples()[name]
    inputs = [side.put(one).requires_grad_(one.dtype.kind == "c" and name != "reflectors") for one in arrays]
    checks = ["test_schema", "test_autograd_registration", "test_faketensor"]
    checks += ["test_aot_dispatch_dynamic"] * request.config.getoption("wide")
    outcomes = torch.library.opcheck(
        operators.OPERATORS[name], (inputs, operators.settings(option)), test_utils=checks
    )
    assert outcomes == dict.fromkeys(checks, "SUCCESS")


@both
@pytest.mark.cases(COMMON)
def test_vmap_adds_to_the_batch(side, case, dtype):
    first, *rest = map(side.put, case.inputs(dtype))
    stack = torch.stack([first, 2 * first])
    found = torch.func.vmap(lambda a: case.function(linalg, a, *rest))(stack)
    for index, a in enumerate(stack):
        own = tuple(one[index] for one in found) if isinstance(found, tuple) else found[index]
        torch.testing.assert_close(own, case.function(torch.linalg, a, *rest))


@both
def test_vmap_takes_factors_without_their_pivots(side):
    a, b = tensors(side)
    lu, pivots = linalg.lu_factor(a)
    found = torch.func.vmap(lambda lu: linalg.lu_solve(lu, pivots, b))(torch.stack([lu, lu]))
    torch.testing.assert_close(found[1], torch.linalg.solve(a, b))


@both
def test_a_failed_system_raises_pytorchs_exception(side):
    a, b = tensors(side)
    a[1] = 0
    for fails in (
        lambda: linalg.solve(a, b),
        lambda: linalg.solve_ex(a, b, check_errors=True),
        lambda: linalg.inv(a),
        lambda: linalg.lu_factor(a),
        lambda: linalg.cholesky(positive(a)),
    ):
        with pytest.raises(torch.linalg.LinAlgError, match="^a of system 1 "):
            fails()
    assert linalg.solve(a[:1], b[:1]).isfinite().all()
    assert linalg.solve_ex(a, b.expand(4, 2, 3, 3)).info.tolist() == [0, 1]


@only("torch_host")
def test_what_shoal_does_not_take_goes_to_pytorch_and_is_told(side, monkeypatch):
    a, b = tensors(side)
    large, half, out = torch.eye(513), a.real.bfloat16(), torch.empty_like(b)
    with linalg.fallbacks() as calls:
        assert linalg.det(large) == 1
        assert torch.equal(linalg.matmul(half, half), half @ half)
        assert linalg.solve(a, b, out=out) is out
        assert torch.equal(linalg.pinv(a, atol=0.1), torch.linalg.pinv(a, atol=0.1))
        with pytest.raises(RuntimeError, match="linalg.solve"):
            linalg.solve(a, b[:, :2, :2])
        monkeypatch.delenv("SHOAL_DEVICE")
        assert torch.equal(linalg.inv(a), torch.linalg.inv(a))
    linalg.inv(a)
    assert calls == [
        ("det", "a matrix is too large"),
        ("matmul", "the type is torch.bfloat16"),
        ("solve", "out is given"),
        ("pinv", "atol is given"),
        ("solve", "the shapes do not match"),
        ("inv", "the device is cpu"),
    ]


@both
def test_an_operator_refuses_inputs_of_different_types(side):
    a, b = tensors(side)
    with pytest.raises(
        TypeError, match="^b of gesv has type torch.complex64, but must have torch.complex128"
    ):
        torch.ops.shoal.solve([a, b.to(torch.complex64)], operators.settings())


@both
def test_inference_mode_runs_the_kernels(side):
    a, b = tensors(side)
    expected = torch.linalg.solve(a, b)
    with torch.inference_mode():
        torch.testing.assert_close(linalg.solve(a.clone(), b.clone()), expected)


@only("torch_gpu")
def test_a_cuda_graph_holds_a_training_step(side):
    a, b = (one.requires_grad_() for one in tensors(side))
    stream = torch.cuda.Stream()
    stream.wait_stream(torch.cuda.current_stream())
    with torch.cuda.stream(stream):
        torch.autograd.grad(loss(a, b), a)
    graph = torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph, stream=stream):
        captured = torch.autograd.grad(loss(a, b), a)
    with torch.no_grad():
        b *= 2
    graph.replay()
    torch.testing.assert_close(captured, torch.autograd.grad(loss(a, b), a))


@only("torch_gpu")
def test_the_compilers_cuda_graphs_hold_the_operators(side):
    compiled = torch.compile(loss, fullgraph=True, mode="reduce-overhead")
    for scale in range(1, 5):
        a, b = (side.put(scale * one) for one in system("float64"))
        torch.testing.assert_close(compiled(a, b).clone(), loss(a, b))


def test_an_old_pytorch_is_refused_by_name(monkeypatch):
    monkeypatch.setattr(torch, "__version__", "2.2.1+cu121")
    spec = importlib.util.find_spec("shoal._torch")
    with pytest.raises(ImportError, match=r"^Shoal needs PyTorch 2\.\d+ or later, but this is 2\.2\.1"):
        spec.loader.exec_module(importlib.util.module_from_spec(spec))
