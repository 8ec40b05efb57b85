import ast
from collections import defaultdict

from conftest import ROOT


def type_names(module):
    """Its classes, and its aliases, which are the names in CamelCase that it assigns."""
    for node in ast.parse(module.read_text(encoding="utf-8")).body:
        match node:
            case ast.ClassDef(name=name):
                yield name
            case ast.Assign(targets=[ast.Name(id=name)]) if (
                name[0].isupper() and not name.isupper()
            ):
                yield name


def test_no_two_types_share_a_name():
    homes = defaultdict(list)
    for folder in ("agents", "app", "human"):
        for module in (ROOT / folder).rglob("*.py"):
            for name in type_names(module):
                homes[name].append(module.relative_to(ROOT).as_posix())
    assert homes["Tape"] == ["agents/specs/tapes.py"]
    assert homes["Vector"] == ["agents/specs/worlds.py"]
    assert {name: found for name, found in homes.items() if len(found) > 1} == {}
