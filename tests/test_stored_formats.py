"""Sessions as release 0.1.0 wrote them. Every later release must open these very files."""

import pytest
from conftest import ROOT

from rirl.human.exports import FORMATS, export
from rirl.human.sessions import describe
from rirl.human.verify import verify


@pytest.mark.parametrize(
    ("world", "summary"),
    [("freeway", "2 of 2 tasks"), ("garden", "2 of 2 tasks"), ("pong", "1 game")],
)
def test_format_1_opens_verifies_and_exports(world, summary, tmp_path):
    path = tmp_path / "old.sqlite"
    path.write_bytes((ROOT / "tests" / "fixtures" / f"format-1-{world}.sqlite").read_bytes())
    assert describe(path).summary.startswith(summary)
    assert verify(path).problems == []
    for kind in FORMATS:
        export([path], kind, tmp_path / kind)
        assert (tmp_path / kind).exists()
