"""What an agent sees: four 84 by 84 grey frames, with AtariVectorEnv's pixels."""

from collections import deque
from collections.abc import Iterable, Sequence

import cv2
import numpy as np

from rirl.agents.atari.deck import Deck
from rirl.agents.atari.emulator import Emulator
from rirl.agents.atari.starts import FRAME_SKIP, MAX_GAME_FRAMES
from rirl.agents.specs.arrays import Bytes
from rirl.agents.specs.tapes import FIRE

SIDE = 84
STACK = 4
SERVES = {"breakout": FIRE}
"""Games that wait for ever after each life, and the input that is pressed for the agent."""

cv2.setNumThreads(0)  # its pool only slows pictures this small


def shrink(before: Bytes, last: Bytes) -> Bytes:
    """One agent frame from the last two of a step: sprites flicker, so keep the brighter."""
    small = cv2.resize(np.maximum(before, last), (SIDE, SIDE), interpolation=cv2.INTER_AREA)
    return np.asarray(small, np.uint8)


class Episode:
    """One game as an agent plays it after the frames of an `opening`, recorded on a tape."""

    def __init__(
        self, emulator: Emulator, opening: Sequence[int], max_frames: int = MAX_GAME_FRAMES
    ) -> None:
        self.deck = Deck(emulator)
        self.frames = deque([np.zeros((SIDE, SIDE), np.uint8)] * STACK, maxlen=STACK)
        self.score = 0
        self.life_lost = False
        self._max_frames = max_frames
        self.deck.seek(0)
        for end in reversed(range(len(opening), 0, -FRAME_SKIP)):
            self.play(opening[max(0, end - FRAME_SKIP) : end])
        self.opening_frames = self.deck.length
        self._serving = True

    @property
    def over(self) -> bool:
        return self.deck.emulator.game_over or self.deck.length >= self._max_frames

    def step(self, choice: int) -> int:
        """Hold the game's `choice`-th action for one step, and return the unclipped reward."""
        emulator = self.deck.emulator
        action = emulator.actions[choice]
        if self._serving:
            action = SERVES.get(emulator.cartridge.game, action)
        reward = self.play([action] * FRAME_SKIP)
        self._serving = self.life_lost
        return reward

    def play(self, inputs: Sequence[int]) -> int:
        """Make one step of these frames' ALE actions."""
        reward, pictures, lives = 0, [], self.deck.emulator.lives
        for left, action in enumerate(inputs, 1 - len(inputs)):
            reward += self.deck.record(action)
            if left >= -1:
                pictures.append(self.deck.emulator.grey_picture())
        self.frames.append(shrink(pictures[0], pictures[-1]))
        self.score += reward
        self.life_lost = self.deck.emulator.lives < lives
        return reward


def stacked(stacks: Iterable[Iterable[Bytes]]) -> Bytes:
    """B stacks of frames as (B, 84, 84, 4)."""
    return np.stack([cv2.merge(list(frames)) for frames in stacks])
