"""The bundled agents, states of their play, and the devices that this machine has."""

from functools import cache

import pytest
import torch

from rirl.agents.atari.starts import Purpose, starts
from rirl.agents.deep.agent import load_agent
from rirl.agents.deep.devices import pick_device
from rirl.agents.remote.casting import player_named
from rirl.agents.robustness.rollout import rollout

DEVICES = [
    "cpu",
    pytest.param("cuda", marks=pytest.mark.skipif(not torch.cuda.is_available(), reason="no CUDA")),
    pytest.param(
        "mps", marks=pytest.mark.skipif(not torch.backends.mps.is_available(), reason="no MPS")
    ),
]


def agent(name, device="cpu", **options):
    return load_agent(player_named(str(name), **options), pick_device(device))


@cache
def states_of(name):
    """Eight of them, in [0, 1]."""
    steps = rollout(agent(name), starts(Purpose.PROBING, 0, 1), max_frames=1000)
    return torch.cat([step.observations for step in steps])[::20][:8] / 255
