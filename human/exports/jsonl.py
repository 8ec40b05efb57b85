"""Every event of every session, one JSON object a line, and the way back."""

import re
import shutil
from collections.abc import Iterator
from contextlib import ExitStack, closing, suppress
from itertools import groupby, zip_longest
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated

import msgspec
from msgspec.structs import asdict

from rirl.agents.specs.errors import InputError, StorageError
from rirl.agents.system.files import DRAFT_PREFIX, data_folder, storing, whole
from rirl.human.events import SESSION_FORMAT, Undone
from rirl.human.exports import ExportRequest
from rirl.human.sessions.listing import listing_of
from rirl.human.store.decoding import decode_event
from rirl.human.store.folder import draft_path
from rirl.human.store.log import SUFFIX, Entry, claim, read_log, write_database
from rirl.human.store.superseded import blanked

LONGEST_LINE = 64 * 2**20


class Envelope(msgspec.Struct):
    """What a line holds beside its event."""

    session: Annotated[str, msgspec.Meta(min_length=1, max_length=200)]
    format: int
    number: int
    time: float


def write(request: ExportRequest, out: Path) -> None:
    with out.open("wb") as file:
        for path in request.sessions:
            for entry in read_log(path):
                envelope = Envelope(path.stem, SESSION_FORMAT, entry.number, entry.time)
                line = asdict(envelope) | msgspec.to_builtins(entry.event)
                file.write(msgspec.json.encode(line) + b"\n")


def is_export(file: Path) -> bool:
    with suppress(OSError), file.open(encoding="utf-8-sig", errors="replace") as text:
        return text.read(200).lstrip().startswith("{")
    return file.suffix == ".jsonl"


def lines_of(file: Path) -> Iterator[tuple[str, Entry]]:
    """Each line's session, made safe as a file name, and its entry."""
    try:
        with file.open(encoding="utf-8-sig") as text:
            for place, line in enumerate(iter(lambda: text.readline(LONGEST_LINE), ""), 1):
                if line.strip():
                    yield parsed(line, f"{file}, line {place}")
    except OSError as error:
        raise InputError(f"cannot read {file}: {error.strerror}") from error
    except UnicodeDecodeError as error:
        raise InputError(f"{file} is not UTF-8 text") from error


def parsed(line: str, where: str) -> tuple[str, Entry]:
    try:
        envelope = msgspec.json.decode(line, type=Envelope)
        if envelope.format != SESSION_FORMAT:
            raise InputError(f"{where} has session format {envelope.format}; it needs a newer rirl")
        entry = Entry(envelope.number, envelope.time, decode_event(line))
    except msgspec.DecodeError as error:
        raise InputError(f"{where} is no event of a rirl export: {error}") from error
    except RecursionError as error:
        raise InputError(f"{where} is nested too deeply for a rirl export") from error
    return re.sub(r"[^\w-]", "_", envelope.session), entry


def import_sessions(file: Path) -> list[Path]:
    """Store all the sessions of an export, or none. One that has gone on since is extended."""
    paths: list[Path] = []
    with ExitStack() as drafts:
        for name, lines in groupby(lines_of(file), lambda line: line[0]):
            path, about = data_folder("sessions") / f"{name}{SUFFIX}", f"session {name} in {file}"
            entries = numbered((entry for _, entry in lines), about)
            if path in paths:
                raise InputError(f"the lines of session {name} are not together in {file}")
            paths.append(path)
            if not path.exists():
                store(entries, drafts.enter_context(whole(path)), about)
            else:
                extend(entries, path, about, drafts)
    if not paths:
        raise InputError(f"{file} holds no events")
    return paths


def extend(entries: Iterator[Entry], path: Path, about: str, drafts: ExitStack) -> None:
    """If `entries` go on from the stored session, they replace it as `drafts` closes."""
    prefix = f"{DRAFT_PREFIX}{path.name[:60]}."
    with storing(path), TemporaryDirectory(prefix=prefix, dir=path.parent) as folder:
        store(entries, newer := Path(folder) / "draft", about)
        if goes_on(newer, path):
            drafts.callback(claim(path).release)
            if goes_on(newer, path):  # its window may have added to it just before it closed
                drafts.push(lambda failure, *_: None if failure else forget_draft(path))
                shutil.copyfile(newer, drafts.enter_context(whole(path, replace=True)))


def forget_draft(path: Path) -> None:
    draft_path(path).unlink(missing_ok=True)


def goes_on(newer: Path, stored: Path) -> bool:
    """Whether `newer` is a later state of `stored`. It must be that, the same or an earlier one."""
    new_can_follow = old_can_follow = True
    with closing(read_log(newer)) as news, closing(read_log(stored)) as olds:
        for new, old in zip_longest(news, olds):
            new_can_follow &= old is None or becomes(old, new)
            old_can_follow &= new is None or becomes(new, old)
    if not (new_can_follow or old_can_follow):
        raise InputError(f"another session named {stored.stem} is already stored")
    return not old_can_follow


def becomes(earlier: Entry, later: Entry | None) -> bool:
    return later in (earlier, Entry(earlier.number, earlier.time, blanked(earlier.event)))


def numbered(entries: Iterator[Entry], name: str) -> Iterator[Entry]:
    for due, entry in enumerate(entries, 1):
        if entry.number != due and not isinstance(entry.event, Undone):  # whose number is its task
            raise InputError(f"{name} lacks event {due}")
        yield Entry(due, entry.time, entry.event)


def store(entries: Iterator[Entry], draft: Path, name: str) -> None:
    write_database(draft, ((entry.time, entry.event) for entry in entries))
    try:
        listing_of(draft)
    except StorageError as error:
        raise InputError(str(error).replace(str(draft), name)) from error
