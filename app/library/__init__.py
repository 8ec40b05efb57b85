"""An interactive lab for inverse reinforcement learning on Atari.

    policy = rirl.load_policy("pong-iq")
    rirl.evaluate(policy, attack="pgd", strength=1 / 255).mean

docs/python.md covers the whole API. Each name is imported on first use, so `import rirl` is quick.
"""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from rirl.agents.irl.interface import Learner as Learner
    from rirl.agents.irl.learners import make_learner as make_learner
    from rirl.agents.specs.errors import InputError as InputError
    from rirl.agents.specs.errors import RirlError as RirlError
    from rirl.agents.specs.errors import StorageError as StorageError
    from rirl.app.api.attacks import DirectionsResult as DirectionsResult
    from rirl.app.api.attacks import MaxNorm as MaxNorm
    from rirl.app.api.audit import AuditResult as AuditResult
    from rirl.app.api.audit import audit as audit
    from rirl.app.api.directions import directions as directions
    from rirl.app.api.evaluate import EvaluationResult as EvaluationResult
    from rirl.app.api.evaluate import evaluate as evaluate
    from rirl.app.api.export import ExportResult as ExportResult
    from rirl.app.api.export import export as export
    from rirl.app.api.policy import Policy as Policy
    from rirl.app.api.policy import load_policy as load_policy
    from rirl.app.api.recover import RecoveryResult as RecoveryResult
    from rirl.app.api.recover import recover_reward as recover_reward
    from rirl.app.api.repair import RepairResult as RepairResult
    from rirl.app.api.repair import repair as repair
    from rirl.app.api.reward import RewardResult as RewardResult
    from rirl.app.api.reward import infer_reward as infer_reward
    from rirl.app.api.sessions import open_sessions as open_sessions
    from rirl.app.api.simulate import SimulationResult as SimulationResult
    from rirl.app.api.simulate import simulate as simulate
    from rirl.app.api.train import train as train
    from rirl.app.api.trained import TrainingResult as TrainingResult
else:
    _NAMES = {
        "agents.irl.interface": ["Learner"],
        "agents.irl.learners": ["make_learner"],
        "agents.specs.errors": ["InputError", "RirlError", "StorageError"],
        "app.api.attacks": ["DirectionsResult", "MaxNorm"],
        "app.api.audit": ["AuditResult", "audit"],
        "app.api.directions": ["directions"],
        "app.api.evaluate": ["EvaluationResult", "evaluate"],
        "app.api.export": ["ExportResult", "export"],
        "app.api.policy": ["Policy", "load_policy"],
        "app.api.recover": ["RecoveryResult", "recover_reward"],
        "app.api.repair": ["RepairResult", "repair"],
        "app.api.reward": ["RewardResult", "infer_reward"],
        "app.api.sessions": ["open_sessions"],
        "app.api.simulate": ["SimulationResult", "simulate"],
        "app.api.train": ["train"],
        "app.api.trained": ["TrainingResult"],
    }
    _HOMES = {name: module for module, names in _NAMES.items() for name in names}
    __all__ = sorted(_HOMES)

    def __getattr__(name: str) -> object:
        if name not in _HOMES:
            raise AttributeError(f"module 'rirl' has no attribute {name!r}")
        return getattr(import_module(f"rirl.{_HOMES[name]}"), name)

    def __dir__() -> list[str]:
        return __all__
