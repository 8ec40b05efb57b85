"""One training run of any method: validation, the best weights, checkpoints and divergence."""

import time
from collections.abc import Callable
from copy import deepcopy
from functools import cached_property

import numpy as np
import torch
from torch import Tensor

from rirl.agents.atari.starts import MAX_GAME_FRAMES, Purpose, Start, starts
from rirl.agents.deep.agent import Agent
from rirl.agents.deep.devices import DEFAULT_THREADS, has_bfloat16, pick_device
from rirl.agents.deep.network import QNetwork
from rirl.agents.deep.policy import TrainedPolicy
from rirl.agents.play.objectives import check_trainable
from rirl.agents.policies.demonstrations import check_demonstrations
from rirl.agents.robustness.rollout import play_games
from rirl.agents.specs import policies
from rirl.agents.specs.attacks import NO_ATTACK, Attack
from rirl.agents.specs.errors import CancelledError, RirlError
from rirl.agents.specs.methods import training_method
from rirl.agents.specs.objectives import Taught
from rirl.agents.specs.policies import Progress, Reporter, Score, TrainConfig
from rirl.agents.specs.steps import GameStats, LiveStep
from rirl.agents.system.processes import keep_freed_memory
from rirl.agents.training import checkpoint
from rirl.agents.training.inputs import build_trainer
from rirl.agents.training.optimiser import Optimiser, nest, unnest
from rirl.agents.training.preview import PreviewGame
from rirl.agents.training.schedule import Schedule
from rirl.agents.training.trainer import Trainer

CHECKPOINT_SECONDS = 30
REPORT_SECONDS = 0.25
OVERRUN_SECONDS = 60
"""A timed run may end so late, and still be taken for the same run."""
LARGEST_LOSS = 1e4
MOST_HELPERS = 8


def emulator_processes(device: torch.device, cores: int) -> int:
    """Beside an accelerator the emulators set the pace; on a CPU they are a quarter of the work."""
    return min(cores // 4 if device.type == "cpu" else cores - 1, MOST_HELPERS)


class TrainingRun:
    def __init__(
        self,
        config: TrainConfig,
        report: Reporter = lambda progress: None,
        show: Callable[[LiveStep], None] | None = None,
    ) -> None:
        """`show` gets the steps of a `PreviewGame`."""
        self.config = config = checkpoint.as_begun(config)
        self._path, self.diverged = checkpoint.checkpoint_path(config), False
        self.counters, self._saved = self._read_checkpoint()
        self._schedule = Schedule(config, self.counters)
        self._method, game = training_method(config.recipe.method), config.recipe.game
        old = config.repair or config.practice
        self._parent = old and TrainedPolicy.from_bytes(old.parent.content, "the old policy")
        inherited = self._parent.demonstrations if self._parent and config.repair else ()
        self._demonstrations = inherited + config.demonstrations
        self._corrections = config.repair.corrections if config.repair else ()
        check_demonstrations(self._demonstrations + self._corrections, game, config.recipe.method)
        if config.objective:
            check_trainable(config.objective, game)
        self._report, self._device = report, pick_device(config.device)
        cores = config.threads or DEFAULT_THREADS
        self._helpers = 0 if self._method.imitates else emulator_processes(self._device, cores)
        threads = cores - self._helpers
        self._two_threads = self._method.two_threads and self._device.type == "cpu" and threads > 1
        torch.set_num_threads(threads // (1 + self._two_threads))
        keep_freed_memory()
        self._bfloat16 = has_bfloat16(self._device) and not config.float32
        self.optimiser = Optimiser(config.recipe, self._device, self._bfloat16)
        self._rng = np.random.default_rng(config.recipe.seed)
        self._load_weights()
        self._attack = config.practice.attack if config.practice else NO_ATTACK
        agent = Agent(self.optimiser.average, game, self._device)
        self._preview = PreviewGame(agent, self._attack, show) if show else None
        self._loss: float | None = None
        self._reported = 0.0
        self._best = unnest("best", self._saved)

    def finish(self) -> TrainedPolicy:
        """Train to the end, and score the best weights. Cancelling it saves a checkpoint."""
        saved = time.monotonic()
        while not self._schedule.finished and not self.diverged:
            self.advance()
            if time.monotonic() - saved > CHECKPOINT_SECONDS and not self.diverged:
                self.save()
                saved = time.monotonic()
        if not self._best:
            self._path.unlink(missing_ok=True)
            raise RirlError(f"training diverged after {self.optimiser.updates:,} updates")
        if not self.optimiser.updates and self.counters.done < self.config.length:
            raise RirlError("the time ran out before the first update; give it more minutes")
        return self._policy()

    def conclude(self) -> TrainedPolicy:
        """The best weights so far of a run that was stopped. Its checkpoint stays as it is."""
        if not self.optimiser.updates:
            raise RirlError("the run was stopped before it had learned anything")
        if self._schedule.unvalidated:
            self._validate()
        return self._policy()

    def advance(self) -> None:
        """Make one update, or validate if that is due."""
        trainer, counters = self._trainer, self.counters
        try:
            if self._schedule.validation_due:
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

    @cached_property
    def _trainer(self) -> Trainer:
        """Built on first use: a run that is only left to be scored needs no replay."""
        self._tell("resuming" if self._saved else "preparing")
        parts = self._demonstrations, self.optimiser, self._rng, self._helpers, self._report
        trainer = build_trainer(self.config, *parts, second_thread=self._two_threads)
        if self._saved:
            trainer.restore(unnest("method", self._saved))
        self._schedule.tick(counted=not self._saved)
        return trainer

    def _read_checkpoint(self) -> tuple[checkpoint.Counters, dict[str, Tensor]]:
        if not self._path.exists():
            return checkpoint.Counters(), {}
        counters, tensors = checkpoint.read_checkpoint(self._path)
        config, reached = self.config, ""
        if counters.done >= config.length + config.recipe.environments:
            reached = f"{counters.done:,}"
        elif config.seconds and counters.elapsed > config.seconds + OVERRUN_SECONDS:
            reached = f"{counters.elapsed / 60:,.1f} minutes"
        if reached:
            raise RirlError(
                f"an unfinished run of this recipe is already at {reached}; "
                f"ask for at least that much, or remove {self._path}"
            )
        return counters, tensors

    def _load_weights(self) -> None:
        if self._saved:
            self.optimiser.restore(unnest("optimiser", self._saved))
            self._rng.bit_generator.state = self.counters.rng
        elif self._parent:
            for network in (self.optimiser.network, self.optimiser.average):
                network.load_state_dict(self._parent.network.state_dict())

    def _tell(self, stage: str) -> None:
        counters, news = self.counters, None
        self._schedule.tick()
        if time.monotonic() - self._reported > REPORT_SECONDS:
            self._reported, curve = time.monotonic(), tuple(counters.curve)
            state = counters.seconds, self._loss, curve, self._schedule.time_share
            news = Progress(stage, counters.done, self.config.length, *state)
        self._report(news)
        if self._preview and not self.diverged:
            self._preview.keep_up()

    def _validate(self) -> None:
        recipe, average, counters = self.config.recipe, self.optimiser.average, self.counters
        game_starts = starts(Purpose.VALIDATION, recipe.seed, recipe.validation_games)
        began, frames = counters.elapsed, self._schedule.validation_frames
        games = self._play(average, game_starts, self._attack, frames, "validating")
        mean = (Taught.of(games) or Score.of(games)).mean
        if all(mean >= earlier for _, earlier in counters.curve):
            self._best = deepcopy(average.state_dict())
        counters.curve.append((counters.done, mean))
        counters.validated, counters.validation_seconds = counters.elapsed, counters.elapsed - began

    def _policy(self) -> TrainedPolicy:
        config, network = self.config, deepcopy(self.optimiser.average)
        network.load_state_dict({name: weights.half() for name, weights in self._best.items()})
        network.reduced_precision = False
        game_starts = starts(Purpose.EVALUATION, 0, config.evaluation_games)
        games = self._play(network, game_starts)
        precision = "bfloat16" if self._bfloat16 else "float32"
        spent = self.counters.steps, self.optimiser.updates, round(self.counters.seconds, 2)
        card = policies.PolicyCard(
            game=config.recipe.game,
            recipe=config.recipe,
            budget=policies.Budget(*spent, self._device.type, precision),
            curve=tuple(self.counters.curve),
            score=Score.of(games),
            command=config.command,
            repair=self._repair_note(game_starts),
            reward=config.objective,
            taught=Taught.of(games),
            practice=config.practice.note if config.practice else None,
        )
        return TrainedPolicy(card, network, self._demonstrations + self._corrections)

    def _repair_note(self, game_starts: list[Start]) -> policies.RepairNote | None:
        parent, repair = self._parent, self.config.repair
        if not parent or not repair:
            return None
        before = parent.card.score
        if len(before.scores) != len(game_starts):
            before = Score.of(self._play(parent.network.to(self._device), game_starts))
        corrections = len(self._corrections)
        return policies.RepairNote(repair.parent.digest, corrections, repair.hardening, before)

    def _play(
        self,
        network: QNetwork,
        game_starts: list[Start],
        attack: Attack = NO_ATTACK,
        max_frames: int = MAX_GAME_FRAMES,
        stage: str = "scoring",
    ) -> list[GameStats]:
        agent, objective = Agent.of(network, self.config.recipe), self.config.objective
        games = play_games(
            agent, game_starts, attack, max_frames, lambda _: self._tell(stage), objective
        )
        return [game.tally for game in games]
