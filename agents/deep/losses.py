"""Losses as pure functions. B counts samples, T consecutive steps and A actions."""

import torch
from torch import Tensor
from torch.nn.functional import smooth_l1_loss


def chosen(scores: Tensor, actions: Tensor) -> Tensor:
    """Pick from (..., A) scores by (...) actions."""
    return scores.gather(-1, actions.unsqueeze(-1)).squeeze(-1)


def masked_mean(values: Tensor, usable: Tensor) -> Tensor:
    return (values * usable).sum() / usable.sum().clamp(min=1)


def double_q_target(
    rewards: Tensor, ends: Tensor, online_next: Tensor, target_next: Tensor, discount: float
) -> Tensor:
    """The T-step target of double DQN (van Hasselt et al. 2016, equation 4).

    `rewards` and `ends` are (B, T). The two networks' scores, (B, A), are of the state after them.
    """
    returns = chosen(target_next, online_next.argmax(1))
    for step in reversed(range(rewards.shape[1])):
        returns = rewards[:, step] + discount * (1 - ends[:, step]) * returns
    return returns


def td_loss(scores: Tensor, actions: Tensor, targets: Tensor, usable: Tensor) -> Tensor:
    errors = smooth_l1_loss(chosen(scores, actions), targets, reduction="none")
    return masked_mean(errors, usable)


def cloning_loss(logits: Tensor, actions: Tensor, usable: Tensor) -> Tensor:
    """The negative log-likelihood of the demonstrated actions."""
    return masked_mean(torch.logsumexp(logits, -1) - chosen(logits, actions), usable)


def recovered_reward(logits: Tensor, actions: Tensor, ends: Tensor, discount: float) -> Tensor:
    """r/τ for (B, T) steps, where r = Q(s, a) - γV(s') and the (B, T + 1, A) `logits` are Q/τ."""
    values = torch.logsumexp(logits[:, 1:], -1)
    return chosen(logits[:, :-1], actions) - discount * (1 - ends) * values


def inverse_q_loss(
    logits: Tensor,
    actions: Tensor,
    ends: Tensor,
    usable: Tensor,
    expert: Tensor,
    discount: float,
    temperature: float,
) -> Tensor:
    """The χ² loss of inverse soft-Q learning (Garg et al. 2021), divided by τ.

    `expert` is (B, 1), and 1 for demonstrated segments. With nothing else in the batch, this is
    the offline loss mean(V(s) - Q(s, a)) + mean(r²) / 2.
    """
    rewards = recovered_reward(logits, actions, ends, discount)
    shortfall = torch.logsumexp(logits[:, :-1], -1) - chosen(logits[:, :-1], actions)
    value_drop = rewards + shortfall  # V(s) - γV(s')
    everywhere = masked_mean(value_drop + temperature / 2 * rewards**2, usable)
    return everywhere - masked_mean(rewards, usable * expert)
