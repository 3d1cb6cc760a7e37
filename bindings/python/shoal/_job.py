"""All of a call that follows from its arrays' shapes, strides and type, worked out once and remembered."""

import enum
import functools
import math
from collections.abc import Callable
from typing import Any

from shoal import _core, _devices
from shoal._layouts import Layout, fit, packed_strides
from shoal._problems import Operand, Problem, Shape, limit_passed

# Element types. Of the first four, `|` promotes two, and `& F64` gives the real type.
F32, F64, C64, C128, INT32 = range(5)

# An array's shape; its strides, or None if it is packed; and the stride of one element.
Geometry = tuple[Shape, Shape | None, int]


# The operands whose layouts are keys of the text form.
_LAID_OUT = ("a", "b", "x", "u", "v", "p", "q", "r")


class Copy(enum.Enum):
    """How an input is copied before the kernel runs. Every copy is packed."""

    SAME = enum.auto()
    BROADCAST = enum.auto()  # with an entry for each system
    TRANSPOSE = enum.auto()  # of the one matrix that the batch shares
    LOWER = enum.auto()
    UPPER = enum.auto()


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
        copies = {"whole": Copy.SAME, "lower": Copy.LOWER, "upper": Copy.UPPER}
        return _whole(problem, operand), copies[problem.overwrites]
    # A stride that is not a whole number of elements fits no layout, and nor does a negative one.
    steps = (
        packed_strides(shape) if strides is None else tuple(-1 if s % unit else s // unit for s in strides)
    )
    layout = fit(problem.batch, operand.core, shape, steps)
    if layout and (operand.name != "pivots" or layout.kind == "column-major"):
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
        solves = "b" in names and self.systems > 1
        if names[0] == "dl":
            placed[:3] = _place_diagonals(problem, inputs)
        elif solves and all(layout.stride == 0 for layout, _ in placed[: names.index("b")]):
            layout, copy = placed[0]
            fits = layout.kind == "column-major"
            placed[0] = (Layout("shared", layout.ld), copy) if fits else (Layout("shared"), Copy.TRANSPOSE)

        self.copies = [(index, copy) for index, (_, copy) in enumerate(placed) if copy]
        special = {
            "info": INT32,
            "pivots": INT32,
            **dict.fromkeys(("logarithm", "w", "s", "residuals"), element & F64),
        }
        self.outputs = [(problem.batch + out.core, special.get(out.name, element)) for out in problem.outputs]

        operands = problem.inputs + problem.outputs
        layouts = [layout for layout, _ in placed] + [_whole(problem, out) for out in problem.outputs]
        keys = [f"{one.name}={layout}" for one, layout in zip(operands, layouts) if one.name in _LAID_OUT]
        keys += [f"a={layout}" for one, layout in zip(operands, layouts) if one.name == "d"]
        self.text = " ".join([problem.operation, ("f32", "f64", "c64", "c128")[element], problem.keys, *keys])

        # Of the inputs and then the outputs. An empty array may have no address to export.
        self.exported = [
            index for index, one in enumerate(operands) if self.systems * math.prod(one.core) > 0
        ]
        self._operands = [(operands[index].name, layouts[index].stride) for index in self.exported]
        self._launches: dict[tuple[int, str | None], _core.Launch] = {}

    def launch(self, place: int, device: str | None) -> _core.Launch:
        launch = self._launches.get((place, device))
        if launch is None:
            launch = _core.Launch(*_devices.runners(place, device), self.text, self.systems, self._operands)
            self._launches[place, device] = launch
        return launch


@functools.lru_cache(maxsize=1024)
def job_for(pose: Callable[..., Problem], option: Any, element: int, *inputs: Geometry) -> Job:
    return Job(pose(option, *(tuple(geometry[0]) for geometry in inputs)), element, *inputs)
