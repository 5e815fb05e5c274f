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
BAD_INPUT = 2  # a node's exit code


def generate_launch_description() -> LaunchDescription:
    return LaunchDescription(
        [
            *launching.arguments_for(Devices),
            *launching.arguments_for(Matcher),
            launching.switch("cameras", True, "false: no cameras, so only manual driving"),
            launching.switch("gamepad", False, "drive by gamepad; needs the package joy"),
            launching.switch("shadow", False, "the planner only proposes, and refuses autonomy"),
            launching.switch("view", False, "serve the web page on 127.0.0.1"),
            DeclareLaunchArgument("skills", default_value="", description=SKILLS),
            *launching.common_arguments(),
            OpaqueFunction(function=start_nodes),
        ]
    )


def start_nodes(context: LaunchContext) -> list[Any]:
    arguments = context.launch_configurations
    on = {name for name, value in arguments.items() if value == "true"}
    folder = config_folder(arguments["config"] or arguments["emulated"])
    entries = [
        graph.DRIVER,
        *(e for e in graph.AUTONOMY if "cameras" in on or e not in graph.SIGHT),
    ]
    entries += [graph.CAMERA] * ("cameras" in on) + launching.onlookers(context)
    entries += [graph.GAMEPAD, JOY] * ("gamepad" in on)

    files = [graph.robot_parameters(), *folder.glob("robot.yaml")]
    given = launching.given(context, Devices) | launching.given(context, Matcher)
    given |= {"config": str(folder.absolute())} | ({"shadow": True} if "shadow" in on else {})
    given |= (
        {"skills": str(Path(arguments["skills"]).expanduser().absolute())}
        if arguments["skills"]
        else {}
    )
    return [
        launching.node(
            context,
            entry,
            [*files, given],
            on_exit=launching.end_run if entry in VITAL else end_if_refused,
            sigterm_timeout=str(SHUTDOWN_SECONDS),
        )
        for entry in entries
    ]


def end_if_refused(event: Any, context: LaunchContext) -> Any:
    """A node that refuses to start ends the launch. One that dies must not interrupt a skill."""
    return launching.end_run(event, context) if event.returncode == BAD_INPUT else None
