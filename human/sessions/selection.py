"""From what users type to the sessions that it means."""

from collections.abc import Callable, Iterable
from pathlib import Path

from rirl.agents.specs.errors import InputError, StorageError
from rirl.human.sessions.kinds import read_session
from rirl.human.sessions.listing import listing_of
from rirl.human.store.folder import blocks_of, find_session
from rirl.human.store.log import LockedError
from rirl.human.studies.enrolment import participant_path, participant_paths, participants
from rirl.human.studies.state import StudyState


def sessions_named(
    names: Iterable[str], leave_out: Callable[[str], None] | None = None
) -> list[Path]:
    """Beside the names of single sessions: `study:NAME`, `pilot:NAME` and `study:NAME:ID`.

    A participant is followed by their blocks. With `leave_out`, a study's damaged sessions are
    not listed, and it hears of them and of missing ones.
    """
    paths: list[Path] = []
    for name in names:
        group, colon, study = name.partition(":")
        if not (colon and group in ("study", "pilot")):
            paths += with_blocks([find_session(name)])
            continue
        for path in with_blocks(members(study, pilot=group == "pilot")):
            if leave_out is None or is_sound(path, leave_out):
                paths.append(path)
    return list(dict.fromkeys(paths))


def is_sound(path: Path, leave_out: Callable[[str], None]) -> bool:
    try:
        listing = listing_of(path)
    except LockedError:
        raise
    except StorageError as error:
        leave_out(str(error))
        return False
    if listing.kind == "participant" and isinstance(state := read_session(path), StudyState):
        for block in state.missing_blocks(path):
            leave_out(f"{block} is missing")
    return True


def members(study: str, *, pilot: bool) -> list[Path]:
    if found := [*participants(study, pilot=pilot), *participant_paths(study, pilot=pilot)]:
        return found
    name, _, who = study.partition(":")
    if who and (path := participant_path(name, who, pilot=pilot)).exists():
        return [path]
    missing = f"the participant {who!r}" if who else "simulated " * pilot + "participants yet"
    raise InputError(f"no study named {name!r} has {missing}")


def with_blocks(sessions: Iterable[Path]) -> list[Path]:
    return list(dict.fromkeys(each for path in sessions for each in (path, *blocks_of(path))))
