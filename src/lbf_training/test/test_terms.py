from types import SimpleNamespace

import numpy as np
import pytest

from lbf_cli.overrides import parse_overrides
from lbf_common.errors import InputError
from lbf_description.robot import load_robot
from lbf_motion.interpolation import interpolate
from lbf_sim.terrain import Ground, floor_level
from lbf_skills.catalogue import SHIPPED, load_catalogue
from lbf_skills.policy_file import Policy
from lbf_training.config import TaskConfig
from lbf_training.defaults import flattened, task_config, trial_config
from lbf_training.evaluation import run_trials
from lbf_training.starts import Handovers, from_rest
from lbf_training.task import Task
from lbf_training.terms import reward_term, terrain_term
from lbf_training.terms.tracking import Errors


def state(draw):
    """As much of an environment as rewards read, with every error drawn by `draw(*shape)`."""
    errors = Errors(draw(30), draw(3), draw(), draw(6), -draw(4, 3), draw(3), draw())
    forces = np.array([[90.0, 0, 10, 10, 10, 10]]) * (draw() > 0)
    return SimpleNamespace(
        size=1,
        errors=errors,
        fleet=SimpleNamespace(torques=draw(30), forces=forces, soles=draw(4, 3)),
        truth=SimpleNamespace(joint_speeds=draw(30)),
        rollout=SimpleNamespace(speed_error=draw(3)),
        controller=SimpleNamespace(
            stepping=np.zeros(1),
            frame=np.array([99]),
            length=100,
            spec=SimpleNamespace(speeds=None),
        ),
        action=draw(28),
        previous_action=draw(28),
        previous_soles=draw(4, 3),
    )


def perfect():
    return state(lambda *shape: np.zeros((1, *shape)))


def configured(name, *settings):
    return task_config(load_catalogue(), name, parse_overrides(settings))


def environment(name, *settings, size=4):
    catalogue, rng = load_catalogue(), np.random.default_rng(0)
    task = Task(catalogue, name, configured(name, *settings), interpolate(catalogue[name]))
    return task.environment(size, rng, left=Handovers(None))


def test_equation_4_by_hand():
    env = perfect()
    env.errors.joints[0, [4, 5, 2]] = 0.6, 0.8, 0.5  # two leg joints and the waist
    expected = 0.45 * np.exp(-1) + 0.45 + 0.1 * np.exp(-0.25)
    assert reward_term["motor_position"](env) == pytest.approx([expected])


@pytest.mark.parametrize("name", sorted(reward_term.keys() - {"survival", "lying"}))
def test_no_term_prefers_an_error_to_perfection(name):
    rng, term = np.random.default_rng(0), reward_term[name]
    assert term(state(lambda *shape: rng.uniform(0.1, 1, (1, *shape)))) < term(perfect())


@pytest.mark.parametrize("name", load_catalogue())
def test_a_saved_config_reads_back_and_each_of_its_fields_can_be_set(name):
    catalogue = load_catalogue()
    saved = task_config(catalogue, name).model_dump(mode="json")
    assert TaskConfig.model_validate(saved) == task_config(catalogue, name)
    assert task_config(catalogue, name, flattened(saved)) == task_config(catalogue, name)


def test_lying_is_penalised_and_standing_is_not():
    env = environment("walk", size=2)
    env.fleet.qpos[0, 2] = 0.08
    assert reward_term["lying"](env).tolist() == [-2, 0]


def test_settings_change_only_what_they_name():
    before = flattened(configured("walk").model_dump(mode="json"))
    settings = ["ppo.learning_rate=3e-4", "rewards.speed.std=[0.1]", "rewards.slip=2"]
    settings += ["rewards.fidget=0", "terminations.head_contact=false", "ppo={gamma: 0.9}"]
    after = flattened(configured("walk", *settings).model_dump(mode="json"))
    assert {key: after.get(key) for key in before | after if before.get(key) != after.get(key)} == {
        "ppo.learning_rate": 0.0003,
        "ppo.gamma": 0.9,
        "rewards.speed.std": [0.1],
        "rewards.slip.weight": 2.0,
        "rewards.fidget.weight": None,
        "terminations.head_contact.newtons": None,
    }
    assert configured("climb_stairs", "commands=none").commands == {"term": "none"}


@pytest.mark.parametrize(
    ("setting", "cause"),
    [
        ("ppo.learning_rat=1", "did you mean 'learning_rate'"),
        ("pp.gamma=1", "did you mean 'ppo'"),
        ("ppo.learning_rate=fast", r"ppo\.learning_rate: .*number"),
        ("ppo.learning_rate=-1", "greater than 0"),
        ("ppo.learning_rate=.nan", "finite"),
        ("ppo.learning_rate=", r"ppo\.learning_rate"),
        ("ppo.learning_rate", "write FIELD=VALUE"),
        ("ppo.hidden=[64,", r"--set ppo\.hidden"),
        ("ppo.num_envs=1e9", "less than or equal"),
        ("steps.more=1", "steps: is one value"),
        ("rewards.sped=1", "did you mean 'speed'"),
        ("rewards.speed=true", "true"),
        ("rewards.speed.sdt=[1]", "speed: unknown key 'sdt'.*std"),
        ("rewards.end_effector.std=[1]", "end_effector: weight: Field required"),
        ("terminations.tlit=false", "did you mean 'tilt'"),
        ("terminations.tilt=0.5", "give true or false"),
        ("observations.actor.base_velocity=true", "unknown observation term"),
        ("observations.actor.gravty=false", "not among"),
        ("terrain=moon", "unknown terrain term 'moon'"),
        ("randomisation.push_newtons=[3,1]", "smaller number first"),
        ("randomisation.conditions=dealy=2", "did you mean 'delay'"),
        ("randomisation.robot.strength=[1,1.2]", r"strength\[1\]: .*less than or equal to 1"),
        ("actions.joints=[leg,leg]", "twice"),
    ],
)
def test_a_wrong_setting_is_named(setting, cause):
    with pytest.raises(InputError, match=cause):
        configured("walk", setting)


def test_a_skill_file_sets_fields_but_cannot_ease_its_trials(tmp_path):
    own = (
        "set:\n    ppo.gamma: 0.9\n    randomisation.push_newtons: [0, 0]\n    terrain.posts: false"
    )
    (tmp_path / "walk.yaml").write_text((SHIPPED / "walk.yaml").read_text().replace("set:", own))
    catalogue = load_catalogue(tmp_path)
    config = task_config(catalogue, "walk")
    assert (config.ppo.gamma, config.randomisation.push_newtons) == (0.9, (0, 0))
    assert trial_config(catalogue["walk"]) == trial_config(load_catalogue()["walk"])


def test_settings_reach_the_robots():
    env = environment(
        "walk",
        "observations.actor.joint_speeds=false",
        "observations.privileged=[push]",
        "randomisation={push_newtons: [2, 2], push_every_ticks: 1, conditions: 'payload=0.3'}",
        "rewards.survival=50",
        "resets.ticks=2",
        "randomisation.conditions_share=0.5",
        "randomisation.robot.payload=[0.1, 0.1]",
    )
    assert [member.variation.payload for member in env.fleet.members] == [0.3, 0.3, 0.1, 0.1]
    for timed_out in (False, True):
        env.observe()
        outcome = env.step(env.action)
        assert outcome.timed_out.tolist() == [timed_out] * 4
    assert outcome.rewards["survival"] == pytest.approx([1.0] * 4)
    actor, push = env.observe()
    assert actor.shape == (4, environment("walk").observe()[0].shape[1] - 30)
    assert np.linalg.norm(push, axis=1) == pytest.approx([2.0] * 4)


@pytest.mark.parametrize("seed", range(20))
def test_rough_ground_keeps_to_its_limits_and_has_no_gaps(seed):
    boxes = terrain_term["rough"](None, np.random.default_rng(seed))
    yaw, along = boxes[1].yaw, np.arange(-0.3, 2 * boxes[0].half_size[0] + 0.5, 0.001) + 1e-6
    xy = np.outer(along, [np.cos(yaw), np.sin(yaw)])  # square to the edges
    heights = Ground([boxes]).below(xy[None], np.array([9.0]))[0]
    assert len(boxes) == 9 and abs(np.degrees(yaw)) <= 20
    assert heights[along < 0.28] == pytest.approx(0)
    assert heights.min() > floor_level(boxes) + 0.01
    rises = np.abs(np.diff(heights))
    edges = np.flatnonzero(rises > 0.001 * np.tan(np.radians(20)))
    assert len(edges) == 5 and rises.max() <= 0.07 and np.diff(along[edges]).min() >= 0.119
    sloping = np.flatnonzero(rises > 1e-9)
    assert 300 <= len(sloping) - 5 <= 602
    assert along[sloping[-1]] / np.cos(yaw) == pytest.approx(2 * boxes[0].half_size[0], abs=0.003)


def test_a_trial_on_rough_ground_is_passed_only_by_getting_across():
    catalogue, rng = load_catalogue(), np.random.default_rng(0)
    policy = Policy(SHIPPED / "climb_stairs.onnx", load_robot())
    for height, passed in ((0.003, True), (0.25, False)):
        terrain = {"term": "rough", "edges": 1, "rising": 1, "height": [height] * 2, "slope_deg": 2}
        config = trial_config(catalogue["climb_stairs"], {"terrain": terrain})
        trials = run_trials(*from_rest(catalogue, policy.spec, 2, rng, config), policy)
        assert trials.success.tolist() == [passed] * 2


def test_a_term_of_the_wrong_shape_is_named(monkeypatch):
    monkeypatch.setitem(reward_term, "column", lambda env: np.ones((env.size, 1)))
    with pytest.raises(InputError, match=r"'column' gave \(4, 1\); expected \(robots,\)"):
        environment("walk", "rewards.column=1")
