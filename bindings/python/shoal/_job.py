"""All of a call that follows from its arrays' shapes, strides and type, worked out once and remembered."""

import enum
import functools
import math
from collections.abc import Callable
from typing import Any

from shoal import _core, _devices
from shoal._layouts import Layout, fit, packed_strides
from shoal._problems import Operand, Problem, Shape, largest_matrix, limit_passed

# Element types. Of the first four, `|` promotes two, and `& F64` gives the real type.
F32, F64, C64, C128, INT32 = range(5)

# An array's shape; its strides, or None if it is packed; the stride of one element; and its library's type.
Geometry = tuple[Shape, Shape | None, int, Any]


# The operands whose layouts are keys of the text form.
_LAID_OUT = ("a", "b", "x", "u", "v", "p", "q", "r")
_REAL = ("cutoff", "logarithm", "rcond", "residuals", "s", "w")


def element_of(problem: Problem, operand: Operand, element: int) -> int:
    if operand.name in ("info", "pivots", "mask"):
        return INT32
    is_real = operand.name in _REAL or problem.operation == "posv" and operand.name in ("alphas", "betas")
    return element & F64 if is_real else element


class Copy(enum.Enum):
    """How an input is copied before the kernel runs. Every copy is packed."""

    SAME = enum.auto()
    BROADCAST = enum.auto()  # with an entry for each system
    TRANSPOSE = enum.auto()  # of the one matrix that the batch shares


def _packed(problem: Problem, operand: Operand, shape: Shape) -> Layout | None:
    return fit(problem.batch, operand.core, shape, packed_strides(shape))


def _whole(problem: Problem, operand: Operand) -> Layout:
    layout = _packed(problem, operand, problem.batch + operand.core)
    assert layout is not None
    return layout


def _copied(problem: Problem, operand: Operand, shape: Shape) -> tuple[Layout, Copy | None]:
    if layout := _packed(problem, operand, shape):
        return layout, Copy.SAME
    return _whole(problem, operand), Copy.BROADCAST


def _place(problem: Problem, operand: Operand, geometry: Geometry) -> tuple[Layout, Copy | None]:
    shape, strides, unit = tuple(geometry[0]), geometry[1], geometry[2]
    if problem.overwrites:
        return _whole(problem, operand), Copy.SAME
    if not operand.name:
        return _whole(problem, operand), None
    # A stride that is not a whole number of elements fits no layout, and nor does a negative one.
    steps = (
        packed_strides(shape) if strides is None else tuple(-1 if s % unit else s // unit for s in strides)
    )
    layout = fit(problem.batch, operand.core, shape, steps)
    # These have no layout of their own: `factors` takes that of a.
    fixed = (
        operand.name in ("pivots", "cutoff") or operand.name == "a" and problem.outputs[0].name == "factors"
    )
    if layout and not (fixed and layout[:2] != _whole(problem, operand)[:2]):
        return layout, None
    return _copied(problem, operand, shape)


def _place_diagonals(problem: Problem, geometries: tuple[Geometry, ...]) -> list[tuple[Layout, Copy | None]]:
    """The three have one layout, though each has its own stride."""
    diagonals = problem.inputs[:3]
    placed = [_place(problem, one, geometry) for one, geometry in zip(diagonals, geometries)]
    kinds = {
        (layout.kind, layout.ld if layout.kind == "row-major" else None)
        for one, (layout, _) in zip(diagonals, placed)
        if 0 not in one.core
    }
    if len(kinds) > 1:
        kinds = {("column-major", None)}
        placed = [
            own if own[0].kind == "column-major" else _copied(problem, one, tuple(geometry[0]))
            for one, geometry, own in zip(diagonals, geometries, placed)
        ]
    kind, ld = kinds.pop() if kinds else ("column-major", None)
    if kind == "column-major" and all(layout.stride == 0 for layout, _ in placed):
        return [(Layout("shared"), copy) for _, copy in placed]
    return [(Layout(kind, ld, layout.stride), copy) for layout, copy in placed]


def _product_keys(problem: Problem, a: Layout, b: Layout) -> tuple[str, list[str]]:
    """The keys of a product whose matrices are all stored by columns, and the names that a and b have in it.

    A result that is stored by rows is that of the transposes, in the other order.
    """
    (m, k), n = problem.inputs[0].core, math.prod(problem.inputs[1].core[1:])
    swapped = n > 1
    names = ["b", "a"] if swapped else ["a", "b"]
    keys = f"m={n} n={m} k={k}" if swapped else f"m={m} n={n} k={k}"
    for name, layout in zip(names, (a, b)):
        op = "transpose" if (layout.kind == "row-major") != swapped else "none"
        if layout.kind != "interleaved":
            layout = layout._replace(kind="shared" if layout.stride == 0 else "column-major")
        keys += f" {name}={layout} op_{name}={op}"
    return keys, names


class Job:
    def __init__(self, problem: Problem, element: int, *inputs: Geometry) -> None:
        self.problem = problem
        self.element = element
        self.systems = problem.systems
        self.limit_passed = limit_passed(problem)
        placed = [_place(problem, operand, geometry) for operand, geometry in zip(problem.inputs, inputs)]

        # One matrix for many right-hand sides is not factored or loaded again for each. That layout is
        # column-major, and well worth a copy of one matrix.
        names = [operand.name for operand in problem.inputs]
        solves = "b" in names and self.systems > 1 and problem.operation != "gemm"
        if names[0] == "dl":
            placed[:3] = _place_diagonals(problem, inputs)
        elif solves and all(layout.stride == 0 for layout, _ in placed[: names.index("b")]):
            layout, copy = placed[0]
            fits = layout.kind == "column-major"
            placed[0] = (Layout("shared", layout.ld), copy) if fits else (Layout("shared"), Copy.TRANSPOSE)

        self.copies = [(index, copy) for index, (_, copy) in enumerate(placed) if copy]
        self.outputs = [
            (problem.batch + out.core, element_of(problem, out, element)) for out in problem.outputs
        ]

        operands = problem.inputs + problem.outputs
        layouts = [layout for layout, _ in placed] + [_whole(problem, out) for out in problem.outputs]
        layouts = [layout.opened_if_padded(one.core) for one, layout in zip(operands, layouts)]
        keys = [f"{one.name}={layout}" for one, layout in zip(operands, layouts) if one.name in _LAID_OUT]
        keys += [f"a={layout}" for one, layout in zip(operands, layouts) if one.name == "d"]
        names += [out.name for out in problem.outputs]
        operation = problem.operation
        if operation == "gemm":
            product, names[:2] = _product_keys(problem, *layouts[:2])
            keys = [product]
        # Only a shifted plan writes its factors apart from a, so one that has no shift takes 0 I + a.
        self.alpha = 0 if "factors" in names and "alphas" not in names else None
        if self.alpha == 0:
            keys.append("shifted")
        if operation == "potrf":
            operation, keys = "posv", [*keys, "nrhs=0 keep_factors zeros"]
        self.text = " ".join([operation, ("f32", "f64", "c64", "c128")[element], problem.keys, *keys])

        # Of the inputs and then the outputs. An empty array may have no address to export.
        self.exported = [
            index for index, one in enumerate(operands) if one.name and self.systems * math.prod(one.core) > 0
        ]
        self.operands = [
            (names[index], layouts[index].stride, layouts[index].ld if layouts[index].open else None)
            for index in self.exported
        ]
        # What the library of those arrays has made ready for each place and device.
        self.runs: dict[tuple[int, str | None], Any] = {}

    def too_large(self, remedy: str = "Only NumPy arrays go on to cuSOLVER past that") -> ValueError:
        rows, columns = largest_matrix(self.problem)
        return ValueError(
            f"the matrix is {rows} x {columns}, but Shoal's kernels {self.limit_passed}. {remedy}"
        )

    def launch(self, place: int, device: str | None) -> _core.Launch:
        return _core.Launch(*_devices.runners(place, device), self.text, self.operands, self.alpha)


@functools.lru_cache(maxsize=1024)
def job_for(pose: Callable[..., Problem], option: Any, element: int, *inputs: Geometry) -> Job:
    return Job(pose(option, *(tuple(geometry[0]) for geometry in inputs)), element, *inputs)
