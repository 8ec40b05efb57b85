import os
import signal
from contextlib import closing

import pytest
import zmq
from driving import wait_for

from rirl.agents.catalog import plan
from rirl.agents.remote import client, messages
from rirl.agents.remote.client import Status, Worker
from rirl.agents.remote.messages import PlanJob
from rirl.agents.specs.errors import RirlError
from rirl.agents.specs.worlds import Query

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
    os.kill(first, signal.SIGKILL)
    assert worker.finish(ticket).offer.plans
    assert worker.process.pid != first


def test_a_frozen_worker_is_replaced(worker, monkeypatch):
    monkeypatch.setattr(client, "PATIENCE_SECONDS", 2.5)
    os.kill(worker.process.pid, signal.SIGSTOP)
    assert worker.finish(worker.submit(QUICK)).offer.plans


def test_a_worker_that_keeps_dying_is_given_up(worker):
    ticket = worker.submit(SLOW)
    with pytest.raises(RirlError, match="died 4 times"):
        worker.finish(
            ticket, lambda: worker.process.alive and os.kill(worker.process.pid, signal.SIGKILL)
        )
    assert worker.finish(worker.submit(QUICK)).offer.plans


@pytest.mark.parametrize("knows_the_workers_key", [False, True])
def test_a_client_without_the_key_gets_nothing(worker, knows_the_workers_key):
    with zmq.Context.instance().socket(zmq.DEALER) as stranger:
        stranger.linger = 0
        if knows_the_workers_key:
            stranger.curve_serverkey = worker.process._worker_public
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
