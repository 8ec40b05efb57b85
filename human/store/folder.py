"""Finding sessions in the data folder, and the blocks that belong to a participant."""

from contextlib import suppress
from pathlib import Path

from rirl.agents.specs.errors import InputError
from rirl.agents.system.files import data_folder
from rirl.human.store.log import SUFFIX


def session_paths() -> list[Path]:
    """The data folder's sessions, the one written last first."""
    written = []
    for path in data_folder("sessions").glob(f"*{SUFFIX}"):
        with suppress(OSError):  # it has just gone, or is a link to nothing
            written.append((path.stat().st_mtime_ns, path))
    return [path for _, path in sorted(written, reverse=True)]


def find_session(name: str) -> Path:
    """`name` is a file, a session's name or a part that only it has, or `last`."""
    if Path(name).is_file():
        return Path(name)
    paths = session_paths()
    matches = paths[:1] if name == "last" else [path for path in paths if name in path.stem]
    matches = [path for path in matches if path.stem == name] or matches
    if len(matches) > 1:
        raise InputError(f"{name!r} fits {len(matches)} sessions; give more of the name")
    if not matches:
        raise InputError(f"there is no session {name!r}; `rirl sessions` lists them")
    return matches[0]


def block_path(participant: Path, step: int) -> Path:
    """A block is a session of its own. Its name alone ties it to its participant."""
    return participant.with_stem(f"{participant.stem}--{step + 1:02}")


def draft_path(participant: Path) -> Path:
    """Holds a typed answer until it is confirmed."""
    return participant.with_suffix(".draft")


def blocks_of(participant: Path) -> list[Path]:
    beginning = f"{participant.stem}--"
    found = (path for path in participant.parent.iterdir() if path.name.startswith(beginning))
    return sorted(path for path in found if path.suffix == participant.suffix)


def owner_of(session: Path) -> tuple[Path, int] | None:
    """The participant whose block this is, and its step."""
    stem, _, step = session.stem.rpartition("--")
    if stem and step.isdecimal() and session.with_stem(stem).exists():
        return session.with_stem(stem), int(step) - 1
    return None
