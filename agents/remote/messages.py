"""The wire protocol between a window and its worker. docs/protocol.md describes it."""

from typing import Annotated

import msgspec
from msgspec import Meta, Struct

from rirl.agents.specs.policies import Demonstration, Order, PolicyCard, Progress
from rirl.agents.specs.tapes import Stretch, Tape
from rirl.agents.specs.worlds import Offer, Query, Vector

PROTOCOL = 1
MAX_MESSAGE_BYTES = 64 * 2**20

Natural = Annotated[int, Meta(ge=0)]


class Message(Struct, frozen=True, tag=True):
    """A message's `type` field is its class's name."""


class Keys(Struct, frozen=True):
    """Handed to a new worker on its standard input, where no other user can read them."""

    worker_secret: str
    client_public: str


class PlanJob(Message, frozen=True):
    query: Query


class PlayOnJob(Message, frozen=True):
    """Plan from the end of `tape` in a teaching world's game, and play a little of that plan."""

    tape: Tape
    weights: Vector


class PlayedOn(Message, frozen=True):
    stretch: Stretch
    over: bool


class TrainJob(Message, frozen=True):
    order: Order


class PlayJob(Message, frozen=True):
    """Let a policy play whole games from the demonstration starts of `seed`."""

    policy: bytes
    """Its whole file."""
    games: Annotated[int, Meta(ge=1, le=1000)]
    seed: Natural
    max_frames: Natural | None = None


class Games(Message, frozen=True):
    games: tuple[Demonstration, ...]


class Trained(Message, frozen=True):
    card: PolicyCard
    file: bytes
    """The whole policy file. The client decides where it goes."""
    diverged: bool


class ForgetJob(Message, frozen=True):
    """Remove a run's checkpoint, which until its policy is stored is the only copy."""

    order: Order


class Forgotten(Message, frozen=True):
    pass


class Planned(Message, frozen=True):
    offer: Offer


Job = PlanJob | PlayOnJob | PlayJob | TrainJob | ForgetJob
Result = Planned | PlayedOn | Games | Trained | Forgotten


class Ping(Message, frozen=True):
    pass


class Submit(Message, frozen=True):
    ticket: int
    job: Job


class Cancel(Message, frozen=True):
    ticket: int


class Pong(Message, frozen=True):
    protocol: int


class Working(Message, frozen=True):
    ticket: int
    progress: Progress


class Done(Message, frozen=True):
    ticket: int
    result: Result


class Failed(Message, frozen=True):
    """The job ended without a result. `ticket` is None if the request could not be read."""

    ticket: int | None
    cause: str


Request = Ping | Submit | Cancel
Reply = Pong | Working | Done | Failed

encode = msgspec.msgpack.encode
REQUESTS: msgspec.msgpack.Decoder[Request] = msgspec.msgpack.Decoder(Request)
REPLIES: msgspec.msgpack.Decoder[Reply] = msgspec.msgpack.Decoder(Reply)
