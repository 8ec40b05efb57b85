import json
import os
import shutil
import subprocess
import sysconfig
from contextlib import closing
from pathlib import Path

import pytest
from hypothesis import settings
from waiting import run

os.environ |= {"SDL_VIDEODRIVER": "dummy", "SDL_AUDIODRIVER": "dummy"}
os.environ["OMP_NUM_THREADS"] = "1"  # a thread pool crawls when a worker competes for the cores
settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("seeded")

RIRL = shutil.which("rirl", path=sysconfig.get_path("scripts"))
ROOT = Path(__file__).parent.parent
OUTSIDE_DATA = ROOT.parent / "shared" / "data"


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    monkeypatch.setenv("RIRL_HOME", str(tmp_path / "home"))
    return tmp_path / "home"


class Command:
    """The installed `rirl`, run as a user runs it."""

    def __call__(self, *arguments, **options):
        return run([RIRL, *map(str, arguments)], **options)

    def json(self, *arguments):
        done = self(*arguments, "--json")
        assert done.returncode == 0, done.stderr
        return json.loads(done.stdout)

    def refusal(self, *arguments, **options):
        done = self(*arguments, **options)
        assert (done.returncode, done.stdout) == (2, ""), done.stderr
        assert len(done.stderr.splitlines()) == 1, done.stderr
        return done.stderr


@pytest.fixture
def rirl():
    return Command()


@pytest.fixture
def screen(monkeypatch):
    """A virtual X screen. Name it before `driver`, and that window opens on it."""
    if not all(map(shutil.which, ("Xvfb", "xdotool", "setxkbmap"))):
        pytest.skip("needs Xvfb, xdotool and setxkbmap")
    import pygame

    pygame.display.quit()  # an earlier test may have left SDL on its dummy driver
    command = ["Xvfb", "-displayfd", "1", "-screen", "0", "1280x800x24", "-noreset"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as server:
        monkeypatch.setenv("DISPLAY", f":{int(server.stdout.readline())}")
        monkeypatch.delenv("SDL_VIDEODRIVER")
        monkeypatch.delenv("WAYLAND_DISPLAY", raising=False)
        yield
        server.terminate()


@pytest.fixture
def driver():
    from driving import Driver

    driver = Driver()
    with closing(driver.window):
        yield driver


@pytest.fixture(scope="session")
def freeway_session(tmp_path_factory):
    """Three tasks taught by a simulated dancer. Copy the file before changing it."""
    from rirl.human.teach.settings import TeachSettings
    from rirl.human.teach.simulated import simulate
    from rirl.human.teach.writer import TeachWriter

    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("RIRL_HOME", str(tmp_path_factory.mktemp("taught")))
        teaching = TeachWriter.begin(TeachSettings(tasks=3, seed=1, role="dancer", simulated=True))
        with closing(teaching.log):
            list(simulate(teaching))
    assert teaching.state.corrections
    return teaching.log.path
