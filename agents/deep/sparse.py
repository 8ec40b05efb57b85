"""A linear layer for playing on a CPU, which reads only the weights of inputs that are not 0."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

import torch
from torch import Tensor, nn
from torch.nn.functional import embedding_bag

DENSEST = 1 / 3
"""With more of its inputs active, the plain product is faster."""
PLAINLY = ContextVar("PLAINLY", default=False)


@contextmanager
def plain_products() -> Iterator[None]:
    """For a user's code: the sparse product has no second derivative, and `vmap` refuses it."""
    token = PLAINLY.set(True)
    try:
        yield
    finally:
        PLAINLY.reset(token)


class SparseLinear(nn.Module):
    """For a few games, fetching 6 MB of weights takes longer than multiplying by them.

    After a ReLU nine inputs in ten are usually 0, and so are their gradients.
    """

    rows: Tensor

    def __init__(self, layer: nn.Linear) -> None:
        super().__init__()
        self.dense = layer
        self.register_buffer("rows", layer.weight.detach().T.contiguous())

    def forward(self, inputs: Tensor) -> Tensor:
        places = None if PLAINLY.get() else inputs.nonzero()
        if places is None or len(places) > DENSEST * inputs.numel():
            outputs: Tensor = self.dense(inputs)
            return outputs
        samples, active = places.T.contiguous()
        firsts = torch.searchsorted(samples, torch.arange(len(inputs)))
        amounts = inputs[samples, active]
        sums = embedding_bag(active, self.rows, firsts, mode="sum", per_sample_weights=amounts)
        return sums + self.dense.bias
