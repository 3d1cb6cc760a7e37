"""Operators that are differentiated as a composition of others, instead of by a rule of their own."""

from collections.abc import Sequence

from shoal._library import Array, Library
from shoal._operator import Operator, results_of
from shoal._problems import Operand

# Up to this order, factoring a matrix again is as quick as reading its factors, and saves writing them.
LARGEST_REFACTORED = 32


def _stand_in(library: Library, operator: Operator, operand: Operand, array: Array) -> Array:
    """Its part of a system that cannot fail."""
    if operand.name == "pivots":
        return library.unexchanged(library.zeros(array, (*operand.core, 1), array.dtype))
    if operand.name == "d" and len(operand.core) == 1:
        return 1
    if operator.name == "solve_banded" and operand.name == "a":
        return library.identity(array, operand.core[0], operand.core[0])[:, operator.option[1], None]
    return library.identity(array, *operand.core[-2:]) if operand.name in ("a", "d") else 0


def _masked(library: Library, operator: Operator, inputs: Sequence[Array]) -> list[Array]:
    """A skipped system may hold anything, so it is replaced, and its results are replaced by zeros."""
    problem = operator.pose(*(tuple(array.shape) for array in inputs))
    *arrays, mask = inputs

    def where_wanted(operand: Operand, array: Array, otherwise: Array) -> Array:
        wanted = library.module.broadcast_to(mask != 0, problem.batch)[(..., *[None] * len(operand.core))]
        return library.module.where(wanted, array, otherwise)

    for index, (operand, array) in enumerate(zip(problem.inputs, arrays)):
        otherwise = 1 if operand.name == "betas" else _stand_in(library, operator, operand, array)
        arrays[index] = where_wanted(operand, array, otherwise)
    outputs = library.apply(operator._replace(masked=False), arrays)
    return [where_wanted(result, array, 0) for result, array in zip(results_of(problem), outputs)]


def _shifted(library: Library, operator: Operator, inputs: Sequence[Array]) -> list[Array]:
    operator.pose(*(tuple(array.shape) for array in inputs))
    a, *rest, alpha, beta = inputs
    formed = alpha[..., None, None] * library.identity(a, *a.shape[-2:]) + beta[..., None, None] * a
    return library.apply(operator._replace(shifted=False), [formed, *rest])


def _factored(library: Library, operator: Operator, inputs: Sequence[Array]) -> list[Array]:
    """A solve whose derivatives reuse its factors."""
    batch = operator.pose(*(tuple(array.shape) for array in inputs)).batch
    a, b = inputs
    positive = operator.name == "solve_positive"
    factoring = operator._replace(name="cholesky" if positive else "lu_factor")
    *factors, info = library.apply(factoring, [library.detach(a)])
    solving = Operator("solve_by_cholesky", operator.option) if positive else Operator("solve_by_lu", "none")
    (x,) = library.apply(solving._replace(device=operator.device), [*factors, b, a])
    if not operator.raises:
        x = library.fill_where(x, (info != 0)[..., None, None], float("nan"))
    return [x, library.module.broadcast_to(info, batch) + 0]


def has_parts(operator: Operator, inputs: Sequence[Array]) -> bool:
    if operator.masked or operator.shifted:
        return True
    solves = operator.name == "solve_positive" or operator.name == "solve" and operator.option is None
    return solves and inputs[0].ndim > 1 and inputs[0].shape[-1] > LARGEST_REFACTORED


def in_parts(library: Library, operator: Operator, inputs: Sequence[Array]) -> list[Array]:
    """The outputs of an operator that has parts."""
    compute = _masked if operator.masked else _shifted if operator.shifted else _factored
    return compute(library, operator, inputs)
