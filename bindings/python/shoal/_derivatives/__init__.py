"""The derivatives of the operators, as compositions of the operators, for both PyTorch and JAX."""

from shoal._derivatives import band, factors, least_squares, solves, spectral
from shoal._derivatives.parts import has_parts, in_parts
from shoal._derivatives.rule import Rule
from shoal._operator import Operator

__all__ = ["Rule", "has_parts", "in_parts", "rule_for"]

_RULES: dict[str, type[Rule]] = {
    "cho_solve": solves.CholeskySolve,
    "cholesky": factors.Cholesky,
    "det": factors.Determinant,
    "eigh": spectral.Eigen,
    "gels": least_squares.LeastSquares,
    "inv": factors.Inverse,
    "lstsq": least_squares.LeastSquares,
    "lu_factor": factors.Lu,
    "lu_solve": solves.LuSolve,
    "matmul": solves.Product,
    "pinv": least_squares.PseudoInverse,
    "polar": spectral.Polar,
    "qr": factors.Qr,
    "reflectors": factors.Reflectors,
    "solve": solves.Solve,
    "solve_banded": band.Banded,
    "solve_block_tridiagonal": band.BlockTridiagonal,
    "solve_by_cholesky": solves.SolveByCholesky,
    "solve_by_lu": solves.SolveByLu,
    "solve_positive": solves.PositiveSolve,
    "solve_triangular": solves.TriangularSolve,
    "solve_tridiagonal": band.Tridiagonal,
    "svd": spectral.Svd,
}


def rule_for(operator: Operator) -> type[Rule]:
    return _RULES[operator.name]
