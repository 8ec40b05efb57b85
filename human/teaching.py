"""The teaching state machine: propose, judge, flag, demonstrate, confirm, update.

The window, a simulated teacher and a resumed log all drive this one object.
"""

import secrets
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np

from rirl.agents.atari.deck import Deck
from rirl.agents.atari.emulator import shared_emulator
from rirl.agents.catalog import GAMES, find_world
from rirl.agents.irl import Learner, make_learner
from rirl.agents.specs.errors import InputError, RirlError
from rirl.agents.specs.tapes import Stretch
from rirl.agents.specs.worlds import Offer, Role, World
from rirl.human import events
from rirl.human.events import Belief, Event, Verdict
from rirl.human.lesson import Attempt, Lesson, Phase
from rirl.human.log import SessionLog
from rirl.human.sessions import read_session

MAX_TASKS = 10_000


@dataclass(frozen=True, kw_only=True)
class Settings:
    world: str = "freeway"
    tasks: int = 20
    seed: int | None = None
    """None draws one."""
    learner: str = "default"
    epsilon: float | None = None
    """None takes the world's."""
    role: str | None = None
    """None: people teach as themselves, and a simulated teacher draws random hidden weights."""
    simulated: bool = False
    noise: float = 0.0

    def setup(self) -> events.Teach:
        """Check the settings, and fill in what they leave open."""
        world = find_world(self.world).world
        seed = secrets.randbelow(10**6) if self.seed is None else self.seed
        for name, value, least, most in (
            ("tasks", self.tasks, 1, MAX_TASKS),
            ("seed", seed, 0, 2**63 - 1),
            ("noise", self.noise, 0, 0.5),
        ):
            if not least <= value <= most:
                raise InputError(f"{name} must be from {least} to {most}, not {value}")
        epsilon = world.epsilon if self.epsilon is None else self.epsilon
        learner = make_learner(self.learner, dim=len(world.features), epsilon=epsilon)
        return events.Teach(
            world=world,
            learner=self.learner,
            learner_version=learner.version,
            epsilon=epsilon,
            seed=seed,
            tasks=self.tasks,
            teacher="simulated" if self.simulated else "person",
            noise=self.noise,
            role=self._role(world, seed),
            prior=Belief.of(learner.belief),
            versions=events.versions(),
        )

    def _role(self, world: World, seed: int) -> Role | None:
        if self.role is not None:
            return world.role(self.role)
        if not self.simulated:
            return None
        rng = np.random.default_rng(np.random.SeedSequence(seed, spawn_key=[0]))
        weights = tuple(rng.uniform(-1, 1, len(world.features)).tolist())
        return Role("random", "Stranger", "random hidden weights.", weights)


class Teaching:
    """An answer is on disk before `lesson` shows it. One that cannot be saved changes nothing."""

    def __init__(self, log: SessionLog, lesson: Lesson) -> None:
        self.log, self.lesson = log, lesson
        self._learner: Learner | None = None

    @classmethod
    def begin(cls, settings: Settings) -> Self:
        setup = settings.setup()
        return cls(SessionLog.create(setup.world.key, setup), Lesson(setup))

    @classmethod
    def resume(cls, path: Path) -> Self:
        log = SessionLog(path)
        try:
            return cls(log, resumable(path))
        except RirlError:
            log.close()
            raise

    @property
    def attempt(self) -> Attempt:
        if self.lesson.attempt is None:
            raise InputError(f"no task is open while {self.lesson.phase.value}")
        return self.lesson.attempt

    def propose(self, offer: Offer) -> None:
        self._commit(events.Proposed(offer), wait=False)

    def judge(self, verdict: Verdict, loss: float | None = None) -> None:
        """Close the task. `corrected` keeps the plan that was shown."""
        self.lesson.check(events.Judged(verdict, self.lesson.belief))
        # Until the verdict is saved no learner is held, so a failure leaves none that heard it.
        learner, self._learner = self._learner or self.lesson.trained_learner(), None
        self.attempt.teach(learner, verdict)
        self._commit(events.Judged(verdict, Belief.of(learner.belief), loss))
        self._learner = learner

    def flag(self, frame: int) -> None:
        """Begin a demonstration after `frame` frames of the proposal's tape, or begin it again."""
        self._commit(events.Flagged(frame))

    def play(self, stretch: Stretch) -> None:
        """Add to the demonstration, without waiting for the disk."""
        self._commit(events.Played(stretch), wait=False)

    def show(self, deck: Deck | None = None) -> None:
        """Score the finished demonstration. A `deck` that already holds it saves a replay."""
        if self.lesson.phase is not Phase.DEMONSTRATING:
            raise InputError(f"there is no demonstration while {self.lesson.phase.value}")
        tape, first = self.attempt.demonstration(), self.attempt.offer.first_frame
        rules = GAMES[self.lesson.setup.world.key].rules
        if tape.play.end != first + rules.frames:
            raise InputError("a demonstration must end where the proposal ends")
        deck = deck or Deck.holding(tape, shared_emulator(tape.cartridge))
        self._commit(events.Shown(rules.score(deck, first, tape.play.inputs[first:])))

    def pick(self, number: int) -> None:
        """Set the offer's plan `number` against the proposal, which is number 0."""
        plans = self.attempt.offer.plans
        if not 0 < number < len(plans) or self.lesson.phase is not Phase.JUDGING:
            raise InputError(f"plan {number} cannot be picked now")
        self._commit(events.Shown(plans[number], number))

    def discard(self) -> None:
        self._commit(events.Discarded())

    def undo(self) -> None:
        self._commit(events.Undone())
        self._learner = None

    def resize(self, tasks: int) -> None:
        self._commit(events.Resized(tasks))

    def summarise(self, before: Offer, after: Offer) -> None:
        self._commit(events.Summarised(before, after))

    def _commit(self, event: Event, *, wait: bool = True) -> None:
        self.lesson.check(event)
        (self.log.append if wait else self.log.append_soon)(event)
        self.lesson.apply(event)


def resumable(path: Path) -> Lesson:
    lesson = read_session(path)
    if not isinstance(lesson, Lesson):
        raise InputError(f"{path.stem} holds recorded games, not teaching")
    setup, today = (
        lesson.setup,
        Settings(world=lesson.setup.world.key, learner=lesson.setup.learner).setup(),
    )
    if (setup.world.version, setup.learner_version) != (today.world.version, today.learner_version):
        raise InputError(
            f"{path.stem} was taught with other features or another learner "
            f"(rirl {setup.versions.get('rirl')}); it can be exported, but not continued"
        )
    return lesson
