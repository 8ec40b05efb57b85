"""Each export, read back by the library that users would read it with."""

import json
import sys
from contextlib import closing

import imageio_ffmpeg
import minari
import numpy as np
import pytest
from ale_py import ALEInterface, roms
from PIL import Image

from rirl.agents.atari.deck import Deck
from rirl.agents.atari.emulator import Emulator
from rirl.agents.specs.errors import InputError
from rirl.app.scenes.sessions import sessions_menu
from rirl.human import events
from rirl.human.analysis import open_sessions
from rirl.human.exports import export
from rirl.human.exports.jsonl import import_sessions
from rirl.human.exports.tables import AnswerClock
from rirl.human.record.writer import RecordWriter
from rirl.human.store.log import Entry, read_log
from rirl.human.teach.settings import TeachSettings
from rirl.human.teach.simulated import simulate
from rirl.human.teach.writer import TeachWriter

GAMES = [0] * 100 + [3] * 170, [4] * 40

CLIP = "clip.gif" if sys.platform == "win32" else "c:lip.gif"  # no protocol for ffmpeg


@pytest.fixture
def recorded():
    with closing(RecordWriter.begin("pong")) as recording:
        for inputs in GAMES:
            deck = Deck(Emulator(recording.state.setup.cartridge))
            for action in inputs:
                deck.record(action)
            recording.play(deck.stretch())
            recording.end(kept=True)
    return recording.log.path


def bare_play(inputs):
    ale = ALEInterface()
    ale.setFloat("repeat_action_probability", 0)
    ale.loadROM(str(roms.get_rom_path("pong")))
    screens, rewards = [ale.getScreenRGB()], []
    for action in inputs:
        rewards.append(ale.act(action))
        screens.append(ale.getScreenRGB())
    return np.array(screens), rewards


def test_minari_loads_the_very_pixels(recorded, tmp_path, monkeypatch):
    export([recorded], "minari", tmp_path / "datasets" / "mine-v0")
    monkeypatch.setenv("MINARI_DATASETS_PATH", str(tmp_path / "datasets"))
    dataset, (screens, rewards) = minari.load_dataset("mine-v0"), bare_play(GAMES[0])
    assert (dataset.total_episodes, dataset.total_steps) == (2, 310)
    assert np.array_equal(dataset[0].observations, screens)
    assert dataset[0].rewards.tolist() == rewards != [0] * 270
    assert dataset[1].actions.tolist() == [3] * 40  # LEFT, among Pong's six
    assert (dataset[1].truncations.sum(), dataset[1].terminations.sum()) == (1, 0)


def test_npz_holds_frames_and_beliefs(recorded, freeway_session, tmp_path):
    export([recorded], "npz", tmp_path / "a.npz")
    export([freeway_session], "npz", tmp_path / "b.npz", "ram")
    game, arrays = f"{recorded.stem}/game-2", np.load(tmp_path / "a.npz")
    assert np.array_equal(arrays[f"{game}/observations"], bare_play(GAMES[1])[0])
    assert arrays[f"{game}/actions"].tolist() == GAMES[1]
    arrays, (session,) = np.load(tmp_path / "b.npz"), open_sessions(freeway_session)
    assert arrays[f"{freeway_session.stem}/centres"][-1].tolist() == list(
        session.reanalyse().logged
    )
    assert arrays[f"{freeway_session.stem}/task-1-proposal/observations"].shape[1:] == (128,)


def test_videos_play_in_real_time(recorded, rirl, tmp_path):
    export([recorded], "video", tmp_path / "all.mp4")
    assert imageio_ffmpeg.count_frames_and_secs(tmp_path / "all.mp4")[0] == 312
    rirl.json(
        "export",
        recorded,
        "--format",
        "video",
        "--clip",
        "1:150-270",
        "--out",
        tmp_path / CLIP,
    )
    with Image.open(tmp_path / CLIP) as gif:
        assert (gif.n_frames, gif.size) == (60, (280, 210))
        assert gif.convert("RGB").getpixel((140, 60)) == (144, 72, 17)
    with pytest.raises(InputError, match="ends in"):
        export([recorded], "video", tmp_path / "film.avi")
    assert sorted(path.name for path in tmp_path.iterdir()) == ["all.mp4", CLIP, "home"]


def test_jsonl_comes_back_with_nothing_lost(recorded, freeway_session, rirl, tmp_path, home):
    export([recorded, freeway_session], "jsonl", file := tmp_path / "all.jsonl")
    expected = [list(read_log(path)) for path in (recorded, freeway_session)]
    recorded.unlink()
    names = rirl.json("import", file)["sessions"]
    assert names == [recorded.stem, freeway_session.stem]
    assert [list(session.events()) for session in open_sessions(*names)] == expected
    assert len(import_sessions(file)) == len(list(home.glob("sessions/*"))) == 2


def test_jsonl_keeps_an_undone_verdict_apart_from_the_events_number(tmp_path):
    teaching = TeachWriter.begin(TeachSettings(world="bandit", tasks=2, simulated=True))
    with closing(teaching.log):
        list(simulate(teaching))
        teaching.undo(0)
    export([teaching.log.path], "jsonl", file := tmp_path / "all.jsonl")
    expected = list(read_log(teaching.log.path))
    teaching.log.path.unlink()
    assert list(read_log(import_sessions(file)[0])) == expected


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda lines: lines[:1] + lines[2:], "lacks event 2"),
        (lambda lines: [*lines, lines[-1][:30]], "line 6 is no event"),
        (lambda lines: [x.replace('"start":0', '"start":9') for x in lines], "not possible"),
    ],
)
def test_a_damaged_export_stores_nothing(recorded, tmp_path, home, spoil, cause):
    export([recorded], "jsonl", file := tmp_path / "all.jsonl")
    recorded.unlink()
    file.write_text("\n".join(spoil(file.read_text(encoding="utf-8").splitlines())))
    with pytest.raises(InputError, match=cause):
        import_sessions(file)
    assert list(home.glob("sessions/*")) == []


def test_an_imported_name_stays_in_the_data_folder(recorded, tmp_path, home):
    export([recorded], "jsonl", file := tmp_path / "all.jsonl")
    lines = [
        json.loads(x) | {"session": "../../away"}
        for x in file.read_text(encoding="utf-8").splitlines()
    ]
    file.write_text("\r\n\r\n".join(map(json.dumps, lines)))
    assert [path.parent for path in import_sessions(file)] == [home / "sessions"]


def test_reanalysis_gives_what_that_learner_would_have_believed(rirl):
    session = rirl.json("simulate", "bandit", "--tasks", 30, "--learner", "ellipsoid")
    (same,) = rirl.json("reanalyse", session["session"]).values()
    (other,) = rirl.json("reanalyse", session["session"], "--learner", "default").values()
    assert same["estimates"][-1] == pytest.approx(session["estimate"])
    assert len(other["estimates"]) == 31
    assert other["error"] < same["error"]


def test_an_answer_time_leaves_out_the_time_that_the_session_was_closed():
    belief, clock = events.Belief((), ()), AnswerClock()
    happened = [(10, events.Undone(4, belief)), (12, events.Flagged(0)), (16, events.Closed())]
    for time, event in [
        *happened,
        (500, events.Resumed()),
        (503, events.Judged("corrected", belief)),
    ]:
        clock.hear(Entry(0, time, event))
    assert clock.times == {4: (9, 2)}


def test_the_sessions_screen_filters_saves_a_clip_and_deletes(driver, recorded, home, monkeypatch):
    monkeypatch.setattr("rirl.app.scenes.exporting.reveal", (opened := []).append)
    TeachWriter.begin(TeachSettings(world="garden")).log.close()
    driver.window.open(menu := sessions_menu(driver.window))
    driver.tick(3)
    driver.press("f", "p", "o", "n", "return")
    assert [item.name for item in menu.items] == ["Pong: recording"]
    driver.press("return")
    driver.tick(20)
    driver.press("c", "escape")
    driver.until(lambda: "Exported" in driver.notice)
    assert len(list(home.glob("exports/*/clip.mp4"))) == 1
    driver.press("o")
    assert opened == list(home.glob("exports/*"))
    driver.press("delete", "return")
    assert recorded.exists()
    driver.press("delete", "down", "return")
    assert not recorded.exists()
    assert (len(list(home.glob("sessions/*"))), list(home.glob("exports/*"))) == (1, [])
