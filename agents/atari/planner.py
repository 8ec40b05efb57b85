"""Beam search over the emulator, for several reward weights at once."""

from collections.abc import Hashable
from dataclasses import dataclass

import numpy as np

from rirl.agents.atari.deck import Deck
from rirl.agents.atari.emulator import Snapshot
from rirl.agents.atari.rules import CONTEXT, Rules, context
from rirl.agents.specs.arrays import Bytes, Floats


@dataclass(frozen=True)
class Route:
    actions: bytes
    """One a move."""
    features: Floats


@dataclass(frozen=True)
class Node:
    """A state of the game, with the best way to it for each of W weights."""

    position: Hashable
    snapshot: Snapshot
    context: Bytes
    values: Floats
    """(W,)"""
    totals: Floats
    """(W, d): the features summed along each way."""
    actions: Bytes
    """(W, moves so far)"""

    def merged(self, other: "Node") -> "Node":
        better = other.values > self.values + 1e-9
        return Node(
            self.position,
            self.snapshot,
            self.context,
            np.where(better, other.values, self.values),
            np.where(better[:, None], other.totals, self.totals),
            np.where(better[:, None], other.actions, self.actions),
        )


class Planner:
    """Searches from the end of a deck's tape.

    Every move that it emulates is kept, so a search for slightly other weights costs little.
    That is how the worker plans ahead before the verdict that will change the estimate.
    """

    def __init__(self, rules: Rules, deck: Deck) -> None:
        self._rules, self._emulator = rules, deck.emulator
        self._context = np.array(context(deck, deck.length))
        self._start = deck.emulator.snapshot()
        self._moves: dict[tuple[int, Hashable, int], tuple[Bytes, Snapshot]] = {}

    @property
    def frames_emulated(self) -> int:
        return len(self._moves) * self._rules.move_frames

    def search(self, weights: Floats, widths: list[int]) -> list[Route]:
        """The best route found for each row of `weights`, which keeps its `widths` positions."""
        count, dim = weights.shape
        position = self._rules.position(self._context[-1])
        nowhere = np.zeros(count), np.zeros((count, dim)), np.zeros((count, 0), np.uint8)
        nodes = [Node(position, self._start, self._context, *nowhere)]
        for depth in range(self._rules.moves):
            nodes = self._expand(prune(nodes, widths), depth, weights)
        winners = np.argmax([node.values for node in nodes], axis=0)
        return [
            Route(nodes[n].actions[row].tobytes(), nodes[n].totals[row] / self._rules.moves)
            for row, n in enumerate(winners)
        ]

    def _expand(self, nodes: list[Node], depth: int, weights: Floats) -> list[Node]:
        edges = [
            (node, action, *self._move(node, depth, action))
            for node in nodes
            for action in self._rules.choices(node.context[-1])
        ]
        traces = np.array([np.vstack([node.context, ram]) for node, _, ram, _ in edges])
        gains = self._rules.move_values(traces)[:, 0]
        children: dict[Hashable, Node] = {}
        for (node, action, ram, snapshot), gain in zip(edges, gains, strict=True):
            # Features look back over the context, so only ways that agree on all of it merge.
            key = tuple(self._rules.position(row) for row in ram[-CONTEXT:])
            actions = np.column_stack([node.actions, np.full(len(weights), action, np.uint8)])
            values, totals = node.values + weights @ gain, node.totals + gain
            child = Node(key[-1], snapshot, ram[-CONTEXT:], values, totals, actions)
            children[key] = children[key].merged(child) if key in children else child
        return list(children.values())

    def _move(self, node: Node, depth: int, action: int) -> tuple[Bytes, Snapshot]:
        key = depth, node.position, action
        if key not in self._moves:
            self._emulator.restore(node.snapshot)
            ram = []
            for _ in range(self._rules.move_frames):
                self._emulator.act(action)
                ram.append(self._emulator.ram())
            self._moves[key] = np.array(ram), self._emulator.snapshot()
        return self._moves[key]


def prune(nodes: list[Node], widths: list[int]) -> list[Node]:
    """Keep the nodes at any weight's best positions. Only new positions cost emulation."""
    rankings = np.argsort([-node.values for node in nodes], axis=0, kind="stable").T
    kept: set[Hashable] = set()
    for ranking, width in zip(rankings.tolist(), widths, strict=True):
        kept.update(list(dict.fromkeys(nodes[n].position for n in ranking))[:width])
    return [node for node in nodes if node.position in kept]


def most_diverse(routes: list[Route], count: int) -> list[Route]:
    """The first route, and up to `count` more, each the farthest in features from those before."""
    features = np.array([route.features for route in routes])
    picked = [0]
    for _ in range(count):
        distance = np.abs(features[:, None] - features[picked]).sum(axis=-1).min(axis=1)
        if distance.max() > 1e-9:
            picked.append(int(distance.argmax()))
    return [routes[n] for n in picked]
