"""Training and measuring on a taught reward, in the real emulator."""

from functools import cache

import numpy as np
import pytest
import torch
from agents_at_hand import agent
from msgspec.structs import replace

import rirl
from rirl.agents.atari.deck import Deck
from rirl.agents.atari.emulator import Emulator, cartridge
from rirl.agents.atari.starts import Purpose, starts
from rirl.agents.deep.pipeline import PixelEnv
from rirl.agents.deep.policy import TrainedPolicy
from rirl.agents.play.features import FIRING, JOYSTICK_CHANGES, SCORE
from rirl.agents.play.objectives import with_task
from rirl.agents.policies.practice import practice_config
from rirl.agents.remote.casting import own_objective, player_named
from rirl.agents.robustness.rollout import play_games
from rirl.agents.specs.attacks import Attack
from rirl.agents.specs.errors import CancelledError, InputError
from rirl.agents.specs.objectives import Objective
from rirl.agents.specs.policies import UNLIMITED, Demonstration, Recipe, TrainConfig, Tuning
from rirl.agents.specs.tapes import NOOP, UP
from rirl.agents.specs.worlds import Feature, Signal
from rirl.agents.training import envs, schedule
from rirl.agents.training.checkpoint import Counters
from rirl.agents.training.collector import Collector
from rirl.agents.training.payment import Prices
from rirl.agents.training.run import TrainingRun
from rirl.agents.training.schedule import Schedule

CPU = torch.device("cpu")
THEIR_POINTS = Feature("tally_13", "Tally 13", signal=Signal("tally", 13))


def collected(game, prices, actions):
    """The rewards and ends that one console's `actions` leave in the replay."""
    collector = Collector(Recipe(method="dqn", game=game, environments=1), CPU, 0, prices)
    for action in actions:
        collector.step(bytes([action]))
    steps = collector.replay.segments(torch.arange(len(actions) + 1)[None])
    return steps.rewards[0], steps.ends[0]


def test_weights_keep_their_ratios_and_a_tally_pays_as_the_score_does():
    fire = [0, 1] * 60
    points, _ = collected("pong", None, fire)
    assert points.sum() < 0
    objective = Objective((THEIR_POINTS, FIRING), {"tally_13": -0.2}, {"firing": -0.3})
    paid, _ = collected("pong", Prices.of(objective, "pong"), fire)
    # A step is 4/60 s, so firing for one costs a tenth of a point.
    assert torch.allclose(paid, points - 0.1 * torch.tensor(fire))


def test_a_prize_that_random_play_never_wins_pays_about_one():
    objective = with_task(None, "montezuma_revenge", {"score": 1})
    assert 0.5 <= 100 * Prices.of(objective, "montezuma_revenge").each[0] <= 2  # the first key


def test_the_score_and_lives_play_no_part_unless_the_reward_holds_them():
    still = [1] * 150
    points, ends = collected("breakout", None, still)
    assert points.sum() > 0 < ends.sum() < 5
    paid, ends = collected("breakout", Prices((FIRING,), (15.0,)), still)
    assert torch.allclose(paid, torch.ones(150))
    assert not ends.any()


@cache
def walk():
    """The chicken waits, and then walks into the traffic."""
    deck = Deck(Emulator(cartridge("freeway")))
    for action in [NOOP] * 200 + [UP] * 200:
        deck.record(action)
    return deck.tape()


def test_a_quarter_of_the_consoles_begin_at_the_given_states(monkeypatch):
    monkeypatch.setattr(envs, "VISIT_FRAMES", 40)
    recipe = Recipe(method="dqn", game="freeway", environments=4)
    collector = Collector(recipe, CPU, origins=envs.Origins((Demonstration(walk(), 399),), 2))
    there = np.array(PixelEnv(Emulator(walk().cartridge), walk().play.inputs[:399]).frames)
    assert [np.array_equal(x, there) for x in collector.observations()] == [0, 0, 0, 1]
    for _ in range(10):
        collector.step(bytes(4))
    assert np.array_equal(collector.observations()[3], there)
    # The cut is no end of the game, so the step across it teaches nothing.
    steps = collector.replay.segments(torch.arange(3, 44, 4)[None])
    assert (steps.ends.sum(), steps.usable[0].tolist()) == (0, [0] * 3 + [1] * 6 + [0])


def test_feature_totals_equal_counts_from_the_tape():
    objective = Objective((SCORE, JOYSTICK_CHANGES), {"score": 2}, {"joystick": -0.5})
    begins = starts(Purpose.EVALUATION, 0, 2)
    for game in play_games(agent("breakout-dqn"), begins, max_frames=600, objective=objective):
        play, first = game.shown.tape.play, game.shown.first_frame
        changes = np.count_nonzero(np.diff(list(play.inputs[first - 1 :])))
        assert play.score > 0
        assert game.tally.features == {"score": play.score, "joystick": changes}
        assert game.tally.taught == 2 * play.score - 0.5 * changes


def test_the_careful_agent_takes_a_third_of_the_risks():
    careful = own_objective(player_named("freeway-careful"))
    (bold,), (shy,) = (
        play_games(agent(name), starts(Purpose.EVALUATION, 0, 1), objective=careful)
        for name in ("freeway-dqn", "freeway-careful")
    )
    risks = [x.tally.features["hit"] + x.tally.features["close_call"] for x in (bold, shy)]
    assert risks[1] <= risks[0] / 3
    assert shy.tally.score >= 0.4 * bold.tally.score


def small_practice(attack):
    careful = with_task(None, "freeway", {"progress": 0.3, "hit": -1})
    config = practice_config(
        player_named("freeway-dqn"), careful, [walk()], attack,
        demonstrations=[Demonstration(walk(), 200)],
    )  # fmt: skip
    tuning = Tuning(annealing=100, shift_after=70)
    small = {"batch_size": 8, "environments": 4, "warm_up": 64, "validation_games": 1}
    recipe = replace(config.recipe, tuning=tuning, replay=4096, **small)
    return replace(config, recipe=recipe, evaluation_games=1, device="cpu")


@pytest.fixture
def short_games(monkeypatch):
    monkeypatch.setattr(schedule, "TIMED_VALIDATION_FRAMES", 400)
    monkeypatch.setattr(envs, "VISIT_FRAMES", 60)


@pytest.mark.parametrize("attack", [Attack("sticky", 0.5), Attack("fgsm", 0.01)], ids=str)
def test_practice_under_an_attack_resumes_exactly(attack, short_games):
    unbroken = TrainingRun(small_practice(attack))
    for _ in range(22):
        unbroken.advance()
    unbroken.save()
    resumed = TrainingRun(unbroken.config)
    for _ in range(6):
        unbroken.advance()
        resumed.advance()
    expected, found = unbroken.optimiser.state(), resumed.optimiser.state()
    assert expected["updates"] == 12
    assert all(torch.equal(expected[name], found[name]) for name in expected)


def test_a_cancelled_run_keeps_the_weights_with_the_best_taught_return(short_games):
    def report(progress):
        if stopped.optimiser.updates:
            raise CancelledError

    # The old policy crosses the road, so a chicken that never moves is better for this reward.
    idle = with_task(None, "freeway", {"changing_course": -1, "score": -1})
    config = replace(small_practice(Attack()), objective=idle)
    stopped = TrainingRun(config, report)
    with pytest.raises(CancelledError):
        stopped.finish()
    concluded = TrainingRun(config)
    concluded.optimiser.average.advantage.bias[0] = 100
    card = TrainedPolicy.from_bytes(concluded.conclude().to_bytes(), "it").card
    assert card.curve[0][1] < card.curve[1][1]
    assert (card.score.mean, card.reward) == (0, idle)
    assert card.practice.parent == player_named("freeway-dqn").digest


def test_a_timed_run_keeps_time_for_its_last_validation_and_its_scoring():
    recipe = Recipe(method="dqn", game="pong", validation_games=4)
    config = TrainConfig(recipe=recipe, length=UNLIMITED, seconds=600, evaluation_games=10)

    def state(elapsed, done, validated):
        counters = Counters(done, curve=[(500, 0)], validation_seconds=10)
        counters.elapsed, counters.validated = elapsed, validated
        schedule = Schedule(config, counters)
        return schedule.validation_due, schedule.finished

    # Four games take 10 s and ten whole ones 50, and a validation of 10 s is due every 100.
    assert [state(x, 600, 400)[0] for x in (499, 501)] == [False, True]
    assert [state(x, 600, 500) for x in (539, 541)] == [(False, False), (True, False)]
    assert state(551, 500, 551)[1]


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"reward": "freeway-careful"}, "learned in freeway, not in pong"),
        ({"reward": "pong-dqn"}, "not trained on a taught reward"),
        ({"reward": "missing.json"}, "no reward file missing.json"),
        ({"task": "score"}, "is no task"),
        ({"task": "scor=1"}, "unknown feature 'scor'"),
        ({"task": "score=nan"}, "must be from -10 to 10"),
        ({"task": {"score": 0}}, "every weight of this reward is 0"),
        ({"minutes": 0}, "minutes must be from"),
    ],
)
def test_an_unfit_reward_is_named(options, cause, tmp_path):
    with pytest.raises(InputError, match=cause):
        rirl.train("dqn", "pong", out=tmp_path / "f", **options)
