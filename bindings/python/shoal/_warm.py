"""The public function warm."""

import concurrent.futures
import os
from collections.abc import Callable

from shoal import _core, _devices


def warm(*work: str | Callable[[], object], device: str | None = None) -> None:
    """Compiles and loads kernels side by side, so that later calls need not wait for each in turn.

    Each piece of work is a problem in the text form, as SHOAL_RECORD writes it, which is planned for `device`.
    Or it is a function of no arguments, which is called on a thread of its own for the calls that it makes.
    """

    def do(piece: str | Callable[[], object]) -> None:
        if isinstance(piece, str):
            engine, _ = _devices.runners(_devices.HOST, _devices.default() if device is None else device)
            _core.Launch(engine, None, piece, [], None)
        else:
            piece()

    for piece in work:
        if not isinstance(piece, str) and not callable(piece):
            raise TypeError(f"warm takes problems as text, and functions, but got a {type(piece).__name__}")
    with concurrent.futures.ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        list(pool.map(do, work))
