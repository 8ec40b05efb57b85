"""Where rirl keeps its data, and how it writes a file whole or not at all."""

import os
import secrets
import shutil
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from tempfile import TemporaryFile

import platformdirs

from rirl.agents.specs.errors import InputError, StorageError

DRAFT_PREFIX = ".rirl-draft-"


def data_folder(part: str = "") -> Path:
    """`part` of the data folder, which `RIRL_HOME` overrides. It may not exist yet."""
    home = os.environ.get("RIRL_HOME") or platformdirs.user_data_dir("rirl", appauthor=False)
    return Path(home).expanduser() / part


@contextmanager
def storing(path: Path) -> Iterator[None]:
    """Make the folder of `path`, and name `path` in any failure to write."""
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        yield
    except OSError as error:
        cause = "a file is in the way" if isinstance(error, FileExistsError) else error.strerror
        raise StorageError(f"cannot write {path}: {cause}") from error


def read_text(path: Path, most_bytes: int, errors: str = "strict") -> str:
    try:
        if path.stat().st_size > most_bytes:
            limit = f"{most_bytes >> 20} MB" if most_bytes >> 20 else f"{most_bytes >> 10} KB"
            raise InputError(f"{path} is over the limit of {limit}")
        return path.read_text(encoding="utf-8-sig", errors=errors)
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from error
    except UnicodeDecodeError as error:
        raise InputError(f"{path} is not UTF-8 text; save it as that") from error


def refuse_existing(path: Path) -> None:
    if path.exists():
        raise InputError(f"{path} already exists; choose another name or remove it")


def check_writable(path: Path) -> None:
    """Find out now, and not after hours of work, whether `path` can be made."""
    refuse_existing(path)
    with storing(path), TemporaryFile(dir=path.parent):
        pass


@contextmanager
def whole(path: Path, *, replace: bool = False, private: bool = False) -> Iterator[Path]:
    """Yield a draft path for a file or folder, which takes the name `path` only once complete.

    It gets the permissions of any new file beside it. On Windows, a `private` one is its owner's.
    """
    if not replace:
        refuse_existing(path)
    # Not a TemporaryDirectory: on Windows, what is renamed out of one stays its owner's alone.
    folder = path.parent / f"{DRAFT_PREFIX}{path.name[:60]}.{secrets.token_hex(4)}"
    with storing(path), ExitStack() as stack:
        folder.mkdir(0o700 if private else 0o777)
        stack.callback(shutil.rmtree, folder, ignore_errors=True)
        draft = folder / "draft"
        yield draft
        for file in filter(Path.is_file, [draft, *draft.rglob("*")]):
            with file.open("ab") as written:
                os.fsync(written.fileno())
        if not replace:
            refuse_existing(path)
        draft.replace(path)
