"""The public function qr. Its exact types are in __init__.pyi."""

from typing import Any, Generic, NamedTuple, TypeVar

from shoal import _problems
from shoal._call import call

T = TypeVar("T")

_MODES = {"reduced": "thin", "complete": "full", "r": "r"}


class QRResult(NamedTuple, Generic[T]):
    Q: T
    R: T


def qr(a: Any, mode: str = "reduced", *, mask: Any = None, device: str | None = None) -> Any:
    """Factors a = Q R, for a of shape (..., m, n) and of any rank. k is the smaller of m and n.

    "reduced" returns (Q, R) with cores (m, k) and (k, n), "complete" with (m, m) and (m, n), and "r" the reduced
    R alone. "raw" returns (h, tau): LAPACK's reflectors and R, transposed to (n, m), and the k scalars.
    """
    if mode not in (*_MODES, "raw"):
        raise ValueError(f'mode is {mode!r}, but must be "reduced", "complete", "r" or "raw"')
    if mode == "raw":
        if mask is not None:
            raise ValueError('mode is "raw", which takes no mask')
        factors, tau = call(_problems.reflectors, None, device, False, a=a)
        return factors.swapaxes(-1, -2), tau
    results = call(_problems.qr, _MODES[mode], device, False, mask=mask, a=a)
    return results[0] if mode == "r" else QRResult(*results)
