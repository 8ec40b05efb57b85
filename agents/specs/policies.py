"""Plain descriptions of policies: how one is trained, and what its file says of it."""

from typing import Annotated, Literal

from msgspec import Meta, Struct

from rirl.agents.specs.tapes import Tape

POLICY_FORMAT = 1

Architecture = Literal["centred", "plain"]
Method = Literal["dqn", "iq", "iq-online", "bc"]
Positive = Annotated[int, Meta(gt=0)]


class Recipe(Struct, frozen=True, kw_only=True):
    """All that decides the course of a training run, apart from its length and its data."""

    method: Method
    game: str
    seed: Annotated[int, Meta(ge=0)] = 0
    network: Architecture = "centred"
    batch_size: Annotated[int, Meta(ge=8, le=4096)] = 64
    learning_rate: Annotated[float, Meta(gt=0)] = 2.5e-4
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


class Demonstration(Struct, frozen=True):
    tape: Tape
    first_frame: int = 0
    """Where the demonstrator took over. What came before is not imitated."""


class Budget(Struct, frozen=True):
    """What a policy cost."""

    steps: int
    """Agent steps of play: its own, or those in its demonstrations if it learned offline."""
    updates: int
    seconds: float
    device: str
    precision: str


class Score(Struct, frozen=True):
    """Unclipped scores of whole games."""

    mean: float
    sem: float | None
    """The standard error of the mean; None for a single game."""
    scores: tuple[int, ...]


class PolicyCard(Struct, frozen=True, kw_only=True):
    """The metadata of a policy file."""

    format: int = POLICY_FORMAT
    game: str
    pipeline: Literal["ale"] = "ale"
    recipe: Recipe
    budget: Budget
    score: Score
    """Measured on the weights as stored, from starts that played no part in choosing them."""
    command: str
    """The command that remakes the policy."""


class Order(Struct, frozen=True, kw_only=True):
    """A training run to carry out. The same order resumes it."""

    recipe: Recipe
    length: Positive
    """In steps of play for DQN, in updates for the others."""
    stop_at: float | None = None
    """A validation score that is good enough."""
    demonstrations: tuple[Demonstration, ...] = ()
    device: str = "auto"
    float32: bool = False
    evaluation_games: Positive = 30
    keep_checkpoint: bool = False
    command: str = ""


class Progress(Struct, frozen=True):
    stage: str
    done: int
    length: int
    seconds: float
    loss: float | None
    curve: tuple[tuple[int, float], ...]
    """(done, validation score)."""
