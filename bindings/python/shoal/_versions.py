"""The oldest releases of PyTorch and JAX that Shoal's operators work with."""

import re

OLDEST = {"PyTorch": (2, 6), "JAX": (0, 10)}


def require(library: str, version: str) -> None:
    if tuple(map(int, re.findall("[0-9]+", version)[:2])) < OLDEST[library]:
        oldest = ".".join(map(str, OLDEST[library]))
        raise ImportError(f"Shoal needs {library} {oldest} or later, but this is {version}")
