import sys

from waiting import run

PROGRAM = """
import torch
import rirl

module = torch.nn.Sequential(torch.nn.Flatten(), torch.nn.Linear(4 * 84 * 84, 6))
rirl.evaluate(module, game="pong", episodes=1, frames=100)
rirl.simulate("pong", tasks=1, workers=1)
rirl.simulate("freeway", tasks=1, workers=1)
"""


def test_a_program_that_used_torch_and_the_emulator_ends_in_silence():
    done = run([sys.executable, "-c", PROGRAM])
    assert (done.returncode, done.stderr) == (0, "")
