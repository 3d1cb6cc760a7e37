#!/usr/bin/env python3
"""Fits many small nonlinear models by Gauss-Newton steps, and differentiates the fits by their features.

Each model is y = tanh(X w), with 32 samples and 6 weights. `linalg` is shoal.torch or torch.linalg.
"""

import sys
from typing import Any

import torch

import shoal.torch

Tensor = Any


def simulate(fits: int, device: str) -> tuple[Tensor, Tensor, Tensor]:
    """The features, the noisy samples and the true weights."""
    features, weights = torch.randn(fits, 32, 6, device=device), 0.2 * torch.randn(fits, 6, 1, device=device)
    return features, torch.tanh(features @ weights) + 0.01 * torch.randn(fits, 32, 1, device=device), weights


def fit(linalg: Any, features: Tensor, samples: Tensor, steps: int = 5) -> Tensor:
    weights = features.new_zeros(len(features), 6, 1)
    damping = 1e-3 * torch.eye(6, device=features.device)
    for _ in range(steps):
        predicted = torch.tanh(linalg.matmul(features, weights))
        jacobian = features * (1 - predicted.square())
        normal = linalg.matmul(jacobian.mT, jacobian) + damping
        weights = weights + linalg.solve_ex(normal, linalg.matmul(jacobian.mT, samples - predicted)).result
    return weights


def error(linalg: Any, features: Tensor, samples: Tensor, truth: Tensor) -> Tensor:
    return (fit(linalg, features, samples) - truth).square().mean()


def main() -> int:
    torch.manual_seed(0)
    device, fits = ("cuda", 65_536) if torch.cuda.is_available() else ("cpu", 64)
    features, samples, truth = simulate(fits, device)
    loss = error(shoal.torch, features.requires_grad_(), samples, truth)
    loss.backward()
    print(
        f"the weights are off by {loss.sqrt():.4f}, and the gradient has a norm of {features.grad.norm():.3g}"
    )
    return 0 if loss.sqrt() < 0.01 and features.grad.isfinite().all() else 1


if __name__ == "__main__":
    sys.exit(main())
