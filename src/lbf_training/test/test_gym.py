import re
import subprocess
import sys
from pathlib import Path

import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env

from lbf_common.errors import InputError
from lbf_description.robot import load_robot
from lbf_skills.catalogue import SHIPPED, load_catalogue
from lbf_skills.policy_file import Policy
from lbf_training.terms import actor_term, reward_term

ROOT = Path(__file__).parents[3]
*_, SCRIPT, GYM_EXAMPLE = re.findall(
    r"```python\n(.*?)```", (ROOT / "docs/research.md").read_text(), re.S
)


@pytest.fixture
def only(tmp_path):
    """A folder that leaves out the other skills, which would otherwise run to hand over."""

    def folder(*names):
        for name in load_catalogue().keys() - names:
            (tmp_path / f"{name}.disabled").touch()
        return tmp_path

    return folder


@pytest.mark.filterwarnings("ignore:.*Box .*space")  # advice to bound and normalise them
@pytest.mark.parametrize("name", ["walk", "get_down"])
def test_gymnasiums_checker_passes(name, only):
    check_env(gymnasium.make(f"lbf_training:lbf/{name}-v0", skills=only(name)).unwrapped)


def test_every_shipped_skill_has_an_id():
    assert {f"lbf/{name}-v0" for name in load_catalogue()} <= gymnasium.registry.keys()


def test_a_users_trained_skill_runs_to_its_end_under_its_own_policy():
    cart = ROOT / "examples/cart"
    env = gymnasium.make("lbf_training:lbf/skill-v0", skill="cart_exit", skills=cart)
    policy, (observation, _) = Policy(cart / "cart_exit.onnx", load_robot()), env.reset(seed=1)
    terminated = truncated = False
    while not (terminated or truncated):
        observation, reward, terminated, truncated, info = env.step(policy(observation[None])[0])
    assert (terminated, truncated) == (False, True)
    assert reward == pytest.approx(sum(info["rewards"].values()))
    assert reward > 0.1  # of at most 0.17


def test_an_episode_that_has_ended_is_reset_by_the_next_step_whatever_its_action(only):
    afresh = {"resets": {"term": "fixed_length", "ticks": 70}, "randomisation.conditions": ""}
    envs = gymnasium.make_vec("lbf_training:lbf/walk-v0", 2, skills=only("walk"), overrides=afresh)
    policy, (observations, _) = Policy(SHIPPED / "walk.onnx", load_robot()), envs.reset(seed=0)
    ended, ends, upright = np.zeros(2, bool), [], pytest.approx([0, 0, -1], abs=0.15)
    last_action, gravity = slice(72, 84), slice(84, 87)
    for tick in range(1, 143):
        actions = policy(observations)
        actions[1], actions[ended] = -4, np.nan  # the second robot throws itself over
        observations, rewards, terminated, truncated, info = envs.step(actions)
        for robot in np.flatnonzero(ended):
            assert (rewards[robot], terminated[robot], truncated[robot]) == (0, False, False)
            assert observations[robot, gravity] == upright
            assert not observations[robot, last_action].any()
        if terminated[1]:
            assert observations[1, last_action] == pytest.approx([-4] * 12, abs=0.6)  # its own
        assert info["_rewards"].tolist() == (~ended).tolist()
        ended = terminated | truncated
        ends += [(tick, robot, terminated[robot]) for robot in np.flatnonzero(ended)]
    assert [end for end in ends if end[1] == 0] == [(70, 0, False), (141, 0, False)]
    assert [failed for _, robot, failed in ends if robot == 1][:2] == [True, True]


def test_a_seed_decides_the_robots_and_all_that_follows(only):
    envs = gymnasium.make_vec("lbf_training:lbf/crawl-v0", 3, skills=only("crawl"))

    def episode(seed):
        first, _ = envs.reset(seed=seed)
        return np.array([first, *(envs.step(np.ones((3, 28)))[0] for _ in range(5))])

    first, following = episode(1), episode(None)
    assert (first != following).any() and (first != episode(2)).any()
    assert (episode(1) == first).all() and (episode(None) == following).all()
    for actions, cause in ((np.ones(28), "shape"), (np.full((3, 28), np.inf), "finite")):
        with pytest.raises(ValueError, match=cause):
            envs.step(actions)


def test_the_manuals_gymnasium_example_runs():
    exec(GYM_EXAMPLE.replace("=64", "=2"), found := {})
    assert found["rewards"].shape == (2,)


@pytest.mark.slow
def test_the_manuals_script_trains_with_its_own_terms_and_only_it_runs_the_policy(only):
    assert len(SCRIPT.splitlines()) <= 20
    (folder := only("walk")).joinpath("mine.py").write_text(SCRIPT)
    settings = ["rewards.feet_apart=2", "observations.actor.servo_error=true", "polish=0"]
    settings += ["ppo={num_envs: 4, horizon: 4}", "validation.trials=1"]
    command = [sys.executable, "-m", "lbf_cli", "python", "mine.py", "train", "walk", "--skills=."]
    command += ["--steps=1", *(f"--set={setting}" for setting in settings)]
    subprocess.run(command, cwd=folder, check=True)

    policy = folder / "runs/walk/walk.onnx"
    assert b"reward/feet_apart" in next(policy.parent.glob("events*")).read_bytes()
    with pytest.raises(InputError, match="observes 'servo_error', which is not one of lbf's terms"):
        Policy(policy, load_robot())
    try:
        exec(SCRIPT, {"__name__": "mine"})
        assert Policy(policy, load_robot()).spec.observation[-1] == ("servo_error", 30)
    finally:
        del actor_term["servo_error"], reward_term["feet_apart"]
