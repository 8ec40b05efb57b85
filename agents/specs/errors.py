"""The errors that a user can cause or cure. Each message is one line that names the cause."""

import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from difflib import get_close_matches


class RirlError(Exception):
    """Shown to the user as it is, without a traceback."""


class InputError(RirlError, ValueError):
    """A name, number or file that cannot be used."""


class StorageError(RirlError):
    """A file that cannot be written or read back."""


class CancelledError(RirlError):
    """Ends a job that the user no longer wants."""


def unknown(kind: str, name: str, known: Iterable[str]) -> InputError:
    """Return the error for a `name` that is not among `known`, with the likeliest cure."""
    choices = sorted(known)
    if len(choices) <= 12:
        return InputError(f"unknown {kind} {name!r}; choose from {', '.join(choices)}")
    nearest = get_close_matches(name.lower(), choices, n=1)
    hint = f"; did you mean {nearest[0]}?" if nearest else ""
    return InputError(f"unknown {kind} {name!r}{hint}")


@contextmanager
def needing_extra(extra: str, feature: str) -> Iterator[None]:
    """Around the imports of a `feature` that an optional `extra` provides."""
    try:
        yield
    except ModuleNotFoundError as error:
        cure = f'in rirl\'s folder, run: {sys.executable} -m pip install ".[{extra}]"'
        raise InputError(f"{feature} needs {error.name}; {cure}") from error
