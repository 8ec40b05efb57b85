"""Choosing a device, and sharing one. The faulty card and MPS are simulated on the CPU."""

import socket
from concurrent.futures import ThreadPoolExecutor
from itertools import pairwise
from threading import Event, current_thread

import pytest
import torch
from driving import wait_for
from links import serving

from rirl.agents.atari.starts import Purpose, starts
from rirl.agents.deep import devices
from rirl.agents.remote import messages
from rirl.agents.remote.casting import player_named
from rirl.agents.remote.links import connect, reachable, read_link
from rirl.agents.specs.errors import CancelledError, InputError, RirlError
from rirl.agents.specs.policies import TrainConfig, recipe_for
from rirl.agents.worker import computing
from rirl.agents.worker.jobs import run_job
from rirl.agents.worker.turns import Turns
from rirl.app.commands import doctor


@pytest.fixture
def pretend(monkeypatch):
    """Makes torch find a device that cannot run a kernel."""

    def fail(kind):
        raise RuntimeError("CUDA error: no kernel image is available\nFor debugging consider")

    def forget():
        devices.fault_of.cache_clear()
        devices.best_device.cache_clear()

    forget()
    monkeypatch.setattr(devices, "run_kernels", fail)
    yield lambda found: monkeypatch.setattr(devices, "is_present", lambda kind: kind == found)
    forget()


def test_a_card_that_runs_no_kernel_is_passed_over_with_the_reason(pretend, caplog):
    pretend("cuda")
    assert devices.pick_device().type == "cpu"
    assert "no kernel image" in caplog.text
    with pytest.raises(InputError, match=r"cannot run on it: CUDA error: no kernel .* available$"):
        devices.pick_device("cuda")
    with pytest.raises(RirlError, match="no kernel image is available; using the cpu"):
        doctor.device()


def test_the_trial_kernels_run_on_a_sound_device_and_fail_on_one_that_computes_nothing():
    assert devices.fault_of("cpu") == ""
    assert "cannot run on it" in devices.fault_of("meta")


def test_on_mps_play_and_training_take_turns(pretend, monkeypatch):
    pretend("mps")
    events, training, played = [], Event(), Event()
    turns = Turns(lambda: events.append("settled"), seconds=0)
    monkeypatch.setattr(computing, "MPS", turns)
    convolve = torch.conv2d

    def noted(*arguments):
        events.append(current_thread().name)
        return convolve(*arguments)

    def report_training(_):
        if not training.is_set():
            training.set()
            wait_for(lambda: turns.waiting)
        if played.is_set():
            raise CancelledError

    monkeypatch.setattr(torch, "conv2d", noted)
    order = TrainConfig(
        recipe=recipe_for("dqn", "pong", 10**6, replay=4096, environments=1), length=10**6
    )
    begins = tuple(starts(Purpose.EVALUATION, 0, 1))
    play = messages.PlayJob(player_named("pong-dqn"), begins, max_frames=600)
    with ThreadPoolExecutor(1) as pool:
        trained = pool.submit(run_job, messages.TrainJob(order), report_training)
        try:
            wait_for(training.is_set)
            (game,) = run_job(play, lambda _: None).games
        finally:
            played.set()
        with pytest.raises(CancelledError):
            trained.result()
    assert all(one == other or "settled" in (one, other) for one, other in pairwise(events))
    users = [event for event in events if event != "settled"]
    assert sum(one != other for one, other in pairwise(users)) > game.tally.steps > 20
    with turns.taken():  # neither job has kept it
        assert not turns.waiting


def has_ipv6_loopback():
    try:
        socket.create_server(("::1", 0), family=socket.AF_INET6).close()
    except OSError:
        return False
    return True


@pytest.mark.skipif(not has_ipv6_loopback(), reason="no IPv6 loopback")
def test_a_worker_answers_on_an_ipv6_address(tmp_path):
    with serving(tmp_path / "link.json", "[::1]:*"):
        link = read_link(tmp_path / "link.json")
        assert link.address.startswith("tcp://[::1]:")
        with connect(link) as dealer:
            dealer.send(messages.encode(messages.Ping(7)))
            wait_for(lambda: dealer.poll(100))
            assert messages.REPLIES.decode(dealer.recv()).serial == 7
    assert reachable("tcp://[::]:5577") == f"tcp://{socket.gethostname()}:5577"
