"""Plain descriptions of policies: how one is trained, and what its file says of it."""

from collections.abc import Callable, Iterable
from statistics import fmean, stdev
from typing import Annotated, Literal, Self

from msgspec import Meta, Struct

from rirl.agents.specs.attacks import NORM
from rirl.agents.specs.methods import network_spec, training_method
from rirl.agents.specs.players import File
from rirl.agents.specs.ranges import validated
from rirl.agents.specs.steps import GameStats
from rirl.agents.specs.tapes import Tape

POLICY_FORMAT = 1

Positive = Annotated[int, Meta(gt=0, le=10**10)]


class Recipe(Struct, frozen=True, kw_only=True):
    """All that decides the course of a training run, apart from its length and its data."""

    method: str
    """A name in `METHODS`."""
    game: str
    seed: Annotated[int, Meta(ge=0, le=2**63 - 1)] = 0
    network: str = "centred"
    """A name in `NETWORKS`."""
    batch_size: Annotated[int, Meta(ge=8, le=4096)] = 64
    learning_rate: Annotated[float, Meta(gt=0, le=1e6)] = 2.5e-4
    discount: float = 0.99
    environments: Annotated[int, Meta(ge=1, le=256)] = 16
    """Games played at once. Each update follows one step in each."""
    replay: Annotated[int, Meta(ge=4096, le=4_000_000)] = 200_000
    warm_up: int = 8_000
    """Steps played before the first update."""
    exploration: int = 100_000
    """Steps over which the share of random actions falls from 1 to 0.01."""
    lookahead: int = 3
    target_period: int = 250
    temperature: float = 0.001
    """τ of inverse Q."""
    validate_every: Positive = 100_000
    validation_games: Positive = 10

    def __post_init__(self) -> None:
        training_method(self.method)
        network_spec(self.network)


class Demonstration(Struct, frozen=True):
    tape: Tape
    first_frame: int = 0
    """Where the demonstrator took over. What came before is not imitated."""

    @property
    def frames(self) -> int:
        return self.tape.play.end - self.first_frame


class PlayedGame(Struct, frozen=True):
    """One game of a policy."""

    shown: Demonstration
    tally: GameStats


class Failure(Struct, frozen=True):
    start: int
    """The number of its game's start."""
    shown: Demonstration
    """Its tape ends in the failure, and its first frame is the moment to take over."""


class Budget(Struct, frozen=True):
    """What a policy cost."""

    steps: int
    """Agent steps of play: its own, or those in its demonstrations if it learned offline."""
    updates: int
    seconds: float
    """Spent learning. Validation and scoring are not counted."""
    device: str
    precision: str


class Score(Struct, frozen=True):
    """Unclipped scores of whole games."""

    mean: float
    sem: float | None
    """The standard error of the mean; None for a single game."""
    scores: tuple[int, ...]

    @classmethod
    def of(cls, tallies: Iterable[GameStats]) -> Self:
        scores = tuple(tally.score for tally in tallies)
        sem = stdev(scores) / len(scores) ** 0.5 if len(scores) > 1 else None
        return cls(fmean(scores), sem, scores)

    def __str__(self) -> str:
        if self.sem is None:
            return f"{self.mean:,.0f} in one game"
        return f"{self.mean:,.1f} ± {self.sem:,.1f} over {len(self.scores)} games"


class RepairNote(Struct, frozen=True):
    """What a repaired policy was made from."""

    parent: str
    """The SHA-256 of the old policy's file."""
    corrections: int
    """So many of its demonstrations, the last ones, are corrections."""
    hardening: float
    clean_before: Score
    """The old policy's score from the same starts."""


class PolicyCard(Struct, frozen=True, kw_only=True):
    """The metadata of a policy file."""

    format: int = POLICY_FORMAT
    game: str
    pipeline: Literal["ale"] = "ale"
    recipe: Recipe
    budget: Budget
    curve: tuple[tuple[int, float], ...]
    """(steps or updates done, validation score). The weights are those of its best point."""
    score: Score
    """Measured on the weights as stored, from starts that played no part in choosing them."""
    command: str
    """The command that remakes the policy."""
    repair: RepairNote | None = None


class RepairConfig(Struct, frozen=True):
    """Makes a run start from an old policy's weights and demonstrations."""

    parent: File
    corrections: tuple[Demonstration, ...]
    hardening: Annotated[float, Meta(ge=0, le=NORM.largest)]
    """The largest 2-norm of the shifts that states are trained under."""


class TrainConfig(Struct, frozen=True, kw_only=True):
    """A training run to carry out. The same config resumes it."""

    recipe: Recipe
    length: Positive
    """In updates for a method that imitates, and otherwise in steps of play."""
    stop_at: float | None = None
    """A validation score that is good enough."""
    demonstrations: tuple[Demonstration, ...] = ()
    repair: RepairConfig | None = None
    device: str = "auto"
    float32: bool = False
    threads: Annotated[int, Meta(ge=1, le=1024)] | None = None
    evaluation_games: Annotated[int, Meta(ge=1, le=1000)] = 30
    command: str = ""


class Progress(Struct, frozen=True):
    stage: str
    done: int
    length: int
    seconds: float = 0.0
    loss: float | None = None
    curve: tuple[tuple[int, float], ...] = ()
    """(done, validation score)."""


Reporter = Callable[[Progress | None], None]
"""Called often by a long job, with news or without. It raises to cancel the job."""


def dqn_warm_up(length: int) -> int:
    """A short run begins to learn sooner."""
    return min(8_000, max(512, length // 4))


def recipe_for(method: str, game: str, length: int, **choices: object) -> Recipe:
    """The measured recipe for a run of `length`, with the user's `choices` that are not None."""
    given = {name: value for name, value in choices.items() if value is not None}
    network = network_spec(validated(Recipe, **given, method=method, game=game).network)
    defaults: dict[str, object]
    if training_method(method).imitates:
        defaults = {"learning_rate": 3e-4, "validate_every": 4_000, "environments": 4}
        defaults |= {"warm_up": 1_000, "replay": 50_000, **network.imitation_defaults}
    else:
        defaults = {"warm_up": dqn_warm_up(length), **network.reward_defaults}
    return validated(Recipe, **defaults | given, method=method, game=game)
