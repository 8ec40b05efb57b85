"""What a person takes back, or withdraws, is gone from the disk and from every export."""

import random
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path
from zipfile import ZipFile

import pygame
import pytest
from conftest import ROOT
from test_study_pooling import FUN, SAFE, asking, take_part

from rirl.agents.remote.casting import players_named
from rirl.agents.specs.attacks import AttackSpec
from rirl.agents.specs.errors import StorageError
from rirl.app.scenes.watch.scene import watch
from rirl.human.analysis import open_sessions
from rirl.human.events import Begun, Late, Noted
from rirl.human.exports import export
from rirl.human.exports.jsonl import import_sessions
from rirl.human.sessions.kinds import read_session
from rirl.human.store.deleting import delete_session
from rirl.human.store.log import INSERT, encoded, read_log, write_database
from rirl.human.studies.writer import StudyWriter
from rirl.human.watch.writer import WatchWriter


@pytest.fixture
def watched(tmp_path):
    """A watch whose first game has just begun."""
    old = shutil.copy(ROOT / "tests" / "fixtures" / "format-1-watch.sqlite", tmp_path / "old")
    first, *rest = read_log(Path(old))
    begun = next(entry for entry in rest if isinstance(entry.event, Begun))
    write_database(path := tmp_path / "w.sqlite", [(1, first.event), (2, begun.event)])
    return path


def notes_in(path):
    return [flag.note for flag in read_session(path).flags]


def test_only_the_last_state_of_each_note_is_anywhere_in_the_file(watched):
    rng, standing = random.Random(0), []
    with closing(WatchWriter.resume(watched)) as watching:
        for frame in range(12):
            for _ in range(rng.randrange(1, 5)):
                watching.add(
                    Noted(0, frame, text := "secreté" * rng.randrange(1, 70), AttackSpec())
                )
                for _ in range(rng.randrange(30)):
                    watching.log.append_soon(Late(1, 0.1))
                watching.log.flush()
                assert notes_in(watched) == [*standing, text]  # as a crash would leave it
            standing.append(text := rng.choice(["", f"kept {frame}"]))
            watching.add(Noted(0, frame, text, AttackSpec(), erased=not text))
            watching.add(Noted(0, frame, "", AttackSpec(), erased=False))  # Flag, pressed again
    assert notes_in(watched) == standing
    assert b"secret" not in watched.read_bytes()


def test_a_note_erased_in_the_window_is_gone(driver):
    scene = watch(driver.window, players_named(["pong-iq"]), seed=0)
    driver.press("space")
    driver.press("n")
    driver.post(pygame.TEXTINPUT, text="secret")
    driver.press("return")
    driver.press("f")
    scene.log.flush()
    assert notes_in(scene.log.path) == ["secret"]
    driver.press("n")
    for _ in "secret":
        driver.press("backspace")
    driver.press("return")
    scene.log.flush()
    assert notes_in(scene.log.path) == [""]
    assert b"secre" not in scene.log.path.read_bytes()


@pytest.mark.parametrize(
    ("saves", "stands"),
    [
        ([(10, "my secret"), (11, "my"), (12, "my note")], "my note"),
        ([(10, "secret"), (15, "secre"), (15.76, "")], ""),
        ([(10, "secret"), (15, "note"), (19, "")], "note"),  # Flag, pressed afterwards
        ([(10, "n"), (10.8, "note"), (11, "")], "note"),
    ],
)
def test_an_older_logs_erased_text_reaches_no_export(watched, tmp_path, saves, stands):
    with closing(sqlite3.connect(watched)) as database, database:
        rows = [(time, encoded(Noted(0, 5, text, AttackSpec()))) for time, text in saves]
        database.executemany(INSERT, rows)
    (session,) = open_sessions(watched)
    texts = [entry.event.note for entry in session.events() if isinstance(entry.event, Noted)]
    assert ("".join(texts), notes_in(watched)) == (stands, [stands])
    export([watched], "jsonl", file := tmp_path / "w.jsonl")
    assert notes_in(import_sessions(file)[0]) == [stands]
    WatchWriter.resume(watched).close()
    assert notes_in(watched) == [stands]
    assert b"secre" not in file.read_bytes() + watched.read_bytes()


def test_a_replaced_answer_and_a_skipped_blocks_draft_are_gone(tmp_path, home):
    path = take_part(study := asking(tmp_path, SAFE, FUN), "A", "a secret", "another secret")
    with closing((enrolment := StudyWriter.resume(study, path)).log):
        enrolment.answer(0, SAFE, None, 1)
        enrolment.answer(1, FUN, "4", 1)
        enrolment.keep_draft(0, "a third secret")
        enrolment.complete(skipped=True)
    assert [given.answer for given in read_session(path).answers.values()] == [None, "4"]
    assert not any(b"secret" in file.read_bytes() for file in home.glob("sessions/*"))


@pytest.fixture
def exported(tmp_path, home):
    paths = [take_part(asking(tmp_path, SAFE), who, f"said by {who}") for who in "AB"]
    for path in paths:
        export([path], "jsonl", home / "exports" / f"{path.stem}-at-1" / "events.jsonl")
    return paths


def test_withdrawal_removes_exports_however_they_were_packed(exported, home):
    (gone, stays), exports = exported, home / "exports"
    folder = exports / f"{gone.stem}-at-1"
    shutil.make_archive(folder, "zip", folder)
    shutil.copytree(folder, exports / "old" / f"Copy of {folder.name}")
    with ZipFile(exports / "Archive.zip", "w") as archive:
        for file in exports.glob("*/events.jsonl"):
            archive.write(file, file.relative_to(exports))
    (exports / "empty.zip").touch()
    (folder / "events.jsonl").chmod(0o400)
    folder.chmod(0o500)
    assert delete_session(gone) == 1
    files = [file for file in home.rglob("*") if file.is_file()]
    assert not any(gone.stem in str(x) or b"said by A" in x.read_bytes() for x in files)
    assert sum(b"said by B" in file.read_bytes() for file in files) == 3
    with ZipFile(exports / "Archive.zip") as archive:
        assert b"said by B" in archive.read(f"{stays.stem}-at-1/events.jsonl")


def test_an_export_that_is_in_use_is_named_and_holds_up_nothing(exported, monkeypatch):
    def unlink(path, missing_ok=False, really=Path.unlink):
        if path.name == "events.jsonl":
            raise PermissionError(13, "in use")
        really(path, missing_ok)

    monkeypatch.setattr(Path, "unlink", unlink)
    with pytest.raises(StorageError, match=r"by hand: .*events.jsonl \(in use\)"):
        delete_session(exported[0])
    assert [path.exists() for path in exported] == [False, True]
