"""Users' own functions and classes: named as `py:FILE.py:NAME`, or given as live objects.

A worker runs only those on its own command line. Messages pick among them by digest.
"""

import hashlib
import secrets
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from traceback import extract_tb
from types import ModuleType
from typing import Any, Self

from rirl.agents.specs.attack_names import typed_attacks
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
    def anywhere(self) -> str:
        """Its name, with a path that holds in any working folder."""
        return f"py:{self.path.absolute()}:{self.function}"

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
LIVE: dict[str, object] = {}
"""Objects of the calling program, by digest. No other process can load them."""
PROCESS = secrets.token_hex()
"""In a live object's digest, so that what another process stored is never taken for its work."""
VISITORS: dict[object, None] = {}
"""The commands that have used this worker. Each new one gets its functions run anew."""
LOADED_BEFORE: dict[Path, frozenset[str]] = {}
"""For each folder of functions, the modules that were there first. rirl may lie in it too."""


def welcome(visitor: object, *, reimport: bool = True) -> None:
    """Without `reimport`, the modules beside a file stay loaded, as a calling program needs."""
    if visitor not in VISITORS:
        VISITORS[visitor] = None
        from_file.cache_clear()
        for folder, loaded in LOADED_BEFORE.items() if reimport else ():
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
    """The users' files that names of policies, learners, worlds or attacks bring in."""
    found = []
    for typed in (x for name in names if name for x in typed_attacks(name)):
        found += [f"{typed.kind}:{typed.source}", typed.source]
    return [name for name in found if name.startswith(PREFIXES)]


def allow(names: Iterable[str]) -> None:
    for plugin in map(Plugin.parse, names):
        ALLOWED[plugin.digest] = Plugin.parse(plugin.anywhere)


def register(thing: object, name: str) -> str:
    """Let `load` find a live object in this process. The same object gets the same digest."""
    digest = hashlib.sha256(f"{PROCESS}:{id(thing)}:{name}".encode()).hexdigest()
    LIVE[digest] = thing
    return digest


def load(digest: str, name: str) -> Any:
    """A registered object, or one from an allowed file. `name` is for messages."""
    return LIVE[digest] if digest in LIVE else from_file(digest, name)


def function_of(digest: str, name: str) -> Callable[..., Any]:
    function: Callable[..., Any] = load(digest, name)
    if not callable(function):
        raise InputError(f"{name} is no function")
    return function


@cache
def from_file(digest: str, name: str) -> Any:
    if digest not in ALLOWED or ALLOWED[digest].digest != digest:
        raise InputError(f"this worker was not started with py:{name}, or the file has changed")
    plugin = ALLOWED[digest]
    LOADED_BEFORE.setdefault(plugin.folder, frozenset(sys.modules))
    if str(plugin.folder) not in sys.path:
        sys.path.append(str(plugin.folder))  # it may import its neighbours
    # Dataclasses and type hints look a class's module up by its name.
    module = sys.modules[f"rirl_plugin_{digest}"] = ModuleType(f"rirl_plugin_{digest}")
    module.__file__ = str(plugin.path)
    with blaming(name):
        code = compile(plugin.path.read_bytes(), plugin.path, "exec", dont_inherit=True)
        exec(code, vars(module))
    if not hasattr(module, plugin.function):
        raise InputError(f"{plugin.path.name} has no function or class {plugin.function}")
    return getattr(module, plugin.function)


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
