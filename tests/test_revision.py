"""Flags and takeovers as evidence, on the real emulator and with a real worker."""

from contextlib import closing

import numpy as np
import pytest
from agents_at_hand import agent
from msgspec.structs import replace

import rirl
from rirl.agents.atari.deck import Deck
from rirl.agents.atari.emulator import Emulator, cartridge
from rirl.agents.atari.freeway import HEIGHT, KERB
from rirl.agents.atari.traces import traced
from rirl.agents.play.features import SCORE, FeatureReader, written_features
from rirl.agents.play.objectives import objective_of
from rirl.agents.play.revision import Objection, flag_totals, revised, takeover_totals
from rirl.agents.play.totals import RunningTotals
from rirl.agents.remote.casting import attack_named, players_named
from rirl.agents.robustness.rollout import play_games
from rirl.agents.specs.objectives import Objective
from rirl.agents.specs.tapes import DOWN, UP
from rirl.app.scenes.watch.repairing import RetrainScene
from rirl.app.scenes.watch.scene import watch
from rirl.human import events
from rirl.human.sessions.kinds import finished_parts, read_session
from rirl.human.sessions.verify import verify
from rirl.human.watch.objections import objections_in
from rirl.human.watch.writer import WatchWriter

FEATURES = (SCORE, *written_features("freeway"))
READER, HIT = FeatureReader("freeway", FEATURES), 2
RECKLESS = bytes([UP] * 1500)


def tape_of(inputs):
    deck = Deck(Emulator(cartridge("freeway")))
    for action in inputs:
        deck.record(action)
    return deck.tape()


def amounts_of(inputs):
    """By frame, from one straight run."""
    (emulator := Emulator(cartridge("freeway"))).restart()
    return np.vstack([np.zeros((2, len(FEATURES))), READER.amounts(traced(emulator, inputs))])


def prices_of(reward):
    return dict(zip(reward.weights, objective_of(reward).prices, strict=True))


def test_running_totals_follow_a_game_that_is_rewound_and_played_anew():
    totals, other = (
        RunningTotals(READER, cartridge("freeway")),
        RECKLESS[:333] + bytes([DOWN] * 200),
    )
    for inputs in (RECKLESS[:600], other, RECKLESS[:500], bytes([DOWN]) + RECKLESS[:90]):
        for _ in range(20):
            totals.follow(inputs, budget=37)
        for frame in (70, len(inputs)):
            assert totals.at(frame) == pytest.approx(amounts_of(inputs)[:frame].sum(axis=0))


def test_a_flag_sets_its_moment_against_the_agents_usual_play():
    amounts = amounts_of(RECKLESS)
    excesses, spreads = flag_totals(Objection(tape_of(RECKLESS), 1380), FEATURES)
    stretches = [amounts[at : at + 120].sum(axis=0) for at in range(0, 1381, 60)]
    assert excesses[1] == pytest.approx(stretches[-1] - np.median(stretches, axis=0))
    assert spreads[1] == pytest.approx(np.std(stretches, axis=0))


def test_bare_flags_on_hits_teach_that_hits_are_bad():
    hits = np.flatnonzero(amounts_of(RECKLESS)[:, HIT])
    flags = [Objection(tape_of(RECKLESS[: at + 20]), int(at) - 100) for at in hits if at > 400]
    prices = prices_of(revised("freeway", None, flags, {}))
    assert len(flags) >= 3
    assert min(prices, key=prices.get) == "hit"
    assert prices["score"] == pytest.approx(1)
    assert max(price for key, price in prices.items() if key != "score") <= 1e-9


def test_what_can_be_had_with_eyes_shut_never_comes_to_pay():
    played = tape_of(RECKLESS[:460])
    dithering = [RECKLESS[:100] + bytes(([DOWN] * n + [UP] * n) * 18)[:360] for n in range(10, 20)]
    reward = revised("freeway", None, [Objection(played, 100, tape_of(x)) for x in dithering], {})
    assert sum(reward.intervals["backing_up"]) > 0.5  # it is what the takeovers have more of
    assert [reward.weights[key] for key in ("backing_up", "changing_course")] == [0, 0]


def test_with_no_objection_the_reward_is_the_old_one_in_its_own_units():
    old = Objective(FEATURES, {"hit": -1.0, "progress": 0.2}, task={"progress": 0.7})
    expected = dict.fromkeys([x.key for x in FEATURES], 0) | {"hit": -1 / 18, "progress": 0.9 / 18}
    assert prices_of(revised("freeway", old, (), {})) == pytest.approx(expected, abs=1e-9)
    assert prices_of(revised("pong", None, (), {})) == pytest.approx({"score": 1})


def test_a_logged_takeover_beats_what_the_agent_went_on_to_do():
    played, opening = tape_of(RECKLESS[:400]).play, tape_of(RECKLESS[:2]).play
    waited = tape_of(RECKLESS[:2] + bytes([DOWN] * 498)).play
    setting = attack_named(None, None).setting
    with closing(watching := WatchWriter.begin(players_named(["freeway-dqn"]), seed=0)):
        for event in (
            events.Begun(0, opening),
            events.Stepped(1, setting, played.until(100).since(2), (), False),
            events.TookOver(1, 2, setting),
            events.Played(waited.since(2)),
            events.HandedBack(kept=True, over=False),
        ):
            watching.add(event)
        assert [x.played.play.end for x in objections_in(watching.state)] == [100]
        watching.add(events.Begun(1, opening))
        watching.add(events.Contrasted(1, played.since(2)))
    (objection,) = objections_in(read_session(watching.log.path))
    assert (objection.played.play, objection.takeover.play) == (played, waited.until(400))
    assert len(list(finished_parts(watching.log.path))) == 2
    reward = rirl.infer_reward("last")
    prices = np.mean(list(reward.intervals.values()), axis=1) / [x.scale for x in reward.features]
    worse, better, *_ = takeover_totals(objection, reward.features)
    assert prices @ better > prices @ worse
    assert worse[0] >= better[0]  # although the score says otherwise


def test_a_takeover_moves_the_belief_and_r_practises_on_it(driver):
    attack = attack_named("random", 0.1)
    scene = watch(driver.window, players_named(["freeway-dqn"]), attack, seed=3)
    live, before = scene.live, scene.revising.reward
    playback = live.timeline.playback
    driver.until(lambda: playback.frame >= playback.first + 30)
    driver.press("return")  # with no rewind, so the agent has not played on from here
    driver.hold("down")
    deck, first = live.timeline.decks[1], live.viewing.takeover.frame
    driver.until(lambda: deck.length >= first + 180)
    assert deck.emulator.ram()[HEIGHT] == KERB
    driver.hold("down", down=False)
    driver.press("return", "space")
    driver.until(lambda: scene.revising.reward != before and not scene.revising.busy)

    (made,) = live.viewing.corrections
    (game,) = play_games(agent("freeway-dqn"), [live.timeline.start], attack, made.rival.end)
    assert made.rival.end >= made.shown.tape.play.end
    assert made.rival.inputs == game.shown.tape.play.inputs[first:]
    reward = scene.revising.reward
    assert prices_of(reward)["progress"] < -0.01
    assert prices_of(before)["progress"] == pytest.approx(0)
    driver.tick(20)
    reader = FeatureReader("freeway", reward.features)
    (emulator := Emulator(cartridge("freeway"))).restart()
    true = reader.amounts(traced(emulator, bytes(deck.inputs[: playback.frame]))).sum(axis=0)
    assert scene.shows_reward
    assert scene.card.amounts(playback.frame)[1] == pytest.approx(true)

    driver.press("r")
    driver.until(lambda: driver.scene is not scene)
    driver.tick(2)
    assert "1 takeover (0:03) and 0 flags  ·  10 minutes" in driver.scene.items[0].note
    driver.press("return")
    config = driver.scene._config
    assert (config.objective, config.practice.attack) == (objective_of(reward), attack)
    assert [tape.play.end for tape in config.practice.starts] == [first]
    driver.window.quit()
    assert verify(live.watching.log.path).ok
    assert rirl.infer_reward(live.watching.log.path).weights == pytest.approx(reward.weights)


def test_practice_that_never_beats_the_old_weights_is_not_worth_saving():
    card = rirl.load_policy("freeway-careful").card
    curves = {((0, 2), (900, 1), (1800, 1.5)): False, ((0, 2), (900, 3), (1800, 1)): True}
    for curve, gained in curves.items():
        assert RetrainScene.gained(None, replace(card, curve=curve)) == gained
