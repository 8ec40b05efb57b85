"""Beam search over the emulator, for several reward weights at once."""

from collections.abc import Hashable
from dataclasses import dataclass

import numpy as np

from rirl.agents.atari.deck import Deck
from rirl.agents.atari.emulator import Snapshot
from rirl.agents.atari.moves import SPARE_CORES, Move
from rirl.agents.atari.rules import CONTEXT, Rules, context
from rirl.agents.specs.arrays import Bytes, Floats

Key = tuple[int, Hashable, int]
"""A depth, a position there, and an action."""


@dataclass(frozen=True)
class Route:
    actions: bytes
    """One a move."""
    features: Floats


@dataclass(frozen=True)
class Node:
    """A state of the game, with the best way to it for each of W weights."""

    position: Hashable
    place: Hashable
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
            self.place,
            self.snapshot,
            self.context,
            np.where(better, other.values, self.values),
            np.where(better[:, None], other.totals, self.totals),
            np.where(better[:, None], other.actions, self.actions),
        )


class Planner:
    """Searches from where a deck stands.

    Every move that it emulates is kept, so a search for slightly other weights costs little.
    That is how the worker plans ahead before the verdict that will change the estimate.
    """

    def __init__(self, rules: Rules, deck: Deck) -> None:
        self._rules, self._emulator = rules, deck.emulator
        self._context = np.array(context(deck, deck.position))
        self._start = deck.emulator.snapshot()
        self._moves: dict[Key, tuple[Bytes, Snapshot]] = {}

    @property
    def frames_emulated(self) -> int:
        return len(self._moves) * self._rules.move_frames

    def search(self, weights: Floats, widths: list[int]) -> list[Route]:
        """The best route found for each row of `weights`, which keeps its `widths` places."""
        count, dim = weights.shape
        position = self._rules.position(self._context[-1])
        nowhere = np.zeros(count), np.zeros((count, dim)), np.zeros((count, 0), np.uint8)
        nodes = [Node(position, None, self._start, self._context, *nowhere)]
        for depth in range(self._rules.moves):
            nodes = self._expand(prune(nodes, widths), depth, weights)
        winners = np.argmax([node.values for node in nodes], axis=0)
        return [
            Route(nodes[n].actions[row].tobytes(), nodes[n].totals[row] / self._rules.moves)
            for row, n in enumerate(winners)
        ]

    def _expand(self, nodes: list[Node], depth: int, weights: Floats) -> list[Node]:
        edges = self._edges(nodes, depth)
        traces = np.array([np.vstack([node.context, ram]) for node, _, ram, _ in edges])
        gains = self._rules.move_values(traces)[:, 0]
        children: dict[Hashable, Node] = {}
        for (node, action, ram, snapshot), gain in zip(edges, gains, strict=True):
            # Features look back over the context, so only ways that agree on all of it merge.
            key = tuple(self._rules.position(row) for row in ram[-CONTEXT:])
            actions = np.column_stack([node.actions, np.full(len(weights), action, np.uint8)])
            values, totals = node.values + weights @ gain, node.totals + gain
            place = self._rules.place(ram[-1])
            child = Node(key[-1], place, snapshot, ram[-CONTEXT:], values, totals, actions)
            children[key] = children[key].merged(child) if key in children else child
        return list(children.values())

    def _edges(self, nodes: list[Node], depth: int) -> list[tuple[Node, int, Bytes, Snapshot]]:
        """Each node's moves and their outcomes. Only those never tried before are emulated."""
        rules, known = self._rules, self._moves
        tries = [(node, action) for node in nodes for action in rules.choices(node.context[-1])]
        keys = [(depth, node.position, action) for node, action in tries]
        new: dict[Key, Move] = {}
        for key, (node, action) in zip(keys, tries, strict=True):
            if key not in known:
                new.setdefault(key, (node.snapshot, bytes([action]) * rules.move_frames))
        outcomes = SPARE_CORES.play(self._emulator, list(new.values()))
        known.update(zip(new, ((x["ram"], end) for x, end in outcomes), strict=True))
        return [(*tried, *known[key]) for tried, key in zip(tries, keys, strict=True)]


def prune(nodes: list[Node], widths: list[int]) -> list[Node]:
    """Keep the best position at each of any weight's best places. Only positions cost emulation."""
    rankings = np.argsort([-node.values for node in nodes], axis=0, kind="stable").T
    kept: set[Hashable] = set()
    for ranking, width in zip(rankings.tolist(), widths, strict=True):
        best: dict[Hashable, Hashable] = {}
        for n in ranking:
            best.setdefault(nodes[n].place, nodes[n].position)
            if len(best) == width:
                break
        kept.update(best.values())
    return [node for node in nodes if node.position in kept]
