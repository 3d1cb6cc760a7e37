"""Linear algebra on batches of small matrices, on NVIDIA GPUs, for NumPy, PyTorch, CuPy and JAX.

Every function takes a stack of matrices in an array's last two axes, broadcasts the other axes, and returns
arrays of its arguments' library, on their device.

`device` says where arrays in host memory are worked on: "cuda" (the default) or "cuda:N" streams them through
a GPU, and "host" runs the GPU's source on the CPU, slowly. SHOAL_DEVICE changes the default. Arrays on a GPU
are worked on there.

A system that fails raises `numpy.linalg.LinAlgError`, which takes waiting for the GPU. With `info=True` the
call does not wait, and also returns an int32 for each system: 0, or the column at fault, counted from 1.

`shift=(alpha, beta)` works on alpha I + beta a instead of a. Each is a number, or an array with one for each
system. `mask` has a boolean for each system, and one for which it is false is skipped and has results of 0.
`rcond=True` also returns each matrix's reciprocal condition number. `pivoting=False` exchanges no rows.

`shoal.torch` and `shoal.jax` have the signatures of `torch.linalg` and `jax.numpy.linalg` instead.
"""

from shoal import _core
from shoal._band import solve_banded, solve_block_tridiagonal, solve_tridiagonal
from shoal._linalg import (
    cho_solve,
    cholesky,
    det,
    inv,
    lstsq,
    lu_factor,
    lu_solve,
    matmul,
    slogdet,
    solve,
    solve_positive,
    solve_triangular,
)
from shoal._qr import qr
from shoal._spectral import eigh, eigvalsh, pinv, polar, svd, svdvals
from shoal._warm import warm

__all__ = [
    "cho_solve",
    "cholesky",
    "det",
    "eigh",
    "eigvalsh",
    "inv",
    "lstsq",
    "lu_factor",
    "lu_solve",
    "matmul",
    "pinv",
    "polar",
    "qr",
    "slogdet",
    "solve",
    "solve_banded",
    "solve_block_tridiagonal",
    "solve_positive",
    "solve_triangular",
    "solve_tridiagonal",
    "svd",
    "svdvals",
    "warm",
]
__version__ = _core.version
