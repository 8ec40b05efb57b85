"""Checks the arguments of the library's functions, and so the options of its commands."""

import os
from collections.abc import Collection, Iterable
from numbers import Integral, Real
from pathlib import Path
from typing import Any, TypeVar

from rirl.agents.specs.errors import InputError, unknown

T = TypeVar("T")

PathName = str | os.PathLike[str]
LARGEST_SEED = 2**63 - 1
DEVICES = ("auto", "cpu", "cuda", "mps")


def number_in(name: str, value: object, least: float, most: float) -> float:
    if isinstance(value, bool) or not isinstance(value, Real):
        raise InputError(f"{name} must be a number, not {value!r}")
    if not least <= plain(value) <= most:
        raise InputError(f"{name} must be from {least} to {most}, not {value}")
    return float(value)


def integer_in(name: str, value: object, least: int, most: int) -> int:
    if not isinstance(value, Integral):
        raise InputError(f"{name} must be a whole number, not {value!r}")
    number_in(name, value, least, most)
    return int(value)


def checked_seed(seed: object) -> int:
    return integer_in("seed", seed, 0, LARGEST_SEED)


def one_of(kind: str, value: T, choices: Collection[str]) -> T:
    if not isinstance(value, str) or value not in choices:
        raise unknown(kind, str(value), choices)
    return value


def plain(value: object) -> Any:
    """Python's number for one of NumPy's, such as a sweep yields. Anything else stays as it is."""
    if isinstance(value, bool) or not isinstance(value, Real):
        return value
    return int(value) if isinstance(value, Integral) else float(value)


def path_of(name: PathName) -> Path:
    if not isinstance(name, str | os.PathLike):
        raise InputError(f"a path is needed, not {name!r}")
    return Path(name).expanduser()


def listed(given: object) -> list[Any]:
    """One thing, or several. A name is one thing, and so is a torch module that has layers."""
    if isinstance(given, str) or callable(given) or not isinstance(given, Iterable):
        return [given]
    return list(given)
