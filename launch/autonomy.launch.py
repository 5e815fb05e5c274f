"""Every node but the plant, for a simulator of your own. The other launch files include it."""

from pathlib import Path
from typing import Any

from launch.actions import DeclareLaunchArgument, OpaqueFunction

from launch import LaunchContext, LaunchDescription
from lbf_bringup import graph, launching
from lbf_bringup.settings import Autonomy
from lbf_common.modes import SHUTDOWN_SECONDS
from lbf_depth.settings import Matcher

PLANTS = {"own": [], "bridge": [graph.simulation_parameters()], "robot": [graph.robot_parameters()]}


def generate_launch_description() -> LaunchDescription:
    plant = "own: yours. The other two are for sim.launch.py and robot.launch.py"
    return LaunchDescription(
        [
            *launching.arguments_for(Autonomy),
            *launching.arguments_for(Matcher),
            *launching.cameras_and_view(),
            DeclareLaunchArgument(
                "params_file", default_value="", description="a file of any nodes' parameters"
            ),
            DeclareLaunchArgument(
                "plant", default_value="own", choices=list(PLANTS), description=plant
            ),
            *launching.common_arguments(),
            OpaqueFunction(function=start_nodes),
        ]
    )


def start_nodes(context: LaunchContext) -> list[Any]:
    arguments = context.launch_configurations
    files = PLANTS[arguments["plant"]]
    if arguments["params_file"]:
        if not (own := Path(arguments["params_file"]).expanduser()).is_file():
            raise RuntimeError(f"params_file: there is no file {own}")  # launch_ros would go on
        files = [*files, own]
    entries = [e for e in graph.AUTONOMY if arguments["cameras"] == "true" or e not in graph.SIGHT]
    given = launching.given(context, Autonomy) | launching.given(context, Matcher)
    # The bridge would wait for a node that has died.
    on_exit = launching.end_run if arguments["plant"] == "bridge" else launching.end_if_refused
    return [
        launching.node(
            context, entry, [*files, given], on_exit=on_exit, sigterm_timeout=str(SHUTDOWN_SECONDS)
        )
        for entry in (*entries, *launching.onlookers(context))
    ]
