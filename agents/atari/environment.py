"""A Gymnasium environment over rirl's emulator. Every episode is also a tape."""

from collections.abc import Sequence
from typing import Any, get_args

import gymnasium
import numpy as np
from gymnasium.spaces import Box, Discrete

from rirl.agents.atari.deck import Deck
from rirl.agents.atari.emulator import VIEWS, Emulator, View, cartridge
from rirl.agents.atari.games import frame_rate
from rirl.agents.atari.starts import FRAME_SKIP, MAX_GAME_FRAMES, OpeningKind, Purpose, Start
from rirl.agents.atari.traces import concatenated, standing, traced
from rirl.agents.specs.arrays import Bytes
from rirl.agents.specs.errors import InputError, unknown
from rirl.agents.specs.tapes import JOYSTICK, NOOP, Boot, Tape

ENV_ID = "rirl/Atari-v0"
KEYS = {"UP": "w", "DOWN": "s", "LEFT": "a", "RIGHT": "d", "FIRE": " ", "NOOP": "e"}
"""For Gymnasium's `play`, as in ALE's own environment."""


class AtariEnv(gymnasium.Env[Bytes, np.int64]):
    """Actions index the game's minimal set, or with `full_action_space` are ALE's 18 numbers.

    Rewards are unclipped, and a picture is the maximum of a step's last two frames. The seed
    decides the opening, which is the only chance in the game: `start` is `varied`, `noop`, or None
    for one idle frame. `rom` and `gymnasium` have no opening, and begin at frame 0 of that boot.
    """

    metadata = {"render_modes": ["rgb_array"]}  # noqa: RUF012 - Gymnasium reads it off the class

    def __init__(
        self,
        game: str,
        *,
        view: View = "rgb",
        frame_skip: int = FRAME_SKIP,
        mode: int | None = None,
        start: OpeningKind | Boot | None = "varied",
        full_action_space: bool = False,
        render_mode: str | None = None,
    ) -> None:
        if view not in VIEWS:
            raise unknown("view", view, VIEWS)
        if frame_skip < 1:
            raise InputError(f"frame_skip must be 1 or more, not {frame_skip}")
        self.emulator = Emulator(cartridge(game, mode, boot_of(start)))
        self.deck = Deck(self.emulator)
        self.trace = standing(self.emulator, NOOP)
        """Each frame of the last step."""
        self._view, self._mode, self._start = view, mode, start
        self._frameskip = frame_skip  # AtariPreprocessing looks for this name
        self._actions = range(len(JOYSTICK)) if full_action_space else self.emulator.actions
        self.render_mode = render_mode
        steps_a_second = round(frame_rate(self.emulator.cartridge.game) / frame_skip)
        self.metadata = {**self.metadata, "render_fps": max(1, steps_a_second)}
        self.action_space = Discrete(len(self._actions))
        self.observation_space = Box(0, 255, self.look(view).shape, np.uint8)

    @property
    def ale(self) -> "AleReader":
        return AleReader(self)

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Bytes, dict[str, Any]]:
        """`options` may give this episode its own `mode`, `start`, and `opening` of ALE actions."""
        super().reset(seed=seed)
        options = options or {}
        start, mode = options.get("start", self._start), options.get("mode", self._mode)
        game = self.emulator.cartridge.game
        loaded = cartridge(game, None if mode is None else int(mode), boot_of(start))
        if loaded != self.emulator.cartridge:
            self.emulator = Emulator(loaded)
        self.deck = Deck(self.emulator)
        self.deck.seek(0)
        if "opening" in options or start in get_args(Boot):
            observation, _ = self._play(ale_actions(options.get("opening", ())), pooled=False)
        else:
            observation, _ = self._play(self._opening(start))
        return observation, self._info()

    def step(self, action: np.int64) -> tuple[Bytes, float, bool, bool, dict[str, Any]]:
        if not 0 <= action < len(self._actions):
            raise InputError(f"action {action} is not in {self.action_space}")
        observation, reward = self._play([self._actions[action]] * self._frameskip)
        truncated = self.deck.length >= MAX_GAME_FRAMES
        return observation, float(reward), self.emulator.game_over, truncated, self._info()

    def render(self) -> Any:
        return self.look("rgb") if self.render_mode == "rgb_array" else None

    def get_action_meanings(self) -> list[str]:
        return [JOYSTICK[action] for action in self._actions]

    def get_keys_to_action(self) -> dict[tuple[str, ...], int]:
        return {
            tuple(key for part, key in KEYS.items() if part in meaning): action
            for action, meaning in enumerate(self.get_action_meanings())
        }

    def tape(self) -> Tape:
        """The episode so far."""
        return self.deck.tape()

    def look(self, view: View) -> Bytes:
        """The latest frame alone."""
        if self.deck.position:
            return VIEWS[view](self.emulator)
        return self.emulator.first_views[view].copy()

    def _opening(self, kind: OpeningKind | None) -> list[int]:
        if not kind:
            return [NOOP]
        drawn = int(self.np_random.integers(2**63))
        return Start(Purpose.TRAINING, drawn, 0, kind).opening(self.emulator)

    def _play(self, inputs: list[int], *, pooled: bool = True) -> tuple[Bytes, int]:
        before = np.zeros((), np.uint8)
        first = traced(self.emulator, bytes(inputs[:-1]), self.deck.record)
        if len(first) and pooled and self._view != "ram":
            before = self.look(self._view)
        trace = concatenated(first, traced(self.emulator, bytes(inputs[-1:]), self.deck.record))
        self.trace = trace if inputs else standing(self.emulator, NOOP)
        picture = np.maximum(self.look(self._view), before).astype(np.uint8, copy=False)
        return picture, int(trace["reward"].sum())

    def _info(self) -> dict[str, Any]:
        return {"lives": self.emulator.lives, "frame": self.deck.length}


class AleReader:
    """What Atari wrappers read from `env.unwrapped.ale`. It cannot act, so no frame is untaped."""

    def __init__(self, env: AtariEnv) -> None:
        self._env = env

    def lives(self) -> int:
        return self._env.emulator.lives

    def game_over(self) -> bool:
        return self._env.emulator.game_over

    def getRAM(self, out: Bytes | None = None) -> Bytes:  # noqa: N802
        return self._read("ram", out)

    def getScreenRGB(self, out: Bytes | None = None) -> Bytes:  # noqa: N802
        return self._read("rgb", out)

    def getScreenGrayscale(self, out: Bytes | None = None) -> Bytes:  # noqa: N802
        return self._read("grey", out)

    def _read(self, view: View, out: Bytes | None) -> Bytes:
        seen = self._env.look(view)
        if out is not None:
            out[:] = seen
        return seen


def boot_of(start: str | None) -> Boot:
    starts = *get_args(OpeningKind), *get_args(Boot)
    if start and start not in starts:
        raise unknown("start", start, starts)
    return "gymnasium" if start == "gymnasium" else "rom"


def ale_actions(opening: Sequence[int]) -> list[int]:
    if not set(opening) <= set(range(len(JOYSTICK))):
        raise InputError("an opening holds ALE's action numbers, 0 to 17, one a frame")
    return list(map(int, opening))


gymnasium.register(ENV_ID, entry_point=f"{__name__}:AtariEnv")
