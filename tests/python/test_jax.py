"""shoal.jax as jax.numpy.linalg, and the operators under JAX's transformations."""

import functools
import inspect
import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from cases import AT_TIES, COMMON, PLAIN, Case, positive, shaped, system
from support import only

import shoal
from shoal._derivatives import parts

jax = pytest.importorskip("jax")
jnp = jax.numpy
check_grads = pytest.importorskip("jax.test_util").check_grads
linalg = pytest.importorskip("shoal.jax")

pytestmark = pytest.mark.usefixtures("on_host")
both = only("jax_host", "jax_gpu")


def lstsq(linalg, a, b):
    x, residuals, _, s = jax.vmap(linalg.lstsq)(a, b)
    return x, residuals, s


OWN = COMMON | {
    "lstsq": Case(lstsq, system),
    "lstsq_tall": Case(lstsq, shaped((2, 3, 2), (2, 3)), True),
    "svd_hermitian": Case(
        lambda linalg, a: linalg.svd(a, compute_uv=False, hermitian=True), shaped((2, 3, 3)), True
    ),
}


@pytest.fixture(autouse=True)
def default_device(request):
    """Where JAX puts what the tests do not place themselves."""
    on_gpu = "side" in request.fixturenames and request.getfixturevalue("side").on_gpu
    with jax.default_device(jax.devices("gpu" if on_gpu else "cpu")[0]):
        yield


def assert_close(ours, theirs):
    assert jax.tree.structure(ours) == jax.tree.structure(theirs)
    for own, other in zip(jax.tree.leaves(ours), jax.tree.leaves(theirs)):
        assert (own.shape, own.dtype) == (other.shape, other.dtype)
        np.testing.assert_allclose(own, other, rtol=1e-9, atol=1e-9)


def check_by_differences(request, function, inputs):
    order = 2 if request.config.getoption("wide") else 1
    with linalg.fallbacks() as calls:
        check_grads(jax.jit(function), inputs, order, atol=1e-4, rtol=1e-4, eps=1e-5)
    assert not calls


@both
@pytest.mark.cases(OWN)
def test_derivatives(side, case, dtype, request):
    check_by_differences(request, lambda *inputs: case.function(linalg, *inputs), case.inputs(dtype))


@both
@pytest.mark.cases(PLAIN)
def test_derivatives_of_the_plain_functions(side, case, dtype, request):
    check_by_differences(request, lambda *inputs: case.function(shoal, *inputs), case.inputs(dtype))


@both
@pytest.mark.cases(OWN)
def test_values_under_vmap_are_jaxs(side, case, dtype):
    first, *rest = case.inputs(dtype)

    def by_each(stack):
        return [jax.vmap(lambda a: case.function(module, a, *rest))(stack) for module in (linalg, jnp.linalg)]

    assert_close(*jax.jit(by_each)(np.stack([first, 2 * first])))


@both
@pytest.mark.parametrize("factored", [False, True])
def test_the_hessian_of_a_solve_is_jaxs(side, factored, monkeypatch):
    monkeypatch.setattr(parts, "LARGEST_REFACTORED", 2 if factored else 3)
    a, b = system("complex128")
    ours, theirs = (
        jax.jit(jax.hessian(lambda t: abs(module.solve(a + t[0] * b, t[1] * b)).sum()))(np.array([0.1, 1]))
        for module in (linalg, jnp.linalg)
    )
    assert_close(ours, theirs)


@both
@pytest.mark.parametrize("name", ["projector", "nearest_unitary"])
def test_gradients_are_right_at_equal_values(side, name):
    function, a = AT_TIES[name]
    check_grads(jax.jit(lambda a: function(linalg, a)), [np.stack([a, a]).astype(complex)], 1, eps=1e-5)


def test_the_signatures_and_named_tuples_are_jaxs():
    def parameters(function):
        return [(one.name, one.kind, one.default) for one in inspect.signature(function).parameters.values()]

    for name in {*linalg.__all__} - {"export_checks", "fallbacks"}:
        assert parameters(getattr(linalg, name)) == parameters(getattr(jnp.linalg, name))
        arrays = [np.eye(3)] * (2 if name in ("lstsq", "matmul", "solve") else 1)
        ours, theirs = (jax.eval_shape(getattr(module, name), *arrays) for module in (linalg, jnp.linalg))
        assert type(ours) is type(theirs) and ours == theirs
    assert linalg.norm is jnp.linalg.norm


@both
def test_a_failed_system_is_nan_and_spares_the_others(side):
    a, b = system("complex128")
    a[1] = 0
    for result in linalg.solve(side.put(a), side.put(b)), linalg.inv(a), linalg.cholesky(positive(a)):
        assert np.isfinite(side.get(result)[0]).all() and np.isnan(side.get(result)[1]).all()


@both
def test_an_exported_gradient_serves_every_batch(side):
    def gradient(module):
        return jax.jit(jax.grad(lambda a, b: abs(module.solve(a, b)).sum()))

    shape = jax.ShapeDtypeStruct(jax.export.symbolic_shape("batch, 3, 3"), np.complex128)
    platforms = ["cuda" if side.on_gpu else "cpu"]
    exporter = jax.export.export(
        gradient(linalg), platforms=platforms, disabled_checks=linalg.export_checks()
    )
    exported = exporter(shape, shape)
    assert "shoal_" in exported.mlir_module()
    for copies in 1, 3:
        a, b = (side.put(np.tile(one, (copies, 1, 1))) for one in system("complex128"))
        assert_close(exported.call(a, b), jnp.tile(gradient(jnp.linalg)(a[:2], b[:2]), (copies, 1, 1)))


@only("jax_host")
@pytest.mark.parametrize("kind", ["Auto", "Explicit", "Manual"])
def test_a_sharded_batch_is_solved_where_it_lies(side, kind):
    axis = getattr(jax.sharding.AxisType, "Auto" if kind == "Manual" else kind)
    mesh = jax.make_mesh((2,), ("batch",), (axis,), devices=jax.devices("cpu")[:2])
    split = jax.NamedSharding(mesh, jax.P("batch"))
    a, b = (np.tile(one, (2, 1, 1)) for one in system("complex128"))

    def solve(module, a, b, shared):
        return module.solve(a, module.matmul(shared, b))

    ours = functools.partial(solve, linalg)
    if kind == "Manual":
        ours = jax.shard_map(
            ours, mesh=mesh, in_specs=(split.spec, split.spec, jax.P()), out_specs=split.spec
        )
    arrays = *jax.device_put((a, b), split), jax.device_put(b[0], jax.NamedSharding(mesh, jax.P()))
    compiled = jax.jit(ours).lower(*arrays).compile()
    assert "shoal_" in compiled.as_text() and "all-gather" not in compiled.as_text()
    assert "all-reduce" not in compiled.as_text() and compiled(*arrays).sharding.is_equivalent_to(split, 3)
    np.testing.assert_allclose(compiled(*arrays), np.linalg.solve(a, b[0] @ b))

    def gradient(function):
        return jax.jit(jax.grad(lambda *given: abs(function(*given)).sum(), (0, 2)))

    expected = gradient(functools.partial(solve, jnp.linalg))(a, b, b[0])
    with jax.set_mesh(mesh):
        assert_close(gradient(ours)(*arrays), expected)


IN_A_COMMAND_BUFFER = """
import jax, numpy as np, shoal.jax as linalg
def steps(a, b):
    for _ in range(8):
        b = linalg.solve(a, linalg.matmul(a, b) * 2)
    return b
a, compiled = np.eye(3) + np.arange(63.0).reshape(7, 3, 3) / 99, jax.jit(steps)
for k in range(4):
    np.testing.assert_allclose(compiled(a, k * a), 256 * k * a, rtol=1e-3)
"""


@only("jax_gpu")
def test_calls_join_a_command_buffer(side, tmp_path):
    flags = f"--xla_dump_to={tmp_path} --xla_gpu_enable_command_buffer=FUSION,CUSTOM_CALL"
    subprocess.run(
        [sys.executable, "-c", IN_A_COMMAND_BUFFER], env={**os.environ, "XLA_FLAGS": flags}, check=True
    )
    (thunks,) = (path.read_text() for path in tmp_path.glob("*steps*thunk_sequence_after*"))
    outermost = [line for line in thunks.splitlines() if line[:1].isdigit()]
    assert len(outermost) == 1 and "CommandBuffer" in outermost[0], thunks


@only("jax_host")
def test_what_shoal_does_not_take_goes_to_jax_and_is_told(side, monkeypatch):
    a, b = map(side.put, system("complex128"))
    with linalg.fallbacks() as calls:
        assert jax.eval_shape(linalg.inv, np.eye(513)).shape == (513, 513)
        assert jax.eval_shape(linalg.matmul, *[np.eye(2, dtype=np.float16)] * 2).dtype == np.float16
        with pytest.raises(ValueError):
            linalg.solve(a, b[:, :2, :2])
        monkeypatch.delenv("SHOAL_DEVICE")
        assert "shoal" not in str(jax.make_jaxpr(linalg.solve)(a, b))
    assert calls == [
        ("inv", "a matrix is too large"),
        ("matmul", "the type is float16"),
        ("solve", "the shapes do not match"),
        ("solve", "the device is cpu"),
    ]


@only("jax_host")
def test_a_refusal_inside_a_computation_names_its_cause(side):
    with pytest.raises(jax.errors.JaxRuntimeError, match="rotation"):
        jax.block_until_ready(jax.jit(lambda a: shoal.polar(a, rotation=True))(np.ones((3, 2))))


@both
@pytest.mark.parametrize("served", [True, False])
def test_the_lineax_solver_gives_lineaxs_solution_and_gradient(side, served, monkeypatch):
    lineax, own = pytest.importorskip("lineax"), pytest.importorskip("shoal.lineax")
    if not served:
        monkeypatch.delenv("SHOAL_DEVICE")
    a, b = system("float64")

    def loss(solver, a, b):
        def multiply(x):
            return tuple(a @ jnp.append(x["pair"], x["single"]))

        operator = lineax.FunctionLinearOperator(
            multiply, jax.eval_shape(lambda: {"pair": b[0, 1:], "single": b[0, 0]})
        )
        x = lineax.linear_solve(operator, tuple(b[0]), solver).value
        return (x["pair"] ** 2).sum() + x["single"]

    with linalg.fallbacks() as calls:
        ours, theirs = (
            jax.jit(jax.vmap(jax.value_and_grad(lambda a, b: loss(solver, a, b), (0, 1))))(a, b)
            for solver in (own.LU(), lineax.LU())
        )
    assert_close(ours, theirs)
    assert bool(calls) == (not served and not side.on_gpu)


def test_shoals_view_of_xlas_interface_is_jaxlibs():
    here = Path(__file__).parent
    includes = ["-I", jax.ffi.include_dir(), "-I", here.parents[1] / "bindings/python"]
    subprocess.run(["c++", "-std=c++20", "-fsyntax-only", *includes, here / "xla_abi.cpp"], check=True)
