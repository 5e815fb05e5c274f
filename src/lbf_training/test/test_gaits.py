"""The ground that a gait claims, and how it learns that."""

from pathlib import Path

import numpy as np
import pytest
import torch

from lbf_common.errors import InputError
from lbf_description.robot import JOINTS, load_robot, mirror_joints
from lbf_motion.interpolation import interpolate
from lbf_sim.terrain import Ground, floor_level
from lbf_skills.catalogue import SHIPPED, load_catalogue
from lbf_skills.policy_file import Policy
from lbf_training.defaults import plain_config, task_config, trial_config
from lbf_training.evaluation import run_trials
from lbf_training.learner import Learner
from lbf_training.makers import set_up_makers
from lbf_training.mirror import HalfCycle, Mirror, can_mirror
from lbf_training.soap import Soap
from lbf_training.starts import Handovers, from_rest
from lbf_training.task import Task
from lbf_training.terms import actor_term, privileged_term, terrain_term

CATALOGUE = load_catalogue()
CLAIMING = [n for n, s in CATALOGUE.items() if trial_config(s).terrain["term"] == "claimed"]
MAKERS = Path(__file__).resolve().parents[4] / "shared/reference/toddlerbot_2xc.xml"
LEVEL = {"terrain": "obstacle", "commands": "random"}


def environment(name, size=2, **overrides):
    task = Task(
        CATALOGUE, name, task_config(CATALOGUE, name, overrides), interpolate(CATALOGUE[name])
    )
    return task.environment(size, np.random.default_rng(0), left=Handovers(None)), task.config


@pytest.mark.parametrize("name", CLAIMING)
def test_claimed_ground_reaches_the_claim_and_keeps_within_it(name):
    skill, rng = CATALOGUE[name], np.random.default_rng(0)
    claim, terrains = skill.gait.ground, [terrain_term["claimed"](skill, rng) for _ in range(40)]
    along, steepest = np.arange(-0.15, 4, 0.001), np.tan(np.radians(claim.slope_deg))
    edges, slopes = [], []
    for path, *boxes, top, left, right in terrains:
        xs = along[along < 2 * path.half_size[0] + 0.3]
        heights = Ground([boxes]).below(np.c_[xs, 0 * xs][None], np.array([9.0]))[0]
        assert heights[xs < 0.15] == pytest.approx(0)
        rises = np.abs(np.diff(heights))
        edges.append(rises.max())
        slopes.append(max(rises[i : i + 100].min() for i in range(0, len(rises) - 100, 20)) / 0.001)
        assert top.centre[2] - top.half_size[2] - heights[-1] == pytest.approx(claim.clearance)
        assert left.centre[1] - right.centre[1] - 2 * left.half_size[1] == pytest.approx(
            claim.width
        )
        assert claim.askew_deg < 90 or floor_level(boxes) == 0  # so that a mat is underfoot
    assert 0.9 * claim.edge < max(edges) <= claim.edge + 0.001 * steepest
    assert 0.85 * steepest < max(slopes) <= steepest + 1e-6


def test_a_gait_is_scored_on_its_claim_and_hands_over_on_the_level(tmp_path):
    assert {"walk", "low_crawl", "climb_stairs"} <= set(CLAIMING)
    assert plain_config(CATALOGUE["walk"]).terrain == {"term": "obstacle"}
    policy, text = (
        Policy(SHIPPED / "crawl.onnx", load_robot()),
        (SHIPPED / "crawl.yaml").read_text(),
    )
    (tmp_path / "crawl.yaml").write_text(text.replace("clearance: 0.33", "clearance: 0.24"))
    for catalogue, passed in ((CATALOGUE, True), (load_catalogue(tmp_path), False)):
        config = trial_config(catalogue["crawl"], {"terrain.edges": 0})
        rollout, starts = from_rest(catalogue, policy.spec, 2, np.random.default_rng(0), config)
        assert run_trials(rollout, starts, policy).success.tolist() == [passed] * 2


@pytest.mark.skipif(not MAKERS.exists(), reason="ToddlerBot's own model is not beside lbf")
def test_on_the_makers_model_it_gets_into_the_start_pose_by_itself():
    skill, rng = CATALOGUE["low_crawl"], np.random.default_rng(0)
    policy = Policy(SHIPPED / "low_crawl.onnx", load_robot())
    config = trial_config(skill, {"terrain": "obstacle", "commands": "random"})
    rollout, starts = set_up_makers(CATALOGUE, policy.spec, 1, rng, config, MAKERS)
    assert starts.qpos.shape[1] > 37 and starts.qpos[0, 2] < 0.12
    assert run_trials(rollout, starts, policy).success.all()
    lying = Policy(SHIPPED / "get_up_prone.onnx", load_robot()).spec
    with pytest.raises(InputError, match="no transition leads from standing to prone"):
        set_up_makers(CATALOGUE, lying, 1, rng, plain_config(CATALOGUE[lying.skill]), MAKERS)


def test_a_manoeuvre_ends_once_it_turns_further_off_square_than_the_gait_may():
    env, _ = environment("climb_stairs", 16, **{"commands.manoeuvres": 1.0})
    sampler = env.rollout.command_sampler
    sampler.advance(np.zeros(16))
    turns = sampler.velocity[:, 2].copy()
    for degrees, ended in ((15, np.zeros(16, bool)), (25, turns > 0)):
        gaze = sampler.gaze.copy()
        for _ in range(2):
            sampler.advance(np.full(16, np.radians(degrees)))
        assert (sampler.gaze != gaze).any(axis=1).tolist() == ended.tolist()
    assert 0 < ended.sum() < 16


@pytest.mark.parametrize("name", ["walk", "climb_stairs"])
def test_a_mirrored_robot_observes_the_mirror_image(name):
    env, _ = environment(name, **LEVEL, randomisation={"enabled": False, "conditions": ""})
    controller, rng, spec = env.controller, np.random.default_rng(1), env.controller.spec
    qpos, qvel = env.fleet.qpos[0] + rng.normal(0, 0.1, 37), rng.normal(0, 1, 36)
    qpos[3:7] /= np.linalg.norm(qpos[3:7])
    image = np.r_[qpos[:7] * [1, -1, 1, 1, -1, 1, -1], mirror_joints(qpos[7:])]
    speeds = np.r_[qvel[:6] * [1, -1, 1, -1, 1, -1], mirror_joints(qvel[6:])]
    env.fleet.reset(np.arange(2), np.array([qpos, image]), np.array([qvel, speeds]))
    env.rollout.look()
    controller.frame[:], controller.stepping[:] = [3, 3 + controller.length // 2], 1
    controller.velocity[:] = [[0.1, 0.02, 0.3], [0.1, -0.02, -0.3]]
    actor = [actor_term[term](controller, env.truth) for term, _ in spec.observation]
    critic = [privileged_term[term](env) for term, _ in env.privileged_layout()]
    for layout, columns in ((spec.observation, actor), (env.privileged_layout(), critic)):
        rows = torch.tensor(np.hstack(columns))
        seen = Mirror(spec, layout)(rows, torch.tensor([[False], [True]])).numpy()
        assert seen[1] == pytest.approx(seen[0], abs=0.02)  # the torso's mass is a little aside


def test_the_second_half_cycle_begins_half_way_and_only_while_stepping():
    spec = Policy(SHIPPED / "walk.onnx", load_robot()).spec
    env, _ = environment("walk", **LEVEL)
    rows = torch.zeros(env.controller.length + 1, sum(width for _, width in spec.observation))
    rows[:-1, : spec.phase_bumps] = torch.tensor(env.controller.phase_bumps)
    late = HalfCycle(spec, torch.nn.Identity()).second_half(rows)[:, 0].tolist()
    assert late == [False] * 14 + [True] * 14 + [False]


def test_what_has_no_known_image_is_not_mirrored():
    walk, get_up = (Policy(SHIPPED / f"{n}.onnx", load_robot()).spec for n in ("walk", "get_up"))
    assert can_mirror(walk, [("push", 3)])
    assert not can_mirror(walk, [("mine", 3)]) and not can_mirror(get_up, [])
    env, config = environment("walk", **LEVEL, **{"ppo.mirror": False})
    with pytest.raises(InputError, match="knows half a cycle"):
        Learner(env, config.ppo).warm_start(SHIPPED / "walk.onnx")


def test_a_robot_that_has_fallen_goes_back_to_a_moment_in_mid_stride():
    env, _ = environment(
        "walk", **LEVEL, resets={"retry": 1, "rewind": [1, 1], "spacing_ticks": 10}
    )
    policy, gait, past = Policy(SHIPPED / "walk.onnx", load_robot()), env.controller, []
    env.rollout.command_sampler.hold([0.2, 0, 0], 999)

    def moment():
        return np.r_[env.fleet.qpos[1], gait.frame[1], gait.velocity[1], gait.action[1]]

    fallen = False
    while not fallen:
        actions = policy(env.observe()[0])
        actions[1] = actions[1] if len(past) < 40 else -4
        fallen = env.step(actions).failed[1]
        past.append(moment())
    env.reset(np.arange(2))
    assert moment() == pytest.approx(past[(len(past) // 10 - 1) * 10 - 1])
    assert gait.stepping.tolist() == [0, 1]


def test_ignored_joints_make_no_difference_to_the_actor():
    env, config = environment("walk", 8, **LEVEL)
    learner = Learner(env, config.ppo)
    learner.iterate(0.0)
    seen = env.observe()[0]
    for joint, matters in (("left_elbow_roll", False), ("left_knee", True)):
        changed = seen.copy()
        changed[:, 12 + JOINTS.index(joint) :: len(JOINTS)][:, :2] += 1.0  # its offset and speed
        assert (learner.act(changed) != learner.act(seen)).any() == matters


def test_soap_descends_as_fast_along_a_faint_axis_as_along_a_strong_one():
    generator, sizes = torch.Generator().manual_seed(0), torch.logspace(0, -1.5, 6)
    axes = torch.linalg.qr(torch.randn(6, 6, generator=generator)).Q
    weights = torch.zeros(4, 6, requires_grad=True)
    optimizer, steps = Soap([weights], [], 0.01), []
    for gradient in torch.randn(1500, 4, 6, generator=generator) * sizes @ axes:
        before, weights.grad = weights.detach().clone(), gradient
        optimizer.step()
        steps.append((weights.detach() - before) @ axes.T)
    moved = torch.stack(steps[-500:]).std(dim=(0, 1))
    assert moved.max() < 2 * moved.min()  # Adam's differ thirtyfold, as the gradients do
    assert (steps[-1] @ axes * gradient).sum() < 0
