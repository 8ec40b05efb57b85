import csv
import time
from collections import Counter
from itertools import pairwise

import pygame
import pytest

from rirl.agents.remote.pool import LocalPool
from rirl.agents.specs.errors import InputError, StorageError
from rirl.app.scenes.study.pages import GLANCE
from rirl.app.scenes.study.scene import StudyScene
from rirl.human.analysis import open_sessions
from rirl.human.exports.pooled import Pool
from rirl.human.sessions.verify import verify
from rirl.human.studies.design import Condition, Design, TeachBlock
from rirl.human.studies.enrolment import participant_path
from rirl.human.studies.file import EXAMPLE
from rirl.human.studies.study import Study
from rirl.human.studies.writer import StudyWriter

SMALL = """
name = "Small <study>"
consent = "May we?"

[[condition]]
name = "soft"
learner = "default"

[[condition]]
name = "hard"
learner = "ellipsoid"

[[block]]
kind = "instructions"
text = "Read this."

[[block]]
kind = "teach"
each_condition = true
world = "garden"
role = "gardener"
tasks = 2

[[block]]
kind = "play"
game = "pong"
minutes = 0.02
practice = true

[[block]]
kind = "questions"

[[block.question]]
text = "Good?"
scale = 5

[[block.question]]
text = "Why?"
"""
AWKWARD_ID = '=cmd|"/C ../../<b>Ёж</b> 李'


def study_in(folder, text=SMALL):
    (folder / "study.toml").write_text(text, encoding="utf-8", newline="")
    return Study.read(folder / "study.toml")


def table(folder, name):
    with (folder / f"{name}.csv").open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def press(driver, *keys):
    for key in keys:
        driver.tick(GLANCE)
        driver.press(key)


def open_study(driver, study, participant):
    driver.window.quit()
    path = participant_path(study.design.name, participant)
    enrolment = StudyWriter.resume(study, path) if path.exists() else None
    driver.window.open(scene := StudyScene(driver.window, study, participant, enrolment))
    return scene


def accept(driver):
    driver.until_stage("Judging")
    driver.press("return")


@pytest.mark.parametrize("count", [2, 3, 4, 5])
def test_orders_balance_places_and_neighbours(count):
    conditions = tuple(Condition(str(n)) for n in range(count))
    design = Design(name="x", consent="x", block=(TeachBlock(),), condition=conditions, seed=3)
    cycle = count * (1 + count % 2)
    orders = [[c.name for c in design.conditions_for(slot)] for slot in range(cycle, 2 * cycle)]
    places = Counter(pair for order in orders for pair in enumerate(order))
    neighbours = Counter(pair for order in orders for pair in pairwise(order))
    assert (len(places), len(set(places.values()))) == (count**2, 1)
    assert (len(neighbours), len(set(neighbours.values()))) == (count * (count - 1), 1)


def test_a_participant_goes_through_stops_midway_and_withdraws(driver, rirl, tmp_path, home):
    study = study_in(tmp_path)
    open_study(driver, study, AWKWARD_ID)
    press(driver, "n")
    assert not list(home.glob("sessions/*"))

    open_study(driver, study, AWKWARD_ID)
    press(driver, "y", "return", "return")
    accept(driver)
    driver.until_stage("Judging")
    labels = {command.label for command in driver.window._commands()}
    assert not labels & {"Heat map", "Save reward", "Export the log", "Let the agent ask"}
    with pytest.raises(InputError, match="open in another window"):
        StudyWriter.resume(study, participant_path(study.design.name, AWKWARD_ID))

    scene = open_study(driver, study, AWKWARD_ID.upper())
    press(driver, "return", "return")
    assert len(driver.scene.lesson.rounds) == 1
    accept(driver)
    driver.until(lambda: driver.scene is scene)
    press(driver, "return")
    accept(driver)
    accept(driver)
    driver.until(lambda: driver.scene is scene)
    press(driver, "return")
    time.sleep(0.3)
    driver.tick(3)
    assert driver.window.chores["clock"].clock.spent == 0  # nobody is playing yet
    press(driver, "p")
    driver.until(lambda: driver.scene is scene)  # time is up
    press(driver, "2", "return")  # as if meant for the block
    press(driver, "4", "return")
    driver.post(pygame.TEXTINPUT, text="@SUM(1) <script>")
    press(driver, "return", "escape")
    assert not driver.window.scenes
    assert "already finished" in rirl.refusal("study", study.path, "--participant", AWKWARD_ID)

    rirl.json("export", "study:small <STUDY>", "--format", "csv", "--out", tmp_path / "csv")
    answers = table(tmp_path / "csv", "answers")
    assert [row["answer"] for row in answers] == ["4", "'@SUM(1) <script>"]
    assert answers[0]["participant"] == f"'{AWKWARD_ID}"
    taught = [row for row in table(tmp_path / "csv", "sessions") if row["kind"] == "teaching"]
    assert {(x["condition"], x["learner"]) for x in taught} == {
        ("soft", "default"),
        ("hard", "ellipsoid"),
    }
    assert 1.2 <= float(table(tmp_path / "csv", "blocks")[3]["seconds"]) < 1.5
    rirl.json("export", "study:Small <study>", "--format", "html", "--out", tmp_path / "r.html")
    page = (tmp_path / "r.html").read_text(encoding="utf-8")
    assert "&lt;b&gt;Ёж&lt;/b&gt; 李" in page
    assert not any(tag in page for tag in ("<script", "<b>", "<study"))
    assert all(path.stem.replace("-", "").isalnum() for path in home.glob("sessions/*"))

    withdraw = "study", study.path, "--participant", AWKWARD_ID, "--withdraw"
    assert rirl(*withdraw, input="n\n").returncode == 1
    assert verify(participant_path(study.design.name, AWKWARD_ID)).beliefs == 4
    assert rirl(*withdraw, input="y\n").returncode == 0
    assert [path for path in home.rglob("*") if path.is_file() and path.stat().st_size] == []


def test_a_withdrawal_frees_its_place_in_the_counterbalancing(rirl, tmp_path):
    study = study_in(tmp_path)
    for name in "ABC":
        StudyWriter.begin(study, name).log.close()
    with pytest.raises(InputError, match="already exists"):
        StudyWriter.begin(study, "a")
    before = rirl.json("study", study.path)["participants"]
    rirl("study", study.path, "--participant", "B", "--withdraw", "--yes")
    StudyWriter.begin(study, "D").log.close()
    after = rirl.json("study", study.path)["participants"]
    assert [x["participant"] for x in after] == ["A", "D", "C"]
    assert [x["conditions"] for x in after] == [x["conditions"] for x in before]
    reworded = study_in(tmp_path, SMALL.replace("Good?", "Well?"))
    participant_path(study.design.name, "C").write_bytes(b"")
    StudyWriter.begin(reworded, "E").log.close()
    done = rirl("export", "study:small <study>", "--format", "csv", "--out", tmp_path / "csv")
    assert (done.returncode, done.stderr.count("Left out")) == (0, 1)
    assert [row["participant"] for row in table(tmp_path / "csv", "sessions")] == ["A", "D", "E"]
    longer = study_in(tmp_path, SMALL.replace("tasks = 2", "tasks = 3"))
    assert "tasks has changed" in rirl("study", longer.path).stderr
    with pytest.raises(InputError, match="block 2, tasks has changed since A took part"):
        StudyWriter.resume(longer, participant_path(study.design.name, "A"))


def test_a_typed_answer_outlives_a_crash_but_not_a_skip(driver, tmp_path, home):
    text = 'name="x"\nconsent="?"\n[[block]]\nkind="questions"\n[[block.question]]\ntext="Why?"'
    open_study(driver, study := study_in(tmp_path, text), "A")
    press(driver, "y")
    driver.post(pygame.TEXTINPUT, text="a secret")
    driver.tick(2)
    scene = open_study(driver, study, "A")
    press(driver, "return")
    assert scene.screen._typing.text == "a secret"
    press(driver, "tab")
    assert scene.enrolment.state.finished
    assert not any(b"secret" in path.read_bytes() for path in home.glob("sessions/*"))


def test_a_blocks_clock_waits_for_the_disk_and_its_end_for_a_note(driver, tmp_path):
    text = 'name="x"\nconsent="?"\n[[block]]\nkind="watch"\npolicies="pong-iq"\nminutes=0.02'
    scene = open_study(driver, study_in(tmp_path, text), "A")
    press(driver, "y", "return")
    live, clock = driver.scene.live, driver.window.chores["clock"].clock
    driver.until(lambda: clock.spent)
    driver.press("n")
    live.watching.log.flush()
    live.watching.log.failure, before = StorageError("full"), clock.spent
    driver.tick(5)
    assert clock.spent == before
    live.watching.log.failure = None
    driver.until(lambda: clock.timed_out)
    driver.post(pygame.TEXTINPUT, text="still typing")
    driver.press("return")
    driver.until(lambda: driver.scene is scene)
    assert [flag.note for flag in live.viewing.flags] == ["still typing"]


def test_pooled_results_keep_blocks_and_groups_apart(tmp_path):
    asked = '[[block]]\nkind="questions"\n[[block.question]]\ntext="Good?"\nchoices=[-1, 1]\n'
    study = study_in(tmp_path, f'compare="between"\n{SMALL}{asked}')
    for name, answer in zip("ABCD", ("-1", "1", "1", "1"), strict=True):
        enrolment = StudyWriter.begin(study, name)
        while not enrolment.state.finished:
            if enrolment.step.block.kind == "questions":
                enrolment.answer(0, "Good?", answer if enrolment.step.number == 5 else "3", 1)
            enrolment.complete()
        enrolment.log.close()
    sessions = open_sessions("study:small <study>")
    rows = list(Pool([session.about for session in sessions]).parts())[-1].table[1:]
    first, other = sessions[0].about.condition, sessions[1].about.condition
    assert {row[0]: row[2:] for row in rows} == {
        "4. questions, hard": (2, "3.00 ± 0.00"),
        "4. questions, soft": (2, "3.00 ± 0.00"),
        f"5. questions, {first}": (2, "0.00 ± 1.00"),
        f"5. questions, {other}": (2, "1.00 ± 0.00"),
    }


def test_a_pilot_covers_every_kind_of_block_and_names_no_folder(rirl, tmp_path, home):
    (tmp_path / "map.txt").write_text("S.ll\n.ffG\n")
    watch = '[[block]]\nkind="watch"\npolicies="pong-iq"\nattack="worst"\nstrength=1\nminutes=0.1\n'
    text = SMALL.replace('"garden"', repr(str(tmp_path / "map.txt"))) + watch
    found = rirl.json("study", study_in(tmp_path, text).path, "--simulate", 2)["participants"]
    assert sorted(x["conditions"] for x in found) == [["hard", "soft"], ["soft", "hard"]]
    sessions = open_sessions("pilot:small <study>")
    assert len(sessions) == 2 * 5
    assert all(session.about.simulated for session in sessions)
    assert verify(sessions[0].path).ok
    assert sessions[4].table("flags")[0]["attack"] == "worst"
    assert not any(str(tmp_path).encode() in path.read_bytes() for path in home.glob("sessions/*"))
    assert "has participants" in rirl.refusal(
        "export", "study:small <study>", "--format", "csv", "--out", "x"
    )


def test_the_example_is_ready():
    Study.read(EXAMPLE).try_blocks(LocalPool())
    assert len(Study.read(EXAMPLE).design.steps([Condition("a"), Condition("b")])) == 9


def test_a_study_file_reads_as_people_save_it(tmp_path):
    saved = SMALL.replace("each_condition", "Each-Condition").replace('"teach"', '"Teach"')
    saved = "\ufeff" + saved.replace("tasks = 2", 'TASKS = "2"').replace("\n", "\r\n")
    assert study_in(tmp_path, saved).design == study_in(tmp_path).design


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("tasks =", "taks =", "block 2: unknown key 'taks'; did you mean 'tasks'?"),
        ("scale", "scael", "block 4: question 1: unknown key 'scael'; did you mean 'scale'?"),
        ("[[condition]]", "[[conditions]]", "did you mean 'condition'?"),
        ("tasks = 2", "hide_belief = false", "belongs at the top"),
        ('"play"', '"paly"', "unknown kind 'paly'"),
        ("0.02", "-1", "block 3, minutes: expected float > 0"),
        ('game = "pong"', "", "block 3: one key is missing: game"),
        ('"May we?"', "“May we?”", "straight quotes"),
        ('"ellipsoid"', '"elipsoid"', "under hard: unknown learner"),
        ('learner = "default"', 'attack = "pgd"', "sets attack, which no block"),
        ("each_condition = true", "", "need each other"),
        ('kind = "play"', 'kind = "watch"\npolicies = "PY:x.py:f"', "cannot name code"),
        ("May we?", "x" * 300_000, "over the limit of 256 KB"),
    ],
    ids=lambda text: text[:12],
)
def test_a_mistake_in_a_study_file_is_named(tmp_path, old, new, cause):
    with pytest.raises(InputError) as refusal:
        study_in(tmp_path, SMALL.replace(old, new)).try_blocks(LocalPool())
    assert cause in str(refusal.value)
