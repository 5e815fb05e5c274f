import os
import signal

import numpy as np
import pytest
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

from lbf_common.errors import InputError
from lbf_description.robot import load_robot
from lbf_motion.interpolation import interpolate
from lbf_motion.staging import at_height
from lbf_skills.catalogue import SHIPPED, load_catalogue
from lbf_skills.policy_file import Policy
from lbf_training.defaults import task_config
from lbf_training.evaluation import run_trials
from lbf_training.export import export_policy
from lbf_training.learner import Learner
from lbf_training.run import train_skill
from lbf_training.starts import Handovers, from_rest, set_up
from lbf_training.task import Task


def small_learner(overrides=None):
    catalogue = load_catalogue()
    config = task_config(catalogue, "crawl", overrides)
    task = Task(catalogue, "crawl", config, interpolate(catalogue["crawl"]))
    environment = task.environment(8, np.random.default_rng(0), left=Handovers(None))
    return Learner(environment, config.ppo), environment, task.spec


def test_the_exported_file_acts_like_the_trained_network(tmp_path):
    learner, environment, spec = small_learner()
    for _ in range(3):
        learner.iterate(0.0)
    export_policy(learner.policy(), spec, tmp_path / "crawl.onnx")
    observation, _ = environment.observe()
    assert np.abs(learner.act(observation)).max() > 0.01
    exported = Policy(tmp_path / "crawl.onnx", load_robot("2xm"))
    assert exported(observation) == pytest.approx(learner.act(observation), abs=1e-5)
    assert exported.spec == spec
    assert b".py" not in (tmp_path / "crawl.onnx").read_bytes()


def test_a_warm_start_acts_like_its_policy_and_waits_for_the_critic():
    learner, environment, _ = small_learner()
    learner.warm_start(SHIPPED / "crawl.onnx")
    observation, _ = environment.observe()
    taught = Policy(SHIPPED / "crawl.onnx", load_robot())(observation)
    learner.iterate(0.0, critic_only=True)
    assert learner.act(observation) == pytest.approx(taught, abs=1e-3)
    learner.iterate(0.0)
    assert np.abs(learner.act(observation) - taught).max() > 0.01
    with pytest.raises(InputError, match=r"hidden layers of \[64\]"):
        small_learner({"ppo.hidden": [64]})[0].warm_start(SHIPPED / "crawl.onnx")


@pytest.mark.slow
@pytest.mark.thorough
def test_a_run_survives_ctrl_c_logs_each_term_and_learns(tmp_path):
    catalogue, steps, seen = load_catalogue(), 40 * 256 * 24, []
    level = {"terrain": "obstacle", "commands": "random"}  # or the reward falls as they meet edges
    quick = {"steps": steps, "polish": 0.05, "randomisation.conditions": "", "validation.trials": 2}
    config = task_config(catalogue, "crawl", quick | level)
    signal.signal(signal.SIGINT, signal.default_int_handler)  # ignored, if started with `&`

    def interrupt(stage, done, remark):
        seen.append(done)
        if len(seen) == 3:
            os.kill(os.getpid(), signal.SIGINT)

    with pytest.raises(KeyboardInterrupt):
        train_skill(catalogue, "crawl", tmp_path, config, 0, interrupt)
    train_skill(catalogue, "crawl", tmp_path, config, 0, interrupt)
    assert seen[3] == pytest.approx(5 / 40)  # the batch under way was finished and kept
    assert Policy(tmp_path / "crawl.onnx", load_robot()).spec.training_steps == steps

    board = EventAccumulator(str(tmp_path)).Reload()
    for name in config.rewards:
        assert len(board.Scalars(f"reward/{name}")) == 40
    total = [event.value for event in board.Scalars("reward/total")]
    assert np.mean(total[-5:]) > 1.03 * np.mean(total[5:10])

    (tmp_path / "skills").mkdir()
    changed = (SHIPPED / "crawl.yaml").read_text().replace("z: 0.022", "z: 0.03")
    (tmp_path / "skills" / "crawl.yaml").write_text(changed)
    with pytest.raises(InputError, match="other keyframes"):
        train_skill(load_catalogue(tmp_path / "skills"), "crawl", tmp_path, config, 0, interrupt)


UNTRAINED = pytest.mark.xfail(
    reason="it has no learned correction; see docs/falls.md", strict=False
)
WEAK = {f"roll_from_{s}_to_prone": UNTRAINED for s in ("left", "right")}


@pytest.mark.parametrize(
    "name",
    [pytest.param(name, marks=WEAK.get(name, [])) for name in load_catalogue()],
)
def test_each_shipped_skill_succeeds_from_where_the_one_before_leaves_it(name):
    catalogue = load_catalogue()
    policy = Policy(catalogue.policy_path(name), load_robot())
    rng, passed = np.random.default_rng(5), []
    for count in (10, 40):  # ten can fall short by chance
        trials = set_up(catalogue, name, policy.spec, count, rng, fine=True)
        passed += run_trials(*trials, policy).success.tolist()
        if np.mean(passed) >= 0.8:
            break
    assert np.mean(passed) >= 0.8


def test_an_episode_ends_when_the_torso_is_down():
    level = {"terrain": "obstacle", "commands": "random"}
    _, environment, _ = small_learner({"terminations.torso_down": True, **level})
    still = np.zeros_like(environment.action)
    environment.observe()
    assert not environment.step(still).terminations["torso_down"].any()
    environment.fleet.qpos[0, 2] = 0.05
    environment.observe()
    assert environment.step(still).terminations["torso_down"].tolist() == [True] + [False] * 7


def test_trials_can_fail():
    catalogue = load_catalogue()
    spec = Policy(catalogue.policy_path("get_up"), load_robot()).spec
    trials = from_rest(catalogue, spec, 4, np.random.default_rng(0))
    assert not run_trials(*trials, lambda seen: np.full((4, 28), -2.0)).success.any()


def test_staying_before_an_obstacle_is_no_success():
    catalogue, name, height = load_catalogue(), "climb_platform", 0.25
    catalogue[name] = at_height(catalogue[name], height)
    policy = Policy(catalogue.policy_path(name), load_robot())
    trials = from_rest(catalogue, policy.spec, 4, np.random.default_rng(0))
    assert not run_trials(*trials, policy).success.any()
