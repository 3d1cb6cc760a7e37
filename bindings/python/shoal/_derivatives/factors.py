"""The derivatives of the inverse, the determinant, and the LU, Cholesky and QR factors."""

from collections.abc import Sequence

from shoal._derivatives.rule import Rule, adjoint, hermitian_part, total
from shoal._library import Array
from shoal._problems import UNPIVOTED


class Inverse(Rule):
    def forward(self, tangents: Sequence[Array]) -> Sequence[Array]:
        x = self.outputs[0]
        return [-self.times(x, tangents[0], x)]

    def backward(self, gradients: Sequence[Array], wanted: Sequence[bool]) -> Sequence[Array]:
        x = adjoint(self.outputs[0])
        return [-self.times(x, gradients[0], x)]


class Determinant(Rule):
    """The option says whether the outputs are a sign and a logarithm."""

    keeps_inputs = True

    def _slopes(self) -> Array:
        """The derivative, by each entry, of the determinant or of its logarithm."""
        a = self.inputs[0]
        if self.option:
            return self.apply("inv", None, a)[0].mT
        if a.shape[-1] < 2:
            return self.module.ones_like(a)
        # The cofactors, which a singular matrix has too. det(A) inv(A) is accurate however near to singular A
        # is, if both come from the same factors. So a pivot of zero becomes one of a rounding error's size.
        lu, pivots, _ = self.apply("lu_factor", None, a)
        size = self.module.amax(abs(self.library.detach(lu)), (-2, -1))[..., None]
        least = self.module.finfo(size.dtype).eps * self.module.where(size == 0, 1, size)
        raised = self.module.where(self.diagonal(lu) == 0, least, 0)
        identity = self.identity(lu)
        lu = lu + raised[..., None] * identity
        exchanges = (pivots != self.library.unexchanged(a)).sum(-1)
        det = self.module.prod(self.diagonal(lu), -1)
        det = self.module.where(size[..., 0] == 0, 0, self.module.where(exchanges % 2 == 0, det, -det))
        return det[..., None, None] * self.apply("lu_solve", "transpose", lu, pivots, identity)[0]

    def forward(self, tangents: Sequence[Array]) -> Sequence[Array]:
        change = (self._slopes() * tangents[0]).sum((-2, -1))
        if not self.option:
            return [change]
        return [(change - change.conj()) / 2 * self.outputs[0], change.real]

    def backward(self, gradients: Sequence[Array], wanted: Sequence[bool]) -> Sequence[Array]:
        weight = gradients[0]
        if self.option:
            turn = None if weight is None else weight * self.outputs[0].conj()
            weight = total(None if turn is None else (turn - turn.conj()) / 2, gradients[1])
        return [weight[..., None, None] * self._slopes().conj()]


class Lu(Rule):
    def _permuted(self, b: Array, op: str = "none") -> Array:
        return b if UNPIVOTED in (self.option or "") else self.permuted(self.outputs[1], b, op)

    def forward(self, tangents: Sequence[Array]) -> Sequence[Array]:
        lu = self.outputs[0]
        lower, upper = self.lower_and_upper(lu)
        f = self.left_divide(lu, self._permuted(tangents[0]), "lower", unit=True)
        f = self.right_divide(f, lu, "upper")
        return [self.times(lower, self.module.tril(f, -1)) + self.times(self.module.triu(f), upper)]

    def backward(self, gradients: Sequence[Array], wanted: Sequence[bool]) -> Sequence[Array]:
        lu, g = self.outputs[0], gradients[0]
        lower, upper = self.lower_and_upper(lu)
        f = self.module.tril(self.times(adjoint(lower), g), -1) + self.module.triu(
            self.times(g, adjoint(upper))
        )
        f = self.left_divide(lu, self.right_divide(f, lu, "upper", "adjoint"), "lower", "adjoint", unit=True)
        return [self._permuted(f, "transpose")]


class Cholesky(Rule):
    def _as_lower(self, factor: Array) -> Array:
        return factor if self.option == "lower" else adjoint(factor)

    def forward(self, tangents: Sequence[Array]) -> Sequence[Array]:
        lower = self._as_lower(self.outputs[0])
        f = self.left_divide(lower, hermitian_part(tangents[0]), "lower")
        return [
            self._as_lower(self.times(lower, self.lower_half(self.left_divide(lower, adjoint(f), "lower"))))
        ]

    def backward(self, gradients: Sequence[Array], wanted: Sequence[bool]) -> Sequence[Array]:
        lower = self._as_lower(self.outputs[0])
        f = self.lower_half(self.times(adjoint(lower), self._as_lower(gradients[0])))
        f = self.left_divide(lower, f, "lower", "adjoint")
        return [hermitian_part(self.left_divide(lower, adjoint(f), "lower", "adjoint"))]


class Qr(Rule):
    """With B = dA inv(R) over the first k columns, Q turns by the skew matrix that has the lower half of Q' B."""

    keeps_inputs = True

    def _factors(self) -> Sequence[Array]:
        a = self.inputs[0]
        if self.option == "full" and a.shape[-2] > a.shape[-1]:
            raise NotImplementedError(
                'the complete Q of a tall matrix has no derivative: use the mode "reduced"'
            )
        return self.apply("qr", "thin", a) if self.option == "r" else self.outputs

    def forward(self, tangents: Sequence[Array]) -> Sequence[Array]:
        (q, r), da = self._factors(), tangents[0]
        k = q.shape[-1]
        b = self.right_divide(da[..., :k], r[..., :k], "upper")
        c = self.times(adjoint(q), b)
        half = self.lower_half(c)
        turn = half - adjoint(half)
        dr = self.module.triu(self.times(adjoint(q), da) - self.times(turn, r))
        return [dr] if self.option == "r" else [b + self.times(q, turn - c), dr]

    def backward(self, gradients: Sequence[Array], wanted: Sequence[bool]) -> Sequence[Array]:
        q, r = self._factors()
        gq, gr = (None, *gradients) if self.option == "r" else gradients
        gq = self.module.zeros_like(q) if gq is None else gq
        gr = self.module.zeros_like(r) if gr is None else self.module.triu(gr)
        k = q.shape[-1]
        along = self.times(adjoint(q), gq)
        turn = along - self.times(gr, adjoint(r))
        gb = gq + self.times(q, self.lower_half(turn - adjoint(turn)) - along)
        ga = self.times(q, gr)
        first = ga[..., :k] + self.right_divide(gb, r[..., :k], "upper", "adjoint")
        return [self.module.concatenate([first, ga[..., k:]], -1) if k < r.shape[-1] else first]


class Reflectors(Rule):
    keeps_outputs = False

    def forward(self, tangents: Sequence[Array]) -> Sequence[Array]:
        raise NotImplementedError('qr has no derivative in the mode "raw"')

    def backward(self, gradients: Sequence[Array], wanted: Sequence[bool]) -> Sequence[Array]:
        return self.forward(gradients)
