"""Removes a session, or a participant with all their blocks, from the data folder."""

import re
import shutil
import stat
import zlib
from collections.abc import Callable, Iterator
from contextlib import ExitStack, suppress
from copy import copy
from pathlib import Path
from zipfile import BadZipFile, ZipFile

from rirl.agents.specs.errors import InputError, StorageError
from rirl.agents.system.files import DRAFT_PREFIX, data_folder, whole
from rirl.human.store.folder import blocks_of, draft_path, owner_of
from rirl.human.store.log import claim, lock_path

SQLITE_FILES = ("-journal", "-wal", "-shm", "")
Matcher = Callable[[str], object]


def delete_session(path: Path) -> int:
    """Also what the window exported of it. Returns how many sessions that was.

    A participant goes last, so that a deletion that was cut short can be repeated. A file that
    cannot be removed holds up no other, and is named at the end.
    """
    if owner_of(path):
        raise InputError("this is one block of a participant; delete the participant instead")
    sessions, stem, draft = [*blocks_of(path), path], re.escape(path.stem), re.escape(DRAFT_PREFIX)
    ours = re.compile(rf"(^|[ /]|{draft}){stem}(-at-|--\d|\.)").search
    with ExitStack() as claims:
        for session in sessions:
            claims.callback(claim(session).release)
        drafts = path.parent.glob(f"{DRAFT_PREFIX}*")  # left by a crash as a session was made
        files = [*(x for x in drafts if ours(x.name)), draft_path(path)]
        files += [x.with_name(x.name + ending) for x in sessions for ending in SQLITE_FILES]
        left = list(clear_exports(ours))
        left += [failure for file in files for failure in remove(file)]
    for session in sessions:
        remove(lock_path(session))
    if left:
        raise StorageError(f"all else is deleted, but remove this by hand: {'; '.join(left)}")
    return len(sessions)


def clear_exports(ours: Matcher) -> Iterator[str]:
    """Wherever they were moved, copied or zipped in the exports folder. Yields what is left."""
    folder = data_folder("exports")
    for path in list(folder.rglob("*")):
        if any(map(ours, path.relative_to(folder).parts[:-1])):
            continue
        if ours(path.name):
            yield from remove(path)
        elif path.suffix.lower() == ".zip" and path.is_file() and not path.is_symlink():
            try:
                remove_members(path, ours)
            except (OSError, StorageError, BadZipFile, RuntimeError, EOFError, zlib.error) as error:
                yield f"its data in {path} ({error})"


def remove_members(path: Path, ours: Matcher) -> None:
    """Other people's data stays in the archive."""
    try:
        with ZipFile(path) as archive:
            members = archive.infolist()
    except BadZipFile:  # a zip in name only
        return
    kept = [x for x in members if not ours(x.filename.replace("/._", "/"))]  # macOS adds `._NAME`
    if len(kept) == len(members):
        return
    with whole(path, replace=True) as draft, ZipFile(path) as old, ZipFile(draft, "w") as new:
        for member in kept:
            with old.open(member) as source, new.open(copy(member), "w") as target:
                shutil.copyfileobj(source, target)


def remove(path: Path) -> list[str]:
    """A file, a folder or a link, even if read-only. Returns what is left, and why."""
    try:
        if not path.is_symlink():
            with suppress(OSError):
                path.chmod(path.stat().st_mode | stat.S_IWUSR)
            if path.is_dir():
                left = [failure for child in list(path.iterdir()) for failure in remove(child)]
                if not left:
                    path.rmdir()
                return left
        path.unlink(missing_ok=True)
    except OSError as error:
        return [f"{path} ({error.strerror})"]
    return []
