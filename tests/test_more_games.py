"""Seaquest's and Ms. Pac-Man's features, read from RAM, against what the pixels show."""

from dataclasses import replace
from functools import cache

import cv2
import numpy as np
import pytest
from scipy import ndimage

from rirl.agents.atari import ms_pacman, seaquest
from rirl.agents.atari.deck import Deck
from rirl.agents.atari.emulator import Emulator, cartridge
from rirl.agents.atari.rules import wander
from rirl.agents.atari.world import AtariWorld
from rirl.agents.catalog import GAMES, plan
from rirl.agents.specs.worlds import Query, Search, vector

CROSS = cv2.getStructuringElement(cv2.MORPH_CROSS, (3, 3))


def coloured(picture, colour):
    red, green, blue = (picture[..., n] == level for n, level in enumerate(colour))
    return red & green & blue


def middles(mask):
    labels, count = ndimage.label(cv2.dilate(mask.view(np.uint8), CROSS))
    points, owners = np.argwhere(mask), labels[mask]
    return np.reshape([points[owners == n].mean(0) for n in range(1, count + 1)], (-1, 2))


def seaquest_screen(picture):
    sea = picture[45:160]
    submarine = middles(coloured(sea, (187, 187, 53)))
    return {
        "submarine": submarine[0] if len(submarine) == 1 else np.full(2, np.nan),
        "sharks": middles(coloured(sea, (92, 186, 92))),
        "oxygen": coloured(picture[172], (214, 214, 214)).sum(),
        "divers": int(coloured(picture[178:187], (24, 26, 167)).sum()),
        "score": coloured(picture[9:17], (210, 210, 64)).tobytes(),
    }


def pacman_screen(picture):
    maze = picture[:172]
    hostile = [(200, 72, 72), (198, 89, 179), (84, 184, 153), (180, 122, 48)]
    her = middles(coloured(maze, (210, 164, 74)))
    labels, _ = ndimage.label(coloured(maze, (228, 111, 111)))
    return {
        "her": her[0] if len(her) == 1 else np.full(2, np.nan),
        "ghosts": middles(sum(coloured(maze, colour) for colour in hostile) > 0),
        "blue": coloured(maze, (66, 114, 194)).any(),
        "dots": int((np.bincount(labels.flatten()) == 8).sum()),
    }


@cache
def watched(game):
    """Signals, the screen, rewards and lives: of keen play, and then of standing about."""
    rules, deck = replace(GAMES[game].rules, beam=4), Deck(Emulator(cartridge(game)))
    keen = (
        {"divers": 1, "kills": 0.5, "sunk": -1, "depth": 0.1}
        if game == "seaquest"
        else {"dots": 0.3, "pills": 1, "ghosts": 1, "caught": -1}
    )
    while deck.length < 1200:
        AtariWorld(rules).play_on(deck, np.array(vector(rules.world.features, **keen)))
    emulator, look = (
        Emulator(cartridge(game)),
        seaquest_screen if game == "seaquest" else pacman_screen,
    )
    ram, screens, rewards, lives = [], [], [], []
    for action in [*deck.inputs, *[0] * 1200]:
        rewards.append(emulator.act(action))
        ram.append(emulator.ram())
        screens.append(look(emulator.picture()))
        lives.append(emulator.lives)
    signals = {k: np.pad(s, (2, 0)) for k, s in rules.signals(np.array(ram, np.int64)).items()}
    return (
        signals,
        {key: [s[key] for s in screens] for key in screens[0]},
        np.array(rewards),
        np.array(lives),
    )


def test_seaquests_events_are_on_the_screen():
    signals, screen, rewards, lives = watched("seaquest")
    for frame in np.flatnonzero(signals["divers"]):
        assert screen["divers"][frame + 2] > screen["divers"][frame - 2]
    for frame in np.flatnonzero(signals["kills"]):
        assert screen["score"][frame + 2] != screen["score"][frame - 2]
        assert rewards[frame] == 20
    for frame in np.flatnonzero(np.diff(lives) < 0):
        assert signals["sunk"][frame - 150 : frame].sum() == 1
    assert all(signals[key].any() for key in ("divers", "kills", "sunk"))


def test_seaquests_depth_and_nearness_are_on_the_screen():
    signals, screen, _, _ = watched("seaquest")
    where = np.array(screen["submarine"])
    seen = (signals["depth"] > 0) & ~np.isnan(where[:, 0])
    assert np.ptp((signals["depth"] * 24 * 95 - where[:, 0])[seen]) < 4
    near = np.array(
        [
            (np.abs(sharks - at) <= (12, seaquest.NEAR)).all(1).any()
            for sharks, at in zip(screen["sharks"], where, strict=True)
        ]
    )
    claimed = signals["near"] > 0
    assert (near & claimed)[seen].sum() > 0.8 * (near | claimed)[seen].sum() > 50


def test_low_oxygen_is_a_short_bar_on_the_screen():
    deck = Deck(Emulator(cartridge("seaquest")))
    for action in [0] * 140 + [5] * 24:
        deck.record(action)
    wander(deck, np.random.default_rng(0), seaquest.SEAQUEST, 62, seaquest.harmed)
    emulator, ram, bars = Emulator(cartridge("seaquest")), [], []
    for action in deck.inputs[: deck.position]:
        emulator.act(action)
        ram.append(emulator.ram())
        bars.append(coloured(emulator.picture()[172], (214, 214, 214)).sum())
    low, bars = (
        seaquest.signals(np.array(ram, np.int64))["low_oxygen"][150:] > 0,
        np.array(bars[152:]),
    )
    assert bars[low].max() <= seaquest.LOW_OXYGEN <= bars[~low].min() + 1


def test_ms_pacmans_events_are_on_the_screen():
    signals, screen, rewards, lives = watched("ms_pacman")
    gone = max(screen["dots"][:200]) - max(screen["dots"][1150:1200])
    assert gone == pytest.approx(2 * signals["dots"][:1175].sum(), abs=3)  # sprites hide a few
    for frame in np.flatnonzero(signals["pills"]):
        assert any(screen["blue"][frame : frame + 8])
    assert (signals["ghosts"] == (rewards >= 200)).all()
    assert signals["caught"].sum() >= (np.diff(lives) < 0).sum() > 0
    for frame in np.flatnonzero(np.diff(lives) < 0):
        assert signals["caught"][frame - 100 : frame].sum() == 1
    assert signals["pills"].any()
    assert signals["ghosts"].any()


def test_ms_pacmans_nearness_is_on_the_screen():
    signals, screen, _, _ = watched("ms_pacman")
    her = np.array(screen["her"])
    # Ghosts take turns to be drawn, so look over four frames.
    apart = np.array(
        [
            np.abs(np.vstack(screen["ghosts"][max(0, n - 3) : n + 1]) - at).sum(1).min(initial=999)
            for n, at in enumerate(her)
        ]
    )
    claimed = signals["near"] > 0
    assert claimed.sum() > 50
    assert (apart[claimed & ~np.isnan(apart)] <= ms_pacman.NEAR + 6).mean() > 0.95
    moving = np.abs(her - np.roll(her, 4, axis=0)).sum(1) > 1
    assert claimed[moving & (apart > 12) & (apart < ms_pacman.NEAR - 6)].mean() > 0.8


def test_ms_pacman_turns_back_when_her_sprite_does():
    emulator, ram, columns = Emulator(cartridge("ms_pacman")), [], []
    for action in [0] * 280 + ([3] * 24 + [4] * 24) * 2:
        emulator.act(action)
        ram.append(emulator.ram())
        columns.append(pacman_screen(emulator.picture())["her"][1])
    turns = np.flatnonzero(ms_pacman.signals(np.array(ram, np.int64))["turning_back"]) + 2
    assert len(turns) == 4
    assert all((columns[n] - columns[n - 10]) * (columns[n + 10] - columns[n]) < 0 for n in turns)


@pytest.mark.parametrize(
    ("game", "first", "second", "more", "less"),
    [
        ("seaquest", "rescuer", "hunter", "divers", "kills"),
        ("ms_pacman", "greedy", "timid", "dots", None),
    ],
)
def test_roles_play_differently(game, first, second, more, less):
    world, totals = GAMES[game].world, np.zeros((2, 6))
    for number in range(4):
        for n, role in enumerate((first, second)):
            query = Query(
                game, 0, number, world.role(role).weights, Search(alternatives=0), world.errands[0]
            )
            totals[n] += plan(query).proposal.features
    gaps = dict(
        zip([feature.key for feature in world.features], totals[0] - totals[1], strict=True)
    )
    assert gaps[more] > 0
    assert gaps[less] < 0 if less else gaps["near"] > 0
