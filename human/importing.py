"""Replays an action log from the ROM load, and stores it only if it plays out as it says."""

from pathlib import Path

from rirl.agents.atari.deck import Deck
from rirl.agents.atari.emulator import Emulator, cartridge
from rirl.agents.specs.errors import InputError
from rirl.agents.specs.tapes import FRAME_RATE, Tape
from rirl.human import events
from rirl.human.action_log import ActionLog, read_action_log
from rirl.human.log import SessionLog, new_path
from rirl.human.versions import versions


def replayed(log: ActionLog, emulator: Emulator, name: str) -> Tape:
    deck, after_end = Deck(emulator), 0
    for frame, action in enumerate(log.inputs):
        reward, stated = deck.record(action), log.rewards.get(frame, frozenset([0.0]))
        if log.has_rewards and reward not in stated:
            raise InputError(
                f"{name} does not replay in {emulator.cartridge.game}: at frame {frame} it has "
                f"reward {max(stated, key=abs):g} and the emulator gives {reward}; "
                "nothing was stored"
            )
        after_end += emulator.game_over
        if after_end > FRAME_RATE:
            raise InputError(
                f"{name} goes on after the game of {emulator.cartridge.game} ends at frame "
                f"{frame - FRAME_RATE}; a file holds one game, and nothing was stored"
            )
    return deck.tape()


def import_actions(path: Path, game: str, mode: int | None = None) -> tuple[Path, Tape]:
    """Return the new session's file, and its one tape."""
    loaded = cartridge(game, mode)
    tape = replayed(read_action_log(path), Emulator(loaded), str(path))
    setup = events.Record(loaded, "import", versions())
    game_played = events.Played(tape.play), events.Ended(kept=True)
    log = SessionLog.create(new_path(loaded.game), setup, *game_played)
    log.close()
    return log.path, tape
