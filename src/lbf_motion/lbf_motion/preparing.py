"""The motion that a policy is to track, kept in the folder of its training run."""

import hashlib
import json
from collections.abc import Callable
from pathlib import Path
from typing import Any
from zipfile import BadZipFile

from lbf_common.errors import InputError
from lbf_common.files import write_atomic
from lbf_motion.feedforward import feed_forward
from lbf_motion.interpolation import interpolate
from lbf_motion.repair import repair
from lbf_motion.staging import stage
from lbf_skills.motion import Motion
from lbf_skills.skill import Skill

CHECKPOINT = "checkpoint.pt"
# What only the planner or the learner reads makes no difference to the motion.
FREE: dict[str, Any] = {
    "then": True,
    "entry": {"gaze"},
    "training": True,
    "keyframes": {"__all__": {"ties"}},  # it is repaired as drawn
    "gait": {"cruise", "gaze", "gaze_overhead", "stop_distance"},
    "terrain": {"mesh"},  # where it is kept; its shape is compared
}
OPEN = ("joints",)  # mappings whose keys are the user's choice


def prepare(
    skill: Skill, folder: Path, seed: int, report: Callable[[float], None], cores: int = 1
) -> Motion:
    """Repair it, unless that has been done. Once learning has begun, the skill may not change."""
    resolved = skill.model_dump(mode="json", exclude=FREE)
    resolved["repair"] = skill.training.repair
    if skill.terrain and skill.terrain.mesh:
        resolved["shape"] = hashlib.sha256(repr(stage(skill)).encode()).hexdigest()
    config, path = folder / "skill.json", folder / "motion.npz"
    if path.exists() and config.exists():
        try:
            stored = json.loads(config.read_bytes()) | {"training": None}  # version 1 had it here
            if _agrees(stored, resolved):
                return Motion.load(path)
        except (BadZipFile, EOFError, ValueError) as error:
            problem = f"its {path.name} or {config.name} is damaged; use another --out"
            raise InputError(f"{folder}: {problem}") from error
    if (folder / CHECKPOINT).exists():
        raise InputError(f"{folder}: holds a run of other keyframes; use another --out")
    motion = interpolate(skill)
    if not skill.gait and skill.training.repair == "feedforward":
        motion = feed_forward(motion, skill, seed)
    elif not skill.gait:  # a gait is steered, so it has no one path to repair
        motion = repair(motion, stage(skill), skill.head_force, seed, report, cores)
    config.unlink(missing_ok=True)
    motion.save(path)
    write_atomic(config, json.dumps(resolved, indent=1).encode())
    return motion


def _agrees(stored: Any, present: Any, chosen_keys: bool = False) -> bool:
    """Keys that the format has gained since the run began do not count."""
    if isinstance(stored, dict) and isinstance(present, dict):
        keys = stored.keys() | present.keys() if chosen_keys else stored.keys()
        return all(_agrees(stored.get(key), present.get(key), key in OPEN) for key in keys)
    if isinstance(stored, list) and isinstance(present, list):
        return len(stored) == len(present) and all(map(_agrees, stored, present))
    return bool(stored == present)
