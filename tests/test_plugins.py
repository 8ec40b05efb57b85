"""Learners and worlds of a user's own, named as py:FILE.py:NAME or given as live objects."""

import hashlib
import json
import runpy
import shutil
from contextlib import closing

import numpy as np
import pytest
from conftest import ROOT

from rirl.agents.atari.environment import AtariEnv
from rirl.agents.irl import Learner
from rirl.agents.specs.errors import InputError
from rirl.agents.system import plugins
from rirl.app.scenes.teach.scene import TeachScene
from rirl.human.analysis import open_sessions
from rirl.human.exports import export
from rirl.human.rewards import LearnedReward
from rirl.human.sessions.rewards import load_reward
from rirl.human.sessions.verify import verify
from rirl.human.studies.enrolment import check_unchanged
from rirl.human.studies.study import Study
from rirl.human.studies.writer import StudyWriter
from rirl.human.teach.rewards import learned_in
from rirl.human.teach.settings import TeachSettings
from rirl.human.teach.simulated import simulate
from rirl.human.teach.writer import TeachWriter

STUDY = """
name = "Own"
consent = "Yes?"
[[block]]
kind = "teach"
world = "py:own_game.py:PONG"
learner = "py:own_learner.py:Perceptron"
role = "dancer"
tasks = 1
"""


@pytest.fixture
def own(tmp_path, monkeypatch):
    """Copies of the examples, in a process that has allowed no file yet."""
    monkeypatch.setattr(plugins, "ALLOWED", {})
    return shutil.copytree(ROOT / "examples", tmp_path / "own")


def taught(**settings):
    writer = TeachWriter.begin(TeachSettings(simulated=True, seed=0, **settings))
    with closing(writer.log):
        list(simulate(writer))
    return writer


class Summing(Learner):
    def __init__(self, dim, epsilon):
        self.estimate = np.zeros(dim)

    def accept(self, task, proposed):
        pass

    def correct(self, task, proposed, shown, **more):
        self.estimate += shown - proposed


@pytest.mark.parametrize("learner", [Summing, Summing(10, 0.02)], ids=["class", "instance"])
def test_a_live_learner_hears_each_correction_once(learner):
    writer = taught(world="bandit", tasks=12, learner=learner)
    shown = [done.attempt for done in writer.state.rounds if done.attempt.shown]
    total = sum(np.subtract(x.shown.plan.features, x.offer.proposal.features) for x in shown)
    assert len(shown) > 1
    assert writer.state.belief.centre == pytest.approx(total)
    assert writer.state.trained_learner().estimate == pytest.approx(total)  # as after an undo


def test_a_session_names_its_files_and_opens_without_them(own, tmp_path):
    names = f"py:{own}/own_game.py:SHY_FREEWAY", f"py:{own}/own_learner.py:Perceptron"
    writer = taught(world=names[0], learner=names[1], role="shy", tasks=2)
    path, weights = writer.log.path, learned_in(writer.state).weights
    assert weights["kerb"] > 0
    assert (verify(path).problems, verify(path).unchecked) == ([], [])
    env = LearnedReward(AtariEnv("freeway", start=None), path, world=names[0])
    env.reset(seed=0)
    assert env.step(0)[4]["features"]["kerb"] == 4 / 16

    files = [(own / name).read_bytes() for name in ("own_game.py", "own_learner.py")]
    shutil.rmtree(own)
    plugins.ALLOWED.clear()
    plugins.welcome(object())
    for kind in ("jsonl", "csv", "html"):
        export([path], kind, tmp_path / kind)
    text = (tmp_path / "jsonl").read_text()
    assert all(hashlib.sha256(file).hexdigest() in text for file in files)
    assert str(own) not in text
    assert (verify(path).problems, len(verify(path).unchecked)) == ([], 2)
    assert load_reward(path).weights == weights
    (session,) = open_sessions(path)
    assert session.reanalyse("default").estimates[-1][-1] > 0
    with pytest.raises(InputError, match=r"needs py:own_game\.py:SHY_FREEWAY as it was then"):
        TeachWriter.resume(path)


def test_a_person_teaches_a_game_of_their_own_in_the_window(own):
    from driving import Driver

    world = f"py:{own}/own_game.py:PONG"
    with closing((driver := Driver([world])).window):
        settings = TeachSettings(world=world, learner=Summing, seed=0)
        driver.window.open(TeachScene(driver.window, TeachWriter.begin(settings)))
        driver.until_stage("Judging")
        assert driver.scene.lesson.attempt.offer.proposal.features[0] == 0  # it returns the ball
        driver.press("return")
        assert len(driver.scene.lesson.rounds) == 1


def test_a_study_runs_only_the_code_that_the_experimenter_names(own, rirl):
    (own / "study.toml").write_text(STUDY)
    assert "--plugin own_game.py" in rirl.refusal("study", own / "study.toml")
    files = own / "own_game.py", own / "own_learner.py"
    rirl.json("study", own / "study.toml", "--simulate", 1, *(f"--plugin={x}" for x in files))
    _, block = open_sessions("pilot:Own")
    assert block.table("sessions")[0]["learner"] == "py:own_learner.py:Perceptron"

    StudyWriter.begin(Study.read(own / "study.toml", files), "P01").log.close()
    files[1].write_text(files[1].read_text().replace("np.sqrt", "np.cbrt"))
    with pytest.raises(InputError, match=r"own_learner\.py:Perceptron has changed since P01"):
        check_unchanged(Study.read(own / "study.toml", files))


@pytest.mark.parametrize(
    ("setting", "code", "cause"),
    [
        ("learner", "class It:\n def __init__(s, d, e): s.estimate = [0]", "estimate of .* shape"),
        ("learner", "class It:\n def __init__(s, d, e): s.estimate = [0] * d", "needs accept"),
        ("learner", "def It(d, e):\n 1 / 0", r"ZeroDivisionError.*\(line 2\)"),
        ("world", "It = 3", "is no world"),
        ("world", "It = PONG.with_features([Feature('x', 'X')], lambda ram: {})", "need 'x'"),
        ("world", "It = PONG.with_features(FEATURES[:1], signals)", "key of its own"),
    ],
)
def test_a_faulty_plug_in_is_named_before_anything_is_stored(own, home, setting, code, cause):
    before = (own / "own_game.py").read_text() if setting == "world" else ""
    (own / "bad.py").write_text(before + code)
    with pytest.raises(InputError, match=cause):
        TeachWriter.begin(TeachSettings(**{"world": "grid", setting: f"py:{own}/bad.py:It"}))
    assert not list(home.glob("sessions/*"))


@pytest.mark.parametrize("script", ["own_learner.py", "own_game.py"])
def test_in_each_example_every_learner_beats_the_one_before(script, capsys):
    runpy.run_path(str(ROOT / "examples" / script), run_name="__main__")
    mistakes = [json.loads(line.split()[1]) for line in capsys.readouterr().out.splitlines()]
    assert len(mistakes) > 1
    assert mistakes == sorted(set(mistakes), reverse=True)
