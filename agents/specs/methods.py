"""The tables of training methods and of networks."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal

from rirl.agents.specs.tables import look_up

ADAM_EPSILON = 1e-5
StateValue = Literal["max", "logsumexp"]


@dataclass(frozen=True)
class MethodSpec:
    title: str
    """A word or two, shown beside a policy's name."""
    description: str
    trainer: str = ""
    """The import path of its `Trainer`."""
    imitates: bool = False
    """Whether it learns from demonstrations. Its length then counts updates, not steps of play."""
    online: bool = False
    """Whether it plays the game while it learns."""
    two_threads: bool = False
    """Whether its trainer can play in a second thread, which then gets half of the cores."""
    state_value: StateValue | None = None
    """How V(s) follows from its scores, if those are action values."""
    repaired_by: str = ""
    """The method that repairs its policies, if that is another."""


@dataclass(frozen=True)
class NetworkSpec:
    module: str
    """The import path of its subclass of `QNetwork`."""
    reward_defaults: Mapping[str, object] = field(default_factory=dict)
    """The fields of `Recipe` that it needs changed to learn from the game's reward."""
    tuned_defaults: Mapping[str, object] = field(default_factory=dict)
    """More of them, unless the vanilla DQN is asked for."""
    imitation_defaults: Mapping[str, object] = field(default_factory=dict)
    imitation_epsilon: float = ADAM_EPSILON
    """Adam's, in imitation."""


METHODS: dict[str, MethodSpec] = {
    "dqn": MethodSpec(
        "DQN",
        "Trained on the game's score, unless given a reward, by dueling DQN.",
        "rirl.agents.training.dqn:DQN",
        online=True,
        two_threads=True,
        state_value="max",
    ),
    "iq": MethodSpec(
        "inverse Q",
        "Learned from demonstrations alone, by inverse soft-Q learning.",
        "rirl.agents.training.imitation:InverseQ",
        imitates=True,
        state_value="logsumexp",
    ),
    "iq-online": MethodSpec(
        "inverse Q",
        "Learned from demonstrations and its own play, by inverse soft-Q learning.",
        "rirl.agents.training.imitation:InverseQ",
        imitates=True,
        online=True,
        state_value="logsumexp",
        repaired_by="iq",
    ),
    "bc": MethodSpec(
        "cloned",
        "Cloned from demonstrations.",
        "rirl.agents.training.imitation:BehaviourCloning",
        imitates=True,
    ),
}

OUTSIDE = "outside"
PLANNER = "planner"
UNTRAINED: dict[str, MethodSpec] = {
    OUTSIDE: MethodSpec("", "Trained elsewhere."),
    PLANNER: MethodSpec("planner", "Searches the emulator for the best play under a reward."),
}
"""What stands for the method of a policy that rirl did not train, and that so has no card."""

TUNED_DQN = {"learning_rate": 3e-4, "exploration": 30_000, "target_period": 100, "tuning": {}}
NETWORKS: dict[str, NetworkSpec] = {
    "motion": NetworkSpec("rirl.agents.deep.architectures:MotionNetwork", tuned_defaults=TUNED_DQN),
    "centred": NetworkSpec(
        "rirl.agents.deep.architectures:CentredNetwork",
        tuned_defaults=TUNED_DQN | {"learning_rate": 5e-4},
    ),
    # At the usual rates it stalls or its filters die, and the first gradients of imitation
    # would drown in the usual epsilon.
    "plain": NetworkSpec(
        "rirl.agents.deep.architectures:PlainNetwork",
        reward_defaults={"learning_rate": 1e-4, "batch_size": 128},
        imitation_defaults={"learning_rate": 1e-4},
        imitation_epsilon=1e-8,
    ),
}


def training_method(name: str) -> MethodSpec:
    return look_up(METHODS, name, "training method")


def method_spec(name: str) -> MethodSpec:
    """Of any policy, whether or not rirl trained it."""
    return look_up(METHODS | UNTRAINED, name, "method")


def network_spec(name: str) -> NetworkSpec:
    return look_up(NETWORKS, name, "network")
