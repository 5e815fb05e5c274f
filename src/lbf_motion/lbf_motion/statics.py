"""What one pose asks of the robot at rest: where it touches, whether it balances, what it loads."""

from collections.abc import Sequence
from typing import NamedTuple

import mujoco
import numpy as np
from scipy.optimize import nnls
from scipy.spatial import ConvexHull, QhullError

from lbf_common.arrays import Array
from lbf_description.robot import load_robot
from lbf_sim.physics import Variation, fast_model
from lbf_sim.terrain import Box

TOUCHING = 0.004  # m of gap; servos sag by as much
FRICTION = 0.5  # the least that training meets
UNHELD = 0.05  # share of its weight, or of its weight at ARM, that no contact can take
ARM = 0.1  # m
HOLD_WEIGHT = 100.0  # of holding the body, against sparing the servos


class Contact(NamedTuple):
    point: Array
    link: str
    other: str  # another link; empty for the terrain
    depth: float  # m


class Stance(NamedTuple):
    centre: Array  # of mass
    contacts: list[Contact]
    support: Array  # (n, 3): the corners, in order, of the outline of what bears weight
    balanced: bool
    load: Array  # (30,): each joint's torque, as a share of what the 2xc's servos can lift


class Statics:
    def __init__(self, boxes: Sequence[Box]) -> None:
        self._model = model = fast_model(load_robot(), boxes, Variation())
        model.geom_margin[model.geom_bodyid == 0] = TOUCHING
        self._data = mujoco.MjData(model)
        weight = -model.opt.gravity[2] * model.body_subtreemass[1]
        body = weight * np.repeat([1, ARM], 3) / HOLD_WEIGHT
        self._scale = np.r_[body, model.actuator_forcerange[:, 1]]

    def examine(self, qpos: Array) -> Stance:
        """Contact forces are those that load the servos least, within the friction cones."""
        model, data = self._model, self._data
        data.qpos = qpos
        mujoco.mj_forward(model, data)
        contacts, bearing, pushes = [], [], [np.zeros(model.nv)]
        jacobian = np.zeros((3, model.nv))
        for contact in data.contact:
            first, second = model.geom_bodyid[contact.geom]
            other, link = (model.body(i).name if i else "" for i in sorted((first, second)))
            contacts.append(Contact(contact.pos.copy(), link, other, -contact.dist))
            if other:
                continue
            normal, *tangents = contact.frame.reshape(3, 3) * (-1 if first else 1)
            mujoco.mj_jac(model, data, jacobian, None, contact.pos, max(first, second))
            pushes += [(normal + s * FRICTION * t) @ jacobian for t in tangents for s in (-1, 1)]
            bearing += [contacts[-1].point] * bool(normal[2] > FRICTION)
        effects, needed = np.array(pushes).T / self._scale[:, None], data.qfrc_bias / self._scale
        left = needed - effects @ nnls(effects, needed, maxiter=100 * len(pushes))[0]
        balanced = bool(np.abs(left[:6]).max() < UNHELD * HOLD_WEIGHT)
        outline = _outline(np.reshape(bearing, (-1, 3)))
        return Stance(data.subtree_com[1].copy(), contacts, outline, balanced, np.abs(left[6:]))


def _outline(points: Array) -> Array:
    try:
        return np.asarray(points[ConvexHull(points[:, :2]).vertices])
    except (QhullError, ValueError):  # fewer than three, or all in a line
        return points
