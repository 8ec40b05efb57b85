"""Recordings of Pong by players whose aims are known, because they are written here."""

from functools import cache

import numpy as np

from rirl.agents.atari.deck import Deck
from rirl.agents.atari.emulator import Emulator, cartridge
from rirl.agents.specs.tapes import JOYSTICK, NOOP
from rirl.human import events
from rirl.human.store.log import SessionLog, new_path

PADDLE_Y, BALL_Y, THEIR_POINTS, OWN_POINTS = 51, 54, 13, 14
"""Pong's bytes, as AtariARI (Anand et al. 2019) lists them."""
RAISE, LOWER = JOYSTICK.index("RIGHT"), JOYSTICK.index("LEFT")


def towards(height, ram):
    gap = height - int(ram[PADDLE_Y])
    return NOOP if abs(gap) < 6 else LOWER if gap > 0 else RAISE


def keeper(ram, rng):
    return towards(int(ram[BALL_Y]) - 8 if ram[BALL_Y] else 120, ram)


def sleeper(ram, rng):
    return NOOP


def fidget(ram, rng):
    return (NOOP, RAISE, LOWER)[rng.integers(3)]


@cache
def tape_of(player, seconds, game="pong", mode=None):
    deck, rng = Deck(Emulator(cartridge(game, mode))), np.random.default_rng(0)
    while deck.length < seconds * 60 and not deck.emulator.game_over:
        for action in [player(deck.emulator.ram(), rng)] * 2:
            deck.record(action)
    return deck.tape()


def recording(player, seconds, game="pong", mode=None):
    tape = tape_of(player, seconds, game, mode)
    setup = events.Record(tape.cartridge, "simulated", {})
    log = SessionLog.create(
        new_path(game), setup, events.Played(tape.play), events.Ended(kept=True)
    )
    log.close()
    return log.path
