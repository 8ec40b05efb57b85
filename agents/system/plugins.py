"""Users' own functions, named as `py:FILE.py:FUNCTION`.

A worker runs only those on its own command line. Messages pick among them by digest.
"""

import hashlib
import runpy
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from traceback import extract_tb
from typing import Any, Self

from rirl.agents.specs.errors import InputError, RirlError

PREFIXES = ("py:", "py-max:")


@dataclass(frozen=True)
class Plugin:
    path: Path
    function: str

    @classmethod
    def parse(cls, text: str) -> Self:
        file, _, function = text.partition(":")[2].rpartition(":")
        if not file or not function.isidentifier():
            raise InputError(f"{text!r} should read py:FILE.py:FUNCTION")
        return cls(Path(file).expanduser(), function)

    @property
    def name(self) -> str:
        return f"{self.path.name}:{self.function}"

    @property
    def folder(self) -> Path:
        return self.path.resolve().parent

    @property
    def digest(self) -> str:
        try:
            return hashlib.sha256(self.path.read_bytes() + self.function.encode()).hexdigest()
        except OSError as error:
            raise InputError(f"cannot read {self.path}: {error.strerror}") from error


ALLOWED: dict[str, Plugin] = {}
VISITORS: dict[object, None] = {}
"""The commands that have used this worker. Each new one gets its functions run anew."""
LOADED_BEFORE: dict[Path, frozenset[str]] = {}
"""For each folder of functions, the modules that were there first. rirl may lie in it too."""


def welcome(visitor: object) -> None:
    if visitor not in VISITORS:
        VISITORS[visitor] = None
        function_of.cache_clear()
        for folder, loaded in LOADED_BEFORE.items():
            forget_modules(folder, loaded)


def forget_modules(folder: Path, loaded: frozenset[str]) -> None:
    """Those that a function imported from beside its file. They may have been edited since."""
    for name, module in list(sys.modules.items()):
        parts = name.split(".")
        place = folder.joinpath(*parts)
        files = f"{place}.py", str(place / "__init__.py")
        if parts[0] not in loaded and getattr(module, "__dict__", {}).get("__file__") in files:
            del sys.modules[name]


def plugins_among(names: Iterable[str | None]) -> list[str]:
    bare = (name.removeprefix("direction:") for name in names if name)
    return [name for name in bare if name.startswith(PREFIXES)]


def allow(names: Iterable[str]) -> None:
    ALLOWED.update((plugin.digest, plugin) for plugin in map(Plugin.parse, names))


@cache
def function_of(digest: str, name: str) -> Callable[..., Any]:
    if digest not in ALLOWED:
        raise InputError(f"this worker was not started with py:{name}, or the file has changed")
    plugin = ALLOWED[digest]
    LOADED_BEFORE.setdefault(plugin.folder, frozenset(sys.modules))
    sys.path.append(str(plugin.folder))  # it may import its neighbours
    with blaming(name):
        function: Callable[..., Any] | None = runpy.run_path(str(plugin.path)).get(plugin.function)
    if not callable(function):
        raise InputError(f"{plugin.path.name} has no function {plugin.function}")
    return function


@contextmanager
def blaming(name: str) -> Iterator[None]:
    """Turn a failure in a user's code into one line."""
    try:
        yield
    except RirlError:
        raise
    except (Exception, SystemExit) as error:
        file = name.partition(":")[0]
        lines = [x.lineno for x in extract_tb(error.__traceback__) if Path(x.filename).name == file]
        where = f" (line {lines[-1]})" if lines else ""
        raise InputError(f"{name} raised {type(error).__name__}: {error}{where}") from error
