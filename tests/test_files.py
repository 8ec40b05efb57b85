from pathlib import Path

import pytest

from rirl.agents.system.files import whole


@pytest.mark.parametrize(("private", "mode"), [(False, 0o777), (True, 0o700)])
def test_only_a_private_draft_lies_in_a_folder_of_its_owners(tmp_path, monkeypatch, private, mode):
    """On Windows, mode 0o700 gives a folder permissions that its files keep after a rename."""
    modes, mkdir = {}, Path.mkdir

    def noted(path, mode=0o777, **options):
        modes[path] = mode
        mkdir(path, mode, **options)

    monkeypatch.setattr(Path, "mkdir", noted)
    with whole(tmp_path / "out", private=private) as draft:
        draft.write_text("x")
    assert modes[draft.parent] == mode
    assert [path.name for path in tmp_path.iterdir()] == ["out"]
