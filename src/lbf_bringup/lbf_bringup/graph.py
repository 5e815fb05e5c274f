"""The nodes and their parameter files, for the launch files and the one-process runner alike."""

from collections.abc import Mapping
from dataclasses import dataclass
from importlib import import_module
from pathlib import Path
from typing import Any

from ament_index_python import get_package_share_directory

from lbf_bringup.environment import default_environment

Overrides = Mapping[str, Mapping[str, Any]]  # node name -> parameter -> value


@dataclass(frozen=True)
class NodeEntry:
    name: str  # of the node and of its executable
    package: str
    class_name: str
    module: str = "node"

    def load(self) -> Any:
        return getattr(import_module(f"{self.package}.{self.module}"), self.class_name)


SIGHT = (
    NodeEntry("depth", "lbf_depth", "DepthNode"),
    NodeEntry("classifier", "lbf_classifier", "ClassifierNode"),
    NodeEntry("mapper", "lbf_mapper", "MapperNode"),
)
POLICY = NodeEntry("policy", "lbf_policy", "PolicyNode")
PLANNER = NodeEntry("planner", "lbf_planner", "PlannerNode")
AUTONOMY = (*SIGHT, PLANNER, POLICY)
BRIDGE = NodeEntry("bridge", "lbf_sim", "BridgeNode")
DRIVER = NodeEntry("driver", "lbf_driver", "DriverNode")
CAMERA = NodeEntry("camera", "lbf_camera", "CameraNode")
GAMEPAD = NodeEntry("gamepad", "lbf_operator", "GamepadNode", "gamepad")
RECORDER = NodeEntry("recorder", "lbf_operator", "RecorderNode", "recorder")
LOGGER = NodeEntry("logger", "lbf_operator", "LoggerNode", "logger")
TRANSFORMS = NodeEntry("transforms", "lbf_operator", "TransformsNode", "tf_node")
VIEWER = NodeEntry("viewer", "lbf_viewer", "ViewerNode")
SIMULATION = (BRIDGE, *AUTONOMY)


def simulation_parameters() -> Path:
    return _config("sim.yaml")


def robot_parameters() -> Path:
    return _config("robot.yaml")


def process_environment() -> dict[str, str]:
    """The variables to add for a node in a process of its own."""
    transport = str(_config("fastdds.xml"))
    return default_environment(FASTRTPS_DEFAULT_PROFILES_FILE=transport, PYTHONUNBUFFERED="1")


def overrides_for(entry: NodeEntry, overrides: Overrides) -> dict[str, Any]:
    """A node's own overrides. Every node is also told what the bridge's settings mean for it."""
    bridge = overrides.get(BRIDGE.name, {})
    shared = {name: bridge[name] for name in ("robot", "skills") if name in bridge}
    shared |= {"use_scores": False} if bridge.get("no_scores") else {}
    return {**shared, **overrides.get(entry.name, {})}


def _config(name: str) -> Path:
    return Path(get_package_share_directory("lbf_bringup"), "config", name)
