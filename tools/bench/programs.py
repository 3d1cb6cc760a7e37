#!/usr/bin/env python3
"""Times whole programs in f32 on Shoal, against the same code on PyTorch's or JAX's own functions.

The programs are those of examples/python, and some single calls. Exits 1 if the results differ.
"""

import argparse
import functools
import runpy
import statistics
import sys
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

EXAMPLES = Path(__file__).parents[2] / "examples/python"
COLUMNS = "{:<52} {:>11} {:>11} {:>7} {:>10}"
TOLERANCE = 1e-2


class Contest(NamedTuple):
    name: str
    ours: Callable[[], Any]  # each returns one array
    theirs: Callable[[], Any]
    wait: Callable[[Any], object]  # for that array
    calls: int  # in a row
    same: bool = True  # whether the two compute the same thing


def example(name: str) -> dict[str, Any]:
    return runpy.run_path(str(EXAMPLES / f"{name}.py"))


def in_torch(name: str, program: Callable[[Any], Any], calls: int = 3) -> Contest:
    import torch

    import shoal.torch

    ours, theirs = (functools.partial(program, linalg) for linalg in (shoal.torch, torch.linalg))
    return Contest(name, ours, theirs, lambda _: torch.cuda.synchronize(), calls)


def captured(program: Callable[[], Any]) -> Callable[[], Any]:
    """Without the time that Python takes for each call."""
    import torch

    graph, stream = torch.cuda.CUDAGraph(), torch.cuda.Stream()
    torch.cuda.synchronize()
    with torch.cuda.stream(stream):
        program()
    with torch.cuda.graph(graph, stream=stream):
        result = program()
    return lambda: graph.replay() or result


def in_a_graph(contest: Contest) -> Contest:
    name = f"{contest.name}, CUDA graph"
    return contest._replace(name=name, ours=captured(contest.ours), theirs=captured(contest.theirs))


def on_one_thread(contest: Contest) -> Contest:
    """PyTorch usually hands the backward pass to another thread."""
    import torch

    def alone(program: Callable[[], Any]) -> Any:
        with torch.autograd.set_multithreading_enabled(False):
            return program()

    ours, theirs = (functools.partial(alone, program) for program in (contest.ours, contest.theirs))
    return contest._replace(name=f"{contest.name}, one thread", ours=ours, theirs=theirs)


def gradient(loss: Callable[..., Any], by: Any, *rest: Any) -> Callable[[Any], Any]:
    import torch

    return lambda linalg: torch.autograd.grad(
        loss(linalg, leaf := by.detach().requires_grad_(), *rest), leaf
    )[0]


def kalman() -> Iterator[Contest]:
    own = example("kalman")
    measured, p = own["simulate"](65_536, 20, "cuda")
    noise = p.new_zeros(9)
    yield (forward := in_torch("Kalman filter", lambda linalg: own["surprise"](linalg, noise, measured, p)))
    yield (training := in_torch("Kalman filter, training", gradient(own["surprise"], noise, measured, p)))
    yield on_one_thread(training)
    yield from map(in_a_graph, (forward, training))


def gauss_newton() -> Iterator[Contest]:
    own = example("gauss_newton")
    yield (
        training := in_torch(
            "Gauss-Newton, training", gradient(own["error"], *own["simulate"](65_536, "cuda")), 10
        )
    )
    yield on_one_thread(training)
    yield in_a_graph(training)


def kabsch() -> Iterator[Contest]:
    own = example("kabsch")
    points, moved = own["simulate"](262_144, "cuda")

    def by(way: str) -> Contest:
        program = gradient(
            lambda linalg, given: own["distance"](linalg, own[f"by_{way}"], given, moved), points
        )
        return in_torch(f"Kabsch by {way}, with its gradient", program)

    yield (usual := by("svd"))
    yield on_one_thread(usual)
    yield by("polar")._replace(theirs=usual.theirs)
    # PyTorch's svd waits for the GPU, so no graph can hold it.
    yield usual._replace(name="Kabsch by svd, only Shoal in a CUDA graph", ours=captured(usual.ours))


def robertson() -> Iterator[Contest]:
    import jax
    import lineax

    import shoal.lineax

    own = example("robertson")
    constants = own["rate_constants"](65_536)
    ours, theirs = (
        functools.partial(own["integrator"](one), constants) for one in (shoal.lineax.LU(), lineax.LU())
    )
    yield Contest("diffrax on Robertson cells", ours, theirs, jax.block_until_ready, 1)


def calls() -> Iterator[Contest]:
    import torch

    a, b = torch.randn(2, 1_000_000, 3, 3, device="cuda")
    yield (product := in_torch("matmul of a million 3 x 3", lambda linalg: linalg.matmul(a, b), 100))
    # A sum moves the same bytes as the product, at the speed of the card's memory.
    yield (ceiling := product._replace(name="the same, against a + b", theirs=lambda: a + b, same=False))
    yield in_a_graph(ceiling)
    root = torch.randn(1_000_000, 6, 6, device="cuda")
    p = root @ root.mT + torch.eye(6, device="cuda")
    yield in_torch("cholesky_ex of a million 6 x 6", lambda linalg: linalg.cholesky_ex(p).L, 5)

    def on_eight(name: str, count: int) -> Contest:
        def program(linalg: Any) -> Any:
            result = getattr(linalg, name)(*arguments)
            return result[name in ("slogdet", "svd")] if isinstance(result, tuple) else result

        arguments = [p[:8].clone()] * count
        return in_torch(f"{name} of 8 systems of order 6", program, 100)

    yield from (on_eight(name, 2) for name in ("solve", "solve_ex", "lstsq", "matmul"))
    singles = (
        "inv",
        "inv_ex",
        "det",
        "slogdet",
        "cholesky",
        "cholesky_ex",
        "lu_factor",
        "qr",
        "eigh",
        "svd",
        "pinv",
    )
    yield from (on_eight(name, 1) for name in singles)


PROGRAMS = {program.__name__: program for program in (kalman, gauss_newton, kabsch, robertson, calls)}


def seconds(contest: Contest, program: Callable[[], Any], repeats: int) -> float:
    """The median time on the clock of one of some calls in a row, from an idle GPU to an idle GPU."""
    contest.wait(program())
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        for _ in range(contest.calls):
            result = program()
        contest.wait(result)
        times.append((time.perf_counter() - start) / contest.calls)
    return statistics.median(times)


def difference(contest: Contest) -> float:
    """Between the two results, relative to the norm of the framework's."""
    results = contest.ours(), contest.theirs()
    ours, theirs = (np.asarray(one.cpu() if hasattr(one, "cpu") else one, float) for one in results)
    return float(np.linalg.norm(ours - theirs) / np.linalg.norm(theirs)) if contest.same else 0


def row(contest: Contest, repeats: int) -> bool:
    ours, theirs = (1e3 * seconds(contest, program, repeats) for program in (contest.ours, contest.theirs))
    apart = difference(contest)
    figures = f"{ours:.4g}", f"{theirs:.4g}", f"{theirs / ours:.2f}", f"{apart:.1e}" if contest.same else ""
    print(COLUMNS.format(contest.name, *figures), flush=True)
    return apart < TOLERANCE


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("programs", nargs="*", default=[*PROGRAMS], help=f"some of: {', '.join(PROGRAMS)}")
    parser.add_argument("--repeats", type=int, default=5)
    options = parser.parse_args()
    if options.repeats < 1 or not {*options.programs} <= {*PROGRAMS}:
        parser.error(f"--repeats must be positive, and the programs among: {', '.join(PROGRAMS)}")
    import torch

    if not torch.cuda.is_available():
        parser.error("PyTorch finds no GPU")

    torch.manual_seed(0)
    print(f"{torch.cuda.get_device_name()}, PyTorch {torch.__version__}")
    print(COLUMNS.format("", "Shoal, ms", "theirs, ms", "gain", "difference"))
    right = [row(contest, options.repeats) for name in options.programs for contest in PROGRAMS[name]()]
    return 0 if all(right) else 1


if __name__ == "__main__":
    sys.exit(main())
