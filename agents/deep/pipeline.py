"""What an agent sees: four 84 by 84 grey frames, made as they were made in its training."""

from collections import deque
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from rirl.agents.atari.deck import Deck
from rirl.agents.atari.emulator import Emulator
from rirl.agents.atari.rules import CONTEXT
from rirl.agents.atari.starts import FRAME_SKIP, MAX_GAME_FRAMES
from rirl.agents.atari.traces import FRAME, Trace, frame_bytes
from rirl.agents.deep.shrinking import USUAL_SIZE, Size, greyed, resized
from rirl.agents.specs.arrays import Bytes
from rirl.agents.specs.players import PipelineName
from rirl.agents.specs.tapes import FIRE, NOOP, shared_length

STACK = 4
BALL_BYTES = {"breakout": 101}
"""Games that wait for FIRE after each life, and the RAM byte that is 0 while they do."""


@dataclass(frozen=True)
class Pipeline:
    grab: Callable[[Emulator], Bytes]
    shrink: Callable[[Bytes, Size], Bytes]
    pad: Callable[[Bytes], Bytes] | None = None
    """For pipelines that begin anew with each life: what stands before the first frame."""


PIPELINES: dict[PipelineName, Pipeline] = {
    "ale": Pipeline(Emulator.grey_picture, resized),
    "sb3": Pipeline(Emulator.picture, lambda rgb, size: resized(greyed(rgb), size), np.zeros_like),
    "cleanrl": Pipeline(Emulator.picture, lambda rgb, size: greyed(resized(rgb, size)), np.copy),
}


class PixelEnv:
    """One game as an agent plays it after the frames of an `opening`, recorded on a tape."""

    def __init__(
        self,
        emulator: Emulator,
        opening: Sequence[int],
        max_frames: int = MAX_GAME_FRAMES,
        pipeline: PipelineName = "ale",
        *,
        traced: bool = False,
        along: Deck | None = None,
        actions: Sequence[int] = (),
        size: Size = USUAL_SIZE,
    ) -> None:
        """`along` is a deck that holds the opening, whose snapshots save playing it again.

        `actions` are by default the game's minimal set.
        """
        self.deck = along.copy_until(len(opening), emulator) if along else Deck(emulator)
        self._traced, self._trace = traced, list[bytes]()
        self.frames = deque[Bytes](maxlen=STACK)
        self._max_frames, self._pipeline = max_frames, PIPELINES[pipeline]
        self._ball = BALL_BYTES.get(emulator.cartridge.game) if pipeline == "ale" else None
        self._actions, self._size = actions or emulator.actions, size
        anew = self._pipeline.pad is not None
        self._serve = list(self._actions[1:3]) if anew and FIRE in self._actions else []
        """What Stable-Baselines3's FireResetEnv presses on a reset."""
        self._opening, self.opening_frames = bytes(opening), 0
        self.go_to(self._opening)

    @property
    def over(self) -> bool:
        return self.deck.emulator.game_over or self.deck.length >= self._max_frames

    def go_to(self, inputs: bytes) -> None:
        """Make the tape hold just `inputs`. Play that it already holds is not repeated."""
        deck, seen_from = self.deck, max(0, len(inputs) - 2 * STACK * FRAME_SKIP)
        deck.seek(min(shared_length(deck.inputs, inputs), seen_from))
        deck.erase_rest()
        for action in inputs[deck.position : seen_from]:
            deck.record(action)
        self.frames.extend([np.zeros(self._size, np.uint8)] * STACK)
        self.life_lost, life_begins = False, self.opening_frames
        for end in reversed(range(len(inputs), seen_from, -FRAME_SKIP)):
            self.play(inputs[max(0, end - FRAME_SKIP) : end])
            if self.life_lost:
                life_begins = end + (1 + len(self._serve)) * FRAME_SKIP
            if end == life_begins and self._pipeline.pad:
                self._begin_life([])
                self.life_lost = True
        waiting = self._ball is not None and not deck.emulator.ram()[self._ball]
        self._serving = self.life_lost or waiting or inputs == self._opening
        if inputs == self._opening:
            self._begin_life(self._serve)
            self.opening_frames = deck.length
        self._trace = (self._trace[:1] * CONTEXT + self._trace)[-CONTEXT:]

    def take_trace(self) -> Trace:
        """If `traced`: the frames since the last call or `go_to`, with their `CONTEXT`."""
        frames, self._trace = self._trace, self._trace[-CONTEXT:]
        return np.frombuffer(b"".join(frames), FRAME)

    def step(self, choice: int, delay: int = 0) -> int:
        """Hold the game's `choice`-th action for one step, and return the unclipped reward.

        For the first `delay` frames the joystick stays where it was.
        """
        serves = self._serving and self._ball is not None
        action = FIRE if serves else self._actions[choice]
        before = self.deck.inputs[-1] if self.deck.inputs else NOOP
        reward = self.play([before] * delay + [action] * (FRAME_SKIP - delay))
        self._serving = self.life_lost
        if self.life_lost and not self.over:
            reward += self._begin_life([NOOP, *self._serve])
            self.life_lost = True
        return reward

    def play(self, inputs: Sequence[int]) -> int:
        """Make one step of these frames' ALE actions."""
        emulator = self.deck.emulator
        reward, pictures, lives = 0, [], emulator.lives
        for left, action in enumerate(inputs, 1 - len(inputs)):
            reward += (won := self.deck.record(action))
            if self._traced:
                self._trace.append(frame_bytes(emulator, action, won))
            if left >= -1:
                pictures.append(self._pipeline.grab(emulator))
        # Sprites flicker, so each pixel is the brighter of the last two frames'.
        self.frames.append(self._pipeline.shrink(np.maximum(pictures[0], pictures[-1]), self._size))
        self.life_lost = emulator.lives < lives
        return reward

    def _begin_life(self, presses: list[int]) -> int:
        """Hold each of `presses` for a step, and begin a new stack, in pipelines that do so."""
        if self._pipeline.pad is None:
            return 0
        reward = sum(self.play([action] * FRAME_SKIP) for action in presses)
        first = self.frames[-1]
        self.frames.extend([*[self._pipeline.pad(first)] * (STACK - 1), first])
        return reward


def stacked(stacks: Iterable[Iterable[Bytes]]) -> Bytes:
    """B stacks of frames as (B, 84, 84, 4)."""
    return np.stack([cv2.merge(list(frames)) for frames in stacks])
