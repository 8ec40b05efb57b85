"""Removes a session, or a participant with all their blocks, from the data folder."""

import shutil
from contextlib import ExitStack
from pathlib import Path

from rirl.agents.specs.errors import InputError
from rirl.agents.specs.files import DRAFT_PREFIX, data_folder, storing
from rirl.human.log import claim, lock_path
from rirl.human.participation import blocks_of, draft_path, owner_of


def delete_session(path: Path) -> int:
    """Also what the window exported of it. Returns how many sessions that was.

    A participant goes last, so that a deletion that was cut short can be repeated.
    """
    if owner_of(path):
        raise InputError("this is one block of a participant; delete the participant instead")
    sessions = [*blocks_of(path), path]
    with ExitStack() as claims, storing(path):
        for session in sessions:
            claims.callback(claim(session).release)
        exports = data_folder("exports").glob("*")
        drafts = path.parent.glob(f"{DRAFT_PREFIX}*")  # left by a crash as a session was made
        ours = tuple(f"{path.stem}{ending}" for ending in ("-at-", "--", "."))
        for folder in (*exports, *drafts):
            if folder.name.removeprefix(DRAFT_PREFIX).startswith(ours):
                shutil.rmtree(folder)
        draft_path(path).unlink(missing_ok=True)
        for session in sessions:
            session.with_name(f"{session.name}-journal").unlink(missing_ok=True)
            session.unlink()
    for session in sessions:
        lock_path(session).unlink(missing_ok=True)
    return len(sessions)
