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
from rirl.agents.deep.policy import TrainedPolicy
from rirl.agents.policies.demonstrations import check_demonstrations
from rirl.agents.robustness.rollout import play_games
from rirl.agents.specs.errors import CancelledError, RirlError
from rirl.agents.specs.methods import training_method
from rirl.agents.specs.policies import (
    Budget,
    PolicyCard,
    Progress,
    RepairNote,
    Reporter,
    Score,
    TrainConfig,
)
from rirl.agents.specs.tables import implementation
from rirl.agents.training import checkpoint
from rirl.agents.training.demonstrations import replay_of
from rirl.agents.training.optimiser import Optimiser, nest, unnest
from rirl.agents.training.trainer import Trainer, TrainerInputs

CHECKPOINT_SECONDS = 30
REPORT_SECONDS = 0.25
VALIDATION_FRAMES = 30_000
"""A validation game is cut off here, so that an agent that stalls costs little."""
LARGEST_LOSS = 1e4
MOST_HELPERS = 8


def emulator_processes(device: torch.device, cores: int) -> int:
    """Beside an accelerator the emulators set the pace; on a CPU they are a quarter of the work."""
    return min(cores // 4 if device.type == "cpu" else cores - 1, MOST_HELPERS)


class TrainingRun:
    def __init__(self, config: TrainConfig, report: Reporter = lambda progress: None) -> None:
        config = checkpoint.as_begun(config)
        repair, self._method = config.repair, training_method(config.recipe.method)
        self._parent = repair and TrainedPolicy.from_bytes(repair.parent.content, "the old policy")
        inherited = self._parent.demonstrations if self._parent else ()
        self._demonstrations = inherited + config.demonstrations
        self._corrections = repair.corrections if repair else ()
        if self._method.imitates:
            check_demonstrations(self._demonstrations + self._corrections, config.recipe.game)
        self.config, self.diverged = config, False
        self._report, self._device = report, pick_device(config.device)
        cores = config.threads or DEFAULT_THREADS
        self._helpers = 0 if self._method.imitates else emulator_processes(self._device, cores)
        torch.set_num_threads(cores - self._helpers)
        self._bfloat16 = has_bfloat16(self._device) and not config.float32
        self.optimiser = Optimiser(config.recipe, self._device, self._bfloat16)
        if self._parent:
            for network in (self.optimiser.network, self.optimiser.average):
                network.load_state_dict(self._parent.network.state_dict())
        self._rng = np.random.default_rng(config.recipe.seed)
        self._path = checkpoint.checkpoint_path(config)
        self.counters, self._saved = checkpoint.Counters(), dict[str, Tensor]()
        self._loss: float | None = None
        self._reported = 0.0
        if self._path.exists():
            self._resume()
        self._best = unnest("best", self._saved)

    def finish(self) -> TrainedPolicy:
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
        trainer, counters = self._trainer, self.counters
        try:
            if self._validation_due:
                self._validate()
                self.save()
                return
            began = time.perf_counter()
            loss = trainer.advance()
            self._loss = None if loss is None else float(loss)
            counters.done = self.optimiser.updates if self._method.imitates else trainer.steps
            counters.seconds += time.perf_counter() - began
            self.diverged = self.optimiser.runaway or not abs(self._loss or 0) < LARGEST_LOSS
            self._tell("training")
        except CancelledError:
            if not self.diverged:
                self.save()
            raise

    def save(self) -> None:
        self.counters.steps = self._trainer.steps
        self.counters.rng = dict(self._rng.bit_generator.state)
        tensors = nest("optimiser", self.optimiser.state()) | nest("method", self._trainer.state())
        checkpoint.write_checkpoint(self._path, self.counters, tensors | nest("best", self._best))

    @property
    def _validation_due(self) -> bool:
        done, period = self.counters.done, self.config.recipe.validate_every
        last = self.counters.curve[-1][0] if self.counters.curve else 0
        return done // period > last // period or done >= self.config.length > last

    @property
    def _unfinished(self) -> bool:
        enough = np.inf if self.config.stop_at is None else self.config.stop_at
        return not any(
            at >= self.config.length or mean >= enough for at, mean in self.counters.curve
        )

    @cached_property
    def _trainer(self) -> Trainer:
        """Built on first use: a run that is only left to be scored needs no replay."""
        config = self.config
        self._tell("resuming" if self._saved else "preparing")
        stored = partial(replay_of, device=self._device, report=self._report)
        inputs = TrainerInputs(
            recipe=config.recipe,
            optimiser=self.optimiser,
            rng=self._rng,
            demonstrations=stored(self._demonstrations),
            corrections=stored(self._corrections),
            hardening=config.repair.hardening if config.repair else 0.0,
            helpers=self._helpers,
        )
        trainer: Trainer = implementation(self._method.trainer)(inputs)
        if self._saved:
            trainer.restore(unnest("method", self._saved))
        return trainer

    def _resume(self) -> None:
        counters, tensors = checkpoint.read_checkpoint(self._path)
        if counters.done >= self.config.length + self.config.recipe.environments:
            raise RirlError(
                f"an unfinished run of this recipe is already at {counters.done:,}; "
                f"ask for at least that much, or remove {self._path}"
            )
        self.counters, self._saved = counters, tensors
        self.optimiser.restore(unnest("optimiser", tensors))
        self._rng.bit_generator.state = counters.rng

    def _tell(self, stage: str) -> None:
        counters, news = self.counters, None
        if time.monotonic() - self._reported > REPORT_SECONDS:
            self._reported, curve = time.monotonic(), tuple(counters.curve)
            news = Progress(
                stage, counters.done, self.config.length, counters.seconds, self._loss, curve
            )
        self._report(news)

    def _validate(self) -> None:
        recipe, average = self.config.recipe, self.optimiser.average
        game_starts = starts(Purpose.VALIDATION, recipe.seed, recipe.validation_games)
        mean = self._score(average, game_starts, VALIDATION_FRAMES, "validating").mean
        if all(mean >= earlier for _, earlier in self.counters.curve):
            self._best = deepcopy(average.state_dict())
        self.counters.curve.append((self.counters.done, mean))

    def _policy(self) -> TrainedPolicy:
        config, network = self.config, deepcopy(self.optimiser.average)
        network.load_state_dict({name: weights.half() for name, weights in self._best.items()})
        network.reduced_precision = False
        game_starts = starts(Purpose.EVALUATION, 0, config.evaluation_games)
        precision = "bfloat16" if self._bfloat16 else "float32"
        spent = self.counters.steps, self.optimiser.updates, round(self.counters.seconds, 2)
        card = PolicyCard(
            game=config.recipe.game,
            recipe=config.recipe,
            budget=Budget(*spent, self._device.type, precision),
            curve=tuple(self.counters.curve),
            score=self._score(network, game_starts),
            command=config.command,
            repair=self._repair_note(game_starts),
        )
        return TrainedPolicy(card, network, self._demonstrations + self._corrections)

    def _repair_note(self, game_starts: list[Start]) -> RepairNote | None:
        parent, repair = self._parent, self.config.repair
        if not parent or not repair:
            return None
        before = parent.card.score
        if len(before.scores) != len(game_starts):
            before = self._score(parent.network.to(self._device), game_starts)
        return RepairNote(repair.parent.digest, len(self._corrections), repair.hardening, before)

    def _score(
        self,
        network: QNetwork,
        game_starts: list[Start],
        max_frames: int = MAX_GAME_FRAMES,
        stage: str = "scoring",
    ) -> Score:
        agent = Agent.of(network, self.config.recipe)
        games = play_games(
            agent, game_starts, max_frames=max_frames, watch=lambda _: self._tell(stage)
        )
        return Score.of(game.tally for game in games)
