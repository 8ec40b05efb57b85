"""The installed program in a window on a virtual screen, with real key presses and kill -9."""

import os
import subprocess
import time
from pathlib import Path

import psutil
import pytest
from conftest import RIRL
from driving import xdotool
from waiting import wait_for

from rirl.agents.specs.tapes import FRAME_RATE, UP
from rirl.human.sessions.kinds import read_session
from rirl.human.sessions.verify import verify
from rirl.human.store.folder import session_paths
from rirl.human.teach.state import Phase


@pytest.fixture
def launch(monkeypatch, home, screen):
    started = []
    monkeypatch.setenv("SDL_AUDIODRIVER", "no-such-card")
    home.mkdir()
    (home / "preferences.json").write_text('{"guide_seen": true}')

    def launch(*arguments):
        started.append(subprocess.Popen([RIRL, *arguments]))
        return started[-1]

    yield launch
    for process in reversed(started):
        process.terminate()
        process.wait()


def lesson():
    return read_session(session_paths()[0])


def press_until(key, condition):
    due = 0.0

    def pressed():
        nonlocal due
        if not (done := condition()) and time.monotonic() > due:
            xdotool("key", key)
            due = time.monotonic() + 0.3
        return done

    wait_for(pressed)


def running(pid):
    stat = Path(f"/proc/{pid}/stat")
    return stat.exists() and stat.read_text(encoding="utf-8").split()[2] != "Z"


def test_kill_9_in_mid_demonstration_loses_no_verdict_and_the_session_resumes(launch):
    window = launch("teach", "freeway", "--role", "courier", "--seed", "1")
    wait_for(session_paths)
    press_until("Return", lambda: lesson().rounds)
    press_until("f", lambda: lesson().phase is Phase.DEMONSTRATING)
    verdicts = [done.judged for done in lesson().rounds]
    xdotool("keydown", "Up")
    wait_for(lambda: len(lesson().attempt.played) >= 2)
    (worker,) = (
        Path(f"/proc/{window.pid}/task/{window.pid}/children").read_text(encoding="utf-8").split()
    )
    window.kill()
    xdotool("keyup", "Up")
    wait_for(lambda: not running(worker), seconds=10)

    saved = lesson()
    assert [done.judged for done in saved.rounds] == verdicts
    assert all(0 < part.end - part.start < FRAME_RATE for part in saved.attempt.played)
    assert set(saved.attempt.played[-1].inputs) == {UP}
    assert verify(session_paths()[0]).ok

    resumed = psutil.Process(launch("teach", "--resume", "last").pid)
    count = len(saved.attempt.played)
    wait_for(lambda: any(file.path.endswith(".lock") for file in resumed.open_files()))
    xdotool("key", "p")
    wait_for(lambda: lesson().phase is Phase.COMPARING)
    assert lesson().attempt.played[:count] == saved.attempt.played
    assert verify(session_paths()[0]).ok


def test_no_display_is_named(rirl):
    hidden = ("DISPLAY", "WAYLAND_DISPLAY", "XDG_RUNTIME_DIR", "SDL_VIDEODRIVER")
    bare = {name: value for name, value in os.environ.items() if name not in hidden}
    assert "no display" in rirl.refusal(env=bare)
