import sys

from conftest import ROOT
from waiting import run


def test_a_kill_in_each_activity_loses_nothing():
    command = [sys.executable, ROOT / "benchmarks" / "kills.py", "4"]
    done = run(command)
    assert done.stdout.startswith("4 kills"), done.stderr
