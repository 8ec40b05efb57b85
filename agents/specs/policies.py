"""Plain descriptions of policies: how one is trained, and what its file says of it."""

from collections.abc import Callable, Iterable
from statistics import fmean, stdev
from typing import Annotated, Literal, Self

from msgspec import UNSET, Meta, Struct, UnsetType

from rirl.agents.specs.attacks import NO_ATTACK, NORM, Attack, AttackSpec
from rirl.agents.specs.methods import network_spec, training_method
from rirl.agents.specs.objectives import Objective, Taught
from rirl.agents.specs.players import File
from rirl.agents.specs.ranges import validated
from rirl.agents.specs.steps import GameStats, StepRecord
from rirl.agents.specs.tapes import Tape

POLICY_FORMAT = 1

Positive = Annotated[int, Meta(gt=0, le=10**10)]
Share = Annotated[float, Meta(ge=0, le=1)]


UNLIMITED = 10**10
"""The length of a run that only its time ends."""


class Tuning(Struct, frozen=True, kw_only=True):
    """Where DQN departs from the vanilla double DQN, to learn from fewer steps."""

    annealing: Positive = 100_000
    """Steps over which the next two move to the recipe's own values (Schwarzer et al. 2023)."""
    first_lookahead: Annotated[int, Meta(ge=1, le=20)] = 10
    first_discount: Share = 0.97
    advantage: Share = 0.5
    """α of advantage learning, which widens the gaps between actions' values."""
    priority: Share = 0.6
    """The exponent of prioritised replay (Schaul et al. 2016)."""
    shift: Annotated[int, Meta(ge=0, le=8)] = 1
    """The most pixels by which a batch is shifted, each way."""
    shift_after: int = 20_000
    """Steps without shifts, which slow the first learning and only later curb overfitting."""
    first_exploration: Share = 1.0
    longest_run: Annotated[int, Meta(ge=1, le=10_000)] = 100
    """Of steps for which one random action is held."""
    imitation: float = 0.02
    """The first weight of the cloning loss on demonstrations."""
    imitation_steps: Positive = 50_000
    """Steps over which that weight falls to 0."""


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
    tuning: Tuning | UnsetType = UNSET
    """Unset in imitation, and in the vanilla DQN."""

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
    steps: tuple[StepRecord, ...] = ()
    """If they were asked for."""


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


class PracticeNote(Struct, frozen=True):
    """What a policy that practised was made from."""

    parent: str
    """The SHA-256 of the old policy's file."""
    starts: int
    attack: AttackSpec


class PolicyCard(Struct, frozen=True, kw_only=True):
    """The metadata of a policy file."""

    format: int = POLICY_FORMAT
    game: str
    pipeline: Literal["ale"] = "ale"
    recipe: Recipe
    budget: Budget
    curve: tuple[tuple[int, float], ...]
    """(steps or updates done, validation score). The weights are those of its best point.

    With a `reward`, the validation score is the taught return.
    """
    score: Score
    """Measured on the weights as stored, from starts that played no part in choosing them."""
    command: str
    """The command that remakes the policy."""
    repair: RepairNote | None = None
    reward: Objective | None = None
    """What it was trained on, in place of the game's score."""
    taught: Taught | None = None
    """Under that reward, in the games of `score`."""
    practice: PracticeNote | None = None


class RepairConfig(Struct, frozen=True):
    """Makes a run start from an old policy's weights and demonstrations."""

    parent: File
    corrections: tuple[Demonstration, ...]
    hardening: Annotated[float, Meta(ge=0, le=NORM.largest)]
    """The largest 2-norm of the shifts that states are trained under."""


class PracticeConfig(Struct, frozen=True):
    """Makes a DQN run go on from an old policy's weights."""

    parent: File
    starts: tuple[Tape, ...] = ()
    """Some of the games begin shortly before the ends of these."""
    attack: Attack = NO_ATTACK
    """It learns and is validated under this."""

    @property
    def note(self) -> PracticeNote:
        return PracticeNote(self.parent.digest, len(self.starts), self.attack.setting)


class TrainConfig(Struct, frozen=True, kw_only=True):
    """A training run to carry out. The same config resumes it."""

    recipe: Recipe
    length: Positive
    """In updates for a method that imitates, and otherwise in steps of play."""
    seconds: Annotated[float, Meta(gt=0)] | None = None
    """Of wall time, with validation and scoring. The run ends at this or at its length."""
    stop_at: float | None = None
    """A validation score that is good enough."""
    demonstrations: tuple[Demonstration, ...] = ()
    objective: Objective | None = None
    """In place of the game's clipped score."""
    repair: RepairConfig | None = None
    practice: PracticeConfig | None = None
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
    time_share: float = 0.0
    """Of a run's wall time, if that is limited."""

    @property
    def share(self) -> float:
        return min(1.0, max(self.done / self.length, self.time_share))


Reporter = Callable[[Progress | None], None]
"""Called often by a long job, with news or without. It raises to cancel the job."""


def dqn_warm_up(length: int) -> int:
    """A short run begins to learn sooner."""
    return min(8_000, max(512, length // 4))


def recipe_for(
    method: str, game: str, length: int, *, vanilla: bool = False, **choices: object
) -> Recipe:
    """The measured recipe for a run of `length`, with the user's `choices` that are not None."""
    given = {name: value for name, value in choices.items() if value is not None}
    imitates = training_method(method).imitates
    given.setdefault("network", "centred" if imitates or vanilla else "motion")
    network = network_spec(validated(Recipe, **given, method=method, game=game).network)
    defaults: dict[str, object]
    if imitates:
        defaults = {"learning_rate": 3e-4, "validate_every": 4_000, "environments": 4}
        defaults |= {"warm_up": 1_000, "replay": 50_000, **network.imitation_defaults}
    else:
        defaults = {"warm_up": dqn_warm_up(length), **network.reward_defaults}
        defaults |= {} if vanilla else network.tuned_defaults
    return validated(Recipe, **defaults | given, method=method, game=game)
