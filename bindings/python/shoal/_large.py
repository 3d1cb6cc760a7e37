"""Runs a job on NumPy arrays that are past the kernels' limits: one system at a time, through shoal::large."""

import functools
import math
import threading
from collections.abc import Callable, Sequence
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from shoal import _core
from shoal._devices import HOST, asked_for, runners
from shoal._job import C64, Job
from shoal._library import NUMPY_TYPES
from shoal._operator import Operator
from shoal._problems import INFO

Matrix = NDArray[Any]
Results = Sequence[Any]
Factors = TypeVar("Factors")

_OPS = ("none", "transpose", "adjoint")

# A grid serves one thread at a time.
_locks: dict[int, threading.Lock] = {}


class _NotFinite(Exception):
    """The system's results are NaN, and it has not failed."""


@functools.cache
def _grid(place: int) -> _core.Grid:
    if place != HOST:
        # A missing driver or GPU is reported as it is for a small matrix.
        runners(place, None)
    return _core.Grid(place)


def _adjoint(a: Matrix) -> Matrix:
    return a.conj().T


def _finite(a: Matrix) -> Matrix:
    if not np.isfinite(a).all():
        raise _NotFinite
    return a


def _lower(a: Matrix, triangle: str) -> Matrix:
    """Of the Hermitian matrix that the triangle stands for."""
    return _finite(np.tril(a if triangle == "lower" else _adjoint(a)))


class _System:
    """Each operation is the method of its name, which returns one system's outputs without `info`."""

    def __init__(self, grid: _core.Grid, element: int, option: Any) -> None:
        self.grid = grid
        self.element = element
        self.option = option
        self.dtype = NUMPY_TYPES[element]
        self.kept: tuple[Matrix, Any] | None = None

    def put(self, array: Matrix) -> _core.Matrix:
        if array.ndim == 1:
            array = array[:, None]
        by_rows = not array.flags.f_contiguous
        return _core.Matrix(
            self.grid, self.element, np.ascontiguousarray(array) if by_rows else array, by_rows
        )

    def get(self, matrix: _core.Matrix) -> Matrix:
        array = np.empty(matrix.shape(), self.dtype)
        matrix.write(array)
        return array

    def scalars(self, values: Sequence[complex]) -> Matrix:
        array = np.array(values, np.complex128)
        return array if self.element >= C64 else array.real

    def factored(self, a: Matrix, factor: Callable[[], Factors]) -> Factors:
        """A matrix that is broadcast over right-hand sides is factored once."""
        if self.kept is None or self.kept[0].ctypes.data != a.ctypes.data:
            self.kept = None
            self.kept = a, factor()
        factors: Factors = self.kept[1]
        return factors

    def gesv(self, a: Matrix, b: Matrix) -> Results:
        lu = self.factored(a, lambda: _core.Lu(self.put(a)))
        if lu.info():
            raise _core.Failure(lu.info())
        return [self.get(lu.solve(self.put(b), 0)).reshape(b.shape)]

    def getrf(self, a: Matrix) -> Results:
        """A singular matrix has factors too, so this one gives its own `info`."""
        lu = _core.Lu(self.put(a))
        return self.get(lu.factors()), lu.pivots(), lu.info()

    def getrs(self, factors: Matrix, pivots: Matrix, b: Matrix) -> Results:
        lu = _core.Lu(self.put(factors), pivots.tolist())
        op = _OPS.index(self.option)
        return [self.get(lu.solve(self.put(b), op)).reshape(b.shape)]

    def inverse(self, a: Matrix) -> Results:
        return [self.get(_core.inverse(self.put(a)))]

    def determinant(self, a: Matrix) -> tuple[Any, float, int]:
        """Its sign, and its modulus as a fraction and a power of two, which cannot overflow."""
        lu = _core.Lu(self.put(a))
        if lu.info():
            return 0, 0, 0
        diagonal = _finite(self.scalars(lu.factors().diagonal()))
        exchanges = np.count_nonzero(lu.pivots() != np.arange(1, len(a) + 1))
        fraction, exponent = 1.0, 0
        for part, power in zip(*np.frexp(abs(diagonal))):
            fraction, carry = math.frexp(fraction * part)
            exponent += carry + int(power)
        return (-1) ** exchanges * np.prod(diagonal / abs(diagonal)), fraction, exponent

    def det(self, a: Matrix) -> Results:
        sign, fraction, exponent = self.determinant(_finite(a))
        if self.option:
            return sign, np.log(fraction) + exponent * math.log(2)
        real, imaginary = np.ldexp([sign.real * fraction, sign.imag * fraction], exponent)
        return list(self.scalars([complex(real, imaginary)]))

    def potrf(self, a: Matrix) -> Results:
        factor = self.get(_core.Cholesky(self.put(_lower(a, self.option))).factor())
        return [factor if self.option == "lower" else _adjoint(factor)]

    def posv(self, a: Matrix, b: Matrix) -> Results:
        factor = self.factored(a, lambda: _core.Cholesky(self.put(_lower(a, self.option))))
        return [self.get(factor.solve(self.put(b))).reshape(b.shape)]

    def as_lu(self, upper: Matrix) -> _core.Lu:
        """An upper triangle is its own U, with no exchanges."""
        return _core.Lu(self.put(upper), list(range(1, len(upper) + 1)))

    def potrs(self, factor: Matrix, b: Matrix) -> Results:
        lu = self.factored(factor, lambda: self.as_lu(_adjoint(_lower(factor, self.option))))
        return [self.get(lu.solve(lu.solve(self.put(b), _OPS.index("adjoint")), 0)).reshape(b.shape)]

    def trsm(self, a: Matrix, b: Matrix) -> Results:
        triangle, unit, op = self.option

        def upper() -> _core.Lu:
            turned = a if triangle == "upper" else a.T if op == "transpose" else _adjoint(a)
            entries = np.triu(turned)
            if unit:
                np.fill_diagonal(entries, 1)
            return self.as_lu(_finite(entries))

        applied = op if triangle == "upper" else "adjoint" if op == "none" else "none"
        return [self.get(self.factored(a, upper).solve(self.put(b), _OPS.index(applied))).reshape(b.shape)]

    def gemm(self, a: Matrix, b: Matrix) -> Results:
        return [a @ b]

    def qr(self, a: Matrix) -> Results:
        factors, full = _core.Qr(self.put(a)), self.option == "full"
        r = self.get(factors.r(full))
        return [r] if self.option == "r" else [self.get(factors.q(full)), r]

    def geqrf(self, a: Matrix) -> Results:
        factors = _core.Qr(self.put(a))
        return self.get(factors.factors()), self.scalars(factors.tau())

    def syev(self, a: Matrix) -> Results:
        triangle, with_vectors = self.option
        matrix = self.put(_lower(a, triangle))
        if not with_vectors:
            return [_core.eigenvalues(matrix)]
        values, vectors = _core.eigen(matrix)
        return values, self.get(vectors)

    def thin_svd(self, a: Matrix) -> tuple[Matrix, Matrix, Matrix]:
        u, values, vh = _core.svd(self.put(_finite(a)))
        return self.get(u), np.array(values, np.finfo(self.dtype).dtype), _adjoint(self.get(vh))

    def completed(self, basis: Matrix) -> Matrix:
        m, k = basis.shape
        if self.option != "full" or m == k:
            return basis
        square = self.get(_core.Qr(self.put(basis)).q(True))
        square[:, :k] = basis
        return square

    def gesvd(self, a: Matrix) -> Results:
        if self.option == "none":
            return [_core.singular_values(self.put(_finite(a)))]
        u, values, v = self.thin_svd(a)
        return self.completed(u), values, self.completed(v)

    def polar(self, a: Matrix) -> Results:
        side, rotation = self.option
        u, values, v = self.thin_svd(a)
        if rotation and self.determinant(u)[0] * self.determinant(v)[0] < 0:
            u[:, -1] *= -1
            values[-1] *= -1
        basis = v if side == "right" else u
        stretch = (basis * (values / 2)) @ _adjoint(basis)
        return u @ _adjoint(v), stretch + _adjoint(stretch)

    def truncated_svd(self, a: Matrix, cutoff: Matrix | None) -> tuple[Matrix, Matrix, Matrix]:
        u, values, v = self.thin_svd(a)
        eps = np.finfo(self.dtype).eps
        relative = max(a.shape) * eps if cutoff is None else cutoff[0]
        noise = 2 * eps * abs(a).max(initial=0)
        rank = np.count_nonzero(values > max(noise, relative * values.max(initial=0)))
        return u[:, :rank], values[:rank], v[:, :rank]

    def pinv(self, a: Matrix, cutoff: Matrix | None = None) -> Results:
        u, values, v = self.truncated_svd(a, cutoff)
        return [(v / values) @ _adjoint(u)]

    def gelss(self, a: Matrix, b: Matrix, cutoff: Matrix | None = None) -> Results:
        u, values, v = self.truncated_svd(a, cutoff)
        x = v @ ((_adjoint(u) @ b).T / values).T
        return x, np.linalg.norm(a @ x - b, axis=0)


def run(job: Job, operator: Operator, inputs: list[Any], device: str | None) -> list[Any]:
    """Returns what the kernel's launch would."""
    problem, option = job.problem, operator.option
    if problem.operation == "polar" and option[1]:
        m, n = problem.inputs[0].core
        if m != n or job.element >= C64:
            raise ValueError(f"rotation needs a real square matrix, but a is {m} x {n} and {inputs[0].dtype}")
    arrays = [np.broadcast_to(array, problem.batch + one.core) for array, one in zip(inputs, problem.inputs)]
    outputs = [np.empty(arrays[0].shape, arrays[0].dtype)] if problem.overwrites else []
    outputs += [np.zeros(shape, NUMPY_TYPES[element]) for shape, element in job.outputs]
    values = outputs[:-1] if INFO in problem.outputs else outputs

    place = asked_for(device) or 0
    with _locks.setdefault(place, threading.Lock()), np.errstate(all="ignore"):
        compute = getattr(_System(_grid(place), job.element, option), problem.operation)
        for index in np.ndindex(problem.batch):
            own = [array[index] for array in arrays]
            if operator.masked and not own.pop():
                continue
            if operator.shifted:
                beta, alpha = own.pop(), own.pop()
                own[0] = beta * own[0]
                own[0][np.diag_indices_from(own[0])] += alpha
            try:
                for output, result in zip(outputs, compute(*own)):
                    output[index] = result
            except (_NotFinite, _core.Failure) as fault:
                for output in values:
                    output[index] = complex(math.nan, math.nan) if output.dtype.kind == "c" else math.nan
                if fault.args:
                    outputs[-1][index] = fault.args[0]
        del compute
    return outputs
