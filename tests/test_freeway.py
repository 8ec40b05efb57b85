"""Each feature, read from RAM, against what the pixels show."""

from functools import cache

import numpy as np
import pytest

from rirl.agents.atari import freeway
from rirl.agents.atari.emulator import Emulator, cartridge
from rirl.agents.catalog import GAMES, plan
from rirl.agents.specs.worlds import Query, Search

YELLOW, ROAD = (252, 252, 84), 142
MODES = range(8)


def chicken_top(picture):
    """Its rows. The centre line has the same yellow, so rows that it crosses are left out."""
    yellow = (picture == YELLOW).all(2)
    rows = np.flatnonzero(yellow[:, 44:50].any(1) & (yellow.sum(1) < 30))
    return rows[0], rows[-1]


def lane_gap(picture, lane):
    """Pixels of bare road between the chicken's columns and the nearest vehicle."""
    band = picture[173 - 16 * lane : 179 - 16 * lane]
    vehicle = np.flatnonzero(((band != ROAD).any(2) & (band != YELLOW).any(2)).any(0)[8:]) + 8
    return np.maximum(44 - vehicle - 1, vehicle - 50).min(initial=99)


@cache
def watched(mode):
    """Signals from RAM, and what was on the screen, over 20 s of wandering."""
    rng, emulator = np.random.default_rng(mode), Emulator(cartridge("freeway", mode))
    inputs = np.repeat(rng.choice([2, 2, 2, 2, 0, 0, 5], 100), 12)
    ram, tops, gaps, rewards = [], [], [], []
    for action in inputs.tolist():
        rewards.append(emulator.act(action))
        picture = emulator.picture()
        ram.append(emulator.ram())
        tops.append(chicken_top(picture))
        gaps.append([lane_gap(picture, lane) for lane in range(10)])
    ram = np.array(ram, np.int64)
    signals = {key: np.pad(signal, (2, 0)) for key, signal in freeway.signals(ram).items()}
    return signals, ram, inputs, np.array(tops), np.array(gaps), np.array(rewards)


@pytest.mark.parametrize("mode", MODES)
def test_progress_is_how_far_the_sprite_climbs(mode):
    signals, _, _, rows, _, rewards = watched(mode)
    assert (signals["crossed"] == rewards).all()
    climbed = 193 - rows[:, 0] + 172 * rewards.cumsum()
    whole = (rows[:, 1] - rows[:, 0] == 7) & (np.arange(len(rows)) > 1)
    error = climbed - 16 * signals["progress"].cumsum()
    assert whole.mean() > 0.5
    assert np.ptp(error[whole]) <= 2  # the picture is drawn a frame before or after the move


@pytest.mark.parametrize("mode", MODES)
def test_gaps_to_every_vehicle_match_the_screen(mode):
    _, ram, _, _, on_screen, _ = watched(mode)
    from_ram = freeway.gaps(ram)
    nearby = ((on_screen > 2) & (on_screen < 20)) | ((from_ram > 4) & (from_ram < 20))
    assert nearby.any(axis=0).all()
    assert np.abs(from_ram - on_screen)[5:][nearby[5:]].max() <= 3


@pytest.mark.parametrize("mode", MODES)
def test_a_hit_is_a_touch_on_screen_and_a_close_call_is_a_near_one(mode):
    signals, ram, _, _, gaps, _ = watched(mode)
    in_lane = np.abs(ram[:, freeway.HEIGHT, None] - freeway.LANE_HEIGHTS) <= 9
    nearest = np.where(in_lane, gaps, 99).min(axis=1)
    hits, calls = np.flatnonzero(signals["hit"]), np.flatnonzero(signals["close_call"])
    assert len(hits)
    assert len(calls)
    assert all(nearest[frame - 2 : frame + 1].min() <= 2 for frame in hits)
    assert all(nearest[frame - 1] <= freeway.CLOSE + 3 for frame in calls)
    thrown_back = np.flatnonzero((signals["progress"] < 0) & (signals["backing_up"] == 0))
    assert all(((hits <= frame) & (hits > frame - 30)).any() for frame in thrown_back)


def test_backing_up_waiting_and_turning_worked_by_hand():
    emulator = Emulator(cartridge("freeway", 0))
    inputs = [0] * 10 + [2] * 32 + [0] * 20 + [5] * 8 + [0] * 4  # the cars are still far left
    ram, tops = [], []
    for action in inputs:
        emulator.act(action)
        ram.append(emulator.ram())
        tops.append(chicken_top(emulator.picture())[0])
    totals = {key: s.sum() for key, s in freeway.signals(np.array(ram, np.int64)).items()}
    steps = np.diff(tops)
    assert totals["backing_up"] * 16 == (steps > 0).sum() == 8
    assert totals["waiting"] * 16 == (steps[10:] == 0).sum() + (steps[9] == 0) == 24
    assert totals["changing_course"] == np.count_nonzero(np.diff(steps)) == 4
    assert totals["progress"] * 16 == tops[0] - tops[-1] == 24
    assert totals["hit"] == totals["close_call"] == 0


def test_each_role_plays_in_its_own_way():
    world = GAMES["freeway"]
    totals = {role.key: np.zeros(6) for role in world.world.roles}
    for number in range(3):
        for role in world.world.roles:
            offer = plan(Query("freeway", 0, number, role.weights, Search(alternatives=0)))
            totals[role.key] += offer.proposal.features
    keys = [feature.key for feature in world.world.features]

    def most(feature, pick=max):
        return pick(totals, key=lambda role: totals[role][keys.index(feature)])

    assert most("progress") == "courier"
    assert most("close_call") == "daredevil"
    assert most("close_call", min) == "careful_parent"
    assert most("changing_course") == "dancer"
    assert most("waiting") == "car_spotter"
