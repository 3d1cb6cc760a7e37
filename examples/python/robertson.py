#!/usr/bin/env python3
"""Integrates Robertson's stiff kinetics in many cells with diffrax, whose Newton steps go through Shoal."""

import sys
from typing import Any

import diffrax
import jax
import jax.numpy as jnp
import optimistix

import shoal.lineax

Array = Any


def rate_constants(cells: int) -> Array:
    """Each cell's are within a factor of two of Robertson's."""
    spread = jax.random.uniform(jax.random.key(0), (cells, 3), jnp.float32, 0.5, 2)
    return jnp.array([0.04, 3e7, 1e4], jnp.float32) * spread


def slope(_: Array, y: Array, k: Array) -> Array:
    decay, pairing, return_ = k[0] * y[0], k[1] * y[1] ** 2, k[2] * y[1] * y[2]
    return jnp.stack([return_ - decay, decay - pairing - return_, pairing])


def integrator(linear_solver: Any) -> Any:
    """From each cell's rate constants to its concentrations at t = 40."""
    tolerances = {"rtol": 1e-4, "atol": 1e-6}
    # diffrax's own root finder judges by the rate of convergence, which in float32 is often rounding error.
    solver = diffrax.Kvaerno5(root_finder=optimistix.Chord(**tolerances, linear_solver=linear_solver))
    controller = diffrax.PIDController(**tolerances)

    def one_cell(k: Array) -> Array:
        start = jnp.array([1, 0, 0], k.dtype)
        found = diffrax.diffeqsolve(
            diffrax.ODETerm(slope), solver, 0, 40, 1e-4, start, k, stepsize_controller=controller
        )
        return found.ys[0]

    return jax.jit(jax.vmap(one_cell))


def main() -> int:
    cells = 65_536 if jax.default_backend() == "gpu" else 16
    y = integrator(shoal.lineax.LU())(rate_constants(cells))
    lost = abs(y.sum(1) - 1).max()
    print(f"the mean concentrations are {y.mean(0)}, and no cell's total has changed by more than {lost:.1e}")
    return 0 if lost < 1e-4 and (y > 0).all() else 1


if __name__ == "__main__":
    sys.exit(main())
