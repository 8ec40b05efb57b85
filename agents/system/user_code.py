"""A user's own learner or world, from what they typed to a name for the log, and back."""

import hashlib
from typing import Any

from rirl.agents.specs.errors import InputError
from rirl.agents.specs.worlds import Code
from rirl.agents.system import plugins


def code_of(source: object) -> Code:
    """`source` is `py:FILE.py:NAME`, or a live object. This process may load it from now on."""
    if not isinstance(source, str):
        name = getattr(source, "__name__", type(source).__name__)
        return Code(name, "", plugins.register(source, name))
    plugin = plugins.Plugin.parse(source)
    plugins.allow([source])
    return Code(plugin.name, hashlib.sha256(plugin.path.read_bytes()).hexdigest(), plugin.digest)


def at_hand(code: Code) -> bool:
    return code.digest in plugins.LIVE or code.digest in plugins.ALLOWED


def loaded(code: Code) -> Any:
    """Only what the user has named is ever run: a log alone can make no code run."""
    if not at_hand(code):
        if not code.sha256:
            raise InputError(f"this needs {code.name}, an object of another Python process")
        raise InputError(
            f"this needs py:{code.name} as it was then (SHA-256 {code.sha256[:8]}); "
            "name that file on the command line"
        )
    return plugins.load(code.digest, code.name)
