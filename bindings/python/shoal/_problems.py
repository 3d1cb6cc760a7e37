"""From the shapes of a function's arguments to the problem that it poses. Refuses shapes that pose none."""

import math
from typing import Literal, NamedTuple

import numpy as np

Shape = tuple[int, ...]
Part = Literal["lower", "upper"]

MAX_ORDER = 512
MAX_VALUES = 128  # eigenvalues or singular values of one system
MAX_COUNT = 2**31 - 1  # of right-hand sides, and of a leading dimension


class Operand(NamedTuple):
    name: str  # the member of shoal::Arguments, or empty if the kernel does not take it
    core: Shape = ()  # the shape of one system's share


class Problem(NamedTuple):
    operation: str
    keys: str  # of the text form, without the layouts
    batch: Shape
    inputs: tuple[Operand, ...]
    outputs: tuple[Operand, ...]
    overwrites: bool = False  # a is copied, factored in place and returned first

    @property
    def systems(self) -> int:
        return math.prod(self.batch)


INFO = Operand("info")
UNPIVOTED = "pivoting=none"


_BY_SVD = ("gesvd", "polar", "pinv", "gelss")
_SOLVES = ("gesv", "getrs", "posv", "potrs", "trsm", "gels")
_DENSE = (*_SOLVES, "getrf", "inverse", "det", "potrf", "qr", "geqrf", "syev", "gemm", *_BY_SVD)


def largest_matrix(problem: Problem) -> Shape:
    """Of those that have a limit."""
    limited = problem.inputs[: 2 if problem.operation == "gemm" else 1]
    return max((operand.core for operand in limited), key=max)


def limit_passed(problem: Problem) -> str | None:
    """The limit of the kernels that a dense matrix is past, if any."""
    if problem.operation not in _DENSE:
        return None
    core = largest_matrix(problem)
    if problem.operation == "syev" and core[0] > MAX_VALUES:
        return f"find eigenvalues up to order {MAX_VALUES}"
    if max(core) > MAX_ORDER:
        return f"take matrices up to {MAX_ORDER} x {MAX_ORDER}"
    if problem.operation not in _BY_SVD or min(core) <= MAX_VALUES:
        return None
    otherwise = ", or else no rcond and at least as many rows as columns" * (problem.operation == "gelss")
    return f"need one of its last two dimensions to be at most {MAX_VALUES}{otherwise}"


def _matrix(name: str, shape: Shape) -> tuple[int, int]:
    if len(shape) < 2:
        raise np.linalg.LinAlgError(f"{name} has shape {shape}, but needs at least two dimensions")
    return shape[-2], shape[-1]


def _order(name: str, shape: Shape) -> int:
    m, n = _matrix(name, shape)
    if m != n:
        raise np.linalg.LinAlgError(f"{name} has shape {shape}, but its last two dimensions must be equal")
    return n


def broadcast(*shapes: Shape) -> Shape | None:
    """Unlike NumPy's, it takes the symbolic sizes of PyTorch and JAX."""
    sizes = [1] * max(map(len, shapes))
    for shape in shapes:
        for axis, size in enumerate(shape, len(sizes) - len(shape)):
            if sizes[axis] == 1:
                sizes[axis] = size
            elif size != 1 and size != sizes[axis]:
                return None
    return tuple(sizes)


def _sides(name: str, a: Shape, b: Shape, rows: int | None = None) -> tuple[Shape, Shape]:
    """The batch of a and b together, and the core of b, which as in NumPy is a vector only if b is 1-D."""
    rows = a[-2] if rows is None else rows
    stacked = len(b) > 1 and b[-1] == rows
    hint = "; for a stack of vectors, pass b[..., None]" if stacked else ""
    core = b[-2:]
    if core[:1] != (rows,):
        raise ValueError(
            f"b has shape {b}, but {name} of shape {a} needs ({rows},) or (..., {rows}, k){hint}"
        )
    if core[-1] > MAX_COUNT:
        raise ValueError(f"b has shape {b}, but Shoal takes up to {MAX_COUNT} columns")
    batch = broadcast(a[:-2], b[:-2])
    if batch is None:
        raise ValueError(f"the batches of {name}, {a[:-2]}, and of b, {b[:-2]}, do not broadcast")
    return batch, core


def _reports(keys: str | None) -> tuple[Operand, ...]:
    return (Operand("rcond"), INFO) if "rcond" in (keys or "") else (INFO,)


# The option of solve, lu_factor and inv is any further keys of the text form.
def solve(keys: str | None, a: Shape, b: Shape) -> Problem:
    return _solving("gesv", keys or "", "a", a, b, *_reports(keys))


def lu_factor(keys: str | None, a: Shape) -> Problem:
    n = _order("a", a)
    pivots = () if UNPIVOTED in (keys or "") else (Operand("pivots", (n,)),)
    outputs = *pivots, *_reports(keys)
    # A small matrix is factored into a new array, which saves copying it. A large one would need a workspace.
    in_place = n > 32
    outputs = outputs if in_place else (Operand("factors", (n, n)), *outputs)
    return Problem("getrf", f"n={n} {keys or ''}", a[:-2], (Operand("a", (n, n)),), outputs, in_place)


def lu_solve(op: str, lu: Shape, pivots: Shape, b: Shape) -> Problem:
    n = _order("lu", lu)
    if pivots != lu[:-1]:
        raise ValueError(f"pivots has shape {pivots}, but lu of shape {lu} needs {lu[:-1]}")
    batch, core = _sides("lu", lu, b)
    inputs = Operand("a", (n, n)), Operand("pivots", (n,)), Operand("b", core)
    return Problem("getrs", f"n={n} nrhs={math.prod(core[1:])} op={op}", batch, inputs, (Operand("x", core),))


def inv(keys: str | None, a: Shape) -> Problem:
    n = _order("a", a)
    outputs = Operand("x", (n, n)), *_reports(keys)
    return Problem("inverse", f"n={n} {keys or ''}", a[:-2], (Operand("a", (n, n)),), outputs)


def det(logarithm: bool, a: Shape) -> Problem:
    n = _order("a", a)
    outputs = (Operand("sign"), Operand("logarithm")) if logarithm else (Operand("det"),)
    return Problem(
        "det", f"n={n} logarithm" if logarithm else f"n={n}", a[:-2], (Operand("a", (n, n)),), outputs
    )


def cholesky(triangle: Part, a: Shape) -> Problem:
    n = _order("a", a)
    outputs = Operand("factors", (n, n)), INFO
    return Problem("potrf", f"n={n} triangle={triangle}", a[:-2], (Operand("a", (n, n)),), outputs)


def lstsq_is_by_qr(m: int, n: int, has_cutoff: bool) -> bool:
    """Whether it is past the kernels' SVD, but within their QR."""
    return MAX_VALUES < n <= m <= MAX_ORDER and not has_cutoff


def lstsq(_: object, a: Shape, b: Shape, cutoff: Shape | None = None) -> Problem:
    m, n = _matrix("a", a)
    if m == 0 or n == 0:
        raise ValueError(f"a has shape {a}, but lstsq needs at least one row and one column")
    batch, core = _sides("a", a, b)
    inputs = Operand("a", (m, n)), Operand("b", core)
    count = math.prod(core[1:])
    keys = f"m={m} n={n} nrhs={count}"
    if lstsq_is_by_qr(m, n, cutoff is not None):
        return Problem("gels", keys, batch, inputs, (Operand("x", core), INFO))
    outputs = Operand("x", (n, *core[1:])), Operand("residuals", (count,)), INFO
    return _with_cutoff(Problem("gelss", keys, batch, inputs, outputs), a, cutoff)


def _with_cutoff(problem: Problem, a: Shape, cutoff: Shape | None) -> Problem:
    if cutoff is None:
        return problem
    if cutoff[:-1] != a[:-2]:
        raise ValueError(f"the cutoff makes a batch of {cutoff[:-1]}, but that of a is {a[:-2]}")
    return problem._replace(inputs=(*problem.inputs, Operand("cutoff", (1,))))


def qr(mode: str, a: Shape) -> Problem:
    m, n = _matrix("a", a)
    inner = m if mode == "full" else min(m, n)
    q, r = Operand("q", (m, inner)), Operand("r", (inner, n))
    outputs = (r,) if mode == "r" else (q, r)
    return Problem("qr", f"m={m} n={n} mode={mode}", a[:-2], (Operand("a", (m, n)),), outputs)


def reflectors(_: object, a: Shape) -> Problem:
    m, n = _matrix("a", a)
    tau = Operand("tau", (min(m, n),))
    return Problem("geqrf", f"m={m} n={n}", a[:-2], (Operand("a", (m, n)),), (tau,), True)


def eigh(option: tuple[Part, bool], a: Shape) -> Problem:
    triangle, vectors = option
    n = _order("a", a)
    outputs = (Operand("w", (n,)), Operand("v", (n, n)), INFO) if vectors else (Operand("w", (n,)), INFO)
    return Problem(
        "syev", f"n={n} triangle={triangle} vectors={vectors}", a[:-2], (Operand("a", (n, n)),), outputs
    )


def _singular(operation: str, keys: str, a: Shape, *outputs: Operand) -> Problem:
    m, n = a[-2:]
    return Problem(operation, f"m={m} n={n} {keys}", a[:-2], (Operand("a", (m, n)),), (*outputs, INFO))


def svd(vectors: str, a: Shape) -> Problem:
    m, n = _matrix("a", a)
    k = min(m, n)
    outputs = [Operand("s", (k,))]
    if vectors != "none":
        full = vectors == "full"
        outputs = [Operand("u", (m, m if full else k)), *outputs, Operand("v", (n, n if full else k))]
    return _singular("gesvd", f"vectors={vectors}", a, *outputs)


def polar(option: tuple[str, bool], a: Shape) -> Problem:
    side, rotation = option
    m, n = _matrix("a", a)
    p = Operand("p", (n, n) if side == "right" else (m, m))
    return _singular("polar", f"side={side} stretch rotation={rotation}", a, Operand("u", (m, n)), p)


def pinv(_: object, a: Shape, cutoff: Shape | None = None) -> Problem:
    m, n = _matrix("a", a)
    return _with_cutoff(_singular("pinv", "", a, Operand("x", (n, m))), a, cutoff)


def _solving(operation: str, keys: str, name: str, a: Shape, b: Shape, *reports: Operand) -> Problem:
    n = _order(name, a)
    batch, core = _sides(name, a, b)
    inputs = Operand("a", (n, n)), Operand("b", core)
    outputs = Operand("x", core), *reports
    return Problem(operation, f"n={n} nrhs={math.prod(core[1:])} {keys}", batch, inputs, outputs)


def solve_positive(triangle: Part, a: Shape, b: Shape) -> Problem:
    return _solving("posv", f"triangle={triangle}", "a", a, b, INFO)


def cho_solve(triangle: Part, factor: Shape, b: Shape) -> Problem:
    return _solving("potrs", f"triangle={triangle}", "factor", factor, b)


def solve_triangular(option: tuple[Part, bool, str], a: Shape, b: Shape) -> Problem:
    triangle, unit, op = option
    return _solving("trsm", f"triangle={triangle} op={op}{' diagonal=unit' * unit}", "a", a, b)


def gels(_: object, a: Shape, b: Shape) -> Problem:
    m, n = _matrix("a", a)
    batch, core = _sides("a", a, b)
    inputs = Operand("a", (m, n)), Operand("b", core)
    return Problem(
        "gels", f"m={m} n={n} nrhs={math.prod(core[1:])}", batch, inputs, (Operand("x", core), INFO)
    )


def matmul(_: object, a: Shape, b: Shape) -> Problem:
    m, k = _matrix("a", a)
    batch, core = _sides("a", a, b, k)
    return Problem(
        "gemm", "", batch, (Operand("a", (m, k)), Operand("b", core)), (Operand("c", (m, *core[1:])),)
    )


# These two solve from factors. They also take the matrix that was factored, which only derivatives use.
def solve_by_lu(op: str, lu: Shape, pivots: Shape, b: Shape, a: Shape) -> Problem:
    problem = lu_solve(op, lu, pivots, b)
    return problem._replace(inputs=(*problem.inputs, Operand("", a[-2:])))


def solve_by_cholesky(triangle: Part, factor: Shape, b: Shape, a: Shape) -> Problem:
    problem = cho_solve(triangle, factor, b)
    return problem._replace(inputs=(*problem.inputs, Operand("", a[-2:])))
