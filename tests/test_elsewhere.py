"""Work on a remote worker, and on a Dask cluster."""

import os
import sys
from contextlib import closing

import pytest
from distributed import LocalCluster
from driving import KILL
from links import Proxy, serving
from waiting import wait_for

from rirl.agents.atari.starts import Purpose, starts
from rirl.agents.deep.policy import TrainedPolicy
from rirl.agents.remote import client
from rirl.agents.remote.casting import attack_named, player_named
from rirl.agents.remote.client import Status, Worker
from rirl.agents.remote.links import read_link
from rirl.agents.remote.messages import GamesPlayed, PlanJob, PlayJob
from rirl.agents.specs.errors import RirlError
from rirl.agents.specs.worlds import Query
from rirl.agents.worker.cluster import ClusterPool
from rirl.agents.worker.jobs import run_job
from rirl.human.analysis import open_sessions

QUICK = PlanJob(Query("bandit", 0, 0, (0.0,) * 10))


def short_games(count):
    player, attack = player_named("pong-iq"), attack_named("direction", 4)
    return [
        PlayJob(player, (start,), attack, 900) for start in starts(Purpose.EVALUATION, 0, count)
    ]


def test_a_lost_link_is_shown_and_the_job_is_done_once_it_is_back(tmp_path, monkeypatch):
    (job,), link = short_games(1), tmp_path / "link.json"
    monkeypatch.setattr(client, "LOST_SECONDS", 1)
    with serving(link):
        assert sys.platform == "win32" or link.stat().st_mode & 0o77 == 0
        proxy = Proxy(link, delay=0.05)
        monkeypatch.setenv("RIRL_WORKER", str(proxy.link))
        with closing(Worker()) as worker:
            worker.finish(worker.submit(QUICK))
            ticket = worker.submit(job)
            proxy.cut()  # with the policy on its way
            wait_for(lambda: worker.poll() or worker.status is Status.LOST)
            proxy.open = True
            assert worker.finish(ticket) == run_job(job, lambda _: None)
            wait_for(lambda: worker.poll() or worker.status is Status.READY)


def test_a_restarted_worker_keeps_its_link_and_another_version_is_named(tmp_path, monkeypatch):
    monkeypatch.setenv("RIRL_WORKER", str(link := tmp_path / "link.json"))
    with serving(link):
        worker = Worker()
        worker.finish(worker.submit(QUICK))
    ticket = worker.submit(QUICK)
    with closing(worker), serving(link, read_link(link).address.removeprefix("tcp://")):
        assert worker.finish(ticket).offer.plans
        monkeypatch.setattr(client, "VERSION", "9.9")
        with (
            closing(Worker()) as newer,
            pytest.raises(RirlError, match=r"runs rirl 0\.\d.*is rirl 9\.9"),
        ):
            newer.finish(newer.submit(QUICK))


def test_another_workers_link_gets_no_answer(tmp_path, monkeypatch, rirl):
    monkeypatch.setattr(client, "FIRST_ANSWER_SECONDS", 1)
    monkeypatch.setenv("RIRL_WORKER", str(old := tmp_path / "old.json"))
    with serving(old):
        address = read_link(old).address.removeprefix("tcp://")
    with serving(tmp_path / "new.json", address), closing(Worker()) as worker:
        with pytest.raises(RirlError, match="no answer from the worker"):
            worker.finish(worker.submit(QUICK))
        assert "in use" in rirl.refusal("worker", "--link", old, "--listen", address)
    assert "no link file" in rirl.refusal(
        "evaluate", "pong-iq", "--worker", __file__.replace("test_elsewhere", "links")
    )


def test_a_cluster_gives_the_local_results_also_when_a_worker_is_killed(rirl):
    jobs, found = short_games(6), {}
    cluster = LocalCluster(
        n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None
    )
    with cluster, closing(ClusterPool(cluster.scheduler_address)) as pool:
        for place, played in pool.each(jobs):
            if not found:
                os.kill(cluster.workers[0].pid, KILL)
            found[place] = played
        runs = "simulate", "grid", "--tasks", 4, "--runs", 2, "--seed", 5
        there, here = rirl.json(*runs, "--cluster", cluster.scheduler_address), rirl.json(*runs)
    assert all(isinstance(played, GamesPlayed) for played in found.values())
    assert found == {place: run_job(job, lambda _: None) for place, job in enumerate(jobs)}
    alone = rirl.json("simulate", "grid", "--tasks", 4, "--seed", 6)
    assert there[1]["estimate"] == here[1]["estimate"] == alone["estimate"] != here[0]["estimate"]


def test_planning_on_other_cores_changes_nothing(rirl, freeway_session):
    options = "--tasks", 3, "--seed", 1, "--role", "dancer", "--workers", 2
    both = open_sessions(rirl.json("simulate", "freeway", *options)["session"], freeway_session)
    shared, alone = ([entry.event for entry in session.events()] for session in both)
    assert shared == alone


def test_several_seeds_train_at_once_and_a_finished_one_is_left(rirl, tmp_path):
    (tmp_path / "p-1.safetensors").write_text("done")
    options = "--steps", 32, "--episodes", 1, "--runs", 3, "--out", tmp_path / "p.safetensors"
    found = rirl.json("train", "dqn", "breakout", *options)
    cards = [TrainedPolicy.load(run["out"]).card for run in found]
    assert [card.recipe.seed for card in cards] == [0, 2]
    assert "--out p-2.safetensors --steps 32 --seed 2" in cards[1].command
    assert (tmp_path / "p-1.safetensors").read_text(encoding="utf-8") == "done"
    assert not any((tmp_path / "home" / "checkpoints").iterdir())
