#!/usr/bin/env python3
"""Filters many tracks at once, and learns the noise of their motion and of their measurement.

A track has a position and a velocity in space, of which the position is measured. `linalg` is shoal.torch or
torch.linalg.
"""

import sys
from typing import Any

import torch

import shoal.torch

Tensor = Any
STEP = 0.1


def simulate(tracks: int, steps: int, device: str) -> tuple[Tensor, Tensor]:
    """Measurements of straight flights, with noise of 0.5, and each track's first covariance."""
    start, velocity = torch.randn(2, tracks, 3, 1, device=device)
    times = STEP * torch.arange(1, steps + 1, device=device)[:, None, None, None]
    measured = start + times * velocity + 0.5 * torch.randn(steps, tracks, 3, 1, device=device)
    return measured, torch.eye(6, device=device) * (1 + torch.rand(tracks, 1, 1, device=device))


def surprise(linalg: Any, log_noise: Tensor, measured: Tensor, p: Tensor) -> Tensor:
    """The mean square by which the measurements miss the filter's predictions."""
    identity = torch.eye(6, device=p.device)
    f, h = identity + STEP * identity.roll(3, 1).triu(), identity[:3]
    q, r = torch.diag(log_noise[:6].exp()), torch.diag(log_noise[6:].exp())
    ft, ht = f.mT, h.mT
    x = p.new_zeros(len(p), 6, 1)
    misses = []
    for z in measured:
        x = linalg.matmul(f, x)
        p = linalg.matmul(linalg.matmul(f, p), ft) + q
        hp = linalg.matmul(h, p)
        gain = linalg.solve_ex(linalg.matmul(hp, ht) + r, hp).result.mT
        misses.append(z - linalg.matmul(h, x))
        x = x + linalg.matmul(gain, misses[-1])
        p = p - linalg.matmul(gain, hp)
    return torch.stack(misses).square().mean()


def main() -> int:
    torch.manual_seed(0)
    device, tracks = ("cuda", 65_536) if torch.cuda.is_available() else ("cpu", 64)
    measured, p = simulate(tracks, 20, device)
    log_noise = torch.zeros(9, device=device, requires_grad=True)
    optimizer = torch.optim.SGD([log_noise], lr=20)
    losses = []
    for _ in range(10):
        optimizer.zero_grad()
        loss = surprise(shoal.torch, log_noise, measured, p)
        loss.backward()
        optimizer.step()
        losses.append(loss.item())
    print(f"the mean square miss fell from {losses[0]:.4f} to {losses[-1]:.4f}")
    return 0 if losses[-1] < losses[0] else 1


if __name__ == "__main__":
    sys.exit(main())
