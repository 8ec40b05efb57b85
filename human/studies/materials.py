"""What a participant met: a study's settings, texts and files, in a form that can be compared."""

import hashlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

import msgspec

from rirl.agents.specs.errors import StorageError
from rirl.agents.specs.worlds import Board
from rirl.human import events
from rirl.human.store.folder import block_path
from rirl.human.store.log import LockedError, blaming
from rirl.human.store.state import opening_event
from rirl.human.studies.file import NESTED
from rirl.human.studies.wording import moved_text

TEXTS = ("text", "low", "high")
"""These may be reworded, but not moved."""
FREE_WORDING = ("consent", "debrief", "title")


@dataclass(frozen=True)
class Materials:
    settings: dict[str, object]
    texts: dict[str, str]
    files: dict[str, str]
    """All three are keyed by their place in the study file, in words."""

    @classmethod
    def of(cls, record: dict[str, Any], files: dict[str, str]) -> Self:
        found = list(settings_in(msgspec.json.decode(msgspec.json.encode(record))))
        settings = {place + key: value for place, key, value in found if key not in TEXTS}
        texts = {place + key: str(value) for place, key, value in found if key in TEXTS}
        return cls(settings, texts, files)

    @classmethod
    def met_by(cls, participant: Path, setup: events.Enrolled) -> Self:
        files = setup.files or dict(files_in_blocks(participant, setup))
        with blaming(participant):
            return cls.of(setup.design, files)

    def change_since(self, earlier: "Materials") -> str:
        """The first thing that differs, wording aside. Empty if none.

        What only one of them records is not compared: releases add settings.
        """
        now, then = self.settings | self.files, earlier.settings | earlier.files
        if changed := next((key for key in then if now.get(key, then[key]) != then[key]), ""):
            return changed
        moved = moved_text(earlier.texts, self.texts) or moved_text(self.texts, earlier.texts)
        return moved and f"the order of the texts at {moved.removesuffix(', text')}"


def settings_in(table: dict[str, Any], place: str = "") -> Iterator[tuple[str, str, object]]:
    for key, value in table.items():
        if key in ("block", "choices", *NESTED):
            yield place, f"the number of {key.removesuffix('s')}s", len(value)
            for number, inner in enumerate(value if key != "choices" else (), 1):
                yield from settings_in(inner, f"{place}{key} {number}, ")
        elif key not in FREE_WORDING and (place, key) != ("", "name"):
            yield place, key, value


def maps_digest(maps: Sequence[Board]) -> str:
    """Of the maps as read, so that a comment or a line ending does not count."""
    return hashlib.sha256(msgspec.json.encode([(x.rows, x.slip) for x in maps])).hexdigest()


def map_files(block: int, maps: Sequence[Board]) -> dict[str, str]:
    return {f"block {block}, map file": maps_digest(maps)}


def policy_files(block: int, digests: Sequence[str]) -> dict[str, str]:
    return {f"block {block}, policy file {n}": digest for n, digest in enumerate(digests, 1)}


def files_in_blocks(participant: Path, setup: events.Enrolled) -> Iterator[tuple[str, str]]:
    """Where an enrolment lists no files, its blocks still show the maps and the policies."""
    for n, step in enumerate(setup.steps):
        try:
            first = opening_event(block_path(participant, n))
        except LockedError:
            raise
        except StorageError:
            continue
        if isinstance(first, events.Teach):
            yield from map_files(step.block, first.world.maps).items()
        elif isinstance(first, events.Watch):
            yield from policy_files(step.block, [seat.digest for seat in first.seats]).items()
