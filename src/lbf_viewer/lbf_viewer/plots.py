"""One joint's target, angle and load around the moment shown."""

import numpy as np
import viser
from viser.uplot import Axis_Grid, Series

from lbf_common.arrays import Array
from lbf_common.modes import Mode
from lbf_description.robot import JOINTS, TICK, Robot
from lbf_viewer.run import Run

BEFORE, AFTER = 4.0, 2.0  # s
DELAY = 2 * TICK  # s from a command to the reading that first shows its effect
LINES = {"target": "#9aa3b5", "angle": "#4dabf7", "load": "#fab005"}
GRID: Axis_Grid = {"stroke": "#ffffff18", "width": 1}


def loads(robot: Robot, times: Array, targets: Array, angles: Array) -> Array:
    """The torque that the servos' law gives at each joint, as a share of their peak."""
    errors = (targets - angles) @ robot.motor_from_joint.T
    speeds = np.gradient(angles, times, axis=0) @ robot.motor_from_joint.T
    torques = robot.servos.torque(errors, speeds, np.zeros_like(speeds))
    return np.asarray(torques @ robot.motor_from_joint / robot.reflect(robot.servos.peak_torque, 1))


def joint_history(run: Run, joint: str, time: float) -> tuple[Array, ...]:
    """Seconds from `time`; the target and the angle in degrees; the load in per cent."""
    rows = dict(run.joints.between(time - BEFORE, time + AFTER))
    if len(rows) < 2:
        return (np.empty(0),) * 4
    times, angles, index = np.array([*rows]), np.array([*rows.values()]), JOINTS.index(joint)
    load = loads(run.robot, times, _targets(run, times - DELAY), angles)[:, index]
    modes = [run.mode.at(t) for t in rows]
    # With the driver in charge, the targets that the servos have are on no topic.
    load[[mode not in (None, Mode.ON, Mode.STOPPING) for mode in modes]] = np.nan
    return (
        times - time,
        np.degrees(_targets(run, times)[:, index]),
        np.degrees(angles[:, index]),
        100 * load,
    )


def _targets(run: Run, times: Array) -> Array:
    unknown = np.full(len(JOINTS), np.nan)
    return np.array([unknown if (sent := run.targets.at(t)) is None else sent for t in times])


class JointPlot:
    def __init__(self, gui: viser.GuiApi, height: int) -> None:
        self.joint = gui.add_dropdown("Joint", JOINTS, initial_value="left_knee")
        self._legend = gui.add_html("")
        lines = [
            Series(label=name, stroke=colour, width=2, scale="load" if name == "load" else "y")
            for name, colour in LINES.items()
        ]
        self._plot = gui.add_uplot(
            (np.empty(0),) * 4,
            (Series(), *lines),
            scales={
                "x": {"time": False, "range": (-BEFORE, AFTER)},
                "load": {"range": (-150, 150)},
            },
            axes=(
                {"size": 20, "grid": GRID, "ticks": {"size": 2}},
                {"size": 40, "grid": GRID},
                {"scale": "load", "side": 1, "size": 42, "space": 20, "grid": {"show": False}},
            ),
            legend={"show": False},
            height=height,
            padding=(6, 0, 0, 0),
        )

    def show(self, run: Run, time: float) -> None:
        self._plot.data = times, *series = joint_history(run, self.joint.value, time)
        latest = [np.interp(0, times, values) if len(times) else np.nan for values in series]
        entries = (
            f'<span style="color: {colour}">{name} {value:.0f}{unit}</span>'.replace("nan", "-")
            for (name, colour), value, unit in zip(LINES.items(), latest, "°°%", strict=True)
        )
        self._legend.content = f'<div class="lbf legend">{"".join(entries)}seconds from now</div>'
