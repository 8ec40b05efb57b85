"""Participants: their place in the counterbalancing, and the writing of their progress."""

import hashlib
import re
from itertools import count
from pathlib import Path
from typing import Self

from filelock import FileLock

from rirl.agents.specs.errors import InputError
from rirl.agents.specs.files import data_folder, storing
from rirl.human import events
from rirl.human.log import SUFFIX, SessionLog
from rirl.human.participation import Participation, block_path, draft_path
from rirl.human.sessions import reopen
from rirl.human.studies.cohorts import Designs, bare_id, cohorts_of, enrolments
from rirl.human.studies.design import Step
from rirl.human.studies.study import Study
from rirl.human.studies.wording import folded
from rirl.human.versions import versions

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


def outline(steps: list[Step]) -> tuple[events.StepOutline, ...]:
    return tuple(
        events.StepOutline(
            step.block.kind, step.block.title, step.condition, step.block.practice, step.number
        )
        for step in steps
    )


class Enrolment:
    def __init__(self, study: Study, log: SessionLog, state: Participation) -> None:
        self.study, self.log, self.state = study, log, state
        self.steps = study.design.steps(study.design.conditions_for(state.setup.slot))

    @classmethod
    def begin(cls, study: Study, participant: str, *, pilot: bool = False) -> Self:
        """Call it once they have consented. They take the first slot that nobody holds."""
        design = study.design
        if not pilot:
            check_unchanged(study)
        path = participant_path(design.name, participant, pilot=pilot)
        lock = data_folder("locks") / f"{prefix(design.name, pilot=pilot)}.enrolling"
        with storing(lock), FileLock(lock):
            taken = {other.slot for other in participants(design.name, pilot=pilot).values()}
            slot = next(n for n in count() if n not in taken)
            setup = events.Enrolled(
                study=design.name,
                participant=participant.strip(),
                slot=slot,
                simulated=pilot,
                steps=outline(design.steps(design.conditions_for(slot))),
                design=study.record,
                versions=versions(),
                files=study.materials.files,
            )
            return cls(study, SessionLog.create(path, setup), Participation(setup))

    @classmethod
    def resume(cls, study: Study, path: Path) -> Self:
        check_unchanged(study, path)
        enrolment = cls(study, *reopen(path, Participation))
        if enrolment.state.finished:
            enrolment.log.close()
            who = enrolment.state.setup.participant
            raise InputError(f"{who} has already finished this study; give another ID")
        return enrolment

    @property
    def step(self) -> Step:
        return self.steps[self.state.step]

    @property
    def block_path(self) -> Path:
        return block_path(self.log.path, self.state.step)

    @property
    def spent(self) -> float:
        return self.state.seconds.get(self.state.step, 0.0)

    def spend(self, seconds: float) -> None:
        """`seconds` is all the time spent on this step so far."""
        self.state.apply(event := events.Spent(self.state.step, round(seconds, 2)))
        self.log.append_soon(event)

    def answer(self, number: int, question: str, answer: str | None, seconds: float) -> None:
        self._commit(events.Answered(self.state.step, number, question, answer, round(seconds, 3)))
        draft_path(self.log.path).unlink(missing_ok=True)

    def keep_draft(self, number: int, text: str) -> None:
        """Outside the log, which holds only answers that were confirmed."""
        with storing(path := draft_path(self.log.path)):
            path.write_text(f"{self.state.step}.{number}:{text}", encoding="utf-8")

    def draft(self, number: int) -> str:
        path = draft_path(self.log.path)
        kept = path.read_text(encoding="utf-8", errors="ignore") if path.exists() else ""
        place, _, text = kept.partition(":")
        return text if place == f"{self.state.step}.{number}" else ""

    def complete(self, *, skipped: bool = False) -> None:
        self._commit(events.Completed(self.state.step, skipped))
        draft_path(self.log.path).unlink(missing_ok=True)

    def _commit(self, event: events.Event) -> None:
        self.log.append(event)
        self.state.apply(event)
