"""Search over joystick inputs with no knowledge of the game: random changes to the best plan."""

from collections.abc import Callable, Sequence
from typing import Self

import numpy as np

from rirl.agents.atari.emulator import Emulator, Snapshot
from rirl.agents.atari.moves import Move, MoveResult
from rirl.agents.atari.starts import FRAME_SKIP
from rirl.agents.atari.traces import Trace, concatenated

Play = Callable[[Emulator, Sequence[Move]], list[MoveResult]]
RELEASE = 0.25
"""The usual chance, at each step, that a random player lets go of an action."""


def random_inputs(
    actions: Sequence[int], frames: int, rng: np.random.Generator, release: float = RELEASE
) -> bytes:
    inputs = b""
    while len(inputs) < frames:
        action = actions[int(rng.integers(len(actions)))]
        inputs += bytes([action]) * (FRAME_SKIP * int(rng.geometric(release)))
    return inputs[:frames]


def mutated(inputs: bytes, at: int, actions: Sequence[int], rng: np.random.Generator) -> bytes:
    """From step `at`: mostly one action for a moment, sometimes for long, sometimes random play."""
    first, kind = at * FRAME_SKIP, rng.random()
    steps = rng.geometric(RELEASE) if kind < 0.7 else rng.integers(1, len(inputs) // FRAME_SKIP)
    new = random_inputs(actions, FRAME_SKIP * int(steps), rng, RELEASE if kind > 0.85 else 1e-3)
    return (inputs[:first] + new + inputs[first + len(new) :])[: len(inputs)]


class InputTree:
    """All that was tried from one state. Plans share the emulation of the moves they begin with."""

    def __init__(
        self, emulator: Emulator, root: tuple[Trace, Snapshot], move_frames: int, play: Play
    ) -> None:
        """`root` is the frames that led to the state, and the state."""
        self._emulator, self._move_frames, self._play = emulator, move_frames, play
        self._nodes: dict[bytes, MoveResult] = {b"": root}
        self.frames_emulated = 0

    def traces(self, plans: Sequence[bytes]) -> list[Trace]:
        """Of plans of one length, each behind the root's frames."""
        ends, nodes = range(0, len(plans[0]) + 1, self._move_frames), self._nodes
        for first in ends[:-1]:
            last = first + self._move_frames
            if new := [x for x in dict.fromkeys(plan[:last] for plan in plans) if x not in nodes]:
                moves = [(nodes[inputs[:first]][1], inputs[first:]) for inputs in new]
                nodes.update(zip(new, self._play(self._emulator, moves), strict=True))
                self.frames_emulated += len(new) * self._move_frames
        return [concatenated(*(nodes[plan[:end]][0] for end in ends)) for plan in plans]

    def after_first_move(self, plan: bytes, context: int) -> Self:
        """The tree of the state that `plan` reaches next, holding the rest of that plan alone."""
        move = self._move_frames
        trace, state = self._nodes[plan[:move]]
        tree = type(self)(self._emulator, (trace[-context:], state), move, self._play)
        for end in range(2 * move, len(plan) + 1, move):
            tree._nodes[plan[move:end]] = self._nodes[plan[:end]]
        return tree
