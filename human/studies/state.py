"""One participant's way through a study, as a function of their session's events."""

from dataclasses import dataclass, field
from pathlib import Path

from rirl.human import events
from rirl.human.store.folder import block_path
from rirl.human.store.state import SessionState

ACTIVITIES = ("teach", "play", "watch")
"""The kinds of block that have a session of their own."""


@dataclass
class StudyState(SessionState):
    opening, kind = events.Enrolled, "participant"

    setup: events.Enrolled
    step: int = 0
    """The first that is not completed, counted from 0."""
    seconds: dict[int, float] = field(default_factory=dict)
    skipped: set[int] = field(default_factory=set)
    answers: dict[tuple[int, int], events.Answered] = field(default_factory=dict)

    @property
    def finished(self) -> bool:
        return self.step == len(self.setup.steps)

    def missing_blocks(self, participant: Path) -> list[Path]:
        """The sessions that its steps made, and that are not beside it."""
        done = set(range(self.step)) - self.skipped
        begun = {n for n, seconds in self.seconds.items() if seconds}
        made = (n for n in sorted(done | begun) if self.setup.steps[n].kind in ACTIVITIES)
        return [path for n in made if not (path := block_path(participant, n)).exists()]

    def apply(self, event: events.Event) -> None:
        due = not self.finished and getattr(event, "step", None) == self.step
        match event:
            case events.Spent(step, seconds) if due:
                self.seconds[step] = seconds
            case events.Answered(step, number) if due:
                self.answers[step, number] = event
            case events.Completed(step, skipped) if due:
                self.step += 1
                self.skipped |= {step} if skipped else set()
            case _:
                raise events.impossible(event, f"at step {self.step + 1}")
