import subprocess
import sys

from conftest import ROOT


def test_a_kill_in_each_activity_loses_nothing():
    command = [sys.executable, ROOT / "benchmarks" / "kills.py", "4"]
    done = subprocess.run(command, capture_output=True, text=True, timeout=200)
    assert done.stdout.startswith("4 kills"), done.stderr
