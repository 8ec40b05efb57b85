"""Replays an action log from where it began, and stores it only if it plays out as it says."""

import zlib
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from rirl.agents.atari.deck import Deck
from rirl.agents.atari.emulator import Emulator, cartridge
from rirl.agents.specs.errors import InputError
from rirl.agents.specs.tapes import FRAME_RATE, Boot, Tape
from rirl.human import events
from rirl.human.record.action_log import ALE_NUMBERS, ActionLog, read_action_log
from rirl.human.store.log import SessionLog, new_path
from rirl.human.store.versions import versions

ActionSet = Literal["ale", "minimal"]
BOOTS: dict[Boot, str] = {"rom": "the ROM load", "gymnasium": "Gymnasium's reset"}


@dataclass(frozen=True)
class Imported:
    path: Path
    tape: Tape
    checked: bool
    """Whether the file had rewards, all of which then matched the emulator's."""


@dataclass(frozen=True)
class Fit:
    tape: Tape
    ram_checksum: int
    """Of the RAM after every row."""


@dataclass(frozen=True)
class Mismatch:
    frame: int
    cause: str


def import_actions(
    path: Path,
    game: str,
    mode: int | None = None,
    *,
    frame_skip: int = 1,
    actions: ActionSet = "ale",
    start: Boot | None = None,
) -> Imported:
    """Store the log as a new session. Without `start`, its rewards must settle which it was."""
    emulator = Emulator(cartridge(game, mode, start or "rom"))
    numbers = emulator.actions if actions == "minimal" else ALE_NUMBERS
    log = read_action_log(path, frame_skip, numbers)
    candidates = [emulator]
    if start is None and mode is None:  # with a mode, the two starts are the same
        candidates.append(Emulator(cartridge(game, mode, "gymnasium")))
    tape = matching_tape(log, candidates, path)
    setup = events.Record(tape.cartridge, "import", versions())
    game_played = events.Played(tape.play), events.Ended(kept=True)
    session = SessionLog.create(new_path(tape.cartridge.game), setup, *game_played)
    session.close()
    return Imported(session.path, tape, log.has_rewards)


def matching_tape(log: ActionLog, emulators: Sequence[Emulator], path: Path) -> Tape:
    """The replay on the first of `emulators` that gives the log's rewards."""
    ask = InputError(
        f"{emulators[0].cartridge.game} differs between the ROM load and Gymnasium's reset, and "
        f"{path} has no reward that tells which it began at; give --start rom or --start gymnasium"
    )
    if not log.has_rewards and len({emulator.ram().tobytes() for emulator in emulators}) > 1:
        raise ask
    mismatches, fits = [], []
    for emulator in emulators:
        outcome = replayed(log, emulator)
        if isinstance(outcome, Mismatch):
            mismatches.append(outcome)
        elif log.rewards:
            return outcome.tape
        else:
            fits.append(outcome)
    if not fits:
        furthest = max(mismatches, key=lambda mismatch: mismatch.frame)
        raise InputError(f"{path} {furthest.cause}; nothing was stored")
    # Starts with equal RAM can still part later, as Elevator Action's do.
    if len({fit.ram_checksum for fit in fits}) > 1:
        raise ask
    return fits[0].tape


def replayed(log: ActionLog, emulator: Emulator) -> Fit | Mismatch:
    deck, game, after_end, checksum = Deck(emulator), emulator.cartridge.game, 0, 0
    for row, action in enumerate(log.inputs):
        frame, stated = deck.length, log.rewards.get(row, frozenset([0.0]))
        reward = sum(deck.record(action) for _ in range(log.frame_skip))
        if log.has_rewards and reward not in stated:
            return Mismatch(
                frame,
                f"does not replay in {game} from {BOOTS[emulator.cartridge.boot]}: at frame "
                f"{frame} it has reward {max(stated, key=abs):g} and the emulator gives {reward} "
                "(check --frame-skip, --actions and --mode, and that sticky actions were off)",
            )
        checksum = zlib.crc32(emulator.ram().data, checksum)
        after_end += emulator.game_over
        if (after_end - 1) * log.frame_skip >= FRAME_RATE:
            end = deck.length - 1 - (after_end - 1) * log.frame_skip
            cause = f"goes on after the game of {game} ends at frame {end}, and may hold only one"
            return Mismatch(frame, cause)
    return Fit(deck.tape(), checksum)
