"""SOAP (Vyas et al., 2024): Adam, along the principal axes of each layer's gradients.

Joint readings are strongly correlated, so plain Adam spends most of the change that PPO allows on
a few directions. Our layers are small enough for their axes to cost little beside the physics.
"""

from collections.abc import Iterable
from typing import Any

import torch

MOMENTUM, MEMORY = 0.9, 0.99  # Adam's two betas
REFRESH_STEPS = 16  # between findings of the axes
TINY = 1e-8


class Soap(torch.optim.Optimizer):
    """The critic keeps the first learning rate; rsl-rl adapts `lr` to the actor's changes."""

    def __init__(
        self, actor: Iterable[torch.Tensor], critic: Iterable[torch.Tensor], lr: float
    ) -> None:
        groups: list[dict[str, Any]] = [{"params": actor}, {"params": critic, "fixed_lr": lr}]
        super().__init__(groups, {"lr": lr})

    def step(self, closure: None = None) -> None:
        for group in self.param_groups:
            for weights in (p for p in group["params"] if p.grad is not None):
                change = _direction(weights.grad.reshape(len(weights), -1), self.state[weights])
                weights.detach().sub_(
                    change.view_as(weights), alpha=group.get("fixed_lr", group["lr"])
                )


def _direction(gradient: torch.Tensor, state: dict[str, Any]) -> torch.Tensor:
    """A bias, which is one column, keeps its own axes."""
    if not state:
        rows, columns = (torch.eye(n, device=gradient.device) for n in gradient.shape)
        state.update(step=0, mean=0 * gradient, squares=0 * gradient, left=rows, right=columns)
        state.update(row_products=0 * rows, column_products=0 * columns)
    step = state["step"] = state["step"] + 1
    if gradient.shape[1] > 1:
        state["row_products"].lerp_(gradient @ gradient.T, 1 - MEMORY)
        state["column_products"].lerp_(gradient.T @ gradient, 1 - MEMORY)
        if step % REFRESH_STEPS == 0:
            _refresh_axes(state)
    left, right = state["left"], state["right"]
    mean = state["mean"].lerp_(gradient, 1 - MOMENTUM) / (1 - MOMENTUM**step)
    squares = state["squares"].lerp_((left.T @ gradient @ right) ** 2, 1 - MEMORY)
    scaled = left.T @ mean @ right / ((squares / (1 - MEMORY**step)).sqrt() + TINY)
    direction: torch.Tensor = left @ scaled @ right.T
    return direction


def _refresh_axes(state: dict[str, Any]) -> None:
    """The mean squares are carried over to the new axes."""
    left, right = (
        torch.linalg.eigh(state[name].double()).eigenvectors.float()
        for name in ("row_products", "column_products")
    )
    turns = (left.T @ state["left"]) ** 2, (state["right"].T @ right) ** 2
    state.update(squares=turns[0] @ state["squares"] @ turns[1], left=left, right=right)
