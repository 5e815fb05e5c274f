"""One skill from keyframes to a policy file, in a folder from which the run can resume."""

from collections.abc import Callable
from dataclasses import asdict, dataclass
from pathlib import Path

import numpy as np
import torch
from torch.utils.tensorboard import SummaryWriter

from lbf_common.interrupts import stop_requests
from lbf_motion.policies import policy_spec
from lbf_motion.preparing import CHECKPOINT, prepare
from lbf_skills.catalogue import Catalogue
from lbf_training.devices import learning_device
from lbf_training.environment import Environment
from lbf_training.evaluation import run_trials
from lbf_training.export import export_policy, save_checkpoint
from lbf_training.learner import ENVIRONMENTS, Learner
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
    skill, checkpoint = catalogue[name], folder / CHECKPOINT
    steps = steps or skill.training.steps
    motion = prepare(skill, folder, seed, lambda done: report("repairing", done, ""), cores)
    spec = policy_spec(name, skill, motion)
    saved = (
        torch.load(checkpoint, learning_device(), weights_only=True)
        if checkpoint.exists()
        else None
    )
    progress = Progress(**saved["progress"]) if saved else Progress()

    rng = np.random.default_rng([seed, progress.steps])
    torch.manual_seed(int(rng.integers(2**31)))

    def environment(fine: bool) -> Environment:
        rollout, starts = set_up(catalogue, name, spec, ENVIRONMENTS, rng, fine, cores)
        if not skill.begins_midway:
            starts = States.join([starts, first_frame(spec, ENVIRONMENTS // 2, rng)])
        return Environment(motion, rollout, starts, rng)

    polish_from = steps * (1 - skill.training.polish / skill.training.steps)
    learner = Learner(environment(polishing := progress.steps >= polish_from), cores)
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
                save_checkpoint({**learner.ppo.save(), "progress": asdict(progress)}, checkpoint)
            if stop:
                raise KeyboardInterrupt
            remark = f"reward {log['reward/total']:.4f}, {log['episodes/failed']:.0f} falls a batch"
            report("learning", min(1.0, progress.steps / steps), remark)
    report("done", 1.0, f"kept the policy of step {progress.best_steps:,}")
    return progress
