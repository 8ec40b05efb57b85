"""CUDA graphs. A small network spends longer launching its kernels than running them."""

from collections import Counter
from collections.abc import Callable
from typing import Generic, TypeVar, cast
from weakref import WeakMethod

import torch
from torch import Tensor

WARM_UP_CALLS = 3
"""Made in the ordinary way, so that libraries and optimisers have allocated what they need."""
T = TypeVar("T")


def weakly(method: Callable[..., T]) -> Callable[..., T]:
    """For its own object to keep. A cycle would hold that object's replay after its run ends."""
    reference = WeakMethod(method)
    return lambda *inputs: cast("Callable[..., T]", reference())(*inputs)


class Graphed(Generic[T]):
    """Calls a function of tensors. On CUDA it records the kernels once a shape, and replays them.

    The function must not read tensors' values in Python, or depend on Python state that changes.
    Its result is only good until the next call.
    """

    def __init__(self, function: Callable[..., T]) -> None:
        self._function = function
        self._calls = Counter[tuple[torch.Size, ...]]()
        self._recorded: dict[tuple[torch.Size, ...], Callable[..., T]] = {}

    def __call__(self, *inputs: Tensor) -> T:
        if not inputs[0].is_cuda:
            return self._function(*inputs)
        shapes = tuple(tensor.shape for tensor in inputs)
        self._calls[shapes] += 1
        if self._calls[shapes] <= WARM_UP_CALLS:
            return self._function(*inputs)
        if shapes not in self._recorded:
            self._recorded[shapes] = self._record(inputs)
        return self._recorded[shapes](*inputs)

    def _record(self, examples: tuple[Tensor, ...]) -> Callable[..., T]:
        graph, slots = torch.cuda.CUDAGraph(), [tensor.clone() for tensor in examples]
        # The worker's other jobs may be using the device meanwhile.
        with torch.cuda.graph(graph, capture_error_mode="thread_local"):
            result = self._function(*slots)

        def replay(*inputs: Tensor) -> T:
            for slot, tensor in zip(slots, inputs, strict=True):
                slot.copy_(tensor)
            graph.replay()
            return result

        return replay
