"""A linear solver for lineax, and so for the implicit integrators of diffrax and for optimistix."""

import math
from typing import Any

import equinox
import jax
import jax.numpy as jnp
import lineax

from shoal import _fallbacks
from shoal._jax import library
from shoal._library import Array
from shoal._operator import Operator
from shoal.jax import unfit

__all__ = ["LU"]


class _Factors(equinox.Module):  # type: ignore[misc]
    lu: Array
    pivots: Array
    # Of the solution and of the right-hand side, each as its leaves' types and its tree.
    structures: Any = equinox.field(static=True)
    by_shoal: bool = equinox.field(static=True)
    transposed: bool = equinox.field(static=True)


def _structure(tree: Any) -> Any:
    leaves, shape = jax.tree.flatten(tree)
    return tuple((leaf.shape, leaf.dtype) for leaf in leaves), shape


class LU(lineax.AbstractLinearSolver):  # type: ignore[misc]
    """In place of lineax.LU, for square operators that are not singular. Use it under jax.vmap.

    An operator that Shoal does not take goes to JAX's LU, and `shoal.jax.fallbacks` tells of it.
    """

    def init(self, operator: Any, options: dict[str, Any]) -> _Factors:
        if operator.in_size() != operator.out_size():
            raise ValueError(
                f"the operator is {operator.out_size()} x {operator.in_size()}, but must be square"
            )
        a = operator.as_matrix()
        if why := unfit(a):
            _fallbacks.note("lineax.LU", why)
            lu, pivots = jax.scipy.linalg.lu_factor(a)
        else:
            lu, pivots, _ = library.apply(Operator("lu_factor"), [a])
        structures = _structure(operator.in_structure()), _structure(operator.out_structure())
        return _Factors(lu, pivots, structures, not why, False)

    def compute(
        self, state: _Factors, vector: Any, options: dict[str, Any]
    ) -> tuple[Any, Any, dict[str, Any]]:
        b = jnp.concatenate([jnp.ravel(leaf) for leaf in jax.tree.leaves(vector)])[:, None]
        dtype = jnp.result_type(state.lu, b)
        lu, b = state.lu.astype(dtype), b.astype(dtype)
        if state.by_shoal:
            solving = Operator("lu_solve", "transpose" if state.transposed else "none")
            (x,) = library.apply(solving, [lu, state.pivots, b])
        else:
            x = jax.scipy.linalg.lu_solve((lu, state.pivots), b, int(state.transposed))

        types, tree = state.structures[state.transposed]
        leaves, start = [], 0
        for shape, own in types:
            part = x[start : (start := start + math.prod(shape))].reshape(shape)
            leaves.append((part if jnp.issubdtype(own, jnp.complexfloating) else part.real).astype(own))
        return jax.tree.unflatten(tree, leaves), lineax.RESULTS.successful, {}

    def transpose(self, state: _Factors, options: dict[str, Any]) -> tuple[_Factors, dict[str, Any]]:
        return _Factors(state.lu, state.pivots, state.structures, state.by_shoal, not state.transposed), {}

    def conj(self, state: _Factors, options: dict[str, Any]) -> tuple[_Factors, dict[str, Any]]:
        return _Factors(state.lu.conj(), state.pivots, state.structures, state.by_shoal, state.transposed), {}

    def assume_full_rank(self) -> bool:
        return True
