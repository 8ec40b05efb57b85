"""Builds the trainer of a run from its config."""

from collections.abc import Sequence

import numpy as np

from rirl.agents.atari.games import frame_rate
from rirl.agents.specs.attacks import NO_ATTACK
from rirl.agents.specs.methods import training_method
from rirl.agents.specs.policies import UNLIMITED, Demonstration, Reporter, TrainConfig
from rirl.agents.specs.tables import implementation
from rirl.agents.training.demonstrations import replay_of
from rirl.agents.training.envs import NO_ORIGINS, Origins
from rirl.agents.training.optimiser import Optimiser
from rirl.agents.training.payment import Payment, Prices
from rirl.agents.training.trainer import Trainer, TrainerInputs

LEAD_SECONDS = 2
"""Games from a given start begin up to this long before it, so that they differ."""
FIRST_VISITS = 10
"""Demonstrations only start a run off: with 16 consoles, for about 50,000 steps."""


def origins_of(config: TrainConfig) -> Origins:
    """Where games may begin. Play in another game mode is left out."""
    lead = LEAD_SECONDS * frame_rate(config.recipe.game)
    starts = config.practice.starts if config.practice else ()
    led = (Demonstration(tape, max(0, tape.play.end - lead)) for tape in starts)
    plays = [
        x for x in (*config.demonstrations, *led) if x.frames and x.tape.cartridge.mode is None
    ]
    return Origins(tuple(plays), UNLIMITED if starts else FIRST_VISITS) if plays else NO_ORIGINS


def build_trainer(
    config: TrainConfig,
    demonstrations: Sequence[Demonstration],
    optimiser: Optimiser,
    rng: np.random.Generator,
    helpers: int,
    report: Reporter,
    *,
    second_thread: bool,
) -> Trainer:
    """`demonstrations` include those that the run inherits."""
    game, device, repair = config.recipe.game, optimiser.network.mean_frame.device, config.repair
    prices = Prices.of(config.objective, game) if config.objective else None
    payment = Payment(game, prices)
    inputs = TrainerInputs(
        recipe=config.recipe,
        optimiser=optimiser,
        rng=rng,
        demonstrations=replay_of(demonstrations, device, report, payment),
        corrections=replay_of(repair.corrections if repair else (), device, report),
        hardening=repair.hardening if repair else 0.0,
        helpers=helpers,
        prices=prices,
        origins=origins_of(config),
        attack=config.practice.attack if config.practice else NO_ATTACK,
        second_thread=second_thread,
    )
    trainer: Trainer = implementation(training_method(config.recipe.method).trainer)(inputs)
    return trainer
