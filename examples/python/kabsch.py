#!/usr/bin/env python3
"""Aligns many small sets of points by Kabsch's method, and differentiates what is left of their distance.

`linalg` is shoal.torch or torch.linalg.
"""

import sys
from collections.abc import Callable
from typing import Any

import torch

import shoal
import shoal.torch

Tensor = Any


def simulate(sets: int, device: str) -> tuple[Tensor, Tensor]:
    """Sets of 8 points, and the same after a rotation, a shift and noise of 0.01."""
    points, axes = torch.randn(sets, 8, 3, device=device), torch.randn(sets, 3, 3, device=device)
    moved = points @ torch.linalg.matrix_exp(axes - axes.mT) + torch.randn(sets, 1, 3, device=device)
    return points, moved + 0.01 * torch.randn_like(points)


def by_svd(linalg: Any, a: Tensor) -> Tensor:
    """The nearest rotation. Where the nearest orthogonal matrix reflects, its weakest axis is turned round."""
    u, _, vh = linalg.svd(a)
    with torch.no_grad():
        signs = a.new_ones(len(a), 1, 3)
        signs[:, 0, 2] = linalg.det(linalg.matmul(u, vh)).sign()
    return linalg.matmul(u * signs, vh)


def by_polar(_: Any, a: Tensor) -> Tensor:
    """The same in one kernel, which PyTorch has no function for."""
    return shoal.polar(a, rotation=True, info=True)[0]


def distance(linalg: Any, nearest: Callable[[Any, Tensor], Tensor], points: Tensor, moved: Tensor) -> Tensor:
    """The mean square that is left after the best rigid motion."""
    points, moved = points - points.mean(1, keepdim=True), moved - moved.mean(1, keepdim=True)
    rotation = nearest(linalg, linalg.matmul(points.mT, moved))
    return torch.nn.functional.mse_loss(linalg.matmul(points, rotation), moved)


def main() -> int:
    torch.manual_seed(0)
    device, sets = ("cuda", 262_144) if torch.cuda.is_available() else ("cpu", 64)
    points, moved = simulate(sets, device)
    loss = distance(shoal.torch, by_svd, points.requires_grad_(), moved)
    loss.backward()
    print(f"the points are {loss.sqrt():.4f} apart, and the gradient has a norm of {points.grad.norm():.3g}")
    return 0 if loss.sqrt() < 0.01 and points.grad.isfinite().all() else 1


if __name__ == "__main__":
    sys.exit(main())
