"""One skill from keyframes to a policy file, in a folder from which the run can resume."""

import json
from collections.abc import Callable
from dataclasses import asdict, dataclass
from pathlib import Path

import numpy as np
import torch
from torch.utils.tensorboard import SummaryWriter

from lbf_common.errors import InputError
from lbf_common.files import lock_folder, write_json
from lbf_common.interrupts import stop_requests
from lbf_description.robot import load_robot
from lbf_motion.preparing import CHECKPOINT, prepare
from lbf_skills.catalogue import Catalogue
from lbf_skills.policy_file import Policy
from lbf_training.config import TaskConfig
from lbf_training.defaults import flattened
from lbf_training.evaluation import run_trials
from lbf_training.export import export_policy, load_checkpoint, save_checkpoint
from lbf_training.learner import Learner
from lbf_training.starts import set_up
from lbf_training.task import Task

CONFIG = "task.json"
MAY_CHANGE = ("steps", "polish", "validation.every_steps")  # as a run goes on
SAVE_EVERY = 20  # iterations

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
    config: TaskConfig,
    seed: int,
    report: Report,
    cores: int = 1,
) -> Progress:
    """Train or resume. `folder/NAME.onnx` is always the best policy so far."""
    with lock_folder(folder):
        return _train(catalogue, name, folder, config, seed, report, cores)


def _train(
    catalogue: Catalogue,
    name: str,
    folder: Path,
    config: TaskConfig,
    seed: int,
    report: Report,
    cores: int,
) -> Progress:
    checkpoint, steps, ppo = folder / CHECKPOINT, config.steps, config.ppo
    if saved := load_checkpoint(checkpoint):
        _check_unchanged(folder, config)
    teacher = _policy_named(ppo.warm_start, catalogue) if ppo.warm_start and not saved else None
    motion = prepare(catalogue[name], folder, seed, lambda d: report("repairing", d, ""), cores)
    task = Task(catalogue, name, config, motion)
    write_json(folder / CONFIG, config.model_dump(mode="json"))
    progress = Progress(**saved["progress"]) if saved else Progress()

    rng = np.random.default_rng([seed, progress.steps])
    torch.manual_seed(int(rng.integers(2**31)))

    polish_from = steps * (1 - config.polish)
    polishing = progress.steps >= polish_from
    learner = Learner(task.environment(ppo.num_envs, rng, polishing, cores), ppo, cores)
    count, chance = config.validation.trials, config.validation.chance
    validation = set_up(catalogue, name, task.spec, count, rng, True, cores, config)
    if saved:
        learner.ppo.load(saved, None, strict=True)
    elif teacher:
        _check_alike(teacher, task)
        learner.warm_start(teacher)

    def validate() -> None:
        trials = run_trials(*validation, learner.act)
        for figure, values in asdict(trials).items():
            board.add_scalar(f"validation/{figure}", values.mean(), progress.steps)
        if (successes := int(trials.success.sum())) >= progress.best_successes - chance:
            progress.best_steps = progress.steps
            progress.best_successes = max(successes, progress.best_successes)
            trained = task.spec.model_copy(update={"training_steps": progress.steps})
            export_policy(learner.policy(), trained, folder / f"{name}.onnx")

    with (
        SummaryWriter(folder, purge_step=progress.steps + 1) as board,
        stop_requests() as stop,
    ):
        while progress.steps < steps:
            if not polishing and (polishing := progress.steps >= polish_from):
                learner.move_to(task.environment(ppo.num_envs, rng, True, cores))
            warming_up = progress.steps < ppo.critic_warm_up * ppo.batch_steps
            log = learner.iterate(progress.steps / steps, warming_up and bool(ppo.warm_start))
            progress.steps += ppo.batch_steps
            for figure, value in log.items():
                board.add_scalar(figure, value, progress.steps)
            finished = progress.steps >= steps
            due = finished or progress.steps % config.validation.every_steps < ppo.batch_steps
            if due:
                validate()
            if due or stop or progress.steps // ppo.batch_steps % SAVE_EVERY == 0:
                save_checkpoint({**learner.ppo.save(), "progress": asdict(progress)}, checkpoint)
            if stop:
                raise KeyboardInterrupt
            remark = f"reward {log['reward/total']:.4f}, {log['episodes/failed']:.0f} falls a batch"
            report("learning", min(1.0, progress.steps / steps), remark)
    report("done", 1.0, f"kept the policy of step {progress.best_steps:,}")
    return progress


def _check_unchanged(folder: Path, config: TaskConfig) -> None:
    """Going on under another config would leave a policy that no config describes."""
    path = folder / CONFIG
    if not path.exists():  # the first release wrote none
        return
    try:
        stored = flattened(json.loads(path.read_bytes()))
    except (ValueError, AttributeError) as error:
        raise InputError(f"{path}: damaged; delete it, and it is written again") from error
    present = flattened(config.model_dump(mode="json"))
    # A field that a later release adds is no change; a term that the user adds is.
    added = [key for key in present if key.endswith(".weight") or key.startswith("terminations.")]
    for key in (key for key in (*stored, *added) if key not in MAY_CHANGE):
        if (was := stored.get(key, "unset")) != (now := present.get(key, "unset")):
            raise InputError(
                f"{folder}: holds a run with {key} {was}, not {now}; use another --out, or "
                f"delete its {CHECKPOINT} to learn afresh from the same repaired motion"
            )


def _policy_named(source: str, catalogue: Catalogue) -> Path:
    """A skill's name, or a file. Either must load."""
    path = catalogue.policy_path(source) if source in catalogue else Path(source).expanduser()
    try:
        Policy(path, load_robot())
    except InputError as error:
        raise InputError(f"ppo.warm_start: {error}") from error
    return path


def _check_alike(policy: Path, task: Task) -> None:
    theirs = Policy(policy, load_robot()).spec
    first_terms = task.spec.observation[: len(theirs.observation)]  # more may follow
    for field, wanted in (
        ("observation", first_terms),
        ("residual_joints", task.spec.residual_joints),
    ):
        if (found := getattr(theirs, field)) != wanted:
            raise InputError(f"ppo.warm_start: {policy}: {field}: expected {wanted}, found {found}")
