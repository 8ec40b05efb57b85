"""Caches of consoles and snapshots, which are emptied when the program ends.

With torch loaded, a module's caches can outlive the interpreter. ALE then reports all that they
hold as leaked, on standard error.
"""

import atexit
from collections.abc import Callable
from functools import lru_cache
from typing import Any, ParamSpec, TypeVar, cast
from weakref import WeakSet

P = ParamSpec("P")
T = TypeVar("T")

CACHES: WeakSet[Any] = WeakSet()


def emulation_cache(maxsize: int) -> Callable[[Callable[P, T]], Callable[P, T]]:
    """`lru_cache`, for results that hold an emulator or a snapshot."""

    def decorate(function: Callable[P, T]) -> Callable[P, T]:
        CACHES.add(cached := lru_cache(maxsize)(function))
        return cast(Callable[P, T], cached)

    return decorate


@atexit.register
def empty_caches() -> None:
    for cached in list(CACHES):
        cached.cache_clear()
