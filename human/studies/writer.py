"""Writes one participant's way through a study."""

from itertools import count
from pathlib import Path
from typing import Self

from filelock import FileLock

from rirl.agents.specs.errors import InputError
from rirl.agents.system.files import data_folder, storing
from rirl.human import events
from rirl.human.store.folder import block_path, draft_path
from rirl.human.store.log import SessionLog
from rirl.human.store.state import reopen
from rirl.human.store.versions import versions
from rirl.human.studies.design import StudyStep
from rirl.human.studies.enrolment import check_unchanged, participant_path, participants, prefix
from rirl.human.studies.state import StudyState
from rirl.human.studies.study import Study


def outline(steps: list[StudyStep]) -> tuple[events.StepOutline, ...]:
    return tuple(
        events.StepOutline(
            step.block.kind, step.block.title, step.condition, step.block.practice, step.number
        )
        for step in steps
    )


class StudyWriter:
    def __init__(self, study: Study, log: SessionLog, state: StudyState) -> None:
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
            return cls(study, SessionLog.create(path, setup), StudyState(setup))

    @classmethod
    def resume(cls, study: Study, path: Path) -> Self:
        check_unchanged(study, path)
        enrolment = cls(study, *reopen(path, StudyState))
        if enrolment.state.finished:
            enrolment.log.close()
            who = enrolment.state.setup.participant
            raise InputError(f"{who} has already finished this study; give another ID")
        return enrolment

    @property
    def step(self) -> StudyStep:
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
