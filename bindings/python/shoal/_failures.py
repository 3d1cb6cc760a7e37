"""What is said of failed systems and of wrong pivots."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

_NOT_POSITIVE = "is not positive definite: its leading minor of order {} is not positive to working precision"
_FAILURES = {
    **dict.fromkeys(("potrf", "posv"), _NOT_POSITIVE),
    **dict.fromkeys(("gesvd", "polar", "pinv", "gelss"), "did not converge"),
    "btsv": "is singular, or needs row exchanges between its blocks, at column {}",
    "syev": "did not converge, at eigenvalue {}",
    "gels": "does not have full rank: column {} depends on those before it to working precision",
}
_SINGULAR = "is singular: pivot {} is zero to working precision"


def story(operation: str, info: NDArray[Any]) -> str:
    index = tuple(map(int, np.unravel_index(np.argmax(info != 0), info.shape)))
    fault = _FAILURES.get(operation, _SINGULAR).format(info[index])
    if not index:
        return f"a {fault}"
    where = index if len(index) > 1 else index[0]
    return f"a of system {where} {fault} ({np.count_nonzero(info)} of {info.size} systems failed)"


def check_pivots(pivots: NDArray[Any]) -> None:
    """Step k takes a row from k to n, so pivots counted from 0 always fail at the last."""
    n = pivots.shape[-1]
    wrong = pivots[(pivots <= np.arange(n)) | (pivots > n)]
    if wrong.size:
        raise ValueError(
            f"pivots holds {wrong[0]} where no factorisation of order {n} puts it."
            " Rows are counted from 1: add 1 to the pivots of SciPy, CuPy and JAX"
        )
