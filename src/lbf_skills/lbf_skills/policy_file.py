"""A policy is one ONNX file: the network, with its `PolicySpec` as JSON in the metadata."""

from pathlib import Path

import numpy as np

from lbf_common.arrays import Array
from lbf_common.errors import InputError
from lbf_common.networks import open_network, read_metadata
from lbf_description.robot import JOINTS, RATE_HZ, Robot
from lbf_skills.catalogue import Catalogue
from lbf_skills.control import PolicySpec

METADATA_KEY = "lbf_policy"
INPUT, OUTPUT = "observation", "action"


class Policy:
    """A trained skill, checked against the robot that is to run it."""

    def __init__(self, path: Path, robot: Robot) -> None:
        self._session = open_network(path)
        self.spec = spec = read_metadata(self._session, path, METADATA_KEY, PolicySpec)

        if robot.variant not in spec.robots:
            trained = ", ".join(spec.robots)
            raise InputError(f"{path}: trained for {trained}, but the robot is a {robot.variant}")
        ports = [*self._session.get_inputs(), *self._session.get_outputs()]
        widths = [
            (INPUT, sum(n for _, n in spec.layout())),
            (OUTPUT, len(spec.residual_joints)),
        ]
        ticks, reference = len(spec.reference.commands), spec.reference
        rows = [{len(row) for row in table} for table in (reference.commands, reference.joints)]
        lengths = [
            len(reference.joints),
            len(reference.quaternions),
            len(reference.stride),
        ]
        for what, expected, found in (
            ("joints", list(JOINTS), spec.joints),
            (
                "unknown residual joints",
                [],
                sorted({*spec.residual_joints} - {*JOINTS}),
            ),
            ("control rate", RATE_HZ, spec.rate_hz),
            ("servo gains", robot.servos.gain.tolist(), spec.gains),
            ("observation layout", spec.layout(), spec.observation),
            ("network widths", widths, [(port.name, port.shape[-1]) for port in ports]),
            ("reference widths", [{len(JOINTS)}] * 2, rows),
            ("reference lengths", [ticks, ticks, ticks * bool(spec.speeds)], lengths),
        ):
            if expected != found:
                raise InputError(f"{path}: {what}: expected {expected}, found {found}; retrain it")

    def __call__(self, observation: Array) -> Array:
        return np.asarray(self._session.run(None, {INPUT: observation})[0])


def load_policy(catalogue: Catalogue, name: str, robot: Robot) -> Policy:
    if not (path := catalogue.policy_path(name)).exists():
        raise InputError(f"{path}: missing; make it with `lbf train {name} --skills DIR --adopt`")
    policy = Policy(path, robot)
    if policy.spec.skill != name:
        raise InputError(f"{path}: holds the skill {policy.spec.skill!r}; expected {name!r}")
    return policy
