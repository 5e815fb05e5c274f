import os
import signal
from dataclasses import fields

import numpy as np
import pytest
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

from lbf_common.errors import InputError
from lbf_description.robot import load_robot
from lbf_motion.interpolation import interpolate
from lbf_motion.policies import policy_spec
from lbf_motion.staging import at_height
from lbf_skills.catalogue import SHIPPED, load_catalogue
from lbf_skills.policy_file import Policy
from lbf_training import rewards
from lbf_training.environment import Environment
from lbf_training.evaluation import run_trials
from lbf_training.export import export_policy
from lbf_training.learner import ENVIRONMENTS, HORIZON, Learner
from lbf_training.rollout import Rollout, random_fleet
from lbf_training.run import train_skill
from lbf_training.starts import first_frame, from_rest, set_up

BATCH = ENVIRONMENTS * HORIZON


def perfect_tick(**changes):
    shapes = {"heading_error": (), "resting": (), "sole_error": (4, 3), "sole_speed": (4,)}
    shapes |= {"velocity_error": (6,), "forces": (6,), "tilt_error": (3,)}
    zeros = {f.name: np.zeros((1, *shapes.get(f.name, (30,)))) for f in fields(rewards.Tick)}
    return rewards.Tick(**zeros | changes)


def test_equation_4_by_hand():
    error = np.zeros((1, 30))
    error[0, [4, 5]], error[0, 2] = (0.6, 0.8), 0.5  # two leg joints and the waist
    expected = 0.45 * np.exp(-1) + 0.45 + 0.1 * np.exp(-0.25)
    assert rewards.motor_position(perfect_tick(joint_error=error)) == pytest.approx([expected])


@pytest.mark.parametrize("name", rewards.TERMS)
def test_no_term_prefers_an_error_to_perfection(name):
    rng, perfect, term = np.random.default_rng(0), perfect_tick(), rewards.TERMS[name]
    noisy = {f.name: rng.uniform(0.1, 1, getattr(perfect, f.name).shape) for f in fields(perfect)}
    noisy["sole_error"] *= -1  # too high is clearance enough
    noisy["forces"] = np.array([[90.0, 0, 10, 10, 10, 10]])
    assert term(rewards.Tick(**noisy)) < term(perfect) or name == "survival"


def test_the_exported_file_acts_like_the_trained_network(tmp_path):
    skill, rng = load_catalogue()["crawl"], np.random.default_rng(0)
    motion = interpolate(skill)
    spec = policy_spec("crawl", skill, motion)
    rollout = Rollout(skill, spec, random_fleet(skill, 8, rng, fine=False), rng)
    learner = Learner(Environment(motion, rollout, first_frame(spec, 8, rng), rng))
    for _ in range(3):
        learner.iterate(0.0)
    export_policy(learner.actor.as_onnx(), spec, tmp_path / "crawl.onnx")
    observation = rollout.observe()
    assert np.abs(learner.act(observation)).max() > 0.01
    exported = Policy(tmp_path / "crawl.onnx", load_robot("2xm"))
    assert exported(observation) == pytest.approx(learner.act(observation), abs=1e-5)
    assert exported.spec == spec
    assert b".py" not in (tmp_path / "crawl.onnx").read_bytes()


@pytest.mark.slow
def test_a_run_survives_ctrl_c_logs_each_term_and_learns(tmp_path):
    catalogue, steps, seen = load_catalogue(), 40 * BATCH, []
    signal.signal(signal.SIGINT, signal.default_int_handler)  # ignored, if started with `&`

    def interrupt(stage, done, remark):
        seen.append(done)
        if len(seen) == 3:
            os.kill(os.getpid(), signal.SIGINT)

    with pytest.raises(KeyboardInterrupt):
        train_skill(catalogue, "crawl", tmp_path, steps, 0, interrupt)
    train_skill(catalogue, "crawl", tmp_path, steps, 0, interrupt)
    assert seen[3] == pytest.approx(5 / 40)  # the batch under way was finished and kept
    assert Policy(tmp_path / "crawl.onnx", load_robot()).spec.training_steps == steps

    board = EventAccumulator(str(tmp_path)).Reload()
    for name in rewards.weights(catalogue["crawl"]):
        assert len(board.Scalars(f"reward/{name}")) == 40
    total = [event.value for event in board.Scalars("reward/total")]
    assert np.mean(total[-5:]) > 1.03 * np.mean(total[5:10])

    (tmp_path / "skills").mkdir()
    changed = (SHIPPED / "crawl.yaml").read_text().replace("z: 0.022", "z: 0.03")
    (tmp_path / "skills" / "crawl.yaml").write_text(changed)
    with pytest.raises(InputError, match="other keyframes"):
        train_skill(load_catalogue(tmp_path / "skills"), "crawl", tmp_path, steps, 0, interrupt)


@pytest.mark.parametrize("name", load_catalogue())
def test_each_shipped_skill_succeeds_from_where_the_one_before_leaves_it(name):
    catalogue = load_catalogue()
    policy = Policy(catalogue.policy_path(name), load_robot())
    trials = set_up(catalogue, name, policy.spec, 10, np.random.default_rng(5), fine=True)
    assert run_trials(*trials, policy).success.sum() >= 8


def test_trials_can_fail():
    catalogue = load_catalogue()
    spec = Policy(catalogue.policy_path("get_up"), load_robot()).spec
    trials = from_rest(catalogue, spec, 4, np.random.default_rng(0))
    assert not run_trials(*trials, lambda seen: np.full((4, 28), -2.0)).success.any()


@pytest.mark.parametrize(("name", "height"), [("climb_stairs", 0.13), ("climb_platform", 0.25)])
def test_staying_before_an_obstacle_is_no_success(name, height):
    catalogue = load_catalogue()
    catalogue[name] = at_height(catalogue[name], height)
    policy = Policy(catalogue.policy_path(name), load_robot())
    trials = from_rest(catalogue, policy.spec, 4, np.random.default_rng(0))
    assert not run_trials(*trials, policy).success.any()
