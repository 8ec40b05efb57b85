import csv
import json
import os
import sqlite3
import subprocess
import sys
import tomllib
from contextlib import closing

import pytest
from conftest import ROOT

from rirl.human.exports.sheets import inert
from rirl.human.sessions.kinds import read_session
from rirl.human.store.log import read_log


def test_simulate_is_logged_listed_and_verified(rirl):
    taught = rirl.json("simulate", "bandit", "--tasks", 80, "--seed", 2)
    untaught = rirl.json("simulate", "bandit", "--tasks", 80, "--seed", 2, "--learner", "none")
    assert taught["truth"] == untaught["truth"]
    assert not any(untaught["estimate"])
    assert 0 < 2 * taught["mistakes"] < untaught["mistakes"]
    assert [row["session"] for row in rirl.json("sessions")] == [
        untaught["session"],
        taught["session"],
    ]
    assert rirl.json("verify", taught["session"])["ok"] is True


def test_exports_hold_what_the_log_holds(rirl, freeway_session, tmp_path):
    for kind in ("jsonl", "csv"):
        rirl.json("export", freeway_session, "--format", kind, "--out", tmp_path / kind)
    lines = [
        json.loads(line) for line in (tmp_path / "jsonl").read_text(encoding="utf-8").splitlines()
    ]
    assert [line["number"] for line in lines] == [
        entry.number for entry in read_log(freeway_session)
    ]

    def table(name):
        return list(
            csv.DictReader(
                (tmp_path / "csv" / f"{name}.csv").read_text(encoding="utf-8").splitlines()
            )
        )

    lesson = read_session(freeway_session)
    assert [row["verdict"] for row in table("rounds")] == [r.judged.verdict for r in lesson.rounds]
    assert [float(row["estimate"]) for row in table("beliefs")[-6:]] == list(lesson.belief.centre)
    played = [part for done in lesson.rounds for part in done.attempt.played]
    assert len(table("inputs")) == sum(len(part.inputs) for part in played)

    before = (tmp_path / "jsonl").read_bytes()
    assert "already exists" in rirl.refusal(
        "export", freeway_session, "--format", "jsonl", "--out", tmp_path / "jsonl"
    )
    assert (tmp_path / "jsonl").read_bytes() == before


def test_greek_letters_survive_a_pipe_of_windows_encoding(rirl):
    windows = os.environ | {"PYTHONIOENCODING": "cp1252"}
    assert "κ" in rirl("evaluate", "--help", env=windows).stdout


def test_text_stays_text_in_spreadsheets():
    assert [inert(cell) for cell in ("=1+1", "@x", "fine", -1.5)] == ["'=1+1", "'@x", "fine", -1.5]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("simulate frogs", "unknown world, game or map file 'frogs'"),
        ("teach freeway --role pirate", "unknown role 'pirate'"),
        ("simulate bandit --learner best", "unknown learner"),
        ("simulate bandit --tasks 0", "tasks must be from 1"),
        ("simulate bandit --noise nan", "noise must be"),
        ("simulate bandit --tasks many", "--tasks"),
        ("play pnog", "did you mean pong"),
        ("verify nothing", "no session 'nothing'"),
        ("frobnicate", "No such command"),
    ],
)
def test_bad_input_gets_one_line(rirl, home, arguments, cause):
    assert cause in rirl.refusal(*arguments.split())
    assert not home.exists()


def test_an_unwritable_data_folder_is_named(rirl, home):
    home.write_text("a file where the folder should be")
    assert f"cannot write {home}" in rirl.refusal("simulate", "bandit")
    assert f"cannot write {home}" in rirl.refusal("teach", "--simulated", "--role", "dancer")


def without_event_3(path):
    with closing(sqlite3.connect(path)) as database, database:
        database.execute("DELETE FROM events WHERE number = 3")


@pytest.mark.parametrize(
    "damage",
    [
        lambda path: path.write_bytes(path.read_bytes()[:9000]),
        lambda path: path.write_bytes(b""),
        lambda path: path.write_bytes(path.read_bytes().replace(b'"verdict"', b'"ver\xffict"')),
        without_event_3,
    ],
)
def test_a_damaged_session_is_named_and_hides_no_other(rirl, freeway_session, home, damage):
    (home / "sessions").mkdir(parents=True)
    for name in ("sound", "broken"):
        (home / "sessions" / f"{name}.sqlite").write_bytes(freeway_session.read_bytes())
    damage(home / "sessions" / "broken.sqlite")
    assert "broken.sqlite is damaged" in rirl.refusal("verify", "broken")
    assert "is damaged" in rirl.refusal(
        "export", "sound", "broken", "--format", "csv", "--out", home / "out"
    )
    assert not (home / "out").exists()
    assert [row["kind"] for row in rirl.json("sessions")] == ["damaged", "simulated"]


def test_doctor_tries_everything(rirl):
    checks = rirl.json("doctor")["checks"]
    assert {"data_folder", "display", "sound", "worker", "device"} <= checks.keys()
    assert all(check["ok"] for check in checks.values())


def test_the_window_loads_neither_torch_nor_cv2():
    probe = "import sys, rirl.app.cli, rirl.app.commands.windows; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", probe], text=True).split()
    assert "pygame" in loaded
    assert not {"torch", "cv2"} & set(loaded)


def test_every_package_is_listed_for_the_wheel():
    listed = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["tool"][
        "setuptools"
    ]["packages"]
    folders = {
        ".".join(("rirl", *file.parent.relative_to(ROOT).parts))
        for top in ("agents", "app", "assets", "human")
        for file in (ROOT / top).rglob("*.py")
    }
    assert folders - {"rirl.app.library"} == set(listed) - {"rirl"}  # one is mapped to the other
