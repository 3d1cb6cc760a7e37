"""What the derivatives of every operator have in common.

A prime stands for the conjugate transpose. Gradients follow PyTorch: `backward` is the adjoint of `forward`
under the inner product Re tr(x' y). A tangent or gradient of None is zero.
"""

import abc
import functools
import math
from collections.abc import Callable, Sequence
from typing import Any

from shoal._job import C64, INT32
from shoal._library import Array, Library
from shoal._operator import Operator
from shoal._problems import MAX_ORDER


@functools.cache
def _bound(
    library: Library, name: str, option: Any, device: str | None
) -> Callable[[list[Array]], list[Array]]:
    return library.bound(Operator(name, option, device=device))


def adjoint(a: Array) -> Array:
    return a.mT.conj()


def hermitian_part(a: Array) -> Array:
    return (a + adjoint(a)) / 2


def total(*terms: Array) -> Array:
    """The sum of those that are not None, or None."""
    given = [term for term in terms if term is not None]
    return sum(given[1:], given[0]) if given else None


class Rule(abc.ABC):
    """The derivatives of an operator at one point."""

    # Whether the rule uses them. PyTorch lets go of the others, and lets the caller write to them.
    keeps_inputs = False
    keeps_outputs = True

    def __init__(
        self, library: Library, operator: Operator, inputs: Sequence[Array], outputs: Sequence[Array]
    ) -> None:
        self.library = library
        self.module = library.module
        self.operator = operator
        self.option = operator.option
        self.inputs = inputs
        self.outputs = outputs

    @abc.abstractmethod
    def forward(self, tangents: Sequence[Array]) -> Sequence[Array]:
        """From the inputs' tangents to those of the first outputs, linearly, so that JAX can transpose it."""

    @abc.abstractmethod
    def backward(self, gradients: Sequence[Array], wanted: Sequence[bool]) -> Sequence[Array]:
        """From the outputs' gradients to those of the first inputs, which may still have the whole batch."""

    @classmethod
    def kept(cls, inputs: Sequence[Array], outputs: Sequence[Array]) -> list[Array]:
        """The inputs and then the outputs, with None for each that the rule does not use."""
        return [
            *(inputs if cls.keeps_inputs else [None] * len(inputs)),
            *(outputs if cls.keeps_outputs else [None] * len(outputs)),
        ]

    @classmethod
    def is_linear_in(cls, inputs: Sequence[bool]) -> bool:
        """If so, `backward` for those inputs uses only their shapes, and no output."""
        return False

    def apply(self, name: str, option: Any, *inputs: Array) -> list[Array]:
        return _bound(self.library, name, option, self.operator.device)(list(inputs))

    def times(self, first: Array, *rest: Array) -> Array:
        """The product of matrices, from the left."""
        for factor in rest:
            first = self._product(first, factor, max(*first.shape[-2:], factor.shape[-1]))
        return first

    def _product(self, a: Array, b: Array, largest: int) -> Array:
        # Only a solve has more columns than a product takes.
        if largest > MAX_ORDER:
            return self.library.matmul(a, b)
        return _bound(self.library, "matmul", None, self.operator.device)([a, b])[0]

    def gradient_of(self, given: Array, x: Array, y: Array) -> Array:
        """x y, as the gradient of the input `given`, of which only the shape is used.

        That of a matrix which the batch shares is the sum of the products. Where they would take much more
        memory than their factors, they are summed as they are made.
        """
        *_, m, k = x.shape
        n = y.shape[-1]
        if m * n > 4 * k * (m + n) and x.shape[:-2] == y.shape[:-2] and math.prod(given.shape[:-2]) == 1:
            return self.library.summed_product(x, y).reshape(*given.shape[:-2], m, n)
        # PyTorch adds gradients much more quickly if they are all stored as their input is.
        if self.library.is_by_columns(given):
            return self._product(y.mT, x.mT, max(m, k, n)).mT
        return self._product(x, y, max(m, k, n))

    def left_divide(self, a: Array, b: Array, triangle: str, op: str = "none", unit: bool = False) -> Array:
        """inv(op(a)) b, for a triangular a."""
        return self.apply("solve_triangular", (triangle, unit, op), a, b)[0]

    def right_divide(self, b: Array, a: Array, triangle: str, op: str = "none") -> Array:
        """b inv(op(a)), for a triangular a and an op that is "none" or "adjoint"."""
        return adjoint(self.left_divide(a, adjoint(b), triangle, "adjoint" if op == "none" else "none"))

    def is_complex(self, array: Array) -> bool:
        return self.library.elements.get(array.dtype, INT32) & C64 != 0

    def identity(self, like: Array) -> Array:
        return self.library.identity(like, like.shape[-1], like.shape[-1])

    def diagonal(self, a: Array) -> Array:
        return self.module.linalg.diagonal(a)

    def lower_half(self, a: Array) -> Array:
        """The lower triangle, with half of the diagonal."""
        return (self.module.tril(a) + self.module.tril(a, -1)) / 2

    def reciprocal(self, values: Array, negligible: Any = 0) -> Array:
        """0 for a value that is no larger than `negligible`. Its own derivatives are finite there too."""
        return self.module.reciprocal(self.library.fill_where(values, abs(values) <= negligible, math.inf))

    def permuted(self, pivots: Array, b: Array, op: str = "none") -> Array:
        """inv(op(P)) b, for the P of A = P L U."""
        n = b.shape[-2]
        factors = self.module.broadcast_to(self.library.identity(b, n, n), (*pivots.shape, n))
        return self.apply("lu_solve", op, factors, pivots, b)[0]

    def lower_and_upper(self, lu: Array) -> tuple[Array, Array]:
        return self.module.tril(lu, -1) + self.identity(lu), self.module.triu(lu)
