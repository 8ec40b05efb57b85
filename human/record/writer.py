"""Writes a session in which a person records games."""

from pathlib import Path
from typing import Literal, Self

from rirl.agents.atari.emulator import cartridge
from rirl.agents.specs.tapes import Stretch
from rirl.human import events
from rirl.human.record.state import RecordState
from rirl.human.store.log import SessionLog, new_path
from rirl.human.store.state import reopen
from rirl.human.store.versions import versions


class RecordWriter:
    def __init__(self, log: SessionLog, state: RecordState) -> None:
        self.log, self.state = log, state

    @classmethod
    def begin(
        cls,
        game: str,
        mode: int | None = None,
        path: Path | None = None,
        source: Literal["person", "simulated"] = "person",
    ) -> Self:
        setup = events.Record(cartridge(game, mode), source, versions())
        return cls(
            SessionLog.create(path or new_path(setup.cartridge.game), setup), RecordState(setup)
        )

    @classmethod
    def resume(cls, path: Path) -> Self:
        return cls(*reopen(path, RecordState))

    def play(self, stretch: Stretch) -> None:
        self.state.apply(events.Played(stretch))
        self.log.append_soon(events.Played(stretch))

    def end(self, *, kept: bool) -> None:
        self.log.append(events.Ended(kept))
        self.state.apply(events.Ended(kept))

    def close(self) -> None:
        self.log.close()
        if not self.state.played:
            self.log.path.unlink(missing_ok=True)
