"""The real robot. It starts limp, and moves only after `enable`."""

from pathlib import Path
from typing import Any

from launch.actions import DeclareLaunchArgument, OpaqueFunction

from launch import LaunchContext, LaunchDescription
from lbf_bringup import graph, launching
from lbf_bringup.graph import NodeEntry
from lbf_common.modes import SHUTDOWN_SECONDS
from lbf_common.settings import SKILLS, config_folder
from lbf_depth.settings import Matcher
from lbf_driver.settings import Devices

JOY = NodeEntry("game_controller_node", "joy", "")
VITAL = (graph.DRIVER, graph.GAMEPAD)  # without the gamepad node there is no dead man


def generate_launch_description() -> LaunchDescription:
    return LaunchDescription(
        [
            *launching.arguments_for(Devices),
            *launching.arguments_for(Matcher),
            *launching.cameras_and_view(),
            launching.switch("gamepad", False, "drive by gamepad; needs the package joy"),
            launching.switch("shadow", False, "the planner only proposes, and refuses autonomy"),
            DeclareLaunchArgument("skills", default_value="", description=SKILLS),
            *launching.common_arguments(),
            OpaqueFunction(function=start_nodes),
        ]
    )


def start_nodes(context: LaunchContext) -> list[Any]:
    arguments = context.launch_configurations
    folder = config_folder(arguments["config"] or arguments["emulated"]).absolute()
    entries = [graph.DRIVER, *[graph.CAMERA] * (arguments["cameras"] == "true")]
    entries += [graph.GAMEPAD, JOY] * (arguments["gamepad"] == "true")
    own = list(folder.glob("robot.yaml"))
    given = launching.given(context, Devices) | {"config": str(folder)}
    if arguments["skills"]:
        given["skills"] = str(Path(arguments["skills"]).expanduser().absolute())
    plant = [
        launching.node(
            context,
            entry,
            [graph.robot_parameters(), *own, given],
            on_exit=launching.end_run if entry in VITAL else launching.end_if_refused,
            sigterm_timeout=str(SHUTDOWN_SECONDS),
        )
        for entry in entries
    ]
    autonomy = launching.autonomy(
        plant="robot",
        params_file="".join(map(str, own)),
        skills=given.get("skills", launching.UNSET),
        shadow="true" if arguments["shadow"] == "true" else launching.UNSET,
        autonomy=launching.UNSET,  # no argument may set a robot off
    )
    return [*plant, autonomy]
