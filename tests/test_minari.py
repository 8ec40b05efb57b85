"""A Minari dataset's actions must replay its frames in the environment that it names."""

import shutil
from contextlib import chdir
from pathlib import Path

import minari
import numpy as np
import pytest
from conftest import ROOT
from minari.cli import app
from typer.testing import CliRunner

from rirl.human.exports import export
from rirl.human.record.importing import import_actions


@pytest.fixture
def session(tmp_path):
    def imported(game, names, mode=None, start="rom"):
        (tmp_path / "log.csv").write_text("\n".join(["action", *names]))
        return import_actions(tmp_path / "log.csv", game, mode, start=start).path

    return imported


def exported(sessions, folder, view="rgb"):
    folder.mkdir(exist_ok=True)
    with chdir(folder):  # as people name it
        export(sessions, "minari", Path("mine-v0"), view)
    return minari.MinariDataset(folder / "mine-v0" / "data")


def replay(dataset, *, plain_reset=False):
    """Check every episode, and return the options of each."""
    env = dataset.recover_environment()
    assert env.action_space == dataset.action_space
    abouts = dataset.storage.get_episode_metadata(range(len(dataset)))
    options = [about["options"] for about in abouts]
    for episode, own in zip(dataset, options, strict=True):
        first, _ = env.reset(options=None if plain_reset else own)
        seen, rewards, over, *_ = zip(*map(env.step, episode.actions), strict=True)
        assert np.array_equal([first, *seen], episode.observations)
        assert (list(rewards), list(over)) == (list(episode.rewards), list(episode.terminations))
    return options


@pytest.mark.parametrize("view", ["rgb", "grey"])
def test_an_input_that_acts_as_one_of_the_games_own_is_written_as_that(session, tmp_path, view):
    games = [session("freeway", names, start="gymnasium") for names in (["UPFIRE"] * 120, ["LEFT"])]
    dataset = exported(games, tmp_path, view)
    assert [episode.actions.tolist() for episode in dataset] == [[1] * 120, [0]]
    replay(dataset, plain_reset=True)


def test_an_input_with_no_equal_brings_all_18_actions(session, tmp_path):
    dataset = exported([session("breakout", ["NOOP"] * 20 + ["LEFTFIRE"] * 60)], tmp_path)
    assert (dataset.action_space.n, dataset[0].actions[-1]) == (18, 12)
    replay(dataset, plain_reset=True)


def test_each_episode_keeps_its_mode_and_start(session, tmp_path):
    consoles = [(3, "rom"), (None, "gymnasium"), (None, "rom")]
    games = [session("freeway", ["UP"] * 30, *console) for console in consoles]
    options = replay(exported(games, tmp_path, "ram"))
    assert [(own.get("mode"), own["start"]) for own in options] == consoles


def test_takeovers_and_corrections_replay_from_the_middle_of_a_game(freeway_session, tmp_path):
    watch = shutil.copy(ROOT / "tests" / "fixtures" / "format-1-watch.sqlite", tmp_path)
    for name, path in {"watch": tmp_path / watch, "lesson": freeway_session}.items():
        options = replay(exported([path], tmp_path / name))
        assert any(len(own.get("opening", ())) > 1 for own in options)


def test_minari_lists_and_shows_it(session, tmp_path, monkeypatch):
    monkeypatch.setenv("MINARI_DATASETS_PATH", str(tmp_path / "store"))
    exported([session("pong", ["UP"] * 5)], tmp_path / "store")
    for command in (["list", "local"], ["show", "mine-v0"]):
        done = CliRunner().invoke(app, command, catch_exceptions=False)
        assert (done.exit_code, "mine-v0" in done.output.lower()) == (0, True)


def test_any_folder_name_becomes_an_id_that_minari_lists(session, tmp_path, monkeypatch):
    monkeypatch.setenv("MINARI_DATASETS_PATH", str(store := tmp_path / "store"))
    played, ids = session("pong", ["UP"] * 5), ["mine-v0", "my_play_1-v2", "lab/pong-v0"]
    names = "mine", "my play.1-v2", "lab/pong"
    assert [export([played], "minari", store / x, "ram") for x in names] == [store / x for x in ids]
    assert list(minari.list_local_datasets()) == ids
