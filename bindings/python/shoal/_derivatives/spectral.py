"""The derivatives of eigenvalues, singular values and the polar factors.

Vectors turn towards each other at a rate that is divided by the gap between their values. Where that gap is only
rounding error, their basis is arbitrary, and they are taken not to turn.
"""

from collections.abc import Sequence

from shoal._derivatives.rule import Rule, adjoint, hermitian_part, total
from shoal._library import Array


def _twice_skew(a: Array) -> Array:
    return a - adjoint(a)


class Spectral(Rule):
    def _noise(self, values: Array) -> Array:
        """How far rounding may have moved each system's values, with two axes of length 1."""
        n = values.shape[-1]
        largest = self.module.amax(abs(self.library.detach(values)), -1) if n else values.sum(-1)
        return (4 + n**0.5) * float(self.module.finfo(values.dtype).eps) * largest[..., None, None]

    def _over_gaps(self, values: Array, noise: Array) -> Array:
        """Entry (i, j) is 1 / (values[j] - values[i])."""
        return self.reciprocal(values[..., None, :] - values[..., None], noise)

    def _over_sums(self, values: Array, noise: Array) -> Array:
        return self.reciprocal(values[..., None, :] + values[..., None], noise)

    def _over_values(self, values: Array) -> Array:
        """As a row."""
        return self.reciprocal(values[..., None, :], self._noise(values))


class Eigen(Spectral):
    keeps_inputs = True

    def _factors(self) -> Sequence[Array]:
        triangle, has_vectors = self.option
        return (self.outputs if has_vectors else self.apply("eigh", (triangle, True), self.inputs[0]))[:2]

    def forward(self, tangents: Sequence[Array]) -> Sequence[Array]:
        w, v = self._factors()
        change = self.times(adjoint(v), hermitian_part(tangents[0]), v)
        dw = self.diagonal(change).real
        return [dw, self.times(v, change * self._over_gaps(w, self._noise(w)))] if self.option[1] else [dw]

    def backward(self, gradients: Sequence[Array], wanted: Sequence[bool]) -> Sequence[Array]:
        w, v = self._factors()
        gw, gv = gradients[0], gradients[1] if self.option[1] else None
        stretched = None if gw is None else v * gw[..., None, :]
        if gv is None:
            return [self.times(stretched, adjoint(v))]
        turned = self.times(
            v, _twice_skew(self.times(adjoint(v), gv)) * self._over_gaps(w, self._noise(w)) / 2
        )
        return [self.times(total(stretched, turned), adjoint(v))]


class Svd(Spectral):
    """Of the change C = U' dA V, the Hermitian part turns U and V together, and the skew part apart.

    The further columns of a full U or V move only as much as keeps them orthogonal to the others.
    """

    keeps_inputs = True

    def _factors(self) -> tuple[Array, Array, Array, Array, Array]:
        """The thin U, s and V, and then the further columns of U and of V."""
        u, s, v, _ = self.apply("svd", "thin", self.inputs[0]) if self.option == "none" else self.outputs
        k = s.shape[-1]
        if self.option != "full":
            return u, s, v, None, None
        more_u, more_v = (side[..., k:] if side.shape[-1] > k else None for side in (u, v))
        return u[..., :k], s, v[..., :k], more_u, more_v

    def _half_rates(self, s: Array) -> tuple[Array, Array]:
        doubled = 2 * s
        noise = self._noise(doubled)
        return self._over_gaps(doubled, noise), self._over_sums(doubled, noise)

    def _tangent(self, side: Array, more: Array, turn: Array, pushed: Array, s: Array) -> Array:
        """Of U or of V. `pushed` is dA V or dA' U."""
        tangent = self.times(side, turn)
        if side.shape[-2] == side.shape[-1]:
            return tangent
        away = (pushed - self.times(side, self.times(adjoint(side), pushed))) * self._over_values(s)
        if more is None:
            return tangent + away
        return self.module.concatenate(
            [tangent + away, -self.times(side, self.times(adjoint(away), more))], -1
        )

    def forward(self, tangents: Sequence[Array]) -> Sequence[Array]:
        (u, s, v, more_u, more_v), da = self._factors(), tangents[0]
        pushed = self.times(da, v)
        change = self.times(adjoint(u), pushed)
        ds = self.diagonal(change).real
        if self.option == "none":
            return [ds]
        over_gaps, over_sums = self._half_rates(s)
        together, apart = (change + adjoint(change)) * over_gaps, _twice_skew(change) * over_sums
        pulled = self.times(adjoint(da), u) if v.shape[-2] > v.shape[-1] else None
        du = self._tangent(u, more_u, together + apart, pushed, s)
        return [du, ds, self._tangent(v, more_v, together - apart, pulled, s)]

    def _split(self, side: Array, more: Array, gradient: Array, s: Array) -> tuple[Array, Array]:
        """The adjoint of _tangent: the gradients of the turn and of `pushed`."""
        if gradient is None:
            return None, None
        k = s.shape[-1]
        own = gradient if more is None else gradient[..., :k]
        turn = self.times(adjoint(side), own)
        if side.shape[-2] == k:
            return turn, None
        away = own - self.times(side, turn)
        if more is not None:
            away = away - self.times(more, self.times(adjoint(gradient[..., k:]), side))
        return turn, away * self._over_values(s)

    def backward(self, gradients: Sequence[Array], wanted: Sequence[bool]) -> Sequence[Array]:
        u, s, v, more_u, more_v = self._factors()
        gu, gs, gv = (None, gradients[0], None) if self.option == "none" else gradients[:3]
        turn_u, away_u = self._split(u, more_u, gu, s)
        turn_v, away_v = self._split(v, more_v, gv, s)
        turned = None
        if gu is not None or gv is not None:
            over_gaps, over_sums = self._half_rates(s)
            opposed = turn_u if gv is None else -turn_v if gu is None else turn_u - turn_v
            turn = _twice_skew(total(turn_u, turn_v)) * over_gaps + _twice_skew(opposed) * over_sums
            turned = self.times(u, turn)
        ga = self.times(total(None if gs is None else u * gs[..., None, :], turned, away_u), adjoint(v))
        return [ga if away_v is None else ga + self.times(u, adjoint(away_v))]


class Polar(Spectral):
    """For a tall A = U H, U turns by the skew W for which H W + W H = U' dA - dA' U.

    That divides by sums of singular values, and never by their gaps.
    """

    keeps_inputs = True

    def _solve_in_space(self, h: Array, c: Array) -> Array:
        """For a real 3 x 3 matrix, the equation is M w = c in the axial vectors, with M = tr(H) I - H."""
        trace = self.diagonal(h).sum(-1)[..., None, None]
        scale = self.reciprocal(trace)
        m = self.identity(h) - h * scale
        return self.times(m, c, m) * (
            self.reciprocal(self.apply("det", False, m)[0])[..., None, None] * scale
        )

    def _solve(self, h: Array, c: Array) -> Array:
        """The W of H W + W H = C."""
        if h.shape[-1] == 3 and not self.is_complex(h):
            return self._solve_in_space(h, c)
        w, v, _ = self.apply("eigh", ("lower", True), h)
        weights = self._over_sums(w, self._noise(w))

        def solve(sides: Array) -> Array:
            return self.times(v, self.times(adjoint(v), sides, v) * weights, adjoint(v))

        # The correction is zero, but its derivative is what those of the eigenvectors lack at equal values.
        first = solve(c)
        return first + solve(c - _twice_skew(self.times(h, first)))

    def _turn(self, change: Array) -> Array:
        """The tangent of U, which is its own adjoint."""
        a, u = self.inputs[0], self.outputs[0]
        wide = a.shape[-2] < a.shape[-1]
        if wide:
            a, u, change = adjoint(a), adjoint(u), adjoint(change)
        h = self.outputs[1] if wide == (self.option[0] == "left") else self.times(adjoint(u), a)
        along = self.times(adjoint(u), change)
        du = self.times(u, self._solve(h, _twice_skew(along)))
        if a.shape[-2] > a.shape[-1]:
            du = du + self.times(change - self.times(u, along), self.apply("pinv", None, h)[0])
        return adjoint(du) if wide else du

    def forward(self, tangents: Sequence[Array]) -> Sequence[Array]:
        a, u, da = self.inputs[0], self.outputs[0], tangents[0]
        du = self._turn(da)
        if self.option[0] == "right":
            return du, hermitian_part(self.times(adjoint(du), a) + self.times(adjoint(u), da))
        return du, hermitian_part(self.times(a, adjoint(du)) + self.times(da, adjoint(u)))

    def backward(self, gradients: Sequence[Array], wanted: Sequence[bool]) -> Sequence[Array]:
        (gu, gp), a, u = gradients[:2], self.inputs[0], self.outputs[0]
        if gp is None:
            return [self._turn(gu)]
        gp = hermitian_part(gp)
        by_u, direct = (self.times(x, gp) if self.option[0] == "right" else self.times(gp, x) for x in (a, u))
        return [self._turn(total(gu, by_u)) + direct]
