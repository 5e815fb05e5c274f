"""One skill from keyframes to a policy file, in a folder from which the run can resume."""

import io
import json
from collections.abc import Callable
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch.utils.tensorboard import SummaryWriter

from lbf_common.errors import InputError
from lbf_common.files import write_atomic
from lbf_common.interrupts import stop_requests
from lbf_description.robot import JOINTS
from lbf_motion.interpolation import interpolate
from lbf_motion.repair import repair
from lbf_motion.staging import stage
from lbf_skills.catalogue import Catalogue, Skill
from lbf_skills.motion import Motion
from lbf_training.environment import Environment
from lbf_training.evaluation import run_trials
from lbf_training.export import export_policy, policy_spec
from lbf_training.learner import ENVIRONMENTS, Learner
from lbf_training.rewards import TERMS
from lbf_training.rollout import States
from lbf_training.starts import first_frame, set_up

VALIDATE_EVERY = 1_000_000  # steps
SAVE_EVERY = 20  # iterations
VALIDATION_TRIALS = 48
CHANCE = 3  # failures more, up to which the longer-trained policy is still the better bet

Report = Callable[[str, float, str], None]  # stage, share done, remark


@dataclass
class Progress:
    steps: int = 0
    best_steps: int = 0  # where the policy file is from
    best_successes: int = -1


def train_skill(
    catalogue: Catalogue,
    name: str,
    folder: Path,
    steps: int | None,
    seed: int,
    report: Report,
    cores: int = 1,
) -> Progress:
    """Train or resume. `folder/NAME.onnx` is always the best policy so far."""
    torch.set_num_threads(1)  # the networks are too small to gain from more
    skill, checkpoint = catalogue[name], folder / "checkpoint.pt"
    steps = steps or skill.training.steps
    motion = _prepare(skill, folder, seed, report)
    spec = policy_spec(name, skill, motion)
    saved = torch.load(checkpoint, weights_only=True) if checkpoint.exists() else None
    progress = Progress(**saved["progress"]) if saved else Progress()

    rng = np.random.default_rng([seed, progress.steps])
    torch.manual_seed(int(rng.integers(2**31)))

    def environment(fine: bool) -> Environment:
        rollout, starts = set_up(catalogue, name, spec, ENVIRONMENTS, rng, fine, cores)
        if not skill.begins_midway:
            starts = States.join([starts, first_frame(spec, ENVIRONMENTS // 2, rng)])
        return Environment(motion, rollout, starts, rng)

    polish_from = steps * (1 - skill.training.polish / skill.training.steps)
    learner = Learner(environment(polishing := progress.steps >= polish_from))
    validation = set_up(catalogue, name, spec, VALIDATION_TRIALS, rng, fine=True, threads=cores)
    if saved:
        learner.ppo.load(saved, None, strict=True)

    def validate() -> None:
        trials = run_trials(*validation, learner.act)
        for figure, values in asdict(trials).items():
            board.add_scalar(f"validation/{figure}", values.mean(), progress.steps)
        if (successes := int(trials.success.sum())) >= progress.best_successes - CHANCE:
            progress.best_steps = progress.steps
            progress.best_successes = max(successes, progress.best_successes)
            trained = spec.model_copy(update={"training_steps": progress.steps})
            export_policy(learner.actor.as_onnx(), trained, folder / f"{name}.onnx")

    with (
        SummaryWriter(folder, purge_step=progress.steps + 1) as board,
        stop_requests() as stop,
    ):
        while progress.steps < steps:
            if not polishing and (polishing := progress.steps >= polish_from):
                learner.move_to(environment(fine=True))
            log = learner.iterate(progress.steps / steps)
            progress.steps += learner.steps_per_iteration
            for figure, value in log.items():
                board.add_scalar(figure, value, progress.steps)
            finished = progress.steps >= steps
            due = finished or progress.steps % VALIDATE_EVERY < learner.steps_per_iteration
            if due:
                validate()
            if due or stop or progress.steps // learner.steps_per_iteration % SAVE_EVERY == 0:
                buffer = io.BytesIO()
                torch.save({**learner.ppo.save(), "progress": asdict(progress)}, buffer)
                write_atomic(checkpoint, buffer.getvalue())
            if stop:
                raise KeyboardInterrupt
            remark = f"reward {log['reward/total']:.4f}, {log['episodes/failed']:.0f} falls a batch"
            report("learning", min(1.0, progress.steps / steps), remark)
    report("done", 1.0, f"kept the policy of step {progress.best_steps:,}")
    return progress


def _prepare(skill: Skill, folder: Path, seed: int, report: Report) -> Motion:
    """The motion to track. A run belongs to the skill that it began with."""
    # What only the planner reads, and the length of the run, may change along the way.
    ignored: dict[str, Any] = {
        "then": True,
        "entry": {"gaze"},
        "training": {"steps", "polish"},
        "gait": {"cruise", "gaze", "gaze_overhead", "stop_distance"},
    }
    resolved = skill.model_dump_json(indent=1, exclude=ignored).encode()
    config, path = folder / "skill.json", folder / "motion.npz"
    if path.exists():
        if not _agrees(json.loads(config.read_bytes()), json.loads(resolved)):
            raise InputError(
                f"{folder}: holds a run of other keyframes or settings; use another --out"
            )
        return Motion.load(path)
    motion = interpolate(skill)
    if not skill.gait:  # a gait is steered, so it has no one path to repair
        motion = repair(
            motion, stage(skill), skill.head_force, seed, lambda done: report("repairing", done, "")
        )
    write_atomic(config, resolved)
    motion.save(path)
    return motion


def _agrees(stored: Any, present: Any) -> bool:
    """Keys that the format has gained since the run began do not count."""
    if isinstance(stored, dict) and isinstance(present, dict):
        gained = present.keys() - stored.keys() - set(JOINTS) - set(TERMS)
        keys = (stored.keys() | present.keys()) - gained
        return all(_agrees(stored.get(key), present.get(key)) for key in keys)
    if isinstance(stored, list) and isinstance(present, list):
        return len(stored) == len(present) and all(map(_agrees, stored, present))
    return bool(stored == present)
