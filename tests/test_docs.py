import re
import shutil
import subprocess
import sys

import pytest
from conftest import ROOT

from rirl.agents.worlds.map_files import read_boards
from rirl.human.sessions.rewards import load_reward

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", page.read_text(encoding="utf-8"), re.DOTALL)


@pytest.mark.parametrize("page", [p for p in PAGES if blocks(p, "python")], ids=lambda p: p.name)
def test_python_examples_run(page, tmp_path, freeway_session, home):
    (home / "sessions").mkdir(parents=True)
    shutil.copy(freeway_session, home / "sessions")
    load_reward(freeway_session).save(tmp_path / "careful.json")
    for code in blocks(page, "python"):
        done = subprocess.run(
            [sys.executable, "-c", code], cwd=tmp_path, capture_output=True, text=True
        )
        assert done.returncode == 0, done.stderr


def test_the_example_map_reads(tmp_path):
    (tmp_path / "map.txt").write_text(blocks(ROOT / "docs" / "grids.md", "text")[0])
    assert [board.slip for board in read_boards(tmp_path / "map.txt")] == [0.1, 0]


def test_links_lead_somewhere():
    links = [
        (page, to)
        for page in PAGES
        for to in re.findall(r"\]\(([^)#]+)", page.read_text(encoding="utf-8"))
    ]
    assert [to for page, to in links if not (page.parent / to).exists()] == []
