"""A simulated run, with a process for each node."""

from dataclasses import fields
from typing import Any

from ament_index_python import get_packages_with_prefixes
from launch.actions import DeclareLaunchArgument, OpaqueFunction, SetEnvironmentVariable, Shutdown
from launch.substitutions import LaunchConfiguration
from launch_ros.actions import Node
from launch_ros.parameter_descriptions import ParameterValue

from launch import LaunchContext, LaunchDescription
from lbf_bringup.graph import (
    BRIDGE,
    SIMULATION,
    overrides_for,
    process_environment,
    simulation_parameters,
)
from lbf_description.robot import load_robot
from lbf_description.urdf import robot_urdf
from lbf_sim.settings import Settings

UNSET = ""  # an argument left at this is for the parameter file or the node to decide
DEFAULTS = {"realtime": "true"}  # other ROS tools expect 50 Hz of wall time


def generate_launch_description() -> LaunchDescription:
    settings = [
        DeclareLaunchArgument(
            setting.name,
            default_value=DEFAULTS.get(setting.name, UNSET),
            description=f"{setting.metadata['description']} (if empty: {setting.default!r})",
        )
        for setting in fields(Settings)
    ]
    return LaunchDescription(
        [
            *settings,
            DeclareLaunchArgument("namespace", default_value="", description="moves every node"),
            DeclareLaunchArgument(
                "discovery",
                default_value="LOCALHOST",
                choices=["LOCALHOST", "SUBNET"],
                description="SUBNET lets other computers see and command the nodes.",
            ),
            SetEnvironmentVariable(
                "ROS_AUTOMATIC_DISCOVERY_RANGE", LaunchConfiguration("discovery")
            ),
            OpaqueFunction(function=start_nodes),
        ]
    )


def start_nodes(context: LaunchContext) -> list[Node]:
    arguments = context.launch_configurations
    given = {
        # With its type named, or YAML would make a boolean of `cameras:=on`.
        field.name: ParameterValue(LaunchConfiguration(field.name), value_type=type(field.default))
        for field in fields(Settings)
        if arguments[field.name] != UNSET
    }
    common = {"namespace": arguments["namespace"], "output": "screen", "on_exit": end_run}
    nodes = [
        Node(
            package=entry.package,
            executable=entry.name,
            parameters=[simulation_parameters(), overrides_for(entry, {BRIDGE.name: given})],
            additional_env=process_environment(),
            **common,
        )
        for entry in SIMULATION
    ]
    if "robot_state_publisher" in get_packages_with_prefixes():
        urdf = robot_urdf(load_robot(arguments["robot"] or Settings.robot))
        description = {"robot_description": ParameterValue(urdf, value_type=str)}
        nodes.append(
            Node(
                package="robot_state_publisher",
                executable="robot_state_publisher",
                parameters=[description, {"use_sim_time": True}],
                **common,
            )
        )
    return nodes


def end_run(event: Any, context: LaunchContext) -> Shutdown | None:
    """The first node to exit ends the run. Only an exception makes `ros2 launch` exit with 1."""
    if context.is_shutdown:
        return None
    if event.returncode != 0:
        raise RuntimeError(f"{event.process_name} exited with code {event.returncode}")
    return Shutdown(reason=f"{event.process_name} is done")
