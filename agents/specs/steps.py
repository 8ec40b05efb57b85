"""What comes of a policy's play: each step, and a whole game."""

from msgspec import Struct

from rirl.agents.specs.tapes import Stretch

Press = tuple[int, int]
"""The index of an action, and the frames by which it is late."""


class GameStats(Struct):
    """What one game came to."""

    score: int = 0
    frames: int = 0
    steps: int = 0
    predicted: float | None = None
    """The sum of the rewards that the policy's own values imply. None if it has no values."""
    norm: float = 0.0
    """The mean 2-norm really added to an observation, after clipping."""
    peak: float = 0.0
    """The largest change to any pixel."""
    forced: int = 0
    """Steps on which the attack overrode or delayed the policy's choice."""
    flips: int = 0
    """Steps on which it moved another way than it would have with no attack."""
    sampled: bool = False
    """Whether it drew its actions, and did not take the best."""
    direction: str = ""
    """The adversarial direction that was added, if any."""
    taught: float | None = None
    """The return under an `Objective`, if one was given. The opening does not count."""
    features: dict[str, float] = {}
    """The total of each of its features."""


class StepRecord(Struct, frozen=True, array_like=True, gc=False):
    """One step of a policy, as it is shown and logged. A long watch holds a million."""

    frame: int
    scores: tuple[float, ...]
    """Of what the policy saw."""
    meant: int
    """The index of the action that it would have taken with no attack."""
    taken: int
    credit: float | None
    """Q(s, a) - γV(s). Summed over a whole game, this is the predicted return."""
    norm: float


class LiveStep(Struct, frozen=True):
    """One step in one pane of a live watch."""

    pane: int
    moment: StepRecord
    stretch: Stretch
    over: bool
    seen: bytes
    """The newest frame that the policy saw, 84 by 84."""
    change: bytes
    """What the attack added to that frame, amplified around 128. Empty if nothing."""
