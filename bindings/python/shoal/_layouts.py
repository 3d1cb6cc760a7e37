"""Finds the layout that an array's strides already have. Strides here are in elements."""

import math
from typing import NamedTuple

from shoal._problems import MAX_COUNT, Shape


class Layout(NamedTuple):
    kind: str
    ld: int | None = None
    stride: int | None = None  # None, for fewer than two systems, is the library's default
    open: bool = False  # if so, ld is given with each call

    def __str__(self) -> str:
        return self.kind if self.ld is None else f"{self.kind}:{'open' if self.open else self.ld}"

    def opened_if_padded(self, core: Shape) -> "Layout":
        """One kernel then serves every amount of padding."""
        rows, columns = (*core, 1, 1)[:2]
        return self._replace(open=self.ld not in (None, columns if self.kind == "row-major" else rows))


def packed_strides(shape: Shape) -> Shape:
    return tuple(math.prod(shape[axis + 1 :]) for axis in range(len(shape)))


def _batch_stride(batch: Shape, shape: Shape, strides: Shape) -> int | None:
    """The one step that leads from each system of the batch to the next, or None if there is none."""
    steps = [0] * (len(batch) - len(shape)) + [step if size > 1 else 0 for size, step in zip(shape, strides)]
    axes = [(step, run) for size, step, run in zip(batch, steps, packed_strides(batch)) if size > 1]
    stride = axes[-1][0] if axes else 0
    return stride if stride >= 0 and all(step == stride * run for step, run in axes) else None


def _fit_blocks(core: Shape, strides: Shape, stride: int | None) -> Layout | None:
    """A stack of blocks must be packed."""
    steps = zip(core, strides, packed_strides(core))
    packed = 0 in core or all(size == 1 or step == wanted for size, step, wanted in steps)
    return Layout("row-major", None, stride) if packed else None


def fit(batch: Shape, core: Shape, shape: Shape, strides: Shape) -> Layout | None:
    """The layout of an array that is broadcast to batch + core, or None if it has to be copied."""
    systems = math.prod(batch)
    if systems == 0 or 0 in core:
        shape, strides = core, packed_strides(tuple(max(size, 1) for size in core))
    split = len(shape) - len(core)
    step = _batch_stride(batch, shape[:split], strides[:split])
    if step is None:
        return None
    stride = step if systems > 1 else None
    if len(core) == 3:
        return _fit_blocks(core, strides[split:], stride)
    rows, columns = (*core, 1, 1)[:2]
    down, across = (*strides[split:], 1, 1)[:2]
    if rows == 0 or columns == 0:
        return Layout("column-major")

    # The stride of an axis with one entry says nothing.
    if (rows == 1 or down == 1) and (columns == 1 or rows <= across <= MAX_COUNT):
        return Layout("column-major", across if columns > 1 else rows, stride)
    if stride == 1 and down >= systems and (columns == 1 or across == rows * down):
        return Layout("interleaved", None, down)
    if (columns == 1 or across == 1) and columns <= down <= MAX_COUNT:
        return Layout("row-major", down, stride)
    return None
