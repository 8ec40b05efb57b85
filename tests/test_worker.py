import os
import signal
import sys
from contextlib import closing

import pytest
import zmq
from driving import KILL
from msgspec.structs import replace
from waiting import wait_for

from rirl.agents.catalog import plan
from rirl.agents.remote import client, messages
from rirl.agents.remote.casting import player_named
from rirl.agents.remote.client import Status, Worker
from rirl.agents.remote.messages import PlanJob, PlayJob
from rirl.agents.specs.errors import RirlError
from rirl.agents.specs.players import File, PolicySpec, digest_of
from rirl.agents.specs.worlds import Query
from rirl.agents.worker import jobs

QUICK = PlanJob(Query("bandit", 0, 0, (0.0,) * 10))
SLOW = PlanJob(Query("freeway", 0, 0, (0.0,) * 6))


@pytest.fixture
def worker():
    with closing(Worker()) as worker:
        wait_for(lambda: worker.poll() or worker.status is Status.READY)
        yield worker


def test_a_plan_arrives_whole(worker):
    assert worker.finish(worker.submit(SLOW)).offer == plan(SLOW.query)


def test_a_bad_job_fails_alone(worker):
    with pytest.raises(RirlError, match="unknown world 'mars'"):
        worker.finish(worker.submit(PlanJob(Query("mars", 0, 0, ()))))
    assert worker.finish(worker.submit(QUICK)).offer.number == 0


def test_ping_and_cancel_answer_while_a_job_runs(worker):
    with closing(worker.process.connect()) as socket:
        for request in (
            messages.Submit(1, SLOW),
            messages.Submit(2, SLOW),
            messages.Cancel(2),
            messages.Ping(),
        ):
            socket.send(messages.encode(request))
        first, second, third = (messages.REPLIES.decode(socket.recv()) for _ in range(3))
    assert isinstance(first, messages.Pong)
    assert isinstance(second, messages.Done)
    assert third == messages.Failed(2, "cancelled")


def test_a_killed_worker_is_replaced_and_its_job_done(worker):
    ticket, first = worker.submit(SLOW), worker.process.pid
    os.kill(first, KILL)
    assert worker.finish(ticket).offer.plans
    assert worker.process.pid != first


@pytest.mark.skipif(sys.platform == "win32", reason="no SIGSTOP")
def test_a_frozen_worker_is_replaced(worker, monkeypatch):
    os.kill(frozen := worker.process.pid, signal.SIGSTOP)
    ticket = worker.submit(QUICK)
    with monkeypatch.context() as patch:  # its successor may take longer than this to start
        patch.setattr(client, "PATIENCE_SECONDS", 2.5)
        wait_for(lambda: worker.poll() or worker.process.pid != frozen)
    assert worker.finish(ticket).offer.plans


def test_a_worker_that_keeps_dying_is_given_up(worker):
    ticket = worker.submit(SLOW)
    with pytest.raises(RirlError, match="died 4 times"):
        worker.finish(ticket, lambda: worker.process.alive and os.kill(worker.process.pid, KILL))
    assert worker.finish(worker.submit(QUICK)).offer.plans


@pytest.mark.parametrize("knows_the_workers_key", [False, True])
def test_a_client_without_the_key_gets_nothing(worker, knows_the_workers_key):
    with zmq.Context.instance().socket(zmq.DEALER) as stranger:
        stranger.linger = 0
        if knows_the_workers_key:
            stranger.curve_serverkey = worker.process.link.worker_public.encode()
            stranger.curve_publickey, stranger.curve_secretkey = zmq.curve_keypair()
        stranger.connect(worker.process.address)
        stranger.send(messages.encode(messages.Ping()), zmq.NOBLOCK)
        assert not stranger.poll(500)
    assert worker.finish(worker.submit(QUICK)).offer.plans


def test_malformed_messages_leave_it_serving(worker):
    with closing(worker.process.connect()) as socket:
        for body in (b"", b"\xc1\xff", messages.encode({"type": "Submit"})):
            socket.send(body)
            assert "cannot read" in messages.REPLIES.decode(socket.recv()).cause
    assert worker.finish(worker.submit(QUICK)).offer.plans


def test_oversized_and_out_of_order_messages_leave_it_serving(worker):
    unsent = PlayJob(PolicySpec("it", "pong", "ale", "dqn", (File(b"never sent"),)), ())
    with closing(worker.process.connect()) as socket:
        socket.send(messages.encode(messages.Cancel(7)))
        socket.send(messages.encode(messages.Submit(7, unsent), enc_hook=digest_of))
        assert messages.REPLIES.decode(socket.recv()) == messages.Missing()
        socket.send(messages.encode(messages.Pong(2)))
        assert "cannot read" in messages.REPLIES.decode(socket.recv()).cause
        socket.send(bytes(messages.MAX_MESSAGE_BYTES + 1))
        assert not socket.poll(500)
    assert worker.finish(worker.submit(QUICK)).offer.plans


def test_a_job_cannot_name_code_that_the_worker_was_not_started_with(worker, tmp_path):
    (tmp_path / "own.py").write_text(f"open({str(tmp_path / 'ran')!r}, 'w')")
    with pytest.raises(RirlError, match="was not started with"):
        worker.finish(worker.submit(PlayJob(player_named(f"py:{tmp_path}/own.py:f", "pong"), ())))
    assert not (tmp_path / "ran").exists()


def test_only_a_plan_that_may_spread_hires_spare_cores(monkeypatch):
    monkeypatch.setattr(jobs.SPARE_CORES, "hire", (hired := []).append)
    monkeypatch.setattr(jobs, "plan", lambda query: None)
    for job in (SLOW, replace(QUICK, spread=True), replace(SLOW, spread=True)):
        jobs.run_job(job, lambda _: None)
    assert hired == ["freeway"]
