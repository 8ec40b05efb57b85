"""The few choices that the window remembers between runs."""

from contextlib import suppress
from typing import Self

import msgspec

from rirl.agents.specs.errors import StorageError
from rirl.agents.system.files import data_folder, whole

FILE = "preferences.json"


class Preferences(msgspec.Struct):
    guide_seen: bool = False
    muted: bool = False
    keys: dict[str, str] = {}
    """The key for each joystick switch that has been remapped."""

    @classmethod
    def load(cls) -> Self:
        try:
            return msgspec.json.decode(data_folder(FILE).read_bytes(), type=cls)
        except (OSError, ValueError, msgspec.DecodeError):
            return cls()

    def save(self) -> None:
        # They hold for this run anyway, and a session will name the folder's trouble.
        with suppress(StorageError), whole(data_folder(FILE), replace=True) as draft:
            draft.write_bytes(msgspec.json.encode(self))
