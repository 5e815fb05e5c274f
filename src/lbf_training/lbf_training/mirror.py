"""A gait's second half cycle is the mirror image of its first, so only the first is learnt.

In the second half the network is shown the mirror image of the robot, and its answer is mirrored
back (the PHASE method of Abdolhosseini et al., 2019). Every step then teaches both sides, and
unlike augmented batches this adds nothing to an update.
"""

from collections.abc import Callable, Sequence

import numpy as np
import torch

from lbf_common.arrays import Array
from lbf_description.robot import JOINTS, mirror_joints
from lbf_skills.control import PolicySpec

SYMMETRIC = 0.03  # rad by which the half cycles may differ
LIMBS = [1, 0, 3, 2]  # each of EFFECTORS on the other side
Image = Callable[[Array], Array]  # rows of a term's values, with left and right exchanged


def _signs(*signs: int) -> Image:
    return lambda rows: rows * signs


def _limbs(rows: Array) -> Array:
    return rows.reshape(len(rows), -1, len(LIMBS))[..., LIMBS].reshape(rows.shape)


# The actor's terms and the critic's.
IMAGES: dict[str, Image] = {
    "phase": lambda rows: np.roll(rows, rows.shape[1] // 2, axis=1),
    "velocity_command": _signs(1, -1, -1, 1),
    **dict.fromkeys(("body_rate", "body_rate_trend", "mean_body_rate"), _signs(-1, 1, -1)),
    "speed_error": _signs(1, -1, -1),
    "sole_places": lambda rows: _limbs(rows) * np.repeat([1, -1], len(LIMBS)),
    "contact_forces": lambda rows: np.hstack([rows[:, :2], _limbs(rows[:, 2:])]),
    **dict.fromkeys(("joint_offsets", "joint_speeds"), mirror_joints),
    **dict.fromkeys(
        ("gravity", "mean_gravity", "base_velocity", "push", "centre_error"), _signs(1, -1, 1)
    ),
    **dict.fromkeys(("sole_heights", "sole_clearances", "ground_near_soles"), _limbs),
    **dict.fromkeys(("height_error", "ground_profile", "conditions", "command_delay"), np.asarray),
}
# Terms with a value for each joint that the network corrects.
PER_ACTION = ("last_action", "action_trend", "mean_joint_offsets", "mean_joint_strain")


def can_mirror(spec: PolicySpec, privileged: Sequence[tuple[str, int]]) -> bool:
    """Whether it is a gait with half cycles alike, all of whose terms have a known image."""
    joints, names = np.array(spec.reference.joints), dict([*spec.observation, *privileged])
    later = np.roll(joints, len(joints) // 2, axis=0)
    alike = len(joints) % 2 == 0 and np.abs(mirror_joints(joints) - later).max() < SYMMETRIC
    known = names.keys() <= {*IMAGES, *PER_ACTION}
    return bool(spec.speeds and alike and known and "phase" in names)


class Mirror(torch.nn.Module):
    """Mirrors the rows that are chosen. `layout` gives their terms, with widths."""

    order: torch.Tensor
    signs: torch.Tensor

    def __init__(self, spec: PolicySpec, layout: Sequence[tuple[str, int]]) -> None:
        super().__init__()
        chosen = np.eye(len(JOINTS))[[JOINTS.index(name) for name in spec.residual_joints]]
        images = IMAGES | dict.fromkeys(
            PER_ACTION, lambda rows: mirror_joints(rows @ chosen) @ chosen.T
        )
        matrix = torch.block_diag(*(torch.tensor(images[n](np.eye(w))) for n, w in layout))
        self.register_buffer("order", matrix.abs().argmax(dim=0))
        self.register_buffer("signs", matrix.sum(dim=0).float())

    def forward(self, rows: torch.Tensor, chosen: torch.Tensor) -> torch.Tensor:
        return torch.where(chosen, rows[:, self.order] * self.signs, rows)


class HalfCycle(torch.nn.Module):
    """A policy for the whole cycle, from a `network` for its first half."""

    lateness: torch.Tensor

    def __init__(self, spec: PolicySpec, network: torch.nn.Module) -> None:
        super().__init__()
        self.network, self.observation = network, Mirror(spec, spec.observation)
        self.action = Mirror(spec, [("last_action", len(spec.residual_joints))])
        # Weights on the phase's bumps, which change sign half a tick before each half cycle.
        turns = np.arange(spec.phase_bumps) / spec.phase_bumps + 0.5 / len(spec.reference.joints)
        weights = [
            -np.sin(2 * np.pi * turns) if name == "phase" else np.zeros(width)
            for name, width in spec.observation
        ]
        self.register_buffer("lateness", torch.tensor(np.concatenate(weights)[:, None]).float())

    def second_half(self, observation: torch.Tensor) -> torch.Tensor:
        """(robots, 1). A robot that stands still has no phase, and is not mirrored."""
        return observation @ self.lateness > 0

    def forward(self, observation: torch.Tensor) -> torch.Tensor:
        late = self.second_half(observation)
        action: torch.Tensor = self.action(self.network(self.observation(observation, late)), late)
        return action
