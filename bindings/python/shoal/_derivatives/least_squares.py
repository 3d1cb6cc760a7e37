"""The derivatives of the pseudo-inverse and of least squares, for a change that keeps the rank."""

from collections.abc import Sequence

from shoal._derivatives.rule import Rule, adjoint, total
from shoal._library import Array


class PseudoInverse(Rule):
    keeps_inputs = True

    def _through(self, a: Array, x: Array, change: Array, mirrored: Array) -> Array:
        """-X C X + X X' M (I - A X) + (I - X A) M X' X, where M is C'."""
        left, right = self.times(x, self.times(adjoint(x), mirrored)), self.times(mirrored, adjoint(x), x)
        inner = self.times(x, change) + self.times(left, a)
        return left + right - self.times(inner, x) - self.times(x, a, right)

    def forward(self, tangents: Sequence[Array]) -> Sequence[Array]:
        a, x, da = self.inputs[0], self.outputs[0], tangents[0]
        return [self.module.zeros_like(x) if da is None else self._through(a, x, da, adjoint(da))]

    def backward(self, gradients: Sequence[Array], wanted: Sequence[bool]) -> Sequence[Array]:
        g = gradients[0]
        return [self._through(adjoint(self.inputs[0]), adjoint(self.outputs[0]), g, adjoint(g))]


class LeastSquares(Rule):
    """x = X b, where X is the pseudo-inverse, and r = b - A x.

    Gelss gives the norm of each column of r. Gels gives rows below x that have this norm, and which are taken
    to grow in proportion to it, as nothing else about them has a meaning.
    """

    keeps_inputs = True

    def _parts(self) -> tuple[Array, Array, Array, Array, Array]:
        """A, X, x, r, and what stands for the norms, as a matrix."""
        a, b, *cutoff = self.inputs
        if len(self.outputs) == 3:
            inverse = self.apply("pinv", None, a, *cutoff)[0]
            x, rest = self.outputs[0], self.outputs[1][..., None, :]
        else:
            q, r = self.apply("qr", "thin", a)
            inverse = self.left_divide(r, adjoint(q), "upper")
            x, rest = self.outputs[0][..., : a.shape[-1], :], self.outputs[0][..., a.shape[-1] :, :]
        return a, inverse, x, b - self.times(a, x), rest

    def _shares(self, rest: Array) -> Array:
        """The derivative of `rest` by half the squared norm."""
        return rest * self.reciprocal((rest * rest.conj()).real.sum(-2))[..., None, :]

    def forward(self, tangents: Sequence[Array]) -> Sequence[Array]:
        a, inverse, x, r, rest = self._parts()
        da, db = tangents[:2]
        if da is None and db is None:
            db = self.module.zeros_like(r)
        moved = total(db, None if da is None else -self.times(da, x))
        if da is None:
            dx = self.times(inverse, moved)
        else:
            free = self.times(adjoint(da), self.times(adjoint(inverse), x))
            pushed = self.times(adjoint(inverse), self.times(adjoint(da), r))
            dx = free + self.times(inverse, moved + pushed - self.times(a, free))
        drest = self._shares(rest) * (r.conj() * moved).real.sum(-2)[..., None, :]
        return (
            [dx, drest[..., 0, :]] if len(self.outputs) == 3 else [self.module.concatenate([dx, drest], -2)]
        )

    def backward(self, gradients: Sequence[Array], wanted: Sequence[bool]) -> Sequence[Array]:
        a, inverse, x, r, rest = self._parts()
        if len(self.outputs) == 3:
            gx = self.module.zeros_like(x) if gradients[0] is None else gradients[0]
            grest = None if gradients[1] is None else gradients[1][..., None, :]
        else:
            gx, grest = gradients[0][..., : a.shape[-1], :], gradients[0][..., a.shape[-1] :, :]
        y = gb = self.times(adjoint(inverse), gx)
        if grest is not None:
            gb = y + r * (self._shares(rest).conj() * grest).real.sum(-2)[..., None, :]
        if not wanted[0]:
            return None, gb
        free = gx - self.times(adjoint(a), y)
        ga = self.times(r, adjoint(self.times(inverse, y))) - self.times(gb, adjoint(x))
        return ga + self.times(self.times(adjoint(inverse), x), adjoint(free)), gb
