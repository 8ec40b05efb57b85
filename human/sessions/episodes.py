"""The Atari play in a session, one piece at a time, and its frames made again."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from rirl.agents.atari.emulator import VIEWS, Emulator, View, shared_emulator
from rirl.agents.specs.arrays import Bytes
from rirl.agents.specs.errors import StorageError
from rirl.agents.specs.plans import TapeOffer, TapePlan
from rirl.agents.specs.tapes import Tape
from rirl.human.record.state import RecordState
from rirl.human.sessions.kinds import finished_parts
from rirl.human.teach.state import TeachState
from rirl.human.watch.state import WatchState


@dataclass(frozen=True)
class Episode:
    number: int
    """Of the game or the task, from 1."""
    name: str
    by_agent: bool
    tape: Tape
    first_frame: int = 0

    @property
    def actions(self) -> Bytes:
        """ALE's numbers, one a frame."""
        return np.frombuffer(self.tape.play.inputs[self.first_frame :], np.uint8)

    @property
    def rewards(self) -> np.ndarray:
        rewards = np.zeros(self.tape.play.end, np.int32)
        for frame, reward in self.tape.play.rewards:
            rewards[frame] = reward
        return rewards[self.first_frame :]

    def observations(self, view: View = "rgb", emulator: Emulator | None = None) -> Iterator[Bytes]:
        """Before the first action, and after each."""
        emulator, look = emulator or Emulator(self.tape.cartridge), VIEWS[view]
        rewards, inputs = dict(self.tape.play.rewards), self.tape.play.inputs
        emulator.restart()
        for frame, action in enumerate(inputs):
            if frame >= self.first_frame:
                yield look(emulator) if frame else look(Emulator(self.tape.cartridge))
            if emulator.act(action) != rewards.get(frame, 0):
                raise StorageError(f"{self.name} does not replay as recorded; try `rirl verify`")
        yield look(emulator)


def episodes_in(path: Path) -> Iterator[Episode]:
    for first, part in finished_parts(path):
        match part:
            case RecordState():
                for n, tape in enumerate(part.tapes, first):
                    yield Episode(n, f"game-{n}", False, tape)
            case WatchState():
                yield from watched_episodes(part, first)
            case TeachState():
                yield from taught_episodes(part)


def watched_episodes(watch: WatchState, n: int) -> Iterator[Episode]:
    for pane, track in enumerate(watch.tracks, 1):
        yield Episode(n, f"game-{n}-pane-{pane}", True, track.tape, watch.games[-1].opening.end)
    for k, shown in enumerate((made.shown for made in watch.corrections), 1):
        yield Episode(n, f"game-{n}-takeover-{k}", False, shown.tape, shown.first_frame)


def taught_episodes(lesson: TeachState) -> Iterator[Episode]:
    for done in lesson.rounds:
        offer, shown, flag = done.attempt.offer, done.attempt.shown, done.attempt.flag
        n = offer.number + 1
        if not isinstance(offer, TapeOffer):
            return
        yield Episode(n, f"task-{n}-proposal", True, offer.proposal.tape, offer.first_frame)
        if shown and isinstance(shown.plan, TapePlan):
            first = flag or offer.first_frame
            yield Episode(n, f"task-{n}-correction", not flag, shown.plan.tape, first)


def picture_at(tape: Tape, frame: int) -> Bytes:
    rest = Episode(0, "a tape", True, tape, frame)
    return next(rest.observations("rgb", shared_emulator(tape.cartridge)))
