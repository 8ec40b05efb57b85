import zlib

import msgspec
import numpy as np
import pytest

from rirl.agents.atari import deck as decks
from rirl.agents.atari.deck import Deck, first_divergence
from rirl.agents.atari.emulator import Emulator, cartridge
from rirl.agents.atari.games import game_id
from rirl.agents.specs.errors import InputError
from rirl.agents.specs.tapes import Cartridge, Stretch, Tape, spliced


def random_inputs(emulator, rng, frames):
    return np.repeat(rng.choice(emulator.actions, frames // 5), 5).tolist()


def look(emulator):
    return emulator.ram().tobytes(), zlib.crc32(emulator.picture())


def straight(loaded, inputs):
    """RAM and pixels after each frame, on a console that is never restored."""
    emulator, seen = Emulator(loaded), []
    for action in inputs:
        emulator.act(action)
        seen.append(look(emulator))
    return seen


@pytest.mark.parametrize("mode", range(8))
def test_a_freeway_branch_equals_straight_play_over_thousands_of_restores(mode):
    rng, emulator = np.random.default_rng(mode), Emulator(cartridge("freeway", mode))
    inputs = np.repeat(rng.choice([2, 2, 2, 0, 5], 100), 5).tolist()
    truth, snapshots = straight(emulator.cartridge, inputs), []
    for action in inputs:
        snapshots.append(emulator.snapshot())
        emulator.act(action)
    for start in rng.integers(len(inputs) - 4, size=400):
        emulator.restore(snapshots[start])
        for frame in range(start, start + 4):
            emulator.act(inputs[frame])
            assert look(emulator) == truth[frame]
        emulator.act(int(rng.choice(emulator.actions)))  # a branch that must leave no trace


@pytest.mark.parametrize("game", ["pong", "beam_rider", "qbert"])
def test_decks_that_share_a_console_each_find_their_own_frames(game):
    rng, emulator = np.random.default_rng(0), Emulator(cartridge(game))
    tapes = [random_inputs(emulator, rng, 300) for _ in range(2)]
    truths, pair = [straight(emulator.cartridge, t) for t in tapes], [Deck(emulator) for _ in tapes]
    for deck, inputs in zip(pair, tapes, strict=True):
        for action in inputs:
            deck.record(action)
    for turn, frame in enumerate(rng.integers(1, 301, size=12).tolist()):
        pair[turn % 2].seek(frame)
        assert look(emulator) == truths[turn % 2][frame - 1]


def test_recording_after_a_rewind_equals_never_having_played_the_rest(monkeypatch):
    monkeypatch.setattr(decks, "MAX_SNAPSHOTS", 8)
    rng, emulator = np.random.default_rng(1), Emulator(cartridge("pong"))
    deck, first, second = Deck(emulator), *(random_inputs(emulator, rng, 900) for _ in range(2))
    for action in first:
        deck.record(action)
    early = deck.stretch()
    deck.seek(333)
    for action in second:
        deck.record(action)
    assert deck.tape().play.inputs == bytes(first[:333] + second)
    assert deck.tape().play.rewards
    assert first_divergence(deck.tape(), Deck(Emulator(emulator.cartridge))) is None
    assert spliced([early, deck.stretch(333)]) == deck.stretch()
    assert len(deck._snapshots) <= 8


def test_a_changed_tape_is_caught_at_the_next_checksum():
    deck = Deck(Emulator(cartridge("freeway")))
    for _ in range(200):
        deck.record(0)
    changed = msgspec.structs.replace(deck.stretch(), runs=((0, 70), (2, 5), (0, 125)))
    assert first_divergence(Tape(deck.emulator.cartridge, changed), deck) == 119


def test_stretches_count_frames_from_the_rom_load():
    stretch = Stretch(10, ((2, 3), (0, 2)), ((11, 1), (14, 5)), ())
    assert (stretch.end, stretch.inputs, stretch.score) == (15, bytes([2, 2, 2, 0, 0]), 6)
    assert stretch.since(12) == Stretch(12, ((2, 1), (0, 2)), ((14, 5),), ())


@pytest.mark.parametrize(
    "name", ["beam_rider", "BeamRider", "ALE/BeamRider-v5", "BeamRiderNoFrameskip-v4"]
)
def test_a_game_has_many_names(name):
    assert game_id(name) == "beam_rider"


def test_another_rom_or_mode_is_refused():
    with pytest.raises(InputError, match="did you mean pong"):
        cartridge("pnog")
    with pytest.raises(InputError, match=r"needs ale-py 0\.1"):
        Emulator(msgspec.structs.replace(cartridge("pong"), ale="0.1"))
    with pytest.raises(InputError, match="no game mode 77"):
        Emulator(cartridge("pong", 77))


def test_a_cartridge_at_the_rom_load_keeps_the_encoding_that_checkpoint_names_hash():
    stored = b'{"game":"pong","mode":null,"ale":"0.12.1","rom_md5":"ab"}'
    loaded = msgspec.json.decode(stored, type=Cartridge)
    assert (loaded.boot, msgspec.json.encode(loaded)) == ("rom", stored)
    assert msgspec.msgpack.encode(loaded) == msgspec.msgpack.encode(msgspec.json.decode(stored))
