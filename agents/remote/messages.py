"""The wire protocol between a window and its worker. docs/architecture.md describes it."""

from typing import Annotated

import msgspec
from msgspec import Meta, Struct

from rirl.agents.atari.starts import MAX_GAME_FRAMES, Start
from rirl.agents.play.clips import Clip
from rirl.agents.play.opinions import Opinions
from rirl.agents.play.revision import Objection
from rirl.agents.play.rewards import Reward
from rirl.agents.specs.attacks import NO_ATTACK, Attack
from rirl.agents.specs.objectives import Objective
from rirl.agents.specs.plans import AnyOffer, HeldOutTask
from rirl.agents.specs.players import PolicySpec
from rirl.agents.specs.policies import (
    Demonstration,
    Failure,
    PlayedGame,
    PolicyCard,
    Progress,
    TrainConfig,
)
from rirl.agents.specs.steps import LiveStep
from rirl.agents.specs.tapes import Stretch, Tape
from rirl.agents.specs.worlds import Feature, Query, Vector, World

PROTOCOL = 2
MAX_MESSAGE_BYTES = 64 * 2**20
KEPT_FILES = 64
"""A worker keeps the files most lately lent to it, up to this many."""

Natural = Annotated[int, Meta(ge=0)]


class Message(Struct, frozen=True, tag=True):
    """A message's `type` field is its class's name, unless it has a `tag`."""


class Keys(Struct, frozen=True):
    """Handed to a new worker on its standard input, where no other user can read them."""

    worker_secret: str
    client_public: str


class Link(Struct, frozen=True):
    """All that a client needs to reach one worker."""

    address: str
    worker_public: str
    client_public: str
    client_secret: str


class PlanJob(Message, frozen=True):
    query: Query
    teacher: Vector | None = None
    """A simulated teacher's weights, to plan the same task for as well."""
    spread: bool = False
    """Whether the worker may share its searches among spare cores."""


class HeldOutJob(Message, frozen=True):
    """Find the tasks on which the regret of a lesson of `taught` tasks is measured."""

    world: World
    truth: Vector
    taught: Natural


class HeldOutFound(Message, frozen=True):
    tasks: tuple[HeldOutTask, ...]


class PlayOnJob(Message, frozen=True):
    """Plan from the end of `tape` in a teaching world's game, and play a little of that plan."""

    tape: Tape
    weights: Vector
    world: World | None = None
    """By default, the built-in world of the tape's game."""


class PlayedOn(Message, frozen=True):
    stretch: Stretch
    over: bool


class RewardJob(Message, frozen=True):
    """Infer what the player of `games` was after."""

    games: Annotated[tuple[Demonstration, ...], Meta(min_length=1)]
    opinions: Opinions


class RevisionJob(Message, frozen=True):
    """Revise `reward`, or else the game's score, by the flags and takeovers of a watch."""

    game: str
    reward: Objective | None
    objections: tuple[Objection, ...]
    opinions: Opinions


class Inferred(Message, frozen=True):
    reward: Reward


class ClipsJob(Message, frozen=True):
    """Film moments of `games` when a feature ticks."""

    games: Annotated[tuple[Demonstration, ...], Meta(min_length=1)]
    feature: Feature


class Clips(Message, frozen=True):
    clips: tuple[Clip, ...]


class TrainJob(Message, frozen=True):
    order: TrainConfig
    preview: bool = False
    """Whether to send the steps of a game that the policy plays, in real time, as it learns."""
    conclude: bool = False
    """Train no further, and make a policy of the best weights of a run that was cancelled."""


def conclusion(config: TrainConfig) -> TrainJob:
    """Keeps the best so far of a cancelled run. It is scored on few games, as somebody waits."""
    brief = msgspec.structs.replace(config, evaluation_games=min(3, config.evaluation_games))
    return TrainJob(brief, conclude=True)


class PlayJob(Message, frozen=True):
    """Let a policy play one game from each start. With no starts, it is only loaded."""

    player: PolicySpec
    starts: Annotated[tuple[Start, ...], Meta(max_length=1000)]
    attack: Attack = NO_ATTACK
    max_frames: Natural = MAX_GAME_FRAMES
    device: str = "auto"
    objective: Objective | None = None
    """With one, each game's tally has its taught return and feature totals."""
    recorded: bool = False
    """Whether each game comes with a record of every step."""


class GamesPlayed(Message, frozen=True, tag="Played"):
    games: tuple[PlayedGame, ...]


class Pane(Struct, frozen=True):
    number: int
    player: PolicySpec
    attack: Attack
    inputs: Annotated[bytes, Meta(max_length=2 * MAX_GAME_FRAMES)]
    """Its game so far."""


class WatchJob(Message, frozen=True):
    """Play on in each pane up to frame `until`, and send every step as it is made."""

    panes: Annotated[tuple[Pane, ...], Meta(max_length=4)]
    start: Start
    until: Natural


class Watched(Message, frozen=True):
    device: str


class FailuresJob(Message, frozen=True):
    """Find where a policy loses lives or points."""

    player: PolicySpec
    attack: Attack
    starts: Annotated[tuple[Start, ...], Meta(max_length=1000)]
    most: Natural


class Failures(Message, frozen=True):
    found: tuple[Failure, ...]


class CorrectJob(Message, frozen=True):
    """Let a simulated corrector take over from a policy, for `frames` frames in all."""

    player: PolicySpec
    attack: Attack
    corrector: PolicySpec
    seed: Natural
    frames: Natural
    device: str = "auto"


class Tapes(Message, frozen=True):
    games: tuple[Demonstration, ...]


class DirectionsJob(Message, frozen=True):
    player: PolicySpec
    count: Annotated[int, Meta(ge=1, le=1000)] = 8
    seed: Natural = 0
    device: str = "auto"


class Directions(Message, frozen=True):
    file: bytes


class Trained(Message, frozen=True):
    card: PolicyCard
    file: bytes
    """The whole policy file. The client decides where it goes."""
    diverged: bool


class ForgetJob(Message, frozen=True):
    """Remove a run's checkpoint, which until its policy is stored is the only copy."""

    order: TrainConfig


class Forgotten(Message, frozen=True):
    pass


class Planned(Message, frozen=True):
    offer: AnyOffer
    teachers: AnyOffer | None = None


Job = (
    PlanJob | PlayOnJob | PlayJob | WatchJob | FailuresJob | CorrectJob | DirectionsJob | TrainJob
    | ForgetJob | RewardJob | ClipsJob | HeldOutJob | RevisionJob
)  # fmt: skip
Result = (
    Planned
    | PlayedOn
    | GamesPlayed
    | Watched
    | Failures
    | Tapes
    | Directions
    | Trained
    | Forgotten
    | Inferred
    | Clips
    | HeldOutFound
)


class Lend(Message, frozen=True):
    """A file that later jobs name by its SHA-256."""

    file: bytes


class Ping(Message, frozen=True):
    serial: int = 0


class Submit(Message, frozen=True):
    ticket: int
    job: Job


class Cancel(Message, frozen=True):
    ticket: int


class Pong(Message, frozen=True):
    protocol: int
    version: str = "0.1.0"
    serial: int = 0
    running: tuple[int, ...] = ()
    """This client's open tickets. One that is missing was lost on the way, or in a restart."""


class Missing(Message, frozen=True):
    """A request named a file that the worker does not have, and was dropped."""


class Working(Message, frozen=True):
    ticket: int
    progress: Progress


class Showing(Message, frozen=True):
    ticket: int
    sight: LiveStep


class Done(Message, frozen=True):
    ticket: int
    result: Result


class Failed(Message, frozen=True):
    """The job ended without a result. `ticket` is None if the request could not be read."""

    ticket: int | None
    cause: str


Request = Ping | Lend | Submit | Cancel
Reply = Pong | Missing | Working | Showing | Done | Failed

encode = msgspec.msgpack.encode
REPLIES: msgspec.msgpack.Decoder[Reply] = msgspec.msgpack.Decoder(Reply)
