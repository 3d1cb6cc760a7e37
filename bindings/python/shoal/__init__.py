"""Batches of small dense linear systems on NVIDIA GPUs, for NumPy, PyTorch, CuPy and JAX.

Every function takes a stack of matrices in an array's last two axes, broadcasts the other axes, and returns
arrays of its arguments' library, on their device.

`device` says where arrays in host memory are worked on: "cuda" (the default) or "cuda:N" streams them through
a GPU, and "host" runs the GPU's source on the CPU, slowly. Arrays on a GPU are worked on there.

A system that fails raises `numpy.linalg.LinAlgError`, which takes waiting for the GPU. With `info=True` the
call does not wait, and also returns an int32 for each system: 0, or the column at fault, counted from 1.
"""

from shoal import _core
from shoal._band import solve_banded, solve_block_tridiagonal, solve_tridiagonal
from shoal._linalg import cholesky, det, inv, lstsq, lu_factor, lu_solve, slogdet, solve
from shoal._qr import qr
from shoal._spectral import eigh, eigvalsh, pinv, polar, svd, svdvals

__all__ = [
    "cholesky",
    "det",
    "eigh",
    "eigvalsh",
    "inv",
    "lstsq",
    "lu_factor",
    "lu_solve",
    "pinv",
    "polar",
    "qr",
    "slogdet",
    "solve",
    "solve_banded",
    "solve_block_tridiagonal",
    "solve_tridiagonal",
    "svd",
    "svdvals",
]
__version__ = _core.version
