"""From what users type to the sessions that it means."""

from collections.abc import Iterable
from pathlib import Path

from rirl.agents.specs.errors import InputError
from rirl.human.participation import blocks_of
from rirl.human.sessions import find_session
from rirl.human.studies.enrolment import participants


def sessions_named(names: Iterable[str]) -> list[Path]:
    """Beside the names of single sessions: `study:NAME` and `pilot:NAME`, for all participants.

    A participant is followed by their blocks.
    """
    paths: list[Path] = []
    for name in names:
        group, colon, study = name.partition(":")
        if not (colon and group in ("study", "pilot")):
            paths.append(find_session(name))
        elif found := participants(study, pilot=group == "pilot"):
            paths += found
        else:
            who = "simulated participants" if group == "pilot" else "participants"
            raise InputError(f"no study named {study!r} has {who} yet")
    return with_blocks(paths)


def with_blocks(sessions: Iterable[Path]) -> list[Path]:
    return list(dict.fromkeys(each for path in sessions for each in (path, *blocks_of(path))))
