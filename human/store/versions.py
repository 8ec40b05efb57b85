"""The versions that a session or a report was made with."""

import platform
from importlib.metadata import version


def versions() -> dict[str, str]:
    packages = {name: version(name) for name in ("rirl", "ale-py", "numpy", "scipy")}
    return packages | {"python": platform.python_version(), "system": platform.system()}
