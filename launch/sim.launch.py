"""A simulated run, with a process for each node. The first to exit ends it."""

from typing import Any

from launch.actions import OpaqueFunction

from launch import LaunchContext, LaunchDescription
from lbf_bringup import launching
from lbf_bringup.graph import BRIDGE, SIMULATION, overrides_for, simulation_parameters
from lbf_sim.settings import Settings

DEFAULTS = {"realtime": "true"}  # other ROS tools expect 50 Hz of wall time


def generate_launch_description() -> LaunchDescription:
    arguments = [*launching.arguments_for(Settings, DEFAULTS), *launching.common_arguments()]
    return LaunchDescription([*arguments, OpaqueFunction(function=start_nodes)])


def start_nodes(context: LaunchContext) -> list[Any]:
    given = launching.given(context, Settings)
    return [
        launching.node(
            context,
            entry,
            [simulation_parameters(), overrides_for(entry, {BRIDGE.name: given})],
            on_exit=launching.end_run,
        )
        for entry in (*SIMULATION, *launching.onlookers(context))
    ]
