"""The default task for each kind of skill, and changes to it by dotted keys."""

from collections.abc import Mapping
from copy import deepcopy
from typing import Any

from lbf_common.errors import InputError
from lbf_common.files import validate
from lbf_skills.catalogue import Catalogue
from lbf_skills.observations import default_terms
from lbf_skills.skill import Skill
from lbf_training.config import RolloutConfig, TaskConfig
from lbf_training.terms import termination_term

Overrides = Mapping[str, Any]  # such as {"ppo.learning_rate": 3e-4}

_TRUE_STATE = ["base_velocity", "push", "gravity"]
# Each task below is a list of changes to the one that it builds on.
EVERY_SKILL: Overrides = {
    "terrain": "obstacle",
    "rewards": {
        "torque": 0.5,
        "energy": 0.5,
        "action_rate": 0.5,
        "action_size": 0.1,
        "impact": 1.0,
        "survival": 1.0,
        "motor_position": 1.0,
    },
    "terminations": {"tilt": True, "height": True, "head_contact": True},
}
ONE_SHOT: Overrides = {
    "tracking": "path",
    "resets": "waypoints",
    "commands": "none",
    "observations.privileged": [
        *_TRUE_STATE,
        *["sole_heights", "contact_forces", "centre_error", "speed_error"],
    ],
    "rewards": {"pose": 2.0, "body_velocity": 1.0, "end_effector": 1.5, "centre_of_mass": 2.0},
}
ON_AN_OBSTACLE: Overrides = {"tracking.drift_in_z": True, "terminations.limb_astray": True}
# It begins far from its reference, and cannot fall.
RECOVERY: Overrides = {
    "terminations": {"tilt.grace": 1 / 3, "height.grace": 1 / 3, "head_contact": False}
}
GAIT: Overrides = {
    "tracking": "cycle",
    "resets": "fixed_length",
    "commands": "random",
    "observations.privileged": [
        *_TRUE_STATE,
        *["sole_heights", "contact_forces", "height_error", "speed_error"],
    ],
    "rewards": {
        "speed": 5.0,
        "turn_rate": 2.0,
        "pose": 1.5,
        "limb_height": 2.0,
        "body_height": 0.5,
        "body_velocity": 2.0,
        "slip": 1.5,
        "stray_contact": 1.0,
        "fidget": 2.0,
    },
}
# For a gait whose file has a `ground`. It is scored on that, however it trains.
CLAIMED: Overrides = {"terrain": "claimed", "commands": {"term": "crossing", "misjudged": 0.03}}
ON_CLAIMED_GROUND: Overrides = {
    "terrain.posts": False,
    "commands.manoeuvres": 0.5,
    "tracking": "cycle_on_terrain",
    "resets": "retries",
    "observations.privileged": [
        *_TRUE_STATE,
        *["sole_clearances", "contact_forces", "height_error", "speed_error"],
        *["ground_profile", "ground_near_soles", "sole_places", "body_rate", "conditions"],
    ],
    "rewards": {"clearance": 1.5, "limb_height": 1.0, "body_velocity": 1.0, "stray_contact": 0.3},
    "ppo": {"mirror": True, "optimizer": "soap"},
}
CHOICES = ("terrain", "commands", "tracking", "resets")  # fields that hold one term each


def task_config(catalogue: Catalogue, name: str, overrides: Overrides | None = None) -> TaskConfig:
    """The default for this kind of skill, changed by its file, and then by `overrides`."""
    skill, source = catalogue[name], f"{catalogue.files[name]}: training"
    try:
        validate(task := _of_skill(skill), TaskConfig, "")
        source = name
        return validate(_changed(task, overrides or {}), TaskConfig, "")
    except InputError as error:
        raise InputError(f"{source}: {error}") from error


def trial_config(skill: Skill, overrides: Overrides | None = None) -> RolloutConfig:
    """The skill's terrain and commands, under the usual randomisation whatever it trained with."""
    return _rollout(CLAIMED if _claims_ground(skill) else _of_skill(skill), overrides)


def plain_config(skill: Skill) -> RolloutConfig:
    """On its own obstacle or a level floor, which is where it hands over to other skills."""
    return _rollout(_changed({}, *_of_kind(skill)))


def flattened(config: Mapping[str, Any], within: str = "") -> dict[str, Any]:
    """The same data under dotted keys, as overrides would give it."""
    flat: dict[str, Any] = {}
    for key, value in config.items():
        name = f"{within}{key}"
        flat |= flattened(value, f"{name}.") if value and isinstance(value, dict) else {name: value}
    return flat


def _rollout(task: Overrides, overrides: Overrides | None = None) -> RolloutConfig:
    usual = {key: task[key] for key in ("terrain", "commands")}
    return validate(_changed({}, usual, overrides or {}), RolloutConfig, "")


def _claims_ground(skill: Skill) -> bool:
    return bool(skill.gait and "ground" in skill.gait.model_fields_set)


def _of_kind(skill: Skill) -> list[Overrides]:
    if skill.gait:
        return [EVERY_SKILL, GAIT]
    by_kind = {"terrain": ON_AN_OBSTACLE, "recovery": RECOVERY}
    return [EVERY_SKILL, ONE_SHOT, by_kind.get(skill.kind, {})]


def _of_skill(skill: Skill) -> dict[str, Any]:
    layers = [CLAIMED, ON_CLAIMED_GROUND] if _claims_ground(skill) else []
    training = skill.training
    own = {
        "steps": training.steps,
        "polish": min(1.0, training.polish / training.steps),
        "actions.joints": training.residual,
        "observations.actor": default_terms(bool(skill.gait)),
        "randomisation.enabled": training.randomise,
        "rewards": training.rewards,
    }
    return _changed({}, *_of_kind(skill), *layers, own, training.set)


def _changed(data: dict[str, Any], *layers: Overrides) -> dict[str, Any]:
    for layer in layers:
        for key, value in layer.items():
            _assign(data, str(key).split("."), deepcopy(value))
    return data


def _assign(data: dict[str, Any], path: list[str], value: Any) -> None:
    """Mappings are merged, and any other value replaces what was there."""
    if isinstance(value, dict):
        for key in sorted(value, key=lambda key: key != "term"):
            _assign(data, [*path, *str(key).split(".")], value[key])
        return
    match path:
        case [field] | [field, "term"] if field in CHOICES:
            if data.get(field, {}).get("term") != value:  # the old term's parameters go with it
                data[field] = {"term": value}
        case ["rewards", name]:
            _assign(data, [*path, "weight"], value)
        case ["terminations", name]:
            terms = _mapping(data, path[:1])
            terms.setdefault(name, {})
            if not _switch(path, value) and name in termination_term:  # or checking will name it
                del terms[name]
        case ["observations", group, name] if isinstance(
            names := _mapping(data, path[:1]).get(group), list
        ):
            if not _switch(path, value):
                if name not in names:
                    raise InputError(f"{'.'.join(path)}: it is not among {', '.join(names)}")
                names.remove(name)
            elif name not in names:
                names.append(name)
        case _:
            _mapping(data, path[:-1])[path[-1]] = value


def _mapping(data: dict[str, Any], path: list[str]) -> dict[str, Any]:
    for depth, key in enumerate(path, 1):
        data = data.setdefault(key, {})
        if not isinstance(data, dict):
            raise InputError(f"{'.'.join(path[:depth])}: is one value, with no fields of its own")
    return data


def _switch(path: list[str], value: Any) -> bool:
    if not isinstance(value, bool):
        raise InputError(f"{'.'.join(path)}: give true or false, not {value!r:.60}")
    return value
