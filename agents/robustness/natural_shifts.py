"""Changes that a camera or a screen might make. They know nothing of the policy."""

from collections.abc import Callable

import cv2
import numpy as np
import torch
from torch import Tensor

from rirl.agents.robustness.attacks import AttackBatch
from rirl.agents.specs.attacks import Attack

WAYS = ((1, 0), (0, 1), (-1, 0), (0, -1))
"""Right, down, left and up. Each game takes the next."""


def each_game(batch: AttackBatch, filtered: Callable[[np.ndarray, int], np.ndarray]) -> Tensor:
    """`filtered` takes one game's (height, width, 4) frames, and the number of its start."""
    stacks = batch.states.permute(0, 2, 3, 1).contiguous().cpu().numpy()
    seen = np.stack([filtered(x, n) for x, n in zip(stacks, batch.numbers, strict=True)])
    return torch.from_numpy(seen).to(batch.states).permute(0, 3, 1, 2) - batch.states


def brightness(attack: Attack, batch: AttackBatch) -> Tensor:
    return torch.full_like(batch.states, attack.strength)


def contrast(attack: Attack, batch: AttackBatch) -> Tensor:
    """Each pixel moves towards its frame's mean."""
    return attack.strength * (batch.states.mean((2, 3), keepdim=True) - batch.states)


def blur(attack: Attack, batch: AttackBatch) -> Tensor:
    return each_game(batch, lambda frames, _: cv2.GaussianBlur(frames, (0, 0), attack.strength))


def shift(attack: Attack, batch: AttackBatch) -> Tensor:
    """The edge is repeated, and a part of a pixel is interpolated."""

    def shifted(frames: np.ndarray, number: int) -> np.ndarray:
        move = np.column_stack([np.eye(2), attack.strength * np.array(WAYS[number % len(WAYS)])])
        return cv2.warpAffine(frames, move, frames.shape[1::-1], borderMode=cv2.BORDER_REPLICATE)

    return each_game(batch, shifted)


def jpeg(attack: Attack, batch: AttackBatch) -> Tensor:
    """Each frame on its own."""
    quality = [cv2.IMWRITE_JPEG_QUALITY, round(100 * (1 - attack.strength))]

    def compressed(frames: np.ndarray, number: int) -> np.ndarray:
        levels = cv2.split((255 * frames).round().astype(np.uint8))
        files = [cv2.imencode(".jpg", frame, quality)[1] for frame in levels]
        decoded = [np.asarray(cv2.imdecode(file, cv2.IMREAD_GRAYSCALE)) for file in files]
        return np.asarray(np.stack(decoded, axis=-1) / 255, np.float32)

    return each_game(batch, compressed)
