"""Files as releases 0.1.0 and 0.2.0 wrote them. Every later release must open these very files."""

import lzma
import shutil

import pytest
import torch
from conftest import ROOT

from rirl.agents.atari.deck import Deck, first_divergence
from rirl.agents.atari.emulator import Emulator
from rirl.agents.deep.policy import TrainedPolicy
from rirl.human.analysis import open_sessions
from rirl.human.exports import FORMATS, export
from rirl.human.sessions.listing import describe
from rirl.human.sessions.verify import verify


@pytest.mark.parametrize(
    ("world", "summary"),
    [
        ("freeway", "2 of 2 tasks"),
        ("garden", "2 of 2 tasks"),
        ("pong", "1 game"),
        ("watch", "pong-iq, 1 flag, 1 takeover"),
    ],
)
def test_format_1_opens_verifies_and_exports(world, summary, tmp_path):
    path = tmp_path / "old.sqlite"
    path.write_bytes((ROOT / "tests" / "fixtures" / f"format-1-{world}.sqlite").read_bytes())
    assert describe(path).summary.startswith(summary)
    assert verify(path).problems == []
    for kind in FORMATS.keys() - ({"minari", "video"} if world == "garden" else set()):
        assert export([path], kind, tmp_path / f"{kind}.mp4", "ram").exists()


def test_a_participant_of_format_1_keeps_their_answers_and_blocks(tmp_path):
    for file in (ROOT / "tests" / "fixtures").glob("format-1-participant*"):
        shutil.copy(file, tmp_path)
    participant, block = open_sessions(tmp_path / "format-1-participant.sqlite")
    assert verify(participant.path).problems == []
    assert [row["question"] for row in participant.table("answers")] == ["Fine?"]
    assert (block.about.participant, len(block.table("flags"))) == ("simulated-1", 1)


def test_a_policy_of_format_1_plays_and_keeps_its_demonstrations():
    file = lzma.decompress((ROOT / "tests" / "fixtures" / "format-1-policy.xz").read_bytes())
    policy = TrainedPolicy.from_bytes(file, "it")
    assert (policy.card.recipe.method, policy.card.repair) == ("iq", None)
    assert policy.network(torch.zeros(1, 4, 84, 84))[0].tolist() == [
        -2.5,
        -1.5,
        -0.5,
        0.5,
        1.5,
        2.5,
    ]
    (shown,) = policy.demonstrations
    assert first_divergence(shown.tape, Deck(Emulator(shown.tape.cartridge))) is None
