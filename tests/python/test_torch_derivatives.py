"""The derivatives of the operators in PyTorch, against finite differences and against PyTorch's own."""

import numpy as np
import pytest
from cases import AT_TIES, COMMON, PLAIN, TURNED, Case, positive, shaped, square, system
from support import only

import shoal
from shoal._derivatives import parts

torch = pytest.importorskip("torch")
linalg = pytest.importorskip("shoal.torch")

pytestmark = [
    only("torch_host", "torch_gpu"),
    pytest.mark.usefixtures("on_host", "all_served"),
    pytest.mark.filterwarnings("ignore:.*torch.jit.script", "ignore:.*performance drop"),
]


def lstsq(linalg, a, b):
    return linalg.lstsq(a, b, driver="gels")[:2]


def lu_solve(**options):
    return lambda linalg, a, b: linalg.lu_solve(*linalg.lu_factor(a), b, **options)


def triangular(**options):
    return lambda linalg, a, b: linalg.solve_triangular(positive(a), b, **options)


OWN = COMMON | {
    "solve_ex": Case(lambda linalg, a, b: linalg.solve_ex(a, b).result, system),
    "solve_right": Case(lambda linalg, a, b: linalg.solve(a, b, left=False), system, True),
    "solve_vectors": Case(lambda linalg, a, b: linalg.solve(a, b[..., 0].contiguous()), system, True),
    "inv_ex": Case(lambda linalg, a: linalg.inv_ex(a).inverse, square),
    "cholesky_ex": Case(lambda linalg, a: linalg.cholesky_ex(positive(a)).L, square),
    "lu_factor_ex": Case(lambda linalg, a: linalg.lu_factor_ex(a).LU, square),
    "lu_solve": Case(lu_solve(), system),
    "lu_solve_right": Case(lu_solve(left=False), system, True),
    "lu_solve_adjoint": Case(lu_solve(left=False, adjoint=True), system, True),
    "solve_triangular": Case(triangular(upper=False), system),
    "solve_triangular_right": Case(triangular(upper=True, left=False, unitriangular=True), system, True),
    "lstsq": Case(lambda linalg, a, b: lstsq(linalg, a, b)[0], system),
    "lstsq_tall": Case(lstsq, shaped((2, 4, 2), (2, 4, 2)), True),
    "lstsq_wide": Case(lambda linalg, a, b: lstsq(linalg, a, b)[0], shaped((2, 2, 3), (2, 2, 2)), True),
    "pinv_hermitian": Case(lambda linalg, a: linalg.pinv(positive(a), hermitian=True), square, True),
}


@pytest.fixture
def all_served():
    with linalg.fallbacks() as calls:
        yield
    assert not calls


def variables(side, case, dtype):
    return tuple(side.put(array).requires_grad_() for array in case.inputs(dtype))


def check_by_differences(function, inputs):
    torch.manual_seed(0)
    assert torch.autograd.gradcheck(function, inputs, check_forward_ad=True, fast_mode=True)
    assert torch.autograd.gradgradcheck(function, inputs, check_fwd_over_rev=True, fast_mode=True)


def seeded_like(tensors):
    generator = torch.Generator().manual_seed(0)
    return tuple(
        torch.randn(one.shape, dtype=one.dtype, generator=generator).to(one.device) for one in tensors
    )


@pytest.mark.cases(OWN)
def test_derivatives_to_second_order(side, case, dtype):
    check_by_differences(lambda *inputs: case.function(linalg, *inputs), variables(side, case, dtype))


@pytest.mark.cases(PLAIN)
def test_derivatives_of_the_plain_functions(side, case, dtype):
    check_by_differences(lambda *inputs: case.function(shoal, *inputs), variables(side, case, dtype))


@pytest.mark.cases(OWN)
def test_values_and_func_jvp_are_pytorchs(side, case, dtype):
    inputs = tuple(map(side.put, case.inputs(dtype)))
    ours, theirs = (
        torch.func.jvp(lambda *given: case.function(module, *given), inputs, seeded_like(inputs))
        for module in (linalg, torch.linalg)
    )
    torch.testing.assert_close(ours, theirs)


def scalar(case, module):
    def function(*inputs):
        outputs = case.function(module, *inputs)
        return sum((one.real**3).sum() for one in (outputs if isinstance(outputs, tuple) else [outputs]))

    return function


@pytest.mark.cases(
    OWN
    | {
        f"plain_{name}": case._replace(function=lambda _, *given, own=case: own.function(shoal, *given))
        for name, case in PLAIN.items()
    }
)
def test_nested_transforms_agree_with_autograd(side, case, dtype):
    """A second derivative along one direction, found in each order of forward and reverse mode."""
    inputs = tuple(map(side.put, case.inputs(dtype)))
    directions, function = seeded_like(inputs), scalar(case, linalg)

    def along(t):
        return function(*(one + t * direction for one, direction in zip(inputs, directions)))

    zero = torch.zeros((), dtype=torch.float64, device=inputs[0].device, requires_grad=True)
    (first,) = torch.autograd.grad(along(zero), zero, create_graph=True)
    (expected,) = torch.autograd.grad(first, zero)
    forward, reverse = torch.func.jacfwd, torch.func.jacrev
    for outer, inner in (forward, forward), (forward, reverse), (reverse, forward):
        torch.testing.assert_close(outer(inner(along))(zero.detach()), expected)


@pytest.mark.parametrize("name", ["solve", "solve_positive"])
def test_a_large_solve_is_differentiated_from_its_factors(side, name, monkeypatch):
    monkeypatch.setattr(parts, "LARGEST_REFACTORED", 2)
    inputs = variables(side, OWN["solve"], "complex128")

    def solve(a, b, **options):
        return getattr(shoal, name)(positive(a), b, **options)

    check_by_differences(solve, inputs)
    loss = solve(*inputs).abs().sum()
    with torch.profiler.profile(activities=[torch.profiler.ProfilerActivity.CPU]) as profile:
        loss.backward()
    used = {event.name for event in profile.events() if event.name.startswith("shoal::")}
    assert used == {"shoal::matmul", "shoal::solve_by_lu" if name == "solve" else "shoal::solve_by_cholesky"}
    x, info = solve(0 * inputs[0], inputs[1], info=True)
    assert x.isnan().all() and info.tolist() == [1, 1]
    with pytest.raises(np.linalg.LinAlgError, match="^a of system 0"):
        solve(0 * inputs[0], inputs[1])


@pytest.mark.parametrize("name", AT_TIES)
def test_gradients_are_right_at_equal_values_and_singular_matrices(side, name):
    function, a = AT_TIES[name]
    inputs = (side.put(np.stack([a, a]).astype(complex)).requires_grad_(),)
    assert torch.autograd.gradcheck(lambda a: function(shoal, a), inputs, check_forward_ad=True)


@pytest.mark.parametrize("dtype", ["float64", "complex128"])
def test_polar_has_second_derivatives_at_equal_values(side, dtype):
    a = side.put(np.stack([TURNED, np.eye(3)]).astype(dtype)).requires_grad_()
    check_by_differences(lambda a: shoal.polar(a, rotation=dtype == "float64"), (a,))


def test_a_skipped_system_has_a_gradient_of_zero_whatever_it_holds(side):
    a, b = variables(side, OWN["solve"], "complex128")
    with torch.no_grad():
        a[1] = b[1] = np.nan
    shoal.solve(a, b, mask=side.put(np.array([True, False]))).abs().sum().backward()
    assert a.grad[0].isfinite().all() and not a.grad[1].any() and not b.grad[1].any()


def test_what_has_no_derivative_says_so(side):
    a = side.put(np.eye(3, 2)).requires_grad_()
    for mode in "raw", "complete":
        with pytest.raises(NotImplementedError, match="no derivative"):
            shoal.qr(a, mode)[0].sum().backward()


def test_a_vectorized_jacobian_is_pytorchs(side):
    a, b = map(side.put, system("complex128"))
    ours, theirs = (
        torch.autograd.functional.jacobian(lambda t: module.solve(a * t, b).real, a.real, vectorize=True)
        for module in (linalg, torch.linalg)
    )
    torch.testing.assert_close(ours, theirs)


def test_the_gradient_of_a_large_shared_matrix_is_not_made_for_each_system(side):
    a, b = (side.put(one) for one in shaped((9, 9), (100, 9, 1))("complex128"))
    loss = linalg.matmul(a.requires_grad_(), b).abs().sum()
    with torch.profiler.profile(
        activities=[torch.profiler.ProfilerActivity.CPU], record_shapes=True
    ) as profile:
        loss.backward()
    shapes = [shape for event in profile.events() for shape in event.input_shapes]
    assert [100, 9, 1] in shapes and [100, 9, 9] not in shapes


def test_a_product_may_be_written_and_so_may_a_right_hand_side(side):
    def gradient(module):
        a, b = variables(side, OWN["solve"], "complex128")
        sides = module.matmul(a, b).mul_(2)
        x = module.solve(a, sides)
        sides.zero_()
        return torch.autograd.grad(x.abs().sum(), b)

    torch.testing.assert_close(gradient(linalg), gradient(torch.linalg))
