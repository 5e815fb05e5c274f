"""A simulated run, with a process for each node. The first to exit ends it."""

from typing import Any

from launch.actions import DeclareLaunchArgument, OpaqueFunction

from launch import LaunchContext, LaunchDescription
from lbf_bringup import launching
from lbf_bringup.graph import BRIDGE, simulation_parameters
from lbf_sim.settings import Settings

DEFAULTS = {"realtime": "true"}  # other ROS tools expect 50 Hz of wall time


def generate_launch_description() -> LaunchDescription:
    return LaunchDescription(
        [
            *launching.arguments_for(Settings, DEFAULTS),
            DeclareLaunchArgument(
                "autonomy", default_value=launching.UNSET, description="false: start paused"
            ),
            *launching.common_arguments(),
            OpaqueFunction(function=start_nodes),
        ]
    )


def start_nodes(context: LaunchContext) -> list[Any]:
    parameters = [simulation_parameters(), launching.given(context, Settings)]
    view, no_scores = (context.launch_configurations[name] for name in ("view", "no_scores"))
    return [
        launching.node(context, BRIDGE, parameters, on_exit=launching.end_run),
        launching.autonomy(
            plant="bridge",
            cameras="true",
            view=view.lower() or "false",
            use_scores="false" if no_scores.lower() == "true" else launching.UNSET,
        ),
    ]
