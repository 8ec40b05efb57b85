"""The kinds of session, and reading one whose kind is not known beforehand."""

from collections.abc import Iterator
from pathlib import Path
from typing import get_args

from rirl.human.record.state import RecordState
from rirl.human.store.state import states_in
from rirl.human.studies.state import StudyState
from rirl.human.teach.state import TeachState
from rirl.human.watch.state import WatchState

AnyState = TeachState | RecordState | WatchState | StudyState
KINDS: tuple[type[AnyState], ...] = get_args(AnyState)


def finished_parts(path: Path, late: list[int] | None = None) -> Iterator[tuple[int, AnyState]]:
    """Game by game, as `states_in` gives them."""
    return states_in(path, KINDS, late=late)


def read_session(path: Path) -> AnyState:
    return next(states_in(path, KINDS, split=False))[1]
