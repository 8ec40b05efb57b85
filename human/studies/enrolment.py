"""Participants: where their sessions are, and whether they all met one design."""

import hashlib
import re
from pathlib import Path

from rirl.agents.specs.errors import InputError
from rirl.agents.system.files import data_folder
from rirl.human import events
from rirl.human.store.log import SUFFIX
from rirl.human.studies.cohorts import Designs, bare_id, cohorts_of, enrolments
from rirl.human.studies.study import Study
from rirl.human.studies.wording import folded

LONGEST_ID = 100


def digest(text: str, length: int) -> str:
    return hashlib.sha256(folded(text).encode()).hexdigest()[:length]


def prefix(study: str, *, pilot: bool) -> str:
    """How its sessions' names begin. No user's text reaches a file name as it was typed."""
    words = re.findall(r"[a-z0-9]+", study.lower())[:3]
    return "-".join(["pilot" if pilot else "study", *words, digest(study, 4)])


def participant_path(study: str, participant: str, *, pilot: bool = False) -> Path:
    """Where their session is, or would be. Case and spacing in an ID do not count."""
    if not (0 < len(participant.strip()) <= LONGEST_ID and participant.isprintable()):
        raise InputError(f"a participant's ID is one line of 1 to {LONGEST_ID} characters")
    as_typed, bare = (
        data_folder("sessions") / f"{prefix(study, pilot=pilot)}-{digest(x, 10)}{SUFFIX}"
        for x in (participant, bare_id(participant))
    )
    if as_typed.exists():  # earlier releases named a session by an ID with its spaces
        return as_typed
    enrolled = {} if pilot else participants(study)
    alike = [path for path, x in enrolled.items() if bare_id(x.participant) == bare_id(participant)]
    if len(alike) > 1:
        spellings = " or ".join(repr(enrolled[path].participant) for path in alike)
        raise InputError(f"{participant!r} may be {spellings}; type the one that you mean")
    return alike[0] if alike else bare


def participant_paths(study: str, *, pilot: bool = False) -> list[Path]:
    pattern = f"{prefix(study, pilot=pilot)}-{'[0-9a-f]' * 10}{SUFFIX}"
    return sorted(data_folder("sessions").glob(pattern))


def participants(study: str, *, pilot: bool = False) -> dict[Path, events.Enrolled]:
    """In the order of their slots."""
    enrolled = enrolments(participant_paths(study, pilot=pilot))
    return dict(sorted(enrolled.items(), key=lambda pair: pair[1].slot))


def check_unchanged(study: Study, participant: Path | None = None) -> None:
    """Everyone must meet one design. Only its wording may be mended along the way.

    Where several were merged, a newcomer may join any, and a `participant` goes on with their own.
    """
    cohorts = cohorts_of(enrolments(participant_paths(study.design.name)))
    own = [cohort for cohort in cohorts if participant in cohort.members]
    changes = [cohort.change_in(study.materials) for cohort in own or cohorts]
    if all(changes):
        for changed, who in filter(None, changes):
            raise InputError(
                f"{changed} has changed since {who} took part; "
                "undo that, or give the study a new name"
            )


def clashes_with(sessions: list[Path]) -> list[str]:
    """What clashes in the studies that `sessions` belong to, over the whole data folder."""
    studies = dict.fromkeys((x.study, x.simulated) for x in enrolments(sessions).values())
    stored = (path for name, pilot in studies for path in participant_paths(name, pilot=pilot))
    return Designs([*sessions, *stored]).clashes()
