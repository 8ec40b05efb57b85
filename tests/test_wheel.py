"""The built wheel, installed away from the checkout and with no package index."""

import json
import os
import shutil
import subprocess
import sys

from conftest import ROOT

WATCH = """
from contextlib import closing
import sys

# So that the checkout, which is installed as editable, cannot fill a gap in the wheel.
sys.meta_path[:] = [x for x in sys.meta_path if "editable" not in x.__module__]
import rirl.assets
from rirl.app.scenes.watch.scenario import Scenario
from rirl.app.ui.window import Window

assert all(getattr(rirl, name) for name in rirl.__all__)
print(rirl.assets.FOLDER)
with closing(Window()) as window:
    window.open(scene := Scenario(window))
    while len(scene.live.timeline.tracks[1].moments) < 3:
        window.tick()
        assert scene.live.timeline.playback.playing  # a failure would pause it
"""


def test_it_teaches_watches_and_exports_from_its_own_files(tmp_path):
    source, site = tmp_path / "source", tmp_path / "site"
    for name in ("agents", "app", "assets", "human"):
        shutil.copytree(ROOT / name, source / name, ignore=shutil.ignore_patterns("__pycache__"))
    for name in ("pyproject.toml", "README.md", "LICENSE"):
        shutil.copy(ROOT / name, source)
    pip = [sys.executable, "-m", "pip", "install", "--quiet", "--no-index", "--no-deps"]
    subprocess.run([*pip, "--no-build-isolation", "--target", site, source], check=True)
    shutil.rmtree(source)
    assert (site / "rirl" / "py.typed").exists()

    def run(*words):
        environment = os.environ | {"PYTHONPATH": str(site), "PYGAME_HIDE_SUPPORT_PROMPT": "1"}
        command = [sys.executable, *map(str, words)]
        return subprocess.check_output(
            command, cwd=tmp_path, env=environment, text=True, timeout=120
        )

    rirl = "-m", "rirl.app.cli"
    assert run("-c", WATCH).strip() == str(site / "rirl" / "assets")
    assert "is ready" in run(*rirl, "study", "example")
    taught = json.loads(run(*rirl, "simulate", "garden", "--json"))["session"]
    run(*rirl, "export", taught, "--format", "html", "--out", "report.html")
    assert "data:image/png" in (tmp_path / "report.html").read_text(encoding="utf-8")
    shipped = {
        path.relative_to(ROOT) for path in (ROOT / "assets").rglob("*.*") if path.suffix != ".pyc"
    }
    assert [path for path in shipped if not (site / "rirl" / path).exists()] == []
