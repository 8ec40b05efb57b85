"""A Gymnasium environment over rirl's emulator. Every episode is also a tape."""

from typing import Any

import gymnasium
import numpy as np
from gymnasium.spaces import Box, Discrete

from rirl.agents.atari.deck import Deck
from rirl.agents.atari.emulator import VIEWS, Emulator, View, cartridge
from rirl.agents.atari.starts import FRAME_SKIP, MAX_GAME_FRAMES, OpeningKind, Purpose, Start
from rirl.agents.specs.arrays import Bytes
from rirl.agents.specs.errors import InputError, unknown
from rirl.agents.specs.tapes import FRAME_RATE, JOYSTICK, Tape


class AtariEnv(gymnasium.Env[Bytes, np.int64]):
    """Actions index the game's minimal set, and rewards are unclipped.

    A picture is the maximum of a step's last two frames. The seed decides the opening, which is
    the only chance in the game: `start` is `varied`, `noop`, or None for none.
    """

    metadata = {"render_modes": ["rgb_array"]}  # noqa: RUF012 - Gymnasium reads it off the class

    def __init__(
        self,
        game: str,
        *,
        view: View = "rgb",
        frame_skip: int = FRAME_SKIP,
        mode: int | None = None,
        start: OpeningKind | None = "varied",
        render_mode: str | None = None,
    ) -> None:
        if view not in VIEWS:
            raise unknown("view", view, VIEWS)
        if frame_skip < 1:
            raise InputError(f"frame_skip must be 1 or more, not {frame_skip}")
        self.emulator = Emulator(cartridge(game, mode))
        self.deck = Deck(self.emulator)
        self.ram_trace: list[Bytes] = []
        """The RAM after each frame of the last step."""
        self._view, self._frame_skip, self._start = view, frame_skip, start
        self.render_mode = render_mode
        self.metadata = {**self.metadata, "render_fps": FRAME_RATE / frame_skip}
        self.action_space = Discrete(len(self.emulator.actions))
        self.observation_space = Box(0, 255, self._look().shape, np.uint8)

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Bytes, dict[str, Any]]:
        super().reset(seed=seed)
        self.deck = Deck(self.emulator)
        opening = [0]  # one frame, for there to be a picture
        if self._start:
            drawn = int(self.np_random.integers(2**63))
            opening = Start(Purpose.TRAINING, drawn, 0, self._start).opening(self.emulator)
        observation, _ = self._play(opening)
        return observation, self._info()

    def step(self, action: np.int64) -> tuple[Bytes, float, bool, bool, dict[str, Any]]:
        if not 0 <= action < len(self.emulator.actions):
            raise InputError(f"action {action} is not in {self.action_space}")
        observation, reward = self._play([self.emulator.actions[action]] * self._frame_skip)
        truncated = self.deck.length >= MAX_GAME_FRAMES
        return observation, float(reward), self.emulator.game_over, truncated, self._info()

    def render(self) -> Any:
        return self.deck.picture() if self.render_mode == "rgb_array" else None

    def get_action_meanings(self) -> list[str]:
        return [JOYSTICK[action] for action in self.emulator.actions]

    def tape(self) -> Tape:
        """The episode so far."""
        return self.deck.tape()

    def _play(self, inputs: list[int]) -> tuple[Bytes, int]:
        reward, before, self.ram_trace = 0, np.zeros((), np.uint8), []
        for left, action in enumerate(inputs, 1 - len(inputs)):
            reward += self.deck.record(action)
            self.ram_trace.append(self.emulator.ram())
            if left == -1 and self._view != "ram":
                before = self._look()
        return np.maximum(self._look(), before).astype(np.uint8, copy=False), reward

    def _look(self) -> Bytes:
        return VIEWS[self._view](self.emulator)

    def _info(self) -> dict[str, Any]:
        return {"lives": self.emulator.lives, "frame": self.deck.length}


gymnasium.register("rirl/Atari-v0", entry_point=f"{__name__}:AtariEnv")
