"""One study never pools unlike things, on one computer or merged from several."""

import csv
import shutil
from contextlib import closing

import pytest
from msgspec.structs import replace
from test_studies import study_in

from rirl import assets
from rirl.agents.remote.pool import LocalPool
from rirl.agents.specs.errors import InputError
from rirl.human.analysis import open_sessions
from rirl.human.exports import export
from rirl.human.exports.jsonl import import_sessions
from rirl.human.exports.pooled import Pool
from rirl.human.sessions.selection import sessions_named
from rirl.human.sessions.verify import verify
from rirl.human.store.deleting import delete_session
from rirl.human.store.log import SessionLog, read_log, write_database
from rirl.human.studies.enrolment import (
    check_unchanged,
    clashes_with,
    digest,
    participant_path,
    participants,
)
from rirl.human.studies.pilot import pilot
from rirl.human.studies.writer import StudyWriter
from rirl.human.teach.settings import TeachSettings
from rirl.human.teach.simulated import simulate
from rirl.human.teach.writer import TeachWriter

HEAD = 'name="s"\nconsent="?"\n[[block]]\n'
SAFE, FUN, AGE = "Did the agent seem safe?", "Was the game any fun?", "How old is your computer?"
MAP = 'kind="teach"\nworld="map.txt"\nrole="gardener"\ntasks=1\n'


def asking(folder, *texts, scale=7, ends=("No", "Yes")):
    rest = f'scale={scale}\nlow="{ends[0]}"\nhigh="{ends[1]}"\n'
    questions = "".join(f'[[block.question]]\ntext="{text}"\n{rest}' for text in texts)
    return study_in(folder, f'{HEAD}kind="questions"\n{questions}')


def take_part(study, who, *answers):
    enrolment = StudyWriter.begin(study, who)
    with closing(enrolment.log):
        for place, answer in enumerate(answers):
            enrolment.answer(place, enrolment.step.block.question[place].text, answer, 1)
    return enrolment.log.path


def teach_a_block(study, who):
    enrolment = StudyWriter.begin(study, who)
    teaching = TeachWriter.begin(
        study.teaching(enrolment.step, simulated=True), enrolment.block_path
    )
    with closing(enrolment.log), closing(teaching.log):
        list(simulate(teaching))
        enrolment.complete()
    return enrolment.log.path


def as_released(path):
    """As 0.3.0 stored it: with no list of files, and named by the ID with its spaces."""
    first, *rest = read_log(path)
    path.unlink()
    old = path.with_stem(path.stem[:-10] + digest(first.event.participant, 10))
    timed = [(first.time, replace(first.event, files={})), *((x.time, x.event) for x in rest)]
    write_database(old, timed)
    return old


def pooled(*names):
    parts = list(Pool([session.about for session in open_sessions(*names)]).parts())
    return parts[0], [tuple(row) for row in parts[-1].table[1:]]


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ((SAFE, FUN), (FUN, SAFE)),
        ((SAFE, FUN), (FUN.replace("any", "much"), SAFE.replace("seem", "look"))),
        ((SAFE, FUN, AGE), (FUN, AGE, SAFE)),
        ((SAFE, FUN), (FUN, AGE)),
        (("Rate agent A", "Rate agent B"), ("Rate agent B", "Rate agent A")),
    ],
)
def test_questions_may_not_move(tmp_path, before, after):
    take_part(asking(tmp_path, *before), "A")
    with pytest.raises(InputError, match="order of the texts at block 1, question 1 has changed"):
        StudyWriter.begin(asking(tmp_path, *after), "B")


def test_a_scale_may_not_be_turned_round(tmp_path):
    take_part(asking(tmp_path, SAFE), "A")
    with pytest.raises(InputError, match="question 1, low"):
        StudyWriter.begin(asking(tmp_path, SAFE, ends=("Yes", "No")), "B")


def test_a_mended_typo_is_pooled_and_another_question_is_not(tmp_path):
    typo, opposite = SAFE.replace("the", "teh"), SAFE.replace("safe", "unsafe")
    for who, text, answer in ("A", typo, "7"), ("B", SAFE, "5"), ("C", opposite, "1"):
        take_part(asking(tmp_path, text), who, answer)
    assert [row[1:] for row in pooled("study:s")[1]] == [
        (f"{typo} / {SAFE} (No, Yes)", 2, "6.00 ± 1.00"),
        (f"{opposite} (No, Yes)", 1, "1.00"),
    ]


@pytest.mark.parametrize("released", [False, True])
def test_a_map_may_gain_a_comment_but_not_change(tmp_path, released):
    (file := tmp_path / "map.txt").write_text("S.ll\n.ffG\n")
    path = teach_a_block(study_in(tmp_path, HEAD + MAP), "A")
    if released:
        as_released(path)
    file.write_text("S.ll  // mine\n.ffG\n")
    take_part(opened := study_in(tmp_path, HEAD + MAP), "B")
    file.write_text("S.ff\n.llG\n")
    with pytest.raises(InputError, match="block 1, map file has changed since A took part"):
        check_unchanged(study_in(tmp_path, HEAD + MAP))
    with pytest.raises(InputError, match="map file has changed since the study was opened"):
        opened.teaching(opened.design.steps([])[0])


@pytest.mark.parametrize(
    ("name", "cause"), [("policy", "policy file 1"), ("source", "directions file")]
)
def test_a_policy_or_directions_file_may_not_change(tmp_path, name, cause):
    text = f'{HEAD}kind="watch"\npolicies="policy"\nattack="direction:source"\nminutes=1'
    shutil.copy(assets.FOLDER / "policies" / "pong-iq.safetensors", tmp_path / "policy")
    shutil.copy(assets.FOLDER / "directions" / "road_runner.safetensors", tmp_path / "source")
    take_part(study_in(tmp_path, text), "A")
    check_unchanged(study_in(tmp_path, text))
    shutil.copy(assets.FOLDER / "policies" / "pong-dqn.safetensors", tmp_path / name)
    with pytest.raises(InputError, match=f"block 1, {cause} has changed"):
        check_unchanged(study_in(tmp_path, text))


def test_pilots_on_an_edited_map_are_replaced(tmp_path):
    counts = []
    with closing(LocalPool(1)) as pool:
        for rows in ("S.ll\n.ffG\n", "S.ll\n.ffG\n", "S.ff\n.llG\n"):
            (tmp_path / "map.txt").write_text(rows)
            pilot(study_in(tmp_path, HEAD + MAP), 1, pool, lambda share: None)
            counts.append(len(participants("s", pilot=True)))
    assert counts == [1, 2, 1]


def test_sessions_with_other_tolerances_are_not_pooled():
    for epsilon in (0.05, 0.05, 0.2):
        settings = TeachSettings(world="bandit", tasks=1, epsilon=epsilon, simulated=True)
        with closing((teaching := TeachWriter.begin(settings)).log):
            list(simulate(teaching))
    assert [(row[0].rpartition(", ")[2], row[1]) for row in pooled()[1]] == [
        ("ε = 0.05", 2),
        ("ε = 0.2", 1),
    ]


def test_designs_merged_from_two_computers_are_named_and_kept_apart(tmp_path, monkeypatch):
    take_part(asking(tmp_path, SAFE), "A", "7")
    export(sessions_named(["study:s"]), "jsonl", file := tmp_path / "a.jsonl")
    monkeypatch.setenv("RIRL_HOME", str(tmp_path / "other"))
    take_part(asking(tmp_path, SAFE, scale=3), "B", "3")
    design, slot = clashes_with(import_sessions(file))
    assert "design 2 (B)" in design
    assert "block 1, question 1, scale differs from what A met" in design
    assert "A and B share slot 1" in slot
    take_part(asking(tmp_path, SAFE, scale=3), "C", "1")
    with pytest.raises(InputError, match="scale has changed since A"):
        StudyWriter.resume(asking(tmp_path, SAFE, scale=3), participant_path("s", "A"))
    heading, rows = pooled("study:s")
    assert slot in heading.text
    assert rows == [
        ("design 1, 1. questions", SAFE, 1, "7.00"),
        ("design 2, 1. questions", SAFE, 2, "2.00 ± 1.00"),
    ]
    export(sessions_named(["study:s"]), "csv", tmp_path / "csv")
    lines = (tmp_path / "csv" / "answers.csv").read_text(encoding="utf-8-sig").splitlines()
    found = {row["participant"]: row["design"] for row in csv.DictReader(lines)}
    assert found == {"A": "1", "B": "2", "C": "2"}


def test_a_later_export_extends_an_earlier_one(tmp_path, monkeypatch):
    path = take_part(study := asking(tmp_path, SAFE, FUN), "A", "first thought")
    export([path], "jsonl", early := tmp_path / "early.jsonl")
    with closing((enrolment := StudyWriter.resume(study, path)).log):
        enrolment.answer(0, SAFE, "2", 1)
        enrolment.complete()
    export([path], "jsonl", late := tmp_path / "late.jsonl")
    monkeypatch.setenv("RIRL_HOME", str(tmp_path / "other"))
    (stored,) = import_sessions(early)
    with closing(SessionLog(stored)), pytest.raises(InputError, match="open in another window"):
        import_sessions(late)
    for file in (late, early, late):
        assert import_sessions(file) == [stored]
        assert list(read_log(stored)) == list(read_log(path))
        assert b"first thought" not in stored.read_bytes()
    late.write_text(late.read_text().replace('"answer":"2"', '"answer":"3"'))
    with pytest.raises(InputError, match="another session named"):
        import_sessions(late)


def test_a_missing_block_fails_verification_and_is_named_by_an_export(tmp_path):
    (tmp_path / "map.txt").write_text("S.ll\n.ffG\n")
    path = teach_a_block(study_in(tmp_path, HEAD + MAP), "A")
    assert verify(path).ok
    (block := sessions_named(["study:s"])[1]).unlink()
    assert verify(path).problems == [f"its block {block.name} is missing"]
    assert sessions_named(["study:s"], (heard := []).append) == [path]
    assert heard == [f"{block} is missing"]


def test_spaces_in_an_id_do_not_count(tmp_path):
    take_part(study := asking(tmp_path, SAFE), "P01")
    with pytest.raises(InputError, match="already exists"):
        StudyWriter.begin(study, "p 01")
    old = as_released(take_part(study, "P 02"))
    assert {participant_path("s", who) for who in ("P 02", "P02", "p0 2")} == {old}
    StudyWriter.resume(study, participant_path("s", "P02")).log.close()
    delete_session(participant_path("s", "P02"))
    assert [setup.participant for setup in participants("s").values()] == ["P01"]


def test_two_spellings_that_were_both_enrolled_stay_two(tmp_path):
    spaced = as_released(take_part(study := asking(tmp_path, SAFE), "P 01"))
    spaced.rename(tmp_path / "aside")
    plain = take_part(study, "P01")
    (tmp_path / "aside").rename(spaced)
    assert [participant_path("s", who) for who in ("p 01", "p01")] == [spaced, plain]
    with pytest.raises(InputError, match="may be 'P 01' or 'P01'"):
        participant_path("s", "P0 1")
    assert "P 01 and P01 may be one person" in clashes_with([plain])[-1]
