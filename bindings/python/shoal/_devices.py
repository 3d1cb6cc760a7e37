"""Chooses what runs a call. A place is a GPU's ordinal, or HOST."""

import functools
import os
import re

from shoal import _core

HOST = -1
_NUMBERED = "cuda:([0-9]{1,9})"


def describe(place: int) -> str:
    return "the host" if place == HOST else f"cuda:{place}"


@functools.cache
def _engine(place: int) -> _core.Engine:
    try:
        return _core.Engine(place)
    except RuntimeError as error:
        raise RuntimeError(f'{error} (device="host")') from None
    except ValueError as error:
        raise ValueError(f"device is {describe(place)!r}, but {error}") from None


@functools.cache
def _group(gpu: int) -> _core.Group:
    return _core.Group(gpu)


def default() -> str | None:
    """The device for arrays in host memory, in a call that names none."""
    device = os.environ.get("SHOAL_DEVICE") or None
    if device not in (None, "host", "cuda") and not re.fullmatch(_NUMBERED, str(device)):
        raise ValueError(f'SHOAL_DEVICE is {device!r}, but must be "host", "cuda" or "cuda:N"')
    return device


def asked_for(device: object) -> int | None:
    """The place that a `device` argument names, or None if it leaves the choice of GPU open."""
    if device is not None and not isinstance(device, str):
        raise TypeError(f'device is {device!r}, but must be "host", "cuda" or "cuda:N"')
    if device in (None, "cuda"):
        return None
    if device == "host":
        return HOST
    if numbered := re.fullmatch(_NUMBERED, str(device)):
        return int(numbered[1])
    raise ValueError(f'device is {device!r}, but must be "host", "cuda" or "cuda:N"')


def runners(place: int, device: str | None) -> tuple[_core.Engine, _core.Group | None]:
    """The engine for arrays at a place, with the group that streams them to it if they are not there."""
    asked = asked_for(device)
    if place == HOST and asked != HOST:
        return _engine(asked or 0), _group(asked or 0)
    if asked not in (None, place):
        raise ValueError(f"device is {device!r}, but the arrays are on {describe(place)}")
    return _engine(place), None
