import os
from dataclasses import replace
from itertools import product

import numpy as np
import pytest
from driving import KILL, wait_for

from rirl.agents.atari import moves, planner
from rirl.agents.atari.deck import Deck
from rirl.agents.atari.emulator import Emulator, cartridge
from rirl.agents.atari.freeway import FREEWAY
from rirl.agents.atari.ms_pacman import MS_PACMAN
from rirl.agents.atari.planner import Planner
from rirl.agents.atari.seaquest import SEAQUEST
from rirl.agents.atari.world import AtariTask
from rirl.agents.specs.worlds import Search


@pytest.mark.parametrize(("mode", "wait"), [(2, 110), (7, 170)])
def test_a_wide_beam_finds_what_trying_every_plan_finds(mode, wait):
    rules, rng = replace(FREEWAY, moves=4), np.random.default_rng(mode)
    deck = Deck(Emulator(cartridge("freeway", mode)))
    for action in [0] * wait + [2] * 32:
        deck.record(action)
    first, weights = deck.length, rng.uniform(-1, 1, (10, 6))
    found = Planner(rules, deck).search(weights, [100] * len(weights))
    every = {
        bytes(moves): rules.score(deck, first, bytes(np.repeat(moves, 16).tolist())).features
        for moves in product([0, 2, 5], repeat=4)
    }
    assert any(features[1] for features in every.values())
    for row, route in zip(weights, found, strict=True):
        assert route.features == pytest.approx(every[route.actions])
        assert row @ route.features == pytest.approx((np.array([*every.values()]) @ row).max())


def test_planning_ahead_changes_the_cost_of_a_plan_but_not_the_plan():
    weights = np.array([0.2, -0.9, -0.8, 0.1, 0.0, -0.2])
    cold, warm = AtariTask(FREEWAY, 5, 0), AtariTask(FREEWAY, 5, 0)
    errand = warm.errand(weights)
    warm.offer(weights + 0.1, errand, Search())
    ahead = warm.planner.frames_emulated
    offer = warm.offer(weights, errand, Search())
    assert offer == cold.offer(weights, errand, Search())
    assert warm.planner.frames_emulated - ahead < cold.planner.frames_emulated / 2

    features = np.array([plan.features for plan in offer.plans])
    assert len(np.unique(features, axis=0)) == 5
    assert (features @ (weights + errand.reward)).argmax() == 0
    assert np.abs(features).max() <= 1


@pytest.mark.parametrize("rules", [FREEWAY, SEAQUEST, MS_PACMAN], ids=lambda x: x.world.key)
def test_spare_cores_share_a_search_and_change_nothing_even_if_one_dies(rules, monkeypatch):
    rules, weights = replace(rules, moves=5), np.array([0.2, -0.9, 0.8, 0.1, 0.0, -0.2])
    played, play_here = [], moves.play_here
    monkeypatch.setattr(moves, "play_here", lambda *x: played.extend(x[1]) or play_here(*x))
    monkeypatch.setattr(planner, "SPARE_CORES", spare := moves.SpareCores())

    def offer():
        played.clear()
        task = AtariTask(rules, 3, 1)
        return task.offer(weights, task.errand(weights), Search()), len(played)

    alone, all_moves = offer()
    spare.hire(rules.world.key, 3)
    wait_for(lambda: len(spare.idle) == 2)
    shared, own_moves = offer()
    assert own_moves < 0.4 * all_moves
    os.kill(spare.idle[0].pid, KILL)
    assert offer()[0] == shared == alone
    assert len(spare.idle) == 1
