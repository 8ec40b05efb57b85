"""How a repair is configured, and whether its result should replace the old policy."""

from collections.abc import Sequence
from statistics import fmean, stdev

import scipy

from rirl.agents.atari.games import frame_rate
from rirl.agents.policies.files import read_card
from rirl.agents.specs.attacks import Attack, AttackSpec
from rirl.agents.specs.errors import InputError
from rirl.agents.specs.players import PolicySpec
from rirl.agents.specs.policies import Demonstration, PolicyCard, Recipe, RepairConfig, recipe_for
from rirl.agents.specs.ranges import validated
from rirl.agents.specs.tapes import FRAME_RATE

UPDATES = 20_000
SCORING_GAMES = 30
HARDENING = 6.0
CORRECTOR_ATTACK = Attack("random", 0.15)
"""What a simulated corrector lets the policy fail under. It needs no scale, as a norm would."""
TOLERANCE = 0.05
"""The share of its clean score that a repair may lose, and still be adopted."""
CONFIDENCE = 0.95
"""That a larger loss is more than the luck of the games, before it counts."""
SLOW_DEATHS = {"seaquest": 5 * FRAME_RATE, "beam_rider": 5 * FRAME_RATE}
"""Games that take the life only after a long animation."""


def lead_frames(game: str) -> int:
    """How long before a failure shows a takeover should begin."""
    return SLOW_DEATHS.get(game, 2 * FRAME_RATE)


def hardening_for(attack: AttackSpec) -> float:
    """Twice the κ of a direction under which the policy was seen to fail."""
    kappas = [x.strength for x in attack.layers if x.definition.source == "directions"]
    return min(2 * sum(kappas), HARDENING) or HARDENING


def unrepairable(name: str) -> InputError:
    return InputError(f"{name} holds no demonstrations, so it cannot be repaired")


def repairable_card(player: PolicySpec) -> PolicyCard:
    if not player.method_spec.imitates:
        raise unrepairable(player.name)
    return read_card(player.files[0].content, player.name)


def repair_recipe(player: PolicySpec, updates: int, seed: int) -> Recipe:
    """It validates only at the end: the best clean score may come before the hardening has."""
    old = repairable_card(player).recipe
    method = player.method_spec.repaired_by or old.method
    return recipe_for(
        method, old.game, updates, seed=seed, network=old.network, validate_every=updates,
        validation_games=1,  # there is nothing to choose from
    )  # fmt: skip


def repair_config(
    player: PolicySpec, corrections: Sequence[Demonstration], hardening: float
) -> RepairConfig:
    if others := {demonstration.tape.cartridge.game for demonstration in corrections} - {
        player.game
    }:
        raise InputError(f"the corrections are of {min(others)}, not of {player.game}")
    if not corrections and not hardening:
        raise InputError("with no corrections and no hardening there is nothing to repair with")
    return validated(
        RepairConfig, parent=player.files[0], corrections=corrections, hardening=hardening
    )


def effort_minutes(corrections: Sequence[Demonstration]) -> float:
    return sum(x.frames / frame_rate(x.tape.cartridge.game) for x in corrections) / 60


def paired_error(before: Sequence[int], after: Sequence[int]) -> float:
    """The standard error of the change in the mean score, from two or more shared starts."""
    changes = [new - old for old, new in zip(before, after, strict=True)]
    return float(stdev(changes) / len(changes) ** 0.5)


def fell(before: Sequence[int], after: Sequence[int]) -> bool:
    """By more than `TOLERANCE`, and significantly in a one-sided paired t-test.

    A single game has no standard error, so the tolerance alone decides.
    """
    allowed = TOLERANCE * abs(fmean(before))
    if (games := len(before)) > 1:
        critical = float(scipy.special.stdtrit(games - 1, CONFIDENCE))
        allowed = max(allowed, critical * paired_error(before, after))
    return fmean(before) - fmean(after) > allowed


def holds_up(card: PolicyCard) -> bool:
    """Whether a repaired policy has kept its clean score."""
    assert card.repair is not None
    return not fell(card.repair.clean_before.scores, card.score.scores)


def verdict(card: PolicyCard) -> str:
    assert card.repair is not None
    before, after = card.repair.clean_before, card.score
    change = "went" if holds_up(card) else "FELL"
    words = f"The clean score {change} from {before.mean:,.1f} to {after.mean:,.1f}"
    if after.sem is None:
        return words
    error = paired_error(before.scores, after.scores)
    return f"{words} ({after.mean - before.mean:+,.1f} ± {error:,.1f})"
