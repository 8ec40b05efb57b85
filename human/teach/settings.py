"""What a user chooses for a teaching session."""

import secrets
from dataclasses import dataclass

import numpy as np

from rirl.agents.catalog import find_world
from rirl.agents.specs.errors import InputError
from rirl.agents.specs.worlds import Role, World
from rirl.human import events
from rirl.human.events import Belief
from rirl.human.store.versions import versions
from rirl.human.teach.rewards import Reward
from rirl.human.teach.state import new_learner

MAX_TASKS = 10_000
USUAL_TASKS = {"garden": 4, "search": 24}
USUAL_LEARNERS = {"search": "bisection"}


@dataclass(frozen=True, kw_only=True)
class TeachSettings:
    world: str = "freeway"
    tasks: int | None = None
    """None takes 20, or what suits the world."""
    seed: int | None = None
    """None draws one."""
    learner: str | None = None
    epsilon: float | None = None
    """None takes the world's."""
    role: str | None = None
    """None: people teach as themselves, and a simulated teacher draws random hidden weights."""
    simulated: bool = False
    noise: float = 0.0
    teacher_seed: int = 0
    asks: bool = False
    batch: int | None = None
    start_from: str | None = None
    """A reward file or a session, whose belief this one starts with."""

    def setup(self) -> events.Teach:
        """Check the settings, and fill in what they leave open."""
        world = find_world(self.world).world
        seed = secrets.randbelow(10**6) if self.seed is None else self.seed
        tasks = USUAL_TASKS.get(world.key, 20) if self.tasks is None else self.tasks
        for name, value, least, most in (
            ("tasks", tasks, 1, MAX_TASKS),
            ("seed", seed, 0, 2**63 - 1),
            ("noise", self.noise, 0, 0.5),
        ):
            if not least <= value <= most:
                raise InputError(f"{name} must be from {least} to {most}, not {value}")
        epsilon = world.epsilon if self.epsilon is None else self.epsilon
        kind = self.learner or USUAL_LEARNERS.get(world.key, "default")
        start = Reward.load(self.start_from).region_in(world) if self.start_from else None
        learner = new_learner(kind, len(world.features), epsilon, start, self.batch)
        if (kind == "bisection" and world.key != "search") or (self.asks and world.key == "search"):
            raise InputError(
                "the bisection learner is for the search world, which asks in its own way"
            )
        return events.Teach(
            world=world,
            learner=kind,
            learner_version=learner.version,
            epsilon=epsilon,
            seed=seed,
            tasks=tasks,
            teacher="simulated" if self.simulated else "person",
            noise=self.noise,
            role=self._role(world, seed),
            prior=Belief.of(learner.belief),
            start=start,
            batch=self.batch,
            asks=self.asks,
            teacher_seed=self.teacher_seed,
            versions=versions(),
        )

    def _role(self, world: World, seed: int) -> Role | None:
        if self.role is not None:
            return world.role(self.role)
        if not self.simulated:
            return None
        key = 0, *filter(None, [self.teacher_seed])
        rng = np.random.default_rng(np.random.SeedSequence(seed, spawn_key=key))
        weights = tuple(rng.uniform(-1, 1, len(world.features)).tolist())
        return Role("random", "Stranger", "random hidden weights.", weights)
