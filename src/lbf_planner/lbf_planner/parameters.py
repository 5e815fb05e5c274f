"""The planner node's parameters that may change while it runs."""

from dataclasses import fields
from typing import Any

from lbf_common.node import LbfNode

PARAMETERS = {
    "confidence": ("Smoothed score above which a skill is chosen.", (0.5, 1.0)),
    "fall_tilt": ("Radians from the skill's attitude that count as a fall.", (0.3, 0.85)),
    "fall_patience": ("Seconds of such a tilt that need no confirming by depth.", (0.0, 2.0)),
    "prone_depth": ("Face down, depth all nearer than this (m) confirms a fall.", (0.05, 0.5)),
    "supine_depth": ("Face up, depth all farther than this (m) confirms a fall.", (0.3, 2.0)),
    "depth_timeout": ("Seconds since the last capture after which the robot stops.", (0.1, 3.0)),
    "retries": ("Falls or failures at one obstacle after which it still tries again.", (0, 5)),
    "speed_scale": ("Share of each gait's cruising speed.", (0.3, 1.0)),
    "goal_tolerance": ("Metres from a goal that will do, if it cannot stand there.", (0.05, 2.0)),
    "use_scores": ("Let the classifier choose among the skills that fit.", None),
    "goal_timeout": ("Seconds with autonomy off after which a goal is dropped.", (0.1, 1e5)),
    "abort_after": ("Seconds of a halt after which navigate_to_pose aborts.", (0.1, 1e5)),
}


class Parameters:
    """Declares those that are fields of the dataclasses `groups`, and keeps these up to date."""

    def __init__(self, node: LbfNode, *groups: Any) -> None:
        self._node = node
        self._homes = {f.name: g for g in groups for f in fields(g) if f.name in PARAMETERS}
        for name, group in self._homes.items():
            setattr(group, name, node.declare(name, getattr(group, name), *PARAMETERS[name]))

    def refresh(self) -> None:
        for name, group in self._homes.items():
            setattr(group, name, self._node.setting(name))
