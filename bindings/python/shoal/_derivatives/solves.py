"""The derivatives of the product, and of solves with a dense matrix."""

import abc
from collections.abc import Sequence

from shoal._derivatives.rule import Rule, adjoint, hermitian_part, total
from shoal._library import Array
from shoal._problems import UNPIVOTED


class Product(Rule):
    keeps_inputs = True
    keeps_outputs = False

    @classmethod
    def is_linear_in(cls, inputs: Sequence[bool]) -> bool:
        return sum(inputs) == 1

    def forward(self, tangents: Sequence[Array]) -> Sequence[Array]:
        (a, b), (da, db) = self.inputs, tangents
        return [total(None if da is None else self.times(da, b), None if db is None else self.times(a, db))]

    def backward(self, gradients: Sequence[Array], wanted: Sequence[bool]) -> Sequence[Array]:
        (a, b), (g,) = self.inputs, gradients
        return (
            self.gradient_of(a, g, adjoint(b)) if wanted[0] else None,
            self.gradient_of(b, adjoint(a), g) if wanted[1] else None,
        )


class LinearSolve(Rule):
    """M x = b, where M is made of the inputs other than b. Then M dx = db - dM x."""

    b = 1  # its place among the inputs

    @abc.abstractmethod
    def change(self, tangents: Sequence[Array], x: Array) -> Array:
        """dM x."""

    @abc.abstractmethod
    def solve_adjoint(self, g: Array) -> Array:
        """inv(M') g."""

    @abc.abstractmethod
    def pulled(self, y: Array, x: Array) -> dict[int, Array]:
        """The inputs' gradients, by place, given that of M as y x'."""

    @classmethod
    def kept(cls, inputs: Sequence[Array], outputs: Sequence[Array]) -> list[Array]:
        return [*inputs[: cls.b], None, *inputs[cls.b + 1 :], outputs[0], *[None] * (len(outputs) - 1)]

    @classmethod
    def is_linear_in(cls, inputs: Sequence[bool]) -> bool:
        return sum(inputs) == 1 and inputs[cls.b]

    def solve(self, b: Array, option: object) -> Array:
        return self.apply(self.operator.name, option, *self.inputs[: self.b], b, *self.inputs[self.b + 1 :])[
            0
        ]

    def forward(self, tangents: Sequence[Array]) -> Sequence[Array]:
        moves = any(tangent is not None for place, tangent in enumerate(tangents) if place != self.b)
        sides = total(tangents[self.b], -self.change(tangents, self.outputs[0]) if moves else None)
        return [self.solve(sides, self.option)]

    def backward(self, gradients: Sequence[Array], wanted: Sequence[bool]) -> Sequence[Array]:
        y = self.solve_adjoint(gradients[0])
        moves = any(is_wanted for place, is_wanted in enumerate(wanted) if place != self.b)
        found = {self.b: y, **(self.pulled(-y, self.outputs[0]) if moves else {})}
        return [found.get(place) if is_wanted else None for place, is_wanted in enumerate(wanted)]


class DenseSolve(LinearSolve):
    """M is op(A), and A is made of one input."""

    a = 0  # its place

    @property
    def op(self) -> str:
        return "none"

    def with_op(self, op: str) -> object:
        """The option for another op."""
        return op

    def matrix_tangent(self, tangent: Array) -> Array:
        return tangent

    def input_gradient(self, gradient: Array) -> Array:
        return gradient

    def _applied(self, a: Array) -> Array:
        return a if self.op == "none" else a.mT if self.op == "transpose" else adjoint(a)

    def change(self, tangents: Sequence[Array], x: Array) -> Array:
        return self.times(self._applied(self.matrix_tangent(tangents[self.a])), x)

    def solve_adjoint(self, g: Array) -> Array:
        if self.op == "transpose":
            return self.solve(g.conj(), self.with_op("none")).conj()
        return self.solve(g, self.with_op("adjoint" if self.op == "none" else "none"))

    def pulled(self, y: Array, x: Array) -> dict[int, Array]:
        gradient = self.gradient_of(self.inputs[self.a], y, adjoint(x))
        return {self.a: self.input_gradient(self._applied(gradient))}


class Solve(DenseSolve):
    def solve(self, b: Array, option: object) -> Array:
        return super().solve(b, self._without_rcond())

    def solve_adjoint(self, g: Array) -> Array:
        return self.apply("solve", self._without_rcond(), adjoint(self.inputs[0]), g)[0]

    def _without_rcond(self) -> str | None:
        keys = [key for key in (UNPIVOTED, "equilibrate") if key in (self.option or "")]
        return " ".join(keys) or None


class SolveByLu(DenseSolve):
    a = 3
    b = 2

    @property
    def op(self) -> str:
        return str(self.option)


class LuSolve(SolveByLu):
    a = 0

    def matrix_tangent(self, tangent: Array) -> Array:
        lower, upper = self.lower_and_upper(self.inputs[0])
        change = self.times(self.module.tril(tangent, -1), upper) + self.times(
            lower, self.module.triu(tangent)
        )
        return self.permuted(self.inputs[1], change, "transpose")

    def input_gradient(self, gradient: Array) -> Array:
        lower, upper = self.lower_and_upper(self.inputs[0])
        g = self.permuted(self.inputs[1], gradient)
        below, above = self.times(g, adjoint(upper)), self.times(adjoint(lower), g)
        return self.module.tril(below, -1) + self.module.triu(above)


class TriangularSolve(DenseSolve):
    @property
    def op(self) -> str:
        return str(self.option[2])

    def with_op(self, op: str) -> object:
        return *self.option[:2], op

    def matrix_tangent(self, tangent: Array) -> Array:
        triangle, unit, _ = self.option
        return self.module.tril(tangent, -unit) if triangle == "lower" else self.module.triu(tangent, +unit)

    def input_gradient(self, gradient: Array) -> Array:
        return self.matrix_tangent(gradient)


class PositiveSolve(DenseSolve):
    def with_op(self, op: str) -> object:
        return self.option

    def matrix_tangent(self, tangent: Array) -> Array:
        return hermitian_part(tangent)

    def input_gradient(self, gradient: Array) -> Array:
        return hermitian_part(gradient)


class SolveByCholesky(PositiveSolve):
    a = 2


class CholeskySolve(PositiveSolve):
    def _lower(self, factor: Array) -> Array:
        return self.module.tril(factor if self.option == "lower" else adjoint(factor))

    def matrix_tangent(self, tangent: Array) -> Array:
        return 2 * hermitian_part(self.times(self._lower(tangent), adjoint(self._lower(self.inputs[0]))))

    def input_gradient(self, gradient: Array) -> Array:
        lower = self.module.tril(self.times(2 * hermitian_part(gradient), self._lower(self.inputs[0])))
        return lower if self.option == "lower" else adjoint(lower)
