"""Whatever lies in the sessions folder is listed, and is read or refused in one line."""

import json
import random
import shutil
import sqlite3
from collections import Counter
from contextlib import closing, suppress

import pytest
from conftest import ROOT
from test_studies import study_in
from test_study_pooling import SAFE, asking, take_part

from rirl.agents.specs.errors import InputError, RirlError
from rirl.human.exports import export
from rirl.human.exports.jsonl import import_sessions
from rirl.human.sessions.listing import describe
from rirl.human.sessions.selection import sessions_named
from rirl.human.sessions.verify import verify
from rirl.human.store import log
from rirl.human.store.deleting import delete_session
from rirl.human.store.folder import session_paths
from rirl.human.store.state import is_watch
from rirl.human.studies.writer import StudyWriter

FIXTURES = ROOT / "tests" / "fixtures"
DEEP = "[" * 50_000 + "]" * 50_000
ODD = {int: [-1, 0, 99, 10**30], float: [-1e308, 1e308], str: ["", "?"], list: [[]], dict: [{}]}


def mutated(value, rng):
    """One part of it becomes another of the same type."""
    if isinstance(value, dict | list) and value and rng.random() < 0.85:
        key = rng.choice(list(value) if isinstance(value, dict) else range(len(value)))
        value[key] = mutated(value[key], rng)
        return value
    return rng.choice(ODD.get(type(value), [None, True]))


def spoil(path, rng):
    with closing(sqlite3.connect(path)) as database, database:
        rows = database.execute("SELECT * FROM events").fetchall()
        number, time, body = rng.choice([rows[0], rng.choice(rows)])
        if (way := rng.random()) < 0.1:
            time = rng.choice([-1e18, 1e18, float("inf"), "soon"])
        else:
            body = rng.choice(rows)[2] if way < 0.2 else json.dumps(mutated(json.loads(body), rng))
        database.execute("REPLACE INTO events VALUES (?, ?, ?)", (number, time, body))


@pytest.mark.parametrize("name", ["garden", "freeway", "pong", "watch", "participant"])
def test_a_mutated_session_is_listed_and_then_read_or_refused(name, tmp_path):
    rng, kinds = random.Random(0), Counter()
    for n in range(40):
        shutil.copy(FIXTURES / f"format-1-{name}.sqlite", path := tmp_path / "s.sqlite")
        spoil(path, rng)
        kinds[describe(path).kind] += 1
        with suppress(RirlError):
            export([path], "csv", tmp_path / str(n))
        if name in ("garden", "participant"):
            with suppress(RirlError):
                verify(path)
    assert 0 < kinds["damaged"] < 40


def test_what_is_no_file_or_has_gone_is_survived(home):
    (folder := home / "sessions" / "folder.sqlite").mkdir(parents=True)
    with suppress(OSError):  # Windows may allow no links
        (home / "sessions" / "link.sqlite").symlink_to(home / "nowhere")
    assert session_paths() == [folder]
    for path in (folder, home / "sessions" / "gone.sqlite"):
        assert (describe(path).kind, is_watch(path)) == ("damaged", False)
    delete_session(folder)
    assert session_paths() == []


def test_deep_nesting_gets_one_line(tmp_path):
    path = take_part(asking(tmp_path, SAFE), "A")
    export([path], "jsonl", file := tmp_path / "a.jsonl")
    with closing(sqlite3.connect(path)) as database, database:
        nest = '"design":{', f'"design":{{"x":{DEEP},'
        database.execute("UPDATE events SET body = replace(body, ?, ?)", nest)
    assert describe(path).kind == "damaged"
    file.write_text(file.read_text().replace(*nest))
    with pytest.raises(InputError, match="line 1 is nested too deeply"):
        import_sessions(file)
    for text in (f"name = {DEEP}", f"name{'.a' * 2000} = 1"):
        with pytest.raises(InputError, match="nested too deeply"):
            study_in(tmp_path, text)


def test_a_locked_session_is_not_damaged_and_keeps_its_place(tmp_path, monkeypatch):
    monkeypatch.setattr(log, "LOCK_SECONDS", 0.01)
    path = take_part(study := asking(tmp_path, SAFE), "A")
    with closing(sqlite3.connect(path)) as other:
        other.execute("BEGIN EXCLUSIVE")
        assert describe(path).kind == "locked"
        for attempt in (
            lambda: verify(path),
            lambda: sessions_named(["study:s"], print),
            lambda: StudyWriter.begin(study, "B"),
        ):
            with pytest.raises(log.LockedError, match="is locked by another program"):
                attempt()
    assert describe(path).kind == "participant"
