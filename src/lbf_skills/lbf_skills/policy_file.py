"""A policy is one ONNX file: the network, with its `PolicySpec` as JSON in the metadata."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np

from lbf_common.arrays import Array
from lbf_common.errors import InputError
from lbf_common.networks import open_network, read_metadata
from lbf_description.robot import JOINTS, RATE_HZ, Robot
from lbf_skills.catalogue import Catalogue
from lbf_skills.control import PolicySpec
from lbf_skills.observations import actor_term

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
        terms = [name for name, _ in spec.observation]
        for name in (name for name in terms if name not in actor_term):
            raise InputError(
                f"{path}: observes {name!r}, which is not one of lbf's terms; it runs only from "
                "a script that defines that term (see docs/research.md)"
            )
        for what, expected, found in self._comparisons(robot, terms):
            if expected != found:
                raise InputError(f"{path}: {what}: expected {expected}, found {found}; retrain it")

    def _comparisons(self, robot: Robot, terms: list[str]) -> Iterator[tuple[str, object, object]]:
        """What is compared, what is expected and what is found. Each relies on those before it."""
        spec, reference = self.spec, self.spec.reference
        yield "joints", list(JOINTS), spec.joints
        yield "unknown residual joints", [], sorted({*spec.residual_joints} - {*JOINTS})
        yield "control rate", RATE_HZ, spec.rate_hz
        yield "servo gains", robot.servos.gain.tolist(), spec.gains
        tables = (reference.commands, reference.joints, reference.quaternions)
        rows = [{len(row) for row in table} for table in tables]
        yield "reference widths", [{len(JOINTS)}, {len(JOINTS)}, {4}], rows
        ticks, lengths = len(reference.commands), [*map(len, tables[1:]), len(reference.stride)]
        yield "reference lengths", [ticks, ticks, ticks * bool(spec.speeds)], lengths
        yield "observation layout", spec.layout(terms), spec.observation
        ports = [*self._session.get_inputs(), *self._session.get_outputs()]
        widths = [(INPUT, sum(n for _, n in spec.observation)), (OUTPUT, len(spec.residual_joints))]
        yield "network widths", widths, [(port.name, port.shape[-1]) for port in ports]

    def __call__(self, observation: Array) -> Array:
        return np.asarray(self._session.run(None, {INPUT: observation})[0])


def load_policy(catalogue: Catalogue, name: str, robot: Robot) -> Policy:
    if not (path := catalogue.policy_path(name)).exists():
        raise InputError(f"{path}: missing; make it with `lbf train {name} --skills DIR --adopt`")
    policy = Policy(path, robot)
    if policy.spec.skill != name:
        raise InputError(f"{path}: holds the skill {policy.spec.skill!r}; expected {name!r}")
    return policy
