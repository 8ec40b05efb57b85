"""A deterministic Atari 2600."""

import hashlib
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import Literal

import ale_py
from ale_py import ALEInterface, ALEState

from rirl.agents.atari.caches import emulation_cache
from rirl.agents.atari.games import game_id, known_games, rom_path
from rirl.agents.specs.arrays import Bytes
from rirl.agents.specs.errors import InputError
from rirl.agents.specs.tapes import Boot, Cartridge

Snapshot = ALEState
"""Lives in memory only: its bytes change between ALE releases."""

SPARES_LOCK = threading.Lock()

ALEInterface.setLoggerMode(ale_py.LoggerMode.Error)


@cache
def cartridge(game: str, mode: int | None = None, boot: Boot = "rom") -> Cartridge:
    """Describe the installed ROM of `game`."""
    digest = hashlib.md5(Path(rom_path(game)).read_bytes(), usedforsecurity=False).hexdigest()
    return Cartridge(game_id(game), mode, ale_py.__version__, digest, boot)


class Emulator:
    """One console with one cartridge in it."""

    def __init__(self, loaded: Cartridge, *, sound: bool = False) -> None:
        installed = cartridge(loaded.game, loaded.mode, loaded.boot)
        if loaded != installed:
            raise InputError(
                f"this {loaded.game} tape needs ale-py {loaded.ale} and ROM {loaded.rom_md5[:8]}, "
                f"but ale-py {installed.ale} and ROM {installed.rom_md5[:8]} are installed"
            )
        self.cartridge = loaded
        self.restores = known_games()[loaded.game].restores
        self.holder: object = None
        """Whoever last set the console's state, so that several decks can share it."""
        self._sound = sound
        self._ale = self._load()
        self._loaded = self.snapshot()
        self.first_views = {view: look(self) for view, look in VIEWS.items()}
        """Frame 0, which a restart does not draw again."""
        self.first_picture = self.first_views["rgb"]
        self.actions = tuple(action.value for action in self._ale.getMinimalActionSet())
        """The ALE actions that this game tells apart."""

    def _load(self) -> ALEInterface:
        ale = ALEInterface()
        # A snapshot lacks the previous action, so sticky actions would make branches diverge.
        ale.setFloat("repeat_action_probability", 0.0)
        ale.setInt("random_seed", 0)
        ale.setBool("sound_obs", self._sound)
        ale.loadROM(rom_path(self.cartridge.game))
        if (mode := self.cartridge.mode) is not None:
            if mode not in ale.getAvailableModes():
                raise InputError(f"{self.cartridge.game} has no game mode {mode}")
            ale.setMode(mode)
        # A mode takes effect at a reset, so with one the two boots are the same.
        if mode is not None or self.cartridge.boot == "gymnasium":
            ale.reset_game()
        return ale

    def restart(self) -> None:
        """Return to frame 0. ALE's own reset is no use: it depends on earlier play."""
        if self.restores:
            self.restore(self._loaded)
        else:
            self._ale = self._load()

    def act(self, action: int) -> int:
        """Hold the joystick at an ALE action for one frame, and return the reward."""
        return self._ale.act(action)

    def snapshot(self) -> Snapshot:
        return self._ale.cloneState()

    def restore(self, snapshot: Snapshot) -> None:
        """Go to a snapshot. The picture is stale until more frames are played."""
        self.holder = None
        self._ale.restoreState(snapshot)

    def ram(self) -> Bytes:
        return self._ale.getRAM()

    def picture(self) -> Bytes:
        """The screen as (height, width, RGB)."""
        return self._ale.getScreenRGB()

    def grey_picture(self) -> Bytes:
        return self._ale.getScreenGrayscale()

    def audio(self) -> Bytes:
        """The last frame's 512 samples."""
        return self._ale.getAudio()

    @property
    def lives(self) -> int:
        return self._ale.lives()

    @property
    def game_over(self) -> bool:
        return self._ale.game_over()


def shared_emulator(loaded: Cartridge) -> Emulator:
    """This thread's console for a cartridge, kept because a ROM load takes 70 ms."""
    return kept_emulator(loaded, threading.get_ident())


@emulation_cache(32)
def kept_emulator(loaded: Cartridge, thread: int) -> Emulator:
    return Emulator(loaded, sound=True)


@emulation_cache(2)
def spare_emulators(game: str) -> list[Emulator]:
    return []


@contextmanager
def borrowed_emulators(game: str, count: int) -> Iterator[list[Emulator]]:
    """Silent consoles for the borrower alone, which are kept afterwards for the next."""
    spare = spare_emulators(game)
    with SPARES_LOCK:
        lent = [spare.pop() for _ in range(min(count, len(spare)))]
    lent += [Emulator(cartridge(game)) for _ in range(count - len(lent))]
    try:
        yield list(lent)
    finally:
        spare += lent


View = Literal["rgb", "grey", "ram"]
VIEWS: dict[View, Callable[[Emulator], Bytes]] = {
    "rgb": Emulator.picture,
    "grey": Emulator.grey_picture,
    "ram": Emulator.ram,
}


@cache
def minimal_actions(game: str) -> tuple[int, ...]:
    with borrowed_emulators(game, 1) as (emulator,):
        return emulator.actions


def action_count(game: str) -> int:
    return len(minimal_actions(game))
