"""An operator is one kernel's worth of work, as a value that PyTorch and JAX can record in their graphs."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from shoal import _band_problems, _problems
from shoal._problems import Operand, Problem, Shape, broadcast

_POSES: tuple[Callable[..., Problem], ...] = (
    _problems.cho_solve,
    _problems.cholesky,
    _problems.det,
    _problems.eigh,
    _problems.gels,
    _problems.inv,
    _problems.lstsq,
    _problems.lu_factor,
    _problems.lu_solve,
    _problems.matmul,
    _problems.pinv,
    _problems.polar,
    _problems.qr,
    _problems.reflectors,
    _problems.solve,
    _problems.solve_by_cholesky,
    _problems.solve_by_lu,
    _problems.solve_positive,
    _problems.solve_triangular,
    _problems.svd,
    _band_problems.solve_banded,
    _band_problems.solve_block_tridiagonal,
    _band_problems.solve_tridiagonal,
)
POSES = {pose.__name__: pose for pose in _POSES}

WITH_PIVOTS = ("lu_solve", "solve_by_lu")  # as their second input

# Pairs of inputs whose batches must be the same.
_PAIRED = {"lu_solve": {0, 1}, "solve_by_lu": {0, 1}, "pinv": {0, 1}, "lstsq": {0, 2}}


class Operator(NamedTuple):
    name: str  # of its pose
    option: Any = None  # the pose's first argument, which is a literal
    shifted: bool = False  # if so, alpha and beta follow the pose's inputs
    masked: bool = False  # if so, the mask is the last input
    device: str | None = None
    raises: str = ""  # for a failed system: "numpy" or the library's "own" LinAlgError

    @property
    def forms(self) -> list[str]:
        """The operands that follow the pose's."""
        return ["alphas", "betas"] * self.shifted + ["mask"] * self.masked

    def pose(self, *shapes: Shape) -> Problem:
        forms = self.forms
        count = len(shapes) - len(forms)
        problem = POSES[self.name](self.option, *shapes[:count])
        if not forms:
            return problem
        if problem.operation == "gels":
            raise ValueError(f"a has shape {shapes[0]}, for which lstsq takes no mask")
        batch = broadcast(problem.batch, *shapes[count:])
        if batch is None:
            listed = ", ".join(f"{name.removesuffix('s')} {own}" for name, own in zip(forms, shapes[count:]))
            raise ValueError(f"these shapes do not broadcast with the batch, {problem.batch}: {listed}")
        # A kernel with a shift or a mask cannot factor in place.
        factors = (Operand("factors", problem.inputs[0].core),) * problem.overwrites
        return Problem(
            problem.operation,
            problem.keys + " shifted" * self.shifted + " masked" * self.masked,
            batch,
            (*problem.inputs, *map(Operand, forms)),
            (*factors, *problem.outputs),
        )


def results_of(problem: Problem) -> tuple[Operand, ...]:
    return problem.inputs[:1] + problem.outputs if problem.overwrites else problem.outputs


def with_mapped_axis(
    module: Any, operator: Operator, inputs: Sequence[Any], axes: Sequence[int | None]
) -> list[Any]:
    """The inputs of a vmap, in the library `module`, with the mapped axis as the batch's first."""
    size = next(array.shape[axis] for array, axis in zip(inputs, axes) if axis is not None)
    arrays = [array if axis is None else module.moveaxis(array, axis, 0) for array, axis in zip(inputs, axes)]
    mapped = {index for index, axis in enumerate(axes) if axis is not None}
    count = len(inputs) - len(operator.forms)
    paired = {index for index in _PAIRED.get(operator.name, ()) if index < count}
    for index in paired - mapped if paired & mapped else ():
        arrays[index] = module.broadcast_to(arrays[index], (size, *arrays[index].shape))
        mapped.add(index)

    problem = operator.pose(*(tuple(array.shape[index in mapped :]) for index, array in enumerate(arrays)))
    for index in mapped:
        missing = 1 + len(problem.batch + problem.inputs[index].core) - arrays[index].ndim
        arrays[index] = arrays[index][(slice(None), *[None] * missing)]
    return arrays
