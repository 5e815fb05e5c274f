"""What the launch files share."""

import signal
from collections.abc import Mapping
from dataclasses import fields
from pathlib import Path
from typing import Any

from ament_index_python import get_package_share_directory, get_packages_with_prefixes
from launch.actions import (
    DeclareLaunchArgument,
    GroupAction,
    IncludeLaunchDescription,
    OpaqueFunction,
    SetEnvironmentVariable,
    Shutdown,
)
from launch.launch_description_sources import PythonLaunchDescriptionSource
from launch.substitutions import LaunchConfiguration
from launch_ros.actions import Node
from launch_ros.parameter_descriptions import ParameterValue

from launch import LaunchContext, events
from lbf_bringup.graph import RECORDER, TRANSFORMS, VIEWER, NodeEntry, process_environment

UNSET = ""  # an argument left at this is for the parameter file or the node to decide
BAD_INPUT = 2  # a node's exit code


def arguments_for(settings: Any, defaults: Mapping[str, str] = {}) -> list[Any]:
    """One for each field of a dataclass of settings."""
    return [
        DeclareLaunchArgument(
            setting.name,
            default_value=defaults.get(setting.name, UNSET),
            description=f"{setting.metadata['description']} (if empty: {setting.default!r})",
        )
        for setting in fields(settings)
    ]


def switch(name: str, default: bool, description: str) -> Any:
    value, choices = str(default).lower(), ["true", "false"]
    return DeclareLaunchArgument(
        name, default_value=value, choices=choices, description=description
    )


def cameras_and_view() -> list[Any]:
    return [
        switch("cameras", True, "false: no cameras, so only manual driving"),
        switch("view", False, "serve the web page on 127.0.0.1"),
    ]


def common_arguments() -> list[Any]:
    return [
        switch("record", False, "write an MCAP bag under ./bags"),
        DeclareLaunchArgument("namespace", default_value="", description="moves every node"),
        DeclareLaunchArgument(
            "discovery",
            default_value="LOCALHOST",
            choices=["LOCALHOST", "SUBNET"],
            description="SUBNET lets other computers see and command the nodes.",
        ),
        OpaqueFunction(function=_limit_discovery),
        OpaqueFunction(function=_heed_hang_up),
    ]


def _heed_hang_up(context: LaunchContext) -> None:
    """As when ssh drops. Launch would die at once; instead it gives each node a Ctrl-C."""

    def shut_down(*_: object) -> None:
        event = events.Shutdown(reason="the terminal hung up")
        context.asyncio_loop.call_soon_threadsafe(context.emit_event_sync, event)

    if signal.getsignal(signal.SIGHUP) != signal.SIG_IGN:  # as under nohup
        signal.signal(signal.SIGHUP, shut_down)


def _limit_discovery(context: LaunchContext) -> list[Any]:
    reach = context.launch_configurations["discovery"]
    variables = {"ROS_AUTOMATIC_DISCOVERY_RANGE": reach}
    if context.environment.get("ROS_DISTRO") == "humble":  # it does not know the first
        variables["ROS_LOCALHOST_ONLY"] = str(int(reach == "LOCALHOST"))
    return [SetEnvironmentVariable(*variable) for variable in variables.items()]


def given(context: LaunchContext, settings: Any) -> dict[str, Any]:
    """The settings that were given as arguments, as parameters."""
    return {
        # With its type named, or YAML would make a boolean of `cameras:=on`.
        field.name: ParameterValue(LaunchConfiguration(field.name), value_type=type(field.default))
        for field in fields(settings)
        if context.launch_configurations[field.name] != UNSET
    }


def node(context: LaunchContext, entry: NodeEntry, parameters: list[Any], **more: Any) -> Node:
    return Node(
        package=entry.package,
        executable=entry.name,
        parameters=list(filter(None, parameters)),
        additional_env=process_environment(),
        namespace=context.launch_configurations["namespace"],
        output="screen",
        **more,
    )


def autonomy(**arguments: str) -> Any:
    """autonomy.launch.py. It inherits the caller's other arguments, but for those of the clock."""
    file = Path(get_package_share_directory("lbf_bringup"), "launch", "autonomy.launch.py")
    arguments = {"lockstep": UNSET, "simulated": UNSET, **arguments}
    source = PythonLaunchDescriptionSource(str(file))
    return GroupAction([IncludeLaunchDescription(source, launch_arguments=arguments.items())])


def onlookers(context: LaunchContext) -> list[NodeEntry]:
    """The recorder and the web page, if they were asked for; and TF, where its messages are."""
    arguments = context.launch_configurations
    wanted = {
        RECORDER: arguments["record"] == "true",
        VIEWER: arguments["view"] == "true",
        TRANSFORMS: "tf2_msgs" in get_packages_with_prefixes(),
    }
    return [entry for entry in wanted if wanted[entry]]


def end_run(event: Any, context: LaunchContext) -> Shutdown | None:
    """For `on_exit`. Only an exception makes `ros2 launch` exit with 1."""
    if context.is_shutdown:
        return None
    if event.returncode != 0:
        raise RuntimeError(f"{event.process_name} exited with code {event.returncode}")
    return Shutdown(reason=f"{event.process_name} is done")


def end_if_refused(event: Any, context: LaunchContext) -> Shutdown | None:
    """A node that refuses to start ends the launch. One that dies must not interrupt a skill."""
    return end_run(event, context) if event.returncode == BAD_INPUT else None
