"""One training run of any method: validation, the best weights, checkpoints and divergence."""

import time
from copy import deepcopy
from functools import cached_property, partial

import numpy as np
import torch
from torch import Tensor

from rirl.agents.atari.starts import MAX_GAME_FRAMES, Purpose, Start, starts
from rirl.agents.deep.agent import Agent
from rirl.agents.deep.devices import DEFAULT_THREADS, has_bfloat16, pick_device
from rirl.agents.deep.network import QNetwork
from rirl.agents.deep.policy import Policy
from rirl.agents.robustness.rollout import play_games
from rirl.agents.specs.demonstrations import check_demonstrations
from rirl.agents.specs.errors import CancelledError, RirlError
from rirl.agents.specs.policies import (
    Budget,
    Order,
    PolicyCard,
    Progress,
    RepairNote,
    Report,
    Score,
)
from rirl.agents.training import checkpoint
from rirl.agents.training.demonstrations import replay_of
from rirl.agents.training.dqn import DoubleDQN
from rirl.agents.training.imitation import Imitation
from rirl.agents.training.optimiser import Optimiser, nest, unnest

CHECKPOINT_SECONDS = 30
REPORT_SECONDS = 0.25
VALIDATION_FRAMES = 30_000
"""A validation game is cut off here, so that an agent that stalls costs little."""
LARGEST_LOSS = 1e4
MOST_HELPERS = 8


def emulator_processes(device: torch.device, cores: int) -> int:
    """Beside an accelerator the emulators set the pace; on a CPU they are a quarter of the work."""
    return min(cores // 4 if device.type == "cpu" else cores - 1, MOST_HELPERS)


class Run:
    def __init__(self, order: Order, report: Report = lambda progress: None) -> None:
        order = checkpoint.as_begun(order)
        mending = order.mending
        self._parent = mending and Policy.from_bytes(mending.parent.content, "the old policy")
        self._shown = (self._parent.demonstrations if self._parent else ()) + order.demonstrations
        self._corrections = mending.corrections if mending else ()
        if order.recipe.method != "dqn":
            check_demonstrations(self._shown + self._corrections, order.recipe.game)
        self.order, self.diverged = order, False
        self._report, self._device = report, pick_device(order.device)
        cores = order.threads or DEFAULT_THREADS
        self._helpers = emulator_processes(self._device, cores) if self._counts_steps else 0
        torch.set_num_threads(cores - self._helpers)
        self._bfloat16 = has_bfloat16(self._device) and not order.float32
        self.optimiser = Optimiser(order.recipe, self._device, self._bfloat16)
        if self._parent:
            for network in (self.optimiser.network, self.optimiser.average):
                network.load_state_dict(self._parent.network.state_dict())
        self._rng = np.random.default_rng(order.recipe.seed)
        self._path = checkpoint.checkpoint_path(order)
        self.ledger, self._saved = checkpoint.Ledger(), dict[str, Tensor]()
        self._loss: float | None = None
        self._reported = 0.0
        if self._path.exists():
            self._resume()
        self._best = unnest("best", self._saved)

    def finish(self) -> Policy:
        """Train to the end, and score the best weights. Cancelling it saves a checkpoint."""
        saved = time.monotonic()
        while self._unfinished and not self.diverged:
            self.advance()
            if time.monotonic() - saved > CHECKPOINT_SECONDS and not self.diverged:
                self.save()
                saved = time.monotonic()
        if not self._best:
            self._path.unlink(missing_ok=True)
            raise RirlError(f"training diverged after {self.optimiser.updates:,} updates")
        return self._policy()

    def advance(self) -> None:
        """Make one update, after validating if that is due."""
        method, ledger = self._method, self.ledger
        try:
            if self._validation_due:
                self._validate()
                self.save()
                return
            began = time.perf_counter()
            loss = method.advance()
            self._loss = None if loss is None else float(loss)
            ledger.done = method.steps if self._counts_steps else self.optimiser.updates
            ledger.seconds += time.perf_counter() - began
            self.diverged = self.optimiser.runaway or not abs(self._loss or 0) < LARGEST_LOSS
            self._tell("training")
        except CancelledError:
            if not self.diverged:
                self.save()
            raise

    def save(self) -> None:
        self.ledger.steps = self._method.steps
        self.ledger.rng = dict(self._rng.bit_generator.state)
        tensors = nest("optimiser", self.optimiser.state()) | nest("method", self._method.state())
        checkpoint.write_checkpoint(self._path, self.ledger, tensors | nest("best", self._best))

    @property
    def _counts_steps(self) -> bool:
        return self.order.recipe.method == "dqn"

    @property
    def _validation_due(self) -> bool:
        done, period = self.ledger.done, self.order.recipe.validate_every
        last = self.ledger.curve[-1][0] if self.ledger.curve else 0
        return done // period > last // period or done >= self.order.length > last

    @property
    def _unfinished(self) -> bool:
        enough = np.inf if self.order.stop_at is None else self.order.stop_at
        return not any(at >= self.order.length or mean >= enough for at, mean in self.ledger.curve)

    @cached_property
    def _method(self) -> DoubleDQN | Imitation:
        """Built on first use: a run that is only left to be scored needs no replay."""
        recipe = self.order.recipe
        method: DoubleDQN | Imitation
        self._tell("resuming" if self._saved else "preparing")
        if recipe.method == "dqn":
            method = DoubleDQN(recipe, self.optimiser, self._rng, self._helpers)
        else:
            stored = partial(replay_of, device=self._device, report=self._report)
            shown, corrections = stored(self._shown), stored(self._corrections)
            hardening = self.order.mending.hardening if self.order.mending else 0.0
            method = Imitation(recipe, self.optimiser, self._rng, shown, corrections, hardening)
        if self._saved:
            method.restore(unnest("method", self._saved))
        return method

    def _resume(self) -> None:
        ledger, tensors = checkpoint.read_checkpoint(self._path)
        if ledger.done >= self.order.length + self.order.recipe.environments:
            raise RirlError(
                f"an unfinished run of this recipe is already at {ledger.done:,}; "
                f"order at least that much, or remove {self._path}"
            )
        self.ledger, self._saved = ledger, tensors
        self.optimiser.restore(unnest("optimiser", tensors))
        self._rng.bit_generator.state = ledger.rng

    def _tell(self, stage: str) -> None:
        ledger, news = self.ledger, None
        if time.monotonic() - self._reported > REPORT_SECONDS:
            self._reported, curve = time.monotonic(), tuple(ledger.curve)
            news = Progress(
                stage, ledger.done, self.order.length, ledger.seconds, self._loss, curve
            )
        self._report(news)

    def _validate(self) -> None:
        recipe, average = self.order.recipe, self.optimiser.average
        begins = starts(Purpose.VALIDATION, recipe.seed, recipe.validation_games)
        mean = self._score(average, begins, VALIDATION_FRAMES, "validating").mean
        if all(mean >= earlier for _, earlier in self.ledger.curve):
            self._best = deepcopy(average.state_dict())
        self.ledger.curve.append((self.ledger.done, mean))

    def _policy(self) -> Policy:
        order, network = self.order, deepcopy(self.optimiser.average)
        network.load_state_dict({name: weights.half() for name, weights in self._best.items()})
        network.reduced_precision = False
        begins = starts(Purpose.EVALUATION, 0, order.evaluation_games)
        precision = "bfloat16" if self._bfloat16 else "float32"
        spent = self.ledger.steps, self.optimiser.updates, round(self.ledger.seconds, 2)
        card = PolicyCard(
            game=order.recipe.game,
            recipe=order.recipe,
            budget=Budget(*spent, self._device.type, precision),
            curve=tuple(self.ledger.curve),
            score=self._score(network, begins),
            command=order.command,
            repair=self._repair_note(begins),
        )
        return Policy(card, network, self._shown + self._corrections)

    def _repair_note(self, begins: list[Start]) -> RepairNote | None:
        parent, mending = self._parent, self.order.mending
        if not parent or not mending:
            return None
        before = parent.card.score
        if len(before.scores) != len(begins):
            before = self._score(parent.network.to(self._device), begins)
        return RepairNote(mending.parent.digest, len(self._corrections), mending.hardening, before)

    def _score(
        self,
        network: QNetwork,
        begins: list[Start],
        max_frames: int = MAX_GAME_FRAMES,
        stage: str = "scoring",
    ) -> Score:
        agent = Agent.of(network, self.order.recipe)
        games = play_games(agent, begins, max_frames=max_frames, watch=lambda _: self._tell(stage))
        return Score.of(game.tally for game in games)
