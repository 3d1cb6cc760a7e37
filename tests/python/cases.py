"""Functions whose derivatives the tests of PyTorch and JAX check.

A case's function takes a module of linear algebra and then arrays, and returns only what is free of the choice
of signs and phases. Each new shape or layout compiles a kernel, so the narrow selection has few of them.
"""

from typing import Any, NamedTuple

import numpy as np
from support import adjoint, random, regular


class Case(NamedTuple):
    function: Any
    inputs: Any  # gives the arrays, for a type
    wide: bool = False  # only with --wide
    real: bool = False  # the narrow selection takes it in a real type, and the others in a complex one


def square(dtype):
    return [regular(2, 3, 3, dtype=dtype) / 6]


def system(dtype):
    return [*square(dtype), random(2, 3, 3, dtype=dtype, seed=2)]


def shaped(*shapes):
    return lambda dtype: [random(*shape, dtype=dtype, seed=seed) for seed, shape in enumerate(shapes)]


def positive(a):
    return a @ adjoint(a)


def eigh(linalg, a, *options):
    w, v = linalg.eigh(a + adjoint(a), *options)
    return w, (v * w[..., None, :] ** 2) @ adjoint(v), abs(v)


def svd(linalg, a, full=False):
    u, s, vh = linalg.svd(a, full)
    # On a GPU, PyTorch's own complex Vh is only flagged as conjugate, and its jvp then fails on a slice.
    if getattr(linalg, "__name__", "") == "torch.linalg":
        vh = vh.resolve_conj()
    k = s.shape[-1]
    return s, u[..., :1] @ vh[..., :1, :], abs(u), abs(vh), u[..., :k] @ vh[..., :k, :]


def qr(linalg, a, *options):
    q, r = linalg.qr(a, *options)
    return q, r


GENERAL, TALL, WIDE = shaped((2, 3, 3)), shaped((2, 3, 2)), shaped((2, 2, 3))

# What torch.linalg and jax.numpy.linalg both have.
COMMON = {
    "matmul": Case(lambda linalg, a, b: linalg.matmul(a, b), system),
    "matmul_shared_left": Case(lambda linalg, a, b: linalg.matmul(a, b), shaped((3, 3), (2, 3, 3))),
    "matmul_shared_right": Case(lambda linalg, a, b: linalg.matmul(a, b), shaped((2, 3, 2), (2, 4)), True),
    "matmul_shared_large": Case(lambda linalg, a, b: linalg.matmul(a, b), shaped((9, 9), (2, 9, 1))),
    "solve_shared_large": Case(lambda linalg, a, b: linalg.solve(a, b), shaped((1, 9, 9), (2, 9, 1)), True),
    "matmul_broadcast": Case(lambda linalg, a, b: linalg.matmul(a, b), shaped((2, 1, 3, 3), (2, 3, 3))),
    "matmul_vector": Case(lambda linalg, a, b: linalg.matmul(a, b), shaped((2, 3, 2), (2,)), True),
    "solve": Case(lambda linalg, a, b: linalg.solve(a, b), system),
    "solve_shared": Case(lambda linalg, a, b: linalg.solve(a[0], b), system, True),
    "solve_vector": Case(lambda linalg, a, b: linalg.solve(a, b[0, 0]), system, True),
    "inv": Case(lambda linalg, a: linalg.inv(a), square),
    "det": Case(lambda linalg, a: linalg.det(a), square),
    "slogdet": Case(lambda linalg, a: tuple(linalg.slogdet(a)), square),
    "cholesky": Case(lambda linalg, a: linalg.cholesky(positive(a)), square),
    "cholesky_upper": Case(lambda linalg, a: linalg.cholesky(positive(a), upper=True), square, True),
    "qr": Case(qr, square),
    "qr_tall": Case(qr, TALL, True),
    "qr_wide": Case(lambda linalg, a: qr(linalg, a, "complete"), WIDE, True),
    "eigh": Case(eigh, GENERAL),
    "eigh_upper": Case(lambda linalg, a: eigh(linalg, a, "U"), GENERAL, True),
    "eigvalsh": Case(lambda linalg, a: linalg.eigvalsh(a + adjoint(a)), GENERAL),
    "svd": Case(svd, GENERAL),
    "svd_tall": Case(svd, TALL, True),
    "svd_wide": Case(svd, WIDE, True),
    "svdvals": Case(lambda linalg, a: linalg.svdvals(a), GENERAL),
    "pinv": Case(lambda linalg, a: linalg.pinv(a), square),
    "pinv_tall": Case(lambda linalg, a: linalg.pinv(a, rtol=1e-6), TALL, True),
    "pinv_wide": Case(lambda linalg, a: linalg.pinv(a), WIDE, True),
}


def rank_two(a):
    return a[..., :2] @ a[..., :2, :]


def lu_solve(op, **options):
    return lambda shoal, a, b: shoal.lu_solve(
        *shoal.lu_factor(a[..., [2, 1, 0], :] if options else a, **options), b, op=op
    )


def tridiagonal(n, periodic):
    def solve(shoal, dl, d, du, b):
        beside = n if periodic else n - 1
        return shoal.solve_tridiagonal(dl[:, :beside] / 2, d + 4, du[:, :beside] / 2, b, periodic=periodic)

    return Case(solve, shaped((2, n), (2, n), (2, n), (2, n, 1)), periodic or n != 4)


def blocks(shoal, dl, d, du, b):
    return shoal.solve_block_tridiagonal(dl, d, du, b)


def block_system(dtype):
    dl, du, b = shaped((2, 1, 3, 3), (2, 1, 3, 3), (2, 6, 3))(dtype)
    return [dl, regular(2, 2, 3, 3, dtype=dtype), du, b]


def first_only(array):
    """A mask in the array's own library."""
    return (abs(array).sum((-2, -1)) * 0 + 1).cumsum(0) < 1.5


# The plain functions, as far as the cases above do not reach their operators.
PLAIN = {
    "lu": Case(lu_solve("none"), system),
    "lu_transpose": Case(lu_solve("transpose"), system, True),
    "lu_adjoint": Case(lu_solve("adjoint"), system, True),
    "lu_unpivoted": Case(lu_solve("none", pivoting=False), system, True),
    "cho_solve": Case(lambda shoal, a, b: shoal.cho_solve(shoal.cholesky(positive(a)), b), system),
    "cho_solve_upper": Case(
        lambda shoal, a, b: shoal.cho_solve(shoal.cholesky(positive(a), upper=True), b, upper=True),
        system,
        True,
    ),
    "solve_positive": Case(lambda shoal, a, b: shoal.solve_positive(positive(a), b), system),
    "solve_triangular": Case(lambda shoal, a, b: shoal.solve_triangular(positive(a), b, upper=False), system),
    "solve_triangular_unit": Case(
        lambda shoal, a, b: shoal.solve_triangular(a, b, upper=True, unit_diagonal=True, op="transpose"),
        system,
        True,
    ),
    "shift_and_mask": Case(
        lambda shoal, a, b: shoal.solve(a, b, shift=(b[:, 0, 0] / 4, 2), mask=first_only(a)), system
    ),
    "rcond": Case(lambda shoal, a, b: shoal.solve(a, b, rcond=True, equilibrate=True)[0], system, True),
    "masked_svd": Case(lambda shoal, a: shoal.svdvals(a, mask=first_only(a)), GENERAL, True),
    "masked_lu": Case(
        lambda shoal, a, b: shoal.lu_solve(*shoal.lu_factor(a, mask=first_only(a)), b, mask=first_only(a)),
        system,
        True,
    ),
    "r_alone": Case(lambda shoal, a: shoal.qr(a, "r"), TALL, True),
    "null_vector": Case(lambda shoal, a: svd(shoal, a, True), WIDE, True),
    "full_u": Case(lambda shoal, a: svd(shoal, a, True), TALL, True),
    "polar": Case(lambda shoal, a: shoal.polar(a), GENERAL),
    "rotation": Case(lambda shoal, a: shoal.polar(a.real, rotation=True), GENERAL, real=True),
    "polar_left": Case(lambda shoal, a: shoal.polar(a, "left"), GENERAL, True),
    "polar_tall": Case(lambda shoal, a: shoal.polar(a), TALL, True),
    "polar_wide": Case(lambda shoal, a: shoal.polar(a), WIDE, True),
    "polar_wide_left": Case(lambda shoal, a: shoal.polar(a, "left"), WIDE, True),
    "pinv_of_low_rank": Case(lambda shoal, a: shoal.pinv(rank_two(a), 1e-8), GENERAL),
    "lstsq_of_low_rank": Case(
        lambda shoal, a, b: shoal.lstsq(rank_two(a), b, 1e-8), shaped((2, 3, 3), (2, 3, 3))
    ),
    "lstsq_tall": Case(lambda shoal, a, b: shoal.lstsq(a, b), shaped((2, 3, 2), (3,)), True),
    "tridiagonal": tridiagonal(4, False),
    "tridiagonal_of_one": tridiagonal(1, False),
    "periodic": tridiagonal(4, True),
    "banded": Case(lambda shoal, ab, b: shoal.solve_banded((1, 1), ab, b), shaped((2, 3, 4), (2, 4, 1))),
    "banded_unevenly": Case(
        lambda shoal, ab, b: shoal.solve_banded((2, 1), ab, b), shaped((2, 4, 5), (5,)), True
    ),
    "block_tridiagonal": Case(blocks, block_system),
}

# Matrices with equal values, a function of their factors that is smooth there, and its gradient.
TURNED = np.array([[2.0, -1, 2], [2, 2, -1], [-1, 2, 2]])
TIED = np.array([[3.0, 1, 1], [1, 3, 1], [1, 1, 3]])


def _through_svd(shoal, a):
    u, _, vh = shoal.svd(a)
    return (u @ vh * (a * 0 + 1).cumsum(-1)).real.sum()


def _projector(shoal, a):
    v = shoal.eigh((a + adjoint(a)) / 2)[1][..., :2]
    return (v @ adjoint(v) * (a * 0 + 1).cumsum(-1)).real.sum()


AT_TIES = {
    "singular_values": (lambda shoal, a: shoal.svdvals(a).sum(), TURNED),
    "eigenvalues": (lambda shoal, a: shoal.eigvalsh((a + adjoint(a)) / 2).sum(), TIED),
    "nearest_unitary": (_through_svd, TURNED),
    "projector": (_projector, TIED),
    "polar": (lambda shoal, a: (shoal.polar(a)[0] * (a * 0 + 1).cumsum(-1)).real.sum(), TURNED),
    "singular_det": (lambda shoal, a: shoal.det(a).real.sum(), np.array([[1.0, 2, 3], [2, 4, 6], [4, 1, 1]])),
    "det_of_zeros": (lambda shoal, a: shoal.det(a).real.sum(), np.zeros((3, 3))),
}


def selection(cases, wide):
    """(name, type) for each test."""
    if wide:
        return [(name, dtype) for name in cases for dtype in ("float64", "complex128")]
    return [(name, "float64" if case.real else "complex128") for name, case in cases.items() if not case.wide]
